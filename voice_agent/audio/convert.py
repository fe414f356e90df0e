"""Sample rates and encodings. Inside the product, audio is float32, mono, from -1 to 1."""

import functools
import io
from typing import Literal, TypeAlias

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from voice_agent.events import RATE

Samples: TypeAlias = NDArray[np.float32]
Law: TypeAlias = Literal["ULAW", "ALAW"]

PHONE_RATE = 8_000
_FULL_SCALE, _ZERO_LEVEL = np.float32(2**15), np.float32(2**15 + 0.5)


def count(seconds: float) -> int:
    """A duration in samples."""
    return round(seconds * RATE)


def silence(length: int) -> Samples:
    return np.zeros(length, np.float32)


def resample(samples: Samples, source: int, target: int = RATE) -> Samples:
    """A whole signal at another rate."""
    return samples if source == target else np.asarray(soxr.resample(samples, source, target), np.float32)


def to_pcm16(samples: Samples) -> bytes:
    """16-bit little-endian."""
    levels: Samples = np.rint(samples * 32768).clip(-32768, 32767)
    return levels.astype("<i2").tobytes()


def from_pcm16(data: bytes) -> Samples:
    return np.frombuffer(data, "<i2").astype(np.float32) / np.float32(32768)


def to_g711(samples: Samples, law: Law = "ULAW") -> bytes:
    levels = (samples * _FULL_SCALE + _ZERO_LEVEL).astype(np.intp)
    return _g711_tables(law)[0].take(levels, mode="clip").tobytes()


def from_g711(data: bytes, law: Law = "ULAW") -> Samples:
    return _g711_tables(law)[1].take(np.frombuffer(data, np.uint8))


@functools.cache
def _g711_tables(law: Law) -> tuple[NDArray[np.uint8], Samples]:
    """libsndfile's codec as look-up tables, because opening it for each 20 ms frame is slow."""
    coded = io.BytesIO()
    # libsndfile overflows on -32768.
    levels = np.arange(-(2**15), 2**15, dtype=np.int16).clip(-32767)
    soundfile.write(coded, levels, PHONE_RATE, law, format="RAW")
    codes = io.BytesIO(bytes(range(256)))
    raw = {"samplerate": PHONE_RATE, "channels": 1, "format": "RAW", "subtype": law}
    return np.frombuffer(coded.getvalue(), np.uint8), soundfile.read(codes, dtype="float32", **raw)[0]
