"""Sentence plans for presenting rows: counts and descriptions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from voice_agent.acts import ANY, Act
from voice_agent.generation.clauses import TITLED
from voice_agent.generation.draw import Draw
from voice_agent.generation.facts import (
    Patterns,
    Rows,
    alike,
    as_list,
    brief,
    by_row,
    clauses,
    describe,
    fact,
    factor,
    pick_patterns,
    together,
)
from voice_agent.generation.formats import plain
from voice_agent.generation.operations import (
    LIST,
    LIST_APART,
    combine,
    in_turn,
)
from voice_agent.generation.realizer import fragment, realize
from voice_agent.generation.syntax import (
    Clause,
    Linked,
    Noun,
    Passage,
    PlanTree,
    Predicate,
    Prep,
    RowMention,
    Sentence,
    Series,
)
from voice_agent.generation.textplan import SupportedAct, count_word
from voice_agent.generation.words import listed, plural


def _counted(draw: Draw, act: Act) -> tuple[Noun, PlanTree]:
    """`3 wineries in Hope`. A slot left open narrows nothing, so it goes unsaid."""
    about = tuple(pair for pair in act.about if pair[1] != ANY)
    head = plain(act.slot) if act.kind == "tally" else draw.lexicon.noun
    noun, _, tree = draw.describe(about, head or "match", "about")
    count = act.values[0]
    return noun._replace(determiner=count_word(count), plural=count != "1"), tree if about else "count"


def found(draw: Draw, message: SupportedAct) -> Passage:
    """`found` and `near`, then the rows."""
    first, *looser = message.nucleus
    spans = [_count(draw, first), *(_what_changed(draw, first, act) or _count(draw, act) for act in looser)]
    span = in_turn(spans, "sequence")
    if not message.satellites:
        return span
    rows = by_row(message.satellites)
    if (
        first.values[0] == "1"
        and len(rows) == 1
        and all(rows)
        and draw.usual
        and not draw.lexicon.lookup(first.kind)
    ):
        return _the_one(draw, span, rows)
    return in_turn([span, _rows(draw, message.satellites, message.nucleus[-1].values[0])], "elaboration")


def _the_one(draw: Draw, count: Passage, rows: Rows) -> Passage:
    """`I found one winery in Hope: Ash. It is open in the morning`."""
    ((name, informs),) = rows.items()
    named = f"{realize(count.sentences).removesuffix('.')}: {draw.name(name)}"
    spans = [Passage((named,), ("colon:elaboration", count.tree, "option/name"))]
    patterns = pick_patterns(draw, informs)
    if all(pattern.who == "it" for pattern in patterns.values()):
        informs = [replace(act, subject="") for act in informs]
    return in_turn([*spans, describe(draw, informs, patterns)] if informs else spans, "elaboration")


def _count(draw: Draw, act: Act) -> Passage:
    noun, tree = _counted(draw, act)
    if draw.lexicon.lookup(act.kind):
        return Passage((draw.line(act.kind, "", fragment(noun)),), (f"{act.kind}/worded", tree))
    if act.kind == "near":
        return Passage((draw.line("instead", "", fragment(noun)),), ("near/worded", tree))
    if act.about and draw.chance(0.4):
        return Passage((Clause("there", (Predicate("be", noun),)),), ("found/there", tree))
    return Passage((draw.line("count", "", fragment(noun)),), ("found/worded", tree))


def _what_changed(draw: Draw, wanted: Act, near: Act) -> Passage | None:
    """`I did find 3 in other towns`, since the rest of the request has just been said."""
    count, kept = near.values[0], dict(near.about)
    entries = [draw.lexicon.entry(slot) for slot, value in wanted.about if value != ANY and slot not in kept]
    open_ended = [entry.any[0] for entry in entries]
    if draw.lexicon.lookup("near") or not entries or not all(p.before.startswith("any ") for p in open_ended):
        return None
    if all(entry.phrases and entry.phrases[0].form == "noun" for entry in entries):
        others = _counted(draw, replace(near, about=()))[0]._replace(adjectives=("other",))
        return Passage((draw.line("elsewhere", "", fragment(others)),), "near/changed")
    changes = []
    for pattern in open_ended:
        name = pattern.before.removeprefix("any ")
        changes.append(
            f"{pattern.preposition} {f'another {name}' if count == '1' else f'other {plural(name)}'}"
        )
    # Without the noun, it would seem to be what was asked for.
    renamed = any(not entry.phrases or entry.phrases[0].form == "noun" for entry in entries)
    things = fragment(_counted(draw, replace(near, about=()))[0]) if renamed else count_word(count)
    return Passage((draw.line("elsewhere", "", f"{things} {listed(changes, 'or')}"),), "near/changed")


def tallies(draw: Draw, message: SupportedAct) -> Passage:
    """`From Kim, there is one message about Lunch and one about Friday`."""
    subject, verb = draw.pick((("there", "be"), ("you", "have")))
    counted = [_counted(draw, act) for act in message.nucleus]
    fronting, eliding = draw.chance(0.5), draw.usual or draw.chance(0.4)
    spans: list[Passage] = []
    before = tuple[object, ...]()

    def leading(item: tuple[Noun, PlanTree]) -> tuple[Prep | Predicate, ...]:
        """Of several attributes, all but the last make a heading, as in ELVIS's summaries."""
        modifiers = item[0].modifiers
        shared = modifiers[:-1] or (modifiers if fronting else ())
        return tuple(takewhile(lambda each: isinstance(each, Prep) and each.word != TITLED, shared))

    for front, group in groupby(counted, leading):
        parts: list[Passage] = []
        inside = () if spans else front[-1:]  # `From Kim, you have` is an odd way to begin.
        for noun, tree in group:
            noun = noun._replace(modifiers=(*(() if parts else inside), *noun.modifiers[len(front) :]))
            parts.append(Passage((Clause(subject, (Predicate(verb, noun),)),), (f"tally/{subject}", tree)))
        span = combine(parts, "infer", {"merge": 1} if front else LIST, draw.rng)
        said = [_elided(c) if eliding and isinstance(c, Clause) else c for c in span.sentences]
        if front:
            opener = " ".join(f"{fragment(each)}," for each in front if each not in (*before, *inside))
            before = front
            said = [c._replace(opener=opener) if isinstance(c, Clause) else c for c in said]
            if spans and eliding:
                said = [_gapped(c) if isinstance(c, Clause) else c for c in said]
        spans.append(Passage(tuple(said), ("fronted", span.tree) if front else span.tree))
    return in_turn(spans, "infer")


def _gapped(clause: Clause) -> str:
    """`From Noah, one about Lunch`, once the frame has been heard."""
    things = clause.predicates[0].complement
    first, *rest = things.parts if isinstance(things, Series) else (things,)
    if isinstance(first, Noun) and first.modifiers and not first.adjectives:
        first = first._replace(head=first.determiner, determiner="", plural=False)
    return f"{clause.opener} {fragment(Series((first, *rest)))}".strip()


def _elided(clause: Clause) -> Clause:
    """`2 messages from Kim and one from Noah`."""
    (predicate,) = clause.predicates
    if not isinstance(predicate.complement, Series):
        return clause
    nouns = [part for part in predicate.complement.parts if isinstance(part, Noun)]
    if any(n.head != nouns[0].head or n.adjectives or not n.modifiers or n.determiner == "no" for n in nouns):
        return clause
    rest = [n._replace(head=n.determiner, determiner="", plural=False) for n in nouns[1:]]
    return clause._replace(predicates=(predicate._replace(complement=Series((nouns[0], *rest))),))


def _rows(draw: Draw, acts: Sequence[Act], count: str = "") -> Passage:
    """What all the rows have in common is said once, after the rest."""
    acts = [act for act in acts if not _is_in_name(draw, act, acts)]
    patterns = pick_patterns(draw, acts)
    shared, rows = factor(by_row(acts))
    if not shared:
        return _each(draw, acts, patterns, count)
    if not any(rows.values()):
        return together(draw, list(rows), shared, patterns, named=True)
    rest = [act for name, informs in rows.items() for act in informs or [Act("option", subject=name)]]
    common = together(draw, list(rows), shared, patterns, named=False)
    return in_turn([_each(draw, rest, patterns, count), common], "elaboration")


def _is_in_name(draw: Draw, act: Act, acts: Sequence[Act]) -> bool:
    """Nobody who is offered Elm Park needs to hear that it is a park."""
    if act.kind != "inform" or Act("option", subject=act.subject) not in acts:
        return False
    is_noun = draw.lexicon.entry(act.slot).facts[0].form == "noun"
    return (
        is_noun
        and not act.values[1:]
        and act.subject.casefold().endswith(f" {draw.spoken(act.slot, act.values[0]).casefold()}")
    )


def _each(draw: Draw, acts: Sequence[Act], patterns: Patterns, count: str) -> Passage:
    rows = by_row(acts)
    offered = {act.subject for act in acts if act.kind == "option"}
    subject, verb = "that" if len(acts) == 1 and not count else "there", "be"
    whole = count == str(len(rows))
    if whole or (count and draw.chance(0.7)):
        subject, verb = ("it" if count == "1" else "they", "be") if whole else ("they", "include")
    # `They are A. They are B.` would be wrong, so such an introduction has to take all the names at once.
    if subject != "there" and len(rows) > 1 and not any(rows.values()):
        names = Series(tuple(RowMention((draw.name(name),)) for name in rows))
        return Passage(
            (Clause(subject, (Predicate(verb, names),)),), ("merge:infer", *["option/they"] * len(rows))
        )
    subject, verb = (subject, verb) if len(rows) == 1 else ("there", "be")
    fields = all(p.who == "the" and p.possessed for p in patterns.values())
    if fields and all(rows) and all(rows.values()) and draw.chance(0.7):
        return _records(draw, rows, patterns)
    introduce = draw.chance(0.6 if len(rows) == 1 else 0.3)
    openings = {
        name: Passage(
            (Clause(subject, (Predicate(verb, RowMention((draw.name(name),))),)),), f"option/{subject}"
        )
        for name, informs in rows.items()
        if name in offered and (introduce or not informs)
    }
    if (
        len(patterns) == 1
        and len(rows) > 1
        and not openings
        and all(len(told) == 1 for told in rows.values())
    ):
        spans = [fact(draw, act, patterns[act.slot]) for (act,) in rows.values()]
    else:
        spans = alike(draw, rows, patterns, openings)
    if (draw.usual or not offered) and brief(spans):
        told = as_list(draw, spans)
    else:
        told = combine(spans, "list", LIST if brief(spans) else LIST_APART, draw.rng)
    match told.sentences:  # After a count, one sentence that names them all can point back to it.
        case [Clause("there", (naming,)) as clause] if count and len(rows) > 1:
            naming = naming._replace(verb="be" if whole else "include")
            return told._replace(sentences=(clause._replace(subject="they", predicates=(naming,)),))
    return told


def _records(draw: Draw, rows: Rows, patterns: Patterns) -> Passage:
    """For rows known only by their columns' names: `For Jo, the room is 12, and the floor is 2`."""
    spans, terse = [], draw.chance(0.4)
    for name, informs in rows.items():
        told = clauses(draw, [replace(act, subject="") for act in informs], patterns)
        said = [sentence for span in told for sentence in span.sentences if isinstance(sentence, Clause)]
        sentence: Sentence
        if terse:
            fields = [
                f"{fragment(c.subject).removeprefix('the ')} {fragment(c.predicates[0].complement)}"
                for c in said
            ]
            sentence = f"{draw.name(name)}: {', '.join(fields)}"
        else:
            said[0] = said[0]._replace(opener=f"for {draw.name(name)},")
            sentence = Linked("and", tuple(said)) if said[1:] else said[0]
        spans.append(
            Passage((sentence,), ("fields:infer" if terse else "topic:infer", *(s.tree for s in told)))
        )
    return in_turn(spans, "list")


def facts(draw: Draw, message: SupportedAct) -> Passage:
    return _rows(draw, message.nucleus)
