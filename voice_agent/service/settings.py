"""How a node is set up."""

import ipaddress
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from voice_agent.agent.load import Agent
from voice_agent.channels.leg import SocketAddress, Subnet, format_addr
from voice_agent.channels.sip.settings import SipSettings
from voice_agent.connectors.notices import Mailer
from voice_agent.errors import InputError

LOOPBACK = (ipaddress.ip_network("127.0.0.0/8"), ipaddress.ip_network("::1"))


@dataclass(frozen=True)
class Settings:
    token: str = field(repr=False)
    http: SocketAddress = ("127.0.0.1", 8000)
    sip: SocketAddress | None = None
    audiosocket: SocketAddress | None = None
    networks: Sequence[Subnet] = LOOPBACK
    """Who may call over SIP and AudioSocket."""
    rtp_ports: range = range(10_000, 20_001)
    advertise: str | None = None
    register: str | None = None
    sip_password: str = field(default="", repr=False)
    sip_auth_name: str | None = None
    sip_proxy: str | None = None
    sip_tls: SocketAddress | None = None
    sip_cert: Path | None = None
    sip_ca: Path | None = None
    require_srtp: bool = False
    refer: bool = False
    dialplan_token: str = field(default="", repr=False)
    """Opens only what Asterisk's dialplan needs."""
    public_url: str | None = None
    twilio_token: str = field(default="", repr=False)
    max_calls: int = 100
    max_call_seconds: float = 1800
    drain_seconds: float = 300
    record: bool = False
    retention_days: float = 90
    seed: int | None = None
    explore: float = 0.0
    improve: Callable[[Agent], dict[str, str]] | None = None
    """With `--improve`: finds the scenarios that an agent fails, which no new policy may add to."""
    mailer: Mailer | None = None

    @property
    def url(self) -> str:
        """Of the console."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.http[0], self.http[0])
        return (self.public_url or f"http://{format_addr(host, self.http[1])}").rstrip("/")

    def for_sip(self) -> SipSettings:
        assert self.sip
        return SipSettings(
            self.sip, self.networks, self.rtp_ports, self.advertise, self.register, self.sip_auth_name,
            self.sip_password, self.sip_proxy, self.sip_tls, self.sip_cert, self.sip_ca, self.require_srtp,
            self.refer,
        )  # fmt: skip

    token_is_new: bool = False
    """It was made at this start, and not chosen by the operator."""

    def __post_init__(self) -> None:
        if not (self.token.isascii() and self.token.isprintable()) or self.token != self.token.strip():
            raise InputError("VOICE_AGENT_TOKEN: use plain ASCII, with no space at either end")
        if self.register and not self.sip:
            raise InputError("--register: needs --sip, the address at which the PBX will call")
        if not self.sip and (self.sip_proxy or self.sip_tls):
            raise InputError("--sip-proxy and --sip-tls: need --sip")
        if self.sip:
            self.for_sip()
        if self.dialplan_token == self.token:
            raise InputError(
                "VOICE_AGENT_DIALPLAN_TOKEN: Asterisk logs it, so it cannot be VOICE_AGENT_TOKEN"
            )
        if self.advertise and not _is_ip_address(self.advertise):
            raise InputError("--advertise: give an IP address")
        if not all(map(math.isfinite, (self.max_call_seconds, self.drain_seconds, self.retention_days))):
            raise InputError(
                "--max-call-seconds, --drain-seconds and --retention-days must be finite numbers"
            )
        if self.public_url:
            try:
                url = urlsplit(self.public_url)
                _ = url.port  # Raises unless it is one.
            except ValueError:
                url = urlsplit("")
            if url.scheme not in ("http", "https") or not url.netloc or url.path.strip("/") or url.query:
                raise InputError("--public-url: give a scheme and a host, such as https://agent.example.org")


def _is_ip_address(text: str) -> bool:
    try:
        return bool(ipaddress.ip_address(text))
    except ValueError:
        return False


def parse_address(text: str, option: str) -> SocketAddress:
    """`HOST:PORT`, or a port alone for loopback."""
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise InputError(f'{option}: "{text}" is not HOST:PORT with a port from 1 to 65535')
    return {"": "127.0.0.1", "localhost": "127.0.0.1"}.get(host, host.strip("[]")), int(port)


def parse_networks(texts: Sequence[str]) -> Sequence[Subnet]:
    try:
        parts = [part.strip() for text in texts for part in text.split(",")]
        return [ipaddress.ip_network(part, strict=False) for part in parts] or LOOPBACK
    except ValueError as error:
        raise InputError(f"--allow: {error}; write it as 192.168.1.0/24") from None


def parse_ports(text: str) -> range:
    first, _, last = text.partition("-")
    if not (first.isdecimal() and last.isdecimal() and 1024 <= int(first) < int(last) < 2**16):
        raise InputError(f'--rtp-ports: "{text}" is not FIRST-LAST, from 1024 to 65535')
    return range(int(first), int(last) + 1)
