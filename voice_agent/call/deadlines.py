"""Shares a few threads between callers who wait for a reply and replies that are being spoken."""

import heapq
import itertools
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic
from typing import TypeAlias

Work: TypeAlias = Callable[[], object]

PRESSING_SECONDS = 0.45
"""Work that is needed this soon goes first: a late reply is better than one with a gap in it."""
OVERDUE_SECONDS = 0.6
"""Work that takes this long shows that no core is free, however many a container seems to have."""


class Deadlines:
    """With about a thread for each core, no work is slowed by other work that could have waited."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self.threads = cores + 1
        """The spare one keeps a core from standing idle while work passes between processes."""
        self._executor = ThreadPoolExecutor(self.threads, "deadlines")
        self._unfinished: dict[Future[object], float] = {}
        self._awaited: deque[Work] = deque()
        self._ahead: list[tuple[float, int, Work]] = []
        self._order, self._lock = itertools.count(), threading.Lock()

    def submit(self, work: Work, needed_in: float | None = None) -> None:
        """Someone is waiting for the work, unless it is only `needed_in` some seconds."""
        with self._lock:
            if needed_in is None:
                self._awaited.append(work)
            else:
                heapq.heappush(self._ahead, (monotonic() + needed_in, next(self._order), work))
        future = self._executor.submit(lambda: self._next()())
        self._unfinished[future] = monotonic()
        future.add_done_callback(self._unfinished.pop)

    @property
    def busy(self) -> float:
        """The share of the cores for which there is work."""
        since = list(self._unfinished.values())
        overdue = since and since[0] < monotonic() - OVERDUE_SECONDS
        return 1 if overdue else min(1, len(since) / self._cores)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)

    def _next(self) -> Work:
        with self._lock:
            pressing = self._ahead and self._ahead[0][0] < monotonic() + PRESSING_SECONDS
            return (
                heapq.heappop(self._ahead)[-1] if pressing or not self._awaited else self._awaited.popleft()
            )
