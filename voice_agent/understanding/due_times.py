"""A time for an order that no slot can hold. Unless told, the caller would count on it."""

import re

from voice_agent.acts import Act, Heard
from voice_agent.grammar.numbers import cardinal
from voice_agent.grammar.words import split

_HOUR = "(?:" + "|".join(["1[0-2]|[1-9]|noon|midnight", *map(cardinal, range(1, 13))]) + ")"
_CLOCK = r" ?(?::\d\d|[ap]\.?m|o'?clock|ish|fifteen|thirty|forty(?:[ -]five)?)"
_PAST = r"(?:half(?: past)?|quarter (?:past|to|after)|(?:five|ten|twenty(?:[ -]five)?) (?:past|to)) "
_LED = (
    rf"(?:at|around|about|by|after|before|ready for) (?:{_PAST})?{_HOUR}(?:{_CLOCK})*"
    rf"|for {_PAST}{_HOUR}(?:{_CLOCK})*|(?:half|quarter) past {_HOUR}"
    rf"|for {_HOUR}(?:{_CLOCK})+|in (?:\w+[ -]){{1,4}}(?:minutes|hours?)|tomorrow|later (?:on|today|tonight)"
)
_TIME = re.compile(rf"\b(?:{_LED}|{_HOUR}(?:{_CLOCK})+)\b", re.IGNORECASE)
_CLOSING = re.compile(rf"(?<=\w),? (?:at |for )?(?:{_LED})(?:,? please)?\W*$", re.IGNORECASE)


def without_closing_time(text: str) -> str:
    """An address or a name would swallow it: "6 Oak Street, around 6:30"."""
    return _CLOSING.sub("", text)


def asks_for_time(heard: Heard, text: str) -> bool:
    """Neither "are you open after ten" nor "at 6 Oak Street" does."""
    times, words = _times(text), set(split(text))
    if "ready" in words:
        return bool(times)
    if heard.topics or words & {"open", "close", "closed"}:
        return False
    return any(times.intersection(split(run)) for run in heard.unexplained)


def refuse(heard: Heard, text: str) -> None:
    times = _times(text)
    heard.replies += (Act("no_time"),)
    heard.unexplained = tuple(run for run in heard.unexplained if times.isdisjoint(split(run)))
    heard.off_topic = False


def _times(text: str) -> set[str]:
    """Their words."""
    return {word for found in _TIME.finditer(text) for word in split(found[0])}
