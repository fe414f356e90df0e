"""What every part of a sentence plan is drawn with: the lexicon, and one stream of random choices."""

from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple, TypeVar

from voice_agent.acts import ANY, Act, Pairs
from voice_agent.errors import InputError
from voice_agent.generation import labels
from voice_agent.generation.formats import for_the_ear
from voice_agent.generation.lexicon import Lexicon
from voice_agent.generation.offers import is_deed
from voice_agent.generation.operations import unify
from voice_agent.generation.syntax import Noun, Passage, PlanTree, Predicate, Prep
from voice_agent.slots.flags import truth

T = TypeVar("T")
_SENT = ("delivery", "post", "mail", "shipping")
"""Ways of getting something that make an address its destination."""


class Description(NamedTuple):
    noun: Noun
    verb: str
    """What the caller wants to do, where the lexicon says: `fly`."""
    tree: PlanTree


class Draw:
    def __init__(self, lexicon: Lexicon, rng: Random, kinds: Collection[str] = ()) -> None:
        self.lexicon = lexicon
        self.rng = rng
        self.kinds = kinds
        """Of all the acts in the turn."""
        self.usual = True
        """Each attribute has its first clause, and facts come in the order that a speaker would give them."""
        self._spoken: dict[tuple[str, str], str] = {}
        self._names: dict[str, str] = {}

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.rng.random() * len(options))]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def spoken(self, slot: str, value: str) -> str:
        if (slot, value) not in self._spoken:
            self._spoken[slot, value] = self.lexicon.spoken(slot, value)
        return self._spoken[slot, value]

    def name(self, row: str) -> str:
        if row not in self._names:
            self._names[row] = for_the_ear(row)
        return self._names[row]

    def line(self, key: str, slot: str = "", *values: str, about: Pairs = ()) -> str:
        """One of the lexicon's wordings, filled in."""
        lines = self.lexicon.lines(key, slot, dict(about))
        if not lines:
            name = f"{key}.{slot}" if slot else key
            raise InputError(f"no wording for {name}: add it to the agent's [wording]")
        return self.lexicon.expand(self.pick(lines), slot, values, dict(about))

    def worded(self, act: Act) -> Passage:
        values = [self.spoken(act.slot, value) if act.slot else for_the_ear(value) for value in act.values]
        return Passage((self.line(act.kind, act.slot, *values, about=act.about),), act.kind)

    def describe(self, pairs: Pairs, head: str, kind: str) -> Description:
        """Slot values gathered round one noun: `a cheap Thai restaurant in the north`."""
        ordered = sorted(pairs, key=lambda pair: self.lexicon.position(pair[0]))
        noun, verb, leaves = Noun(head), "", []
        modifiers: list[Prep | Predicate] = []
        main, adjectives = self.main_thing(ordered), []
        counts = [pair for pair in ordered if main and pair[1] != ANY and self._is_count(pair[0])][:1]
        sent = any(value.casefold() in _SENT for _, value in pairs)
        for slot, value in ordered:
            entry, said = self.lexicon.entry(slot), self.spoken(slot, value)
            patterns = entry.any if value == ANY else entry.phrases
            if not patterns:
                if main and labels.is_adjective(entry, said):
                    adjectives.append(said)
                elif (slot, value) not in (main, *counts):
                    modifiers.append(labels.label(entry, said, sent) or labels.labelled(entry, said))
                leaves.append(f"{kind}/{'bare' if (slot, value) == main else 'labelled'}")
                continue
            if kind == "about":  # One wants a zoo `in the morning`, but counts zoos `that are open` then.
                patterns = tuple(p for p in patterns if p in entry.facts) or patterns
            elif self.usual:
                patterns = tuple(p for p in patterns if p not in entry.facts) or patterns
            pattern = self.pick(patterns[:1] if self.usual else patterns)
            phrase = pattern.complement("" if value == ANY else said)
            verb = verb or (pattern.verb if pattern.who == "you" else "")
            if isinstance(phrase, Noun) and (unified := unify(noun, phrase)):
                noun = unified if unified.head else unified._replace(head=phrase.head)
            elif isinstance(phrase, Prep):
                modifiers.append(phrase)
            else:
                modifiers.append(
                    Prep("with", phrase) if pattern.verb == "have" else Predicate(pattern.verb, phrase)
                )
            leaves.append(f"{kind}/{pattern.form}")
        operation = "soft-merge:infer"
        if len(modifiers) > 1 and kind != "about" and self.chance(0.15):
            modifiers.reverse()
            operation = "reversed-merge:infer"
        if main:
            count = self.spoken(*counts[0]) if counts else ""
            thing = labels.thing(self.lexicon.entry(main[0]), self.spoken(*main), count)
            thing = thing._replace(adjectives=tuple(adjectives))
            if noun.head and not (is_deed(noun.head) and kind != "about"):
                modifiers.insert(0, Prep("for", thing))
            else:
                noun = thing
        tree = leaves[0] if len(leaves) == 1 else (operation, *leaves)
        return Description(noun._replace(modifiers=tuple(modifiers)), verb, tree)

    def main_thing(self, pairs: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
        """One value with no phrase of its own may stand bare."""
        bare = [
            (slot, value)
            for slot, value in pairs
            if value != ANY
            and not (entry := self.lexicon.entry(slot)).phrases
            and self.speaks_for_itself(slot, value)
            and not labels.label(entry, self.spoken(slot, value))
        ]
        return min(
            bare, key=lambda p: not labels.THINGS.fullmatch(self.lexicon.entry(p[0]).name), default=None
        )

    def _is_count(self, slot: str) -> bool:
        entry = self.lexicon.entry(slot)
        return labels.is_quantity(entry) and not entry.phrases

    def speaks_for_itself(self, slot: str, value: str) -> bool:
        """`Cardiology` does, but `4` or `yes` means nothing without the name of its slot."""
        wordy = any(character.isalpha() for character in value) and truth(value) is None
        return wordy and self.lexicon.entry(slot).format == "choice"
