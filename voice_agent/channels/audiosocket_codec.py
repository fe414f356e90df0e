"""Asterisk's AudioSocket frames: a type byte, a big-endian 16-bit length, and the payload."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias
from uuid import UUID

from voice_agent.audio.convert import Samples, from_pcm16, to_pcm16
from voice_agent.channels.leg import PeerError

_HEADER = struct.Struct("!BH")
_HANG_UP, _ID, _KEY, _AUDIO, _ERROR = 0x00, 0x01, 0x03, 0x10, 0xFF
_RATES = dict(enumerate((8_000, 12_000, 16_000, 24_000, 32_000, 44_100, 48_000, 96_000, 192_000), _AUDIO))

HANG_UP = _HEADER.pack(_HANG_UP, 0)


@dataclass(frozen=True, slots=True)
class Audio:
    samples: Samples
    rate: int


SocketFrame: TypeAlias = UUID | Audio | str | None
"""The call's id, its audio, a key, or None for a hang-up."""


def encode(samples: Samples) -> bytes:
    """Audio at 8 kHz, which every version of Asterisk takes."""
    payload = to_pcm16(samples)
    return _HEADER.pack(_AUDIO, len(payload)) + payload


class StreamDecoder:
    """Takes the stream in pieces of any size."""

    def __init__(self) -> None:
        self._bytes = bytearray()

    def feed(self, data: bytes) -> Iterator[SocketFrame]:
        self._bytes += data
        while len(self._bytes) >= _HEADER.size:
            kind, length = _HEADER.unpack_from(self._bytes)
            _check(kind, length)
            end = _HEADER.size + length
            if len(self._bytes) < end:
                return
            payload = bytes(self._bytes[_HEADER.size : end])
            del self._bytes[:end]
            yield _decode(kind, payload)


def _check(kind: int, length: int) -> None:
    """By the header alone, so that a wrong one does not leave us waiting for its payload."""
    if kind == _ERROR:
        raise PeerError("Asterisk reported an error")
    if kind not in (_HANG_UP, _ID, _KEY, *_RATES):
        raise PeerError(f"unknown frame type {kind:#04x}")
    if length % 2 if kind in _RATES else length != {_HANG_UP: 0, _ID: 16, _KEY: 1}[kind]:
        raise PeerError(f"a frame of type {kind:#04x} cannot hold {length} bytes")


def _decode(kind: int, payload: bytes) -> SocketFrame:
    if kind in _RATES:
        return Audio(from_pcm16(payload), _RATES[kind])
    if kind == _ID:
        return UUID(bytes=payload)
    return payload.decode("latin-1") or None
