"""Two learned judgements of a value in a sentence: whether the caller wants it, and what part it plays.

Neither sees a slot's name, so they carry over to any agent.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from voice_agent.grammar import numbers
from voice_agent.grammar.words import Phrase, stem
from voice_agent.understanding import context, regression
from voice_agent.understanding.context import Context
from voice_agent.understanding.examples import Labelled, examples, sources
from voice_agent.understanding.regression import Predictors, Regression

DRAWS = {"wishes": (2, 8), "wants": (6, 8), "roles": (4, 8), "chatter": (2, 4)}
REACH = 7
"""How many words on each side of a value are read."""
_LEADING = {"at", "on", "for", "in", "the", "around", "about", "by", "from", "after", "before", "until"}
_LEADING |= {"sometime", "anytime", "some", "any", "time"}
"""A grammar may or may not count these as part of a value. Here they are always its context."""
_JOINTS = {"so", "but", "because"}
_KINDS = ("choice", "date", "time", "number", "digits")
_USUAL_ROLES = {"time": "hour"}


@dataclass(frozen=True, slots=True)
class Judgement:
    stances: dict[str, float]
    """The chances of `wanted`, `refused` and `passing`."""
    roles: dict[str, float]
    """Of `from`, `to`, `birth`, `party`, `hour`, `count`, `measure`, `pronoun`, `altered`, `after`,
    `before` and `plain`."""


def judge(sentence: Context, start: int, end: int, kind: str) -> Judgement:
    features = _features(sentence, start, end, kind)
    stances, roles = models()
    return Judgement(stances.chances(features), roles.chances(features))


def core(sentence: Context, start: int, end: int) -> int:
    """Where a value starts, without the small words that lead up to it."""
    return next((place for place in range(start, end) if sentence.words[place] not in _LEADING), start)


def is_bare(words: Phrase) -> bool:
    """Whether the words are a small whole number and nothing else."""
    tens = (
        len(words) == 2 and numbers.VALUES.get(words[0], 0) >= 20 and 0 < numbers.VALUES.get(words[1], 0) < 10
    )
    return tens or (
        len(words) == 1 and (words[0] in numbers.VALUES or (words[0].isdecimal() and len(words[0]) < 3))
    )


def _features(sentence: Context, start: int, end: int, kind: str) -> Predictors:
    start, words = core(sentence, start, end), sentence.words
    if kind != "choice" and is_bare(words[start:end]):
        kind = "number"  # Whether it is an hour is for the model to say.
    elif kind not in _KINDS:
        kind = "digits"
    first, last = start, end
    while first > start - REACH and not sentence.pause(first) and words[first - 1] not in _JOINTS:
        first -= 1
    while last < end + REACH and not sentence.pause(last) and words[last] not in _JOINTS:
        last += 1
    near = [f"{sentence.shape(start - n, start)} _" for n in (1, 2, 3)]
    near += [f"_ {sentence.shape(end, end + n)}" for n in (1, 2)]
    near += [f"{sentence.shape(start - 1, start)} _ {sentence.shape(end, end + 1)}"]
    near += [f"< {stem(word)}" for word in sentence.shapes[first:start]]
    near += [f"> {stem(word)}" for word in sentence.shapes[end:last]]
    near += [f"opens {sentence.shape(first - 1, first)}", f"closes {sentence.shape(last, last + 1)}"]
    near += [f"alone {first == start} {last == end}"]
    names = [kind, *near, *(f"{kind} {name}" for name in near)]
    names += [f"< {sentence.shape(place, place + 2)}" for place in range(first, start - 1)]
    names += [
        f"> {sentence.shape(place, place + 2)}" for place in range(end, min(end + REACH, len(words)) - 1)
    ]
    names += [
        f"{kind} amid {stem(word)}" for word in sentence.shapes[max(start - 20, 0) : end + 20] if word[4:]
    ]
    if kind != "choice":
        names += [f"is {word}" for word in words[start:end] if word == "one" or not word[0].isdecimal()]
    stretches = [
        (start, start if kind == "choice" else end),  # Another agent has other choices.
        (start - 1, start),
        (end, end + 1),
        (first, start),
        (end, last),
        (last, last + REACH),
    ]
    return Predictors(np.concatenate([sentence.mean(*stretch) for stretch in stretches]), names)


def _rows() -> list[tuple[Predictors, Labelled]]:
    spans = [(each.sentence, span) for each in examples(DRAWS) for span in each.spans if span.kind in _KINDS]
    return [(_features(sentence, span.start, span.end, span.kind), span) for sentence, span in spans]


@cache
def models() -> tuple[Regression, Regression]:
    rows = cache(_rows)

    def model(name: str, label: Callable[[Labelled], str]) -> Regression:
        def make() -> Regression:
            return regression.fit([row for row, _ in rows()], [label(span) for _, span in rows()], 0.03, 0.3)

        return regression.cached(name, [Path(__file__), Path(context.__file__), *sources(*DRAWS)], make)

    return (
        model("stances", lambda span: span.stance),
        model("roles", lambda span: span.role or _USUAL_ROLES.get(span.kind, "plain")),
    )
