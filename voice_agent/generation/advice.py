"""Sentence plans for recommending one row (SPaRKy)."""

from collections.abc import Sequence
from dataclasses import replace

from voice_agent.acts import Act
from voice_agent.generation import comparisons, degrees, facts
from voice_agent.generation.draw import Draw
from voice_agent.generation.facts import Patterns, polarity
from voice_agent.generation.operations import (
    CLAIM_BESIDE,
    CLAIM_FIRST,
    CLAIM_LAST,
    INFER,
    combine,
    in_turn,
    join,
    opened,
)
from voice_agent.generation.realizer import fragment
from voice_agent.generation.syntax import (
    Clause,
    Constituent,
    Linked,
    Passage,
    Predicate,
    Prep,
    RowMention,
    Sentence,
)
from voice_agent.generation.textplan import SupportedAct
from voice_agent.generation.words import listed


def best(draw: Draw, message: SupportedAct) -> Passage:
    """A drawback is conceded, and a lukewarm word is never given as a reason."""
    name, informs = draw.name(message.nucleus[0].subject), message.satellites
    if any(act.kind == "ahead" for act in informs):
        return _preferred(draw, message)
    if draw.usual or draw.chance(0.3):
        claim = Passage((Clause("I", (Predicate("recommend", RowMention((name,))),)),), "best/recommend")
    else:
        claim = Passage((draw.pick(draw.lexicon.best).clause(name, ""),), "best/claim")
    if not informs:
        return claim
    patterns = facts.pick_patterns(draw, informs)
    return (_by_weight if draw.usual else _freely)(draw, claim, informs, patterns)


def _preferred(draw: Draw, message: SupportedAct) -> Passage:
    """One of two rows, for what decided it: `I'd pick A for its good food, though B is cheaper`."""
    pick, told = message.nucleus[0].subject, message.satellites
    leads, informs = ([act for act in told if act.kind == kind] for kind in ("ahead", "inform"))
    conceded = listed([degrees.edge(draw, act) for act in leads if act.slot])
    choice = f"I'd pick {draw.name(pick)}"
    match informs:
        case [own] if own.subject == pick and polarity(draw, own) == 1 and facts.quality(draw, own.slot):
            choice += f" for its {facts.said(draw, own)} {facts.quality(draw, own.slot)}"
            if conceded and draw.chance(0.5):
                return Passage(
                    (f"{choice}, though {conceded}",), ("although:concession", "best/picked", "ahead")
                )
        case [own, other] if (
            own.subject == pick and own.slot == other.slot and degrees.beats(draw, own, other)
        ):
            verb, said = degrees.degree(draw, own.slot, 1, of_two=True)
            noun = facts.quality(draw, own.slot)
            it_is = "it's" if verb == "be" else "it has"
            than = "" if conceded else f" than {draw.name(other.subject)}"
            why = f" for its {noun}" if noun else f", as {it_is} {said}{than}"
            choice += f"{why}: {degrees.both_values(draw, own, other)}"
        case _:
            grounds = [comparisons.lead(draw, SupportedAct(leads[:1], informs))] if informs else []
            said = f"{conceded}, but {choice}" if conceded else choice
            return in_turn([Passage((said,), "best/picked"), *grounds], "elaboration")
    if conceded:  # It comes first, so that a long sentence ends on the row that is advised.
        return Passage((f"{conceded}, but {choice}",), ("but:concession", "ahead", "best/picked"))
    return Passage((choice,), ("for:justify", "best/picked", "inform/value"))


def does_better(draw: Draw, message: SupportedAct) -> Passage:
    """Offers a row, says at once how it is better, and then the rest."""
    act, informs = message.nucleus[0], message.satellites
    patterns, row = facts.pick_patterns(draw, informs), RowMention((draw.name(act.subject),))
    offer = Passage((Clause("you", (Predicate("could try", row),)),), "option/try")
    gain = next((inform for inform in informs if inform.slot == act.slot), None)
    if plain := [inform for inform in informs if inform != gain and polarity(draw, inform) is None]:
        offer = _with_what_it_is(draw, offer, plain, patterns)
    spans = [_cued(offer, "but") if "widened" in draw.kinds else offer]
    verb, said = degrees.degree(draw, act.slot, 1, of_two=True)
    # After `a cheap restaurant`, `it is cheaper` adds nothing to the price.
    evident = any(said == f"{facts.said(draw, inform)}er" for inform in plain)
    if gain:
        link = ", rated" if facts.quality(draw, act.slot) else ", at" if verb == "be" else ":"
        said += f"{link} {facts.said(draw, gain)}"
    rest = [inform for inform in informs if inform != gain and inform not in plain]
    better = Passage((Clause(row, (Predicate(verb, said),)),), ("comparative:contrast", "inform/value"))
    spans.append(facts.fact(draw, gain, patterns[gain.slot]) if gain and evident else better)
    if rest:
        told = facts.describe(draw, rest, patterns)
        verdicts = {polarity(draw, inform) for inform in rest if facts.quality(draw, inform.slot)}
        spans.append(_cued(told, "however,") if verdicts and 1 not in verdicts else _besides(told))
    return in_turn(spans, "elaboration")


def _with_what_it_is(draw: Draw, claim: Passage, plain: Sequence[Act], patterns: Patterns) -> Passage:
    what = combine(facts.clauses(draw, plain, patterns), "infer", facts.ONE_CLAUSE, draw.rng)
    return join(claim, what, "elaboration", {"adjective": 1, "soft-merge": 1}, draw.rng)


def drawbacks(draw: Draw, message: SupportedAct) -> Passage:
    """`On the downside, it has only decent service`."""
    informs = message.satellites
    if not informs:
        return Passage((draw.line("no_drawback", "", draw.name(message.nucleus[0].subject)),), "drawbacks")
    patterns = facts.pick_patterns(draw, informs)
    informs = sorted(informs, key=lambda act: not facts.quality(draw, act.slot))
    told = facts.gathered(draw, informs, patterns, against=True)
    return _cued(told, "on the downside,")._replace(tree=("drawbacks", told.tree))


def reason(draw: Draw, message: SupportedAct) -> Passage:
    """Answers "why?": the first fact decided it."""
    name, informs = draw.name(message.nucleus[0].subject), message.satellites
    if not informs:
        return best(draw, message)
    first, *rest = informs
    value, noun = facts.said(draw, first), facts.quality(draw, first.slot)
    merit = f"{value} {noun}" if noun else f"{draw.lexicon.entry(first.slot).name}, {value}"
    if noun and polarity(draw, first) != 1:
        merit = f"{noun}, though it is only {value}"
    picked = Predicate(
        "would pick", RowMention((name,)), (Prep("mainly for its" if rest else "for its", merit),)
    )
    span = Passage((Clause("I", (picked,)),), ("for:justify", "best/picked", "inform/value"))
    if not rest:
        return span
    told = facts.describe(draw, rest, facts.pick_patterns(draw, rest))
    return in_turn([span, _besides(told)], "elaboration")


def _cued(span: Passage, cue: str) -> Passage:
    first, *rest = span.sentences
    assert not isinstance(first, str)
    return span._replace(sentences=(opened(first, cue), *rest))


def _besides(span: Passage) -> Passage:
    return span._replace(sentences=(_also(span.sentences[0]), *span.sentences[1:]))


def _also(sentence: Sentence) -> Sentence:
    """`It also has good decor`."""
    if isinstance(sentence, Linked):
        first = _also(sentence.parts[0])
        assert not isinstance(first, str)
        return sentence._replace(parts=(first, *sentence.parts[1:]))
    if isinstance(sentence, str) or sentence.predicates[0].verb != "have":
        return sentence
    having, *rest = sentence.predicates
    return sentence._replace(predicates=(having._replace(verb="also have"), *rest))


def trade_off(draw: Draw, message: SupportedAct) -> Passage:
    """Recommends a row that others beat on what counts most, and says so."""
    act, informs = message.nucleus[0], list(message.satellites)
    patterns, row = facts.pick_patterns(draw, informs), RowMention((draw.name(act.subject),))
    named: Constituent = row
    if plain := [inform for inform in informs if polarity(draw, inform) is None]:
        claim = Passage((Clause("I", (Predicate("recommend", row),)),), act.kind)
        match _with_what_it_is(draw, claim, plain, patterns).sentences:
            case [Clause(_, (recommending,))]:  # `A, a Thai restaurant`.
                named, informs = recommending.complement, [each for each in informs if each not in plain]
    spans = [Passage((draw.line(act.kind, act.slot, fragment(named)),), act.kind)]
    if informs:
        spans.append(facts.describe(draw, [replace(inform, subject="") for inform in informs], patterns))
    return in_turn(spans, "elaboration")


def _by_weight(draw: Draw, claim: Passage, informs: Sequence[Act], patterns: Patterns) -> Passage:
    """The claim, what and where it is, what speaks for it and against it, and then any other figures."""
    plain = [act for act in informs if polarity(draw, act) is None]
    judged = [act for act in informs if act not in plain]
    if plain:
        claim = _with_what_it_is(draw, claim, plain, patterns)
    if not judged:
        return claim
    verdict = facts.weigh(draw, judged, patterns)
    if not plain and len(verdict.sentences) == 1 and all(polarity(draw, act) == 1 for act in judged):
        return join(claim, verdict, "justify", {"because": 2, "period": 1}, draw.rng)
    verdicts = {polarity(draw, act) for act in judged if facts.quality(draw, act.slot)}
    if verdicts and 1 not in verdicts:  # It would otherwise seem to be recommended for its faults.
        return join(claim, verdict, "concession", {"although": 1e4, "however": 1}, draw.rng)
    return in_turn([claim, verdict], "elaboration")


def _freely(draw: Draw, span: Passage, informs: Sequence[Act], patterns: Patterns) -> Passage:
    strengths = [act for act in informs if polarity(draw, act) == 1]
    lukewarm = [act for act in informs if polarity(draw, act) == 0 and facts.quality(draw, act.slot)]
    drawbacks = [act for act in informs if polarity(draw, act) == -1 or act in lukewarm]
    rest = [act for act in informs if act not in drawbacks]
    plain = [act for act in rest if polarity(draw, act) is None]
    placed = any(patterns[act.slot].form == "place" for act in plain)
    if strengths and plain and (placed or draw.chance(0.5)):  # What it is and where is no reason to go there.
        what = combine(facts.clauses(draw, plain, patterns), "infer", facts.ONE_CLAUSE, draw.rng)
        span = join(span, what, "elaboration", {"adjective": 3, "period": 1}, draw.rng)
        rest = [act for act in rest if act not in plain]
    if rest:
        reasons = combine(facts.clauses(draw, rest, patterns), "infer", INFER, draw.rng)
        middling = any(polarity(draw, act) == 0 for act in rest)
        if span.sentences[1:]:
            span = join(span, reasons, "elaboration", INFER, draw.rng)
        elif reasons.sentences[1:] or middling or (drawbacks and not strengths):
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
