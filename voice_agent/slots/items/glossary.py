"""Cuts an utterance into terms: items, options, sizes, numbers and the cues between them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from voice_agent.grammar import numbers
from voice_agent.grammar.words import Phrase, forms, split, utterance
from voice_agent.slots.items import sizes
from voice_agent.slots.items.cues import ANEW, CATEGORY_NAMES, COUNTS, CUES, DESCRIBING, NICKNAMES
from voice_agent.slots.items.menu import Menu, root, roots
from voice_agent.slots.items.order import OrderLine

LONGEST = 9
"""In words, of one term."""
_COSTS = {"unknown": 1.6, "part": 1.3, "item": 0.98, "option": 0.99, "among": 1.01}
"""Any other term costs 1, so the cut with the fewest terms wins, and a menu's words win a tie.
"Of the" loses one, or it would split "instead of the"."""
_MEASURES = {unit for ways in sizes.UNITS.values() for unit in ways if len(unit) > 1} - {"in"}


@dataclass(frozen=True, slots=True)
class Term:
    kind: str
    """`item`, `part` (a word of some item's name), `option`, `size`, `number`, `unknown` or a cue's."""
    start: int = 0
    end: int = 0
    value: str = ""
    options: tuple[str, ...] = ()
    """The options that it names, or may name: pepperoni is both a pizza and a topping."""
    items: frozenset[str] = frozenset()
    words: str = ""
    paused: bool = False
    """A pause is written before it."""
    lines: tuple[OrderLine, ...] = ()
    """The lines of the order that it picks out: "the mild one"."""


class Glossary:
    def __init__(self, menu: Menu, labels: Iterable[str] = ()) -> None:
        """`labels` are what callers call the order."""
        self.menu = menu
        self.phrases: dict[Phrase, Term] = {
            split(text): Term(kind, value=text) for text, kind in CUES.items()
        }
        self.phrases |= {(w,): Term("part", items=items) for w in DESCRIBING if (items := menu.holding((w,)))}
        self.phrases |= {split(text): Term("number", value=str(count)) for text, count in COUNTS.items()}
        labels = [label for label in labels if not menu.holding(split(label))]  # "Change the pizza to".
        anew = [frame.format(label) for label in ("order", "whole order", *labels) for frame in ANEW]
        self.phrases |= {split(text): Term("anew") for text in anew}
        self._cues = set(self.phrases)
        self.own = own = self._own_phrases()
        self.phrases |= own
        self._exact = {"".join(phrase): term for phrase, term in own.items()}
        self._loose = {key: term for phrase, term in reversed(own.items()) for key in _keys(phrase)}
        self._joined = {_without_and(phrase): term for phrase, term in own.items() if "and" in phrase[1:-1]}
        """People put the "and" of a long name anywhere, or nowhere."""
        self._words = {word for phrase in self.phrases for word in phrase} | numbers.VALUES.keys()
        self._spellings = sorted({word for phrase in own for word in phrase if len(word) > 4})

    def _own_phrases(self) -> dict[Phrase, Term]:
        menu = self.menu
        found: dict[Phrase, Term] = {}
        for size, others in [*((size, ()) for size in sizes.USUAL), *menu.size_names.items()]:
            ways = [way for name in (size, *others) for way in sizes.ways_to_say(name)]
            found |= {phrase: Term("size", value=size) for way in ways for phrase in _said(way)}
        items = _meanings({name: item.synonyms for name, item in menu.items.items()})
        for phrase, names in items.items():
            found[phrase] = Term("item" if len(names) == 1 else "part", items=frozenset(names))
        options = _meanings({name: option.synonyms for name, option in menu.options.items()})
        found = self._shortened_options(options) | found
        for phrase, names in options.items():
            found[phrase] = replace(found.get(phrase) or Term("option"), options=names)
        # A word and its plural are one term, even if one is listed as an item and the other as an option.
        by_root = {tuple(map(root, phrase)): names for phrase, names in options.items()}
        for phrase in items.keys() - options.keys():
            found[phrase] = replace(found[phrase], options=by_root.get(tuple(map(root, phrase)), ()))
        return found

    def _shortened_options(self, options: dict[Phrase, tuple[str, ...]]) -> dict[Phrase, Term]:
        """ "Oat" is oat milk if no other option has the word. "Milk" may be any of the milks."""
        owners: dict[str, set[str]] = defaultdict(set)
        endings = defaultdict(list)
        for phrase, names in options.items():
            for word in phrase:
                owners[root(word)].update(names)
        found = {}
        for name in self.menu.options:
            words = split(name)
            for cut in range(1, len(words)):
                endings[words[cut:]].append(name)
            if words[1:] and set.intersection(*(owners[root(word)] for word in words[:-1])) == {name}:
                found[words[:-1]] = Term("option", options=(name,))
        for words, kinds in endings.items():
            found[words] = Term("option", value=" ".join(words) if kinds[1:] else "", options=tuple(kinds))
        taken = {tuple(map(root, phrase)) for phrase in (*options, *self._cues)}
        usable = {}
        for short, term in found.items():
            items = self.menu.holding(short)  # Vanilla may be a syrup or a shake.
            if not (
                tuple(map(root, short)) in taken or sizes.is_size(" ".join(short)) or (items and term.value)
            ):
                usable[short] = replace(term, kind="part", items=items) if items else term
        return usable

    def terms(self, text: str) -> list[Term]:
        said = utterance(text)
        words = tuple(map(self._respelled, said.words))
        best: list[tuple[float, Term]] = [(0.0, Term(""))]
        for end in range(1, len(words) + 1):
            found = [
                (start, term)
                for start in range(max(0, end - LONGEST), end)
                if (term := self._term(words[start:end]))
                and (said.clauses[start] == said.clauses[end - 1] or self._is_one_name(words[start:end]))
            ]
            if words[end - 1].isdecimal() and text.startswith(('"', "”"), said.places[end - 1][1]):
                found = [(end - 1, self._term((words[end - 1], "inch")) or Term("unknown"))]
            costs = [best[start][0] + _COSTS.get(term.kind, 1) for start, term in found]
            start, term = found[costs.index(min(costs))]
            paused = start > 0 and said.clauses[start - 1] != said.clauses[start]
            best.append(
                (
                    min(costs),
                    replace(term, start=start, end=end, words=" ".join(words[start:end]), paused=paused),
                )
            )
        terms = [best[-1][1]]
        while terms[-1].start:
            terms.append(best[terms[-1].start][1])
        return list(self._named(terms[::-1], words)) if words else []

    def _term(self, words: Phrase) -> Term | None:
        if term := self.phrases.get(words):
            return term
        if count := _count(words):
            return Term("number", value=count)
        if words[-1] in _MEASURES and _count(words[:-1]):
            return Term("size", value=" ".join(words))
        # "Cheese burger" is "cheeseburger", but small words join nothing: "to me" is no "tome".
        if not all((word,) in self._cues for word in words):
            loose = (self._loose[key] for key in _keys(words) if key in self._loose)
            if term := self._exact.get("".join(words)) or next(loose, None) or self._rejoined(words):
                return term
        if len(words) > 1:
            inner = "and" not in (words[0], words[-1]) and len(words) > 2
            return self._joined.get(_without_and(words)) if inner else None
        items = self.menu.holding(words)
        return Term("part", items=items) if items else Term("unknown")

    def _is_one_name(self, words: Phrase) -> bool:
        """Despite a comma, which recognizers scatter: "banana, peppers", but not "cheese, fries"."""
        whole, first = self.own.get(words), self.own.get(words[:1], Term(""))
        return whole is not None and (whole.kind == "option" or first.kind != "option")

    def _rejoined(self, words: Phrase) -> Term | None:
        """One word that a recognizer wrote as two: "a void", or "pepper only" for pepperoni."""
        if len(words) != 2:
            return None
        whole = "".join(words)
        if min(map(len, words)) > 3 and (near := self._nearest(whole)) and near not in words:
            whole = near
        return self.phrases.get((whole,))

    def _nearest(self, word: str) -> str | None:
        most = 2 if len(word) > 7 else 1
        near = process.extractOne(word, self._spellings, scorer=OSA.distance, score_cutoff=most)
        return near[0] if near and near[0][0] == word[0] else None

    def _respelled(self, word: str) -> str:
        """A long word that is a letter or two from one of the menu's, or another word for a category."""
        if word in self._words or root(word) in self.menu.owners or root(word) in self._loose:
            return word
        usual = CATEGORY_NAMES.get(word.removesuffix("s"), "")
        if root(usual) in self.menu.owners:
            return usual
        return (len(word) > 4 and self._nearest(word)) or word

    def _named(self, terms: list[Term], words: Phrase) -> Iterator[Term]:
        """Joins neighbours that name an item between them: "margherita pizza", "tikka masala"."""
        place = 0
        while place < len(terms):
            term, length = terms[place], 1
            for end in range(place + 1, min(place + LONGEST, len(terms)) + 1):
                run = terms[place:end]
                if run[-1].kind not in ("item", "part", "option") or (run[1:] and run[-1].paused):
                    break
                said = words[run[0].start : run[-1].end]
                if items := self._meant(run, said):
                    exact = len(items) == 1 and len(run) > 1
                    options = () if run[1:] else term.options
                    kind, length = "item" if exact else "part", len(run)
                    term = Term(
                        kind, run[0].start, run[-1].end, " ".join(said), options, items, paused=run[0].paused
                    )
            yield term
            place += length

    def _meant(self, run: list[Term], said: Phrase) -> frozenset[str]:
        """An item that is named in full outranks those that only have its words."""
        items = self.menu.holding(said)
        whole = [term.items for term in run if term.kind == "item"]
        if not any(term.kind == "part" for term in run):  # In "a latte coffee" the coffee is no second item.
            last = roots(" ".join(said[run[-1].start - run[0].start :]))
            kinds = {roots(group) for name in items for group in self.menu.items[name].categories}
            return items & whole[0] if len(whole) == len(run) == 2 and last in kinds else frozenset()
        if len(whole) == 1:
            return items & whole[0] or items
        return frozenset() if whole else items


def _said(text: str) -> list[Phrase]:
    phrase = split(text)
    return forms(phrase) if phrase else []


def _meanings(synonyms: dict[str, tuple[str, ...]]) -> dict[Phrase, tuple[str, ...]]:
    """What each phrase may name. A thing's own name outranks another's synonym."""
    found: dict[Phrase, tuple[str, ...]] = {}
    for name, others in synonyms.items():
        for text in (*others, re.sub(r"\(.*?\)|^\d+[.)] ", "", name)):
            for phrase in _said(text):
                found[phrase] = tuple(dict.fromkeys([*found.get(phrase, ()), name]))
    found |= {phrase: (name,) for name in synonyms for phrase in _said(name)}
    for group in NICKNAMES:
        if names := next((found[phrase] for phrase in map(split, group) if phrase in found), None):
            found = dict.fromkeys(map(split, group), names) | found
    return found


def _keys(words: Phrase) -> tuple[str, str]:
    return root("".join(words)), "".join(map(root, words))


def _without_and(words: Phrase) -> Phrase:
    return tuple(root(word) for word in words if word != "and")


def _count(words: Phrase) -> str:
    if len(words) == 1 and words[0].isdecimal() and len(words[0]) < 7:
        return str(int(words[0]))
    values = [numbers.VALUES.get(word, -1) for word in words]
    if len(values) == 1 or (len(values) == 2 and values[0] >= 20 and 0 < values[1] < 10):
        return str(sum(values)) if values[0] >= 0 else ""
    return str(100 * values[0]) if words[1:] == ("hundred",) and values[0] > 0 else ""
