"""What a policy would have earned, estimated from the calls of another by importance weights."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from voice_agent.dialogue.policy import Policy
from voice_agent.learning.log import Floats, Log
from voice_agent.learning.statistics import Interval, Z, mean_interval

FEWEST_EFFECTIVE = 5
"""With fewer effective calls than this, no verdict is given."""
FEWEST_TO_LEAN = 30

Verdict: TypeAlias = Literal["better", "worse", "same", "cannot tell"]


@dataclass(frozen=True)
class Estimate:
    value: Interval
    running: Interval
    """The value of the policy that was running, without its exploration."""
    gain: Interval
    verdict: Verdict
    calls: int
    effective: float
    """How many calls made by the policy itself would tell as much."""
    lean: Literal["gain", "loss"] | None
    """What moving a little towards the policy would bring. It takes far fewer calls to show than `gain`."""

    @property
    def thin(self) -> bool:
        """So few calls count that `value` is good only for its bounds."""
        return self.effective < FEWEST_EFFECTIVE

    def __str__(self) -> str:
        if self.verdict == "same":
            return "This policy makes the same choices in these calls as the one that was running."
        if self.verdict != "cannot tell":
            return f"This policy is {self.verdict} than the one that was running: {_gain(self.gain)}."
        few = f"too few of the {self.calls:,} calls went as it would have chosen"
        reason = few if self.thin else _gain(self.gain)
        text = f"The logs cannot tell whether this policy beats the one that was running: {reason}."
        if self.lean:
            text += f" Taken one at a time, its choices point to a {self.lean}."
        return text + " Log more calls with --explore, or try it on a share of calls."


def _gain(gain: Interval) -> str:
    return f"the gain is {gain.value:+.3f} (95% interval {gain.low:+.3f} to {gain.high:+.3f})"


def choice_ratios(log: Log, policy: Policy) -> Floats:
    """For each step, how much likelier its action is under `policy` than it was."""
    chances = [policy.probabilities(s, options)[options.index(a)] for s, a, options in log.decisions]
    return np.asarray(np.array(chances)[log.decision] / log.probability, float)


def running_policy(log: Log, known: Policy, known_name: str) -> tuple[Policy, str]:
    """The policy of the latest call. Unless it is the known one, its choices are read off the log."""
    name = log.labels[log.label[-1]].policy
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
    # Where every choice was made at random, the table that was loaded never had a say.
    if name == known_name and any(len(set(row.values())) > 1 for row in q.values()):
        return known, name
    return Policy(format=1, agent=known.agent, space=known.space, q=q), name


def estimate(log: Log, rewards: Floats, ratios: Floats, running_ratios: Floats) -> Estimate:
    """The ratios are those of `choice_ratios`, for the new policy and for the running one."""
    with np.errstate(divide="ignore"):
        new, old = (
            _Mean(rewards, np.exp(np.minimum(log.per_call(np.log(each)), 100)))
            for each in (ratios, running_ratios)
        )
    # Both means come from the same calls, and the noise that they share drops out of their difference.
    margin = Z * np.sqrt(((new.influence - old.influence) ** 2).sum() + new.padding + old.padding)
    shift, change = new.centre - old.centre, new.mean - old.mean
    low = shift - margin - new.unseen * (new.centre - new.least) - old.unseen * (old.most - old.centre)
    high = shift + margin + new.unseen * (new.most - new.centre) + old.unseen * (old.centre - old.least)
    span = new.most - new.least
    gain = Interval(change, float(max(-span, min(low, change))), float(min(span, max(high, change))))
    verdict: Verdict = "cannot tell"
    if len(ratios) and np.allclose(ratios, running_ratios, rtol=1e-3):
        gain, verdict = Interval(0.0, 0.0, 0.0), "same"
    elif min(new.effective, old.effective) >= FEWEST_EFFECTIVE and gain.low * gain.high > 0:
        verdict = "better" if change > 0 else "worse"
    lean = _lean(log, rewards, ratios - running_ratios)
    return Estimate(new.interval(), old.interval(), gain, verdict, len(log), new.effective, lean)


def _lean(log: Log, rewards: Floats, shifts: Floats) -> Literal["gain", "loss"] | None:
    """Weights each step by its own ratio, not by its whole call's, and tests the sum against zero."""
    totals = log.per_call(shifts)
    untried = abs(totals.sum()) > 3 * np.sqrt(totals @ totals) or shifts[log.probability == 1].any()
    if untried or np.count_nonzero(totals) < FEWEST_TO_LEAN:
        return None
    slope = mean_interval(totals * (rewards - rewards.mean()))
    return "gain" if slope.low > 0 else "loss" if slope.high < 0 else None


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
        heavy = float((weights**3).sum() / (weights @ weights)) if total else 1.0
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
