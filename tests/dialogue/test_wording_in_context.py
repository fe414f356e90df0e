"""What has just been said, and the date, change the words of a turn."""

from datetime import datetime

import pytest

from tests.dialogue.calls import shipped
from tests.generation.plans import texts
from voice_agent.acts import Act, Listening
from voice_agent.api import Call
from voice_agent.dialogue.response import Response


def talk(agent, *turns):
    call = Call(shipped(agent).rehearsal(), seed=1, time=datetime(2027, 3, 1, 10))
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
