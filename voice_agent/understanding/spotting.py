"""A learned tagger for the words that no grammar holds: a name, a street address, the people of a party."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np

from voice_agent.understanding import context, regression
from voice_agent.understanding.context import Context
from voice_agent.understanding.examples import examples, sources
from voice_agent.understanding.regression import Predictors, Regression

DRAWS = {"words": (12, 16), "wishes": (1, 1), "roles": (1, 1)}
TAGS = ("name", "address", "group")
EDGE = 0.35
"""The least chance of a word that goes with a surer one."""


class Tagged:
    def __init__(self, sentence: Context, capitals: frozenset[int]) -> None:
        self._chances = [model().chances(row) for row in _features(sentence, capitals)]

    def runs(self, tag: str, least: float) -> Iterator[tuple[int, int]]:
        """The runs of words that may have the tag, if one of them has at least the chance `least`."""
        chances = [each[tag] for each in self._chances]
        for place in range(1, len(chances) - 1):  # A word between two that have it has it too.
            chances[place] = max(chances[place], min(chances[place - 1], chances[place + 1]) - EDGE)
        for inside, group in groupby(range(len(chances)), lambda place: chances[place] >= min(EDGE, least)):
            places = list(group)
            if inside and max(chances[place] for place in places) >= least:
                yield places[0], places[-1] + 1


def _features(sentence: Context, capitals: frozenset[int]) -> Iterator[Predictors]:
    for place, word in enumerate(sentence.words[: len(sentence.vectors)]):
        around = [
            (0, 1),
            (-1, 0),
            (-2, 0),
            (-3, 0),
            (-2, -1),
            (-3, -1),
            (1, 2),
            (1, 3),
            (2, 3),
            (-1, 1),
            (0, 2),
        ]
        names = [f"{a} {b} {sentence.shape(place + a, place + b)}" for a, b in around]
        pauses = f"pauses {sentence.pause(place)} {sentence.pause(place + 1)}"
        written = [f"capital {n}" for n in (-1, 0, 1) if place + n in capitals]
        if capitals and not written and not sentence.pause(place):
            written = ["small among capitals"]
        names += [f"after {earlier}" for earlier in sentence.shapes[max(place - 6, 0) : place]]
        names += [pauses, *written, f"length {min(len(sentence.words), 4)}", f"ends {word[-2:]}"]
        yield Predictors(
            np.concatenate([sentence.mean(p, p + 1) for p in (place - 1, place, place + 1)]), names
        )


def _fit() -> Regression:
    rows, labels = [], []
    for example in examples(DRAWS):
        tags = {p: s.kind for s in example.spans if s.kind in TAGS for p in range(s.start, s.end)}
        rows += list(_features(example.sentence, example.capitals))
        labels += [tags.get(place, "other") for place in range(len(example.sentence.words))]
    return regression.fit(rows, labels, 0.03, 0.15)


@cache
def model() -> Regression:
    return regression.cached("spotting", [Path(__file__), Path(context.__file__), *sources(*DRAWS)], _fit)
