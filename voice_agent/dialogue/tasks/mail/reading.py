"""One message: reading it out, stepping to its neighbours, and answering questions about it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from voice_agent.acts import Act, Errand, Heard
from voice_agent.dialogue.spaces.elvis import Headway
from voice_agent.dialogue.tasks.mail import facts
from voice_agent.dialogue.tasks.mail.browsing import Browsing, MailReply, counts
from voice_agent.dialogue.tasks.mail.data import FETCH_BODIES, Body
from voice_agent.dialogue.tasks.mail.names import widened
from voice_agent.dialogue.tasks.mail.query import Query, Selection

FETCHED_AT_ONCE = 5
READ_AT_ONCE = 3
_SEVERAL = re.compile(
    r"(?i)\b(?:both|(?:them|those|these) all|(?:all|each|two|three) of (?:them|those|these)|all three)\b"
)


def read_at(here: Browsing, selection: Selection, position: int) -> MailReply:
    if not selection.messages:
        return here.stay(counts(here.place.folder))
    if position >= len(selection.messages):
        return here.stay(Act("no_next"))
    return read_out(_at(here, selection, position % len(selection.messages)))


def wants_several(request: Heard) -> bool:
    return bool(_SEVERAL.search(request.text))


def read_several(here: Browsing, selection: Selection) -> MailReply:
    return _read_on(_at(here, selection, 0)) if selection.messages else read_at(here, selection, 0)


def _read_on(here: Browsing) -> MailReply:
    """Reads from the message in hand, and stops at one that is long or has not been fetched."""
    reply, body, selection = read_out(here), here.body(), here.place.selection
    following = (here.place.position or 0) + 1
    if body is None or body.parts[1:] or following == len(selection.messages):
        return reply
    here = replace(here, session=reply.session, lead=reply.acts)
    if following >= READ_AT_ONCE or here.body_of(selection.messages[following]) is None:
        return here.stay(how_many_left(here, only_picked=True))
    there = _at(here, selection, following)
    return _read_on(replace(there, place=replace(there.place, before=here.place.before)))


def read_last_heard(here: Browsing) -> MailReply:
    """The message that was in hand before this one, wherever it lies."""
    place = here.place.before
    while place and place.message in (None, here.place.message):
        place = place.before
    if place is None:
        return step(here, -1)
    return read_out(replace(here, place=replace(place, part=0, before=here.place)))


def step(here: Browsing, by: int) -> MailReply:
    selection, message = _neighbours(here), here.place.message
    if by < 0 and here.place.just_listed:  # "The earlier one."
        return read_at(here, selection, -1)
    if message is None:
        return read_at(here, selection, 0) if by > 0 else here.stay(Act("no_previous"))
    position = selection.messages.index(message) + by
    return read_at(here, selection, position) if position >= 0 else here.stay(Act("no_previous"))


def how_many_left(here: Browsing, only_picked: bool) -> Act:
    """How many follow the message in hand."""
    among = here.place.selection if only_picked else _neighbours(here)
    left = among.messages[::-1].index(here.place.message)
    return Act("left", {0: "none", 1: "one"}.get(left, ""), (str(left),))


def tell(here: Browsing, question: str) -> MailReply:
    message, body = here.place.message, here.body()
    if message is None:
        return here.stay(Act("which_message"))
    if question in facts.OF_HEADERS:
        return here.stay(facts.from_headers(question, message, here.session.time))
    if body is None:
        return _fetch(here, question)
    answer = facts.from_text(question, here.request.text, body)
    if question == "content" and not here.lead and facts.may_be_the_sender(here.request.text, body):
        answer.insert(0, facts.from_headers("who", message, here.session.time))
    return here.go(here.place, *answer, progress=Headway.MESSAGE)


def tell_of(here: Browsing, picked: Selection, position: int, question: str) -> MailReply:
    if not picked.messages or position >= len(picked.messages):
        return read_at(here, picked, position)
    message = picked.messages[position]
    there = _at(here, picked, position % len(picked.messages))
    there = there.saying(Act("heading", values=(message.sender, message.subject)))
    return there.stay() if question in ("who", "title") else tell(there, question)


def is_about(here: Browsing, query: Query) -> bool:
    """Whether the message in hand fits."""
    message, body = here.place.message, here.body()
    return bool(message and body and query.possible([message]) and query.is_met_by(message, body))


def fetched(here: Browsing, bodies: Mapping[str, Body] | None) -> MailReply:
    """Goes on with the message that was waited for. If it did not come, "next" still gets past it."""
    new = {(here.place.folder.name, key): body for key, body in (bodies or {}).items()}
    now = replace(here, session=replace(here.session, bodies={**here.session.bodies, **new}))
    if now.body() is None:
        return now.stay(Act("cannot_open", "message"))
    question = here.session.then.command
    if question:
        return tell(now, question)
    from_the_first = now.place.position == 0 and wants_several(now.request)
    return _read_on(now) if from_the_first else read_out(now)


def read_out(here: Browsing) -> MailReply:
    """The current part of the current message."""
    place, message, body = here.place, here.place.message, here.body()
    if message is None or body is None:
        return _fetch(here)
    acts = [] if place.part else [Act("heading", values=(message.sender, message.subject))]
    if body.parts and not place.part:
        acts.append(Act("it_says"))
    acts.append(Act("quote", values=(body.parts[place.part],)) if body.parts else Act("no_text"))
    if place.part + 1 < len(body.parts):
        acts.append(Act("goes_on"))
    else:
        acts += [Act("too_long"), *facts.attachments(body)] if body.cut else facts.attachments(body)
    read = here.session.messages_read + (0 if place.part else 1)
    return here.go(place, *acts, progress=Headway.MESSAGE, messages_read=read)


def _fetch(here: Browsing, question: str | None = None) -> MailReply:
    place = here.place
    keys = [message.key for message in place.selection.messages[place.position :][:FETCHED_AT_ONCE]]
    errand = Errand(FETCH_BODIES, {"folder": place.folder.name, "keys": keys})
    return here.wait(errand, then=replace(here.request, command=question))


def _neighbours(here: Browsing) -> Selection:
    """One message picked by name has none of its own, so the folder's are used."""
    selection, everything = here.place.selection, here.place.folder.messages
    alone = len(selection.messages) == 1 and not selection.query.new
    return Selection(everything) if alone and here.place.message in everything else selection


def _at(here: Browsing, selection: Selection, position: int) -> Browsing:
    place, message = here.moved(selection, "message"), selection.messages[position]
    senders, subjects = (
        widened(place.senders, [message.sender]),
        widened(place.subjects, [message.subject]),
    )
    return replace(here, place=replace(place, position=position, senders=senders, subjects=subjects))
