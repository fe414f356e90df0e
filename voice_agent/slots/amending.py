"""Corrections to a part of a value: "it ends in 42", "M, not N", "with a Y"."""

import re
from collections.abc import Iterator

from voice_agent.grammar import numbers
from voice_agent.grammar.automaton import Span
from voice_agent.slots.grammars import spot
from voice_agent.slots.kind import Said
from voice_agent.slots.signs import steps

BLURRED = ("BCDGPTVZ", "FSX", "LMN", "JK")
"""Consonants whose names sound alike on a phone line, though they do not in a word."""
_ALIKE = (*BLURRED, "AEIOUY", "CKQ", "CSZ", "GJ", "FV")
FEWEST_UNPLACED = 3
_IN_PLACE_OF = {
    "y": "ie$|ey$|i", "i": "ey$|ie$|y", "ie": "e?y$|i$|ei", "ey": "y$|ie$", "k": "c(?!h)|ch", "c": "k|^s",
    "ph": "ff?|v", "v": "ph", "f": "ph", "z": "s(?!h)", "s": "z|^c", "g": "^j", "j": "^ge(?=o)|^g",
    "ch": "k|^c", "e": "(?<=s)o(?=n$)|(?<!e)$", "o": "(?<=s)e(?=n$)", "a": "e|(?<=^m)(?=c)",
    "h": "(?<=a)$|(?<=^jo)(?=n)|(?<=c)(?=o)",
}  # fmt: skip
"""For "with a Y", what the letter most likely replaces, or where it goes."""

_PLACES = {
    word: number - 1
    for number in range(1, 17)
    for word in (numbers.ordinal(number), numbers.ordinal_numeral(number))
}
_RUN = r"[A-Z\d]+(?: [A-Z\d]+)*"
_ARTICLE = r"(?:(?:A|an) (?=\d|[A-Z]+(?! [A-Z\d])))?"
_NEW, _OLD = (rf"\b{_ARTICLE}(?P<{name}>{_RUN})" for name in ("new", "old"))
_IS = r"(?:\d+ )?(?:(?:digit|number|letter|character)s? )?(?:is|are|was|were|should be)"
_ENDS = rf"(?:ends?|ending|finishes) (?:in|with|on|is)|last {_IS}|\bthe (?:digits|numbers) are"
_STARTS = rf"(?:starts?|starting|begins?) with|first {_IS}|area code(?: {_IS})?|letters are"
_WORDINGS = [
    re.compile(wording)
    for wording in (
        rf"(?P<end>{_ENDS}) {_NEW}(?: not {_OLD})?",
        rf"(?P<start>{_STARTS}) {_NEW}(?: not {_OLD})?",
        rf"\b(?P<nth>{'|'.join(_PLACES)}) {_IS} {_NEW}",
        rf"{_NEW}(?: not {_OLD})? (?:at|on) the (?:(?P<end>end)|(?P<start>start|beginning))",
        rf"{_NEW} (?:not|instead of) {_OLD}",
        rf"\bnot {_OLD} (?:but|it's|it is|that's) {_NEW}",
    )
]
_LEADING = {"no", "nope", "sorry", "it's", "it", "is", "that's", "should", "be", "spelled", "spelt"}
_ALONE = re.compile(rf"(?:(?:{'|'.join(sorted(_LEADING))}) )+{_NEW}")


def marked(said: Said) -> str:
    """The sentence with its signs as digits and capitals, and all its other words in lower case."""
    words, place, out = said.utterance.words, 0, []
    while place < len(words):
        step = next((step for step in steps(said, place) if not step.loose), None)
        if step is None or words[place] in _PLACES:
            out.append(words[place])
            place += 1
        else:
            out.append(step.signs)
            place = step.end
    return " ".join(filter(None, out))


def amend(held: str, said: Said, unplaced: bool = False) -> str | None:
    """Signs, as the sentence corrects them. With `unplaced`, a bare group replaces the one most like it."""
    text = marked(said)
    for found in filter(None, (wording.search(text) for wording in _WORDINGS)):
        parts = {name: part.replace(" ", "") for name, part in found.groupdict().items() if part}
        new, old = parts["new"], parts.get("old", "")
        size = len(old or new)
        if "end" in parts:
            start = len(held) - size
        elif "start" in parts or "nth" in parts:
            start = _PLACES.get(parts.get("nth", ""), 0)
        else:
            start = held.find(old) if held.count(old) == 1 else -1
        fits = 0 <= start <= len(held) - size and held.startswith(old, start)
        return held[:start] + new + held[start + size :] if fits else None
    if unplaced and (alone := _ALONE.fullmatch(text)):
        return _with_group(held, alone["new"].replace(" ", ""))
    return None


def _with_group(held: str, group: str) -> str | None:
    """In the one place where most of it agrees with what is there."""
    if not FEWEST_UNPLACED <= len(group) < len(held) or group in held:
        return None
    agreeing = [sum(map(str.__eq__, group, held[start:])) for start in range(len(held) - len(group) + 1)]
    most = max(agreeing)
    if 2 * most < len(group) or agreeing.count(most) > 1:
        return None
    start = agreeing.index(most)
    return held[:start] + group + held[start + len(group) :]


def amend_words(said: Said) -> str | None:
    """A held name. Of several words, the one is meant in which a letter gives way to one like it."""
    parts = said.held.split()
    tried = [(place, signs) for place, word in enumerate(parts) if (signs := amend(word.upper(), said))]
    for place, signs in reversed(tried):
        word = parts[place].upper()
        alike = all(any({old, new} <= set(group) for group in _ALIKE) for _, old, new in changes(word, signs))
        if signs != word and not re.search(r"\d", signs) and (alike or len(parts) == 1):
            return " ".join([*parts[:place], capitalized(signs), *parts[place + 1 :]])
    for span in spot("name_help", said.utterance.words):
        bare = _LEADING.issuperset(said.utterance.words[: span.start])  # With a name, it is a new value.
        if bare and any(part.name == "mend" for part in span.walk()):
            return " ".join(with_letter(parts, span, said)) or None
    return None


def changes(one: str, other: str) -> Iterator[tuple[int, str, str]]:
    """The places in which two strings differ, with the sign that each has there."""
    return ((place, a, b) for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)


def capitalized(word: str) -> str:
    if not (word.islower() or word.isupper()):
        return word
    return re.sub(r"^Mc(\w)", lambda found: "Mc" + found[1].upper(), word.title())


def with_letter(parts: list[str], span: Span, said: Said) -> list[str]:
    """ "With a Y", "with two Ls", "without an H". Nothing, if no word of the name can be mended so."""
    words = said.utterance.words
    letters = "".join(words[p.start].removesuffix("'s") for p in span.walk() if p.name == "mended")
    how = next((part.literal for part in span.walk() if part.literal), "")
    letter = letters[0]
    old, new = {
        "twice": (f"(?<=.)(?<!{letter}){letter}(?!{letter})", letter * 2),
        "once": (letter * 2, letter),
        "none": (f"(?<=.){letters}(?!.*{letters})", ""),
    }.get(how, (_IN_PLACE_OF.get(letters, "(?!)"), letters))
    for place in reversed(range(len(parts))):
        word = parts[place].lower()
        # A word that has the letter, and is not the one that was misheard, is written as it was meant.
        if not how and letters in word and parts[place] not in said.held.split():
            return parts
        if (changed := re.sub(old, new, word, count=1)) != word:
            return [*parts[:place], capitalized(changed), *parts[place + 1 :]]
    return parts if how or letters in " ".join(parts).lower() else []
