"""Corrections to one word of a name: "Moore, not Moon", "my last name is Moore"."""

import re

from voice_agent.slots.amending import capitalized

_WORD = r"[^\W\d_]{2,}(?:[-'][^\W\d_]+)*|[^\W\d_]'[^\W\d_]{2,}"
_NEW, _OLD = (rf"\b(?P<{name}>{_WORD})\b" for name in ("new", "old"))
_END = r"(?:,? (?:please|sorry|actually|thanks))?\W*$"
_IS = r"(?:'s| is| should be| was)(?: actually)?"
_LEAD = r"(?:^|, |\b(?:it's|is|no|sorry|be|said|actually) )"
_SWAPS = (
    re.compile(rf"{_LEAD}{_NEW},? (?:not|instead of) {_OLD}{_END}", re.IGNORECASE),
    re.compile(rf"(?:\bnot|n't) {_OLD},? (?:but|it's|it is) {_NEW}{_END}", re.IGNORECASE),
)
_DROPPED = re.compile(rf"{_LEAD}{_NEW},? (?:with )?no (?P<letter>[a-z]){_END}", re.IGNORECASE)
_PART = re.compile(
    rf"\b(?:(?P<first>first|given) name|(?:last|family|second) name|surname){_IS} {_NEW}{_END}", re.IGNORECASE
)
_VERDICTS = {
    "wrong", "right", "fine", "correct", "incorrect", "okay", "ok", "misspelled", "misspelt", "different",
    "off", "missing", "good", "no", "sorry", "it's", "is", "that's", "actually",
}  # fmt: skip


def renamed(held: str, sentence: str) -> str | None:
    """The name with one word replaced, and the others as they were."""
    parts, sentence = held.split(), sentence.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    lower = [part.lower() for part in parts]
    for swap in filter(None, (wording.search(sentence) for wording in _SWAPS)):
        if swap["old"].lower() in lower:
            return _with_word(parts, lower.index(swap["old"].lower()), swap["new"])
    if dropped := _DROPPED.search(sentence):
        new, letter = dropped["new"].lower(), dropped["letter"].lower()
        places = [place for place, word in enumerate(lower) if word != new == word.replace(letter, "")]
        return _with_word(parts, places[0], dropped["new"]) if places else None
    part = _PART.search(sentence)
    if part and len(parts) > 1 and len(re.findall(r"name\b", sentence.lower())) == 1:
        return _with_word(parts, 0 if part["first"] else len(parts) - 1, part["new"])
    return None


def _with_word(parts: list[str], place: int, word: str) -> str | None:
    if word.lower() in _VERDICTS:
        return None
    return " ".join([*parts[:place], capitalized(word), *parts[place + 1 :]])
