"""Staff who are asked for by one part of their name: "with James" for James Okoro.

The part is no synonym, because callers are called James too. Only the words around it tell the two apart.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from voice_agent.acts import Guess, Heard
from voice_agent.grammar.words import TITLES
from voice_agent.slots.almanac import MONTHS, WEEKDAYS

_TITLE = rf"(?:(?:{'|'.join(TITLES)})\.? )?"
_REFUSING = r"(?:(?:not|n't)(?: want| like)?(?: to)?(?: be)?(?: with| see)?|(?:any|every)\w+ (?:but|except))"
_WANTING = r"(?<!speak )(?<!talk )(?<!word )\b(?:with|see|seeing|prefer|rather have)"
_FREE = r"(?:'s| is| has| have)?(?: got)? (?:free|available|working|any\w*|the \w+ i)\b"
_BEFORE_REFUSED = re.compile(rf"{_REFUSING} {_TITLE}$")
_BEFORE_WANTED = re.compile(rf"{_WANTING} {_TITLE}$")
_NO_SURNAMES = {"i", *WEEKDAYS, *MONTHS}


def with_staff(heard: Heard, staff: Iterable[str], alone: bool = False) -> Heard:
    """`alone` says that a name with nothing around it is not the caller's own either."""
    text = heard.text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    for part, owners in _parts(staff).items():
        places = list(re.finditer(rf"\b{re.escape(part)}\b", text, re.IGNORECASE))
        stances = [_stance(place, owners, alone) for place in places]
        if not any(stances):
            continue
        slots, denied = dict(heard.slots), heard.denied
        if all(stances) and "name" in slots:
            rest = " ".join(word for word in slots["name"].value.split() if word.lower() != part)
            name = slots.pop("name")
            if rest:
                slots["name"] = Guess(rest, name.confidence)
        if "refused" in stances:
            denied = tuple(dict.fromkeys([*denied, *(("staff", who) for who in owners)]))
        elif not any(("staff", who) in denied for who in owners):
            share = 1 / len(owners)  # The caller is asked which of two namesakes is meant.
            slots.setdefault("staff", Guess(owners[0], share, tuple((who, share) for who in owners[1:])))
        unexplained = tuple(run for run in heard.unexplained if run.lower() != part)
        heard = replace(heard, slots=slots, denied=denied, unexplained=unexplained, off_topic=False)
    return heard


def _parts(staff: Iterable[str]) -> dict[str, list[str]]:
    """Each first name and surname, and who has it."""
    owners: dict[str, list[str]] = {}
    for who in dict.fromkeys(staff):
        words = [word for word in who.lower().split() if word.rstrip(".") not in TITLES]
        if len(words) > 1:
            for part in dict.fromkeys((words[0], words[-1])):
                owners.setdefault(part, []).append(who)
    return owners


def _stance(place: re.Match[str], owners: list[str], alone: bool) -> str:
    """`wanted`, `refused`, or nothing if the name may be anybody's."""
    before, after = place.string[: place.start()].lower(), place.string[place.end() :]
    if any(who.lower() in place.string.lower() for who in owners):
        return ""  # The grammar has read the whole name.
    surname = re.match(r" ([A-Z][a-z]+)", after)
    if surname and surname[1].lower() not in _NO_SURNAMES:
        return ""
    is_month = place[0].lower() in MONTHS
    if refusal := _BEFORE_REFUSED.search(before):
        # "It's Jane, not James" mends the caller's own name.
        return "refused" if refusal[0].strip() != "not" or (alone and not is_month) else ""
    if _BEFORE_WANTED.search(before):
        return "wanted"
    bare = alone and not before and re.fullmatch(r"(?:,? please)?\W*", after)
    return "wanted" if not is_month and (bare or re.match(_FREE, after.lower())) else ""
