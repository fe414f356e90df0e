"""A simulated caller of a form agent. It knows its goal and what the agent says, and nothing else."""

from collections.abc import Callable, Sequence
from datetime import date
from random import Random
from typing import NamedTuple, TypeAlias

from voice_agent.acts import ANY, Act, Errand, Guess, Heard, Keys, Outcome, Pairs, Silence
from voice_agent.dialogue.tasks.form import Form
from voice_agent.simulation.callers.caller import AgentSaid
from voice_agent.simulation.callers.wants import NEWS, Wants
from voice_agent.simulation.conditions import Conditions
from voice_agent.simulation.goals import Goal, Goals
from voice_agent.simulation.measures import task_measures
from voice_agent.slots.keypad import keys_for

ValueSource: TypeAlias = Callable[[Errand], Outcome]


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
        self,
        form: Form,
        conditions: Conditions,
        today: date,
        tasks: Sequence[Goal],
        source: ValueSource | None,
    ) -> None:
        """`source` answers for slots that take their values from a hook. Without it, those are made up."""
        self.form, self.conditions, self._source = form, conditions, source
        self._goals = Goals(form, today, tasks)
        self.values = self._goals.values
        slots = form.slots.items()
        self.plain = {name for name, slot in slots if slot.plain and not slot.past}
        """The slots that callers say in one breath with others. The rest get a turn each."""
        tied = {name for _, slot in slots for name in (slot.differs_from, slot.after, *dict(slot.only_if))}
        free = [name for name, slot in slots if slot.is_wish and not (slot.differs_from or slot.after)]
        self.changeable = [] if tasks else [name for name in free if name in self.plain - tied]
        """The slots on which a caller can change their mind, and leave the rest as it is."""
        self._offers: dict[str, Outcome] = {}

    def caller(self, rng: Random) -> "FormCaller":
        return FormCaller(self, self._goals.draw(rng), rng)

    def perform(self, errand: Errand) -> Outcome:
        if errand.name != "values":
            return Outcome(True)
        slot, source = errand.arguments["slot"], self._source
        # A hook is asked each question once, not once a call.
        key = repr((slot, errand.arguments["values"])) if source else slot
        if key not in self._offers:
            self._offers[key] = source(errand) if source else Outcome(True, self._goals.offer(slot))
        return self._offers[key]


class FormCaller:
    def __init__(self, people: FormCallers, goal: Goal, rng: Random) -> None:
        self.task, self._wants = goal.task, Wants(people.form, goal.values, rng)
        self._people, self._conditions, self._rng, self._random = people, people.conditions, rng, rng.random
        self.kind = "novice" if rng.random() < people.conditions.novices else "expert"
        self._habits = HABITS[self.kind]
        self._unsaid = list(self._goal)
        self._amiss: list[str] = []
        """Slots that the caller knows the agent has wrong."""
        self._refused: list[str] = []
        """Those that were wrong when the caller last said no."""
        self._query: dict[str, str] | None = None
        self._fickle = rng.random() < people.conditions.changes_mind
        self._let_go: set[str] = set()
        """Names that the agent has said it will not read back."""
        self._turns = 0

    @property
    def _goal(self) -> dict[str, str]:
        return self._wants.goal

    @property
    def done(self) -> bool:
        return self._query is not None

    def knows(self, slot: str) -> bool:
        """Whether a question about that slot belongs to this caller's task."""
        return slot in self._people.form.slots

    def measures(self) -> dict[str, float]:
        return task_measures(self._goal, self._query)

    def attributes(self) -> tuple[dict[str, str], dict[str, str]]:
        return self._goal, self._query or {}

    def reply(self, move: AgentSaid) -> Heard | Silence | Keys | None:
        """As in the paper, the task is judged by the first thing that is looked up or ordered."""
        if self._query is None and move.query is not None:
            self._query = self._wants.judged(move.query, self._unsaid)
        for act in move.acts:
            if act.kind in NEWS:
                self._wants.learn(act, move.acts)
            elif act.kind == "name_as_heard":
                self._let_go.add(act.slot)
        if move.final or move.errand:
            return None
        question = move.acts[-1]
        if self._query is not None:
            return self._close(question)
        self._turns += 1
        if self._random() < self._conditions.leaving(self._turns):
            return None
        if self._random() < self._conditions.silence:
            return SILENCE
        if self._fickle and question.kind in ("request", "order") and (change := self._change_mind(move)):
            return change
        match question.kind:
            case (
                "request"
                | "either"
                | "open_request"
                | "spell"
                | "spell_last"
                | "go_on"
                | "letters_first"
                | "key_rest"
            ):
                needed = [act.slot for act in move.acts if act.kind == "needed"]
                return self._answer(question.slot, move.listening.confirming, needed)
            case "confirm" | "is_sign" | "order" | "go_ahead":
                return self._confirm(move)
            case "more_items" | "which_item" | "which_of_many" | "which_size" | "which_quantity":
                noticed = question.kind != "more_items" or self._random() < self._habits.notices
                wrong = noticed and not self._wants.is_right(question.slot, move.listening.order)
                return self._correct(Heard(answer="no"), [question.slot]) if wrong else NO
            case "ask_person":
                return YES
            case "what_to_change":
                return self._correct(Heard(), self._amiss or self._refused)
            case "keypad" | "keypad_spell" | "keypad_date" | "keypad_time":
                wanted = self._wants.value(question.slot, self._people.values[question.slot])
                keys = keys_for(wanted, question)
                return self._press(keys) if keys and wanted != ANY else self._answer(question.slot)
        return None  # The agent has given up, or lost the thread.

    def _change_mind(self, move: AgentSaid) -> Heard | None:
        people, goal = self._people, self._goal
        said = [slot for slot in people.changeable if slot in goal and slot not in self._unsaid]
        if not said or any(people.form.slots[slot].alone for slot in move.listening.asked):
            return None
        slot = self._rng.choice(said)
        self._wants.want(slot, self._rng.choice(people.values[slot]))
        self._fickle = False
        heard = self._say(Heard(answer="no" if move.listening.yes_no else None), [slot])
        self._amiss = self._refused = [slot]  # It may not have been noticed.
        return heard

    def _answer(self, slot: str, implied: Pairs = (), needed: Sequence[str] = ()) -> Heard | Silence:
        """An open question has no `slot`, but may say what is `needed`."""
        habits, random, goal = self._habits, self._random, self._goal
        if implied:
            wrong = self._wants.wrong_among(implied)
            if wrong and random() < habits.notices:
                self._amiss = self._refused = wrong
                return self._correct(Heard(answer="no"), wrong)
        if not slot and random() < habits.lost:
            return SILENCE if random() < 0.6 else HELP
        share = habits.over_answers if slot else habits.volunteers
        slots, plain = self._people.form.slots, self._people.plain
        said = [slot or next(iter(needed or self._unsaid or goal), "")]
        for name in dict.fromkeys((*needed, *self._unsaid)):
            if name == said[0] or goal.get(name, ANY) == ANY:
                continue
            # Nobody will ask for an optional value, so it goes with the first thing said.
            if slots[name].optional or (name in plain and said[0] in plain and random() < share):
                said.append(name)
        said += [name for name in self._amiss if name in plain and said[0] in plain]
        return self._say(Heard(), [name for name in said if name])

    def _confirm(self, move: AgentSaid) -> Heard | Keys:
        offered = move.listening.confirming
        wrong, goal = self._wants.wrong_among(offered), self._goal
        if move.acts[-1].kind in ("order", "go_ahead"):
            unread = goal.keys() - dict(offered) - self._let_go
            slots = self._people.form.slots
            wrong += [
                slot for slot in goal if slot in unread and goal[slot] != ANY and not slots[slot].secret
            ]
        wrong = [slot for slot in wrong if self._random() >= self._habits.overlooks * min(len(offered), 2)]
        if wrong:
            self._amiss = self._refused = wrong
        if len(move.acts) > len(offered) and move.acts[-len(offered) - 1].kind == "keys_yes_no":
            return self._press("2" if wrong else "1")
        if not wrong:
            return YES
        return self._correct(Heard(answer="no"), wrong) if self._random() < self._habits.corrects else NO

    def _correct(self, heard: Heard, wrong: list[str]) -> Heard:
        """Gives the right values of the slots that are `wrong`, or of all if the caller knows of none."""
        people = self._people
        wanted = [slot for slot in wrong or self._goal if slot in self._goal]
        said = [slot for slot in wanted if slot in people.plain] or wanted[:1]
        if said and not people.form.slots[said[0]].kind.free:
            return self._say(heard, said)
        if wrong and not heard.answer:  # Free text is listened for only when it is asked for.
            heard.command = f"change:{said[0]}" if said else f"remove:{wrong[0]}"
        return heard

    def _say(self, heard: Heard, slots: list[str]) -> Heard:
        slipped = []
        for slot in slots:
            if slot not in self._goal and slot != slots[0]:
                continue
            value = self._wants.value(slot, self._people.values[slot])
            if self._random() < self._conditions.wrong_value:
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

    def _close(self, question: Act) -> Heard | None:
        if question.kind == "ask_feedback":
            done = self.measures()["strong_completion"]
            mood = done - 0.06 * self._turns + self._random() * 0.6
            return GOOD if mood > 0.8 else SO_SO if mood > 0.3 else BAD
        if question.kind == "which_one":
            return FIRST
        if question.kind == "offer_transfer":
            return YES
        return NO if question.kind in ("offer_more", "offer_near", "anything_else") else None


def _others(key: str) -> str:
    return "0123456789".replace(key, "")
