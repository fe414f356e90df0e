"""Tells a person from a recording, by how whoever answers begins: a person says a few words, and waits."""

from typing import Literal

from voice_agent.audio.convert import Samples
from voice_agent.channels.jitter import FRAMES_A_SECOND
from voice_agent.channels.sip.tones import QUIET, pitch, power

WAIT_SECONDS = 2.5
"""For a first word."""
PAUSE_SECONDS = 0.9
"""Longer than a recording leaves between its sentences."""
GREETING_SECONDS = 3.5
"""Longer than "Riverside clinic, Maria speaking, how can I help?"."""
BEEP_SECONDS = 0.14
CLICK_SECONDS = 0.1


class Screen:
    """Has no clock: it is given the target's audio from the moment of the answer, 20 ms at a time."""

    def __init__(self) -> None:
        self.verdict: Literal["person", "recording"] | None = None
        """A queue or a menu is a recording too."""
        self.voicemail = False
        """The last sound was a beep, and now it listens."""
        self._sound = self._greeting = self._pause = self._tone = 0.0
        self._pitch, self._since_beep = 0, float("inf")

    def hear(self, frame: Samples) -> None:
        step, loud = 1 / FRAMES_A_SECOND, power(frame) > 2 * QUIET
        self._pause = 0 if loud else self._pause + step
        if loud:
            self._sound += step
            self._follow_tone(pitch(frame), step)
        spoke = self._sound > CLICK_SECONDS
        paused = self._pause >= (PAUSE_SECONDS if spoke else WAIT_SECONDS)
        # A recording that began like a person gives itself away by talking on over our introduction.
        self._greeting = self._greeting + step if spoke and not paused else 0
        self.voicemail = paused and self._since_beep <= CLICK_SECONDS
        if self.voicemail or (loud and self._greeting > GREETING_SECONDS):
            self.verdict = "recording"
        elif paused and not self.verdict:
            self.verdict = "person"

    def _follow_tone(self, hertz: int, step: float) -> None:
        steady = hertz and abs(hertz - self._pitch) <= FRAMES_A_SECOND
        self._tone, self._pitch = (self._tone + step, self._pitch) if steady else (step, hertz)
        self._since_beep = 0 if self._tone >= BEEP_SECONDS else self._since_beep + step
