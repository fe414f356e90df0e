"""Decides whether the caller said yes or no. A false yes can place an order, so doubt gives neither."""

from collections.abc import Sequence
from typing import Literal

from voice_agent.grammar.automaton import Span
from voice_agent.understanding.candidates import Mention
from voice_agent.understanding.parsed import CANCEL, Parsed
from voice_agent.understanding.roles import roles_of
from voice_agent.understanding.unexplained import places

_INTERRUPTIONS = ("help", "repeat", "back", "start_over", "operator")
_BEFORE_AN_ORDER = {"please", "just", "go", "ahead", "and", "okay", "ok"}
_Said = list[tuple[int, bool]]
"""Where the caller agrees or refuses."""


def find_answer(
    parsed: Parsed, mentions: Sequence[Mention], command: str | None
) -> Literal["yes", "no"] | None:
    """The last yes or no counts. Other words that refuse always count, and those that agree if alone."""
    said = [(span.start, value == "yes") for span, value in parsed.tagged("answer")] + _plain(
        parsed, mentions
    )
    if parsed.listening.yes_no:
        if command not in _INTERRUPTIONS:
            implied = _by_grammar(parsed) if parsed.plain else _by_meaning(parsed, mentions)
            refusals: _Said = [(place, agrees) for place, agrees in implied if not agrees]
            if not said:
                said = refusals if refusals or _differs(parsed, mentions) else implied
            elif not mentions and parsed.named("not", "disagreement"):  # "Yeah, that won't work"
                said += refusals
        said += [(span.start, False) for span in _cancellations(parsed, mentions, command)]
    if parsed.listening.cancelling:
        said = _with_cancel_as_yes(parsed, said)
    if not said:
        return None
    place, agrees = max(said, key=lambda item: (item[0], not item[1]))
    if not agrees:
        return "no"
    return None if any(doubt.start > place for doubt in parsed.named("doubt")) else "yes"


def _with_cancel_as_yes(parsed: Parsed, said: _Said) -> _Said:
    """As an order it agrees, and negated it refuses. In "can I cancel later" it does neither."""
    verbs = [span.start for span in parsed.named(CANCEL) if parsed.words[span.start] == "cancel"]
    if not verbs:
        return said
    plain = [item for item in said if item[0] in places(parsed.named("yes", "no"))]
    if any(map(parsed.negated, verbs)):
        return [(verbs[0], False)]
    return plain or ([(verbs[0], True)] if set(parsed.words[: verbs[0]]) <= _BEFORE_AN_ORDER else [])


def _cancellations(parsed: Parsed, mentions: Sequence[Mention], command: str | None) -> list[Span]:
    values = {mention.start for mention in mentions}
    spans = [s for s in parsed.named(CANCEL) if s.start not in values and not parsed.negated(s.start)]
    return [span for span in spans if command == "cancel" or not parsed.unsure(span)]


def _plain(parsed: Parsed, mentions: Sequence[Mention]) -> _Said:
    """The words "yes" and "no", where they are answers."""
    denied = {mention.start for mention in mentions if mention.denied}
    said, valued = [], places(mentions)
    for span in parsed.named("yes", "no"):
        if span.start in valued and len(parsed.words) > 1 and span.name == "no":
            continue  # "No children" is a number.
        if span.name == "no" and span.start and mentions:
            if span.end in denied and parsed.joined(span.end):
                continue  # "A latte with no sugar"
            if mentions[0].end <= span.start < mentions[-1].start and not parsed.listening.yes_no:
                continue  # "A zoo, no, a museum"
        if span.name == "yes":
            if not _doubted(parsed, span):
                # "I don't believe that's right"
                contradicted = parsed.joined(span.start) and _role(parsed, span) == "no"
                said.append((span.start, not (contradicted or parsed.negated(span.start))))
        elif _refuses(parsed, span):
            said.append((span.start, False))
    return said


def _role(parsed: Parsed, span: Span) -> str:
    return span.name if parsed.plain else roles_of(parsed.words)[span.start]


def _doubted(parsed: Parsed, span: Span) -> bool:
    return any(parsed.clauses[doubt.start] == parsed.clauses[span.start] for doubt in parsed.named("doubt"))


def _refuses(parsed: Parsed, no: Span) -> bool:
    """Not in "I have no car" or "no changes"."""
    if not parsed.joined(no.end) or parsed.after(no.end) == "correction":
        return True
    return _role(parsed, no) == "no" or (_role(parsed, no) == "more" and not parsed.joined(no.start))


def _differs(parsed: Parsed, mentions: Sequence[Mention]) -> bool:
    """ "Trenton would be great" does not agree to Newark."""
    held = dict(parsed.listening.confirming)
    return any(held.get(m.slot, m.values[m.slot]) != m.values[m.slot] for m in mentions)


def _by_grammar(parsed: Parsed) -> _Said:
    spans = parsed.named("agreement", "approval", "disagreement")
    negative = bool(parsed.named("not"))
    return [(s.start, s.name != "disagreement" and not negative) for s in spans if not parsed.unsure(s)]


def _by_meaning(parsed: Parsed, mentions: Sequence[Mention]) -> _Said:
    """The "good" of "a good museum" agrees to nothing, so agreement must open the turn or fill a clause."""
    roles = roles_of(parsed.words)
    held = places(m for m in mentions if (m.slot, m.values[m.slot]) in parsed.listening.confirming)
    doubted = {parsed.clauses[span.start] for span in parsed.named("doubt")}
    otherwise = places([*(m for m in mentions if not m.denied), *parsed.named("aside")])
    mixed = {parsed.clauses[p] for p, role in enumerate(roles) if role == "more" and p not in held}
    mixed |= {parsed.clauses[m.start] for m in mentions if m.start not in held}
    openings = {span.start for span in parsed.named("agreement") if span.start == 0}
    return [
        (place, role == "yes")
        for place, role in enumerate(roles)
        if place not in otherwise
        and not parsed.words[place].isdecimal()  # The model takes "0" for a no.
        and parsed.clauses[place] not in doubted
        and (role == "no" or (role == "yes" and (place in openings or parsed.clauses[place] not in mixed)))
    ]
