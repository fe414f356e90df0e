"""Holds a transcript to the length of the speech.

Whisper may stop in the middle of a number, or reach its end and write it again. But its attention rests on
the word that comes next, so the speech that lies beyond that point says whether it is time to stop.
"""

import numpy as np
from numpy.typing import NDArray

from voice_agent.audio.convert import Samples, count
from voice_agent.hearing.tokens import Tokens

STEP_SECONDS = 0.02
"""Of one frame of the encoder."""
RANGE_DB, ABOVE_NOISE_DB = 22.0, 8.0
"""Speech is this near the loudest frame, and this far above the quietest."""
ALL_SAID, MORE_TO_SAY = 0.04, 0.14
"""In seconds of speech that are left."""
EARLY_END_COST = 30.0
"""In nats for each second that would be left out."""
MOST_END_COST, MOST_FOR_SIGNS = 2.0, 12.0
"""What is left may be a clatter. But a string of signs has no sense that would tell Whisper to go on."""
MORE_COST = 6.0
"""For a word after the last of the speech."""
ASTRAY, ASTRAY_COST = 0.3, 2.0
"""With less than this share of its attention on new speech, a token is saying old speech again."""
ONSET = 0.3
"""The next word begins where this share of the attention has been passed."""
GLANCE = 8
"""Frames by which attention may fall back within a word."""
IDLE = 0.06
"""The share of attention that marks a frame as one on which it rests, whatever the token."""


class Pace:
    def __init__(self, audio: Samples, tokens: Tokens, signs: bool) -> None:
        """`signs` says that digits or letters are being dictated."""
        self._tokens, self._most_end_cost = tokens, MOST_FOR_SIGNS if signs else MOST_END_COST
        step = count(STEP_SECONDS)
        power = np.square(np.pad(audio, (0, -len(audio) % step))).reshape(-1, step).mean(axis=1)
        levels = 10 * np.log10(power + 1e-12)
        noise = np.quantile(levels[power > 0], 0.1)  # Padding is no background.
        voiced = levels > max(levels.max() - RANGE_DB, noise + ABOVE_NOISE_DB)
        self._left = np.append(np.cumsum(voiced[::-1])[::-1] * STEP_SECONDS, 0)
        # In loud noise the end of a sentence may lie under it, and nothing shows that all is said.
        self._drowned = not signs and levels.max() - noise < RANGE_DB
        self._telling = np.empty(0, bool)
        self._reached: list[int] = []
        """For each node of the tree, the frame to which the transcript has come."""

    def begin(self, gazes: NDArray[np.float32]) -> None:
        """Takes the gazes of the tokens before the transcript. They show where attention idles."""
        self._telling = gazes[:-1].max(axis=0) < IDLE
        self._telling[-1] = False
        self._reached = [0] * len(gazes)

    def has_said_all(self, node: int) -> bool:
        return self._left_after(node) < ALL_SAID

    def _left_after(self, node: int) -> float:
        return float(self._left[min(self._reached[node], len(self._left) - 1)])

    def follow(self, parent: int, gaze: NDArray[np.float32], chances: NDArray[np.float32] | None) -> None:
        """Takes the next node, and corrects the log probabilities of the token after it in place."""
        gaze, before = gaze * self._telling, self._reached[parent]
        start = max(0, before - GLANCE)
        passed = np.cumsum(gaze[start:])
        onset = start + int(np.searchsorted(passed, ONSET * passed[-1]))
        astray = passed[-1] < ASTRAY * gaze.sum()
        self._reached.append(before if astray else max(before, onset))
        if chances is None:
            return
        left = self._left_after(-1)
        if left > MORE_TO_SAY:
            chances[self._tokens.end] -= min(EARLY_END_COST * (left - MORE_TO_SAY), self._most_end_cost)
        if left < ALL_SAID and not self._drowned:
            chances -= MORE_COST * self._tokens.beginnings
        if astray:
            chances -= ASTRAY_COST
