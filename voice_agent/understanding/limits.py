"""What an agent cannot take, such as a return trip: it says so, and takes none of it for something else."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from voice_agent.acts import Act
from voice_agent.grammar.words import split
from voice_agent.understanding.candidates import Mention
from voice_agent.understanding.parsed import Parsed
from voice_agent.understanding.revisions import is_further

REACH = 3
"""So many words may stand between a value and a phrase that follows it."""
_UNTIL = {"to", "till", "until"}


class Limit(NamedTuple):
    say: str
    when: tuple[str, ...]
    """Phrases that ask for it by themselves."""
    cues: Mapping[str, tuple[str, ...]]
    """By slot: phrases after which a value belongs to it, and not to the slot."""
    until: tuple[str, ...]
    """Phrases that end the reach of a cue."""
    followed_by: Mapping[str, tuple[str, ...]]
    """By slot: phrases before which a value belongs to it."""
    second: tuple[str, ...]
    """The slots of which a second value belongs to it."""


def within_limits(
    parsed: Parsed, mentions: list[Mention], limits: Sequence[Limit]
) -> tuple[list[Mention], tuple[Act, ...]]:
    """The values that remain, and what to say of the rest."""
    said = []
    for limit in limits:
        kept = [m for m in mentions if not _is_cued(parsed, m, mentions, limit)]
        kept = [m for m in kept if not any(is_further(parsed, m, kept, slot) for slot in limit.second)]
        # The time in "back Sunday at 6" goes with its day.
        ends = {m.end for m in mentions if m not in kept}
        kept = [m for m in kept if not (m.start in ends and m.slot in limit.cues and parsed.joined(m.start))]
        spans = any(_is_from_to(parsed, mention) for mention in kept if mention.slot in limit.second)
        if len(kept) < len(mentions) or spans or _places(parsed, limit.when):
            said.append(limit.say)
            _stand_in(kept, mentions)
        mentions = kept
    return mentions, tuple(Act("quote", values=(text,)) for text in dict.fromkeys(said))


def _stand_in(kept: list[Mention], mentions: list[Mention]) -> None:
    """A value that gave way to one that is now refused gets its slot back."""
    lost = {mention.slot for mention in mentions} - {mention.slot for mention in kept}
    for mention in kept:
        if mention.outranked in lost:
            mention.slot = mention.outranked


def _is_cued(parsed: Parsed, mention: Mention, mentions: list[Mention], limit: Limit) -> bool:
    def nearest(phrases: Iterable[str]) -> int:
        # A value's span may begin with the last word of its cue: "back on Sunday".
        return max((end for _, end in _places(parsed, phrases) if end < mention.end), default=0)

    def comes_next(start: int) -> bool:
        crowded = any(mention.end <= other.start <= start + REACH for other in mentions)
        return 0 <= start - mention.end <= REACH and parsed.joined(mention.end) and not crowded

    slots = [mention.slot] if mention.slot else list(mention.values)
    cues, closings = ([p for s in slots for p in by.get(s, ())] for by in (limit.cues, limit.followed_by))
    return nearest(cues) > nearest(limit.until) or any(comes_next(at) for at, _ in _places(parsed, closings))


def _is_from_to(parsed: Parsed, mention: Mention) -> bool:
    """ "From 8 to 11" is read as one value, of which the slot keeps the start."""
    words = parsed.words[mention.start : mention.end]
    return words[0] == "from" and not _UNTIL.isdisjoint(words)


def _places(parsed: Parsed, phrases: Iterable[str]) -> list[tuple[int, int]]:
    """Where each of the phrases starts and ends, unless the caller said that they do not want it."""
    words = parsed.words
    return [
        (start, start + len(phrase))
        for phrase in map(split, phrases)
        for start in range(len(words))
        if words[start : start + len(phrase)] == phrase
        and not (parsed.negated(start) or (parsed.joined(start) and words[start - 1] in ("no", "without")))
    ]
