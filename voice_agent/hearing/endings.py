"""Whether a pause is the end of the turn, from what was said and how it sounded."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voice_agent.acts import Heard, Listening
from voice_agent.audio.convert import Samples, count
from voice_agent.events import RATE
from voice_agent.grammar.words import split
from voice_agent.hearing.confidence import SETTLED
from voice_agent.hearing.vad import FRAME
from voice_agent.understanding.filling import DANGLING
from voice_agent.understanding.language import Language

LATEST = count(1.5)
"""So much of the speech is listened to for its tune."""
LAST_FRAMES = 4
LOWEST_HZ, HIGHEST_HZ = 70, 400
VOICED = 0.45


class Clues(NamedTuple):
    """What the chance that more will follow is worked out from."""

    base: float = 1
    lacking: float = 0
    """The words neither answer the question nor give all that an open prompt allows for."""
    aside: float = 0
    """They hold only optional values."""
    dangling: float = 0
    """They stop at a comma or a word like "with"."""
    doubtful: float = 0
    """The recognizer hardly believes them, as with half of a name."""
    rising: float = 0
    """The last pitch, in octaves above the usual."""
    loud: float = 0
    """The last sound's level, in tens of decibels above the usual. A voice fades at the end."""


WEIGHTS = Clues(-0.75, 0.45, 3.71, 2.72, 1.38, -1.47, 1.35)
"""Give the log odds that more will follow. `python -m benchmarks.endings --development` fits them."""
SAFE_ODDS, FADING_SECONDS = -2.5, 0.13
"""The odds fall by one in so long a silence, and the reply waits until they are safe."""
LONGEST_SECONDS, WHOLE_SECONDS = 0.44, 0.096
"""The most that it waits, and the most after a whole answer, which takes about as long to decode."""
DANGLING_SECONDS = 0.3
"""The least after "with" or "and", however final it sounded."""


def hold(found: Clues, weights: Clues = WEIGHTS) -> float:
    """The seconds of silence after which the turn is over."""
    seconds = FADING_SECONDS * (float(np.dot(found, weights)) - SAFE_ODDS)
    unsure = found.lacking or found.dangling or found.doubtful
    return min(
        max(seconds, DANGLING_SECONDS if found.dangling else 0), LONGEST_SECONDS if unsure else WHOLE_SECONDS
    )


def clues(heard: Heard, speech: Samples, language: Language, listening: Listening) -> Clues:
    """`speech` is its `LATEST` part, without the silence after it."""
    slots = [language.slots[name] for name in heard.slots if name in language.slots]
    acts = bool(heard.answer or heard.command or heard.topics or heard.urgent)
    whole = not any(slot.kind.wordy or slot.menu for slot in slots)
    asked = bool(listening.asked) and heard.slots.keys() >= set(listening.asked) and whole
    words = split(heard.text)
    return Clues(
        lacking=float(not (asked or heard.complete)),
        aside=float(not acts and bool(slots) and all(slot.optional for slot in slots)),
        dangling=float(heard.text.endswith((",", "...", "-")) or not DANGLING.isdisjoint(words[-1:])),
        doubtful=float(min([heard.confidence, *(g.confidence for g in heard.slots.values())]) < SETTLED),
        **_tune(speech),
    )


def _tune(speech: Samples) -> dict[str, float]:
    if len(speech) < LAST_FRAMES * FRAME:
        return {}
    frames = sliding_window_view(speech, FRAME)[:: -FRAME // 2][::-1]
    likeness = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * FRAME)) ** 2)
    power, shortest = likeness[:, 0] + 1e-9, RATE // HIGHEST_HZ
    lags = likeness[:, shortest : RATE // LOWEST_HZ]
    octaves = -np.log2(shortest + lags.argmax(axis=1))[lags.max(axis=1) > VOICED * power]
    rise = np.median(octaves[-LAST_FRAMES:]) - np.median(octaves) if len(octaves) else 0
    level = np.log10(power[-2 * LAST_FRAMES :].mean() / power.mean())
    return {"rising": float(np.clip(rise, -0.4, 0.4)), "loud": max(float(level), -3)}
