from random import Random

import numpy as np
import pytest
from scipy import stats

from tests.learning.calls import GREETING, HEARD, agent, bare_calls, call, reference
from voice_agent.evaluation.comparison import compare, estimate_policy
from voice_agent.evaluation.provenance import trained_on
from voice_agent.evaluation.statistics import mean_interval, p_difference, two_way_anova
from voice_agent.evaluation.tabulating import gather
from voice_agent.learning.policy.experiment import COMPLETION
from voice_agent.learning.policy.training import noted, train


def estimated(calls, policy):
    return estimate_policy(gather(calls, "calls"), policy, COMPLETION, lambda warning: None)


def exploring(name, rate):
    return lambda state, options: agent(name).policy.probabilities(state, options, rate)


def arm(name, rate, count, seed):
    calls = bare_calls(count, seed, chances=exploring(name, rate))
    return [each | {"policy": name, "explore": rate} for each in calls]


def completion(calls):
    return np.mean([each["measures"]["strong_completion"] for each in calls])


@pytest.mark.parametrize(
    ("target", "rate"), [("user-confirm", 1), ("user-noconfirm", 1), ("user-confirm", 0.3)]
)
def test_intervals_cover_the_true_value(target, rate):
    true = reference().value(agent(target).policy.probabilities)
    runs = [
        estimated(bare_calls(311, seed, chances=exploring("mixed", rate)), agent(target))
        for seed in range(100)
    ]
    assert np.mean([run.value.low <= true <= run.value.high for run in runs]) >= 0.93
    assert np.mean([run.value.value for run in runs]) == pytest.approx(true, abs=0.06)


def test_intervals_are_half_as_wide_as_those_of_plain_importance_weights():
    widths = [np.ptp(estimated(bare_calls(311, seed), agent("user-confirm")).value[1:]) for seed in range(20)]
    assert np.mean(widths) < 0.66 / 2


def test_two_policies_that_seldom_differ_are_known_to_be_close_though_neither_is_known_well():
    old, rare = agent("mixed"), "1 2 4 0 1 0 1"
    new = old.with_policy(noted(old.policy, q=old.policy.q | {rare: {"ReAsk2M": 1.0}}))
    found = estimate_policy(gather(bare_calls(311, 1), "calls"), new, COMPLETION, print, old)
    gain = reference().value(new.policy.probabilities) - reference().value(old.policy.probabilities)
    assert found.gain.low < gain < found.gain.high and np.ptp(found.gain[1:]) < np.ptp(found.value[1:]) / 3


def test_with_many_calls_the_estimate_finds_a_reward_that_needs_all_three_choices_together():
    rng, wanted = Random(1), {GREETING: "GreetU", HEARD: "ExpConf1", "1 2 1 1 0 0 1": "ExpConf2"}
    calls = []
    for _ in range(20_000):
        steps = [(state, rng.choice(agent().manager.actions(state))) for state in wanted]
        calls.append(call(*steps, strong_completion=int(dict(steps) == wanted)))
    assert estimated(calls, agent("user-confirm")).value.high > 0.97


def test_enough_calls_tell_better_from_worse():
    calls = bare_calls(20_000, 1)
    better, worse = estimated(calls, agent("mixed")), estimated(calls, agent("user-noconfirm"))
    assert (better.verdict, better.lean, worse.verdict, worse.lean) == ("better", "gain", "worse", "loss")
    assert better.value.high - better.value.low < 0.12


def test_logs_that_never_tried_what_a_policy_does_cannot_tell():
    found = estimated(bare_calls(2000, 1, chances=exploring("user-noconfirm", 0)), agent("user-confirm"))
    assert (found.verdict, found.lean) == ("cannot tell", None) and "cannot tell" in str(found)
    assert found.value.high - found.value.low > 0.9


def test_two_policies_that_shared_the_calls_are_each_judged_by_their_own():
    first, second = arm("user-noconfirm", 0, 500, 1), arm("mixed", 0, 500, 2)
    found = estimated(first + second, agent("user-noconfirm"))
    assert (found.value.value, found.running.value) == pytest.approx((completion(first), completion(second)))
    assert found.verdict == "worse" and found.value.high - found.value.low < 0.1


def test_calls_from_before_exploration_began_neither_sway_nor_blur_the_estimate():
    before, explored = arm("mixed", 0, 4000, 1), arm("mixed", 0.5, 3000, 2)
    alone, after = (estimated(calls, agent("user-noconfirm")) for calls in (explored, before + explored))
    assert after.gain == pytest.approx(alone.gain) and (after.verdict, after.lean) == ("worse", "loss")


def test_the_running_policy_is_read_off_the_log_for_each_set_of_options():
    state, wide, narrow = "1 0 0 0 0 1 0", ("AskM", "AskS", "AskU"), ("AskM", "AskS")
    steps = [("AskU", wide, 0.8, 1)] * 8 + [("AskM", wide, 0.1, 0), ("AskS", wide, 0.1, 0)]
    steps += [("AskS", narrow, 0.85, 1)] * 17 + [("AskM", narrow, 0.15, 0)] * 3
    calls = [
        call(strong_completion=done)
        | {"steps": [{"state": state, "action": action, "options": options, "probability": chance}]}
        for action, options, chance, done in steps
    ]
    assert estimated(calls, agent("default")).running.value == pytest.approx(1, abs=0.05)


def test_a_policy_gets_no_credit_for_merely_not_exploring():
    found = estimated(bare_calls(3000, 1, chances=exploring("mixed", 0.5)), agent("mixed"))
    assert found.verdict == "same"


def test_rewards_that_are_noise_give_no_gain_on_held_out_calls():
    for seed in range(6):
        calls, rng = bare_calls(311, seed), Random(f"noise {seed}")
        for each in calls:
            each["measures"]["strong_completion"] = rng.randrange(2)
        assert train(calls, agent(), method="value-iteration")[1].estimate.verdict == "cannot tell"


def test_training_calls_without_ids_are_recognized_and_fresh_ones_are_not():
    old, new = bare_calls(400, 1), bare_calls(3000, 2)
    policy, _ = train(old, agent())

    def used(calls):
        return trained_on(policy, gather(calls, "calls"), "policy").tolist()

    assert not any(used(new))
    assert all(used(old)) and all(used(old[100:150])) and all(used(Random(1).sample(old, 200)))
    assert used(new[:50] + old + new[50:100]) == [False] * 50 + [True] * 400 + [False] * 50
    assert estimated(old, agent().with_policy(policy)) is None


def test_fresh_calls_that_look_just_like_training_calls_still_count():
    rng = Random(1)
    calls = [
        call((GREETING, rng.choice(["GreetU", "GreetS"])), strong_completion=rng.randrange(2))
        for _ in range(1000)
    ]
    assert estimated(calls[500:], agent().with_policy(train(calls[:500], agent())[0])).calls == 500


def test_training_calls_with_ids_are_left_out_in_any_order():
    calls = [each | {"id": f"call {number}"} for number, each in enumerate(bare_calls(300, 1))]
    policy, _ = train(calls[::3], agent())
    assert estimated(calls[::-1], agent().with_policy(policy)).calls == 200


def test_tests_and_intervals_agree_with_scipy():
    rng = np.random.default_rng(1)
    a, b, shares = rng.normal(size=30), rng.normal(0.5, 2, size=45), np.array([1.0] * 7 + [0.0] * 13)
    assert p_difference(a, b, once=True) == pytest.approx(stats.ttest_ind(a, b).pvalue)
    assert p_difference(a, b[:9], once=True) == pytest.approx(
        stats.ttest_ind(a, b[:9], equal_var=False).pvalue
    )
    assert mean_interval(a)[1:] == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    assert mean_interval(shares)[1:] == pytest.approx(stats.binomtest(7, 20).proportion_ci(method="wilson"))
    one_way = two_way_anova(np.concatenate([a, b]), np.repeat([0, 1], [30, 45]), np.zeros(75, int), once=True)
    assert one_way == (pytest.approx(stats.f_oneway(a, b).pvalue), None, None)


def test_ten_successes_in_a_row_do_not_beat_a_policy_that_completes_nine_in_ten():
    assert p_difference(np.sign(np.arange(1000.0) % 10), np.ones(10)) > 0.2


def test_an_interval_stays_within_what_its_measure_can_be():
    calls = [call(strong_completion=1, helps=helps) for helps in (0, 0, 0, 0, 3)]
    assert compare(gather(calls, "calls"), COMPLETION)[0].rows["helps"][0].mean[:2] == (0.6, 0)


@pytest.mark.parametrize(
    ("measure", "values", "ends"),
    [
        ("user_satisfaction", (4, 16), (0, 20)),
        ("feedback", (-1, 1), (-1, 1)),
        ("weak_completion", (-1, 3), (-1, 3)),
    ],
)
def test_no_interval_leaves_its_scale(measure, values, ends):
    calls = [call(strong_completion=1, **{measure: value}) for value in values]
    assert compare(gather(calls, "calls"), COMPLETION)[0].rows[measure][0].mean[1:] == ends


def test_a_few_equal_ratings_give_no_interval():
    assert mean_interval(np.full(3, 16.0)) == (16, -np.inf, np.inf)


def test_calls_with_and_without_exploration_are_compared_and_not_pooled():
    (table,) = compare(gather(arm("mixed", 1, 30, 1) + arm("mixed", 0, 20, 2), "calls"), COMPLETION)
    assert table.policies == ["mixed, explore 1", "mixed"]
    assert [cell.calls for cell in table.rows["turns"]] == [30, 20]


def test_a_policy_that_helps_only_experts_shows_as_an_interaction():
    rng, calls = Random(1), []
    for policy in ("old", "new"):
        for caller in ("novice", "expert") * 200:
            done = rng.random() < (0.8 if (policy, caller) == ("new", "expert") else 0.5)
            calls.append(call(strong_completion=int(done)) | {"policy": policy, "caller": caller})
    _, by_caller = compare(gather(calls, "calls"), COMPLETION, once=True)
    assert by_caller.anova["interaction"] < 0.001
    assert by_caller.rows["expert"][1].p < 0.001 < 0.05 < by_caller.rows["novice"][1].p
