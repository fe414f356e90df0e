"""Finds what a caller is asking for among an agent's answers, transfers and tasks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from voice_agent.acts import Guess
from voice_agent.understanding.candidates import Mention
from voice_agent.understanding.encoder import encode, unit
from voice_agent.understanding.keywords import Keywords, Spotted, most_specific
from voice_agent.understanding.lending import lent
from voice_agent.understanding.matcher import Matcher, is_keyword
from voice_agent.understanding.parsed import Parsed
from voice_agent.understanding.remarks import kinds_of

POSSIBLE, CLEAR, SURE, CERTAIN = 0.2, 0.6, 0.8, 0.95
KEYWORD_ODDS, ALONE_ODDS, DENIED_ODDS = 1.0, 8.0, -12.0
"""Log odds for a phrase of the owner's: inside a sentence, said on its own, and denied."""
MOST_WORDS = 40
"""A longer turn is not searched for a second question, as each try encodes it again."""
_JOINTS = ("and", "also", "plus")
MAIN = "task:main"
"""The one task of an agent that names none."""


@dataclass(frozen=True)
class TopicWords:
    """Some words that ask for a topic."""

    guess: Guess
    start: int
    end: int
    inquiring: float
    """The chance that they ask about it, and do not request or report anything."""

    @property
    def question(self) -> bool:
        return self.inquiring >= 0.5

    @property
    def is_task(self) -> bool:
        return self.guess.value.startswith("task:")

    def holds(self, place: int) -> bool:
        return self.start <= place < self.end


class Topics:
    def __init__(self, examples: Mapping[str, Sequence[str]], urgent: Collection[str] = ()) -> None:
        """Names read `answer:bins`, `transfer:clerk` or `task:renew`. `urgent` are some of the transfers."""
        self.examples, self.urgent = examples, tuple(urgent)

    def __bool__(self) -> bool:
        return bool(self.examples)

    @cached_property
    def matcher(self) -> Matcher:
        return self._matching(self._loans) if self._loans else self.unaided

    @property
    def known(self) -> dict[str, list[str]]:
        """All the sentences by which each is recognized."""
        return self._known_by(self._loans)

    @cached_property
    def _loans(self) -> dict[str, list[str]]:
        return lent(self.examples, self.urgent)

    @cached_property
    def unaided(self) -> Matcher:
        """Without the sentences that common topics lend."""
        return self._matching({})

    def _matching(self, loans: Mapping[str, Sequence[str]]) -> Matcher:
        return Matcher(self._known_by(loans))

    def _known_by(self, loans: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        names = {name: [] if name == MAIN else [name.partition(":")[2]] for name in self.examples}
        return {name: [*texts, *names[name], *loans.get(name, ())] for name, texts in self.examples.items()}

    @cached_property
    def phrases(self) -> Keywords:
        return Keywords({name: texts for name, texts in self.examples.items() if name != MAIN})

    @cached_property
    def keywords(self) -> tuple[str, ...]:
        """The urgent ones first."""
        names = dict.fromkeys([*self.urgent, *(name for name in self.examples if name != MAIN)])
        return tuple(dict.fromkeys(text for n in names for text in self.examples[n] if is_keyword(text)))

    def find(self, parsed: Parsed, mentions: Sequence[Mention]) -> list[TopicWords]:
        """One for each thing that is asked for."""
        if not self:
            return []
        search = _Search(self, parsed, mentions, most_specific(self.phrases.spot(parsed)))
        return search.within(0, len(parsed.words))

    def outranks(self, parsed: Parsed, asking: TopicWords, remark: Guess) -> bool:
        """Whether words that resemble a remark are meant as the topic."""
        named = any(one.name == asking.guess.value for one in self.phrases.spot(parsed))
        named |= asking.is_task and remark.value == "hello"  # A greeting often opens a request.
        return asking.guess.confidence >= (CLEAR if named else min(max(remark.confidence, CLEAR), CERTAIN))


@dataclass(frozen=True)
class _Search:
    topics: Topics
    parsed: Parsed
    mentions: Sequence[Mention]
    spotted: Sequence[Spotted]

    def within(self, start: int, end: int) -> list[TopicWords]:
        if cut := self._cut(start, end):
            first, rest = self._asking(start, cut), self.within(cut, end)
            halves = [one for one in (first, *rest) if one and self._stands(one)]
            others = [m for m in self.mentions if start <= m.start < end and m.slot in self.parsed.books]
            # The other half may be for the form: "a cleaning on Friday, and how much is it".
            beside = (
                len(halves) == 1 and halves[0].question and any(not halves[0].holds(m.start) for m in others)
            )
            if beside or len({half.guess.value for half in halves}) == len(halves) > 1:
                return halves
        whole = self._asking(start, end)
        return [whole] if whole else []

    def _cut(self, start: int, end: int) -> int | None:
        """The joint with the most different things on its two sides."""
        parsed = self.parsed
        joints = [p for p in range(start + 1, end - 1) if parsed.words[p] in _JOINTS or not parsed.joined(p)]
        joints = [p for p in joints if self._could_ask(start, p) and self._could_ask(p, end)]
        if not joints or len(parsed.words) > MOST_WORDS:
            return None
        words = encode(" ".join(parsed.words)).words()

        def likeness(place: int) -> tuple[bool, float]:
            sides = unit(words[start:place].mean(axis=0)) @ unit(words[place:end].mean(axis=0))
            return parsed.words[place] not in _JOINTS, float(sides)

        return min(joints, key=likeness)

    def _could_ask(self, start: int, end: int) -> bool:
        return end - start > 3 or bool(self._named(start, end))

    def _named(self, start: int, end: int) -> list[Spotted]:
        return [one for one in self.spotted if start <= one.start and one.end <= end]

    def _is_keyword(self, mention: Mention) -> bool:
        """The "cleaning" of an owner's "cleaning prices" is part of that phrase, and no value."""
        around = (one for one in self.spotted if one.start <= mention.start and mention.end <= one.end)
        return any(one.end - one.start > mention.end - mention.start for one in around)

    def _stands(self, half: TopicWords) -> bool:
        """Whether it asks for something by itself, and is not only the background to the other half."""
        kinds = kinds_of(self.parsed.words[half.start : half.end])
        named = any(one.name == half.guess.value for one in self._named(half.start, half.end))
        asks = kinds["question"] + kinds["request"] >= 0.5 or (named and half.end - half.start <= 4)
        return asks and half.guess.confidence >= CLEAR

    def _asking(self, start: int, end: int) -> TopicWords | None:
        words, named = self.parsed.words[start:end], self._named(start, end)
        kinds = kinds_of(words)
        chances = self.topics.matcher.chances(" ".join(words), _odds(named, len(words), kinds["story"]))
        ranked = [(name, chance) for name, chance in chances.items() if name not in self.topics.urgent]
        if not ranked or ranked[0][1] < POSSIBLE:
            return None
        name, chance = ranked[0]
        others = tuple(other for other in ranked[1:3] if other[1] >= 0.05)
        asking = TopicWords(Guess(name, chance, others), start, end, kinds["question"])
        return (
            asking if chance >= self._needed(asking, kinds, any(one.name == name for one in named)) else None
        )

    def _needed(self, asking: TopicWords, kinds: Mapping[str, float], named: bool) -> float:
        """Words that have another use take more to be a topic."""
        listening = self.parsed.listening
        filled = {
            m.slot for m in self.mentions if asking.holds(m.start) and not (m.doubtful or self._is_keyword(m))
        }
        awaited = [self.parsed.slots[name] for name in listening.asked if name in self.parsed.slots]
        if asking.is_task:
            if not named and any(slot.name in filled for slot in awaited):
                return SURE  # "Wednesday would be best" answers the question, and asks to move nothing.
            return CLEAR if filled or kinds["change"] >= 0.5 else POSSIBLE
        if asking.question:
            return (CLEAR if named else SURE) if filled else POSSIBLE
        describes = kinds["detail"] >= 0.5 and any(slot.kind.wordy for slot in awaited)
        checking = listening.confirming and (listening.yes_no or not named)
        corrects = kinds["change"] >= 0.5 and bool(filled or checking)
        answers = any(slot.name in filled for slot in awaited) or not filled.isdisjoint(self.parsed.books)
        wants_person = named and asking.guess.value.startswith("transfer:") and kinds["request"] >= 0.5
        if describes or corrects or (answers and not wants_person):
            return float("inf")
        if named:
            return POSSIBLE
        if filled or kinds["noise"] >= 0.5:
            return SURE
        return POSSIBLE if kinds["question"] + kinds["request"] + kinds["story"] >= 0.3 else CLEAR


def _odds(spotted: Sequence[Spotted], length: int, story: float) -> dict[str, float]:
    """ "I don't have a library card" is about library cards, unless something else is named too.

    A `story` names things on its way to the point, so a keyword in it is no further evidence.
    """
    inside = KEYWORD_ODDS * (1 - story)
    odds = {s.name: ALONE_ODDS if s.end - s.start == length else inside for s in spotted if not s.denied}
    refused = [s.name for s in spotted if s.denied and (odds or not s.name.startswith("answer:"))]
    return dict.fromkeys(refused, DENIED_ODDS) | odds
