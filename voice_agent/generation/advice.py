"""Sentence plans for recommending one row (SPaRKy)."""

from collections.abc import Sequence

from voice_agent.acts import Act
from voice_agent.generation import facts
from voice_agent.generation.draw import Draw
from voice_agent.generation.facts import Patterns, polarity
from voice_agent.generation.formats import for_the_ear
from voice_agent.generation.operations import (
    CLAIM_BESIDE,
    CLAIM_FIRST,
    CLAIM_LAST,
    INFER,
    combine,
    in_turn,
    join,
)
from voice_agent.generation.syntax import Clause, Passage, Predicate, RowMention
from voice_agent.generation.textplan import SupportedAct


def best(draw: Draw, message: SupportedAct) -> Passage:
    """A drawback is conceded, and a lukewarm word is never given as a reason."""
    name, informs = for_the_ear(message.nucleus[0].subject), message.satellites
    if draw.chance(0.5):
        claim = Passage((Clause("I", (Predicate("recommend", RowMention((name,))),)),), "best/recommend")
    else:
        claim = Passage((draw.pick(draw.lexicon.best).clause(name, ""),), "best/claim")
    if not informs:
        return claim
    patterns = facts.pick_patterns(draw, informs)
    return (_by_weight if draw.usual else _freely)(draw, claim, informs, patterns)


def drawbacks(draw: Draw, message: SupportedAct) -> Passage:
    """`On the downside, it has only decent service`."""
    informs = message.satellites
    if not informs:
        return Passage((draw.line("no_drawback", "", for_the_ear(message.nucleus[0].subject)),), "drawbacks")
    patterns = facts.pick_patterns(draw, informs)
    told = facts.gathered(draw, sorted(informs, key=lambda act: patterns[act.slot].form), patterns, "only ")
    first, *rest = told.sentences
    assert isinstance(first, Clause)
    return Passage((first._replace(opener="on the downside,"), *rest), ("drawbacks", told.tree))


def _by_weight(draw: Draw, claim: Passage, informs: Sequence[Act], patterns: Patterns) -> Passage:
    """The claim, what and where it is, what speaks for it and against it, and then any other figures."""
    plain = [act for act in informs if polarity(draw, act) is None]
    judged = [act for act in informs if act not in plain]
    if plain:
        what = combine(facts.clauses(draw, plain, patterns), "infer", facts.ONE_CLAUSE, draw.rng)
        claim = join(claim, what, "elaboration", {"adjective": 1}, draw.rng)
    if not judged:
        return claim
    verdict = facts.weigh(draw, judged, patterns)
    if not plain and len(verdict.sentences) == 1 and all(polarity(draw, act) == 1 for act in judged):
        return join(claim, verdict, "justify", {"because": 2, "period": 1}, draw.rng)
    if claim.sentences[1:] and len(judged) == 1 and polarity(draw, judged[0]) != -1:
        return join(claim, verdict, "elaboration", {"share-subject": 4, "period": 1}, draw.rng)
    return in_turn([claim, verdict], "elaboration")


def _freely(draw: Draw, span: Passage, informs: Sequence[Act], patterns: Patterns) -> Passage:
    strengths = [act for act in informs if polarity(draw, act) == 1]
    drawbacks = [act for act in informs if polarity(draw, act) == -1]
    rest = [act for act in informs if act not in drawbacks]
    plain = [act for act in rest if polarity(draw, act) is None]
    placed = any(patterns[act.slot].form == "place" for act in plain)
    if strengths and plain and (placed or draw.chance(0.5)):  # What it is and where is no reason to go there.
        what = combine(facts.clauses(draw, plain, patterns), "infer", facts.ONE_CLAUSE, draw.rng)
        span = join(span, what, "elaboration", {"adjective": 3, "period": 1}, draw.rng)
        rest = [act for act in rest if act not in plain]
    if rest:
        reasons = combine(facts.clauses(draw, rest, patterns), "infer", INFER, draw.rng)
        lukewarm = any(polarity(draw, act) == 0 for act in rest)
        if span.sentences[1:]:
            span = join(span, reasons, "elaboration", INFER, draw.rng)
        elif reasons.sentences[1:] or lukewarm or (drawbacks and not strengths):
            # "Because" would reach only one sentence, and so perhaps not the real reason.
            if draw.chance(0.6) or drawbacks:
                span = join(span, reasons, "elaboration", CLAIM_BESIDE, draw.rng)
            else:
                span = in_turn([reasons, span], "elaboration")
        elif draw.chance(0.7):
            span = join(span, reasons, "justify", CLAIM_FIRST, draw.rng)
        else:
            span = join(reasons, span, "justify", CLAIM_LAST, draw.rng)
    return facts.concede(draw, span, drawbacks, patterns)
