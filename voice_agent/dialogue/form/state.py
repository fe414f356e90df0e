"""Where a form dialogue stands."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from voice_agent.acts import Act, Listening, Pairs
from voice_agent.dialogue.belief import Belief
from voice_agent.dialogue.manager import Context

CHECK_EACH_AFTER, MOST_REFUSALS = 3, 6
"""After so many refusals each value is checked on its own, and after more the call is given up."""

Topic: TypeAlias = Literal[
    # Questions that fill the form,
    "ask", "confirm", "change", "read_back",
    # questions that follow it,
    "more", "follow_up", "which", "feedback", "offer_operator", "offer_message", "message",
    # and tasks whose outcome is awaited.
    "values", "action", "transfer", "deliver",
]  # fmt: skip


class Question(NamedTuple):
    """What the agent is waiting on."""

    topic: Topic
    acts: tuple[Act, ...] = ()
    listening: Listening = Listening()
    slot: str = ""


class Showing(NamedTuple):
    """Rows being presented."""

    query: Pairs = ()
    rows: tuple[int, ...] = ()
    said: int = 0
    """How many of them the caller has been told."""
    listed: tuple[int, ...] = ()
    """Those told last, of which the caller can pick "the second one"."""
    current: tuple[int, ...] = ()
    """Those that follow-up questions are about."""


@dataclass
class FormState:
    """Fields are replaced, never changed in place, so a shallow copy is a snapshot."""

    context: Context
    belief: Belief
    question: Question = Question("ask")  # noqa: RUF009  A tuple.
    said: tuple[Act, ...] = ()
    greeted: bool = False
    placed: bool = False
    """The request has been acted on, or tried, so it can no longer change."""
    misses: int = 0
    """Turns in a row that did not answer the question."""
    refusals: int = 0
    """Read-backs that the caller did not agree to, and wishes for which nothing was free."""
    silences: int = 0
    turns: int = 0
    implied: tuple[str, ...] = ()
    """Slots whose values are to be said back in the next request."""
    offered: dict[str, tuple[Pairs, tuple[str, ...]]] = field(default_factory=dict)
    """For slots filled from a hook: the earlier values that it was given, and what it offered."""
    listed_from: dict[str, int] = field(default_factory=dict)
    """For each of those slots, the first of its values that the agent lists."""
    days_tried: int = 0
    """In the search for a free day that is under way."""
    showing: Showing = Showing()  # noqa: RUF009
    priorities: tuple[str, ...] = ()
    message: str = ""
    urgent: str = ""
    """Where the call goes once its message, which named an emergency or the like, is delivered."""
    measures: dict[str, float] = field(default_factory=dict)
    previous: "FormState | None" = None
    """Where "go back" leads."""

    def copy(self) -> "FormState":
        # A tenth of the time of copy.copy, which matters to the simulator.
        new = object.__new__(FormState)
        new.__dict__ = self.__dict__.copy()
        return new
