"""Tables as people save them, in CSV or xlsx, and CSV that is safe to open in a spreadsheet."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from voice_agent.errors import InputError
from voice_agent.files import read_bytes, read_text

HEADER_ROWS = 20
"""How far down a table its header may stand."""
UNKNOWN = ("", "-", "n/a", "na", "nan")
"""What people put in a cell whose number they do not know."""
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d\d?)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_PLAIN = str.maketrans("\0\N{RIGHT SINGLE QUOTATION MARK}", " '")
_SIGNS = str.maketrans({"$": " dollars ", "£": " pounds ", "€": " euros ", "%": " percent ", "#": " number "})
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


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
                    return _without_total(list(_records(path, header, rows)))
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
        cells = [" ".join(cell.translate(_PLAIN).split()) for cell in raw] + [""] * (len(header) - len(raw))
        if any(cells[len(header) :]):
            raise InputError(f"{path}, line {line}: more cells than columns; quote a value with a separator")
        repeated = all(column_key(cell) == name for cell, name in zip(cells, header, strict=False))
        if any(cells) and not repeated:
            yield Row(
                line, {name: _unguarded(cell) for name, cell in zip(header, cells, strict=False) if name}
            )


def _without_total(rows: list[Row]) -> list[Row]:
    """A last row called Total could be a brand, unless it holds the sum of a column."""
    last = rows[-1].cells if rows else {}
    if any(re.fullmatch(r"(grand )?totals?:?", cell, re.IGNORECASE) for cell in last.values()):
        for name in last:
            with suppress(ValueError):
                cells = (re.sub(r",(?=\d{3}\b)", "", row.cells[name]) for row in rows)
                *above, total = (0 if cell.casefold() in UNKNOWN else read_number(cell) for cell in cells)
                if total and math.isclose(total, sum(above), abs_tol=0.01):
                    return rows[:-1]
    return rows


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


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


def csv_text(rows: Iterable[Iterable[str | float | None]]) -> str:
    """CSV in which no text can run as a spreadsheet formula."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_guarded, row) for row in rows)
    return out.getvalue()


def _guarded(value: str | float | None) -> str:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value.lstrip(" ")) else value
    return "" if value is None else f"{value:.12g}"
