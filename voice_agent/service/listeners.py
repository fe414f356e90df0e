"""Keeps a node's ports open: a listener that dies is started again, and reported."""

import asyncio
import contextlib
import logging
import os
import socket
import time
from collections import Counter
from collections.abc import AsyncIterator
from typing import Protocol

from voice_agent.channels.leg import SocketAddress, format_addr
from voice_agent.channels.websocket import running
from voice_agent.errors import InputError

logger = logging.getLogger(__name__)

LISTENERS = ("http", "sip", "audiosocket")
"""Named like their options."""
CHECK_SECONDS = 0.25
REPORT_SECONDS = 60
"""How long a restart counts as a problem, so that a health check cannot miss it."""


class Listener(Protocol):
    @property
    def listening(self) -> bool: ...

    async def start(self) -> None:
        """Again too, after it has died. Calls under way go on."""

    async def stop(self) -> None: ...


class Listeners:
    def __init__(self) -> None:
        self.restarts: Counter[str] = Counter()
        self._down: dict[str, str] = {}
        self._restarted: dict[str, float] = {}

    @property
    def problems(self) -> dict[str, str]:
        recent = [name for name, at in self._restarted.items() if time.monotonic() - at < REPORT_SECONDS]
        return dict.fromkeys(recent, "stopped listening, and was started again") | self._down

    @contextlib.asynccontextmanager
    async def keep(self, name: str, address: SocketAddress, listener: Listener) -> AsyncIterator[None]:
        """It listens for as long as the block runs."""
        try:
            await listener.start()
        except OSError as error:
            raise InputError(f"--{name}: {_refusal(address, error)}") from None
        try:
            async with running(self._watch(name, address, listener)):
                yield
        finally:
            await listener.stop()

    async def _watch(self, name: str, address: SocketAddress, listener: Listener) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            if listener.listening:
                continue
            try:
                await listener.start()
            except OSError as error:
                if name not in self._down:
                    logger.error("%s stopped listening, and %s", name, _refusal(address, error))
                self._down[name] = _refusal(address, error)
            else:
                logger.error("%s stopped listening, and was started again", name)
                self._down.pop(name, None)
                self._restarted[name] = time.monotonic()
                self.restarts[name] += 1


def _refusal(address: SocketAddress, error: OSError) -> str:
    # Without the address, which the socket library would repeat. A failed look-up has its own numbers.
    cause = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
    return f"cannot listen on {error.filename or format_addr(*address)}: {cause}"
