"""A caller who asks for more than one appointment. They are booked one after the other."""

import re
from dataclasses import replace
from typing import NamedTuple

from voice_agent.acts import Act, Guess, Heard

TWO_SERVICES = Act("one_only", "service")
"""What the language has to say to "a check-up and a cleaning"."""
_COUNTS = {"two": 2, "2": 2, "three": 3, "3": 3, "four": 4, "4": 4}
_COMING = (
    "appointments|bookings|people|kids|children|sons|daughters|boys|girls|parents"
    "|pets|animals|dogs|cats|puppies|kittens|rabbits|horses|cars"
)
_COUNTED = re.compile(
    rf"\b({'|'.join(_COUNTS)}) (?:of (?:us|them)|(?:of (?:my|our|the) )?(?:\w+ )?(?:{_COMING}))\b"
)
_PAIR = re.compile(
    r"\b(?:for both\W*$|(?:them|us) both|both of (?:us|them)|both (?:need|are due|have to)"
    rf"|both (?:of )?(?:my |our |the )?(?:{_COMING})|(?:my|our|the) twins"
    r"|for (?:me|myself|my \w+) and (?:me|myself|i(?=\W*$| on| please)|(?:for )?my \w+\b(?! is|')))\b"
)
_BROUGHT = re.compile(r"\b(?:for|bring|bringing|book|get|see|fit)(?: in)?(?: all| both)?(?: my| our| the)? $")
_IN_NEED = re.compile(
    r"(?:^|\b(?:that|who|which|they|both|all|each))(?:'re| are)? (?:need|needing|due|want|have to)\b"
    r"|^ (?:to (?:be|book|bring)|for)\b|\b(?:bring|book|get|see|for|have) them\b|\btheir\b"
)
_ONE_OF_THEM = re.compile(r"\b(?:one of|(?:only|just|but|and) (?:the )?one|(?:older|younger|other) one)\b")
_AS_WELL = re.compile(r"\b(?:also|plus|as well|too(?! \w+)|too (?:please|while|for|on|at))\b")
_SOMEONE_ELSE = re.compile(r"\b(?:for (?:my|our|the other)|(?:my|our) other)\b")


class Further(NamedTuple):
    """An appointment that waits its turn."""

    wishes: Heard = Heard()
    """Without a service, it is for the same one."""
    for_another: bool = True
    """The name is to be asked for again."""


def head_count(text: str) -> int:
    text = text.lower()
    if _ONE_OF_THEM.search(text):
        return 1
    if (counted := _COUNTED.search(text)) and _are_coming(counted):
        return _COUNTS[counted[1]]
    return 2 if _PAIR.search(text) else 1


def _are_coming(counted: re.Match[str]) -> bool:
    """The children of "I have two kids, so mornings are best" are only a reason."""
    before, after = counted.string[: counted.start()], counted.string[counted.end() :]
    plainly = counted[0].endswith(("appointments", "bookings", "people", " us", " them"))
    return plainly or bool(_BROUGHT.search(before) or _IN_NEED.search(after))


def apart(heard: Heard, in_hand: str) -> tuple[Heard, tuple[Further, ...]]:
    """What is said of the appointment in hand, whose service may be known, and the further services."""
    if not (service := heard.slots.get("service")):
        return heard, ()
    text = heard.text.lower()
    for_another = "name" in heard.slots or bool(_SOMEONE_ELSE.search(text)) or head_count(text) > 1
    named = [name for name, chance in service.others if 2 * chance >= service.confidence]  # No runners-up.
    if named and (TWO_SERVICES in heard.replies or (_AS_WELL.search(text) and " or " not in text)):
        first, *rest = sorted((service.value, *named), key=lambda name: name != in_hand)
        replies = tuple(reply for reply in heard.replies if reply != TWO_SERVICES)
        kept = replace(heard, slots=heard.slots | {"service": Guess(first, 1.0)}, replies=replies)
        return kept, tuple(Further(Heard(slots={"service": Guess(name, 1.0)}), for_another) for name in rest)
    adds = _AS_WELL.search(text) and heard.answer != "no" and not heard.denied
    if in_hand and adds and (for_another or service.value != in_hand):
        wishes = Heard(slots=heard.slots, stretches=heard.stretches)
        answers = tuple(guess for guess in heard.topics if not guess.value.startswith("task:"))
        return Heard(heard.text, topics=answers), (Further(wishes, for_another),)
    return heard, ()
