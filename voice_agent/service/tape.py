"""Records calls on a thread, because a disk can stall for longer than a frame lasts."""

import logging
import queue
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

from voice_agent.audio.convert import Samples
from voice_agent.errors import InputError
from voice_agent.events import Ended, Event, Started
from voice_agent.store.recording import Recorder

logger = logging.getLogger(__name__)

FRAMES_A_WRITE = 32
"""About a second."""
MOST_WAITING = 1_000
"""Writes, of up to 130 kB each. Past this the disk has stalled, and recordings are given up."""
CLOSE_SECONDS = 10


class Tapes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.error: str | None = None
        """Why the last recording failed, until one succeeds."""
        self.steps: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="tape", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self.steps.put(None)
        self._thread.join(CLOSE_SECONDS)

    def _run(self) -> None:
        while step := self.steps.get():
            step()


class Tape:
    """One call. If writing fails, the call goes on without it."""

    def __init__(self, tapes: Tapes) -> None:
        self._tapes = tapes
        self._frames: list[tuple[Samples, Samples]] = []
        self._recorder: Recorder | None = None
        self._failed = False

    def emit(self, event: Event) -> None:
        if isinstance(event, Started):
            self._queue(lambda: self._open(event.id))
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
            # The folder is gone if the call has been deleted while under way.
            if self._recorder and self._recorder.folder.is_dir():
                step(self._recorder)

        self._queue(run)

    def _queue(self, step: Callable[[], None]) -> None:
        def run() -> None:
            try:
                if not self._failed:
                    step()
            except (InputError, OSError) as error:
                self._fail(str(error))

        if self._failed:
            return
        if self._tapes.steps.qsize() < MOST_WAITING:
            self._tapes.steps.put(run)
        else:
            self._fail(f"{self._tapes.folder}: the disk is not keeping up")

    def _open(self, id: str) -> None:
        self._recorder = Recorder(self._tapes.folder / id)

    def _finish(self, recorder: Recorder) -> None:
        recorder.close()
        self._tapes.error = None

    def _fail(self, error: str) -> None:
        logger.error("a call goes on unrecorded: %s", error)
        self._failed, self._tapes.error = True, error
