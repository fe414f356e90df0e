"""The phrases that stand for a slot's listed values."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property

from voice_agent.grammar.automaton import Automaton, trie
from voice_agent.grammar.words import Phrase, forms, inflections, shortenings, split
from voice_agent.slots.grammars import common

MAX_KINDS = 500
"""A slot with more values holds names, and William is not Williams: its values get no plurals."""
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


@cache
def fillers() -> set[Phrase]:
    automaton = Automaton(common().rules[common().key("filler")], common().rules)
    return {(word,) for move in automaton.near(automaton.start)[0] for word in move.state[-1].words}


class Phrasebook:
    """What each phrase stands for. A value's own words come before synonyms, and those before variants."""

    def __init__(self, values: Mapping[str, Iterable[str]], spoken: bool = True) -> None:
        """Values that are not `spoken` have only their synonyms."""
        texts = [(value, value) for value in values if spoken] + [(s, v) for v in values for s in values[v]]
        texts += [(text.lower().translate(_UMLAUTS), value) for text, value in texts if not text.isascii()]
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
        self.surnames = self.weak - fillers()
        self.weak |= fillers() & self.meanings.keys()
        self.node = trie(self.meanings)

    def completing(self, words: Phrase) -> str | None:
        """The value that has all these words, if only one has."""
        owners = set.intersection(*(self._owners.get(word, set()) for word in words))
        return owners.pop() if len(owners) == 1 else None

    @cached_property
    def _owners(self) -> dict[str, set[str]]:
        owners: dict[str, set[str]] = {}
        for phrase, value in self.meanings.items():
            for word in phrase:
                owners.setdefault(word, set()).add(value)
        return owners

    def _add(self, variants: Iterable[tuple[Phrase, str]]) -> None:
        """A variant that two values share stands for neither."""
        owners: dict[Phrase, str | None] = {}
        for phrase, value in variants:
            if phrase not in self.meanings:
                owners[phrase] = value if owners.get(phrase, value) == value else None
        self.meanings |= {phrase: value for phrase, value in owners.items() if value}
