import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from tests.call.phone import Phone, spoken
from voice_agent.abandoning import AbandonedError, only_while
from voice_agent.acts import Guess, Heard, Listening
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import count, resample, silence
from voice_agent.call.conversation import Conversation
from voice_agent.call.foresight import foresee
from voice_agent.call.line import Line
from voice_agent.call.speech import Speech
from voice_agent.dialogue.tasks import gathering
from voice_agent.events import HIDDEN, RATE
from voice_agent.speaking.cache import PromptCache


@pytest.mark.parametrize("rate", [8_000, 44_100])
def test_a_line_works_at_its_own_rate_in_blocks_of_any_size(trusting, speech, rate):
    line = Line(Conversation(trusting), speech, rate=rate)
    audio = resample(np.pad(spoken("Museums in Morristown."), (count(4), count(1))), RATE, rate)
    blocks = np.split(audio, np.sort(np.random.default_rng(0).integers(len(audio), size=200)))
    played = [line.exchange(block) for block in blocks]
    assert list(map(len, played)) == list(map(len, blocks))
    assert np.abs(np.concatenate(played)).max() > 0.1
    assert line.conversation.belief == {"activity": "museum", "location": "Morristown"}


class Stuck:
    """A recognizer that fails, once it is let go."""

    def __init__(self):
        self.release = threading.Event()

    def recognize(self, *_):
        self.release.wait(60)
        raise RuntimeError("out of order")


def test_sound_flows_while_work_is_slow_and_an_error_in_it_ends_the_call(trusting, speech):
    recognizer = Stuck()
    with ThreadPoolExecutor(1) as executor:
        slow = Speech(recognizer, speech.prompts, executor, foresight=False)
        phone = Phone(trusting, slow)
        phone.until(lambda: time.sleep(0.01 * slow.busy) or phone.line.idle)
        phone.say("Museums.")
        assert not phone.wait(1).any()
        recognizer.release.set()
    with pytest.raises(RuntimeError, match="out of order"):
        phone.wait(0.1)
    assert phone.events[-1].reason == "error"


def test_an_error_in_work_that_is_no_longer_wanted_does_not_end_the_call(trusting, speech):
    recognizer = Stuck()
    with ThreadPoolExecutor(2) as executor:
        slow = Speech(recognizer, speech.prompts, executor, foresight=False)
        phone = Phone(trusting, slow)
        phone.until(lambda: time.sleep(0.01 * slow.busy) or phone.line.idle)
        phone.say("Museums.")
        phone.wait(0.3)
        phone.line.press("1")
        phone.wait(0.02)
        recognizer.release.set()
        phone.until(lambda: time.sleep(0.01) or (len(phone.turns) == 2 and not slow.busy))
        phone.wait(0.02)
    assert not phone.line.ended


class Mute:
    name = "mute"

    def stream(self, text):
        return iter([silence(1)])


class Noting:
    def __init__(self, voice):
        self.name, self.voice, self.texts = voice.name, voice, []

    def stream(self, text):
        self.texts.append(text)
        return self.voice.stream(text)


def test_the_reply_to_a_yes_is_synthesized_before_the_yes(confirming, speech):
    voice = Noting(speech.prompts.voice)
    with ThreadPoolExecutor(1) as executor:
        ahead = Speech(speech.recognizer, PromptCache(voice, disk_bytes=0), executor)
        phone = Phone(confirming, ahead)
        exchange = phone.line.exchange
        phone.line.exchange = lambda block: executor.submit(int).result() or exchange(block)
        phone.answer("Museums in Morristown.")
        phone.listen()
        before = list(voice.texts)
        assert phone.answer("Yes.").say.startswith(tuple(before))


def test_the_start_of_the_reply_to_any_town_is_synthesized_before_the_town_is_said(trusting, speech):
    voice, call = Noting(Mute()), Conversation(trusting)
    call.commit(call.prepare(None))
    call.commit(call.prepare(Heard(slots={"activity": Guess("museum", 1), "time": Guess("morning", 1)})))
    list(foresee(call, PromptCache(voice, disk_bytes=0)))
    assert not voice.texts  # The results come next, and no later call would want them.

    call = Conversation(load_agent())
    call.commit(call.prepare(None))
    call.commit(call.prepare(Heard(slots={"activity": Guess("museum", 1)})))
    list(foresee(call, PromptCache(voice, disk_bytes=0)))
    for town in trusting.values["location"]:
        assert call.prepare(Heard(slots={"location": Guess(town, 0.99)})).say.startswith(tuple(voice.texts))


@pytest.mark.parametrize("rate", [8_000, 16_000])
def test_a_reply_is_audible_at_once_though_a_phone_line_does_not_carry_its_first_s(speech, tmp_path, rate):
    (file := tmp_path / "agent.toml").write_text(
        'name = "shop"\nanswers.hours = { when = ["hours"], say = "Always." }\n'
        'wording.greet = "Sorry to keep you."'
    )
    played = Line(Conversation(load_agent(file)), speech, rate=rate).exchange(silence(rate))
    assert np.flatnonzero(np.abs(played) > 0.01)[0] < 0.03 * rate


def test_recognition_stops_once_it_is_no_longer_wanted(trusting, speech):
    glances = iter([True, True, False])
    with only_while(lambda: next(glances)), pytest.raises(AbandonedError):
        speech.recognizer.recognize(
            spoken("Museums in Morristown."), trusting.language, Listening(), date.today()
        )


SECRET = """
name = "bank"
read_back = true
[slots.code]
type = "digits"
length = 4
secret = true
"""


def test_a_secret_reaches_neither_the_recording_nor_the_prompt_cache(speech, tmp_path, monkeypatch):
    (tmp_path / "agent.toml").write_text(SECRET)
    monkeypatch.setenv("VOICE_AGENT_CACHE", str(tmp_path))
    kept = []
    fresh = replace(speech, prompts=PromptCache(speech.prompts.voice))
    phone = Phone(load_agent(tmp_path), fresh, on_audio=lambda *sides: kept.append(sides))
    phone.listen()
    cached, start = set(tmp_path.rglob("*.flac")), len(phone.played)
    # Only a secret in doubt is said back.
    monkeypatch.setattr(gathering, "CLEAR_SECRET", 1)
    assert phone.answer("Four, seven, one, nine.").say == HIDDEN
    phone.listen()
    caller, agent = map(np.concatenate, zip(*kept, strict=True))
    assert phone.call.belief == {"code": "4719"}
    assert phone.played[start:].any()
    assert agent[:start].any() and not agent[start:].any() and not caller.any()
    assert cached and set(tmp_path.rglob("*.flac")) == cached


def test_both_sides_are_recorded_by_sample_count(confirming, speech):
    kept = []
    phone = Phone(confirming, speech, on_audio=lambda *sides: kept.append(sides))
    sent = np.pad(spoken("Museums."), (count(3), count(2)))
    phone.send(sent)
    caller, agent = map(np.concatenate, zip(*kept, strict=True))
    assert np.array_equal(caller[: count(5)], sent[: count(5)])
    assert np.array_equal(agent, phone.played[: len(agent)])
