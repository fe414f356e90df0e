"""Fits the recognizer's confidence to turns whose meaning is known."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from voice_agent.acts import Listening
from voice_agent.agent.load import Agent
from voice_agent.audio.convert import Samples
from voice_agent.audio.files import read_audio
from voice_agent.call.single_turns import check_slots, read_utterances
from voice_agent.errors import InputError
from voice_agent.files import validate
from voice_agent.hearing.confidence import Calibration
from voice_agent.hearing.fitting import Quality, cross_validated, examples, fit, quality
from voice_agent.hearing.readings import Reading
from voice_agent.hearing.recognizer import CalibratedRecognizer
from voice_agent.hearing.vad import cut_to_speech


class LabelledAudio(NamedTuple):
    agent: Agent
    audio: Samples | Path
    listening: Listening
    expect: Mapping[str, str]
    """Slots by name, and `answer` or `command`. Whatever else is heard is wrong."""
    today: date


class CalibrationFit(NamedTuple):
    calibration: Calibration
    wrong: int
    before: Quality
    after: Quality
    """By cross-validation."""


def read_labelled(path: Path, agent: Agent, default: Listening) -> list[LabelledAudio]:
    """The turns that have both `audio` and `expect`."""
    found = []
    for number, turn in enumerate(read_utterances(path, agent), 1):
        if turn.audio and turn.expect is not None:
            where = f"{path}, turn {number}: expect"
            given = validate(dict[str, str | int | None], turn.expect, where)
            expect = {name: str(value) for name, value in given.items() if value is not None}
            check_slots(agent, [name for name in expect if name not in ("answer", "command")], where)
            found.append(LabelledAudio(agent, turn.audio, turn.listening(default), expect, date.today()))
    if not found:
        raise InputError(f"{path}: no turn has both `audio` and `expect`")
    return found


def train_confidence(
    recognizer: CalibratedRecognizer,
    turns: Sequence[LabelledAudio],
    progress: Callable[[str, float], None] = lambda *_: None,
) -> CalibrationFit:
    """Hears the turns again. The result is neither saved nor put to use."""
    heard = []
    for agent, audio, listening, expect, today in turns:
        speech = cut_to_speech(read_audio(audio) if isinstance(audio, Path) else audio)
        heard.append((recognizer.read(speech, agent.language, listening, today), expect))
        progress("Hearing the turns", len(heard) / len(turns))
    return fit_readings(heard, recognizer.calibration)


def fit_readings(heard: Sequence[tuple[Reading, Mapping[str, str]]], present: Calibration) -> CalibrationFit:
    known = examples(heard)
    calibration, right = fit(known, present), [example.right for example in known]
    before = quality([present.probability(example.evidence) for example in known], right)
    return CalibrationFit(calibration, right.count(False), before, cross_validated(known, present))
