"""A slot: what callers can say for it, and how a dialogue is to treat it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from voice_agent.acts import Act, SlotType
from voice_agent.grammar.words import Phrase, forms, inflections, split
from voice_agent.slots import flags
from voice_agent.slots.items.menu import Menu
from voice_agent.slots.kind import SlotKind
from voice_agent.slots.kinds import KINDS
from voice_agent.slots.phrasebook import Phrasebook


@dataclass(frozen=True)
class Slot:
    name: str
    type: SlotType = "choice"
    values: tuple[str, ...] = ()
    """Those that may be told to any caller."""
    optional: bool = False
    """Taken if the caller says it, and never asked for."""
    secret: bool = False
    any: bool = True
    """It may be left without a preference."""
    length: int | None = None
    differs_from: str | None = None
    future: bool = False
    """A date or time that has passed is refused."""
    fetched: bool = False
    """Its values come from a hook, given the slots before it."""
    soonest: bool = False
    """Having no preference means the first that is free."""
    own_number: bool = False
    """It is a phone number, so it can be the one that the caller is calling from."""
    identifies: bool = False
    """It picks out a private row, so it is never `any`, never loosened and never guessed."""
    after: str | None = None
    """An earlier date slot that it must follow."""
    only_if: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """It is needed only while these slots have one of these values."""
    birth: bool = False
    """A date of birth, which needs its year."""
    past: bool = False
    """Its dates are expected to have passed."""
    patterns: tuple[str, ...] = ()
    """The shapes of a code: A is a letter, 9 a digit, X either."""
    private_values: tuple[str, ...] = field(default=(), repr=False, hash=False)
    """The column of a slot that identifies a row. They only give the spelling of what a caller has said."""
    menu: Menu | None = None
    fees: Mapping[str, Decimal] = field(default_factory=dict, hash=False)
    """What some of its values add to an order's total."""
    country: str = "US"
    """Where the line is, for its phone numbers, its money and the order of day and month."""
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    cues: tuple[str, ...] = ()
    """Words that come before a value: "from", "to"."""
    names: tuple[str, ...] = ()
    """What callers call the slot, beside its own name."""
    indifferent: tuple[str, ...] = ()
    """Answers that mean "any" for this slot alone: "no", if the question invites it."""

    @cached_property
    def kind(self) -> SlotKind:
        return KINDS[self.type](self)

    @cached_property
    def spelled(self) -> "Slot":
        """The same, as it is listened for when it is to be spelled."""
        return replace(self, type="spelled")

    @property
    def dictated(self) -> bool:
        return self.kind.dictated

    @property
    def taken_down(self) -> bool:
        """It can be put right sign by sign."""
        return self.kind.dictated or self.kind.spellable

    @property
    def is_wish(self) -> bool:
        return not (self.secret or self.identifies or self.kind.personal)

    @property
    def personal(self) -> bool:
        """It is a detail of the caller's, which later tasks of the call reuse."""
        return (self.birth or not self.is_wish) and not self.kind.free

    @property
    def plain(self) -> bool:
        return self.kind.plain and not (self.secret or self.fetched)

    @property
    def alone(self) -> bool:
        """It is listened for alone, or every word of it could fill another slot."""
        return self.kind.free or self.secret

    @property
    def ordered(self) -> bool:
        return self.kind.ordered

    @property
    def most_keys(self) -> int:
        return self.kind.most_keys

    @property
    def hints(self) -> tuple[Act, ...]:
        return self.kind.help

    @cached_property
    def flag(self) -> dict[bool, str]:
        """For a slot of yes and no, its value for each. Otherwise empty."""
        if not flags.are_flags(self.values):
            return {}
        return {True: "yes", False: "no"} | {bool(flags.truth(value)): value for value in self.values}

    @cached_property
    def feature(self) -> flags.Feature:
        return flags.feature((*self.names, self.name.replace("_", " "))[0])

    def phrasebook(self, values: tuple[str, ...] | None = None) -> Phrasebook:
        """For its own values, or for those of one call.

        A flag is set by its name. Its values stay the answers that they are everywhere else.
        """
        if values is not None or not self.flag:
            listed = self.values if values is None else values
            return Phrasebook({value: self.synonyms.get(value, ()) for value in listed})
        said = {value: list(self.synonyms.get(value, ())) for value in self.flag.values()}
        said[self.flag[True]] += [self.feature.words, *self.names]
        said[self.flag[False]] += [f"non {self.feature.words}", re.sub("^in ", "out of ", self.feature.words)]
        return Phrasebook(said, spoken=False)

    @cached_property
    def name_phrases(self) -> tuple[Phrase, ...]:
        names = (*self.names, self.name, *self.kind.names, self.feature.words if self.flag else "")
        phrases = [phrase for phrase in map(split, names) if phrase]
        phrases = [form for phrase in phrases for form in forms(phrase)]
        return tuple(dict.fromkeys([*phrases, *(other for p in phrases for other in inflections(p))]))

    @cached_property
    def cue_phrases(self) -> tuple[Phrase, ...]:
        return tuple(filter(None, map(split, self.cues)))
