"""Going on with what was being said, and going back."""

from dataclasses import replace

from voice_agent.acts import Act
from voice_agent.dialogue.tasks.mail import listing, reading
from voice_agent.dialogue.tasks.mail.browsing import Browsing, MailReply, counts
from voice_agent.dialogue.tasks.mail.query import Selection


def to_top(here: Browsing) -> MailReply:
    folder = here.place.folder
    return here.go(here.moved(Selection(folder.messages), "top"), counts(folder))


def has_more(here: Browsing) -> bool:
    if here.place.moment == "message":
        body = here.body()
        return body is not None and here.place.part + 1 < len(body.parts)
    if here.place.moment == "folders":
        return (here.place.part + 1) * listing.FOLDERS_AT_ONCE < len(here.place.folder.others)
    return bool(here.place.summary.groups)


def more(here: Browsing) -> MailReply:
    place = replace(here.place, before=here.place)
    if not has_more(here):
        return here.stay(Act("nothing_more", "message" if place.moment == "message" else ""))
    if place.moment == "message":
        return reading.read_out(replace(here, place=replace(place, part=place.part + 1)))
    if place.moment == "folders":
        return listing.list_folders(here, place.part + 1)
    return here.go(listing.told(place, place.summary), *place.summary.acts())


def undo(here: Browsing) -> MailReply:
    place = here.place.before
    while place and place.moment == "how":
        place = place.before
    if place is None:
        return here.stay(Act("nothing_before"))
    query = place.selection.query
    if message := place.message:
        act = Act("back_at", "message", (message.sender, message.subject))
    elif query.sender or query.subject:
        act = Act("back_at", "sender" if query.sender else "subject", (query.sender or query.subject,))
    else:
        act = Act("back_at", "folder", (place.folder.title,))
    return here.go(place, act, undos=here.session.undos + 1)
