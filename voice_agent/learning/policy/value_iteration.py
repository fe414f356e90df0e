"""The papers' learner: an empirical Markov decision process, solved by value iteration."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from voice_agent.evaluation.log import Floats, Log

QTable: TypeAlias = dict[str, dict[str, float]]
"""Q-values by state and action."""

THRESHOLD = 1e-10
DIGITS = 7
"""Q-values that agree to this many places are tied, and the policy draws between them."""
MAX_SWEEPS = 100_000


def value_iteration(log: Log, rewards: Floats) -> QTable:
    """A step leads to its call's next choice, and the last choice gets the reward.

    Steps with one option are passed over. Every call that gets an answer ends in the same such step, so with
    it in the model no choice could have any bearing on the reward.
    """
    pairs = sorted((state, action) for state, row in log.counts.items() for action in row)
    places = {pair: place for place, pair in enumerate(pairs)}
    _, first, state_of = np.unique([state for state, _ in pairs], return_index=True, return_inverse=True)
    pair = np.array([places.get(decision[:2], 0) for decision in log.decisions])[log.decision]
    last = np.append(log.call[1:] != log.call[:-1], True)
    visits = np.bincount(pair)
    reward = np.bincount(pair[last], rewards[log.call[last]], len(pairs)) / visits
    before, after = pair[~last], state_of[pair[1:][~last[:-1]]]
    transitions = sparse.csr_array((1 / visits[before], (before, after)), shape=(len(pairs), len(first)))

    # Starting from below keeps an action that only ever looped from looking better than every reward.
    q = np.full(len(pairs), rewards.min())
    for _ in range(MAX_SWEEPS):
        previous, q = q, reward + transitions @ np.maximum.reduceat(q, first)
        if np.abs(q - previous).max() < THRESHOLD:
            break
    table: QTable = {}
    for (state, action), value in zip(pairs, q, strict=True):
        table.setdefault(state, {})[action] = round(float(value), DIGITS)
    return table
