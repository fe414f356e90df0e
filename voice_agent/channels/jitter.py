"""Turns audio that arrives unevenly into one frame every 20 ms, with as little delay as the line allows."""

from collections import deque
from itertools import islice

import numpy as np

from voice_agent.audio.convert import Samples, silence

FRAMES_A_SECOND = 50
PATIENCE = 4
"""A missing frame counts as lost once this many later ones have come."""
REVIEW_FRAMES, HURRIED_FRAMES = 100, 20
"""Delay that was not needed for this long is given back: in any pause, and in one before a reply."""
PAUSE_FRAMES = 10
"""Frames are skipped only this far into a pause, so that no speech is lost."""
FADE_FRAMES = 3
MOST_JITTER_FRAMES = 10


class JitterBuffer:
    """Has no clock. Running dry deepens it, and it catches up again while the caller is quiet."""

    def __init__(self, rate: int) -> None:
        self._rate, self._size = rate, rate // FRAMES_A_SECOND
        self._frames: dict[int, Samples] = {}
        self._head = 0
        """The number of the next frame to play."""
        self._end = 0
        """The sample after the newest one."""
        self._offset: int | None = None
        self._last = self._silence = silence(self._size)
        self._missed = self._quiet = 0
        self._floor = 0.0
        self._depths = deque([0], REVIEW_FRAMES)
        """After each of the latest frames, less the delay that has been given back since."""
        self._in_order = REVIEW_FRAMES
        """The frames since a packet was last lost or late."""

    @property
    def depth(self) -> int:
        """In frames."""
        return self._end // self._size - self._head

    def spare_one(self) -> bool:
        """Whether a frame may be taken out of turn, since it held one more than it has lately needed."""
        sent_ahead = self.depth > MOST_JITTER_FRAMES
        return not sent_ahead and self._head in self._frames and self._give_back(HURRIED_FRAMES)

    def put(self, samples: Samples, timestamp: int | None = None) -> None:
        """Adds audio at the sender's `timestamp`, a count of samples, or else at the end."""
        start = self._end if timestamp is None else self._place(timestamp)
        if start != self._end:
            self._in_order = 0
        self._end = max(self._end, start + len(samples))
        if len(samples) == self._size and start % self._size == 0 and start >= self._head * self._size:
            self._frames[start // self._size] = samples  # The usual packet, which needs no cutting.
            return
        while len(samples):
            number, inside = divmod(start, self._size)
            part, samples = samples[: self._size - inside], samples[self._size - inside :]
            if number >= self._head:
                self._frames.setdefault(number, silence(self._size))[inside : inside + len(part)] = part
            start += len(part)

    def take(self) -> Samples:
        frame = self._next()
        self._depths.append(self.depth)
        self._in_order += 1
        reserve = 0 if self._in_order > REVIEW_FRAMES else PATIENCE
        if frame is not None and self._quiet > PAUSE_FRAMES and self._give_back(REVIEW_FRAMES, reserve):
            frame = self._next()
        if frame is None:
            # Repeating the last frame, fainter each time, upsets the recognizer less than a hole does.
            self._missed += 1
            frame = self._last * np.float32(0.7) if self._missed <= FADE_FRAMES else self._silence
        else:
            self._missed = 0
        self._last = frame
        return frame

    def drain(self) -> Samples:
        """All that has come and was not taken, for when no more will."""
        frames, self._frames = self._frames, {}
        return np.concatenate([silence(0), *(frames[number] for number in sorted(frames))])

    def _place(self, timestamp: int) -> int:
        if self._offset is not None:
            ahead = (timestamp + self._offset - self._end + 2**31) % 2**32 - 2**31
            paused = ahead > 2 * PATIENCE * self._size and not self._frames
            if abs(ahead) < self._rate and not paused:
                return self._end + ahead
        # The first packet, a new source, or a sender that sent nothing while its caller was silent.
        self._offset = self._end - timestamp
        return self._end

    def _next(self) -> Samples | None:
        if self.depth <= (0 if self._head in self._frames else PATIENCE):
            return None
        frame = self._frames.pop(self._head, None)
        self._head += 1
        if frame is not None:
            power = float(frame.dot(frame)) / self._size + 1e-7
            self._floor = min(power, self._floor * 1.02 or power)
            self._quiet = self._quiet + 1 if power < 8 * self._floor else 0
        return frame

    def _give_back(self, frames: int, reserve: int = 0) -> bool:
        """Writes off one frame of delay, if more than the `reserve` was held for so many `frames`."""
        if any(depth <= reserve for depth in islice(reversed(self._depths), frames)):
            return False
        self._depths = deque((depth - 1 for depth in self._depths), REVIEW_FRAMES)
        return True
