"""What every network channel gives the service: the caller's side of one call."""

import asyncio
import ipaddress
import socket
import sys
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import Protocol, TypeAlias

from voice_agent.audio.convert import PHONE_RATE, Samples
from voice_agent.channels.handover import Handover
from voice_agent.channels.jitter import FRAMES_A_SECOND, JitterBuffer
from voice_agent.events import Event, Reason

SocketAddress: TypeAlias = tuple[str, int]
Subnet: TypeAlias = ipaddress.IPv4Network | ipaddress.IPv6Network

KEYS = frozenset("0123456789*#")

MAX_MESSAGE_BYTES = 65_536
MAX_MESSAGES_A_SECOND = 500
BURST_SECONDS = 20
"""How far a peer may run ahead of real time, in audio and in messages."""
MAX_KEYS = 64
START_SECONDS = 5.0
"""For a new connection to say which call it carries."""
STALL_SECONDS = 30.0
MAX_UNSENT_SECONDS = 5
RING_SECONDS = 25
"""How long the target of a transfer may ring."""


class PeerError(Exception):
    """The other end broke the protocol or a limit. The message never quotes what it sent."""


class Leg(ABC):
    """Its methods run on the event loop, and only `transfer` may wait."""

    channel: str
    rate = PHONE_RATE

    def __init__(self, caller: str = "", rate: int | None = None) -> None:
        self.rate = rate or self.rate
        self.caller = "".join(filter(str.isprintable, caller[:64]))
        self.keys: deque[str] = deque()
        self.held = False
        """On hold, the call's time stands still."""
        self.gone: Reason | None = None
        self.fault = ""
        self.afterwards: asyncio.Task[None] | None = None
        """Carries the call on after a transfer, if that is left to us."""
        self.audio = JitterBuffer(self.rate)
        self._heard_at = time.monotonic()
        self._excess = 0.0

    def arrived(self) -> None:
        """Counts one message from the peer."""
        now = time.monotonic()
        self._excess = max(0.0, self._excess - (now - self._heard_at) * MAX_MESSAGES_A_SECOND) + 1
        self._heard_at = now
        if self._excess > BURST_SECONDS * FRAMES_A_SECOND * 2:
            raise PeerError(f"more than {MAX_MESSAGES_A_SECOND} messages a second")

    def hear(self, samples: Samples, timestamp: int | None = None) -> None:
        if self.held:
            return
        self.audio.put(samples, timestamp)
        if self.audio.depth > BURST_SECONDS * FRAMES_A_SECOND:
            raise PeerError(f"audio is more than {BURST_SECONDS} s ahead of real time")

    def press(self, key: str) -> None:
        if len(self.keys) >= MAX_KEYS:
            raise PeerError(f"more than {MAX_KEYS} keys at once")
        if key in KEYS:
            self.keys.append(key)

    def leave(self, fault: Exception | None = None) -> None:
        """The peer hung up, or is hung up on for a `fault`."""
        if not self.gone:
            self.gone, self.fault = ("error", str(fault)) if fault else ("hang-up", "")

    def receive(self) -> Samples | None:
        """The caller's next 20 ms, or nothing while on hold."""
        if self.held:
            self._heard_at = time.monotonic()
            return None
        if time.monotonic() - self._heard_at > STALL_SECONDS:
            raise PeerError(f"nothing received for {STALL_SECONDS:g} s")
        return self.audio.take()

    @abstractmethod
    def send(self, samples: Samples) -> None:
        """Plays the agent's next 20 ms."""

    def notice(self, event: Event) -> None:  # noqa: B027
        """Is told each event of the call."""

    async def transfer(self, handover: Handover) -> bool:
        """Whether the caller is known to be with the target. One who has left unseen is `gone`."""
        return False


class Answerer(Protocol):
    """The service, as a channel sees it."""

    draining: bool

    def admits(self, channel: str) -> bool:
        """Whether there is room for a call. A refusal is counted."""

    def answer(self, leg: Leg) -> asyncio.Future[Reason] | None:
        """Starts the call and gives its end, or nothing if there is no room."""


def accepting(server: asyncio.Server) -> bool:
    """asyncio does not notice when the system stops a socket from listening. Linux can be asked."""
    return server.is_serving() and (
        sys.platform != "linux"
        or all(each.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN) for each in server.sockets)
    )


def family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def format_addr(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def listed(host: str, networks: Sequence[Subnet]) -> bool:
    address = ipaddress.ip_address(host)
    address = getattr(address, "ipv4_mapped", None) or address
    return any(address in network for network in networks)
