"""A street address, or the caller's description of a place: `18 Oak Avenue apartment 4B`."""

import re
from collections.abc import Iterator
from datetime import date
from random import Random

from voice_agent.grammar import numbers
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.words import Phrase, split
from voice_agent.slots.digits import Digits
from voice_agent.slots.kind import Said, SlotKind
from voice_agent.slots.phrasebook import fillers
from voice_agent.slots.signs import digit_readings

LONGEST = 300
_WORD = "|".join([*numbers.VALUES, "hundred", "thousand", "double", "triple"])
_ORDINAL = "|".join(numbers.ordinal(n) for n in range(1, 10))
_NUMBER = re.compile(
    rf"\b(?:a (?=hundred|thousand))?(?:{_WORD}|oh(?= (?:{_WORD})))"
    rf"(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and )(?!\w+ty[ -](?:{_ORDINAL})\b)(?:{_WORD}|oh)\b)*\b"
    rf"(?!(?<=ty)[ -](?:{_ORDINAL})\b)",
    re.IGNORECASE,
)
_UNIT = r"apartment|apt|flat|suite|unit|room|floor|number|box|building|block|lot|route|highway|zip|code"
_POSTCODE = re.compile(
    r"\b(?<!')((?:[A-Z][ ,.-]*){1,2}\d(?:[ ,.-]*[A-Z\d])??)[ ,.-]*(\d)[ ,.-]*([A-Z])[ ,.-]*([A-Z])\b\.?$",
    re.IGNORECASE,
)
_OPENINGS = (
    "um uh er oh okay so well yes yeah sure it it's its is that's i i'm we we're live my address at on"
)
_LEADS_IN = {*_OPENINGS.split(), "that'll", "it'll", "that'd", "it'd", "should", "probably"}
_RELATING = ("the", "about", "from")
"""They make a number part of a description: "the one by the school"."""
_TURNS_AWAY = re.compile(
    r"(and|but) (my|i|i'm|i'd|we|can|could|it's|the (name|number|phone))\b|my |please|thank|no |sorry|if "
)
STREETS = ("street", "road", "avenue", "lane", "drive", "boulevard", "crescent", "terrace", "highway")
_STREET = "|".join([*STREETS, "st", "rd", "ave"])
_NO_STREET = "what|which|where|why|how|do|does|can|is|are|you|your|i|it|my|not|no|to|wrong|different|same"
_PLACE = re.compile(
    r"^((just|right) )?(outside|near|behind|opposite|beside|across|between|next to|in front of) \w"
    r"|^((by|in) the|the \w+ (above|behind|opposite|next to)) \w"
    r"|^(the )?(corner|junction|intersection|alley|end|top|bottom|back|front|side) (of|behind|by|between) \w"
    rf"|^((?!({_NO_STREET}) )\w+ ){{1,7}}({_STREET})\b"
)
_CAPITALIZED = ("StreetName", "PlaceName", "StateName")
IN_FULL = {
    "st": "Street", "ave": "Avenue", "rd": "Road", "dr": "Drive", "ln": "Lane", "blvd": "Boulevard",
    "ct": "Court", "pl": "Place", "hwy": "Highway", "pkwy": "Parkway", "sq": "Square", "apt": "apartment",
    "ste": "suite", "n": "North", "s": "South", "e": "East", "w": "West",
}  # fmt: skip
_SHORTENED = ("StreetNamePostType", "StreetNamePreDirectional", "StreetNamePostDirectional", "OccupancyType")


class Address(SlotKind):
    wordy = personal = True
    pause = "signs"

    @property
    def names(self) -> tuple[str, ...]:
        return ("address",)

    def find(self, said: Said) -> Iterator[Span]:
        """An answer that tells of a place is taken whole, as a place need have no street or number."""
        if not said.asked or said.held:
            return
        words = said.words
        start = place_start(words)
        turns = (p for p in range(start + 1, len(words)) if _TURNS_AWAY.match(" ".join(words[p : p + 3])))
        end = next(turns, len(words))
        if _PLACE.search(" ".join(words[start:end])):
            yield Span("", start, end)

    def read(self, said: Said) -> str | None:
        text = " ".join(re.sub(r"(?i)\b(u[mh]|erm?)\b[,.]*", " ", said.text).split())
        if len(text) > LONGEST:
            return None
        text = _NUMBER.sub(_in_figures, text)
        if not re.search(r"[^\W\d]{2}", text):
            return None
        # "Four B" is a flat, but "12 E Street" is not.
        text = re.sub(
            rf"(?i)\b({_UNIT})(\.? \d+)[ -]?([a-z])\b(?!')", lambda m: m[1] + m[2] + m[3].upper(), text
        )
        text = re.sub(r"(?i)^(\d+) ?([a-d])\b(?= \w+ \w)", lambda m: m[1] + m[2].upper(), text)
        text = _POSTCODE.sub(_postcode, text)
        return _with_capitals(text)

    def written(self, text: str, today: date) -> str | None:
        return self.read_text(text)

    def looks_whole(self, value: str) -> bool:
        return bool(re.match(rf"(?i)\d.* ({_STREET})\b", value))

    def signature(self, value: str) -> str:
        return " ".join(IN_FULL.get(word, word).lower() for word in split(value))

    @staticmethod
    def aloud(value: str) -> str:
        """ "St" is a street or a saint by its place. A house's number is said in pairs."""
        code = _POSTCODE.search(value)
        text = value[: code.start()] if code else value
        for word, label in _labelled(text):
            bare = word.rstrip(".,;")
            if label in _SHORTENED and bare.lower() in IN_FULL:
                said = IN_FULL[bare.lower()]
            elif label == "ZipCode" and len(bare) > 4:
                said = Digits.aloud(bare)
            elif label == "AddressNumber" and re.fullmatch(r"[1-9]\d{2,3}", bare) and int(bare) % 1000:
                said = numbers.in_pairs(int(bare))
            else:
                continue
            text = re.sub(rf"(?<!\S){re.escape(bare)}\b\.?(?!.*\b{re.escape(bare)}\b)", said, text, count=1)
        text = re.sub(r"\b(\d+)([A-Z])\b", r"\1 \2", text)
        return text + (", ".join(re.findall(r"\w", code[0].upper())) if code else "")

    def made_up(self, today: date, rng: Random) -> tuple[str, ...]:
        streets = ("Oak Avenue", "Church Road", "Main Street", "Mill Lane", "Park Drive")
        return tuple(f"{rng.randrange(2, 300)} {rng.choice(streets)}" for _ in range(200))


def place_start(words: Phrase) -> int:
    """Past the words that lead up to a place. Before a house's number, any small words do."""
    number = next((p for p, word in enumerate(words) if word[0].isdecimal() or word in numbers.VALUES), 0)
    small = all(word in _LEADS_IN or (word,) in fillers() for word in words[:number])
    if number and small and words[number - 1] not in _RELATING:
        return number
    first = 2 if words[:2] == ("the", "address") else 0
    return next((place for place in range(first, len(words)) if words[place] not in _LEADS_IN), len(words))


def with_house_number(new: str, held: str) -> str:
    """ "It's Oak Street" mends 18 Oak Avenue, and leaves its number."""
    number, _, street = held.partition(" ")
    same = number[:1].isdecimal() and split(street)[:1] == split(new)[:1] and not new[:1].isdecimal()
    return f"{number} {new}" if same else new


def _in_figures(found: re.Match[str]) -> str:
    """The "Seven" of "12 Seven Sisters Road" stays a word, as does the "one" of "the one by the school"."""
    words, before = split(found[0]), found.string[: found.start()].rstrip()
    following = found.string[found.end() :].split()[:1]
    in_name = before[-1:].isdecimal() and following and following[0][0].isupper() and len(following[0]) > 2
    if len(words) == 1 and (in_name or re.search(r"(?i)\b(the|that|no)$", before)):
        return found[0]
    return digit_readings(words)[0]


def _postcode(found: re.Match[str]) -> str:
    outward = re.sub(r"\W", "", found[1])
    return f"{outward} {found[2]}{found[3]}{found[4]}".upper()


def _labelled(text: str) -> list[tuple[str, str]]:
    import usaddress

    return list(usaddress.parse(text))


def _with_capitals(text: str) -> str:
    """For an address with a number that was typed in lower case."""
    if not text[0].isdecimal():
        return text
    named = {word.strip(",.") for word, label in _labelled(text) if label.startswith(_CAPITALIZED)}
    named -= {"the", "of", "in", "on", "and", "by", "near", "at", *_UNIT.split("|")}
    return re.sub(r"(?<!\S)[a-z][a-z']+", lambda m: m[0].capitalize() if m[0] in named else m[0], text)
