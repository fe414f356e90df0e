"""The form manager: reads each input in the light of the last question, and hands it on."""

from collections.abc import Mapping
from dataclasses import replace

from voice_agent.acts import Act, Guess, Heard, Input, Keys, Outcome, Silence
from voice_agent.dialogue.belief import LIKELY, Evidence, confirm, credible, update, values
from voice_agent.dialogue.form import desk, gathering, keypad, presenting
from voice_agent.dialogue.form.draft import Draft
from voice_agent.dialogue.form.form import MESSAGE, Form
from voice_agent.dialogue.form.state import FormState
from voice_agent.dialogue.manager import Choose, Context, Move
from voice_agent.dialogue.spaces.space import TACTICS, Space

KEYED = 0.97
MOST_MISSES = 3
MOST_SILENCES = 4
MOST_TURNS = 60


class FormManager:
    def __init__(self, form: Form, space: Space) -> None:
        self.form, self.space = form, space
        self._secret = {slot.name for slot in form.slots.values() if slot.secret}
        self._optional = {slot.name for slot in form.slots.values() if slot.optional}
        self._blank = dict.fromkeys(form.slots, Evidence())

    def start(self, context: Context, choose: Choose) -> Move[FormState]:
        draft = Draft(self.form, self.space, FormState(context, self._blank), choose)
        draft.say(Act("greet"))
        if context.recorded:
            draft.say(Act("recorded"))
        return desk.tell_closed(draft) if desk.is_closed(draft) else gathering.advance(draft)

    def respond(self, state: FormState, given: Input, choose: Choose) -> Move[FormState]:
        draft = Draft(self.form, self.space, state.copy(), choose)
        draft.state.turns += 1
        draft.state.silences = state.silences + 1 if isinstance(given, Silence) else 0
        if isinstance(given, Outcome):
            move = self._outcome(draft, given)
        elif draft.state.silences >= MOST_SILENCES or state.turns >= 2 * MOST_TURNS:
            move = draft.finish(Act("silence" if draft.state.silences else "give_up"), desk.GOODBYE)
        elif state.turns == MOST_TURNS:
            move = desk.give_up(draft)
        elif isinstance(given, Keys):
            move = self._keys(draft, state, given.keys)
        elif isinstance(given, Silence):
            move = self._miss(draft, "silence")
        else:
            move = self._heard(
                draft, state, credible(given, self._optional, state.question.topic == "read_back")
            )
        if self._secret:
            move.private = any(act.slot in self._secret and act.values for act in move.acts)
        return move

    def _keys(self, draft: Draft, before: FormState, keys: str) -> Move[FormState]:
        question = before.question
        if question.topic == "ask":
            slot = self.form.slots[question.slot]
            found = keypad.read(
                keys, question.acts[-1], slot, draft.values(slot.name), before.context.time.date()
            )
            if len(found) == 1:
                draft.state.previous, draft.state.misses = before, 0
                tries = min(before.belief[slot.name].tries, self.space.most_tries)
                draft.believe(slot.name, Evidence(((found[0], KEYED),), tries=tries))
                return gathering.advance(draft)
            if found and keys != "0":
                return gathering.ask_keys(
                    draft, slot, found if len(found) <= keypad.MENU_SIZE else slot.values
                )
        meanings = {"0": Heard(command="operator"), "*": Heard(command="back")}
        if question.listening.yes_no:
            meanings |= {"1": Heard(answer="yes"), "2": Heard(answer="no")}
        elif commands := {"feedback": desk.FEEDBACK, "which": presenting.ORDINALS}.get(question.topic):
            meanings |= {str(key): Heard(command=command) for key, command in enumerate(commands, 1)}
        return (
            self._heard(draft, before, meanings[keys]) if keys in meanings else self._miss(draft, "wrong_key")
        )

    def _heard(self, draft: Draft, before: FormState, heard: Heard) -> Move[FormState]:
        state, question = draft.state, before.question
        if heard.command and (move := self._command(draft, before, heard)):
            return move
        if question.topic == "message":
            return (
                desk.deliver_message(draft, heard)
                if MESSAGE in heard.slots
                else self._miss(draft, "no_match")
            )
        if MESSAGE in heard.slots and MESSAGE not in self.form.slots:
            heard = replace(heard, slots={s: g for s, g in heard.slots.items() if s != MESSAGE})
        if heard.early and heard.answer == "yes" and question.listening.confirming:
            return draft.ask_again()  # They cannot have agreed to what they did not hear.
        if not self._answers(before, heard):
            return self._miss(draft, "no_match")
        state.previous, state.misses = before, 0
        if state.measures.get("acted") or desk.is_closed(draft):
            return self._afterwards(draft, heard)
        self._absorb(draft, heard)
        changed = any(e.scores and not e.settled for e in state.belief.values())
        changed = changed or values(state.belief) != values(before.belief)
        if question.topic in ("ask", "confirm", "change", "read_back"):
            return self._gathered(draft, before, heard, changed)
        return gathering.advance(draft) if changed else self._afterwards(draft, heard)

    @staticmethod
    def _answers(before: FormState, heard: Heard) -> bool:
        """A bare yes or no means nothing unless there was something to agree with."""
        listening = before.question.listening
        agreeable = listening.yes_no or listening.confirming or before.question.topic == "feedback"
        return bool(heard.slots or heard.denied or heard.command or (heard.answer and agreeable))

    def _absorb(self, draft: Draft, heard: Heard) -> None:
        state, question = draft.state, draft.state.question
        listening = question.listening
        confirming = () if heard.early else listening.confirming
        if question.topic == "confirm" and not heard.answer and _repeats(heard.slots, confirming):
            heard = replace(heard, answer="yes")
        state.belief = update(state.belief, heard, confirming, listening.restrictive, self.space.remember)
        if question.acts[-1].kind == "either":
            evidence, guess = state.belief[question.slot], heard.slots.get(question.slot)
            if guess and guess.value in question.acts[-1].values and guess.confidence >= LIKELY:
                draft.believe(question.slot, confirm(evidence, guess.value))

    def _gathered(self, draft: Draft, before: FormState, heard: Heard, changed: bool) -> Move[FormState]:
        listening = before.question.listening
        if heard.answer == "no" and listening.confirming:
            draft.say(Act("sorry"))
            if values(draft.state.belief) == values(before.belief) and not heard.slots:
                return gathering.ask_what_to_change(draft)
        if before.question.topic == "read_back" and heard.answer == "yes" and not changed:
            return gathering.conclude(draft)
        if before.question.topic == "confirm" and draft.state.belief == before.belief:
            return self._miss(draft, "no_match", before.misses)
        return gathering.advance(draft)

    def _afterwards(self, draft: Draft, heard: Heard) -> Move[FormState]:
        """An answer that leaves the form as it is."""
        topic, results = draft.state.question.topic, self.form.results
        if topic == "which" and heard.answer == "yes" and len(draft.state.showing.current) == 1:
            heard = Heard(command="first")
        if results and (move := presenting.follow_up(draft, results, heard)):
            return move
        if topic == "feedback":
            return desk.take_feedback(draft, heard)
        if topic == "offer_message":
            return draft.ask(desk.TAKE_MESSAGE) if heard.answer == "yes" else draft.finish(desk.GOODBYE)
        if heard.answer == "no":
            return desk.close(draft)
        if desk.is_closed(draft):
            return desk.tell_closed(draft)
        if heard.answer == "yes":
            return self._start_over(draft)
        return gathering.advance(draft) if heard.slots and results else draft.ask_again()

    def _miss(self, draft: Draft, kind: str, earlier: int | None = None) -> Move[FormState]:
        """Nothing usable came. Each repeat of a question gives more help, until it is dropped."""
        state, question = draft.state, draft.state.question
        state.misses = (state.misses if earlier is None else earlier) + 1
        draft.count("timeouts" if kind == "silence" else "rejections")
        draft.say(Act(kind))
        if question.topic == "ask":
            if state.misses == 2 and not draft.values(question.slot):
                draft.say(Act("help"))
            return gathering.advance(draft)
        if question.topic == "change":
            return gathering.check_each(draft)
        if state.misses < MOST_MISSES - (question.topic == "feedback"):
            if question.listening.yes_no:
                draft.say(Act("keys_yes_no" if state.misses > 1 and self.form.keypad else "yes_or_no"))
            return draft.ask_again()
        state.misses = 0
        if question.topic == "confirm":
            for slot, _ in question.listening.confirming:
                draft.believe(slot, state.belief[slot]._replace(settled=True))
            return gathering.advance(draft)
        if question.topic in ("read_back", "which"):
            return desk.give_up(draft)
        draft.acts = ()
        return desk.close(draft) if question.topic in ("more", "follow_up") else draft.finish(desk.GOODBYE)

    def _command(self, draft: Draft, before: FormState, heard: Heard) -> Move[FormState] | None:
        """The reply to a command that interrupts the dialogue, or None to go on with the rest of `heard`."""
        command, _, name = (heard.command or "").partition(":")
        if command == "transfer":
            return desk.transfer(draft, self.form.targets[name])
        if command == "priority":
            presenting.prioritize(draft, name)
            if heard.slots or before.showing.rows:
                return None
            draft.say(Act("okay"))
            return draft.ask_again()
        if command == "answer":
            hours = name == "hours" and self.form.hours
            draft.say(Act("hours", values=(str(hours),)) if hours else Act("answer", name))
            return None if heard.slots else draft.ask_again()
        if heard.slots and command in ("help", "repeat", "back", "goodbye", "change"):
            return None  # "Help me find a zoo": the values matter more.
        match command:
            case "help":
                draft.count("helps")
                return self._help(draft)
            case "repeat":
                draft.say(*before.said[: len(before.said) - len(before.question.acts)])
                return draft.ask_again()
            case "back":
                return self._back(draft, before)
            case "start_over" if not desk.is_closed(draft):
                draft.say(Act("starting_over"))
                return self._start_over(draft, heard)
            case "goodbye":
                return draft.finish(desk.GOODBYE)
            case "operator" if desk.OPERATOR in self.form.targets:
                return desk.transfer(draft, self.form.targets[desk.OPERATOR])
            case "operator":
                draft.say(Act("no_operator"))
                return draft.ask_again()
            case "message":
                draft.state.previous = before
                return draft.ask(desk.TAKE_MESSAGE)
            case "change" | "remove":
                draft.state.previous = before
                draft.believe(name, Evidence())
                if command == "change":
                    return gathering.request(draft, self.form.slots[name], "AskM")
                return gathering.advance(draft)
        return None

    def _help(self, draft: Draft) -> Move[FormState]:
        question = draft.state.question
        if question.listening.yes_no:
            draft.say(Act("yes_or_no"))
        elif question.topic == "ask":
            draft.say(
                *gathering.examples(draft, question.slot) if question.listening.asked else [Act("help_open")]
            )
        draft.say(Act("help"))
        return draft.ask_again()

    def _back(self, draft: Draft, before: FormState) -> Move[FormState]:
        if before.previous is None:
            draft.say(Act("nothing_before"))
        else:
            turns, measures = draft.state.turns, draft.state.measures
            draft.state = before.previous.copy()
            draft.state.turns, draft.state.measures = turns, measures
            draft.say(Act("okay"))
        return draft.ask_again()

    def _start_over(self, draft: Draft, heard: Heard | None = None) -> Move[FormState]:
        old = draft.state
        measures = {name: value for name, value in old.measures.items() if name != "acted"}
        draft.state = FormState(old.context, self._blank, turns=old.turns, measures=measures)
        if heard and heard.slots:
            draft.state.belief, draft.state.greeted = update(self._blank, heard), True
        return gathering.advance(draft)

    def _outcome(self, draft: Draft, outcome: Outcome) -> Move[FormState]:
        match draft.state.question.topic:
            case "values":
                return gathering.take_offer(draft, outcome)
            case "action":
                return gathering.action_done(draft, outcome)
            case "deliver":
                return desk.message_delivered(draft, outcome)
        if outcome.ok:
            draft.measure("transferred", 1)
            return draft.finish()
        draft.say(Act("transfer_failed"))
        if self.form.messages:
            return draft.ask(desk.OFFER_MESSAGE)
        if draft.state.measures.get("gave_up"):
            return draft.finish(desk.GOODBYE)
        unfinished = not (
            draft.state.showing.rows or draft.state.measures.get("acted") or desk.is_closed(draft)
        )
        return gathering.advance(draft) if unfinished else draft.ask(desk.ANYTHING_ELSE)

    def belief(self, state: FormState) -> dict[str, str]:
        return values(state.belief) | {MESSAGE: state.message} if state.message else values(state.belief)

    def measures(self, state: FormState) -> dict[str, float]:
        measures = {"completed": 0.0, "rejections": 0.0, "timeouts": 0.0, "helps": 0.0} | state.measures
        return {name: float(value) for name, value in measures.items()}

    def actions(self, state: str) -> tuple[str, ...]:
        return self.space.actions(state)

    def choice_states(self) -> Mapping[str, tuple[str, ...]]:
        return self.space.choice_states()

    def describe(self, state: str) -> str:
        return self.space.describe(state)

    def describe_action(self, action: str) -> str:
        return TACTICS[self.space.tactic(action)]


def _repeats(slots: Mapping[str, Guess], confirming: tuple[tuple[str, str], ...]) -> bool:
    """Saying the values back is a way to say yes."""
    return bool(confirming) and all(
        slot in slots and slots[slot].value == value for slot, value in confirming
    )
