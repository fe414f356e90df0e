"""Carries SIP messages over UDP, TCP and TLS, and only from hosts that may send them."""

import asyncio
import contextlib
import functools
import logging
import re
import socket
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

from voice_agent.channels.leg import (
    MAX_MESSAGE_BYTES,
    START_SECONDS,
    SocketAddress,
    accepting,
    family,
    format_addr,
)
from voice_agent.channels.sip.settings import SipSettings

logger = logging.getLogger(__name__)

MAX_CONNECTIONS = 500
PING = b"\r\n\r\n"
_LENGTH = re.compile(rb"^(?:content-length|l)[ \t]*:[ \t]*(\d{1,9})[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Hop:
    """The next SIP server or phone."""

    transport: str
    address: SocketAddress
    name: str = field(default="", compare=False)
    """What its certificate must say. A hop without one has reached us, and cannot be connected to."""

    @property
    def reliable(self) -> bool:
        return self.transport != "UDP"


def default_port(transport: str) -> int:
    return 5061 if transport == "TLS" else 5060


class Transport(asyncio.DatagramProtocol):
    def __init__(
        self, settings: SipSettings, allows: Callable[[str], bool], deliver: Callable[[bytes, Hop], None]
    ) -> None:
        self.allows, self.deliver, self._settings = allows, deliver, settings
        self.udp: asyncio.DatagramTransport | None = None
        self.connections: dict[Hop, asyncio.Transport] = {}
        self._servers: dict[str, asyncio.Server] = {}
        self._opening: defaultdict[Hop, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def listening(self) -> bool:
        return bool(self.udp and not self.udp.is_closing()) and all(map(accepting, self._servers.values()))

    async def start(self) -> None:
        """Opens whichever of its ports are not open."""
        loop, settings = asyncio.get_running_loop(), self._settings
        if self.udp is None or self.udp.is_closing():
            self.udp, _ = await loop.create_datagram_endpoint(lambda: self, settings.address)
        for transport, address in (("TCP", settings.address), ("TLS", settings.tls)):
            old = self._servers.get(transport)
            if address and not (old and accepting(old)):
                if old:
                    old.close()
                context = settings.server_context() if transport == "TLS" else None
                connection = functools.partial(_Connection, self, transport)
                try:
                    self._servers[transport] = await loop.create_server(connection, *address, ssl=context)
                except OSError as error:
                    error.filename = f"{format_addr(*address)} ({transport})"
                    raise

    def close(self) -> None:
        for each in (self.udp, *self._servers.values(), *self.connections.values()):
            if each:
                each.close()

    async def open(self, hop: Hop) -> None:
        """Raises OSError if `hop` needs a connection and none can be made."""
        if not hop.reliable or hop in self.connections:
            return
        if not hop.name:
            raise ConnectionError("the peer has closed its connection")
        async with self._opening[hop]:
            if hop in self.connections:
                return
            context = (
                await asyncio.to_thread(self._settings.client_context) if hop.transport == "TLS" else None
            )
            async with asyncio.timeout(START_SECONDS):
                await asyncio.get_running_loop().create_connection(
                    lambda: _Connection(self, hop.transport), *hop.address, ssl=context,
                    server_hostname=hop.name if context else None, local_addr=(self._settings.address[0], 0),
                )  # fmt: skip

    def send(self, data: bytes, hop: Hop) -> None:
        """What cannot be sent is lost, as it might be on the way."""
        if not hop.reliable and self.udp and not self.udp.is_closing():
            self.udp.sendto(data, hop.address)
        elif connection := self.connections.get(hop):
            connection.write(data)
            if connection.get_write_buffer_size() > 4 * MAX_MESSAGE_BYTES:
                connection.abort()

    def own_address(self, hop: Hop) -> SocketAddress:
        """Where `hop` reaches us. Naming a connection's own port makes servers call us over it."""
        carrier = self.connections.get(hop) or self.udp
        host, port = ((carrier and carrier.get_extra_info("sockname")) or self._settings.address)[:2]
        if host in ("0.0.0.0", "::") and not self._settings.advertise:
            with socket.socket(family(host), socket.SOCK_DGRAM) as probe:
                probe.connect(hop.address)  # This sends nothing.
                host = probe.getsockname()[0]
        return self._settings.advertise or host, port

    def datagram_received(self, data: bytes, addr: SocketAddress) -> None:
        # Strangers get no answer and cost no parsing. A blank datagram only keeps a NAT open.
        if not self.allows(addr[0]):
            _report(addr[0])
        elif data.strip():
            self.deliver(data, Hop("UDP", addr[:2]))


class _Connection(asyncio.Protocol):
    """Cuts a stream into messages by their Content-Length (18.3)."""

    def __init__(self, owner: Transport, transport: str) -> None:
        self._owner, self._kind, self._bytes = owner, transport, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)
        self._hop = Hop(self._kind, (transport.get_extra_info("peername") or ("0.0.0.0", 0))[:2])
        if not self._owner.allows(self._hop.address[0]):
            _report(self._hop.address[0])
            self._socket.abort()
        elif len(self._owner.connections) >= MAX_CONNECTIONS:
            self._drop(f"more than {MAX_CONNECTIONS} connections")
        else:
            self._owner.connections[self._hop] = self._socket
            with contextlib.suppress(OSError):  # Or those whose peers have vanished would pile up.
                transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)

    def connection_lost(self, error: Exception | None) -> None:
        if self._owner.connections.get(self._hop) is self._socket:
            del self._owner.connections[self._hop]

    def data_received(self, data: bytes) -> None:
        if not self._bytes and data == PING:
            self._owner.send(b"\r\n", self._hop)  # RFC 5626, 3.5.1.
        self._bytes += data
        while not self._socket.is_closing():
            self._bytes = self._bytes.lstrip(b"\r\n")
            head, whole, _ = self._bytes.partition(b"\r\n\r\n")
            length = _LENGTH.search(head) if whole else None
            size = len(head) + len(whole) + (int(length[1]) if length else 0)
            if size > MAX_MESSAGE_BYTES:
                self._drop(f"a message is longer than {MAX_MESSAGE_BYTES:,} bytes")
            elif whole and not length:
                self._drop("a message has no Content-Length")
            elif not whole or len(self._bytes) < size:
                return
            else:
                message, self._bytes = self._bytes[:size], self._bytes[size:]
                self._owner.deliver(message, self._hop)

    def _drop(self, cause: str) -> None:
        logger.warning("closed a SIP connection from %s: %s", self._hop.address[0], cause)
        self._socket.abort()


@functools.lru_cache(1_000)
def _report(host: str) -> None:
    """Once for each host, because scanners would flood the log."""
    logger.warning("ignoring SIP from %s, which --allow does not list", host)
