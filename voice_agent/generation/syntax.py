"""Syntactic trees. A string in a tree is finished text, which nothing parses or expands again."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias


class Noun(NamedTuple):
    head: str
    determiner: str = "a"
    """`a`, a count, `this`, or nothing."""
    adjectives: tuple[str, ...] = ()
    modifiers: tuple[Prep | Predicate, ...] = ()
    """A predicate here is a relative clause."""
    plural: bool = False
    generic: bool = True
    """The head says nothing (`place`), so one that does (`winery`) may replace it."""


class RowMention(NamedTuple):
    """One or more table rows. The realizer chooses between name and pronoun."""

    names: tuple[str, ...]
    pronoun: str = "it"
    """`it`, `they`, or `the` where it is not known whether a row is a thing or a person."""
    possessed: str = ""
    """`price` in `its price`."""
    aside: Noun | Prep | Predicate | None = None
    """`X, a winery,` or `X in Hope` or `X, which is in Hope,`."""


class Prep(NamedTuple):
    word: str
    object: Constituent


class Series(NamedTuple):
    parts: tuple[Constituent, ...]
    word: str = "and"


class Predicate(NamedTuple):
    """As another predicate's complement, it is an infinitive."""

    verb: str
    """In its base form."""
    complement: Constituent = ""
    adjuncts: tuple[Prep, ...] = ()


class Clause(NamedTuple):
    subject: RowMention | str
    predicates: tuple[Predicate, ...]
    mood: Literal["statement", "question", "participle"] = "statement"
    wh: str = ""
    """What a question asks for: `which town`."""
    opener: str = ""
    """A cue word or a fronted phrase, with its comma."""
    aside: str = ""
    """Said between the subject and the verb."""
    quantifier: str = ""
    """`both` or `all three`. It stands for the subject if that names nobody."""


class Linked(NamedTuple):
    cue: str
    parts: tuple[Clause | Linked, ...]


Constituent: TypeAlias = str | Noun | RowMention | Prep | Series | Predicate
Sentence: TypeAlias = str | Clause | Linked

PlanTree: TypeAlias = str | tuple["PlanTree", ...]
"""A sentence-plan tree: a leaf is `kind/form`, a node is `(operation:relation, child, ...)`."""


class Passage(NamedTuple):
    """Some sentences, and how they were put together."""

    sentences: tuple[Sentence, ...]
    tree: PlanTree
