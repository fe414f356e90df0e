"""What one utterance does to an order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, dropwhile, groupby, pairwise, takewhile
from typing import NamedTuple

from voice_agent.acts import Act
from voice_agent.slots.items import replies
from voice_agent.slots.items.basket import Basket
from voice_agent.slots.items.cues import ASSENTS, CLOCK_WORDS, EARLIER, GIVING_UP, THE_ORDER
from voice_agent.slots.items.glossary import Glossary, Term
from voice_agent.slots.items.menu import Menu
from voice_agent.slots.items.order import OrderLine
from voice_agent.slots.items.senses import COUNTING, NOUNS, Senses
from voice_agent.slots.items.wishes import QUESTIONS, Wish, find_wishes

_ASKING = {"price", "stock", "sizes", "recap"}
_WANTING = {"want", "also", "change", "not", "with", "extra", "light", "undo", "more", "size", "stock"}
_OF_THE_WHOLE = (
    "so far",
    "altogether",
    "in all",
    "all",
    "everything",
    "total",
    "my order",
    "the order",
    "now",
)
OTHERS = ("unknown", "foreign", "done", "street")
"""The kinds of term that are left to the rest of understanding."""
LONGEST_STRANGER = 3


class Stranger(NamedTuple):
    """Unknown words where an item or an option would stand."""

    words: range
    phrase: range
    """With the menu's word that they are next to: "diet coke"."""
    left_out: bool = False
    """It is on the menu, but as nothing that a dish can be had without."""


class Setting(NamedTuple):
    held: Sequence[OrderLine] = ()
    discussed: OrderLine | None = None
    asked: bool = True
    """The order was asked about, so a bare number is part of it."""
    wary: bool = False
    """Something else was asked for, which any words could be: an address or a name."""
    checking: bool = False
    labels: Sequence[str] = ()
    """What callers call the other slots that any words could fill, such as "name"."""


@dataclass(slots=True)
class Taken:
    lines: list[OrderLine] | None = None
    """The whole order as it now stands, if the utterance spoke of it."""
    replies: list[Act] = field(default_factory=list)
    discussed: OrderLine | None = None
    """What it spoke of and did not order, which the next utterance may point at."""
    earlier: bool = False
    """It is only about an order that was placed before."""
    abandoned: bool = False
    """It gives up the whole order."""
    used: set[int] = field(default_factory=set)
    """The places of the words that this accounts for."""
    strangers: list[Stranger] = field(default_factory=list)
    labelled: dict[str, range] = field(default_factory=dict)
    """By label, the places of the menu's words that were given as another slot's value."""
    cues: Counter[str] = field(default_factory=Counter)
    """How many terms of each kind the utterance has."""


def take(glossary: Glossary, text: str, setting: Setting) -> Taken:
    menu, (held, discussed, asked, wary, checking, labels) = glossary.menu, setting
    cut = glossary.terms(text)
    labelled = _labelled(cut, labels)
    theirs = {term.start for value in labelled.values() for term in value}
    senses = Senses(menu, [replace(t, kind="foreign") if t.start in theirs else t for t in cut], held)
    terms, ordered = list(_clear_cut(senses.terms)) if wary else senses.terms, senses.ordered
    kinds = {term.kind for term in terms}
    counts = asked or (bool(discussed and discussed.item) and not wary)
    found = find_wishes(menu, terms)
    wishes = [
        wish for wish in found if _meant(wish, counts, kinds, ordered) or _points(wish, found, terms, setting)
    ]
    if not wishes and _assents(terms, setting):
        wishes = [Wish(marks={"that"}, used=list(terms))]
    anew = "anew" in kinds and any(wish.item or wish.count for wish in wishes)
    taken, basket = (
        Taken(cues=Counter(term.kind for term in senses.terms)),
        Basket(menu, () if anew else held, discussed, checking),
    )
    taken.labelled = {label: range(value[0].start, value[-1].end) for label, value in labelled.items()}
    used = [term for wish in wishes for term in wish.used]
    if "half" in kinds and wishes:
        return Taken(replies=[Act("no_halves")], used=_claimed(terms, used))
    changes = [wish for wish in wishes if wish.verb not in QUESTIONS]
    for wish in _in_turn(changes):
        basket.grant(wish)
    lines = basket.finish()
    taken.replies = basket.replies
    taken.earlier = not (changes or held) and _is_about_earlier(terms)
    taken.abandoned = bool(held) and _abandons(senses.terms)
    passing = [wish for wish in found if wish.verb in QUESTIONS or wish not in wishes]
    taken.discussed = basket.gap or (None if changes else _discussed(menu, passing, lines))
    if changes and (lines or held):
        taken.lines = lines
    questions = [wish for wish in wishes if wish.verb in QUESTIONS and (wish.item or wish.options)]
    if any(wish.item and wish.verb == "stock" for wish in questions):  # "Butter chicken" is not about butter.
        starts = {wish.item.start for wish in questions if wish.item}
        questions = [w for w in questions if w.item or w.options[-1][0].end not in starts]
    for wish in questions:
        taken.replies += replies.about_wish(menu, wish, kinds)
    if not questions and (asking := _general_question(terms)):
        if discussed and discussed.item and _asks_its_price(terms) and not (changes or checking):
            taken.replies += replies.prices_of(menu, [discussed]) or [Act("no_price")]
            taken.discussed = discussed
        else:
            taken.replies += replies.about_order(menu, lines, {term.kind for term in asking})
        used += asking
    if not (taken.lines is None and not taken.replies):
        taken.used = _claimed(terms, used)
    if "aside" not in kinds and (asked or used or not kinds.isdisjoint(_WANTING)):
        taken.strangers = list(_strangers(terms, bool(used)))
    return taken


def _labelled(terms: Sequence[Term], labels: Sequence[str]) -> dict[str, list[Term]]:
    """In "change the name to Pepper", the rest of the clause is the name, whatever is on the menu."""
    found: dict[str, list[Term]] = {}
    for place in range(len(terms)):
        said = " " + " ".join(each.words for each in terms[: place + 1]).removesuffix("'s")
        if label := next((label for label in labels if said.endswith(f" {label}")), ""):
            rest = terms[place + 1 :]
            clause = takewhile(lambda each: not (each.paused or each.kind in ("and", "but")), rest)
            found[label] = list(dropwhile(lambda each: each.kind in ("on", "be", "change", "filler"), clause))
    return {label: value for label, value in found.items() if any(term.kind in NOUNS for term in value)}


def _assents(terms: Sequence[Term], setting: Setting) -> bool:
    """Whether "sounds good" is all that is said, and of an item that is not in the order yet."""
    item = setting.discussed.item if setting.discussed else ""
    if not (item and setting.asked) or setting.checking or any(line.item == item for line in setting.held):
        return False
    small = ("yes", "yeah", "yep", "okay", "sure", "alright", "that", "it", "then")
    others = [term for term in terms if term.kind != "filler" and term.value not in small]
    return bool(others) and all(term.value in ASSENTS for term in others)


def _clear_cut(terms: Sequence[Term]) -> Iterator[Term]:
    """Keeps the clauses that are an order and nothing else: "add a coke", but not "2 Olive Street"."""
    clauses = accumulate(term.paused or term.kind == "and" for term in terms)
    for _, group in groupby(zip(clauses, terms, strict=True), lambda pair: pair[0]):
        clause = [term for _, term in group]
        kinds = {term.kind for term in clause}
        clear = "unknown" not in kinds and kinds & {*_WANTING, *_ASKING, *COUNTING, "and", "amend"} - {"size"}
        adding = any(one.value == "add" and two.kind in COUNTING for one, two in pairwise(clause))
        yield from clause if clear or adding else (replace(term, kind="foreign") for term in clause)


def _meant(wish: Wish, asked: bool, kinds: set[str], ordered: set[str]) -> bool:
    """Whether it is about this order. "My pizza is late" is not, and a number alone could be a time."""
    if wish.verb == "aside":
        return False
    if wish.item and wish.verb == "add" and wish.marks == {"the"} and ordered.isdisjoint(wish.item.items):
        return "unknown" not in kinds and wish.used[0].value != "my"
    if wish.item or wish.options or wish.verb == "remove":
        return True
    if "that" in wish.marks and not wish.size:
        return False
    if wish.size:
        return (
            "unknown" not in kinds
            or wish.verb != "add"
            or not wish.marks & {"article", "number"}
            or "item" in kinds
        )
    tied = wish.verb == "change" or bool(wish.marks & {"more", "among"})
    return tied or (asked and kinds.isdisjoint({"unknown", "item"}))


def _is_about_earlier(terms: Sequence[Term]) -> bool:
    """Unlike "I ordered last week, and I'd like to order again"."""
    telling = [term.value for term in terms if term.value in ("order", "place", *EARLIER.split(", "))]
    return bool(telling) and telling[-1] not in ("order", "place")


def _abandons(terms: Sequence[Term]) -> bool:
    """ "Cancel the order", but neither "don't cancel the order" nor "can I cancel the order later"."""
    refusals = [term.value for term in terms if term.kind == "not"]
    plain = all(term.kind in ("not", "filler", "amend", "foreign", "want", "with", "on") for term in terms)
    named = any(one.kind == "not" and two.value in THE_ORDER for one, two in pairwise(terms))
    return plain and named and all(value in GIVING_UP for value in refusals)


def _in_turn(changes: Sequence[Wish]) -> list[Wish]:
    """In "a tea instead, and drop the cokes", the cokes go first and leave their place to the tea."""
    turn = list(changes)
    for place, (one, two) in enumerate(pairwise(changes)):
        if (one.verb, two.verb) == ("change", "remove") and "instead" in one.marks and two.item:
            turn[place : place + 2] = two, one
    return turn


def _points(wish: Wish, wishes: Sequence[Wish], terms: Sequence[Term], setting: Setting) -> bool:
    """Whether its "that" is an item. In "I'd like that delivered" it is the order."""
    if "that" not in wish.marks or wish.verb in QUESTIONS:
        return False
    if setting.discussed and setting.discussed.item:
        rest = [
            term for term in terms if term.start >= wish.used[0].end and term.kind not in ("on", "filler")
        ]
        return not (setting.held and rest and rest[0].kind in ("unknown", "foreign") and not rest[0].paused)
    return not setting.held and any(other.item and "besides" in other.marks for other in wishes)


def _discussed(menu: Menu, wishes: Sequence[Wish], held: Sequence[OrderLine]) -> OrderLine | None:
    """The one item that was asked about, unless the question was about a line of the order."""
    named = [(wish, wish.item.items) for wish in wishes if wish.item]
    if len({items for _, items in named}) != 1:
        return None
    wish, items = named[0]
    same = [line for line in held if not items.isdisjoint(menu.candidates(line))]
    if any(map(menu.lack, same)) or (wish.verb not in ("price", "stock") and (same or len(items) > 1)):
        return None
    basket = Basket(menu, ())
    basket.grant(replace(wish, verb="add", options=wish.options if wish.verb == "price" else []))
    return next(iter(basket.finish()), None)


def _asks_its_price(terms: Sequence[Term]) -> bool:
    """ "How much is it?", but not "how much is that so far?"."""
    values = {term.value for term in terms}
    return "how much" in values and values.isdisjoint(_OF_THE_WHOLE)


def _general_question(terms: Sequence[Term]) -> list[Term]:
    """ "How much is that?" is about the order, and "how much is delivery?" is not."""
    for place, term in enumerate(terms):
        if term.kind in (*_ASKING, "what"):
            rest = terms[place:]
            clause = rest[: next((n for n, each in enumerate(rest) if n and each.paused), len(rest))]
            kinds = {each.kind for each in clause}
            if "unknown" not in kinds and kinds & {*_ASKING, "options"}:
                return [each for each in clause if each.kind in (*_ASKING, "what", "options")]
            return []
    return []


def _claimed(terms: Sequence[Term], used: Sequence[Term]) -> set[int]:
    """The terms in use, and the small words round them that no other part of the utterance needs."""
    starts = {term.start for term in used}

    def is_other(term: Term) -> bool:
        leading_no = term.kind == "amend" and term.start == 0 and term.value.startswith("no")
        return term.start not in starts and (term.kind in (*OTHERS, "number") or leading_no)

    places: set[int] = set()
    for other, group in groupby(terms, is_other):
        run = list(group)
        inside = [place for place, term in enumerate(run) if term.start in starts]
        if other or not inside:
            continue
        joints = [place for place, term in enumerate(run) if term.paused or term.kind in ("and", "but")]
        first = 0 if run[0].start == 0 else max((p for p in joints if p <= inside[0]), default=0)
        ending = run[-1] is terms[-1] or terms[terms.index(run[-1]) + 1].paused
        last = len(run) if ending else min((p for p in joints if p > inside[-1]), default=inside[-1] + 1)
        places.update(range(run[first].start, run[last - 1].end))
    return places


def _strangers(terms: Sequence[Term], ordering: bool) -> Iterator[Stranger]:
    edge = Term("edge", paused=True)
    padded = [edge, *terms, edge]
    for place, term in enumerate(padded):
        if term.kind != "unknown" or (padded[place - 1].kind == "unknown" and not term.paused):
            continue
        end = next(
            p for p in range(place + 1, len(padded)) if padded[p].kind != "unknown" or padded[p].paused
        )
        before, last, after = edge if term.paused else padded[place - 1], padded[end - 1], padded[end]
        opening = next(each for each in padded[place - 1 :: -1] if each.value not in ("some", "any"))
        if last.end - term.start > LONGEST_STRANGER:
            continue
        words = range(term.start, last.end)
        if opening.kind == "number" and (
            padded[max(0, place - 2)].kind == "on" or term.words in CLOCK_WORDS
        ):  # "For six pm".
            continue
        if after.kind in ("item", "option") and not after.paused and before.kind not in ("edge", "filler"):
            yield Stranger(words, range(term.start, after.end))
        elif before.kind == "item":
            yield Stranger(words, range(before.start, last.end))
        elif (
            opening.kind in (*COUNTING, "size", "portion", "extra", "light", "stock")
            or opening is not padded[place - 1]
        ) or (ordering and opening.kind in ("with", "not", "and", "or", "option", "also")):
            yield Stranger(words, words, left_out=opening.kind == "not" and bool(term.items))
