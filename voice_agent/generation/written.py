"""Content as a person writes it for `say`: acts, and relations between them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from voice_agent.acts import Act, Pairs
from voice_agent.errors import InputError
from voice_agent.files import read_json, validate
from voice_agent.generation.formats import plain
from voice_agent.generation.lexicon import MOST_LETTERS, Lexicon
from voice_agent.generation.planner import NEED_VALUES
from voice_agent.generation.textplan import Related, Relation

MOST_VALUES, MOST_NESTING = 500, 10
_NEED_SLOT = (
    "request", "confirm", "implicit", "order", "inform", "needed", "level", "matches_level", "trade_off",
)  # fmt: skip


class _Written(BaseModel):
    """An act as a person writes it: numbers may be bare, and `about` may be an object."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_max_length=MOST_LETTERS)

    kind: str = Field(pattern=r"^\w+$")
    slot: str = ""
    values: tuple[str, ...] = ()
    subject: str = ""
    about: Annotated[Pairs, BeforeValidator(lambda v: list(v.items()) if isinstance(v, dict) else v)] = ()


class _WrittenRelation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    relation: Relation
    acts: list[object] = Field(min_length=2)


def read_acts(path: Path) -> list[Act | Related]:
    """From a JSON list, or from an object with one under `acts`, such as a logged turn."""
    data = read_json(path, object)
    if isinstance(data, dict):
        data = [data] if "relation" in data else data.get("acts", [data])
    if not (items := validate(list[object], data, path)):
        raise InputError(f"{path}: holds no acts")
    return [_read(item, f"{path}: act {number}", 0) for number, item in enumerate(items, 1)]


def _read(item: object, where: str, depth: int) -> Act | Related:
    if not isinstance(item, dict):
        raise InputError(f'{where}: must be an object, such as {{"kind": "greet"}}')
    if "relation" not in item:
        return Act(**dict(validate(_Written, item, where)))
    if depth == MOST_NESTING:
        raise InputError(f"{where}: relations are nested past the limit of {MOST_NESTING}")
    written = validate(_WrittenRelation, item, where)
    parts = (_read(part, f"{where}.{number}", depth + 1) for number, part in enumerate(written.acts, 1))
    return Related(written.relation, tuple(parts))


def check_written(acts: Sequence[Act], lexicon: Lexicon) -> None:
    """For acts that a person wrote. The planner itself can speak of any name, and so of a misspelled one."""
    if sum(len(act.values) + len(act.about) for act in acts) > MOST_VALUES:
        raise InputError(f"more than the limit of {MOST_VALUES} values for one turn")
    for number, act in enumerate(acts, 1):
        if act.kind in NEED_VALUES and not all(map(plain, act.values)):
            raise InputError(f"act {number} ({act.kind}): a value is blank")
        # A tally's slot is the noun that it counts, and a wording may have variants under any name.
        free = act.kind == "tally" or f"{act.kind}.{act.slot}" in lexicon.wording
        if not act.slot and act.kind in _NEED_SLOT:
            raise InputError(f"act {number} ({act.kind}): needs a slot")
        own = [act.slot] if act.slot and not free else []
        for slot in [*own, *dict(act.about)]:
            if slot not in lexicon.slots:
                known = ", ".join(lexicon.slots)
                raise InputError(f"act {number} ({act.kind}): the agent has no slot {slot}; it has {known}")
