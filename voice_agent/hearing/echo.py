"""Keeps the agent from hearing its own voice.

WebRTC's canceller runs only on a line that has shown an echo. On any other it would cost 5 ms a second,
and would mute a caller who talks over the prompt, by up to 30 dB.
"""

from collections import deque

import numpy as np
from pywebrtc_audio import EchoCanceller

from voice_agent.audio.convert import Samples, count, silence
from voice_agent.audio.live import Backlog
from voice_agent.events import RATE
from voice_agent.hearing.double_talk import DoubleTalk
from voice_agent.hearing.vad import FRAME

LONGEST_DELAY = 16 * FRAME
WINDOW = 8 * FRAME
"""How much of what came in is compared with what went out."""
PROMINENCE = 16.0
"""Of an echo's peak in the correlation by phase, in standard deviations. A caller reaches it by chance."""
EVIDENCE = 10.0
"""The prominence times the likeness of the two waveforms at that delay. Callers reached 8.6."""
STEADY_FRAMES = 10
"""Reverberation leaves little likeness, so a peak that outlasts a window at one delay is an echo too."""
SUSPICION = 2.0
"""The evidence at which sound may yet prove to be an echo. Callers seldom reach it."""
OPENING, OPENING_FRAMES = 14 * FRAME, 5
"""Sound that starts this soon after the agent's first cannot be told from its echo for so many frames."""
HISTORY_FRAMES = 48
"""What a new canceller learns the line from."""

_BLOCK = count(0.01)
_SIZE = 4 * WINDOW
_PHONE_BAND = slice(200 * _SIZE // RATE, 3_400 * _SIZE // RATE)
_TAPER = np.minimum(1, np.minimum(np.arange(WINDOW), np.arange(WINDOW)[::-1]) / 64)


class Echo:
    """Follows one line. `near` is what comes in, and `far` what went out at the same time."""

    def __init__(self) -> None:
        self._history = deque([(silence(FRAME), silence(FRAME))] * HISTORY_FRAMES, HISTORY_FRAMES)
        self._since_spoken = LONGEST_DELAY + WINDOW
        self._canceller: EchoCanceller | None = None
        self._near, self._far, self._cleaned = Backlog(), Backlog(), Backlog()
        self._cancelling = False
        self._double_talk = DoubleTalk()
        self._peaks: deque[int | None] = deque(maxlen=STEADY_FRAMES)
        self._age = 0
        """Since the agent's first sound."""
        self._unjudged_until = 0
        self._evidence = 0.0

    def cancel(self, near: Samples, far: Samples, in_speech: bool) -> Samples:
        """One frame without the echo. The canceller delays the sound, so it never stops `in_speech`."""
        self._since_spoken = 0 if far.any() else self._since_spoken + FRAME
        self._evidence = 0.0
        if self._canceller is None:
            self._age += FRAME if self._age or far.any() else 0
            self._history.append((near, far))
            return near
        self._cancelling = self._possible or (self._cancelling and in_speech)
        if not self._cancelling:
            return near
        self._double_talk.take(near, far)
        return self._clean(self._canceller, near, far)

    @property
    def found(self) -> bool:
        return self._canceller is not None

    def talked_over(self) -> bool:
        """Whether the last frame held the caller, whom the canceller may have muted."""
        return self._cancelling and self._double_talk.caller_speaks()

    @property
    def suspected(self) -> bool:
        """Whether the last frame may be an echo that `discover` is not yet sure of."""
        return self._evidence >= SUSPICION

    def discover(self) -> bool:
        """Whether the sound of the last frames is an echo, and the first. If so, cancelling begins."""
        if self._canceller is not None or not self._possible:
            return False
        near, far = (np.concatenate(side) for side in zip(*self._history, strict=True))
        place, evidence = _peak(near[-WINDOW:], far[-WINDOW - LONGEST_DELAY :])
        if not self._peaks and self._age <= OPENING:
            self._unjudged_until = self._age + OPENING_FRAMES * FRAME
        self._peaks.append(place)
        self._evidence = SUSPICION if self._age < self._unjudged_until else evidence
        if place is None or (evidence < EVIDENCE and self._peaks.count(place) < STEADY_FRAMES):
            return False
        self._canceller = EchoCanceller(RATE)
        self._cleaned.push(silence(_BLOCK))  # A frame is not a whole number of the canceller's blocks.
        self._clean(self._canceller, near, far)
        for frames in self._history:
            self._double_talk.take(*frames)
        self._history.clear()
        return True

    @property
    def _possible(self) -> bool:
        return self._since_spoken < LONGEST_DELAY + WINDOW

    def _clean(self, canceller: EchoCanceller, near: Samples, far: Samples) -> Samples:
        self._near.push(near)
        self._far.push(far)
        whole = len(self._near) // _BLOCK * _BLOCK
        self._cleaned.push(canceller.process(self._near.pull(whole), self._far.pull(whole)))
        return self._cleaned.pull(len(near))


def _peak(near: Samples, far: Samples) -> tuple[int | None, float]:
    """Where in `far` the sound of `near` may be, found by phase alone (GCC-PHAT), and the evidence for it."""
    cross = (np.fft.rfft(near * _TAPER, _SIZE).conj() * np.fft.rfft(far, _SIZE))[_PHONE_BAND]
    phases = np.zeros(_SIZE // 2 + 1, np.complex64)
    phases[_PHONE_BAND] = cross / (np.abs(cross) + 1e-12)
    correlation = np.fft.irfft(phases)
    place = int(np.abs(correlation[: LONGEST_DELAY + 1]).argmax())
    prominence = abs(correlation[place]) / (correlation.std() + 1e-12)
    # Differences, so that the pitch does not decide.
    heard, played = np.diff(near), np.diff(far[place : place + WINDOW])
    likeness = abs(heard @ played) / (np.linalg.norm(heard) * np.linalg.norm(played) + 1e-12)
    return place if prominence >= PROMINENCE else None, float(prominence * likeness)
