"""Real people's turns, with the places where their speech begins and ends."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voice_agent.audio.convert import Samples, count
from voice_agent.audio.files import read_audio
from voice_agent.call.single_turns import TurnLine
from voice_agent.files import read_lines
from voice_agent.hearing.vad import decibels, find_speech

STEP = count(0.01)
RANGE_DB = 30
ABOVE_BACKGROUND_DB = 12
MARGIN = count(0.3)


@dataclass(frozen=True)
class Spoken:
    name: str
    audio: Samples
    """Cut to the speech, with `MARGIN` on both sides."""
    expect: dict[str, str]

    @property
    def end(self) -> int:
        return len(self.audio) - MARGIN


def spoken(path: Path, expect: dict[str, str]) -> Spoken:
    """Speech is the 10 ms steps within 30 dB of the loudest and clear of the background.

    The detector only rules out clicks far from the speech, so its own delay is not hidden.
    """
    audio = read_audio(path)
    levels = np.array([decibels(step) for step in audio[: len(audio) // STEP * STEP].reshape(-1, STEP)])
    least = max(
        levels.max() - RANGE_DB, min(np.percentile(levels, 10) + ABOVE_BACKGROUND_DB, levels.max() - 6)
    )
    first, last = find_speech(audio) or (0, len(audio))
    loud = STEP * np.flatnonzero(levels >= least)
    loud = loud[(loud >= first - count(0.15)) & (loud <= last + count(0.15))]
    return Spoken(path.name, np.pad(audio, MARGIN)[loud[0] : loud[-1] + STEP + 2 * MARGIN], expect)


def orders(data: Path, most: int | None = None) -> list[Spoken]:
    turns = list(read_lines(data / "coffee" / "turns.jsonl", TurnLine))
    return [spoken(data / "coffee" / turn.audio, turn.expect) for turn in _spread(turns, most)]


def answers(data: Path, most: int | None = None) -> list[Spoken]:
    paths = [path for word in ("yes", "no") for path in sorted((data / "yes-no" / word).glob("*.flac"))]
    return [spoken(path, {"answer": path.parent.name}) for path in _spread(paths, most)]


def _spread(items: list, most: int | None) -> list:
    return items[:: max(1, len(items) // most)][:most] if most else items
