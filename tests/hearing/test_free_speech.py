"""The grammar mends values, and leaves the rest as it was said."""

from datetime import date

import pytest

from tests.call.phone import spoken
from voice_agent.acts import Guess, Heard, Listening
from voice_agent.agent.load import load_agent
from voice_agent.audio.noise import phone_line
from voice_agent.call.single_turns import hear
from voice_agent.hearing.confidence import Calibration
from voice_agent.hearing.readings import Cues, Reading, with_what_was_said
from voice_agent.hearing.transcripts import Transcript
from voice_agent.hearing.weighing import Weighing

DESK = """
name = "desk"
messages = true
answers.bulky = { when = ["bulky waste", "furniture", "mattress"], say = "It is 25 dollars an item." }
answers.hours = { when = ["opening hours", "when do you close"], say = "Nine to five." }
transfer.emergency = { to = "sip:199@pbx.example.org", when = ["gas leak", "burst pipe"] }
slots.service.values = ["Story time", "Café", "Printing"]
slots.district.values = ["Kilburn", "Harlesden", "Wembley"]
"""


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    path = tmp_path_factory.mktemp("desk") / "desk.toml"
    path.write_text(DESK, "utf-8")
    return load_agent(str(path))


@pytest.fixture
def phone(whisper):
    def heard(agent, words, **listening):
        return hear(whisper, agent, phone_line(spoken(words)), Listening(**listening), date(2027, 3, 1))

    return heard


def values(heard):
    return {slot: guess.value for slot, guess in heard.slots.items()}


@pytest.mark.parametrize("town", ["Camden", "Lambertville", "Paterson"])
def test_a_rambling_request_keeps_its_words_and_its_values(phone, town):
    words = (
        f"So, my mother's visiting and she'd love an aquarium, maybe in {town}, tomorrow morning if possible."
    )
    heard = phone(load_agent("njfun"), words)
    assert values(heard) == {"activity": "aquarium", "location": town, "time": "morning"}
    assert "mother's visiting" in heard.text
    assert "if possible" in heard.text


def test_a_question_reaches_its_topic_as_it_was_said(phone, desk):
    heard = phone(desk, "I've got an old table I need to get rid of.")
    assert "old table" in heard.text
    assert ([topic.value for topic in heard.topics], heard.slots) == (["answer:bulky"], {})


def test_a_yes_keeps_the_words_after_it(phone, desk):
    heard = phone(desk, "Yes, and a bottle of water.", yes_no=True, restrictive=True)
    assert "bottle of water" in " ".join(heard.unexplained)


def test_an_emergency_is_heard_whatever_was_asked(phone, desk):
    assert phone(desk, "There's a gas leak.", asked=("district",), restrictive=True).urgent


def test_a_message_is_not_turned_into_values(phone, desk):
    heard = phone(desk, "Somebody left a pizza by the printer.", asked=("message",), restrictive=True)
    assert "a pizza by the printer" in heard.slots["message"].value


def test_a_name_that_whisper_cannot_spell_does_not_cost_the_value_beside_it(phone, desk):
    heard = phone(desk, "Um, Kilburn, for story time.")
    # This voice says nearly "Cabern", and a processor's rounding decides whether that is taken for Kilburn.
    assert {"district": "Kilburn"} | values(heard) == {"district": "Kilburn", "service": "Story time"}
    assert heard.slots["service"].confidence > 0.5


@pytest.mark.parametrize("district", ["Alperton", "Dalston", "Wembley"])
def test_a_name_is_found_among_too_many_to_hint_at(phone, tmp_path, district):
    districts = ["Kilburn", "Harlesden", "Wembley", "Alperton", "Dalston", *(f"Ward {n}" for n in range(200))]
    path = tmp_path / "desk.toml"
    path.write_text(DESK.replace('["Kilburn", "Harlesden", "Wembley"]', str(districts)), "utf-8")
    heard = phone(load_agent(str(path)), f"Um, {district}, for story time.")
    assert values(heard) == {"district": district, "service": "Story time"}


def test_a_name_that_the_grammar_mended_is_kept_beside_a_clear_value(desk):
    transcripts = [
        Transcript("I'm Harla Sten for Storytime.", -6.5, 21.6, "free"),
        Transcript("I'm Harlesden for Story Time.", -8.9, 9.0, "guided"),
    ]
    heard = Weighing(transcripts, desk.language, Listening(), date(2027, 3, 1)).reading(Cues()).heard
    assert values(heard) == {"district": "Harlesden", "service": "Story time"}


def test_what_the_grammar_overruled_still_guards_the_call():
    said = Heard("guess there is smoke", urgent=Guess("fire", 0.9), unexplained=("smoke",))
    heard = with_what_was_said(Heard("yes", answer="yes"), said)
    assert (heard.answer, heard.urgent, heard.unexplained) == ("yes", said.urgent, ("smoke",))


def test_a_topic_keeps_its_confidence_unless_the_sound_is_babble():
    heard = Heard(topics=(Guess("answer:bins", 0.9),), urgent=Guess("fire", 0.8))
    babble = Calibration().judge(Reading(heard, sound=Cues(murk=0.5, no_speech=0.3)))
    assert Calibration().judge(Reading(heard)).topics == heard.topics
    assert babble.topics[0].confidence < 0.5
    assert babble.urgent == heard.urgent
