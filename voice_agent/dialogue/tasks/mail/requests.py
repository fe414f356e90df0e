"""From what a caller asked for to the messages that they mean, and what to do with those."""

from collections.abc import Iterator
from dataclasses import replace

from voice_agent.acts import Act, Errand, Heard
from voice_agent.dialogue.tasks.mail import facts, listing, moving, reading
from voice_agent.dialogue.tasks.mail.browsing import (
    Browsing,
    MailReply,
    counts,
    entered,
)
from voice_agent.dialogue.tasks.mail.context import (
    asks_for_a_judgement,
    in_context,
    is_about_all,
    is_pointing,
    ordinal_in,
    points_at_nothing,
)
from voice_agent.dialogue.tasks.mail.data import OPEN_FOLDER, SEARCH, Body, Findings, Folder, Message
from voice_agent.dialogue.tasks.mail.listing import ORDINALS, SUMMARIZE_BY
from voice_agent.dialogue.tasks.mail.names import named
from voice_agent.dialogue.tasks.mail.query import Query, Selection

COMMANDS = (
    *SUMMARIZE_BY, *ORDINALS, *facts.QUESTIONS, "read", "read_new", "whats_new", "count", "summarize", "next",
    "previous", "more", "folders", "stop", "change", "other", "same_sender", "elsewhere", "with_attachments",
    "left",
)  # fmt: skip


def answer(here: Browsing, heard: Heard) -> MailReply | None:
    """None if the words ask for nothing that can be done here."""
    here, query, command = in_context(replace(here, request=heard))
    place = here.place
    if command in facts.OF_TEXT and not (place.message or query or place.moment in ("list", "offer")):
        query = replace(query, subject=" ".join(heard.unexplained))  # "Who is bringing dessert?"
    if command == "change":
        return here.stay(Act("read_only"))
    if "folder" in heard.slots and (name := heard.slots["folder"].value) != place.folder.name:
        return _open(here, name, heard)
    if asks_for_a_judgement(heard, command):
        here = here.saying(Act("cannot_judge"))
    if command == "elsewhere":
        wanted = query or here.session.missed or place.selection.query
        return _search(here, wanted, place.folder.others, "") if wanted else listing.list_folders(here, 0)
    if command in ("same_sender", "other") and (step := _relative(here, command, query)):
        return step
    if replace(query, new=False):
        return _find(here, query, command, confined="folder" in heard.slots)
    if command in ("", "start_over") and ("folder" in heard.slots or command):
        return moving.to_top(here)
    if command:
        return _obey(here, command, query.new)
    return here.aside(Act("okay")) if heard.answer == "no" else None


def opened(here: Browsing, folder: Folder | None) -> MailReply:
    """Goes on with the request that needed another folder."""
    if folder is None:
        return here.stay(Act("cannot_open", "folder"))
    there, heard = replace(here, place=entered(folder, before=here.place)), here.session.then
    if not (heard.command or Query.of(heard, None)):
        return there.stay(counts(folder))
    slots = heard.slots | {"folder": replace(heard.slots["folder"], value=folder.name)}
    return answer(there, replace(heard, slots=slots)) or there.stay(counts(folder))


def searched(here: Browsing, findings: Findings | None) -> MailReply:
    query, command = here.session.missed, here.session.then.command or ""
    if findings is None:
        return here.stay(Act("cannot_open", "search"))
    if findings.folder is None:
        said_so = any(act.kind == "nothing_else" for act in here.lead)
        told = [] if said_so else [_nothing(query)]
        return here.stay(*told, *([] if findings.thorough else [Act("not_all_searched")]))
    picked = Selection(findings.messages, query)
    if findings.near:
        here = here.saying(_nothing(query))
    if findings.folder.name != here.place.folder.name:
        here = replace(here, place=entered(findings.folder, before=here.place))
        here = here.saying(Act("found_in", "near" if findings.near else "", (findings.folder.title,)))
    if findings.near and command not in facts.OF_TEXT:
        return listing.offer(here, picked)
    if not findings.near:
        here = here.saying(*_untold(here, picked))
    return _use(here, picked, command)


def _obey(here: Browsing, command: str, new: bool) -> MailReply | None:
    """A command with no names beside it is about the folder, or about what was last heard."""
    place, folder = here.place, here.place.folder
    unread = Selection(Query(new=True).among(folder.messages), Query(new=True))
    if command in SUMMARIZE_BY or command == "summarize":
        pointed = command != "summarize" or is_pointing(here)
        again = place.moment == "how" or (pointed and place.moment in ("summary", "list"))
        return listing.summarize(
            here, unread if new else place.selection if again else Selection(folder.messages), command
        )
    if command in ORDINALS:
        return (
            reading.read_at(here, unread, ORDINALS[command])
            if new
            else reading.read_at(here, place.selection, listing.position(here, command))
        )
    if command in facts.QUESTIONS and (ordinal := ordinal_in(here)):
        among = place.selection if place.selection.messages[1:] else Selection(folder.messages)
        return reading.tell_of(here, among, listing.position(here, ordinal), command)
    if command in facts.QUESTIONS:
        listed = place.moment in ("list", "offer") and not place.message
        position = _answering(here, place.selection, command) if listed else None
        if position is None and listed and command == "title":
            return listing.summarize(here, place.selection, "by_subject")
        return (
            reading.tell(here, command)
            if position is None
            else reading.tell_of(here, place.selection, position, command)
        )
    match command:
        case "whats_new" if unread.messages:
            return listing.summarize(here.saying(counts(folder)), unread, "summarize")
        case "read" | "read_new" if reading.wants_several(here.request):
            only_new = new or (place.moment == "top" and unread.messages)
            return reading.read_several(here, unread if only_new else place.rivals or place.selection)
        case "whats_new" | "read_new":
            return reading.read_at(here, unread, 0)
        case "read" if not new and points_at_nothing(here):
            return here.stay(Act("which_message"))
        case "read" if new or (place.moment == "top" and unread.messages):
            return reading.read_at(here, unread, 0)
        case "read":
            return reading.read_at(here, place.selection, place.position or 0)
        case "left" if place.message:
            return here.aside(reading.how_many_left(here, only_picked=is_about_all(here)))
        case "count" | "left":
            counted = here.moved(unread, "list") if new and unread.messages else place
            return here.go(counted, counts(folder), Act("total", values=(str(len(folder.messages)),)))
        case "next" | "previous":
            return reading.step(here, 1 if command == "next" else -1)
        case "last_heard":
            return reading.read_last_heard(here)
        case "more":
            return moving.more(here)
        case "back" | "cancel":
            return moving.undo(here)
        case "folders":
            return listing.list_folders(here, 0)
        case "stop":
            return here.aside(Act("okay"))
        case "other" | "same_sender":
            return here.stay(Act("which_message"))
    return None


def _open(here: Browsing, name: str, heard: Heard) -> MailReply:
    others = here.place.folder.others
    found = name if name in others else min(named(name, set(others)), key=len, default="")
    if not found:
        return listing.list_folders(here.saying(Act("no_folder", values=(name,))), 0)
    return here.wait(Errand(OPEN_FOLDER, {"folder": found}), then=heard)


def _relative(here: Browsing, command: str, query: Query) -> MailReply | None:
    """ "The other one" and "anything else from him" are about messages beside the one just heard."""
    message, folder = here.place.message, here.place.folder
    if message is None or not Query(query.sender).among([message]):
        return None
    rivals = here.place.rivals if command == "other" and not query else None
    if command == "same_sender" or not query:
        query = rivals.query if rivals else replace(query, sender=message.sender)
    if rest := tuple(
        m for m in (rivals.messages if rivals else query.among(folder.messages)) if m != message
    ):
        return listing.present(here, Selection(rest, query))
    if command == "other":
        return None
    if query != Query(message.sender, zone=query.zone):
        return _find(here, query, "", confined=False)
    return _search(here, query, folder.others, "", Act("nothing_else", values=(folder.title,)))


def _find(here: Browsing, query: Query, command: str, confined: bool) -> MailReply:
    """Looks in what was just heard, then in the folder's headers, and last in texts and other folders."""
    place, folder = here.place, here.place.folder
    unnamed = place.message and not (query.sender or query.subject)  # "What time on Friday?"
    if command in facts.OF_TEXT and (query.sender or query.subject):
        query = replace(query, sent=None)  # "Today's meeting" may have been called last week.
    if command in facts.QUESTIONS and not ordinal_in(here) and (unnamed or reading.is_about(here, query)):
        return reading.tell(here, command)
    # Just after a list of Kim's messages, a subject or a day means one of those, if any has it.
    last, found = place.selection, query.among(folder.messages)
    of_several = last.query and not last.query.subject and len(last.messages) > 1
    by_subject = query.subject or query.unwanted_subjects
    narrows = not query.sender and (by_subject or (last.query.sender and not last.query.sent))
    if of_several and narrows and (within := query.among(last.messages)):
        found, query = within, replace(query, sender=last.query.sender)
    if found:
        picked = Selection(found, query)
        return _use(here.saying(*_absent(query, found, folder), *_untold(here, picked)), picked, command)
    if query.new and replace(query, new=False).among(folder.messages):
        return here.stay(Act("none_new"))
    wide = (query.sender or query.subject or query.attached) and not confined
    return _search(here, query, (folder.name, *(folder.others if wide else ())), command)


def _search(here: Browsing, query: Query, folders: tuple[str, ...], command: str, *first: Act) -> MailReply:
    errand = Errand(SEARCH, {"folders": folders, "query": query})
    return here.saying(*first).wait(errand, then=replace(here.request, command=command), missed=query)


def _use(here: Browsing, picked: Selection, command: str) -> MailReply:
    if command in SUMMARIZE_BY or command == "summarize":
        return listing.summarize(here, picked, command)
    if command in ("count", "left"):
        return listing.count(here, picked)
    if command in ORDINALS:
        return reading.read_at(here, picked, ORDINALS[command])
    if command in facts.QUESTIONS and (position := _answering(here, picked, command)) is not None:
        return reading.tell_of(here, picked, position, command)
    if command in ("", "read", "read_new") and _wants_all(here, picked):
        return reading.read_several(here, picked)
    first, *others = picked.messages
    body, subject = here.body_of(first), picked.query.subject
    if subject and body and body.parts[1:] and not (others or picked.query.among([first])):
        # What was found deep in a long message should not have to be waited for.
        return reading.tell_of(replace(here, request=Heard(subject)), picked, 0, "content")
    return listing.present(here, picked)


def _wants_all(here: Browsing, picked: Selection) -> bool:
    """In "from both Kim and Noah", the word joins names."""
    return reading.wants_several(here.request) and not (picked.query.senders[1:] or picked.query.subjects[1:])


def _answering(here: Browsing, picked: Selection, question: str) -> int | None:
    """The one message that a question is about: the one named, or the only one that holds an answer."""
    if ordinal := ordinal_in(here):
        return ORDINALS[ordinal]
    if len(picked.messages) == 1 or (
        question == "address" and len({m.address for m in picked.messages}) == 1
    ):
        return 0
    bodies = [body for message in picked.messages if (body := here.body_of(message))]
    holding = [n for n, body in enumerate(bodies) if facts.telling(question, here.request.text, body)]
    return holding[0] if len(bodies) == len(picked.messages) and len(holding) == 1 else None


def _absent(query: Query, found: tuple[Message, ...], folder: Folder) -> Iterator[Act]:
    """Of several senders, those who sent nothing at all, or nothing of the kind."""
    for name in query.absent(found):
        if not Query(name).among(folder.messages):
            yield Act("none_from", values=(name, folder.title))
        elif not query.new:
            yield _nothing(replace(query, sender=name))


def _untold(here: Browsing, picked: Selection) -> Iterator[Act]:
    """Of several subjects, those that may yet be in another folder."""
    query = picked.query
    for subject in query.subjects if query.subjects[1:] and not query.is_about_days else ():
        one = replace(query, subject=subject)
        if not any(one.is_met_by(m, here.body_of(m) or Body(())) for m in picked.messages):
            yield Act("none_about", values=(subject,))


def _nothing(query: Query) -> Act:
    """It says what it looked for, so that the caller can tell if they were misheard."""
    names = {"from": query.sender.removesuffix("'s"), "about": query.subject}
    case = "_".join(name for name, value in names.items() if value)
    case = f"{case}_then".lstrip("_") if query.sent else case
    return Act("not_found", case, tuple(filter(None, names.values())))
