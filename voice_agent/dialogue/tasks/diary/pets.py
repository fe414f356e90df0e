"""A pet's name, which is not the name that its owner's booking goes under."""

import re
from collections.abc import Collection

from voice_agent.acts import Guess

_ANIMAL = (
    "(?:pet|dog|pup|puppy|cat|kitten|kitty|rabbit|bunny|guinea pig|hamster|ferret|parrot|bird|tortoise"
    "|horse|pony|beagle|collie|labrador|poodle|retriever|spaniel|terrier)"
)
_LINK = "(?:his|her|its|whose|who|he|she|name|is|called|named)"
_WORDINGS = (
    re.compile(rf"\b{_ANIMAL}(?:'s)?,?(?: {_LINK}(?:'s)?)* (?!{_LINK}\b)(\w+)"),
    re.compile(rf"\b(\w+)(?:'s| is|,? (?:he|she|that)(?:'s| is)|,)? (?:my|our|the) {_ANIMAL}(?= and|[,.]|$)"),
)


def pet_names(text: str) -> frozenset[str]:
    """The words that stand where a pet's name would, in lower case. Many are no names at all."""
    text = text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return frozenset(found[1] for wording in _WORDINGS for found in wording.finditer(text))


def owners_name(heard: Guess, pets: Collection[str]) -> Guess | None:
    """What is left of the names that were heard. One with a surname finds the booking, whoever's it is."""
    every = ((heard.value, heard.confidence), *heard.others)
    left = [(name, chance) for name, chance in every if name.lower() not in pets]
    if not left:
        return None
    freed = sum(chance for name, chance in every if name.lower() in pets)
    (name, chance), *others = left
    return Guess(name, min(1.0, chance + freed), tuple(others))
