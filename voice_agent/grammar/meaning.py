"""What a parsed utterance means: its values, denials, answer and command."""

from collections.abc import Collection
from typing import Literal

from voice_agent.acts import ANY, Guess, Heard
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.indifference import indifferent_slots
from voice_agent.grammar.mentions import Mention, Parsed, find_mentions, in_question

COMMAND, PHRASED = "command:", "phrased:"
"""Begin the span names of built-in commands, and of those whose phrases an agent lists."""

_UNFINISHED = "a an the and or but with without in at on to from for of near my is i i'd um uh er not maybe"
_DANGLING = set(_UNFINISHED.split())


def interpret(text: str, parsed: Parsed, commands: Collection[str]) -> Heard:
    listening = parsed.listening
    listened = in_question(listening) if listening.restrictive else parsed.slots
    command, spare = _command(parsed, commands)
    for name in listening.asked:
        if name in parsed.slots and parsed.slots[name].type == "text":
            return _dictation(text, parsed, name, command)
    mentions = find_mentions(parsed, spare)
    heard = Heard(text, command=command, answer=_answer(parsed, mentions))
    denied: dict[tuple[str, str], None] = {}
    for mention in mentions:
        slot, value = mention.slot, mention.values[mention.slot]
        if slot not in listened:
            continue
        if mention.denied:
            denied[slot, value] = None
            if slot in heard.slots and heard.slots[slot].value == value:
                del heard.slots[slot]
        elif not (mention.fallback and slot in heard.slots):
            heard.slots[slot] = Guess(value, 0.5 if mention.guessed else 1.0)
            denied.pop((slot, value), None)
    heard.denied = tuple(denied)
    if denied.keys() & set(listening.confirming):
        heard.answer = "no"
    for slot in indifferent_slots(parsed, mentions):
        if slot in listened and parsed.slots[slot].any:
            heard.slots.setdefault(slot, Guess(ANY, 1.0))
    heard.complete = _complete(parsed, heard, mentions)
    return heard


def _dictation(text: str, parsed: Parsed, slot: str, command: str | None) -> Heard:
    """Whatever is said is the value, unless it is a command and nothing else."""
    others = [span for span in parsed.spans if not span.name.startswith((COMMAND, PHRASED, "filler"))]
    if command and not others and len(parsed.words) <= 8 and not _unknown_clauses(parsed):
        return Heard(text, command=command, complete=True)
    return Heard(text, {slot: Guess(" ".join(text.split()), 1.0)} if parsed.words else {})


def _tagged(parsed: Parsed, name: str) -> list[tuple[Span, str]]:
    """The values of the tags `{name=value}` in the agent's own phrases."""
    tags = [(span, part.literal.partition("=")) for span in parsed.named("phrase") for part in span.walk()]
    return [(span, value.strip()) for span, (key, _, value) in tags if key.strip() == name]


def _unknown_clauses(parsed: Parsed) -> set[int]:
    return {parsed.clauses[place] for place in parsed.unknown}


def _command(parsed: Parsed, active: Collection[str]) -> tuple[str | None, list[Span]]:
    """The command, and the spans that only looked like one.

    Words such as "help" and "back" are commands only on their own: with no value in the utterance and
    nothing unknown in their clause. Phrases tagged `{anywhere}`, and an agent's own, always are.
    """
    unknown = _unknown_clauses(parsed)
    valued = any(span.name.startswith("slot:") for top in parsed.spans for span in (top, *top.walk()))
    found = [(span, name) for span, name in _tagged(parsed, "command") if name in active]
    spare = []
    for span in parsed.spans:
        if span.name.startswith((COMMAND, PHRASED)):
            sure = span.name.startswith(PHRASED) or any(part.literal == "anywhere" for part in span.walk())
            if _is_label(parsed, span):
                clause = [s for s in parsed.spans if parsed.clauses[s.start] == parsed.clauses[span.start]]
                if any(s is not span and s.name not in ("filler", "no", "correction") for s in clause):
                    continue
                sure = False
            if sure or not (valued or parsed.clauses[span.start] in unknown):
                found.append((span, span.name.partition(":")[2]))
            else:
                spare.append(span)

    def urgency(item: tuple[Span, str]) -> tuple[bool, bool, bool, int]:
        span, name = item
        return not name.startswith("transfer"), name == "goodbye", span.name.startswith(COMMAND), span.start

    meant = [(span, name) for span, name in found if not parsed.negated(span.start)]
    return (min(meant, key=urgency)[1] if meant else None), spare


def _is_label(parsed: Parsed, span: Span) -> bool:
    """ "The date" may ask for a change, but not in "the date is fine"."""
    words = parsed.words[span.start + (parsed.words[span.start] == "the") : span.end]
    return any(words in slot.name_phrases for slot in parsed.slots.values())


def _answer(parsed: Parsed, mentions: list[Mention]) -> Literal["yes", "no"] | None:
    """The last yes or no counts. Words such as "right" and "fine" count if there is none."""
    unknown = _unknown_clauses(parsed)
    starts = {mention.start: mention for mention in mentions}
    said = _tagged(parsed, "answer")
    for span in parsed.named("yes", "no"):
        following = starts.get(span.end)
        determiner = span.name == "no" and parsed.words[span.end - 1] == "no" and parsed.joined(span.end)
        if determiner and following and following.denied and span.start:
            continue  # "A latte with no sugar"
        if determiner and parsed.before(span.start) == "filler" and span.end not in parsed.starting:
            continue  # "I have no car"
        corrects = mentions and mentions[0].end <= span.start < mentions[-1].start
        if not (span.name == "no" and corrects and not parsed.listening.yes_no):
            said.append((span, "no" if parsed.negated(span.start) else span.name))
    if not said:
        for span in parsed.named("agreement", "disagreement"):
            if parsed.clauses[span.start] not in unknown:
                agrees = span.name == "agreement" and not parsed.negated(span.start)
                said.append((span, "yes" if agrees else "no"))
    if not said:
        return None
    return "yes" if max(said, key=lambda item: item[0].start)[1] == "yes" else "no"


def _complete(parsed: Parsed, heard: Heard, mentions: list[Mention]) -> bool:
    """Whether more words are unlikely."""
    listening, slots = parsed.listening, parsed.slots
    if not heard.matched or not parsed.spans:
        return False
    last = parsed.spans[-1]
    if last.end < len(parsed.words) or last.name in ("not", "correction", "prefix"):
        return False
    if last.name == "filler" and parsed.words[-1] in _DANGLING:
        return False
    for mention in mentions:
        if slots[mention.slot].type in ("digits", "spelled") and not slots[mention.slot].length:
            return False
    if heard.command or (listening.yes_no and not heard.slots):
        return bool(heard.command or heard.answer)
    if listening.values and not (listening.asked or listening.yes_no):
        return bool(heard.slots)  # An open prompt over this call's own values is a menu: one is enough.
    wanted = set(listening.asked or ([] if listening.yes_no else slots))
    if not listening.restrictive:
        wanted |= {name for name, slot in slots.items() if slot.optional and slot.type != "text"}
    return wanted <= heard.slots.keys()
