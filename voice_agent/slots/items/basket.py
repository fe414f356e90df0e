"""Carries out wishes on an order, and notes what the caller has to be told."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from voice_agent.acts import Act
from voice_agent.slots.items.glossary import Term
from voice_agent.slots.items.menu import Menu
from voice_agent.slots.items.order import GAP, Amount, OrderLine
from voice_agent.slots.items.wishes import Wish

MOST_LINES, MOST_OF_ONE = 40, 200


class Basket:
    """The order during one utterance."""

    def __init__(
        self,
        menu: Menu,
        lines: Sequence[OrderLine],
        discussed: OrderLine | None = None,
        checking: bool = False,
    ) -> None:
        """While the agent is `checking` the order, to name one of its lines is not to order it twice."""
        self._checking = checking
        self._menu = menu
        self._discussed = discussed if discussed and discussed.item else None
        self._gap = discussed is not None and not discussed.item
        """What comes "instead" has a place already, and takes no other line's."""
        self._waiting = _as_wished(discussed) if discussed and self._gap else []
        """The options that the last utterance had no line for."""
        self._lines = _as_read_back(lines) if checking else list(lines)
        self._held = len(self._lines)
        """How many lines there were before this utterance."""
        self._focus: int | None = None
        """The line that this utterance last spoke of."""
        self._source: int | None = None
        """The line that it last took a part of: "one with ham, and one without"."""
        self._restated: set[int] = set()
        """The lines that a correction has counted anew: "no, three cokes and one lemonade"."""
        self._gone: set[int] = set()
        self._loose: list[tuple[Term, Amount]] = []
        """Options that no line can have yet."""
        self._elided: Wish | None = None
        """It waits for its item: "one large and one small coke"."""
        self.replies: list[Act] = []

    def finish(self) -> list[OrderLine]:
        if alone := tuple(term.options[0] for term, _ in self._unplaced):
            self.replies.append(Act("option_alone", values=alone))
        return [self._menu.priced(self._lines[place]) for place in self._places()]

    @property
    def _unplaced(self) -> list[tuple[Term, Amount]]:
        return self._loose + (self._elided.options if self._elided else [])

    @property
    def gap(self) -> OrderLine | None:
        """The place that this utterance leaves for the next to fill."""
        if not (self._unplaced or (self._gone and self._gap)):
            return None
        return replace(GAP, options=tuple((term.options[0], amount) for term, amount in self._unplaced))

    def grant(self, wish: Wish) -> None:
        if (wish.count or 0) > MOST_OF_ONE or (len(self._places()) >= MOST_LINES and wish.verb == "add"):
            self.replies.append(Act("too_many"))
        elif wish.verb == "remove":
            self._remove(wish)
        elif self._discussed and self._takes_up(wish, self._discussed):
            self._grant_discussed(wish, self._discussed)
        elif wish.item:
            self._grant_item(wish, wish.item)
        else:
            self._grant_itemless(wish)

    def _places(self, items: frozenset[str] | None = None) -> list[int]:
        """Of the lines that may be one of `items`."""
        places = [place for place in range(len(self._lines)) if place not in self._gone]
        return [p for p in places if items is None or not items.isdisjoint(self._items(p))]

    def _items(self, place: int) -> list[str]:
        return self._menu.candidates(self._lines[place])

    def _recent(self) -> list[int]:
        return sorted(self._places(), key=lambda place: (place != self._focus, -place))

    def _named(self, wish: Wish, item: Term) -> list[int]:
        """The lines that a wish speaks of, likeliest first. A size tells two of one item apart."""
        places = self._places(item.items)[::-1]
        picked = {(line.item, line.size, line.options) for line in item.lines}
        held = {place: self._lines[place] for place in places}
        places = [p for p, line in held.items() if (line.item, line.size, line.options) in picked] or places
        return (
            [place for place in places if self._lines[place].size == wish.size]
            if (wish.size and any(self._lines[place].size == wish.size for place in places))
            else places
        )

    def _remove(self, wish: Wish) -> None:
        places = self._named(wish, wish.item) if wish.item else self._recent()
        if wish.size and not wish.item:
            places = [place for place in places if self._lines[place].size == wish.size]
        self._gap = True
        if not places:
            if wish.item and len(self._lines) == self._held:
                self.replies.append(Act("not_in_order", values=(line_for(wish.item).item,)))
            return
        count = wish.count or (1 if "article" in wish.marks else 0)
        plural = wish.item and not count and not wish.size and (wish.item.value or "every" in wish.marks)
        for place in places if plural else places[:1]:
            line = self._lines[place]
            if 0 < count < line.quantity:
                self._lines[place] = replace(line, quantity=line.quantity - count)
            else:
                self._gone.add(place)
        self._focus = None

    def _grant_item(self, wish: Wish, item: Term) -> None:
        same = self._named(wish, item)
        adding = wish.marks & {"more", "also"}
        self._checking &= not adding or self._focus is not None
        if self._checking and same and same[0] < self._held and not wish.marks & {"more", "add"}:
            one = wish.count is None and "article" in wish.marks
            return self._change(same[0], replace(wish, count=1) if one else wish)
        if same and self._restates(wish, same[0]):
            return self._restate(same[0], wish)
        if (
            "more" in wish.marks
            and same
            and not wish.options
            and wish.size in ("", self._lines[same[0]].size)
        ):
            return self._add_to(same[0], wish)
        if same and wish.marks & {"the", "among", "every"} and not self._lines[same[0]].vague:
            for place in same if "every" in wish.marks else same[:1]:
                self._change(self._part(place, wish) if "among" in wish.marks else place, wish)
            return None
        further = wish.marks & {"more", "besides"} and "the" not in wish.marks
        if unfinished := [
            p for p in same[::-1] if self._answers(wish, p) and not (further and p < self._held)
        ]:
            return self._change(self._part(unfinished[0], wish), wish, item)
        if self._gap and self._focus is None and not (same and wish.verb != "add"):
            return self._fill_gap(wish, item)
        if wish.verb in ("amend", "change") and (wrong := self._corrected(wish, item, same)) is not None:
            return self._change(self._part(wrong, wish) if "among" in wish.marks else wrong, wish, item)
        if self._elided and wish.size:
            self._add(line_for(item), self._elided)
        self._elided = None
        return self._add(line_for(item), wish)

    def _restates(self, wish: Wish, place: int) -> bool:
        """Once a correction has begun to count the order's lines, the rest of its list does so too."""
        line = self._lines[place]
        if place >= self._held or place in self._restated or self._menu.lack(line):
            return False
        further = wish.marks & {"more", "add", "too", "among", "other"}
        if further or wish.options or wish.size not in ("", line.size):
            return False
        if self._restated:
            return bool(wish.count) or "article" in wish.marks
        return bool(wish.count) and wish.verb in ("amend", "change") and self._focus is None

    def _restate(self, place: int, wish: Wish) -> None:
        """The count is for all that are alike, though they were ordered at different times."""
        line = self._lines[place]
        for other in self._places():
            if other != place and len(_as_read_back([line, self._lines[other]])) == 1:
                self._gone.add(other)
        self._restated.add(place)
        self._change(place, replace(wish, count=wish.count or 1))

    def _fill_gap(self, wish: Wish, item: Term) -> None:
        """After "Which pad?" for a pad that is not on the menu, "a curry then" settles that line."""
        vague = [place for place in self._recent() if self._lines[place].vague and not self._gone]
        if vague and (wish.verb != "add" or "then" in wish.marks):
            return self._change(vague[0], wish, item)
        fitting = [each for each in self._waiting if self._fitting(each[0], list(item.items))]
        self._gap, self._waiting = False, []
        return self._add(line_for(item), replace(wish, options=fitting + wish.options))

    def _takes_up(self, wish: Wish, line: OrderLine) -> bool:
        """Whether the wish is for what was just asked about: "I'll take that", "two, please"."""
        if wish.item:
            return False
        if "that" in wish.marks:
            return not self._places(frozenset([line.item]))
        if self._focus is not None:
            return wish.marks >= {"among", "besides"} and not (wish.options or wish.size)
        counted = wish.count is not None or wish.marks & {"article", "more"}
        return bool(wish.verb == "add" and (counted or wish.size)) or (
            wish.verb == "change" and wish.marks >= {"among", "want"}
        )

    def _grant_discussed(self, wish: Wish, line: OrderLine) -> None:
        item = Term("item", value=line.item, items=frozenset(self._menu.candidates(line)))
        if wish.count is None and line.quantity > 1 and "that" in wish.marks:
            wish = replace(wish, count=line.quantity)
        wish = replace(wish, size=wish.size or line.size, options=_as_wished(line) + wish.options)
        if wish.verb == "change" and not self._gap and (old := self._corrected(wish, item, [])) is not None:
            self._change(old, wish, item)
        else:
            self._add(line_for(item), wish)
        self._discussed = None

    def _answers(self, wish: Wish, place: int) -> bool:
        """Whether the wish gives what a line lacks, and so is no line of its own."""
        line = self._lines[place]
        if line.vague:
            return wish.item is not None and len(wish.item.items & set(self._items(place))) < len(
                self._items(place)
            )
        return place < self._held and self._menu.lack(line) is not None

    def _corrected(self, wish: Wish, item: Term, same: list[int]) -> int | None:
        if wish.verb == "change" and self._focus is not None:
            return self._focus
        if wish.verb == "change" and "the" in wish.marks and not self._places():
            return None
        groups = {group for name in item.items for group in self._menu.items[name].categories}
        alike = [
            place
            for place in self._recent()
            if any(not groups.isdisjoint(self._menu.items[name].categories) for name in self._items(place))
        ]
        others = self._recent() if wish.verb == "change" or not groups else []
        return next(iter([*same, *alike, *others]), None)

    def _grant_itemless(self, wish: Wish) -> None:
        recent = self._recent()
        counted = wish.count is not None or bool(wish.marks & {"article", "more"})
        if "that" in wish.marks and not (counted or wish.size or wish.options):
            if not recent:
                self.replies.append(Act("unclear_item"))
            return None
        if "every" in wish.marks:
            fresh = [place for place in recent if place >= self._held]
            for place in [p for p in fresh or recent if self._suits(wish, p)] or recent[:1]:
                self._change(place, wish)
            return None
        lacking = "size" if wish.size else "quantity"
        asked = [p for p in self._places() if p < self._held and self._menu.lack(self._lines[p]) == lacking]
        suited = [place for place in recent if self._suits(wish, place)]
        if (
            asked
            and not (wish.verb == "change" and self._focus is not None)
            and (wish.size or not wish.options)
        ):
            return self._change(self._part(asked[0], wish), wish)
        if not suited:
            return (
                self._add_implied(wish)
                if counted or wish.size or not recent
                else self._change(recent[0], wish)
            )
        place = self._source if self._source in suited and counted else suited[0]
        line = self._lines[place]
        if "more" in wish.marks:
            if wish.size or wish.options:
                return self._add(replace(line, options=()), wish)
            return self._add_to(place, wish)
        if not (wish.size or wish.options):
            choosing = "among" in wish.marks and wish.verb == "change"  # "Make one of them a latte."
            return self._change(self._part(place, wish) if choosing else place, wish)
        resized = wish.size and line.size not in ("", wish.size) and "among" not in wish.marks
        if wish.verb != "add" or not (counted or (resized and place >= self._held)):
            return self._change(
                self._part(place, wish) if "among" in wish.marks or wish.count == 1 else place, wish
            )
        if not resized and (place == self._source or 0 < (wish.count or 0) < line.quantity):
            return self._change(self._part(place, wish), wish)
        described = wish.options and self._focus is not None and (line.options or line.size)
        separate = "also" in wish.marks or described or (resized and self._focus is not None)
        if separate and "among" not in wish.marks and (wish.count or resized or wish.options):
            return self._add(OrderLine(line.item, vague=line.vague), wish)
        return self._change(place, wish)

    def _suits(self, wish: Wish, place: int) -> bool:
        items = self._items(place)
        if wish.size and wish.size not in self._menu.sizes(self._lines[place]):
            return False
        return not wish.options or any(self._fitting(term, items) for term, _ in wish.options)

    def _fitting(self, term: Term, items: Sequence[str]) -> str | None:
        return next((option for option in term.options if self._menu.fits(option, items)), None)

    def _add_implied(self, wish: Wish) -> None:
        """ "A large with ham" is a pizza, if nothing else comes with ham."""
        wanted = [term for term, _ in wish.options]
        items = [
            name for name in self._menu.items if wanted and all(self._fitting(t, [name]) for t in wanted)
        ]
        groups = [group for group, members in self._menu.categories.items() if members == items]
        if wish.count is None and not wish.size and "article" not in wish.marks:
            self._loose += wish.options
        elif len(items) == 1 or groups:
            self._add(OrderLine(groups[0], vague=True) if items[1:] else OrderLine(items[0]), wish)
        elif wish.size and self._places():
            self._change(self._recent()[0], wish)
        elif wish.size:
            self._elided = wish
        else:
            self._loose += wish.options

    def _part(self, place: int, wish: Wish) -> int:
        """The line itself, or a new one for as many of it as the wish counts."""
        line = self._lines[place]
        count = wish.count or (1 if line.vague and "article" in wish.marks else 0)
        if not 0 < count < line.quantity:
            return place
        self._lines[place] = replace(line, quantity=line.quantity - count)
        self._lines.append(replace(line, quantity=count))
        self._source = place
        return len(self._lines) - 1

    def _add(self, line: OrderLine, wish: Wish) -> None:
        self._lines.append(replace(line, quantity=1))
        wish.options, self._loose = self._loose + wish.options, []
        self._source = None
        self._change(len(self._lines) - 1, wish)

    def _add_to(self, place: int, wish: Wish) -> None:
        count = self._lines[place].quantity + (wish.count or 1)
        if count > MOST_OF_ONE:
            self.replies.append(Act("too_many"))
        else:
            self._change(place, Wish(count=count))

    def _change(self, place: int, wish: Wish, item: Term | None = None) -> None:
        old = line = self._lines[place]
        if item:
            narrowed = item.items & set(self._items(place))
            named = line_for(item)
            if named.vague and narrowed and (old.vague or "other" not in wish.marks):
                named = line_for(replace(item, items=narrowed, value=f"{item.value} {old.item}"))
            elif named.vague and not narrowed and len(akin := item.items & self._akin(place)) == 1:
                named = OrderLine(min(akin))  # For a chicken biryani, "lamb" is the lamb biryani.
            line = OrderLine(named.item, old.quantity, vague=named.vague)
        self._lines[place] = line = replace(line, quantity=old.quantity if wish.count is None else wish.count)
        sizes = self._menu.sizes(line)
        if wish.size and wish.size not in sizes:
            self.replies.append(
                Act("no_such_size" if sizes[1:] else "one_size", values=(line.item, wish.size))
            )
        size = next((size for size in (wish.size, old.size) if size in sizes), "")
        self._lines[place], self._focus = replace(line, size=size), place
        for term, amount in _as_wished(old) if item else []:
            self._give([place], term, amount)
        for term, amount in wish.options:
            self._give(self._recent(), term, amount)

    def _akin(self, place: int) -> set[str]:
        """The other items of a line's categories."""
        own = self._items(place)
        groups = {group for name in own for group in self._menu.items[name].categories}
        return {name for group in groups for name in self._menu.categories[group]}.difference(own)

    def _give(self, places: list[int], term: Term, amount: Amount) -> None:
        """To the first of the lines that can have it: in "a burger and a coke, no onions", the burger."""
        for place in places:
            kinds = [option for option in term.options if self._menu.fits(option, self._items(place))]
            had = [option for option, _ in self._lines[place].options if option in kinds]
            if term.value and kinds[1:] and not had:  # Only a word that several options share.
                self.replies.append(Act("option_kinds", values=tuple(kinds), subject=term.value))
                return
            if kinds:
                self._lines[place] = self._lines[place].given((had or kinds)[0], amount)
                return
        if amount != "without":
            self.replies.append(Act("not_an_option", values=(self._lines[places[0]].item, term.options[0])))


def _as_wished(line: OrderLine) -> list[tuple[Term, Amount]]:
    return [(Term("option", options=(option,)), amount) for option, amount in line.options]


def _as_read_back(lines: Sequence[OrderLine]) -> list[OrderLine]:
    """Three cokes and three more are heard as six, so a new count is for all of them."""
    counts: Counter[OrderLine] = Counter()
    for line in lines:
        counts[replace(line, quantity=1, price=None)] += line.quantity
    return [replace(line, quantity=count) for line, count in counts.items()]


def line_for(item: Term) -> OrderLine:
    return OrderLine(item.value, vague=True) if len(item.items) > 1 else OrderLine(next(iter(item.items)))
