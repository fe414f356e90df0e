"""Runs of letters and digits, as callers say them and as a recognizer writes them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from voice_agent.grammar import numbers
from voice_agent.grammar.words import Phrase
from voice_agent.slots.grammars import matches
from voice_agent.slots.kind import Said
from voice_agent.slots.phrasebook import fillers

LONGEST_NUMBER = 9
"""In words: "ninety nine thousand nine hundred and ninety nine"."""
_ALPHABET = (
    "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike november "
    "oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu zed zee"
)
CODE_WORDS = set(_ALPHABET.split())
_SOUNDS = (
    "ay=A be=B bee=B see=C sea=C dee=D gee=G eye=I jay=J kay=K el=L em=M pee=P pea=P queue=Q cue=Q are=R "
    "tea=T tee=T you=U ex=X why=Y katie=KT casey=KC emmy=ME won=1 to=2 too=2 for=4 ate=8 niner=9"
)
_SOUND_ALIKES = dict(pair.split("=") for pair in _SOUNDS.split())
_SILENT = {"um", "uh", "er", "erm", "dash", "hyphen", "slash", "space", "capital", "letter", "then", "and"}
_TIMES = {"double": 2, "triple": 3, "treble": 3}
_NOT_LETTERS = {"no", "yes", "yeah", "yep", "not", "id", "ref", "code", "its", "sure"}


class SignRun(NamedTuple):
    end: int
    signs: str
    loose: bool = False
    """The words mostly mean something else."""


def signs_of(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()


def digit_readings(words: Phrase) -> list[str]:
    """What the words can stand for, likeliest first. "Two hundred five" is 205, or else 2005."""
    digits = numbers.read_digits(words)
    if {"hundred", "thousand"}.intersection(words) and matches("whole", words):
        return [numbers.read_number(words) or digits, digits]
    return [digits]


def steps(said: Said, place: int) -> Iterator[SignRun]:
    """What the words from `place` on can begin with, likeliest first."""
    words = said.utterance.words
    word, rest = words[place], words[place + 1 : place + 4]
    if word in _TIMES and rest:
        if rest[0] == "you" or rest[0] == "u":
            yield SignRun(place + 2, "W", loose=rest[0] == "u")
        for end, signs, loose in steps(said, place + 1) if rest[0] not in _TIMES else ():
            yield SignRun(end, signs[:1] * _TIMES[word] + signs[1:], loose)
    elif word in ("oh", "o") and not _example_length("o", rest):
        yield from (SignRun(place + 1, sign) for sign in ("0O" if word == "oh" else "O0"))
    elif word.isdecimal() or word in numbers.VALUES or word in ("nought", "naught"):
        yield from _numbers(words, place)
    elif word in CODE_WORDS:
        yield SignRun(place + 1, word[0].upper())
    elif word in _SILENT:
        yield SignRun(place + 1, "")
    elif word in _SOUND_ALIKES:
        yield SignRun(place + 1, _SOUND_ALIKES[word], loose=True)
    if word.isascii() and word.isalpha():
        if len(word) == 1:
            yield SignRun(place + 1 + _example_length(word, rest), word.upper())
        if len(word) == 1 or _is_code(said, place):
            yield SignRun(place + 1, word.upper())
        elif len(word) <= 4 and not is_sign(word) and word not in _NOT_LETTERS and (word,) not in fillers():
            yield SignRun(place + 1, word.upper(), loose=True)
    elif word[:-2].isdecimal() and word[-2:].isalpha():  # The "4TH" of a code is no ordinal.
        yield SignRun(place + 1, word.upper())


def is_sign(word: str) -> bool:
    """Whether it can hardly be anything else."""
    letter = len(word) == 1 and word not in "ai"
    return letter or word.isdecimal() or word in numbers.VALUES or word in CODE_WORDS or word in _TIMES


def _numbers(words: Phrase, place: int) -> Iterator[SignRun]:
    if words[place].isdecimal() and words[place + 1 : place + 2] not in (("hundred",), ("thousand",)):
        digits, rest = numbers.read_digits(words[place : place + 1]), words[place + 1 : place + 3]
        if (
            rest[1:]
            and rest[0] == "and"
            and rest[1].isdecimal()
            and digits.endswith("0" * max(len(rest[1]), 2))
        ):
            yield SignRun(place + 3, digits[: -len(rest[1])] + rest[1])  # "90,000 and 12"
        yield SignRun(place + 1, digits)
        return
    for end in range(min(place + LONGEST_NUMBER, len(words)), place, -1):
        run = words[place:end]
        if all(word.isalpha() for word in run[1:]) and (len(run) == 1 or matches("whole", run)):
            yield from (SignRun(end, digits) for digits in dict.fromkeys(digit_readings(run)))
            # "Forty five" is never 405, but "eight hundred five" may be 8005.
            if not {"hundred", "thousand"}.intersection(run[:-1]):
                return


def _example_length(letter: str, rest: Phrase) -> int:
    """Of the "for kilo", "as in boy" or "ray" that follows a letter."""
    if letter == "x" and rest[:1] == ("ray",):
        return 1
    link = 2 if rest[:2] in (("as", "in"), ("is", "in")) else int(rest[:1] in (("for",), ("like",)))
    example = rest[link] if 0 < link < len(rest) else ""
    if not example.isalpha() or (link == 1 and example[0] != letter):
        return 0
    return link + 1 + (example == "x")


def _is_code(said: Said, place: int) -> bool:
    """Letters that are written as in a code: in capitals, or up against a digit."""
    start, end = said.utterance.places[place]
    text = said.sentence
    touches = text[end : end + 2].lstrip("-")[:1].isdecimal() or text[max(start - 1, 0) : start].isdecimal()
    shouted = text.isupper() and len(text.split()) > 3
    return touches or (text[start:end].isupper() and not shouted and text[start:end] != "OK")
