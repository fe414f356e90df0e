"""Real hold music and announcements on the line."""

from pathlib import Path

import numpy as np
import pytest

from tests.call.phone import Phone
from voice_agent.acts import Silence
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import count
from voice_agent.audio.files import read_audio


def recording(name):
    path = Path("/usr/share/asterisk", name)
    if not path.exists():
        pytest.skip("needs Debian's asterisk-core-sounds-en-wav and asterisk-moh-opsound-wav")
    return read_audio(path)


def test_hold_music_is_silence(phone):
    phone.send(recording("moh/manolo_camp-morning_coffee.wav")[: count(25)])
    assert {turn.given for turn in phone.turns[1:]} == {Silence()}


def test_a_voicemail_greeting_is_hung_up_on_and_leaves_no_message(speech):
    phone = Phone(load_agent("town-hall").rehearsal(), speech)
    phone.send(recording("sounds/en_US_f_Allison/vm-intro.wav"))
    phone.until(lambda: phone.line.ended)
    assert phone.events[-1].measures["recording"] == 1
    assert not any(reply.move.errand for reply in phone.call.replies)


def test_words_that_keep_stopping_a_prompt_come_to_count_as_a_turn(speech):
    """Its "Sorry" asks for a repeat, and the rest takes that away again."""
    phone = Phone(load_agent("town-hall").rehearsal(), speech)
    phone.answer("What can you do?")
    for _ in range(3):
        phone.send(np.pad(recording("sounds/en_US_f_Allison/vm-mailboxfull.wav"), (count(1.5), 0)))
    phone.wait(1)
    assert "mailbox" in phone.turns[-1].given.text
