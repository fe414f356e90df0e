"""Simulated callers who really speak, through noise and a phone line, into the real call loop."""

import math
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from voice_agent.acts import Heard, Keys, Silence
from voice_agent.audio.convert import PHONE_RATE, Samples, from_g711, resample, silence, to_g711
from voice_agent.audio.files import read_audio
from voice_agent.call.conversation import Reply
from voice_agent.call.line import Line
from voice_agent.call.speech import Speech
from voice_agent.errors import InputError
from voice_agent.events import RATE, Event
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.simulation.caller_words import in_words
from voice_agent.simulation.episodes import Episode
from voice_agent.simulation.mishearing import Exchange
from voice_agent.simulation.simulator import MOST_TURNS, Simulator
from voice_agent.simulation.sound import Sound
from voice_agent.simulation.voices import voice_named
from voice_agent.slots.doubts import spell_out
from voice_agent.speaking.cache import PromptCache

LOUDNESS = 0.06
"""The root mean square of every caller's speech."""
SNR_SPREAD_DB = 3.0
PITCHES = (0.92, 0.96, 1.0, 1.04, 1.08)
"""Each caller's voice is played faster or slower by one of these."""
BLOCK = PHONE_RATE // 10
THINKING_BLOCKS = 4
LONGEST_WAIT = 300 * PHONE_RATE // BLOCK


class SpokenCall(NamedTuple):
    episode: Episode
    events: list[Event]
    exchanges: list[Exchange]


class _Phone:
    """The caller's end of the line. The room's noise goes on through the whole call."""

    def __init__(self, line: Line, noise: Samples, start: int) -> None:
        self._line, self._noise, self._place = line, noise, start

    def send(self, samples: Samples) -> None:
        places = np.arange(self._place, self._place + len(samples))
        self._place += len(samples)
        self._line.exchange(from_g711(to_g711(samples + self._noise.take(places, mode="wrap"))))
        if self._line.transfer:
            self._line.transferred(True)

    def await_reply(self, asked: Reply | None) -> bool:
        """Whether the agent said something new and then waited, or else ended the call."""
        line = self._line
        for _ in range(LONGEST_WAIT):
            if line.ended or (line.idle and line.conversation.replies[-1] is not asked):
                return True
            self.send(silence(BLOCK))
        return False


def spoken_call(
    simulator: Simulator, sound: Sound, id: str, rng: Random, sentences: Path | None = None
) -> SpokenCall:
    agent, today = simulator.agent, simulator.context.time.date()
    caller, voice, pitch = simulator.population.caller(rng), rng.choice(sound.voices), rng.choice(PITCHES)
    snr_db = rng.choice(simulator.conditions.snr_db) + rng.uniform(-SNR_SPREAD_DB, SNR_SPREAD_DB)
    noise = _noise(rng.choice(sound.noises or (None,))) * np.float32(LOUDNESS * 10 ** (-snr_db / 20))
    events: list[Event] = []
    conversation = simulator.conversation(id, rng, events.append)
    line = Line(
        conversation, _speech(sound.recognizer, sound.model, sound.agent_voice), rate=PHONE_RATE, echo=False
    )
    phone = _Phone(line, noise, rng.randrange(len(noise)))
    exchanges: list[Exchange] = []
    seen: list[Reply] = []
    transcript: list[str] = []
    meant: Heard | Silence | Keys | None = None
    while phone.await_reply(seen[-1] if seen else None) and len(seen) < MOST_TURNS:
        news = [reply for reply in conversation.replies if not any(reply is old for old in seen)]
        if isinstance(meant, Heard) and news:
            heard = news[0].given if isinstance(news[0].given, Heard) else None
            exchanges.append(Exchange(meant, seen[-1].move.listening, heard))
        for reply in news:
            meant = caller.reply(reply.move)
            transcript += [f"heard: {reply.given.text}"] if isinstance(reply.given, Heard) else []
            transcript += [f"agent: {reply.say}"] if reply.say else []
        seen += news
        if line.ended or meant is None:
            break
        phone.send(silence(THINKING_BLOCKS * BLOCK))
        if isinstance(meant, Heard):
            words = _spelled_out(meant, seen[-1]) or in_words(
                agent, meant, conversation.listening, rng, today, sentences
            )
            if any(agent.language.slots[slot].taken_down for slot in meant.slots):
                words += "."  # Without a stop, Piper swallows the last of a run of digits or letters.
            transcript.append(f"caller: {words}")
            phone.send(_spoken(voice, words, pitch))
        elif isinstance(meant, Keys):
            transcript.append(f"caller: [{meant.keys}]")
            ending = "#" if len(meant.keys) < conversation.listening.keys else ""
            for key in meant.keys + ending:
                line.press(key)
    line.hang_up()
    episode = simulator.record_events(events, caller, rng)
    if agent.spec.manager == "form":  # Mail is the user's own, and is never logged.
        episode["transcript"] = transcript
    return SpokenCall(episode, events, exchanges)


def _spelled_out(meant: Heard, asked: Reply) -> str:
    """Letter by letter if the agent asks for that, and with a word for each if it suggests that."""
    guess = meant.slots.get(asked.move.acts[-1].slot) if asked.move.acts else None
    kinds = {act.kind for act in asked.move.acts}
    if guess is None or kinds.isdisjoint(("spell", "spell_last", "spelling_help")):
        return ""
    return spell_out(
        guess.value.split()[-1] if "spell_last" in kinds else guess.value, in_words="spelling_help" in kinds
    )


@cache
def _speech(recognizer: str, model: str | None, voice: str) -> Speech:
    return Speech(load_recognizer(recognizer, model), PromptCache(voice_named(voice)))


@lru_cache(maxsize=300)
def _synthesized(voice: str, text: str) -> Samples:
    return voice_named(voice).speak(text)


def _spoken(voice: str, text: str, pitch: float) -> Samples:
    samples = resample(_synthesized(voice, text), round(RATE * pitch), PHONE_RATE)
    return samples * np.float32(LOUDNESS / _level(samples)) if samples.any() else silence(BLOCK)


@cache
def _noise(path: Path | None) -> Samples:
    """At a level of 1. Without a recording, it is pink noise."""
    if path:
        samples = resample(read_audio(path), RATE, PHONE_RATE)
        if not samples.any():
            raise InputError(f"{path}: is silent, so it cannot be used as noise")
    else:
        spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=60 * PHONE_RATE))
        hertz = np.linspace(0, PHONE_RATE / 2, len(spectrum))
        samples = np.fft.irfft(spectrum / np.sqrt(np.maximum(hertz, 100))).astype(np.float32)
    return samples / np.float32(_level(samples))


def _level(samples: Samples) -> float:
    return math.sqrt(np.square(samples).mean())
