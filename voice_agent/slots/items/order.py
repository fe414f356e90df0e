"""An order's lines, the string that a slot holds for them, and the list that the outside world gets."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, TypeAlias, get_args

Amount: TypeAlias = Literal["with", "extra", "light", "without"]
AMOUNTS: tuple[Amount, ...] = get_args(Amount)
HEAT = re.compile(
    r"(?:(?:very|extra|medium|thai|indian|no|not)[ -])?(?:mild|medium|spicy|spice|hot)", re.IGNORECASE
)
"""The options of which a line has only one."""


@dataclass(frozen=True, slots=True)
class OrderLine:
    item: str
    quantity: int = 1
    """0 until the caller has said how many "a few" is."""
    size: str = ""
    options: tuple[tuple[str, Amount], ...] = ()
    price: Decimal | None = None
    """Of the whole line, once it lacks nothing."""
    vague: bool = False
    """`item` is the caller's words, which fit several items."""

    def named(self, amount: Amount) -> list[str]:
        return [option for option, its in self.options if its == amount]

    def has(self, options: Collection[str]) -> bool:
        """Any of them."""
        return any(option in options and amount != "without" for option, amount in self.options)

    def given(self, option: str, amount: Amount) -> "OrderLine":
        """To go without what was only added is to take it off again. A new heat replaces the old."""
        options = dict(self.options)
        heats = [
            name for name in options if name != option and HEAT.fullmatch(name) and HEAT.fullmatch(option)
        ]
        if amount == "without" and self.has(heats):
            return self  # "Mild instead of hot."
        if amount in ("with", "extra"):
            options = {name: its for name, its in options.items() if name not in heats}
        if options.pop(option, None) not in ("with", "extra") or amount != "without":
            options[option] = amount
        return replace(self, options=tuple(sorted(options.items())))


GAP = OrderLine("")
"""A place that waits for an item: one was taken off or not found, or options came without one."""


def total(lines: Iterable[OrderLine]) -> Decimal | None:
    prices = [line.price for line in lines]
    return None if None in prices else sum(filter(None, prices), Decimal(0))


def to_value(lines: Iterable[OrderLine]) -> str:
    """The same lines always give the same string."""
    records = [_record(line) | ({"vague": True} if line.vague else {}) for line in lines]
    return json.dumps(records, ensure_ascii=False, default=str)


@lru_cache(256)
def from_value(value: str) -> tuple[OrderLine, ...]:
    """Also reads what `to_records` gives, as JSON. Raises ValueError for anything else."""
    try:
        return tuple(map(_line, json.loads(value or "[]", parse_float=Decimal)))
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError):
        raise ValueError('is not a list of lines such as [{"item": "tea", "quantity": 2}]') from None


def to_records(lines: Sequence[OrderLine]) -> list[dict[str, Any]]:
    """For `belief`, `query`, hooks and the store. A line whose item is still open is not yet part of it."""
    records = [_record(line) for line in lines if not line.vague]
    return [record | ({"price": float(record["price"])} if "price" in record else {}) for record in records]


def _record(line: OrderLine) -> dict[str, Any]:
    record: dict[str, Any] = {"item": line.item, "quantity": line.quantity, "size": line.size}
    record |= {amount: line.named(amount) for amount in AMOUNTS}
    filled = {key: value for key, value in record.items() if value or key == "item"}
    return filled if line.price is None else filled | {"price": line.price}


def _line(record: dict[str, Any]) -> OrderLine:
    options = sorted((str(option), amount) for amount in AMOUNTS for option in record.get(amount, ()))
    price = Decimal(record["price"]) if "price" in record else None
    quantity, size = int(record.get("quantity", 0)), str(record.get("size", ""))
    return OrderLine(str(record["item"]), quantity, size, tuple(options), price, bool(record.get("vague")))
