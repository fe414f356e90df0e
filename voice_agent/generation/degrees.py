"""Sentences that say which row is ahead on one attribute: comparatives and superlatives."""

from collections.abc import Sequence

from voice_agent.acts import Act
from voice_agent.generation import facts
from voice_agent.generation.draw import Draw
from voice_agent.generation.facts import Patterns, polarity
from voice_agent.generation.syntax import Clause, Passage, Predicate, RowMention
from voice_agent.generation.words import conjugate, is_plural, possessive

MONEY = ("dollars", "pounds", "euros", "money")

_BOTH_VALUES = ("inform/value", "inform/value")


def degree(draw: Draw, slot: str, direction: int, *, of_two: bool) -> tuple[str, str]:
    """A verb and what follows it: `have better food`, `be the cheapest`, `have a higher rating`."""
    entry, upward = draw.lexicon.entry(slot), draw.lexicon.scale(slot).direction
    if upward < 0 and (entry.format in MONEY or entry.name in ("price", "cost")):
        words = ("cheaper", "the cheapest") if direction > 0 else ("more expensive", "the most expensive")
        return "be", words[0] if of_two else words[1]
    if upward:
        words = ("higher", "highest") if upward == direction else ("lower", "lowest")
    else:
        words = ("better", "best") if direction > 0 else ("weaker", "weakest")
    mass = facts.quality(draw, slot)
    article = "" if mass or is_plural(entry.name) else "a "
    return "have", f"{article + words[0] if of_two else 'the ' + words[1]} {mass or entry.name}"


def beats(draw: Draw, one: Act, other: Act) -> bool:
    own, rival = (draw.lexicon.scale(one.slot).merit(act.values[0]) for act in (one, other))
    return own is not None and rival is not None and own > rival


def hedged(draw: Draw, act: Act) -> str:
    """`only decent`, where a bare `decent` would sound like praise."""
    return f"{'only ' if polarity(draw, act) == 0 else ''}{facts.said(draw, act)}"


def graded(draw: Draw, act: Act) -> str:
    be = "are" if is_plural(facts.quality(draw, act.slot)) else "is"
    return f"{be} {hedged(draw, act)}"


def _it_is(draw: Draw, act: Act, hedge: str = "") -> str:
    it_is = "they're" if is_plural(facts.quality(draw, act.slot)) else "it's"
    return f"{it_is} {hedge}{facts.said(draw, act)}"


def _hedge(draw: Draw, last: Act) -> str:
    return {1: "still ", 0: "only ", -1: "", None: ""}[polarity(draw, last)]


def _against(draw: Draw, other: Act) -> str:
    """The value of the row that is behind. Praise is conceded, since it makes no contrast."""
    whose = f"{possessive(draw.name(other.subject))} {graded(draw, other)}"
    return f"though {whose} too" if polarity(draw, other) == 1 else f"while {whose}"


def both_values(draw: Draw, top: Act, other: Act) -> str:
    """In "good versus decent" the ear cannot tell whose is which, so only figures are said that way."""
    if not facts.quality(draw, top.slot):
        return f"{facts.said(draw, top)} versus {facts.said(draw, other)}"
    return f"{_it_is(draw, top)}, {_against(draw, other)}"


def comparative(draw: Draw, top: Act, other: Act, patterns: Patterns, direction: int, before: str) -> Passage:
    """`B is cheaper than A, at 15 dollars versus 24 dollars`. `before` led on the last attribute."""
    verb, said = degree(draw, top.slot, direction, of_two=True)
    cue = "" if not before else "too" if before == top.subject else draw.pick(("however", "but"))
    # Where each is ahead on something, there is a real contrast.
    opener = {"however": "however,", "but": "but"}.get(cue, "")
    noun, rival, subject = (
        facts.quality(draw, top.slot),
        draw.name(other.subject),
        _mention(draw, [top], patterns),
    )
    if not noun:
        if cue == "too":
            said = f"also {said}" if verb == "be" else f"{said}, too"
            subject = subject._replace(pronoun="the")  # `It` would be the rival, which was named last.
        than = "" if before else f" than {rival}"
        said += f"{than}{', at' if verb == 'be' else ':'} {both_values(draw, top, other)}"
    elif direction < 0:
        link = "but" if polarity(draw, top) == 1 else "while"
        be = "are" if is_plural(noun) else "is"
        said = f"the {said}: {_it_is(draw, top, _hedge(draw, top))}, {link} {possessive(rival)} {be} "
        said += facts.said(draw, other)
    elif ("ahead" in draw.kinds and not before) or (opener and polarity(draw, other) == 1):
        said += f": {both_values(draw, top, other)}"
    elif polarity(draw, other) == 1:
        opener = f"for {noun},"
        subject = subject._replace(pronoun="the")  # It is named, as its rival is.
        verb, said = "be", f"{facts.said(draw, top)} and {rival} is {facts.said(draw, other)}"
    else:
        verb = "also have" if cue == "too" else verb
        said = f"{facts.said(draw, top)} {noun}, {_against(draw, other)}"
    clause, tree = (
        Clause(subject, (Predicate(verb, said),), opener=opener),
        ("comparative:contrast", *_BOTH_VALUES),
    )
    return Passage((clause,), (f"cue-{cue}", tree) if cue else tree)


def superlative(draw: Draw, top: Sequence[Act], patterns: Patterns, direction: int) -> Passage:
    """`B is the cheapest, at 15 dollars`."""
    slot, value = top[0].slot, facts.said(draw, top[0])
    verb, said = degree(draw, slot, direction, of_two=False)
    if not (noun := facts.quality(draw, slot)):
        said += f"{', at' if verb == 'be' else ':'} {value}"
    elif direction > 0:
        verb, said = "come", f"out best, with {value} {noun}"
    else:
        link = ", though" if polarity(draw, top[0]) == 1 else ":"
        said += f"{link} {_it_is(draw, top[0], _hedge(draw, top[0]))}"
    clause = Clause(_mention(draw, top, patterns), (Predicate(verb, said),))
    return Passage((clause,), ("superlative:contrast", "inform/value"))


def edge(draw: Draw, act: Act) -> str:
    """`B has better decor`, for an `ahead` or `behind` that names its attribute and gives no values."""
    verb, said = degree(draw, act.slot, 1 if act.kind == "ahead" else -1, of_two=len(act.values) == 2)
    return f"{draw.name(act.values[0])} {conjugate(verb, True)} {said}"


def _mention(draw: Draw, group: Sequence[Act], patterns: Patterns) -> RowMention:
    return RowMention(tuple(draw.name(act.subject) for act in group), patterns[group[0].slot].who)
