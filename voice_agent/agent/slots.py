"""An agent's slots, from its file and table. What a slot's name implies is settled here."""

import re
from dataclasses import replace
from decimal import Decimal

from voice_agent.acts import ANY, SlotType
from voice_agent.agent.privacy import SAMPLE, customers_key, identifying, patterns_of, private_type
from voice_agent.agent.spec import SlotSpec, Spec
from voice_agent.agent.table import Table, value_key
from voice_agent.dialogue.tasks.search.results import Results
from voice_agent.errors import InputError
from voice_agent.slots.kinds import KINDS
from voice_agent.slots.slot import Slot
from voice_agent.tables import column_key

_BIRTH = re.compile("birth|born|^dob$")
_PHONE = re.compile("phone|mobile|^tel$|^cell$")
_IMPLIED: dict[tuple[SlotType, str], SlotType] = {
    ("text", r"(\w+_)?e_?mail(_address)?"): "email",
    ("text", r"(\w+_)?(phone|telephone|mobile)(_number)?"): "phone",
    ("text", r"((full|first|last|sur|family|your|customer|caller|patient|contact)_?)?name"): "name",
    ("spelled", r"(\w+_)?(code|postcode|ref|reference|number|id|plate|registration)"): "code",
}
"""Slots of a general type, whose names say that they are something more exact."""


def build_slots(spec: Spec, table: Table) -> dict[str, Slot]:
    slots = {name: _slot(spec, table, name) for name in spec.slots}
    searched = table.results.searched if table.results else ()
    stated = {name: slot.identifies for name, slot in spec.slots.items()}
    private = identifying(
        {name: table.values[name] for name in searched}, stated, bool(unasked_key(spec, table.results))
    )
    return {name: _identifying(slot) if name in private else slot for name, slot in slots.items()}


def unasked_key(spec: Spec, results: Results | None) -> str | None:
    """The key of a table of customers' rows that are read out, if callers are not asked for it."""
    if not results or results.targets:
        return None
    rows = results.rows[:SAMPLE]
    cells = {name: [cell for row in rows for cell in row[name]] for name in (rows[0] if rows else ())}
    if spec.results:
        cells.setdefault(column_key(spec.results.name), list(results.names[:SAMPLE]))
    key = customers_key(cells)
    return None if key in spec.slots else key


def _identifying(slot: Slot) -> Slot:
    """It is heard as whatever was said, so the table's other values play no part in a call."""
    exact = slot.ordered or (slot.kind.personal and not slot.kind.free)
    kind = slot.type if exact else private_type(slot.name, slot.values)
    return replace(
        slot,
        type=kind,
        identifies=True,
        any=False,
        optional=False,
        values=(),
        private_values=slot.values,
        patterns=slot.patterns or (patterns_of(slot.values) if kind == "code" else ()),
        own_number=slot.own_number or kind == "phone",
        birth=kind == "date" and bool(_BIRTH.search(slot.name)),
        synonyms={},
    )


def _type(name: str, stated: SlotSpec) -> SlotType:
    if stated.pattern:
        return "code"
    implied = (
        to for (kind, names), to in _IMPLIED.items() if kind == stated.type and re.fullmatch(names, name)
    )
    return next(implied, stated.type)


def _slot(spec: Spec, table: Table, name: str) -> Slot:
    stated, values = spec.slots[name], table.values[name]
    slot_type = _type(name, stated)
    kind = KINDS[slot_type]
    birth = stated.type == "date" and bool(_BIRTH.search(name))
    past = birth if stated.past is None else stated.past
    future = spec.acts and kind.ordered and not past
    # "As soon as possible" is an answer for what a hook offers, and for the day before it.
    onwards = list(spec.slots.values())[list(spec.slots).index(name) :]
    soonest = any(slot.source for slot in (onwards if future and stated.type == "date" else onwards[:1]))
    synonyms = {value_key(value): said for value, said in stated.synonyms.items()}
    return Slot(
        name,
        slot_type,
        values,
        optional=stated.optional,
        secret=stated.secret,
        any=not stated.menu
        and spec.takes_any(name)
        and (stated.any is not None or kind.free or not kind.personal),
        length=stated.length,
        differs_from=stated.differs_from,
        future=future,
        fetched=stated.source is not None,
        soonest=soonest,
        own_number=slot_type == "phone" or (slot_type == "digits" and bool(_PHONE.search(name))),
        patterns=stated.pattern,
        menu=table.menu if stated.menu else None,
        fees={value: Decimal(f"{fee:.2f}") for value, fee in stated.fees.items()},
        country=spec.country,
        only_if=tuple((other, _conditions(spec, table, name, other)) for other in stated.only_if),
        after=stated.after,
        birth=birth,
        past=past,
        synonyms={value: synonyms[value_key(value)] for value in values if value_key(value) in synonyms},
        cues=stated.cues,
        names=stated.names or (name.replace("_", " "),),
        indifferent=synonyms.get(ANY, ()),
    )


def _conditions(spec: Spec, table: Table, name: str, other: str) -> tuple[str, ...]:
    """The values of `other` that make a slot needed, spelled as `other` holds them."""
    listed = {value_key(value): value for value in table.values[other]}
    wanted = spec.slots[name].only_if[other]
    for value in wanted:
        if listed and value_key(value) not in listed:
            raise InputError(f'{spec.name}: slots.{name}.only_if: {other} has no value "{value}"')
    return tuple(listed.get(value_key(value), value) for value in wanted)
