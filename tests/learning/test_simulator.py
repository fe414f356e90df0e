from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from tests.learning.calls import agent
from voice_agent.acts import Guess, Heard, Listening
from voice_agent.agent.load import load_agent
from voice_agent.call.conversation import Conversation
from voice_agent.channels.text import TextCall
from voice_agent.learning import strategies
from voice_agent.learning.batch import Setup, simulate
from voice_agent.learning.conditions import CONDITIONS
from voice_agent.learning.mishearing import Exchange, Mishearing, error_models, fit
from voice_agent.learning.practice import train_by_simulation
from voice_agent.learning.sound import Sound
from voice_agent.learning.spoken import spoken_call

FORM_AGENTS = ("njfun", "restaurants", "travel", "coffee")
FLAWLESS = replace(CONDITIONS["typed"], hang_up=0, silence=0, wrong_key=0, wrong_value=0)


def mean(calls, measure="strong_completion"):
    return np.mean([call["measures"][measure] for call in calls])


def run(policy, conditions, calls=2000, name="njfun", **setup):
    return list(
        simulate(agent(policy, name), Setup(CONDITIONS.get(conditions, conditions), **setup), calls, 1)
    )


@pytest.mark.parametrize("name", FORM_AGENTS)
def test_callers_who_are_always_understood_get_what_they_want_whatever_is_explored(name):
    assert mean(run("default", FLAWLESS, 400, name, explore=1)) > 0.97


@pytest.mark.parametrize("name", FORM_AGENTS)
def test_the_shipped_policy_never_confirms_what_was_typed(name):
    actions = {step["action"] for call in run("default", FLAWLESS, 400, name) for step in call["steps"]}
    assert not actions & {"ExpConf", "ConfAll", "Either", "GreetS"}


def test_one_clear_sentence_gets_its_answer_at_once():
    call = TextCall(Conversation(agent("default"), seed=1))
    call.greet()
    assert call.say("a winery in Lambertville in the morning").query


def test_in_hard_conditions_the_learned_full_policy_is_far_ahead_of_the_papers():
    exploring, paper, default = (mean(run(policy, "hard")) for policy in ("explore", "paper", "default"))
    assert 0.47 < exploring < 0.57 and exploring + 0.08 < paper < default - 0.1


def test_in_good_conditions_the_default_completes_98_percent_as_quickly_as_the_best_fixed_strategy():
    default = run("default", "good", 4000)
    best = max((run(name, "good", 1000) for name in strategies.FIXED), key=mean)
    assert mean(default) >= 0.98 and mean(default, "turns") <= mean(best, "turns") + 0.15  # Sampling error.


def test_each_choice_is_logged_with_the_chance_that_it_had():
    greetings = Counter(
        (c["steps"][0]["action"], c["steps"][0]["probability"]) for c in run("mixed", "good", explore=0.3)
    )
    assert {action: round(chance, 6) for action, chance in greetings} == {"GreetU": 0.85, "GreetS": 0.15}
    assert all(count / 2000 == pytest.approx(chance, abs=0.025) for (_, chance), count in greetings.items())
    assert {step["probability"] for call in run("default", "hard", 200) for step in call["steps"]} == {1}


def test_the_keypad_is_a_last_resort_and_can_be_off():
    keyed = []
    for call in run("default", "hard", 500, explore=1):
        questions = [s["action"] for s in call["steps"] if s["action"] not in ("NoConf", "ImpConf")]
        keyed += [questions.index("Keypad")] if "Keypad" in questions else []
    assert len(keyed) > 20 and min(keyed) >= 2
    off = run("default", "hard", 500, explore=1, keypad=False)
    assert all(step["action"] != "Keypad" for call in off for step in call["steps"])


@pytest.mark.parametrize("name", ["coffee", "travel"])
def test_no_explored_choice_places_an_order_without_a_read_back_or_offers_a_denied_value(name):
    simulator = Setup(CONDITIONS["dstc2"], explore=1).simulator(agent("default", name))
    manager, rng, orders = simulator.agent.manager, Random(1), 0
    for _ in range(400):
        caller, line = simulator.population.caller(rng), simulator.mishearing(rng)
        move = manager.start(simulator.context, lambda state, options: rng.choice(options))
        while (given := caller.reply(move)) is not None:
            before, given = move, line.hear(given, move.listening) if isinstance(given, Heard) else given
            move = manager.respond(move.state, given, lambda state, options: rng.choice(options))
            assert all(
                value not in move.state.belief[slot].denied for slot, value in move.listening.confirming
            )
            if move.query:
                orders += 1
                assert before.acts[-1].kind == "order" and dict(before.listening.confirming) == move.query
    assert orders > 100


def test_callers_hang_up_at_the_stated_rate():
    calls = run("system-noconfirm", replace(FLAWLESS, hang_up=0.1, patience=0), 3000)
    assert mean(calls, "hang_up") == pytest.approx(1 - 0.9**3, abs=0.025)


def test_fitting_recovers_the_errors_that_were_made():
    values, rng, listening = (
        {"town": tuple("abcdefghijklmnop")},
        Random(1),
        Listening(("town",), restrictive=True),
    )
    truth = error_models("dstc2")[0].model_copy(update={"unheard": 0.1, "persistence": 0.4})
    meant, calls = Heard(slots={"town": Guess("a", 1.0)}), []
    for _ in range(2000):
        line = Mishearing(truth, values, rng)
        heard = [line.hear(meant, listening) for _ in range(2)]
        calls.append([Exchange(meant, listening, h if isinstance(h, Heard) else None) for h in heard])
    fitted = fit(calls, values)
    top = [trial.result == "right" for trial in fitted.trials["many restrictive"] if trial.confidence > 0.75]
    assert (fitted.unheard, fitted.persistence, np.mean(top)) == pytest.approx((0.1, 0.4, 0.91), abs=0.04)


def test_any_form_agent_gets_a_policy_by_simulation(tmp_path):
    (tmp_path / "hooks.py").write_text(
        "def free(request):\n    return ['09:30', '14:00']\n\ndef book(request):\n    1 / 0\n"
    )
    (tmp_path / "agent.toml").write_text(
        'name = "clinic"\naction = "hooks.py:book"\n[hours]\nsat = "9:00-12:00"\n'
        '[slots.doctor]\nvalues = ["Patel", "Jones"]\n[slots.date]\ntype = "date"\n'
        '[slots.time]\ntype = "time"\nsource = "hooks.py:free"\n[slots.phone]\ntype = "digits"\nlength = 10\n'
        '[slots.party]\ntype = "number"\noptional = true\n[slots.surname]\ntype = "spelled"\n'
        '[slots.reason]\ntype = "text"\n'
    )
    clinic = load_agent(tmp_path)
    clinic = clinic.with_policy(train_by_simulation(clinic, calls=1500))
    calls = list(simulate(clinic, Setup(FLAWLESS), 200, 1))
    assert mean(calls) == mean(calls, "completed") == 1


def test_a_caller_who_really_speaks_completes_a_task_over_the_phone_line(program):
    program("flite")
    simulator = Setup(replace(FLAWLESS, novices=0)).simulator(agent("system-confirm"))
    call = spoken_call(simulator, Sound(("flite:rms",), agent_voice="flite:slt"), "spoken", Random(1))
    assert call.episode["measures"]["strong_completion"] == 1 and call.episode["measures"]["duration"] > 20
    assert len(call.exchanges) >= 6 and all(exchange.heard.text for exchange in call.exchanges[:6])
