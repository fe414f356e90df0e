from dataclasses import replace
from datetime import date
from random import Random

import pytest

from tests.learning.hall import CARTS, HALL
from tests.learning.test_simulator import FLAWLESS, mean
from voice_agent.acts import Act, Guess, Heard, Listening
from voice_agent.agent.load import load_agent
from voice_agent.dialogue.manager import Move
from voice_agent.errors import InputError
from voice_agent.simulation.batch import Setup, simulate
from voice_agent.simulation.openings import OpeningLine, read_openings
from voice_agent.simulation.real_sentences import read_sentences

RESTLESS = replace(FLAWLESS, changes_mind=1, digresses=1, switches=1)


@pytest.fixture
def hall(tmp_path):
    (tmp_path / "agent.toml").write_text(
        HALL + 'tasks.view = { when = ["can I see a room"], slots = ["room"] }'
    )
    return load_agent(tmp_path)


@pytest.mark.parametrize("name", ["njfun", "travel", "dental", "takeaway", "town-hall", "order-status"])
def test_callers_who_stray_and_never_see_the_managers_state_get_what_they_want(name):
    simulator, rng, done = Setup(RESTLESS).simulator(load_agent(name)), Random(1), 0
    manager, population = simulator.agent.manager, simulator.population
    for _ in range(100):
        caller, move = population.caller(rng), manager.start(simulator.context, lambda _, options: options[0])
        while ((given := caller.reply(replace(move, state=None))) or move.errand) and not move.final:
            given = population.perform(move.errand) if move.errand else given
            move = manager.respond(move.state, given, lambda _, options: options[0])
        done += caller.measures()["strong_completion"]
    assert done >= 97


@pytest.mark.parametrize("habit", ["changes_mind", "digresses", "switches"])
def test_each_way_of_straying_costs_turns(hall, habit):
    steady = replace(FLAWLESS, digresses=0, switches=0)
    calm, restless = (list(simulate(hall, Setup(c), 600, 1)) for c in (steady, replace(steady, **{habit: 1})))
    assert mean(restless, "turns") > mean(calm, "turns") + 0.1 and mean(restless) > 0.97


def test_a_caller_opens_with_a_row_and_rephrases_with_another_of_its_topic(hall):
    openings = tuple(OpeningLine(text, "answer:bins") for text in (CARTS[0], "when is bin day"))
    calls = list(simulate(hall, Setup(FLAWLESS, typed=True, openings=openings), 2, 1))
    assert {call["transcript"][1] for call in calls} == {f"caller: {text}" for text, _ in openings}
    assert mean(calls) == 1 and mean(calls, "at_once") == 0.5


def test_the_stated_share_of_callers_confirm_the_wrong_topic(hall):
    setup = Setup(replace(FLAWLESS, mistaken=0.2), openings=(OpeningLine("bins", "answer:bins"),))
    population, rng, agreed = setup.simulator(hall).population, Random(1), 0
    for caller in (population.caller(rng) for _ in range(1000)):
        agreed += caller.reply(Move(None, (Act("confirm_topic", "topic", ("answer:tax",)),))).answer == "yes"
    assert agreed == pytest.approx(200, abs=35)


@pytest.mark.parametrize(
    ("rows", "message"),
    [("hello,parks", 'line 2: topic "parks" is no answer'), (",bins", "line 2: text is empty")],
)
def test_an_opening_that_no_caller_could_have_is_refused(hall, tmp_path, rows, message):
    (tmp_path / "first.csv").write_text(f"text,topic\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_openings(tmp_path / "first.csv", hall)


def test_real_peoples_sentences_carry_the_callers_own_values_and_no_others(data):
    slots, rng = load_agent("dental").language.slots, Random(1)
    meant, sentences = Heard(slots={"date": Guess("2027-06-17", 1.0)}), read_sentences(data)
    said = {sentences.say(meant, Listening(("date",)), slots, rng, date(2027, 3, 1)) for _ in range(200)}
    assert len(said) > 50 and all("june" in text.lower() and "march" not in text.lower() for text in said)


def test_a_caller_who_wants_a_task_that_needs_an_earlier_booking_is_content_once_it_begins():
    setup = Setup(
        FLAWLESS, typed=True, openings=(OpeningLine("I need to cancel my appointment", "task:cancel"),)
    )
    assert mean(simulate(load_agent("dental"), setup, 1, 1), "at_once") == 1
