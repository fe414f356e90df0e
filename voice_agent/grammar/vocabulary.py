"""A slot as the grammar sees it, and the phrases that stand for its values."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from voice_agent.acts import SlotType
from voice_agent.files import SHIPPED
from voice_agent.grammar.automaton import Automaton, trie
from voice_agent.grammar.srgs import Grammar, load_grammar
from voice_agent.grammar.words import Phrase, forms, inflections, shortenings, split

MAX_KINDS = 500
"""A slot with more values holds names, and William is not Williams: its values get no plurals."""


@cache
def common() -> Grammar:
    return load_grammar(SHIPPED / "grammars" / "common.gram")


@cache
def _fillers() -> set[Phrase]:
    automaton = Automaton(common().rules[common().key("filler")], common().rules)
    return {(word,) for move in automaton.moves(automaton.start) for word in move.state[-1].words}


@dataclass(frozen=True)
class Vocabulary:
    name: str
    type: SlotType = "choice"
    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each value with its synonyms."""
    cues: tuple[str, ...] = ()
    """Words that come before a value: "from", "to"."""
    names: tuple[str, ...] = ()
    """What callers call the slot, beside its own name."""
    any: bool = True
    """Whether "I don't mind" is an answer."""
    length: int | None = None
    """Of a string of digits."""
    optional: bool = False
    """The caller may do without: "no sugar"."""
    indifferent: tuple[str, ...] = ()
    """Answers that mean "any" for this slot alone: "no", if the question invites it."""

    @property
    def birth(self) -> bool:
        """A date of birth, which needs its year."""
        return self.type == "date" and bool(re.search("birth|born|^dob$", self.name))

    @cached_property
    def name_phrases(self) -> tuple[Phrase, ...]:
        by_type = {"date": ("date", "day"), "time": ("time",)}.get(self.type, ())
        phrases = [phrase for phrase in map(split, (*self.names, self.name, *by_type)) if phrase]
        return tuple(dict.fromkeys([*phrases, *(other for p in phrases for other in inflections(p))]))

    @cached_property
    def cue_phrases(self) -> tuple[Phrase, ...]:
        return tuple(filter(None, map(split, self.cues)))


class Phrasebook:
    """What each phrase stands for. A value's own words come before synonyms, and those before variants."""

    def __init__(self, values: Mapping[str, Iterable[str]]) -> None:
        texts = [(value, value) for value in values] + [(s, v) for v in values for s in values[v]]
        self.meanings: dict[Phrase, str] = {}
        for text, value in texts:
            if phrase := split(text):
                self.meanings.setdefault(phrase, value)
        for text, value in texts:
            if len(text) <= 4 and text.isalpha() and text.isupper():
                self.meanings.setdefault(split(" ".join(text)), value)
        exact = len(self.meanings)
        self._add((short, value) for text, value in texts for short in shortenings(text))
        self.weak: set[Phrase] = {phrase for phrase in list(self.meanings)[exact:] if len(phrase) == 1}
        """Words that mostly mean something else: "long" for Dr. Long, "it" for IT."""
        self._add((form, value) for phrase, value in self.meanings.items() for form in forms(phrase))
        if len(values) <= MAX_KINDS:
            kinds = [(phrase, value) for phrase, value in self.meanings.items() if phrase not in self.weak]
            self._add((form, value) for phrase, value in kinds for form in inflections(phrase))
        self.surnames = self.weak - _fillers()
        self.weak |= _fillers() & self.meanings.keys()
        self.node = trie(self.meanings)

    def _add(self, variants: Iterable[tuple[Phrase, str]]) -> None:
        """A variant that two values share stands for neither."""
        owners: dict[Phrase, str | None] = {}
        for phrase, value in variants:
            if phrase not in self.meanings:
                owners[phrase] = value if owners.get(phrase, value) == value else None
        self.meanings |= {phrase: value for phrase, value in owners.items() if value}
