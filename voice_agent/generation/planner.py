"""Draws sentence plans for some acts at random, and realizes each."""

import zlib
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from voice_agent.acts import Act
from voice_agent.errors import InputError
from voice_agent.generation import advice, asking, comparisons, orders, questions, results
from voice_agent.generation.draw import Draw
from voice_agent.generation.features import Content, Features, write_tree
from voice_agent.generation.formats import for_the_ear, plain
from voice_agent.generation.lexicon import Lexicon
from voice_agent.generation.operations import (
    CLAIM_FIRST,
    CLAIM_LAST,
    CONCEDE,
    INFER,
    OPPOSE,
    combine,
    in_turn,
    join,
)
from voice_agent.generation.realizer import realize
from voice_agent.generation.syntax import Clause, Passage, PlanTree, Sentence
from voice_agent.generation.textplan import (
    ABOUT_ONE,
    COMPARISONS,
    COUNTS,
    Related,
    SupportedAct,
    concepts,
    leaves,
    text_plan,
)
from voice_agent.generation.units import with_basis

CANDIDATES = 20
USUAL_DRAWS = 8
"""The first draws keep to the usual shapes, so that the ranker always has some. The rest roam."""
MOST_ACTS = 200
_APOLOGIES = {"no_match", "silence", "sorry"}

NEED_VALUES = (*COUNTS, "confirm", "implicit", "order", "either", "examples", "offer", "inform", *COMPARISONS)


def _quote(draw: Draw, message: SupportedAct) -> Passage:
    return Passage(tuple(filter(None, map(for_the_ear, message.nucleus[0].values))), "quote")


def _worded(draw: Draw, message: SupportedAct) -> Passage:
    return draw.worded(message.nucleus[0])


def _related(draw: Draw, message: SupportedAct) -> Passage:
    if message.related is None:
        return _worded(draw, message)
    relation, parts = message.related
    first, *rest = [_plan(draw, text_plan([part], draw.lexicon)) for part in parts]
    if relation == "infer":
        return combine([first, *rest], relation, INFER, draw.rng)
    if relation == "contrast":
        return combine([first, *rest], relation, OPPOSE, draw.rng)
    support = combine(rest, "infer", INFER, draw.rng)
    if relation == "justify" and draw.chance(0.3):
        return join(support, first, relation, CLAIM_LAST, draw.rng)
    operations = {"justify": CLAIM_FIRST, "concession": CONCEDE, "elaboration": INFER}[relation]
    return join(first, support, relation, operations, draw.rng)


def _plan(draw: Draw, messages: Sequence[SupportedAct]) -> Passage:
    spans = [_PLANS.get(message.kind, _worded)(draw, message) for message in messages]
    if not _APOLOGIES.isdisjoint(draw.kinds):
        spans = [span._replace(sentences=tuple(map(_without_so, span.sentences))) for span in spans]
    return in_turn(spans, "sequence")


def _without_so(sentence: Sentence) -> Sentence:
    """Nothing follows from an apology."""
    if isinstance(sentence, str):
        return sentence.removeprefix("So ")
    return (
        sentence._replace(opener="") if isinstance(sentence, Clause) and sentence.opener == "so" else sentence
    )


_PLANS: dict[str, Callable[[Draw, SupportedAct], Passage]] = {
    "request": asking.requests,
    "implicit": questions.implicit,
    "order": questions.confirm,
    "either": questions.choices,
    "examples": questions.choices,
    "offer": questions.choices,
    "abilities": questions.abilities,
    "needed": questions.needed,
    "keypad": questions.keypad,
    "found": results.found,
    "near": results.found,
    "tally": results.tallies,
    "option": results.facts,
    "inform": results.facts,
    "best": advice.best,
    "drawbacks": advice.drawbacks,
    "does_better": advice.does_better,
    "reason": advice.reason,
    "trade_off": advice.trade_off,
    "shortlist": comparisons.shortlist,
    "ahead": comparisons.lead,
    "behind": comparisons.lead,
    "quote": _quote,
    "related": _related,
    **orders.PLANS,
}


class Alternative(NamedTuple):
    text: str
    tree: PlanTree
    content: Content

    @property
    def plan(self) -> str:
        """The sentence-plan tree, as the ratings file holds it."""
        return write_tree(self.tree)

    @property
    def features(self) -> Features:
        return self.content.features(self.text, self.tree)


class Planner:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def candidates(self, acts: Sequence[Act | Related], limit: int = CANDIDATES) -> list[Alternative]:
        """Distinct ways to say `acts`. The content seeds the draw, so it always gives the same ones."""
        _check(leaves(acts))
        messages = text_plan(acts, self.lexicon)
        content = Content(concepts(messages, self.lexicon))
        if not messages:
            return [Alternative("", "nothing", content)]
        draw = Draw(
            self.lexicon, Random(zlib.crc32(ascii(content.pairs).encode())), {m.kind for m in messages}
        )
        bases = self._bases(leaves(acts))
        found: dict[str, PlanTree] = {}
        repeats = 0
        for number in range(2 * limit):
            draw.usual = number < USUAL_DRAWS
            span = _plan(draw, messages)
            text = realize(span.sentences, pronouns=draw.usual or draw.chance(0.9))
            for amounts, basis in bases.items():
                text = with_basis(text, amounts, basis)
            repeats = repeats + 1 if text in found else 0
            found.setdefault(text, span.tree if draw.usual else ("freely", span.tree))
            # After a long run of repeats there is little left to draw.
            if len(found) == limit or repeats > 0.6 * limit:
                break
        return [Alternative(text, tree, content) for text, tree in found.items()]

    def _bases(self, acts: Sequence[Act]) -> dict[tuple[str, ...], str]:
        """The amounts of each attribute that is `per` something, and what it is per."""
        amounts: dict[str, list[str]] = {}
        for act in acts:
            if act.kind == "inform" and self.lexicon.lookup("per", act.slot):
                amounts.setdefault(act.slot, []).extend(self.lexicon.spoken(act.slot, v) for v in act.values)
        return {tuple(said): self.lexicon.lookup("per", slot)[0] for slot, said in amounts.items()}


def _check(acts: Sequence[Act]) -> None:
    if len(acts) > MOST_ACTS:
        raise InputError(f"{len(acts)} acts are more than the limit of {MOST_ACTS} for one turn")
    for number, act in enumerate(acts, 1):
        if act.kind in NEED_VALUES and not act.values:
            raise InputError(f"act {number} ({act.kind}): needs values")
        if act.kind in ("option", *ABOUT_ONE) and not plain(act.subject):
            raise InputError(f"act {number} ({act.kind}): needs a subject")
