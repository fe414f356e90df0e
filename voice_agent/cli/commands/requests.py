"""`requests`: the orders, reports and messages that callers have left, and what became of each."""

import json
import sys
import textwrap
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voice_agent.cli.app import DataOption, JsonOption, app, group
from voice_agent.cli.reporting import print_columns
from voice_agent.cli.stored import Before, Limit, OfAgent, Since, agent_name, open_store, seconds
from voice_agent.errors import InputError

if TYPE_CHECKING:
    from sqlalchemy import ColumnElement

    from voice_agent.store.calls import Store

requests = group("List, show, export or resend requests and messages.")
app.add_typer(requests, name="requests")


class StateName(StrEnum):
    waiting = "waiting"
    done = "done"
    refused = "refused"
    failed = "failed"
    unknown = "unknown"


Keys = Annotated[list[str], typer.Argument(metavar="KEY...", help="The start of a key is enough.")]
States = Annotated[list[StateName] | None, typer.Option("--state", help="Only those in this state.")]
New = Annotated[bool, typer.Option("--new", help="Only those that are not marked as handled.")]
SUMMARY_LENGTH = 60


@requests.command("list")
def list_requests(
    agent: OfAgent = None,
    states: States = None,
    new: New = False,
    since: Since = None,
    before: Before = None,
    limit: Limit = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """The newest requests."""
    from voice_agent.store.inbox import described, in_words

    with open_store(data) as store:
        where = _where(store, agent, states, new, since, before)
        found = map(described, store.requests.find(*where, limit=limit or (None if as_json else 50)))
    rows = []
    for request in found:
        if as_json:
            print(json.dumps(request))
        summary = textwrap.shorten(", ".join(map(in_words, request["values"].values())), SUMMARY_LENGTH)
        state = request["state"] + (", handled" if request["handled"] else "")
        about = [request["agent"], request["task"] or request["kind"], state, request["caller"] or ""]
        rows.append([request["key"][:8], request["time"][:19], *about, summary])
    if not rows:
        print(f"No such requests in {store.name}.", file=sys.stderr)
    elif not as_json:
        print_columns([["key", "time", "agent", "what", "state", "caller", "values"], *rows])


@requests.command()
def show(
    key: str,
    sound: Annotated[Path | None, typer.Option(help="Save a message as it was spoken, as FLAC.")] = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """One request, whole."""
    from voice_agent.files import write_atomic
    from voice_agent.store.inbox import described, in_words

    with open_store(data) as store:
        request = store.requests.resolve(key)
        if sound:
            if (flac := store.requests.sound(request.key)) is None:
                raise InputError(f"request {key} has no sound; see `message_sound` in the agent's file")
            write_atomic(sound, flac, private=True)
    fields = described(request)
    if as_json:
        print(json.dumps(fields))
        return
    lines = [*fields.items(), *((f"  {slot}", value) for slot, value in request.values.items())]
    print_columns(
        [[name, in_words(value)] for name, value in lines if name != "values" and value not in (None, "")]
    )


@requests.command()
def send(
    keys: Keys,
    agent: Annotated[str, typer.Option(help="The agent's file or folder, which names the hook.")],
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Send requests to their hook again, with the same key. Exits with 1 unless all are then done."""
    from voice_agent.agent.load import load_agent

    with open_store(data) as store:
        outbox, done = load_agent(agent).with_store(store).outbox, True
        assert outbox
        found = list({request.key: request for request in map(store.requests.resolve, keys)}.values())
        for request in found:
            outbox.check(request)
        for request in found:
            outcome = outbox.send_again(request)
            state, done = "done" if outcome.ok else outcome.trouble, done and outcome.ok
            print(
                json.dumps({"key": request.key, "state": state}) if as_json else f"{request.key[:8]} {state}"
            )
    raise typer.Exit(0 if done else 1)


@requests.command()
def handled(
    keys: Keys,
    undo: Annotated[bool, typer.Option("--undo", help="Put them back in the inbox.")] = False,
    data: DataOption = None,
) -> None:
    """Mark requests as dealt with, which takes them out of the inbox and of /healthz."""
    with open_store(data) as store:
        store.requests.mark([store.requests.resolve(key).key for key in keys], not undo)


@requests.command()
def export(
    out: Annotated[Path | None, typer.Option(help="A CSV file. Default: standard output.")] = None,
    agent: OfAgent = None,
    states: States = None,
    new: New = False,
    since: Since = None,
    before: Before = None,
    data: DataOption = None,
) -> None:
    """Write requests as a spreadsheet, with a column for each slot."""
    from voice_agent.files import write_atomic
    from voice_agent.store.inbox import table
    from voice_agent.tables import csv_text

    with open_store(data) as store:
        text = csv_text(table(store.requests.find(*_where(store, agent, states, new, since, before))))
    if out:
        write_atomic(out, text.encode("utf-8-sig"), private=True)
    else:
        sys.stdout.write(text)


def _where(
    store: "Store", agent: str | None, states: States, new: bool, since: Since, before: Before
) -> "list[ColumnElement[bool]]":
    from voice_agent.store.schema import requests

    where = []
    if agent is not None:
        where.append(requests.c.agent == agent_name(store, agent))
    if states:
        where.append(requests.c.state.in_([state.value for state in states]))
    if new:
        where.append(~requests.c.handled)
    if since:
        where.append(requests.c.time >= seconds(since))
    if before:
        where.append(requests.c.time < seconds(before))
    return where
