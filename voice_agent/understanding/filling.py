"""Fills the slots from the values that were mentioned, and says whether the answer is whole."""

from collections.abc import Collection

from voice_agent.acts import ANY, Act, Guess, Heard
from voice_agent.slots.flags import truth
from voice_agent.slots.stretches import narrowed
from voice_agent.understanding.candidates import Mention
from voice_agent.understanding.indifference import indifferent_slots
from voice_agent.understanding.parsed import CANCEL, Parsed

DOUBTFUL = 0.4
"""Less likely than not, so that no policy may accept the value without a question."""
_UNFINISHED = "a an the and or but with without in at on to from for of near my is i i'd um uh er not maybe"
_SPANNING = {"and", "to", "until", "till", "through", "thru"}
DANGLING = set(_UNFINISHED.split())


def fill(heard: Heard, parsed: Parsed, mentions: list[Mention], listened: Collection[str]) -> None:
    listening = parsed.listening
    denied: dict[tuple[str, str], None] = {}
    for previous, mention in zip([None, *mentions], mentions, strict=False):
        slot, value = mention.slot, mention.values[mention.slot]
        if mention.withdrawn:
            continue
        if parsed.slots[slot].flag:
            heard.slots[slot] = Guess(_flag(parsed, mention), 1.0)
        elif mention.denied:
            denied[slot, value] = None
            if slot in heard.slots and heard.slots[slot].value == value:
                del heard.slots[slot]
        elif _adds_to(parsed, previous, mention) and (both := _narrowed(heard.slots.get(slot), value)):
            heard.slots[slot] = both
        elif _is_further_row(parsed, mention, heard.slots.get(slot)):
            heard.further += ((slot, value),)
        elif not (mention.fallback and slot in heard.slots):
            if _is_second_item(parsed, mention, heard.slots.get(slot)):
                heard.replies = (Act("one_only", slot),)
            heard.slots[slot] = _guess(mention, heard.slots.get(slot))
            denied.pop((slot, value), None)
    heard.denied = tuple(denied)
    if denied.keys() & set(listening.confirming):
        heard.answer = "no"
    _answer_flag(parsed, heard)
    for slot in indifferent_slots(parsed, mentions):
        if slot in listened and parsed.slots[slot].any:
            heard.slots.setdefault(slot, Guess(ANY, 1.0))


def _adds_to(parsed: Parsed, previous: Mention | None, mention: Mention) -> bool:
    """It is no correction of the value just before it, and no alternative to that."""
    if not previous or previous.slot != mention.slot:
        return False
    marks = parsed.between(previous.end, mention.start) & {"correction", "otherwise", "no", CANCEL}
    around = (*parsed.words[previous.end : mention.start], *parsed.words[mention.end : mention.end + 1])
    return not marks and {"or", "instead", "about"}.isdisjoint(around)


def _narrowed(earlier: Guess | None, value: str) -> Guess | None:
    """ "After two but before four" is one stretch."""
    if earlier and not earlier.others and (both := narrowed(earlier.value, value)):
        return Guess(both, earlier.confidence)
    return None


def _is_further_row(parsed: Parsed, mention: Mention, earlier: Guess | None) -> bool:
    """ "1234 and 5678" are two orders, where "1234 or 5678" is a doubt about one."""
    slot = parsed.slots[mention.slot]
    if not (earlier and mention.rival and slot.identifies) or slot.secret or slot.type != "code":
        return False
    around = parsed.words[max(0, mention.start - 3) : mention.end + 1]
    joined = "and" in around and "or" not in around
    return joined and not earlier.others and earlier.value != mention.values[mention.slot]


def _is_second_item(parsed: Parsed, mention: Mention, earlier: Guess | None) -> bool:
    """ "A bagel and a muffin" and "Friday to Sunday" ask for two, where a request has room for one."""
    slot = parsed.slots[mention.slot]
    if not (earlier and mention.rival) or earlier.value == mention.values[mention.slot]:
        return False
    before = parsed.words[max(0, mention.start - 3) : mention.start]
    if slot.type == "date":
        return not _SPANNING.isdisjoint(before)
    return slot.kind.listed and not slot.any and "and" in before


def _guess(mention: Mention, earlier: Guess | None) -> Guess:
    """Of two values with no correction between them, neither is sure, so that the agent asks."""
    value = mention.values[mention.slot]
    if earlier and mention.rival and earlier.value != value:
        return Guess(earlier.value, 0.5, tuple(dict.fromkeys([*earlier.others, (value, 0.5)])))
    return Guess(value, DOUBTFUL if mention.doubtful else 0.5 if mention.guessed else 1.0)


def _flag(parsed: Parsed, mention: Mention) -> str:
    """ "Not waterproof" is a value of its own, and so is "I don't care if it's waterproof"."""
    slot, value = parsed.slots[mention.slot], mention.values[mention.slot]
    if slot.any and "any" in (parsed.after(mention.end), *parsed.between(mention.start - 6, mention.start)):
        return ANY
    return slot.flag[(value == slot.flag[True]) != mention.denied]


def _answer_flag(parsed: Parsed, heard: Heard) -> None:
    """After "Should it be waterproof?" a yes or no is the slot's value, as is the table's own word for it."""
    for name in parsed.listening.asked:
        if name in parsed.slots and (flag := parsed.slots[name].flag):
            holds = heard.answer == "yes" if heard.answer else truth(" ".join(parsed.words))
            # With another slot's value, a no corrects what was just confirmed.
            if holds is not None and (
                holds or not (parsed.listening.confirming and heard.slots.keys() - {name})
            ):
                heard.slots.setdefault(name, Guess(flag[holds], 1.0))
                heard.answer = None


def is_broken_off(parsed: Parsed, heard: Heard) -> bool:
    if heard.unexplained and " ".join(parsed.words).endswith(heard.unexplained[-1]):
        return True
    if not parsed.spans or (last := parsed.spans[-1]).end < len(parsed.words):
        return False
    dangling = last.name == "filler" and parsed.words[-1] in DANGLING
    return dangling or last.name in ("not", "correction", "prefix")


def is_complete(parsed: Parsed, heard: Heard, mentions: list[Mention]) -> bool:
    """Whether more words are unlikely."""
    listening, slots = parsed.listening, parsed.slots
    if not heard.matched or heard.unexplained or heard.broken_off:
        return False
    if not parsed.spans or parsed.spans[-1].end < len(parsed.words):
        return False
    for mention in mentions:
        if slots[mention.slot].kind.open_ended or slots[mention.slot].kind.wordy:
            return False
    if heard.command or (listening.yes_no and not heard.slots):
        return bool(heard.command or heard.answer)
    if listening.values and not (listening.asked or listening.yes_no):
        return bool(heard.slots)  # An open prompt over this call's own values is a menu: one is enough.
    wanted = set(listening.asked or ([] if listening.yes_no else slots))
    if not listening.restrictive:
        wanted |= {name for name, slot in slots.items() if slot.optional and not slot.kind.free}
    return wanted <= heard.slots.keys()
