"""Letters and digits in a pattern, such as an order number: `KT77041`."""

import os
import re
import string
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from itertools import groupby
from random import Random

from voice_agent.acts import Act
from voice_agent.grammar import numbers
from voice_agent.grammar.automaton import Span
from voice_agent.slots.amending import amend
from voice_agent.slots.digits import Digits
from voice_agent.slots.kind import MOST_KEYS, Said, SlotKind
from voice_agent.slots.signs import is_sign, signs_of, steps

_FITS = {"A": string.ascii_uppercase, "9": string.digits, "X": string.ascii_uppercase + string.digits}
_SIGN_NAMES = {"A": "letter", "9": "digit", "X": "character"}
_OH = {("0", "A"): "O", ("O", "9"): "0"}
MOST_READINGS = 40
"""Of the words up to any one place."""
FEWEST_UNASKED = 4


def pattern_of(value: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"\D", "A", signs_of(value)))


class Code(SlotKind):
    asked_rule = "code"
    dictated = lettered = personal = hears_digits = True
    pause = "signs"
    hint = "What is the code?"

    @property
    def label(self) -> str:
        words = super().label
        return words if re.search(r"(number|code|id|reference|plate|pin)$", words) else f"{words} number"

    def find(self, said: Said) -> Iterator[Span]:
        place = 0
        while place < len(said.words):
            ends = [end for end, _ in self._codes(said, place) if self._stands_alone(said, place, end)]
            if ends:
                yield Span("", place, max(ends))
            place = max(ends, default=place + 1)

    def read(self, said: Said) -> str | None:
        start, end = said.span.start, said.span.end
        found = next((signs for place, signs in self._codes(said, start) if place == end), None)
        return self._completed(found) if found and self._stands_alone(said, start, end) else None

    def _codes(self, said: Said, start: int) -> Iterator[tuple[int, str]]:
        """Each end and reading of the words from `start` that makes a whole code, likeliest first."""
        # Only a pattern can tell the "for" of a code from any other.
        loose = said.asked and bool(self._shapes)
        readings: dict[int, dict[str, None]] = {start: {"": None}}
        while readings and (place := min(readings)) < len(said.utterance.words):
            begun = list(readings.pop(place))[:MOST_READINGS]
            for step in steps(said, place):
                if (loose or not step.loose) and (step.signs or place > start):
                    longer = [s + step.signs for s in begun if self._could_begin(s + step.signs)]
                    if longer:
                        readings.setdefault(step.end, {}).update(dict.fromkeys(longer))
                    yield from ((step.end, s) for s in longer if step.signs and self._is_code(s, said.asked))

    def _is_code(self, signs: str, asked: bool) -> bool:
        if not asked and (len(signs) < FEWEST_UNASKED or not (self._shapes or _is_mixed(signs))):
            return False
        return any(_fits(signs, shape) for shape in self._shapes) if self._shapes else len(signs) > 1

    def _could_begin(self, signs: str) -> bool:
        if not self._shapes:
            return len(signs) <= MOST_KEYS
        return any(_fits(signs, shape[: len(signs)]) for shape in self._shapes)

    @staticmethod
    def _stands_alone(said: Said, start: int, end: int) -> bool:
        """A sign too many makes another code. A comma ends only a code that has none inside it."""
        words, clauses, places = said.utterance.words, said.utterance.clauses, said.utterance.places
        for outside, inside in (start - 1, start), (end, end - 1):
            if 0 <= outside < len(words):
                touches = places[min(outside, inside)][1] == places[max(outside, inside)][0]
                apart = clauses[outside] != clauses[inside] and clauses[start] == clauses[end - 1]
                if touches or (is_sign(words[outside]) and not apart):
                    return False
        return True

    @cached_property
    def _prefix(self) -> str:
        """The letters with which every value begins. Callers may leave them out."""
        shared = os.path.commonprefix([signs_of(value) for value in self.slot.private_values])  # noqa: RUF071
        return re.sub(r"\d.*", "", shared) if len(self.slot.private_values) > 1 else ""

    @cached_property
    def _shapes(self) -> list[str]:
        whole = [signs_of(pattern) for pattern in self.slot.patterns or ()]
        whole = whole or (["X" * self.slot.length] if self.slot.length else [])
        short = [shape[len(self._prefix) :] for shape in whole if self._prefix]
        return whole + [shape for shape in short if shape.startswith("9")]

    def _completed(self, signs: str) -> str:
        """With the letters that were left out, and the pattern's own dashes and spaces."""
        for whole in signs, self._prefix + signs:
            for pattern in self.slot.patterns:
                if _fits(whole, signs_of(pattern)):
                    rest = iter(whole)
                    return "".join(next(rest) if mark in _FITS else mark for mark in pattern)
        return signs

    def distinctive(self, said: Said) -> bool:
        return True

    @property
    def open_ended(self) -> bool:
        return len({len(shape) for shape in self._shapes if not self._prefix or shape[0] != "9"}) != 1

    @property
    def fewest_signs(self) -> int:
        return min(map(len, self._shapes), default=0)

    @property
    def has_letters(self) -> bool:
        return set("".join(self._shapes)) != {"9"}

    @property
    def letters_lead(self) -> bool:
        return len(self._shapes) == 1 and bool(re.fullmatch("A+9+", self._shapes[0]))

    def of_signs(self, signs: str) -> str | None:
        for shape in self._shapes:
            if len(shape) == len(signs) and _fits(fitted := _with_ohs(signs, shape), shape):
                return self._completed(fitted)
        return signs if not self._shapes and len(signs) > 1 else None

    def may_begin(self, signs: str) -> bool:
        return any(_fits(_with_ohs(signs, shape), shape[: len(signs)]) for shape in self._shapes)

    def amended(self, said: Said) -> str | None:
        signs = amend(signs_of(said.held), said, unplaced=not self.open_ended)
        return signs and self.of_signs(signs)

    def signature(self, value: str) -> str:
        return signs_of(value)

    @staticmethod
    def aloud(value: str) -> str:
        # Without the commas a voice reads the letter A as the article.
        runs = re.findall(r"\d+|[^\W\d_]", value.upper())
        return ", ".join(map(Digits.aloud, runs)) or value

    @property
    def help(self) -> tuple[Act, ...]:
        if len(self.slot.patterns) != 1:
            return (Act("spelling_help"),) if self.has_letters else ()
        runs = [(len(list(run)), _SIGN_NAMES[mark]) for mark, run in groupby(self._shapes[0])]
        parts = [f"{count} {name}s" if count > 1 else f"a {name}" for count, name in runs]
        return (Act("code_help", values=(", then ".join(parts),)),)

    @property
    def most_keys(self) -> int:
        """A key stands for three letters, so a code with letters could be keyed as someone else's."""
        keyed = [shape for shape in self._shapes if set(shape) == {"9"}]
        return max(map(len, keyed), default=1)

    def read_keys(self, keys: str, asked: Act, today: date) -> str | None:
        return self.of_signs(keys)

    def say(self, value: str, today: date, rng: Random) -> str:
        runs = re.findall(r"\d+|\D", signs_of(value))
        return ", ".join(numbers.one_by_one(run) if run.isdecimal() else run for run in runs)

    def made_up(self, today: date, rng: Random) -> tuple[str, ...]:
        shape = self._shapes[0] if self._shapes else "AA9999"
        return tuple(self._completed("".join(rng.choice(_FITS[mark]) for mark in shape)) for _ in range(200))


def _fits(signs: str, shape: str) -> bool:
    return len(signs) == len(shape) and all(sign in _FITS[m] for sign, m in zip(signs, shape, strict=True))


def _with_ohs(signs: str, shape: str) -> str:
    """Without the rest of the code, "oh" may have been taken for the wrong one of O and 0."""
    return "".join(_OH.get(pair, pair[0]) for pair in zip(signs, shape, strict=False))


def _is_mixed(signs: str) -> bool:
    """Unlike a time such as "10AM", it has a letter before a digit."""
    return bool(re.search(r"[A-Z]{2}\d|\d[A-Z]\d|[B-HJ-Z]\d", signs))
