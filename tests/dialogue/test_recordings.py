"""A recording that calls the line is hung up on, and a person who sounds like one is not."""

from datetime import datetime
from itertools import cycle, islice

import pytest

from tests.dialogue.calls import Call, shipped
from voice_agent.acts import REQUESTS

RECORDINGS = {
    "voicemail": "Hi, you've reached Sarah.|I'm out.|Please leave your name, and I'll call you back.",
    "carrier": "Your call has been forwarded.|Five five five is not available.|At the tone, speak.",
    "robocall": "Your warranty has run out.|To speak with a specialist, press one.|Yes, it's that easy.",
    "reminder": "You have an appointment on Tuesday at three.|Say yes to confirm, or press two to cancel.",
    "no formula": "A warrant has been issued for your arrest.|Can you call us back about your tax?",
}
PATTER = "Can I leave a message about our solar panels, which are half price this week? "


def ring(agent):
    return Call(shipped(agent).rehearsal(), time=datetime(2027, 3, 1, 10), caller="+12015550100")


def errands(call):
    return [reply.move.errand for reply in call.text.conversation.replies if reply.move.errand]


@pytest.mark.parametrize("name", RECORDINGS)
@pytest.mark.parametrize("pause", ["|", " "], ids=["by the sentence", "whole"])
@pytest.mark.parametrize("agent", ["dental", "takeaway"])
def test_a_recording_is_soon_off_the_line_and_leaves_no_request(agent, pause, name):
    call = ring(agent)
    for words in islice(cycle(RECORDINGS[name].replace("|", pause).split("|")), 10):
        if not (call.text.conversation.ended or errands(call)):
            call.say(words)
    assert call.text.conversation.ended or errands(call)
    assert not any(errand.name in REQUESTS for errand in errands(call))


def test_talk_that_never_takes_turns_is_checked():
    call = ring("njfun")
    for town in "Trenton", "Newark", "Princeton":
        call.say(" ".join(f"{town} is {n} miles off," for n in range(6)))
    assert call.question == "ask_person"


@pytest.mark.parametrize("reply", ["yes", "Of course I am", "I'm a real person", "[1]"])
def test_a_person_is_asked_once_and_need_not_say_it_again(reply):
    words = "It said please stay on the line, but when are you open?"
    call = ring("town-hall").say(words)
    assert call.question == "ask_person"
    assert "answer" in call.say(reply).kinds
    assert "answer" in call.say(words).kinds


def test_a_message_may_quote_a_recording_but_not_be_one():
    quoting = ring("town-hall").say(
        "take a message", "Your phone says please hold the line and then cuts out."
    )
    assert [errand.name for errand in errands(quoting)] == ["message"]
    looping = ring("town-hall").say(PATTER, PATTER * 4, "", "")
    assert looping.text.conversation.ended
    assert not errands(looping)


@pytest.mark.parametrize("before", [(), ("Thank you for holding.",)])
def test_an_emergency_is_put_through_whoever_reports_it(before):
    call = ring("town-hall").say(*before, "This is an automated call. There is a gas leak.")
    assert errands(call)[0].arguments["urgent"]
