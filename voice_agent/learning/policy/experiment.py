"""The NJFun experiment on simulated callers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voice_agent.agent.load import Agent, blank_policy, load_agent
from voice_agent.call.parallel import Workers
from voice_agent.evaluation.comparison import PAPER_MEASURES, Comparison, compare
from voice_agent.evaluation.log import Floats, Log
from voice_agent.evaluation.rewards import Reward
from voice_agent.evaluation.statistics import Interval, mean_interval
from voice_agent.evaluation.tabulating import gather
from voice_agent.learning.policy import strategies
from voice_agent.learning.policy.training import learn, simulated_prior
from voice_agent.simulation.batch import Setup, simulate
from voice_agent.simulation.conditions import Conditions, conditions_named
from voice_agent.simulation.episodes import Episode
from voice_agent.simulation.goals import Goal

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
ELSEWHERE = {
    "good": tuple(strategies.FIXED),
    "noisy": ("explore",),
    "confusions": ("explore",),
    "dstc2": ("explore",),
}
"""Other conditions, each with the policies that the default is set beside."""


@dataclass(frozen=True)
class Score:
    conditions: str
    policy: str
    space: str
    completion: Interval
    turns: float
    hang_ups: float


class CurvePoint(NamedTuple):
    calls: int
    completion: dict[str, Interval]
    """By learner: the mean over the runs, each with training calls of its own."""


@cache
def exploring() -> Agent:
    # No policy file is read, so that all can be made anew after the states have changed.
    agent = load_agent("njfun", policy=blank_policy("njfun", "paper"))
    return agent.with_policy(strategies.exploratory(agent), "explore")


def training_calls(conditions: Conditions, seed: int | str, calls: int = TRAINING_CALLS) -> list[Episode]:
    return list(simulate(exploring(), Setup(conditions, tasks=TASKS), calls, f"train {seed}"))


def learned(log: Log, learner: str) -> Agent:
    agent, (method, use_prior) = exploring(), LEARNERS[learner]
    choices, prior = log.choices(agent.manager, agent.name), simulated_prior(agent) if use_prior else None
    return agent.with_policy(learn(choices, COMPLETION.of(log), agent, COMPLETION, method, prior), learner)


def replicate(conditions: Conditions, seed: int) -> list[Comparison]:
    """The paper's design: train on 311 exploratory calls, then test each learned policy on 124.

    The prior is not used, since it was learned from these same simulated callers.
    """
    calls, names = training_calls(conditions, seed), ["value iteration", "advantage, no prior"]
    log = gather(calls, "training calls")
    for name in names:
        calls += simulate(learned(log, name), Setup(conditions, tasks=TASKS), TEST_CALLS, f"{name} {seed}")
    measures, *groups = compare(gather(calls, "the experiment"), COMPLETION, once=True)
    measures = replace(measures, rows={name: measures.rows[name] for name in PAPER_MEASURES})
    return [replace(table, policies=["explore", *names]) for table in (measures, *groups)]


def scores(folder: Path, conditions: str, calls: int, seed: int, workers: Workers) -> Iterator[Score]:
    """Each of NJFun's policies in `folder` on many calls, which shows what 124 cannot."""
    full = ["hand-written", "default"]
    names = ["explore", *strategies.FIXED, "value-iteration", "paper", *full]
    jobs = [(name, conditions, True) for name in names] + [(name, conditions, False) for name in full]
    for other, rivals in ELSEWHERE.items():
        jobs += [(name, other, True) for name in (*rivals, "default") if other != conditions]
    return workers.map(partial(_score, folder.resolve(), calls, seed), jobs)


def _score(folder: Path, calls: int, seed: int, job: tuple[str, str, bool]) -> Score:
    name, conditions, keypad = job
    agent = exploring().with_policy(folder / "njfun" / f"{name}.json")
    measures = _tested(agent, Setup(conditions_named(conditions), keypad=keypad, tasks=TASKS), calls, seed)
    completion, name = mean_interval(measures["strong_completion"]), name if keypad else f"{name}, keypad off"
    turns, hang_ups = measures["turns"].mean(), measures["hang_up"].mean()
    return Score(conditions, name, agent.policy.space, completion, turns, hang_ups)


def _tested(agent: Agent, setup: Setup, calls: int, seed: int | str) -> dict[str, Floats]:
    return gather(simulate(agent, setup, calls, f"test {seed}"), "test calls").measures


def learning_curve(conditions: Conditions, runs: int, seed: int, workers: Workers) -> Iterator[CurvePoint]:
    jobs = [(conditions, size, f"{seed} {size} {run}") for size in CURVE_SIZES for run in range(runs)]
    results = workers.map(_curve_run, jobs)
    for size in CURVE_SIZES:
        table = np.array([next(results) for _ in range(runs)])
        yield CurvePoint(size, dict(zip(LEARNERS, map(mean_interval, table.T), strict=True)))
    next(results, None)  # Lets the workers end.


def _curve_run(job: tuple[Conditions, int, str]) -> list[float]:
    conditions, size, seed = job
    log, setup = (
        gather(training_calls(conditions, seed, size), "training calls"),
        Setup(conditions, tasks=TASKS),
    )
    tests = (_tested(learned(log, name), setup, CURVE_TEST_CALLS, seed) for name in LEARNERS)
    return [float(measures["strong_completion"].mean()) for measures in tests]


def plot_curve(points: list[CurvePoint], levels: dict[str, float]) -> bytes:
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
