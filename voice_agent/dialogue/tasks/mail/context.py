"""What a request means after what was just said: "both", "the last one", "only those from Kim"."""

import re
from dataclasses import replace

from voice_agent.acts import Heard
from voice_agent.dialogue.tasks.mail import facts, moving
from voice_agent.dialogue.tasks.mail.browsing import Browsing
from voice_agent.dialogue.tasks.mail.listing import ORDINALS, SUMMARIZE_BY
from voice_agent.dialogue.tasks.mail.query import DAY_SHIFTS, Query
from voice_agent.dialogue.tasks.mail.session import Session
from voice_agent.grammar.words import split
from voice_agent.understanding.mail.language import INSTEAD

_MAIL = re.compile(r"(?i)\b(?:messages?|e?mails?)\b")
_RETURNING = re.compile(r"(?i)\b(?:back|return) to\b")
_READING = re.compile(r"(?i)\b(?:read|play|it say|message|email)\b")


def in_context(here: Browsing) -> tuple[Browsing, Query, str]:
    """The messages that are meant and the command, with a session that remembers them."""
    heard, session, command = here.request, here.session, _command(here)
    query = _query(here, command)
    if DAY_SHIFTS.keys() & heard.also:
        command = ""
    older = command == "previous" and "earlier" in heard.also and session.from_latest
    from_latest = older or command == "latest" or (session.from_latest and command in facts.QUESTIONS)
    session = replace(session, asked=query or session.asked, from_latest=from_latest)
    return replace(here, session=session), query, "next" if older else command


def ordinal_in(here: Browsing) -> str | None:
    """Which of several messages a question is about."""
    return next((other for other in here.request.also if other in ORDINALS), None)


def rereads(heard: Heard, session: Session) -> bool:
    """ "Read it again" means the message, even if the last reply was only about who sent it."""
    quoted = any(act.kind == "quote" for act in session.said)
    return (
        bool(heard.command == "repeat" and session.place.message and _READING.search(heard.text))
        and not quoted
    )


def points_at_nothing(here: Browsing) -> bool:
    """ "Read it", just after nothing was found."""
    missed = any(act.kind == "not_found" for act in here.session.said[-1:])
    return missed and not here.place.message and is_pointing(here)


def asks_for_a_judgement(heard: Heard, command: str) -> bool:
    """ "Anything urgent?" does, and "not important, next" does not."""
    picking = ("", "whats_new", "read_new", "read", "count", "summarize", "of_those", *SUMMARIZE_BY)
    return "urgent" in heard.also and command in picking


def is_about_all(here: Browsing) -> bool:
    """ "Is that the only one?" asks about what was picked, and not about the rest of the folder."""
    return not {"only", "all", "everything"}.isdisjoint(split(here.request.text))


def is_pointing(here: Browsing) -> bool:
    return not {"it", "that", "them", "those", "these"}.isdisjoint(split(here.request.text))


def _query(here: Browsing, command: str) -> Query:
    heard, place, last = here.request, here.place, here.session.asked
    query = Query.of(heard, here.session.time.tzinfo).following(last, heard.also)
    if INSTEAD in heard.also:
        return query.correcting(last)
    listed = place.just_listed or place.moment == "summary"
    only_rules_out = query and not replace(query, unwanted=(), unwanted_subjects=())
    narrows = "of_those" in heard.also and (query or command == "count")
    if listed and (narrows or only_rules_out) and "folder" not in heard.slots:
        narrowed = query.within(place.selection.query)
        return narrowed if narrows or narrowed.possible(place.selection.messages) else query
    return query


def _ends_a_list(here: Browsing) -> bool:
    """Otherwise "last" is said of time, as in "my last message"."""
    heard, place = here.request, here.place
    if heard.slots or heard.stretches or (place.moment == "top" and _MAIL.search(heard.text)):
        return False
    return bool(place.listed) or place.position != len(place.selection.messages) - 1


def _command(here: Browsing) -> str:
    heard, place = here.request, here.place
    command = heard.command or ""
    if command in ("read", "summarize"):  # "Summarize, um, by sender"
        command = next((other for other in heard.also if other in (*SUMMARIZE_BY, *ORDINALS)), command)
    elif command in ("by_sender", "by_subject") and ordinal_in(here):  # "Who wrote last?"
        return "who" if command == "by_sender" else "title"
    if command == "first" and "oldest" in heard.also:  # "The first one that came today"
        return "oldest"
    if command == "last" and place.message and not heard.about_slots and _RETURNING.search(heard.text):
        return "last_heard"
    if command == "last" and not _ends_a_list(here):
        return "latest"
    if command == "by_both" and place.just_listed and {"by", "sender"}.isdisjoint(split(heard.text)):
        return "read"
    if command == "more" and "else" in split(heard.text) and place.moment == "top":
        return "summarize"
    if not command and heard.answer == "yes":
        return "read" if place.moment == "offer" else "more" if moving.has_more(here) else ""
    return command
