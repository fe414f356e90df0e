"""Amounts with their units."""

import re
from collections.abc import Sequence

from voice_agent.generation.words import plural
from voice_agent.slots.money import CURRENCY_NAMES, Money
from voice_agent.slots.number import Number

SHORT_UNITS = {
    "mg": "milligram", "g": "gram", "kg": "kilogram", "oz": "ounce", "lb": "pound", "lbs": "pound",
    "mm": "millimeter", "cm": "centimeter", "km": "kilometer", "ft": "foot", "ml": "milliliter",
    "min": "minute", "mins": "minute", "hr": "hour", "hrs": "hour", "kcal": "calorie",
}  # fmt: skip
_LONG_UNITS = "minute hour day week month year gram kilogram ounce inch meter metre mile liter litre"
# As the end of a column's name, "min" is more often a minimum.
UNITS = {short: unit for short, unit in SHORT_UNITS.items() if short != "min"}
UNITS |= {"m": "meter", "l": "liter", "percent": "percent"}
UNITS |= {unit + ("es" if unit == "inch" else "s"): unit for unit in _LONG_UNITS.split()}

AMOUNT = re.compile(r"-?\d[\d,]*(?:\.\d+)?", re.ASCII)


def measured(value: str, unit: str) -> str:
    """`unit` is a noun in the singular, or one of `CURRENCY_NAMES`."""
    if unit in CURRENCY_NAMES:
        return Money.aloud(value, unit)
    if not AMOUNT.fullmatch(value):
        return value
    amount = Number.aloud(value)
    return f"{amount} {unit if amount == '1' or unit == 'percent' else plural(unit)}"


def with_basis(text: str, amounts: Sequence[str], basis: str) -> str:
    """Adds `per person` to the first of the amounts in a text. It then goes without saying for the rest."""
    longest_first = "|".join(map(re.escape, sorted(amounts, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{longest_first})(?!\w)", lambda said: f"{said[0]} per {basis}", text, count=1)
