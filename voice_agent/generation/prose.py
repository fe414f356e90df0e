"""Prices, times, addresses and the like inside running text, rewritten so that a voice reads them well.

Plain numbers stay as figures, which every voice can read. What could mean two things is left alone.
"""

import re

from voice_agent.generation.shorthand import DASH, PER, SHORTHAND, START, STOP, Rewrites
from voice_agent.generation.units import SHORT_UNITS
from voice_agent.grammar.numbers import ordinal_numeral
from voice_agent.slots.almanac import MONTHS, WEEKDAYS
from voice_agent.slots.dates import Date
from voice_agent.slots.digits import Digits
from voice_agent.slots.money import Money
from voice_agent.slots.times import Time, on_the_clock

_SUM = r"\d{1,12}(?:,\d{3}){0,4}(?:\.\d\d?)?(?![.,]?\d)"
_CLOCK = r"(?:[01]?\d|2[0-4]):[0-5]\d(?![:\d])"
_HALF = rf" ?(?:[aApP][mM]\b|[aApP]\.[mM]\b{STOP})"
_TIME = rf"(?:(?:1[0-2]|0?[1-9])(?:[:.][0-5]\d)?{_HALF}|{_CLOCK})"
_HOUR = rf"(?:{_TIME}|noon|midnight|\d\d?(?![\d:-]))"
_DAYS = {short.title(): day.title() for day in WEEKDAYS for short in (day, day[:5], day[:4], day[:3])}
_MONTHS = {short.title(): month.title() for month in MONTHS for short in (month, month[:4], month[:3])}
_DAY, _MONTH = (rf"(?:{'|'.join(names)})\b" for names in (_DAYS, _MONTHS))
_SCALES = {"k": "thousand", "m": "million", "bn": "billion"}
_CURRENCIES = {"USD": "$", "US$": "$", "GBP": "£", "EUR": "€"}
_IN_ADDRESSES = {
    "@": "at", ".": "dot", "/": "slash", "_": "underscore", "-": "dash", "+": "plus", "?": "question mark",
    "=": "equals", "&": "and",
}  # fmt: skip
_DOMAINS = "com|org|net|gov|edu|info|biz|io|app|co|us|uk|ie|ca|au|nz|eu"


def _address(match: re.Match[str]) -> str:
    """Of a mailbox or a web page."""
    text = re.sub(r"^https?://", "", match[0]).removesuffix("/")
    for sign, word in _IN_ADDRESSES.items():
        text = text.replace(sign, f" {word} ")
    return text


def _price(match: re.Match[str]) -> str:
    sign, low, high, scale, per = match.group("sign", "low", "high", "scale", "per")
    last = high or low
    if scale:
        unit = Money.aloud("2", sign).removeprefix("2 ")
        said = f"{last} {_SCALES.get(scale.lower(), scale.strip())} {unit}"
    else:
        said = Money.aloud(last, sign)
    if high:
        whole = low.removesuffix(".00")
        said = f"{Money.aloud(low, sign) if '.' in whole else whole} to {said}"
    if match["article"]:  # "A 5 dollar fee."
        said = match["article"] + re.sub(r"(?<=dollar|.pound|..euro|..cent)s", "", said)
    return f"{said} per {PER.get(per) or SHORT_UNITS.get(per, per)}" if per else said


def _time(text: str, full_day: bool) -> str:
    if not (parts := re.match(r"(\d+)(?:[:.](\d\d))? ?([ap])?", text, re.IGNORECASE)):
        return text
    hour, minute = int(parts[1]), int(parts[2] or 0)
    if parts[3]:
        hour = hour % 12 + (12 if parts[3].lower() == "p" else 0)
    elif not parts[2]:
        return text
    elif not full_day:
        return on_the_clock(hour, minute) if minute else f"{hour} o'clock"
    return Time.aloud(f"{hour % 24}:{minute:02}")


def _times(match: re.Match[str]) -> str:
    """In `9:00-5:30` the hours are not those of the 24-hour clock, as they are in `9:00-17:30`."""
    full_day = bool(re.search(r"(?<![\d:])(?:0\d|1[3-9]|2[0-4]):[0-5]\d", match.string))
    ends = [_time(end, full_day) for end in re.split(DASH, match[0])]
    return " to ".join(ends).replace(" o'clock to", " to")


def _calendar(match: re.Match[str]) -> str:
    """Days and months in full, with "to" for each dash."""
    text = re.sub(r"([A-Z][a-z]+)\.?", lambda name: (_DAYS | _MONTHS)[name[1]], match[0])
    if text.startswith(tuple(_MONTHS.values())):
        text = re.sub(r"\b\d\d?\b", lambda day: ordinal_numeral(int(day[0])), text)
    return re.sub(DASH, " to ", text)


def _slashed(match: re.Match[str]) -> str:
    """Only where a number above 12 shows which is the day."""
    month, day = sorted(map(int, match.groups()[:2]))
    iso = f"{match[3]}-{month:02}-{day:02}"
    said = Date.aloud(iso, with_year=True)
    return said if said != iso and (day > 12 or day == month) else match[0]


_REWRITES: Rewrites = {
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+": _address,
    rf"{START}(?:https?://)?(?:[\w-]{{1,63}}\.){{1,4}}(?:{_DOMAINS})\b"
    r"(?:/[\w/-]*(?:\.\w{3,4}\b)?(?:\?[\w=&-]+)?)?": _address,
    rf"{START}\d{{4}}-\d\d-\d\d(?![\w-])": lambda match: Date.aloud(match[0], with_year=True),
    rf"{START}(\d\d?)/(\d\d?)/(\d{{4}})(?![\w/])": _slashed,
    rf"{START}(1-8\d\d)-(?=[A-Z\d-]*[A-Z]{{3}})": lambda match: f"{Digits.aloud(match[1])}, ",
    rf"{START}(?:\+\d[\d ().-]{{6,18}}\d|(?:1[ -])?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}"
    r"|\d{3}-(?!\d\d00)\d{4}|0\d{2,4} \d{3,4} ?\d{3,4})(?![\w-])": lambda match: Digits.aloud(match[0]),
    r"\b(?:[Ee]xt\.? ?|(?<=\d )x)(\d{2,6})\b": lambda match: f"extension {Digits.aloud(match[1])}",
    r"(?:(?<=, [A-Z]{2} )|(?<=\b[Zz]ip code ))\d{5}\b": lambda match: " ".join(match[0]),
    r"(?:(?<=[Cc]all )|(?<=[Dd]ial )|(?<=[Tt]ext )|(?<=11 or ))(?:[1-9]11|999|988|112|101)\b(?![,.]\d)": (
        lambda match: Digits.aloud(match[0])
    ),
    r"\b(USD|GBP|EUR|US\$) ?(?=\d)": lambda match: _CURRENCIES[match[1]],
    rf"{START}({_SUM}) ?(USD|GBP|EUR)\b": lambda match: _CURRENCIES[match[2]] + match[1],
    rf"([$£€]{_SUM})\+": r"\1 or more",
    rf"(?P<article>\b[Aa]n? )?(?<!\w)(?P<sign>[$£€])(?P<low>{_SUM})"
    rf"(?:(?:{DASH}| to (?=[$£€]))(?:(?P=sign)|(?<! ))(?P<high>{_SUM}))?"
    r"(?P<scale>[kKmM]\b|bn\b| (?:thousand|million|billion)\b)?(?: ?/ ?(?P<per>[a-z]+))?(?!\w)": _price,
    rf"(?<![\w.,:/])(?:(?:{_TIME}|noon|midnight){DASH}{_HOUR}|\d\d?{DASH}{_TIME}|{_TIME})": _times,
    rf"\b({_DAY})\.?(?=,? (?:{_MONTH}|noon\b))": lambda match: _DAYS[match[1]],
    rf"\bM{DASH}F\b(?=:? \d)": "Mon-Fri",
    rf"\b({_MONTH})\.?(?= (?:19|20)\d\d\b)": lambda match: _MONTHS[match[1]],
    rf"\b(\d\d?)(?:st|nd|rd|th)? ({_MONTH})(?! \d\d?\b)": lambda m: (
        f"{ordinal_numeral(int(m[1]))} {_MONTHS[m[2]]}"
    ),
    rf"\b(?:{_DAY}\.?{DASH}{_DAY}{STOP}|{_MONTH}\.?{DASH}{_MONTH}{STOP})(?::? \d\d?{DASH}\d\d?\b)?"
    rf"|\b(?:{_DAY}|{_MONTH})\.?:? \d\d?(?:{DASH}\d\d?)?(?:st|nd|rd|th)?(?!\d)"
    rf"|\b{_DAY}(?=(?:,| and| &| or| to) {_DAY})|(?:(?<=day, )|(?<=day and )|(?<= on )){_DAY}": _calendar,
}
_RULES = [(re.compile(pattern), rewrite) for pattern, rewrite in (_REWRITES | SHORTHAND).items()]


def aloud(text: str) -> str:
    for pattern, rewrite in _RULES:
        text = pattern.sub(rewrite, text)
    return text
