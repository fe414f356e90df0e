"""Finds the values in a parsed utterance, and decides which slot each one fills."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from voice_agent.acts import Listening
from voice_agent.grammar import dates, typed
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.vocabulary import Phrasebook, Vocabulary
from voice_agent.grammar.words import Phrase

SLOT = "slot:"
"""Begins the name of a slot's rule and of its spans."""

_LINKS = {"the", "a", "an", "is", "was", "be", "will", "of", "on", "at", "um", "uh", "er", "about", "around"}
"""May stand between a cue or a slot's name and the value."""
_DETERMINERS = {"a", "an", "the", "some", "any"}
_UNDER_NEGATION = (
    "a an the any some in on at to for of from near with about too very so that really quite much more "
    "big fan fond keen interested looking mood want wanting wanna need like go going eat have do see be it um uh "
    "something anything somewhere anywhere or nor you me say said"
)
_REACHED = set(_UNDER_NEGATION.split())
"""What a "not" reaches across."""


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    values: dict[str, str]
    """What the words would mean in each slot that can take them."""
    slot: str = ""
    guessed: bool = False
    """Neither the words nor the question said which slot was meant."""
    denied: bool = False
    fallback: bool = False
    """A second choice: "Thai, or else Indian"."""


@dataclass(slots=True)
class Parsed:
    """An utterance with the spans found in it, and what was listened for."""

    words: Phrase
    clauses: tuple[int, ...]
    capitals: frozenset[int]
    spans: list[Span]
    listening: Listening
    slots: Mapping[str, Vocabulary]
    books: Mapping[str, Phrasebook]
    today: date
    ending: dict[int, Span] = field(init=False)
    starting: dict[int, Span] = field(init=False)
    unknown: set[int] = field(init=False)
    """The positions of the words that were taken as garbage."""

    def __post_init__(self) -> None:
        self.ending = {span.end: span for span in self.spans}
        self.starting = {span.start: span for span in self.spans}
        self.unknown = set(range(len(self.words))).difference(*(range(s.start, s.end) for s in self.spans))

    def named(self, *names: str) -> list[Span]:
        return [span for span in self.spans if span.name in names]

    def between(self, first: Mention, second: Mention) -> set[str]:
        return {
            self.starting[place].name for place in range(first.end, second.start) if place in self.starting
        }

    def joined(self, position: int) -> bool:
        """Whether a word stands on each side of `position`, with no pause between."""
        return 0 < position < len(self.words) and self.clauses[position - 1] == self.clauses[position]

    def before(self, position: int) -> str:
        """The name of the span that runs into `position`."""
        return self.ending[position].name if self.joined(position) and position in self.ending else ""

    def after(self, position: int) -> str:
        return self.starting[position].name if self.joined(position) and position in self.starting else ""

    def negated(self, position: int) -> bool:
        """Whether a "not" reaches the word at `position`."""
        for place in range(position, max(position - 7, 0), -1):
            if self.before(place) == "not":
                return True
            if not self.joined(place) or self.words[place - 1] not in _REACHED:
                break
        return False


def in_question(listening: Listening) -> list[str]:
    return [*listening.asked, *(slot for slot, _ in listening.confirming)]


def find_mentions(parsed: Parsed, spare: Sequence[Span]) -> list[Mention]:
    """`spare` are spans that were not the commands that they looked like, and so may be values."""
    found = [m for span in parsed.spans for m in _mentions(parsed, span)]
    found += [Mention(s.start, s.end, values) for s in spare if (values := _listed(parsed, s))]
    found = [m for m in sorted(found, key=lambda m: m.start) if m.values and not _part_of_name(parsed, m)]
    for mention in found:
        mention.slot = _cued(parsed, mention) or mention.slot
    found = [mention for mention in found if _stands(parsed, mention)]
    _assign(parsed, found)
    _deny(parsed, found)
    timed = {m.slot for m in found if not _vague(parsed, m)}
    return [m for m in found if not (_vague(parsed, m) and m.slot in timed)]


def _mentions(parsed: Parsed, span: Span) -> Iterator[Mention]:
    if span.name.startswith(SLOT):
        yield Mention(span.start, span.end, _values(parsed, span))
    elif span.name == "phrase":
        for part in span.walk():
            name, _, value = (side.strip() for side in part.literal.partition("="))
            if part.name.startswith(SLOT):
                values, slot = _values(parsed, part), part.name.removeprefix(SLOT)
                placed = slot in values and part.end - part.start < span.end - span.start
                yield Mention(part.start, part.end, values, slot * placed)
            elif part.name in parsed.books:
                tags = [p.literal.strip() for p in part.walk() if p.literal and "=" not in p.literal]
                if value := tags[-1] if tags else _listed(parsed, part).get(part.name, ""):
                    yield Mention(part.start, part.end, {part.name: value}, part.name)
            elif name in parsed.slots and value:
                yield Mention(span.start, span.end, {name: value}, name)


def _listed(parsed: Parsed, span: Span) -> dict[str, str]:
    phrase = parsed.words[span.start : span.end]
    return {name: book.meanings[phrase] for name, book in parsed.books.items() if phrase in book.meanings}


def _values(parsed: Parsed, span: Span) -> dict[str, str]:
    kind = parsed.slots[span.name.removeprefix(SLOT)].type
    if kind == "choice":
        return _listed(parsed, span)
    offered = dict(parsed.listening.values)
    values = {
        name: typed.read(slot, span, parsed.words, parsed.today, offered.get(name, slot.values))
        for name, slot in parsed.slots.items()
        if slot.type == kind
    }
    return {name: value for name, value in values.items() if value}


def _part_of_name(parsed: Parsed, mention: Mention) -> bool:
    """Whether the value stands inside another name: "New York", "Pizza Hut", but not "a new museum"."""
    if not mention.values.keys() & parsed.books.keys():
        return False
    if mention.start in parsed.capitals and all(value.islower() for value in mention.values.values()):
        beside = {mention.start - 1: mention.start, mention.end: mention.end}
        if any(parsed.joined(beside[word]) for word in beside.keys() & parsed.capitals & parsed.unknown):
            return True
    described = mention.start > 1 and parsed.words[mention.start - 2] in _DETERMINERS
    return (parsed.before(mention.start) == "prefix" and not described) or parsed.after(
        mention.end
    ) == "suffix"


def _cued(parsed: Parsed, mention: Mention) -> str:
    """The slot that the words nearby point to: "two adults", "from Boston", "the destination is Boston"."""
    words, slots = parsed.words, [parsed.slots[name] for name in mention.values]
    for slot in slots:
        named = any(words[mention.end : mention.end + len(name)] == name for name in slot.name_phrases)
        if named and slot.type == "number" and parsed.joined(mention.end):
            return slot.name
    for end in range(mention.start, max(mention.start - 4, 0), -1):
        phrases = [
            (len(p), s.name) for s in slots for p in s.cue_phrases + s.name_phrases if _ends(words, end, p)
        ]
        if phrases:
            return max(phrases, key=lambda found: (found[0], found[1] in parsed.listening.asked))[1]
        if words[end - 1] not in _LINKS:
            break
    rest = words[mention.end : mention.end + 8]
    if rest[:1] in (("is",), ("as",)) and rest[1:2] in (("my",), ("the",), ("our",)):
        return next((s.name for s in slots for p in s.name_phrases if rest[2 : 2 + len(p)] == p), "")
    return ""


def _ends(words: Phrase, end: int, phrase: Phrase) -> bool:
    return words[max(end - len(phrase), 0) : end] == phrase


def _stands(parsed: Parsed, mention: Mention) -> bool:
    """Numbers and letters are everywhere, so they count only when asked for or pointed to."""
    if not mention.slot:
        asked = in_question(parsed.listening)
        mention.values = {
            name: value
            for name, value in mention.values.items()
            if name in asked
            or parsed.slots[name].type in ("choice", "date", "time")
            or (parsed.slots[name].length or 0) >= 4
        }
    return bool(mention.values)


def _assign(parsed: Parsed, mentions: list[Mention]) -> None:
    """A value without a cue corrects the one before it, or else goes to the first free slot in question."""
    asked = in_question(parsed.listening)
    if mentions and any(span.end <= mentions[0].start for span in parsed.named("no", "not")):
        asked = [slot for slot, _ in parsed.listening.confirming] + asked
    taken = {m.slot for m in mentions if not parsed.negated(m.start)}
    latest: dict[str, Mention] = {}
    for mention in mentions:
        if not mention.slot:
            earlier = max(
                (latest[s] for s in mention.values if s in latest), key=lambda m: m.end, default=None
            )
            confirmed = [
                slot for slot, value in parsed.listening.confirming if mention.values.get(slot) == value
            ]
            if earlier and _replaces(parsed, earlier, mention):
                mention.slot, mention.guessed = earlier.slot, earlier.guessed
            elif confirmed and (parsed.negated(mention.start) or not parsed.listening.asked):
                mention.slot = confirmed[0]
            else:
                slots = [name for name in asked if name in mention.values] + list(mention.values)
                free = [name for name in slots if name not in taken]
                mention.slot = (free or slots)[0]
                mention.guessed = mention.slot not in asked and len(free) > 1
        if previous := latest.get(mention.slot):
            marks = parsed.between(previous, mention)
            mention.fallback = "otherwise" in marks and not marks & {"correction", "no"}
        latest[mention.slot] = mention
        taken.add(mention.slot)


def _replaces(parsed: Parsed, earlier: Mention, mention: Mention) -> bool:
    return (
        bool(parsed.between(earlier, mention) & {"correction", "otherwise", "no", "not"})
        or "or" in parsed.words[earlier.end : mention.start]
        or parsed.negated(earlier.start)
        or earlier.values[earlier.slot] == mention.values[earlier.slot]
        or _vague(parsed, earlier)
        or _vague(parsed, mention)
    )


def _deny(parsed: Parsed, mentions: list[Mention]) -> None:
    """ "No sugar" rules sugar out, where "no Morristown" is a correction with its comma missing."""
    seen: set[str] = set()
    for previous, mention in zip([None, *mentions], mentions, strict=False):
        pair = mention.slot, mention.values[mention.slot]
        if parsed.before(mention.start) == "no" and parsed.words[mention.start - 1] == "no":
            refused = parsed.slots[mention.slot].optional or pair in parsed.listening.confirming
            opening = all(word in ("no", "um", "uh", "oh") for word in parsed.words[: min(mention.start, 5)])
            mention.denied = refused or not (opening or mention.slot in seen)
        elif (
            previous
            and previous.denied
            and parsed.words[previous.end : mention.start][:1] in (("or",), ("nor",))
        ):
            mention.denied = mention.start - previous.end <= 3
        else:
            mention.denied = parsed.negated(mention.start)
        seen.add(mention.slot)


def _vague(parsed: Parsed, mention: Mention) -> bool:
    """A part of the day, which yields to an hour."""
    timed = any(parsed.slots[name].type == "time" for name in mention.values)
    return timed and mention.end - mention.start == 1 and parsed.words[mention.start] in dates.PERIODS
