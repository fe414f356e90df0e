"""The written forms of words.

Whisper writes rather than transcribes: it chooses capitals and punctuation, and splits a word into tokens
in several ways. Here each token is reduced to its letters, so that all of those forms spell one word.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

MARKS = {",", ".", "?", "!", "-", "...", "/", "%", "@", " $", " &"}
"""What may stand between words. Brackets and the like are left out: Whisper puts noises in them."""
_LETTERS = re.compile(r"[a-z0-9']+|:")
_ORDINAL_ENDINGS = {"st", "nd", "rd", "th"}


class Kind(IntEnum):
    BANNED = 0
    SPACED = 1
    """Starts a word."""
    JOINED = 2
    """Goes on with a word, or starts one after a mark."""
    MARK = 3
    END = 4


class Tokens:
    def __init__(self, texts: Sequence[str], size: int) -> None:
        self.texts = [*texts, ""]
        self.end = len(texts)
        self.letters = [""] * (self.end + 1)
        self.spelling: dict[str, list[int]] = defaultdict(list)
        """The tokens that have these letters."""
        kinds = [Kind.BANNED] * size
        kinds[self.end] = Kind.END
        for token, text in enumerate(texts):
            letters = text.removeprefix(" ").lower()
            if not letters.isascii():
                letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", letters))
            if text in MARKS:
                kinds[token] = Kind.MARK
            elif _LETTERS.fullmatch(letters) and text not in (" '", " :"):
                kinds[token] = Kind.SPACED if text[0] == " " else Kind.JOINED
                self.letters[token] = letters
                self.spelling[letters].append(token)
        self.kinds = np.array(kinds, np.int8)
        self.numeric = np.array([letters.isdecimal() for letters in self.letters])

    def continues(self, word: str, token: int) -> bool:
        """Whether the token adds to `word`. A unit after a number, as in `12oz`, is a word of its own."""
        letters = self.letters[token]
        unit = word[-1:].isdecimal() and letters.isalpha() and letters not in _ORDINAL_ENDINGS
        return bool(word) and self.kinds[token] == Kind.JOINED and not unit
