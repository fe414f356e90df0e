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

    def worth_saying(self, row: int) -> list[str]:
        """What justifies recommending a row, and what it would be unfair to keep quiet about."""
        merits = {name: column[row] for name, column in self._merits.items()}
        said = {*self.order[:2], *self._outstanding(merits), *(name for name in merits if not merits[name])}
        if merits[self.order[0]] < MIDDLING:  # Something else must speak for it.
            said.add(max(self.order, key=lambda name: (name not in said, merits[name])))
        return [name for name in self.order if name in said]

    def weaknesses(self, row: int) -> list[str]:
        return [name for name in self.order if self._merits[name][row] < MIDDLING]

    def advantages(self, row: int, rival: int) -> list[str]:
        """The criteria on which a row beats another."""
        return [name for name in self.order if self._merits[name][row] > self._merits[name][rival]]

    def differences(self, rows: Sequence[int]) -> list[str]:
        """What sets some rows apart from each other, and the two criteria that count most even if not."""
        merits = {name: [column[row] for row in rows] for name, column in self._merits.items()}
        apart = self._outstanding({name: max(found) - min(found) for name, found in merits.items()})
        apart = [name for name in apart if len(set(merits[name])) > 1]
        return list(dict.fromkeys((*self.order[:2], *apart)))

    def _outstanding(self, sizes: dict[str, float]) -> list[str]:
        weighted = {name: weight * sizes[name] for name, weight in self._weights.items()}
        bar = min(fmean(weighted.values()), max(weighted.values()))
        return [name for name, size in weighted.items() if size >= bar or name in self._named]
