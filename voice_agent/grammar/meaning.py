"""What a parsed utterance means: its values, denials, answer and command."""

from collections import Counter
from collections.abc import Collection

from voice_agent.acts import ANY, Guess, Heard
from voice_agent.grammar.answers import find_answer
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.indifference import indifferent_slots
from voice_agent.grammar.mentions import Mention, find_mentions
from voice_agent.grammar.parsed import COMMAND, PHRASED, SLOT, Parsed, in_question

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
    heard = Heard(text, command=command, answer=find_answer(parsed, mentions, command))
    denied: dict[tuple[str, str], None] = {}
    for mention in mentions:
        slot, value = mention.slot, mention.values[mention.slot]
        if slot not in listened or mention.withdrawn:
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
    if command and not others and not parsed.unknown and len(parsed.words) <= 8:
        return Heard(text, command=command, complete=True)
    return Heard(text, {slot: Guess(" ".join(text.split()), 1.0)} if parsed.words else {})


def _command(parsed: Parsed, active: Collection[str]) -> tuple[str | None, list[Span]]:
    """The command, and the spans that only looked like one.

    Words such as "help" and "back" are commands only on their own: with no value in the utterance and
    nothing unknown in their clause. Phrases tagged `{anywhere}`, and an agent's own, always are.
    """
    valued = any(span.name.startswith(SLOT) for top in parsed.spans for span in (top, *top.walk()))
    content = Counter(
        parsed.clauses[s.start] for s in parsed.spans if s.name not in ("filler", "no", "correction")
    )
    found = [(span, name) for span, name in parsed.tagged("command") if name in active]
    spare = []
    for span in parsed.spans:
        if not span.name.startswith((COMMAND, PHRASED)):
            continue
        if _is_label(parsed, span):
            fires = content[parsed.clauses[span.start]] == 1 and not (valued or parsed.unsure(span))
            fires &= parsed.words[max(span.start - 1, 0)] != "with"
        else:
            fires = _is_sure(span) or not (valued or parsed.unsure(span))
        if fires:
            found.append((span, span.name.partition(":")[2]))
        else:
            spare.append(span)

    def urgency(item: tuple[Span, str]) -> tuple[int, ...]:
        span, name = item
        built_in = span.name.startswith(COMMAND)
        return not name.startswith("transfer"), name == "goodbye", built_in, not _is_sure(span), span.start

    meant = [(span, name) for span, name in found if not parsed.negated(span.start)]
    return (min(meant, key=urgency)[1] if meant else None), spare


def _is_sure(span: Span) -> bool:
    return not span.name.startswith(COMMAND) or any(part.literal == "anywhere" for part in span.walk())


def _is_label(parsed: Parsed, span: Span) -> bool:
    """A slot's name alone may ask for a change, but not in "the date is fine"."""
    words = parsed.words[span.start + (parsed.words[span.start] == "the") : span.end]
    return any(words in slot.name_phrases for slot in parsed.slots.values())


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
