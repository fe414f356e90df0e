"""An agent's words: the shared defaults, then its lexicon file, then its own [wording] table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from voice_agent.acts import ANY, SlotType
from voice_agent.errors import InputError
from voice_agent.files import SHIPPED, read_toml
from voice_agent.generation.clauses import Pattern, fill, parse_clause
from voice_agent.generation.ear import FORMATS, plain
from voice_agent.generation.words import is_plural

DEFAULTS = SHIPPED / "generators" / "defaults.toml"

_PLACEHOLDER = re.compile(r"\{(\w*)\}")
_OPTIONAL = {"request": 0, "confirm": 1, "implicit": 1, "order": 1, "found": 1, "near": 1, "answer": 0}
"""Kinds with no default wording, and how many values their wording can use."""
_SETTINGS = ("noun", "capitals", "name", "ask", "clause", "any", "format", "value", "best")
_USUAL_CLAUSES = {"date": ["on {}"], "time": ["at {}"]}
_QUESTION_WORDS = {"choice": ["what", "which"], "date": ["what"], "time": ["what"]}


class Entry(NamedTuple):
    """How to speak of one slot or column."""

    name: str
    asks: tuple[str, ...]
    """`which town`. May be empty."""
    format: str
    facts: tuple[Pattern, ...]
    """Whole clauses about a row."""
    phrases: tuple[Pattern, ...]
    """Whatever can describe the thing that is wanted or counted. May be empty."""
    any: tuple[Pattern, ...]


class Lexicon(BaseModel):
    model_config = ConfigDict(frozen=True)

    wording: dict[str, tuple[str, ...]]
    """Alternatives by dotted key. docs/generation.md lists the keys."""
    types: dict[str, SlotType] = {}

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
    def _entries(self) -> dict[str, Entry]:
        return {}

    @cached_property
    def _capitals(self) -> dict[str, str]:
        return {word.lower(): word for word in self.wording.get("capitals", ())}

    def entry(self, slot: str) -> Entry:
        if slot not in self._entries:
            self._entries[slot] = self._entry(slot)
        return self._entries[slot]

    def _entry(self, slot: str) -> Entry:
        def setting(key: str, *default: str) -> tuple[str, ...]:
            return self.wording.get(f"{key}.{slot}") or self.wording.get(f"usual.{key}.{slot}", default)

        kind = self.types.get(slot, "choice")
        # A column's name says more than a vague type does: a `phone` that is a number is read as digits.
        vague = kind in ("choice", "date", "number")
        spoken_as = (setting("format", kind) if vague else self.wording.get(f"format.{slot}", (kind,)))[0]
        (name, *_) = setting("name", plain(slot.replace("_", " ")) or "answer")
        # Nobody chooses their phone number or their name, so those have no question word: they are told.
        asks = [f"{word} {name}" for word in _QUESTION_WORDS.get(spoken_as, ())]
        if spoken_as == "number" and is_plural(name):
            name, asks = f"number of {name}", [f"how many {name}"]
        patterns = [parse_clause(text) for text in setting("clause", *_USUAL_CLAUSES.get(spoken_as, ()))]
        phrases = tuple(p for p in patterns if not p.possessed)
        facts = tuple(p for p in patterns if p.who not in ("", "you"))
        open_ended = [p._replace(before=f"any {name}", after="") for p in phrases if p.preposition]
        return Entry(
            name=name,
            asks=setting("ask", *asks),
            format=spoken_as,
            facts=facts or (Pattern("the", name, "be", "", "", ""),),
            phrases=phrases,
            any=tuple(map(parse_clause, setting("any")))
            or tuple(open_ended)
            or (Pattern("", "", "be", "with", f"any {name}", ""),),
        )

    def spoken(self, slot: str, value: str) -> str:
        """A slot's value, for the ear."""
        if own := self.wording.get(f"value.{slot}.{value}"):
            return own[0]
        entry = self.entry(slot)
        if value == ANY:
            return f"any {entry.name}"
        said = FORMATS[entry.format](plain(value))
        return (
            " ".join([self._capitals.get(word, word) for word in said.split(" ")]) if self._capitals else said
        )

    def expand(self, template: str, slot: str, values: Sequence[str]) -> str:
        """Fills in a line of wording in one pass, so that braces in a value stay as they are."""
        if "{" not in template:
            return template
        text, *rest = _PLACEHOLDER.split(template)
        for name, following in zip(rest[::2], rest[1::2], strict=True):
            if name != "slot" and int(name or 0) >= len(values):
                raise InputError(f"wording {template!r}: the act has no value for {{{name}}}")
            text = fill(text, self.entry(slot).name if name == "slot" else values[int(name or 0)]) + following
        return text


def load_lexicon(
    path: Path | None = None,
    types: Mapping[str, SlotType] | None = None,
    wording: Mapping[str, Any] | None = None,
) -> Lexicon:
    """`wording` is an agent's [wording] table, which has the same keys as a lexicon file."""
    entries = dict(_defaults())
    if path is not None:
        entries |= _checked(read_toml(path, dict[str, Any]), f"{path}: ")
    own = _checked(wording or {}, "wording.")
    kinds = {key.partition(".")[0] for key in entries} | {*_OPTIONAL, *_SETTINGS}
    for key in own:
        if key.partition(".")[0] not in kinds:
            raise InputError(f"wording.{key}: nothing is said under this name")
    return Lexicon(wording=entries | own, types=dict(types or {}))


@cache
def _defaults() -> dict[str, tuple[str, ...]]:
    return {key: _lines(value) for key, value in _flattened(read_toml(DEFAULTS, dict[str, Any]))}


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _lines(value: Any) -> tuple[str, ...]:
    lines = value if isinstance(value, list | tuple) else [value]
    if not lines or not all(isinstance(line, str) and plain(line) for line in lines):
        raise ValueError("needs some text, or a list of alternatives")
    return tuple(map(plain, lines))


def _checked(table: Mapping[str, Any], where: str) -> dict[str, tuple[str, ...]]:
    entries = {}
    for key, value in _flattened(table):
        try:
            entries[key] = _lines(value)
            for line in entries[key]:
                _check(key.partition(".")[0], line)
        except ValueError as error:
            raise InputError(f"{where}{key}: {error}") from None
    return entries


def _check(kind: str, line: str) -> None:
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
        if unknown := [name for name in names if name != "slot" and not re.fullmatch("[0-9]?", name)]:
            raise ValueError(f"unknown placeholder {{{unknown[0]}}}; use {{slot}} or {{0}}")
        usual = _defaults().get(kind)
        values = _OPTIONAL.get(kind, _values_used(usual[0]) if usual else 10)
        if _values_used(line) > values:
            raise ValueError(f"has {values or 'no'} value{'s' * (values != 1)} to fill in")


def _values_used(line: str) -> int:
    return max((int(name or 0) + 1 for name in _PLACEHOLDER.findall(line) if name != "slot"), default=0)
