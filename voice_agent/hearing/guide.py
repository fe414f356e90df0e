"""What the grammar charges for each word and token. Costs are in nats."""

import bisect
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from voice_agent.grammar.automaton import GARBAGE, NUMERAL, Automaton, GraphNode, State
from voice_agent.hearing.tokens import Tokens

Paths: TypeAlias = dict[State, float]
"""The states that some words lead to, with the cost of each. The start is among them, and stands for
every way that leads through it."""
PricedTokens: TypeAlias = tuple[NDArray[np.intp], NDArray[np.float64]]

WORD_COST, LETTER_COST = 4.0, 0.8
"""For garbage. Whisper is less sure how to write a long word, so the grammar may overrule it by more."""
DIGIT_COST = 0.5
BREAK_COST = 3.5
"""For leaving a phrase unfinished. Otherwise one unknown value would make garbage of its whole sentence."""
BRANCHING = 0.3
"""The share of an even choice among a node's words that is charged. Whisper's own prior does the rest."""
MAX_PATHS = 12
PLAIN_COST = 2.0
"""What the grammar charges for "yes"."""
LOOSE_COST = 15.0
"""For speaking freely. Word by word a long sentence would cost so much that a short invented one wins."""


@dataclass(frozen=True)
class Guide:
    automaton: Automaton
    tokens: Tokens
    any_words: bool = False
    """The answer is one that no grammar holds, such as a name, so no words cost more than a plain answer."""
    allowance: float = 0.0
    """What a long answer costs though every word of it is known. It is no sign of free speech."""

    def start(self) -> Paths:
        return {self.automaton.start: 0.0}

    def after(self, paths: Paths, word: str) -> Paths:
        longer: Paths = {}
        for key, extra in [(word, 0.0), *_wildcards(word)]:
            for state, cost in paths.items():
                for target, toll in _steps(self.automaton, state, key):
                    longer[target] = min(cost + toll + extra, longer.get(target, math.inf))
        kept = dict(sorted(longer.items(), key=lambda path: path[1])[:MAX_PATHS])
        start = self.automaton.start
        returns = [cost + _return_cost(self.automaton, state) for state, cost in kept.items()]
        return kept | {start: min([*returns, longer.get(start, math.inf)])}

    def end_cost(self, paths: Paths) -> float:
        return min((cost + _end(self.automaton, state) for state, cost in paths.items()), default=math.inf)

    def cost(self, words: Sequence[str]) -> float:
        return self.end_cost(functools.reduce(self.after, words, self.start()))

    def most_cost(self, sound: float, free: bool) -> float:
        """The worse the free transcript fits the speech, the more say the grammar has."""
        if self.any_words:
            return PLAIN_COST
        return LOOSE_COST + self.allowance - sound if free else math.inf

    def unlisted_cost(self, paths: Paths, word: str) -> float:
        """For a word that is taken as garbage or as a numeral."""
        costs = (
            cost + toll + extra
            for key, extra in _wildcards(word)
            for state, cost in paths.items()
            for _, toll in _steps(self.automaton, state, key)
        )
        return min(costs, default=math.inf)

    def offer(self, state: State, begun: str) -> PricedTokens:
        """The tokens that spell more of a word of the grammar which starts with `begun`."""
        return _offer(self.automaton, self.tokens, state, begun)


def _wildcards(word: str) -> list[tuple[str, float]]:
    garbage = (GARBAGE, WORD_COST + LETTER_COST * min(len(word), 10))
    return [garbage, (NUMERAL, DIGIT_COST * len(word))] if word.isdecimal() else [garbage]


def _choice_cost(node: GraphNode) -> float:
    return BRANCHING * math.log(len(node.words))


def _return_cost(automaton: Automaton, state: State) -> float:
    back = automaton.near(state)[1]
    return min(back.cost, BREAK_COST) if back else BREAK_COST


@functools.lru_cache(20_000)
def _steps(automaton: Automaton, state: State, key: str) -> tuple[tuple[State, float], ...]:
    return tuple(
        (automaton.after(reached, key), toll if key == GARBAGE else toll + _choice_cost(reached[-1]))
        for reached, toll, _ in automaton.taking(state, key)
    )


@functools.lru_cache(2_000)
def _end(automaton: Automaton, state: State) -> float:
    return next((toll for reached, toll, _ in automaton.near(state)[0] if not reached), math.inf)


@functools.lru_cache(20_000)
def _offer(automaton: Automaton, tokens: Tokens, state: State, begun: str) -> PricedTokens:
    costs: dict[int, float] = {}
    for reached, toll, _ in reversed(automaton.near(state)[0]):  # The cheapest come last, and so stay.
        if reached and (spellers := _spellers(tokens, reached[-1], begun)):
            costs |= dict.fromkeys(spellers, toll + _choice_cost(reached[-1]))
    return np.fromiter(costs, np.intp), np.fromiter(costs.values(), np.float64)


def _spellers(tokens: Tokens, node: GraphNode, begun: str) -> tuple[int, ...]:
    words = _sorted_words(node)
    first = bisect.bisect_right(words, begun)
    return (
        _found_spellers(tokens, node, begun) if first < len(words) and words[first].startswith(begun) else ()
    )


@functools.lru_cache(8_000)
def _found_spellers(tokens: Tokens, node: GraphNode, begun: str) -> tuple[int, ...]:
    """Most nodes have no word that begins so, and would only crowd these out of the cache."""
    words = _sorted_words(node)
    matching = words[bisect.bisect_right(words, begun) : bisect.bisect_left(words, begun + "\U0010ffff")]
    pieces = {word[len(begun) : end + 1] for word in matching for end in range(len(begun), len(word))}
    found = (token for piece in sorted(pieces) for token in tokens.spelling.get(piece, ()))
    return tuple(token for token in found if not begun or tokens.continues(begun, token))


@functools.lru_cache(2_000)
def _sorted_words(node: GraphNode) -> list[str]:
    return sorted(node.words)
