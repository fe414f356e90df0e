"""The papers' tables for any set of calls, and the estimate of a policy that did not make them."""

from dataclasses import dataclass

import numpy as np

from voice_agent.agent.load import Agent
from voice_agent.evaluation.baseline import baseline, chances
from voice_agent.evaluation.bounds import scale
from voice_agent.evaluation.log import Floats, Log, Mask
from voice_agent.evaluation.off_policy import Estimate, estimate
from voice_agent.evaluation.provenance import trained_on
from voice_agent.evaluation.rewards import Reward, rewarded
from voice_agent.evaluation.selection import for_agent
from voice_agent.evaluation.statistics import Interval, mean_interval, p_difference, two_way_anova
from voice_agent.simulation.episodes import Warn

PAPER_MEASURES = (
    "strong_completion",
    "weak_completion",
    "asr",
    "feedback",
    "user_satisfaction",
    "turns",
    "duration",
)
MOST_GROUPS = 40


@dataclass(frozen=True)
class Cell:
    calls: int
    mean: Interval
    p: float | None
    """The chance of a difference this large from the first policy, if there were none."""


@dataclass(frozen=True)
class Comparison:
    """The latest policies side by side, each at each rate of exploration."""

    by: str
    """What the rows are: `measure`, `task` or `caller`."""
    policies: list[str]
    rows: dict[str, list[Cell | None]]
    anova: dict[str, float | None]
    """For rows that are groups of calls: the p-values of the policy, the group and their interaction."""


def compare(log: Log, reward: Reward, once: bool = False) -> list[Comparison]:
    """Every measure by policy, then the reward by task and by kind of caller where the calls give those.

    `once` is for an experiment whose size was fixed beforehand. Otherwise the p-values allow for many looks.
    """
    policies = log.values("arm")[-MOST_GROUPS:]
    arms = [log.where(arm=policy) for policy in policies]
    rewards = reward.of(log)
    measures = {name: log.measures[name] for name in PAPER_MEASURES if name in log.measures} | log.measures
    rows = {
        name: _cells(name, values, arms, once) for name, values in ({reward.name: rewards} | measures).items()
    }
    tables = [Comparison("measure", policies, rows, {})]
    for by in ("task", "caller"):
        names = sorted(filter(None, log.values(by)))
        if 1 < len(names) <= MOST_GROUPS:
            groups = [log.where(**{by: name}) for name in names]
            rows = {
                n: _cells(reward.name, rewards, [arm & g for arm in arms], once)
                for n, g in zip(names, groups, strict=True)
            }
            known = np.any(groups, axis=0) & np.any(arms, axis=0) & ~np.isnan(rewards)
            if known.any():
                p = two_way_anova(
                    rewards[known], np.argmax(arms, axis=0)[known], np.argmax(groups, axis=0)[known], once
                )
                tables.append(
                    Comparison(by, policies, rows, dict(zip(("policy", by, "interaction"), p, strict=True)))
                )
    return tables


def _cells(measure: str, values: Floats, arms: list[Mask], once: bool) -> list[Cell | None]:
    samples = [values[arm & ~np.isnan(values)] for arm in arms]
    ends = scale(measure, values)

    def cell(sample: Floats) -> Cell:
        p = None if sample is samples[0] else p_difference(samples[0], sample, once)
        return Cell(len(sample), mean_interval(sample).within(*ends), p)

    return [cell(sample) if len(sample) else None for sample in samples]


def estimate_policy(
    log: Log, agent: Agent, reward: Reward, warn: Warn, in_use: Agent | None = None
) -> Estimate | None:
    """The value of the agent's policy, from the calls that did not train it. None if there are none."""
    log, _ = for_agent(log, agent, agent.policy.space, warn)
    log, rewards = rewarded(log, reward, warn)
    used = trained_on(agent.policy, log, agent.policy_name)
    if used is not None and used.any():
        warn(f"{used.sum():,} of {len(log):,} calls trained {agent.policy_name}, so they do not score it")
        if used.all():
            return None
        log, rewards = log.take(~used), rewards[~used]
    elif used is None and agent.policy.counts and "seed" not in (agent.policy.model_extra or {}):
        warn(f"{agent.policy_name} does not say which calls trained it; these must not be among them")
    taken = chances(log, agent.policy)
    own = log.where(policy=agent.policy_name) | log.made_by(taken)
    return estimate(log, rewards, taken, baseline(log, agent, in_use, own))
