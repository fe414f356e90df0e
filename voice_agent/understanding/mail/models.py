"""Two small models, fitted to grammars/mail.toml: what each word of a request is, and what it asks for."""

import random
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voice_agent.files import SHIPPED, read_text
from voice_agent.grammar.words import Phrase, split
from voice_agent.understanding import regression
from voice_agent.understanding.context import Context
from voice_agent.understanding.encoder import encode
from voice_agent.understanding.regression import Predictors, Regression

EXAMPLES = SHIPPED / "grammars" / "mail.toml"
PLAIN = "plain"
STAND_INS = {"sender": "john", "not": "mary", "subject": "project", "folder": "archive", "sent": "yesterday"}
"""One for each tag. What is asked for does not depend on the names in it."""
PLAIN_ENOUGH = 0.55
RARE = 1
DRAWS = 3
"""From each template, beyond those that it takes to go through its choices."""
_CHOICE = re.compile(r"\(([^()]*)\)")
_WINDOWS = ((0, 1), (-1, 0), (-2, 0), (-3, 0), (-2, -1), (1, 2), (1, 3), (2, 3), (-1, 1), (0, 2), (-1, 2))


class TaggedRequest(NamedTuple):
    words: Phrase
    tags: tuple[str, ...]
    request: str


def tags_of(words: Phrase) -> list[str]:
    """A word in doubt counts as a name, since dropping one would read the wrong mail."""
    chances = [_models()[0].chances(features) for features in _word_features(words)]
    return [PLAIN if c[PLAIN] >= PLAIN_ENOUGH else max(STAND_INS, key=c.__getitem__) for c in chances]


def chances_of(words: Phrase, tags: Sequence[str]) -> dict[str, float]:
    return _models()[1].chances(_sentence_features(words, tags))


def runs(tags: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    for tag, group in groupby(range(len(tags)), tags.__getitem__):
        places = list(group)
        yield tag, places[0], places[-1] + 1


@cache
def usage() -> Counter[str]:
    """In how many templates each word stands. One that is in few may be a name."""
    templates = [template for block in _file()["requests"].values() for template in _items(block)]
    counts = Counter(word for each in templates for word in set(split(re.sub(r"\{\w+\}('s)?", "", each))))
    around = [word for name in ("opener", "closer") for word in split(_file()["fillers"][name])]
    return counts + Counter(dict.fromkeys(around, RARE + 1))


def _word_features(words: Phrase) -> Iterator[Predictors]:
    sentence = Context(words, ())
    known = [word if usage()[word] > RARE else "?'s" if word.endswith("'s") else "?" for word in words]
    shapes = Context(tuple(known), ())
    for place in range(len(words)):
        names = [f"{a} {b} {shapes.shape(place + a, place + b)}" for a, b in _WINDOWS]
        names += [f"after {word}" for word in known[max(place - 5, 0) : place]]
        yield Predictors(np.concatenate([sentence.mean(p, p + 1) for p in (place - 1, place)]), names)


def _sentence_features(words: Phrase, tags: Sequence[str]) -> Predictors:
    masked: list[str] = []
    for tag, start, end in runs(tags):
        owns = "'s" if words[end - 1].endswith("'s") else ""
        masked += words[start:end] if tag == PLAIN else [STAND_INS[tag] + owns]
    pairs = map(" ".join, pairwise(("^", *masked, "$")))
    return Predictors(encode(" ".join(masked)).sentence, [*masked, *pairs])


@cache
def _models() -> tuple[Regression, Regression]:
    @cache
    def examples() -> list[TaggedRequest]:
        print("Learning from the example requests, which is done once...", file=sys.stderr)
        return list(_examples())

    def tagger() -> Regression:
        rows = [features for each in examples() for features in _word_features(each.words)]
        return regression.fit(rows, [tag for each in examples() for tag in each.tags], 0.02, 0.25)

    def classifier() -> Regression:
        rows = [_sentence_features(each.words, each.tags) for each in examples()]
        return regression.fit(rows, [each.request for each in examples()], 0.004, 0.12)

    sources = (EXAMPLES, Path(__file__))
    return regression.cached("mail-words", sources, tagger), regression.cached("mail", sources, classifier)


@cache
def _file() -> dict[str, dict[str, str]]:
    return tomllib.loads(read_text(EXAMPLES))


def _items(block: str) -> list[str]:
    return re.split(r"\s*[;\n]\s*", block.strip())


def _examples() -> Iterator[TaggedRequest]:
    for request, block in _file()["requests"].items():
        for template in _items(block):
            rng = random.Random(template)
            options = [part.split("|") for part in _CHOICE.split(template)]
            options = [rng.sample(each, len(each)) for each in options]
            for draw in range(max(map(len, options)) + DRAWS):
                drawn = "".join(each[draw] if draw < len(each) else rng.choice(each) for each in options)
                around = rng.choices(["{}", "{{opener}} {}", "{} {{closer}}"], [6, 2, 1])[0]
                words, tags = zip(*_filled(around.format(drawn), rng), strict=True)
                yield TaggedRequest(words, tags, request)


def _filled(template: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    for piece in template.split():
        name, owns = found.groups("") if (found := re.fullmatch(r"\{(\w+)\}('s)?", piece)) else ("", "")
        text = rng.choice(_items(_file()["fillers"][name.replace("not", "sender")])) + owns if name else piece
        yield from ((word, name if name in STAND_INS else PLAIN) for word in split(text))
