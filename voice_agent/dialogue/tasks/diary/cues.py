"""Words that tell one of the diary's tasks from another. By meaning alone they are much alike."""

import re

from voice_agent.dialogue.tasks.diary.relative import shift_in
from voice_agent.grammar.numbers import cardinal
from voice_agent.slots.almanac import WEEKDAYS

_BOOKED = re.compile(
    r"(?:\b(?:is|are|am|already)|'s|'m|'re) (?:booked|scheduled|down for)\b"
    r"|\b(?:have|got|has) an? (?:[\w-]+ ){1,2}(?:booked|scheduled)\b"
    r"|\b(?:my|our|his|her|other|existing) (?:[\w']+ )?(?:appointment|booking)\b"
)
_CHANGING = re.compile(
    r"(?<!n't )(?<!not )\b(?:instead|move|change|switch|swap|reschedule|rebook|postpone|make (?:it|that)"
    r"|(?:another|a different) (?:day|time))\b"
)
_REPLACING = re.compile(r"\b(?:instead|make (?:it|that) an?|(?:change|switch|swap) (?:it|that) (?:to|for))\b")
_CHANGING_IT = re.compile(r"(?<!n't )(?<!not )\b(?:make|change|move|switch) (?:it|that)\b|\binstead\b")
_INSTEAD = re.compile(r"\binstead\b(?! of)")
_WANTING = re.compile(r"\b(?:book|schedule|(?:make|need|like|want|get|have) an?)\b")
_MISSED = re.compile(r"\bmissed (?:my|our|his|her|the|an|\w+'s) (?:\w+ )?(?:appointment|booking)\b")
_BOOKING = re.compile(r"\b(?:(?:can|could|may) (?:i|we|you)|(?:like|want) to) book\b")
_ARRANGED = re.compile(
    r"\b(?:who|when|what time|what day|which \w+)(?:'s| am| is| are) (?:i|we|he|she|my \w+) "
    r"(?:(?:supposed|meant) to be )?(?:seeing|coming|booked|scheduled|due in|down for|with)\b"
    r"|\b(?:am i|are we) (?:still )?(?:booked|scheduled|down for|seeing)\b"
    r"|\b(?:do (?:i|we) (?:still )?have|have (?:i|we) got) (?:an appointment|a booking|anything booked)\b"
)
_HOURS = {said: hour for hour in range(1, 13) for said in (cardinal(hour), str(hour))}
_NEW_HOUR = re.compile(
    rf"(?<!n't )(?<!not )\b(?:make (?:it|that)|(?:move|change|switch|push) (?:it|that) to|(?:we|you|i) do)"
    rf" ({'|'.join(_HOURS)})(?= instead| please| then| on | tomorrow| \w+day\b|[,.?!](?!\d)|\s*$)"
)
_LATE = re.compile(
    r"(?:\b(?:am|is|are|be)|'m|'re|'s) (?:(?:running|about|around|a|bit|little|few|couple|of|slightly|[\w-]+"
    r"(?= min)|\w+(?= \w+ min)|min\w*|half|an|hour) )*late\b(?! (?:morning|afternoon|on|in|night|opening))"
)
_MORE_THAN_NEWS = re.compile(
    r"\b(?:if|in case|cancel|book|open|you're|you are|not be|won't be|(?:like|want|need) an?)\b"
    r"|\b(?:can|could) (?:i|we) (?:get|have|make)\b"
)
_PASSING_ON = re.compile(r"\b(?:tell|let(?:ting)? \w+ know|minutes?|mins?|hour)\b")
_OF_EXISTING = re.compile(
    r"\b(?:my|our|his|her|their|the \w+ (?:is|was)|is|was|still|when|what|who|have|had|got|booked|booking"
    r"|confirm\w*|cancel\w*|check(?:ing)?(?![- ]?up)|remind|right|can't|cannot|won't|from)\b|'s\b|\?"
)
_OWN_BACK = re.compile(r"\b(?:my|his|her|their|lower|upper|bad|sore) back\b")
_PUTTING_OFF = re.compile(r"\b(?:put|push|bump|shift)\b")


def _plain(text: str) -> str:
    return text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def names_booking(text: str) -> bool:
    """It speaks of a booking that is already made."""
    return bool(_BOOKED.search(_plain(text)))


def asks_for_change(text: str) -> bool:
    return bool(_CHANGING.search(_plain(text)))


def asks_to_move(text: str) -> bool:
    """With nothing in hand: "she's booked for Friday, can I make it Monday", "put it back a week"."""
    puts_off = _PUTTING_OFF.search(text.lower()) and shift_in(text)
    return bool(puts_off) or (names_booking(text) and asks_for_change(text))


def may_be_move(text: str) -> bool:
    """ "Is there any chance of the afternoon instead?" """
    return bool(_INSTEAD.search(_plain(text))) and not _WANTING.search(_plain(text))


def asks_to_book(text: str) -> bool:
    """In so many words, and with nothing said of changing a booking."""
    return bool(_BOOKING.search(_plain(text))) and not (names_booking(text) or asks_for_change(text))


def asks_what_is_booked(text: str) -> bool:
    """ "Who am I seeing on Thursday?" takes a booking for granted."""
    return bool(_ARRANGED.search(_plain(text))) and not asks_for_change(text)


def is_running_late(text: str) -> bool:
    """It is news for the staff, and asks for nothing to be done to the booking."""
    plain = _plain(text)
    return bool(_LATE.search(plain)) and not (
        _MORE_THAN_NEWS.search(plain) or _PUTTING_OFF.search(plain) or asks_for_change(text)
    )


def is_ready_to_pass_on(text: str) -> bool:
    """It says how late, or asks for the staff to be told."""
    return bool(_PASSING_ON.search(_plain(text)))


def may_mean_existing(text: str) -> bool:
    """Some word of it could point to a booking that is already made."""
    return bool(_OF_EXISTING.search(_plain(text))) or names_booking(text) or asks_for_change(text)


def names_own_back(text: str) -> bool:
    """The part of the body, and not the command."""
    return bool(_OWN_BACK.search(_plain(text)))


def new_hour(text: str) -> int | None:
    """The number of "make it two", which only a booking in hand shows to be a time."""
    found = _NEW_HOUR.search(_plain(text))
    return _HOURS[found[1]] if found else None


def was_missed(text: str) -> bool:
    return bool(_MISSED.search(_plain(text)))


def is_new_day(text: str, weekday: int) -> bool:
    return bool(re.search(rf"\bto (?:\w+ )?{WEEKDAYS[weekday]}", _plain(text)))


def changes_it(text: str) -> bool:
    """It asks for a change to whatever was last spoken of."""
    return bool(_CHANGING_IT.search(_plain(text)))


def replaces(text: str) -> bool:
    """A service that is named is wanted in place of the one that is booked."""
    return bool(_REPLACING.search(_plain(text)))


def is_booked_day(text: str, weekday: int) -> bool:
    """ "My Thursday appointment" names the day that is booked, and no new one."""
    day = WEEKDAYS[weekday]
    before = r"(?:my|our|from|(?:appointment|booking|booked(?: in)?)(?: is)?(?: on| for)?)"
    wanted = re.search(rf"\b(?:to|till|until) (?:\w+ )?{day}", _plain(text))
    return not wanted and bool(
        re.search(rf"\b{before} {day}|\b{day}(?:'s| appointment| booking| one)\b", _plain(text))
    )
