"""A date: `2027-09-01`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import product
from random import Random

from voice_agent.acts import ANY, Act
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.numbers import VALUES, in_pairs, ordinal, ordinal_numeral
from voice_agent.slots.almanac import MONTHS, inside, numbers_in, parts
from voice_agent.slots.almanac import WEEKDAYS as WEEKDAYS
from voice_agent.slots.days import DAY, Days
from voice_agent.slots.grammars import spot
from voice_agent.slots.kind import Said, SlotKind
from voice_agent.slots.wholeness import is_whole

_UNITS = "days week weeks weekend fortnight month months year years ago"
_OWN_WORDS = {*MONTHS, *WEEKDAYS, *_UNITS.split(), "today", "tomorrow", "yesterday", "easter"} - {"may"}
_PICKS = set(product(("the", "on", "for"), ("first", "second", "third")))
"""Unasked, these mostly pick from a list."""
_UNTIL = {"to", "until", "till", "through", "thru"}


class Date(SlotKind):
    rule, asked_rule = "date", "asked_date"
    ordered = plain = True

    @property
    def names(self) -> tuple[str, ...]:
        return ("date of birth", "birth date", "birthday", "born") if self.slot.birth else ("date", "day")

    def find(self, said: Said) -> Iterator[Span]:
        """A date in figures alone, and the two dates of a stay when one leaves the month to the other."""
        figures = [place for place, word in enumerate(said.words) if word[0].isdecimal()]
        if figures and self._in_figures(replace(said, span=(span := Span("", figures[0], figures[-1] + 1)))):
            yield span
        for span in spot(self.asked_rule, said.words) if "/" in said.sentence else ():
            if re.fullmatch(r"\d+/\d+/\d\d", replace(said, span=span).text):
                yield span
        for stay in spot("stay", said.words) if _UNTIL.intersection(said.words) else ():
            ends = [*inside(stay, "opening"), *inside(stay, "closing")]
            if sum("month" in numbers_in(end, said.words) for end in ends) == 1 and is_whole(
                replace(said, span=stay), {"am", "pm", "people"}
            ):
                yield from (Span("", end.start, end.end, [stay]) for end in ends)

    def read(self, said: Said) -> str | None:
        if born := self._in_figures(said):
            return born
        if re.search(r"\d:\d", said.text) or not is_whole(said, _OWN_WORDS, dated=True):
            return None
        if said.words in _PICKS and not said.asked:
            return None
        span, words = said.span, said.utterance.words
        with suppress(ValueError, OverflowError):
            held = date.fromisoformat(said.held) if said.held not in ("", ANY) else None
            days = Days(words, said.today, held, self.slot.birth, self.slot.past)
            if stay := inside(span, "stay"):
                return days.end_of_stay(stay[0], opening=span.start == stay[0].start).isoformat()
            if inside(span, "days"):
                return None if self.slot.birth else days.stretch(span)
            if said.words == ("tonight",) and "midnight" in words:
                return (said.today + DAY).isoformat()
            return days.day(self._in_local_order(said)).isoformat()
        return None

    def _in_figures(self, said: Said) -> str | None:
        """A recognizer writes "four seventeen seventy-four" as 41774. It must split in just one way."""
        if not (self.slot.birth and said.asked) or _OWN_WORDS.intersection(said.utterance.words):
            return None
        if "may" in said.utterance.words or not re.fullmatch(r"(?!(19|20)\d\d$)[\d ,./-]{4,14}", said.text):
            return None
        readings = set()
        for sizes in product((1, 2), (1, 2), (2, 4)):
            if found := re.fullmatch(r"\D*".join(rf"(\d{{{size}}})" for size in sizes), said.text):
                month, day, year = map(int, found.groups())
                if self.slot.country != "US":
                    month, day = day, month
                year = year if sizes[2] == 4 else said.today.year - (said.today.year - year) % 100
                with suppress(ValueError):
                    readings.add(date(year, month, day))
        born = [day for day in readings if date(1900, 1, 1) <= day <= said.today]
        return born[0].isoformat() if len(born) == 1 else None

    def _in_local_order(self, said: Said) -> Span:
        """Outside North America, 3/4/2027 is the third of April."""
        figures = [part for part in said.span.walk() if part.name in ("month_number", "day", "year")]
        if self.slot.country == "US" or [part.name for part in figures[:2]] != ["month_number", "day"]:
            return said.span
        first, second, *_ = figures
        if said.utterance.words[second.start : second.end] not in parts()["month_number"]:
            return said.span
        swapped = [replace(first, name="day"), replace(second, name="month_number")]
        return replace(said.span, parts=[*swapped, *(p for p in said.span.walk() if p.name.endswith("year"))])

    def distinctive(self, said: Said) -> bool:
        words = said.words
        return len(words) > 1 or not (words[0] in VALUES or words[0].isdecimal())

    def canonical(self, value: str) -> str:
        return datetime.fromisoformat(value).date().isoformat()

    def written(self, text: str, today: date) -> str | None:
        with suppress(ValueError):
            return self.canonical(text.replace("/", "-"))
        if not re.match(r"\d\d?[-/.]\d", text):
            return None
        readings = set()
        for order in "%d/%m/%Y", "%m/%d/%Y":
            with suppress(ValueError):
                readings.add(datetime.strptime(re.sub("[-.]", "/", text), order).date().isoformat())
        if len(readings) != 1:
            fault = "could have the day or the month first" if readings else "is not a whole date"
            raise ValueError(f"{fault}; write it like {today}")
        return readings.pop()

    @property
    def format(self) -> str:
        return "full date" if self.slot.birth else "date"

    @staticmethod
    def aloud(value: str, with_year: bool = False) -> str:
        if not (found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", value, re.ASCII)):
            return value
        try:
            day = date(*map(int, found.groups()))
        except ValueError:
            return value
        said = f"{MONTHS[day.month - 1].title()} {ordinal_numeral(day.day)}"  # strftime follows the locale.
        return f"{said}, {day.year}" if with_year else f"{WEEKDAYS[day.weekday()].title()}, {said}"

    def ask_keys(self) -> tuple[Act, int]:
        return Act("keypad_date", self.slot.name), 4

    def read_keys(self, keys: str, asked: Act, today: date) -> str | None:
        if asked.kind == "keypad_date" and len(keys) == 4:
            month, day = int(keys[:2]), int(keys[2:])
            with suppress(ValueError):
                return date(today.year + ((month, day) < (today.month, today.day)), month, day).isoformat()
        return None

    def say(self, value: str, today: date, rng: Random) -> str:
        day = date.fromisoformat(value)
        ahead, month, weekday = (
            (day - today).days,
            MONTHS[day.month - 1].title(),
            WEEKDAYS[day.weekday()].title(),
        )
        year = f" {in_pairs(day.year) if day.year % 100 > 9 else day.year}"
        if 0 <= ahead < 365 and not self.slot.birth:
            year = ""
        options = [f"{month} {ordinal(day.day)}{year}", f"the {ordinal(day.day)} of {month}{year}"]
        if ahead < 7 and not year:
            options += [["today"], ["tomorrow"] * 2, [weekday, f"next {weekday}"]][min(ahead, 2)]
        return rng.choice(options)

    def made_up(self, today: date, rng: Random) -> tuple[str, ...]:
        if self.slot.past:
            return tuple(
                (today - timedelta(rng.randrange(18 * 365, 80 * 365))).isoformat() for _ in range(200)
            )
        return tuple((today + timedelta(days)).isoformat() for days in range(1, 90))

    def sample(self, today: date) -> tuple[str, str]:
        if not self.slot.future:
            return "March 5th, 1980", "1980-03-05"
        day = today + timedelta(4)
        return f"on {MONTHS[day.month - 1].title()} {ordinal_numeral(day.day)}", day.isoformat()
