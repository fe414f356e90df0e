"""What Whisper is told was said just before, so that it expects the right kind of word."""

import itertools
from collections.abc import Iterable, Sequence

from voice_agent.acts import Listening
from voice_agent.grammar.words import split
from voice_agent.hearing.expecting import asked_slots, listened_menu, listened_values
from voice_agent.slots.slot import Slot
from voice_agent.understanding.language import Language
from voice_agent.understanding.topics import MAIN

MAX_WORDS = 40
"""Of values that are listed in full."""
EXAMPLES = 3
"""From a longer list. They show what kind of thing is asked for, and are too few to draw other values."""
MENU_EXAMPLES = 20
FEW_COMMANDS = 3
BRIEF_SECONDS = 1.6
"""A word or two."""
ONE_SIGN_SECONDS = 1.2
WORDY_SPELLING_SECONDS = 4.5
_WORDY_SPELLING = "Q as in queen, Y as in yellow, J as in Juliet."
"""Without an example, Whisper turns a long "G as in golf, ..." into a loop of letters."""
_DIGITS = ("seven", "zero", "four", "nine", "two", "five", "eight", "one", "six", "three")
"""In words and out of order. Numerals make Whisper hear a digit in any word, and go on counting."""
_NUMBERS = "Seven, zero, four, nine, nine. Two, five, eight, one, six, three, three."
_SPELLINGS = "A-B-B-O-T-T. N-E-V-I-L-L-E. S-I-M-M-S."
_EXAMPLES = {
    "code": f"Q for queen, A for alpha, N for Nancy. Z, T. {_NUMBERS}",
    "email": "Anna dot Lee at gmail dot com. Rob underscore Smith at yahoo dot com. "
    "J, O, E, seven at hotmail dot com. Tom at outlook dot com.",
}
_ADDRESSES = "It's at 12 Oak Avenue. 305 Whitman Street. What is the address?"
_BIRTHS = "Nine twenty-three eighty-four. What is the date of birth?"
"""Otherwise Whisper writes 92384."""


def hint(language: Language, listening: Listening, seconds: float) -> str:
    """Answers that would fit speech of this length, and the question in its plainest form."""
    if listening.yes_no:
        return "Is that right?"  # With "Yes. No." before it, Whisper hears them in any murmur.
    # Whisper copies the style. After a list it counts on from one word, and after sentences it ends too soon.
    written = _as_sentences if seconds <= BRIEF_SECONDS else _as_list
    values = listened_values(language, listening)
    listed = _listed(values)
    slot = next(iter(asked_slots(language, listening)), None)
    if menu := listened_menu(language, listening):
        names = [*list(menu.items)[:MENU_EXAMPLES], *list(menu.options)[:MENU_EXAMPLES]]
        return f"{_as_list(names)} I want a large one and a small one."
    if slot is None:
        names = [command.replace("_", " ") for command in listening.commands if ":" not in command]
        # So few are the choices in a question such as "How was this call?"
        return (
            written(sorted(names))
            if 0 < len(names) <= FEW_COMMANDS
            else _as_list([*_subjects(language), *_listed([language.people]), *listed])
        )
    if slot.birth:
        return _BIRTHS
    if slot.type == "address":
        return _ADDRESSES
    if slot.dictated:
        return f"{_examples(slot, seconds)} {slot.kind.hint}"
    if values[0] and not listed:  # No question here, because Whisper repeats it in place of a rare name.
        return written(values[0][:: len(values[0]) // EXAMPLES + 1])
    # Sorted, because after "one, two, three" Whisper would hear "one" and go on counting.
    return f"{written(sorted(listed))} What is the {' '.join(slot.name_phrases[0])}?".lstrip()


def _subjects(language: Language) -> list[str]:
    """The topics' names, unless they are too many. Urgent ones are left out: Whisper may echo a hint."""
    topics = language.topics
    names = [name.partition(":")[2] for name in topics.examples if name not in (MAIN, *topics.urgent)]
    return [" ".join(split(name)) for name in names] if len(names) <= MAX_WORDS else []


def spelling_at_length(slot: Slot, seconds: float) -> bool:
    """Most likely with a word for each letter."""
    return slot.kind.lettered and seconds > WORDY_SPELLING_SECONDS


def _examples(slot: Slot, seconds: float) -> str:
    """Of dictation that is written sign by sign, with some signs doubled."""
    if slot.type in _EXAMPLES:
        return _EXAMPLES[slot.type]
    if slot.kind.hears_digits:
        return _as_sentences(_DIGITS) if seconds <= ONE_SIGN_SECONDS else _NUMBERS
    return f"{_SPELLINGS} {_WORDY_SPELLING}" if spelling_at_length(slot, seconds) else _SPELLINGS


def _as_list(phrases: Sequence[str]) -> str:
    return ", ".join(phrases) + "." if phrases else ""


def _as_sentences(phrases: Sequence[str]) -> str:
    return " ".join(f"{phrase[:1].upper()}{phrase[1:]}." for phrase in phrases)


def _listed(values: Iterable[tuple[str, ...]]) -> list[str]:
    """The values with each word once, or none if that is too long."""
    phrases, seen = [], set[str]()
    for value in itertools.chain(*values):
        if new := [word for word in value.split() if word not in seen]:
            seen.update(new)
            phrases.append(" ".join(new))
        if len(seen) > MAX_WORDS:
            return []
    return phrases
