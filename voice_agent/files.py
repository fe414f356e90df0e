"""Reading files as people save them, and writing files so that a crash loses nothing."""

import json
import math
import os
import re
import tomllib
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import charset_normalizer
from pydantic import TypeAdapter, ValidationError

from voice_agent.errors import InputError

T = TypeVar("T")

_PACKAGE = Path(__file__).parent
SHIPPED = _PACKAGE if (_PACKAGE / "agents").is_dir() else _PACKAGE.parent
"""Holds agents/, grammars/, generators/ and policies/: the package in a wheel, else the checkout."""

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_BYTES = 200_000_000


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB")
            return file.read()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16 or the Windows encoding."""
    readings = charset_normalizer.from_bytes(read_bytes(path), cp_isolation=ENCODINGS, threshold=math.inf)
    # The first that is valid. By likeness to language, a short UTF-8 table can pass for Windows text.
    match = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if match is None:
        raise InputError(f"{path}: not a text file; save it as UTF-8")
    return unicodedata.normalize("NFC", str(match)).replace("\r\n", "\n").replace("\r", "\n")


def validate(kind: type[T], data: object, where: object) -> T:
    """`data` as a `kind`, or an error that begins with `where`."""
    try:
        return TypeAdapter(kind).validate_python(data)
    except ValidationError as error:
        raise InputError(f"{where}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """The first fault that pydantic found, as `place: cause`."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    cause = "unknown key" if first["type"] == "extra_forbidden" else first["msg"]
    cause = cause.removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause


def read_json(path: Path, kind: type[T]) -> T:
    try:
        return validate(kind, json.loads(read_text(path)), path)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: is nested too deeply, or holds a number that is too long") from None


def read_toml(path: Path, kind: type[T]) -> T:
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")  # As pasted from a web page.
    try:
        return validate(kind, tomllib.loads(text), path)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        shown = ": " + text.split("\n")[int(line[1]) - 1].strip()[:200] if line else ""
        raise InputError(f"{path}: not valid TOML: {error}{shown}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: is nested too deeply, or holds a number that is too long") from None


def read_lines(path: Path, kind: type[T]) -> Iterator[T]:
    """The records of a JSON Lines file."""
    adapter = TypeAdapter(kind)
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                yield adapter.validate_json(line)
            except ValidationError as error:
                raise InputError(f"{path}, line {number}: {explain(error)}") from None


def write_atomic(path: Path, content: str | bytes | Iterable[bytes], private: bool = False) -> None:
    """Readers see the old file or the new one, never a part. Only its owner can read a `private` one."""
    draft = path.parent / f".{path.name}.{uuid.uuid4().hex}"
    try:
        path.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
        draft.touch(0o600 if private else 0o666)
        try:
            with draft.open("wb") as file:
                data = content.encode() if isinstance(content, str) else content
                file.writelines([data] if isinstance(data, bytes) else data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
