"""Words that may mean an emergency."""

from dataclasses import replace

from voice_agent.acts import Act, Heard
from voice_agent.dialogue.belief import DRASTIC
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.task import YES_NO, Asking, Next, Question, Steps, Task
from voice_agent.dialogue.tasks.topic import take_up
from voice_agent.dialogue.tasks.transfer import Transfer


class Urgency(Task):
    """The caller may have an emergency. Only a no keeps them from being put through."""

    passing = True

    def __init__(self, name: str, rest: Heard) -> None:
        self._name, self._rest = name, rest

    def steps(self) -> Steps:
        return {"asking": Asking(self._answered, self._put_through, tries=1, verbatim=True)}

    def begin(self, response: Response) -> Next:
        return self.ask(response, "asking", Question((Act("ask_urgent", self._name),), YES_NO))

    def _answered(self, response: Response, heard: Heard) -> Next:
        if heard.answer != "no" or (heard.urgent and heard.urgent.confidence >= DRASTIC):
            return self._put_through(response)
        response.pop()
        response.say(Act("okay"))
        return take_up(response, heard if heard.topics else self._rest)

    def _put_through(self, response: Response) -> Next:
        response.pop()
        response.acts = ()
        return response.turn_to(Transfer(self._name, urgent=True))


def attend_to(response: Response, heard: Heard) -> Next:
    """For words that may be urgent. This is never left to the policy."""
    assert heard.urgent
    if heard.urgent.confidence >= DRASTIC:
        return response.turn_to(Transfer(heard.urgent.value, urgent=True))
    return response.turn_to(Urgency(heard.urgent.value, replace(heard, urgent=None, answer=None)))
