"""Making sure that the caller is a person, before what sounded like a recording is acted on."""

from collections.abc import Callable

from voice_agent.acts import Act, Heard
from voice_agent.dialogue.recordings import announcements
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.task import YES_NO, Asking, Next, Question, Steps, Task
from voice_agent.grammar.words import split

LONGEST_REPLY = 8
"""In words. A recording's "yes" is part of its patter."""
_PEOPLE = {"person", "human", "real", "robot", "recording"}


class Screening(Task):
    passing = True

    def __init__(self, go_on: Callable[[Response], Next]) -> None:
        """`go_on` acts on the words that were held back."""
        self._go_on = go_on

    def steps(self) -> Steps:
        return {"screening": Asking(self._answered, verbatim=True)}

    def begin(self, response: Response) -> Next:
        return self.ask(response, "screening", Question((Act("ask_person"),), YES_NO))

    def _answered(self, response: Response, heard: Heard) -> Next | None:
        if heard.urgent:
            return None
        words, state = split(heard.text), response.state
        agrees = heard.answer == "yes" and ("yes" in words or "yeah" in words or not heard.unexplained)
        present = agrees or heard.command in ("operator", "hello") or _PEOPLE.intersection(words)
        if not present or len(words) > LONGEST_REPLY or announcements(heard.text):
            return self.missed(response, "no_match")
        state.monologue, state.misses = None, 0
        response.pop()
        response.before = state.copy()  # "Go back" must not lead to this question.
        return self._go_on(response)

    def retry(self, response: Response, kind: str) -> Next:
        """The keypad is offered at once, as there is only one more try."""
        if response.state.misses > 1:
            return self._hang_up(response)
        response.acts = (Act("keys_yes_no"),) if response.desk.keypad else ()
        return self.ask_again(response)

    def _hang_up(self, response: Response) -> Next:
        response.measure("recording", 1)
        response.acts = ()
        return response.leave()
