"""An errand that only reads is done at once, and the caller can still go on."""

from concurrent.futures import Future

import numpy as np
import pytest

from tests.call.phone import Phone
from voice_agent.acts import Errand
from voice_agent.agent.load import load_agent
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


def test_a_murmur_while_the_errand_is_out_does_not_lose_it(booking, speech, monkeypatch):
    submit = speech.submit

    def never_finishing_errands(work, waits=False, **how):
        return Future() if waits else submit(work, **how)

    monkeypatch.setattr(speech, "submit", never_finishing_errands)
    booking.say("Next Wednesday.")
    booking.wait(0.5)
    assert not booking.turns[-1].say
    monkeypatch.undo()
    booking.say("Um.")
    booking.until(lambda: booking.call.listening.asked == ("time",))
    assert "Wednesday" in booking.turns[-1].say


def test_reading_mail_changes_nothing_but_trying_a_pin_does():
    assert all(Errand(name).only_reads for name in (data.OPEN_FOLDER, data.FETCH_BODIES, data.SEARCH))
    assert not Errand(data.CHECK_PIN).only_reads
