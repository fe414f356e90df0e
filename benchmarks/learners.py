"""The learners and their intervals against exact values: `python -m benchmarks.learners`."""

import argparse
from functools import cache
from random import Random

import numpy as np

from benchmarks.reference import POPULATIONS, Reference, random_population
from voice_agent.agent.load import load_agent
from voice_agent.cli.reporting import print_table
from voice_agent.dialogue.policy import Policy
from voice_agent.learning import strategies
from voice_agent.learning.evaluation import estimate_policy
from voice_agent.learning.experiment import COMPLETION, LEARNERS, TRAINING_CALLS
from voice_agent.learning.gathering import gather
from voice_agent.learning.training import learn, simulated_prior, train

PLENTY = 50_000
FIRST_SEED = 5_000
"""The learner's constants were chosen on other seeds. The drawn populations played no part in that."""


@cache
def njfun():
    return load_agent("njfun", space="paper")


def losses(reference: Reference, best: float, calls: int, seed: int) -> list[float]:
    """The completion that each learner gives up against the best policy."""
    agent = njfun()
    log = gather(reference.calls(calls, Random(seed)), "calls").choices(agent.manager, "njfun")
    prior = simulated_prior(agent)
    policies = (
        learn(log, COMPLETION.of(log), agent, COMPLETION, method, prior if use_prior else None)
        for method, use_prior in LEARNERS.values()
    )
    return [best - reference.value(policy.probabilities) for policy in policies]


def compare_learners(seeds: int) -> None:
    drawn = {f"drawn {n}": random_population(Random(FIRST_SEED + n)) for n in range(1, 7)}
    rows = []
    for name, people in (POPULATIONS | drawn).items():
        reference = Reference(people)
        best, exploring = reference.best(), reference.value(strategies.exploratory(njfun()).probabilities)
        few = np.mean([losses(reference, best, TRAINING_CALLS, FIRST_SEED + s) for s in range(seeds)], axis=0)
        many = losses(reference, best, PLENTY, FIRST_SEED)
        points = [f"{100 * value:.1f}" for value in (exploring, best, *few)]
        rows.append((name, *points, f"{few[-1] / few[0]:.2f}", f"{100 * many[0]:.1f} / {100 * many[-1]:.1f}"))
    losing = (f"loss: {name}" for name in LEARNERS)
    print_table(("callers", "exploratory", "best", *losing, "ratio", f"loss from {PLENTY:,} calls"), rows)


def coverage(runs: int) -> None:
    agent, reference = njfun(), Reference(POPULATIONS["typical"])
    fixed = {name: strategies.fixed(agent, name) for name in strategies.FIXED}

    def exploring(policy: Policy, rate: float):
        return lambda state, options: policy.probabilities(state, options, rate)

    cases = [
        ("mixed", 1.0, target, calls) for target in ("user-confirm", "user-noconfirm") for calls in (124, 311)
    ]
    cases += [("mixed", 1.0, "user-confirm", 3000), ("mixed", 0.2, "user-confirm", 1000)]
    cases += [
        ("mixed", 0.0, "user-confirm", 311),
        ("mixed", 1.0, "learned", 311),
        ("mixed", 1.0, "learned", 3000),
    ]
    rows = []
    for running, rate, target, calls in cases:
        results = []
        before = reference.value(exploring(fixed[running], float(rate == 1)))
        for run in range(runs // 4 if target == "learned" else runs):
            log = gather(
                reference.calls(calls, Random(FIRST_SEED + run), exploring(fixed[running], rate)), "calls"
            )
            if target == "learned":
                policy, report = train(log, agent)
                found = report.estimate
            else:
                policy = fixed[target]
                found = estimate_policy(log, agent.with_policy(policy), COMPLETION, print)
            true, value, gain = reference.value(policy.probabilities), found.value, found.gain
            covered = value.low <= true <= value.high, gain.low <= true - before <= gain.high
            leans = [found.lean == way for way in ("gain", "loss")[:: 1 if true > before else -1]]
            results.append((*covered, found.verdict != "cannot tell", *leans, value.high - value.low))
        *shares, width = np.mean(results, axis=0)
        cells = (f"{share:.1%}" for share in shares)
        rows.append((f"{rate:g}", target, f"{calls:,}", str(len(results)), *cells, f"{width:.2f}"))
    header = (
        "explore",
        "policy",
        "calls",
        "runs",
        "value covered",
        "gain covered",
        "verdict",
        "leans rightly",
        "wrongly",
        "width",
    )
    print_table(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="Not needed by this benchmark.")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--runs", type=int, default=400, help="For each row of the coverage table.")
    options = parser.parse_args()
    if options.seeds:
        compare_learners(options.seeds)
    if options.runs:
        coverage(options.runs)


if __name__ == "__main__":
    main()
