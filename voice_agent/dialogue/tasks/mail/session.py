"""Where a call with the mail reader stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeAlias

from voice_agent.acts import Act, Heard
from voice_agent.dialogue.spaces.elvis import Headway
from voice_agent.dialogue.tasks.mail.data import Body, Folder, Message
from voice_agent.dialogue.tasks.mail.query import Query, Selection
from voice_agent.dialogue.tasks.mail.summary import Summary

LastHeard: TypeAlias = Literal["top", "how", "summary", "list", "offer", "message", "folders"]
"""What the caller last heard, which decides the help. `how` asks how to summarize, and `offer`
whether to read the nearest thing to what was asked for."""


@dataclass(frozen=True, slots=True, repr=False)
class MailPlace:
    """All that "undo" brings back."""

    folder: Folder
    senders: tuple[str, ...]
    subjects: tuple[str, ...]
    """What is listened for."""
    selection: Selection
    moment: LastHeard = "top"
    summary: Summary = field(default_factory=lambda: Summary(()))
    """What is left of the last summary or list."""
    listed: tuple[Message, ...] = ()
    """Those of the selection that were just named one by one, in the order said."""
    position: int | None = None
    """Of the current message, in the selection."""
    part: int = 0
    """Of the message, or the page of folder names."""
    before: "MailPlace | None" = None

    @property
    def message(self) -> Message | None:
        return None if self.position is None else self.selection.messages[self.position]

    @property
    def just_listed(self) -> bool:
        """Several messages were named in the last reply, which may have gone on to read the first."""
        fresh = self.before is None or self.before.selection is not self.selection
        return self.moment == "list" or (self.moment == "message" and bool(self.listed) and fresh)

    @property
    def rivals(self) -> Selection | None:
        """The messages from which the one in hand was picked, if that was a step or two ago."""
        for place in (self, self.before, self.before and self.before.before):
            among = place.selection if place else Selection(())
            if among.query and len(among.messages) > 1 and self.message in among.messages:
                return among
        return None

    @property
    def picked(self) -> dict[str, str]:
        named = {"sender": self.selection.query.sender, "subject": self.selection.query.subject}
        return {"folder": self.folder.name} | {slot: value for slot, value in named.items() if value}


@dataclass(frozen=True, slots=True, repr=False)
class Session:
    time: datetime
    place: MailPlace
    initiative: str
    bodies: Mapping[tuple[str, str], Body] = field(default_factory=dict)
    """By folder and key."""
    then: Heard = field(default_factory=Heard)
    """The request that is waiting for an errand."""
    lead: tuple[Act, ...] = ()
    """What its reply is to start with."""
    asked: Query = field(default_factory=Query)
    """What the last request named."""
    missed: Query = field(default_factory=Query)
    """What was last searched for, since the folder's headers did not have it."""
    from_latest: bool = False
    """The caller began with the latest message, so "the one before" is an older one."""
    progress: Headway = Headway.NOTHING
    said: tuple[Act, ...] = ()
    """What "repeat" says."""
    messages_read: int = 0
    undos: int = 0

    @property
    def measures(self) -> dict[str, float]:
        completed = float(self.progress > Headway.NOTHING)
        return {"completed": completed, "messages_read": self.messages_read, "undos": self.undos}
