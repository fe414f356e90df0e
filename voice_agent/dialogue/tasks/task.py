"""What every kind of task has: a table of steps, and the question that it is waiting on."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Self, TypeAlias

from voice_agent.acts import Act, Errand, Heard, Listening, Outcome
from voice_agent.dialogue.belief import Belief
from voice_agent.dialogue.manager import Move
from voice_agent.dialogue.response import GOODBYE, Response
from voice_agent.dialogue.state import CallState

Next: TypeAlias = Move[CallState]

YES_NO = Listening(yes_no=True)
ORDINALS = ("first", "second", "third")
PAGE = len(ORDINALS)
"""How many things are listed at once."""


class Question(NamedTuple):
    acts: tuple[Act, ...] = ()
    listening: Listening = Listening()
    slot: str = ""


def hang_up(response: Response) -> Next:
    response.acts = ()
    return response.finish(GOODBYE)


class Asking(NamedTuple):
    """A step in which the task waits for the caller."""

    hear: Callable[[Response, Heard], Next | None]
    """None if what was heard is no answer."""
    unanswered: Callable[[Response], Next] = hang_up
    """What follows once the question has been put `tries` times in vain."""
    tries: int = 3
    verbatim: bool = False
    """Whatever is said is the answer, even if it sounds like a request."""
    binding: bool = False
    """A yes places a request, so it must be heard clearly, and counts only on its own."""
    in_passing: Callable[[Response, Heard], None] | None = None
    """Takes in a yes or no that comes with a question about something else."""


class Awaiting(NamedTuple):
    """A step in which the task waits for an errand."""

    done: Callable[[Response, Outcome], Next]


Steps: TypeAlias = Mapping[str, Asking | Awaiting]


class Task:
    """A task is copied before each turn, so it may set its own fields but must not change one in place."""

    step = ""
    """A key of `steps`, or nothing if it has yet to decide what to ask."""
    question = Question()
    belief: Belief = {}  # noqa: RUF012  It is never changed in place.
    endless = False
    """Many turns are no sign that the call is going wrong."""
    confidential = False
    """Every value that it says is to be spoken and not kept."""

    @property
    def passing(self) -> bool:
        """It is dropped as soon as the caller turns to something else."""
        return False

    @property
    def unplaced(self) -> bool:
        """It holds a request that is begun and has not gone through."""
        return False

    @property
    def private(self) -> bool:
        """What it says now is to be spoken and not kept."""
        return False

    def steps(self) -> Steps:
        raise NotImplementedError

    @property
    def binding(self) -> bool:
        step = self.steps().get(self.step)
        return isinstance(step, Asking) and step.binding

    def begin(self, response: Response) -> Next:
        """The task's first question, or its next after something has changed."""
        raise NotImplementedError

    def resume(self, response: Response) -> Next:
        return self.ask_again(response) if self.step else self.begin(response)

    def read(self, response: Response, heard: Heard) -> Heard:
        """What the words mean in the light of this task's question."""
        return heard

    def note(self, response: Response, heard: Heard) -> None:
        """Takes in values that came with something else, such as a question."""

    def obey(self, response: Response, heard: Heard) -> Next | None:
        """The reply to a command that this task treats in its own way."""
        return None

    def press(self, response: Response, keys: str) -> Next | None:
        """The reply to keys that this task treats in its own way."""
        return None

    def key_meaning(self, keys: str) -> Heard | None:
        """The words that keys stand for in this task."""
        return None

    def hints(self, response: Response) -> tuple[Act, ...]:
        """For a caller who asks for help."""
        return (Act("yes_or_no"),) if self.question.listening.yes_no else ()

    def missed(self, response: Response, kind: str) -> Next:
        """Nothing usable came. `kind` says why."""
        state = response.state
        state.misses += 1
        response.count("timeouts" if kind == "silence" else "rejections")
        response.say(Act(kind))
        return self.retry(response, kind)

    def retry(self, response: Response, kind: str) -> Next:
        """Each repeat of a question gives more help, until it is dropped."""
        state, step = response.state, self.steps()[self.step]
        if isinstance(step, Asking) and state.misses >= step.tries:
            state.misses = 0
            return step.unanswered(response)
        invites = state.misses == 1 and any(act.kind == "anything_else" for act in self.question.acts)
        if self.question.listening.yes_no and not invites:
            response.say(Act("keys_yes_no" if state.misses > 1 and response.desk.keypad else "yes_or_no"))
        return self.ask_again(response)

    def ask(self, response: Response, step: str, question: Question) -> Next:
        self.step, self.question = step, question
        return response.ask(question.acts, question.listening)

    def ask_again(self, response: Response) -> Next:
        return response.ask(self.question.acts, self.question.listening)

    def send(self, response: Response, step: str, errand: Errand, slot: str = "") -> Next:
        self.step, self.question = step, Question(slot=slot)
        return response.send(errand)

    def copy(self) -> Self:
        new = object.__new__(type(self))
        new.__dict__ = self.__dict__.copy()
        return new
