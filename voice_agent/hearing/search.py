"""A beam search through Whisper's tokens, guided by the grammar."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voice_agent.grammar.automaton import GARBAGE, NUMERAL
from voice_agent.hearing.guide import Guide, Paths
from voice_agent.hearing.network import Branch, Tree
from voice_agent.hearing.readings import Transcript
from voice_agent.hearing.tokens import Kind

BEAM = 5
WIDTH = 9.0
"""How far behind the best, in nats, a hypothesis is dropped."""
REACH = 14.0
"""How far below Whisper's own choice the grammar may reach for a token."""
END_REACH = 5.0
"""The same for the end. Otherwise stopping early would be the cheapest way round a run of garbage."""
FREE_TOKENS = 3


@dataclass(slots=True)
class _Hypothesis:
    text: str
    words: tuple[str, ...]
    begun: str
    """The letters of the word being written."""
    paths: Paths
    """After `words`."""
    sound: float
    """Whisper's log probability, summed over the written forms that were merged into this one."""
    cost: float
    """The least that the grammar will charge."""
    branch: Branch
    free: bool
    """Follows Whisper's own choice at every step. It is never dropped, to show what the grammar overruled."""

    @property
    def score(self) -> float:
        return self.sound - self.cost


def search(tree: Tree, guide: Guide, opening: list[int], max_tokens: int) -> list[Transcript]:
    """The likeliest transcripts."""
    branches = [Branch(tuple(range(n)), token) for n, token in enumerate(opening)]
    rows = tree.grow(branches)[-1:]
    beam = [_Hypothesis("", (), "", {guide.automaton.start: 0.0}, 0.0, 0.0, branches[-1], free=True)]
    finished: list[Transcript] = []
    seen: dict[tuple[tuple[str, ...], str], float] = {}
    best_finished = -math.inf
    for step in range(max_tokens + 1):
        merged: dict[tuple[tuple[str, ...], str], _Hypothesis] = {}
        floor = best_finished - WIDTH
        for node, (parent, row) in enumerate(zip(beam, rows, strict=True), tree.size - len(beam)):
            for child in _children(parent, node, row, guide, floor, must_end=step == max_tokens):
                if child.branch.token == guide.tokens.end:
                    finished.append(Transcript(child.text.strip(), child.sound, child.cost, child.free))
                    best_finished = max(best_finished, child.score)
                elif (twin := merged.setdefault((child.words, child.begun), child)) is not child:
                    kept = max(twin, child, key=lambda each: each.sound)
                    kept.sound, kept.free = (
                        float(np.logaddexp(twin.sound, child.sound)),
                        twin.free or child.free,
                    )
                    merged[child.words, child.begun] = kept
                floor = max(floor, child.score - WIDTH)
        # The same words come again a step later when a comma was written: only the likelier form goes on.
        ranked = [h for key, h in merged.items() if h.free or h.sound > seen.get(key, -math.inf) - 1]
        ranked.sort(key=lambda each: -each.score)
        beam = [h for rank, h in enumerate(ranked) if h.free or (rank < BEAM and h.score > floor)]
        if not beam:
            break
        seen |= {(h.words, h.begun): h.sound for h in beam}
        rows = tree.grow([h.branch for h in beam])
    return finished


def _children(
    parent: _Hypothesis, node: int, row: NDArray[np.float32], guide: Guide, floor: float, must_end: bool
) -> Iterator[_Hypothesis]:
    """The hypotheses one token longer that are worth trying."""
    tokens = guide.tokens
    words, paths = parent.words, parent.paths
    if parent.begun:
        words, paths = (*words, parent.begun), guide.after(paths, parent.begun)

    likely = np.flatnonzero(row > row.max() - REACH)
    likely = likely[tokens.kinds[likely] != Kind.BANNED]
    if must_end or not len(likely):
        likely = np.array([tokens.end])
    own = likely[np.argsort(-row[likely])[:FREE_TOKENS]].tolist()
    lowest = float(row[own[0]]) - REACH

    costs: dict[int, float] = {}
    for token in own:
        if letters := tokens.letters[token]:
            begun, start = (
                (parent.begun, parent.paths) if tokens.continues(parent.begun, token) else ("", paths)
            )
            costs[token] = guide.wildcard_cost(start, GARBAGE) + guide.garbage_cost(begun + letters)
        elif token != tokens.end:
            costs[token] = min(paths.values(), default=math.inf)
    if must_end or row[tokens.end] > row[own[0]] - END_REACH:
        costs[tokens.end] = guide.end_cost(paths)
    if not must_end:
        for begun, start in [("", paths)] + [(parent.begun, parent.paths)] * bool(parent.begun):
            for state, base in start.items():
                bar = floor - parent.sound + base
                if bar > 0:
                    continue
                offered, tolls = guide.offer(state, begun)
                chances = row[offered]
                scores = np.where(chances > lowest, chances - tolls, -np.inf)
                good = np.flatnonzero(scores > bar)
                for index in good[np.argsort(-scores[good])[: 3 * BEAM]].tolist():
                    token = int(offered[index])
                    if tokens.continues(parent.begun, token) == bool(begun):
                        costs[token] = min(base + float(tolls[index]), costs.get(token, math.inf))
            if (not begun or begun.isdecimal()) and (cost := guide.wildcard_cost(start, NUMERAL)) < math.inf:
                numerals = likely[tokens.numeric[likely]]
                for token in numerals[np.argsort(-row[numerals])[:BEAM]].tolist():
                    if tokens.continues(parent.begun, token) == bool(begun):
                        costs[token] = min(cost, costs.get(token, math.inf))

    path = (*parent.branch.path, node)
    scored = sorted(((float(row[token]) - cost, token) for token, cost in costs.items()), reverse=True)
    for rank, (score, token) in enumerate(scored):
        free = parent.free and token == own[0]
        if free or (rank < 3 * BEAM and parent.sound + score > floor):
            place = (words, tokens.letters[token], paths)
            if tokens.continues(parent.begun, token):
                place = (parent.words, parent.begun + tokens.letters[token], parent.paths)
            sound = parent.sound + float(row[token])
            yield _Hypothesis(
                parent.text + tokens.texts[token], *place, sound, costs[token], Branch(path, token), free
            )
