"""What a policy would have earned, estimated from the calls of another by importance weights."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from voice_agent.dialogue.policy import Policy
from voice_agent.learning.log import Floats, Log
from voice_agent.learning.statistics import Interval, Z

FEWEST_EFFECTIVE = 5
"""With fewer effective calls than this, no verdict is given."""


@dataclass(frozen=True)
class Estimate:
    value: Interval
    running: Interval
    """The value of the policy that was running, without its exploration."""
    gain: Interval
    calls: int
    effective: float
    """How many calls made by the policy itself would tell as much."""
    verdict: Literal["better", "worse", "same", "cannot tell"]

    def __str__(self) -> str:
        gain = f"{self.gain.value:+.3g}, with a 95% interval of {self.gain.low:+.3g} to {self.gain.high:+.3g}"
        if self.verdict == "same":
            return "This policy makes the same choices in these calls as the one that was running."
        if self.verdict != "cannot tell":
            return f"This policy is {self.verdict} than the one that was running: the gain is {gain}."
        if self.effective < FEWEST_EFFECTIVE:
            reason = f"too few of the {self.calls:,} calls went as it would have chosen"
        else:
            reason = f"the gain is {gain}"
        return (
            f"The logs cannot tell whether this policy beats the one that was running: {reason}. "
            "Log more calls with --explore, or try it on a share of calls."
        )


def importance_weights(log: Log, policy: Policy) -> Floats:
    """For each call, how much likelier its choices are under `policy` than they were."""
    chances = [
        policy.probabilities(s, options)[options.index(action)] for s, action, options in log.decisions
    ]
    with np.errstate(divide="ignore"):
        ratios = np.log(np.array(chances))[log.decision] - np.log(log.probability)
    return np.exp(np.minimum(log.per_call(ratios), 100))


def running_policy(log: Log, known: Policy, known_name: str) -> tuple[Policy, str]:
    """The policy of the latest call. Unless it is the known one, its choices are read off the log."""
    name = log.labels[log.label[-1]].policy
    if name == known_name:
        return known, name
    own = log.take(log.where(policy=name))
    sums: dict[tuple[str, tuple[str, ...]], dict[str, float]] = {}
    visits, totals = np.bincount(own.decision), np.bincount(own.decision, own.probability)
    for (state, action, options), count, total in zip(own.decisions, visits, totals, strict=False):
        if count:
            sums.setdefault((state, options), {})[action] = total / count
    q: dict[str, dict[str, float]] = {}
    for (state, options), seen in sums.items():
        rest = max(0.0, 1 - sum(seen.values())) / max(1, len(options) - len(seen))
        q[state] = q.get(state, {}) | {action: round(seen.get(action, rest), 2) for action in options}
    return Policy(format=1, agent=known.agent, space=known.space, q=q), name


def estimate(rewards: Floats, weights: Floats, running_weights: Floats) -> Estimate:
    new, old = _Mean(rewards, weights), _Mean(rewards, running_weights)
    same = np.allclose(weights, running_weights, rtol=1e-3) and bool(weights.any())
    # Both means come from the same calls, and the noise that they share drops out of their difference.
    margin = Z * np.sqrt(((new.influence - old.influence) ** 2).sum() + new.padding + old.padding)
    shift, gain = new.centre - old.centre, new.mean - old.mean
    low = shift - margin - new.unseen * (new.centre - new.least) - old.unseen * (old.most - old.centre)
    high = shift + margin + new.unseen * (new.most - new.centre) + old.unseen * (old.centre - old.least)
    span = new.most - new.least
    interval = Interval(gain, float(max(-span, min(low, gain))), float(min(span, max(high, gain))))
    verdict: Literal["better", "worse", "same", "cannot tell"] = "cannot tell"
    if same:
        interval, verdict = Interval(0.0, 0.0, 0.0), "same"
    elif min(new.effective, old.effective) >= FEWEST_EFFECTIVE and interval.low * interval.high > 0:
        verdict = "better" if gain > 0 else "worse"
    return Estimate(new.interval(), old.interval(), interval, len(rewards), new.effective, verdict)


class _Mean:
    """A self-normalized weighted mean.

    A few heavy calls can carry it, and then the usual interval is far too narrow. So, as Agresti and Coull do
    for a share, the interval adds two imaginary heavy calls with the lowest reward and two with the highest.
    Weights average 1 when the logs cover all that the policy does. Any clear shortfall is the share of its
    calls that were never seen, and those could have had any reward.
    """

    def __init__(self, rewards: Floats, weights: Floats) -> None:
        self.least, self.most = float(rewards.min()), float(rewards.max())
        if {self.least, self.most} <= {0, 1}:
            self.least, self.most = 0.0, 1.0
        ends, total = np.array([self.least, self.most]), float(weights.sum())
        self.mean = float(weights @ rewards / total) if total else float(ends.mean())
        self.effective = total**2 / float(weights @ weights) if total else 0.0
        heavy = total / self.effective if total else 1.0
        padded = total + 4 * heavy
        self.centre = (self.mean * total + 2 * heavy * float(ends.sum())) / padded
        self.influence = weights * (rewards - self.centre) / padded
        self.padding = 2 * float(((heavy * (ends - self.centre) / padded) ** 2).sum())
        self.unseen = max(0.0, 1 - float(weights.mean() + Z * weights.std() / np.sqrt(len(weights))))

    def interval(self) -> Interval:
        margin = Z * float(np.sqrt(self.influence @ self.influence + self.padding))
        low = (1 - self.unseen) * (self.centre - margin) + self.unseen * self.least
        high = (1 - self.unseen) * (self.centre + margin) + self.unseen * self.most
        return Interval(self.mean, max(self.least, min(low, self.mean)), min(self.most, max(high, self.mean)))
