"""Whether a participant's typed answer holds the right one. Values are compared, in any order or spelling."""

import calendar
import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from voice_agent.grammar import numbers
from voice_agent.grammar.words import DETERMINERS, forms, split, stem, utterance

_FILLERS = DETERMINERS | {"at", "in", "on", "of", "and", "to", "is", "it", "it's", "by", "from", "for"}
_NUMBERS = numbers.VALUES | {numbers.ordinal(value): value for value in numbers.VALUES.values()}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6}
_CALENDAR = {
    name[:n].lower(): name.lower()
    for name in [*calendar.month_name[1:], *calendar.day_name]
    for n in (3, 4, 5)
}
_RESPELLED = (
    (r"\b(noon|midday)\b", "12:00 pm"),
    (r"\b(\d\d?)h(\d\d)\b", r"\1:\2"),
    (r"\b(\d{3})\.(?=\d{3}\.\d{4}\b|\d{4}\b)", r"\1-"),
    (r"(\d+) (?:dollars?|pounds?|euros?)(?: and)? (\d\d)(?: cents| pence)?\b", r"\1.\2"),
    (r"\b(\d+\.\d)\b(?!\.\d)", r"\g<1>0"),
)
_DENIED = re.compile(r"(?i)\bnot\b[^,;.]*?(?=[,;]|\. |\bbut\b|\.?$)")
_HEDGE = re.compile(r"(?i)\bor\b")
_TIME = re.compile(
    r"(?:\b(?P<offset>half|quarter|\d\d?) (?P<side>past|after|to|before) )?"
    r"(?<![\d.:])(?P<hour>2[0-3]|[01]?\d)(?:(?P<mark>[:. ]?)(?P<minute>[0-5]\d))?(?![\d.:])"
    r"(?P<clock> o'?clock)?(?: (?P<half>[ap] ?m|in the (?:morning|afternoon|evening)|at night))?\b"
)
_NOON = 720


class _Values(NamedTuple):
    times: list[set[int]]
    """For each, the minutes of the day that it may mean."""
    runs: list[list[str]]
    """Numbers that stand side by side, as the groups of a phone number do."""
    words: list[str]


@lru_cache(4096)  # A study's page marks every answer each time that it is shown.
def holds(typed: str, right: str, question: str = "") -> bool:
    """A word of the question need not be repeated: "12" is enough for "Which room?"."""
    if _HEDGE.search(typed) and not _HEDGE.search(right):  # "4 or 5" is right only if each is.
        return all(holds(guess, right, question) for guess in _HEDGE.split(typed))
    given, wanted = _values(typed if _DENIED.search(right) else _DENIED.sub("", typed)), _values(right)
    spans = [run[i:j] for run in given.runs for j in range(len(run) + 1) for i in range(max(0, j - 6), j)]
    figures = {"".join(span) for span in spans}
    figures |= {f"{time // 60}{time % 60:02}" for times in given.times for time in times}
    # "Ten thirty" and "10.30" are times only where one is wanted.
    loose = (_TIME.fullmatch(" ".join(span)) for span in spans if span in given.runs)
    times = {time for each in [*given.times, *map(_minutes, filter(None, loose))] for time in each}
    said = {stem(word) for word in given.words}
    needed = [word for word in wanted.words if word not in _FILLERS and word not in split(question)]
    if not (needed or wanted.times or wanted.runs):
        needed = wanted.words
    return (
        all(times & each for each in wanted.times)
        and all("".join(run) in figures for run in wanted.runs)
        and all(any(said >= set(map(stem, form)) for form in forms((word,))) for word in needed)
    )


def _values(text: str) -> _Values:
    for pattern, usual in _RESPELLED:
        text = re.sub(pattern, usual, text, flags=re.IGNORECASE)
    said, times = utterance(text), []
    clauses = groupby(zip(said.words, said.clauses, strict=True), lambda pair: pair[1])
    plain = " , ".join(" ".join(_in_figures([word for word, _ in clause])) for _, clause in clauses)

    def take(found: re.Match[str]) -> str:
        if not (found["mark"] == ":" or found["clock"] or found["half"] or _is_offset(found)):
            return found[0]
        times.append(_minutes(found))
        return ","

    pieces = _TIME.sub(take, plain).split()
    runs = [list(run) for figure, run in groupby(pieces, lambda piece: piece[0].isdecimal()) if figure]
    words = [_CALENDAR.get(piece, piece) for piece in pieces if piece[0].isalpha()]
    return _Values(times, [[re.sub(r"\.0+$", "", number) for number in run] for run in runs], words)


def _is_offset(found: re.Match[str]) -> bool:
    """ "9 to 5" is two numbers."""
    return found["offset"] in ("half", "quarter") or found["side"] == "past"


def _minutes(found: re.Match[str]) -> set[int]:
    hour, half = int(found["hour"]), found["half"] or ""
    time = hour * 60 + int(found["minute"] or 0)
    if found["offset"]:
        offset = {"half": 30, "quarter": 15}.get(found["offset"]) or int(found["offset"])
        time += offset if found["side"] in ("past", "after") else -offset
    if not 0 < hour <= 12:
        return {time}
    if half:
        return {time % _NOON + (0 if re.fullmatch("a ?m|.*morning", half) else _NOON)}
    return {time % _NOON, time % _NOON + _NOON}


def _in_figures(words: list[str]) -> list[str]:
    """ "Twenty five" is 25, "two hundred and five" 205, "one oh five" 105, and "ten thirty" 10 and 30."""
    found: list[str] = []
    room = 0  # A smaller number than this joins the one before.
    spelled = False  # The one before is being given digit by digit.
    for word in words:
        value = 0 if word == "oh" and found[-1:] and found[-1].isdecimal() else _NUMBERS.get(word)
        if word in _SCALES:
            before = int(found.pop()) if found[-1:] and found[-1].isdecimal() else 1
            scale = _SCALES[word]
            found.append(str(before - before % 1000 + before % 1000 * scale))
            room, spelled = scale, False
        elif value is None:
            if word != "and" or room < 100:
                found.append(re.sub(r"(?<=\d)(st|nd|rd|th)$", "", word))
                room, spelled = 0, False
        elif 0 < value < room:
            found[-1] = str(int(found[-1]) + value)
            room = 10 if value >= 20 else 0
        elif value < 10 and spelled:
            found[-1] += str(value)
        else:
            found.append(str(value))
            room, spelled = 10 if value >= 20 else 0, value < 10
    return found
