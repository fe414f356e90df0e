"""MATCH's user model: the caller's priorities decide which rows and attributes are worth saying."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from voice_agent.dialogue.tasks.search.results import Results

MIDDLING = 0.5


class Taste:
    def __init__(self, results: Results, priorities: tuple[str, ...]) -> None:
        """`priorities` are the criteria that the caller named, most important first."""
        self._merits = results.merits
        self._named = priorities
        self._figures = results.figures
        self.order = order = list(dict.fromkeys((*priorities, *results.merits)))
        # Rank-order centroid weights, which need nothing from the caller but the order.
        self._weights = {
            criterion: sum(1 / rank for rank in range(place, len(order) + 1)) / len(order)
            for place, criterion in enumerate(order, 1)
        }

    def ranked(self, rows: Iterable[int]) -> tuple[int, ...]:
        def utility(row: int) -> float:
            return sum(weight * self._merits[name][row] for name, weight in self._weights.items())

        return tuple(sorted(rows, key=utility, reverse=True))

    def telling(self, rows: Sequence[int]) -> list[str]:
        """The criteria, but for a figure that the request gave up: luxury is expected to cost."""
        given_up = [name for name in self.order if all(self._merits[name][row] < MIDDLING for row in rows)]
        return [
            name
            for name in self.order
            if name not in given_up or name in (self.order[0], *self._named) or name not in self._figures
        ]

    def worth_saying(self, row: int, rows: Sequence[int]) -> list[str]:
        """What justifies recommending one of the rows, and what it would be unfair to keep quiet about."""
        merits = {name: column[row] for name, column in self._merits.items()}
        said = {*self.order[:2], *self._outstanding(merits), *(name for name in merits if not merits[name])}
        if merits[self.order[0]] < MIDDLING:  # Something else must speak for it.
            said.add(max(self.order, key=lambda name: (name not in said, merits[name])))
        return [name for name in self.telling(rows) if name in said]

    def is_beaten(self, row: int, rows: Sequence[int], criterion: str = "") -> bool:
        """Whether another of the rows does better on a criterion, by default the one that counts most."""
        merits = self._merits[criterion or self.order[0]]
        return any(merits[other] > merits[row] for other in rows)

    def weaknesses(self, row: int) -> list[str]:
        return [name for name in self.order if self._merits[name][row] < MIDDLING]

    def advantages(self, row: int, rival: int) -> list[str]:
        """The criteria on which a row beats another."""
        return [name for name in self.order if self._merits[name][row] > self._merits[name][rival]]

    def differences(self, row: int, rival: int) -> list[str]:
        """Two criteria that set two rows apart, one for each if each is ahead on something."""
        ahead, behind = self.advantages(row, rival), self.advantages(rival, row)
        return [*ahead[:1], *behind[:1]] if ahead and behind else [*ahead, *behind][:2]

    def _outstanding(self, sizes: dict[str, float]) -> list[str]:
        weighted = {name: weight * sizes[name] for name, weight in self._weights.items()}
        bar = min(fmean(weighted.values()), max(weighted.values()))
        return [name for name, size in weighted.items() if size >= bar or name in self._named]
