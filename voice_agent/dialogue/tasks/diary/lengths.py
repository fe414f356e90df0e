""" "How long does it take?" is answered from the minutes that the diary allows for each service."""

import re
from collections.abc import Mapping
from dataclasses import replace

from voice_agent.acts import Act, Heard
from voice_agent.dialogue.spaces.topics import CLEAR

_QUESTION = re.compile(
    r"\bhow (?:long|much time)(?:'s| is| (?:does|do|will|would|should)) (?P<what>(?:[\w'-]+ ){0,3}?[\w'-]+)"
    r"(?: usually| normally| going to| gonna| likely to)?"
    r"(?: (?:take|be)\b(?! (?:to|until|till|before)\b)|(?= ?[,.?!]|$))"
)
_IN_HAND = re.compile(r"it|that|this|(?:the|my|an?|that) (?:appointment|visit)|appointments")
_ANOTHER_WAIT = re.compile(r"\b(?:wait\w*|for|until|till|before|after|to|last|results?|recovery)\b")
MOST_COURTESIES = 2
"""Words beside the question that ask for nothing more: "okay, and"."""


def with_length(heard: Heard, minutes: Mapping[str, int], in_hand: str) -> Heard:
    """Replies to the question, if it is asked and the owner has no answer of their own to it."""
    text = heard.text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").strip()
    question = _QUESTION.search(text)
    owners = any(g.value.startswith("answer:") and g.confidence >= CLEAR for g in heard.topics)
    if not question or owners or any(reply.kind in ("takes", "takes_between") for reply in heard.replies):
        return heard
    named = heard.slots["service"].value if "service" in heard.slots else ""
    names_it = not _IN_HAND.fullmatch(question["what"])
    if names_it and (not named or _ANOTHER_WAIT.search(question["what"])):
        return heard
    reply = _length(minutes, named or in_hand)
    rest = re.findall(r"[\w']+", text.replace(question[0], " "))
    slots = dict(heard.slots)
    if names_it and (in_hand or len(rest) <= MOST_COURTESIES):  # To ask about a service is not to want it.
        del slots["service"]
    topics = heard.topics if len(rest) > MOST_COURTESIES else ()
    replies = (*heard.replies, reply)
    return replace(
        heard, slots=slots, topics=topics, replies=replies, command=None, unexplained=(), off_topic=False
    )


def _length(minutes: Mapping[str, int], service: str) -> Act:
    lengths = [minutes[service]] if service in minutes else sorted(set(minutes.values()))
    if len(lengths) == 1:
        return Act("takes", values=(_aloud(lengths[0]),))
    return Act("takes_between", values=(_aloud(lengths[0]), _aloud(lengths[-1])))


def _aloud(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    parts = ["an hour" if hours == 1 else f"{hours} hours"] if hours else []
    if rest:
        parts.append(f"{rest} minutes")
    return " and ".join(parts)
