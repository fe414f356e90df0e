"""A lexicon's clauses, such as `it has {} service`, parsed so that they can be built as trees."""

import re
from typing import NamedTuple

from voice_agent.generation.syntax import Clause, Constituent, Noun, Predicate, Prep, RowMention
from voice_agent.generation.words import base_form, indefinite

TITLED = "titled"
"""Follows a noun as a preposition does, but cannot start a sentence."""
_PREPOSITION = (
    f"about|after|around|at|before|by|for|from|in|into|near|of|on|over|to|under|until|via|with|{TITLED}"
)
_PREPOSITIONAL = re.compile(rf"({_PREPOSITION}) (.+)")
_SHAPES = [
    re.compile(r"(?P<who>it|they) (?P<verb>\w+) (?P<rest>.+)"),
    re.compile(r"(?P<who>its|their|the) (?P<possessed>[^{}]+?) (?P<verb>is|are) (?P<rest>.+)"),
    re.compile(rf"(?P<who>you) (?P<verb>[^{{}}]+?) (?P<rest>(?:{_PREPOSITION}) .+)"),
    re.compile(rf"(?P<rest>(?:{_PREPOSITION}) .+)"),
]
_PRONOUNS = {"its": "it", "their": "they"}
_EATERIES = ("house", "pub", "bistro", "cafe", "diner", "pizzeria", "bakery")
"""These need no noun after them: `a steakhouse`."""


class Pattern(NamedTuple):
    who: str
    """`it`, `they` or `the` for a row, `you` for the caller, nothing for a bare phrase."""
    possessed: str
    verb: str
    preposition: str
    before: str
    after: str
    """`before` and `after` stand around the value."""

    @property
    def form(self) -> str:
        """Its syntactic shape, under a name that means the same in every agent."""
        if self.possessed:
            return "possessive"
        if self.preposition:
            return "place"
        if self.verb == "be" and self.before == "a ":
            return "adjective" if self.after else "noun"
        return self.verb if self.verb in ("be", "have") else "verb"

    def complement(self, value: str) -> Constituent:
        match self.form:
            case "noun":
                return Noun(value, generic=False)
            case "adjective":
                *adjectives, head = self.after.split(" ")
                if head in ("restaurant", "place") and value.endswith(_EATERIES):
                    return Noun(value, adjectives=tuple(filter(None, adjectives)), generic=False)
                return Noun(head, adjectives=(" ".join([value + adjectives[0], *adjectives[1:]]),))
        text = fill(self.before, value) + self.after
        return Prep(self.preposition, text) if self.preposition else text

    def clause(self, subject: str, value: str) -> Clause:
        pronoun = "the" if self.possessed and not subject else self.who
        mention = RowMention((subject,) if subject else (), pronoun, self.possessed)
        return Clause(mention, (Predicate(self.verb, self.complement(value)),))


def fill(before: str, value: str) -> str:
    """The value after some words, with `a` or `an` as it needs."""
    start, _, last = before.removesuffix(" ").rpartition(" ")
    if last in ("a", "an") and before.endswith(" "):
        return f"{start} {indefinite(value)}".lstrip()
    return before + value


def parse_clause(text: str) -> Pattern:
    text = text.strip().removesuffix(".").replace("{0}", "{}")
    text = text[:1].lower() + text[1:]
    match = next(filter(None, (shape.fullmatch(text) for shape in _SHAPES)), None)
    if match is None or text.count("{}") > 1:
        raise ValueError(
            "write a clause like 'it has {} seats', 'its price is {}', 'you leave from {}' or 'in {}'"
        )
    parts = match.groupdict()
    who, verb, rest = parts.get("who", ""), parts.get("verb", "is"), parts["rest"]
    verb = verb if who == "you" else base_form(verb)
    preposition = ""
    if (verb == "be" or who == "you") and (phrase := _PREPOSITIONAL.fullmatch(rest)):
        preposition, rest = phrase.groups()
    before, _, after = re.sub(r"^an (?=\{\})", "a ", rest).partition("{}")
    if before == "a " and verb == "be" and after and " " not in after:
        before = "an "  # `a {}-seater` has no noun of its own for an adjective to go with.
    return Pattern(_PRONOUNS.get(who, who), parts.get("possessed", ""), verb, preposition, before, after)
