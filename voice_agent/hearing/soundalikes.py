"""Values that sound like a stretch of a transcript.

Whisper cannot spell most names: it writes "Call Freeman" for Karl Freeman, and "Hack and Sack" for
Hackensack. The values that sound nearest get a hearing of their own.
"""

import functools
import itertools
import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process

from voice_agent.grammar.automaton import Automaton
from voice_agent.grammar.words import Phrase, split
from voice_agent.hearing.mending import Mend
from voice_agent.hearing.transcripts import Transcript
from voice_agent.slots.sounds import sound_key, sound_the_same

MOST = 16
LIKENESS = 62
"""The least, in percent of sounds in common."""
LONGEST_STRETCH = 4
BONUS_A_SOUND, MOST_BONUS = 1.5, 12.0
"""In nats. The longer a value, the less likely it is that other words sound like it by chance."""
_WORD = re.compile(r"\w+(?:'\w+)*")


@functools.lru_cache(32)
def _keys(values: tuple[str, ...]) -> list[str]:
    return [sound_key(value) for value in values]


@functools.lru_cache(32)
def _phrases(values: tuple[str, ...]) -> set[Phrase]:
    return {_stems(split(value)) for value in values}


def _stems(words: Sequence[str]) -> Phrase:
    return tuple(word.removesuffix("s") for word in words)


def soundalikes(base: Transcript, automaton: Automaton, lists: Sequence[tuple[str, ...]]) -> list[Mend]:
    """The likeliest ways to put a phrase from `lists` into the transcript."""
    text, said = base.text, f" {' '.join(split(base.text))} "
    stretches = _stretches(base, automaton, lists)
    places = list(stretches)
    keys = [sound_key(text[start:end]) for start, end in places]
    found: dict[str, Mend] = {}
    for values in dict.fromkeys(filter(None, lists)):
        likeness = process.cdist(keys, _keys(values), scorer=fuzz.ratio, score_cutoff=LIKENESS)
        best = likeness.max(axis=0, initial=0)
        for index in np.argsort(-best)[:MOST]:
            value = values[index]
            if best[index] and f" {' '.join(split(value))} " not in said:
                start, end = places[likeness[:, index].argmax()]
                # A value has no more claim than known words have, but is their rival.
                bonus = _bonus(value, float(best[index])) if stretches[start, end] else 0
                found.setdefault(value, Mend(start, end, _forms(value, text[start:end]), bonus))
    return list(found.values())


def twins(value: str, values: tuple[str, ...]) -> list[str]:
    """The other values that no ear can tell from this one."""
    key = sound_key(value)
    alike = [other for other, own in zip(values, _keys(values), strict=True) if own == key]
    return [other for other in alike if sound_the_same(value, other)]


def _stretches(
    base: Transcript, automaton: Automaton, lists: Sequence[tuple[str, ...]]
) -> dict[tuple[int, int], bool]:
    """Where other words are worth trying, in characters, and whether what stands there is unknown."""
    written = list(_WORD.finditer(base.text))
    owners = [place for place, word in enumerate(written) for _ in split(word[0])]
    words = [word for each in written for word in split(each[0])]
    known = {place for span in automaton.match(words) or () for place in owners[span.start : span.end]}
    for start, end in itertools.combinations(range(len(words) + 1), 2):
        if end - start <= LONGEST_STRETCH and any(_stems(words[start:end]) in _phrases(v) for v in lists):
            known.update(owners[start:end])
    stretches = {
        (written[first].start(), written[last].end()): not known.issuperset(range(first, last + 1))
        for first in range(len(written))
        for last in range(first, min(first + LONGEST_STRETCH, len(written)))
    }
    # In loose speech no beam has tried one value in place of another.
    return {place: unknown for place, unknown in stretches.items() if unknown or base.loose}


def _bonus(value: str, likeness: float) -> float:
    sounds = len(sound_key(value)) / 2
    return min(BONUS_A_SOUND * sounds, MOST_BONUS) * (likeness - 50) / 50


def _forms(value: str, old: str) -> tuple[str, ...]:
    """A table may have "french" where Whisper would write "French"."""
    capital = value[0].upper() + value[1:]
    return (capital,) if old[0].isupper() else tuple(dict.fromkeys([value, capital]))
