"""How long a reply waits for more of a number or an address."""

from datetime import date
from types import SimpleNamespace

import pytest

from voice_agent.acts import Listening
from voice_agent.audio.convert import silence
from voice_agent.call.patience import patience
from voice_agent.hearing.turns import Timing
from voice_agent.slots.slot import Slot
from voice_agent.understanding.language import Language

SLOTS = [Slot("phone", "phone"), Slot("address", "address"), Slot("code", "digits")]
LANGUAGE = Language([*SLOTS, Slot("staff", values=("Patel",), optional=True)])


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
    call = SimpleNamespace(agent=SimpleNamespace(language=LANGUAGE), listening=Listening((slot,)))
    heard = LANGUAGE.parse(words, call.listening, date.today())
    seconds = patience(heard, silence(0), call, Timing())
    assert seconds < 0.5 if whole else seconds == Timing().spelling_seconds
