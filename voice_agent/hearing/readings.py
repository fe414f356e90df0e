"""From rival transcripts to one meaning, with the evidence for each part of it."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from voice_agent.acts import Guess, Heard, Listening
from voice_agent.grammar.language import Language

ACT = ""
"""Stands beside the slots' names for the answer or command."""
TEMPERATURE = 1.0
MAX_ODDS = 9.0
"""In nats. The search drops rivals that are further behind, so greater odds are not known."""
RUNNERS_UP = 3
NO_MATCH, OFF_TOPIC, NOTHING = 3.0, 4.0, 11.0


class Transcript(NamedTuple):
    text: str
    sound: float
    """Its log probability by the recognizer alone."""
    cost: float
    """What the grammar charges for it."""
    free: bool
    """The recognizer's choice when the grammar is set aside."""

    @property
    def score(self) -> float:
        return self.sound - self.cost


class Evidence(NamedTuple):
    """What a confidence is worked out from."""

    odds: float
    """The log odds of the value against its rivals."""
    overruled: float
    """How much better the speech fits other words, when the grammar is set aside."""
    doubt: float
    """How poorly the words fit the speech."""
    is_act: float


@dataclass
class Reading:
    heard: Heard = field(default_factory=Heard)
    """Its `Guess.others` hold shares of the probability that the value is wrong."""
    evidence: dict[str, Evidence] = field(default_factory=dict)


def dictating(language: Language, listening: Listening) -> bool:
    return any(name in language.slots and language.slots[name].type == "text" for name in listening.asked)


def claims(heard: Heard) -> dict[str, str]:
    """The parts of a meaning that each get a confidence."""
    act = " ".join(filter(None, [heard.answer, heard.command]))
    return {slot: guess.value for slot, guess in heard.slots.items()} | ({ACT: act} if act else {})


def weigh(transcripts: Sequence[Transcript], parse: Callable[[str], Heard], listening: Listening) -> Reading:
    """The meaning whose transcripts are likeliest together."""
    if not transcripts:
        return Reading()
    top = max(each.sound - each.cost for each in transcripts)
    top0 = top
    meanings: dict[object, float] = defaultdict(float)
    rivals = []
    for each in transcripts:
        if True:
            heard = parse(each.text)
            meaning = frozenset(claims(heard).items()), frozenset(heard.denied)
            weight = math.exp(
                max(
                    (each.sound - each.cost - _surprise(heard, listening, each.cost) - top) / TEMPERATURE, -50
                )
            )
            meanings[meaning] += weight
            rivals.append(_Rival(each, heard, claims(heard), meaning, weight))
    winner = max(meanings, key=meanings.__getitem__)
    # Among transcripts that mean the same, the grammar has no say: the text is what the caller said.
    best = max((r for r in rivals if r.meaning == winner), key=lambda rival: rival.transcript.sound)

    reading = Reading(replace(best.heard, text=best.transcript.text, slots={}))
    clearest = max(each.sound for each in transcripts)
    for name, value in best.claims.items():
        weights: dict[str | None, float] = defaultdict(float)
        for rival in rivals:
            weights[rival.claims.get(name)] += rival.weight
        own = weights.pop(value)
        against = sum(weights.values()) + own * math.exp(-MAX_ODDS)
        sound = max(r.transcript.sound for r in rivals if r.claims.get(name) == value)
        doubt = -sound / (len(best.transcript.text.split()) + 1)
        reading.evidence[name] = Evidence(
            math.log(own / against), math.log1p(clearest - sound), doubt, name == ACT
        )
        if name != ACT:
            others = sorted(((v, w / against) for v, w in weights.items() if v), key=lambda other: -other[1])
            reading.heard.slots[name] = Guess(
                value, best.heard.slots[name].confidence, tuple(others[:RUNNERS_UP])
            )
    return reading


def _surprise(heard: Heard, listening: Listening, cost: float) -> float:
    """Callers mostly answer the question, so "five" is likelier than "bye" or "for" when they sound alike."""
    if not heard.matched:
        return max(NO_MATCH, NOTHING - cost)
    asked = listening.asked or listening.yes_no
    answers = heard.slots.keys() & listening.asked or (
        heard.answer and (listening.yes_no or listening.confirming)
    )
    return OFF_TOPIC if asked and not answers else 0.0


class _Rival(NamedTuple):
    transcript: Transcript
    heard: Heard
    claims: dict[str, str]
    meaning: object
    weight: float
