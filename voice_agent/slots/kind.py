"""What every type of slot must tell the other layers. `kinds.py` lists the types."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from voice_agent.acts import Act
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.words import Phrase, Utterance, split, utterance

if TYPE_CHECKING:
    from voice_agent.slots.slot import Slot

MOST_KEYS = 24


@dataclass(frozen=True, slots=True)
class Said:
    """The words that may be a value, and whatever else their meaning can depend on."""

    sentence: str
    utterance: Utterance
    span: Span
    today: date
    asked: bool = True
    offered: Collection[str] = ()
    held: str = ""
    """The slot's value that is being confirmed, or was just refused."""
    period: str = ""
    """The part of the day that is spoken of."""
    others: Sequence[Span] = ()
    """The spans of all the values in the utterance."""

    @property
    def words(self) -> Phrase:
        return self.utterance.words[self.span.start : self.span.end]

    @property
    def text(self) -> str:
        """As it was written."""
        places = self.utterance.places
        return self.sentence[places[self.span.start][0] : places[self.span.end - 1][1]]


class SlotKind:
    """One type of slot. An instance belongs to one slot, whose keys it follows."""

    rule: ClassVar[str] = ""
    """In grammars/types.gram: what callers say for it at any time."""
    asked_rule: ClassVar[str] = ""
    """What they say in answer to the question, if that is more: a bare "six" is then a time."""

    listed: ClassVar[bool] = False
    """Its values are those of a list."""
    free: ClassVar[bool] = False
    """Any words are a value."""
    wordy: ClassVar[bool] = False
    """No grammar holds its words, so they must be found by their place in a sentence."""
    ordered: ClassVar[bool] = False
    """Its values sort as the times that they stand for."""
    counts: ClassVar[bool] = False
    """It is an amount, which may come before its name: "two adults"."""
    dictated: ClassVar[bool] = False
    """It is given sign by sign, and one wrong sign is easily missed in a long read-back."""
    lettered: ClassVar[bool] = False
    """Those signs may include letters."""
    spellable: ClassVar[bool] = False
    """It is said as words, and spelled if they are misheard."""
    personal: ClassVar[bool] = False
    """It is a fact about the caller, and not a wish."""
    plain: ClassVar[bool] = False
    """It is easily said in one breath with others."""

    pause: ClassVar[Literal["words", "signs", "thoughts"]] = "words"
    """What a caller's pauses fall between, and so how long they may be."""
    hears_digits: ClassVar[bool] = False
    """The recognizer is to expect digits."""
    hint: ClassVar[str] = ""
    """The question that the recognizer is told of, if the slot's name does not make it."""
    question: ClassVar[str] = "tell"
    """The key of the wording that asks for it."""

    def __init__(self, slot: "Slot") -> None:
        self.slot = slot

    # What callers say

    @property
    def names(self) -> tuple[str, ...]:
        """What callers call any slot of this type."""
        return ()

    @property
    def expected(self) -> tuple[str, ...]:
        """The phrases that the recognizer is told to expect."""
        return self.slot.values

    def find(self, said: Said) -> Iterator[Span]:
        """Where its values stand in a whole sentence, if it takes more than a grammar to tell."""
        return iter(())

    def read(self, said: Said) -> str | None:
        """The value, or None if the words cannot be one."""
        return None

    def value(self, said: Said) -> str | None:
        """What is read, spelled as the slot's private column has it if it is there."""
        value = self.read(said)
        return value and self.as_held(value)

    def as_held(self, value: str) -> str:
        return self.held.get(self.signature(value), value)

    def signature(self, value: str) -> str:
        """The same for all spellings of one value."""
        return "".join(split(value)).replace("'", "")

    @cached_property
    def held(self) -> dict[str, str]:
        """The private column's values, by signature."""
        return {self.signature(value): value for value in self.slot.private_values}

    def read_text(self, text: str, today: date = date.min) -> str | None:
        """The value of words that are known to be one, for a type that needs no grammar to read them."""
        whole = utterance(text)
        return self.value(Said(text, whole, Span("", 0, len(whole.words)), today)) if whole.words else None

    def also_reads(self, words: Phrase) -> bool:
        """Whether words that were found as another type could fill it: "six" is a time or a number."""
        return False

    def distinctive(self, said: Said) -> bool:
        """Whether the words can be its value though nothing asked for it or points to it."""
        return False

    def looks_whole(self, value: str) -> bool:
        """A caller who pauses after this has most likely finished."""
        return not (self.open_ended or self.wordy)

    @property
    def open_ended(self) -> bool:
        """A value gives no sign that it is over."""
        return self.dictated

    # Repair

    @property
    def fewest_signs(self) -> int:
        """In a whole value, or 0 if any number of them would do."""
        return 0

    @property
    def has_letters(self) -> bool:
        return self.lettered

    @property
    def letters_lead(self) -> bool:
        """Every value is letters and then digits, so the two can be taken apart."""
        return False

    def of_signs(self, signs: str) -> str | None:
        """The value that these digits and capitals make, if they make a whole one."""
        return None

    def may_begin(self, signs: str) -> bool:
        """Whether a whole value can start so."""
        return len(signs) < self.fewest_signs

    def amended(self, said: Said) -> str | None:
        """The held value as the whole sentence corrects it: "no, it ends in 42"."""
        return None

    # Values from files and hooks

    def canonical(self, value: str) -> str:
        """A hook's value as the slot holds it. Raises ValueError if it cannot."""
        return value

    def outward(self, value: str) -> Any:
        """A value as hooks and programs get it."""
        return value

    def written(self, text: str, today: date) -> str | None:
        """A value as someone typed it. None leaves it to be read as speech; ValueError says what is wrong."""
        return None

    # How the agent speaks of it

    @property
    def label(self) -> str:
        """What the agent calls it, unless the wording says."""
        return self.slot.name.replace("_", " ")

    @property
    def format(self) -> str:
        """The name under which the lexicon finds how it is read out."""
        return self.slot.type

    @staticmethod
    def aloud(value: str) -> str:
        """As a person would read it out. A value that does not fit is said as it stands."""
        return value

    @property
    def help(self) -> tuple[Act, ...]:
        """How to say it, for a caller who was not understood."""
        return ()

    # Keys

    @property
    def most_keys(self) -> int:
        """In an answer to the spoken question."""
        return 1

    def ask_keys(self) -> tuple[Act, int] | None:
        """How to ask for it on the keypad, and the most keys that it takes."""
        return (Act("keypad", self.slot.name), self.most_keys) if self.most_keys > 1 else None

    def read_keys(self, keys: str, asked: Act, today: date) -> str | None:
        return None

    # Simulated callers

    def say(self, value: str, today: date, rng: Random) -> str:
        """Words for a value. Raises ValueError if it is none."""
        return value

    def made_up(self, today: date, rng: Random) -> tuple[str, ...]:
        """A spread of values that callers might want."""
        raise NotImplementedError

    def sample(self, today: date) -> tuple[str, str]:
        """Words for a sample call, and the value that they stand for."""
        value = self.made_up(today, Random(0))[0]
        return self.say(value, today, Random(0)), value
