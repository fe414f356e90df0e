"""From rival transcripts to one meaning, with the evidence for each part of it."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple, TypeVar

import numpy as np

from voice_agent.acts import Heard, Listening
from voice_agent.grammar.words import Phrase, split, utterance
from voice_agent.hearing.expecting import asks_for_signs, has_grammar
from voice_agent.hearing.guide import PLAIN_COST
from voice_agent.hearing.readings import ACT, Cues, Reading, claims, with_what_was_said
from voice_agent.hearing.transcripts import Transcript
from voice_agent.understanding.language import Language
from voice_agent.understanding.topics import MAIN

T = TypeVar("T")

RUNNERS_UP = 3
MAX_ODDS = 9.0
"""In nats, like the costs below. The search drops rivals further behind, so greater odds are not known."""
OFF_TOPIC_COST = 2.5
"""Callers mostly answer the question, so "five" is likelier than "bye" when they sound alike."""
NO_MATCH_COST, LEAST_FOR_NO_MATCH = 3.0, 11.0
"""Fillers are cheap, but "for" alone is no likelier than any unknown word, and far less so than "four"."""
FORCED_MARGIN = -2.0
LIKELY_TOPIC = 0.5


class _Rival(NamedTuple):
    transcript: Transcript
    claims: dict[str, str]
    meaning: object
    """By the grammar alone, which is quick enough to ask about them all."""
    named: frozenset[tuple[str, str]]
    """The further values that it has for a slot."""
    weight: float
    """Its share of the probability."""


class Weighing:
    def __init__(
        self, transcripts: Sequence[Transcript], language: Language, listening: Listening, today: date
    ) -> None:
        self._language, self._listening = language, listening
        self._understood = functools.cache(lambda text: language.parse(text, listening, today))
        # Many transcripts differ only in capitals or a final stop.
        keys = [_essence(each.text) for each in transcripts]
        texts = {key: each.text for key, each in zip(keys, transcripts, strict=True)}
        skimmed = {key: language.skim(text, listening, today) for key, text in texts.items()}
        meant = [(each, skimmed[key]) for key, each in zip(keys, transcripts, strict=True)]
        signs = asks_for_signs(language, listening)
        scores = [each.score - _surprise(heard, each, listening, signs) for each, heard in meant]
        weights = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
        self._rivals = [
            _Rival(each, claims(heard), _meaning(heard), _further_values(heard), weight)
            for (each, heard), weight in zip(meant, weights, strict=True)
        ]
        meanings = _shares(self._rivals, lambda rival: rival.meaning)
        self._winner = max(meanings, key=meanings.__getitem__)
        self.share = meanings[self._winner]
        """Of the probability, that the likeliest meaning has."""

    def reading(self, sound: Cues) -> Reading:
        """The meaning whose transcripts are likeliest together. All its parts share the evidence `sound`."""
        agreed = [rival for rival in self._rivals if rival.meaning == self._winner]
        # Among transcripts that mean the same, the grammar has no say: the text is what the caller said.
        best, faithful = max(agreed, key=_faithfulness), max(self._rivals, key=_faithfulness)
        said = self._understood(faithful.transcript.text)
        forced = best.transcript.sound - faithful.transcript.sound < FORCED_MARGIN
        if forced and any(topic.confidence > LIKELY_TOPIC and topic.value != MAIN for topic in said.topics):
            # The grammar holds no topic but the main task's values, so it took this for nonsense.
            best, agreed = faithful, [faithful]
        heard = with_what_was_said(self._understood(best.transcript.text), said)
        tidiest = max(agreed, key=lambda rival: rival.weight).transcript.text
        if best is faithful and best.claims.keys() - {ACT} and split(tidiest) != split(heard.text):
            # A garbled word should not cast doubt on the value beside it.
            heard = replace(heard, slots=heard.slots | self._understood(tidiest).slots)

        claimed = claims(heard)
        rivals = [_told(rival, best, claimed) for rival in self._rivals]
        reading = Reading(replace(heard, slots={}), sound=sound)
        for name, value in claimed.items():
            shares = _shares(rivals, lambda rival: rival.claims.get(name))  # noqa: B023
            own = shares.pop(value)
            against = sum(shares.values()) + own * math.exp(-MAX_ODDS)
            evidence = sound._replace(odds=max(math.log(own / against), -MAX_ODDS))
            reading.evidence[name] = self._evidence(name, heard, best, rivals, evidence)
            if name != ACT:
                guess = heard.slots[name]  # It has runners-up of its own after "a museum or a zoo".
                others = {v: w / against for v, w in shares.items() if v} | {v: 1.0 for v, _ in guess.others}
                ranked = sorted(others.items(), key=lambda other: -other[1])
                reading.heard.slots[name] = replace(guess, others=tuple(ranked[:RUNNERS_UP]))
        return reading

    def _evidence(
        self, name: str, heard: Heard, best: _Rival, rivals: Sequence[_Rival], so_far: Cues
    ) -> Cues:
        """For what `heard` claims under `name`."""
        value = claims(heard)[name]
        backing = [rival.transcript for rival in rivals if rival.claims.get(name) == value]
        opposed = max((r.transcript.sound for r in rivals if r.claims.get(name) != value), default=-math.inf)
        sound, favourite = max(each.sound for each in backing), max(backing, key=lambda each: each.score)
        # What the grammar charges says nothing about words that were understood without it.
        cost = PLAIN_COST if favourite.loose or name not in best.claims else max(favourite.cost, 0)
        margin = min(max(sound - opposed, -12), 8)
        evidence = so_far._replace(
            margin=margin,
            doubt=math.log(0.05 + max(0, -sound) / (len(best.transcript.text.split()) + 1)),
            cost=math.log1p(cost),
            company=math.log(len(claims(heard))),
            loose=float(favourite.loose),
        )
        if name == ACT:
            return evidence._replace(
                act=1.0,
                command=float(not heard.answer),
                asked=float(_answers(heard, self._listening)),
                forced_act=min(max(0, -margin), 4),
                rare_answer=min(max(0, cost - PLAIN_COST), 3) if heard.answer else 0,
            )
        slot = self._language.slots[name]
        return evidence._replace(
            asked=float(name in self._listening.asked),
            typed=float(not slot.kind.listed),
            spelled=float(slot.kind.lettered),
            unlisted=float(not has_grammar(slot)),
            forced=float(margin < FORCED_MARGIN and not slot.optional),
        )


def _essence(text: str) -> tuple[Phrase, tuple[int, ...], frozenset[int]]:
    said = utterance(text)
    return said.words, said.clauses, said.capitals


def _meaning(heard: Heard) -> object:
    return frozenset(claims(heard).items()), frozenset(heard.denied)


def _further_values(heard: Heard) -> frozenset[tuple[str, str]]:
    return frozenset((slot, value) for slot, guess in heard.slots.items() for value, _ in guess.others)


def _told(rival: _Rival, best: _Rival, claimed: dict[str, str]) -> _Rival:
    """With what the whole of understanding found in `best`, as far as the rival has the same words for it."""
    if rival.meaning != best.meaning:
        # A doubtful word that it takes for a second value is no reason to doubt the first.
        return rival._replace(claims=rival.claims | dict(rival.named & claimed.items()))
    lacking = set(split(best.transcript.text)).difference(split(rival.transcript.text))
    shared = {
        name: value
        for name, value in claimed.items()
        if best.claims.get(name) == value or lacking.isdisjoint(split(value))
    }
    return rival._replace(claims=shared)


def _faithfulness(rival: _Rival) -> tuple[bool, float]:
    """A guided transcript may sound better only because it leaves words out."""
    if rival.transcript.origin == "guided":
        return False, rival.transcript.sound
    return True, rival.transcript.score


def _shares(rivals: Sequence[_Rival], key: Callable[[_Rival], T]) -> dict[T, float]:
    shares: dict[T, float] = defaultdict(float)
    for rival in rivals:
        shares[key(rival)] += rival.weight
    return shares


def _answers(heard: Heard, listening: Listening) -> bool:
    invited = heard.command in listening.commands
    return invited or bool(heard.answer and (listening.yes_no or listening.confirming))


def _surprise(heard: Heard, transcript: Transcript, listening: Listening, signs: bool) -> float:
    """The cost of a meaning, beside that of its words. `signs` were asked for, which no free speech is."""
    if transcript.loose and not signs:
        return 0.0
    if not heard.matched:
        return max(NO_MATCH_COST, LEAST_FOR_NO_MATCH - transcript.cost)
    on_topic = heard.slots.keys() & listening.asked or _answers(heard, listening)
    return OFF_TOPIC_COST if (listening.asked or listening.yes_no) and not on_topic else 0.0
