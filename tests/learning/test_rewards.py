import numpy as np
import pytest

from tests.learning.calls import call
from voice_agent.errors import InputError
from voice_agent.evaluation.outcomes import with_outcomes
from voice_agent.evaluation.paradise import fit_performance
from voice_agent.evaluation.rewards import reward_named
from voice_agent.evaluation.tabulating import gather
from voice_agent.simulation.measures import task_measures

GOAL = {"activity": "winery", "location": "Lambertville", "time": "morning"}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (GOAL, (1, 3, 3)),
        ({"activity": "any", "location": "any", "time": "morning"}, (0, 1, 2)),  # The paper's own example.
        (GOAL | {"location": "Morristown"}, (0, -1, 2)),
        (GOAL | {"milk": "cream"}, (0, -1, 3)),
        (None, (0, -1, 0)),
    ],
)
def test_strong_completion_weak_completion_and_asr(query, expected):
    assert tuple(task_measures(GOAL, query).values()) == expected


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (None, 1),
        ("StrongComp", 1),
        ("-turns", -5),
        ("strong_completion - 0.02*turns", 0.9),
        ("2 turns+1e-1", 10.1),
    ],
)
def test_a_reward_is_any_weighted_sum_and_its_formula_reads_back(text, value):
    log = gather([call(strong_completion=1, turns=5)], "calls")
    reward = reward_named(text, log)
    assert reward.of(log) == pytest.approx([value]) == reward_named(reward.formula, log).of(log)


@pytest.mark.parametrize("text", ["turns turns", "turns * turns", "3", "turns +", "1e999*turns", "joy"])
def test_other_rewards_are_refused(text):
    with pytest.raises(InputError, match=r"reward|measure"):
        reward_named(text, gather([call(turns=5)], "calls"))


def test_a_hang_up_counts_as_bad_feedback():
    log = gather([call(feedback=1, hang_up=0), call(hang_up=1), call(hang_up=0)], "calls")
    assert log.measures["verdict"].tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    ("calls", "name"),
    [
        ([{"completed": 1, "completion": 1}], "completion"),
        ([{"completed": 1, "completion": 1, "feedback": -1, "hang_up": 0}], "verdict"),
        ([{"completed": 1, "strong_completion": 0, "feedback": -1, "hang_up": 0}], "strong_completion"),
        ([{"completion": 0, "outcome": 0}, {"completion": 1}], "completion"),  # One call has been marked.
        ([{"completion": 1, "outcome": 0}, {"completion": 1}], "outcome"),
    ],
)
def test_the_default_reward_is_the_best_sign_that_callers_got_what_they_wanted(calls, name):
    assert reward_named(None, gather([call(**measures) for measures in calls], "calls")).name == name


def test_paradise_never_rewards_failure():
    rng = np.random.default_rng(1)
    rows = zip(rng.integers(2, size=200), rng.integers(2, 12, size=200), rng.normal(size=200), strict=True)
    log = gather(
        [call(completed=d, turns=t, user_satisfaction=18 - 2 * d - t + e) for d, t, e in rows], "calls"
    )
    assert list(fit_performance(log).weights) == ["turns"]


def test_kappa_corrects_for_chance():
    pairs = [("a", "a"), ("a", "b"), ("a", "a"), ("b", "b")]
    log = gather([call() | {"goal": {"x": g}, "query": {"x": q}} for g, q in pairs], "calls")
    chance = 0.75**2 + 0.25**2
    assert log.measures["kappa"].mean() == pytest.approx((0.75 - chance) / (1 - chance))


def test_paradise_finds_the_factors_behind_satisfaction_and_rewards_calls_with_no_survey():
    rng = np.random.default_rng(1)
    done, turns, helps = rng.integers(2, size=400), rng.integers(2, 12, size=400), rng.integers(3, size=400)
    truth = 12 + 5 * done - 0.5 * turns
    surveys = [*(truth + rng.normal(size=400))[:200], *[None] * 200]
    rows = zip(done, turns, helps, surveys, strict=True)
    log = gather(
        [call(completed=d, turns=t, duration=5 * t, helps=h, user_satisfaction=s) for d, t, h, s in rows],
        "calls",
    )
    assert list(fit_performance(log).standardized) in (["completed", "turns"], ["completed", "duration"])
    assert np.abs(reward_named("paradise", log).of(log) - truth).max() < 0.5
    with pytest.raises(InputError, match="PARADISE needs 10 calls"):
        fit_performance(log.take(np.arange(400) > 195))


def test_paradise_uses_a_cost_that_the_user_measured_and_keeps_task_success():
    rng = np.random.default_rng(1)
    rows = zip(rng.integers(2, size=60), rng.normal(60, 20, size=60), rng.normal(size=60), strict=True)
    log = gather(
        [call(completed=d, on_hold=w, user_satisfaction=18 + 0.4 * d - w / 8 + e) for d, w, e in rows], "c"
    )
    weights = fit_performance(log).weights
    assert weights["on_hold"] == pytest.approx(-1 / 8, abs=0.02) and weights["completed"] > 0


@pytest.fixture
def outcomes(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "outcomes.csv").write_text(text, encoding=encoding)
        log = gather([call(turns=3) | {"id": id} for id in ("a", "b", "c", "d", "d")], "calls")
        return with_outcomes(log, tmp_path / "outcomes.csv", read.warnings.append).measures

    read.warnings = []
    return read


def test_outcomes_join_by_call_id_however_the_table_was_saved(outcomes):
    measures = outcomes("Sales\n\nCall ID;Outcome;Value;Note\n B ;Yes;12,5;café\na;no;;\nz;1;2;x\n", "cp1252")
    assert (
        np.array_equal(measures["outcome"][:3], [0, 1, np.nan], equal_nan=True)
        and measures["value"][1] == 12.5
    )
    assert "note" not in measures and "1 of its 3 ids" in outcomes.warnings[0]


@pytest.mark.parametrize("cell", ["1300.25", "$1,300.25", "1.300,25 €", "1 300,25"])
def test_an_amount_is_read_however_it_is_written_and_one_that_is_not_known_is_left_out(outcomes, cell):
    amounts = outcomes(f"id;amount\na;{cell}\nb;n/a\nc;1.125\n")["amount"]
    assert np.array_equal(amounts[:3], [1300.25, np.nan, 1.125], equal_nan=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,outcome\na,maybe\n", 'line 2: outcome "maybe"'),
        ("id,outcome\na,1\na,0\n", 'line 3: id "a" already has'),
        ("id,outcome\nd,1\n", "line 2: several calls have the id d"),
        ("call id,outcome\na,1,2\n", "line 2: more cells"),
        ("id,outcome\nz,1\n", "none of its ids"),
        ("name,outcome\na,1\n", "no column named call_id or call or id"),
        ('id,outcome\na,"1,250"\n', "not a number"),
    ],
)
def test_faulty_outcomes_are_refused(outcomes, text, message):
    with pytest.raises(InputError, match=message):
        outcomes(text)
