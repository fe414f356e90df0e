"""The clause-combining operations. Each joins two sentences into one, or gives None if it cannot."""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import TypeAlias

from voice_agent.generation.syntax import (
    Clause,
    Constituent,
    Linked,
    Noun,
    Passage,
    Predicate,
    Prep,
    RowMention,
    Series,
)

Operation: TypeAlias = Callable[[Clause, Clause], Clause | None]

Weights: TypeAlias = dict[str, float]

MOST_CLAUSES = 3
"""In one coordination. A listener loses track of more."""


def _plain(subject: RowMention | str) -> bool:
    return isinstance(subject, RowMention) and not subject.possessed and subject.aside is None


def _same(first: Constituent, second: RowMention | str) -> bool:
    """Whether `second` only names `first` again, so that leaving it out loses nothing."""
    if isinstance(first, RowMention) and isinstance(second, RowMention):
        return first.names == second.names and first.possessed == second.possessed and second.aside is None
    return first == second


def _series(first: Constituent, second: Constituent) -> Series:
    return Series(
        tuple(p for side in (first, second) for p in (side.parts if isinstance(side, Series) else [side]))
    )


def _category(phrase: Constituent) -> type:
    return type(phrase.parts[0] if isinstance(phrase, Series) else phrase)


def _negative(phrase: Constituent) -> bool:
    """Nothing may be joined to it, since `not in stock and vegan` can be heard in two ways."""
    last = phrase.parts[-1] if isinstance(phrase, Series) else phrase
    return isinstance(last, str) and last.startswith(("not ", "no "))


def _ending(clause: Clause, predicate: Predicate) -> Clause:
    return clause._replace(predicates=(*clause.predicates[:-1], predicate))


def merge(a: Clause, b: Clause) -> Clause | None:
    """`has good food and good service`, or `A and B have good food`."""
    left, right = a.predicates[-1], b.predicates[0]
    if (
        isinstance(a.subject, RowMention)
        and isinstance(b.subject, RowMention)
        and a.predicates == b.predicates
    ):
        first, second = a.subject.names, b.subject.names
        if _plain(a.subject) and _plain(b.subject) and first and second and set(first).isdisjoint(second):
            return a._replace(subject=a.subject._replace(names=first + second))
    if len(b.predicates) > 1 or left.verb != right.verb or left.adjuncts or not _same(a.subject, b.subject):
        return None
    if _negative(left.complement):
        return None
    category = _category(left.complement)
    if category is not _category(right.complement) or (
        category is Noun and isinstance(a.subject, RowMention)
    ):
        return None
    return _ending(a, right._replace(complement=_series(left.complement, right.complement)))


def merge_opposed(a: Clause, b: Clause) -> Clause | None:
    """`has good food but mediocre service`."""
    left, right = a.predicates[-1], b.predicates[0]
    if left.verb != "have" or not _same(a.subject, b.subject) or not merge(a, b):
        return None
    return _ending(a, right._replace(complement=Series((left.complement, right.complement), "but")))


def share_subject(a: Clause, b: Clause) -> Clause | None:
    """`is in the north and has good food`."""
    if a.predicates[-1].verb == "have" and merge(a, b):  # Never `has good food and has good service`.
        return None
    predicates = a.predicates + b.predicates
    if isinstance(a.subject, RowMention) and _same(a.subject, b.subject) and len(predicates) <= MOST_CLAUSES:
        return a._replace(predicates=predicates)
    return None


def _reduced(guest: Clause) -> Predicate | None:
    """All that a clause says, if it is simple enough to become a phrase."""
    simple = len(guest.predicates) == 1 and _plain(guest.subject) and not guest.predicates[0].adjuncts
    return guest.predicates[0] if simple else None


def _attach(host: Clause, guest: Clause, modifier: Noun | Prep | Predicate) -> Clause | None:
    """Hangs `modifier` on the host's last phrase, if that stands for the guest's subject."""
    last = host.predicates[-1]
    target = last.complement
    if isinstance(target, RowMention) and target.aside is None and _same(target, guest.subject):
        assert isinstance(guest.subject, RowMention)
        return _ending(host, last._replace(complement=guest.subject._replace(aside=modifier)))
    if not (isinstance(target, Noun) and last.verb == "be" and _same(host.subject, guest.subject)):
        return None
    if not isinstance(modifier, Noun):
        return _ending(
            host, last._replace(complement=target._replace(modifiers=(*target.modifiers, modifier)))
        )
    noun = unify(target, modifier)
    return noun and _ending(host, last._replace(complement=noun))


def unify(a: Noun, b: Noun) -> Noun | None:
    """`a cheap place` and `a Thai restaurant` as one noun phrase."""
    if not (a.generic or b.generic):
        return None
    head = a if b.generic else b
    return a._replace(
        head=head.head,
        generic=head.generic,
        adjectives=a.adjectives + b.adjectives,
        modifiers=a.modifiers + b.modifiers,
    )


def _on_subject(host: Clause, guest: Clause, aside: Noun | Predicate) -> Clause | None:
    subject = host.subject
    if (
        isinstance(subject, RowMention)
        and _plain(subject)
        and len(subject.names) == 1
        and _same(subject, guest.subject)
    ):
        return host._replace(subject=subject._replace(aside=aside))
    return None


def soft_merge(host: Clause, guest: Clause) -> Clause | None:
    """`is a winery in Hope`."""
    said = _reduced(guest)
    if said and said.verb == "be" and isinstance(said.complement, Prep):
        return _attach(host, guest, said.complement)
    return None


def adjective(host: Clause, guest: Clause) -> Clause | None:
    """`is a cheap Thai restaurant`, or `this Thai restaurant has good food`."""
    said = _reduced(guest)
    if said and said.verb == "be" and isinstance(said.complement, Noun):
        return _attach(host, guest, said.complement) or _on_subject(host, guest, said.complement)
    return None


def with_reduction(host: Clause, guest: Clause) -> Clause | None:
    """`is a Thai restaurant with good food`."""
    said, last = _reduced(guest), host.predicates[-1]
    if not said or said.verb != "have" or last.verb != "be" or _negative(said.complement):
        return None
    phrase = Prep("with", said.complement)
    if attached := _attach(host, guest, phrase):
        return attached
    if _same(host.subject, guest.subject) and not isinstance(last.complement, Prep):
        return _ending(host, last._replace(adjuncts=(*last.adjuncts, phrase)))
    return None


def relative_clause(host: Clause, guest: Clause) -> Clause | None:
    """`is a restaurant that serves Thai food`, or `A, which has good food, is in the north`."""
    said = _reduced(guest)
    return said and (_attach(host, guest, said) or _on_subject(host, guest, said))


def _either_way(operation: Operation) -> Operation:
    return lambda a, b: operation(a, b) or operation(b, a)


_REDUCTIONS: dict[str, Operation] = {
    "merge": merge,
    "but-merge": merge_opposed,
    "share-subject": share_subject,
    "soft-merge": _either_way(soft_merge),
    "adjective": _either_way(adjective),
    "with": _either_way(with_reduction),
    "relative": _either_way(relative_clause),
}
_OPENERS = {"however": "however,", "on-the-other-hand": "on the other hand,", "also": "also,"}

# How often the planner tries each operation, where it applies. These only spread the draws over
# the plausible sentences: it is the ranker that chooses.
INFER: Weights = {
    "merge": 8, "share-subject": 3, "soft-merge": 12, "adjective": 4, "with": 4, "relative": 1,
    "and": 1.5, "also": 0.3, "period": 2,
}  # fmt: skip
LIST = {"merge": 10, "and": 1, "period": 2}
LIST_APART = {"period": 1}
DIFFER = {"while": 3, "and": 1, "period": 1}
OPPOSE = {"but": 2, "while": 2, "however": 0.5, "on-the-other-hand": 0.5}
CONCEDE: Weights = {"but-merge": 6, "but": 2, "although": 2, "however": 1}
CLAIM_BESIDE: Weights = {"with": 1, "period": 4}
CLAIM_FIRST: Weights = {"because": 2, "since": 1, "relative": 0.3} | CLAIM_BESIDE
CLAIM_LAST = {"so": 2, "period": 2}


def _link(cue: str, a: Clause | Linked, b: Clause | Linked) -> Linked | None:
    """Clauses joined by a cue word. Only a list of clauses may stand inside another link."""
    if _has_opener(b) or any(isinstance(side, Linked) and side.cue != "and" for side in (a, b)):
        return None
    if cue != "and":
        return Linked(cue, (a, b))
    parts = tuple(p for side in (a, b) for p in (side.parts if isinstance(side, Linked) else [side]))
    return Linked(cue, parts) if len(parts) <= MOST_CLAUSES else None


def _has_opener(sentence: Clause | Linked) -> bool:
    return _has_opener(sentence.parts[0]) if isinstance(sentence, Linked) else bool(sentence.opener)


def opened(sentence: Clause | Linked, opener: str) -> Clause | Linked:
    if isinstance(sentence, Linked):
        return sentence._replace(parts=(opened(sentence.parts[0], opener), *sentence.parts[1:]))
    return sentence._replace(opener=opener)


def _apply(name: str, a: Clause | Linked, b: Clause | Linked) -> tuple[Clause | Linked, ...] | None:
    if name == "period":
        return a, b
    if name in _OPENERS:
        return None if _has_opener(b) else (a, opened(b, _OPENERS[name]))
    joined: Clause | Linked | None = None
    if name not in _REDUCTIONS:
        joined = _link(name, a, b)
    elif isinstance(a, Clause) and isinstance(b, Clause) and not a.opener and not b.opener:
        joined = _REDUCTIONS[name](a, b)
    return joined and (joined,)


def join(left: Passage, right: Passage, relation: str, weights: Mapping[str, float], rng: Random) -> Passage:
    """Two spans as one, by a random operation on the sentences where they meet."""
    a, b = left.sentences[-1], right.sentences[0]
    if not isinstance(a, str) and not isinstance(b, str):
        # Sorting by an exponential draw tries the operations in weighted random order.
        for name in sorted(weights, key=lambda name: -(rng.random() ** (1 / weights[name]))):
            if joined := _apply(name, a, b):
                sentences = (*left.sentences[:-1], *joined, *right.sentences[1:])
                return Passage(sentences, (f"{name}:{relation}", left.tree, right.tree))
    return in_turn([left, right], relation)


def combine(spans: Sequence[Passage], relation: str, weights: Mapping[str, float], rng: Random) -> Passage:
    """Joins neighbours in random order until one span is left."""
    rest = list(spans)
    if len(rest) > 12:  # A long list is said in parts, which also keeps the tree shallow.
        return in_turn(
            [combine(rest[i : i + 4], relation, weights, rng) for i in range(0, len(rest), 4)], relation
        )
    while len(rest) > 1:
        at = int(rng.random() * (len(rest) - 1))
        rest[at : at + 2] = [join(rest[at], rest[at + 1], relation, weights, rng)]
    return rest[0]


def in_turn(spans: Sequence[Passage], relation: str) -> Passage:
    """One after another, with a period between."""
    if len(spans) == 1:
        return spans[0]
    sentences = tuple(sentence for span in spans for sentence in span.sentences)
    return Passage(sentences, (f"period:{relation}", *(span.tree for span in spans)))
