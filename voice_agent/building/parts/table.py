"""A search of any table, or a request that takes some of its values, by the slots that the owner names."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import tomlkit

from voice_agent.acts import SlotType
from voice_agent.agent.privacy import customers_key, personal_type
from voice_agent.agent.spec import Spec
from voice_agent.agent.table import Table, joined
from voice_agent.building.column_roles import (
    NAME_PARTS,
    UNITS,
    WHOLE_NAME,
    Records,
    asked_as,
    holds_lists,
    naming_column,
    private_columns,
)
from voice_agent.building.draft import Copy, Draft
from voice_agent.building.parts.status import row_wording
from voice_agent.errors import InputError
from voice_agent.files import validate
from voice_agent.tables import Row, column_key, read_table

TABLE = "table.csv"
MENTIONED = 3
"""Columns said of each result. The rest are said when the caller asks."""

GRAMMAR = """#ABNF 1.0 UTF-8;
// Phrasings to expect. Other words around a value are understood too; these are only heard more surely.
language en-US;
root $a_request;

$a_request = [{openings}] ({slots})<1-{count}> [please];
"""
OPENINGS = "(i'd like | i want | i need | i'm looking for | do you have | can i (have | get)) [a | the]"
DIRECTORY_OPENINGS = "(i'd like to | can i) (speak | talk) to | i'm looking for | put me through to"


def add_table(draft: Draft, table: Path, slots: Sequence[str], transfer: str | None) -> None:
    """`slots` are columns, or `name:type` for what is not in the table."""
    types = _slot_types(slots)
    rows, records, join = _read(table, [column for column, kind in types.items() if kind == "choice"])
    transfer = transfer and re.sub(r"\{(.+?)\}", lambda found: f"{{{column_key(found[1])}}}", transfer)
    spec = _spec(types, records, join, transfer)
    # Faults are looked for in the owner's own file, so that a message names the columns that they can see.
    _ = Table(validate(Spec, spec | {"name": "new", "table": table.name}, "--slots"), table.parent).results
    draft.add(spec)
    private = any(slot.get("identifies") for slot in spec["slots"].values())
    own = {column: column for column in records[0] if column not in join}
    draft.copies[TABLE] = Copy(rows, own, private or bool(customers_key(_cells(records))))
    draft.texts["grammar.gram"] = _grammar(spec["slots"], "transfer" in spec.get("results", ()))
    draft.texts["lexicon.toml"] = _lexicon(list(dict.fromkeys([*spec["slots"], *records[0]])))
    if results := spec.get("results"):
        told = dict.fromkeys(
            (results["name"], *spec["slots"], *results["mention"], *results.get("details", ()))
        )
        draft.notes.append(
            f"Callers can hear these columns: {', '.join(told)}. To keep one back, take it out of [results]."
        )


def _read(table: Path, chosen: list[str]) -> tuple[list[Row], Records, dict[str, list[str]]]:
    """The columns that hold anything, and which of them make a person's name if none holds it whole."""
    rest = [column for column in chosen if column != "name"]
    found = read_table(table, chosen, *([*rest, *parts] for parts in NAME_PARTS if "name" in chosen))
    names = set(found[0].cells) if found else set()
    parted = [list(parts) for parts in NAME_PARTS if names >= set(parts) and names.isdisjoint(WHOLE_NAME)]
    join = {"name": parted[0]} if parted else {}
    if found and "name" in chosen and not (join or "name" in names):
        raise InputError(f"{table}: no column named name (found: {', '.join(found[0].cells)})")
    kept = [row for row in joined(found, join) if not chosen or any(row.cells[column] for column in chosen)]
    rows = [row.cells for row in kept]
    if not rows:
        raise InputError(f"{table}: has no rows with a value for {' or '.join(chosen) or 'any column'}")
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    if empty := [column for column in chosen if column not in columns]:
        raise InputError(f"{table}: the column {empty[0]} is empty")
    return kept, [{column: row[column] for column in columns} for row in rows], join


def _grammar(slots: dict[str, dict[str, Any]], directory: bool) -> str:
    """Over the table's values. Dates, numbers and the like bring their own phrasings."""
    named = [f"${slot}" for slot in slots if slots[slot].get("type") == "choice"] or [f"${next(iter(slots))}"]
    openings = DIRECTORY_OPENINGS if directory else OPENINGS
    return GRAMMAR.format(openings=openings, slots=" | ".join(named), count=len(named))


def _slot_types(slots: Sequence[str]) -> dict[str, str]:
    types = {}
    for slot in filter(str.strip, slots):
        column, _, kind = slot.partition(":")
        kind = kind.strip().lower() or "choice"
        if kind not in get_args(SlotType):
            raise InputError(f"--slots: {kind} is not a type; there are {', '.join(get_args(SlotType))}")
        types[column_key(column)] = kind
    if not types:
        raise InputError("--slots: name at least one column")
    return types


def _cells(records: Records) -> dict[str, list[str]]:
    return {
        column: list({record[column]: None for record in records if record[column]}) for column in records[0]
    }


def _spec(
    slots: dict[str, str], records: Records, join: dict[str, list[str]], transfer: str | None
) -> dict[str, Any]:
    """A search of the table if every slot is a column, and otherwise a request that is read back."""
    spec: dict[str, Any] = {"table": TABLE, "grammar": "grammar.gram", "lexicon": "lexicon.toml"}
    spec |= {"join": join} if join else {}
    cells = _cells(records)
    # A code that is a column is looked up there, like any other column.
    coded = {slot for slot, kind in slots.items() if kind == "code" and slot in cells}
    private: list[str] = []
    if all(kind == "choice" or slot in coded for slot, kind in slots.items()):
        slots = dict.fromkeys(slots, "choice")
        private = private_columns(cells, slots, coded, transfer is None)
        slots = dict.fromkeys(private, "choice") | slots
    title = private[0] if private and not transfer else naming_column(records)
    others = [column for column in records[0] if column not in (title, *slots, *join.get(title, ()))]
    if set(slots.values()) != {"choice"}:
        if transfer:
            raise InputError("--transfer: needs a search of the table, so every slot must be a column")
        spec["read_back"] = True
    elif transfer:  # A staff list holds much that callers have no business hearing.
        unit = [column for column in UNITS if column in others][:1]
        spec["results"] = {"name": title, "mention": unit, "transfer": transfer}
        spec["wording"] = {"clause": {column: UNITS[column] for column in unit}}
        if title in slots:
            spec["wording"]["request"] = {title: "Who would you like to speak to?"}
    else:
        if private:  # An order's number is on its parcel, and must not be enough to learn who lives where.
            others = [column for column in others if not personal_type(column)]
        details = {column: asked_as(records, column) for column in others}
        spec["results"] = {"name": title, "mention": others[:MENTIONED], "details": details}
        if private:
            told = row_wording(others)
            spec["results"]["details"] |= told.details
            spec["results"]["mention"] = told.mention or others[:MENTIONED]
            spec["wording"] = told.wording
    spec["slots"] = {
        slot: {"type": kind} | ({"separator": ","} if kind == "choice" and holds_lists(records, slot) else {})
        for slot, kind in slots.items()
    }
    for slot in private:
        spec["slots"][slot] = {"identifies": True}
    return spec


def _lexicon(columns: list[str]) -> str:
    lexicon = tomlkit.document()
    lexicon.add(tomlkit.comment("How the agent speaks. A list holds alternatives for the ranker."))
    lexicon.add(
        tomlkit.comment('One clause for each column can replace the plain default, as in "it has {} seats":')
    )
    for column in columns:
        lexicon.add(
            tomlkit.comment(
                f'clause.{tomlkit.key(column).as_string()} = "its {column.replace("_", " ")} is {{}}"'
            )
        )
    return tomlkit.dumps(lexicon)
