"""Letters that are given with a word each: "M as in Mary"."""

import re

from voice_agent.slots.phrasebook import fillers
from voice_agent.slots.signs import CODE_WORDS, is_sign

_WORDS = """apple boy Charlie David Edward Frank George Henry India John king Lucy Mary Nancy orange Peter
queen Robert sugar Tom uncle Victor William x-ray yellow zebra"""
LETTER_WORDS = {word[0].upper(): word for word in _WORDS.split()}
_USUAL = set(_WORDS.lower().split()) | CODE_WORDS
_FOR = re.compile(r"\b(?P<letter>[a-z] |be ?)?(?P<link>fore?|four) (?P<word>[a-z]{3,})", re.IGNORECASE)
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
    text = _without_for(text)
    words = [found["word"].lower() for found in _AS_IN.finditer(text)]
    return _AS_IN.sub(_plain, text) if len(words) > 1 or _USUAL.intersection(words) else text


def _without_for(text: str) -> str:
    """One "for" may be a four or a preposition. Of several, "K for kilo" shows what the others are."""
    links = [found for found in _FOR.finditer(text) if _links_a_word(found)]
    if len(links) < 2 or not any(found["letter"] and found["link"].lower() == "for" for found in links):
        return text
    for found in reversed(links):
        text = f"{text[: found.start('link')].rstrip()} as in{text[found.end('link') :]}"
    return text.lstrip()


def _links_a_word(found: re.Match[str]) -> bool:
    word = found["word"].lower()
    if found["letter"] and found["link"].lower() == "for":
        return word in _USUAL or not is_sign(word)
    return word in _USUAL - CODE_WORDS  # "Four alpha" is 4A.


def _plain(found: re.Match[str]) -> str:
    word, letter = found["word"].removesuffix("'s"), found["letter"] or found["initial"] or ""
    if (word.lower(),) in fillers():
        return found[0]
    clear = len(letter) == 1 and letter.isalpha() and word.lower() not in _USUAL
    return f"{(letter if clear else word[0]).upper()} as in {word}"
