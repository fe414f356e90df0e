"""What a caller can say at any point: help, repeat, go back, start over and the like."""

from voice_agent.acts import Act, Heard
from voice_agent.dialogue.belief import Evidence, update
from voice_agent.dialogue.form import desk, gathering, offers, presenting
from voice_agent.dialogue.form.draft import Draft
from voice_agent.dialogue.form.state import FormState, Showing
from voice_agent.dialogue.manager import Move

SHORTEST_NUMBER = 7


def obey(draft: Draft, before: FormState, heard: Heard) -> Move[FormState] | None:
    """The reply to a command that interrupts the dialogue, or None to go on with the rest of `heard`."""
    command, _, name = (heard.command or "").partition(":")
    if command == "transfer":
        return desk.transfer(draft, draft.form.targets[name])
    if command == "priority":
        presenting.prioritize(draft, name)
        if heard.slots or before.showing.rows:
            return None
        draft.say(Act("okay"))
        return draft.ask_again()
    if command == "answer":
        if name == "hours" and draft.form.hours:
            desk.tell_hours(draft, "hours")
        else:
            draft.say(Act("answer", name))
        return None if heard.slots else draft.ask_again()
    if heard.slots and command in ("help", "repeat", "back", "goodbye", "change", "redo", "cancel", "wait"):
        return None  # "Help me find a zoo": the values matter more.
    topic = before.question.topic
    match command:
        case "help":
            draft.count("helps")
            return _help(draft)
        case "repeat":
            draft.say(*before.said[: len(before.said) - len(before.question.acts)])
            return draft.ask_again()
        case "back":
            return _back(draft, before)
        case "start_over" if not desk.is_closed(draft):
            draft.say(Act("starting_over"))
            return start_over(draft, heard)
        case "goodbye" if not (topic == "read_back" and heard.answer == "yes"):
            return desk.leave(draft)
        case "amend" if not (heard.slots and desk.is_unplaced(draft)):
            draft.say(*[Act("not_placed")] * desk.is_unplaced(draft), Act("cannot_amend"))
            _drop_request(draft)
            return desk.offer_help(draft)
        case "cancel":
            return _cancel(draft)
        case "more" | "later" | "earlier" if topic == "ask" and not heard.slots:
            slot = draft.form.slots[before.question.slot]
            offers.turn_page(draft, slot.name, command)
            return gathering.request(draft, slot, "AskM", gathering.examples(draft, slot.name))
        case "own_number" if not heard.slots:
            return _own_number(draft, before.question.slot)
        case "wait":
            draft.say(Act("take_your_time"))
            return draft.ask_again()
        case "operator" if desk.OPERATOR in draft.form.targets:
            return desk.transfer(draft, draft.form.targets[desk.OPERATOR])
        case "operator":
            draft.say(Act("no_operator"))
            return draft.ask_again()
        case "message":
            draft.state.previous = before
            return draft.ask(desk.TAKE_MESSAGE)
        case "redo" if before.placed or not before.belief[name].scores:
            return draft.ask_again()
        case "change" | "redo" | "remove":
            draft.state.previous = before
            draft.believe(name, Evidence())
            if command != "remove":
                return gathering.request(draft, draft.form.slots[name], "AskM")
            return gathering.advance(draft)
    return None


def _cancel(draft: Draft) -> Move[FormState]:
    if draft.state.placed:
        draft.say(Act("too_late"))
        return draft.ask_again()
    draft.say(Act("not_placed" if draft.form.read_back else "okay"))
    _drop_request(draft)
    return draft.ask(desk.ANYTHING_ELSE)


def _drop_request(draft: Draft) -> None:
    draft.state.belief, draft.state.showing, draft.state.misses = draft.form.blank, Showing(), 0


def _own_number(draft: Draft, name: str) -> Move[FormState]:
    digits, length = "".join(filter(str.isdigit, draft.state.context.caller)), draft.form.slots[name].length
    if len(digits) < (length or SHORTEST_NUMBER):
        draft.say(Act("number_withheld"))
        return draft.ask_again()
    number = digits[-length:] if length else digits  # Without the country's code.
    draft.believe(name, Evidence(((number, 1.0),), doubted=not draft.form.read_back))
    return gathering.advance(draft)


def _help(draft: Draft) -> Move[FormState]:
    question = draft.state.question
    if question.listening.yes_no:
        draft.say(Act("yes_or_no"))
    elif question.topic == "ask":
        hints = gathering.examples(draft, question.slot) if question.listening.asked else [Act("help_open")]
        draft.say(*(hint for hint in hints if hint not in question.acts))
    draft.say(Act("help"))
    return draft.ask_again()


def _back(draft: Draft, before: FormState) -> Move[FormState]:
    if before.previous is None:
        draft.say(Act("nothing_before"))
    else:
        turns, measures = draft.state.turns, draft.state.measures
        draft.state = before.previous.copy()
        draft.state.turns, draft.state.measures = turns, measures
        draft.say(Act("okay"))
    return draft.ask_again()


def start_over(draft: Draft, heard: Heard | None = None) -> Move[FormState]:
    old, blank = draft.state, draft.form.blank
    draft.state = FormState(old.context, blank, turns=old.turns, measures=old.measures)
    if heard and heard.slots:
        draft.state.belief, draft.state.greeted = update(blank, heard), True
    return gathering.advance(draft)
