"""The manager of a stack of tasks. It reads each input, and hands it to whatever it is for."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from voice_agent.acts import Act, Guess, Heard, Input, Keys, Listening, Outcome, Silence
from voice_agent.dialogue import repair
from voice_agent.dialogue.belief import LIKELY, credible, values
from voice_agent.dialogue.desk import MESSAGE, Desk
from voice_agent.dialogue.manager import CallContext, Choose
from voice_agent.dialogue.response import GOODBYE, Response
from voice_agent.dialogue.spaces import elvis, topics
from voice_agent.dialogue.spaces.space import TACTICS, Space
from voice_agent.dialogue.state import CallState
from voice_agent.dialogue.tasks.feedback import SCORES
from voice_agent.dialogue.tasks.form import Form
from voice_agent.dialogue.tasks.reception import Reception
from voice_agent.dialogue.tasks.screening import Screening
from voice_agent.dialogue.tasks.task import ORDINALS, Asking, Awaiting, Next, Question, Task
from voice_agent.dialogue.tasks.topic import Topic, admit_ignorance, take_up
from voice_agent.dialogue.tasks.transfer import give_up
from voice_agent.dialogue.tasks.urgency import attend_to
from voice_agent.slots.delays import from_now

MOST_SILENCES = 4
MOST_TURNS = 60
MAYBE_URGENT = 0.3


class StackManager:
    def __init__(self, desk: Desk, space: Space, host: Task | None = None) -> None:
        """`host` opens the call, in place of the reception."""
        self.desk, self.space, self.host = desk, space, host or Reception()
        self._topic_states = topics.STATES if desk.topics or desk.hours else {}

    def start(self, context: CallContext, choose: Choose) -> Next:
        response = Response(self.desk, self.space, CallState(context, (self.host,)), choose)
        response.say(Act("greet"))
        if context.recorded:
            response.say(Act("recorded"))
        return response.state.task.begin(response)

    def respond(self, state: CallState, given: Input, choose: Choose) -> Next:
        response = Response(self.desk, self.space, state, choose)
        move = self._route(response, given)
        move.slow = move.state.slow
        if secrets := self.desk.secrets:
            # The caller's own words may hold a secret, and what was found by one is as private as it is.
            hidden = any(act.values and (act.slot in secrets or act.kind == "not_taken") for act in move.acts)
            hidden |= state.task.confidential and any(act.values for act in move.acts)
            move.private = hidden or any(task.private for task in (state.task, *move.state.stack))
        return move

    def _route(self, response: Response, given: Input) -> Next:
        state = response.state
        task = state.task
        step = task.steps().get(task.step)
        if isinstance(given, Outcome):
            return step.done(response, given) if isinstance(step, Awaiting) else response.resume()
        if not isinstance(step, Asking):
            return response.finish(GOODBYE)
        state.turns += 1
        state.silences = state.silences + 1 if isinstance(given, Silence) else 0
        if isinstance(given, Heard) and given.urgent:
            if given.urgent.confidence < MAYBE_URGENT:
                given = replace(given, urgent=None)
            elif not step.verbatim:
                return attend_to(response, given)
        turns = 0 if task.endless else state.turns
        if state.silences >= MOST_SILENCES or turns > 2 * MOST_TURNS:
            response.say(Act("silence" if state.silences else "give_up"))
            return response.leave()
        if turns > MOST_TURNS and not ("gave_up" in state.measures or step.verbatim):
            return give_up(response)
        if isinstance(given, Silence):
            return task.missed(response, "silence")
        if isinstance(given, Keys):
            if move := task.press(response, given.keys):
                return move
            meant = task.key_meaning(given.keys) or _meaning_of_keys(given.keys, task.question.listening)
            return self._hear(response, step, meant) if meant else task.missed(response, "wrong_key")
        heard = credible(given, self.desk.optional, step.binding)
        if state.monologue and not (isinstance(task, Screening) or heard.urgent):
            state.monologue = state.monologue.after(heard, dictated=step.verbatim)
            if state.monologue.suspect:
                return response.turn_to(Screening(partial(self._hear_held, heard)))
        return self._hear(response, step, heard)

    def _hear_held(self, heard: Heard, response: Response) -> Next:
        task = response.state.task
        step = task.steps()[task.step]
        assert isinstance(step, Asking)
        return self._hear(response, step, heard)

    def _hear(self, response: Response, step: Asking, heard: Heard) -> Next:
        """One utterance, from the most pressing thing that it can be to the least."""
        task = response.state.task
        if step.verbatim and (move := step.hear(response, heard)):
            return move
        if heard.urgent:
            return attend_to(response, heard)
        heard = task.read(response, self._sift(response, heard))
        if heard.command and (move := repair.obey(response, heard)):
            return move
        if heard.early and heard.answer == "yes" and task.question.listening.confirming:
            # They cannot have agreed to what they did not hear.
            return response.ask(task.question.acts, task.question.listening)
        response.understood()
        response.state.discussed = heard.discussed
        response.say(*heard.replies)
        if heard.replies and not (heard.about_slots or heard.answer or heard.topics):
            return task.ask_again(response)
        if heard.topics:
            return self._digress(response, step, heard)
        if not step.verbatim and heard.matched and (move := step.hear(response, heard)):
            return move
        response.state.previous, response.state.misses = response.before.previous, response.before.misses
        if heard.off_topic and self.desk.topics:
            return admit_ignorance(response)
        return task.missed(response, "no_match")

    def _sift(self, response: Response, heard: Heard) -> Heard:
        """Leaves out a message that was not asked for, and topics that add nothing to an answer."""
        heard = from_now(heard, self.desk.slots, response.state.context.time)
        if MESSAGE in heard.slots and MESSAGE not in self.desk.slots:
            heard = replace(heard, slots={name: g for name, g in heard.slots.items() if name != MESSAGE})
        task = response.state.task
        if not heard.topics or isinstance(task, Topic):
            return heard
        in_hand = task.topic if isinstance(task, Form) and not task.passing else ""
        answers = bool(heard.slots or heard.stretches or heard.answer) and isinstance(task, Form)
        implied = {in_hand}
        if task.question.slot in heard.slots:  # "Tuesday would be good" sounds like the commonest task.
            implied |= {form.topic for form in self.desk.tasks.values() if form.leads}
        others = [guess for guess in heard.topics if not (answers and guess.value in implied)]
        kept = [
            guess for guess in others if guess.confidence >= topics.CLEAR or not (answers or heard.command)
        ]
        return replace(heard, topics=tuple(kept), off_topic=heard.off_topic or kept != others)

    def _digress(self, response: Response, step: Asking, heard: Heard) -> Next:
        """A yes beside a question counts, unless it would place a request."""
        state = response.state
        task = state.task
        if heard.answer == "yes" and step.binding:
            if any(not guess.value.startswith("answer:") for guess in heard.topics):
                later = [Topic(guess, Heard()) for guess in reversed(heard.topics)]
                state.stack = (*state.stack[:-1], *later, task)
                response.say(Act("first_this"))
                task.note(response, heard)
                return response.resume()
        elif heard.answer and step.in_passing:
            step.in_passing(response, heard)
        return take_up(response, heard)

    def absorbed(self, state: CallState, listening: Listening, heard: Heard) -> CallState:
        """The state once `heard` is taken in as the answer to `listening`, before any reply is chosen."""
        response = Response(self.desk, self.space, state, lambda _, options: options[0])
        state = response.state
        if not (isinstance(state.task, Form) and state.task.slots.keys() == self.desk.slots.keys()):
            response.push(Form("", self.desk.slots))
        form = state.task
        assert isinstance(form, Form)
        # In a call, a value that is being confirmed is already the likeliest.
        form.absorb(
            response, Heard(slots={name: Guess(value, LIKELY) for name, value in listening.confirming})
        )
        form.question = Question(listening=listening)
        form.absorb(response, self._sift(response, heard), listening.confirming)
        return state

    def belief(self, state: CallState) -> dict[str, str]:
        return values(state.belief) | {MESSAGE: state.message} if state.message else values(state.belief)

    def measures(self, state: CallState) -> dict[str, float]:
        """A call is `completed` if something that the caller wanted was done, and nothing was left undone."""
        measures = {"completed": 0.0, "rejections": 0.0, "timeouts": 0.0, "helps": 0.0} | state.measures
        undone = "gave_up" in measures or any(task.unplaced for task in state.stack)
        if state.helped and not undone:
            measures["completed"] = 1
        if "failed_requests" in measures:
            measures["completed"] = 0
        return {name: float(value) for name, value in measures.items()}

    def actions(self, state: str) -> tuple[str, ...]:
        return self.space.actions(state) or self._topic_states.get(state, ())

    def choice_states(self) -> Mapping[str, tuple[str, ...]]:
        return {**self.space.choice_states(), **self._topic_states}

    def describe(self, state: str) -> str:
        return topics.describe(state) if state in topics.STATES else self.space.describe(state)

    def describe_action(self, action: str) -> str:
        return (topics.ACTIONS | elvis.ACTIONS).get(action) or TACTICS[self.space.tactic(action)]


def _meaning_of_keys(keys: str, listening: Listening) -> Heard | None:
    meanings = {"0": Heard(command="operator"), "*": Heard(command="back")}
    if listening.yes_no:
        meanings |= {"1": Heard(answer="yes"), "2": Heard(answer="no")}
    else:
        numbered = [command for command in (*SCORES, *ORDINALS) if command in listening.commands]
        meanings |= {str(key): Heard(command=command) for key, command in enumerate(numbered, 1)}
    return meanings.get(keys)
