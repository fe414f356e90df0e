"""Where a call stands."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from voice_agent.acts import Act
from voice_agent.dialogue.belief import Belief
from voice_agent.dialogue.manager import CallContext
from voice_agent.dialogue.recordings import Monologue

if TYPE_CHECKING:
    from voice_agent.dialogue.tasks.task import Task


@dataclass
class CallState:
    """Its fields and its tasks' are replaced, never changed in place, so a shallow copy is a snapshot."""

    context: CallContext
    stack: tuple["Task", ...] = ()
    """The task that has the floor is last."""
    known: Belief = field(default_factory=dict)
    """What the next task need not ask for again."""
    concluded: Belief = field(default_factory=dict)
    """What the last task ended with, until another begins."""
    done: tuple[str, ...] = ()
    """The names of the tasks that were carried out."""
    requests: int = 0
    """How many have been placed, or tried."""
    message: str = ""
    said: tuple[Act, ...] = ()
    discussed: str = ""
    """What the caller last spoke of from the menu, without ordering it."""
    greeted: bool = False
    helped: bool = False
    """A question was answered, a message taken or the call put through as asked."""
    leaving: bool = False
    """The caller has said goodbye, and stays only to hear how their request went."""
    slow: bool = False
    """The caller has asked the agent to speak more slowly."""
    misses: int = 0
    """Turns in a row that did not answer the question."""
    silences: int = 0
    turns: int = 0
    monologue: Monologue | None = Monologue()  # noqa: RUF009  It is a tuple.
    """None once the caller has shown that they are no recording."""
    measures: dict[str, float] = field(default_factory=dict)
    previous: "CallState | None" = None
    """Where "go back" leads."""

    @property
    def task(self) -> "Task":
        return self.stack[-1]

    @property
    def belief(self) -> Belief:
        belief = self.known | self.concluded
        for task in self.stack:
            belief |= task.belief
        return belief

    def held(self, slot: str) -> str:
        """The slot's value, unless it belongs to a task that is over."""
        beliefs = (*(task.belief for task in reversed(self.stack)), self.known)
        return next((belief[slot].value or "" for belief in beliefs if slot in belief), "")

    def copy(self) -> "CallState":
        # A tenth of the time of copy.copy, which matters to the simulator.
        new = object.__new__(CallState)
        new.__dict__ = self.__dict__.copy()
        new.stack = tuple([task.copy() for task in self.stack])
        return new
