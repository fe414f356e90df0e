from datetime import date

import numpy as np
import pytest

from tests.call.phone import spoken
from voice_agent.acts import Listening
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import count
from voice_agent.audio.noise import phone_line
from voice_agent.call.single_turns import hear
from voice_agent.events import RATE
from voice_agent.hearing.double_talk import DoubleTalk
from voice_agent.hearing.vad import FRAME


def tone(seconds, *hertz):
    time = np.arange(count(seconds)) / RATE
    return np.pad(sum(np.sin(2 * np.pi * each * time) for each in hertz) * 0.3 / len(hertz), (0, count(0.1)))


def note(hertz):
    sound = sum(tone(0.3, hertz * harmonic) / harmonic for harmonic in range(1, 8)) + tone(0.3, 131, 165, 196)
    return sound * np.exp(-np.arange(len(sound)) / count(0.3)) / 2


SOUNDS = {
    "ringing": [tone(2, 440, 480), tone(0.4, 400, 450), tone(0.4, 400, 450)],
    "keypad": [tone(0.15, low, high) for low in (697, 852) for high in (1209, 1336, 1477)],
    "fax": [tone(0.5, 1100), tone(2, 2100)],
    "hold music": [note(220 * 2 ** (step / 12)) for step in (0, 4, 7, 12, 9, 5, 7, 0)],
}


@pytest.mark.parametrize("name", SOUNDS)
def test_a_line_sound_means_nothing(whisper, name):
    agent, audio = load_agent("njfun"), phone_line(np.concatenate(SOUNDS[name]).astype(np.float32))
    for listening in (Listening(), Listening(yes_no=True)):
        assert not hear(whisper, agent, audio, listening, date(2027, 3, 1)).matched


@pytest.mark.parametrize("delay", [0.03, 0.25])
def test_a_caller_is_told_from_the_echo_at_their_first_sounds(delay):
    far = spoken("There are three wineries in Lambertville that are open in the morning.")[: 80 * FRAME]
    echo, word = np.pad(far, (count(delay), 0))[: len(far)] / 3, spoken("No, wait.", "en_US-ljspeech-medium")
    near, talk, found = echo.copy(), DoubleTalk(), []
    near[60 * FRAME :] += np.resize(word, 20 * FRAME)
    for frames in zip(near.reshape(-1, FRAME), far.reshape(-1, FRAME), strict=True):
        talk.take(*frames)
        found.append(talk.caller_speaks())
    assert sum(found[24:60]) <= 2
    assert sum(found[60:66]) >= 3
