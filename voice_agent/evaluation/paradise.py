"""PARADISE: user satisfaction predicted from task success and costs, as a reward for calls with no survey."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from voice_agent.errors import InputError
from voice_agent.evaluation.bounds import COSTS
from voice_agent.evaluation.log import Floats, Log
from voice_agent.evaluation.sequential import SIGNIFICANT

SATISFACTION = "user_satisfaction"
SUCCESS = ("kappa", "outcome", "completion", "strong_completion", "completed", "success")
"""The first of these that nearly every call has stands for task success."""
OPINIONS = (SATISFACTION, "feedback", "verdict", "reported_completion")
NOT_COSTS = (*SUCCESS, *OPINIONS, "weak_completion", "asr")
"""Any other measure may be a cost, the user's own too."""
NEARLY_ALL = 0.9
FEWEST_SURVEYS = 10


@dataclass(frozen=True)
class Performance:
    standardized: dict[str, float]
    """The weight of each significant factor's z-score."""
    weights: dict[str, float]
    constant: float
    """With `weights`, the same function in the measures' own units."""
    explained: float
    """The share of satisfaction's variance that it accounts for."""
    surveys: int

    def __str__(self) -> str:
        terms = " ".join(f"{weight:+.2f} N({name})" for name, weight in self.standardized.items())
        return f"performance = {terms}, from {self.surveys:,} surveys (R squared {self.explained:.2f})"


def fit_performance(log: Log) -> Performance:
    """Regresses satisfaction on every factor, then drops the least significant cost until all are.

    Task success stays even when few surveys prove its worth: without it, hanging up at once would be best.
    """
    usable = [name for name, values in log.measures.items() if np.isfinite(values).mean() >= NEARLY_ALL]
    names = [name for name in SUCCESS if name in usable][:1]
    success = set(names)
    names += sorted((name for name in usable if name not in NOT_COSTS), key=lambda name: name not in COSTS)
    table = np.column_stack([log.measures.get(n, np.full(len(log), np.nan)) for n in (SATISFACTION, *names)])
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < FEWEST_SURVEYS:
        raise InputError(
            f"{log.source}: PARADISE needs {FEWEST_SURVEYS} calls with {SATISFACTION}; there are {len(table)}"
        )
    means, deviations = table.mean(axis=0), table.std(axis=0)
    scores = (table - means) / np.where(deviations, deviations, 1)
    kept = [column for column in range(1, table.shape[1]) if deviations[column] and deviations[0]]
    del kept[len(table) - 3 :]  # More factors would leave nothing to measure the noise by.
    while kept:
        weights, p_values, explained = _regress(scores[:, kept], scores[:, 0])
        factors = [names[column - 1] for column in kept]
        # A cost that seems to please callers, or success that seems not to, stands in for something else.
        succeeds = np.array([name in success for name in factors])
        wrong = np.where(succeeds, weights <= 0, (weights > 0) & np.isin(factors, COSTS))
        if len(kept) == 1 and p_values[0] >= SIGNIFICANT:
            break
        # Success is judged last, since its sign can turn once a cost that stood in for it has gone.
        p_values = np.where(succeeds, wrong * SIGNIFICANT, p_values + wrong)
        if p_values.max() < SIGNIFICANT:
            raw = weights * deviations[0] / deviations[kept]
            return Performance(
                dict(zip(factors, weights.tolist(), strict=True)),
                dict(zip(factors, raw.tolist(), strict=True)),
                float(means[0] - raw @ means[kept]),
                explained,
                len(table),
            )
        del kept[len(kept) - 1 - int(p_values[::-1].argmax())]
    raise InputError(f"{log.source}: no measure predicts {SATISFACTION} significantly; gather more surveys")


def _regress(factors: Floats, target: Floats) -> tuple[Floats, Floats, float]:
    # The small ridge gives a factor that repeats another a wide interval, so that it is dropped.
    inverse = np.linalg.inv(factors.T @ factors + 1e-9 * len(target) * np.eye(factors.shape[1]))
    weights = inverse @ factors.T @ target
    misfit, freedom = float(((target - factors @ weights) ** 2).sum()), len(target) - len(weights) - 1
    errors = np.sqrt(np.diag(inverse) * max(misfit / freedom, 1e-6))
    return weights, 2 * special.stdtr(freedom, -np.abs(weights) / errors), 1 - misfit / len(target)
