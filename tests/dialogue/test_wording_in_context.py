"""What has just been said, and the date, change the words of a turn."""

from datetime import datetime

import pytest

from tests.dialogue.calls import shipped
from tests.generation.plans import informs, option, texts
from voice_agent.acts import Act, Listening
from voice_agent.api import Call
from voice_agent.dialogue.response import Response


def talk(agent, *turns, month=3):
    call = Call(shipped(agent).rehearsal(), seed=1, time=datetime(2027, month, 1, 10))
    return [call.say(turn).say for turn in turns][-1]


@pytest.mark.parametrize(
    ("number", "due"), [("MX90012", "was due on Friday"), ("AB12345", "due on Wednesday")]
)
def test_a_date_that_has_gone_by_is_in_the_past_tense(number, due):
    said = talk("order-status", "where is my order", number)
    assert due in said and ("was" in said) == ("was" in due)


def test_a_value_is_acknowledged_before_a_question_that_came_with_it_is_answered():
    turns = ("I need a cleaning tomorrow", "the first one. Oh, do you take Delta Dental?")
    said = talk("dental", *turns)
    assert said.index(" AM") < said.index("We take") < said.index("name")


def test_values_that_were_all_just_confirmed_are_not_read_back_again():
    def read_back(confirmed):
        before = Call(shipped("coffee").rehearsal(), seed=1).conversation.replies[-1].move.state.copy()
        before.said = tuple(Act("confirm", slot, (value,)) for slot, value in confirmed)
        manager = shipped("coffee").manager
        move = Response(manager.desk, manager.space, before, None).ask(order, Listening(yes_no=True))
        return " ".join(texts("coffee", move.acts))

    pairs = [("drink", "latte"), ("size", "large")]
    order = tuple(Act("order", slot, (value,)) for slot, value in pairs)
    assert read_back(pairs) == "Good. Shall I go ahead?"
    assert "large latte" in read_back(pairs[:1])


def test_a_name_is_said_before_it_is_spelled():
    acts = [Act("spelled_as", values=("A, N, N",)), Act("confirm", "name", ("Ann",))]
    assert all(text.startswith("I have Ann, spelled A, N, N. Is that") for text in texts("", acts))


def test_an_order_that_came_early_is_no_longer_due():
    assert "was due on Friday" in talk("order-status", "where is my order", "MX90012", month=2)
    assert "was" not in talk("order-status", "where is my order", "AB12345", month=2)


def test_a_row_that_was_singled_out_is_not_called_the_only_match():
    turns = ("an expensive Italian restaurant", "don't care", "which has the best food?", "something cheaper")
    assert talk("restaurants", *turns, "why that one?").startswith("It's the only one that's cheaper.")


def test_a_cheap_row_is_not_also_called_cheaper():
    said = talk("restaurants", "a moderately priced Indian in the east", "anything cheaper?")
    assert "a cheap restaurant" in said and "cheaper" not in said and "18 dollars" in said


def test_a_price_never_follows_a_fault_as_if_it_were_the_faults():
    told = [*informs("Ash", decor="good", cost="15"), *informs("Elm", decor="decent", cost="17")]
    for each in shipped("restaurants").planner.candidates(
        [Act("shortlist", values=("Ash", "Elm")), *told], 80
    ):
        assert "decent. It" not in each.text and "decent, at" not in each.text


def test_a_day_that_the_agent_picked_is_not_said_back_as_the_callers():
    assert "cleaning. Let's try Monday, March 8th." in talk("dental", "I need a cleaning next week")
    assert "Let's try" not in talk("dental", "I need a cleaning tomorrow")


def test_an_order_and_its_total_are_said_to_be_so_far_once():
    assert talk("takeaway", "two cokes", "what have I got so far?").lower().count("so far") == 1


def test_an_item_is_named_once_for_the_prices_of_all_its_sizes():
    said = talk("takeaway", "how much is the meat feast?")
    assert said.count("Meat Feast") == 1 and "12 dollars and 95 cents for the medium" in said


def test_places_of_another_kind_are_other_places():
    assert "2 other places." in talk("njfun", "a zoo in Stanhope in the evening")


def test_what_a_name_says_is_not_said_again():
    for text in texts("njfun", option("Elm Hall", activity="theater") + option("Ash Park", activity="park")):
        assert "a theater" in text and "Ash Park" in text and "a park" not in text
