"""Reading files as people save them, and writing files so that a crash loses nothing."""

import csv
import io
import json
import math
import os
import re
import tomllib
import unicodedata
import uuid
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import charset_normalizer
from pydantic import TypeAdapter, ValidationError

from voice_agent.errors import InputError

T = TypeVar("T")

_PACKAGE = Path(__file__).parent
SHIPPED = _PACKAGE if (_PACKAGE / "agents").is_dir() else _PACKAGE.parent
"""Holds agents/, grammars/, generators/ and policies/: the package in a wheel, else the checkout."""

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_BYTES = 200_000_000
HEADER_ROWS = 20
"""How far down a table its header may stand."""
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d\d?)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_SIGNS = str.maketrans({"$": " dollars ", "£": " pounds ", "€": " euros ", "%": " percent ", "#": " number "})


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
    return f"{place}: " * bool(place) + cause.removeprefix("Value error, ")


def read_json(path: Path, kind: type[T]) -> T:
    try:
        return validate(kind, json.loads(read_text(path)), path)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: is nested too deeply, or holds a number that is too long") from None


def read_toml(path: Path, kind: type[T]) -> T:
    text = read_text(path)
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


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """Text by `column_key`, without stray spaces."""


def column_key(name: str) -> str:
    """One spelling for `Call ID`, `call-id` and `call_id`. `Price ($)` is `price_dollars`."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold().translate(_SIGNS)))


def read_table(path: Path, columns: Collection[str]) -> list[Row]:
    """The rows of a CSV or xlsx file. Its header is the first row that names all of `columns`."""
    wanted = {column_key(column) for column in columns}
    nearest: tuple[int, list[str]] = (-1, [])
    try:
        for rows in _readings(path):
            for line, cells in rows:
                header = [column_key(cell) for cell in cells]
                if wanted <= set(header):
                    return list(_records(path, header, rows))
                nearest = max(nearest, (len(wanted & set(header)), header), key=lambda n: (n[0], len(n[1])))
                if line >= HEADER_ROWS:
                    break
    except csv.Error as error:
        raise InputError(f"{path}: not a readable table: {error}") from None
    missing, found = ", ".join(sorted(wanted - set(nearest[1]))), ", ".join(filter(None, nearest[1]))
    raise InputError(f"{path}: no column named {missing} (found: {found[:200] or 'nothing'})")


def _readings(path: Path) -> Iterator[Iterator[tuple[int, Sequence[str]]]]:
    """Each way to see the file as numbered rows: one per sheet, or one per separator."""
    if zipfile.is_zipfile(path):
        import openpyxl

        try:
            book = openpyxl.load_workbook(io.BytesIO(read_bytes(path)), read_only=True, data_only=True)
        except (KeyError, OSError, ValueError, zipfile.BadZipFile):
            raise InputError(f"{path}: not a readable workbook; save it as xlsx or CSV") from None
        for sheet in book.worksheets:
            yield enumerate(([_cell_text(cell) for cell in row] for row in sheet.rows), 1)
    else:
        text = read_text(path)
        for separator in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            yield ((reader.line_num, cells) for cells in reader)


def _cell_text(cell: Any) -> str:
    """With the currency, percentage or leading zeros that the sheet shows, as it would save them in CSV."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, time):
        return value.isoformat("minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    shown = re.sub(r"\[\$([^-\]]*)[^\]]*\]", r"\1", cell.number_format)  # `[$€-407]` shows as €.
    if currency := re.search("[$£€]", shown):
        return f"{currency[0]}{value:.2f}"
    if "%" in shown:
        return f"{100 * value:.15g}%"
    return f"{value:.15g}".zfill(0 if shown.strip("0") else len(shown))


def _records(path: Path, header: list[str], rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Row]:
    if twice := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{path}: two columns are named {min(twice)}")
    for line, raw in rows:
        cells = [" ".join(cell.replace("\0", " ").split()) for cell in raw] + [""] * (len(header) - len(raw))
        if any(cells[len(header) :]):
            raise InputError(f"{path}, line {line}: more cells than columns; quote a value with a separator")
        repeated = all(column_key(cell) == name for cell, name in zip(cells, header, strict=False))
        if any(cells) and not repeated:
            yield Row(line, {name: cell for name, cell in zip(header, cells, strict=False) if name})


def read_number(cell: str) -> float:
    """`$1,200.50` and `12,5 €` are clear. Raises ValueError for `1,200`, which means two things."""
    text = re.sub("[$£€]", "", cell).replace("\N{MINUS SIGN}", "-").strip()
    if grouped := _GROUPED.fullmatch(text):
        if grouped[2] or grouped[3] or grouped[1] == " ":
            text = text.replace(grouped[1], "")
        elif grouped[1] == ",":
            raise ValueError(f'"{cell}" could be a fraction or thousands; write it with a point or no comma')
    if not _NUMBER.fullmatch(text):
        raise ValueError(f'"{cell}" is not a number such as 1250.5')
    return float(text.replace(",", "."))


def write_atomic(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    """Readers see the old file or the new one, never a part."""
    draft = path.parent / f".{path.name}.{uuid.uuid4().hex}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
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
