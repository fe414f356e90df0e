"""Settles what a term means from its neighbours: whether "pepperoni" is a pizza, or "one" a number."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile

from voice_agent.grammar.words import split
from voice_agent.slots.items.cues import BEFORE_VERBS, DESCRIBING, OMISSIONS
from voice_agent.slots.items.glossary import Term
from voice_agent.slots.items.menu import Menu, roots
from voice_agent.slots.items.order import HEAT, OrderLine

COUNTING = ("number", "article", "few", "more")
NOUNS = ("item", "part", "option")
_IN_ADDRESS = ("number", "unknown", *NOUNS)
_HOMOPHONES = {"to": "2", "too": "2", "for": "4"}
_SPEAKER = ("i", "i'd", "i'll", "i'll have", "can i", "let")
_EDGE = Term("edge", paused=True)


def _without_addresses(terms: Sequence[Term]) -> list[Term]:
    """ "2 Water Street" is not two waters."""
    kept = list(terms)
    for end, term in enumerate(terms):
        if term.kind == "street":
            start = end
            while (
                start and end - start < 3 and not terms[start].paused and terms[start - 1].kind in _IN_ADDRESS
            ):
                start -= 1
            numbered = end + 1 + [each.kind for each in terms[end + 1 : end + 2]].count("number")
            kept[start:numbered] = [replace(each, kind="street") for each in terms[start:numbered]]
    return kept


class Senses:
    """Reads from left to right, so that each term sees those before it as they were settled."""

    def __init__(self, menu: Menu, terms: Sequence[Term], held: Sequence[OrderLine]) -> None:
        self._menu, self._held = menu, held
        self.ordered = {name for line in held for name in menu.candidates(line)}
        self._undecided = {name for line in held if line.vague for name in menu.candidates(line)}
        self.terms = terms = _without_addresses(terms)
        self._last_items: Collection[str] = ()
        self._dearest = 0.0
        """The price of the main dish among those named so far."""
        for place, term in enumerate(terms):
            self._place = place
            if picked := self._picked(term):
                self.terms[place : place + 2] = replace(term, kind="filler"), picked
                continue
            if term.kind == "option" and (items := self._chosen(term)):
                term = replace(term, kind="item", value=term.words, items=items, options=())
            if term.value in _HOMOPHONES and self._counts():
                # "To large pizza" may as well have been "a large pizza", so the agent asks how many.
                plural = self._near(1, ("size", "option", "and")).words.endswith("s")
                term = replace(term, kind="number" if plural else "few", value=_HOMOPHONES[term.value])
            self.terms[place] = term = replace(term, kind=self._kind(term))
            if term.kind == "item":
                self._last_items = term.items
                self._dearest = max(self._dearest, min(map(self._menu.cheapest, term.items)))

    def _picked(self, term: Term) -> Term | None:
        """The next term as a line of the order: "the mild one", "the mild curry", "the first one"."""
        after, held = self._near(1, ()), self._held
        if after.paused or self._near(-1, ()).words not in ("the", "of the"):
            return None
        if term.words == "first" and self._is_about_held():
            lines = tuple(held[:1])
        else:
            lines = tuple(line for line in held if line.has(term.options))
        items = frozenset(line.item for line in lines if not line.vague)
        if after.words not in ("one", "ones"):
            items &= after.items
        return replace(after, kind="item", items=items, options=(), lines=lines) if items else None

    def _is_about_held(self) -> bool:
        """Alone, "the first one" picks from a list. After "two pizzas" it is one of the two."""
        held = self._held
        several = len(held) > 1 and held[0].quantity == 1 and not any(map(self._menu.lack, held))
        changing = any(term.kind in ("option", "size", "change", "not", "off") for term in self.terms)
        return several and changing and not self._last_items

    def _near(self, step: int, skipping: Collection[str] = ("filler",)) -> Term:
        place = self._place + step
        while 0 <= place < len(self.terms) and self.terms[place].kind in skipping:
            place += step
        return self.terms[place] if 0 <= place < len(self.terms) else _EDGE

    def _counts(self) -> bool:
        """Whether only a number fits here. A recognizer may write "and for large cokes"."""
        before, after = self._near(-1, ()), self._near(1, ())
        opens = before.kind in ("edge", "and", "want") and before.value != "order"
        plural = after.kind == "item" and after.words.endswith("s")
        return opens and (plural or (after.kind == "size" and self._near(1, ("size",)).kind in NOUNS))

    def _chosen(self, term: Term) -> frozenset[str]:
        """After "Which pizza?", "chicken" is the one that has chicken in its name."""
        alone = self._near(-1, ("filler", "the", "size", "want", *COUNTING)).kind in ("edge", "foreign")
        alone = alone and self._near(1, ()).kind not in NOUNS
        return self._menu.holding(term.words.split()) & self._undecided if alone else frozenset()

    def _kind(self, term: Term) -> str:
        before, after = self._near(-1, ()), self._near(1, ())
        following = "edge" if after.paused else after.kind
        if self._is_heat(before) and HEAT.fullmatch(term.words) and not term.paused:
            return "filler"  # "Medium spicy" is medium.
        match term.kind:
            case "part" if before.value in BEFORE_VERBS and self._may_be_verb(term):
                return "unknown"  # "I'll ring later" is no onion ring.
            case "filler" if term.value in ("can", "could") and self._asks_to_become():
                return "change"
            case "aside" if term.value in OMISSIONS and self._held:
                past = any(each.kind == "aside" and each.value not in OMISSIONS for each in self.terms)
                return "aside" if past else "also"
            case "price" if before.value == "in" and self._near(-2, ()).kind == "item":
                return "filler"  # "Three cokes in total".
            case "item" | "part" if before.value == "for" and after.value in _SPEAKER and self._last_items:
                return "filler"  # "For veggies I'd like" is a heading.
            case "item" | "part" if term.options and self._is_option(term):
                return "option"
            case "option" if term.value and before.kind == "option" and not term.paused:  # "Ranch sauce".
                return "filler"
            case "part" if term.value in DESCRIBING:
                kinds = [self._menu.items[name].categories for name in (*self.ordered, *self._last_items)]
                akin = any(self._menu.items[name].categories in kinds for name in term.items)
                return (
                    "item"
                    if akin and following not in (*NOUNS, "unknown") and self._is_item(term)
                    else "filler"
                )
            case "part":
                return "item" if self._is_item(term) else "filler" if before.kind in NOUNS else "unknown"
            case "size" if term.options and not self._is_size(term):
                return "option"
            case "number" if following == "options":  # "A two topping pizza".
                return "filler"
            case "number" if term.value == "1" and before.kind in ("the", "size") and following not in NOUNS:
                return "filler"
            case "also" if term.value == "too" and not after.paused and HEAT.fullmatch(after.words):
                return "not"
            case "no":
                negates = following in (*NOUNS, "extra", "unknown") or after.value in ("add", "any")
                return "not" if negates and not after.paused else "amend"
            case "want" if term.value in ("take", "leave") and self._ends_with_off():
                return "not"
            case "but" if {"everything", "all"}.intersection(before.words.split()):
                return "not" if self._near(1, ("the", "filler")).options else "but"
            case "more" if after.options and before.kind != "number" and term.value == "more":
                return "extra"
            case "half" if following not in (*NOUNS, "with", "and"):
                return "unknown"
            case "what" if before.kind in NOUNS and not term.paused:  # "A pizza which has ham".
                return "filler"
            case "anew" if self._near(1).kind not in (*COUNTING, "size", *NOUNS):
                return "filler"
            case "be":  # Only at the start of a clause does it ask something.
                opens = term.paused or before.kind in ("edge", "and", "foreign")
                return "aside" if opens and following in ("the", *NOUNS) else "filler"
        return term.kind

    def _may_be_verb(self, term: Term) -> bool:
        return not (term.paused or " " in term.value or term.value.endswith("s"))

    def _asks_to_become(self) -> bool:
        """ "Can one of those be a diet" means "make one of those a diet"."""
        rest = self.terms[self._place + 1 :]
        subject = list(takewhile(lambda each: each.kind in ("number", "among", "the", *NOUNS), rest))
        verb, *after = rest[len(subject) :] or [_EDGE]
        becomes = next((each.kind for each in after if each.kind != "article"), "")
        held = all(not self.ordered.isdisjoint(each.items) for each in subject if each.items)
        return bool(self._held and subject) and held and verb.value == "be" and becomes in ("item", "part")

    def _is_heat(self, term: Term) -> bool:
        return term.kind == "option" and HEAT.fullmatch(term.words) is not None

    def _is_size(self, term: Term) -> bool:
        """ "Medium" is a size of tea, and how hot a curry is."""
        after = self._near(1, ("option",))
        about = (() if after.paused else after.items) or self._last_items or self.ordered
        sized = any(term.value in self._menu.items[name].sizes for name in about)
        return sized if sized != self._fits(term, about) else self._near(-1, ()).kind in COUNTING

    def _ends_with_off(self) -> bool:
        naming = ("the", "among", "number", "size", "and", "filler", *NOUNS)
        rest = (term for term in self.terms[self._place + 1 :] if term.words != "first")
        return next((term.kind for term in rest if term.kind not in naming), "") == "off"

    def _is_option(self, term: Term) -> bool:
        before, after = self._near(-1, ("filler", "the")), self._near(1, ("option", "and"))
        next_to = self._near(1, ())
        if (
            after.kind == "item"
            and next_to.kind != "and"
            and not after.paused
            and self._fits(term, after.items)
        ):
            return True
        if before.kind in ("extra", "light") or self._near(-1, ()).value in (
            "shot of",
            "shots of",
            "pump of",
        ):
            return True
        if before.kind in (*COUNTING, "size", "portion", "among"):
            return False
        held = not term.items.isdisjoint(self.ordered)
        if held and (before.kind == "rather" or before.value in ("just", "only")):
            return False
        if self._last_items:
            changing = self._near(-1, ("filler", "the", "on")).kind in ("change", "amend")
            pointed = self._near(-1, ()).kind == "the" and before.kind == "on"
            return self._fits(term, self._last_items) and not (
                changing or pointed or (before.kind == "item" and term.paused)
            )
        if not self._fits(term, self.ordered):
            return False
        if next_to.kind == "on" and self._near(1, ("on",)).kind == "the":
            return True
        if held:
            return before.kind == "with"
        return before.kind in ("with", "not", "option") or before.value == "add"

    def _fits(self, term: Term, items: Collection[str]) -> bool:
        return any(self._menu.fits(option, items) for option in term.options)

    def _is_item(self, term: Term) -> bool:
        """A word from a name is an item only where one is expected: "a soda", but not "for my drink"."""
        before, after = self._near(-1, ("filler", "option")), self._near(1, ())
        if after.kind == "item" and not after.paused:
            return False
        name = split(min(term.items))
        if len(term.items) == 1 and len(name) > 2 and term.value == name[-1] and before.kind != "the":
            return False  # "A combo" is not the cold cut combo.
        if before.kind == "the":
            return not term.items.isdisjoint(self.ordered) or self._near(-1, ("the", "filler")).kind != "on"
        if before.value == "to" and any(each.kind == "change" for each in self.terms[: self._place]):
            return True
        if before.kind in ("and", "with") and self._is_side(term):
            return True
        if before.kind in ("and", "with", "not") and self._last_items:
            return len(term.items) == 1 and self._near(-1).kind == "and" and not self._in_options()
        return before.kind not in ("item", "unknown", "on", "extra", "light") or term.paused

    def _is_side(self, term: Term) -> bool:
        """ "With rice" names a smaller dish of its own, where "with chicken" names none."""
        sides = [name for name in term.items if roots(name)[-1:] == roots(term.value)[-1:]]
        cheap = any(self._menu.cheapest(name) < self._dearest / 2 for name in sides)
        return cheap and self._near(1, ()).kind != "unknown"

    def _in_options(self) -> bool:
        return self._near(-1, ("filler", "and")).kind == "option"
