"""Telling a customer how their order stands, from a sheet of everyone's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from voice_agent.agent.privacy import personal_type
from voice_agent.building.draft import Copy, Draft
from voice_agent.building.sheets import STATUS, Source, find
from voice_agent.errors import InputError
from voice_agent.generation.formats import SLASHED
from voice_agent.tables import UNKNOWN, Row, column_key

KEY = "order_number"
_UNCLEAR_DAY = re.compile(r"\d+[/.]\d+[/.]\d+|\d{5}")
WHEN = [
    "where is my order", "I'm calling to check on my order", "order status", "when will my order get here",
    "I ordered something and it hasn't arrived", "has my parcel been shipped yet", "can you track my package",
    "is my order ready", "any idea when it will arrive",
    "I'm still waiting for my delivery", "the shoes I bought haven't come", "where is it",
    "I bought a kettle a while ago and it still isn't here", "it's been two weeks and nothing has come",
    "I'm calling about a purchase", "where are my things", "I need tracking information",
    "what is taking so long",
]  # fmt: skip


class Fact(NamedTuple):
    """Something that customers ask about an order."""

    columns: str
    clause: str
    asked: str
    """Phrases, with commas between."""
    at_once: bool = False
    format: str = ""


FACTS = [
    Fact(STATUS, "it is {}", "status, where is it, has it shipped, is it ready", at_once=True),
    Fact(
        r"(eta|est|estimated|expected|promised|due|ready|arrival|arriving|arrives)(_\w+)?|"
        r"deliver(y|ed)?(_date|_day|_by|_due|_eta|_estimate)?",
        "it is due on {}",
        "when will, when is it, when's it, when it, when does it, when should, what day, how long will it, "
        "how soon, how much longer, arrive, arriving, get here, be here, be ready, be delivered, turn up, "
        "show up, expect it, delivery date, due, eta",
        at_once=True,
        format="date",
    ),
    Fact(
        r"carrier|courier|shipper|(shipped|ship|sent)_(via|with|by)|(shipping|delivery)_(company|provider)",
        "its carrier is {}",
        "carrier, courier, who is delivering, who's delivering, who delivers, who is bringing, which company",
    ),
    Fact(r"tracking(_no|_number|_id|_code|_ref)?", "its tracking number is {}", "tracking", format="code"),
    Fact(
        r"(items?|products?|lineitem)(_names?|_ordered)?|contents|goods",
        "it is for {}",
        "what's in it, what is in it, what did I order, what I ordered, items, what was it",
    ),
    Fact(
        r"(order_|grand_)?(total|amount|value|price)(_dollars|_pounds|_euros|_usd|_gbp|_eur)?",
        "",
        "total, how much was, how much is it, how much did, did I pay, I paid, did it cost, was I charged",
    ),
    Fact(
        r"order(ed)?_(date|on)|date_(ordered|placed)|placed(_on)?|ordered|created(_at)?",
        "its order date is {}",
        "when did I order, when did I place, when was it ordered, when was it placed, order date",
        format="date",
    ),
    Fact(
        r"(ship|shipped|shipping|dispatch|dispatched|despatched)_(date|on)|date_(shipped|sent)",
        "its shipping date is {}",
        "when did it ship, when was it sent, when was it shipped, when did you send, shipping date",
        format="date",
    ),
]


class Told(NamedTuple):
    mention: list[str]
    details: dict[str, list[str]]
    wording: dict[str, Any]


def row_wording(columns: Sequence[str]) -> Told:
    """How to speak of those columns whose meaning is known."""
    facts = {column: fact for fact in FACTS if (column := find(columns, fact.columns))}
    clauses = {column: fact.clause for column, fact in facts.items() if fact.clause}
    clauses |= {c: "its due date is {}" for c in clauses if re.match("due|ready|promised", c)}
    formats = {column: fact.format for column, fact in facts.items() if fact.format}
    return Told(
        [column for column, fact in facts.items() if fact.at_once],
        {column: fact.asked.split(", ") for column, fact in facts.items()},
        {"clause": clauses, "format": formats},
    )


def add_status(draft: Draft, sources: Sequence[Source]) -> None:
    """An order's number is on its parcel, so it gets a caller only what is known to be harmless."""
    key = sources[0].column("key")
    if odd := [source for source in sources if key not in source.columns]:
        raise InputError(f"{odd[0].place}: no column named {key}, as {sources[0].place} has")
    if "table" in draft.spec:
        raise InputError(f"{sources[0].place}: an agent has one table, and --slots has taken it")
    rows = _one_row_each([row for source in sources for row in source.rows if row.cells[key]], key)
    if not rows:
        raise InputError(f"{sources[0].place}: the column {key} is empty")
    columns = list(dict.fromkeys(column for source in sources for column in source.columns))
    others = [column for column in columns if column != key]
    told = row_wording([c for c in others if not personal_type(c) or c.startswith(("item", "product"))])
    dated = [column for column, form in told.wording["format"].items() if form == "date"]
    if order := _date_order([row.cells.get(column, "") for row in rows for column in dated]):
        told.wording["format"] |= dict.fromkeys(dated, order)
    mention = told.mention or [sources[0].column("status")]
    noun = found[1] if (found := re.match("(job|repair|ticket|booking|case|claim)", key)) else "order"
    slot = KEY.replace("order", noun)
    draft.copies["orders.csv"] = Copy(rows, {column: column for column in columns}, private=True)
    draft.add({
        "table": "orders.csv",
        "slots": {slot: {"column": key, "identifies": True}},
        "tasks": {"status": {
            "when": [re.sub(r"\border\b", noun, example) for example in WHEN],
            "slots": [slot],
            "offer": f"to check on your {noun}",
        }},
        "results": {"name": key, "mention": mention, "details": told.details},
        "wording": told.wording,
    })  # fmt: skip
    heard = list(dict.fromkeys([*mention, *told.details]))
    kept_back = [column for column in others if column not in heard]
    draft.notes.append(
        f"The status of {len(rows):,} orders. Whoever knows a number can hear: {', '.join(heard)}."
        + (f" Never said: {', '.join(kept_back)}." if kept_back else "")
    )
    for column in (column for column, form in told.wording["format"].items() if form == "date"):
        if odd_day := next((row for row in rows if _UNCLEAR_DAY.fullmatch(row.cells.get(column, ""))), None):
            advice = (
                'will be read out as it is written, unless its format is set to "month first" or "day first"'
            )
            draft.notes.append(f"{odd_day.fault(column, advice)}.")


def _date_order(cells: Sequence[str]) -> str | None:
    """The format that a day past the twelfth proves. A wrong guess would tell callers another day."""
    found = [match for cell in cells if (match := SLASHED.fullmatch(cell))]
    orders = [
        name for name, day in (("day first", 1), ("month first", 2)) if any(int(m[day]) > 12 for m in found)
    ]
    return orders[0] if len(orders) == 1 else None


def _one_row_each(rows: Sequence[Row], key: str) -> list[Row]:
    """A shop's export has a row for each item of an order."""
    orders: dict[str, list[Row]] = {}
    for row in rows:
        orders.setdefault(row.cells[key].casefold(), []).append(row)
    return [
        replace(
            first,
            cells={column: _together([first, *more], column) for column in first.cells}
            | {key: first.cells[key]},
        )
        if more
        else first
        for first, *more in orders.values()
    ]


def _together(rows: Sequence[Row], column: str) -> str:
    cells = {
        column_key(cell): cell
        for row in rows
        if (cell := row.cells.get(column, "")).casefold() not in UNKNOWN
    }
    return " and ".join(cells.values())
