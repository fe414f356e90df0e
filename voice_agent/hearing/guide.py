"""What the grammar charges for each word and token."""

import bisect
import functools
import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from voice_agent.grammar.automaton import GARBAGE, NUMERAL, Automaton, Node, State
from voice_agent.hearing.tokens import Tokens

Paths: TypeAlias = dict[State, float]
"""The states that some words lead to, with the cost of each in nats."""
Offer: TypeAlias = tuple[NDArray[np.intp], NDArray[np.float64]]
"""Tokens and their costs."""

WORD_COST, LETTER_COST = 4.0, 0.8
"""For garbage. A long word is less likely to be a mere slip of Whisper's than a short one."""
BRANCHING = 0.3
SCALE = 1.0
MAX_PATHS = 12
MARGIN = 15.0


@dataclass(frozen=True)
class Guide:
    automaton: Automaton
    tokens: Tokens
    strictness: float = 1.0
    """Scales the cost of garbage. It is zero for dictation."""

    def garbage_cost(self, word: str) -> float:
        return self.strictness * (WORD_COST + LETTER_COST * min(len(word), 10))

    def after(self, paths: Paths, word: str) -> Paths:
        arcs = [(word, 0.0), (GARBAGE, self.garbage_cost(word))] + [(NUMERAL, 0.0)] * word.isdecimal()
        longer: Paths = {}
        for state, cost in paths.items():
            for key, extra in arcs:
                for target, toll in _steps(self.automaton, state, key):
                    longer[target] = min(cost + toll + extra, longer.get(target, math.inf))
        best = sorted(longer.items(), key=lambda path: path[1])
        return dict(best[:MAX_PATHS])

    def end_cost(self, paths: Paths) -> float:
        ends = (cost + _end(self.automaton, state) for state, cost in paths.items())
        return min(ends, default=math.inf)

    def wildcard_cost(self, paths: Paths, key: str) -> float:
        """The cost of getting to an arc for `GARBAGE` or `NUMERAL`."""
        costs = (
            cost + toll for state, cost in paths.items() for _, toll in _steps(self.automaton, state, key)
        )
        return min(costs, default=math.inf)

    def offer(self, state: State, begun: str) -> Offer:
        """The tokens that spell more of a word of the grammar which starts with `begun`."""
        return _offer(self.automaton, self.tokens, state, begun)


def _choice_cost(node: Node) -> float:
    return BRANCHING * math.log(len(node.words))


@functools.lru_cache(20_000)
def _steps(automaton: Automaton, state: State, key: str) -> tuple[tuple[State, float], ...]:
    return tuple(
        (automaton.after(reached, key), SCALE * toll + _choice_cost(reached[-1]) * (key != GARBAGE))
        for reached, toll, _ in automaton.moves(state)
        if reached and key in reached[-1].words
    )


@functools.lru_cache(2_000)
def _end(automaton: Automaton, state: State) -> float:
    return next((SCALE * toll for reached, toll, _ in automaton.moves(state) if not reached), math.inf)


@functools.lru_cache(4_000)
def _offer(automaton: Automaton, tokens: Tokens, state: State, begun: str) -> Offer:
    costs: dict[int, float] = {}
    for reached, toll, _ in reversed(automaton.moves(state)):
        if reached:
            cost = SCALE * toll + _choice_cost(reached[-1])
            costs |= dict.fromkeys(_spellers(tokens, reached[-1], begun), cost)
    return np.fromiter(costs, np.intp), np.fromiter(costs.values(), np.float64)


@functools.lru_cache(8_000)
def _spellers(tokens: Tokens, node: Node, begun: str) -> tuple[int, ...]:
    words = _sorted_words(node)
    matching = words[bisect.bisect_right(words, begun) : bisect.bisect_left(words, begun + "\U0010ffff")]
    pieces = {word[len(begun) : end + 1] for word in matching for end in range(len(begun), len(word))}
    return tuple(token for piece in sorted(pieces) for token in tokens.spelling.get(piece, ()))


@functools.lru_cache(2_000)
def _sorted_words(node: Node) -> list[str]:
    return sorted(node.words)
