"""Orders for pickup or delivery, from a menu and its options."""

from collections.abc import Sequence
from dataclasses import replace

from voice_agent.building.draft import Copy, Draft
from voice_agent.building.sheets import Source, find
from voice_agent.errors import InputError
from voice_agent.slots.items.menu_files import CATEGORY

METHOD = {
    "values": ["delivery", "pickup"],
    "synonyms": {
        "delivery": ["deliver", "delivered", "bring it", "send it"],
        "pickup": [
            "pick up",
            "pick it up",
            "collection",
            "collect",
            "takeout",
            "carry out",
            "come and get it",
            "swing by",
        ],
    },
}
WHEN = [
    "I'd like to place an order",
    "can I order something",
    "I want to order for delivery",
    "an order for pickup",
]


def add_menu(draft: Draft, menus: Sequence[Source], options: Sequence[Source]) -> None:
    if not menus:
        raise InputError(f"{options[0].place}: options need a menu too, with the columns item and price")
    order = {"type": "items", "menu": "menu.csv"}
    draft.copies["menu.csv"] = _copy(menus, "item", by_sheet=len(menus) > 1)
    if options:
        draft.copies["options.csv"] = _copy(options, "option", by_sheet=False)
        order["options"] = "options.csv"
    slots = {
        "order": order,
        "method": METHOD,
        "address": {"type": "address", "only_if": {"method": "delivery"}},
    }
    if "diary" not in draft.spec:  # It has a name of its own to share.
        slots["name"] = {"type": "name"}
    task = {"when": WHEN, "slots": ["order", "method", "address", "name"], "offer": "to place an order"}
    draft.add({"slots": slots, "tasks": {"order": task}})
    draft.add({"wording": {"noted": {"order": "Thank you, your order is in."}}})
    draft.notes.append(
        f"Orders from a menu of {len(draft.copies['menu.csv'].rows):,} rows, for pickup or delivery. "
        "If you do not deliver, take method and address out of [slots] and [tasks.order]. "
        "If you charge for it, put fees.delivery = 3 or the like under [slots.method]."
    )


def _copy(sources: Sequence[Source], role: str, by_sheet: bool) -> Copy:
    """A sheet for each part of the menu gives its name to its items' category."""
    rows = []
    for source in sources:
        names = {source.column(role): role}
        if category := find([column for column in source.columns if column not in names], "|".join(CATEGORY)):
            names[category] = "category"
        names |= {c: c for c in source.columns if c not in names and c not in names.values()}
        titled = {"category": source.title} if by_sheet and not category else {}
        rows += [
            replace(
                row,
                cells={name: row.cells[c] for c, name in names.items()} | titled,
                columns={name: row.columns[c] for c, name in names.items()},
            )
            for row in source.rows
        ]
    return Copy(rows, {name: name for row in rows for name in row.cells})
