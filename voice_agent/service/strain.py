"""Whether one more call would make a node slow, judged by the work that its calls have lately brought."""

MEMORY_SECONDS = 10.0
FULL = 0.95
"""The share of the time that the cores may be busy with speech. Past it, queues grow quickly."""
TELLING = 0.3
"""A lighter load says too little about what many more calls would bring."""
FEWEST_CALLS = 10
"""A few slow calls are not sped up by refusing others."""


class Strain:
    def __init__(self) -> None:
        self._busy = self._calls = 0.0

    def note(self, seconds: float, busy: float, calls: int) -> None:
        """For so many seconds, this share of the cores was busy with so many calls."""
        weight = min(1, seconds / MEMORY_SECONDS)
        self._busy += weight * (busy - self._busy)
        self._calls += weight * (calls - self._calls)

    def bears(self, calls: int) -> bool:
        """It looks ahead, since the calls that have just come have brought no work yet."""
        return calls <= FEWEST_CALLS or self._busy < TELLING or self._busy * calls < FULL * self._calls
