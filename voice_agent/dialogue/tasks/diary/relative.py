"""Days and times that count from an appointment: "the same day", "straight after", "an hour later"."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from voice_agent.acts import ANY, Guess, Heard, Stretch
from voice_agent.grammar.numbers import cardinal

_SAME_TIME = re.compile(r"\bsame (?:day and )?time\b")
_SAME_DAY = re.compile(r"\bsame (?:time and )?(?:day|date)\b")
_NEAR = re.compile(r"\bthe (?P<unit>day|week) (?P<way>after|before)(?: that| instead| please| at|(?! \w))")
_AFTER = re.compile(
    r"\b(?:(?:right|straight|just|directly) after(?: (?:that|it|(?:the|that) (?:first|other)?\s?one))?(?! \w)"
    r"|afterwards?|back to back|same (?:visit|trip)|while \w+(?:'\w+| is| are| am) (?:there|in|at it))\b"
)
_COUNTS: dict[str, float] = {"half an": 0.5, "a couple of": 2, "a": 1, "an": 1} | {
    said: count for count in range(90, 0, -1) for said in (cardinal(count), str(count))
}
_MINUTES = {"minute": 1, "hour": 60, "day": 24 * 60, "week": 7 * 24 * 60, "fortnight": 14 * 24 * 60}
_LENGTH = rf"(?P<count>{'|'.join(_COUNTS)}) (?P<unit>{'|'.join(_MINUTES)})s?(?P<half> and a half)?"
_SHIFTS = (
    re.compile(rf"\b{_LENGTH} (?P<way>later|earlier|sooner)\b(?! than)"),
    re.compile(rf"(?<!come )(?<!call )\b(?P<way>back|forward|up|later|earlier) (?:by )?{_LENGTH}\b(?! ago)"),
)


def beside(heard: Heard, appointment: Mapping[str, str], minutes: int) -> Heard:
    """What is wanted at or after an appointment that lasts so many `minutes`."""
    text, day = heard.text.lower(), date.fromisoformat(appointment["date"])
    if _AFTER.search(text) and not {"date", "time"} & heard.slots.keys():
        return _with(heard, following(appointment, minutes))
    meant = {"time": appointment["time"]} if _SAME_TIME.search(text) else {}
    if (week := heard.stretches.get("date")) and week.first and (meant or _SAME_DAY.search(text)):
        first = date.fromisoformat(week.first)  # "Same time next week" keeps the weekday.
        again = (first + timedelta((day - first).days % 7)).isoformat()
        meant |= {"date": again} if again in week else {}
    elif _SAME_DAY.search(text):
        meant["date"] = appointment["date"]
    elif (near := _NEAR.search(text)) and "date" not in heard.stretches:
        step = timedelta(minutes=_MINUTES[near["unit"]])
        meant["date"] = (day + step if near["way"] == "after" else day - step).isoformat()
    unsaid = {name: Guess(value, 1.0) for name, value in meant.items() if name not in heard.slots}
    return _with(heard, Heard(slots=unsaid)) if meant else heard


def following(appointment: Mapping[str, str], minutes: int) -> Heard:
    """The first free time once it is over."""
    end = datetime.fromisoformat(f"{appointment['date']} {appointment['time']}") + timedelta(minutes=minutes)
    slots = {"date": Guess(end.date().isoformat(), 1.0), "time": Guess(ANY, 1.0)}
    return Heard(slots=slots, stretches={"time": Stretch(f"{end:%H:%M}")})


def shifted(heard: Heard, held: Mapping[str, str]) -> Heard:
    """ "An hour later" counts from the day and time that are `held`, and not from now."""
    shift = shift_in(heard.text)
    if not shift or "date" not in held:
        return heard
    whole_days = shift % timedelta(1) == timedelta()
    if not (whole_days or "time" in held):
        return heard
    clock = time.fromisoformat(held["time"]) if "time" in held else time()
    then = datetime.combine(date.fromisoformat(held["date"]), clock) + shift
    meant = {"date": then.date().isoformat()}
    if "time" in held and not (whole_days and ("time" in heard.slots or "time" in heard.stretches)):
        meant["time"] = f"{then:%H:%M}"
    if not whole_days and "date" in heard.slots and re.search(r"\w+day\b|tomorrow", heard.text.lower()):
        del meant["date"]  # "Friday, an hour later"
    return _with(heard, Heard(slots={name: Guess(value, 1.0) for name, value in meant.items()}))


def shift_in(text: str) -> timedelta | None:
    text = text.lower().replace("-", " ")
    for found in filter(None, (wording.search(text) for wording in _SHIFTS)):
        count = _COUNTS[found["count"]] + (0.5 if found["half"] else 0)
        length = timedelta(minutes=count * _MINUTES[found["unit"]])
        return length if found["way"] in ("later", "back") else -length
    return None


def _with(heard: Heard, meant: Heard) -> Heard:
    """The words are accounted for, so they are no command and no request for another of the diary's tasks."""
    stretches = {name: stretch for name, stretch in heard.stretches.items() if name not in meant.slots}
    return replace(
        heard,
        slots=heard.slots | meant.slots,
        stretches=stretches | meant.stretches,
        topics=tuple(guess for guess in heard.topics if guess.value not in ("task:book", "task:move")),
        command=None,
        unexplained=(),
        off_topic=False,
    )
