"""What kind of thing a caller said: a command in any words, a question, a correction, a name, or noise."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from voice_agent.files import SHIPPED, read_text
from voice_agent.grammar.words import Phrase, split
from voice_agent.understanding import regression
from voice_agent.understanding.encoder import Vectors, encode, encode_examples
from voice_agent.understanding.regression import Predictors, Regression

REMARKS = SHIPPED / "grammars" / "remarks.toml"
AGREEMENT = SHIPPED / "grammars" / "agreement.toml"
SOCIAL = ("hello", "thanks", "robot", "slower", "abilities", "why", "dont_know", "wrong_task")
"""The commands that no grammar spells out."""


@cache
def written(path: Path) -> dict[str, list[str]]:
    """The sentences of a file, by their label."""
    blocks = tomllib.loads(read_text(path))
    return {label: re.split(r"\s*[|\n]\s*", block.strip()) for label, block in blocks.items()}


def spoken(text: str) -> str:
    """Without capitals and punctuation, which recognizers write as they please."""
    return " ".join(split(text))


def vocabulary() -> list[str]:
    """The commonest ways to make each remark, for a recognizer that hears only what is listed."""
    return [spoken(text) for kind in SOCIAL for text in written(REMARKS)[kind][:2]]


def vectors_of(*kinds: str) -> Vectors:
    return encode_examples([spoken(text) for kind in kinds for text in written(REMARKS)[kind]])


@lru_cache(16)
def kinds_of(words: Phrase) -> Mapping[str, float]:
    """The chance of each kind in remarks.toml, and of a bare `yes` or `no`."""
    return judged(model(), words)


def judged(classifier: Regression, words: Phrase) -> dict[str, float]:
    return classifier.chances(_features(words, encode(" ".join(words)).sentence))


def _features(words: Phrase, vector: Vectors) -> Predictors:
    return Predictors(vector, [*words, *map(" ".join, pairwise(("^", *words, "$")))])


@cache
def model() -> Regression:
    return regression.cached("remarks", (REMARKS, AGREEMENT, Path(__file__)), _fit)


def _fit() -> Regression:
    sentences = written(REMARKS) | {label: written(AGREEMENT)[label] for label in ("yes", "no")}
    return fitted({kind: texts for kind, texts in sentences.items() if kind != "keywords"})


def fitted(sentences: Mapping[str, Sequence[str]]) -> Regression:
    """A classifier of whole sentences, from some of each kind."""
    pairs = [(spoken(text), kind) for kind, texts in sentences.items() for text in texts]
    vectors = encode_examples([text for text, _ in pairs])
    rows = [_features(tuple(text.split()), v) for (text, _), v in zip(pairs, vectors, strict=True)]
    return regression.fit(rows, [kind for _, kind in pairs], penalty=0.004, named=0.12)
