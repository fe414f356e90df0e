"""An agent's table, read into slot values and results."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from voice_agent.acts import ANY
from voice_agent.agent.dialling import dialled
from voice_agent.agent.spec import Criterion, SlotSpec, Spec
from voice_agent.dialogue.tasks.search.results import Results
from voice_agent.errors import InputError
from voice_agent.slots.items.menu import Menu
from voice_agent.slots.items.menu_files import read_menu
from voice_agent.tables import UNKNOWN, Row, column_key, read_number, read_table

_BLANK = ("", "-", "n/a")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


class Table:
    def __init__(self, spec: Spec, folder: Path) -> None:
        self._spec, self._folder = spec, folder
        self.path = folder / spec.table if spec.table else None
        self._columns = {name: column for name, slot in spec.slots.items() if (column := _column(name, slot))}
        self._rows = self._read(self.path) if self.path else []
        # A slot that lists its values still searches its column, unless it is only another task's.
        searching = [
            t.slots for t in spec.every_task.values() if not self._columns.keys().isdisjoint(t.slots)
        ]
        for name in dict.fromkeys(chain(*searching)) or spec.slots:
            if spec.results and not spec.slots[name].source and column_key(name) in self._rows[0].cells:
                self._columns.setdefault(name, column_key(name))
        self.values = {name: self._values(name, slot) for name, slot in spec.slots.items()}

    def _read(self, path: Path) -> list[Row]:
        needed = list(self._columns.values())
        if results := self._spec.results:
            shown = [name for name in (*results.mention, *results.details) if name not in self._columns]
            needed += [results.name, *shown, *results.criteria, *_PLACEHOLDER.findall(results.transfer or "")]
        join = self._spec.join
        rows = joined(read_table(path, [*(c for c in needed if c not in join), *chain(*join.values())]), join)
        if not rows:
            raise InputError(f"{path}: has no rows under its header")
        return rows

    def _values(self, name: str, slot: SlotSpec) -> tuple[str, ...]:
        """Those of the agent's file, then those of the table, each in its commonest spelling."""
        column = self._columns.get(name)
        spellings = Counter(value for row in self._rows if column for value in self._split(row, name))
        commonest = {value_key(value): value for value in sorted(spellings, key=spellings.__getitem__)}
        declared = {value_key(value): value for value in slot.values}
        found = declared | {key: commonest[key] for key in map(value_key, spellings) if key not in declared}
        return tuple(value for key, value in found.items() if key != ANY)

    def _split(self, row: Row, slot: str) -> Iterable[str]:
        """A cell can hold several values: `morning; afternoon`."""
        cell = row.cells[self._columns[slot]]
        parts = map(str.strip, cell.split(self._spec.slots[slot].separator))
        return (part for part in parts if part.casefold() not in _BLANK)

    @cached_property
    def menu(self) -> Menu | None:
        for slot in self._spec.slots.values():
            if slot.menu:
                options = self._folder / slot.options if slot.options else None
                return read_menu(self._folder / slot.menu, options, self._spec.currency)
        return None

    @cached_property
    def results(self) -> Results | None:
        spec = self._spec.results
        if spec is None:
            return None
        # A row with no value for any slot is a total or a footnote.
        named = [row for row in self._rows if any(row.cells[column] for column in self._columns.values())]
        for row in named:
            if not row.cells[column_key(spec.name)]:
                raise row.fault(column_key(spec.name), "is empty, so the row has no name")
        canonical = {slot: {value_key(v): v for v in (*self.values[slot], ANY)} for slot in self._columns}
        shown = [name for name in (*spec.mention, *spec.details, *spec.criteria) if name not in self._columns]
        rows = [
            {name: tuple(filter(None, [row.cells[column_key(name)]])) for name in shown}
            | {
                slot: tuple(canonical[slot][value_key(value)] for value in self._split(row, slot))
                for slot in self._columns
            }
            for row in named
        ]
        return Results(
            rows,
            names=[row.cells[column_key(spec.name)] for row in named],
            searched=tuple(self._columns),
            mention=spec.mention,
            details=tuple(spec.askable),
            merits={name: self._merits(named, name, criterion) for name, criterion in spec.criteria.items()},
            targets=_targets(named, spec.transfer) if spec.transfer else (),
            ask_all=spec.ask_all or self._spec.acts,
            pickable=bool(spec.details or spec.transfer or spec.criteria)
            and column_key(spec.name) not in self._columns.values(),
        )

    def _merits(self, rows: list[Row], name: str, criterion: Criterion) -> list[float]:
        """The column from 0, the worst or unknown, to 1, the best."""
        scale = [value_key(word) for word in criterion.scale]
        sizes: list[float | None] = []
        for row in rows:
            cell = row.cells[column_key(name)]
            if cell.casefold() in UNKNOWN:
                sizes.append(None)
                continue
            try:
                size = scale.index(value_key(cell)) if scale else read_number(cell)
            except ValueError:
                wanted = f"one of {', '.join(scale)}" if scale else "a number such as 1234.5"
                raise row.fault(column_key(name), f"is not {wanted}") from None
            sizes.append(-size if criterion.lower_is_better else size)
        known = [size for size in sizes if size is not None] or [0]
        worst, spread = min(known), max(known) - min(known) or 1
        return [0.0 if size is None else (size - worst) / spread for size in sizes]


def _targets(rows: list[Row], template: str) -> list[str | None]:
    """None for a row with an empty cell, which has no line."""
    parts = _PLACEHOLDER.split(template)
    columns = [
        dialled(rows, column_key(part)) if place % 2 else [part] * len(rows)
        for place, part in enumerate(parts)
    ]
    return ["".join(filled) if all(filled[1::2]) else None for filled in zip(*columns, strict=True)]


def joined(rows: list[Row], join: Mapping[str, Sequence[str]]) -> list[Row]:
    """The rows, with the columns that `join` makes of others."""
    for name, parts in join.items():
        for row in rows:
            row.cells[column_key(name)] = " ".join(filter(None, (row.cells[column_key(p)] for p in parts)))
    return rows


def _column(name: str, slot: SlotSpec) -> str | None:
    if slot.column or (slot.type == "choice" and not slot.values and not slot.source):
        return column_key(slot.column or name)
    return None


def value_key(value: str) -> str:
    return value.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
