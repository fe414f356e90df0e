"""A complete agent, in one folder, from a table."""

import csv
import io
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import tomlkit

from voice_agent.acts import SlotType
from voice_agent.agent.load import POOLED_RANKER, Agent, load_agent
from voice_agent.building.scenarios import sample_scenarios
from voice_agent.dialogue.policy import Policy
from voice_agent.errors import InputError
from voice_agent.files import column_key, read_table, write_atomic
from voice_agent.learning.practice import train_by_simulation
from voice_agent.learning.training import write_policy

MENTIONED = 3
"""Columns said of each result. The rest are said when the caller asks."""

GRAMMAR = """#ABNF 1.0 UTF-8;
// Phrasings to expect. Other words around a value are understood too; these are only heard more surely.
language en-US;
root $a_request;

$a_request = [$an_opening] [a | an | the] ({slots})<1-{count}> [please];
$an_opening = i'd like | i would like | i want | i need | i'm looking for
    | do you have | (can | could) i (have | get);
"""


def new_agent(
    folder: Path, table: Path, slots: Sequence[str], transfer: str | None = None, seed: int = 0
) -> Agent:
    """`slots` are columns, or `name:type` for what is not in the table. A failure leaves no folder behind."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: is there already; name a new or empty folder")
    types = _slot_types(slots)
    chosen = [column for column, kind in types.items() if kind == "choice"]
    rows = [row for row in read_table(table, chosen) if not chosen or any(row.cells[c] for c in chosen)]
    if not rows:
        raise InputError(f"{table}: has no rows with a value for {' or '.join(types)}")
    columns = {column: _identifier(column) for column in rows[0].cells if any(r.cells[column] for r in rows)}
    if empty := [column for column in chosen if column not in columns]:
        raise InputError(f"{table}: the column {empty[0]} is empty")
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{table}: two columns differ only in punctuation; rename one")
    records = [{name: row.cells[column] for column, name in columns.items()} for row in rows]
    name = re.sub(r"\W+", "-", folder.resolve().name).strip("-")[:64] or "agent"
    slot_types = {_identifier(column): kind for column, kind in types.items()}
    transfer = transfer and re.sub(
        r"\{(.+?)\}", lambda found: f"{{{_identifier(column_key(found[1]))}}}", transfer
    )
    spec = _spec(name, slot_types, records, transfer)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _write(Path(scratch), spec, records, seed)
            shutil.copytree(scratch, folder, dirs_exist_ok=True)
    except InputError as error:  # The copies are gone, so name what they were made from.
        raise InputError(
            str(error).replace(str(Path(scratch, "table.csv")), str(table)).replace(scratch, str(folder))
        ) from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
    return load_agent(folder)


def _write(folder: Path, spec: dict[str, Any], records: list[dict[str, str]], seed: int) -> None:
    name, slots = spec["name"], spec["slots"]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    # With the mark, a spreadsheet opens it as UTF-8.
    write_atomic(folder / "table.csv", "\N{BYTE ORDER MARK}" + text.getvalue())
    spoken = [f"${slot}" for slot in slots if slots[slot]["type"] != "text"]
    write_atomic(folder / "grammar.gram", GRAMMAR.format(slots=" | ".join(spoken), count=len(spoken)))
    write_atomic(folder / "lexicon.toml", _lexicon(name, list(dict.fromkeys([*slots, *records[0]]))))
    shutil.copy(POOLED_RANKER, folder / "ranker.json")
    write_atomic(folder / "agent.toml", tomlkit.dumps(spec))
    write_atomic(folder / "policy.json", Policy(format=1, agent=name, space="full", q={}).model_dump_json())
    write_policy(folder / "policy.json", train_by_simulation(load_agent(folder), seed))
    write_atomic(folder / "scenarios.toml", sample_scenarios(load_agent(folder)))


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


def _identifier(column: str) -> str:
    return re.sub(r"\W+", "_", column).strip("_") or "column"


def _spec(
    name: str, slots: dict[str, str], records: list[dict[str, str]], transfer: str | None
) -> dict[str, Any]:
    """A search of the table if every slot is a column, and otherwise a request that is read back."""
    spec: dict[str, Any] = {"format": 1, "name": name, "table": "table.csv", "grammar": "grammar.gram"}
    spec |= {"lexicon": "lexicon.toml", "ranker": "ranker.json", "policy": "policy.json"}
    if set(slots.values()) == {"choice"}:
        title = _naming_column(records)
        others = [column for column in records[0] if column != title and column not in slots]
        mention = [column for column in others if f"{{{column}}}" not in (transfer or "")]
        spec["results"] = {"name": title, "mention": mention[:MENTIONED]} | (
            {"transfer": transfer} if transfer else {}
        )
        spec["results"]["details"] = {column: [column.replace("_", " ")] for column in others}
    elif transfer:
        raise InputError("--transfer: needs a search of the table, so every slot must be a column")
    else:
        spec["read_back"] = True
    spec["slots"] = {slot: {"type": kind} for slot, kind in slots.items()}
    return spec


def _naming_column(records: list[dict[str, str]]) -> str:
    """The column called `name`, or else the first that is full, is not a code, and tells most rows apart."""
    full = [column for column in records[0] if all(record[column] for record in records)] or list(records[0])
    full = [column for column in full if not any(re.search(r"\d\d", r[column]) for r in records[:20])] or full
    distinct = {column: len({record[column] for record in records}) for column in full}
    if "name" in records[0]:
        return "name"
    return next(column for column in full if 2 * distinct[column] > max(distinct.values()))


def _lexicon(name: str, columns: list[str]) -> str:
    lexicon = tomlkit.document()
    lexicon.add(tomlkit.comment("How the agent speaks. A list holds alternatives for the ranker."))
    lexicon["greet"] = [f"Hello, this is the {name.replace('-', ' ').replace('_', ' ')} line."]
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
