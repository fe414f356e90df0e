"""The latest of the caller's sound, and how a long stretch of it is cut up for the recognizer."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import groupby, islice, pairwise

import numpy as np

from voice_agent.audio.convert import Samples, count, from_pcm16, silence, to_pcm16
from voice_agent.hearing.ear import Frame
from voice_agent.hearing.endings import LATEST
from voice_agent.hearing.vad import FRAME, LEAD, tail

CUTS = ((0, count(1.5)), (count(15), count(0.2)), (count(22), FRAME))
"""Once a part is this long, a pause this long ends it. Whisper tends to stop at a long pause anyway."""
LONGEST_PART = count(27) // FRAME * FRAME
LEAST_PART = count(0.15)
"""Less is a click in a pause, in which a recognizer may find a word."""


class Earshot:
    """Places are counts of samples. It gives 16 bits, like a recording, so that a replay hears the same."""

    def __init__(self) -> None:
        self._frames: deque[Frame] = deque()
        self._now = 0

    def add(self, frame: Frame) -> None:
        self._frames.append(frame)
        self._now += FRAME

    def forget(self, before: int) -> None:
        while FRAME * (len(self._frames) - 1) >= self._now - before:
            self._frames.popleft()

    def sound(self, start: int, end: int) -> bytes:
        """Some speech, with its lead and its tail."""
        return self._between(start - LEAD, end + tail(start, end))

    def speech(self, start: int, end: int) -> Samples:
        """The last of it, without the tail."""
        return from_pcm16(self._between(max(start, end - LATEST), end))

    def parts(self, start: int, end: int) -> tuple[bytes, ...]:
        """The same, cut at pauses. All but the last stay as they are when the caller goes on."""
        spans = list(self._spans(start, end))
        cuts = [(one[1] + other[0]) // 2 for one, other in pairwise(spans)]
        parts = tuple(
            self._between(max(first - LEAD, low), min(last + tail(first, last), high))
            for (first, last), low, high in zip(spans, [start - LEAD, *cuts], [*cuts, self._now], strict=True)
            if last - first >= LEAST_PART
        )
        return parts or (self.sound(*spans[-1]),)

    def _spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        first = place = start
        marks = (frame.speech for frame in self._spanning(start, end))
        for speech, run in groupby(marks):
            length = FRAME * len(list(run))
            if not speech and any(place - first >= part and length >= pause for part, pause in CUTS):
                yield first, place
                first = place + length
            place += length
            while place - first > LONGEST_PART:
                yield first, first + LONGEST_PART
                first += LONGEST_PART
        yield first, end

    def _between(self, start: int, end: int) -> bytes:
        """Before the call, there is silence."""
        before, start = silence(max(0, -start)), max(0, start)
        sound = np.concatenate([silence(0), *(frame.samples for frame in self._spanning(start, end))])
        return to_pcm16(np.concatenate([before, sound[start % FRAME :][: end - start]]))

    def _spanning(self, start: int, end: int) -> Iterator[Frame]:
        oldest = self._now // FRAME - len(self._frames)
        return islice(self._frames, start // FRAME - oldest, math.ceil(end / FRAME) - oldest)
