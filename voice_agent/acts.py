"""The meanings that pass between the stages of a call, as plain data."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

ANY = "any"
"""The value of a slot for which the caller has no preference."""

Pairs: TypeAlias = tuple[tuple[str, str], ...]
"""Slots with their values, in order."""
PROPOSED: Pairs = (("chosen_by", "agent"),)
"""The `about` of a value that is said back, though the caller left it open."""

SlotType: TypeAlias = Literal[
    "choice", "date", "time", "number", "digits", "spelled", "text",
    "code", "name", "address", "phone", "email", "money", "items",
]  # fmt: skip
"""Values are strings: `2027-09-01` for a date, `18:30` for a time, `42` for a number, `0123` for digits."""


@dataclass(frozen=True, slots=True)
class Act:
    """One thing for the agent to say. docs/generation.md lists the kinds."""

    kind: str
    slot: str = ""
    """The slot or attribute that it concerns."""
    values: tuple[str, ...] = ()
    subject: str = ""
    """The name of the table row that it describes."""
    about: Pairs = ()
    """What narrows the thing counted: three wineries *in Lambertville*."""


@dataclass(frozen=True, slots=True)
class Listening:
    """What the agent has just asked, and so what it listens for. The default is an open prompt."""

    asked: tuple[str, ...] = ()
    confirming: Pairs = ()
    yes_no: bool = False
    """A yes/no question was asked. False while `confirming` is implicit."""
    restrictive: bool = False
    """Only `asked`, `confirming`, yes/no and commands are listened for, not every slot."""
    commands: tuple[str, ...] = ()
    """Commands that make sense only now, beside those that always do."""
    values: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Values known only in this call, by slot, in place of the agent's own."""
    keys: int = 1
    """The most keys in one answer. `#` or a pause ends it sooner."""
    order: str = ""
    """The value of the slot of items so far, which "make it three" is about."""
    discussed: str = ""
    """The last utterance's `Heard.discussed`: "I'll take two"."""
    cancelling: bool = False
    """The question is whether to cancel something, so "cancel it" agrees."""
    closing: bool = False
    """The question is whether there is anything else, so "that's it" refuses."""
    refused: str = ""
    """What the slot that is asked for again was last taken to be, which "it ends in 42" is about."""
    spelling: bool = False
    """The name that is asked for is to be spelled."""


@dataclass(slots=True)
class Guess:
    value: str
    confidence: float
    others: tuple[tuple[str, float], ...] = ()
    """The runners-up with their confidences, best first."""


@dataclass(frozen=True, slots=True)
class Stretch:
    """The dates or times that would do, both ends included. An empty end is open."""

    first: str = ""
    last: str = ""

    def __contains__(self, value: str) -> bool:
        return self.first <= value <= (self.last or value)


@dataclass(slots=True)
class Heard:
    """What one utterance meant, and the words of it that meant nothing to this agent."""

    text: str = ""
    slots: dict[str, Guess] = field(default_factory=dict)
    denied: Pairs = ()
    """Values that the caller ruled out: "not Italian"."""
    answer: Literal["yes", "no"] | None = None
    command: str | None = None
    confidence: float = 1.0
    """Of the answer or command."""
    calibrated: bool = True
    """Whether the confidences can be read as probabilities."""
    complete: bool = False
    """The words form a whole answer, so there is no need to wait for more."""
    early: bool = False
    """The caller cut in before the prompt had said what it was confirming."""
    cut: bool = False
    """The caller spoke past the limit of a turn, and the rest was not heard."""
    also: tuple[str, ...] = ()
    """Further commands: "the phone number *and the address*"."""
    stretches: dict[str, Stretch] = field(default_factory=dict)
    """By slot: "after three" names no time, but narrows what is offered."""
    further: Pairs = ()
    """More rows to look up, after the one in `slots`: "orders 1234 *and 5678*"."""
    topics: tuple[Guess, ...] = ()
    """One for each thing asked for, in the order said: `answer:bins`, `transfer:clerk`, `task:renew`."""
    urgent: Guess | None = None
    """The name of an urgent transfer that may be needed."""
    off_topic: bool = False
    """The caller asked for something that is none of the agent's topics."""
    unexplained: tuple[str, ...] = ()
    """The runs of words that nothing above accounts for, courtesy aside."""
    replies: tuple[Act, ...] = ()
    """What the menu has to say to it: a price, or that something is not on it."""
    discussed: str = ""
    """A line that it spoke of and did not order, as the value of a slot of items."""
    piece: str = ""
    """Signs that are too few for the number or code that was asked for, and may be a group of it."""
    evidence: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """The recognizer's raw scores behind each confidence, so that calibration needs no audio."""
    model: str = ""
    """The model that gave those scores."""
    broken_off: bool = False
    """The words stop at a correction, at one like "and", or at some that mean nothing yet."""
    holds_message: bool = False
    """With the command to take a message: the words are that message already."""
    kind: Literal["heard"] = "heard"

    @property
    def about_slots(self) -> bool:
        return bool(self.slots or self.denied or self.stretches)

    @property
    def matched(self) -> bool:
        asks = self.topics or self.urgent or self.replies
        return bool(self.about_slots or self.answer or self.command or self.piece or asks)


@dataclass(frozen=True, slots=True)
class Silence:
    kind: Literal["silence"] = "silence"


@dataclass(frozen=True, slots=True)
class Keys:
    """One answer on the keypad, without a closing `#`."""

    keys: str
    kind: Literal["keys"] = "keys"


@dataclass(frozen=True, slots=True)
class Errand:
    """Slow or outside work that a manager asks for. The channel does `transfer`, the agent the rest."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    is_a_try: bool = False
    """If it finds nothing, that counts against the caller."""

    @property
    def only_reads(self) -> bool:
        """It changes nothing, so it may be done for words that are then taken back."""
        return self.name in INQUIRIES and not self.is_a_try


INQUIRIES = ("values", "lookup", "open folder", "fetch bodies", "search")
"""The errands that only find something out."""
REQUESTS = ("action", "message")
"""The errands that leave work for the owner, and so must never be lost or done twice."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How an errand went."""

    ok: bool
    data: Any = None
    """A hook's reply gives `say`, words for the caller, and with a refusal the `slot` that it objects to."""
    trouble: Literal["refused", "failed", "unknown"] = "failed"
    """Unless it is `ok`: the hook said no, or broke, or gave no answer in time."""
    kind: Literal["outcome"] = "outcome"


Input: TypeAlias = Heard | Silence | Keys | Outcome
