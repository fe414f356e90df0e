"""What is said of one row, or of several alike: its facts as clauses, with the drawbacks conceded."""

from collections.abc import Sequence
from typing import TypeAlias

from voice_agent.acts import Act
from voice_agent.generation.clauses import Pattern
from voice_agent.generation.draw import Draw
from voice_agent.generation.operations import CONCEDE, INFER, combine, in_turn, join
from voice_agent.generation.realizer import fragment
from voice_agent.generation.syntax import Clause, Passage, RowMention, Sentence
from voice_agent.generation.words import listed
from voice_agent.grammar.numbers import cardinal

Patterns: TypeAlias = dict[str, Pattern]
"""The clause for each attribute, in the order to say them."""
Rows: TypeAlias = dict[str, list[Act]]
"""Each row's informs, by its name."""

ONE_CLAUSE = {"merge": 8, "soft-merge": 8, "with": 0.01, "share-subject": 0.01}
"""Nearly always the first that fits, so that rows said side by side have the same shape."""


def by_row(acts: Sequence[Act]) -> Rows:
    """Rows keep their order, since a caller may ask for `the second`."""
    rows: Rows = {}
    for act in acts:
        rows.setdefault(act.subject, []).extend([act] if act.kind == "inform" else [])
    return rows


def pick_patterns(draw: Draw, acts: Sequence[Act]) -> Patterns:
    """One clause for each attribute, so that all rows are described alike."""
    slots = list(dict.fromkeys(act.slot for act in acts if act.kind == "inform"))
    patterns = {
        slot: draw.pick(draw.lexicon.entry(slot).facts[: 1 if draw.usual else None]) for slot in slots
    }
    if not draw.usual and draw.chance(0.3):
        draw.rng.shuffle(slots)
    elif draw.usual or draw.chance(
        0.7
    ):  # What it is, where it is, and then the rest with like verbs together.
        forms = ("adjective", "noun", "place", "be", "have", "verb", "possessive")
        slots.sort(key=lambda slot: (forms.index(patterns[slot].form), draw.lexicon.position(slot)))
    return {slot: patterns[slot] for slot in slots}


def said(draw: Draw, act: Act) -> str:
    return listed([draw.spoken(act.slot, value) for value in act.values])


def polarity(draw: Draw, act: Act) -> int | None:
    return draw.lexicon.scale(act.slot).polarity(act.values[0]) if len(act.values) == 1 else None


def fact(draw: Draw, act: Act, pattern: Pattern) -> Passage:
    if pattern.verb == "be" and ("tense", "past") in act.about:
        pattern = pattern._replace(verb="was")
    return Passage((pattern.clause(draw.name(act.subject), said(draw, act)),), f"inform/{pattern.form}")


def clauses(draw: Draw, informs: Sequence[Act], patterns: Patterns) -> list[Passage]:
    """What a row is goes into one clause: `it is a cheap place. It is a Thai place` is never wanted."""
    told = [(act, pattern) for slot, pattern in patterns.items() for act in informs if act.slot == slot]
    spans = [fact(draw, act, pattern) for act, pattern in told]
    nominal = [at for at, (_, pattern) in enumerate(told) if pattern.form in ("adjective", "noun")]
    if nominal[1:]:
        parts = [spans[at] for at in sorted(nominal, key=lambda at: draw.lexicon.position(told[at][0].slot))]
        spans[nominal[0]] = combine(parts, "infer", {"adjective": 1}, draw.rng)
    return [span for at, span in enumerate(spans) if at not in nominal[1:]]


def concede(draw: Draw, praise: Passage, drawbacks: Sequence[Act], patterns: Patterns) -> Passage:
    if not drawbacks:
        return praise
    blame = gathered(draw, drawbacks, patterns, against=True)
    return join(praise, blame, "concession", {"but": 1e4, "however": 1} if draw.usual else CONCEDE, draw.rng)


def quality(draw: Draw, slot: str) -> str:
    """The `food` of `it has good food`, if the attribute is judged in words and has such a clause."""
    having = (p for p in draw.lexicon.entry(slot).facts if p.form == "have" and not p.before)
    return "" if draw.lexicon.scale(slot).direction else next((p.after.strip() for p in having), "")


def gathered(draw: Draw, informs: Sequence[Act], patterns: Patterns, *, against: bool = False) -> Passage:
    """In one sentence if they can be, and with a word that they share said once: `good food and decor`.

    What counts `against` a row is no thing that it has: `its food is only decent`.
    """
    groups: dict[object, list[Act]] = {}
    for act in informs:
        groups.setdefault(act.values if quality(draw, act.slot) else act, []).append(act)
    spans = []
    for first, *others in groups.values():
        pattern, nouns = patterns[first.slot], listed([quality(draw, a.slot) for a in (first, *others)])
        if against and nouns and (draw.usual or polarity(draw, first) == 0):
            pattern = Pattern(pattern.who, nouns, "be", "", "" if polarity(draw, first) else "only ", "")
        elif others:
            pattern = Pattern(pattern.who, "", "have", "", "", f" {nouns}")
        span = fact(draw, first, pattern)
        spans.append(span._replace(tree=("shared-word:infer", span.tree)) if others else span)
    return combine(spans, "infer", {"merge": 1e4, "share-subject": 100, "and": 1}, draw.rng)


def weigh(draw: Draw, judged: Sequence[Act], patterns: Patterns) -> Passage:
    """What speaks for a row, then what does not, and then the other figures."""
    figures = [act for act in judged if draw.lexicon.scale(act.slot).direction]
    praise = [act for act in judged if act not in figures and polarity(draw, act) == 1]
    faults = [act for act in judged if act not in (*figures, *praise)]
    if not (praise or faults):
        praise, figures = figures, []
    elif praise and not faults:  # A high price is then all that there is to concede.
        faults = [act for act in figures if polarity(draw, act) == -1]
        figures = [act for act in figures if act not in faults]
    told = gathered(draw, praise, patterns) if praise else gathered(draw, faults, patterns, against=True)
    if praise and faults:
        told = concede(draw, told, faults, patterns)
    if not figures:
        return told
    joining = "period" if faults or praise[1:] else "share-subject"
    return join(told, gathered(draw, figures, patterns), "infer", {joining: 1}, draw.rng)


def describe(
    draw: Draw, informs: Sequence[Act], patterns: Patterns, opening: Passage | None = None
) -> Passage:
    """One row: first what it is, and then how good, so that a "but" stands next to the praise."""
    plain = clauses(draw, [act for act in informs if polarity(draw, act) is None], patterns)
    if not (judged := [act for act in informs if polarity(draw, act) is not None]):
        return combine([opening, *plain] if opening else plain, "infer", INFER, draw.rng)
    verdict = weigh(draw, judged, patterns)
    if not plain:
        return verdict
    what = combine(plain, "infer", ONE_CLAUSE, draw.rng)
    return join(what, verdict, "infer", {"period": 1} if judged[1:] else INFER, draw.rng)


def alike(
    draw: Draw, rows: Rows, patterns: Patterns, openings: dict[str, Passage] | None = None
) -> list[Passage]:
    """Each row described. Most draws use the same operations for all, as a speaker would."""
    seed = draw.rng.getrandbits(32) if len(rows) > 1 and draw.chance(0.85) else None
    spans = []
    for name, informs in rows.items():
        if seed is not None:
            draw.rng.seed(seed)
        opening = (openings or {}).get(name)
        spans.append(_figures_first(draw, informs, patterns) or describe(draw, informs, patterns, opening))
    return spans


def _figures_first(draw: Draw, informs: Sequence[Act], patterns: Patterns) -> Passage | None:
    """For a row with only faults and figures. After `A's decor is poor`, `it costs` would be of the decor."""
    figures = [act for act in informs if draw.lexicon.scale(act.slot).direction]
    faults = [act for act in informs if act not in figures]
    if not (figures and faults) or any(polarity(draw, act) in (None, 1) for act in faults):
        return None
    blame = gathered(draw, faults, patterns, against=True)
    return join(gathered(draw, figures, patterns), blame, "infer", {"and": 1}, draw.rng)


def as_list(draw: Draw, spans: list[Passage]) -> Passage:
    """Two or three rows to a sentence, or more if they can share a verb: `A costs 9, B 12, and C 15`."""
    if spans[2:] and (gapped := _gapped([sentence for span in spans for sentence in span.sentences])):
        return Passage((gapped,), ("gapping:list", *(span.tree for span in spans)))
    halves = [spans[:2], spans[2:]] if len(spans) == 4 else [spans]
    return in_turn([combine(half, "list", {"merge": 100, "and": 1}, draw.rng) for half in halves], "list")


def _gapped(sentences: Sequence[Sentence]) -> str:
    said = [
        (fragment(clause.subject), clause.predicates[0])
        for clause in sentences
        if isinstance(clause, Clause) and len(clause.predicates) == 1 and not clause.quantifier
    ]
    verbs, things = {p.verb for _, p in said}, [fragment(p.complement) for _, p in said]
    if (
        len(said) < len(sentences)
        or verbs not in ({"cost"}, {"have"})
        or len({t.split()[-1] for t in things}) > 1
    ):
        return ""
    if verbs == {"have"}:
        things = [thing.rpartition(" ")[0] for thing in things]
    first = sentences[0]
    assert isinstance(first, Clause)
    rest = [f"{name} {thing}" for (name, _), thing in zip(said[1:], things[1:], strict=True)]
    return listed([fragment(first), *rest]) if all(things) and len(set(things)) == len(things) else ""


def brief(spans: Sequence[Passage]) -> bool:
    """Rows may share a sentence only if each takes one clause, or a fact would seem to be the next row's."""
    return all(len(span.sentences) == 1 and isinstance(span.sentences[0], Clause) for span in spans)


def factor(rows: Rows) -> tuple[list[Act], Rows]:
    """What all of several rows have in common, and what is left of each."""
    if len(rows) < 2 or not all(rows):
        return [], rows
    common = set.intersection(*({(act.slot, act.values) for act in informs} for informs in rows.values()))
    shared = [act for act in next(iter(rows.values())) if (act.slot, act.values) in common]
    return shared, {
        name: [a for a in told if (a.slot, a.values) not in common] for name, told in rows.items()
    }


def together(
    draw: Draw, names: Sequence[str], shared: Sequence[Act], patterns: Patterns, *, named: bool
) -> Passage:
    """`A and B both have good food`, or if they need not be `named` again, `Both have good food`."""
    quantifier = "both" if len(names) == 2 else f"all {cardinal(len(names))}"
    spoken = tuple(map(draw.name, names)) if named else ()
    usable = {}
    for slot, pattern in patterns.items():  # Several rows cannot own one price, but they can cost the same.
        usable[slot] = next(
            (p for p in (pattern, *draw.lexicon.entry(slot).facts) if not p.possessed), pattern
        )
    spans = []
    for owned in False, True:
        if not (acts := [act for act in shared if bool(usable[act.slot].possessed) == owned]):
            continue
        nameless = [Act("inform", act.slot, act.values) for act in acts]
        span = combine(clauses(draw, nameless, usable), "infer", ONE_CLAUSE, draw.rng)
        sentences = []
        for clause in span.sentences:
            assert isinstance(clause, Clause) and isinstance(clause.subject, RowMention)
            if owned:
                opener = f"for {listed(spoken) or quantifier},"
                sentences.append(clause._replace(opener=opener))
            else:
                sentences.append(clause._replace(subject=RowMention(spoken, "they"), quantifier=quantifier))
            spoken = ()
        spans.append(Passage(tuple(sentences), ("shared:infer", span.tree)))
    return in_turn(spans, "infer")
