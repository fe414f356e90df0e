"""A person's name: `Sarah Miller`. Callers may spell it, or mend one letter of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from difflib import SequenceMatcher
from random import Random

from voice_agent.acts import Act
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.words import TITLES, split
from voice_agent.slots.amending import amend_words, capitalized, with_letter
from voice_agent.slots.census import LAST, parted, percents
from voice_agent.slots.grammars import spot
from voice_agent.slots.kind import Said, SlotKind
from voice_agent.slots.phrasebook import fillers
from voice_agent.slots.renaming import renamed
from voice_agent.slots.spelled import SURNAMES, read_letters

MOST_WORDS = 6
ALIKE = 0.5
_PARTICLES = {"van", "von", "der", "den", "de", "del", "della", "da", "di", "du", "la", "le", "bin", "al"}
_LINKS = {"that's", "it's", "its", "that", "which", "is", "spelled", "spelt", "um", "uh", "er", "so", "but"}
_NO_NAMES = {
    "name",
    "name's",
    "surname",
    "under",
    "yes",
    "yeah",
    "yep",
    "no",
    "nope",
    "not",
    "sorry",
    "actually",
}


class Name(SlotKind):
    wordy = personal = spellable = True
    question = "tell_yours"

    @property
    def names(self) -> tuple[str, ...]:
        return ("name",)

    @property
    def label(self) -> str:
        return super().label if "name" in super().label else "name"

    def find(self, said: Said) -> Iterator[Span]:
        """A name that is spelled or mended, or is just as a private column has it.

        Other names are found by their place in the sentence.
        """
        if self.signature(said.text) in self.held:
            yield said.span
        if not said.asked or not (helps := _helps(said)):
            return
        words, start = said.words, helps[0].start
        place = start
        while place and words[place - 1] in _LINKS:
            place -= 1
        for earlier in range(place - 1, max(place - 3, 0) - 1, -1):
            if words[earlier] in _NO_NAMES | _LINKS or (words[earlier],) in fillers():
                break
            start = earlier
        span = Span("", start, helps[-1].end + bool(_name_after(said, helps[-1])))
        if self.read(replace(said, span=span)):
            yield span

    def read(self, said: Said) -> str | None:
        start, end, words = said.span.start, said.span.end, said.utterance.words
        helps = [span for span in _helps(said) if span.start >= start]
        if helps and not _LINKS.issuperset(words[end : helps[0].start]):
            helps = []
        end = min([end, *(span.start for span in helps)])
        while helps and end > start and words[end - 1] in _LINKS:
            end -= 1
        parts = _parts(replace(said, span=Span("", start, end)).text) if end > start else []
        held = said.held.split() if helps else []
        if parts is None:
            return None
        for span in helps:
            if any(part.name == "mend" for part in span.walk()):
                parts = with_letter(parts or held, span, said)
            else:
                parts = _respelled(parts or held, read_letters(span, words), adding=bool(parts))
        after = _name_after(said, helps[-1]) if helps and len(parts) == 1 else ""
        if after and _likeness(after, parts[0]) < ALIKE:  # Otherwise it is the same name once more.
            parts.append(after)
        if len(parts) == 1 and len(held) > 1:  # "Smyth with a Y" leaves the first name as it was.
            parts = _respelled(held, parts[0])
        return " ".join(parts) or None

    def distinctive(self, said: Said) -> bool:
        return any(said.span.start <= span.start < said.span.end for span in _helps(said))

    def amended(self, said: Said) -> str | None:
        return amend_words(said) or renamed(said.held, said.sentence)

    def written(self, text: str, today: date) -> str | None:
        return self.read_text(text)

    def signature(self, value: str) -> str:
        """The same for "Okafor, Ada" and "Ada Okafor"."""
        return " ".join(sorted(word.replace("'", "") for word in split(value) if word not in TITLES))

    @property
    def help(self) -> tuple[Act, ...]:
        return (Act("name_help"),)

    def made_up(self, today: date, rng: Random) -> tuple[str, ...]:
        return tuple(f"{first} {last}" for first in ("Sarah", "David", "Maria") for last in SURNAMES)


def _helps(said: Said) -> list[Span]:
    """The spellings and mends in the sentence. Two letters before a word are initials."""
    words = said.utterance.words
    if all(len(word) > 2 for word in words):
        return []
    found = []
    for span in spot("name_help", words):
        names = [part.name for part in span.walk()]
        letters = names.count("letter") + names.count("example")
        if "mend" in names or letters > 2 or (letters == 2 and span.end == len(words)):
            # In "Mike, M I K E" the name is no letter.
            lead = next((part for part in span.walk() if part.name in ("letter", "code_word")), span)
            if lead.name == "code_word" and names.count("code_word") == 1:
                span = spot("name_help", ("",) * lead.end + words[lead.end : span.end])[0]
            found.append(span)
    return found


def _name_after(said: Said, helped: Span) -> str:
    """The last word of "Catherine with a K, Jones"."""
    rest = said.utterance.words[helped.end :]
    if len(rest) != 1 or not rest[0].isalpha() or rest[0] in _NO_NAMES | _LINKS or rest in fillers():
        return ""
    word = replace(said, span=Span("", helped.end, helped.end + 1)).text
    named = percents(LAST).get(rest[0]) or (word.istitle() and f". {word}" not in said.sentence)
    return capitalized(word) if named else ""


def _parts(text: str) -> list[str] | None:
    """The words of a name, with their capitals and without a title. None if they cannot be one."""
    words = [word for word in re.findall(r"[^\s,.]+", text) if word.lower() not in ("um", "uh", "er", "erm")]
    if words[1:] and words[0].lower() in (*TITLES, "mister"):
        words = words[1:]
    if len(words) > 2 and words[0].lower() in map(str.lower, words[1:]):  # "Bond, James Bond"
        words = words[1:]
    if len(words) > MOST_WORDS or not all(re.fullmatch(r"[^\W\d_]+([-'\u2019][^\W\d_]+)*", w) for w in words):
        return None
    inner = range(1, len(words) - 1)
    return [w if n in inner and w in _PARTICLES else capitalized(w) for n, w in enumerate(words)]


def _likeness(one: str, other: str) -> float:
    """A doubled letter cannot be heard."""
    one, other = (re.sub(r"(.)\1", r"\1", each.lower()) for each in (one, other))
    return SequenceMatcher(None, one, other).ratio()


def _respelled(parts: list[str], letters: str, adding: bool = False) -> list[str]:
    """The letters take the place of the words that they are most like, unless they are `adding` one."""
    spelled = [capitalized(word) for word in letters.split()]
    if not parts or len(spelled) > 1:
        return spelled
    runs = [(end - size, end) for size in range(1, len(parts) + 1) for end in range(len(parts), size - 1, -1)]
    joined = {run: "".join(parts[slice(*run)]) for run in runs}
    start, end = max(
        runs, key=lambda r: _likeness(joined[r], letters) - abs(len(joined[r]) - len(letters)) / 50
    )
    if end - start == len(parts) > 1 and len(letters) > 1:  # Nobody says the space in a whole name.
        first, last = parts[0], "".join(parts[1:])
        cuts = [(letters[:cut], letters[cut:]) for cut in range(1, len(letters))]
        best = max(cuts, key=lambda cut: _likeness(first, cut[0]) + _likeness(last, cut[1]))
        return [capitalized(word) for word in best]
    if adding and len(parts) == 1 and _likeness(parts[0], letters) < ALIKE and parts[0][0] != spelled[0][0]:
        return [*parts, *spelled]  # "Sarah, S M Y T H"
    if len(parts) == 1 and not adding:  # What was heard may have been two names run together.
        return [capitalized(word) for word in parted(letters)]
    return [*parts[:start], *spelled, *parts[end:]]
