"""Values as a person would read them out. One that does not fit its format is said as it stands."""

import re
from collections.abc import Callable
from datetime import date

from voice_agent.generation.words import listed

# Not strftime, whose names follow the machine's locale.
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_MONTHS = (  # noqa: SIM905
    "January February March April May June July August September October November December"
).split()
_CURRENCIES = {
    "$": ("dollar", "cent", "cents"),
    "£": ("pound", "penny", "pence"),
    "€": ("euro", "cent", "cents"),
}

_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_TIME = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?", re.ASCII)
_MONEY = re.compile(r"([$£€]?) ?(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.(\d\d?))?", re.ASCII)
_DIALED = re.compile(r"\+?[\d(][\d ().-]*", re.ASCII)
_PHONE = re.compile(r"\+\d[\d ().-]{7,}|(?:1[ -])?\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}|0\d[\d ]{5,}", re.ASCII)
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(value: str) -> str:
    return " ".join(_CONTROL.sub(" ", value).split())


def _day(value: str, with_year: bool = False) -> str:
    try:
        day = date.fromisoformat(value if _DATE.fullmatch(value) else "")
    except ValueError:
        return value
    suffix = "th" if day.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    said = f"{_MONTHS[day.month - 1]} {day.day}{suffix}"
    return f"{said}, {day.year}" if with_year else f"{_DAYS[day.weekday()]}, {said}"


def _time(value: str) -> str:
    if not (match := _TIME.fullmatch(value)):
        return value
    hour, minute = int(match[1]), int(match[2])
    if minute == 0 and hour % 12 == 0:
        return "noon" if hour else "midnight"
    minutes = "" if minute == 0 else f" oh {minute}" if minute < 10 else f":{minute}"
    return f"{hour % 12 or 12}{minutes} {'AM' if hour < 12 else 'PM'}"


def _money(value: str, symbol: str = "$") -> str:
    if not (match := _MONEY.fullmatch(value)):
        return value
    unit, coin, coins = _CURRENCIES[match[1] or symbol]
    whole, cents = int(match[2].replace(",", "")), int((match[3] or "").ljust(2, "0"))
    parts = [f"{whole:,} {unit}{'s' * (whole != 1)}"] if whole or not cents else []
    return listed(parts + [f"{cents} {coin if cents == 1 else coins}"] * bool(cents))


def _number(value: str) -> str:
    return re.sub(r"^-(?=\d)", "minus ", re.sub(r"^(-?\d+)\.0+$", r"\1", value))


def _digits(value: str) -> str:
    """One by one, with a pause after each group: the writer's own groups, or threes and a last four."""
    if not _DIALED.fullmatch(value):
        return value
    groups = []
    for run in re.findall(r"\d+", value):
        while len(run) > 4:
            size = 1 if len(run) == 11 and run[0] == "1" else 4 if len(run) % 4 == 0 else 3
            groups.append(run[:size])
            run = run[size:]
        groups.append(run)
    return "plus " * value.startswith("+") + ", ".join(" ".join(group) for group in groups) or value


def _spelled(value: str) -> str:
    # Without the commas a voice reads the letter A as the article.
    words = [", ".join(letters) for word in value.upper().split() if (letters := re.findall(r"\w", word))]
    return "; ".join(words) or value


def _by_shape(value: str) -> str:
    """For a column of unknown type, only the shapes that can mean one thing."""
    if value[:1] in _CURRENCIES:
        return _money(value)
    if _PHONE.fullmatch(value):
        return _digits(value)
    if _EMAIL.fullmatch(value):
        return value.replace("@", " at ").replace(".", " dot ")
    return _time(_day(value, with_year=True))


FORMATS: dict[str, Callable[[str], str]] = {
    "choice": _by_shape,
    "text": str,
    "date": _day,
    "full date": lambda value: _day(value, with_year=True),
    "time": _time,
    "number": _number,
    "digits": _digits,
    "spelled": _spelled,
    "dollars": _money,
    "pounds": lambda value: _money(value, "£"),
    "euros": lambda value: _money(value, "€"),
}
