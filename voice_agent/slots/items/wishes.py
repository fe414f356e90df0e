"""Groups terms into wishes: each is one thing that the caller wants added, changed, removed or told."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, TypeAlias

from voice_agent.slots.items.cues import LEADING_IN, MISSING, POINTING
from voice_agent.slots.items.glossary import Term
from voice_agent.slots.items.menu import Menu
from voice_agent.slots.items.order import HEAT, Amount
from voice_agent.slots.items.phrases import find_phrases
from voice_agent.slots.items.senses import COUNTING, NOUNS

Verb: TypeAlias = Literal["add", "amend", "change", "remove", "price", "stock", "aside"]
"""`amend` follows "no" or "actually", and may be a correction. `aside` only speaks of the menu."""
QUESTIONS = ("price", "stock", "aside")


@dataclass(slots=True)
class Wish:
    verb: Verb = "add"
    item: Term | None = None
    count: int | None = None
    """0 for "a few". None if no number was said, not counting "a"."""
    size: str = ""
    options: list[tuple[Term, Amount]] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    """The cues that came with it: `the`, `among`, `every`, `more`, `article`, `also`, `add`, `rather`;
    `besides` if it is plainly a further line, `that` if it points at something, `then`, `instead`, `too`;
    `other` if it cannot be the item that it replaces."""
    used: list[Term] = field(default_factory=list)

    @property
    def empty(self) -> bool:
        named = self.item or self.size or self.options or self.count is not None
        return not (named or self.marks & {"more", "that"})


def find_wishes(menu: Menu, terms: Sequence[Term]) -> list[Wish]:
    reader = _Reader(menu, terms)
    for place, term in enumerate(terms):
        reader.take(place, term)
    return _with_swaps([wish for wish in reader.wishes if not wish.empty or wish.verb == "remove"])


class _Reader:
    def __init__(self, menu: Menu, terms: Sequence[Term]) -> None:
        self._menu, self._terms = menu, terms
        self._phrases = find_phrases(menu, terms)
        self._head = -1
        """Of the item whose phrase is being read."""
        self.wishes = [Wish()]
        self._verb: Verb = "add"
        self._marks: set[str] = set()
        self._amount: Amount = "with"
        self._denying = False
        """Something is being refused, and it has not been named yet."""
        self._once = False
        """The amount holds for one option, not for a list."""

    @property
    def _wish(self) -> Wish:
        return self.wishes[-1]

    def _kind(self, place: int, step: int = 1) -> str:
        """Of the nearest term that says anything."""
        rest = self._terms[place + 1 :] if step > 0 else self._terms[:place][::-1]
        return next((term.kind for term in rest if term.kind not in ("filler", "the")), "edge")

    def take(self, place: int, term: Term) -> None:
        if term.paused:
            self._denying = False
            self._verb = "add" if self._verb in QUESTIONS else self._verb
        if place in self._phrases:
            self._begin_phrase(place)
        inside = place <= self._head
        match term.kind:
            case "item":
                self._wish.item = term
                self._amount = "with"
            case "option":
                self._option(place, term)
            case "size" if not inside and self._kind(place, -1) in COUNTING and self._is_strange(place):
                return
            case "size" if inside or not self._denying:
                self._size(place, term)
            case "number" | "few" | "article" | "more" if inside or self._opens(place):
                if not inside and not self._continues_count(place):
                    self._begin()
                self._wish.marks.add(term.kind)
                if self._verb == "change" and self._changes_one(place):
                    self._wish.marks.add("among")
                if term.kind in ("number", "few"):
                    self._wish.count = int(term.value) if term.kind == "number" else 0
            case "the" if not inside and self._points(place):
                self._begin()
                self._wish.marks.add("that")
            case "the" | "among" | "every" if inside or (term.kind == "among" and not self._wish.item):
                self._wish.marks.add(term.kind)
            case "size" | "number" if self._denying and self._kind(place) != "option":
                self._denying, self._verb, self._amount = False, "amend", "with"  # "Not large, medium."
            case "undo":
                self._begin()
                self._wish.verb = "remove"
            case _:
                self._cue(place, term)
                return
        self._wish.used.append(term)

    def _cue(self, place: int, term: Term) -> None:
        match term.kind:
            case "not" | "rather":
                self._amount, self._denying, self._once = (
                    "without",
                    True,
                    " " in term.value and term.kind != "not",
                )
                self._marks |= {term.kind}
            case "extra" | "light" if not self._denying:
                self._amount, self._once = "extra" if term.kind == "extra" else "light", True
                if self._kind(place) in ("edge", "and", "but") and self._kind(place, -1) == "option":
                    self._wish.options[-1] = (self._wish.options[-1][0], self._amount)  # "The mayo light."
                    self._amount = "with"
            case "with" | "want" | "also" if not self._denying:
                if not self._once or self._amount == "without":
                    self._amount = "with"
                if term.kind == "also" or (term.kind == "want" and self._verb not in ("amend", "change")):
                    self._verb = "add" if self._verb != "price" or term.kind == "also" else "price"
                    self._marks |= {term.kind, "add"} if term.value == "add" else {term.kind}
                if term.kind == "also" and term.value not in LEADING_IN:
                    self._marks |= {"besides"}
                if term.value == "then":
                    self._wish.marks.add("then")
                    self._marks |= {"then"}
                if term.value in ("too", "as well"):
                    self._wish.marks.add("too")
                if term.value in ("too", "as well") and self._wish.verb == "amend":
                    self._wish.verb = "add"
            case "and" | "but" | "foreign" | "done" | "street" | "unknown":
                if self._denying and term.kind == "unknown" and self._kind(place) == "option":
                    return
                if term.kind in ("but", "foreign", "done", "street") or (
                    self._denying and term.kind == "and"
                ):
                    self._amount = "with"
                if self._once and term.kind == "and":
                    self._amount, self._once = "with", False
                self._denying = False
                if term.kind == "and" and self._verb in ("amend", "change"):
                    self._verb = "add"
                if term.kind == "and":
                    self._marks |= {"also", "besides"}
            case "change":
                swapped = self._kind(place) == "option" and term.value != "make"
                self._verb, self._amount, self._once = "change", "without" if swapped else "with", swapped
            case "amend" if self._verb != "change":
                self._verb, self._amount, self._denying = "amend", "with", False
            case "instead":
                if (self._wish.item or self._wish.marks & {"that", "among"}) and self._wish.verb != "remove":
                    self._wish.verb = "change"
                    self._wish.marks.add("instead")
                else:
                    self._verb = "change"
            case "price" | "stock" | "aside" | "what" | "sizes" | "contents":
                asked: Verb = (
                    "price" if term.kind == "price" else "aside" if term.kind == "aside" else "stock"
                )
                if self._wish.verb in QUESTIONS and asked == "price":  # "What does a coke cost?"
                    self._wish.verb = asked
                if term.value in MISSING:
                    self._recall_clause(place)
                self._verb = asked
            case "every" if self._kind(place) in ("size", "option", "with", "not", "extra", "light"):
                self._begin()
                self._wish.marks.add("every")

    def _recall_clause(self, place: int) -> None:
        """ "Two cokes and the fries were missing" turns out to have ordered nothing."""
        since = max((term.start for term in self._terms[: place + 1] if term.paused), default=0)
        for wish in self.wishes:
            if wish.used and wish.used[0].start >= since:
                wish.verb = "aside"

    def _begin(self) -> None:
        before = self._wish
        verb = "remove" if self._denying else self._verb
        kept = {"also", "besides", "then", "add", "want", "rather" if self._denying else ""}
        self.wishes.append(Wish(verb, marks=self._marks & kept))
        if (
            before.verb == "change"
            and not before.empty
            and not before.marks & {"the", "among"}
            and verb == "change"
        ):
            self._wish.verb = self._verb = "add"
        self._marks, self._amount, self._denying, self._once = set(), "with", False, False

    def _begin_phrase(self, place: int) -> None:
        before, self._head = self._wish, self._phrases[place]
        first, item = self._terms[place], self._terms[self._head]
        joint = self._terms[place - 1].kind if place else ""
        if first is item and before.item and before.item.items == item.items and joint not in ("and", "not"):
            return  # "A pizza pie", or the item said over again.
        self._begin()
        if before.verb == "remove" and joint in ("and", "or") and first.kind in ("the", "item"):
            self._wish.verb = "remove"
        if joint == "on" and before.options and (first.kind in ("the", "every") or not before.item):
            # "No onions on the burger": what was just said belongs here.
            since = max((t.start for t in self._terms[:place] if t.paused or t.kind == "item"), default=0)
            self._wish.options = [each for each in before.options if each[0].start >= since]
            self._wish.used = [term for term, _ in self._wish.options]
            before.options = [each for each in before.options if each[0].start < since]

    def _continues_count(self, place: int) -> bool:
        """ "Two more" and "another two" are one count each."""
        return self._kind(place, -1) == "number" or (place > 0 and self._terms[place - 1].value == "another")

    def _changes_one(self, place: int) -> bool:
        """ "Change one to tofu" is about one of several, and "change one to three" about the count."""
        if self._kind(place) == "item":  # "Change two cokes to lemonades."
            to = [term.value for term in self._terms[place + 2 : place + 3]] == ["to"]
            return to and self._terms[place].kind == "number" and self._kind(place + 2) != "number"
        one_to = [term.value for term in self._terms[place : place + 2]] == ["1", "to"]
        return one_to and self._kind(place + 1) != "number"

    def _points(self, place: int) -> bool:
        """Whether the word stands for something that is wanted: "I'll take that"."""
        if self._terms[place].value not in POINTING or self._denying or self._verb in QUESTIONS:
            return False
        before = self._terms[place - 1] if place else Term("edge")
        after = self._terms[place + 1] if self._terms[place + 1 :] else Term("edge")
        wanted = before.value in ("add", "throw in") or ("want" in self._marks and before.value != "leave")
        named = after.kind in NOUNS and not (after.paused or after.options)
        return wanted and before.kind in ("want", "also", "with", "and", "filler") and not named

    def _opens(self, place: int) -> bool:
        """Whether a number with no item after it is a line: "and one small", but not "with two sugars"."""
        term, wish, following = self._terms[place], self._wish, self._kind(place)
        if self._denying:
            return following in ("among", "edge", "off")
        if following == "size" and self._is_strange(place):
            return False
        if following == "size" or term.kind == "more":
            return following not in ("unknown", "option") or term.value == "another"
        if following in ("option", "extra", "light"):
            if not wish.item and not wish.count:
                return self._kind(place, -1) != "with" and not wish.options and self._verb != "change"
            listing = any(
                each.kind == "with" and each.start > wish.used[0].start for each in self._terms[:place]
            )
            return term.kind == "number" and not listing
        if term.kind == "article" or self._kind(place, -1) == "unknown":
            return False
        if self._kind(place, -1) == "on" and self._verb != "change":  # "For two", "in ten".
            return False
        return following not in ("unknown", "number", "half")

    def _is_strange(self, place: int) -> bool:
        """Whether the phrase goes on to name what the menu lacks: "a large calzone"."""
        rest = (term for term in self._terms[place + 1 :] if term.kind != "size")
        return any(term.kind == "unknown" and not term.paused for term in islice(rest, 1))

    def _size(self, place: int, term: Term) -> None:
        wish = self._wish
        restated = self._verb != wish.verb and self._verb != "add"
        if place > self._head and (restated or wish.size not in ("", term.value)):
            self._begin()
        self._wish.size = term.value

    def _option(self, place: int, term: Term) -> None:
        if self._wish.verb != self._verb and place > self._head and self._verb in QUESTIONS:
            self._begin()
        elif self._wish.verb in (*QUESTIONS, "remove") and self._verb == "add" and place > self._head:
            amount, self._denying = self._amount, False
            if self._wish.verb != "remove" or self._marks & {"also"}:
                self._begin()
            self._amount = amount
        refused = self._denying or self._kind(place, -1) == "or"
        if self._amount == "without" and HEAT.fullmatch(term.words) and not (refused or self._once):
            self._amount = "with"  # In "no onions, mild", the list of what to leave out has ended.
        self._wish.options.append((term, self._amount))
        if self._verb == "change" and not self._once:
            self._verb = "add"
        if self._once:
            self._amount, self._once = "with", False
        self._denying = False


def _with_swaps(wishes: list[Wish]) -> list[Wish]:
    """ "Tea instead of coffee" and "not coffee, tea" both mean "change the coffee to tea"."""
    # In "three instead of two", the two only recalls what was there.
    wishes = [
        w for w in wishes if "rather" not in w.marks or w.item or w.size or w.options or w.count is None
    ]
    for place, old in enumerate(wishes):
        if old.verb == "remove" and "rather" in old.marks and old.item:
            near = [*wishes[place + 1 : place + 2], *wishes[:place][-1:]]
            if new := next((wish for wish in near if wish.item and wish.verb != "remove"), None):
                old.verb = new.verb = "change"
                old.marks.add("the")
                if new.item and new.item.items != old.item.items:
                    new.marks.add("other")
                rest = [wish for wish in wishes if wish is not old]
                cut = next(index for index, wish in enumerate(rest) if wish is new)
                return [*rest[:cut], old, *rest[cut:]]
    return wishes
