"""The written forms of words.

Whisper writes rather than transcribes: it chooses capitals and punctuation, and splits a word into tokens
in several ways. Here each token is reduced to its letters, so that all of those forms spell one word.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MARKS = {",", ".", "?", "!", "-", "...", "/", "%", "@", " $", " &"}
"""What may stand between words. Brackets and the like are left out: Whisper puts noises in them."""
_LETTERS = re.compile(r"[a-z0-9']+|:")
_ORDINAL_ENDINGS = {"st", "nd", "rd", "th"}


class Tokens:
    def __init__(self, texts: Sequence[str], size: int) -> None:
        """`size` counts the special tokens too, which follow the one that ends a transcript."""
        self.texts = [*texts, ""]
        self.end = len(texts)
        self._ids = {text: token for token, text in enumerate(texts)}
        self.letters = [_letters(text) for text in self.texts]
        self.spelling: dict[str, list[int]] = defaultdict(list)
        """The tokens that have these letters."""
        for token, letters in enumerate(self.letters):
            self.spelling[letters].append(token)
        self._bans = np.full(size, -np.inf, np.float32)
        self._bans[: self.end] = [
            0 if self.letters[n] or text in MARKS else -np.inf for n, text in enumerate(texts)
        ]
        self._bans[self.end] = 0

    def likeliest(self, chances: NDArray[np.float32], count: int) -> list[int]:
        allowed, found = chances + self._bans, []
        for _ in range(count):  # For so few, quicker than a partition.
            found.append(int(allowed.argmax()))
            allowed[found[-1]] = -np.inf
        return found

    def encode(self, text: str) -> list[int]:
        """Longest token first. A character with no token of its own is left out."""
        found = []
        for piece in re.findall(r" ?\w+|\S", text):
            while piece:
                size = next((n for n in range(len(piece), 0, -1) if piece[:n] in self._ids), 0)
                found += [self._ids[piece[:size]]] if size else []
                piece = piece[size or 1 :]
        return found

    def continues(self, word: str, token: int) -> bool:
        """Whether the token adds to `word`. A unit after a number, as in `12oz`, is a word of its own."""
        letters = self.letters[token]
        if not word or not letters or self.texts[token][0] == " ":
            return False
        return not (word[-1].isdecimal() and letters.isalpha() and letters not in _ORDINAL_ENDINGS)


def _letters(text: str) -> str:
    letters = text.removeprefix(" ").lower()
    if not letters.isascii():
        letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", letters))
    return letters if _LETTERS.fullmatch(letters) and text not in (" '", " :") else ""
