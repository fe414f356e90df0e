"""One call's audio and keys over RTP or SRTP."""

import contextlib
import random
import secrets
import socket
import struct
import time
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import pylibsrtp
from pylibsrtp import Policy

from voice_agent.audio.convert import PHONE_RATE, Samples
from voice_agent.audio.live import Resampler
from voice_agent.channels.jitter import FRAMES_A_SECOND
from voice_agent.channels.leg import MAX_KEYS, SocketAddress, family
from voice_agent.channels.sip.codecs import CODECS, Codec
from voice_agent.channels.sip.sdp import KEY_TYPE, SUITES, Crypto, Negotiation, Terms
from voice_agent.channels.sip.settings import SipSettings
from voice_agent.channels.sip.tones import key_tone

EVENTS = "0123456789*#"
MAX_PACKET_BYTES = 2_048
PACKETS_AT_ONCE = 50
"""Read in each 20 ms. The kernel drops what a flood adds."""
MOVED_SECONDS = 2.0
"""When the peer has been silent for this long, its NAT may have given it another port."""
TICKS = PHONE_RATE // FRAMES_A_SECOND
_PRESS = [*((10, TICKS * frames) for frames in range(1, 6)), *[(0x80 | 10, TICKS * 6)] * 3]
"""The volume and duration in each packet of a key. Its end is sent three times (RFC 4733, 2.5.1.4)."""
_HEADER = struct.Struct("!BBHII")
_PROFILES = (Policy.SRTP_PROFILE_AES128_CM_SHA1_80, Policy.SRTP_PROFILE_AES128_CM_SHA1_32)


class TimedSamples(NamedTuple):
    samples: Samples
    timestamp: int


class Media:
    """The socket is read on the call's 20 ms beat, so a packet does not wake the event loop."""

    def __init__(self, settings: SipSettings, advertised: str, signalling: str) -> None:
        self._socket = _bind(settings.address[0], settings.rtp_ports)
        self.sdp = Negotiation((advertised, self._socket.getsockname()[1]), settings.require_srtp)
        self._signalling = signalling
        self._terms: Terms | None = None
        self._peer: SocketAddress | None = None
        self._heard_at = 0.0
        self._codecs: dict[str, Codec] = {}
        self._resamplers: dict[tuple[int, int], Resampler] = {}
        self._inward: pylibsrtp.Session | None = None
        self._outward: dict[str, pylibsrtp.Session] = {}
        self._number, self._time, self._source = (
            secrets.randbits(15),
            secrets.randbits(31),
            secrets.randbits(32),
        )
        self._marker = 0x80
        self._keys: deque[int] = deque(maxlen=16)
        self._pressing: deque[tuple[str, int]] = deque()

    def close(self) -> None:
        self._socket.close()

    @property
    def rate(self) -> int:
        """Of the codec agreed so far."""
        terms = self.sdp.terms
        return CODECS[terms.codecs[terms.audio_type]].rate if terms else PHONE_RATE

    def read(self, rate: int) -> Iterator[TimedSamples | str | None]:
        """For each packet from the peer: its sound at `rate`, a new key, or nothing."""
        terms = self._follow_terms()
        for _ in range(PACKETS_AT_ONCE):
            try:
                data, source = self._socket.recvfrom(MAX_PACKET_BYTES)
            except OSError:
                return
            if terms and self._may_send(source[:2], terms):
                try:
                    taken = self._take(self._inward.unprotect(data) if self._inward else data, terms, rate)
                except pylibsrtp.Error:
                    continue
                except (ValueError, struct.error):  # Comfort noise, STUN and keep-alives are signs of life.
                    if source[:2] in (self._peer, terms.address):
                        yield None
                else:
                    self._peer, self._heard_at = source[:2], time.monotonic()
                    yield taken

    def send(self, samples: Samples) -> None:
        """Takes 20 ms at any rate."""
        if (terms := self._follow_terms()) and not terms.held:
            packet = self._packet(samples, terms)
            if terms.crypto:
                packet = self._outward[terms.crypto.suite].protect(packet)
            with contextlib.suppress(OSError):  # As if the network had lost it.
                self._socket.sendto(packet, self._peer or terms.address)
            self._marker, self._number = 0, (self._number + 1) % 2**16
        else:
            self._marker = 0x80
        self._time = (self._time + TICKS) % 2**32

    def press(self, key: str) -> None:
        """Sends a key in place of the next frames."""
        if len(self._pressing) < MAX_KEYS * len(_PRESS):
            self._pressing.extend((key, step) for step in range(len(_PRESS)))

    def _packet(self, samples: Samples, terms: Terms) -> bytes:
        key, step = self._pressing.popleft() if self._pressing else ("", 0)
        if key and terms.key_type is not None:
            kind, start = terms.key_type | (0 if step else 0x80), (self._time - step * TICKS) % 2**32
            payload = struct.pack("!BBH", EVENTS.index(key), *_PRESS[step])
        else:
            codec = self._codec(terms.codecs[terms.audio_type])
            if key:
                samples = key_tone(key, step, len(samples)) if _PRESS[step][0] < 0x80 else 0 * samples
            kind, start = terms.audio_type | self._marker, self._time
            payload = codec.encode(self._resample(samples, len(samples) * FRAMES_A_SECOND, codec.rate))
        return _HEADER.pack(0x80, kind, self._number, start, self._source) + payload

    def _follow_terms(self) -> Terms | None:
        old, new = self._terms, self.sdp.terms
        if new and new is not old:
            if not old or new.address != old.address:
                self._peer = None
            if not old or new.crypto != old.crypto:
                self._inward = new.crypto and _session(new.crypto, Policy.SSRC_ANY_INBOUND)
            if new.crypto and new.crypto.suite not in self._outward:
                ours = new.crypto._replace(key=self.sdp.key)
                self._outward[ours.suite] = _session(ours, Policy.SSRC_ANY_OUTBOUND)
            self._terms = new
        return new

    def _may_send(self, source: SocketAddress, terms: Terms) -> bool:
        """Behind NAT, audio comes from another port than the SDP names, or from where the SIP did."""
        if source in (terms.address, self._peer):
            return True
        free = self._peer is None or time.monotonic() - self._heard_at > MOVED_SECONDS
        return free and source[0] in (terms.address[0], self._signalling)

    def _take(self, packet: bytes, terms: Terms, rate: int) -> TimedSamples | str | None:
        kind, timestamp, payload = _unpack(packet)
        if kind in terms.codecs:
            codec = self._codec(terms.codecs[kind])
            samples = self._resample(codec.decode(payload), codec.rate, rate)
            return TimedSamples(samples, timestamp * rate // PHONE_RATE % 2**32)
        # A peer may answer our offer with a number of its own for keys, and still send them under ours.
        if terms.key_type is None or kind not in (terms.key_type, KEY_TYPE) or len(payload) < 4:
            raise ValueError("an unknown payload")
        # All packets of one press share a timestamp. Any one will do, whichever are lost or late.
        if timestamp in self._keys:
            return None
        self._keys.append(timestamp)
        return EVENTS[payload[0] : payload[0] + 1]

    def _codec(self, name: str) -> Codec:
        if name not in self._codecs:
            self._codecs[name] = CODECS[name]()
        return self._codecs[name]

    def _resample(self, samples: Samples, source: int, target: int) -> Samples:
        if source == target:
            return samples
        if (source, target) not in self._resamplers:
            self._resamplers[source, target] = Resampler(source, target)
        return self._resamplers[source, target](samples)


def _unpack(packet: bytes) -> tuple[int, int, bytes]:
    """The payload type, the timestamp and the payload (RFC 3550, 5.1)."""
    flags, kind, _, timestamp, _ = _HEADER.unpack_from(packet)
    start = _HEADER.size + 4 * (flags & 0x0F)
    if flags & 0x10:
        start += 4 + 4 * struct.unpack_from("!H", packet, start + 2)[0]
    end = len(packet) - (packet[-1] if flags & 0x20 else 0)
    if flags >> 6 != 2 or start > end:
        raise ValueError("not RTP")
    return kind & 0x7F, timestamp, packet[start:end]


def _session(crypto: Crypto, direction: int) -> pylibsrtp.Session:
    profile = _PROFILES[SUITES.index(crypto.suite)]
    return pylibsrtp.Session(Policy(crypto.key, direction, srtp_profile=profile))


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
