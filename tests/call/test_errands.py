"""An errand that only reads is done at once, and the caller can still go on."""

from concurrent.futures import Future
from datetime import date

import numpy as np
import pytest

from tests.call.phone import Phone
from voice_agent.acts import Errand
from voice_agent.agent.load import load_agent
from voice_agent.call.conversation import Conversation
from voice_agent.dialogue.tasks.mail import data
from voice_agent.events import RATE


@pytest.fixture
def booking(speech):
    phone = Phone(load_agent("dental").rehearsal(), speech)
    phone.answer("I'd like to book a cleaning.")
    phone.listen()
    return phone


def test_free_times_are_offered_as_soon_as_any_other_reply(booking):
    booking.say("Next Wednesday.")
    assert np.flatnonzero(np.abs(booking.wait(2)) > 0.01)[0] < 0.5 * RATE
    assert booking.call.listening.asked == ("time",)
    assert 0 < booking.turns[-1].seconds["reply"] < 0.5


def test_the_wait_for_a_slow_errand_counts_as_reply_time(booking, speech, monkeypatch):
    sent = []
    monkeypatch.setattr(speech, "send_out", lambda work: sent.append((Future(), work)) or sent[-1][0])
    booking.say("Wednesday.")
    booking.wait(2)
    [(future, work)] = sent
    future.set_result(work())
    booking.until(lambda: booking.call.listening.asked == ("time",))
    assert "reply" not in booking.turns[-2].seconds
    assert 1.9 < booking.turns[-1].seconds["reply"] < 2.5


def test_more_words_take_back_both_the_errand_and_its_reply(booking):
    before = len(booking.turns)
    booking.say("Next Wednesday.")
    booking.wait(0.6)
    assert len(booking.turns) == before + 2
    booking.say("In the afternoon.")
    booking.wait(1)
    assert len(booking.turns) == before + 2
    assert "Wednesday" in booking.turns[before].given.text and "afternoon" in booking.turns[before].given.text
    assert "PM" in booking.turns[-1].say and "AM" not in booking.turns[-1].say


@pytest.mark.parametrize("done_meanwhile", [False, True])
def test_a_murmur_while_the_errand_is_out_neither_loses_nor_repeats_it(
    booking, speech, monkeypatch, done_meanwhile
):
    sent = []
    monkeypatch.setattr(speech, "send_out", lambda work: sent.append((Future(), work)) or sent[-1][0])
    booking.say("Wednesday.")
    booking.wait(0.5)
    [(future, work)] = sent
    booking.say("Um.")
    booking.wait(0.02 if done_meanwhile else 2)
    future.set_result(work())
    booking.until(lambda: booking.call.listening.asked == ("time",))
    assert "Wednesday" in booking.turns[-1].say and len(sent) == 1


def test_finding_a_booking_waits_for_the_whole_birth_date_since_a_wrong_try_counts():
    call = Conversation(load_agent("dental").rehearsal(), caller="+12015550100")
    call.commit(call.prepare(None))
    for words in ("I need to cancel my appointment", "March 5th 1980", "yes"):
        if not call.replies[-1].move.errand:
            call.commit(call.prepare(call.agent.language.parse(words, call.listening, date.today())))
    errand = call.replies[-1].move.errand
    assert errand.name == "lookup" and not errand.only_reads


def test_reading_mail_changes_nothing_but_trying_a_pin_does():
    assert all(Errand(name).only_reads for name in (data.OPEN_FOLDER, data.FETCH_BODIES, data.SEARCH))
    assert not Errand(data.CHECK_PIN).only_reads
