"""Which rows the caller means: by name, by place in a list, or as "that one"."""

import re
from collections.abc import Sequence

from voice_agent.acts import Heard, Pairs
from voice_agent.dialogue.tasks.search.inquiry import commands, unknown_words
from voice_agent.dialogue.tasks.search.presenting import Showing
from voice_agent.dialogue.tasks.search.results import Results
from voice_agent.dialogue.tasks.task import ORDINALS
from voice_agent.grammar.words import split
from voice_agent.understanding.commands import NAMED

MOST_COMPARED = 4
_PLACES = {
    **{ordinal: (place,) for place, ordinal in enumerate((*ORDINALS, "fourth"))},
    "first_two": (0, 1), "first_three": (0, 1, 2), "first_four": (0, 1, 2, 3),
    "last": (-1,), "last_two": (-2, -1),
}  # fmt: skip
_SEVERAL = {"they", "their", "them", "those", "these"}
_POINTING_BACK = re.compile(r"\b(?:the|that|my) (first|second|third|other|previous|earlier)\b")
_BESIDE = ("and", "with", "to", "against", "versus", "vs", "than", "or", "compare")


def named_rows(results: Results, showing: Showing, heard: Heard) -> list[int]:
    """Of namesakes, the one that the caller has heard of or that fits their request."""
    asked = commands(heard)
    rows = [int(row) for row in asked.get("row", ())]
    for words in asked.get(NAMED, ()):
        called = results.called(words)
        rows += [row for row in (*showing.listed, *showing.rows, *called) if row in called][:1]
    return rows


def under_discussion(showing: Showing) -> tuple[int, ...]:
    """The few rows that "they" are, in the order in which the caller heard of them."""
    if showing.earlier:
        return (*showing.earlier, *showing.current)
    if showing.listed[1:] and set(showing.current) <= set(showing.listed):
        return showing.listed
    told = showing.rows[: showing.said][-MOST_COMPARED:]
    return told if set(showing.current) <= set(told) else showing.current


def meant_rows(results: Results, showing: Showing, heard: Heard) -> tuple[int, ...] | None:
    """None if the caller points past the end of the list."""
    asked, named = commands(heard), named_rows(results, showing, heard)
    places = [place for kind in asked for place in _PLACES.get(kind, ())]
    among = _counted(showing, places, "detail" in asked) if results.merits else showing.listed
    if not all(-len(among) <= place < len(among) for place in places):
        return None
    pointed, group = [*(among[place] for place in places), *named], under_discussion(showing)
    rows = list(showing.current) if "that" in asked and not places else []
    if "other" in asked:
        rows += [row for row in group if row not in (pointed or showing.current)] or group
        rows = [*pointed, *rows]
    elif group[1:] and not pointed and ("all" in asked or _SEVERAL.intersection(split(heard.text))):
        rows += group
    return tuple(dict.fromkeys([*rows, *pointed]))


def _counted(showing: Showing, places: Sequence[int], wants_detail: bool) -> tuple[int, ...]:
    """A recommendation lists one row, so "the second one" is the second best.

    Nobody wants the address of a row that they have never heard of, though.
    """
    if len(showing.listed) > 1 and showing.listed != showing.rows[: len(showing.listed)]:
        return showing.listed
    if not showing.rows:
        return under_discussion(showing)
    if min(places, default=0) < 0:
        return showing.listed if showing.listed[1:] else showing.rows[: showing.said]
    return showing.rows[: showing.said] if wants_detail and not places[1:] else showing.rows


def recalled(looked_up: Sequence[Pairs], current: Pairs, heard: Heard) -> Pairs:
    """Of the caller's own rows that were told earlier, the one that they point back to, if any."""
    pointer = _POINTING_BACK.search(heard.text.lower())
    if not pointer or len(looked_up) < 2:
        return ()
    if pointer[1] in ORDINALS:
        place = ORDINALS.index(pointer[1])
        return looked_up[place] if place < len(looked_up) else ()
    return [query for query in looked_up if query != current][-1]


def names_a_stranger(heard: Heard, comparing: bool) -> bool:
    """Unknown words stand where a name would: "compare it with blue moon", "the address of Blue Moon"."""
    for word in map(re.escape, unknown_words(heard)):
        if comparing and re.search(rf"(?i)\b(?:{'|'.join(_BESIDE)}) (?:the )?{word}\b", heard.text):
            return True
        if re.search(rf"\b(?:of|for|about|is|does) (?:the )?(?=[A-Z][a-z])(?i:{word})\b", heard.text):
            return True
    return False
