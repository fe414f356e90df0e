"""Values that their types find for themselves, such as codes and email addresses."""

from dataclasses import replace

from voice_agent.grammar.automaton import Span
from voice_agent.understanding.parsed import SLOT, Parsed, in_question


def with_found(parsed: Parsed) -> Parsed:
    """Their spans take the place of whatever the automaton made of the same words."""
    asked, sentence = in_question(parsed.listening), Span("", 0, len(parsed.words))
    unasked = [] if parsed.listening.restrictive else [name for name in parsed.slots if name not in asked]
    found: list[Span] = []
    for name in (*asked, *unasked):
        if parsed.words and name in parsed.slots and not parsed.slots[name].kind.listed:
            spans = parsed.slots[name].kind.find(parsed.said(name, sentence))
            for span in spans:
                if _clear_of(span, found) and (name in asked or not _is_other_number(parsed, name, span)):
                    found.append(replace(span, name=SLOT + name))
    if not found:
        return parsed
    kept = [part for span in parsed.spans for part in _left_of(span, found)]
    return replace(parsed, spans=sorted(found + kept, key=lambda span: span.start))


def _left_of(span: Span, found: list[Span]) -> list[Span]:
    """A phrase that loses one of its values keeps the others."""
    if _clear_of(span, found):
        return [span]
    inner = [part for part in span.walk() if part.name.startswith(SLOT)] if span.name == "phrase" else []
    return [part for part in inner if _clear_of(part, found)]


def _is_other_number(parsed: Parsed, name: str, span: Span) -> bool:
    """Digits that only happen to have a code's length: a year in a date, or a house number."""
    slots = parsed.slots
    if slots[name].type != "code" or not all(map(str.isdecimal, parsed.words[span.start : span.end])):
        return False
    around = [s for s in parsed.spans if s.name.startswith(SLOT) and not _clear_of(span, [s])]
    in_a_date = any(s.start < span.start and slots[s.name.removeprefix(SLOT)].type == "date" for s in around)
    return in_a_date or any(
        slots[other].type == "address" for other in parsed.listening.asked if other in slots
    )


def _clear_of(span: Span, others: list[Span]) -> bool:
    return all(span.end <= other.start or other.end <= span.start for other in others)
