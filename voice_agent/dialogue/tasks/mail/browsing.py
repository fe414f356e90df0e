"""The moves in an open folder: summarize, list, read, step, tell and undo."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from voice_agent.acts import Act, Errand, Heard
from voice_agent.dialogue.manager import Choose
from voice_agent.dialogue.spaces.elvis import READINGS, SUMMARIES, Headway, policy_state
from voice_agent.dialogue.tasks.mail import facts, summary
from voice_agent.dialogue.tasks.mail.data import FETCH_BODIES, Body, Folder, Message
from voice_agent.dialogue.tasks.mail.names import MAX_SENDERS, MAX_SUBJECTS, names, possessives, widened
from voice_agent.dialogue.tasks.mail.query import Query, Selection
from voice_agent.dialogue.tasks.mail.session import LastHeard, MailPlace, Session

SUMMARIZE_BY = {"by_sender": summary.SENDER, "by_subject": summary.SUBJECT, "by_both": summary.BOTH}
BY_DATE = {"latest": 0, "oldest": -1}
ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "sixth": 5, "last": -1, **BY_DATE}
FOLDERS_AT_ONCE = 8
FETCHED_AT_ONCE = 5


@dataclass(frozen=True, slots=True)
class MailReply:
    """A reply, before the reader adds what to listen for."""

    session: Session
    acts: tuple[Act, ...] = ()
    errand: Errand | None = None


def entered(folder: Folder, before: MailPlace | None = None) -> MailPlace:
    senders = names((message.sender for message in folder.messages), MAX_SENDERS)
    senders += possessives(message.sender for message in folder.messages[:MAX_SUBJECTS])
    subjects = names((message.subject for message in folder.messages), MAX_SUBJECTS)
    return MailPlace(folder, senders, subjects, Selection(folder.messages), before=before)


def counts(folder: Folder) -> Act:
    new, total = sum(message.unread for message in folder.messages), len(folder.messages)
    case = "empty" if not total else "none" if not new else "one" if new == 1 else "many"
    return Act("new_mail", case, (str(new), folder.title))


@dataclass(frozen=True, slots=True)
class Browsing:
    """One turn's view of the mailbox."""

    session: Session
    place: MailPlace
    choose: Choose
    lead: tuple[Act, ...] = ()
    """What the reply starts with."""
    request: Heard = field(default_factory=Heard)

    def saying(self, *acts: Act) -> "Browsing":
        return replace(self, lead=self.lead + acts)

    def stay(self, *acts: Act) -> MailReply:
        return self._go(self.place, *acts)

    def aside(self, act: Act) -> MailReply:
        """ "Repeat" passes over it."""
        return MailReply(self.session, (act,))

    def wait(self, errand: Errand, **changes: Any) -> MailReply:
        return MailReply(replace(self.session, place=self.place, lead=self.lead, **changes), errand=errand)

    def to_top(self) -> MailReply:
        folder = self.place.folder
        return self._go(self._moved(Selection(folder.messages), "top"), counts(folder))

    # Several messages.

    def present(self, picked: Selection) -> MailReply:
        if len(picked.messages) == 1:
            return self.read_at(picked, 0)
        strategy = self._choose("read", picked, READINGS)
        contents = summary.summarize(picked.messages, summary.BOTH)
        place, acts = _told(self._moved(picked, "list"), contents), contents.acts()
        if strategy == "ReadFirst":
            first = picked.messages.index(place.listed[0]) if place.listed else 0
            tallies = [act for act in acts if act.kind == "tally"]
            there = replace(self, place=replace(place, moment="message", position=first))
            return there.saying(*tallies, Act("first_one"))._read_out()
        if strategy == "ReadChoice":
            slot = max(("subject", "sender"), key=lambda slot: len(contents.said(slot)))
            ways = tuple(contents.said(slot)[: facts.NAMED])
            acts.append(Act("examples", slot, ways) if len(ways) > 1 else Act("help", "list"))
        return self._go(place, *acts)

    def summarize(self, selection: Selection, command: str) -> MailReply:
        if not selection.messages:
            return self.stay(counts(self.place.folder))
        by = SUMMARIZE_BY.get(command)
        if by is None:
            strategy = self._choose("summarize", selection, SUMMARIES)
            if strategy == "SummChoice":
                return self._go(self._moved(selection, "how"), Act("how_to_summarize"))
            by = summary.BOTH if strategy == "SummBoth" else summary.shorter_attribute(selection.messages)
        scope = () if selection.query else (("folder", self.place.folder.title),)
        contents = summary.summarize(selection.messages, by, scope)
        progress = max(self.session.progress, Headway.SUMMARY)
        return self._go(
            _told(self._moved(selection, "summary"), contents), *contents.acts(), progress=progress
        )

    def count(self, picked: Selection) -> MailReply:
        return self._go(self._moved(picked, "list"), Act("tally", "message", (str(len(picked.messages)),)))

    def position(self, ordinal: str) -> int:
        """After a list, "the second one" is the second that was said, whatever its date."""
        listed, number = self.place.listed, ORDINALS[ordinal]
        if ordinal in BY_DATE or not listed or number >= len(listed):
            return number
        return self.place.selection.messages.index(listed[number])

    # One message.

    def read_at(self, selection: Selection, position: int) -> MailReply:
        if not selection.messages:
            return self.stay(counts(self.place.folder))
        if position >= len(selection.messages):
            return self.stay(Act("no_next"))
        return self._at(selection, position % len(selection.messages))._read_out()

    def step(self, by: int) -> MailReply:
        selection, message = self._neighbours(), self.place.message
        if by < 0 and self.place.just_listed:  # "The earlier one."
            return self.read_at(selection, -1)
        if message is None:
            return self.read_at(selection, 0) if by > 0 else self.stay(Act("no_previous"))
        position = selection.messages.index(message) + by
        return self.read_at(selection, position) if position >= 0 else self.stay(Act("no_previous"))

    def left(self) -> int:
        """How many follow the message in hand."""
        return self._neighbours().messages[::-1].index(self.place.message)

    def _neighbours(self) -> Selection:
        """One message picked by name has none of its own, so the folder's are used."""
        selection, everything = self.place.selection, self.place.folder.messages
        alone = len(selection.messages) == 1 and not selection.query.new
        return Selection(everything) if alone and self.place.message in everything else selection

    def tell(self, question: str) -> MailReply:
        message, body = self.place.message, self._body()
        if message is None:
            return self.stay(Act("which_message"))
        if question in facts.OF_HEADERS:
            return self.stay(facts.from_headers(question, message, self.session.time))
        if body is None:
            return self._fetch(question)
        answer = facts.from_text(question, self.request.text, body)
        return self._go(self.place, *answer, progress=Headway.MESSAGE)

    def tell_of(self, picked: Selection, position: int, question: str) -> MailReply:
        if not picked.messages or position >= len(picked.messages):
            return self.read_at(picked, position)
        message = picked.messages[position]
        there = self._at(picked, position % len(picked.messages))
        there = there.saying(Act("heading", values=(message.sender, message.subject)))
        return there.stay() if question in ("who", "title") else there.tell(question)

    def offer(self, picked: Selection) -> MailReply:
        """It may not be what was wanted, so it is only named."""
        nearest = picked.messages[0]
        return self._go(
            self._moved(picked, "offer"), Act("nearest", values=(nearest.sender, nearest.subject))
        )

    def body_of(self, message: Message | None) -> Body | None:
        folder, key = self.place.folder, message.key if message else ""
        return folder.bodies.get(key) or self.session.bodies.get((folder.name, key))

    def is_about(self, query: Query) -> bool:
        """Whether the message in hand fits."""
        message, body = self.place.message, self._body()
        return bool(message and body and query.possible([message]) and query.is_met_by(message, body))

    def fetched(self, bodies: Mapping[str, Body] | None) -> MailReply:
        """Goes on with the message that was waited for. If it did not come, "next" still gets past it."""
        new = {(self.place.folder.name, key): body for key, body in (bodies or {}).items()}
        now = replace(self, session=replace(self.session, bodies={**self.session.bodies, **new}))
        if now._body() is None:
            return now.stay(Act("cannot_open", "message"))
        question = self.session.then.command
        return now.tell(question) if question else now._read_out()

    def _read_out(self) -> MailReply:
        """The current part of the current message."""
        place, message, body = self.place, self.place.message, self._body()
        if message is None or body is None:
            return self._fetch()
        acts = [] if place.part else [Act("heading", values=(message.sender, message.subject))]
        if body.parts and not place.part:
            acts.append(Act("it_says"))
        acts.append(Act("quote", values=(body.parts[place.part],)) if body.parts else Act("no_text"))
        if place.part + 1 < len(body.parts):
            acts.append(Act("goes_on"))
        else:
            acts += [Act("too_long"), *facts.attachments(body)] if body.cut else facts.attachments(body)
        read = self.session.messages_read + (0 if place.part else 1)
        return self._go(place, *acts, progress=Headway.MESSAGE, messages_read=read)

    def _fetch(self, question: str | None = None) -> MailReply:
        place = self.place
        keys = [message.key for message in place.selection.messages[place.position :][:FETCHED_AT_ONCE]]
        errand = Errand(FETCH_BODIES, {"folder": place.folder.name, "keys": keys})
        return self.wait(errand, then=replace(self.request, command=question))

    # Going on and going back.

    def has_more(self) -> bool:
        if self.place.moment == "message":
            body = self._body()
            return body is not None and self.place.part + 1 < len(body.parts)
        if self.place.moment == "folders":
            return (self.place.part + 1) * FOLDERS_AT_ONCE < len(self.place.folder.others)
        return bool(self.place.summary.groups)

    def more(self) -> MailReply:
        place = replace(self.place, before=self.place)
        if not self.has_more():
            return self.stay(Act("nothing_more", "message" if place.moment == "message" else ""))
        if place.moment == "message":
            return replace(self, place=replace(place, part=place.part + 1))._read_out()
        if place.moment == "folders":
            return self.list_folders(place.part + 1)
        return self._go(_told(place, place.summary), *place.summary.acts())

    def undo(self) -> MailReply:
        place = self.place.before
        while place and place.moment == "how":
            place = place.before
        if place is None:
            return self.stay(Act("nothing_before"))
        query = place.selection.query
        if message := place.message:
            act = Act("back_at", "message", (message.sender, message.subject))
        elif query.sender or query.subject:
            act = Act("back_at", "sender" if query.sender else "subject", (query.sender or query.subject,))
        else:
            act = Act("back_at", "folder", (place.folder.title,))
        return self._go(place, act, undos=self.session.undos + 1)

    def list_folders(self, page: int) -> MailReply:
        others = self.place.folder.others[page * FOLDERS_AT_ONCE :]
        if not others:
            return self.stay(Act("only_folder"))
        acts = [Act("examples", "folder", others[:FOLDERS_AT_ONCE])]
        if others[FOLDERS_AT_ONCE:]:
            acts.append(Act("more_folders"))
        return self._go(replace(self._moved(self.place.selection, "folders"), part=page), *acts)

    def _choose(self, goal: str, selection: Selection, options: tuple[str, ...]) -> str:
        state = policy_state(self.session.initiative, self.session.progress, goal, len(selection.messages))
        return self.choose(state, options)

    def _body(self) -> Body | None:
        return self.body_of(self.place.message)

    def _at(self, selection: Selection, position: int) -> "Browsing":
        place, message = self._moved(selection, "message"), selection.messages[position]
        senders, subjects = (
            widened(place.senders, [message.sender]),
            widened(place.subjects, [message.subject]),
        )
        return replace(self, place=replace(place, position=position, senders=senders, subjects=subjects))

    def _moved(self, selection: Selection, moment: LastHeard) -> MailPlace:
        old = self.place
        listed = old.listed if selection is old.selection else ()
        # A folder that this request has just opened is no place to come back to.
        before = old if old is self.session.place else old.before
        return MailPlace(
            old.folder, old.senders, old.subjects, selection, moment, listed=listed, before=before
        )

    def _go(self, place: MailPlace, *acts: Act, **changes: Any) -> MailReply:
        said = self.lead + acts
        return MailReply(replace(self.session, place=place, said=said, **changes), said)


def _told(place: MailPlace, contents: summary.Summary) -> MailPlace:
    """Whatever has been said can be asked for."""
    senders = widened(place.senders, contents.said("sender"))
    subjects = widened(place.subjects, contents.said("subject"))
    listed = contents.one_by_one(place.selection.messages)
    return replace(place, summary=contents.rest(), listed=listed, senders=senders, subjects=subjects)
