"""What each word does in a reply: it agrees, refuses, is only courtesy, or says something more."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from voice_agent.grammar.words import Phrase, split
from voice_agent.understanding import regression
from voice_agent.understanding.encoder import encode
from voice_agent.understanding.regression import Predictors, Regression
from voice_agent.understanding.remarks import AGREEMENT, REMARKS, written

SAYS_MORE = 0.35
"""Less than even, because a reservation that is missed costs far more than a question asked twice."""
_SHAPES = (
    "yes more", "yes more", "yes more courtesy", "yes yes more", "courtesy yes more", "more yes", "yes yes",
    "yes yes", "yes courtesy", "courtesy yes", "yes yes courtesy", "yes no", "no no", "no more",
    "no courtesy", "yes other", "other courtesy",
)  # fmt: skip
_REPLIES = 900
_COURTESIES_A_WORD = 4
_OPENINGS = ("yes", "yes", "yeah", "okay", "yep", "right", "sure")


@lru_cache(16)
def roles_of(words: Phrase) -> Sequence[str]:
    """`yes`, `no`, `courtesy` or `more`, for each word."""
    chances = [model().chances(features) for features in _features(words)]
    return ["more" if each["more"] >= SAYS_MORE else max(each, key=each.__getitem__) for each in chances]


def _features(words: Phrase) -> Iterator[Predictors]:
    padded = ("^", *words, "$")
    for before, word, after, vector in zip(
        padded, words, padded[2:], encode(" ".join(words)).words(), strict=False
    ):
        # Words past the encoder's limit have no vector, and are not taken for courtesy.
        yield Predictors(vector, (word, f"{before} <{word}>", f"<{word}> {after}") if vector.any() else ())


@cache
def model() -> Regression:
    return regression.cached("agreement", (AGREEMENT, REMARKS, Path(__file__)), _fit)


def _fit() -> Regression:
    rng = random.Random(0)
    rows, labels = [], []
    for reply in _replies(rng):
        words, roles = zip(*reply, strict=True)
        for features, role in zip(_features(words), roles, strict=True):
            # Hiding the word itself teaches what to make of one that is new: most likely, it says more.
            hidden = rng.random() < (0.5 if role == "more" else 0.15)
            rows.append(Predictors(features.vector) if hidden else features)
            labels.append(role)
    return regression.fit(rows, labels, penalty=0.03, named=0.45)


def _replies(rng: random.Random) -> Iterator[list[tuple[str, str]]]:
    pieces = written(AGREEMENT)
    for role, texts in pieces.items():
        for text in texts:
            yield _labelled(text, role)
            yield _labelled(rng.choice(_OPENINGS), "yes") + _labelled(text, role)
    yield from _curt_replies(pieces["yes"], pieces["courtesy"], rng)
    others = [text for kind in ("question", "story", "detail", "change") for text in written(REMARKS)[kind]]
    for _ in range(_REPLIES):
        reply = _labelled(rng.choice(_OPENINGS), "yes") if rng.random() < 0.5 else []
        shape = rng.choice(_SHAPES).split()
        for role in shape[1:] if reply else shape:
            text = rng.choice(others if role == "other" else pieces[role])
            reply += _labelled(text, "more" if role == "other" else role)
        yield reply


def _curt_replies(
    yeses: Sequence[str], courtesies: Sequence[str], rng: random.Random
) -> Iterator[list[tuple[str, str]]]:
    """As in "yes, super, cheers". The encoder sees no commas, and would take the two words for a thing."""
    polite = [text for text in courtesies if text.isalpha()]
    for word in filter(str.isalpha, yeses):
        for courtesy in rng.sample(polite, _COURTESIES_A_WORD):
            yield _labelled(f"{rng.choice(_OPENINGS)} {word}", "yes") + _labelled(courtesy, "courtesy")


def _labelled(text: str, role: str) -> list[tuple[str, str]]:
    """A value says more, for an agent that cannot account for it."""
    parts = re.split(r"[\[\]]", text)
    return [(word, "more" if n % 2 else role) for n, part in enumerate(parts) for word in split(part)]
