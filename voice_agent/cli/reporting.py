"""Warnings, progress, tables and JSON records on the terminal."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from typing import Any

NOTE_SECONDS = 30


def warn(message: str) -> None:
    print(f"voice-agent: {message}", file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal. Elsewhere, such as in a log, a line now and then."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def note(doing: str, share: float) -> None:
            nonlocal last
            if time.monotonic() - last >= NOTE_SECONDS:
                last = time.monotonic()
                print(f"{doing}: {share:.0%}" if share else doing, file=sys.stderr)

        yield note
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda doing, share: bar.update(task, description=doing, completed=share)


def print_record(**fields: Any) -> None:
    print(json.dumps(_plain(fields)))


def _plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_columns(rows: Iterable[Sequence[str]]) -> None:
    for cells in _padded(rows):
        print("  ".join(cells).rstrip())


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In Markdown, padded so that it reads as well on a terminal."""
    head, *body = _padded([header, *rows])
    for cells in (head, ["-" * len(cell) for cell in head], *body):
        print(f"| {' | '.join(cells)} |")
    print()


def _padded(rows: Iterable[Sequence[str]]) -> list[list[str]]:
    """Only what prints is kept, since callers' text must not steer the terminal."""
    plain = [["".join(filter(str.isprintable, cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*plain, strict=True)]
    return [list(map(str.ljust, cells, widths)) for cells in plain]
