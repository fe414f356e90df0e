"""Sentence plans for the lines of an order, which a person groups by what they share."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from voice_agent.acts import Act
from voice_agent.errors import InputError
from voice_agent.generation import questions
from voice_agent.generation.draw import Draw
from voice_agent.generation.operations import in_turn
from voice_agent.generation.syntax import Passage, PlanTree
from voice_agent.generation.textplan import SupportedAct
from voice_agent.generation.words import indefinite, is_plural, listed, plural
from voice_agent.grammar.numbers import cardinal
from voice_agent.slots.items.order import OrderLine, from_value

_NOTE = re.compile(r"(.+?) ?\((?:(\d+)(?: ?(?:pcs?|pieces?|ct)\.?)?|(.*))\)", re.IGNORECASE)
"""What a menu puts in brackets after a name: how many pieces there are, or anything else."""
_MANNER = re.compile(
    r"(?:(?:very|extra|medium|thai|well|lightly)[ -])?"
    r"(?:mild|medium|spicy|hot|rare|done|crispy|sweet|warm|cold|decaf|vegan|vegetarian|\w+[ -]free"
    r"|iced|fried|(?:toast|grill|steam|bak|heat|warm|slic|chopp|blend|scrambl|poach|sweeten|salt)ed)",
    re.IGNORECASE,
)
"""An option that says how a thing is made, and not what comes with it."""
_DEGREES = {"with": "", "extra": "extra ", "light": "not too ", "without": "not "}


def lines(draw: Draw, message: SupportedAct) -> Passage:
    """Wording round some lines. Further values, such as a price, follow them."""
    act = message.nucleus[0]
    said, tree = _lines_of(draw, act)
    rest = [draw.spoken("total", value) for value in act.values[1:]]
    return Passage((draw.line(act.kind, act.slot, said, *rest),), (act.kind, tree))


def costs(draw: Draw, message: SupportedAct) -> Passage:
    """A thing is named once for all its sizes."""
    spans = []
    for thing, group in groupby(message.nucleus, _in_any_size):
        acts = list(group)
        if thing is None or not acts[1:]:
            spans += [lines(draw, SupportedAct([act])) for act in acts]
            continue
        each = [f"{draw.spoken('total', a.values[1])} for the {_read(a)[0].size}" for a in acts]
        said = draw.line("costs", acts[0].slot, _line(draw, thing), listed(each, "or"))
        spans.append(Passage((said,), ("costs", "items/line")))
    return in_turn(spans, "sequence")


def _in_any_size(act: Act) -> OrderLine | None:
    match _read(act):
        case [line] if line.size and act.values[1:]:
            return replace(line, size="", price=None)
    return None


def confirm(draw: Draw, message: SupportedAct) -> Passage:
    act, *others = message.nucleus
    if others or draw.lexicon.types.get(act.slot) != "items":
        return questions.confirm(draw, message)
    said, tree = _lines_of(draw, act)
    return Passage((draw.line("confirm_items", "", said),), ("echo-question", tree))


def details(draw: Draw, message: SupportedAct) -> Passage:
    """The other slots, as a statement, so that the one question at the end is about the whole order."""
    acts = [Act("order", slot, (value,)) for slot, value in message.nucleus[0].about]
    return questions.statement(draw, acts) if acts else Passage((), "nothing")


def names(draw: Draw, message: SupportedAct) -> Passage:
    """Wording round a list of the menu's names. The subject, if any, is what they are choices for."""
    act = message.nucleus[0]
    said = listed(act.values, "and" if act.kind in ("on_menu", "option_alone") else "or")
    return Passage((draw.line(act.kind, act.slot, said, act.subject),), act.kind)


def amounts(draw: Draw, message: SupportedAct) -> Passage:
    act = message.nucleus[0]
    return Passage(
        (draw.line(act.kind, "", *(draw.spoken("total", value) for value in act.values)),), act.kind
    )


PLANS: dict[str, Callable[[Draw, SupportedAct], Passage]] = {
    **dict.fromkeys(("items", "added", "changed", "removed", "so_far", "order_help"), lines),
    **dict.fromkeys(
        (
            "on_menu",
            "option_alone",
            "option_kinds",
            "which_item",
            "which_of_many",
            "which_size",
            "which_quantity",
        ),
        names,
    ),
    **dict.fromkeys(("total", "total_so_far", "prices_from", "surcharge", "fee"), amounts),
    "costs": costs,
    "confirm": confirm,
    "order_details": details,
}


def _lines_of(draw: Draw, act: Act) -> tuple[str, PlanTree]:
    return _order(draw, _read(act))


def _read(act: Act) -> Sequence[OrderLine]:
    try:
        return from_value(act.values[0])
    except (IndexError, ValueError):
        raise InputError(f"{act.kind}: needs an order, as a JSON list of lines in a string") from None


def _order(draw: Draw, order: Sequence[OrderLine]) -> tuple[str, PlanTree]:
    counts: Counter[OrderLine] = Counter()
    for line in order:
        counts[replace(line, quantity=0, price=None)] += line.quantity
    groups: dict[str, list[OrderLine]] = {}
    for line, count in counts.items():
        groups.setdefault(line.item, []).append(replace(line, quantity=count))
    sizes = {line.size for line in counts}
    plain = len(groups) == len(counts) > 1 and not any(line.options for line in counts)
    if plain and len(sizes) == 1 and "" not in sizes and draw.chance(0.5):
        said = listed([_line(draw, replace(line, size="")) for [line] in groups.values()])
        return f"{said}, {'both' if counts.total() == 2 else 'all'} {min(sizes)}", "items/shared-size"
    parts = [_group(draw, group) for group in groups.values()]
    texts = [text for text, _ in parts]
    # After a list of toppings, a bare "and" would make the next item sound like one more of them.
    if len(texts) > 1 and any(" with" in text or "," in text for text in texts[:-1]):
        said = f"{'; '.join(texts[:-1])}; {draw.pick(('and', 'plus'))} {texts[-1]}"
    else:
        said = listed(texts)
    return said, parts[0][1] if len(parts) == 1 else ("and:infer", *(tree for _, tree in parts))


def _group(draw: Draw, group: list[OrderLine]) -> tuple[str, PlanTree]:
    """Lines of one item: "three large pizzas, one of them without onions"."""
    if len(group) == 1:
        return _line(draw, group[0]), "items/line"
    if not all(line.quantity for line in group):
        return listed([_line(draw, line) for line in group]), "items/lines"
    size = group[0].size if len({line.size for line in group}) == 1 else ""
    whole = _line(draw, OrderLine(group[0].item, sum(line.quantity for line in group), size))
    own = [" ".join(filter(None, ["" if size else line.size, _options(draw, line)])) for line in group]
    parts = [(cardinal(line.quantity), text) for line, text in zip(group, own, strict=True) if text]
    if len(parts) == 1:
        return f"{whole}, {parts[0][0]}{draw.pick((' of them', ''))} {parts[0][1]}", "items/exception"
    return f"{whole}, {listed([' '.join(part) for part in parts])}", "items/breakdown"


def _line(draw: Draw, line: OrderLine) -> str:
    count, noted = line.quantity, _NOTE.fullmatch(line.item)
    name, pieces, note = noted.groups() if noted else (line.item, None, None)
    if counted := draw.lexicon.wording.get(f"usual.pieces.{line.item}"):
        pieces, line = counted[0], replace(line, size="")
    if pieces or (is_plural(name.lower()) and not line.vague):  # Fries come by the order.
        if pieces:
            several = name if pieces == "1" or name.endswith("s") else plural(name)
            name = f"{cardinal(int(pieces))} {several}"
        name = f"{'order' if count == 1 else 'orders'} of {name}"
    elif count != 1 and not name.endswith("s"):
        first, joint, rest = name.partition(" with ")
        name = plural(first) + joint + rest
    phrase = " ".join(filter(None, [line.size, name, note and f"({note})"]))
    if options := _options(draw, line):
        phrase += f" {options}" if options.startswith("with") else f", {options}"
    if count == 1:
        return indefinite(phrase) if draw.chance(0.7) and not phrase[0].isdigit() else f"one {phrase}"
    return f"{cardinal(count) if count else 'some'} {phrase}"


def _options(draw: Draw, line: OrderLine) -> str:
    """ "Not too spicy, with broccoli"."""
    manners = [_DEGREES[amount] + name.lower() for name, amount in line.options if _MANNER.fullmatch(name)]
    things = tuple(each for each in line.options if not _MANNER.fullmatch(each[0]))
    return ", ".join(filter(None, [listed(manners), _things(draw, replace(line, options=things))]))


def _things(draw: Draw, line: OrderLine) -> str:
    extra = [name if name.lower().startswith("extra") else f"extra {name}" for name in line.named("extra")]
    added = [*line.named("with"), *extra, *(f"light {name}" for name in line.named("light"))]
    without = line.named("without")
    if not without:
        return f"with {listed(added)}" if added else ""
    if not added:
        return f"{draw.pick(('without', 'with no'))} {listed(without, 'or')}"
    return f"with {listed(added)}, {draw.pick(('but no', 'and no'))} {listed(without, 'or')}"
