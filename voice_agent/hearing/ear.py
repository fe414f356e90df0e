"""The caller's side of a line, as frames without echo that are marked as speech or not."""

from typing import NamedTuple

from voice_agent.audio.convert import Samples
from voice_agent.audio.live import Backlog
from voice_agent.hearing.echo import Echo
from voice_agent.hearing.vad import FRAME, LEAD, Vad


class Frame(NamedTuple):
    samples: Samples
    speech: bool
    distinct: bool = True
    """It stands out from the background, as the caller does and a crowd or a likely echo does not."""
    echo: bool = False
    """What has just seemed to be speech turns out to be the agent's own."""


class Ear:
    def __init__(self, echo: bool) -> None:
        self._echo = Echo() if echo else None
        self.vad = Vad()
        self._near, self._far = Backlog(), Backlog()
        self._whole: Samples | None = None
        self._quiet = 0
        self._talked_over = False

    @property
    def cancels_echo(self) -> bool:
        return self._echo is not None and self._echo.found

    def take(self, near: Samples, far: Samples) -> None:
        """At most a frame, which `hear` must follow. `far` is what the agent played while `near` came in."""
        self._near.push(near)
        if self._echo:
            self._far.push(far)
        if len(self._near) >= FRAME:
            self._whole = line = self._near.pull(FRAME)
            if self._echo:
                self._whole = self._echo.cancel(line, self._far.pull(FRAME), self._quiet < LEAD)
            self._talked_over = self._echo is not None and self._echo.talked_over()
            self.vad.take(line if self._talked_over else self._whole)

    def hear(self) -> Frame | None:
        """The frame that `take` has completed, if it has."""
        samples, self._whole = self._whole, None
        if samples is None:
            return None
        speech = self.vad.judge(vouched=self._talked_over)
        self._quiet = 0 if speech else self._quiet + FRAME
        if speech and self._echo and self._echo.discover():
            self.vad = Vad()
            return Frame(samples, speech=False, echo=True)
        suspected = self._echo is not None and self._echo.suspected
        return Frame(samples, speech, speech and self.vad.stands_out() and not suspected)
