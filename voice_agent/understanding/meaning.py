"""What a parsed utterance means: its values, answer, command and topics, and the words that are left."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from voice_agent.acts import ANY, Guess, Heard
from voice_agent.understanding.candidates import Mention
from voice_agent.understanding.choices import Choices
from voice_agent.understanding.commands import find_commands, find_remark, with_ordinals
from voice_agent.understanding.dictation import MESSAGE
from voice_agent.understanding.filling import fill, is_broken_off, is_complete
from voice_agent.understanding.limits import Limit, within_limits
from voice_agent.understanding.mentions import find_mentions
from voice_agent.understanding.parsed import COMMAND, PHRASED, SLOT, Parsed, in_question
from voice_agent.understanding.remarks import kinds_of
from voice_agent.understanding.topics import CERTAIN, CLEAR, MAIN, SURE, Topics, TopicWords
from voice_agent.understanding.unexplained import find_unexplained, places
from voice_agent.understanding.yes_no import find_answer

_COURTESIES = ("goodbye", "thanks", "hello")
_GENERAL = ("help", "cancel", "back", "repeat", "amend", "abilities")
"""Commands whose words may be part of a topic: "cancel my card"."""


def interpret(
    parsed: Parsed, commands: Collection[str], topics: Topics, choices: Choices, limits: Sequence[Limit]
) -> Heard:
    listened = in_question(parsed.listening) if parsed.listening.restrictive else parsed.slots
    parsed = with_ordinals(parsed, commands)
    found, spare = find_commands(parsed, commands)
    every, refusals = within_limits(parsed, find_mentions(parsed, spare), limits)
    mentions = [mention for mention in every if mention.slot in listened]
    if not parsed.quick and any(
        s.name.startswith(SLOT) and not places([s]) & places(mentions) for s in parsed.spans
    ):
        parsed = replace(parsed, plain=False)  # The "two" of "yes, two" fills no slot, and must not get lost.
    if spare and not parsed.quick and parsed.listening.yes_no:
        parsed = replace(parsed, plain=False)  # Nor must the "help" of "yes, I need help".
    asked = [] if parsed.plain else topics.find(parsed, mentions)
    if found:  # "Cancel my appointment" sounds much like making one.
        asked = [one for one in asked if one.guess.value != MAIN]
    remark = None if found or parsed.plain else find_remark(parsed, commands)
    answered = any(m.slot in parsed.listening.asked or parsed.listening.confirming for m in mentions)
    if MESSAGE in found or (remark and remark.value == MESSAGE and not answered):
        # Whoever is named in "ask the clerk to call me" is to get the message, and not the call.
        asked = [one for one in asked if not one.guess.value.startswith("transfer:")]
    elif mentions:
        remark = None
    if remark:
        # The owner knows best what a question like "what is your name" means on this line.
        asked = [one for one in asked if topics.outranks(parsed, one, remark)]
        remark, mentions = (None, mentions) if asked else (remark, [])
    if any(one.guess.confidence >= CLEAR for one in asked):
        found = [name for name in found if name not in _GENERAL]
    elif found == ["help"] and not parsed.plain and len(parsed.unknown) > 1:
        found = []  # "I lost a book, what do I do" wants help with the book, and not with the call.
    mentions = [m for m in mentions if not any(_belongs(m, one) for one in asked)]

    command = found[0] if found else None
    heard = Heard(parsed.text, command=command, also=tuple(found[1:]))
    heard.answer, heard.topics = find_answer(parsed, mentions, command), tuple(one.guess for one in asked)
    fill(heard, parsed, mentions, listened)
    heard.replies += refusals
    if not parsed.plain:
        agreed = heard.answer == "yes" and parsed.listening.yes_no
        explained = places(mentions) | _by_grammar(parsed, heard, spare=places(spare))
        explained |= {p for one in asked if _accounts(one, agreed) for p in range(one.start, one.end)}
        heard.unexplained = find_unexplained(parsed, explained, agreed)
        passing = {name for m in every if not m.slot for name in m.values}
        if remark and remark.confidence < CERTAIN and parsed.listening.asked:
            # An answer comes first: "I'll swing by and grab it" only sounds like "let me grab a pen".
            _take_described(heard, parsed, choices, passing)
        if remark:
            _take_remark(heard, parsed, remark)
        if not (heard.command or refusals):
            _take_described(heard, parsed, choices, passing)
            heard.off_topic = _is_off_topic(heard, parsed)
    heard.broken_off = is_broken_off(parsed, heard)
    heard.complete = is_complete(parsed, heard, mentions)
    return heard


def _belongs(mention: Mention, asking: TopicWords) -> bool:
    """Whether the value is only part of what is asked about: "are you open on Sunday"."""
    return not asking.is_task and asking.guess.confidence >= CLEAR and asking.holds(mention.start)


def _accounts(asking: TopicWords, agreed: bool) -> bool:
    """Beside a yes, "and a garlic bread" is no question about the menu."""
    if agreed:
        return not asking.is_task and min(asking.inquiring, asking.guess.confidence) >= SURE
    return asking.guess.confidence >= CLEAR


def _by_grammar(parsed: Parsed, heard: Heard, spare: Collection[int]) -> set[int]:
    """The words of the answer and the commands. A new value accounts for the "but make it" around it."""
    held = dict(parsed.listening.confirming)
    if heard.denied or any(held.get(name) != guess.value for name, guess in heard.slots.items()):
        return places(parsed.spans)
    commands = [span for span in parsed.spans if span.name.startswith((COMMAND, PHRASED))]
    tagged = [span for name in ("answer", "command") for span, _ in parsed.tagged(name)]
    obeyed = [span for span in commands if heard.command and span.start not in spare]
    return places([*parsed.named("yes", "no"), *tagged, *obeyed])


def _take_remark(heard: Heard, parsed: Parsed, remark: Guess) -> None:
    listening, name = parsed.listening, remark.value
    if heard.slots or (heard.answer == "yes" and (name not in _COURTESIES or heard.unexplained)):
        return
    open_to_any = [s for s in listening.asked if s in parsed.slots and parsed.slots[s].any]
    offered = listening.yes_no and listening.commands and not listening.confirming
    if name == "dont_know" and open_to_any and not listening.yes_no:
        heard.slots = {slot: Guess(ANY, remark.confidence) for slot in open_to_any}
    elif name == "thanks" and offered and not heard.answer:
        heard.answer = "no"  # Thanks alone turn down an offer of more.
    elif not (heard.answer and name in ("thanks", "hello") and listening.confirming):
        heard.command, heard.confidence = name, 1.0 if heard.answer else remark.confidence
        if name == "dont_know":
            heard.answer = None
    heard.unexplained = ()


def _take_described(heard: Heard, parsed: Parsed, choices: Choices, passing: Collection[str]) -> None:
    """Words that nothing else surely explains may describe a value. `passing` slots were only mentioned."""
    if heard.denied or heard.answer or parsed.listening.yes_no or not parsed.unknown:
        return
    kinds = kinds_of(parsed.words)
    tasks = tuple(guess for guess in heard.topics if guess.value.startswith("task:"))
    sure = any(guess.confidence >= CERTAIN for guess in heard.topics if guess not in tasks)
    if sure or kinds["question"] + kinds["noise"] >= CLEAR:
        return
    described = {n: g for n, g in choices.described(parsed, heard.slots).items() if n not in passing}
    if described:
        heard.slots, heard.topics = heard.slots | described, tasks


def _is_off_topic(heard: Heard, parsed: Parsed) -> bool:
    kinds = kinds_of(parsed.words)
    asks = sum(kinds[kind] for kind in ("question", "request", "story", "danger", "operator")) >= 0.5
    return asks and bool(heard.unexplained) and not (heard.topics or heard.slots or heard.denied)
