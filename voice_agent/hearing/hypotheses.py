"""A transcript in the making, and the ways to make it one token longer."""

import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voice_agent.hearing.guide import Guide, Paths
from voice_agent.hearing.network import Branch

REACH = 14.0
"""How far below Whisper's own choice, in nats, the grammar may reach for a token."""
END_REACH = 5.0
"""The same for the end, which would otherwise be the cheapest way round a run of garbage."""
OWN_CHOICES = 4
"""How many of Whisper's likeliest tokens are tried, whatever the grammar says."""
CHILDREN = 12
_IN_NUMERAL = re.compile(r"\d[,.]\d*$")


class Place(NamedTuple):
    words: tuple[str, ...]
    begun: str
    """The letters of the word being written."""
    paths: Paths
    """After `words`."""


@dataclass(slots=True)
class Hypothesis:
    text: str
    place: Place
    sound: float
    """Whisper's log probability, summed over the written forms that were merged into this one."""
    cost: float
    """The least that the grammar will charge."""
    branch: Branch
    free: bool
    """Has followed Whisper's own choice at every step."""
    tokens: tuple[tuple[int, float], ...] = ()
    """Each with its log probability."""

    @property
    def score(self) -> float:
        return self.sound - self.cost

    def absorb(self, twin: "Hypothesis") -> None:
        """Takes in another written form of the same words, and goes on as the likelier of the two."""
        if twin.sound > self.sound:
            self.text, self.branch, self.tokens = twin.text, twin.branch, twin.tokens
        self.sound = max(self.sound, twin.sound) + math.log1p(math.exp(-abs(self.sound - twin.sound)))
        if twin.free:
            self.free, self.cost = True, twin.cost

    def ended(self, guide: Guide) -> "Hypothesis":
        """As if the end were sure to come next."""
        cost = min(guide.end_cost(self.place.paths), guide.most_cost(self.sound, self.free))
        return replace(self, cost=cost, tokens=(*self.tokens, (guide.tokens.end, 0.0)))

    def children(
        self, node: int, chances: NDArray[np.float32], guide: Guide, floor: float, last: bool
    ) -> list["Hypothesis"]:
        """Those that score above `floor`, given the log probability of each token. `last` forces the end."""
        tokens, within = guide.tokens, self.place
        between = within
        if within.begun:
            between = Place((*within.words, within.begun), "", guide.after(within.paths, within.begun))

        def placed(token: int) -> Place:
            letters = tokens.letters[token]
            if tokens.continues(within.begun, token):
                return Place(within.words, within.begun + letters, within.paths)
            if tokens.texts[token].isdecimal() and _IN_NUMERAL.search(self.text):  # As in 32,710.
                return Place((*between.words, letters), "", between.paths)
            return Place(between.words, letters, between.paths)

        own = [tokens.end] if last else tokens.likeliest(chances, OWN_CHOICES)
        best = float(chances[own[0]])
        costs = {}
        for token in own:
            _, begun, paths = placed(token)
            costs[token] = guide.unlisted_cost(paths, begun) if begun else min(paths.values())
        costs.pop(tokens.end, None)
        if chances[tokens.end] > best - END_REACH:
            costs[tokens.end] = guide.end_cost(between.paths)
        for place in [] if last else [between, within][: 1 + bool(within.begun)]:
            for token, cost in _offered(place, chances, guide, best - REACH, floor - self.sound):
                if tokens.continues(within.begun, token) == bool(place.begun):
                    costs[token] = min(cost, costs.get(token, math.inf))

        path, children = (*self.branch.path, node), []
        for token, cost in costs.items():
            sound, free = self.sound + float(chances[token]), self.free and token == own[0]
            cost = min(cost, guide.most_cost(sound, free))
            if free or sound - cost > floor:
                text = self.text + tokens.texts[token]
                written = (*self.tokens, (token, float(chances[token])))
                children.append(
                    Hypothesis(text, placed(token), sound, cost, Branch(path, token), free, written)
                )
        return children


def _offered(
    place: Place, chances: NDArray[np.float32], guide: Guide, lowest: float, floor: float
) -> list[tuple[int, float]]:
    """The best of the tokens that spell the grammar's words, with their costs."""
    offers = [(guide.offer(state, place.begun), cost) for state, cost in place.paths.items() if -cost > floor]
    offers = [(offer, cost) for offer, cost in offers if len(offer[0])]
    if not offers:
        return []
    tokens = np.concatenate([tokens for (tokens, _), _ in offers])
    costs = np.concatenate([tolls + cost for (_, tolls), cost in offers])
    likely = chances[tokens]
    scores = likely - costs
    good = np.flatnonzero((likely > lowest) & (scores > floor))
    best = good[np.argsort(-scores[good])[: CHILDREN * len(offers)]]
    found: dict[int, float] = {}
    for token, cost in zip(tokens[best].tolist(), costs[best].tolist(), strict=True):
        found.setdefault(token, cost)
    return list(found.items())[:CHILDREN]
