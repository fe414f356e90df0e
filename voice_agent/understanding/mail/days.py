"""The days on which mail was sent, which are always in the past, and those to come that it may tell of."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from voice_agent.acts import Stretch
from voice_agent.grammar.words import Phrase
from voice_agent.slots.almanac import MONTHS, WEEKDAYS, parts

DAY = timedelta(days=1)
_LENGTHS = {"day": 1, "week": 7, "month": 30}
_VAGUE = {"a": 1, "few": 3, "a few": 3, "couple of": 2, "a couple of": 2}
_COUNTS = {" ".join(said): n for said, n in parts()["count"].items()} | _VAGUE
_NTHS = {" ".join(said): n for said, n in parts()["nth"].items()}
_NUMBERED = _NTHS | {str(n): n for n in range(1, 32)}


def _any(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_PART, _MONTH = "(?:morning|afternoon|evening|night)", _any(MONTHS)
_DAYS = re.compile(
    r"\b(?:(?P<today>today|tonight|this (?:morning|afternoon|evening))"
    r"|(?P<two_days>the day before yesterday)"
    rf"|(?P<yesterday>yesterday(?: {_PART})?|last night|overnight)"
    rf"|(?P<last>last )?(?P<weekday>{_any(WEEKDAYS)})(?: {_PART})?"
    rf"|(?P<ago>{_any(_COUNTS)}) (?P<ago_unit>day|week|month)s? ago"
    rf"|(?:the (?:last|past)|past)(?: (?P<span>{_any(_COUNTS)}))? (?P<span_unit>day|week|month)s?"
    r"|(?P<which>this|last|the(?= weekend)) (?P<unit>weekend|week|month|year)"
    rf"|(?P<month>{_MONTH}) (?:the )?(?P<day>{_any(_NUMBERED)})"
    rf"|(?:the )?(?P<day_of>{_any(_NUMBERED)}) (?:of )?(?P<of_month>{_MONTH})"
    rf"|(?:(?<=on )|(?<=from )|(?<=since )|(?<=before ))the (?P<nth>{_any(_NTHS)})(?! (?:one|message|email))"
    rf"|(?:(?<=in )|(?<=since )|(?<=before ))(?P<whole>{_MONTH}))(?:'s)?\b"
)
_COMING = re.compile(
    rf"\b(?:(?P<ahead>next|(?:this|the) coming) |this |the )?"
    rf"(?P<name>weekend|tomorrow|(?<=next )(?:week|month)|{_any(WEEKDAYS)})\b"
)
_PLANNING = re.compile(
    r"\b(?:happening|going on|coming up|plans?|planned|scheduled|booked|due|(?:what's|have|got|anything) on"
    r" (?:for|this|next|at|tomorrow)|(?:am i|are we) (?:doing|free|busy)"
    r"|what(?:'s| is| do i have| have i got) on)\b"
)
WEEKEND = ("the weekend", "Saturday", "Sunday")


class NamedDays(NamedTuple):
    start: int
    end: int
    """The places of the words."""
    stretch: Stretch


def find_days(words: Phrase, today: date) -> NamedDays | None:
    """Two dates stand for all the days from one to the other."""
    text, found = " ".join(words), []
    for match in _DAYS.finditer(text):
        with suppress(ValueError):  # February 30th
            found.append((match, *_meant(match, today)))
    if not found:
        return None
    start, end = (len(text[:place].split()) for place in (found[0][0].start(), found[-1][0].end()))
    first, last = min(each[1] for each in found), max(each[2] for each in found)
    before = " ".join(words[:start][-2:])
    if re.search("(before|(older|earlier) than|prior to)$", before):
        return NamedDays(start, end, Stretch("", str(first - DAY)))
    if re.search("(after|(newer|later) than)$", before):
        return NamedDays(start, end, Stretch(str(last + DAY)))
    return NamedDays(start, end, Stretch(str(first), "" if before.endswith("since") else str(last)))


class ComingDays(NamedTuple):
    start: int
    end: int
    names: tuple[str, ...]
    """What a message may call them."""
    certain: bool
    """They cannot be days of sending."""


def find_coming(words: Phrase, today: date) -> ComingDays | None:
    text = " ".join(words)
    if not (said := _COMING.search(text)):
        return None
    start, end = (len(text[:place].split()) for place in said.span())
    names = {"weekend": WEEKEND, "tomorrow": ("tomorrow", f"{today + DAY:%A}")}
    names |= {unit: (f"next {unit}",) for unit in ("week", "month")}
    midweek = 0 < today.weekday() < 5  # On Monday, "this weekend" may be the one just past.
    ahead = said["ahead"] or said[0] == "tomorrow" or (said[0] == "this weekend" and midweek)
    certain = bool(ahead or _PLANNING.search(text))
    return ComingDays(start, end, names.get(said["name"], (said["name"].title(),)), certain)


def _meant(said: re.Match[str], today: date) -> tuple[date, date]:
    if said["span_unit"]:
        return today - DAY * _COUNTS.get(said["span"], 1) * _LENGTHS[said["span_unit"]], today
    if said["ago"]:
        day, slack = (
            today - DAY * _COUNTS[said["ago"]] * _LENGTHS[said["ago_unit"]],
            _LENGTHS[said["ago_unit"]] // 2,
        )
        return day - DAY * slack, day + DAY * slack
    if said["unit"]:
        first, last = _around(today, said["unit"])
        return (
            _around(first - DAY, said["unit"]) if said["which"] == "last" and last >= today else (first, last)
        )
    if said["whole"]:
        month = MONTHS.index(said["whole"]) + 1
        return _around(date(today.year - (month > today.month), month, 1), "month")
    day = _day(said, today)
    return day, day


def _day(said: re.Match[str], today: date) -> date:
    if said["weekday"]:
        back = (today.weekday() - WEEKDAYS.index(said["weekday"])) % 7
        return today - DAY * (back or (7 if said["last"] else 0))
    if name := said["month"] or said["of_month"]:
        month, day = MONTHS.index(name) + 1, _NUMBERED[said["day"] or said["day_of"]]
        return date(today.year - ((month, day) > (today.month, today.day)), month, day)
    if said["nth"]:
        day = _NTHS[said["nth"]]
        return (today if day <= today.day else today.replace(day=1) - DAY).replace(day=day)
    return today - DAY * (0 if said["today"] else 1 if said["yesterday"] else 2)


def _around(day: date, unit: str) -> tuple[date, date]:
    """The week, month or year that holds the day, or the latest weekend to have begun by then."""
    if unit == "year":
        return date(day.year, 1, 1), date(day.year, 12, 31)
    if unit == "month":
        return day.replace(day=1), (day.replace(day=1) + 31 * DAY).replace(day=1) - DAY
    first = day - DAY * (day.weekday() if unit == "week" else (day.weekday() + 2) % 7)
    return first, first + DAY * (6 if unit == "week" else 1)
