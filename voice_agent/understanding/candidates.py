"""The runs of words in which the automaton found a value, and what they would mean in each slot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from voice_agent.grammar.automaton import Span
from voice_agent.grammar.words import split
from voice_agent.slots.almanac import PERIODS
from voice_agent.understanding.parsed import SLOT, Parsed
from voice_agent.understanding.tags import LATEST


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    values: dict[str, str]
    """What the words would mean in each slot that can take them."""
    slot: str = ""
    guessed: bool = False
    """Neither the words nor the question said which slot was meant."""
    doubtful: bool = False
    """The words may stand for something that the agent does not know: "oat milk"."""
    denied: bool = False
    fallback: bool = False
    """A second choice: "Thai, or else Indian"."""
    rival: bool = False
    """Nothing says that it replaces the value before it: "a museum or a zoo"."""
    withdrawn: bool = False
    """The caller took it back: "to Boston, sorry, from Boston"."""
    passing: bool = False
    """It is only mentioned, and has no slot: "I had Chinese last night"."""
    minor: bool = False
    """It seems to be only mentioned, and fills its slot only if nothing else does."""
    outranked: str = ""
    """The slot that it would have filled, had there been no surer value."""
    spotted: bool = False
    """No grammar found it: a name, an address, "me and my wife"."""
    pointed: bool = False
    """Its place in the sentence shows what it counts: "a table for four"."""


def find_candidates(parsed: Parsed, spare: Sequence[Span]) -> list[Mention]:
    """`spare` are spans that were not the commands that they looked like, and so may be values."""
    found = [half for span in parsed.spans for m in _mentions(parsed, span) for half in _halves(parsed, m)]
    return found + [Mention(s.start, s.end, values) for s in spare if (values := parsed.listed(s))]


def _mentions(parsed: Parsed, span: Span) -> Iterator[Mention]:
    if span.name.startswith(SLOT):
        yield Mention(span.start, span.end, parsed.values(span))
        if parsed.words[span.start] == "this" and parsed.words[span.end - 1] in PERIODS:
            days = [name for name, slot in parsed.slots.items() if slot.type == "date" and not slot.birth]
            yield Mention(span.start, span.start + 1, dict.fromkeys(days, parsed.today.isoformat()))
    elif span.name == "phrase":
        for mention in _in_rule(parsed, span):
            # Where the agent's grammar has words around a slot, they tell which slot it is.
            bare = (mention.start, mention.end) == (span.start, span.end) and len(mention.values) > 1
            yield replace(mention, slot="") if bare else mention


def _in_rule(parsed: Parsed, span: Span) -> list[Mention]:
    """A rule means what its slots and tags say. With neither, it may itself be a value's words."""
    found: list[Mention] = []
    for part in span.parts:
        name, _, value = part.literal.partition("=")
        if value == LATEST:
            if found and name in found[-1].values:
                found[-1].slot = name
        elif name in parsed.slots:
            found.append(Mention(span.start, span.end, {name: value}, name))
        elif value and not name:
            listed = {name: book.meanings.get(split(value), "") for name, book in parsed.books.items()}
            found.append(Mention(span.start, span.end, {name: v for name, v in listed.items() if v}))
        elif part.name.startswith(SLOT):
            values, slot = parsed.values(part), part.name.removeprefix(SLOT)
            found.append(Mention(part.start, part.end, values, slot if slot in values else ""))
        elif (values := parsed.listed(part)) and not any(
            inner.literal or inner.name.startswith(SLOT) for inner in part.walk()
        ):
            found.append(Mention(part.start, part.end, values, part.name if part.name in values else ""))
        else:
            found += _in_rule(parsed, part)
    return found


def _halves(parsed: Parsed, mention: Mention) -> list[Mention]:
    """ "South, Indian" is two values, though "South Indian" is one."""
    for place in range(mention.start + 1, mention.end):
        if not parsed.joined(place) and mention.values.keys() & parsed.books.keys():
            spans = Span("", mention.start, place), Span("", place, mention.end)
            halves = [Mention(span.start, span.end, parsed.listed(span)) for span in spans]
            if all(half.values for half in halves):
                return halves
    return [mention]
