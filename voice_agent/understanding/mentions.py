"""Finds the values in a parsed utterance, whether the caller wants each, and which slot it fills."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from voice_agent.grammar.automaton import Span
from voice_agent.grammar.words import DETERMINERS
from voice_agent.slots.almanac import WEEKDAYS
from voice_agent.slots.slot import Slot
from voice_agent.slots.stretches import interval, is_stretch
from voice_agent.understanding import pointers, purposes, revisions, spotting, stances
from voice_agent.understanding.candidates import Mention as Mention
from voice_agent.understanding.candidates import find_candidates
from voice_agent.understanding.context import Context
from voice_agent.understanding.parsed import Parsed
from voice_agent.understanding.spotted import partial_names, with_spotted

POSSIBLE, WANTED, FIRM = 0.25, 0.35, 0.65
"""The least chances that a value is wanted: to be checked with the caller, to be taken, and to rival another.

They lean towards keeping it, as a lost value costs more than one that is read back in vain.
"""
CONCEIVABLE = 0.1
ALTERED = 0.25
"""The chance of "oat milk" not being milk at which the caller is asked."""


def find_mentions(parsed: Parsed, spare: Sequence[Span]) -> list[Mention]:
    """`spare` are spans that were not the commands that they looked like, and so may be values."""
    sentence = Context(parsed.words, parsed.clauses)
    found = [m for m in find_candidates(parsed, spare) if m.values and not _inside_name(parsed, m)]
    filled = {name for mention in found for name in mention.values}
    found += [mention for mention in partial_names(parsed) if filled.isdisjoint(mention.values)]
    found = sorted([*with_spotted(parsed, sentence, found), *_zeros(parsed)], key=lambda m: m.start)
    for place, mention in enumerate(found):
        _weigh(parsed, sentence, mention, place > 0 and _completes(parsed, found[place - 1], mention))
    found = [mention for mention in found if not _glosses(parsed, mention, found)]
    passing = [mention for mention in found if mention.passing]
    found = [mention for mention in found if mention.values and not mention.passing]
    revisions.assign(parsed, found)
    _deny(parsed, found)
    revisions.mend(parsed, found)
    ends = {mention.end for mention in found}
    unread = {end for end, word in enumerate(parsed.words, 1) if word[0].isdecimal() and end not in ends}
    found = [m for m in found if not (m.start in unread and revisions.is_vague(parsed, m))]  # "5.77 at night"
    firm = {m.slot for m in found if not (m.denied or _yields(parsed, m))}
    for mention in found:
        if not mention.denied and _yields(parsed, mention) and mention.slot in firm:
            mention.outranked, mention.slot = mention.slot, ""
    return sorted(found + passing, key=lambda m: m.start)


def prepare(slots: Iterable[Slot]) -> None:
    """Fits or loads the models that these slots need, which a call would otherwise wait for."""
    for slot in slots:
        stances.models()
        if slot.kind.wordy or slot.kind.free or purposes.counts(slot) == "party":
            spotting.model()


def _zeros(parsed: Parsed) -> Iterator[Mention]:
    """ "No children" is a number."""
    amounts = [slot for slot in parsed.slots.values() if slot.type == "number"]
    for place, word in enumerate(parsed.words):
        if amounts and word in ("no", "without") and parsed.joined(place + 1):
            noun = parsed.words[place + 1]
            slot = next((slot for slot in amounts if (noun,) in slot.name_phrases), None)
            if not (slot or parsed.quick) and place + 1 in parsed.unknown and len(amounts) > 1:
                slot = purposes.counted(amounts, noun)
            if slot:
                yield Mention(place, place + 2, {slot.name: "0"}, slot.name, spotted=True)


def _completes(parsed: Parsed, thing: Mention, mention: Mention) -> bool:
    """The day or time straight after a thing that is wanted is part of the wish: "a check-up tomorrow"."""
    wanted = thing.values.keys() & parsed.books.keys() and not (thing.passing or thing.denied or thing.minor)
    timed = any(parsed.slots[name].ordered for name in mention.values)
    return bool(wanted and timed and thing.end == mention.start and parsed.joined(mention.start))


def _weigh(parsed: Parsed, sentence: Context, mention: Mention, completes: bool) -> None:
    """Settles all that a value's own surroundings tell."""
    start = stances.core(sentence, mention.start, mention.end)
    listed = bool(mention.values.keys() & parsed.books.keys())
    bare = not (listed or mention.spotted) and stances.is_bare(parsed.words[start : mention.end])
    if bare and not mention.slot and parsed.words[mention.start] in ("about", "around"):  # Found as a time.
        amounts = [name for name, slot in parsed.slots.items() if slot.type == "number"]
        mention.values |= {n: value for n in amounts if (value := parsed.read(n, start, mention.end))}
    mention.slot = pointers.cued(parsed, mention) or mention.slot
    if not mention.slot:
        mention.values = pointers.by_age(parsed, mention)
    mention.denied = parsed.negated(mention.start) and not mention.spotted
    judgement = None
    if mention.values and _needs_judging(parsed, mention, bare):
        kind = "choice" if listed else parsed.slots[next(iter(mention.values))].type
        judgement = stances.judge(sentence, mention.start, mention.end, kind)
        if not mention.slot:
            (pointers.place_number if bare else pointers.place_twin)(parsed, mention, judgement.roles)
    if not mention.slot:
        mention.values = pointers.standing(parsed, mention)
    if judgement and mention.values and not (completes and judgement.stances["refused"] < WANTED):
        _take_stance(parsed, mention, judgement)


def _needs_judging(parsed: Parsed, mention: Mention, bare: bool) -> bool:
    """Where the grammar knows every word, little can be in doubt, and only other words can settle it."""
    if parsed.quick or mention.spotted:
        return False
    alone = not (parsed.joined(mention.start) or parsed.joined(mention.end))
    asked = mention.values.keys() & set(parsed.listening.asked)
    pronoun = parsed.words[mention.start : mention.end] == ("one",)
    in_doubt = not mention.slot and (len(asked) != 1 or pronoun if bare else len(mention.values) > 1)
    timed = any(parsed.slots[name].ordered for name in mention.values)
    if timed and not alone and len(parsed.named("filler")) > 2:  # "How are you today"
        return True
    return bool(parsed.unknown) or (in_doubt and not alone) or parsed.after(mention.end) == "not"


def _take_stance(parsed: Parsed, mention: Mention, judgement: stances.Judgement) -> None:
    chances, roles = judgement.stances, judgement.roles
    slots = [parsed.slots[name] for name in ([mention.slot] if mention.slot else mention.values)]
    if slots[0].identifies and slots[0].type == "code" and not parsed.named("no", "not", "correction"):
        return  # Nobody recites an order's number in passing.
    beside = {
        word
        for word, joint in ((mention.start - 1, mention.start), (mention.end,) * 2)
        if parsed.joined(joint)
    }
    if slots[0].kind.listed and not slots[0].flag and beside & parsed.unknown:
        mention.doubtful |= roles["altered"] > ALTERED
    mention.minor = chances["wanted"] < FIRM
    # Leaving a place sounds like giving it up, but not when the place has just been asked for.
    sets_out = roles["from"] > pointers.SURE and slots[0].name in parsed.listening.asked
    if chances["wanted"] >= WANTED or (
        sets_out and slots[0].kind.listed and chances["wanted"] >= CONCEIVABLE
    ):
        return
    # What happened last Saturday, or how old a child is, can be just what a slot is for.
    facts = [s for s in slots if s.past or s.birth or not (s.kind.listed or s.ordered or purposes.counts(s))]
    bound = next((role for role in ("after", "before") if roles[role] > pointers.SURE), "")
    if chances["refused"] > chances["passing"]:
        mention.denied = True
    elif facts:
        mention.values = {slot.name: mention.values[slot.name] for slot in facts}
    elif bound and slots[0].ordered and not is_stretch(value := mention.values[slots[0].name]):
        # "I finish at four, so after that"
        mention.values = {slots[0].name: interval(value) if bound == "after" else interval(last=value)}
        mention.denied = False
    elif chances["wanted"] >= POSSIBLE:
        mention.doubtful = True
    elif not mention.denied:
        mention.passing, mention.slot = True, ""


def _glosses(parsed: Parsed, mention: Mention, found: list[Mention]) -> bool:
    """ "August 26th, a Sunday" is one date."""
    *before, last = parsed.words[mention.start : mention.end]
    if last not in WEEKDAYS or before not in ([], ["on"]):
        return False
    near = [m for m in found if m is not mention and max(m.start - mention.end, mention.start - m.end) <= 1]
    dates = [
        m.values[n] for m in near for n in m.values if parsed.slots[n].type == "date" and m.end - m.start > 1
    ]
    return any(not is_stretch(d) and date.fromisoformat(d).weekday() == WEEKDAYS.index(last) for d in dates)


def _inside_name(parsed: Parsed, mention: Mention) -> bool:
    """Whether a listed value stands inside another name: "New York", "Pizza Hut", but not "a new museum"."""
    start, end = mention.start, mention.end
    if mention.values.keys().isdisjoint(parsed.books):
        return False
    if start in parsed.capitals and all(value.islower() for value in mention.values.values()):
        for place, joint in ((start - 1, start), (end, end)):
            if place in parsed.capitals and place in parsed.unknown and parsed.joined(joint):
                return True
    described = start > 1 and parsed.words[start - 2] in DETERMINERS
    return (parsed.before(start) == "prefix" and not described) or parsed.after(end) == "suffix"


def _deny(parsed: Parsed, mentions: list[Mention]) -> None:
    """ "No sugar" rules sugar out, where "no Morristown" is a correction with its comma missing."""
    seen: set[str] = set()
    for previous, mention in zip([None, *mentions], mentions, strict=False):
        pair = mention.slot, mention.values[mention.slot]
        if parsed.before(mention.start) == "no" and parsed.words[mention.start - 1] == "no":
            slot = parsed.slots[mention.slot]
            refused = (
                slot.optional
                or (slot.feature.verb != "is" and bool(slot.flag))
                or pair in parsed.listening.confirming
            )
            opening = all(word in ("no", "um", "uh", "oh") for word in parsed.words[: min(mention.start, 5)])
            objects = parsed.listening.yes_no or parsed.listening.confirming or not pair[1].islower()
            mention.denied = refused or not ((opening and objects) or mention.slot in seen)
        elif previous and previous.denied and {"or", "nor"} & set(parsed.words[previous.end : mention.start]):
            mention.denied = mention.start - previous.end <= 3
        seen.add(mention.slot)


def _yields(parsed: Parsed, mention: Mention) -> bool:
    """Whether any other value for the slot is to be preferred."""
    if book := parsed.books.get(mention.slot):
        return mention.minor or parsed.words[mention.start : mention.end] in book.weak
    return mention.minor or revisions.is_vague(parsed, mention)
