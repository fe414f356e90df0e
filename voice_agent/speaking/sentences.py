"""A reply as the sentences that are synthesized and cached one at a time."""

import functools
import re
from collections.abc import Iterator, Mapping

MAX_CHARACTERS = 160
"""A longer sentence is cut at a comma or a space: its first sound would be late."""

_END = re.compile(r"""[.?!]["')]*\s+(?![a-z])""")
_ABBREVIATION = re.compile(r"\b([A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|vs)\.$")


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Where each one starts and ends."""
    start = 0
    for end in [*(m.end() for m in _END.finditer(text) if not _abbreviates(text, m.start())), len(text)]:
        while end - start > MAX_CHARACTERS:
            window = (start + MAX_CHARACTERS // 4, start + MAX_CHARACTERS - 1)
            cut = text.rfind(", ", *window) + 1 or text.rfind(" ", *window) + 1 or window[1]
            yield start, cut
            start = cut
        if text[start:end].strip():
            yield start, end
        start = end


def _abbreviates(text: str, stop: int) -> bool:
    return bool(_ABBREVIATION.search(text, max(0, stop - 5), stop + 1))


def respell(text: str, pronunciations: Mapping[str, str]) -> str:
    """With whole words and phrases replaced by the way to say them, whatever their case."""
    if not pronunciations:
        return text
    pattern, spoken = _respellings(tuple(pronunciations.items()))
    return pattern.sub(lambda match: spoken.get(match[0].lower(), match[0]), text)


@functools.lru_cache(16)
def _respellings(pairs: tuple[tuple[str, str], ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    spoken = {written.lower(): said for written, said in pairs if written}
    longest_first = "|".join(map(re.escape, sorted(spoken, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)(?:{longest_first})(?!\w)", re.IGNORECASE), spoken
