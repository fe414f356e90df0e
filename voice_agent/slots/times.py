"""A time of day: `18:30`."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time
from random import Random

from voice_agent.acts import Act
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.numbers import VALUES, cardinal, is_number, two_digits
from voice_agent.slots.almanac import PARTS_OF_DAY, PERIODS, inside, numbers_in
from voice_agent.slots.kind import Said, SlotKind
from voice_agent.slots.stretches import interval
from voice_agent.slots.wholeness import is_whole

CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?", re.ASCII)
DELAY = re.compile(r"PT(\d+)M")
"""So many minutes from now. delays.py makes a time of it."""
HALF_DAY = 720
"""In minutes."""
DAYTIME = 7 * 60
"""With nothing else to go by, an earlier time on the clock is in the afternoon."""
LUNCH_ENDS = "13:00"
_OWN_WORDS = {"hour", "hours", "minute", "minutes", "mins", "half", "quarter", "past", "o'clock", "pm"}
_MEASURES = {
    "day",
    "days",
    "week",
    "weeks",
    "month",
    "months",
    "year",
    "years",
    "percent",
    "dollars",
    "pounds",
}
_SHADES = {
    ("early", "morning"): ("06:00", "08:00", "09:30"), ("middle", "morning"): ("09:30", "10:00", "11:00"),
    ("late", "morning"): ("10:30", "11:00", "11:59"), ("early", "afternoon"): ("12:00", "13:00", "14:30"),
    ("middle", "afternoon"): ("14:00", "15:00", "16:00"), ("late", "afternoon"): ("15:30", "16:00", "18:00"),
    ("early", "evening"): ("17:00", "18:00", "19:00"), ("late", "evening"): ("20:00", "21:00", "23:59"),
}  # fmt: skip


def on_the_clock(hour: int, minute: int) -> str:
    """`9`, `9:30`, or `9 oh 5`, since a voice reads `9:05` as "nine zero five"."""
    minutes = "" if minute == 0 else f" oh {minute}" if minute < 10 else f":{minute}"
    return f"{hour % 12 or 12}{minutes}"


def in_daytime(hour: int) -> str:
    """An hour from 1 to 12, said with no am or pm."""
    return _written(DAYTIME + (hour * 60 - DAYTIME) % HALF_DAY)


class Time(SlotKind):
    rule, asked_rule = "time", "asked_time"
    ordered = plain = True

    @property
    def names(self) -> tuple[str, ...]:
        return ("time",)

    def read(self, said: Said) -> str | None:
        if not is_whole(said, _OWN_WORDS) or _counts_something(said):
            return None
        tags = {part.literal for part in said.span.walk()}
        if "from_now" in tags:
            return _from_now(said)
        if tags.isdisjoint({"part", "range", "since", "until"}):
            return _clock(said, said.span)
        if "part" in tags:
            return self._part_of_day(said, tags)
        ends = inside(said.span, "limit") or [*inside(said.span, "hour"), *inside(said.span, "until")]
        if len(ends) == 2:
            between = _between(said, *ends)
            return (between[0] if self._rough else interval(*between)) if between else None
        after_lunch = "since" in tags and said.utterance.words[ends[0].start] == "lunch"
        limit = LUNCH_ENDS if after_lunch else _clock(said, ends[0])
        return limit and (interval(first=limit) if "since" in tags else interval(last=_before(said, limit)))

    @property
    def _rough(self) -> bool:
        """A slot that could be left open, with nothing on offer to narrow, makes do with a rough time."""
        return self.slot.any and not self.slot.soonest

    def _part_of_day(self, said: Said, tags: Collection[str]) -> str:
        name = next((PERIODS[word] for word in said.words if word in PERIODS), "morning")
        shade = next((tag for tag in ("early", "middle", "late") if tag in tags), "")
        first, rough, last = _SHADES.get((shade, name), PARTS_OF_DAY[name])
        return rough if self._rough else interval(first, last)

    def distinctive(self, said: Said) -> bool:
        words = said.words
        return len(words) > 1 or not (words[0] in VALUES or words[0].isdecimal())

    def written(self, text: str, today: date) -> str | None:
        with suppress(ValueError):
            return time.fromisoformat(text).isoformat("minutes") if re.fullmatch(r"\d\d:\d\d", text) else None
        return None

    @staticmethod
    def aloud(value: str) -> str:
        if not (match := CLOCK.fullmatch(value)):
            return value
        hour, minute = int(match[1]), int(match[2])
        if minute == 0 and hour % 12 == 0:
            return "noon" if hour else "midnight"
        return f"{on_the_clock(hour, minute)} {'AM' if hour < 12 else 'PM'}"

    def ask_keys(self) -> tuple[Act, int]:
        return Act("keypad_time", self.slot.name), 4

    def read_keys(self, keys: str, asked: Act, today: date) -> str | None:
        if asked.kind == "keypad_time":
            with suppress(ValueError):
                return datetime.strptime(keys.zfill(4), "%H%M").strftime("%H:%M")
        return None

    def say(self, value: str, today: date, rng: Random) -> str:
        hours, minutes = map(int, value.split(":"))
        hour = cardinal(hours % 12 or 12)
        clock = f"{hour} {two_digits(minutes)}" if minutes else hour
        options = [f"{clock} {'p.m.' if hours >= 12 else 'a.m.'}"]
        if 5 <= hours <= 21:
            period = "in the " + ("morning" if hours < 12 else "afternoon" if hours < 17 else "evening")
            named = {0: f"{hour} o'clock", 15: f"quarter past {hour}", 30: f"half past {hour}"}
            options += [f"{clock} {period}", f"{named.get(minutes, clock)} {period}"]
        return rng.choice(options)

    def made_up(self, today: date, rng: Random) -> tuple[str, ...]:
        return tuple(f"{hour:02}:{minute:02}" for hour in range(8, 19) for minute in range(0, 60, 15))

    def sample(self, today: date) -> tuple[str, str]:
        return "at 2:30 pm", "14:30"


def _counts_something(said: Said) -> bool:
    """The "20" of "about 20 minutes" is no hour."""
    following = said.utterance.words[said.span.end : said.span.end + 1]
    return is_number(said.words[-1]) and bool(_MEASURES.intersection(following))


def _from_now(said: Said) -> str | None:
    counted = [numbers_in(part, said.utterance.words) for part in inside(said.span, "wait")]
    minutes = sum(n.get("count", 1) * n.get("each", 0) + n.get("minutes", 0) for n in counted)
    return f"PT{minutes}M" if minutes < 2 * HALF_DAY else None


def _before(said: Said, limit: str) -> str:
    """Noon itself is not before noon."""
    if (
        said.words[0] in ("no", "not")
        or not {"before", "earlier", "by"}.intersection(said.words[:3])
        or "or" in said.words
    ):
        return limit
    return _written(_minutes(limit) - 1)


def _between(said: Said, opening: Span, closing: Span) -> tuple[str, str] | None:
    """The end tells whether the start is morning or evening: "from 11 to 2 pm"."""
    if closing.name == "until":
        opening = Span("", opening.start, opening.end, [opening])
        closing = Span(
            "", closing.start, said.span.end, [replace(closing, name="hour"), *inside(said.span, "half")]
        )
    first, last = _clock(said, opening), _clock(said, closing)
    if not (first and last):
        return None
    start, end = _minutes(first), _minutes(last)
    if inside(closing, "half") and not inside(opening, "half"):
        start = end - (end - start) % HALF_DAY
    elif end <= start:
        end += HALF_DAY
    return (_written(start), _written(end)) if 0 <= start < end < 2 * HALF_DAY else None


def _minutes(clock: str) -> int:
    return int(clock[:2]) * 60 + int(clock[3:])


def _written(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def _clock(heard: Said, span: Span) -> str | None:
    """Without am or pm, a part of the day decides; then the times on offer; then business hours."""
    words, offered, period = heard.utterance.words, heard.offered, heard.period
    said = numbers_in(span, words)
    clock = (
        said.get("hour", 0) * 60 + said.get("minute", 0) + sum(said[n] for n in said if n.endswith("clock"))
    )
    offset = (said.get("count", 0) + said.get("minutes", 0)) * (-1 if "before" in said else 1)
    if "held" in said:
        return _written(_minutes(heard.held) + offset) if CLOCK.fullmatch(heard.held) else None
    am, pm = (_written(clock % HALF_DAY + half + offset) for half in (0, HALF_DAY))
    if "am" in said or "pm" in said:
        return pm if "pm" in said or clock >= 780 else am
    if not 60 <= clock < 780 or any(
        word[0] == "0" and len(word) > 2 for word in words[span.start : span.end]
    ):
        return pm if clock >= 720 else am
    if period.startswith("morning"):
        return min(am, pm)
    if period:
        return am if period.endswith("night") and (clock < 240 or clock >= 720) else pm
    if (am in offered) != (pm in offered):
        return am if am in offered else pm
    return am if DAYTIME <= clock < HALF_DAY else pm
