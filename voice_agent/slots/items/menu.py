"""What can be ordered, and what it costs."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Literal

from voice_agent.grammar.words import split
from voice_agent.slots.items.order import OrderLine

_SPELLINGS = {"n": "and", "barbecue": "bbq", "barbeque": "bbq", "iced": "ice", "vegetarian": "veggie"}


@lru_cache(20_000)
def root(word: str) -> str:
    """The same for a word and its plural, however the plural is spelled."""
    word = _SPELLINGS.get(word, word).replace("'", "")
    word = re.sub(r"(?<=\w\w[^s])s$", "", word)
    return re.sub(r"(?<=\w\w\w)e$", "", re.sub(r"(?<=\w\w)(ie|y)$", "i", word))


def roots(text: str) -> tuple[str, ...]:
    return tuple(map(root, split(text)))


@dataclass(slots=True)
class Item:
    name: str
    categories: tuple[str, ...] = ()
    prices: dict[str, Decimal | None] = field(default_factory=dict)
    """By size. An item that has no sizes has its price under the empty one."""
    synonyms: tuple[str, ...] = ()
    description: str = ""

    @property
    def sizes(self) -> tuple[str, ...]:
        return tuple(filter(None, self.prices))

    @property
    def pieces(self) -> str:
        """How many one order holds, if that is its only size: the 4 of `Spring Rolls (4 pcs)`."""
        found = re.fullmatch(r"(\d+) piece", " ".join(self.sizes))
        return found[1] if found else ""


@dataclass(slots=True)
class Option:
    name: str
    prices: dict[tuple[str, ...], Decimal] = field(default_factory=dict)
    """By the `roots` of each category or item that it goes with. The empty one stands for all."""
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Menu:
    items: Mapping[str, Item]
    options: Mapping[str, Option] = field(default_factory=dict)
    size_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each size, and what else the menu calls it."""
    currency: str = "$"

    @cached_property
    def categories(self) -> dict[str, list[str]]:
        members = defaultdict(list)
        for item in self.items.values():
            for category in item.categories:
                members[category].append(item.name)
        return dict(members)

    @cached_property
    def owners(self) -> dict[str, frozenset[str]]:
        """The items that have a word, by its root, in their name, synonyms or category."""
        found = defaultdict(set)
        for item in self.items.values():
            for word in roots(" ".join((item.name, *item.synonyms, *item.categories))):
                found[word].add(item.name)
        return {word: frozenset(names) for word, names in found.items()}

    def holding(self, words: Iterable[str]) -> frozenset[str]:
        """The items that have all of these words."""
        return frozenset.intersection(*(self.owners.get(root(word), frozenset()) for word in words))

    def candidates(self, line: OrderLine) -> list[str]:
        """The items that a line may be, in the menu's order."""
        if not line.vague:
            return [line.item]
        return sorted(self.holding(split(line.item)), key=self._places.__getitem__)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.items)}

    @cached_property
    def _groups(self) -> dict[str, tuple[tuple[str, ...], ...]]:
        """What an option may name to go with each item, the narrowest first."""
        return {name: (roots(name), *map(roots, item.categories), ()) for name, item in self.items.items()}

    def surcharge(self, option: str, item: str) -> Decimal | None:
        """None if the option does not go with the item."""
        prices = self.options[option].prices
        return next((prices[group] for group in self._groups[item] if group in prices), None)

    def fits(self, option: str, items: Iterable[str]) -> bool:
        return any(self.surcharge(option, item) is not None for item in items)

    def sizes(self, line: OrderLine) -> list[str]:
        return list(dict.fromkeys(size for name in self.candidates(line) for size in self.items[name].sizes))

    def lack(self, line: OrderLine) -> Literal["item", "size", "quantity"] | None:
        if line.vague:
            return "item"
        if not line.size and len(self.items[line.item].prices) > 1:
            return "size"
        return None if line.quantity else "quantity"

    def priced(self, line: OrderLine) -> OrderLine:
        """What is added or extra is charged for, once for each of the quantity."""
        if self.lack(line):
            return replace(line, price=None)
        prices = self.items[line.item].prices
        each = prices[line.size] if line.size else next(iter(prices.values()))
        if each is None:
            return replace(line, price=None)
        for option in line.named("with") + line.named("extra"):
            each += self.surcharge(option, line.item) or 0
        return replace(line, price=(line.quantity * each).quantize(Decimal("0.01")))

    def cheapest(self, item: str) -> float:
        """Infinite if it has no price."""
        return min(map(float, filter(None, self.items[item].prices.values())), default=math.inf)

    def money(self, amount: Decimal) -> str:
        return f"{self.currency}{amount:.2f}"

    def offers(self, line: OrderLine) -> bool:
        """Whether a line that came from outside is one that could have been ordered."""
        if line.vague or line.item not in self.items or line.size not in ("", *self.sizes(line)):
            return False
        return all(option in self.options and self.fits(option, [line.item]) for option, _ in line.options)
