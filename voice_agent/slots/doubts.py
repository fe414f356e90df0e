"""What is in doubt about a value that was given sign by sign, and how to ask about only that."""

import re
from collections.abc import Collection

from voice_agent.acts import Guess
from voice_agent.grammar import numbers
from voice_agent.slots.amending import BLURRED, changes
from voice_agent.slots.letter_words import LETTER_WORDS
from voice_agent.slots.signs import signs_of

UNLISTED = 0.25
"""The share of a spelling's doubt that goes to a rival which the recognizer did not list."""
SAID_ODDS = 4.0
"""How much likelier a letter is for having been heard in the name as it was said."""


def spelled_words(name: str, text: str, before: str) -> str:
    """The words of a name that `text` spells or mends. `before` is the name as it stood."""
    said = re.findall(r"[\w']+", text.lower())
    letters, written = "".join(word for word in said if len(word) == 1), f"{text} {before}".lower()
    words = [word for word in name.split() if word.lower() not in written or word.lower() in letters]
    helps = letters or {"with", "without"}.intersection(said)
    return " ".join(word for word in words if len(word) > 1) if helps else ""


def with_sound(spelled: Guess, said: str, wrong: Collection[str]) -> Guess:
    """After "Smith", F M I T H was more likely S M I T H. `wrong` values are not brought back."""
    chances = {spelled.value: spelled.confidence} | dict(spelled.others)
    sounds = re.findall(r"\w{3,}", said.upper())
    for word in re.finditer(r"\w{3,}", spelled.value):
        for sound in (sound for sound in dict.fromkeys(sounds) if len(sound) == len(word[0])):
            found = list(changes(word[0].upper(), sound))
            if len(found) == 1 and any(set(found[0][1:]) <= set(group) for group in BLURRED):
                rival = spelled.value[: word.start()] + sound.title() + spelled.value[word.end() :]
                if rival not in wrong:
                    own, other = (
                        chances[spelled.value],
                        chances.get(rival, UNLISTED * (1 - spelled.confidence)),
                    )
                    scale = (own + other) / (own + SAID_ODDS * other)
                    chances |= {spelled.value: own * scale, rival: SAID_ODDS * other * scale}
    best, *rest = sorted(chances.items(), key=lambda pair: -pair[1])
    return Guess(*best, tuple(rest))


def doubtful_sign(value: str, rival: str) -> tuple[str, str] | None:
    """Where two values differ in one sign, and what the first has there: "third digit", "5"."""
    words = [(one, other) for one, other in zip(value.split(), rival.split(), strict=False) if one != other]
    if len(value) != len(rival) or len(words) != 1:
        return None
    named = " " in value and not re.search(r"\d", value)
    one, other = map(signs_of, words[0] if named else (value, rival))
    if len(found := list(changes(one, other))) != 1:
        return None
    place, sign, _ = found[0]
    noun = "digit" if one.isdecimal() else "letter" if one.isalpha() else "character"
    where = f"{'last' if place == len(one) - 1 else numbers.ordinal(place + 1)} {noun}"
    return f"{where} of {words[0][0]}" if named else where, spell_out(sign, in_words=True)


def spell_out(value: str, in_words: bool) -> str:
    words = LETTER_WORDS if in_words else {}
    return ", ".join(f"{sign} as in {words[sign]}" if sign in words else sign for sign in signs_of(value))
