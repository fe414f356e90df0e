"""A menu and its options, read from tables as people keep them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from voice_agent.errors import InputError
from voice_agent.grammar.words import split
from voice_agent.slots.items import sizes
from voice_agent.slots.items.menu import Item, Menu, Option, roots
from voice_agent.slots.money import CURRENCY_NAMES
from voice_agent.tables import UNKNOWN, Row, read_number, read_table, refuse_errors

MOST_ROWS = 20_000
ITEM = ("item", "menu_item", "item_name", "name", "product", "product_name", "dish", "drink")
OPTION = ("option", "options", "topping", "extra", "modifier", "add_on", "name", "item")
CATEGORY = ("category", "categories", "section", "group", "type", "course", "applies_to")
SIZE = ("size", "sizes", "portion")
SYNONYMS = ("also_called", "synonyms", "aliases", "other_names", "aka")
DESCRIPTION = ("description", "ingredients")
_ABOUT_PRICE = {"price", "prices", "cost", "each", "unit", *CURRENCY_NAMES}
_BRACKETS = re.compile(r"(.+?) ?[(\[](.+)[)\]]")
_SIZE_LAST = re.compile(r"(.+?)(?: [-\N{EN DASH}] |, | )(extra large|\S+)", re.IGNORECASE)
_SIZE_FIRST = re.compile(r"(extra large|small|medium|regular|large) (.+)", re.IGNORECASE)


class _Entry(NamedTuple):
    """One item in one size."""

    row: Row
    name: str
    categories: tuple[str, ...]
    size: str
    price: Decimal | None


def read_menu(path: Path, options: Path | None = None, currency: str = "$") -> Menu:
    """`currency` holds if neither a price nor its column shows one."""
    rows = _read(path, ITEM)
    column = _column(rows, ITEM)
    entries = _told_apart(_sized(list(_entries(rows, column))))
    items: dict[str, Item] = {}
    size_names: dict[str, tuple[str, ...]] = {}
    spellings: dict[tuple[str, ...], str] = {}

    def usual(text: str) -> str:
        return spellings.setdefault(split(text), text)

    for row, name, categories, written, price in entries:
        item = items.setdefault(usual(name), Item(usual(name)))
        item.categories = tuple(dict.fromkeys([*item.categories, *categories]))
        item.synonyms = tuple(dict.fromkeys([*item.synonyms, *_values(row, _column(rows, SYNONYMS))]))
        item.description = item.description or row.cells.get(_column(rows, DESCRIPTION), "")
        size, *others = sizes.names(written) or ("",)
        if size := size and usual(size):
            size_names[size] = tuple(dict.fromkeys([*size_names.get(size, ()), *others]))
        if item.prices.setdefault(size, price) != price:
            raise row.fault(column, "is on the menu twice, with different prices")
        if "" in item.prices and item.sizes:
            raise row.fault(column, "has a size in one row and none in another")
    if not items:
        raise InputError(f"{path}: has no items under its header")
    shown = " ".join(f"{name} {row.cells[name]}" for row in rows[:20] for name in _price_columns(rows))
    sign = re.search("|".join(["[$£€]", *CURRENCY_NAMES]), shown)
    currency = CURRENCY_NAMES.get(sign[0], sign[0]) if sign else currency
    return Menu(items, _options(options, items) if options else {}, size_names, currency)


def _read(path: Path, naming: Sequence[str]) -> list[Row]:
    rows = read_table(path, *([name] for name in naming), most_rows=MOST_ROWS)
    refuse_errors(rows, [_column(rows, names) for names in (naming, CATEGORY, SIZE, SYNONYMS, DESCRIPTION)])
    return rows


def _column(rows: Sequence[Row], names: Sequence[str]) -> str:
    return next((name for name in names if rows and name in rows[0].cells), "")


def _values(row: Row, column: str, separators: str = "[;,]") -> tuple[str, ...]:
    parts = (part.strip() for part in re.split(separators, row.cells.get(column, "")))
    return tuple(part for part in parts if part.casefold() not in UNKNOWN)


def _price_columns(rows: Sequence[Row]) -> dict[str, str]:
    """Each with the size that it is for, if any: `Price`, `Small`, `Large price ($)`, `12"`."""
    found = {}
    for name in rows[0].cells if rows else ():
        words = " ".join(word for word in name.split("_") if word not in _ABOUT_PRICE)
        size = re.sub(r"\b(\d+)$", r"\1 inch", words)  # A header's punctuation has been dropped.
        if not size or sizes.is_size(size):
            found[name] = size
    # Beside a price, a cost is what the owner pays.
    plain = sorted((name for name in found if not found[name]), key=lambda name: "cost" in name)
    return {name: size for name, size in found.items() if name not in plain[1:]}


def _prices(row: Row, column: str) -> list[Decimal]:
    cell = row.cells[column]
    if cell.casefold() in UNKNOWN and not cell.startswith("#"):
        return []
    try:
        parts = re.split("[;/]", re.sub("free|included|no charge", "0", cell.casefold()))
        prices = [Decimal(str(read_number(re.sub(r"usd|gbp|eur|^\+", "", part)))) for part in parts]
    except ValueError:
        raise row.fault(column, "is not a price such as 4.50") from None
    if any(not 0 <= price < 10**6 or price != round(price, 2) for price in prices):
        raise row.fault(column, "is not a price such as 4.50")
    return prices


def _entries(rows: list[Row], column: str) -> Iterator[_Entry]:
    price_columns, grouping, sizing = _price_columns(rows), _column(rows, CATEGORY), _column(rows, SIZE)
    bare = [bool(price_columns) and sum(map(bool, row.cells.values())) == 1 for row in rows]
    headed = any(bare[:1]) and not all(bare)
    groups = [row.cells.get(grouping, "") for row in rows]
    # Where no category is ever written twice running, each is meant for the rows below it too.
    carried = headed or not any(one and one == other for one, other in pairwise(groups))
    name, categories = "", tuple[str, ...]()
    for row, alone, group in zip(rows, bare, groups, strict=True):
        if group or not carried:
            categories = _values(row, grouping, ";")
        if alone and (headed or group):
            name, categories = "", categories if group else (row.cells[column].rstrip(":").capitalize(),)
            continue
        name = row.cells[column] or (name if row.cells.get(sizing) else "")
        if not split(name):
            raise row.fault(column, "names no item")
        listed = _values(row, sizing, r"[;/]|,(?!\d)") or ("",)
        found: list[tuple[str, Decimal | None]] = []
        for price_column, size in price_columns.items():
            prices, its = _prices(row, price_column), (size,) if size else listed
            if len(prices) not in (0, 1, len(its)):
                raise row.fault(price_column, "needs one price, or one for each size")
            found += zip(its, prices * len(its), strict=False)
        for size, price in found or [(size, None) for size in listed]:
            yield _Entry(row, name, categories, size, price)


def _sized(entries: list[_Entry]) -> list[_Entry]:
    """Takes the size out of `Latte (Small)`, and out of `Small Latte` if there is a latte of another size."""
    parted = [(entry.name, entry.size) if entry.size else _parted(entry.name) for entry in entries]
    uses = Counter(name.casefold() for name, _ in parted)
    return [
        entry._replace(name=name, size=size) if uses[name.casefold()] > 1 or entry.name[-1] in ")]" else entry
        for entry, (name, size) in zip(entries, parted, strict=True)
    ]


def _parted(name: str) -> tuple[str, str]:
    if (found := _BRACKETS.fullmatch(name)) and sizes.is_size(found[2]):
        return found[1], found[2]
    if found := _SIZE_FIRST.fullmatch(name):
        return found[2], found[1]
    found = _SIZE_LAST.fullmatch(name)
    # `Burrito Bowl` is no size of burrito.
    if found and sizes.is_size(found[2]) and not re.fullmatch(r".*\w (bowl|cup|slice)", name, re.IGNORECASE):
        return found[1], found[2]
    return name, ""


def _told_apart(entries: list[_Entry]) -> list[_Entry]:
    """`Chicken` under both Burritos and Tacos is two items, each with its category in its name."""
    groups = defaultdict(set)
    for entry in entries:
        groups[entry.name.casefold()].add(tuple(map(roots, entry.categories)))
    return [
        entry._replace(name=f"{entry.name} {re.sub('(?<=[cs]h)es$|(?<!s)s$', '', entry.categories[0])}")
        if entry.categories and len(groups[entry.name.casefold()] - {()}) > 1
        else entry
        for entry in entries
    ]


def _options(path: Path, items: dict[str, Item]) -> dict[str, Option]:
    rows = _read(path, OPTION)
    column, grouping = _column(rows, OPTION), _column(rows, CATEGORY)
    price_columns = _price_columns(rows)
    if by_size := [name for name, size in price_columns.items() if size]:
        raise InputError(f"{path}: {by_size[0]}: an option has one price for all sizes, in the column price")
    known = {roots(name) for item in items.values() for name in (item.name, *item.categories)}
    options: dict[tuple[str, ...], Option] = {}
    for row in rows:
        if not split(name := row.cells[column]):
            raise row.fault(column, "names no option")
        option = options.setdefault(split(name), Option(name))
        option.synonyms += _values(row, _column(rows, SYNONYMS))
        price, *others = [price for name in price_columns for price in _prices(row, name)] or [Decimal(0)]
        if others:
            raise row.fault(next(iter(price_columns)), "needs one price")
        groups = [roots(group) for group in _values(row, grouping) if group.casefold() not in ("all", "any")]
        if groups and known.isdisjoint(groups):
            raise row.fault(grouping, "is no category or item of the menu")
        for group in groups or [()]:
            if option.prices.setdefault(group, price) != price:
                raise row.fault(column, "is listed twice, with different prices")
    return {option.name: option for option in options.values()}
