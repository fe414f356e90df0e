"""The default learner: each choice is judged by the reward of its whole call.

Value iteration takes the state for all that matters, but a state forgets, above all that a value went
unconfirmed. Choices were drawn at random, so comparing whole calls needs no such assumption. To judge a
choice as if the call's other choices had been the best ones, their regret is added back to the reward, and
the fit is repeated. The literature calls this advantage learning, or G-estimation.
"""

from collections.abc import Mapping

import numpy as np

from voice_agent.evaluation.log import Floats, Log
from voice_agent.learning.policy import shrinkage
from voice_agent.learning.policy.caution import Best, cautious
from voice_agent.learning.policy.value_iteration import QTable

PASSES = 6
UNDRAWN = 1e-3
"""The weight of a step that was certain. It counts only where no step like it was drawn at random."""
POOLED_VISITS = 30
"""A state's own noise is believed over that of all states once it has about this many visits."""
SAFE_MARGIN = 1e-4
"""Without evidence the safe default leads by this much, since a tie would mean "explore"."""


def advantage_learning(
    log: Log,
    rewards: Floats,
    states: Mapping[str, tuple[str, ...]],
    prior: QTable,
    trust: float,
    old: Best | None = None,
) -> QTable:
    """A Q-value for every action of `states`. `prior` is in standard deviations of its reward.

    Where the evidence is thin, the `old` action stays first.
    """
    states = {**{decision.state: decision.options for decision in log.decisions}, **states}
    pairs = [(state, action) for state, actions in states.items() for action in actions]
    places = {pair: place for place, pair in enumerate(pairs)}
    state_of = np.repeat(np.arange(len(states)), [len(actions) for actions in states.values()])
    pair_of = np.array([places[decision[:2]] for decision in log.decisions])
    width = max(len(decision.options) for decision in log.decisions)
    offered = np.array([[places[d.state, a] for a in (d.options * width)[:width]] for d in log.decisions])

    pair = pair_of.astype(np.int32)[log.decision]
    weight = np.where(log.probability < 1, 1 / log.probability.astype(float), UNDRAWN)
    totals = np.maximum(np.bincount(pair, weight, len(pairs)), 1e-12)
    visits = totals**2 / np.maximum(np.bincount(pair, weight**2, len(pairs)), 1e-12)
    state_visits = np.bincount(state_of, visits)

    def pair_means(per_step: Floats) -> Floats:
        return np.bincount(pair, weight * per_step, len(pairs)) / totals

    def state_means(per_pair: Floats, overall: float, pooled: float) -> Floats:
        return (np.bincount(state_of, visits * per_pair) + pooled * overall) / (state_visits + pooled)

    model = shrinkage.model(pairs, state_of, visits, _advantages(prior, states), trust)
    centre, scale = rewards.mean(), rewards.std() or 1.0
    standard = (rewards - centre) / scale
    advantage = model.start
    for _ in range(PASSES):
        regret = (advantage[offered].max(axis=1) - advantage[pair_of])[log.decision]
        outcome = (standard + log.per_call(regret))[log.call] - regret
        means = pair_means(outcome)
        squares = pair_means((outcome - state_means(means, 0, 1e-9)[state_of][pair]) ** 2)
        noise = state_means(squares, max(np.average(squares, weights=visits), 0.01), POOLED_VISITS)
        fit = model.fit(means, visits / noise[state_of])
        advantage = fit.advantage

    # A Q-value looks only ahead, so it leaves out the regret of the steps before.
    running = np.cumsum(regret)
    ahead = np.cumsum(log.per_call(regret))[log.call] - running
    value = state_means(pair_means(standard[log.call] + ahead) - advantage, 0, 3)
    q = centre + scale * (value[state_of] + advantage)
    digits = 6 - int(np.floor(np.log10(scale)))
    margin = scale * SAFE_MARGIN

    def row(state: str, actions: tuple[str, ...]) -> dict[str, float]:
        def error(one: str, other: str) -> float:
            return float(scale * fit.error(places[state, one], places[state, other]))

        values = {action: float(q[places[state, action]]) for action in actions}
        values[actions[0]] += margin
        if old:
            values = cautious(state, values, log.counts.get(state, {}), error, old, margin)
        return {action: round(float(value), digits) for action, value in values.items()}

    return {state: row(state, actions) for state, actions in sorted(states.items())}


def _advantages(table: QTable, states: Mapping[str, tuple[str, ...]]) -> Floats:
    result = []
    for state, actions in states.items():
        row = table.get(state, {})
        mean = sum(row.values()) / max(len(row), 1)
        result += [row.get(action, mean) - mean for action in actions]
    return np.array(result, dtype=float)
