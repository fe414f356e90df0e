"""`bookings`: list and export the diary."""

import json
import sys
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated

import typer

from voice_agent.cli.app import DataOption, JsonOption, app, group
from voice_agent.cli.reporting import print_columns
from voice_agent.errors import InputError

bookings = group("List or export the diary's bookings.")
app.add_typer(bookings, name="bookings")

OfAgent = Annotated[str, typer.Option("--agent", help="A shipped agent, or an agent's file or folder.")]
First = Annotated[datetime | None, typer.Option("--from", formats=["%Y-%m-%d"], help="Default: today.")]
Last = Annotated[datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], help="The last day.")]
Cancelled = Annotated[bool, typer.Option("--cancelled", help="Cancelled bookings too.")]
SHOWN = ("date", "time", "service", "staff", "name", "phone", "state")
FIRST_DAY, LAST_DAY = date(1971, 1, 1), date(3000, 1, 1)
"""Python cannot place the very first and last years in a time zone."""


@bookings.command("list")
def list_bookings(
    agent: OfAgent,
    first: First = None,
    last: Last = None,
    cancelled: Cancelled = False,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """The bookings, in order of time."""
    header, *rows = _rows(agent, first, last, cancelled, data)
    found = [dict(zip(map(str, header), row, strict=True)) for row in rows]
    if not found:
        print("No such bookings.", file=sys.stderr)
    elif as_json:
        print("\n".join(map(json.dumps, found)))
    else:
        print_columns([SHOWN, *([str(booking[name]) for name in SHOWN] for booking in found)])


@bookings.command()
def export(
    agent: OfAgent,
    out: Annotated[Path | None, typer.Option(help="The file to write.")] = None,
    first: First = None,
    last: Last = None,
    cancelled: Cancelled = False,
    data: DataOption = None,
) -> None:
    """The same as CSV."""
    from voice_agent.files import write_atomic
    from voice_agent.tables import csv_text

    text = csv_text(_rows(agent, first, last, cancelled, data))
    if out:
        write_atomic(out, text.encode("utf-8-sig"), private=True)
    else:
        sys.stdout.write(text)


def _rows(
    agent: str, first: datetime | None, last: datetime | None, cancelled: bool, data: str | None
) -> list[tuple[str | int, ...]]:
    from voice_agent.agent.load import find_agent
    from voice_agent.agent.spec import Spec
    from voice_agent.connectors.diary.export import booking_rows
    from voice_agent.files import read_toml
    from voice_agent.store.bookings import during
    from voice_agent.store.calls import Store

    spec = read_toml(find_agent(agent), Spec)
    if not spec.diary:
        raise InputError(f"{agent}: has no [diary]")
    days = (first or datetime.now(spec.timezone)).date(), last.date() if last else LAST_DAY
    since, until = (datetime.combine(min(max(d, FIRST_DAY), LAST_DAY), time(), spec.timezone) for d in days)
    with Store.existing(data) as store, store.engine.connect() as connection:
        found = during(connection, spec.name, since.timestamp(), (until + timedelta(1)).timestamp())
    return list(booking_rows((b for b in found if cancelled or not b.cancelled), spec.timezone))
