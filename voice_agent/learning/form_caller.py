"""A simulated caller of a form agent. It knows its goal and what the agent says, and nothing else."""

from collections.abc import Sequence
from datetime import date
from random import Random
from typing import NamedTuple

from voice_agent.acts import ANY, Act, Guess, Heard, Keys, Outcome, Pairs, Silence, Task
from voice_agent.agent.load import Agent
from voice_agent.dialogue.form.form import Form
from voice_agent.dialogue.form.keypad import keys_for
from voice_agent.dialogue.form.state import FormState
from voice_agent.dialogue.manager import Move
from voice_agent.learning.conditions import Conditions
from voice_agent.learning.goals import Goal, Goals
from voice_agent.learning.measures import task_measures


class Habits(NamedTuple):
    """Each is a probability. They are assumptions, not measurements."""

    lost: float
    """An open question gets silence, or a call for help."""
    volunteers: float
    """Each further value is given in answer to an open question."""
    over_answers: float
    """The same, for a direct question."""
    corrects: float
    """A "no" comes with the right value."""
    notices: float
    """A wrong value is objected to when it is only mentioned in the next question."""
    overlooks: float
    """A wrong value is agreed to when the agent asks about it. Twice this when it is one of several."""


HABITS = {
    "novice": Habits(lost=0.12, volunteers=0.5, over_answers=0.1, corrects=0.5, notices=0.6, overlooks=0.02),
    "expert": Habits(lost=0.01, volunteers=0.9, over_answers=0.3, corrects=0.8, notices=0.8, overlooks=0.01),
}
YES, NO, SILENCE = Heard(answer="yes"), Heard(answer="no"), Silence()
HELP, FIRST = Heard(command="help"), Heard(command="first")
GOOD, SO_SO, BAD = (Heard(command=word) for word in ("good", "so_so", "bad"))


class FormCallers:
    def __init__(
        self, agent: Agent, form: Form, conditions: Conditions, today: date, tasks: Sequence[Goal]
    ) -> None:
        self.form, self.conditions = form, conditions
        self._goals = Goals(form, today, tasks)
        self.values = self._goals.values
        self._agent = agent.rehearsal()
        self._offers: dict[str, Outcome] = {}

    def caller(self, rng: Random) -> "FormCaller":
        return FormCaller(self, self._goals.draw(rng), rng)

    def perform(self, task: Task) -> Outcome:
        if task.name != "values":
            return self._agent.perform(task)
        # The agent's own hook is asked each question once, not once a call.
        key = repr((task.arguments["slot"], task.arguments["values"]))
        if key not in self._offers:
            self._offers[key] = self._agent.perform(task)
        return self._offers[key]


class FormCaller:
    def __init__(self, people: FormCallers, goal: Goal, rng: Random) -> None:
        self.task, self._goal = goal
        self._people, self._conditions, self._rng, self._random = people, people.conditions, rng, rng.random
        self.kind = "novice" if rng.random() < people.conditions.novices else "expert"
        self._habits = HABITS[self.kind]
        self._unsaid = list(self._goal)
        self._amiss: list[str] = []
        """Slots that the caller knows the agent has wrong."""
        self._query: dict[str, str] | None = None
        self._turns = 0

    def measures(self) -> dict[str, float]:
        return task_measures(self._goal, self._query)

    def attributes(self) -> tuple[dict[str, str], dict[str, str]]:
        return self._goal, self._query or {}

    def reply(self, move: Move[FormState]) -> Heard | Silence | Keys | None:
        """As in the paper, the task is judged by the first thing that is looked up or ordered."""
        if self._query is None:
            self._query = move.query
        if move.final or move.task:
            return None
        question = move.acts[-1]
        if self._query is not None:
            return self._close(question)
        self._turns += 1
        if self._random() < self._conditions.leaving(self._turns):
            return None
        if self._random() < self._conditions.silence:
            return SILENCE
        if move.state.offered:
            self._take_offers(move)
        match question.kind:
            case "request" | "either" | "open_request":
                return self._answer(question.slot, move.listening.confirming)
            case "confirm" | "order":
                return self._confirm(move)
            case "what_to_change":
                return self._correct(Heard())
            case "keypad" | "keypad_spell" | "keypad_date" | "keypad_time":
                keys = keys_for(self._goal.get(question.slot, ANY), question)
                wanted = self._goal.get(question.slot, ANY) != ANY
                return self._press(keys) if keys and wanted else self._answer(question.slot, ())
        return None  # The agent has given up, or lost the thread.

    def _answer(self, slot: str, implied: Pairs) -> Heard | Silence:
        habits, random, goal = self._habits, self._random, self._goal
        if implied:
            wrong = [name for name, value in implied if goal.get(name) != value]
            if wrong and random() < habits.notices:
                self._amiss = wrong
                return self._correct(Heard(answer="no"))
        if not slot and random() < habits.lost:
            return SILENCE if random() < 0.6 else HELP
        share = habits.over_answers if slot else habits.volunteers
        slots = self._people.form.slots
        said = [slot or next(iter(self._unsaid or goal), "")]
        for name in self._unsaid:
            # Nobody will ask for an optional value, so it goes with the first thing said.
            if name != said[0] and goal[name] != ANY and (slots[name].optional or random() < share):
                said.append(name)
        return self._say(Heard(), [name for name in said if name] + self._amiss)

    def _confirm(self, move: Move[FormState]) -> Heard | Keys:
        goal, offered = self._goal, move.listening.confirming
        wrong = [slot for slot, value in offered if goal.get(slot) != value]
        if move.acts[-1].kind == "order":
            wrong += [slot for slot, value in goal.items() if value != ANY and slot not in dict(offered)]
        if wrong and self._random() < self._habits.overlooks * min(len(offered), 2):
            wrong = []
        if wrong:
            self._amiss = wrong
        if len(move.acts) > len(offered) and move.acts[-len(offered) - 1].kind == "keys_yes_no":
            return self._press("2" if wrong else "1")
        if not wrong:
            return YES
        return self._correct(Heard(answer="no")) if self._random() < self._habits.corrects else NO

    def _correct(self, heard: Heard) -> Heard:
        wanted = [slot for slot in self._amiss if slot in self._goal]
        if self._amiss and not wanted and not heard.answer:
            heard.command = f"remove:{self._amiss[0]}"
        return self._say(heard, wanted if self._amiss else list(self._goal))

    def _say(self, heard: Heard, slots: list[str]) -> Heard:
        slipped = []
        for slot in slots:
            if slot not in self._goal and slot != slots[0]:
                continue
            value = self._goal.get(slot, ANY)
            if self._random() < self._conditions.wrong_value and self._people.values[slot]:
                value = self._rng.choice(self._people.values[slot])
                slipped.append(slot)  # It is put right with the next answer, if there is one.
            heard.slots[slot] = Guess(value, 1.0)
            if slot in self._unsaid:
                self._unsaid.remove(slot)
        if slots:
            self._amiss = slipped
        return heard

    def _press(self, keys: str) -> Keys:
        self._amiss = []
        wrong = self._conditions.wrong_key
        return Keys(
            "".join(self._rng.choice(_others(key)) if self._random() < wrong else key for key in keys)
        )

    def _take_offers(self, move: Move[FormState]) -> None:
        """Where the agent lists what is free, the caller settles for one of those."""
        for slot, (_, offered) in move.state.offered.items():
            if self._goal.get(slot) not in offered:
                self._goal = self._goal | {slot: self._rng.choice(offered)}

    def _close(self, question: Act) -> Heard | None:
        if question.kind == "ask_feedback":
            done = self.measures()["strong_completion"]
            mood = done - 0.06 * self._turns + self._random() * 0.6
            return GOOD if mood > 0.8 else SO_SO if mood > 0.3 else BAD
        if question.kind == "which_one":
            return FIRST
        return NO if question.kind in ("offer_more", "offer_near", "anything_else") else None


def _others(key: str) -> str:
    return "0123456789".replace(key, "")
