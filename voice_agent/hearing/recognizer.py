"""From the speech of one turn to its meaning."""

from dataclasses import replace
from datetime import date
from typing import Protocol

import numpy as np

from voice_agent.acts import Guess, Heard, Listening
from voice_agent.audio.convert import Samples, count
from voice_agent.errors import InputError
from voice_agent.events import RATE
from voice_agent.hearing.confidence import SUSPECT, load_calibration
from voice_agent.hearing.readings import Reading
from voice_agent.hearing.soundalikes import twins
from voice_agent.understanding.language import Language

MAX_SECONDS = 29
"""Of speech in one turn. Whisper's window is 30 s."""
_SILENT = 1e-4
"""A peak of three steps of 16-bit audio."""


class Recognizer(Protocol):
    """Shared by all calls, and safe to use from several threads. Each use takes one core."""

    def recognize(self, audio: Samples, language: Language, listening: Listening, today: date) -> Heard: ...


class Decoder(Protocol):
    model: str
    """Names the model by its content, so that a calibration is used with no other."""

    def decode(self, audio: Samples, language: Language, listening: Listening, today: date) -> Reading: ...


class CalibratedRecognizer:
    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self.calibration = load_calibration(decoder.model)

    def read(self, audio: Samples, language: Language, listening: Listening, today: date) -> Reading:
        """The meaning and its evidence, before any confidence is worked out."""
        if len(audio) > count(MAX_SECONDS):
            raise InputError(
                f"{len(audio) / RATE:.0f} s of speech is over the limit of {MAX_SECONDS} s a turn"
            )
        audio = np.nan_to_num(audio, posinf=0, neginf=0)
        if np.abs(audio).max(initial=0) < _SILENT:
            return Reading()
        return self.decoder.decode(audio, language, listening, today)

    def recognize(self, audio: Samples, language: Language, listening: Listening, today: date) -> Heard:
        reading = self.read(audio, language, listening, today)
        evidence = {name: tuple(map(float, scores)) for name, scores in reading.evidence.items()}
        heard, of_call = self.calibration.judge(reading), dict(listening.values)
        slots = {
            name: _shared(guess, of_call.get(name, language.slots[name].values))
            if name in language.slots and language.slots[name].kind.listed
            else guess
            for name, guess in heard.slots.items()
        }
        return replace(heard, slots=slots, evidence=evidence, model=self.decoder.model)


def _shared(guess: Guess, values: tuple[str, ...]) -> Guess:
    """Of values that sound the same, a recognizer only prefers the commoner spelling."""
    if not (same := twins(guess.value, values)):
        return guess
    together = guess.confidence + sum(share for value, share in guess.others if value in same)
    each = min(together / (len(same) + 1), SUSPECT)
    rest = [(value, min(share, each)) for value, share in guess.others if value not in same]
    return Guess(guess.value, each, (*((value, each) for value in same), *rest))


def load_recognizer(
    kind: str = "whisper", model: str | None = None, language: Language | None = None
) -> CalibratedRecognizer:
    """`model` is a folder, or a name to download. Values of `language` that it cannot hear get a warning."""
    if kind == "vosk":
        from voice_agent.hearing.vosk import VoskDecoder

        return CalibratedRecognizer(VoskDecoder(model, language))

    from voice_agent.hearing.whisper import WhisperDecoder

    return CalibratedRecognizer(WhisperDecoder(model))
