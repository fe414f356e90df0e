"""Maildir and mbox. The standard library's classes open files for writing, and are too slow to list with."""

import contextlib
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from voice_agent.connectors.mail.headers import HEAD_BYTES, fields, listed
from voice_agent.connectors.mail.mailbox import MAX_MESSAGES, spoken_names
from voice_agent.dialogue.tasks.mail.data import INBOX, Message
from voice_agent.errors import InputError

MAX_DEPTH = 4
"""Folders nested deeper are not offered."""

_POSTMARK = re.compile(rb"\n(?:\xef\xbb\xbf)?From (?:[^\n]{0,300} \d?\d:\d\d[^\n]*|[^\n]*(?=\n[\w-]+: ))")


class LocalMailbox:
    """An mbox file, a Maildir with its subfolders, or a directory of either."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.location = str(self._path)
        self._files: dict[Path, dict[str, str]] = {}
        """Where each Maildir's messages were last seen. A search fetches many batches."""

    def check(self) -> None:
        with self._errors():
            self._folders()

    def listing(self, folder: str) -> tuple[list[Message], list[str]]:
        with self._errors():
            folders = self._folders()
            path = folders[folder]
            return list(_list_maildir(path) if path.is_dir() else _list_mbox(path)), list(folders)

    def shortlist(self, folder: str, keys: Sequence[str], words: Sequence[str]) -> Sequence[str]:
        return keys

    def fetch(self, folder: str, keys: Sequence[str], limit: int) -> dict[str, bytes]:
        with self._errors():
            path = self._folders()[folder]
            if not path.is_dir():
                return dict(_fetch_mbox(path, keys, limit))
            fetched = dict(_fetch_maildir(self._files.get(path, {}), keys, limit))
            if moved := [key for key in keys if key not in fetched]:
                self._files[path] = _maildir_files(path)
                fetched |= _fetch_maildir(self._files[path], moved, limit)
            return fetched

    def _folders(self) -> dict[str, Path]:
        self._path.stat()
        folders = spoken_names(_find(self._path, ()))
        if not folders:
            raise InputError(f"{self._path}: not a Maildir, an mbox file or a directory of them")
        if INBOX not in folders:
            folders = {INBOX: folders.pop(next(iter(folders))), **folders}
        return folders

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self._path}: {error.strerror}") from None
        except KeyError:
            raise InputError(f"{self._path}: a folder has gone since the call began") from None


def _find(path: Path, steps: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Path]]:
    if not path.is_dir():
        if _is_mbox(path, named=not steps):
            yield steps, path
        return
    maildir = (path / "cur").is_dir() or (path / "new").is_dir()
    if maildir:
        yield steps, path
    if len(steps) < MAX_DEPTH:
        for child in path.iterdir():
            if not maildir or (child.is_dir() and child.name not in ("cur", "new", "tmp")):
                name = re.sub(r"\.(mbox|mbx|sbd)$", "", child.name)
                with contextlib.suppress(PermissionError):
                    yield from _find(child, (*steps, *filter(None, name.split("."))))


def _is_mbox(path: Path, named: bool) -> bool:
    """An empty file is an empty mbox, if the user named it or its name says so."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1000).lstrip(b"\xef\xbb\xbf\r\n")
    if not start:
        return named or path.suffix == ".mbox" or path.name.lower() == INBOX
    return bool(re.match(rb"From [^\r\n]*\r?\n", start))


def _maildir_files(path: Path) -> dict[str, str]:
    """By the part of the name that stays when a mail program moves a file or flags it."""
    return {
        re.split("[:;!]2,", entry.name)[0]: entry.path
        for place in (path / "new", path / "cur")
        if place.is_dir()
        for entry in os.scandir(place)
        if not entry.name.startswith(".") and entry.is_file()
    }


def _list_maildir(path: Path) -> Iterator[Message]:
    for key, name in sorted(_maildir_files(path).items())[-MAX_MESSAGES:]:
        flags = name.rpartition(key)[2]
        if "T" not in flags:
            # The file may have gone, or be closed to us. That must not hide the others.
            with contextlib.suppress(OSError), open(name, "rb") as file:  # noqa: PTH123 (Path doubles the time)
                yield listed(key, _head(file), unread="S" not in flags)


def _fetch_maildir(files: dict[str, str], keys: Sequence[str], limit: int) -> Iterator[tuple[str, bytes]]:
    for key in keys:
        with contextlib.suppress(KeyError, OSError), Path(files[key]).open("rb") as file:
            yield key, file.read(limit)


def _head(file: BinaryIO, size: int = HEAD_BYTES) -> dict[str, str]:
    raw = file.read(min(size, 4096))
    if b"\n\n" not in raw and b"\n\r\n" not in raw:
        raw += file.read(min(size, HEAD_BYTES) - len(raw))
    return fields(raw)


def _spans(file: BinaryIO) -> list[tuple[int, int]]:
    """Where each message starts and how long it is, without its "From " line."""
    starts, ends, offset = [], [], -1
    # Each block ends with a whole line, so no postmark is split.
    while block := file.read(1 << 20) + file.readline(1 << 20):
        for match in _POSTMARK.finditer(b"\n" + block):
            ends.append(offset + match.start())
            starts.append(offset + match.end() + 1)
        offset += len(block)
    return [(start, max(end - start + 1, 0)) for start, end in zip(starts, [*ends[1:], offset], strict=False)]


def _fingerprint(head: dict[str, str]) -> int:
    return zlib.crc32(ascii([head.get(name) for name in ("from", "subject", "date")]).encode())


def _list_mbox(path: Path) -> Iterator[Message]:
    with path.open("rb") as file:
        for start, size in _spans(file)[-MAX_MESSAGES:]:
            file.seek(start)
            head = _head(file, size)
            mozilla = (
                int(flags[0], 16) if (flags := re.match("[0-9a-f]+", head.get("x-mozilla-status", ""))) else 0
            )
            if "x-imap" in head or "D" in head.get("x-status", "") or mozilla & 8:
                continue  # A server's own record, or a deleted message that has not been purged.
            seen = "R" in head.get("status", "") or mozilla & 1
            labels = head.get("x-gmail-labels")
            unread = "Unread" in labels.split(",") if labels else not seen
            yield listed(f"{start} {size} {_fingerprint(head)}", head, unread)


def _fetch_mbox(path: Path, keys: Sequence[str], limit: int) -> Iterator[tuple[str, bytes]]:
    with path.open("rb") as file:
        for key in keys:
            start, size, fingerprint = map(int, key.split())
            file.seek(start)
            raw = file.read(min(size, limit))
            # If a mail program has rewritten the file, another message may stand here now.
            if _fingerprint(fields(raw[:HEAD_BYTES])) == fingerprint:
                yield key, re.sub(rb"\n>(>*From )", rb"\n\1", raw)
