"""The agent's next move while it is being put together."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from voice_agent.acts import Act, Errand, Listening
from voice_agent.dialogue.desk import Desk
from voice_agent.dialogue.manager import Choose, Move
from voice_agent.dialogue.spaces.space import Space
from voice_agent.dialogue.state import CallState
from voice_agent.slots.kinds import outward

if TYPE_CHECKING:
    from voice_agent.dialogue.tasks.task import Task

GOODBYE = Act("goodbye")


class Response:
    """Holds the acts so far and its own copy of the state. `ask`, `send` and `finish` make it a move."""

    __slots__ = ("acts", "before", "choose", "desk", "query", "space", "state")

    def __init__(self, desk: Desk, space: Space, before: CallState, choose: Choose) -> None:
        self.desk, self.space, self.choose = desk, space, choose
        self.before, self.state = before, before.copy()
        self.acts: tuple[Act, ...] = ()
        self.query: dict[str, str] | None = None

    def say(self, *acts: Act) -> None:
        self.acts += acts

    def measure(self, name: str, value: float) -> None:
        self.state.measures = {**self.state.measures, name: value}

    def count(self, name: str) -> None:
        self.measure(name, self.state.measures.get(name, 0) + 1)

    def understood(self) -> None:
        """The caller has moved the call on."""
        self.state.previous, self.state.misses = self.before, 0

    @property
    def is_closed(self) -> bool:
        return self.desk.is_closed(self.state.context.time)

    def tell_hours(self, kind: str) -> None:
        if self.desk.hours:
            self.say(Act(kind, values=(self.desk.hours.said_on(self.state.context.time.date()),)))

    # The stack.

    def push(self, task: "Task") -> None:
        self.state.stack += (task,)

    def pop(self) -> None:
        self.state.stack = self.state.stack[:-1]

    def resume(self) -> Move[CallState]:
        """Gives the floor to the task on top."""
        return self.state.task.resume(self)

    def turn_to(self, task: "Task") -> Move[CallState]:
        self.push(task)
        return self.resume()

    def go_back(self) -> Move[CallState]:
        """The task on top is over, and the one that it interrupted goes on."""
        self.pop()
        return self.resume()

    # The ways in which a move ends.

    def ask(self, acts: tuple[Act, ...], listening: Listening) -> Move[CallState]:
        self.state.said = self.acts + acts
        if acts and acts[-1].kind == "anything_else":
            listening = replace(listening, closing=True)
        if name := self.desk.order:  # Whatever is asked, the answer may change the order.
            listening = replace(listening, order=self.state.held(name), discussed=self.state.discussed)
        said = self.state.said  # Whoever asks for a repeat hears the read-back in full.
        if not self.acts and _checks(acts, "order") == _checks(self.before.said, "confirm") != set():
            said = (Act("as_checked"), *said)
        return Move(self.state, said, listening, query=self.query)

    def send(self, errand: Errand) -> Move[CallState]:
        return Move(self.state, self.acts, errand=errand, query=self.query)

    def finish(self, *acts: Act) -> Move[CallState]:
        return Move(self.state, self.acts + acts, final=True, query=self.query)

    def errand(self, kind: str, values: dict[str, str], **more: Any) -> Errand:
        """Work for one of the owner's hooks."""
        context = self.state.context
        return Errand(
            kind,
            {
                "call": context.id,
                "caller": context.caller,
                "values": outward(self.desk.slots, values),
                **more,
            },
        )

    def warn_if_unplaced(self) -> None:
        """A caller who has begun a request that has not gone through must not think that it has."""
        if any(task.unplaced for task in self.state.stack):
            self.say(Act("not_placed"))

    def leave(self) -> Move[CallState]:
        self.warn_if_unplaced()
        return self.finish(GOODBYE)


def _checks(acts: tuple[Act, ...], kind: str) -> set[tuple[str, tuple[str, ...]]]:
    """The values that are checked. A read-back with a subject also names the deed, so it is always news."""
    return {(act.slot, act.values) for act in acts if act.kind == kind and not act.subject}
