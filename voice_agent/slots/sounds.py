"""How a value sounds, as far as its spelling tells."""

import functools
import re

from voice_agent.grammar.words import split

SHORTEST = 5
_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        (r"(?<=[aeiou][^aeiou c])e\b", ""), ("[^a-z0-9]", ""), ("^mc", "mak"), ("oa", "o"), ("qu", "ko"),
        ("(?<=^ste)ph(?=en)", "v"), ("ph", "f"), ("ch(?=[rl])|c(?![eihy])|q", "k"), ("s?ch|sh", "j"),
        ("[cz]", "s"), ("x", "ks"), ("gh|h", ""), ("[iy]", "e"), ("[uw]", "o"), (r"(.)\1+", r"\1"),
    )
]  # fmt: skip
_KINDRED = str.maketrans("eobvfdgm", "aappptkn")
"""The sounds that a phone line or an accent blurs."""


@functools.lru_cache(4_096)
def sound_key(text: str) -> str:
    """A spelling in which Krystal and Christal are the same, and Grystal is half way there."""
    key = " ".join(split(text))
    for spelling, sound in _SOUNDS:
        key = spelling.sub(sound, key)
    return key + re.sub("a+", "a", key.translate(_KINDRED)).upper()


def sound_the_same(one: str, other: str) -> bool:
    """As Sara Reed and Sarah Reid do. Short words are left out, as the key blurs their vowels."""
    return sound_key(one) == sound_key(other) and min(len(one), len(other)) >= SHORTEST and one != other
