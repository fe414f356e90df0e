"""One turn in an open folder, and the replies that it can end in."""

from dataclasses import dataclass, field, replace
from typing import Any

from voice_agent.acts import Act, Errand, Heard
from voice_agent.dialogue.manager import Choose
from voice_agent.dialogue.tasks.mail.data import Body, Folder, Message
from voice_agent.dialogue.tasks.mail.names import MAX_SENDERS, MAX_SUBJECTS, names, possessives
from voice_agent.dialogue.tasks.mail.query import Selection
from voice_agent.dialogue.tasks.mail.session import LastHeard, MailPlace, Session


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
        return self.go(self.place, *acts)

    def aside(self, act: Act) -> MailReply:
        """ "Repeat" passes over it."""
        return MailReply(self.session, (act,))

    def wait(self, errand: Errand, **changes: Any) -> MailReply:
        return MailReply(replace(self.session, place=self.place, lead=self.lead, **changes), errand=errand)

    def body_of(self, message: Message | None) -> Body | None:
        folder, key = self.place.folder, message.key if message else ""
        return folder.bodies.get(key) or self.session.bodies.get((folder.name, key))

    def body(self) -> Body | None:
        return self.body_of(self.place.message)

    def moved(self, selection: Selection, moment: LastHeard) -> MailPlace:
        old = self.place
        listed = old.listed if selection is old.selection else ()
        # A folder that this request has just opened is no place to come back to.
        before = old if old is self.session.place else old.before
        return MailPlace(
            old.folder, old.senders, old.subjects, selection, moment, listed=listed, before=before
        )

    def go(self, place: MailPlace, *acts: Act, **changes: Any) -> MailReply:
        said = self.lead + acts
        return MailReply(replace(self.session, place=place, said=said, **changes), said)
