"""Lets slow work stop once nobody wants its result, as when a pause turns out to lie within a word."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

_wanted: ContextVar[Callable[[], bool]] = ContextVar("wanted", default=lambda: True)


class AbandonedError(Exception):
    pass


@contextlib.contextmanager
def only_while(wanted: Callable[[], bool]) -> Iterator[None]:
    before = _wanted.set(wanted)
    try:
        yield
    finally:
        _wanted.reset(before)


def is_wanted() -> bool:
    return _wanted.get()()


def stop_if_unwanted() -> None:
    if not is_wanted():
        raise AbandonedError
