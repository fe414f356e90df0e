"""What the columns of a new agent's table are likely to be for."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

from voice_agent.agent.privacy import customers_key, identifying, personal_type
from voice_agent.generation.columns import cells_of, split_unit
from voice_agent.slots.flags import feature

Records: TypeAlias = Sequence[dict[str, str]]

WHOLE_NAME = ("name", "full_name")
NAME_PARTS = [
    ("first_name", "last_name"), ("first_name", "surname"), ("forename", "surname"),
    ("given_name", "family_name"), ("firstname", "lastname"),
]  # fmt: skip
UNITS = {
    **dict.fromkeys(("department", "dept", "team", "division", "office", "location"), "they work in {}"),
    **dict.fromkeys(("job_title", "role"), "they are our {}"),
}
"""What tells namesakes in a directory apart, and is no private matter, with its clause."""
ASKED_AS = {
    "price|cost|fee": ["price", "cost", "how much"],
    "phone|telephone|tel|mobile": ["phone", "phone number", "number"],
    "address|street": ["address", "where is it"],
    "email|e_mail": ["email", "email address"],
    "eta|arrival|arrives|expected|estimated|due|delivery_date": [
        "when",
        "get here",
        "arrive",
        "delivery date",
    ],
    "status": ["status", "where is it"],
    "hours|opening": ["hours", "when is it open"],
}


def naming_column(records: Records) -> str:
    """The column called `name`, or else the first that is full, is not a code, and tells most rows apart."""
    if named := [column for column in WHOLE_NAME if column in records[0]]:
        return named[0]
    full = [column for column in records[0] if all(record[column] for record in records)] or list(records[0])
    full = [column for column in full if not any(re.search(r"\d\d", r[column]) for r in records[:20])] or full
    distinct = {column: len({record[column] for record in records}) for column in full}
    return next(column for column in full if 2 * distinct[column] > max(distinct.values()))


def private_columns(
    cells: Mapping[str, Sequence[str]], slots: Collection[str], coded: Collection[str], read_out: bool
) -> list[str]:
    """What a caller must know to be told of a row, its key first.

    Rows of customers that are `read_out` need their key, even if the owner did not name it as a slot.
    """
    stated = dict.fromkeys(coded, True)
    private = identifying({slot: cells[slot] for slot in slots}, stated)
    if read_out and not private and (key := customers_key(cells)):
        private = identifying({column: cells[column] for column in (key, *slots)}, {key: True})
    return sorted((column for column in cells if column in private), key=lambda c: bool(personal_type(c)))


def asked_as(records: Records, column: str) -> list[str]:
    words, cells = column.replace("_", " "), cells_of({record[column] for record in records} - {""})
    if cells == "flags":
        return [feature(words).words]
    usual = next((said for names, said in ASKED_AS.items() if re.match(rf"({names})(_|$)", column)), [])
    return usual or [split_unit(words, cells == "amounts")[0]]


def holds_lists(records: Records, column: str) -> bool:
    """`S, M, L` is a list, as its parts recur in other company. `Okafor, Ada` and `Hope, NJ` are not."""
    cells = {tuple(part.strip() for part in record[column].casefold().split(", ")) for record in records}
    uses = Counter(part for cell in cells for part in cell)
    recurring = sum(times > 1 for times in uses.values())
    return len({len(cell) for cell in cells}) > 1 and 2 * recurring > len(uses) and len(uses) <= 50
