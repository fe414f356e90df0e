"""What a form agent asks for and can do. It stays the same through a call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from voice_agent.acts import SlotType
from voice_agent.dialogue.belief import Belief, Evidence
from voice_agent.dialogue.form.hours import Hours
from voice_agent.dialogue.form.results import Results

MESSAGE = "message"
"""The slot that holds a message while it is taken, and the command that asks to leave one."""


@dataclass(frozen=True, slots=True)
class Slot:
    name: str
    type: SlotType = "choice"
    values: tuple[str, ...] = ()
    optional: bool = False
    """Taken if the caller says it, and never asked for."""
    secret: bool = False
    any: bool = True
    """It may be left without a preference."""
    length: int | None = None
    differs_from: str | None = None
    future: bool = False
    """A date or time that has passed is refused."""
    fetched: bool = False
    """Its values come from a hook, given the slots before it."""
    soonest: bool = False
    """Having no preference means the first that is free."""
    own_number: bool = False
    """It is a phone number, so it can be the one that the caller is calling from."""

    @property
    def dictated(self) -> bool:
        """It is given sign by sign, and one wrong sign is easily missed in a long read-back."""
        return self.type in ("digits", "spelled")

    @property
    def is_wish(self) -> bool:
        return not (self.secret or self.dictated or self.type == "text")

    @property
    def plain(self) -> bool:
        """It is easily said in one breath with others, as a phone number or a spelling is not."""
        return self.type in ("choice", "date", "time") and not (self.secret or self.fetched)


@dataclass(frozen=True)
class Form:
    slots: Mapping[str, Slot]
    results: Results | None = None
    read_back: bool = False
    action: bool = False
    feedback: bool = False
    keypad: bool = True
    always_implicit: bool = False
    """A value that is accepted is always said back in the next question."""
    targets: Mapping[str, str] = field(default_factory=dict)
    """Where calls can be transferred, by name. `operator` takes those that ask for a person or fail."""
    hours: Hours | None = None
    messages: bool = False

    @cached_property
    def secrets(self) -> frozenset[str]:
        return frozenset(name for name, slot in self.slots.items() if slot.secret)

    @cached_property
    def blank(self) -> Belief:
        return dict.fromkeys(self.slots, Evidence())

    def asked_with(self, slot: str, belief: Belief) -> list[str]:
        """What an open question asks for when `slot` is next: it, and the next plain slot that is missing."""
        missing = [name for name, e in belief.items() if not (e.scores or e.settled or name == slot)]
        return [
            slot,
            *[name for name in missing if self.slots[name].plain and not self.slots[name].optional][:1],
        ]
