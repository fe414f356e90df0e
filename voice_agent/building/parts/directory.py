"""Transfers by name, from a sheet of staff."""

import html
import re
from collections import Counter
from collections.abc import Sequence

from voice_agent.agent.dialling import dialled
from voice_agent.building.column_roles import NAME_PARTS
from voice_agent.building.draft import Draft
from voice_agent.building.sheets import Source, find
from voice_agent.dialogue.desk import OPERATOR
from voice_agent.errors import InputError
from voice_agent.tables import Row, column_key

_UNIT = "department|dept|team|division|section"
_ROLE = "job_title|role|position|job"
_TITLE = re.compile(r"^(dr|doctor|mr|mrs|ms|miss|prof|professor)\.? ", re.IGNORECASE)
_GENERIC = re.compile(r" (services?|department|dept|team|office|desk|section)$", re.IGNORECASE)
_ASIDE = re.compile(r"<[^<>]*>|\([^()]*\)|\[[^\[\]]*\]|[*\N{DAGGER}]")
_LETTERS = re.compile(r"(,? (Jr|Sr|II|III|Esq|Ph\.?D)\.?|, ?(M\.?D|D\.?D\.?S|DMD|DVM|RN|CPA|MBA|MLIS)\.?)+$")
_PLACEHOLDER = re.compile(r"\{(.+?)\}")
_RESERVED = (OPERATOR, "emergency")


def add_directory(draft: Draft, sources: Sequence[Source], target: str) -> None:
    """`target` names columns in braces. A department's calls go to the first person listed in it."""
    if not sources:
        raise InputError(
            "--transfer: needs a sheet of staff, with the columns name and extension, "
            "or --slots, the columns that callers ask for someone by"
        )
    routes: dict[str, dict[str, object]] = {}
    units: set[str] = set()
    everyone = Counter(_name(source, row) for source in sources for row in source.rows)
    for source in sources:
        unit_column, role_column = find(source.columns, _UNIT), find(source.columns, _ROLE)
        for row, to in zip(source.rows, _targets(source, target), strict=True):
            name, unit = _name(source, row), row.cells.get(unit_column, "")
            if not (name and to):
                draft.notes.append(f"No calls go to {row.place}, line {row.line}: it lacks a name or number.")
                continue
            names = [name, *_short_names(name), row.cells.get(role_column, "")]
            if column_key(unit) not in units:
                units.add(column_key(unit))
                names += [unit, _GENERIC.sub("", unit)]
            routes[_free_key(name, [*routes, *_RESERVED])] = {
                "to": to,
                "names": list(dict.fromkeys(filter(None, names))),
                "offer": f"to speak to {name}" + (f" in {unit}" if unit and everyone[name] > 1 else ""),
            }
    if not routes:
        raise InputError(f"{sources[0].place}: no row has both a name and a number to dial")
    draft.add({"transfer": routes})
    draft.notes.append(
        f"Transfers: {len(routes):,}, now in agent.toml. A department's calls go to the first person in it."
    )


def _targets(source: Source, target: str) -> list[str]:
    """Empty where a row has no line."""
    columns = [column_key(column) for column in _PLACEHOLDER.findall(target)]
    if len(columns) != 1:
        raise InputError("--transfer: name one column in braces, as in sip:{extension}@pbx.example.org")
    if columns[0] not in source.columns:
        found = ", ".join(source.columns)
        raise InputError(f"{source.place}: no column named {columns[0]} (found: {found})")
    return [line and _PLACEHOLDER.sub(line, target) for line in dialled(source.rows, columns[0])]


def _name(source: Source, row: Row) -> str:
    """As it is said: `Okafor, Ada` is Ada Okafor."""
    parts = next((parts for parts in NAME_PARTS if set(parts) <= row.cells.keys()), None)
    if parts:
        return " ".join(_bare(row.cells[part]) for part in parts).strip()
    return " ".join(part.strip() for part in reversed(_bare(row.cells[source.column("name")]).split(",", 1)))


def _bare(cell: str) -> str:
    """Without markup, remarks and letters after the name, any of which would pass for the surname."""
    text = " ".join(_ASIDE.sub(" ", html.unescape(cell)).split())
    return _LETTERS.sub("", text).strip(" ,")


def _short_names(name: str) -> list[str]:
    words = _TITLE.sub("", name).split()
    return [" ".join(words), *(word for word in (words[0], words[-1]) if len(word.rstrip(".")) > 1)]


def _free_key(name: str, taken: Sequence[str]) -> str:
    key = base = column_key(name)
    number = 1
    while key in taken:
        number += 1
        key = f"{base}_{number}"
    return key
