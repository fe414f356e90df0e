"""A beam search through Whisper's tokens, guided by the grammar."""

import functools
import itertools
import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from voice_agent.grammar.words import split
from voice_agent.hearing.guide import Guide
from voice_agent.hearing.hypotheses import Hypothesis, Place
from voice_agent.hearing.network import Opening, Tree
from voice_agent.hearing.transcripts import Transcript

STOPS, SURE_STOP = (".", "?", "!"), math.log(0.3)
SLACK = 2
"""Letters by which a transcript may differ in length from the free one, before each costs."""
MISSING_COST, MOST_FOR_EXCESS = 1.5, 8

_Spelling: TypeAlias = tuple[tuple[str, ...], str]


class Beam(NamedTuple):
    size: int
    width: float = 9.0
    """How far behind the best, in nats, a hypothesis is dropped."""
    last_width: float = 7.0
    """Once the free transcript has ended, only a rival this near is worth more steps."""


class Search:
    """Over one utterance. The free transcript is what Whisper writes when left to itself."""

    def __init__(self, tree: Tree, guide: Guide, opening: Opening) -> None:
        self._tree, self._guide = tree, guide
        self._root, self._first_chances = opening.root, opening.chances
        self._finished: list[Transcript] = []
        self._free = ""
        self._misfit = functools.cache(_misfit)

    def transcripts(self) -> list[Transcript]:
        return [
            each._replace(cost=each.cost + self._misfit(each.text, self._free)) for each in self._finished
        ]

    def run(self, breadth: Beam, max_tokens: int) -> None:
        """Finds the free transcript, and the likeliest that such a beam leads to."""
        size, width, last_width = breadth
        beam = [Hypothesis("", Place((), "", self._guide.start()), 0.0, 0.0, self._root, free=True)]
        rows = self._first_chances[None]
        seen: dict[_Spelling, float] = {}
        for step in range(max_tokens + 1):
            floor = max((each.score for each in self.transcripts()), default=-math.inf) - width
            longer: dict[_Spelling, Hypothesis] = {}
            for node, (parent, row) in enumerate(zip(beam, rows, strict=True), self._tree.size - len(beam)):
                for child in parent.children(node, row, self._guide, floor, last=step == max_tokens):
                    if child.branch.token == self._guide.tokens.end:
                        self._finish(child)
                        continue
                    floor = max(floor, child.score - width)
                    if (twin := longer.setdefault(child.place[:2], child)) is not child:
                        twin.absorb(child)
            # After a comma the same words come again a step later. A much less likely form stops there.
            ranked = [h for key, h in longer.items() if h.free or h.sound > seen.get(key, -math.inf) - 1]
            ranked.sort(key=lambda each: -each.score)
            kept = [h for rank, h in enumerate(ranked) if h.free or (rank < size and h.score > floor)]
            seen |= {each.place[:2]: each.sound for each in kept}
            self._free = next((each.text for each in kept if each.free), self._free)
            beam = []
            for each in kept:
                if self._is_over(each):
                    self._finish(each.ended(self._guide))
                else:
                    beam.append(each)
            if not any(each.free for each in beam):
                best = max(each.score for each in self.transcripts())
                if all(each.score < best - last_width for each in beam):
                    break
            rows = self._tree.grow([each.branch for each in beam])

    def add(self, transcripts: Sequence[Transcript]) -> None:
        """Takes in those that the beam did not find. The grammar may know them for less than they claim."""
        for each in transcripts:
            words = split(each.text)
            cost = self._guide.cost(words)
            if cost < each.cost:
                each = each._replace(cost=cost, loose=False)
            twins = [other for other in self._finished if split(other.text) == words]
            if all(other.cost > each.cost + 1 for other in twins):
                self._finished.append(each)

    def _is_over(self, each: Hypothesis) -> bool:
        """A confident full stop after the last of the speech needs no further step to tell that it ends."""
        token, chance = each.tokens[-1]
        stops = self._guide.tokens.texts[token] in STOPS and chance > SURE_STOP
        return stops and self._tree.pace.has_said_all(each.branch.path[-1])

    def _finish(self, done: Hypothesis) -> None:
        loose = done.cost >= self._guide.most_cost(done.sound, done.free) - 1
        origin: Literal["free", "guided"] = "free" if done.free else "guided"
        self._finished.append(
            Transcript(done.text.strip(), done.sound, done.cost, origin, loose, done.tokens)
        )


def _misfit(text: str, free: str) -> float:
    """What a transcript pays for leaving speech out, or for adding words to please the grammar."""
    own, said = (re.findall(r"\w+", each.lower()) for each in (text, free))
    unstuttered = [word for word, _ in itertools.groupby(said)]
    missing, excess = _length(unstuttered) - _length(own), _length(own) - _length(said)
    return max(0, MISSING_COST * (missing - SLACK), min(excess - SLACK, MOST_FOR_EXCESS))


def _length(words: list[str]) -> int:
    """In letters, of which a digit takes about four to say."""
    return sum(len(word) * (4 if word.isdecimal() else 1) for word in words)
