"""Sentence plans for comparing rows (SPaRKy): what they share, and which is ahead on the rest."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from voice_agent.acts import Act
from voice_agent.generation import degrees, facts
from voice_agent.generation.draw import Draw
from voice_agent.generation.facts import Patterns, Rows, polarity
from voice_agent.generation.operations import DIFFER, LIST_APART, OPPOSE, combine, in_turn, join
from voice_agent.generation.realizer import realize
from voice_agent.generation.syntax import Passage
from voice_agent.generation.textplan import SupportedAct
from voice_agent.generation.words import listed
from voice_agent.grammar.numbers import cardinal

Groups: TypeAlias = list[list[Act]]
"""The informs of one attribute, with those of equal value together."""


def shortlist(draw: Draw, message: SupportedAct) -> Passage:
    """Each row is introduced, what they share is said once, and the rest is set side by side."""
    names, informs = list(dict.fromkeys(message.nucleus[0].values)), message.satellites
    spoken = [draw.name(name) for name in names]
    told, patterns = facts.by_row(informs), facts.pick_patterns(draw, informs)
    if (tiers := _in_tiers(draw, names, informs, patterns)) and _names_in_order([tiers], spoken):
        return tiers
    shared, rows = facts.factor({name: told.get(name, []) for name in names})
    rest = [act for acts in rows.values() for act in acts]
    graded = {act.slot for act in rest if polarity(draw, act) is not None}
    plain, judged = ([act for act in rest if (act.slot in graded) == wanted] for wanted in (False, True))
    opens = not informs or (len(patterns) > 1 and not (plain or draw.usual) and draw.chance(0.4))
    spans = [_introduced(draw, plain, patterns)] if plain else []
    if shared:
        spans.append(facts.together(draw, names, shared, patterns, named=not (opens or plain)))
    # A listener cannot hold more than two facts about one row until the next row's come.
    if len(graded) == 2 and not (plain or draw.usual or _repeats(judged)) and draw.chance(0.3):
        spans.append(_by_row(draw, facts.by_row(judged), patterns))
    elif judged:
        direction = 1 if len(graded) == 1 or len(names) == 2 or draw.usual or draw.chance(0.6) else 0
        spans.append(_by_attribute(draw, names, judged, patterns, direction))
    if opens or not _names_in_order(spans, spoken):
        spans.insert(
            0,
            Passage(
                (draw.line("these" if "top_few" in draw.kinds else "shortlist", "", listed(spoken)),),
                "shortlist",
            ),
        )
    return in_turn(spans, "elaboration")


def lead(draw: Draw, message: SupportedAct) -> Passage:
    """`ahead` and `behind` answer "which?", so the row that is asked for comes first."""
    act, informs = message.nucleus[0], message.satellites
    if not informs:
        return Passage((degrees.edge(draw, act),), act.kind) if act.slot else shortlist(draw, message)
    names, patterns = list(dict.fromkeys(act.values)), facts.pick_patterns(draw, informs)
    return _by_attribute(draw, names, informs, patterns, 1 if act.kind == "ahead" else -1)


def _repeats(informs: Sequence[Act]) -> bool:
    return len({(act.slot, act.values) for act in informs}) < len(informs)


def _names_in_order(spans: Sequence[Passage], names: Sequence[str]) -> bool:
    """Unless they are, the caller cannot know which is `the second`."""
    text = realize(sentence for span in spans for sentence in span.sentences).lower()
    places = [text.find(name.lower()) for name in names]
    return all(before < place for before, place in pairwise([-1, *places]))


def _opposed(draw: Draw, one: Act, other: Act) -> bool:
    return one.slot == other.slot and {polarity(draw, one), polarity(draw, other)} == {1, -1}


def _groups(informs: Sequence[Act]) -> dict[str, Groups]:
    by_slot: dict[str, dict[tuple[str, ...], list[Act]]] = {}
    for act in informs:
        by_slot.setdefault(act.slot, {}).setdefault(act.values, []).append(act)
    return {slot: list(by_value.values()) for slot, by_value in by_slot.items()}


def _introduced(draw: Draw, plain: Sequence[Act], patterns: Patterns) -> Passage:
    """What each row is, and where."""
    by_slot = _groups(plain)
    if len(by_slot) == 1 or (_repeats(plain) and not draw.usual):
        return in_turn([_side_by_side(draw, groups, patterns) for groups in by_slot.values()], "infer")
    spans = [
        combine(facts.clauses(draw, acts, patterns), "infer", facts.ONE_CLAUSE, draw.rng)
        for acts in facts.by_row(plain).values()
    ]
    return combine(
        spans,
        "list",
        {"while": 2, "and": 1} if facts.brief(spans) and len(spans) == 2 else LIST_APART,
        draw.rng,
    )


def _by_row(draw: Draw, rows: Rows, patterns: Patterns) -> Passage:
    spans = facts.alike(draw, rows, patterns)
    if len(spans) != 2:
        span = in_turn(spans, "list")
    else:
        first, second = rows.values()
        opposed = any(_opposed(draw, one, other) for one in first for other in second)
        apart = {"period": 1.0, "on-the-other-hand": 1.0} if opposed else {"period": 1.0}
        span = join(
            spans[0], spans[1], "contrast", {"while": 2} | apart if facts.brief(spans) else apart, draw.rng
        )
    return span._replace(tree=("by-row", span.tree))


def _by_attribute(
    draw: Draw, names: Sequence[str], informs: Sequence[Act], patterns: Patterns, direction: int
) -> Passage:
    """With a `direction`, each attribute begins with the row that is best on it, or worst."""
    by_slot = _groups(informs)
    ranked = {
        slot: order
        for slot, groups in by_slot.items()
        if direction and sum(map(len, groups)) == len(names) and (order := _ranked(draw, groups, direction))
    }
    slots = list(by_slot)
    if len(names) == 2 and ranked:  # All that speaks for one, and then all that speaks for the other.
        first = next(iter(ranked.values()))[0][0].subject
        slots.sort(key=lambda slot: (slot in ranked, slot in ranked and ranked[slot][0][0].subject != first))
    spans: list[Passage] = []
    before = ""
    for slot in slots:
        if slot not in ranked:
            spans.append(_side_by_side(draw, by_slot[slot], patterns))
        elif len(names) == 2:
            (top,), (other,) = ranked[slot]
            spans.append(degrees.comparative(draw, top, other, patterns, direction, before))
            before = top.subject
        else:
            spans.append(_from_the_front(draw, ranked[slot], patterns, direction))
    span = in_turn(spans, "infer")
    return span._replace(tree=("by-attribute", span.tree))


def _each_value(draw: Draw, groups: Groups, patterns: Patterns) -> list[Passage]:
    return [
        facts.together(draw, [act.subject for act in group], group[:1], patterns, named=True)
        if group[1:]
        else facts.fact(draw, group[0], patterns[group[0].slot])
        for group in groups
    ]


def _side_by_side(draw: Draw, groups: Groups, patterns: Patterns) -> Passage:
    """`A has good food, while B and C both have decent food`."""
    spans = _each_value(draw, groups, patterns)
    if len(spans) != 2:
        return facts.as_list(draw, spans)
    operations = OPPOSE if _opposed(draw, groups[0][0], groups[1][0]) else DIFFER
    return join(spans[0], spans[1], "contrast", operations, draw.rng)


def _ranked(draw: Draw, groups: Groups, direction: int) -> Groups:
    """In order of merit. Nothing if the scale cannot tell them apart, or if several rows are all alike."""
    scale = draw.lexicon.scale(groups[0][0].slot)
    merits = {scale.merit(group[0].values[0]): group for group in groups if len(group[0].values) == 1}
    known = sorted((merit for merit in merits if merit is not None), reverse=direction > 0)
    alike = len(groups) == 1 and len(groups[0]) > 1
    return [merits[merit] for merit in known] if len(known) == len(groups) and not alike else []


def _from_the_front(draw: Draw, ranked: Groups, patterns: Patterns, direction: int) -> Passage:
    top, *others = ranked
    front = degrees.superlative(draw, top, patterns, direction)
    if not others:
        return front
    return in_turn([front, facts.as_list(draw, _each_value(draw, others, patterns))], "contrast")


def _in_tiers(draw: Draw, names: Sequence[str], informs: Sequence[Act], patterns: Patterns) -> Passage | None:
    """For a quality and a price of several rows, with each name said once: `Two have good food: A at...`."""
    by_slot = _groups(informs)
    prices = {act.subject: act for act in informs if draw.lexicon.entry(act.slot).format in degrees.MONEY}
    judged = [slot for slot in by_slot if facts.quality(draw, slot)]
    if len(by_slot) != 2 or len(judged) != 1 or not 4 < 2 * len(prices) == 2 * len(names) == len(informs):
        return None
    spans: list[Passage] = []
    tiers = by_slot[judged[0]]
    for before, (first, *others) in pairwise([[], *tiers]):
        if before and not others:  # The frame has been heard, so `B, at 13 dollars, is good` is enough.
            noun = facts.quality(draw, first.slot) if len(spans) == 1 or before[1:] else ""
            said = f"{draw.name(first.subject)}, at {facts.said(draw, prices[first.subject])}, "
            said += (
                f"has {degrees.hedged(draw, first)} {noun}" if noun else f"is {degrees.hedged(draw, first)}"
            )
            if not noun and first in tiers[-1]:
                said = f"{spans.pop().sentences[0]}, and {said}"
            spans.append(Passage((said,), ("gapping:list", "inform/value", "inform/value")))
            continue
        if not others:
            spans.append(facts.gathered(draw, [first, prices[first.subject]], patterns))
            continue
        if len({prices[act.subject].values for act in (first, *others)}) == 1:
            subjects, shared = [act.subject for act in (first, *others)], [first, prices[first.subject]]
            spans.append(facts.together(draw, subjects, shared, patterns, named=True))
            continue
        count = cardinal(len(others) + 1)
        who = (
            f"all {count}"
            if len(tiers) == 1
            else f"the other {count}"
            if first in tiers[-1]
            else f"{count} {'others' if spans else 'of them'}"
        )
        each = [f"{draw.name(a.subject)} at {facts.said(draw, prices[a.subject])}" for a in (first, *others)]
        said = f"{who} have {facts.said(draw, first)} {facts.quality(draw, first.slot)}: {listed(each)}"
        spans.append(Passage((said,), ("shared:infer", "inform/have", "inform/value")))
    span = in_turn(spans, "contrast")
    return span._replace(tree=("by-attribute", span.tree))
