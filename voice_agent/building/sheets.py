"""What each of an owner's sheets holds, going by its columns and its name."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from voice_agent.agent import rota
from voice_agent.agent.privacy import is_key
from voice_agent.errors import InputError
from voice_agent.slots.items import menu_files
from voice_agent.tables import Row, column_key, read_sheets

Shape = Mapping[str, str]
"""By the name that the agent knows a column under, a pattern for what owners call it, likeliest first."""

QUESTION = r"(\w+_)?questions?(_\w+)?|q|faqs?|query|enquiry|inquiry|(\w+_)?asks?(_\w+)?"
TOPIC = "topic|subject|title|about|category"
ANSWER = r"(\w+_)?answers?(_\w+)?|a|response|reply|(\w+_)?say|information|info"
MINUTES = (
    "|".join(rota.COLUMNS["minutes"]) + r"|(\w+_)?(duration|length|mins|minutes)(_\w+)?|how_long|time_\w+"
)
SERVICE = r"(service|treatment|procedure|appointment|visit|session)s?(_name|_type)?"
PERSON = (
    r"(staff|person|employee|dentist|doctor|provider|practitioner|clinician|stylist|therapist|barber|"
    r"technician|team)s?(_member|_name)?"
)
_WORKING = r"(\w+_)?(hours|days)(_\w+)?|works|availability|schedule|start|mon|monday|tue|tues|tuesday"
_PRICE = r"(\w+_)?(price|cost)s?(_\w+)?|small|medium|regular|large|sizes?"
ORDER_KEY = (
    r"(order|job|repair|ticket|booking|parcel|shipment|case|claim|invoice|po)(_?(id|no|nr|num|number|code|ref|reference))?|"
    r"ref(erence)?(_no|_number)?|id|number|tracking(_no|_number|_id|_code)?|name"
)
STATUS = r"(order_|delivery_|shipping_|fulfil+ment_|current_)?(status|state|stage|progress)|(\w+_)status"
_BOUGHT = r"(order|customer|client|tracking|shipping|delivery|e_?mail|phone)\w*"
DAY = "days?|weekday|day_of_(the_)?week"
OPENS = r"(\w+_)?hours|open\w*|from|start|times?"

SHAPES: dict[str, list[Shape]] = {
    "answers": [{"question": f"{QUESTION}|{TOPIC}|keywords?", "answer": ANSWER}],
    "orders": [{"key": ORDER_KEY, "status": STATUS}],
    "services": [
        {"service": f"{SERVICE}|name|type|description", "minutes": MINUTES},
        {"service": SERVICE, "": _PRICE},
    ],
    "staff": [
        {"name": f"name|full_name|{PERSON}|who", "": f"{_WORKING}|services|does"},
        {"name": PERSON},
        {"name": "name|full_name|last_name|lastname|surname|family_name", "": "extension|extn?|direct_line"},
    ],
    "hours": [{"day": DAY, "": OPENS}],
    "options": [{"option": "(option|topping|extra|modifier|add_?on)s?(_name)?"}],
    "menu": [
        {"item": "|".join([*menu_files.ITEM, "items|dishes|food|pizza"]), "": _PRICE},
        {"item": "item|menu_item|dish|drink"},
    ],
}
"""The columns that make a sheet one of each kind. The first kind that fits is taken."""
NAMED = {
    "answers": r"faqs?|questions|answers|q_?(and_)?a",
    "orders": "orders",
    "services": "services|treatments",
    "staff": "staff|team|rota|dentists|doctors|stylists",
    "hours": "hours",
    "options": "options|toppings|extras|modifiers|add_?ons",
    "menu": "menu",
}
"""What the sheets or files of each kind are called."""
NEEDS = (
    "question and answer; service and minutes; name and hours (staff); day and hours; item and price; "
    "option and price; or order number and status"
)


@dataclass(frozen=True)
class Source:
    """One sheet."""

    kind: str
    place: str
    rows: list[Row]

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0].cells)

    @property
    def title(self) -> str:
        return _title(self.place)

    def column(self, role: str) -> str:
        """The one that plays this part. What names a row, and an answer, may go by their places instead."""
        shapes = SHAPES[self.kind]
        fitting = (find(self.columns, shape[role]) for shape in shapes if role in shape)
        if found := next(filter(None, fitting), ""):
            return found
        place = list(shapes[0]).index(role)
        if place < len(self.columns) and (place == 0 or role == "answer"):
            return self.columns[place]
        raise InputError(f"{self.place}: no column named {role} (found: {', '.join(self.columns)})")


def find(columns: Collection[str], names: str) -> str:
    """The column that fits the earliest of a pattern's alternatives."""
    alternatives = re.findall(r"(?:[^|()]|\((?:[^()]|\([^()]*\))*\))+", names)
    return next((c for name in alternatives for c in columns if re.fullmatch(name, c)), "")


def read_sources(paths: Sequence[Path], kinds: Sequence[str]) -> tuple[list[Source], list[str]]:
    """The sheets that are of some kind, and the places of the others."""
    if unknown := [kind for kind in kinds if kind not in (*SHAPES, "auto")]:
        raise InputError(f"--kind: {unknown[0]} is not a kind; there are {', '.join(SHAPES)} and auto")
    if kinds and len(kinds) != len(paths):
        raise InputError(
            "--kind: give one for each --from, in the same order; auto leaves one to be worked out"
        )
    sources, passed = [], []
    for path, stated in zip(paths, kinds or ["auto"] * len(paths), strict=True):
        sheets = _sheets(path, stated)
        found = [
            Source(_kind(place, list(rows[0].cells)) if stated == "auto" else stated, place, rows)
            for place, rows in sheets.items()
            if rows
        ]
        found = [source for source in found if stated != "auto" or _borne_out(source)]
        if not found and [] in sheets.values():
            raise InputError(f"{path}: has no rows under its header")
        if not found:
            raise InputError(
                f"{path}: cannot tell what it holds. Its columns should be {NEEDS}. "
                "Or say what it is with --kind, or name the columns to search it by with --slots"
            )
        sources += found
        passed += [place for place in sheets if place not in {source.place for source in found}]
    return sources, passed


def _sheets(path: Path, stated: str) -> dict[str, list[Row] | None]:
    if stated == "auto":
        return read_sheets(path, lambda place, header: bool(_kind(place, header)))
    sheets = read_sheets(path, lambda place, header: _fits(stated, header))
    return sheets if any(sheets.values()) else read_sheets(path, lambda place, header: True)


def _kind(place: str, header: list[str]) -> str:
    """A sheet's name settles what its columns leave open, as between a menu and its toppings."""
    title = column_key(_title(place))
    named = [kind for kind, names in NAMED.items() if re.search(rf"(^|_)({names})($|_)", title)]
    fitting = [kind for kind in SHAPES if _fits(kind, header)]
    if "options" in named and "menu" in fitting:
        return "options"
    if "menu" in named and "menu" in fitting and not find(header, SERVICE):  # It may give cooking times.
        return "menu"
    if "menu" in fitting and "options" in fitting:  # A menu may list each item's toppings.
        first = next(filter(None, header))
        fitting.remove("menu" if find([first], SHAPES["options"][0]["option"]) else "options")
    if "menu" in fitting and "orders" in fitting and "orders" not in named and not find(header, _BOUGHT):
        fitting.remove("orders")  # A menu may have an id, and a status such as sold out.
    if "staff" in named and not fitting and find(header, "name|full_name"):
        return "staff"
    if "orders" in named and find(header, ORDER_KEY.removesuffix("|name")):
        return "orders"
    return next((kind for kind in (*named, *fitting) if kind in fitting), "")


def _fits(kind: str, header: Collection[str]) -> bool:
    return any(all(find(header, names) for names in shape.values()) for shape in SHAPES[kind])


def _borne_out(source: Source) -> bool:
    """A list of names with a status is no list of orders."""
    if source.kind != "orders":
        return True
    key = source.column("key")
    return is_key("order", [row.cells[key] for row in source.rows if row.cells[key]])


def _title(place: str) -> str:
    file, _, sheet = place.partition(", sheet ")
    return sheet or Path(file).stem
