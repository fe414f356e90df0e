"""Taking a message."""

from voice_agent.acts import Act, Guess, Heard, Listening, Outcome
from voice_agent.dialogue.desk import MESSAGE
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.task import Asking, Awaiting, Next, Question, Steps, Task
from voice_agent.dialogue.tasks.urgency import attend_to

TAKE_MESSAGE = Question((Act("take_message"),), Listening(asked=(MESSAGE,), restrictive=True))


class TakeMessage(Task):
    passing = True
    _urgent: Guess | None = None
    """What the message named, to be acted on once it is delivered."""

    def __init__(self, preface: str = "", notice: tuple[Act, ...] = (), given: Heard | None = None) -> None:
        """`preface` was said already, such as whom it is for. `notice` is what callers must know first.

        A turn that is `given` was the whole message, so none is asked for.
        """
        self._given = given
        self._preface, self._notice = " ".join(preface.split()).rstrip(".?!"), notice

    def steps(self) -> Steps:
        return {"taking": Asking(self._deliver, verbatim=True), "delivering": Awaiting(self._delivered)}

    def begin(self, response: Response) -> Next:
        if self._given:
            return self._send(response, self._given, " ".join(self._given.text.split()))
        response.say(*self._notice)
        return self.ask(response, "taking", TAKE_MESSAGE)

    def _deliver(self, response: Response, heard: Heard) -> Next | None:
        if MESSAGE not in heard.slots:
            return None
        return self._send(response, heard, heard.slots[MESSAGE].value)

    def _send(self, response: Response, heard: Heard, words: str) -> Next:
        response.state.message = f"{self._preface}: {words}" if self._preface else words
        self._urgent = heard.urgent
        if heard.cut:
            response.say(Act("message_cut"))
        return self.send(response, "delivering", response.errand(MESSAGE, {MESSAGE: response.state.message}))

    def _delivered(self, response: Response, outcome: Outcome) -> Next:
        state = response.state
        response.measure("message", outcome.ok)
        if not outcome.ok:
            response.count("failed_requests")
        response.say(Act("message_taken") if outcome.ok else failure(outcome))
        state.helped, state.previous = state.helped or outcome.ok, None
        response.pop()
        if self._urgent:
            return attend_to(response, Heard(urgent=self._urgent))
        return (
            response.leave() if response.desk.only_task or "gave_up" in state.measures else response.resume()
        )


def failure(outcome: Outcome) -> Act:
    """A hook that gave no answer in time may still have done its work, so that is not called a failure."""
    return Act("unsure" if outcome.trouble == "unknown" or outcome.data == "unsure" else "failed")
