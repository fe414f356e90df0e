"""The caller's side of a line, as frames without echo that are marked as speech or not."""

from collections.abc import Iterator
from typing import NamedTuple

from voice_agent.audio.convert import Samples
from voice_agent.audio.live import Backlog
from voice_agent.hearing.echo import Echo
from voice_agent.hearing.vad import FRAME, LEAD, Vad


class Frame(NamedTuple):
    samples: Samples
    speech: bool
    distinct: bool = True
    """It stands out from the background, as the caller does and a crowd behind them does not."""
    echo: bool = False
    """What has just seemed to be speech turns out to be the agent's own."""


class Ear:
    def __init__(self, echo: bool) -> None:
        self._echo = Echo() if echo else None
        self._vad = Vad()
        self._near, self._far = Backlog(), Backlog()
        self._quiet = 0

    def hear(self, near: Samples, far: Samples) -> Iterator[Frame]:
        """`far` is what the agent played while `near` came in."""
        self._near.push(near)
        if self._echo:
            self._far.push(far)
        while len(self._near) >= FRAME:
            samples = self._near.pull(FRAME)
            if self._echo:
                samples = self._echo.cancel(samples, self._far.pull(FRAME), self._quiet < LEAD)
            speech = self._vad.hears(samples)
            self._quiet = 0 if speech else self._quiet + FRAME
            if speech and self._echo and self._echo.discover():
                self._vad = Vad()
                yield Frame(samples, speech=False, echo=True)
            else:
                yield Frame(samples, speech, speech and self._vad.stands_out())
