"""A stretch of dates or times travels as a value, in the interval form of ISO 8601: `15:00/`."""

import re
from dataclasses import replace

from voice_agent.acts import Heard, Stretch

DAY_STARTS, DAY_ENDS = "06:00", "23:59"
_END = r"(\d{4}-\d\d-\d\d|\d\d:\d\d)?"
_INTERVAL = re.compile(f"{_END}/{_END}")


def interval(first: object = "", last: object = "") -> str:
    return f"{first}/{last}"


def is_stretch(value: str) -> bool:
    return value != "/" and bool(_INTERVAL.fullmatch(value))


def narrowed(earlier: str, later: str) -> str | None:
    """What two stretches come to when both are wanted. None unless they are stretches that meet.

    A bound that is given twice is put more exactly the second time: "after work, like after three".
    """
    if not (is_stretch(earlier) and is_stretch(later)):
        return None
    (first, last), (then_first, then_last) = earlier.split("/"), later.split("/")
    if not (first or then_first) or not (last or then_last):
        return later
    first, last = max(first, then_first), min(filter(None, (last, then_last)))
    return interval(first, last) if first < last else None


def with_stretches(heard: Heard) -> Heard:
    """Moves the intervals out of the slots. "Not before ten" is the rest of the day, and no denial."""
    stretches = dict(heard.stretches)
    for name, value in heard.denied:
        if is_stretch(value):
            first, last = value.split("/")
            # Mornings and evenings are open at one end, too.
            first, last = first.replace(DAY_STARTS, ""), last.replace(DAY_ENDS, "")
            if not (first and last):
                stretches[name] = Stretch(last, first)
    slots = {}
    for name, guess in heard.slots.items():
        others = tuple(other for other in guess.others if not is_stretch(other[0]))
        if is_stretch(guess.value):
            stretches[name] = _within(Stretch(*guess.value.split("/")), stretches.get(name, Stretch()))
        else:
            slots[name] = replace(guess, others=others)
    denied = tuple(pair for pair in heard.denied if not is_stretch(pair[1]))
    return replace(heard, slots=slots, denied=denied, stretches=stretches)


def _within(wanted: Stretch, allowed: Stretch) -> Stretch:
    """ "Nothing before two, and done by four" has both ends. If they do not meet, what is wanted stands."""
    first, last = max(wanted.first, allowed.first), min(filter(None, (wanted.last, allowed.last)), default="")
    return wanted if last and last < first else Stretch(first, last)
