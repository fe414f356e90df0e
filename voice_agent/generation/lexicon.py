"""An agent's words: the shared defaults, then its lexicon file, then its own [wording] table."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from voice_agent.acts import ANY, SlotType
from voice_agent.errors import InputError
from voice_agent.files import SHIPPED, read_toml
from voice_agent.generation.clauses import Pattern, fill, parse_clause
from voice_agent.generation.columns import Cells, ColumnEntry, cells_of, describe
from voice_agent.generation.formats import FORMATS, plain
from voice_agent.generation.prose import aloud
from voice_agent.generation.scales import Scale

DEFAULTS = SHIPPED / "generators" / "defaults.toml"
MOST_LETTERS = 5_000
"""In one line of wording."""
MOST_DEPTH = 8

_PLACEHOLDER = re.compile(r"\{(\w*)\}")
_OPTIONAL = {"request": 0, "confirm": 1, "implicit": 1, "order": 1, "found": 1, "near": 1, "answer": 0}
"""Kinds with no default wording, and how many values their wording can use."""
_SETTINGS = ("noun", "capitals", "name", "ask", "clause", "any", "format", "per", "value", "best")


class Lexicon(BaseModel):
    model_config = ConfigDict(frozen=True)

    wording: dict[str, tuple[str, ...]]
    """Alternatives by dotted key. docs/generation.md lists the keys."""
    types: dict[str, SlotType] = {}
    cells: dict[str, Cells] = {}
    """What each column of the table holds."""
    pairs: dict[str, tuple[str, ...]] = {}
    """The values of the slots that have just two."""
    scales: dict[str, Scale] = {}
    """Of the columns by which rows are recommended."""

    def scale(self, slot: str) -> Scale:
        return self.scales.get(slot, Scale())

    def lookup(self, kind: str, slot: str = "") -> tuple[str, ...]:
        """The wording for an act, or nothing."""
        return self.wording.get(f"{kind}.{slot}") or self.wording.get(kind, ())

    @property
    def noun(self) -> str:
        """What the caller is after, or nothing if the lexicon does not say."""
        return self.wording.get("noun", ("",))[0]

    @cached_property
    def _positions(self) -> dict[str, int]:
        slots = [key.removeprefix("clause.") for key in self.wording if key.startswith("clause.")]
        return {slot: index for index, slot in enumerate(dict.fromkeys([*slots, *self.types]))}

    def position(self, slot: str) -> int:
        """Slots are described in the order of their clauses: `a large dark roast latte`."""
        return self._positions.get(slot, len(self._positions))

    @cached_property
    def best(self) -> tuple[Pattern, ...]:
        return tuple(map(parse_clause, self.wording["best"]))

    @cached_property
    def _entries(self) -> dict[str, ColumnEntry]:
        return {}

    @cached_property
    def _capitals(self) -> dict[str, str]:
        return {word.lower(): word for word in self.wording.get("capitals", ())}

    def entry(self, slot: str) -> ColumnEntry:
        if slot not in self._entries:
            kind, cells = self.types.get(slot, "choice"), self.cells.get(slot, "words")
            self._entries[slot] = describe(slot, kind, cells, self.wording)
        return self._entries[slot]

    def spoken(self, slot: str, value: str) -> str:
        """A slot's value, for the ear."""
        if own := self.wording.get(f"value.{slot}.{value}"):
            return own[0]
        entry = self.entry(slot)
        if value == ANY:
            return f"any {entry.name}"
        said = entry.read(plain(value))
        return " ".join([self._capitals.get(word, word) for word in said.split(" ")])

    @cached_property
    def slots(self) -> list[str]:
        """The slots, the columns, and whatever else has a clause."""
        return list(dict.fromkeys([*self.types, *self.cells, *self._positions]))

    def lines(self, kind: str, slot: str, about: Collection[str]) -> tuple[str, ...]:
        """The wordings that name no slot outside `about`. A skipped or secret slot has no value to say."""
        lines = self.lookup(kind, slot)
        return tuple(line for line in lines if _named(line) <= set(about)) or _defaults().get(kind, ())

    def expand(self, template: str, slot: str, values: Sequence[str], about: Mapping[str, str]) -> str:
        """Fills in a line of wording in one pass, so that braces in a value stay as they are."""
        text, *rest = _pieces(template)
        for name, following in zip(rest[::2], rest[1::2], strict=True):
            if name == "slot":
                said = self.entry(slot).name
            elif name in about:
                said = self.spoken(name, about[name])
            elif int(name or 0) < len(values):
                said = values[int(name or 0)]
            else:
                raise InputError(f"wording {template!r}: the act has no value for {{{name}}}")
            text = fill(text, said) + following
        return text


def wording_kinds() -> set[str]:
    """What a key of any lexicon may begin with."""
    return {key.partition(".")[0] for key in _defaults()} | {*_OPTIONAL, *_SETTINGS}


def load_lexicon(
    path: Path | None = None,
    types: Mapping[str, SlotType] | None = None,
    wording: Mapping[str, Any] | None = None,
    columns: Mapping[str, Collection[str]] | None = None,
    scales: Mapping[str, Scale] | None = None,
) -> Lexicon:
    """`wording` is an agent's [wording] table, with a lexicon file's keys. `columns` are a table's cells."""
    entries, types = dict(_defaults()), dict(types or {})
    if path is not None:
        entries |= _checked(read_toml(path, dict[str, Any]), f"{path}: ", types)
    own = _checked(wording or {}, "wording.", types)
    kinds = {key.partition(".")[0] for key in entries} | wording_kinds()
    for key in own:
        if key.partition(".")[0] not in kinds:
            close = difflib.get_close_matches(key.partition(".")[0], kinds, 1, 0.75)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise InputError(f"wording.{key}: nothing is said under this name{hint}")
    cells = {name: cells_of(values) for name, values in (columns or {}).items()}
    pairs = {
        name: tuple(values) for name, values in (columns or {}).items() if name in types and len(values) == 2
    }
    return Lexicon(wording=entries | own, types=types, cells=cells, pairs=pairs, scales=dict(scales or {}))


@lru_cache(maxsize=4096)
def _pieces(line: str) -> list[str]:
    """Its text as it is said, with the name of a placeholder at each odd place."""
    return [piece if place % 2 else aloud(piece) for place, piece in enumerate(_PLACEHOLDER.split(line))]


@cache
def _defaults() -> dict[str, tuple[str, ...]]:
    return {key: _lines(value) for key, value in flattened(read_toml(DEFAULTS, dict[str, Any]))}


def flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping) and prefix.count(".") < MOST_DEPTH:
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _lines(value: Any) -> tuple[str, ...]:
    lines = value if isinstance(value, list | tuple) else [value]
    if not lines or not all(isinstance(line, str) and plain(line) for line in lines):
        raise ValueError("needs some text, or a list of alternatives")
    if max(map(len, lines)) > MOST_LETTERS:
        raise ValueError(f"is longer than the limit of {MOST_LETTERS:,} characters")
    return tuple(map(plain, lines))


def _checked(table: Mapping[str, Any], where: str, slots: Collection[str]) -> dict[str, tuple[str, ...]]:
    entries = {}
    for key, value in flattened(table):
        try:
            entries[key] = _lines(value)
            for line in entries[key]:
                _check(key.partition(".")[0], line, slots)
        except ValueError as error:
            raise InputError(f"{where}{key}: {error}") from None
    return entries


def _check(kind: str, line: str, slots: Collection[str]) -> None:
    """A fault in the wording shows when the agent loads, not in the middle of a call."""
    names = _PLACEHOLDER.findall(line)
    if kind in ("clause", "any", "best"):
        pattern = parse_clause(line)
        if kind == "clause" and names not in ([""], ["0"]):
            raise ValueError("needs {} once, where the value goes")
        if kind != "clause" and names:
            raise ValueError("takes no value")
        if kind == "best" and pattern.who in ("", "you"):
            raise ValueError("write a clause like 'it is my first choice'")
    elif kind == "format":
        if line not in FORMATS:
            raise ValueError(f"must be one of {', '.join(FORMATS)}")
    elif kind not in _SETTINGS:
        naming = kind == "done" or any(map(_named, _defaults().get(kind, ())))
        if unknown := _named(line) - set(slots if naming else ()):
            usable = " or ".join(f"{{{name}}}" for name in (slots if naming else ("slot", 0)))
            raise ValueError(f"unknown placeholder {{{min(unknown)[:40]}}}; use {usable}")
        usual = _defaults().get(kind)
        values = _OPTIONAL.get(kind, _values_used(usual[0]) if usual else 10)
        if _values_used(line) > values:
            raise ValueError(f"has {values or 'no'} value{'' if values == 1 else 's'} to fill in")


def _named(line: str) -> set[str]:
    """The slots whose values a line holds."""
    return {name for name in _PLACEHOLDER.findall(line) if not re.fullmatch("slot|[0-9]?", name)}


def _values_used(line: str) -> int:
    return max((int(number or 0) + 1 for number in re.findall(r"\{([0-9]?)\}", line)), default=0)
