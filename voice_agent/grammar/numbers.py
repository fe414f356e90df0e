"""Numbers and digit strings, to and from the words that say them.

inflect does one direction only, and takes longer to import than an agent may take to start.
"""

from collections.abc import Sequence
from decimal import Decimal

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NAMES = dict(enumerate(_SMALL.split())) | {20 + 10 * n: word for n, word in enumerate(_TENS.split())}
_SCALES = {"billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}
_TIMES = {"double": 2, "triple": 3, "treble": 3}
_LOOSE = {"couple": "2", "half": "0.5"}

VALUES = {word: number for number, word in _NAMES.items()}
MAX_DIGITS = 12


def cardinal(number: int) -> str:
    for word, scale in _SCALES.items():
        if number >= scale:
            rest = f" {cardinal(number % scale)}" if number % scale else ""
            return f"{cardinal(number // scale)} {word}{rest}"
    return _NAMES.get(number) or f"{_NAMES[number - number % 10]} {_NAMES[number % 10]}"


def ordinal(number: int) -> str:
    *words, last = cardinal(number).split()
    return " ".join([*words, _ORDINALS.get(last) or (last[:-1] + "ie" if last[-1] == "y" else last) + "th"])


def ordinal_numeral(number: int) -> str:
    return f"{number}{ordinal(number)[-2:]}"


_ORDINAL_WORDS = {ordinal(number) for number in _NAMES}


def is_number(word: str) -> bool:
    return word in VALUES or word in _ORDINAL_WORDS or word[0].isdecimal()


def two_digits(number: int) -> str:
    """The second half of a time, a year or a room number: "oh five", "thirty"."""
    return "oh " * (number < 10) + cardinal(number)


def in_pairs(number: int) -> str:
    """ "nineteen eighty four", "one oh one"."""
    return f"{cardinal(number // 100)} {two_digits(number % 100) if number % 100 else 'hundred'}"


def one_by_one(digits: str) -> str:
    return " ".join(_NAMES[int(digit)] for digit in digits)


def read_number(words: Sequence[str]) -> str | None:
    """The value of words that `$number` matched."""
    total = group = Decimal(0)
    for place, word in enumerate(words):
        if word == "point":
            group += Decimal("0." + read_digits(words[place + 1 :]))
            break
        if word in ("hundred", "dozen"):
            group = (group or Decimal(1)) * _SCALES.get(word, 12)
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], Decimal(0)
        elif word[0].isdecimal():
            if word.count(".") > 1 or len(word) > MAX_DIGITS:
                return None
            group += Decimal(word)
        else:
            group += Decimal(_LOOSE.get(word) or VALUES.get(word, 0))
    total = (total + group).normalize()
    return f"{-total if words[0] in ('minus', 'negative') else total:f}"


def say_number(value: str) -> str:
    whole, _, fraction = value.removeprefix("-").partition(".")
    point = f" point {one_by_one(fraction)}" if fraction else ""
    return "minus " * value.startswith("-") + cardinal(int(whole)) + point


def read_digits(words: Sequence[str]) -> str:
    """The digits in "double five, oh, twenty-one, eight hundred"."""
    digits, times, zeros = "", 1, 0
    for word in words:
        if word in _TIMES:
            times, zeros = _TIMES[word], 0
        elif word in _SCALES:
            digits += str(_SCALES[word])[1:]
            zeros = 0
        elif word == "and":
            # "Two hundred and five" fills the zeros, where "eight hundred, five five five" does not.
            zeros = 2 * digits.endswith("00")
        elif word[0].isdecimal():
            written = "".join(str(int(digit)) for digit in word.replace(".", ""))
            digits, times, zeros = digits + written[0] * times + written[1:], 1, 0
        elif word in VALUES or word in ("oh", "o", "nought"):
            number = VALUES.get(word, 0)
            if number and len(str(number)) <= zeros:
                digits = digits[: -len(str(number))]
            digits, times, zeros = digits + str(number) * times, 1, int(number >= 20)
    return digits
