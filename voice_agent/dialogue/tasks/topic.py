"""Something that the caller asked for by meaning: whether to take it as heard, and taking it up."""

from dataclasses import replace

from voice_agent.acts import Act, Guess, Heard, Listening
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.spaces import topics
from voice_agent.dialogue.tasks.form import Form
from voice_agent.dialogue.tasks.task import ORDINALS, YES_NO, Asking, Next, Question, Steps, Task
from voice_agent.dialogue.tasks.transfer import OfferMessage, Transfer, give_up, offer_help

MOST_UNKNOWN = 4
"""Requests in a row that fit no topic, after which the call is handed over."""


class Topic(Task):
    def __init__(self, guess: Guess, heard: Heard) -> None:
        """`heard` has the values that came with the request."""
        self._guess, self._heard = guess, heard

    @property
    def passing(self) -> bool:
        return bool(self.step)

    def steps(self) -> Steps:
        return {
            "confirming": Asking(self._confirmed, self._unknown),
            "choosing": Asking(self._chosen, self._unknown),
        }

    def begin(self, response: Response) -> Next:
        guess = self._guess
        match response.choose(*topics.situation(guess, sparse=guess.value in response.desk.sparse)):
            case "Serve":
                return self._serve(response, guess.value)
            case "ConfTopic":
                return self._confirm(response)
            case "OfferTwo":
                either = Act("either_topic", "topic", (guess.value, guess.others[0][0]))
                return self.ask(response, "choosing", Question((either,), Listening(commands=ORDINALS[:2])))
        response.state.misses = response.before.misses
        return self._unknown(response)

    def read(self, response: Response, heard: Heard) -> Heard:
        """Naming a topic that is on offer picks it, however like others it sounds."""
        offered = self.question.acts[0].values
        chances = {name: p for g in heard.topics for name, p in ((g.value, g.confidence), *g.others)}
        best = max(offered, key=lambda name: chances.get(name, 0))
        if chances.get(best, 0) < topics.RIVAL or len(heard.topics) > 1:
            return heard
        if self.step == "choosing":
            return replace(heard, topics=(), command=ORDINALS[offered.index(best)])
        return heard if heard.answer == "no" else replace(heard, topics=(), answer="yes")

    def _confirm(self, response: Response) -> Next:
        question = Question((Act("confirm_topic", "topic", (self._guess.value,)),), YES_NO)
        return self.ask(response, "confirming", question)

    def _confirmed(self, response: Response, heard: Heard) -> Next | None:
        if heard.answer == "yes":
            return self._serve(response, self._guess.value, heard)
        return self._declined(response, heard)

    def _chosen(self, response: Response, heard: Heard) -> Next | None:
        if heard.command in ORDINALS[:2]:
            return self._serve(response, self.question.acts[0].values[ORDINALS.index(heard.command)], heard)
        if heard.answer == "yes" and not heard.slots:  # To one of the two, but which?
            return self._confirm(response)
        return self._declined(response, heard)

    def _declined(self, response: Response, heard: Heard) -> Next | None:
        if heard.slots:
            response.pop()
            return take_up(response, replace(heard, answer=None, slots=self._heard.slots | heard.slots))
        if heard.answer != "no":
            return None
        if self._heard.slots and response.state.stack[-2].belief:  # They were for the task in hand.
            response.pop()
            return take_up(response, replace(self._heard, topics=()))
        return self._unknown(response)

    def _unknown(self, response: Response) -> Next:
        response.pop()
        return admit_ignorance(response)

    def _serve(self, response: Response, topic: str, further: Heard | None = None) -> Next:
        kind, _, name = topic.partition(":")
        response.pop()
        if kind == "transfer":
            return response.turn_to(Transfer(name, wanted=True))
        heard = replace(self._heard, slots=self._heard.slots | further.slots) if further else self._heard
        if kind == "task":
            start(response, response.desk.tasks[name], heard)
            return response.resume()
        if name == "hours" and name not in response.desk.answers:
            response.tell_hours("hours")
        else:
            response.say(Act("answer", name))
        response.state.helped = True
        _step_aside(response)
        return response.resume()


def take_up(response: Response, heard: Heard) -> Next:
    """Sees to each topic in turn, answers first, and gives the values to the task that they are for."""
    state = response.state
    asks_for_task = any(guess.value.startswith("task:") for guess in heard.topics)
    while state.task.passing and (heard.topics or not state.task.belief):
        if state.task.belief and not asks_for_task:
            break
        _leave(response)
    if not asks_for_task:
        state.task.note(response, heard)
    values = heard if asks_for_task else Heard()
    in_turn = sorted(heard.topics, key=lambda guess: not guess.value.startswith("answer:"))
    for guess in reversed(in_turn):
        response.push(Topic(guess, values))
    return response.resume()


def start(response: Response, blank: Form, heard: Heard) -> None:
    """Puts a task on top of the stack, or goes back to it if it is under way."""
    state = response.state
    for place, task in enumerate(state.stack):
        if isinstance(task, Form) and task.name == blank.name:
            state.stack = (*state.stack[:place], *state.stack[place + 1 :], task)
            task.put_aside = False
            task.note(response, heard)
            task.step = "" if task.step == "asking" and not task.question.listening.asked else task.step
            return
    if response.is_closed and not blank.any_hour:
        response.tell_hours("closed")
        if response.desk.messages:
            response.push(OfferMessage(last=True))
        return
    if isinstance(current := state.task, Form):
        response.say(Act("switching", "topic", (blank.topic,)))
        if heard.answer == "no" or heard.command in ("cancel", "wrong_task"):  # The wrong one had begun.
            current.drop(response)
        else:
            current.share(response, wishes=not blank.read_back)
            current.put_aside = blank.read_back
    form = blank.copy()
    response.push(form)
    form.open(response, heard)


def admit_ignorance(response: Response) -> Next:
    """The caller asked for something that is none of the agent's topics."""
    state = response.state
    state.misses += 1
    response.count("rejections")
    if state.misses >= MOST_UNKNOWN:
        return give_up(response)
    while state.task.passing and not state.task.belief:
        response.pop()
    response.say(Act("unknown_topic"))
    _step_aside(response)
    in_a_form = isinstance(state.task, Form) and state.task.begun and not state.task.passing
    return response.resume() if in_a_form and state.misses == 1 else offer_help(response)


def _leave(response: Response) -> None:
    task = response.state.task
    if isinstance(task, Form):
        task.share(response)
    response.pop()


def _step_aside(response: Response) -> None:
    """A form that has only asked how it can help gives way to "Anything else?"."""
    task = response.state.task
    if isinstance(task, Form) and task.step == "asking" and not (task.begun or task.question.listening.asked):
        response.pop()
