"""One reply on its way to the caller, and how much of it they have heard."""

from collections import deque
from collections.abc import Iterator

from voice_agent.audio.convert import Samples, count, silence
from voice_agent.speaking.cache import Piece

AHEAD = count(3.0)
"""How far synthesis runs ahead of playback. What lies beyond is never made if the caller cuts in."""
SAMPLES_A_CHARACTER = count(1 / 16)
"""Stands in for the length of a sentence that is not all made yet."""
RESTARTS = 2
"""A sentence that noise has stopped this often plays through the next noise."""


class Playback:
    def __init__(self, text: str = "", pieces: Iterator[Piece] | None = None) -> None:
        self.text = text
        self.pieces = pieces
        """None once the voice has made them all."""
        self.paused = False
        self.restarts = 0
        self.ready = 0
        """The samples that are made and have yet to play."""
        self._sentence: list[Piece] = []
        """The pieces that have played of the current sentence."""
        self._waiting: deque[Piece] = deque()
        self._offset = 0
        """Into the first waiting piece."""
        self._said = 0
        """Characters in the sentences that have played."""

    def add(self, piece: Piece | None) -> None:
        """The voice's next piece, or None after its last."""
        if piece is None:
            self.pieces = None
        else:
            self._waiting.append(piece)
            self.ready += len(piece.samples)

    @property
    def hungry(self) -> bool:
        return self.pieces is not None and self.ready < AHEAD

    @property
    def finished(self) -> bool:
        return self.pieces is None and not self._waiting

    @property
    def starved(self) -> bool:
        """The voice has fallen behind, and the caller hears a gap."""
        return self.pieces is not None and not self._waiting

    def ends_within(self, samples: int) -> bool:
        return self.pieces is None and self.ready <= samples

    def play(self, length: int) -> Samples:
        out, filled = silence(length), 0
        while self._waiting and filled < length and not self.paused:
            piece = self._waiting[0]
            part = piece.samples[self._offset : self._offset + length - filled]
            out[filled : filled + len(part)] = part
            filled += len(part)
            self._offset += len(part)
            if self._offset == len(piece.samples):
                self._sentence.append(self._waiting.popleft())
                self._offset = 0
                if piece.last:
                    self._said, self._sentence, self.restarts = piece.sentence[1], [], 0
        self.ready -= filled
        return out

    def pause(self, *, insist: bool = False) -> None:
        if not self.finished and (insist or self.restarts < RESTARTS):
            self.paused = True

    def resume(self) -> None:
        """From the start of the sentence that was cut off."""
        if self.paused and not (self._waiting and self._waiting[0].last):
            self.ready += self._position
            self._waiting.extendleft(reversed(self._sentence))
            self._sentence, self._offset = [], 0
            self.restarts += 1
        self.paused = False

    @property
    def said(self) -> float:
        """How many characters of the text have played, taking each sentence to be spoken evenly."""
        known = [*self._sentence, *self._waiting]
        if not known:
            return len(self.text) if self.finished else self._said
        start, end = known[0].sentence
        pieces = [piece for piece in known if piece.sentence == (start, end)]
        length = sum(len(piece.samples) for piece in pieces if not piece.last)
        if not pieces[-1].last:
            length = max(length, (end - start) * SAMPLES_A_CHARACTER)
        return start + (end - start) * min(1, self._position / max(1, length))

    def has_said(self, value: str) -> bool:
        """Whether half of a value has played. One that the text words differently must be near its end."""
        place = self.text.lower().rfind(value.lower())
        return self.said >= (place + len(value) / 2 if place >= 0 else 0.7 * len(self.text))

    @property
    def _position(self) -> int:
        return sum(len(piece.samples) for piece in self._sentence) + self._offset
