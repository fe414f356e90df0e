"""Mail as the reader sees it, and the errands by which it asks for more."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

INBOX = "inbox"

CHECK_PIN = "check pin"
"""Takes `pin`. A failed outcome holds `LOCKED_OUT` if no PIN would have been accepted."""
OPEN_FOLDER = "open folder"
"""Takes `folder`, and gives a `Folder`."""
FETCH_BODIES = "fetch bodies"
"""Takes `folder` and `keys`, and gives a `Body` by key: the first one, and the others if they are small."""
SEARCH = "search"
"""Takes `folders` and a `query`, and gives `Findings`."""

LOCKED_OUT = "locked out"


@dataclass(frozen=True, slots=True, repr=False)
class Message:
    key: str
    sender: str
    subject: str
    unread: bool = False
    sent: datetime | None = None
    address: str = ""


@dataclass(frozen=True, slots=True, repr=False)
class Body:
    parts: tuple[str, ...]
    """The text, in pieces short enough to hear in one go."""
    attachments: tuple[str, ...] = ()
    cut: bool = False
    """The message goes on past the last part."""


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Folder:
    name: str
    messages: tuple[Message, ...]
    """Newest first."""
    others: tuple[str, ...] = ()
    """The names of the mailbox's other folders."""
    bodies: Mapping[str, Body] = field(default_factory=dict)
    """Those most likely to be asked for, by key, so that reading them needs no errand."""

    @property
    def title(self) -> str:
        """What follows "in your"."""
        return self.name if self.name == INBOX or self.name.endswith("folder") else f"{self.name} folder"


@dataclass(frozen=True, slots=True, repr=False)
class Findings:
    folder: Folder | None = None
    """The first in which anything was found."""
    messages: tuple[Message, ...] = ()
    thorough: bool = True
    """Nothing was left out for lack of time."""
    near: bool = False
    """The messages fit only a part of the query."""
