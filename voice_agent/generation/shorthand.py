"""Abbreviations, signs, measures and Roman numerals inside running text, written out for a voice."""

import re
from collections.abc import Callable
from typing import TypeAlias

from voice_agent.generation.units import AMOUNT, SHORT_UNITS, UNITS, measured
from voice_agent.generation.words import plural
from voice_agent.grammar.numbers import ordinal
from voice_agent.slots.address import IN_FULL

Rewrites: TypeAlias = dict[str, str | Callable[[re.Match[str]], str]]
"""Patterns in the order to try them, each with what takes its place."""

DASH = r" ?[-\N{EN DASH}\N{EM DASH}] ?"
START = r"(?<![\w.,:/-])"
STOP = r"(?:\.(?! [A-Z]))?"
"""An abbreviation's full stop, unless it also ends a sentence."""
PER = {"hr": "hour", "h": "hour", "min": "minute", "wk": "week", "mo": "month", "yr": "year"}

_MEASURES = SHORT_UNITS | {
    "mi": "mile",
    "yd": "yard",
    "yr": "year",
    "yrs": "year",
    "wks": "week",
    "L": "liter",
}
_MEASURES |= {"sec": "second", "secs": "second", "KB": "kilobyte", "MB": "megabyte", "GB": "gigabyte"}
_RATES = {
    "mph": "miles per hour", "km/h": "kilometers per hour", "kph": "kilometers per hour",
    "sq ft": "square feet", "sq. ft": "square feet", "sqft": "square feet", "sq m": "square meters",
    "m²": "square meters", "°F": "degrees Fahrenheit", "°C": "degrees Celsius", "ppl": "people",
}  # fmt: skip
_UNIT = "|".join([*UNITS, *_MEASURES, "people", "hour", "inch", "mile", "cups?"])
_IN_WORDS = "|".join(dict.fromkeys(["dollar", "euro", *_MEASURES.values()]))
_MEASURED = "fee|deposit|charge|credit|fine|voucher|discount|limit|can|bottle|bag|box|pack|cup|steak|session"
"""An amount before one of these describes it: `a 12 ounce can`."""
_FRACTIONS = {"1/2": "a half", "1/3": "a third", "2/3": "2 thirds", "1/4": "a quarter", "3/4": "3 quarters"}
_FRACTION = "|".join(_FRACTIONS)
_STREETS = IN_FULL | {
    "ter": "Terrace",
    "cir": "Circle",
    "cres": "Crescent",
    "trl": "Trail",
    "tpke": "Turnpike",
}
_STREET = "St|Ave|Rd|Dr|Ln|Blvd|Ct|Pl|Hwy|Pkwy|Sq|Ter|Cir|Cres|Trl|Tpke"
_QUARTERS = {"NW": "Northwest", "NE": "Northeast", "SW": "Southwest", "SE": "Southeast"}
_SHORTENED = {
    "Jr": "Junior", "Sr": "Senior", "Apt": "apartment", "Ste": "suite", "Rm": "room", "Bldg": "building",
    "Dept": "Department", "approx": "about", "Approx": "About", "appt": "appointment", "incl": "including",
    "excl": "excluding", "Tel": "Phone", "Ltd": "Limited", "pcm": "per month", "ppl": "people",
}  # fmt: skip
_BEFORE_NAMES = {"Mt": "Mount", "Ft": "Fort", "Prof": "Professor", "Rev": "Reverend", "vs": "versus"}
_SIGNS = {
    "e.g.": "for example", "i.e.": "that is", "w/o": "without", "w/": "with", "N/A": "not available",
    "n/a": "not available", "24/7": "24 7", "P.O.": "PO", "c/o": "care of", "and/or": "and or",
}  # fmt: skip
_BOUNDS = {"~": "about", "<": "under", ">": "over", "≤": "at most", "≥": "at least"}
_ROMAN = {
    tens + ones: 10 * count + more
    for count, tens in enumerate(("", "X", "XX", "XXX", "XL", "L", "LX"))
    for more, ones in enumerate(("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"))
    if tens + ones not in ("XL", "XXX", "LI", "LV", "LX")
}
_RULERS = (
    "Alexander|Benedict|Catherine|Charles|Edward|Elizabeth|Frederick|George|Henry|James|John|Leo|Louis|Mary"
    "|Napoleon|Paul|Philip|Pius|Ramses|Richard|William"
)
_NUMBERED = "Act|Chapter|Class|Grade|Level|Part|Phase|Section|Stage|Tier|Title|Type|Volume|War"
_RANGED = "ages?|aged|open|from|serves|seats|sleeps|fits|feeds|pages|sizes|grades|rooms|rows|levels|weeks"


def _any_of(written: dict[str, str]) -> str:
    return "|".join(map(re.escape, written))


def _measure(match: re.Match[str]) -> str:
    article, amount, short = match.groups("")
    # "A 12 ounce can."
    return f"{article}{amount} {_MEASURES[short]}" if article else measured(amount, _MEASURES[short])


def _part(match: re.Match[str]) -> str:
    whole, fraction, unit = match.groups("")
    if whole:
        return f"{whole}and {_FRACTIONS[fraction]} {plural(_MEASURES.get(unit, unit))}"
    return f"{_FRACTIONS[fraction].removeprefix('a ')} {_MEASURES.get(unit, unit)}"


def _street(match: re.Match[str]) -> str:
    house, side, name, kind = match.groups("")
    return f"{house}{_STREETS[side.lower()] + ' ' if side else ''}{name}{_STREETS[kind.lower()]}"


def _numeral(match: re.Match[str]) -> str:
    number = _ROMAN.get(match["numeral"])
    if not number:
        return match[0]
    if ruler := match.groupdict().get("ruler"):
        return f"{ruler} the {ordinal(number).title()}"
    return f"{match['counted']} {number}"


SHORTHAND: Rewrites = {
    r"\*\*(?=\w)([^*]{1,200})\*\*": r"\1",
    "[™®]": "",
    rf"(?<![\w/])(?:{_any_of(_SIGNS)})(?![\w/])": lambda match: _SIGNS[match[0]],
    rf"{START}(\d{{1,4}}){DASH}(\d{{1,4}})(?= ?(?:%|°|(?:business |working )?(?:{_UNIT})\b))": r"\1 to \2",
    r"\bpp\. ?(?=\d)": "pages ",
    r"\bRte?\.? (?=\d)": "Route ",
    rf"{START}(\d\d?)x(?= (?:an?|per|daily|weekly)\b)": r"\1 times",
    r"\b(\d) ?ft\.? (\d\d?) ?in\b": r"\1 foot \2",
    rf"\b((?i:{_RANGED})) (\d{{1,3}}|K){DASH}(\d{{1,3}})(?![\w-])": r"\1 \2 to \3",
    rf"{START}((?:1[5-9]|20)\d\d){DASH}((?:1[5-9]|20)\d\d)(?![\w-])": r"\1 to \2",
    r"(?<=\d) ?\N{EN DASH} ?(?=\d)": " to ",
    rf"{START}(\d{{1,3}} )?({_FRACTION}) ?({_UNIT}|price|off|day)\b": _part,
    rf"{START}(\d\d?(?:\.\d)?)/(5|10)(?= stars\b| rating\b)": r"\1 out of \2",
    r"""\b(\d)' ?(\d\d?)(?:"|'')""": r"\1 foot \2",
    rf"{START}(\d+(?:\.\d+)?) ?[x\N{{MULTIPLICATION SIGN}}] ?(?=\d)": r"\1 by ",
    rf"(?<=\d) ?({_any_of(_RATES)})(?!\w)": lambda match: f" {_RATES[match[1]]}",
    rf"(\b[Aa]n? )?{START}({AMOUNT.pattern}) ?({'|'.join(_MEASURES)})\b(?!-)": _measure,
    rf"(?<=\d )({_IN_WORDS})s( per hour)? ({_MEASURED})\b(?! be\b)": lambda match: (
        f"{match[1]}{match[2] or ''} {match[3]}"
    ),
    # Before a name, "Dr." is a doctor and "St." a saint, unless a house's number came first.
    rf"\b(\d+[A-Z]? )(?:([NSEW])\.? )?((?:(?:[A-Z][a-z']+|\d+(?:st|nd|rd|th)) ){{1,3}})({_STREET})\b"
    rf"(?:\.(?= (?:Suite|Ste|Apt|Unit|[NS][EW])\b)|{STOP})": _street,
    rf"\b()()([A-Z][a-z']+ |\d+(?:st|nd|rd|th) )({_STREET})\b(?!\.? [A-Z]){STOP}": _street,
    rf"\b(Street|Avenue|Road|Drive|Boulevard|Place) ({'|'.join(_QUARTERS)})\b(?! \d)": lambda match: (
        f"{match[1]} {_QUARTERS[match[2]]}"
    ),
    rf"(?<=\d(?:st|nd|rd|th) )Flr?\b{STOP}": "floor",
    rf"(?<=dollars )ea\b{STOP}|(?<=cents )ea\b{STOP}": "each",
    rf"\b({'|'.join(_SHORTENED)})\b(?! Aviv)(?:\.(?! [A-Z][a-z]))?": lambda match: _SHORTENED[match[1]],
    rf"\b({'|'.join(_BEFORE_NAMES)})\.? (?=[A-Z])": lambda match: f"{_BEFORE_NAMES[match[1]]} ",
    r"\b([Mm])ax\. (?=\d)": r"\1aximum ",
    r"\b([Mm])in\. (?=\d)": r"\1inimum ",
    r"(?<!\w)#(?=[A-Z]{0,3}\d)|(?<=\w )No\. (?=\d)|^No\. (?=\d+(?:$|,| [A-Z]))": "number ",
    r"(?<=[Pp]ress )\*": "star",
    rf"(?<![\w<>=-])({_any_of(_BOUNDS)}) ?(?=\d)": lambda match: f"{_BOUNDS[match[1]]} ",
    r"(\d [a-z]+)/([a-z]+)\b(?!/)": lambda match: f"{match[1]} per {PER.get(match[2], match[2])}",
    r"(?<![\w/<])([A-Za-z][a-z]{2,})/([A-Za-z][a-z]{2,})(?![\w/>])": r"\1 or \2",
    rf"\b(?:(?P<ruler>(?:{_RULERS})(?: [A-Z][a-z]+(?= III?\b))??)|(?P<counted>{_NUMBERED})) "
    r"(?P<numeral>[IVX]{2,6}\b|V\b(?!\.? [A-Z])|I(?=$|[,.;](?! [A-Z])))": _numeral,
    # In a title. "IV" before a noun is a drip.
    r"\b(?P<counted>[A-Z][a-z]{3,}) (?!IV [a-z])(?P<numeral>[IVXL]{2,7})\b": _numeral,
}
