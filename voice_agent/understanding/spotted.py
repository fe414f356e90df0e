"""The values that no grammar holds: names, addresses, head counts, and parts of listed names."""

from collections.abc import Iterator
from itertools import groupby

from voice_agent.grammar import numbers
from voice_agent.grammar.words import TITLES, Phrase
from voice_agent.slots.address import STREETS, with_house_number
from voice_agent.slots.almanac import WEEKDAYS
from voice_agent.slots.census import LAST, percents
from voice_agent.slots.slot import Slot
from voice_agent.understanding import purposes
from voice_agent.understanding.candidates import Mention
from voice_agent.understanding.context import Context
from voice_agent.understanding.parsed import Parsed, in_question
from voice_agent.understanding.spotting import Tagged

ASKED, VOLUNTEERED = 0.25, 0.7
"""The chance that the tagger must give a name or an address."""
_OUTSIDE = {"and", "at", "for", "is", "of", "on", "to", "with", "please", "hi", "hiya", "hello", "hey"}
_OPENING = {"a", "my", "our", "his", "her", "their", "the"}
_JOINING = ("and", "plus", "with")
_PAIRS = ("couple", "couples", "parents", "grandparents", "twins")
_PLURALS = ("children", "people", "men", "women", "family", "team")


def with_spotted(parsed: Parsed, sentence: Context, found: list[Mention]) -> list[Mention]:
    """The values inside one of these give way to it, as the number does in "4 Mill Lane"."""
    slots: dict[str, list[Slot]] = {}
    for slot in parsed.slots.values():
        if tag := _tag(parsed, slot):
            slots.setdefault(tag, []).append(slot)
    if not slots or not _may_hold(parsed, slots):
        return found
    tagged = None if parsed.quick else Tagged(sentence, parsed.capitals)
    for tag, takers in slots.items():
        asked = any(slot.name in parsed.listening.asked for slot in takers)
        if tagged:
            runs = list(tagged.runs(tag, ASKED if asked and tag != "group" else VOLUNTEERED))
        else:
            runs = list(_unknown_runs(parsed)) if asked and tag != "group" else []
        for start, end in (_trimmed(parsed, tag, *run, found) for run in runs):
            touched = [m for m in found if m.start < end and start < m.end]
            holders = [m for m in touched if m.start <= start and end <= m.end]
            if start == end or any(m.spotted or not asked for m in holders):
                continue  # "Doctor Patel" is a doctor.
            if any(m.spotted and m.values.keys() & {slot.name for slot in takers} for m in touched):
                continue  # It begins in the spelling of the name before.
            if spotted := _read(parsed, tag, takers, start, end, found):
                first, last = spotted[0].start, spotted[-1].end
                found = [m for m in found if not (m.start < last and first < m.end)] + spotted
    return _with_whole_names(parsed, found)


def _with_whole_names(parsed: Parsed, found: list[Mention]) -> list[Mention]:
    """ "First name Ada, last name Okafor" is one name, unless there is a slot for each part."""
    names = [m for m in found if m.spotted and parsed.slots[next(iter(m.values))].type == "name"]
    if len(names) != 2 or not {"last", "surname", "family"} & set(
        parsed.words[names[0].end : names[1].start]
    ):
        return found
    first, last = names
    if len(first.values) == 1 and first.values.keys() == last.values.keys():
        first.values = {slot: f"{value} {last.values[slot]}" for slot, value in first.values.items()}
        first.end = last.end
        return [mention for mention in found if mention is not last]
    return found


def _trimmed(parsed: Parsed, tag: str, start: int, end: int, found: list[Mention]) -> tuple[int, int]:
    """The tagger is least sure at the edges, where the grammar often knows better."""
    rivals = found if tag == "group" else []
    timed = [m for m in rivals if any(parsed.distinctive(name, m.start, m.end) for name in m.values)]
    taken = {place for m in timed for place in range(m.start, m.end)}
    trailing = set() if tag == "address" else _OPENING  # "Flat 4 A"
    while start < end and (start in taken or parsed.words[start] in _OUTSIDE):
        start += 1
    while start < end and (end - 1 in taken or parsed.words[end - 1] in _OUTSIDE | trailing):
        end -= 1
    follows = parsed.joined(end) and end in parsed.unknown
    closes = (
        end - start == 1 and not parsed.joined(end + 1) and not parsed.capitals and not parsed.joined(start)
    )
    named = tag == "name" and (end in parsed.capitals or closes)
    runs_on = follows and (named or (tag == "address" and parsed.words[end] in STREETS))
    lacks_surname = tag == "name" and end - start == 1 and _is_surname(parsed, end)
    if start < end and (runs_on or lacks_surname):
        end += 1
    elif start < end and tag == "group":
        while (
            parsed.joined(start)
            and (parsed.words[start - 1] == "my" or numbers.is_number(parsed.words[start - 1]))
            and start - 1 not in taken
        ):
            start -= 1
        end = next((place for place in range(start + 1, end) if parsed.words[place] in ("from", "in")), end)
        rest = parsed.words[end : end + 2]
        if (
            len(rest) == 2 and rest[0] in _JOINING and rest[1] in _OPENING and parsed.joined(end + 2)
        ):  # "Me and my"
            end += 3
    return start, end


def _is_surname(parsed: Parsed, place: int) -> bool:
    """A word that the grammar knows may close a name all the same: "Gill Day"."""
    if not parsed.joined(place) or parsed.joined(place + 1):
        return False
    word = parsed.words[place]
    names_slot = any((word,) in slot.name_phrases for slot in parsed.slots.values())
    listed = any((word,) in book.meanings for book in parsed.books.values())
    if listed or word in WEEKDAYS or word in _OUTSIDE:
        return False
    return (names_slot or place in parsed.capitals) and bool(percents(LAST).get(word))


def _tag(parsed: Parsed, slot: Slot) -> str:
    if parsed.listening.restrictive and slot.name not in in_question(parsed.listening):
        return ""
    if slot.kind.wordy:
        return slot.type
    if slot.kind.free:
        return "address" if ("address",) in slot.name_phrases else ""
    parties = [other for other in parsed.slots.values() if purposes.counts(other) == "party"]
    return "group" if parties == [slot] else ""


def _may_hold(parsed: Parsed, slots: dict[str, list[Slot]]) -> bool:
    """Words that the grammar knows are a name only in answer to the question: "April May"."""
    asked = [s for takers in slots.values() for s in takers if s.name in parsed.listening.asked]
    valued = any(slot.kind.wordy for slot in asked) and not parsed.named("yes", "no")
    return bool(parsed.unknown or valued or ("group" in slots and {"me", "and"} & set(parsed.words)))


def _read(
    parsed: Parsed, tag: str, slots: list[Slot], start: int, end: int, found: list[Mention]
) -> list[Mention]:
    if tag == "group":
        count = head_count(parsed.words[start:end], parsed.clauses[start:end])
        return (
            [Mention(start, end, {slots[0].name: str(count)}, slots[0].name, spotted=True)] if count else []
        )
    halves = {purposes.name_part(slot): slot for slot in slots}
    if tag == "name" and end - start > 1 and {"first", "last"} <= halves.keys():
        first = _read(parsed, tag, [halves["first"]], start, start + 1, [])
        return first + _read(parsed, tag, [halves["last"]], start + 1, end, found)
    names = {slot.name for slot in slots}
    # A spelling, which the slot's type finds, belongs to the name.
    spelled = [m for m in found if names & m.values.keys() and not m.spotted]
    for spelling in (m for m in spelled if start < m.end and m.start <= end + 2):
        start, end = min(start, spelling.start), max(end, spelling.end)
    read = {
        s.name: parsed.written(start, end) if s.kind.free else parsed.read(s.name, start, end) for s in slots
    }
    values = {name: value for name, value in read.items() if value}
    if tag == "address":
        held = dict(parsed.listening.confirming)
        values = {name: with_house_number(value, held.get(name, "")) for name, value in values.items()}
    return [Mention(start, end, values, spotted=True)] if values else []


def head_count(words: Phrase, clauses: tuple[int, ...]) -> int | None:
    """ "Me, my wife and two friends" are four. Nobody can count "me and my friends"."""
    parts: list[list[str]] = [[]]
    for place, word in enumerate(words):
        follows = word in _OPENING and parts[-1] and parts[-1][-1] != "of"
        if word in _JOINING or follows or (place and clauses[place] != clauses[place - 1]):
            parts.append([])
        if word not in _JOINING:
            parts[-1].append(word)
    total = 0
    for part in filter(None, parts):
        said = [word for word in part if word in numbers.VALUES or word.isdecimal()]
        each = 2 if set(part).intersection(_PAIRS) else 1
        if said:
            total += int(numbers.read_number(said) or 0) * (2 if part[-1] == "couples" else 1)
        elif each == 1 and (part[-1] in _PLURALS or (part[-1].endswith("s") and part[-1] != "boss")):
            return None
        else:
            total += each
    lone = len(list(filter(None, parts))) == 1 and words[0] == "my"
    return None if lone else total


def _unknown_runs(parsed: Parsed) -> Iterator[tuple[int, int]]:
    def clause(place: int) -> int | None:
        return (
            parsed.clauses[place] if place in parsed.unknown and parsed.words[place] not in TITLES else None
        )

    for number, group in groupby(range(len(parsed.words)), clause):
        if number is not None:
            places = list(group)
            yield places[0], places[-1] + 1


def partial_names(parsed: Parsed) -> Iterator[Mention]:
    """Unknown words that are part of just one value: "Mr. Raman" for Priya Raman.

    A single word needs a title or the question, and no other unknown word beside it.
    """
    for first, end in _unknown_runs(parsed):
        for start in range(max(first, end - 3), max(end - 1, first + 1)):
            pointed = end - start > 1 or parsed.words[max(start - 1, 0)] in TITLES
            books = [(n, book) for n, book in parsed.books.items() if pointed or n in parsed.listening.asked]
            if values := {n: v for n, book in books if (v := book.completing(parsed.words[start:end]))}:
                yield Mention(start, end, values, doubtful=True)
                break
