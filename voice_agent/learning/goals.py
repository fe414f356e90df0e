"""What the simulated callers of a form agent want."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from voice_agent.acts import ANY
from voice_agent.dialogue.form.form import Form, Slot
from voice_agent.errors import InputError
from voice_agent.files import column_key, read_table

NO_PREFERENCE = 0.04
WANTS_OPTION = 0.35
TASK_NAMES = 12
"""Tasks are named by their first value, if there are at most this many such values."""
NAMES = ("baker", "chen", "garcia", "jones", "kim", "miller", "novak", "patel", "smith", "weber")
TEXTS = ("please call me back", "it is about my last visit", "i have a question about my bill")


class Goal(NamedTuple):
    task: str
    values: dict[str, str]


def read_tasks(path: Path, form: Form) -> tuple[Goal, ...]:
    """A table with a column for each required slot, and optionally `task`."""
    goals: list[Goal] = []
    for line, cells in read_table(path, [name for name, slot in form.slots.items() if not slot.optional]):
        values = {}
        for name, slot in form.slots.items():
            cell = cells.get(column_key(name), "")
            known = {value.casefold(): value for value in (*slot.values, ANY)}
            if (slot.values and cell.casefold() not in known) if cell else not slot.optional:
                raise InputError(f'{path}, line {line}: {name} has no value "{cell}"')
            if cell:
                values[name] = known.get(cell.casefold(), cell)
        goals.append(Goal(cells.get("task") or str(len(goals) + 1), values))
    if not goals:
        raise InputError(f"{path}: there are no tasks")
    return tuple(goals)


class Goals:
    def __init__(self, form: Form, today: date, tasks: Sequence[Goal] = ()) -> None:
        self._form, self._tasks = form, tasks
        self.values = {name: slot.values or _typed(slot, today) for name, slot in form.slots.items()}
        self._rows = form.results.rows if form.results else ({},)
        first = next(iter(form.slots))
        self._naming = first if len(self.values[first]) <= TASK_NAMES and not form.slots[first].secret else ""

    def draw(self, rng: Random) -> Goal:
        """One of the tasks, or else a row of the table. Slots that a hook fills are left for later."""
        random = rng.random
        if self._tasks:
            return self._tasks[int(random() * len(self._tasks))]
        row = self._rows[int(random() * len(self._rows))]
        values: dict[str, str] = {}
        for name, slot in self._form.slots.items():
            if slot.fetched or (slot.optional and (slot.type == "text" or random() > WANTS_OPTION)):
                continue
            if values and slot.any and random() < NO_PREFERENCE:
                values[name] = ANY
                continue
            choices = row.get(name) or self.values[name]
            place = int(random() * len(choices))
            values[name] = choices[place - (choices[place] == values.get(slot.differs_from or ""))]
        return Goal(values.get(self._naming, ""), values)


def _typed(slot: Slot, today: date) -> tuple[str, ...]:
    """A spread of values for a slot that has no list of them."""
    rng = Random(slot.name)
    match slot.type:
        case "date":
            return tuple((today + timedelta(days)).isoformat() for days in range(1, 90))
        case "time":
            return tuple(f"{hour:02}:{minute:02}" for hour in range(8, 19) for minute in range(0, 60, 15))
        case "number":
            return tuple(map(str, range(1, 21)))
        case "digits":
            return tuple("".join(rng.choices("0123456789", k=slot.length or 6)) for _ in range(200))
    return {"spelled": NAMES, "text": TEXTS}.get(slot.type, ())
