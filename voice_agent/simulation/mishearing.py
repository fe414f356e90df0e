"""Recognition errors at the level of meaning, drawn from what the real recognizer was seen to do."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel

from voice_agent.acts import Guess, Heard, Listening, Silence
from voice_agent.files import read_json
from voice_agent.understanding.rules import ALWAYS

FITTED = Path(__file__).with_name("mishearing.json")
FEW = 9
"""Slots with no more values than this are told apart from larger ones, which are harder."""
DSTC2 = (0.13, 0.36, 0.63, 0.91)
"""How often the top hypothesis was exact in DSTC2's real calls, by quarter of confidence."""
CONFUSIONS = (0.2, 0.35, 0.5, 0.65, 0.78, 0.86, 0.92, 0.95, 0.98, 0.99)
"""The confidences of a recognizer that always guesses, and knows how often it is right."""
NARROWING = 0.65
"""The share of its errors that a restrictive grammar leaves."""

QuestionKind: TypeAlias = Literal["answer", "few", "few restrictive", "many", "many restrictive"]
KINDS: tuple[QuestionKind, ...] = ("answer", "few", "few restrictive", "many", "many restrictive")


_ANSWERS: dict[str, Literal["yes", "no"]] = {"yes": "yes", "no": "no"}


class HearingTrial(NamedTuple):
    """What became of one value or answer."""

    result: Literal["right", "second", "wrong", "missed"]
    """With `second`, the top value was wrong and the runner-up right."""
    confidence: float = 0.0
    runner_up: float = 0.0


class Errors(BaseModel):
    """The recognizer's record with one voice on one kind of line."""

    trials: dict[QuestionKind, list[HearingTrial]]
    unheard: float = 0.0
    """How often an utterance is not noticed at all, so that the agent times out."""
    extras: list[float] = []
    """The confidences of values that were heard and never said."""
    extra_rate: float = 0.0
    """How often an utterance gains one, unless the grammar is restrictive."""
    strays: list[tuple[str, float]] = []
    """Commands and answers that were heard and never said, with their confidences."""
    stray_rate: float = 0.0
    persistence: float = 0.0
    """The chance that a misheard value is misheard in the same way when it is said again."""


class ErrorModels(BaseModel):
    format: Literal[1] = 1
    source: str
    models: dict[str, list[Errors]]


@cache
def error_models(name: str) -> list[Errors]:
    if name == "perfect":
        return [Errors(trials={kind: [HearingTrial("right", 1.0)] for kind in KINDS})]
    if name == "dstc2":
        trials = _assumed([(step / 20 + 0.025, DSTC2[step // 5]) for step in range(20)], missed=0)
        return [_errors(trials, trials)]
    if name == "confusions":
        narrowed = [1 - NARROWING * (1 - chance) for chance in CONFUSIONS]
        wide = _assumed([(chance, chance) for chance in CONFUSIONS], missed=0.08)
        return [_errors(wide, _assumed([(chance, chance) for chance in narrowed], missed=0.08 * NARROWING))]
    return read_json(FITTED, ErrorModels).models[name]


def _assumed(levels: list[tuple[float, float]], missed: float) -> list[HearingTrial]:
    """From equally common pairs of a confidence and its accuracy. A runner-up holds half of the rest."""
    trials = [HearingTrial("missed")] * round(100 * len(levels) * missed / (1 - missed))
    for confidence, accuracy in levels:
        right, second = round(100 * accuracy), round(50 * (1 - accuracy))
        scores = confidence, min(confidence, (1 - confidence) / 2)
        trials += [HearingTrial("right", *scores)] * right + [HearingTrial("second", *scores)] * second
        trials += [HearingTrial("wrong", *scores)] * (100 - right - second)
    return trials


def _errors(wide: list[HearingTrial], restrictive: list[HearingTrial]) -> Errors:
    trials = {kind: restrictive if "restrictive" in kind else wide for kind in KINDS}
    trials["answer"] = (
        [HearingTrial("right", 0.95)] * 47 + [HearingTrial("wrong", 0.6)] + [HearingTrial("missed")] * 2
    )
    return Errors(trials=trials, persistence=0.2)


def listened_for(slot: str, listening: Listening) -> bool:
    return not listening.restrictive or slot in listening.asked or slot in dict(listening.confirming)


def _kind(values: Sequence[str], listening: Listening) -> QuestionKind:
    if 0 < len(values) <= FEW:
        return "few restrictive" if listening.restrictive else "few"
    return "many restrictive" if listening.restrictive else "many"


class Mishearing:
    """The line and recognizer of one call."""

    def __init__(self, errors: Errors, values: Mapping[str, Sequence[str]], rng: Random) -> None:
        self._errors, self._values, self._random = errors, values, rng.random
        self._misheard: dict[tuple[str, str], Guess] = {}

    def hear(self, meant: Heard, listening: Listening) -> Heard | Silence:
        random, errors = self._random, self._errors
        if random() < errors.unheard:
            return Silence()
        known = {**self._values, **dict(listening.values)} if listening.values else self._values
        heard = Heard("", {}, meant.denied, off_topic=meant.off_topic)
        for slot, guess in meant.slots.items():
            if listened_for(slot, listening) and (got := self._value(slot, guess.value, known, listening)):
                heard.slots[slot] = got
        for topic in meant.topics:  # It is taken to be heard as well as an answer is.
            result, confidence, _ = errors.trials["answer"][int(random() * len(errors.trials["answer"]))]
            if result == "right":
                heard.topics += (Guess(topic.value, confidence),)
        if meant.answer or meant.command:
            trials = errors.trials["answer"]
            result, heard.confidence, _ = trials[int(random() * len(trials))]
            if result == "right":
                heard.answer, heard.command = meant.answer, meant.command
            elif result != "missed" and meant.answer:
                heard.answer = "no" if meant.answer == "yes" else "yes"
        if random() < errors.stray_rate:
            word, heard.confidence = errors.strays[int(random() * len(errors.strays))]
            heard.answer = _ANSWERS.get(word)
            heard.command = None if heard.answer else word
        if not listening.restrictive and random() < errors.extra_rate:
            unsaid = [slot for slot, values in known.items() if values and slot not in meant.slots]
            if unsaid:
                slot = unsaid[int(random() * len(unsaid))]
                confidence = errors.extras[int(random() * len(errors.extras))]
                heard.slots[slot] = Guess(self._other(known[slot], ""), confidence)
        return heard

    def _value(
        self, slot: str, value: str, known: Mapping[str, Sequence[str]], listening: Listening
    ) -> Guess | None:
        if self._misheard and (slot, value) in self._misheard and self._random() < self._errors.persistence:
            return self._misheard[slot, value]
        values = known.get(slot, ())
        trials = self._errors.trials[_kind(values, listening)]
        result, confidence, runner_up = trials[int(self._random() * len(trials))]
        if result == "right":
            return Guess(value, confidence, ((self._other(values, value), runner_up),) if runner_up else ())
        wrong = self._other(values, value)
        if result == "missed" or wrong == value:
            return None
        second = value if result == "second" else self._other(values, value)
        guess = Guess(wrong, confidence, ((second, runner_up),) if runner_up and second != wrong else ())
        self._misheard[slot, value] = guess
        return guess

    def _other(self, values: Sequence[str], value: str) -> str:
        if not values:  # Free text has no list to be confused within.
            return value[::-1]
        place = int(self._random() * len(values))
        return values[place - (values[place] == value)]


class Exchange(NamedTuple):
    """One spoken turn, as it was meant and as the real recognizer heard it."""

    meant: Heard
    listening: Listening
    heard: Heard | None
    """None if it was not noticed."""


def fit(calls: Iterable[Sequence[Exchange]], values: Mapping[str, Sequence[str]]) -> Errors:
    trials: dict[QuestionKind, list[HearingTrial]] = defaultdict(list)
    extras: list[float] = []
    strays: list[tuple[str, float]] = []
    counts: Counter[str] = Counter()
    for call in calls:
        misheard: dict[tuple[str, str], str] = {}
        for meant, listening, heard in call:
            if meant.command:  # These are nearly all the closing feedback, which has no bearing on the task.
                continue
            counts["said"] += 1
            if heard is None:
                counts["unheard"] += 1
                continue
            if heard.command in ALWAYS:
                strays.append((heard.command, round(heard.confidence, 3)))
            elif heard.answer and not meant.answer:
                strays.append((heard.answer, round(heard.confidence, 3)))
            if meant.answer:
                result = "right" if heard.answer == meant.answer else "wrong"
                trial = HearingTrial(result, round(heard.confidence, 3))  # type: ignore[arg-type]
                trials["answer"].append(trial if heard.answer else HearingTrial("missed"))
            for slot, said in meant.slots.items():
                if not listened_for(slot, listening):
                    continue
                got = heard.slots.get(slot)
                if before := misheard.get((slot, said.value)):
                    counts["said again"] += 1
                    if got and got.value == before:
                        counts["persisted"] += 1
                        continue
                trials[_kind(values[slot], listening)].append(_trial(said.value, got))
                if got and got.value != said.value:
                    misheard[slot, said.value] = got.value
            if not listening.restrictive:
                counts["open"] += 1
                extras += [
                    round(g.confidence, 3) for slot, g in heard.slots.items() if slot not in meant.slots
                ]
    return Errors(
        trials={kind: sorted(trials[kind]) for kind in KINDS},
        unheard=round(counts["unheard"] / counts["said"], 4),
        strays=sorted(strays),
        stray_rate=round(len(strays) / counts["said"], 4),
        extras=sorted(extras),
        extra_rate=round(len(extras) / max(counts["open"], 1), 4),
        persistence=round(counts["persisted"] / (counts["said again"] + 2), 4),
    )


def _trial(said: str, got: Guess | None) -> HearingTrial:
    if got is None:
        return HearingTrial("missed")
    second, runner_up = got.others[0] if got.others else ("", 0.0)
    scores = round(got.confidence, 3), round(runner_up, 2)
    return HearingTrial("right" if got.value == said else "second" if second == said else "wrong", *scores)
