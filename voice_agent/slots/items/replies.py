"""What the menu says to a question: prices, what there is, and the order so far."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from voice_agent.acts import Act
from voice_agent.slots.items.basket import Basket, line_for
from voice_agent.slots.items.menu import Menu
from voice_agent.slots.items.order import OrderLine, to_value, total
from voice_agent.slots.items.wishes import Wish

MOST_LISTED = 8


def listing(names: Sequence[str], kind: str = "on_menu") -> list[Act]:
    some = Act(kind, values=tuple(names[:MOST_LISTED]))
    return [some, Act("more_on_menu")] if names[MOST_LISTED:] else [some]


def _so_far(menu: Menu, lines: Sequence[OrderLine]) -> list[Act]:
    amount = total(lines)
    return [] if amount is None else [Act("total_so_far", values=(menu.money(amount),))]


def about_order(menu: Menu, lines: Sequence[OrderLine], cues: Collection[str]) -> list[Act]:
    """For a question that names nothing on the menu."""
    if "recap" in cues or "price" in cues:
        if not lines:
            return [Act("nothing_ordered")]
        if "price" in cues and all(map(menu.lack, lines)):  # "How much are they?"
            return prices_of(menu, lines[:1]) or [Act("no_price")]
        settled = [line for line in lines if not menu.lack(line)]
        amount = _so_far(menu, settled) if settled else []
        return (
            [Act("so_far", values=(to_value(lines),)), *amount]
            if "recap" in cues
            else amount or [Act("no_price")]
        )
    if "sizes" in cues or "options" in cues:
        open_first = [*filter(menu.lack, lines), *lines[::-1]]
        return _details(menu, menu.candidates(open_first[0]) if lines else list(menu.items), cues)
    vague = next((line for line in lines if line.vague), None)
    if vague or len(menu.categories) < 2 or len(menu.items) <= MOST_LISTED:
        return listing(menu.candidates(vague) if vague else list(menu.items))
    return listing(list(menu.categories))


def about_wish(menu: Menu, wish: Wish, cues: Collection[str]) -> list[Act]:
    if not wish.item:
        options = [term.options[0] for term, _ in wish.options]
        if wish.verb == "stock" or wish.size:
            return listing(options) if wish.verb == "stock" and options else _prices(menu, wish)
        costs = {name: set(menu.options[name].prices.values()) for name in options}
        return [
            Act("surcharge", values=(name, menu.money(max(prices))))
            if any(prices)
            else Act("no_surcharge", values=(name,))
            for name, prices in costs.items()
        ]
    items = menu.candidates(line_for(wish.item))
    if wish.verb == "price":
        return _prices(menu, wish)
    if "contents" in cues and not items[1:]:
        described = menu.items[items[0]].description
        return [Act("described", values=(items[0], described)) if described else Act("not_described")]
    if "sizes" in cues or "options" in cues:
        return _details(menu, items, cues)
    return (
        listing(items)
        if items[1:]
        else [Act("in_stock", values=(items[0],)), *_prices(menu, wish, quiet=True)]
    )


def _details(menu: Menu, items: Sequence[str], cues: Collection[str]) -> list[Act]:
    if "sizes" in cues:
        sizes = list(dict.fromkeys(size for name in items for size in menu.items[name].sizes))
        return listing(sizes) if sizes[1:] else [Act("one_size", values=(items[0],))]
    options = [option for option in menu.options if menu.fits(option, items)]
    return listing(options) if options else [Act("no_options")]


def _prices(menu: Menu, wish: Wish, quiet: bool = False) -> list[Act]:
    """Of each size, if none was named."""
    basket = Basket(menu, ())
    basket.grant(replace(wish, verb="add"))
    acts = prices_of(menu, basket.finish())
    return [*basket.replies, *(acts or ([] if quiet else [Act("no_price")]))]


def prices_of(menu: Menu, lines: Sequence[OrderLine]) -> list[Act]:
    acts = []
    for line in lines:
        sizes = [line.size] if line.size else menu.sizes(line) or [""]
        each = [
            menu.priced(OrderLine(name, line.quantity or 1, size, line.options))
            for name in menu.candidates(line)
            for size in sizes
            if size in menu.items[name].prices
        ]
        known = [one for one in each if one.price is not None]
        amounts = sorted(one.price for one in known if one.price is not None)
        if line.vague and amounts:
            acts.append(Act("prices_from", values=(line.item, menu.money(amounts[0]))))
        else:
            acts += [
                Act("costs", values=(to_value([one]), menu.money(one.price or amounts[0]))) for one in known
            ]
    return acts
