"""Reads and writes SIP and SDP. The only file that imports aiosipua, of which just the parsers are used."""

import email.parser
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from aiosipua import SdpMessage, SipMessage, SipRequest, SipResponse, parse_sdp
from aiosipua.auth import SipDigestAuth, build_credentials
from aiosipua.headers import parse_auth, parse_params, parse_via, stringify_auth, stringify_via
from aiosipua.sdp import MediaDescription

from voice_agent.channels.leg import SocketAddress

__all__ = ["MediaDescription", "SdpMessage", "SipRequest", "SipResponse", "parse_sdp"]

SipPacket: TypeAlias = SipRequest | SipResponse
Headers: TypeAlias = Iterable[tuple[str, str]]

PORTS = range(1, 2**16)
SDP = "application/sdp"

_URI = re.compile(
    r"(?P<scheme>sips?):(?:(?P<user>[^@\s<>]+)@)?(?P<host>[a-z\d_.-]+|\[[\da-f:.]+\])"
    r"(?::(?P<port>\d{1,5}))?(?P<params>;[^?\s<>]*)?",
    re.IGNORECASE | re.ASCII,
)
_QUOTED = re.compile(r'^\s*"(?:[^"\\]|\\.)*"')
_CHALLENGES = {"www-authenticate": "Authorization", "proxy-authenticate": "Proxy-Authorization"}


class Uri(NamedTuple):
    user: str
    host: str
    port: int | None
    transport: str | None
    """UDP, TCP or TLS, if the URI says."""

    @classmethod
    def parse(cls, text: str) -> "Uri":
        if not (found := _URI.fullmatch(text)) or int(found["port"] or 1) not in PORTS:
            raise ValueError("not a SIP URI")
        named = (parse_params(found["params"] or "").get("transport") or "").upper()
        if named not in ("", "UDP", "TCP", "TLS"):
            raise ValueError("the transport is not udp, tcp or tls")
        transport = "TLS" if found["scheme"].lower() == "sips" else named or None
        port = int(found["port"]) if found["port"] else None
        return cls(found["user"] or "", found["host"].strip("[]").lower(), port, transport)


def parse(data: bytes) -> SipPacket:
    """Raises ValueError unless it has what a response would have to repeat."""
    message = SipMessage.parse(data)
    if not all(message.get_header(name) for name in ("via", "from", "to", "call-id")):
        raise ValueError("a header is missing")
    if not (message.cseq and 0 <= message.cseq.seq < 2**32):
        raise ValueError("no sequence number")
    if isinstance(message, SipRequest):
        message.method = message.method.upper()
    return message


def request(method: str, uri: str, headers: Headers, body: str = "") -> SipRequest:
    message = SipRequest(method=method, uri=uri)
    fill(message, [("Via", ""), ("Max-Forwards", "70"), ("User-Agent", "voice-agent"), *headers], body)
    return message


def fill(message: SipPacket, headers: Headers, body: str = "") -> None:
    """A `body` is SDP."""
    for name, value in headers:
        message.add_header(name, value)
    if body:
        message.content_type, message.text = SDP, body


def copied(message: SipPacket, *names: str) -> list[tuple[str, str]]:
    return [(name, value) for name in names for value in message.get_header_values(name)]


def header(message: SipPacket, *names: str) -> str:
    """The first under any of its `names`, long or compact."""
    return next((value for _, value in copied(message, *names)), "")


def tokens(message: SipPacket, name: str) -> set[str]:
    return {value.lower() for value in message.get_header_values(name) if value}


def sequence(message: SipPacket) -> tuple[int, str]:
    assert message.cseq
    return message.cseq.seq, message.cseq.method.upper()


def split(value: str) -> tuple[str, dict[str, str | None]]:
    """A header's URI or plain value, and the header's own parameters (20.10)."""
    value = _QUOTED.sub("", value)
    first, _, rest = value.partition("<")[2].partition(">") if "<" in value else value.partition(";")
    return first.strip(), parse_params(rest)


def tag(message: SipPacket, name: str) -> str:
    return split(header(message, name))[1].get("tag") or ""


def caller_number(value: str) -> str:
    """Carriers send `tel:` URIs, and parameters after the number."""
    found = re.match(r"tel:([^;]+)|sips?:([^;:@]+)[^@]*@", split(value)[0], re.IGNORECASE)
    return unquote(found[1] or found[2]) if found else ""


def body_of(message: SipPacket, kind: str) -> str | None:
    """The body or, in a multipart one, the part that has this media type."""
    if not message.body.strip():
        return None
    head = f"Content-Type: {message.content_type}\r\n\r\n".encode()
    try:
        parts = list(email.parser.BytesParser().parsebytes(head + message.body).walk())
    except RecursionError:
        raise ValueError("the body is nested too deeply") from None
    for part in parts:
        if part.get_content_type() == kind and isinstance(data := part.get_payload(decode=True), bytes):
            return data.decode(errors="replace")
    return None


def note_source(message: SipRequest, source: SocketAddress) -> int:
    """Marks the first Via with where it came from (18.2.1, RFC 3581). Gives the port for UDP responses."""
    first, *others = message.get_header_values("via")
    via = parse_via(first)
    port = 5060 if via.port is None else via.port
    if "rport" in via.params or port not in PORTS:
        port = source[1]
        via.params["rport"] = str(port)
    if via.host.strip("[]") != source[0] or via.params.keys() & {"rport", "received"}:
        via.params["received"] = source[0]
    message.set_header("Via", stringify_via(via))
    fill(message, (("Via", other) for other in others))
    return port


def authorize(message: SipRequest, challenge: SipResponse, name: str, password: str) -> bool:
    """Adds digest credentials, if the challenge can be answered. A server lists its favourite first."""
    answered = False
    for asking, answering in _CHALLENGES.items():
        for value in challenge.get_header_values(asking):
            secret = SipDigestAuth(name, password)
            if credentials := build_credentials(secret, parse_auth(value), message.method, message.uri):
                message.set_header(answering, stringify_auth(credentials))
                answered = True
                break
    return answered
