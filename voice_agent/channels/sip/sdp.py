"""Agrees on a call's audio, by offer and answer (RFC 3264), and on its keys for SRTP (RFC 4568)."""

import base64
import ipaddress
import re
import secrets
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from voice_agent.channels.leg import SocketAddress
from voice_agent.channels.sip.codecs import CODECS
from voice_agent.channels.sip.syntax import MediaDescription, SdpMessage, parse_sdp

KEY_TYPE = 101
SUITES = ("AES_CM_128_HMAC_SHA1_80", "AES_CM_128_HMAC_SHA1_32")
ANSWERS = {"sendrecv": "sendrecv", "sendonly": "recvonly", "recvonly": "sendonly", "inactive": "inactive"}
_CRYPTO = re.compile(rf"(\d{{1,9}}) ({'|'.join(SUITES)}) inline:([A-Za-z0-9+/]{{40}})(\|[\d^]+)?")
"""Without a key index or session parameters, which would change the packets."""


class Unacceptable(ValueError):
    """The message never quotes the SDP."""


class Crypto(NamedTuple):
    tag: str
    suite: str
    key: bytes


@dataclass(frozen=True)
class Terms:
    """What the peer's SDP asks for."""

    address: SocketAddress
    codecs: dict[int, str]
    """By payload type. We send the first."""
    key_type: int | None
    direction: str
    profile: str
    crypto: Crypto | None

    @cached_property
    def held(self) -> bool:
        return self.direction in ("sendonly", "inactive") or self.address[0] in ("0.0.0.0", "::")

    @cached_property
    def audio_type(self) -> int:
        return next(iter(self.codecs))


class Negotiation:
    def __init__(self, address: SocketAddress, require_srtp: bool = False) -> None:
        self.terms: Terms | None = None
        self.key = secrets.token_bytes(30)
        self._address, self._require_srtp = address, require_srtp
        self._around: tuple[list[str], list[str]] = [], []
        """The refused streams before and after ours. Each later SDP must keep their places."""
        self._session, self._version = secrets.randbits(31), 0
        self._lines: list[str] = []

    def answer(self, offer: str) -> str:
        terms = self.accept(offer)
        codecs = {terms.audio_type: terms.codecs[terms.audio_type]}
        return self._describe(codecs, terms.key_type, ANSWERS[terms.direction], terms.profile, terms.crypto)

    def offer(self, *, srtp: bool = False) -> str:
        if terms := self.terms:
            return self._describe(terms.codecs, terms.key_type, "sendrecv", terms.profile, terms.crypto)
        self._require_srtp |= srtp
        crypto = Crypto("1", SUITES[0], b"") if self._require_srtp else None
        codecs = {codec.payload_type: name for name, codec in CODECS.items()}
        return self._describe(codecs, KEY_TYPE, "sendrecv", "RTP/SAVP" if crypto else "RTP/AVP", crypto)

    def accept(self, text: str) -> Terms:
        """Takes the first stream that will do. If none does, the old terms stay."""
        sdp, refusal = parse_sdp(text), Unacceptable("no audio is offered")
        for number, stream in enumerate(sdp.media):
            try:
                if stream.media == "audio":
                    self.terms = self._terms(sdp, stream)
                    refused = [f"m={m.media} 0 {m.proto} {' '.join(m.formats)}" for m in sdp.media]
                    self._around = refused[:number], refused[number + 1 :]
                    return self.terms
            except Unacceptable as error:
                refusal = error
        raise refusal

    def _terms(self, sdp: SdpMessage, stream: MediaDescription) -> Terms:
        if not 0 < stream.port < 2**16:
            raise Unacceptable("the audio stream is refused")
        connection = stream.connection or sdp.connection
        try:
            host = ipaddress.ip_address(connection.address if connection else "")
        except ValueError:
            raise Unacceptable("the media address is not an IP address") from None
        names = {
            codec.payload_type: codec.encoding_name.upper()
            for codec in stream.codecs
            if codec.payload_type in range(128) and (codec.clock_rate == 8_000 or codec.payload_type == 9)
        }
        if not (codecs := {number: name for number, name in names.items() if name in CODECS}):
            raise Unacceptable(f"none of {', '.join(CODECS)} is offered")
        offers = filter(
            None, (_CRYPTO.fullmatch(line.strip()) for line in stream.attributes.get("crypto", []))
        )
        crypto = next((Crypto(found[1], found[2], base64.b64decode(found[3])) for found in offers), None)
        if stream.proto not in ("RTP/AVP", "RTP/SAVP") or (stream.proto == "RTP/SAVP" and not crypto):
            raise Unacceptable("the audio is neither RTP nor SRTP with an AES_CM_128 key in the SDP")
        if self._require_srtp and not crypto:
            raise Unacceptable("the audio is not encrypted")
        key_type = next((number for number, name in names.items() if name == "TELEPHONE-EVENT"), None)
        direction = next(
            (each for each in (*stream.attributes, *sdp.attributes) if each in ANSWERS), "sendrecv"
        )
        return Terms((str(host), stream.port), codecs, key_type, direction, stream.proto, crypto)

    def _describe(
        self,
        codecs: dict[int, str],
        key_type: int | None,
        direction: str,
        profile: str,
        crypto: Crypto | None,
    ) -> str:
        host, port = self._address
        formats = codecs if key_type is None else codecs | {key_type: "telephone-event"}
        ours = [f"m=audio {port} {profile} {' '.join(map(str, formats))}"]
        ours += [f"a=rtpmap:{number} {name}/8000" for number, name in formats.items()]
        if key_type is not None:
            ours.append(f"a=fmtp:{key_type} 0-15")
        if crypto:
            ours.append(f"a=crypto:{crypto.tag} {crypto.suite} inline:{base64.b64encode(self.key).decode()}")
        lines = [*self._around[0], *ours, "a=ptime:20", f"a={direction}", *self._around[1]]
        if lines != self._lines:
            self._version, self._lines = self._version + 1, lines
        where = f"IN IP{6 if ':' in host else 4} {host}"
        head = ["v=0", f"o=- {self._session} {self._version} {where}", "s=-", f"c={where}", "t=0 0"]
        return "".join(f"{line}\r\n" for line in (*head, *lines))
