import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pytest

from tests.call.phone import spoken
from voice_agent.acts import Listening
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import count, silence
from voice_agent.audio.files import read_audio, write_audio
from voice_agent.audio.noise import add_noise, phone_line
from voice_agent.call.single_turns import hear
from voice_agent.errors import InputError
from voice_agent.hearing.readings import Cues
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.hearing.vad import cut_to_speech
from voice_agent.models import fetch
from voice_agent.slots.slot import Slot
from voice_agent.understanding.language import Language

TODAY = date(2027, 3, 1)
MODEL_FILES = ("model.safetensors", "config.json", "tokenizer.json")


@pytest.fixture(scope="module")
def njfun():
    return load_agent("njfun")


def values(heard):
    return {slot: guess.value for slot, guess in heard.slots.items()}


def ask(recognizer, slot, words):
    audio = cut_to_speech(spoken(words))
    return recognizer.recognize(audio, Language([slot]), Listening((slot.name,)), TODAY)


def test_real_orders_in_kitchen_noise_are_understood_by_the_command(cli, data, tmp_path):
    turns = [json.loads(line) for line in (data / "coffee/turns.jsonl").read_text().splitlines()[:10]]
    noise, rng = read_audio(data / "noise/kitchen.flac"), np.random.default_rng(0)
    files = [tmp_path / f"{number}.wav" for number in range(len(turns))]
    for turn, file in zip(turns, files, strict=True):
        write_audio(file, add_noise(read_audio(data / "coffee" / turn["audio"]), noise, 12, rng))
    lines = cli("understand", "--agent", "coffee", "--json", *files).lines
    assert [line["belief"] for line in lines] == [turn["expect"] for turn in turns]
    assert all(line["calibrated"] for line in lines)


@pytest.mark.parametrize(
    ("kind", "answer"), [("yes", "yes"), ("no", "no"), ("other", None), ("background", None)]
)
def test_real_people_saying_yes_or_no_are_told_from_other_sounds(whisper, njfun, data, kind, answer):
    files = sorted((data / "yes-no" / kind).iterdir())[5::12]
    heard = [hear(whisper, njfun, phone_line(read_audio(f)), Listening(yes_no=True), TODAY) for f in files]
    assert sum(each.answer != answer for each in heard) <= 1


@pytest.mark.parametrize("name", ["kitchen.flac", "city.ogg"])
def test_noise_without_voices_that_gets_past_the_detector_is_not_an_answer(whisper, njfun, data, name):
    stretches = read_audio(data / "noise" / name)[: count(6)].reshape(6, -1)
    heard = [
        whisper.recognize(phone_line(s), njfun.language, Listening(yes_no=True), TODAY) for s in stretches
    ]
    assert not any(each.answer and each.confidence > 0.5 for each in heard)


def test_other_people_talking_are_not_an_answer(whisper, njfun, data):
    babble = read_audio(data / "noise/coffee-shop.ogg")
    stretches = [phone_line(babble[count(n / 4) : count(n / 4 + 0.6)]) for n in range(8, 24)]
    assert not any(hear(whisper, njfun, s, Listening(yes_no=True), TODAY).answer for s in stretches)


def test_real_digits_are_heard_once_each(whisper, data):
    language, listening = Language([Slot("pin", "digits")]), Listening(("pin",))
    clips = [cut_to_speech(read_audio(data / f"digits/{digit}_jackson_1.flac")) for digit in range(10)]
    heard = [whisper.recognize(clip, language, listening, TODAY) for clip in clips]
    assert [values(each) for each in heard] == [{"pin": str(digit)} for digit in range(10)]


@pytest.mark.parametrize(
    ("name", "digit"), [("one_d0faf7e4_nohash_1", "1"), ("three_e9901cf0_nohash_1", "3")]
)
def test_whisper_does_not_count_on_from_a_digit(whisper, data, name, digit):
    audio = cut_to_speech(phone_line(read_audio(data / f"yes-no/other/{name}.flac")))
    heard = whisper.recognize(audio, Language([Slot("pin", "digits")]), Listening(("pin",)), TODAY)
    assert values(heard) == {"pin": digit}


def test_only_a_doubtful_answer_is_heard_again(whisper):
    slot = Slot("name", values=("Brian Clark", "Bryan Clarke", "Margaret"))
    evidence = [Cues(*ask(whisper, slot, words).evidence["name"]) for words in ("Brian Clark.", "Margaret.")]
    assert [each.reheard for each in evidence] == [1, 0]


@pytest.mark.parametrize("word", ["good", "bad"])
def test_a_bare_word_answers_the_question_about_the_call(whisper, njfun, word):
    listening = Listening(commands=("good", "so_so", "bad"))
    assert hear(whisper, njfun, phone_line(spoken(f"{word}.")), listening, TODAY).command == word


def test_unknown_values_are_written_down_and_not_turned_into_known_ones(whisper, njfun):
    heard = hear(whisper, njfun, spoken("I want to go bowling in Chicago."), Listening(), TODAY)
    assert "bowling in Chicago" in heard.text
    assert not any(guess.confidence > 0.5 for guess in heard.slots.values())


def test_a_known_value_is_found_among_words_that_no_grammar_holds(whisper, njfun):
    words = "My grandmother keeps telling everybody about a museum in Hoboken."
    heard = hear(whisper, njfun, spoken(words), Listening(), TODAY)
    assert values(heard) == {"activity": "museum", "location": "Hoboken"}
    assert "grandmother keeps telling" in heard.text


def test_an_answer_is_complete_only_when_no_more_is_expected(whisper, njfun):
    assert hear(whisper, njfun, spoken("In the morning."), Listening(("time",)), TODAY).complete
    assert not hear(whisper, njfun, spoken("A museum."), Listening(), TODAY).complete


def test_values_that_sound_the_same_share_the_probability(whisper):
    slot = Slot("name", values=("Steven Clark", "Stephen Clark", "Mary Jones"))
    guess = ask(whisper, slot, "Steven Clark.").slots["name"]
    assert {guess.value, guess.others[0][0]} == {"Steven Clark", "Stephen Clark"}
    assert guess.confidence == guess.others[0][1] < 0.5


def test_an_oddly_spelled_name_is_found_among_thousands(whisper):
    syllables = [first + rest for first in ("k", "c", "cr", "m") for rest in ("a", "ar", "is", "ol")]
    crowd = [f"{a}{b} {c}man".title() for a in syllables for b in syllables for c in syllables]
    slot = Slot("name", values=(*crowd, "Krystal Mcintyre"))
    assert values(ask(whisper, slot, "Crystal MacIntyre.")) == {"name": "Krystal Mcintyre"}


@pytest.mark.parametrize(
    ("kind", "words", "value"),
    [
        ("date", "September the third.", "2027-09-03"),
        ("time", "Six thirty in the evening.", "18:30"),
        ("number", "Two thousand and five.", "2005"),
        ("digits", "Four eight two nine one five.", "482915"),
        ("digits", "Eight three five, nine two seven.", "835927"),
        ("spelled", "S. M. I. T. H.", "Smith"),
    ],
)
def test_typed_slots_work_by_voice(whisper, kind, words, value):
    assert values(ask(whisper, Slot("x", kind), words)) == {"x": value}


def test_digits_are_not_made_up_to_reach_the_length(whisper):
    heard = ask(whisper, Slot("pin", "digits", length=4), "Four.")
    assert not heard.slots
    assert not heard.complete


def test_a_command_is_heard_when_digits_were_asked_for(whisper):
    heard = ask(whisper, Slot("pin", "digits"), "Operator.")
    assert (heard.command, heard.slots) == ("operator", {})


def test_a_text_slot_takes_down_whatever_is_said(whisper):
    heard = ask(whisper, Slot("message", "text"), "Please tell the doctor that my knee feels much better.")
    assert "tell the doctor that my knee feels much better" in heard.slots["message"].value


@pytest.mark.parametrize(
    "audio", [silence(0), silence(count(1)), np.full(9, np.nan, np.float32), np.ones(1, np.float32)]
)
def test_no_sound_means_nothing(whisper, njfun, audio):
    for listening in (Listening(), Listening(yes_no=True)):
        assert not whisper.recognize(audio, njfun.language, listening, TODAY).matched


def test_speech_up_to_the_limit_is_heard_and_more_is_refused(whisper, njfun):
    audio = np.pad(spoken("A zoo in Trenton."), (0, count(30)))
    heard = whisper.recognize(audio[: count(29)], njfun.language, Listening(), TODAY)
    assert values(heard) == {"activity": "zoo", "location": "Trenton"}
    with pytest.raises(InputError, match="over the limit of 29 s"):
        whisper.recognize(audio, njfun.language, Listening(), TODAY)


def test_threads_hear_the_same_as_one_alone(whisper, njfun):
    def one(audio):
        return whisper.recognize(audio, njfun.language, Listening(), TODAY)

    clips = [cut_to_speech(spoken(words)) for words in ("A museum.", "In the morning.")] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(one, clips)) == [one(clip) for clip in clips]


def test_processes_that_start_together_prepare_a_folders_model_once_and_offline(tmp_path, monkeypatch):
    for name in MODEL_FILES:
        (tmp_path / name).symlink_to(fetch("openai/whisper-tiny.en", name))
    monkeypatch.setenv("VOICE_AGENT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = f"from voice_agent.hearing.recognizer import *; load_recognizer('whisper', {str(tmp_path)!r})"
    starts = [
        subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) for _ in "ab"
    ]
    assert sum("Preparing" in start.communicate()[1] for start in starts) == 1
    assert [start.returncode for start in starts] == [0, 0]
    slot = Slot("time", values=("morning", "evening"))
    heard = ask(load_recognizer("whisper", str(tmp_path)), slot, "In the morning.")
    assert (values(heard), heard.calibrated) == ({"time": "morning"}, False)


@pytest.mark.parametrize("broken", MODEL_FILES)
def test_a_broken_model_gets_one_message(tmp_path, monkeypatch, broken):
    monkeypatch.setenv("VOICE_AGENT_CACHE", str(tmp_path / "cache"))
    for name in set(MODEL_FILES) - {broken}:
        (tmp_path / name).symlink_to(fetch("openai/whisper-tiny.en", name))
    with pytest.raises(InputError, match=f"has no {broken}"):
        load_recognizer("whisper", str(tmp_path))
    (tmp_path / broken).write_text("{}")
    with pytest.raises(InputError, match=str(tmp_path)):
        load_recognizer("whisper", str(tmp_path))
