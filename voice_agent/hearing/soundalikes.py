"""Values that sound like words which the grammar did not know.

Among thousands of names the beam can lose the right one at its first token, and Whisper then writes
"Call Freeman" for Karl Freeman. The names that sound nearest get a hearing of their own.
"""

import functools
import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from voice_agent.grammar.automaton import Automaton
from voice_agent.grammar.words import split

MOST = 4
LIKENESS = 62
"""The least, in percent of letters in common."""
LONGEST_STRETCH = 4
MOST_UNKNOWN = 5
"""With more unknown words than this, the caller is talking about something else."""
_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        ("[^a-z0-9]", ""), ("^mc", "mak"), ("ph", "f"), ("ch(?=[rl])|c(?![eihy])|q", "k"), ("s?ch|sh", "j"),
        ("[cz]", "s"), ("x", "ks"), ("gh|h", ""), ("[iy]", "e"), ("[uw]", "o"), (r"(.)\1+", r"\1"),
    )
]  # fmt: skip


def sound_key(text: str) -> str:
    """A spelling in which Krystal and Christal are the same."""
    key = "".join(split(text))
    for spelling, sound in _SOUNDS:
        key = spelling.sub(sound, key)
    return key


@functools.lru_cache(32)
def _keys(values: tuple[str, ...]) -> list[str]:
    return [sound_key(value) for value in values]


def soundalikes(text: str, automaton: Automaton, slots: Sequence[tuple[str, ...]]) -> list[str]:
    """`text` with a stretch of unknown words replaced by one of the values in `slots`, likeliest first."""
    written = text.split()
    owners = [place for place, piece in enumerate(written) for _ in split(piece)]
    words = [word for piece in written for word in split(piece)]
    known = {place for span in automaton.match(words) or () for place in range(span.start, span.end)}
    unknown = {owner for place, owner in enumerate(owners) if place not in known}
    if len(unknown) > MOST_UNKNOWN:
        return []
    found: dict[str, tuple[float, str]] = {}
    for start in range(len(written)):
        for end in range(start + 1, min(start + LONGEST_STRETCH, len(written)) + 1):
            if unknown.isdisjoint(range(start, end)):
                continue
            key = sound_key(" ".join(written[start:end]))
            for values in slots:
                near = process.extract(
                    key, _keys(values), scorer=fuzz.ratio, limit=MOST, score_cutoff=LIKENESS
                )
                for _, likeness, index in near:
                    mended = " ".join([*written[:start], values[index], *written[end:]])
                    found[values[index]] = max((likeness, mended), found.get(values[index], (0, "")))
    return [mended[0].upper() + mended[1:] for _, mended in sorted(found.values(), reverse=True)[:MOST]]
