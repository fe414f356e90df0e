"""Puts the mail agent together."""

import re
from pathlib import Path

from voice_agent.agent.kind import Kind
from voice_agent.agent.slots import build_slots
from voice_agent.agent.spec import Spec
from voice_agent.agent.table import Table
from voice_agent.connectors.mail.errands import MailErrands
from voice_agent.connectors.mail.local import LocalMailbox
from voice_agent.connectors.mail.mailbox import Mailbox
from voice_agent.connectors.mail.pin import PIN, PinGate, configured_pin, lockout_file
from voice_agent.dialogue.desk import Desk
from voice_agent.dialogue.spaces.elvis import ElvisSpace
from voice_agent.dialogue.stack import StackManager
from voice_agent.dialogue.tasks.mail.gate import Gate
from voice_agent.dialogue.tasks.message import TakeMessage
from voice_agent.errors import InputError
from voice_agent.files import SHIPPED

SAMPLE = (SHIPPED / "agents" / "mail-sample").resolve()


def mail_kind(spec: Spec, folder: Path, table: Table, mailbox: str | None) -> Kind:
    """`mailbox` is the command line's, and takes the place of the agent's own."""
    box = open_mailbox(spec.mailbox or "", folder) if mailbox is None else open_mailbox(mailbox, Path())
    box.check()
    pin = configured_pin()
    gate = PinGate(pin, lockout_file(box.location))
    guarded = pin is not None or box.location != str(SAMPLE)

    def check_serving() -> None:
        if guarded and pin is None:
            raise InputError(f"{box.location}: anyone who calls could hear this mail; set a PIN in {PIN}")
        if guarded:
            gate.check_file()

    perform = MailErrands(box, gate).perform
    manager = StackManager(Desk(build_slots(spec, table), {}, TakeMessage), ElvisSpace(), Gate(guarded))
    return Kind(("elvis",), lambda _: manager, lambda errand, _: perform(errand), check_serving)


def open_mailbox(name: str, folder: Path) -> Mailbox:
    if not name.strip():
        raise InputError("no mailbox is named: pass --mailbox, or set `mailbox` in the agent's file")
    if re.match(r"\s*[a-z][a-z0-9+]+://", name, re.IGNORECASE):
        from voice_agent.connectors.mail.imap import ImapMailbox

        return ImapMailbox(name.strip())
    return LocalMailbox(folder / Path(name).expanduser())
