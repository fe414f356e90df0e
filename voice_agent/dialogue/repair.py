"""What a caller can say at any point, in any task: help, repeat, go back, cancel and the like."""

from collections.abc import Callable
from typing import TypeAlias

from voice_agent.acts import Act, Heard
from voice_agent.dialogue.belief import Evidence
from voice_agent.dialogue.desk import OPERATOR
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.state import CallState
from voice_agent.dialogue.tasks.form import Form
from voice_agent.dialogue.tasks.message import TakeMessage
from voice_agent.dialogue.tasks.reception import Reception, abilities
from voice_agent.dialogue.tasks.task import Next
from voice_agent.dialogue.tasks.topic import start
from voice_agent.dialogue.tasks.transfer import HelpOffer, Transfer, offer_help

Repair: TypeAlias = Callable[[Response, Heard], Next | None]


def obey(response: Response, heard: Heard) -> Next | None:
    """The reply to a command that interrupts the task, or None to go on with the rest of `heard`."""
    command = (heard.command or "").partition(":")[0]
    if move := response.state.task.obey(response, heard):
        return move
    if command in OUTRANKING:
        return OUTRANKING[command](response, heard)
    if command in YIELDING and not (heard.slots or heard.stretches or heard.topics):
        return YIELDING[command](response, heard)
    return None


def _saying(kind: str) -> Repair:
    """A word in reply, and then the question again."""

    def repair(response: Response, heard: Heard) -> Next:
        response.say(Act(kind))
        return _ask_again(response)

    return repair


def _ask_again(response: Response) -> Next:
    return response.state.task.ask_again(response)


def _is_answer(response: Response, heard: Heard) -> bool:
    """ "Yes, thanks" is a yes, where a yes or no was asked for."""
    return bool(heard.answer and response.state.task.question.listening.yes_no)


def _help(response: Response, heard: Heard) -> Next:
    response.count("helps")
    response.say(*response.state.task.hints(response), Act("help"))
    return _ask_again(response)


def _tell_abilities(response: Response, heard: Heard) -> Next:
    if not response.desk.topics:
        return _help(response, heard)
    response.say(*abilities(response))
    return _ask_again(response)


def _repeat(response: Response, heard: Heard) -> Next:
    return response.ask(response.before.said, response.state.task.question.listening)


def _slow_down(response: Response, heard: Heard) -> Next:
    response.state.slow = True
    response.say(Act("slower"))
    move = _repeat(response, heard)
    response.state.said = response.before.said
    return move


def _hello(response: Response, heard: Heard) -> Next | None:
    return None if _is_answer(response, heard) else _saying("still_here")(response, heard)


def _thanks(response: Response, heard: Heard) -> Next | None:
    return None if _is_answer(response, heard) else _saying("welcome")(response, heard)


def _explain(response: Response, heard: Heard) -> Next:
    question = response.state.task.question
    asked = question.slot if question.listening.asked else ""
    response.say(Act("why", asked) if asked else Act("why_ask"))
    return _ask_again(response)


def _unsure(response: Response, heard: Heard) -> Next:
    task = response.state.task
    response.say(Act("no_hurry"), *task.hints(response))
    return _ask_again(response)


def _back(response: Response, heard: Heard) -> Next:
    now, previous = response.state, response.before.previous
    if previous is None:
        response.say(Act("nothing_before"))
    else:
        response.state = previous.copy()
        _carry_over(now, response.state)
        response.say(Act("okay"))
    return _ask_again(response)


def _start_over(response: Response, heard: Heard) -> Next | None:
    if response.is_closed and response.desk.only_task:
        return None
    reception, now = Reception(), response.state
    response.state = CallState(now.context, (reception,))
    _carry_over(now, response.state)
    response.say(Act("starting_over"))
    if heard.topics:
        return None
    response.state.greeted = bool(heard.slots) or not response.desk.only_task
    reception.note(response, heard)
    return reception.invite(response) if response.state.task is reception else response.resume()


def _carry_over(old: CallState, new: CallState) -> None:
    """What has happened in the call stays so, wherever the dialogue goes."""
    new.turns, new.measures, new.requests = old.turns, old.measures, old.requests
    new.helped, new.slow, new.message, new.monologue = old.helped, old.slow, old.message, old.monologue


def _goodbye(response: Response, heard: Heard) -> Next | None:
    return None if response.state.task.binding and heard.answer == "yes" else response.leave()


def _form(response: Response) -> Form | None:
    """The form in hand, though an offer or the like may stand on it."""
    return next((task for task in reversed(response.state.stack) if isinstance(task, Form)), None)


def _cancel(response: Response, heard: Heard) -> Next:
    state, form = response.state, _form(response)
    if state.task.passing and not (state.task is form or response.desk.only_task):
        response.say(Act("okay"))
        return response.go_back()
    if form is None and "cancel" in response.desk.tasks and "cancel" in heard.text.lower():
        start(response, response.desk.tasks["cancel"], Heard())  # Nothing is in hand that it could mean.
        return response.resume()
    if form is None and state.requests:
        response.say(Act("too_late"))
        return _ask_again(response)
    response.say(Act("not_placed" if form and form.read_back else "okay"))
    if form:
        form.drop(response)
    else:
        state.stack = state.stack[:1]
    return response.resume()


def _wrong_task(response: Response, heard: Heard) -> Next:
    if form := _form(response):
        form.drop(response)
    response.say(Act("sorry"))
    if response.desk.only_task:
        return offer_help(response)
    task = response.state.task
    return task.invite(response) if isinstance(task, Reception) else response.resume()


def _amend(response: Response, heard: Heard) -> Next | None:
    """For what was arranged on another call, where no task sees to that."""
    form = _form(response)
    if heard.topics or (heard.slots and form and form.unplaced):
        return None
    response.warn_if_unplaced()
    response.say(Act("cannot_amend"))
    if form:
        form.drop(response)
    return offer_help(response, heard.text)


def _refer(response: Response, heard: Heard) -> Next:
    response.say(Act("cannot_do"))
    if (form := _form(response)) and not form.unplaced:
        form.drop(response)
    return offer_help(response, heard.text)


def _change(response: Response, heard: Heard) -> Next:
    command, _, name = (heard.command or "").partition(":")
    form = _form(response)
    if form is None or name not in form.slots or (command == "redo" and not form.belief[name].scores):
        return _ask_again(response)
    state = response.state
    state.stack, state.previous = state.stack[: state.stack.index(form) + 1], response.before
    if command != "remove":
        return form.ask_anew(response, name)
    form.believe(name, Evidence())
    return form.begin(response)


def _operator(response: Response, heard: Heard) -> Next | None:
    if any(guess.value.startswith("transfer:") for guess in heard.topics):
        return None  # "Put me through to someone in planning."
    if OPERATOR not in response.desk.targets:
        response.say(Act("no_operator"))
        can_offer = response.desk.messages and not isinstance(response.state.task, (HelpOffer, TakeMessage))
        return offer_help(response) if can_offer else _ask_again(response)
    untroubled = not response.state.measures.get("rejections")
    return response.turn_to(Transfer(OPERATOR, wanted=untroubled))


def _message(response: Response, heard: Heard) -> Next:
    response.state.previous = response.before
    while response.state.task.passing and not response.state.task.belief:
        response.pop()
    if heard.holds_message:  # Asked for it again, a caller may well hang up.
        return response.turn_to(TakeMessage(given=heard))
    # Callers do not say twice whom it is for, nor what it is about.
    return response.turn_to(response.desk.take_message(heard.text if heard.unexplained else ""))


OUTRANKING: dict[str, Repair] = {
    "operator": _operator,
    "message": _message,
    "start_over": _start_over,
    "amend": _amend,
    "refer": _refer,
    "remove": _change,
}
YIELDING: dict[str, Repair] = {
    "help": _help,
    "abilities": _tell_abilities,
    "repeat": _repeat,
    "slower": _slow_down,
    "back": _back,
    "cancel": _cancel,
    "wrong_task": _wrong_task,
    "change": _change,
    "redo": _change,
    "goodbye": _goodbye,
    "hello": _hello,
    "thanks": _thanks,
    "why": _explain,
    "dont_know": _unsure,
    "wait": _saying("take_your_time"),
    "robot": _saying("robot"),
}
"""These give way to values and topics beside them, as in "help me find a zoo"."""
