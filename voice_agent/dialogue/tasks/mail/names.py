"""What a caller may call a sender or a subject."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice

from voice_agent.grammar.words import TITLES, split, stem
from voice_agent.slots.almanac import WEEKDAYS

MAX_SENDERS = 500
MAX_SUBJECTS = 100
"""The latest so many are listened for, and any that has been said. A larger grammar mishears more."""

_WORD = re.compile(r"\w[\w']*")
_COMMON = frozenset(
    """a about after again all also an and any anything are at back bad been before both but can change could
    did do does email emails fifth find first folder folders for fourth from get go good goodbye has have
    hear hello help her here him his how i in into is it just last latest like list mail me message messages
    more my need new next no not now of okay oldest on one open operator or our out over please previous
    read repeat say second sender sent should sixth some start stop subject summarize summary tell than
    thank thanks that the their them then there these they third this to undo unknown unread up us want was
    we were what what's when which who will with would yes you your""".split()  # noqa: SIM905
)
"""Words that fill out a request, and so cannot stand for a name or a subject by themselves."""
_COMMON |= {"today", "yesterday", *WEEKDAYS}
_SLIGHT = frozenset({"a", "an", "the", "my", "our", "your", "and", "or", "of", *TITLES})


def terms(text: str) -> frozenset[str]:
    """Its words, without their endings."""
    return frozenset(chain.from_iterable(map(_terms_of_piece, text.split())))


@lru_cache(maxsize=65_536)
def _terms_of_piece(piece: str) -> tuple[str, ...]:
    """Cached, since a search meets the same words in thousands of messages."""
    found = (word.removesuffix("'s") for word in split(piece))
    return tuple(stem(word) for word in found if word not in _SLIGHT)


def named(name: str, texts: set[str]) -> set[str]:
    """The texts that have every word of the name."""
    wanted = terms(name)
    if not wanted:
        return {text for text in texts if text.casefold() == name.casefold()}
    for term in wanted:  # Far quicker than splitting thousands of subjects into words.
        texts = {text for text in texts if term in text.lower() or not text.isascii()}
    return {text for text in texts if wanted <= terms(text)}


@lru_cache(maxsize=4096)
def keywords(text: str) -> tuple[str, ...]:
    """The words by which a caller may refer to it."""
    found = _WORD.findall(text)
    return tuple(word for word in found if len(word) > 2 and word.isalpha() and word.lower() not in _COMMON)


def names(texts: Iterable[str], limit: int) -> tuple[str, ...]:
    """What to listen for: the first `limit` different texts, whole and by each keyword."""
    whole = list(islice(dict.fromkeys(texts), limit))
    spellings = {split(name): name for name in reversed([*whole, *chain(*map(keywords, whole))])}
    return tuple(sorted(spellings.values()))


def possessives(senders: Iterable[str]) -> tuple[str, ...]:
    """For "read Kim's message"."""
    return tuple(sorted({f"{first}'s" for sender in senders for first in keywords(sender)[:1]}))


def widened(known: tuple[str, ...], texts: Sequence[str]) -> tuple[str, ...]:
    """`known` itself if it has them all, so that the grammar is seldom built again."""
    spoken = set(map(str.casefold, known))
    missing = [name for name in names(texts, len(texts)) if name.casefold() not in spoken]
    return (*known, *missing) if missing else known
