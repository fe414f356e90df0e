"""The NJFun experiment on simulated callers, and the policies that ship."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voice_agent.agent.load import Agent, find_agent, load_agent, shipped_agents
from voice_agent.agent.spec import Spec
from voice_agent.call.parallel import Workers
from voice_agent.dialogue.policy import Policy
from voice_agent.files import SHIPPED, read_toml
from voice_agent.learning import strategies
from voice_agent.learning.batch import Setup, simulate
from voice_agent.learning.conditions import Conditions
from voice_agent.learning.evaluation import Comparison, compare
from voice_agent.learning.gathering import gather
from voice_agent.learning.goals import Goal
from voice_agent.learning.log import Log
from voice_agent.learning.practice import train_by_simulation
from voice_agent.learning.rewards import Reward
from voice_agent.learning.sources import in_space
from voice_agent.learning.statistics import Interval, mean_interval
from voice_agent.learning.training import Progress, learn, noted, simulated_prior

TRAINING_CALLS, TEST_CALLS = 311, 124
TASKS = tuple(
    Goal(activity, {"activity": activity, "location": location, "time": time})
    for activity, location, time in (
        ("museum", "Morristown", "afternoon"),
        ("cruise", "Cape May", "evening"),
        ("historic site", "Stanhope", "morning"),
        ("winery", "Lambertville", "morning"),
        ("theater", "Florham Park", "evening"),
        ("park", "Jersey City", "afternoon"),
    )
)
COMPLETION = Reward("strong_completion", {"strong_completion": 1.0})
LEARNERS = {
    "value iteration": ("value-iteration", False),
    "advantage, no prior": ("advantage", False),
    "advantage": ("advantage", True),
}
"""Each with its method, and whether it starts from the shipped prior."""
CURVE_SIZES = (50, 150, 311, 1000, 3000)
CURVE_TEST_CALLS = 1000
PRACTICE_CALLS = {"paper": 100_000, "full": 300_000, "other agents": 45_000}


@dataclass(frozen=True)
class Score:
    policy: str
    space: str
    completion: Interval
    turns: float
    hang_ups: float


class Point(NamedTuple):
    calls: int
    completion: dict[str, Interval]
    """By learner: the mean over the runs, each with training calls of its own."""


@cache
def _exploring() -> Agent:
    # No policy file is read, so that all can be made anew after the states have changed.
    agent = load_agent("njfun", policy=Policy(format=1, agent="njfun", space="paper", q={}))
    return agent.with_policy(strategies.exploratory(agent), "explore")


def _learned(log: Log) -> dict[str, Agent]:
    agent = _exploring()
    choices, prior = log.choices(agent.manager, agent.name), simulated_prior(agent)
    return {
        name: agent.with_policy(
            learn(choices, COMPLETION.of(log), agent, COMPLETION, method, prior if use_prior else None), name
        )
        for name, (method, use_prior) in LEARNERS.items()
    }


def replicate(conditions: Conditions, seed: int) -> list[Comparison]:
    """The paper's design: train on 311 exploratory calls, then test each learned policy on 124.

    The prior is not used, since it was learned from these same simulated callers.
    """
    setup = Setup(conditions, tasks=TASKS)
    training = list(simulate(_exploring(), setup, TRAINING_CALLS, f"train {seed}"))
    learned = _learned(gather(training, "training calls"))
    tests = (
        simulate(learned[name], setup, TEST_CALLS, f"{name} {seed}")
        for name in ("value iteration", "advantage, no prior")
    )
    return compare(gather(chain(training, *tests), "the experiment"), COMPLETION)


def score(agent: Agent, setup: Setup, calls: int, seed: int | str) -> Score:
    measures = gather(simulate(agent, setup, calls, f"test {seed}"), "test calls").measures
    name = agent.policy_name.rpartition("@")[0] + ", keypad off" * (not setup.keypad)
    completion = mean_interval(measures["strong_completion"])
    return Score(name, agent.policy.space, completion, measures["turns"].mean(), measures["hang_up"].mean())


def scores(conditions: Conditions, calls: int, seed: int, workers: Workers) -> Iterator[Score]:
    """Every shipped policy of NJFun on many calls, which shows what 124 cannot."""
    setup = Setup(conditions, tasks=TASKS)
    names = ["explore", *strategies.FIXED, "value-iteration", "paper", "hand-written", "default"]
    jobs = [(name, setup, calls, seed) for name in names]
    jobs += [(name, replace(setup, keypad=False), calls, seed) for name in names[-2:]]
    return workers.map(_score_shipped, jobs)


def _score_shipped(job: tuple[str, Setup, int, int]) -> Score:
    name, setup, calls, seed = job
    return score(
        _exploring().with_policy(SHIPPED / "policies" / "njfun" / f"{name}.json"), setup, calls, seed
    )


def learning_curve(conditions: Conditions, runs: int, seed: int, workers: Workers) -> Iterator[Point]:
    jobs = [(conditions, size, f"{seed} {size} {run}") for size in CURVE_SIZES for run in range(runs)]
    results = workers.map(_curve_run, jobs)
    for size in CURVE_SIZES:
        table = np.array([next(results) for _ in range(runs)])
        yield Point(size, dict(zip(LEARNERS, map(mean_interval, table.T), strict=True)))
    next(results, None)  # Lets the workers end.


def _curve_run(job: tuple[Conditions, int, str]) -> list[float]:
    conditions, size, seed = job
    setup = Setup(conditions, tasks=TASKS)
    learned = _learned(gather(simulate(_exploring(), setup, size, f"curve {seed}"), "training calls"))
    return [score(agent, setup, CURVE_TEST_CALLS, seed).completion.value for agent in learned.values()]


def shipped_policies(conditions: Conditions, seed: int, progress: Progress) -> Iterator[tuple[Path, Policy]]:
    """Each with its place in the policies folder. None of them depends on a policy that was there before."""
    explorer = _exploring()
    yield Path("njfun", "explore.json"), explorer.policy
    for name in strategies.FIXED:
        yield Path("njfun", f"{name}.json"), strategies.fixed(explorer, name)
    yield Path("njfun", "hand-written.json"), strategies.hand_written(explorer)

    log = gather(
        simulate(explorer, Setup(conditions, tasks=TASKS), TRAINING_CALLS, f"train {seed}"), "training calls"
    )
    policy = learn(
        log.choices(explorer.manager, "njfun"), COMPLETION.of(log), explorer, COMPLETION, "vi", None
    )
    data = {"source": "simulation", "calls": TRAINING_CALLS}
    yield Path("njfun", "value-iteration.json"), noted(policy, data=data, seed=seed)

    for name, line in (("paper", "hard"), ("prior", "varied")):
        policy = train_by_simulation(
            explorer, seed, calls=PRACTICE_CALLS["paper"], conditions=line, reward=COMPLETION.name,
            use_prior=False, progress=progress,
        )  # fmt: skip
        yield Path("njfun", f"{name}.json"), policy
    calls = PRACTICE_CALLS["full"]
    default = train_by_simulation(
        in_space(explorer, "full"), seed, calls=calls, use_prior=False, progress=progress
    )
    yield Path("njfun", "default.json"), default
    for name in shipped_agents():
        if name != "njfun" and read_toml(find_agent(name), Spec).manager == "form":
            agent, calls = load_agent(name, policy=noted(default, agent=name)), PRACTICE_CALLS["other agents"]
            yield Path(name, "default.json"), train_by_simulation(agent, seed, calls=calls, progress=progress)


def plot_curve(points: list[Point], levels: dict[str, float]) -> bytes:
    """A PNG image. `levels` are drawn as flat lines."""
    from io import BytesIO

    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes, sizes = figure.subplots(), [point.calls for point in points]
    for name in LEARNERS:
        value, low, high = 100 * np.array([point.completion[name] for point in points]).T
        axes.plot(sizes, value, marker="o", label=name)
        axes.fill_between(sizes, low, high, alpha=0.15)
    for name, level in levels.items():
        axes.axhline(100 * level, color="grey", linestyle=":")
        axes.annotate(name, (sizes[-1], 100 * level), ha="right", va="bottom", color="grey")
    axes.set(xscale="log", xlabel="Exploratory training calls (simulated)", ylabel="Tasks completed, %")
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    axes.legend(loc="best")
    figure.savefig(image := BytesIO(), format="png", dpi=110)
    return image.getvalue()
