"""The log-mel spectrogram that Whisper was trained on."""

import functools

import numpy as np
from numpy.typing import NDArray

from voice_agent.audio.convert import Samples
from voice_agent.events import RATE

WINDOW, HOP = 400, 160
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_DECADES = 8
"""Whatever lies further below the loudest point is raised to that floor."""


@functools.cache
def _filters(bands: int) -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz (mel 15)."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, c, [0, 2 / (c[2] - c[0]), 0]) for c in corners], np.float32)


def spectrogram(audio: Samples, bands: int) -> NDArray[np.float32]:
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(audio, WINDOW // 2), WINDOW)[::HOP]
    spectrum = np.fft.rfft(frames * _HANN)
    # Not a matrix product, for which BLAS would start a thread on every core.
    power = np.einsum("bf,tf->bt", _filters(bands), spectrum.real**2 + spectrum.imag**2)
    level = np.log10(np.maximum(power, 1e-10))
    return np.asarray(np.maximum(level, level.max() - _DECADES) / 4 + 1, np.float32)
