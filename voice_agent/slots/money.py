"""An amount of money, with no sign for its currency: `20`, `12.50`."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from random import Random

from voice_agent.acts import Act
from voice_agent.grammar import numbers
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.words import Phrase
from voice_agent.slots.grammars import matches, spot
from voice_agent.slots.kind import Said, SlotKind
from voice_agent.slots.number import NUMBER_WORDS, read_amount
from voice_agent.slots.wholeness import is_whole

_COINS = {"$": ("dollar", "cent", "cents"), "£": ("pound", "penny", "pence"), "€": ("euro", "cent", "cents")}
CURRENCY_NAMES = {"dollars": "$", "usd": "$", "gbp": "£", "pounds": "£", "euros": "€", "eur": "€"}
_SIGN = "[$£€]|USD|GBP|EUR"
_WRITTEN = re.compile(
    rf"({_SIGN})? ?(\d{{1,3}}(?:,\d{{3}}){{1,4}}|\d{{1,15}})(?:[.,](\d\d?))? ?({_SIGN})?", re.ASCII
)
_BY_COUNTRY = {"GB": "pounds", "IE": "euros"}


def currency_in(country: str) -> str:
    return _BY_COUNTRY.get(country, "dollars")


class Money(SlotKind):
    rule, asked_rule = "money", "asked_money"
    counts = True

    def find(self, said: Said) -> Iterator[Span]:
        """The sign of "$50" is not among the words."""
        if any(sign in said.sentence for sign in _COINS):
            yield from (span for span in spot("asked_money", said.words) if _has_sign(said, span))

    def read(self, said: Said) -> str | None:
        found = spot(self.asked_rule, said.words)
        if len(found) != 1 or not is_whole(said, NUMBER_WORDS):
            return None
        amount = read_amount(found[0], said.words)
        if amount is None or amount < 0 or amount != round(amount, 2):
            return None
        return f"{amount:.2f}".removesuffix(".00")

    def also_reads(self, words: Phrase) -> bool:
        return matches(self.asked_rule, words)

    def distinctive(self, said: Said) -> bool:
        return _has_sign(said, said.span) or matches(self.rule, said.words)

    @property
    def format(self) -> str:
        return currency_in(self.slot.country)

    @staticmethod
    def aloud(value: str, currency: str = "") -> str:
        """The value's own currency comes first."""
        match = _WRITTEN.fullmatch(value)
        if not match or not (currency := match[1] or match[4] or currency):
            return value
        unit, coin, coins = _COINS[CURRENCY_NAMES.get(currency.lower(), currency)]
        whole, cents = int(match[2].replace(",", "")), int((match[3] or "").ljust(2, "0"))
        parts = [f"{whole:,} {unit if whole == 1 else unit + 's'}"] if whole or not cents else []
        if cents:
            parts.append(f"{cents} {coin if cents == 1 else coins}")
        return " and ".join(parts)

    def ask_keys(self) -> tuple[Act, int]:
        return Act("keypad_money", self.slot.name), numbers.MAX_DIGITS

    def read_keys(self, keys: str, asked: Act, today: date) -> str | None:
        return f"{Decimal(keys) / 100:.2f}".removesuffix(".00") if asked.kind == "keypad_money" else None

    def say(self, value: str, today: date, rng: Random) -> str:
        whole, _, cents = value.partition(".")
        said = f"{numbers.cardinal(int(whole))} {self.format}"
        return f"{said} {numbers.cardinal(int(cents.ljust(2, '0')))}" if cents.strip("0") else said

    def made_up(self, today: date, rng: Random) -> tuple[str, ...]:
        return tuple(f"{rng.randrange(5, 500)}{rng.choice(['', '', '.50', '.99'])}" for _ in range(200))


def _has_sign(said: Said, span: Span) -> bool:
    places = said.utterance.places
    before, after = said.sentence[: places[span.start][0]], said.sentence[places[span.end - 1][1] :]
    return before.rstrip()[-1:] in _COINS or after[:1] in _COINS
