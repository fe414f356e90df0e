"""What every synthesizer provides."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from voice_agent.audio.convert import Samples, silence


class Voice(Protocol):
    """Safe to share between threads."""

    name: str
    """Differs between voices that sound different. The prompt cache files audio under it."""

    def stream(self, text: str) -> Iterator[Samples]:
        """The speech in pieces, each as soon as it is made, with no silence before the first."""

    def speak(self, text: str) -> Samples:
        return np.concatenate([silence(0), *self.stream(text)])


def load_voice(kind: str = "piper", model: str | None = None) -> Voice:
    from voice_agent.speaking.piper import DEFAULT, PiperVoice

    return PiperVoice(model or DEFAULT)
