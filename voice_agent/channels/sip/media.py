"""One call's audio and keys over RTP, and the SDP that agrees on them."""

import contextlib
import ipaddress
import random
import secrets
import socket
from collections import deque
from dataclasses import dataclass

from aiortp.dtmf import DtmfEvent
from aiortp.packet import RtpPacket
from aiosipua import SdpMessage, SdpNegotiationError, build_sdp, negotiate_sdp

from voice_agent.audio.convert import PHONE_RATE, Law, Samples, from_g711, to_g711
from voice_agent.channels.leg import Address, Leg
from voice_agent.channels.sip.transport import family

LAWS: dict[int, Law] = {0: "ULAW", 8: "ALAW"}
DIRECTIONS = frozenset({"sendrecv", "sendonly", "recvonly", "inactive"})
MAX_PACKET_BYTES = 2_048
PACKETS_AT_ONCE = 50
"""Read in each 20 ms. The kernel drops what a flood adds."""


@dataclass(frozen=True)
class Terms:
    """What the peer's SDP asks for."""

    address: Address
    audio_type: int
    key_type: int | None
    held: bool


def terms(sdp: SdpMessage) -> Terms:
    audio, address = sdp.audio, sdp.rtp_address
    if audio is None or address is None or audio.proto != "RTP/AVP" or not 0 <= address[1] < 2**16:
        raise SdpNegotiationError("no unencrypted audio is offered")
    try:
        host = ipaddress.ip_address(address[0])
    except ValueError:
        raise SdpNegotiationError("the media address is not an IP address") from None
    usable = [codec.payload_type for codec in audio.codecs if codec.payload_type in LAWS]
    if not usable:
        raise SdpNegotiationError("neither PCMU nor PCMA is offered")
    keys = (
        codec.payload_type
        for codec in audio.codecs
        if (codec.encoding_name.lower(), codec.clock_rate) == ("telephone-event", PHONE_RATE)
    )
    directions = DIRECTIONS & audio.attributes.keys() or DIRECTIONS & sdp.attributes.keys()
    held = bool(directions & {"sendonly", "inactive"}) or host.is_unspecified or not address[1]
    return Terms((str(host), address[1]), usable[0], next(keys, None), held)


class Media:
    """The socket is read on the call's 20 ms beat, so a packet does not wake the event loop."""

    def __init__(self, bound: str, ports: range, advertised: str, signalling: str) -> None:
        self.terms: Terms | None = None
        self._advertised, self._signalling = advertised, signalling
        self._peer: Address | None = None
        self._socket = _bind(bound, ports)
        self._port: int = self._socket.getsockname()[1]
        self._packet = RtpPacket(0, 1, secrets.randbits(15), secrets.randbits(31), secrets.randbits(32))
        self._session, self._version = str(secrets.randbits(31)), 0
        self._described: SdpMessage | None = None
        self._keys: deque[int] = deque(maxlen=16)

    def close(self) -> None:
        self._socket.close()

    def agree(self, sdp: SdpMessage) -> None:
        new = terms(sdp)
        if self.terms is None or new.address != self.terms.address:
            self._peer = None
        self.terms = new

    def describe(self, offer: SdpMessage | None) -> SdpMessage:
        """Our answer to `offer`, or our own offer if the peer made none."""
        if offer is None:
            kind, keys = (self.terms.audio_type, self.terms.key_type) if self.terms else (0, 101)
            name = "PCMA" if kind else "PCMU"
            sdp = build_sdp(self._advertised, self._port, kind, name, dtmf_payload_type=keys or 0)
        else:
            self.agree(offer)
            assert self.terms
            sdp, _ = negotiate_sdp(offer, self._advertised, self._port, list(LAWS), self.terms.key_type or 0)
        self._version += self._described is None or sdp.media != self._described.media
        sdp.origin.session_id, sdp.origin.session_version = self._session, str(self._version)
        self._described = sdp
        return sdp

    def read(self, leg: Leg) -> None:
        """Gives `leg` what its peer has sent."""
        for _ in range(PACKETS_AT_ONCE):
            try:
                data, source = self._socket.recvfrom(MAX_PACKET_BYTES)
            except OSError:
                return
            if self._from_peer(source[:2]):
                leg.arrived()
                with contextlib.suppress(ValueError):  # STUN and keep-alives come to this port too.
                    self._take(RtpPacket.parse(data), leg)

    def send(self, samples: Samples) -> None:
        packet = self._packet
        if self.terms and not self.terms.held:
            packet.payload_type = self.terms.audio_type
            packet.payload = to_g711(samples, LAWS[packet.payload_type])
            with contextlib.suppress(OSError):  # As if the network had lost it.
                self._socket.sendto(packet.serialize(), self._peer or self.terms.address)
            packet.marker, packet.sequence_number = 0, (packet.sequence_number + 1) % 2**16
        else:
            packet.marker = 1
        packet.timestamp = (packet.timestamp + len(samples)) % 2**32

    def _from_peer(self, source: Address) -> bool:
        if self.terms is None:
            return False
        # A phone behind NAT names its private address, and its audio comes from where its SIP did.
        behind_nat = self._peer is None and source[0] == self._signalling != self.terms.address[0]
        if source == self.terms.address or behind_nat:
            self._peer = source
        return source == self._peer

    def _take(self, packet: RtpPacket, leg: Leg) -> None:
        assert self.terms
        if packet.payload_type in LAWS:
            leg.hear(from_g711(packet.payload, LAWS[packet.payload_type]), packet.timestamp)
        elif packet.payload_type == self.terms.key_type and packet.timestamp not in self._keys:
            # All packets of one press share a timestamp. Any one will do, whichever are lost or late.
            leg.press(DtmfEvent.parse(packet.payload).digit)
            self._keys.append(packet.timestamp)


def _bind(host: str, ports: range) -> socket.socket:
    rtp = socket.socket(family(host), socket.SOCK_DGRAM)
    rtp.setblocking(False)
    even = ports[ports.start % 2 :: 2]
    first = random.randrange(len(even))
    for step in range(len(even)):
        with contextlib.suppress(OSError):
            rtp.bind((host, even[(first + step) % len(even)]))
            return rtp
    rtp.close()
    raise OSError("every RTP port is in use")
