"""Puts gaps for the names, numbers and addresses in a caller's words. In doubt a word goes."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby

import numpy as np

from voice_agent.grammar import numbers
from voice_agent.grammar.words import TITLES, Phrase, split, utterance
from voice_agent.understanding.context import Context
from voice_agent.understanding.encoder import Vectors, encode, encode_examples, unit
from voice_agent.understanding.phrasings import NAME, NUMBER
from voice_agent.understanding.remarks import REMARKS, written
from voice_agent.understanding.spotting import Tagged

TAGGED = 0.25
"""The chance from which the tagger's name or address is believed."""
_NAMES = "james mary robert linda ahmed fatima chen garcia miller wilson anna peter singh olga tom"
_THINGS = "table water price open engine dinner travel ticket broken paper holiday music garden card heavy"
_NATIONS = "spain german japan italian brazil swedish kenya korean india greek mexico polish egypt dutch"
_WAYS = "street road avenue lane drive close way court boulevard crescent place terrace square st rd ave"
_EMAIL = re.compile(r"\S+@\S+|\b(\w+ dot )*\w+ at \w+( dot \w+)+", re.IGNORECASE)
_INTRODUCED = re.compile(rf"\b(name is|name's|this is|named|under|{'|'.join(TITLES)})$")


class Redactor:
    def __init__(self, own: Iterable[str]) -> None:
        """The words of the agent's `own` texts are no secret, unless they stand where a name would."""
        self.public = frozenset(word for text in own for word in split(text)) | _everyday()

    def __call__(self, text: str) -> str:
        said = utterance(_EMAIL.sub(" ", text))
        words = said.words
        if not words:
            return ""
        tagged = Tagged(Context(words, said.clauses), said.capitals)
        runs = [run for tag in ("name", "address") for run in tagged.runs(tag, TAGGED)]
        private = {place for run in runs for place in range(*run)}
        private |= {place for place in said.capitals if words[place] not in self.public}
        private |= set(self._by_position(words))
        kept = [self._stand_in(word, place in private) or word for place, word in enumerate(words)]
        return " ".join(word for word, _ in groupby(kept))

    def _stand_in(self, word: str, private: bool) -> str:
        if any(map(str.isdigit, word)) or numbers.is_number(word) or word in numbers.SCALES:
            return NUMBER
        spelled = len(word) == 1 and word not in "ai"
        named = private or spelled or (word not in self.public and _is_name(word.removesuffix("'s")))
        return NAME if named else ""

    def _by_position(self, words: Phrase) -> Iterator[int]:
        for place, word in enumerate(words):
            around = [p for p in (place - 2, place - 1) if p >= 0] if word in _WAYS.split() else []
            if _INTRODUCED.search(" ".join(words[:place])):
                around += range(len(words))[place : place + 2]
            yield from (p for p in around if words[p] not in self.public)


@cache
def _everyday() -> set[str]:
    texts = (text for kind in ("question", "request") for text in written(REMARKS)[kind])
    return {word.casefold() for text in texts for word in text.split() if word.islower() or word == "I"}


@cache
def _kinds() -> Vectors:
    return np.array(
        [unit(encode_examples(words.split()).mean(axis=0)) for words in (_NAMES, _THINGS, _NATIONS)]
    )


@lru_cache(10_000)
def _is_name(word: str) -> bool:
    return int(np.argmax(_kinds() @ encode(word).sentence)) == 0
