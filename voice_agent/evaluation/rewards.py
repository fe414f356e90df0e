"""What a policy is trained for: a measure, a weighted sum of measures, or PARADISE."""

import re
from dataclasses import dataclass

import numpy as np

from voice_agent.errors import InputError
from voice_agent.evaluation import success_signs
from voice_agent.evaluation.log import Floats, Log
from voice_agent.evaluation.paradise import SATISFACTION, fit_performance
from voice_agent.simulation.episodes import LARGEST, Warn

COMPLETIONS = ("completion", "strong_completion", "completed")
SUCCESSES = (
    *COMPLETIONS,
    "success",
    "outcome",
    "weak_completion",
    "asr",
    "kappa",
    "feedback",
    "verdict",
    SATISFACTION,
)
"""Measures that rise when the caller gets what they wanted."""
PAPER_NAMES = {
    "strongcomp": "strong_completion",
    "weakcomp": "weak_completion",
    "usersat": "user_satisfaction",
}

_TERM = re.compile(r"\s*([-+]?)\s*(?:((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*\*?\s*)?([^\W\d]\w*)?\s*")


@dataclass(frozen=True)
class Reward:
    name: str
    weights: dict[str, float]
    constant: float = 0.0

    @property
    def formula(self) -> str:
        """In the form that `reward_named` reads."""
        terms = [f"{weight:+.6g}*{name}".replace("+1*", "+") for name, weight in self.weights.items()]
        if self.constant:
            terms.append(f"{self.constant:+.6g}")
        return " ".join(terms).removeprefix("+")

    @property
    def seeks_success(self) -> bool:
        return any(self.weights.get(name, 0) > 0 for name in SUCCESSES)

    def counts_calls(self, log: Log) -> bool:
        """Small costs aside, a gain of 0.01 is one more call in a hundred that went well."""
        main = {name: weight for name, weight in self.weights.items() if abs(weight) > 0.05}
        return any(
            main == {name: 1} and not ((log.measures[name] < 0) | (log.measures[name] > 1)).any()
            for name in (*COMPLETIONS, "success", "outcome")
        )

    def overlooks_errors(self, log: Log) -> bool:
        """It counts any result as a success, whether or not it was the one that the caller asked for."""
        sought = {name for name, weight in self.weights.items() if weight > 0}
        blind = {"completed"}
        if _unchecked(log):
            blind |= {"completion"} if "feedback" in log.measures else {"completion", "success"}
        return bool(sought) and sought <= blind

    def of(self, log: Log) -> Floats:
        """NaN for a call that lacks one of the measures."""
        terms = (weight * log.measures[name] for name, weight in self.weights.items())
        return sum(terms, np.full(len(log), self.constant))


def default_reward(log: Log) -> str | None:
    """The measure that best says whether callers got what they wanted."""
    measures = log.measures
    if "outcome" in measures:
        known = ~np.isnan(measures["outcome"])
        # An operator's few marks are part of `completion`, which the other calls have too.
        marks = "completion" in measures and (measures["completion"] == measures["outcome"])[known].all()
        if known.all() or not marks:
            return "outcome"
    if "success" in measures and _unchecked(log):
        return "signs"
    if "outcome" in measures:
        return "completion"
    if "verdict" in measures and _unchecked(log):
        return "verdict"
    return next((name for name in COMPLETIONS if name in measures), None)


def _unchecked(log: Log) -> bool:
    """For most calls, nobody knows whether what the agent found was what the caller asked for."""
    unknown = np.full(len(log), np.nan)
    checks = [log.measures.get(name, unknown) for name in ("outcome", "strong_completion")]
    return "completed" in log.measures and bool(np.isnan(checks).all(axis=0).mean() > 0.5)


def reward_named(text: str | None, log: Log) -> Reward:
    known = f"the calls have {', '.join(log.measures) or 'no measures'}"
    text = text or default_reward(log)
    if text is None:
        raise InputError(
            f"{log.source}: no call has strong_completion; name a measure with --reward ({known})"
        )
    if text in log.measures:
        return Reward(text, {text: 1.0})
    if text.casefold() == "signs" and "success" in log.measures:
        return Reward(
            "signs", {name: weight for name, weight in success_signs.REWARD.items() if name in log.measures}
        )
    if text.casefold() == "paradise":
        performance = fit_performance(log)
        return Reward("paradise", performance.weights, performance.constant)
    weights: dict[str, float] = {}
    for term in _TERM.finditer(text):
        sign, number, name = term.groups()
        if term.start() == len(text):
            break
        if not (number or name) or (term.start() and not sign):
            raise InputError(f'--reward: cannot read "{text}"; write a sum such as "completed - 0.02*turns"')
        if name and name not in log.measures:
            name = PAPER_NAMES.get(name.casefold(), name.casefold())
            if name not in log.measures:
                raise InputError(f'{log.source}: no call has the measure "{name}"; {known}')
        weights[name or ""] = weights.get(name or "", 0) + float(sign + (number or "1"))
    if not all(abs(weight) <= LARGEST for weight in weights.values()):
        raise InputError(f"--reward: a number in it goes past the limit of {LARGEST:g}")
    constant = weights.pop("", 0.0)
    if not weights:
        raise InputError(f'--reward: "{text}" names no measure; {known}')
    return Reward(text, weights, constant)


def rewarded(log: Log, reward: Reward, warn: Warn) -> tuple[Log, Floats]:
    """The calls that have the reward, and its values."""
    values = reward.of(log)
    has = ~np.isnan(values)
    if not has.any():
        raise InputError(f"{log.source}: no call has all that the reward {reward.name} needs")
    if np.abs(values[has]).max() > LARGEST:
        raise InputError(f"{log.source}: the reward {reward.name} goes past the limit of {LARGEST:g}")
    if not has.all():
        warn(
            f"{len(log) - has.sum():,} of {len(log):,} calls lack the reward {reward.name}, and were left out"
        )
    return log.take(has), values[has]
