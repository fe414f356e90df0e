"""What each measure cannot go beyond, and so neither can its interval."""

import numpy as np

from voice_agent.evaluation.log import Floats

COSTS = ("turns", "duration", "rejections", "timeouts", "helps", "hang_up", "corrections", "repeats")
SCALES = {
    "user_satisfaction": (0.0, 20.0),
    "feedback": (-1.0, 1.0),
    "verdict": (-1.0, 1.0),
    "kappa": (-np.inf, 1.0),
    "confidence": (0.0, 1.0),
    "success": (0.0, 1.0),
}
BY_SLOT = {"weak_completion": -1.0, "asr": 0.0}
"""The lowest values of those that count a task's slots. A log does not say how many there were."""


def scale(measure: str, values: Floats) -> tuple[float, float]:
    """A measure that is not known, or that others define differently, keeps only the sign of its values."""
    low, high = float(np.nanmin(values, initial=np.inf)), float(np.nanmax(values, initial=-np.inf))
    least, most = SCALES.get(measure, (np.inf, -np.inf))
    if measure in BY_SLOT:
        least, most = BY_SLOT[measure], max(1.0, high)
    if least <= low and high <= most:
        return least, most
    return 0.0 if low >= 0 else -np.inf, 0.0 if low < 0 and high <= 0 else np.inf
