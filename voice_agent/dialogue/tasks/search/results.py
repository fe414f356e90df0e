"""An agent's table, and the rows that fit a request."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TypeAlias

from voice_agent.acts import ANY, Pairs
from voice_agent.dialogue.tasks.search.inquiry import ADVICE, DEGREES
from voice_agent.dialogue.tasks.task import ORDINALS
from voice_agent.grammar.words import Phrase, forms, inflections, split
from voice_agent.understanding.commands import NAMED

Record: TypeAlias = Mapping[str, tuple[str, ...]]
"""One row: the values in each column and slot. An empty cell has none."""


@dataclass(frozen=True, eq=False)
class Results:
    rows: Sequence[Record]
    names: Sequence[str]
    searched: tuple[str, ...]
    """The slots that are columns of the table."""
    mention: tuple[str, ...] = ()
    """Said of each row that is presented, unless the request already said it."""
    details: tuple[str, ...] = ()
    """Said when the caller asks."""
    merits: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """For each criterion, how good each row is, from 0 to 1. With these, rows are recommended."""
    targets: Sequence[str | None] = ()
    """Where the call goes once a row is found, if rows are people to be put through to."""
    ask_all: bool = False
    """Every slot is asked for, even when its answer cannot change the rows."""
    pickable: bool = False
    """Rows that were listed can be picked by name."""

    @cached_property
    def commands(self) -> tuple[str, ...]:
        """What callers can ask about rows."""
        asked = ["more", *ORDINALS, *(f"detail:{detail}" for detail in self.details)]
        if self.merits:
            asked += ["compare", "recommend", NAMED, *ADVICE]
            asked += [f"{degree}:{name}" for name in self.merits for degree in DEGREES]
            asked += [
                f"aspect:{name}" for name in dict.fromkeys((*self.merits, *self.mention, *self.searched))
            ]
        return tuple(asked)

    @cached_property
    def figures(self) -> tuple[str, ...]:
        """The criteria that are numbers, and not words."""
        cells = {name: "".join(cell for row in self.rows[:50] for cell in row[name]) for name in self.merits}
        return tuple(name for name, text in cells.items() if any(map(str.isdigit, text)))

    def called(self, words: str) -> list[int]:
        return self._by_name.get(tuple(words.split()), [])

    @cached_property
    def _by_name(self) -> dict[Phrase, list[int]]:
        rows = defaultdict(list)
        for row, name in enumerate(self.names):
            for form in forms(phrase) if (phrase := split(name)) else ():
                for said in {form, *inflections(form)}:
                    rows[said].append(row)
        return dict(rows)

    @cached_property
    def _index(self) -> dict[tuple[str, str], set[int]]:
        index = defaultdict(set)
        for number, row in enumerate(self.rows):
            for slot in self.searched:
                for value in row[slot]:
                    index[slot, value].add(number)
        return dict(index)

    @lru_cache(maxsize=4096)  # noqa: B019  An entry outlives its table only until newer ones push it out.
    def matching(self, query: Pairs) -> tuple[int, ...]:
        """The rows that have every value of `query`. A cell that says "any" has them all."""
        none: set[int] = set()
        fits = [self._index.get(pair, none) | self._index.get((pair[0], ANY), none) for pair in query]
        return tuple(sorted(set.intersection(*fits)) if fits else range(len(self.rows)))

    def telling_apart(self, rows: Sequence[int], said: Sequence[str]) -> list[str]:
        """A column in which the rows differ, unless one that is `said` anyway will do."""
        for column in (*said, *self.searched, *self.details):
            if len({(self.names[row], self.rows[row][column]) for row in rows}) == len(rows):
                return [] if column in said else [column]
        return []

    @lru_cache(maxsize=4096)  # noqa: B019
    def loosened(self, query: Pairs) -> list[Pairs]:
        """The most of `query` that each near miss fits, nearest first. Earlier slots are kept longest."""
        fitted = defaultdict(list)
        for place, pair in enumerate(query):
            for row in self.matching((pair,)):
                fitted[row].append(place)
        parts = {tuple(places) for places in fitted.values() if len(places) < len(query)}
        return [tuple(query[place] for place in part) for part in sorted(parts, key=lambda p: (-len(p), p))]
