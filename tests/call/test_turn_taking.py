"""Whole calls in virtual time, with the real detector, recognizer and voice."""

import numpy as np
import pytest

from tests.call.phone import Phone, spoken
from voice_agent.acts import Keys, Silence
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import count, silence
from voice_agent.audio.files import read_audio
from voice_agent.audio.noise import phone_line
from voice_agent.events import RATE, Interrupted


def sounds_until(samples):
    return np.flatnonzero(samples)[-1] / RATE


def long_prompt(phone):
    """Starts the help, and lets the turn before it pass beyond recall."""
    assert phone.answer("Can you help me?").given.command == "help"
    phone.wait(1.5)
    assert phone.line.speaking


def test_a_short_quiet_yes_is_heard_and_answered_at_the_first_silence(phone, data):
    assert phone.answer("Wineries.").listening.yes_no
    turn = phone.answer(phone_line(0.1 * read_audio(data / "yes-no/yes/03401e93_nohash_0.flac")))
    assert turn.given.answer == "yes"
    assert turn.sample - turn.speech[1] <= count(0.13)


def test_speech_stops_the_prompt_within_200_ms_and_is_answered(phone):
    long_prompt(phone)
    assert sounds_until(phone.say("Museums in Morristown.")) <= 0.2
    phone.listen()
    assert phone.turns[-1].belief == {"activity": "museum", "location": "Morristown"}
    [interruption] = [event for event in phone.events if isinstance(event, Interrupted)]
    assert 0 < interruption.played < 1


@pytest.mark.parametrize("murmur", ["Uh-huh.", "Okay.", "Ahem."])
def test_the_prompt_resumes_after_a_murmur(phone, murmur):
    long_prompt(phone)
    phone.say(murmur)
    assert not phone.line.speaking
    assert phone.wait(1.2).any()
    phone.listen()
    assert phone.kinds() == ["started", "turn", "turn"]


def test_a_cough_is_no_turn(phone):
    long_prompt(phone)
    burst = np.random.default_rng(0).normal(0, 0.4, count(0.25)) * np.exp(-np.linspace(0, 4, count(0.25)))
    phone.send(burst.astype(np.float32))
    phone.listen()
    assert phone.kinds() == ["started", "turn", "turn"]


def test_a_crowd_behind_the_caller_does_not_stop_the_greeting(confirming, speech, data):
    phone, clean = Phone(confirming, speech), Phone(confirming, speech)
    crowd = read_audio(data / "noise/coffee-shop.ogg")[: count(2)]
    assert np.array_equal(phone.send(0.3 * crowd), clean.wait(2))


def test_a_kitchens_clatter_answers_no_question(phone, data):
    phone.answer("Wineries.")
    phone.listen()
    phone.send(read_audio(data / "noise/kitchen.flac")[: count(12)])
    assert not any(getattr(turn.given, "answer", None) for turn in phone.turns)


def test_a_prompt_gets_to_its_end_through_constant_murmuring(phone):
    long_prompt(phone)
    for _ in range(30):
        if not phone.line.loop.playback.ends_within(count(2)):
            phone.say("Okay.")
            phone.wait(1.0)
    assert phone.line.loop.playback.ends_within(count(2))


@pytest.mark.parametrize("first", ["I'd like to visit a museum", "I would like to"])
@pytest.mark.parametrize("pause", [0.25, 0.6, 1.0])
def test_a_pause_in_mid_sentence_loses_nothing(phone, first, pause):
    phone.listen()
    phone.say(first)
    phone.wait(pause)
    phone.say("in Morristown." if "museum" in first else "visit a museum in Morristown.")
    phone.listen()
    assert len(phone.turns) == 2
    assert phone.turns[1].belief == {"activity": "museum", "location": "Morristown"}


@pytest.mark.parametrize("pause", [0.2, 0.9])
def test_the_end_of_a_name_is_no_answer_of_its_own(trusting, speech, pause):
    phone = Phone(trusting, speech)
    phone.answer("I want to visit a museum.")
    phone.listen()
    phone.say("Florham")
    phone.wait(pause)
    phone.say("Park.")
    phone.listen()
    assert phone.call.belief == {"activity": "museum", "location": "Florham Park"}


def test_a_yes_said_twice_does_not_answer_the_next_question(phone):
    phone.answer("Museums in Morristown.")
    phone.answer("Yes.")
    phone.wait(0.3)
    phone.say("Yes.")
    phone.listen()
    assert phone.call.listening.confirming == (("location", "Morristown"),)
    assert len(phone.turns) == 3


def test_an_answer_that_overlaps_the_end_of_the_prompt_keeps_its_beginning(phone):
    phone.until(lambda: phone.line.loop.playback.text and phone.line.loop.playback.ends_within(count(0.3)))
    phone.say("Museums in Morristown.")
    phone.listen()
    assert phone.turns[1].belief == {"activity": "museum", "location": "Morristown"}


def test_a_confirmation_that_was_cut_off_does_not_count(speech):
    phone = Phone(load_agent("coffee"), speech)
    question = phone.answer("A large dark roast triple shot latte with some almond milk and sugar.").listening
    assert question.confirming
    phone.wait(1.5)
    phone.say("Yes.")
    phone.listen()
    assert phone.turns[-1].given.early
    assert phone.call.listening.confirming == question.confirming
    assert not phone.answer("Yes.").given.early


def test_every_wait_has_a_timeout_and_a_silent_call_ends(phone):
    phone.until(lambda: phone.line.ended)
    assert len(phone.turns) > 2
    assert all(turn.given == Silence() for turn in phone.turns[1:])


def room(delay):
    path = np.append(silence(count(delay)), np.random.default_rng(0).normal(0, 0.04, 2000))
    path[count(delay) :] *= np.exp(-np.arange(2000) / 400)
    path[count(delay)] = 1
    return path * 10**-0.5 / np.linalg.norm(path)


@pytest.mark.parametrize("echo", [0.02, 0.13, 0.3, room(0.08)], ids=["20 ms", "130 ms", "300 ms", "room"])
def test_the_agents_own_echo_never_interrupts_it_or_fills_a_slot(confirming, speech, echo):
    phone, clean = Phone(confirming, speech, echo), Phone(confirming, speech)
    for each in phone, clean:
        each.wait(22)  # Through the prompts after silence, which name values.
    assert [turn.given for turn in phone.turns] == [turn.given for turn in clean.turns]
    assert np.array_equal(phone.played, clean.played)


@pytest.mark.parametrize("echo", [0.25, room(0.03), room(0.2)], ids=["250 ms", "near room", "far room"])
@pytest.mark.parametrize("agent", ["coffee", "restaurants"])
def test_a_greeting_is_not_stopped_by_its_echo_before_that_is_found(speech, agent, echo):
    phone = Phone(load_agent(agent).rehearsal(), speech, echo)
    while phone.seconds < 0.7:
        phone.wait(0.02)
        assert phone.line.speaking


def test_a_caller_is_understood_over_the_prompt_on_a_line_with_echo(confirming, speech):
    phone = Phone(confirming, speech, 0.15)
    long_prompt(phone)
    assert sounds_until(phone.say("Museums in Morristown.")) <= 0.2
    phone.listen()
    assert phone.turns[-1].belief == {"activity": "museum", "location": "Morristown"}


def test_a_key_stops_the_prompt_and_answers(phone):
    phone.answer("Wineries.")
    phone.wait(0.1)
    phone.line.press("1")
    phone.listen()
    assert phone.turns[-1].given == Keys("1")
    assert "interrupted" in phone.kinds()


def test_speech_without_end_is_cut_off_and_answered(phone):
    phone.listen()
    phone.send(np.resize(spoken("and then we talked and talked")[: count(1.2)], count(30)))
    start, end = phone.turns[1].speech
    assert count(27) < end - start < count(29)
