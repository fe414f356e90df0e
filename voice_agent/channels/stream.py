"""Calls that a PBX or carrier streams to us over a connection, and transfers itself when we close that."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from voice_agent.channels.leg import RING_SECONDS, Answerer, Leg
from voice_agent.events import Reason

Connection = TypeVar("Connection")

RETURN_SECONDS = RING_SECONDS + 10
"""A caller who is not brought back within this time is with the target."""


class StreamLeg(Leg, Generic[Connection]):
    """One call, which may use several connections in turn."""

    def __init__(self, connection: Connection, caller: str = "") -> None:
        super().__init__(caller)
        self.connection = connection
        self.target: str | None = None
        """Where the PBX should send the caller, while a transfer is under way."""
        self.released = asyncio.Event()
        """Set when the present connection should be closed."""
        self._transferred: asyncio.Future[bool] | None = None

    async def transfer(self, target: str) -> bool:
        self.target, self.held = target, True
        self._transferred = asyncio.get_running_loop().create_future()
        self.released.set()
        await asyncio.wait([self._transferred], timeout=RETURN_SECONDS)
        return not self._transferred.done() or self._transferred.result()

    def settle(self, transferred: bool) -> None:
        """Ends the wait for a transfer."""
        if self._transferred and not self._transferred.done():
            self._transferred.set_result(transferred)

    def resume(self, connection: Connection) -> None:
        """The target did not answer, and the caller is back."""
        self.connection, self.released = connection, asyncio.Event()
        self.target, self.held = None, False
        self.settle(False)

    def lose(self, connection: Connection, fault: Exception | None = None) -> None:
        """A connection has closed. Unless that was for a transfer, the call is over."""
        if connection is self.connection and self.target is None:
            self.leave(fault)


class Streams(Generic[Connection]):
    """One channel's calls, by the PBX's own id for them."""

    def __init__(self, answerer: Answerer, make: Callable[[Connection, str], StreamLeg[Connection]]) -> None:
        self.legs: dict[str, StreamLeg[Connection]] = {}
        self._answerer, self._make = answerer, make

    def connect(self, key: str, connection: Connection, caller: str) -> StreamLeg[Connection] | None:
        """A new call, or the one that comes back from a transfer. Nothing if there is no room."""
        if (leg := self.legs.get(key)) and leg.target is not None:
            leg.resume(connection)
            return leg
        new = self._make(connection, caller)
        if (ended := self._answerer.answer(new)) is None:
            return None

        def release(_: asyncio.Future[Reason]) -> None:
            new.released.set()
            if self.legs.get(key) is new:
                del self.legs[key]

        self.legs[key] = new
        ended.add_done_callback(release)
        return new

    def target(self, key: str) -> str | None:
        return self.legs[key].target if key in self.legs else None
