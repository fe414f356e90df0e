import json
import subprocess
import time

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from piper import PiperVoice as PublishedVoice
from piper import SynthesisConfig

from voice_agent.audio.convert import count, resample
from voice_agent.errors import InputError
from voice_agent.hearing.spectrogram import spectrogram
from voice_agent.hearing.vad import cut_to_speech
from voice_agent.speaking import piper
from voice_agent.speaking.cache import PromptCache, expire, forget
from voice_agent.speaking.load import load_voice
from voice_agent.speaking.sentences import MAX_CHARACTERS, respell, sentences
from voice_agent.speaking.system import SystemVoice
from voice_agent.speaking.voice import Voice, trim

SENTENCE = "I found three wineries in Lambertville that are open in the morning."


@pytest.fixture(scope="module")
def voice():
    return piper.PiperVoice(steady=True)


def test_a_sentence_starts_at_once_and_its_pieces_join_without_a_seam(voice, monkeypatch):
    pieces = list(voice.stream(SENTENCE))
    assert len(pieces) > 2 and len(pieces[0]) < count(0.5)
    assert np.abs(pieces[0][: count(0.02)]).max() > 0.004
    monkeypatch.setattr(piper, "FIRST_FRAMES", 10_000)
    [whole] = voice.stream(SENTENCE)
    assert np.abs(np.concatenate(pieces) - whole).max() < 0.002


def test_the_rewritten_voice_sounds_like_the_published_one(voice):
    published = PublishedVoice.load(piper.voice_files(piper.DEFAULT)[0])
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0, normalize_audio=False)
    [chunk] = published.synthesize(SENTENCE, steady)
    sounds = voice.speak(SENTENCE), trim(resample(chunk.audio_float_array, chunk.sample_rate))
    assert len(sounds[0]) == pytest.approx(len(sounds[1]), rel=0.03)
    ours, theirs = (spectrogram(sound, 80).mean(axis=1) for sound in sounds)
    assert 40 * np.abs(ours - theirs).max() < 1.5  # In decibels, in any band.


def test_a_voice_of_several_speakers_speaks_as_its_first(voice, tmp_path, monkeypatch):
    """The default voice is given a speaker's vector, as Piper adds one, and the first speaker's is zero."""
    monkeypatch.setenv("VOICE_AGENT_CACHE", str(tmp_path))
    network, settings = piper.voice_files(piper.DEFAULT)
    model, make = onnx.load(network), onnx.helper.make_node
    graph = model.graph
    next(each for each in graph.initializer if each.name == "sid").name = "letters"  # A slip of the export.
    next(node for node in graph.node if "sid" in node.input).input[0] = "letters"
    place, first = next((n, node) for n, node in enumerate(graph.node) if "dec.conv_pre.weight" in node.input)
    weights = {"speakers": np.arange(2).repeat(8).reshape(2, 8, 1), "dec.cond.weight": np.ones((256, 8, 1))}
    graph.initializer.extend(onnx.numpy_helper.from_array(w.astype("f"), name) for name, w in weights.items())
    graph.input.append(onnx.helper.make_tensor_value_info("sid", onnx.TensorProto.INT64, ["batch"]))
    added = [
        make("Gather", ["speakers", "sid"], ["speaker"]),
        make("Conv", ["speaker", "dec.cond.weight"], ["tone"], dilations=[1], pads=[0, 0], strides=[1]),
        make("Add", ["plain", "tone"], [first.output[0]]),
    ]
    first.output[0] = "plain"
    for node in reversed(added):
        graph.node.insert(place + 1, node)
    onnx.save(model, tmp_path / "two.onnx")
    (tmp_path / "two.onnx.json").write_text(
        json.dumps(json.loads(settings.read_bytes()) | {"num_speakers": 2})
    )
    sound = piper.PiperVoice(str(tmp_path), steady=True).speak(SENTENCE)
    assert np.abs(sound - voice.speak(SENTENCE)).max() < 0.002


def test_a_caller_who_asks_gets_a_slower_pace_and_other_callers_do_not(voice):
    prompts = PromptCache(voice, disk_bytes=0)
    usual, slow, again = (
        sum(len(p.samples) for p in prompts.stream(SENTENCE, {}, slow=s)) for s in (False, True, False)
    )
    assert slow > 1.15 * usual and again == usual


def test_markup_in_a_table_is_spoken_as_text(voice):
    assert np.array_equal(voice.speak("The [[zoo]] <b>\0 is open."), voice.speak("The zoo b is open."))


@pytest.mark.parametrize("text", ["", "...", "\U0001f600", "\ud800"])
def test_odd_text_does_not_stop_the_voice(voice, text):
    assert np.isfinite(voice.speak(text)).all()


def test_a_voice_that_is_none_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a Piper voice"):
        load_voice("piper", "Roger")
    (tmp_path / "a.onnx").write_text("hello")
    (tmp_path / "a.onnx.json").write_bytes(piper.voice_files(piper.DEFAULT)[1].read_bytes())
    with pytest.raises(InputError, match=r"a\.onnx: not a Piper voice"):
        load_voice("piper", str(tmp_path))


def test_pyttsx3_speaks_again_and_again_and_prints_nothing(program, capfd):
    program("espeak-ng")
    voice = load_voice("pyttsx3")
    short, long = voice.speak("Which town?"), voice.speak(SENTENCE)
    assert count(0.4) < len(cut_to_speech(short)) < len(cut_to_speech(long)) / 2
    assert capfd.readouterr() == ("", "")


def test_pyttsx3_is_stopped_at_its_time_limit():
    with pytest.raises(InputError, match="did not answer"):
        SystemVoice(limit_seconds=0.001)


def test_pyttsx3_speaks_although_one_child_hangs(program, monkeypatch):
    program("espeak-ng")
    voice, run, limits = SystemVoice(), subprocess.run, [0.001, 60]
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: run(*a, **k | {"timeout": limits.pop(0)}))
    assert len(cut_to_speech(voice.speak("Which town?"))) > count(0.4)
    assert not limits


def test_sentences_do_not_end_at_abbreviations():
    text = "Dr. J. Smith is at St. Mary's at 9 a.m. today. It costs $3.50! More?"
    assert [text[slice(*span)].strip() for span in sentences(text)] == [text[:46], "It costs $3.50!", "More?"]


@given(st.lists(st.sampled_from(["A", "word", " ", ", ", ". ", "? ", "x" * 90]), max_size=60).map("".join))
def test_sentences_are_short_and_lose_no_text(text):
    parts = [text[slice(*span)] for span in sentences(text)]
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
    assert all(len(part) <= MAX_CHARACTERS for part in parts)


def test_pronunciations_replace_whole_words_longest_first():
    ways = {"NJ": "N J", "NJ Transit": r"the \1 train"}
    assert respell("Ninja takes nj transit to NJ.", ways) == r"Ninja takes the \1 train to N J."


class Counting(Voice):
    name = "counting"

    def __init__(self):
        self.texts = []

    def stream(self, text):
        self.texts.append(text)
        yield np.random.default_rng(0).uniform(-0.5, 0.5, 1_000).astype(np.float32)


@pytest.fixture
def counting(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_AGENT_CACHE", str(tmp_path))
    return Counting()


def test_a_sentence_is_synthesized_once_across_replies_and_restarts(counting):
    PromptCache(counting).warm("Hello. Which town?", {})
    PromptCache(counting).warm("Sorry. Which town?", {})
    PromptCache(counting).warm("Which town?", {"town": "toun"})
    assert counting.texts == ["Hello.", "Which town?", "Sorry.", "Which toun?"]


def test_a_private_reply_is_neither_kept_nor_looked_up(counting, tmp_path):
    cache = PromptCache(counting)
    list(cache.stream("Your code is 4719.", {}, private=True))
    assert not list(tmp_path.rglob("*.flac"))
    cache.warm("Your code is 4719.", {})
    list(cache.stream("Your code is 4719.", {}, private=True))
    assert len(counting.texts) == 3


def test_memory_keeps_the_most_recently_used(counting):
    cache = PromptCache(counting, memory_bytes=8_000, disk_bytes=0)
    for text in "abacab":
        cache.warm(text, {})
    assert counting.texts == list("abcb")


def test_the_disk_is_bounded_and_can_be_made_to_forget(counting, tmp_path):
    def kept():
        return len(list(tmp_path.rglob("*.flac")))

    PromptCache(counting).warm("One. Two. Three. Four.", {})
    forget(["Two. Five."])
    assert kept() == 3
    PromptCache(counting, disk_bytes=5_000).warm("Six.", {})
    assert kept() == 2
    expire(time.time() + 1)
    assert kept() == 0


def test_a_damaged_or_unwritable_cache_only_costs_time(counting, tmp_path, monkeypatch):
    PromptCache(counting).warm("Hello.", {})
    [path] = tmp_path.rglob("*.flac")
    path.write_bytes(b"damaged")
    PromptCache(counting).warm("Hello.", {})
    monkeypatch.setenv("VOICE_AGENT_CACHE", str(path))
    PromptCache(counting).warm("Hello.", {})
    assert len(counting.texts) == 3
