"""What every synthesizer provides."""

import re
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from voice_agent.audio.convert import PHONE_RATE, Samples, count, resample, silence
from voice_agent.events import RATE

AUDIBLE = 0.004
CARRIED = 0.01
"""Audible on a phone, above the line's own noise."""
SLOW = 0.75
"""As a share of the usual pace."""
_MARKUP = re.compile(r"[\[\]<>\x00-\x1f\x7f\ud800-\udfff]")


class Voice(Protocol):
    """Safe to share between threads."""

    name: str
    """Differs between voices that sound different. The prompt cache files audio under it."""

    def stream(self, text: str) -> Iterator[Samples]:
        """The speech in pieces, each as soon as it is made, with no silence before the first."""

    def stream_slowly(self, text: str) -> Iterator[Samples]:
        """For a caller who has asked for it. A voice that has only one pace keeps to that."""
        return self.stream(text)

    def speak(self, text: str) -> Samples:
        return np.concatenate([silence(0), *self.stream(text)])


def plain(text: str) -> str:
    """Without what synthesizers take for commands: [[phonemes]], <tags> and control characters."""
    return " ".join(_MARKUP.sub(" ", text).split())


def trim(samples: Samples, *, start: bool = True, end: bool = True) -> Samples:
    """Without silence at the ends, but for enough to keep a soft first or last sound."""
    loud = np.flatnonzero(np.abs(samples) > AUDIBLE)
    if not len(loud):
        return samples[:0]
    return samples[max(0, loud[0] - count(0.005)) if start else 0 : loud[-1] + count(0.03) if end else None]


def trim_for_phone(samples: Samples) -> Samples:
    """Without the start that a phone line would not carry. Of a first "s", that is 150 ms."""
    carried = np.flatnonzero(np.abs(resample(samples[: count(0.3)], RATE, PHONE_RATE)) > CARRIED)
    return samples[max(0, carried[0] * RATE // PHONE_RATE - count(0.005)) :] if len(carried) else samples
