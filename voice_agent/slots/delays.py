"""A time that counts from now travels as a duration of ISO 8601, `PT90M`, until a clock is at hand."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from voice_agent.acts import Guess, Heard
from voice_agent.slots.slot import Slot
from voice_agent.slots.times import DELAY


def from_now(heard: Heard, slots: Mapping[str, Slot], now: datetime) -> Heard:
    """ "In an hour" is a time of day, and also the date that stands before it in the form."""

    def moment(name: str, value: str) -> datetime | None:
        found = DELAY.fullmatch(value) if name in slots and slots[name].type == "time" else None
        return now + timedelta(minutes=int(found[1])) if found else None

    def clock(name: str, value: str) -> str:
        return f"{then:%H:%M}" if (then := moment(name, value)) else value

    said = [(name, value) for name, g in heard.slots.items() for value in (g.value, *dict(g.others))]
    if not any(moment(*pair) for pair in (*said, *heard.denied)):
        return heard
    guesses = {}
    for name, guess in heard.slots.items():
        others = tuple((clock(name, value), confidence) for value, confidence in guess.others)
        guesses[name] = Guess(clock(name, guess.value), guess.confidence, others)
        if then := moment(name, guess.value):
            before = list(slots.values())[: list(slots).index(name)]
            for day in [slot.name for slot in before if slot.type == "date" and not slot.birth][-1:]:
                guesses.setdefault(day, Guess(then.date().isoformat(), guess.confidence))
    return replace(heard, slots=guesses, denied=tuple((name, clock(name, v)) for name, v in heard.denied))
