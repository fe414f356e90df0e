"""A clinic whose staff have full names. The sentences are model-written."""

import pytest

from tests.diary.calls import BORN, PHONE, Caller
from voice_agent.acts import Guess, Heard
from voice_agent.api import load_agent
from voice_agent.dialogue.tasks.diary.cues import is_running_late
from voice_agent.dialogue.tasks.diary.staff import with_staff

PHYSIO = """
name = "physio"
hours = { mon-fri = "8:00-19:00" }

[diary]
services."initial assessment" = { minutes = 45 }
services.follow-up = { minutes = 30 }
services.acupuncture = { minutes = 30 }
staff = { "Hannah Reed" = {}, "James Okoro" = {} }
"""
WISH = "Book a follow-up tomorrow at 2pm"


@pytest.fixture(scope="module")
def physio(tmp_path_factory):
    path = tmp_path_factory.mktemp("physio") / "agent.toml"
    path.write_text(PHYSIO)
    return load_agent(path)


@pytest.fixture
def caller(physio):
    return Caller(agent=physio.rehearsal())


@pytest.mark.parametrize(
    ("words", "who"),
    [
        ("with James", "James Okoro"),
        ("with Okoro", "James Okoro"),
        ("with Hannah", "Hannah Reed"),
        ("but not with Hannah", "James Okoro"),
    ],
)
def test_part_of_a_name_picks_the_staff_and_is_not_the_patient(caller, words, who):
    assert "name" in caller.say(f"{WISH} {words}")
    assert "Bob Ray" in caller.say("Bob Ray", BORN, PHONE)
    assert f"with {who}" in caller.say("yes")


def test_asking_after_the_staff_at_the_read_back_keeps_the_patient(caller):
    said = caller.say(WISH, "Mark Jones", BORN, PHONE, "That's with James, yeah?")
    assert "Mark Jones" in said
    assert "with James Okoro" in said


@pytest.mark.parametrize("name", ["James", "James Smith", "Gill Day", "gill day"])
def test_a_patient_keeps_their_whole_name(caller, name):
    said = caller.say(WISH, name, BORN, PHONE)
    assert f"{name.title()}," in said
    assert "Okoro" not in said


def test_namesakes_are_left_in_doubt():
    heard = with_staff(Heard("with James"), ["James Okoro", "James Lee"])
    assert heard.slots["staff"] == Guess("James Okoro", 0.5, (("James Lee", 0.5),))


@pytest.mark.parametrize(
    "lines",
    [
        ("I'm running late", "It's Tina Moss, by ten minutes"),
        ("Can you just tell them I'll be ten minutes late?",),
        ("I've got an appointment at half twelve and I'm stuck in traffic, I'll be ten minutes late",),
        ("When is my appointment?", "Just tell them I'll be ten minutes late"),
    ],
)
def test_running_late_is_a_message(caller, lines):
    caller.say(*lines)
    assert "message_taken" in caller.kinds, caller.told
    assert caller.kinds[-1] == "anything_else"


@pytest.mark.parametrize(
    "text", ["What if I'm late?", "I'm running late, can we make it three", "It would be late afternoon"]
)
def test_other_talk_of_lateness_is_no_message(text):
    assert not is_running_late(text)


@pytest.mark.parametrize("wish", ["I'd like a follow-up tomorrow at 3", "Acupuncture tomorrow at 3"])
def test_a_warning_of_lateness_does_not_lose_a_new_booking(caller, wish):
    caller.say(f"{wish} but I might be five minutes late")
    assert "message_taken" not in caller.kinds


def test_a_corrected_day_is_still_a_new_booking(caller):
    said = caller.say("Acupuncture on Tuesday, no sorry Wednesday, about two o'clock")
    assert "Wednesday" in said
    assert "name" in said


@pytest.mark.parametrize(
    "trouble", ["It's my lower back, I've not been before", "my back", "I've hurt my knee"]
)
def test_symptoms_are_answered_with_the_services(caller, trouble):
    said = caller.say("I'd like to book an appointment", trouble)
    assert "initial assessment" in said
    assert "acupuncture" in said
