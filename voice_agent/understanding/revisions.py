"""Gives each value a slot in the light of those before it: a second value may correct the first."""

from itertools import pairwise, zip_longest

from voice_agent.grammar import numbers
from voice_agent.grammar.words import DETERMINERS
from voice_agent.slots.almanac import PERIODS
from voice_agent.slots.stretches import is_stretch
from voice_agent.understanding.candidates import Mention
from voice_agent.understanding.parsed import CANCEL, Parsed

_TURNS = {"um", "uh", "er", "erm", "hmm", "oh", "well", "instead", "then"}
_ADDING = {"and", "also", "plus"}


def assign(parsed: Parsed, mentions: list[Mention]) -> None:
    """A value without a cue corrects the one before it, or else goes to the first free slot in question."""
    asked, confirming = list(parsed.listening.asked), [slot for slot, _ in parsed.listening.confirming]
    for mention in mentions:
        repeated = [slot for slot, value in parsed.listening.confirming if mention.values.get(slot) == value]
        if repeated and not mention.slot and (mention.denied or not asked):
            mention.slot = repeated[0]
    refused = [m.slot for m in mentions if m.slot in confirming and m.denied]
    objects = bool(mentions) and "no" in parsed.between(0, mentions[0].start)
    ranks = [refused, *([confirming, asked] if objects else [asked, confirming]), list(parsed.slots)]
    taken = {m.slot for m in mentions if not m.denied}
    latest: dict[str, Mention] = {}
    for mention in mentions:
        earlier = max((latest[s] for s in mention.values if s in latest), key=lambda m: m.end, default=None)
        if not mention.slot and earlier and _replaces(parsed, earlier, mention):
            mention.slot, mention.guessed = earlier.slot, earlier.guessed
        elif not mention.slot:
            choices = ([s for s in rank if s in mention.values and s not in taken] for rank in ranks)
            free = next(filter(None, choices), [earlier.slot] if earlier else list(mention.values))
            mention.slot, mention.guessed = free[0], len(free) > 1 and free[0] not in asked
        if earlier:
            marks = parsed.between(earlier.end, mention.start)
            corrects = bool(marks & {"correction", "no", CANCEL})
            mention.fallback = earlier.slot == mention.slot and "otherwise" in marks and not corrects
            earlier.withdrawn = corrects and earlier.values == mention.values
            mention.rival = not (corrects or _restarts(parsed, earlier, mention))
        latest[mention.slot] = mention
        taken.add(mention.slot)


def _replaces(parsed: Parsed, earlier: Mention, mention: Mention) -> bool:
    return (
        bool(parsed.between(earlier.end, mention.start) & {"correction", "otherwise", "no", "not", CANCEL})
        or "or" in parsed.words[earlier.end : mention.start]
        or earlier.denied
        or mention.denied
        or earlier.values[earlier.slot] == mention.values[earlier.slot]
        or is_vague(parsed, earlier)
        or is_vague(parsed, mention)
    )


def _restarts(parsed: Parsed, earlier: Mention, mention: Mention) -> bool:
    """Whether the caller hesitates, changes course, or says the words before the value over again."""
    gap = parsed.words[earlier.end : mention.start]
    again = not DETERMINERS.issuperset(gap) and parsed.words[: earlier.start][-len(gap) :] == gap
    suggests = {("how", "about"), ("what", "about")} & set(pairwise(gap))
    closing = {"instead", "then"} & set(parsed.words[mention.end : mention.end + 2])
    return bool(again or suggests or closing or _TURNS.intersection(gap))


def is_further(parsed: Parsed, mention: Mention, mentions: list[Mention], slot: str) -> bool:
    """Whether it comes on top of the slot's value, like a later date that corrects nothing."""

    def counts(one: Mention) -> bool:
        return slot in (one.slot, one.outranked) and not (
            one.denied or one.withdrawn or is_vague(parsed, one)
        )

    if not counts(mention):
        return False
    before = [other for other in mentions if other.end <= mention.start and counts(other)]
    first = before[-1].values[slot] if before else dict(parsed.listening.confirming).get(slot)
    start = before[-1].end if before else 0
    gap = parsed.words[start : mention.start]
    if first is None or not (before or _ADDING.intersection(gap)):
        return False
    marks = parsed.between(start, mention.start) & {"correction", "otherwise", "no", "not", CANCEL}
    turns = (_TURNS | {"or", "about", "change"}) - {"then"}
    if marks or turns.intersection(gap) or "instead" in parsed.words[mention.end : mention.end + 2]:
        return False
    value = mention.values[slot]
    return value > first if parsed.slots[slot].ordered else value != first


def mend(parsed: Parsed, mentions: list[Mention]) -> None:
    """A correction may mend only the end of a number: "555 0143, no, 0142" is neither of the two."""
    for mention, following in zip_longest(mentions, mentions[1:]):
        if mention.slot in parsed.books:
            continue
        place = mention.end
        while (span := parsed.starting.get(place)) and span.name in ("no", "correction"):
            place = span.end
        if mention.end < place < len(parsed.words) and numbers.is_number(parsed.words[place]):
            if not following or following.start > place:
                mention.withdrawn = True
            elif following.slot == mention.slot and parsed.slots[mention.slot].type == "digits":
                old, new = mention.values[mention.slot], following.values[mention.slot]
                following.doubtful = 2 * len(new) <= len(old)


def is_vague(parsed: Parsed, mention: Mention) -> bool:
    """A stretch, or a part of the day with no hour."""
    if any(map(is_stretch, mention.values.values())):
        return True
    timed = any(parsed.slots[name].type == "time" for name in mention.values)
    said = parsed.words[mention.start : mention.end]
    return timed and said[-1] in PERIODS and set(said[:-1]) <= {"in", "the", "at", "this"}
