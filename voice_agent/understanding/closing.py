"""Replies to "Anything else?", where words that agree elsewhere mean that the caller has all they need."""

import re

from voice_agent.acts import Heard
from voice_agent.understanding.parsed import Parsed
from voice_agent.understanding.remarks import kinds_of, spoken
from voice_agent.understanding.topics import POSSIBLE, SURE

_SENTENCE = 7
"""In words."""
_ENOUGH = re.compile(r"\b(that|this)\S* (\w+ ){0,2}(it|all|everything|the lot|do|me)\b")
_OBJECTING = re.compile(r"\b(that's not|that is not|that isn't) (it|all|right|what)\b")
_GOING_ON = re.compile(r"\b(is that|one more|another|also|but|question)\b")
_WANTING = re.compile(
    r"\b(yes|yeah|yea|yep|yup|huh|hmm|sure|please|absolutely|definitely|certainly|of course|why not|go on)\b"
    r"|\b(i do|there is|you can|so)$|^(okay|ok|right|alright)$"
)
_DECLINING = re.compile(r"\bthat('s| is) (it|all|everything|okay|ok|alright)\b")


def declines_help(heard: Heard) -> bool:
    """ "That's it" agrees to a read-back, and turns down an offer."""
    said = spoken(heard.text)
    return bool(_DECLINING.search(said)) and not _WANTING.search(said)


def take_closing(heard: Heard, parsed: Parsed) -> None:
    """ "That'll do" and "perfect" ask for nothing more, unlike "yes", "sure" and "that's not it"."""
    if not parsed.listening.closing or heard.about_slots or heard.topics:
        return
    said = " ".join(parsed.words)
    if heard.command == "thanks" and heard.answer == "yes" and not _WANTING.search(said):
        heard.answer = None  # The "okay" of "okay, thanks" is about the last reply.
    if heard.command:
        return
    kinds = kinds_of(parsed.words)
    if _OBJECTING.search(said):
        heard.answer, heard.command = None, "wrong_task"
    elif _GOING_ON.search(said) or kinds["yes"] + kinds["no"] + kinds["thanks"] + kinds["goodbye"] < SURE:
        # To say a whole sentence again would not help: it was heard, and is about nothing that is known.
        whole = len(parsed.words) >= _SENTENCE and kinds["noise"] < POSSIBLE
        heard.off_topic |= whole and bool(heard.unexplained) and not heard.answer
        return
    elif _ENOUGH.search(said) or (heard.answer == "yes" and not _WANTING.search(said)):
        heard.answer = "no"
    else:
        return
    heard.unexplained, heard.off_topic = (), False
