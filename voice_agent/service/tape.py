"""Records calls on a thread, because a disk can stall for longer than a frame lasts."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from voice_agent.audio.convert import Samples
from voice_agent.errors import InputError
from voice_agent.events import Ended, Event, Started
from voice_agent.store.recording import Recorder

logger = logging.getLogger(__name__)

FRAMES_A_WRITE = 32


class Tapes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.error: str | None = None
        """Why the last recording failed, until one succeeds."""
        self.thread = ThreadPoolExecutor(1, "tape")

    def close(self) -> None:
        self.thread.shutdown()


class Tape:
    """One call. If writing fails, the call goes on without it."""

    def __init__(self, tapes: Tapes) -> None:
        self._tapes = tapes
        self._frames: list[tuple[Samples, Samples]] = []
        self._recorder: Recorder | None = None

    def emit(self, event: Event) -> None:
        if isinstance(event, Started):
            self._tapes.thread.submit(self._open, event.id)
        self._do(lambda recorder: recorder.emit(event))
        if isinstance(event, Ended):
            self._flush()
            self._do(self._finish)

    def on_audio(self, caller: Samples, agent: Samples) -> None:
        self._frames.append((caller, agent))
        if len(self._frames) == FRAMES_A_WRITE:
            self._flush()

    def _flush(self) -> None:
        frames, self._frames = self._frames, []
        if frames:
            self._do(lambda recorder: recorder.on_audio(*map(np.concatenate, zip(*frames, strict=True))))

    def _do(self, step: Callable[[Recorder], None]) -> None:
        def run() -> None:
            try:
                if self._recorder:
                    step(self._recorder)
            except InputError as error:
                self._fail(error)

        self._tapes.thread.submit(run)

    def _open(self, id: str) -> None:
        try:
            self._recorder = Recorder(self._tapes.folder / id)
        except InputError as error:
            self._fail(error)

    def _finish(self, recorder: Recorder) -> None:
        recorder.close()
        self._tapes.error = None

    def _fail(self, error: InputError) -> None:
        logger.error("a call goes on unrecorded: %s", error)
        self._recorder, self._tapes.error = None, str(error)
