"""Letters that are given with a word each: "M as in Mary"."""

import re

from voice_agent.slots.phrasebook import fillers

_WORDS = """apple boy Charlie David Edward Frank George Henry India John king Lucy Mary Nancy orange Peter
queen Robert sugar Tom uncle Victor William x-ray yellow zebra"""
LETTER_WORDS = {word[0].upper(): word for word in _WORDS.split()}
_USUAL = set(_WORDS.lower().split())
_AS_IN = re.compile(
    r"""\b(?:
        (?:(?P<letter>[\w']+)\.?\ )?(?:as|is|was|has)\ (?:in|an)    # he has in Edward
        | (?P<initial>[a-z])(?:\.(?:[ai]\.)?s\.|\ as)\ (?:in|and|a)  # M.S. in Mary
        | [a-z']+[sz]\ in | [a-z]+(?:azon|asen)                     # Emma's in Mary, Amazon Mary
    )\ (?P<word>x-ray|[a-z']{3,})""",
    re.IGNORECASE | re.VERBOSE,
)


def plainly(text: str) -> str:
    """A recognizer runs the letter into "as in", but the word after that is enough to tell it by."""
    words = [found["word"].lower() for found in _AS_IN.finditer(text)]
    return _AS_IN.sub(_plain, text) if len(words) > 1 or _USUAL.intersection(words) else text


def _plain(found: re.Match[str]) -> str:
    word, letter = found["word"].removesuffix("'s"), found["letter"] or found["initial"] or ""
    if (word.lower(),) in fillers():
        return found[0]
    clear = len(letter) == 1 and letter.isalpha() and word.lower() not in _USUAL
    return f"{(letter if clear else word[0]).upper()} as in {word}"
