"""What an agent can do for its callers. It stays the same through a call."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from voice_agent.dialogue.hours import Hours
from voice_agent.slots.slot import Slot

if TYPE_CHECKING:
    from voice_agent.dialogue.tasks.form import Form
    from voice_agent.dialogue.tasks.task import Task

MAIN = "main"
"""The one task of an agent that declares none."""
OPERATOR = "operator"
"""The transfer that takes callers who ask for a person, or cannot be understood."""
MESSAGE = "message"
"""The slot that holds a message while it is taken, and the command that asks to leave one."""


@dataclass(frozen=True)
class Desk:
    slots: Mapping[str, Slot]
    tasks: Mapping[str, "Form"]
    """Each as it is before a caller starts it."""
    take_message: Callable[[str], "Task"]
    """Given what the message is to begin with."""
    answers: tuple[str, ...] = ()
    targets: Mapping[str, str] = field(default_factory=dict)
    """Where calls can be transferred, by name."""
    queues: frozenset[str] = frozenset()
    """The targets at which a recording answers by design."""
    sparse: frozenset[str] = frozenset()
    """The answers that are known by one sentence alone, as topics."""
    hours: Hours | None = None
    messages: bool = False
    feedback: bool = False
    keypad: bool = True
    always_implicit: bool = False
    """A value that is accepted is always said back in the next question."""

    @cached_property
    def only_task(self) -> "Form | None":
        """It opens the call, and the call ends with it."""
        return self.tasks[MAIN] if list(self.tasks) == [MAIN] else None

    @cached_property
    def topics(self) -> tuple[str, ...]:
        """What callers can ask for by meaning, the tasks first."""
        return (
            *(f"task:{name}" for name in self.tasks if not self.only_task),
            *(f"answer:{name}" for name in self.answers),
            *(f"transfer:{name}" for name in self.targets if name != OPERATOR),
        )

    @cached_property
    def secrets(self) -> frozenset[str]:
        return frozenset(name for name, slot in self.slots.items() if slot.secret)

    @cached_property
    def optional(self) -> frozenset[str]:
        return frozenset(name for name, slot in self.slots.items() if slot.optional)

    @cached_property
    def order(self) -> str:
        """The name of the slot of items, if there is one."""
        return next((name for name, slot in self.slots.items() if slot.menu), "")

    def is_closed(self, now: datetime) -> bool:
        return self.hours is not None and not self.hours.is_open(now)
