"""The learners and their intervals against exact values: `python -m benchmarks.learners`."""

import argparse
from collections.abc import Callable
from functools import partial
from random import Random

import numpy as np

from benchmarks.reference import POPULATIONS, Reference, random_population
from voice_agent.cli.reporting import print_table
from voice_agent.evaluation.comparison import estimate_policy
from voice_agent.evaluation.log import Floats
from voice_agent.evaluation.statistics import p_difference
from voice_agent.evaluation.tabulating import gather
from voice_agent.evaluation.trial import Outcomes, judge_trial
from voice_agent.learning.policy import strategies
from voice_agent.learning.policy.experiment import COMPLETION, LEARNERS, TRAINING_CALLS, exploring, learned
from voice_agent.learning.policy.training import train

PLENTY = 50_000
DAYS, ALARM_RUNS = range(1, 31), 1000
FIRST_SEED = 5_000
"""The learner's constants were chosen on other seeds. The drawn populations played no part in that."""
CASES = [
    *((target, [(calls, 1)]) for target in ("user-confirm", "user-noconfirm") for calls in (124, 311)),
    ("user-confirm", [(3000, 1)]),
    ("user-confirm", [(1000, 0.2)]),
    ("user-confirm", [(311, 0)]),
    ("user-noconfirm", [(1000, 0), (1000, 0.5)]),
    ("learned", [(311, 1)]),
    ("learned", [(3000, 1)]),
]
"""The policy to estimate, and how many calls were logged at each rate of exploration."""


def losses(reference: Reference, best: float, calls: int, seed: int) -> list[float]:
    """The completion that each learner gives up against the best policy."""
    log = gather(reference.calls(calls, Random(seed)), "calls")
    return [best - reference.value(learned(log, name).policy.probabilities) for name in LEARNERS]


def compare_learners(seeds: int) -> None:
    drawn = {f"drawn {n}": random_population(Random(FIRST_SEED + n)) for n in range(1, 7)}
    results = {}
    for name, people in (POPULATIONS | drawn).items():
        reference = Reference(people)
        best, random = reference.best(), reference.value(exploring().policy.probabilities)
        few = np.mean([losses(reference, best, TRAINING_CALLS, FIRST_SEED + s) for s in range(seeds)], axis=0)
        results[name] = 100 * np.array([random, best, *few, *losses(reference, best, PLENTY, FIRST_SEED)])
    results["mean"] = np.mean(list(results.values()), axis=0)
    rows = []
    for name, (*points, theirs, _, ours) in results.items():
        ratio = points[-1] / points[2]
        rows.append(
            (name, *(f"{value:.1f}" for value in points), f"{ratio:.2f}", f"{theirs:.1f} / {ours:.1f}")
        )
    losing = (f"loss: {name}" for name in LEARNERS)
    print_table(("callers", "exploratory", "best", *losing, "ratio", f"loss from {PLENTY:,} calls"), rows)


def coverage(runs: int) -> None:
    agent, reference = exploring(), Reference(POPULATIONS["typical"])
    running = strategies.fixed(agent, "mixed")
    rows = []
    for target, arms in CASES:
        results = []
        before = reference.value(partial(running.probabilities, explore=float(arms[-1][1] == 1)))
        for run in range(runs):
            rng = Random(2 * FIRST_SEED + run)
            calls = [
                call | {"explore": rate}
                for count, rate in arms
                for call in reference.calls(count, rng, partial(running.probabilities, explore=rate))
            ]
            if target == "learned":
                policy, report = train(calls, agent)
                found = report.estimate
            else:
                policy = strategies.fixed(agent, target)
                found = estimate_policy(gather(calls, "calls"), agent.with_policy(policy), COMPLETION, print)
            true, value, gain = reference.value(policy.probabilities), found.value, found.gain
            covered = value.low <= true <= value.high, gain.low <= true - before <= gain.high
            leans = [found.lean == way for way in ("gain", "loss")[:: 1 if true > before else -1]]
            results.append((*covered, found.verdict != "cannot tell", *leans, value.high - value.low))
        *shares, width = np.mean(results, axis=0)
        logged = ", then ".join(f"{count:,} at {rate:g}" for count, rate in arms)
        rows.append(
            (logged, target, str(len(results)), *(f"{share:.1%}" for share in shares), f"{width:.2f}")
        )
    shares = "value covered", "gain covered", "verdict", "leans rightly", "wrongly"
    print_table(("calls, at a rate of exploration", "policy", "runs", *shares, "width"), rows)


def by_p_value(old: Floats, new: Floats, once: bool = False) -> bool:
    p = p_difference(old, new, once)
    return p is not None and p < 0.05


def by_trial(old: Floats, new: Floats) -> bool:
    trial = judge_trial([(Outcomes(len(old), int(old.sum())), Outcomes(len(new), int(new.sum())))])
    return trial is not None and trial.verdict in ("better", "worse")


def alarms(
    test: Callable[[Floats, Floats], bool], chances: tuple[float, float], a_day: tuple[int, int], runs: int
) -> float:
    """The share of runs in which two arms seem to differ on at least one day."""
    rng, found = np.random.default_rng(1), 0
    for _ in range(runs):
        old, new = (
            (rng.random(len(DAYS) * n) < p).astype(float) for p, n in zip(chances, a_day, strict=True)
        )
        found += any(test(old[: day * a_day[0]], new[: day * a_day[1]]) for day in DAYS)
    return found / runs


def false_alarms(runs: int) -> None:
    tests = {"--once": partial(by_p_value, once=True), "evaluate": by_p_value, "Policies page": by_trial}
    rows = [
        (
            f"{chance:.0%}",
            str(a_day),
            *(f"{alarms(test, (chance, chance), a_day, runs):.1%}" for test in tests.values()),
        )
        for chance, a_day in ((0.5, (15, 15)), (0.88, (27, 3)))
    ]
    print_table(("both arms complete", "calls a day", *(f"false alarms: {name}" for name in tests)), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="Not needed by this benchmark.")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--runs", type=int, default=120, help="For each row of the coverage table.")
    options = parser.parse_args()
    if options.seeds:
        compare_learners(options.seeds)
    if options.runs:
        coverage(options.runs)
        false_alarms(ALARM_RUNS)


if __name__ == "__main__":
    main()
