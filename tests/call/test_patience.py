"""How long a reply waits for more of a number or an address."""

from datetime import date
from types import SimpleNamespace

import pytest

from voice_agent.acts import Listening
from voice_agent.audio.convert import silence
from voice_agent.call.patience import patience
from voice_agent.hearing.endings import LONGEST_SECONDS, WHOLE_SECONDS
from voice_agent.hearing.turns import Timing
from voice_agent.slots.slot import Slot
from voice_agent.understanding.language import Language

SLOTS = [Slot("phone", "phone"), Slot("address", "address"), Slot("code", "digits")]
LANGUAGE = Language([*SLOTS, Slot("staff", values=("Patel",), optional=True)])


def wait_after(words, slot):
    call = SimpleNamespace(agent=SimpleNamespace(language=LANGUAGE), listening=Listening((slot,)))
    return patience(LANGUAGE.parse(words, call.listening, date.today()), silence(0), call, Timing())


@pytest.mark.parametrize(
    ("slot", "words", "whole"),
    [
        ("phone", "201 555 0142", True),
        ("phone", "201 555", False),
        ("address", "155 Valley Street", True),
        ("address", "155 Valley", False),
        ("code", "4471", False),
    ],
)
def test_only_what_may_be_half_said_is_given_a_long_silence(slot, words, whole):
    seconds = wait_after(words, slot)
    assert seconds < 0.5 if whole else seconds == Timing().spelling_seconds


@pytest.mark.parametrize("ending", ["extension", "sorry I mean", "or", "and my other"])
def test_a_whole_number_is_given_time_when_the_words_after_it_break_off(ending):
    assert wait_after(f"201 555 0142 {ending}", "phone") == LONGEST_SECONDS


@pytest.mark.parametrize("words", ["201 555 0142 thanks", "my work mobile 201 555 0142"])
def test_a_whole_number_among_finished_words_is_answered_at_once(words):
    assert wait_after(words, "phone") <= WHOLE_SECONDS
