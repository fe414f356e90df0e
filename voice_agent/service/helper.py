"""Runs a model in a process of its own.

Each socket call of the 20 ms beat gives up Python's interpreter lock, and would have to win it back from any
thread that is decoding. A helper holds one copy of its model, and serves it on a few threads.
"""

import gc
import logging
import multiprocessing
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from voice_agent.abandoning import AbandonedError, is_wanted, only_while, stop_if_unwanted
from voice_agent.errors import InputError
from voice_agent.service import logs

logger = logging.getLogger(__name__)

NICENESS = 10
"""The beat comes first: a late reply is better than broken audio."""
ANSWER_SECONDS = 60
GLANCE_SECONDS = 0.015
"""How soon a helper learns that its job is no longer wanted."""


class HelperError(Exception):
    """A helper could not do one job."""


class Helper:
    """Builds `make(*arguments)` in a child process, and calls its methods from any thread."""

    def __init__(self, threads: int, make: Callable[..., object], *arguments: object) -> None:
        self._threads, self._recipe = threads, (make, arguments)
        self._lock = threading.Lock()
        self._start()

    def wait(self) -> None:
        """Until the model is loaded."""
        try:
            fault = self._pipes[0].recv()
        except EOFError:
            fault = "a model could not be loaded: its process ended"
        if fault:
            raise InputError(fault)

    def call(self, method: str, *arguments: object) -> Any:
        """If the child has died, a new one does the job."""
        for _ in range(2):
            with self._lock:
                idle, process = self._idle, self._process
            pipe = idle.get()
            try:
                pipe.send((method, arguments))
                fault, result = _await_answer(pipe)
            except (EOFError, OSError):
                self._replace(process)
                continue
            finally:
                idle.put(pipe)
            stop_if_unwanted()
            if fault:
                raise HelperError(fault)
            return result
        raise HelperError("its process ended")

    def close(self) -> None:
        self._closed = True
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        self._closed = False
        context = multiprocessing.get_context("spawn")
        self._pipes, theirs = zip(*(context.Pipe() for _ in range(self._threads)), strict=True)
        self._process = context.Process(target=_serve, args=(theirs, *self._recipe))
        self._process.start()
        self._idle: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        for ours, their in zip(self._pipes, theirs, strict=True):
            self._idle.put(ours)
            their.close()

    def _replace(self, process: object) -> None:
        with self._lock:
            if process is self._process and not self._closed:
                logger.error("a model's process has died or hangs; starting a new one")
                self.close()
                self._start()
                self.wait()


def _await_answer(pipe: Connection) -> Any:
    """Any further message stops the job. It is answered all the same."""
    deadline, stopped = time.monotonic() + ANSWER_SECONDS, False
    while not pipe.poll(GLANCE_SECONDS):
        if time.monotonic() > deadline:
            raise TimeoutError
        if not (stopped or is_wanted()):
            pipe.send(None)
            stopped = True
    return pipe.recv()


def _serve(pipes: tuple[Connection, ...], make: Callable[..., object], arguments: tuple[object, ...]) -> None:
    # A terminal or systemd signals the whole group, but the calls that are draining still need us.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(NICENESS)
    logs.start()
    try:
        model = make(*arguments)
    except InputError as error:
        return pipes[0].send(str(error))
    gc.freeze()  # A full collection over the model's tables would hold up every call's reply.
    pipes[0].send(None)
    for pipe in pipes[1:]:
        threading.Thread(target=_answer, args=(pipe, model)).start()
    return _answer(pipes[0], model)  # Once the main thread has ended, no pool of threads can be started.


def _answer(pipe: Connection, model: object) -> None:
    try:
        while True:
            if (job := pipe.recv()) is None:
                continue
            method, arguments = job
            fault = result = None
            try:
                with only_while(lambda: not pipe.poll()):
                    result = getattr(model, method)(*arguments)
            except AbandonedError:
                pass
            except Exception as error:
                logger.exception("%s failed", method)
                fault = type(error).__name__
            pipe.send((fault, result))
    except (EOFError, OSError):
        os._exit(0)  # The service has gone, perhaps killed.
