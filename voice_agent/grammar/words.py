"""Text as the automaton's words: lower case, without accents or punctuation."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from voice_agent.grammar import numbers

Phrase: TypeAlias = tuple[str, ...]

MAX_FORMS = 24
DETERMINERS = frozenset({"a", "an", "the", "some", "any"})

_LETTER = r"(?:[^\W\d_]|[\u0900-\u0dff\u0e31-\u0e4e])"
_PIECE = re.compile(
    rf"\d+(?:st|nd|rd|th)\b|\d\d?:\d\d(?!\d)|\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?"
    rf"|\d+(?:\.\d+)*|{_LETTER}+(?:'{_LETTER}+)*"
    r"|(?<!\S)\.\d+(?:\.\d+)*|[&+@%]|(?<=\b[a-z])#|(?<!\S)-(?=\d)|(?P<pause>[,;:.?!\n\u2014]| - )",
    re.IGNORECASE,
)
_CHARACTER = re.compile(r".[^\x00-\x7f\w\u2000-\u206f]*[\u1160-\u11ff]*", re.DOTALL)
"""With the marks, or the parts of a Korean syllable, that combine with it."""
_ACCENTS = re.compile("[\u0300-\u036f]")
_APOSTROPHES = str.maketrans("\u2019\u2018\u02bc", "'''")
_PLAIN = str.maketrans("\u00f8\u0142\u0111\u0131", "oldi", ",")
_SHORTENED = {"st", "dr", "mt", "ft", "mr", "mrs", "ms", "prof", "a", "p"}
_SHORTENED |= {"jan", "feb", "aug", "sept", "oct", "nov", "dec"}
"""A full stop after one of these is no pause."""
_SPOKEN = {"&": "and", "+": "plus", "@": "at", "%": "percent", "#": "sharp", "-": "minus", "ok": "okay"}
_CONTRACTED = "don't doesn't didn't isn't aren't wasn't wouldn't can't haven't i'm i've that's what's there's"
_SPOKEN |= {word.replace("'", ""): word for word in _CONTRACTED.split()}
TITLES = ("dr", "doctor", "mr", "mrs", "ms", "miss", "prof", "professor", "nurse")
_LISTED = re.compile(rf"[,(]|^({'|'.join(TITLES)})\b", re.IGNORECASE)
_ABBREVIATIONS = (
    "st saint, st street, dr doctor, dr drive, mt mount, ft fort, ave avenue, rd road, blvd boulevard, "
    "oz ounce, oz ounces, ounce ounces, lb pound, mr mister, prof professor, jr junior, sr senior, "
    "dept department, co company, vs versus, centre center, theatre theater, colour color, grey gray, "
    "flavour flavor, licence license, tyre tire, programme program, jewellery jewelry, paediatrics pediatrics"
)
_PAIRS = [pair.split() for pair in _ABBREVIATIONS.split(", ")]
_ALSO = {word: [b if a == word else a for a, b in _PAIRS if word in (a, b)] for p in _PAIRS for word in p}
_ALSO |= {word: [str(number)] for word, number in numbers.VALUES.items()}
_ALSO |= {numbers.ordinal(n): [numbers.ordinal_numeral(n)] for n in range(1, 21)}


@dataclass(frozen=True, slots=True)
class Utterance:
    words: Phrase
    clauses: tuple[int, ...]
    """For each word, how many pauses are written before it."""
    capitals: frozenset[int]
    """The positions of the words that are written like names, in mid-clause."""
    places: tuple[tuple[int, int], ...]
    """Where each word starts and ends in the text."""


def _plain(text: str) -> tuple[str, Sequence[int]]:
    """The text without accents, and the place in `text` of each of its characters and of its end."""
    if text.isascii():
        return text, range(len(text) + 1)
    plain, origins = "", []
    for run in _CHARACTER.finditer(text):
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", run[0].replace("\u00b4", "'")))
        bare = unicodedata.normalize("NFC", bare).translate(_APOSTROPHES)
        plain += bare
        origins += [run.start()] * len(bare)
    return plain, [*origins, len(text)]


def utterance(text: str) -> Utterance:
    text, origins = _plain(text)
    words: list[str] = []
    clauses: list[int] = []
    places: list[tuple[int, int]] = []
    capitals, clause = set(), 0
    for piece in _PIECE.finditer(text):
        if not piece["pause"]:
            capitalized = piece[0][0].isupper() and piece[0].isalpha() and len(piece[0]) > 1
            if capitalized and clauses[-1:] == [clause]:
                capitals.add(len(words))
            word = piece[0].casefold().translate(_PLAIN)
            words.append("0" + word if word[0] == "." else _SPOKEN.get(word, word))
            places.append((origins[piece.start()], origins[piece.end()]))
            clauses.append(clause)
        elif piece[0] != "." or (words and words[-1] not in _SHORTENED):
            clause += 1
    named = frozenset(() if text.istitle() or text.isupper() else capitals)
    return Utterance(tuple(words), tuple(clauses), named, tuple(places))


def split(text: str) -> Phrase:
    return utterance(text).words


def forms(phrase: Phrase) -> list[Phrase]:
    """The ways in which a phrase is said or written, itself first: "st mary's", "saint marys"."""
    options = [[word, *_others(word)] for word in phrase]
    found = [
        tuple(" ".join(words).split()) for words in itertools.islice(itertools.product(*options), MAX_FORMS)
    ]
    if phrase[0] == "the" and phrase[1:]:
        found += [form[1:] for form in found]
    for place, (tens, unit) in enumerate(itertools.pairwise(numbers.VALUES.get(word, 0) for word in phrase)):
        if tens >= 20 and 0 < unit < 10:
            found += forms((*phrase[:place], str(tens + unit), *phrase[place + 2 :]))
            break
    return found[: 2 * MAX_FORMS]


def _others(word: str) -> list[str]:
    if word.isdecimal() and len(word) <= numbers.MAX_DIGITS:
        said = [numbers.one_by_one(word)] if len(word) != 2 or word[0] == "0" else []
        said += [one.replace("zero", "oh") for one in said if len(word) > 1]
        if word[0] != "0" and (len(word) <= 4 or word.endswith("000")):
            said.append(numbers.cardinal(int(word)))
            if len(word) in (3, 4):
                said.append(numbers.in_pairs(int(word)))
        return list(dict.fromkeys(said))
    if word[:-2].isdecimal() and word[-2:].isalpha() and len(word) <= 5:
        return [numbers.ordinal(int(word[:-2]))]
    return [word.replace("'", "")] if "'" in word else _ALSO.get(word, [])


def shortenings(text: str) -> list[Phrase]:
    """What callers make of a name as a table lists it: "Dr. Ana Kim", "Kim, Ana", "Imaging (adults)"."""
    if not _LISTED.search(text):
        return []
    last, _, first = re.sub(r"\([^()]*\)", "", text).partition(",")
    name = split(f"{first} {last}")
    found = [name]
    if name[1:] and name[0] in TITLES:
        found += [name[1:], (name[0], name[-1]), name[-1:]]
    return [phrase for phrase in found if phrase]


def stem(word: str) -> str:
    """The same for "poison", "poisoned" and "poisoning", or "choke" and "choking". It need not be a word."""
    root = re.sub(r"(?<=\w{3})(ings?|(?<!e)ed|es|e|(?<!s)s)$", "", word)
    return re.sub(r"(?<=\w{2})(\w)\1$", r"\1", root)


def inflections(phrase: Phrase) -> list[Phrase]:
    """The phrase in the plural or, if it looks plural, in the singular."""
    *rest, last = phrase
    if rest and last in ("up", "in"):  # "Check-ups", "walk-ins"
        return [(*rest, last + "s")]
    if len(last) < 3 or not (last.isascii() and last.isalpha()):
        return []
    if re.search("(ss|us|sh|ch|x|z)$", last):
        others = [last + "es"]
    elif last.endswith("s"):
        stems = [last[:-1], re.sub("ies$", "y", re.sub("(?<=[sxh])es$", "", last))]
        others = [stem for stem in stems if len(stem) > 3 or last[:-1] == stem != "new"]
    else:
        others = [re.sub("(?<=[^aeiou])y$", "ie", last) + "s"]
    return [(*rest, other) for other in others]
