"""Putting a call through: when asked, and when the agent cannot help."""

from dataclasses import replace

from voice_agent.acts import Act, Errand, Heard, Outcome
from voice_agent.dialogue.desk import MAIN, OPERATOR
from voice_agent.dialogue.response import GOODBYE, Response
from voice_agent.dialogue.tasks.task import YES_NO, Asking, Awaiting, Next, Question, Steps, Task
from voice_agent.understanding.closing import declines_help


class Transfer(Task):
    def __init__(self, name: str, target: str = "", *, wanted: bool = False, urgent: bool = False) -> None:
        """Without a `target`, `name` is one of the desk's. One that is not `wanted` is a last resort."""
        self._name, self._target, self._wanted, self._urgent = name, target, wanted or urgent, urgent

    def steps(self) -> Steps:
        return {"ringing": Awaiting(self._rang)}

    def begin(self, response: Response) -> Next:
        if not self._urgent and "gave_up" not in response.state.measures:
            response.warn_if_unplaced()
        response.say(Act("transferring"))
        return self.send(response, "ringing", self._errand(response))

    def _errand(self, response: Response) -> Errand:
        """With who is calling and why. A table's rows are outsiders, and learn nothing from the call."""
        desk, state, own = response.desk, response.state, not self._target
        names = [
            evidence.value
            for name, evidence in state.belief.items()
            if own and name in desk.slots and desk.slots[name].type == "name" and name not in desk.secrets
            if evidence.value and evidence.settled
        ]
        tasks = [name for task in state.stack if own and (name := getattr(task, "name", MAIN)) != MAIN]
        asked_for = "a person" if self._name == OPERATOR else self._name
        return Errand(
            "transfer",
            {
                "target": self._target or desk.targets[self._name],
                "name": self._name,
                "urgent": self._urgent,
                "screened": own and self._name not in desk.queues,
                "who": names[0] if names else "",
                "asked_for": asked_for if self._wanted else "",
                "about": tasks[-1] if tasks else "",
            },
        )

    def _rang(self, response: Response, outcome: Outcome) -> Next:
        response.pop()
        if outcome.ok:
            response.measure("transferred", 1)
            response.state.helped |= self._wanted
            return response.finish()
        response.say(Act("transfer_failed"))
        if self._urgent:
            response.say(Act("call_for_help"))
        if response.desk.messages:
            for_anyone = self._urgent or self._name == OPERATOR
            preface = "" if for_anyone else f"For {self._name.replace('_', ' ')}"
            return response.turn_to(OfferMessage(last=True, preface=preface))
        return response.finish(GOODBYE) if "gave_up" in response.state.measures else response.resume()


class HelpOffer(Task):
    """A yes/no question about some other way to help."""

    passing = True
    kind: str

    def __init__(self, *, last: bool = False) -> None:
        """After the `last` offer there is nothing to go back to."""
        self._last = last

    def steps(self) -> Steps:
        return {"offering": Asking(self._answered)}

    def begin(self, response: Response) -> Next:
        return self.ask(response, "offering", Question((Act(self.kind),), YES_NO))

    def accepted(self, response: Response) -> Task:
        raise NotImplementedError

    def read(self, response: Response, heard: Heard) -> Heard:
        return replace(heard, answer="no") if declines_help(heard) else heard

    def _answered(self, response: Response, heard: Heard) -> Next:
        response.pop()
        if heard.answer == "yes" and not (heard.slots and heard.unexplained):
            return response.turn_to(self.accepted(response))
        if heard.answer and self._last and not heard.slots:
            return response.leave()
        response.state.task.note(response, replace(heard, answer=None))
        return response.resume()


class OfferOperator(HelpOffer):
    kind = "offer_operator"

    def accepted(self, response: Response) -> Task:
        return Transfer(OPERATOR)


class OfferMessage(HelpOffer):
    kind = "offer_message"

    def __init__(self, *, last: bool = False, preface: str = "") -> None:
        super().__init__(last=last)
        self._preface = preface

    def accepted(self, response: Response) -> Task:
        return response.desk.take_message(self._preface)


def offer_help(response: Response, matter: str = "") -> Next:
    """For what the agent cannot do itself: a person, or a message if there is none or they have gone home.

    The message begins with the `matter` in the caller's words, as they will say "call me about this".
    """
    desk = response.desk
    if OPERATOR in desk.targets and not (response.is_closed and desk.messages):
        return response.turn_to(OfferOperator())
    return response.turn_to(OfferMessage(preface=matter)) if desk.messages else response.resume()


def give_up(response: Response) -> Next:
    response.say(Act("give_up"))
    return hand_over(response)


def hand_over(response: Response) -> Next:
    """The dialogue has failed: a person is next best, then a message."""
    desk, first_time = response.desk, "gave_up" not in response.state.measures
    response.measure("gave_up", 1)
    response.state.stack[-1].step = ""
    if first_time and OPERATOR in desk.targets:
        return response.turn_to(Transfer(OPERATOR))
    if first_time and desk.messages:
        return response.turn_to(OfferMessage(last=True))
    return response.finish(GOODBYE)
