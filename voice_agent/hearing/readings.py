"""From rival transcripts to one meaning, with the evidence for each part of it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from voice_agent.acts import Heard, Listening
from voice_agent.audio.convert import Samples, count
from voice_agent.grammar.language import Language
from voice_agent.grammar.words import Utterance, utterance
from voice_agent.hearing.vad import LEAD

ACT = ""
"""Stands beside the slots' names for the answer or command."""
RUNNERS_UP = 3
MAX_ODDS = 9.0
"""In nats, like the costs below. The search drops rivals further behind, so greater odds are not known."""
OFF_TOPIC_COST = 2.5
"""Callers mostly answer the question, so "five" is likelier than "bye" when they sound alike."""
NO_MATCH_COST, LEAST_FOR_NO_MATCH = 3.0, 11.0
"""Fillers are cheap, but "for" alone is no likelier than any unknown word, and far less so than "four"."""
SHORTEST_WORD = count(0.3)
FORCED_MARGIN = -2.0
PLAIN_COST = 2.0
"""What the grammar charges for "yes"."""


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

    @property
    def doubt(self) -> float:
        """In nats a word, counting the end as one."""
        return -self.sound / (len(self.text.split()) + 1)


class Evidence(NamedTuple):
    """What the confidence of a value, an answer or a command is worked out from."""

    odds: float = 0
    """Its log odds against its rivals."""
    margin: float = 0
    """How much better it fits the speech than any rival, when the grammar is set aside."""
    doubt: float = 0
    """How poorly its words fit the speech."""
    cost: float = 0
    """How unusual the grammar finds them."""
    forced: float = 0
    """It is a required value that fits the speech far worse than other words do."""
    company: float = 0
    """How many other things were understood."""
    asked: float = 0
    """It answers the question."""
    typed: float = 0
    """It is a date, a number or the like, of which any that is misheard is still valid."""
    act: float = 0
    """It is an answer or a command."""
    forced_act: float = 0
    """How much worse than other words such an act fits the speech."""
    rare_answer: float = 0
    """How much more its words cost than a plain yes or no."""
    brevity: float = 0
    """How far the sound falls short of a word's length."""


@dataclass
class Reading:
    heard: Heard = field(default_factory=Heard)
    """Its `Guess.others` hold shares of the probability that the value is wrong."""
    evidence: dict[str, Evidence] = field(default_factory=dict)


class _Rival(NamedTuple):
    transcript: Transcript
    heard: Heard
    claims: dict[str, str]
    score: float

    @property
    def meaning(self) -> object:
        return frozenset(self.claims.items()), frozenset(self.heard.denied)


def dictating(language: Language, listening: Listening) -> bool:
    return any(name in language.slots and language.slots[name].type == "text" for name in listening.asked)


def claims(heard: Heard) -> dict[str, str]:
    """The parts of a meaning that each get a confidence."""
    act = " ".join(filter(None, [heard.answer, heard.command]))
    return {slot: guess.value for slot, guess in heard.slots.items()} | ({ACT: act} if act else {})


def weigh(
    transcripts: Sequence[Transcript], audio: Samples, language: Language, listening: Listening, today: date
) -> Reading:
    """The meaning whose transcripts are likeliest together."""
    rivals = []
    parsed: dict[Utterance, Heard] = {}  # Many transcripts differ only in capitals or a final stop.
    for each in transcripts:
        if (words := utterance(each.text)) not in parsed:
            parsed[words] = language.parse(each.text, listening, today)
        heard = parsed[words]
        rivals.append(_Rival(each, heard, claims(heard), each.score - _surprise(heard, each.cost, listening)))
    top = max(rival.score for rival in rivals)
    weighted = [(rival, math.exp(rival.score - top)) for rival in rivals]
    meanings: dict[object, float] = defaultdict(float)
    for rival, weight in weighted:
        meanings[rival.meaning] += weight
    winner = max(meanings, key=meanings.__getitem__)
    # Among transcripts that mean the same, the grammar has no say: the text is what the caller said.
    best = max((rival for rival in rivals if rival.meaning == winner), key=lambda r: r.transcript.sound)

    reading = Reading(replace(best.heard, text=best.transcript.text, slots={}))
    for name, value in best.claims.items():
        weights: dict[str | None, float] = defaultdict(float)
        for rival, weight in weighted:
            weights[rival.claims.get(name)] += weight
        own = weights.pop(value)
        against = sum(weights.values()) + own * math.exp(-MAX_ODDS)
        backing = [rival.transcript for rival in rivals if rival.claims.get(name) == value]
        sound = max(each.sound for each in backing)
        cost = max(backing, key=lambda each: each.score).cost
        opposed = max((r.transcript.sound for r in rivals if r.claims.get(name) != value), default=-math.inf)
        margin = min(max(sound - opposed, -12), 8)
        evidence = Evidence(
            odds=math.log(own / against),
            margin=margin,
            doubt=math.log(0.05 + max(0, -sound) / (len(best.transcript.text.split()) + 1)),
            cost=math.log1p(cost),
            company=math.log(len(best.claims)),
            brevity=max(0, 1 - (len(audio) - LEAD) / SHORTEST_WORD),
        )
        if name == ACT:
            reading.evidence[name] = evidence._replace(
                act=1.0,
                asked=float(_answers(best.heard, listening)),
                forced_act=min(max(0, -margin), 4),
                rare_answer=min(max(0, cost - PLAIN_COST), 3) * bool(best.heard.answer),
            )
        else:
            slot = language.slots[name]
            reading.evidence[name] = evidence._replace(
                asked=float(name in listening.asked),
                typed=float(slot.type != "choice"),
                forced=float(margin < FORCED_MARGIN and not slot.optional),
            )
            said = best.heard.slots[name]  # It has runners-up of its own after "a museum or a zoo".
            shares = {v: w / against for v, w in weights.items() if v} | {v: 1.0 for v, _ in said.others}
            others = sorted(shares.items(), key=lambda other: -other[1])
            reading.heard.slots[name] = replace(said, others=tuple(others[:RUNNERS_UP]))
    return reading


def _answers(heard: Heard, listening: Listening) -> bool:
    return bool(heard.answer and (listening.yes_no or listening.confirming))


def _surprise(heard: Heard, cost: float, listening: Listening) -> float:
    """The cost of a meaning, beside that of its words."""
    if not heard.matched:
        return max(NO_MATCH_COST, LEAST_FOR_NO_MATCH - cost)
    on_topic = heard.slots.keys() & listening.asked or _answers(heard, listening)
    return OFF_TOPIC_COST if (listening.asked or listening.yes_no) and not on_topic else 0.0
