"""Trains rankers from ratings, for everyone or for one person, and measures them."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from voice_agent.errors import InputError
from voice_agent.evaluation.log import Floats
from voice_agent.generation.features import Content, Features, in_context, read_tree
from voice_agent.generation.ranker import POOLED, Ranker, RankingRule, load_ranker
from voice_agent.generation.ratings import Rating
from voice_agent.learning.ranker.rankboost import Indices, boost, count_matrix

MOST_PAIRS, MOST_TEXTS = 500_000, 100_000
MOST_COUNTS = 250_000_000
"""Summed over both texts of every pair, which is what training holds in memory. A usual pair has 400."""


@dataclass(frozen=True)
class RatedScreen:
    """The candidates that one rater saw together."""

    content: str
    rater: str
    rows: Indices
    ratings: Floats
    pairs: Indices
    """Rows as (better, worse)."""


@dataclass(frozen=True)
class RankerReport:
    error: float
    """The share of pairs in the wrong order, with a tied pair as half an error."""
    error_with_ties: float
    """The same, with a tied pair as a whole error."""
    best: float
    """The mean rating of each screen's best candidate; then of the ranker's choice, and so on."""
    chosen: float
    shortest: float
    random: float
    pairs: int
    contents: int


class Examples:
    """Ratings as features and ordered pairs. A sentence that several people rated is one row."""

    def __init__(self, ratings: Iterable[Rating]) -> None:
        rows: dict[tuple[str, str, str, str], int] = {}
        groups: dict[tuple[str, str, str], list[tuple[int, float]]] = {}
        for r in ratings:
            if r.rating is not None:
                row = rows.setdefault((r.content, r.text, r.plan, r.after), len(rows))
                groups.setdefault((r.content, r.screen, r.rater.casefold()), []).append((row, r.rating))
        if len(rows) > MOST_TEXTS:
            raise InputError(f"more than the limit of {MOST_TEXTS:,} rated texts")
        if sum(_pair_count([rating for _, rating in group]) for group in groups.values()) > MOST_PAIRS:
            raise InputError(f"more than the limit of {MOST_PAIRS:,} pairs; put fewer candidates on a screen")
        self.screens = [_screen(content, rater, group) for (content, _, rater), group in groups.items()]
        if not any(len(screen.pairs) for screen in self.screens):
            raise InputError(
                "nothing to learn from: no rater gave two texts of one content different ratings"
            )
        parse = lru_cache(maxsize=64)(Content.parse)
        self.features: list[Features] = [
            in_context(parse(content).features(text, read_tree(plan) if plan else None), after.split())
            for content, text, plan, after in rows
        ]
        self.lengths = np.array([len(text) for _, text, _, _ in rows], dtype=float)
        self.counts, self.names = count_matrix(self.features)
        if self.counts.sum(axis=1)[pairs_of(self.screens)].sum() > MOST_COUNTS:
            raise InputError("too many pairs for texts of this length; put fewer candidates on a screen")

    def scores(self, ranker: Ranker) -> Floats:
        return np.array([ranker.score(features) for features in self.features])

    def fit(self, screens: Sequence[RatedScreen], start: Ranker | None = None) -> Ranker:
        weights = {(rule.feature, rule.at_least): rule.weight for rule in start.rules} if start else {}
        if len(pairs := pairs_of(screens)):
            for column, least, weight in boost(self.counts, pairs, self.scores(start) if start else None):
                key = (self.names[column], least)
                weights[key] = weights.get(key, 0) + weight
        strongest = sorted(weights.items(), key=lambda item: (-abs(round(item[1], 4)), item[0]))
        rules = [
            RankingRule(feature=name, at_least=least, weight=round(w, 4)) for (name, least), w in strongest
        ]
        return Ranker(rules=tuple(rule for rule in rules if rule.weight))

    def of(self, rater: str | None) -> list[RatedScreen]:
        """One rater's screens, or everyone's."""
        own = [s for s in self.screens if rater is None or s.rater == rater.casefold()]
        if not own:
            known = ", ".join(sorted({screen.rater for screen in self.screens}))
            raise InputError(f"no ratings by {rater} (raters: {known[:200]})")
        if not len(pairs_of(own)):
            raise InputError(
                f"nothing to learn from: {rater} gave no two texts of one content different ratings"
            )
        return own

    def train(
        self, rater: str | None = None, start: Ranker | None = None, without: frozenset[str] = frozenset()
    ) -> Ranker:
        """A ranker from all contents but `without`.

        One person's starts from `start`, or else from the pooled ranker: that of the other raters
        here, or the shipped one if there are none.
        """
        own = [screen for screen in self.of(rater) if screen.content not in without]
        if rater is not None and start is None:
            others = [screen for screen in self.screens if screen.rater != rater.casefold()]
            pooled = [screen for screen in others if screen.content not in without]
            start = self.fit(pooled) if others else load_ranker(POOLED)
        ranker = self.fit(own, start)
        source: dict[str, str | int | list[str]] = {
            "raters": sorted({screen.rater for screen in own}),
            "contents": len({screen.content for screen in own}),
            "pairs": len(pairs_of(own)),
        }
        return Ranker(rules=ranker.rules, trained_on=source | ({"start": start.digest} if start else {}))

    def cross_validate(
        self,
        folds: int,
        rater: str | None = None,
        start: Ranker | None = None,
        progress: Callable[[int], object] = lambda done: None,
    ) -> RankerReport:
        """Each content is scored by a ranker that was trained without it."""
        screens = self.of(rater)
        scores = np.zeros(len(self.features))
        for done, held_out in enumerate(split(screens, folds), 1):
            ranker = self.train(rater, start, held_out)
            for row in {row for screen in screens if screen.content in held_out for row in screen.rows}:
                scores[row] = ranker.score(self.features[row])
            progress(done)
        return self.report(screens, scores)

    def report(self, screens: Sequence[RatedScreen], scores: Floats) -> RankerReport:
        def top(by: Floats) -> float:
            """Candidates that tie for first place are each as likely to be said."""
            return float(np.mean([s.ratings[by[s.rows] == by[s.rows].max()].mean() for s in screens]))

        scores = scores.round(8)
        better, worse = scores[pairs_of(screens)].T
        wrong, tied = float(np.mean(better < worse)), float(np.mean(better == worse))
        return RankerReport(
            error=wrong + tied / 2,
            error_with_ties=wrong + tied,
            best=float(np.mean([screen.ratings.max() for screen in screens])),
            chosen=top(scores),
            shortest=top(-self.lengths),
            random=top(np.zeros_like(scores)),
            pairs=len(better),
            contents=len({screen.content for screen in screens}),
        )


def pairs_of(screens: Sequence[RatedScreen]) -> Indices:
    return np.concatenate([np.empty((0, 2), np.intp), *(screen.pairs for screen in screens)])


def split(screens: Sequence[RatedScreen], folds: int) -> list[frozenset[str]]:
    """The contents of each fold, whatever the order of the file."""
    contents = sorted(
        {screen.content for screen in screens}, key=lambda c: hashlib.sha256(c.encode()).digest()
    )
    if not 2 <= folds <= len(contents):
        raise InputError(f"cannot make {folds} folds from {len(contents)} contents")
    return [frozenset(contents[fold::folds]) for fold in range(folds)]


def _pair_count(ratings: Sequence[float]) -> int:
    return (len(ratings) ** 2 - sum(count**2 for count in Counter(ratings).values())) // 2


def _screen(content: str, rater: str, group: Sequence[tuple[int, float]]) -> RatedScreen:
    rows, ratings = np.array([row for row, _ in group]), np.array([rating for _, rating in group])
    pairs = [(a, b) for level in set(ratings) for b in rows[ratings < level] for a in rows[ratings == level]]
    return RatedScreen(content, rater, rows, ratings, np.array(pairs, dtype=np.intp).reshape(-1, 2))
