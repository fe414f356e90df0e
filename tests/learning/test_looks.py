"""An owner who looks at the figures every day."""

import numpy as np
import pytest

from benchmarks.learners import DAYS, alarms, by_p_value, by_trial
from tests.learning.calls import GREETING, agent, call
from voice_agent.evaluation.comparison import estimate_policy
from voice_agent.evaluation.statistics import two_way_anova
from voice_agent.evaluation.tabulating import gather
from voice_agent.evaluation.trial import Outcomes, judge_trial
from voice_agent.learning.policy.experiment import COMPLETION


def by_anova(old, new):
    arm = np.repeat([0, 1], [len(old), len(new)])
    return (two_way_anova(np.append(old, new), arm, np.arange(len(arm)) % 2)[0] or 1) < 0.05


@pytest.mark.parametrize(("test", "runs"), [(by_p_value, 100), (by_trial, 100), (by_anova, 40)])
@pytest.mark.parametrize(("chance", "a_day"), [(0.5, (15, 15)), (0.88, (27, 3))])
def test_identical_arms_seldom_seem_to_differ_in_thirty_daily_looks(test, runs, chance, a_day):
    assert alarms(test, (chance, chance), a_day, runs) <= 0.05


@pytest.mark.parametrize("test", [by_p_value, by_trial, by_anova])
def test_a_real_difference_is_found_within_the_month(test):
    assert alarms(test, (0.7, 0.85), (15, 15), 20) >= 0.9


def test_the_verdict_on_a_policy_that_is_no_better_holds_over_thirty_looks():
    rng, found = np.random.default_rng(1), 0
    for _ in range(20):
        calls = [
            call((GREETING, action), strong_completion=int(rng.random() < 0.7))
            for action in rng.choice(["GreetU", "GreetS"], 900).tolist()
        ]
        log = gather(calls, "calls")
        looks = (log.take(np.arange(900) < 30 * day) for day in DAYS)
        new, old = agent("user-confirm"), agent("system-confirm")
        found += any(
            estimate_policy(seen, new, COMPLETION, print, old).verdict != "cannot tell" for seen in looks
        )
    assert found <= 1


def test_a_larger_share_in_an_easy_week_earns_a_policy_nothing():
    hard, easy = (Outcomes(900, 450), Outcomes(100, 50)), (Outcomes(100, 90), Outcomes(900, 810))
    assert judge_trial([hard, easy]).gain.value == 0


def test_the_calls_that_are_said_to_be_needed_do_bring_a_verdict():
    def trial(calls):
        return judge_trial([(Outcomes(calls, round(0.7 * calls)), Outcomes(calls, round(0.78 * calls)))])

    each = 100 + trial(100).more_calls // 2
    assert (trial(round(0.7 * each)).verdict, trial(round(1.1 * each)).verdict) == ("cannot tell", "better")
