"""Tones in a call's audio: keys sent in band, a voicemail's beep, and the ringing that a caller hears."""

import functools

import numpy as np

from voice_agent.audio.convert import Samples
from voice_agent.channels.jitter import FRAMES_A_SECOND

ROWS, COLUMNS = (697, 770, 852, 941), (1209, 1336, 1477, 1633)
KEYPAD = ("123A", "456B", "789C", "*0#D")
QUIET = 5e-5
"""The power of a frame at -43 dBFS."""
KEY_FRAMES = 2
PURITY = 0.8
"""The share of a frame's power that a key's two tones must hold. Speech spreads its own more widely."""
TWIST = 8
"""How much more power one of them may have: 9 dB."""


def power(frame: Samples) -> float:
    return float(frame.dot(frame)) / len(frame)


class KeyTones:
    """Takes 20 ms at a time."""

    def __init__(self) -> None:
        self.sounding = ""
        self._candidate, self._frames = "", 0

    def hear(self, frame: Samples) -> str:
        """A key, once for each press."""
        key = _key_in(frame)
        self._frames = self._frames + 1 if key == self._candidate else 1
        self._candidate = key
        if self._frames != KEY_FRAMES or key == self.sounding:
            return ""
        self.sounding = key
        return key


def _key_in(frame: Samples) -> str:
    if (total := power(frame)) < QUIET:
        return ""
    shares = [(sine**2 + cosine**2) / total for sine, cosine in _waves(len(frame)).dot(frame).tolist()]
    low, high = max(shares[:4]), max(shares[4:])
    if low + high < PURITY or max(low, high) > TWIST * min(low, high):
        return ""
    return KEYPAD[shares.index(low)][shares.index(high, 4) - 4]


@functools.cache
def _waves(size: int) -> Samples:
    angles = 2 * np.pi * np.outer(ROWS + COLUMNS, np.arange(size)) / (size * FRAMES_A_SECOND)
    return np.asarray(np.stack([np.sin(angles), np.cos(angles)], axis=1) * np.sqrt(2) / size, np.float32)


def key_tone(key: str, frame: int, size: int) -> Samples:
    """That frame of a key's sound."""
    row, column = divmod("".join(KEYPAD).index(key), 4)
    angles = 2 * np.pi * (frame + np.arange(size) / size) / FRAMES_A_SECOND
    return np.asarray(0.2 * (np.sin(ROWS[row] * angles) + np.sin(COLUMNS[column] * angles)), np.float32)


def pitch(frame: Samples) -> int:
    """In hertz, if the frame is one pure tone above a voice's own pitch. Otherwise 0."""
    spectrum = np.square(np.abs(np.fft.rfft(frame * np.hanning(len(frame)))))
    peak = int(spectrum.argmax())
    pure = spectrum[max(0, peak - 2) : peak + 3].sum() > 0.98 * spectrum.sum()
    return peak * FRAMES_A_SECOND if pure and peak * FRAMES_A_SECOND >= 400 else 0


@functools.cache
def ringing(rate: int) -> Samples:
    """One ring and its pause, as in most of the world."""
    time = np.arange(4 * rate) / rate
    return np.where(time < 1, 0.1 * np.sin(2 * np.pi * 425 * time), 0).astype(np.float32)
