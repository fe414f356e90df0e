"""`serve --improve` on a small line, day by day, with simulated callers: `python -m benchmarks.improving`."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from random import Random
from typing import Protocol

import numpy as np

from benchmarks.reference import Reference, random_population
from voice_agent.agent.load import Agent, load_agent
from voice_agent.cli.reporting import print_table
from voice_agent.evaluation import success_signs
from voice_agent.evaluation.tabulating import Gatherer
from voice_agent.learning.policy import improvement
from voice_agent.learning.policy.practice import train_by_simulation
from voice_agent.simulation.batch import Setup, simulate
from voice_agent.simulation.conditions import CONDITIONS, Conditions
from voice_agent.simulation.episodes import Episode

DAYS, CALLS_A_DAY = 90, 30
SHOWN_DAYS = (15, 30, 60, 90)
LEAST_GAP, POPULATIONS = 0.05, 6
FIRST_SEED = 7_000
"""The loop's constants were chosen on the populations of other seeds."""
PRACTICE_CALLS, TEST_CALLS = 15_000, 4_000
VISIBLE = ("completed", "feedback", "hang_up", "turns")
CALLERS = {
    "hard": CONDITIONS["hard"],
    "half of keys wrong": replace(CONDITIONS["hard"], wrong_key=0.5),
    "patient, dstc2": replace(CONDITIONS["dstc2"], hang_up=0),
}


class World(Protocol):
    shipped: Agent
    best: float

    def calls(self, agent: Agent, count: int, seed: str) -> Iterable[Episode]: ...

    def value(self, agent: Agent, explore: float = 0.0) -> float: ...


class Exact:
    """The paper's space, where a policy's value and the best policy are known exactly."""

    def __init__(self, seed: int) -> None:
        self.reference, self.shipped = Reference(random_population(Random(seed))), _shipped("paper")
        self.best = self.reference.best()

    def calls(self, agent: Agent, count: int, seed: str) -> Iterable[Episode]:
        chances = partial(agent.policy.probabilities, explore=improvement.EXPLORE)
        return self.reference.calls(count, Random(seed), chances)

    def value(self, agent: Agent, explore: float = 0.0) -> float:
        return self.reference.value(partial(agent.policy.probabilities, explore=explore))


class Simulated:
    """The full space, with the product's own callers. The loop sees only what a real call would show."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions, self.shipped = conditions, _shipped("default")
        trained = train_by_simulation(
            self.shipped, calls=PRACTICE_CALLS, conditions=conditions, reward="strong_completion"
        )
        self.best = self.value(self.shipped.with_policy(trained))

    def calls(self, agent: Agent, count: int, seed: str) -> Iterable[Episode]:
        for call in simulate(agent, Setup(self.conditions, improvement.EXPLORE), count, seed):
            seen = {name: value for name, value in call["measures"].items() if name in VISIBLE}
            yield {"steps": call["steps"], "measures": seen}

    def value(self, agent: Agent, explore: float = 0.0) -> float:
        calls = simulate(agent, Setup(self.conditions, explore), TEST_CALLS, "test")
        return float(np.mean([call["measures"]["strong_completion"] for call in calls]))


@cache
def _shipped(name: str) -> Agent:
    return load_agent("njfun", policy=name)


def exact_worlds(first_seed: int, short: bool = True) -> Iterator[Exact]:
    """Drawn populations for which the shipped policy is well `short` of the best, or else close to it."""
    found = 0
    for seed in range(first_seed, first_seed + 1000):
        world = Exact(seed)
        gap = world.best - world.value(world.shipped)
        if gap >= LEAST_GAP if short else gap < LEAST_GAP / 2:
            yield world
            if (found := found + 1) == POPULATIONS:
                return


def run(world: World, seed: str) -> Iterator[tuple[Agent, Agent | None]]:
    """The policy in use and the one on trial, at the end of each day."""
    in_use, candidate, fresh = world.shipped, None, 0
    gatherer, rng = Gatherer("calls"), Random(seed)
    for day in range(DAYS):
        tried = sum(rng.random() < improvement.SHARE for _ in range(CALLS_A_DAY)) if candidate else 0
        for arm, count in ((in_use, CALLS_A_DAY - tried), (candidate, tried)):
            for call in world.calls(arm, count, f"{seed} {day} {arm is in_use}") if arm else ():
                call["measures"]["success"] = success_signs.success(call["measures"])
                gatherer.add([call | {"policy": arm.policy_name, "explore": improvement.EXPLORE}])
        fresh += CALLS_A_DAY
        if step := improvement.review(gatherer.log(), fresh, world.shipped, in_use, candidate, lambda _: {}):
            in_use = step.candidate if step.action == "promote" else in_use
            candidate, fresh = step.candidate if step.action == "try" else None, 0
        yield in_use, candidate


def exact_row(name: str, worlds: Iterable[Exact], runs: int) -> list[str]:
    results = []
    for number, world in enumerate(worlds):
        start = world.value(world.shipped)
        for seed in range(runs):
            days = list(run(world, f"{name} {number} {seed}"))
            curve = [world.value(days[day - 1][0]) for day in SHOWN_DAYS]
            served = np.mean(
                [world.value(arm or day[0], improvement.EXPLORE) for day in days[::5] for arm in day]
            )
            closed = (curve[-1] - start) / (world.best - start)
            results.append((start, *curve, world.best, served, closed, curve[-1] < start - 0.01))
    return [name, str(len(results)), *(f"{100 * mean:.1f}" for mean in np.mean(results, axis=0))]


def simulated_row(name: str, runs: int) -> list[str]:
    world = Simulated(CALLERS[name])
    ends = [world.value(list(run(world, f"{name} {seed}"))[-1][0]) for seed in range(runs)]
    start, exploring = (world.value(world.shipped, rate) for rate in (0, improvement.EXPLORE))
    return [
        name,
        *(f"{100 * value:.1f}" for value in (start, exploring, np.mean(ends), min(ends), world.best)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="Not needed by this benchmark.")
    parser.add_argument("--runs", type=int, default=10, help="For each population with exact values.")
    parser.add_argument("--full-runs", type=int, default=4, help="For each one in the full space.")
    options = parser.parse_args()
    print(
        "Tasks completed in 100, by the policy in use. Served is by all calls, with exploration and trials.\n"
    )
    if options.runs:
        days = (f"day {day}" for day in (0, *SHOWN_DAYS))
        groups = {"5 points short or more": True, "within 2.5 points": False}
        print_table(
            ("shipped policy", "runs", *days, "best", "served", "gap closed, %", "a point worse, %"),
            [
                exact_row(name, exact_worlds(FIRST_SEED, short), options.runs)
                for name, short in groups.items()
            ],
        )
    if options.full_runs:
        print_table(
            ("callers", "day 0", "exploring", f"day {DAYS}", "worst run", "long training"),
            [simulated_row(name, options.full_runs) for name in CALLERS],
        )


if __name__ == "__main__":
    main()
