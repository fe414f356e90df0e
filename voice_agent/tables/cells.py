"""The text of one cell: a column's name, a number, a day, a duration, or words that are no formula."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

UNKNOWN = ("", "-", "n/a", "#n/a", "na", "nan")
"""What people put in a cell whose number they do not know."""
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d\d?)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_PLAIN = str.maketrans("\0\N{RIGHT SINGLE QUOTATION MARK}", " '")
_SIGNS = str.maketrans({"$": " dollars ", "£": " pounds ", "€": " euros ", "%": " percent ", "#": " number "})
_DAY_FORMATS = ["%Y %m %d", "%Y %b %d"] + [
    f"{order} {year}" for order in ("%d %m", "%m %d", "%d %b", "%b %d") for year in ("%Y", "%y")
]
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def column_key(name: str) -> str:
    """One spelling for `Call ID`, `call-id` and `call_id`. `Price ($)` is `price_dollars`."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold().translate(_SIGNS)))


def tidy(cell: str) -> str:
    """Without stray spaces, or the mark that `csv_text` puts before a formula."""
    cell = " ".join(cell.translate(_PLAIN).split())
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def duration_text(seconds: int) -> str:
    """In words, since `1:30` would be said as a time of day."""
    parts = {"hour": seconds // 3600, "minute": seconds // 60 % 60, "second": seconds % 60}
    said = [f"{count} {unit}{'' if count == 1 else 's'}" for unit, count in parts.items() if count]
    return " ".join(said) or "0 minutes"


def read_number(cell: str) -> float:
    """`$1,200.50` and `12,5 €` are clear. Raises ValueError for `1,200`, which means two things."""
    text = re.sub("[$£€]", "", cell).replace("\N{MINUS SIGN}", "-").strip()
    if grouped := _GROUPED.fullmatch(text):
        if grouped[2] or grouped[3] or grouped[1] == " ":
            text = text.replace(grouped[1], "")
        elif grouped[1] == ",":
            raise ValueError(f'"{cell}" could be a fraction or thousands; write it with a point or no comma')
    if not _NUMBER.fullmatch(text):
        raise ValueError(f'"{cell}" is not a number such as 1250.5')
    return float(text.replace(",", "."))


def read_day(cell: str) -> date:
    """`3 Aug 2027` and `25/8/27` are clear. Raises ValueError for `3/8/2027`, which means two things."""
    parts = re.findall(r"(\d+)(?:st|nd|rd|th)?|([a-z]{3})[a-z]*", cell.casefold())
    text, days = " ".join(number or month for number, month in parts), set()
    for form in _DAY_FORMATS:
        with suppress(ValueError):
            days.add(datetime.strptime(text, form).date())
    if len(days) != 1:
        fault = "could have its day or its month first" if days else "is not a day"
        raise ValueError(f'"{cell}" {fault}; write it as 2027-08-02 or 2 Aug 2027')
    return days.pop()


def csv_text(rows: Iterable[Iterable[str | float | None]]) -> str:
    """CSV in which no text can run as a spreadsheet formula."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_guarded, row) for row in rows)
    return out.getvalue()


def _guarded(value: str | float | None) -> str:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value.lstrip(" ")) else value
    return "" if value is None else f"{value:.12g}"
