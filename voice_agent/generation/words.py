"""English inflection, by rule. `inflect` takes a second to import, so it serves only to test these."""

import re
from collections.abc import Sequence
from functools import lru_cache

_DETERMINED = re.compile(r"(?:an?|the|some|any) ", re.IGNORECASE)
# Eight, eighty, eleven and eighteen begin with a vowel, also before "thousand".
_VOWEL_NUMBER = re.compile(r"8|1[18](?:,?\d{3})*(?!\d)")
_MODALS = ("can", "could", "may", "must", "should", "will", "would")
_VOWEL_WORD = re.compile(
    r"(?!eu|ewe|onc?e\b|u[bcfgklrstv][aeiou]|uni(?![mnd])|ukr)[aeiou]|hour|hono|hones|heir|x\b"
)
_VOWEL_LETTERS = re.compile(r"[AEFHILMNORSX](?:[A-Z]{0,2}|[^aeiouAEIOU]*)(?![A-Za-z])")
"""Said letter by letter: `an MRI`."""
_IRREGULAR = {
    "child": "children", "person": "people", "man": "men", "woman": "women", "foot": "feet", "tooth": "teeth",
    "mouse": "mice", "goose": "geese", "knife": "knives", "life": "lives", "wife": "wives", "loaf": "loaves",
    "leaf": "leaves", "half": "halves", "shelf": "shelves", "calf": "calves", "scarf": "scarves",
    "potato": "potatoes", "tomato": "tomatoes", "hero": "heroes", "quiz": "quizzes", "penny": "pennies",
    "analysis": "analyses", "diagnosis": "diagnoses", "bus": "buses", "lens": "lenses", "gas": "gases",
    "midwife": "midwives", "bookshelf": "bookshelves", "stomach": "stomachs", "canvas": "canvases",
}  # fmt: skip
_SINGULARS = {many: one for one, many in _IRREGULAR.items()}
_UNCHANGED = ("fish", "sheep", "deer", "salmon", "series", "species", "staff", "aircraft", "news")
_KEEPS_E = re.compile(
    r"(?:\b[dlpt]|cook|brown|smooth|vegg|mov|calor|hood|self)ies$|(?:qui|\bni|brio|\ba|heada)ches$"
)
_HEAD = re.compile(r"(.*?)([^\W\d_]+)((?: (?:of|with|in|on|for) .*)?)", re.DOTALL)
_VERBS = {"be": ("is", "are"), "have": ("has", "have"), "do": ("does", "do"), "go": ("goes", "go")}
_VERB_FORMS = {form: forms for verb, forms in _VERBS.items() for form in (verb, *forms)}
_VERB_FORMS["was"] = ("was", "were")


def _with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _without_s(word: str) -> str:
    if not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if _KEEPS_E.search(word.lower()):
        return word[:-1]
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "zzes", "ches", "shes")) else word[:-1]


def _in_number(noun: str, many: bool) -> str:
    """Inflects the head of a phrase such as `cup of tea`, and keeps its capital."""
    if not (parts := _HEAD.fullmatch(noun)):
        return noun
    before, head, after = parts.groups()
    one = _SINGULARS.get(head.lower(), head.lower())
    if one in _IRREGULAR:
        word = _IRREGULAR[one] if many else one
        head = head[0] + word[1:]
    elif one not in _UNCHANGED:
        head = _with_s(head) if many and _without_s(head) == head else head if many else _without_s(head)
    return before + head + after


@lru_cache(maxsize=4096)
def plural(noun: str) -> str:
    """A noun that is plural already stays as it is."""
    return _in_number(noun, many=True)


@lru_cache(maxsize=1024)
def singular(noun: str) -> str:
    return _in_number(noun, many=False)


def is_plural(noun: str) -> bool:
    """`opening hours` is, but `address` and `number of guests` are not."""
    head = noun.partition(" of ")[0].rpartition(" ")[2]
    return head.endswith("s") and singular(head) != head


@lru_cache(maxsize=4096)
def _article(word: str) -> str:
    if word.isupper() and len(word) < 4 and word[0].isalpha():
        return "an" if _VOWEL_LETTERS.match(word) else "a"
    vowel = _VOWEL_NUMBER.match(word) or _VOWEL_LETTERS.match(word) or _VOWEL_WORD.match(word.lower())
    return "an" if vowel else "a"


def indefinite(phrase: str) -> str:
    """`a winery`, `an 8 ounce latte`; `the Americas` needs no article."""
    return phrase if _DETERMINED.match(phrase) else f"{_article(phrase.partition(' ')[0])} {phrase}"


@lru_cache(maxsize=1024)
def conjugate(verb: str, singular: bool) -> str:
    """The present tense of a verb group, in the third person singular or in the plural."""
    first, space, rest = verb.partition(" ")
    if first in _MODALS:
        return verb
    if first == "also":
        return f"also {conjugate(rest, singular)}"
    base = _without_s(first)
    one, many = _VERB_FORMS.get(first) or (_with_s(base), base)
    return (one if singular else many) + space + rest


def base_form(verb: str) -> str:
    return "be" if verb in ("is", "are") else conjugate(verb, False)


@lru_cache(maxsize=1024)
def participle(verb: str) -> str:
    first, space, rest = verb.partition(" ")
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]|begin|transfer|submit", first):
        first += first[-1]
    stem = re.sub(r"(?<=\w[^eoy])e$", "", re.sub(r"ie$", "y", first))
    return f"{stem}ing{space}{rest}"


def possessive(name: str) -> str:
    return name if name.endswith(("'s", "\N{RIGHT SINGLE QUOTATION MARK}s")) else f"{name}'s"


def listed(items: Sequence[str], word: str = "and") -> str:
    """A pause comes before the last item wherever the ear could otherwise not tell where it starts."""
    if len(items) < 2:
        return "".join(items)
    pause = len(items) > 2 or any(" and " in item or ", " in item for item in items)
    return f"{', '.join(items[:-1])}{',' if pause else ''} {word} {items[-1]}"


def capitalized(text: str) -> str:
    """Names such as `eBay` keep their spelling."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.islower() and first[0].isascii() else text
