"""A map over this machine's cores or a Dask cluster. Results come in order, so a seed fixes them."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from voice_agent.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 5
AHEAD = 4
"""Items handed out per worker before their results are taken, which bounds the memory in use."""


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """Local processes. None is one per core."""
    cluster: str | None = None
    """The address of a Dask scheduler, used in place of local processes."""

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """`function` must be importable, and should keep what it loads in a `functools.cache`."""
        jobs = min(self.jobs or os.cpu_count() or 1, len(items))
        if self.cluster is None and jobs <= 1:
            yield from map(function, items)
            return
        with _cluster(self.cluster) if self.cluster else _processes(jobs) as (executor, size):
            pending: deque[Future[Result]] = deque()
            for item in items:
                pending.append(executor.submit(function, item))
                if len(pending) >= AHEAD * size:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


@contextmanager
def _processes(jobs: int) -> Iterator[tuple[Executor, int]]:
    # A forked child would inherit the locks of the inference and progress threads, but not the threads.
    executor = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        yield executor, jobs
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("a cluster needs Dask: pip install 'voice-agent[cluster]'") from None
    try:
        get_address_host_port(address)  # A client that is given a malformed address cannot be closed.
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there ({error})") from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(f"{address}: the Dask cluster has no workers")
        yield client.get_executor(pure=False), threads
