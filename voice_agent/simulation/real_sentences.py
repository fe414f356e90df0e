"""Real people's sentences from the benchmarks' data folder, with gaps for a caller's own values.

Only rows that the benchmarks of understanding hold out are read, and nothing here uses the agent's grammar.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeAlias

from pydantic import BaseModel

from voice_agent.acts import ANY, Heard, Listening
from voice_agent.files import read_lines
from voice_agent.slots.slot import Slot
from voice_agent.tables import read_table
from voice_agent.understanding import purposes

Use: TypeAlias = tuple[str, ...]
"""What a sentence does (`tell`, `correct`, `agree`, `finish`, `book`, `stray`), then its gaps."""

_USES = {
    "inform": "tell", "inform negate": "correct", "affirm": "agree",
    "negate thank_you": "finish", "inform_intent": "book",
}  # fmt: skip
_NUMBER = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_PART = "(?:morning|afternoon|evening|night)"
_GAPS = {
    "appointment_date": (
        "date",
        r"\bmarch \d+\w*|\b(?:the )?\d+(?:st|nd|rd|th)(?: of (?:march|this month))?|\b(?:later )?today"
        r"|\b(?:(?:the )?day after )?tomorrow|\b(?:this |next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
        r"(?: (?:this|next) week)?",
    ),
    "appointment_time": (
        "time",
        rf"\b(?:(?:the )?{_PART} |half past |(?:a )?quarter (?:past|to) )?{_NUMBER}(?::\d\d)?\b"
        rf"(?: o.clock)?(?: ?[ap]m\b| in the {_PART})?",
    ),
}
_OTHER_BUSINESS = re.compile(
    r"salon|hair|styl|doctor|dr\b|dent|there\b|this one|cancel|chang|my (booking|reservation)|booked|\bnot\b",
    re.IGNORECASE,
)
"""Words that tie a sentence to its own dialogue, or that ask for more than its labels say."""
_HEADS = re.compile(rf"\b{_NUMBER}\b", re.IGNORECASE)


class _Turn(BaseModel):
    text: str
    by: str = "caller"
    acts: list[list[str]] = []
    spans: list[tuple[str, int, int]] = []


class _Dialogue(BaseModel):
    turns: list[_Turn]


class Sentences(NamedTuple):
    frames: Mapping[Use, Sequence[str]]

    def say(
        self, meant: Heard, listening: Listening, slots: Mapping[str, Slot], rng: Random, today: date
    ) -> str | None:
        """None if nobody in the data said the like."""
        values = {_gap(slots[name]): (slots[name], guess.value) for name, guess in meant.slots.items()}
        if len(values) < len(meant.slots) or any(value == ANY for _, value in values.values()):
            return None
        if not (frames := self.frames.get((_use(meant, listening), *sorted(values)))):
            return None
        said = {gap: slot.kind.say(value, today, rng) for gap, (slot, value) in values.items()}
        return re.sub(r"<(\w+)>", lambda gap: said.get(gap[1], gap[0]), rng.choice(frames))


def _gap(slot: Slot) -> str:
    if slot.type == "name":
        return {"first": "first_name", "last": "last_name"}.get(purposes.name_part(slot), "name")
    return "people" if purposes.counts(slot) == "party" else "birth" if slot.birth else slot.type


def _use(meant: Heard, listening: Listening) -> str:
    if meant.command or meant.denied:
        return ""
    if meant.topics:
        return "book" if meant.topics[0].value == "task:book" and not meant.answer else ""
    if meant.off_topic:
        return "stray"
    if meant.slots:
        return "correct" if meant.answer == "no" else "tell"
    if meant.answer == "yes":
        return "agree"
    return "" if listening.confirming else "finish"


@cache
def read_sentences(folder: Path) -> Sentences:
    frames: dict[Use, list[str]] = defaultdict(list)
    for use, frame in (*_appointments(folder), *_bookings(folder)):
        if not _OTHER_BUSINESS.search(frame) or use in ("correct", "agree", "finish"):
            frames[(use, *sorted(re.findall(r"<(\w+)>", frame)))].append(frame)
    questions = read_table(folder / "questions" / "clinc.csv", ("text", "topic", "split"))
    strays = [row.cells for row in questions if not row.cells["topic"]]
    frames[("stray",)] = [cells["text"] for cells in strays if cells["split"] == "val"]
    return Sentences(frames)


def _appointments(folder: Path) -> Iterator[tuple[str, str]]:
    for number, dialogue in enumerate(read_lines(folder / "appointments" / "train.jsonl", _Dialogue)):
        for turn in (turn for turn in dialogue.turns if turn.by == "caller"):
            use = _USES.get(" ".join(sorted({act[0] for act in turn.acts})), "")
            told = sorted(act[1] for act in turn.acts if act[0] == "inform")
            held_out = number % 2 == 0 if told else number % 2 == 1
            if not (use and held_out and _GAPS.keys() >= set(told)) or "FindProvider" in turn.acts[0]:
                continue
            frame, counts = turn.text, set()
            for gap, pattern in (_GAPS[slot] for slot in told):
                frame, count = re.subn(pattern, f"<{gap}>", frame, flags=re.IGNORECASE)
                counts.add(count)
            if counts <= {1}:
                yield use, frame


def _bookings(folder: Path) -> Iterator[tuple[str, str]]:
    for turn in list(read_lines(folder / "bookings" / "train.jsonl", _Turn))[::4]:
        frame = turn.text
        for gap, start, end in sorted(turn.spans, key=lambda span: -span[1]):
            # A head count's span holds its noun too: "four people".
            filled = _HEADS.sub("<people>", frame[start:end]) if gap == "people" else f"<{gap}>"
            frame = frame[:start] + filled + frame[end:]
        whole = frame.count("<") == len(turn.spans) > 0 and not ("<people>" in frame and " and " in frame)
        if whole and not re.search(r"\d", frame):  # Some values have no label.
            yield "tell", frame.replace("<first_name> <last_name>", "<name>")
