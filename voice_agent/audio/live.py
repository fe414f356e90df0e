"""Audio that arrives a few milliseconds at a time."""

import functools
import math

import numpy as np

from voice_agent.audio.convert import Samples, silence

ZERO_CROSSINGS = 16
"""On each side of the filter's peak. At 8 kHz that delays the signal by 2 ms."""


class Backlog:
    """Samples that wait their turn."""

    def __init__(self) -> None:
        self._samples = silence(0)

    def __len__(self) -> int:
        return len(self._samples)

    def push(self, samples: Samples) -> None:
        self._samples = np.concatenate([self._samples, samples]) if len(self._samples) else samples.copy()

    def pull(self, length: int) -> Samples:
        """The oldest samples, made up to `length` with silence."""
        taken, self._samples = self._samples[:length], self._samples[length:]
        return taken if len(taken) == length else np.concatenate([taken, silence(length - len(taken))])


class Resampler:
    """A polyphase filter that holds nothing back. soxr's streams keep up to 115 ms of phone audio."""

    def __init__(self, source: int, target: int) -> None:
        common = math.gcd(source, target)
        self._up, self._down = target // common, source // common
        self._bank = _filter_bank(self._up, self._down)
        self._past = silence(self._bank.shape[1] - 1)
        self._phase = 0
        """Where the next output falls, after the next input, in steps of 1 / up."""

    def __call__(self, samples: Samples) -> Samples:
        if self._up == self._down or not len(samples):
            return samples
        first, end = self._phase, len(samples) * self._up
        self._phase = (first - end) % self._down
        if not (samples[-1] or np.count_nonzero(samples) or np.count_nonzero(self._past)):
            return silence(len(range(first, end, self._down)))  # Half of a call is the agent's silence.
        signal = np.concatenate([self._past, samples])
        self._past = signal[len(samples) :]
        shape = (len(samples), self._bank.shape[1])
        windows = np.ndarray(shape, np.float32, signal, strides=signal.strides * 2)
        if self._down == 1:  # This case and the next are the phone's, and need no look-ups.
            return np.asarray(windows.dot(self._bank.T).ravel())
        if self._up == 1:
            return np.asarray(windows[first :: self._down].dot(self._bank[0]))
        inputs, phases = np.divmod(np.arange(first, end, self._down), self._up)
        return np.asarray(np.einsum("ij,ij->i", windows[inputs], self._bank[phases]))


@functools.lru_cache(16)
def _filter_bank(up: int, down: int) -> Samples:
    """A windowed sinc, with one row for each phase."""
    width = max(up, down)
    length = up * math.ceil(2 * ZERO_CROSSINGS * width / up)
    taps = np.sinc(0.94 * (np.arange(length) - (length - 1) / 2) / width) * np.kaiser(length, 7)
    return np.ascontiguousarray((taps * up / taps.sum()).reshape(-1, up).T[:, ::-1], np.float32)
