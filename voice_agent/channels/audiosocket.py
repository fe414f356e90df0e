"""Calls from Asterisk, over its AudioSocket protocol."""

import asyncio
import logging
import re
from collections.abc import Sequence
from typing import cast
from uuid import UUID, uuid4

from voice_agent.audio.convert import PHONE_RATE, Samples
from voice_agent.audio.live import Resampler
from voice_agent.channels.audiosocket_codec import HANG_UP, Audio, SocketFrame, StreamDecoder, encode
from voice_agent.channels.handover import Handover
from voice_agent.channels.leg import (
    MAX_UNSENT_SECONDS,
    START_SECONDS,
    Answerer,
    PeerError,
    SocketAddress,
    Subnet,
    accepting,
    listed,
)
from voice_agent.channels.stream import StreamLeg, Streams

logger = logging.getLogger(__name__)

GOES_ON = {20: 14, 21: 9, 22: 4}
"""In each series of Asterisk, the first release whose dialplan goes on when the socket closes."""


class AudioSocketLeg(StreamLeg[asyncio.Transport]):
    channel = "audiosocket"
    hindrance = "its dialplan did not announce the call"
    """Why closing the socket would hang up on the caller, if it would."""

    async def transfer(self, handover: Handover) -> bool:
        if self.hindrance:
            logger.error("cannot transfer a call from Asterisk: %s", self.hindrance)
            return False
        return await super().transfer(handover)

    def send(self, samples: Samples) -> None:
        if self.connection.get_write_buffer_size() > MAX_UNSENT_SECONDS * PHONE_RATE * 2:
            raise PeerError("the peer has stopped reading")
        if not self.connection.is_closing():
            self.connection.write(encode(samples))


class AudioSocketServer:
    def __init__(self, answerer: Answerer, networks: Sequence[Subnet], address: SocketAddress | None) -> None:
        self.networks, self._address = networks, address
        self.streams = Streams(answerer, AudioSocketLeg)
        self.expected: dict[str, tuple[str, str]] = {}
        """By id: the caller's number, and the version of Asterisk."""
        self.server: asyncio.Server | None = None

    @property
    def listening(self) -> bool:
        return self.server is not None and accepting(self.server)

    async def start(self) -> None:
        assert self._address
        await self.stop()
        loop = asyncio.get_running_loop()
        self.server = await loop.create_server(lambda: _AudioConnection(self), *self._address)

    async def stop(self) -> None:
        if self.server:
            self.server.close()

    def expect(self, caller: str, version: str = "") -> str:
        """An id for the dialplan to connect with, because the protocol itself carries no caller's number."""
        key = str(uuid4())
        self.expected[key] = caller, version
        asyncio.get_running_loop().call_later(60, self.expected.pop, key, None)
        return key


def _hindrance(version: str) -> str:
    """A version that cannot be read is a build from source, or comes from a dialplan that sends none."""
    if found := re.search(r"(\d+)\.(\d+)", version):
        series, release = int(found[1]), int(found[2])
        if series < min(GOES_ON) or release < GOES_ON.get(series, 0):
            return f"version {series}.{release} would hang up; use SIP, or 20.14, 21.9, 22.4 or later"
    return ""


class _AudioConnection(asyncio.Protocol):
    def __init__(self, server: AudioSocketServer) -> None:
        self._server, self._decoder = server, StreamDecoder()
        self._leg: StreamLeg[asyncio.Transport] | None = None
        self._resamplers: dict[int, Resampler] = {}
        self._closer: asyncio.TimerHandle | asyncio.Task[None]
        self._closer = asyncio.get_running_loop().call_later(START_SECONDS, self._close)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        host = (transport.get_extra_info("peername") or ["0.0.0.0"])[0]
        if not listed(host, self._server.networks):
            logger.warning("refused AudioSocket from %s, which --allow does not list", host)
            self._transport.abort()

    def data_received(self, data: bytes) -> None:
        try:
            for frame in self._decoder.feed(data):
                if not self._transport.is_closing():
                    self._take(frame)
        except PeerError as error:
            if self._leg:
                self._leg.lose(self._transport, error)
            else:
                logger.warning("refused an AudioSocket connection: %s", error)
            self._close()

    def connection_lost(self, error: Exception | None) -> None:
        self._closer.cancel()
        if self._leg:
            self._leg.lose(self._transport)

    def _take(self, frame: SocketFrame) -> None:
        if frame is None:
            self._transport.close()
        elif self._leg is None:
            self._start(frame)
        else:
            self._leg.arrived()
            if isinstance(frame, Audio):
                self._leg.hear(self._at_phone_rate(frame))
            elif isinstance(frame, str):
                self._leg.press(frame)

    def _start(self, frame: SocketFrame) -> None:
        if not isinstance(frame, UUID):
            raise PeerError("the first frame is not the call's id")
        key = str(frame)
        caller, version = self._server.expected.pop(key, ("", None))
        self._leg = self._server.streams.connect(key, self._transport, caller)
        if isinstance(self._leg, AudioSocketLeg) and version is not None:
            self._leg.hindrance = _hindrance(version)
        self._closer.cancel()
        if self._leg:
            self._closer = asyncio.create_task(self._close_when(self._leg.released))
        else:
            self._close()

    def _at_phone_rate(self, audio: Audio) -> Samples:
        if audio.rate not in self._resamplers:
            self._resamplers[audio.rate] = Resampler(audio.rate, PHONE_RATE)
        return self._resamplers[audio.rate](audio.samples)

    async def _close_when(self, released: asyncio.Event) -> None:
        await released.wait()
        self._close()

    def _close(self) -> None:
        if self._transport.is_closing():
            return
        if self._transport.get_write_buffer_size():
            self._transport.abort()
        else:
            self._transport.write(HANG_UP)
            self._transport.close()
