"""From logged calls to a policy file, with an honest estimate of what it would gain."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from voice_agent.agent.load import Agent
from voice_agent.dialogue.policy import Policy
from voice_agent.dialogue.spaces.paper import THRESHOLDS
from voice_agent.errors import InputError
from voice_agent.evaluation import provenance
from voice_agent.evaluation.baseline import Baseline, baseline, chances
from voice_agent.evaluation.log import Floats, Log
from voice_agent.evaluation.off_policy import Estimate, estimate
from voice_agent.evaluation.rewards import Reward, reward_named, rewarded
from voice_agent.evaluation.selection import for_agent
from voice_agent.evaluation.tabulating import gather
from voice_agent.files import SHIPPED, read_json, write_atomic
from voice_agent.learning.policy.advantage import advantage_learning
from voice_agent.learning.policy.value_iteration import QTable, value_iteration
from voice_agent.simulation.episodes import Episode, Warn

Progress: TypeAlias = Callable[[str, float], None]
"""Given what is being done, and the share of the work that is finished."""

METHODS = ("advantage", "value-iteration")
"""The default first."""
FOLDS = 5
ONE_FOLD_FROM = 100_000
"""With this many calls, the estimate from one fold is tight enough."""
PRIORS = {"full": "default.json", "paper": "prior.json"}
"""Among NJFun's policies, the one that was learned by simulation in each space."""


class Difference(NamedTuple):
    state: str
    words: str
    visits: int
    before: str
    after: str


@dataclass(frozen=True)
class Report:
    calls: int
    reward: str
    running: str
    """The name of the policy that it is compared with, if that has one."""
    estimate: Estimate
    """Each call is scored by a policy that was trained without it."""
    differences: list[Difference]
    """The most visited first."""
    warnings: list[str]
    counts_calls: bool
    """As `Reward.counts_calls`."""


def train(
    calls: Log | Iterable[Episode],
    agent: Agent,
    *,
    reward: str | None = None,
    method: str = METHODS[0],
    space: str | None = None,
    in_use: Agent | None = None,
    use_prior: bool = True,
    seed: int = 0,
    progress: Progress = lambda doing, share: None,
) -> tuple[Policy, Report]:
    """Without a policy that is known to be `in_use`, the new one is compared with what made the calls."""
    warnings: list[str] = []
    progress("Reading the calls", 0)
    log = calls if isinstance(calls, Log) else gather(calls, "the stored calls")
    if in_use and in_use.policy.space in log.values("space"):
        space = space or in_use.policy.space
    log, agent = for_agent(log, agent, space, warnings.append)
    aim = reward_named(reward, log)
    log, rewards = rewarded(log, aim, warnings.append)
    _check(log, rewards, aim, agent, warnings.append)
    counts_calls = aim.counts_calls(log)
    log = replace(log, measures={})  # Each fold would copy them.
    prior = simulated_prior(agent) if use_prior else None
    old = baseline(log, agent, in_use)

    folds = np.random.default_rng(seed).permutation(len(log)) % FOLDS
    scored = folds < (1 if len(log) >= ONE_FOLD_FROM else FOLDS)
    taken = np.zeros(len(log.call))
    for fold in np.unique(folds[scored]):
        progress("Estimating the gain on held-out calls", (fold + 1) / (FOLDS + 2))
        held = folds == fold
        partial = learn(log.take(~held), rewards[~held], agent, aim, method, prior, old)
        taken[held[log.call]] = chances(log.take(held), partial)
    gain = estimate(log.take(scored), rewards[scored], taken[scored[log.call]], old)

    progress("Training on all the calls", (FOLDS + 1) / (FOLDS + 2))
    policy = noted(
        learn(log, rewards, agent, aim, method, prior, old),
        data={"source": log.source, "calls": len(log)},
        seed=seed,
        expected=gain.value._asdict(),
        **{provenance.KEY: provenance.fingerprints(log)},
    )
    progress("Done", 1)
    changes = differences(log, agent, old, policy)
    return policy, Report(len(log), aim.formula, old.name, gain, changes, warnings, counts_calls)


def learn(
    log: Log,
    rewards: Floats,
    agent: Agent,
    reward: Reward,
    method: str,
    prior: Policy | None,
    old: Baseline | None = None,
) -> Policy:
    """`log` holds only choices, as `Log.choices` gives."""
    method = method_named(method)
    notes: dict[str, Any] = {"method": method, "reward": reward.formula}
    if not len(log.decision):
        q: QTable = {}
    elif method == "value-iteration":
        q = value_iteration(log, rewards)
    else:
        start = _standardized(prior) if prior else {}
        states, keep = agent.manager.choice_states(), old.best if old else None
        q = advantage_learning(log, rewards, states, start, reward.seeks_success, keep)
        notes |= {"prior": prior and prior.digest, "deviation": round(float(rewards.std()), 6)}
    space = agent.policy.space
    thresholds = agent.policy.thresholds or (THRESHOLDS if space == "paper" else None)
    return Policy(
        format=1, agent=agent.name, space=space, q=q, thresholds=thresholds, counts=log.counts, **notes
    )


def method_named(name: str) -> str:
    method = "value-iteration" if name == "vi" else name.replace("_", "-")
    if method not in METHODS:
        raise InputError(f"--method: {name} is not one of {', '.join(METHODS)}")
    return method


def simulated_prior(agent: Agent) -> Policy | None:
    """The agent's own policy if simulation made it, or else the shipped one for its space.

    One that was trained on logs will not do: its calls may be among those that are held out.
    """
    notes = agent.policy.model_extra or {}
    if "deviation" in notes and provenance.KEY not in notes:
        return agent.policy
    name = PRIORS.get(agent.policy.space)
    return read_json(SHIPPED / "policies" / "njfun" / name, Policy) if name else None


def _standardized(prior: Policy) -> QTable:
    deviation = (prior.model_extra or {}).get("deviation")
    if not (isinstance(deviation, float) and deviation > 0):
        return {}
    return {state: {action: q / deviation for action, q in row.items()} for state, row in prior.q.items()}


def _check(log: Log, rewards: Floats, reward: Reward, agent: Agent, warn: Warn) -> None:
    if np.ptp(rewards) == 0:
        raise InputError(
            f"{log.source}: the reward {reward.name} is constant ({rewards[0]:g} in every call), "
            "so there is nothing to learn; name another with --reward, or log more calls"
        )
    if not len(log.decision):
        raise InputError(f"{log.source}: no call has a step with a choice; check --agent and --space")
    if (log.probability == 1).all():
        warn("no choice was made at random, so these calls say little about other policies; use --explore")
    if reward.overlooks_errors(log) and not agent.spec.acts:
        warn(
            f"the reward {reward.name} counts a wrong result as a success, so it teaches the agent not to "
            "confirm; mark calls in the console, give --outcomes, or ask callers for feedback"
        )


def differences(log: Log, agent: Agent, old: Baseline, new: Policy) -> list[Difference]:
    """The states of the log in which two policies choose differently."""

    def words(actions: tuple[str, ...], options: tuple[str, ...]) -> str:
        if len(actions) == len(options):
            return "choose at random"
        return " or ".join(f"{agent.manager.describe_action(action)} ({action})" for action in actions)

    offers = {state: options for state, _, options in sorted(log.decisions, key=lambda d: len(d.options))}
    found = []
    for state, row in log.counts.items():
        options = offers[state]
        before, after = old.best(state, options), new.best(state, options)
        if before and before != after:
            texts = words(before, options), words(after, options)
            found.append(Difference(state, agent.manager.describe(state), sum(row.values()), *texts))
    return sorted(found, key=lambda difference: -difference.visits)


def noted(policy: Policy, **notes: Any) -> Policy:
    return Policy(**(policy.model_dump() | notes))


def write_policy(path: Path, policy: Policy) -> None:
    """The notes first, and a line for each state, so that the file can be read and its changes reviewed."""
    fields = policy.model_dump(mode="json")
    lines = []
    for key in sorted(fields, key=lambda key: (key == provenance.KEY, key == "counts", key == "q")):
        text = json.dumps(fields[key])
        if key in ("q", "counts") and fields[key]:
            rows = (f"    {json.dumps(state)}: {json.dumps(row)}" for state, row in fields[key].items())
            text = "{\n" + ",\n".join(rows) + "\n  }"
        lines.append(f'  "{key}": {text}')
    write_atomic(path, "{\n" + ",\n".join(lines) + "\n}\n")
