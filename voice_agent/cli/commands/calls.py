"""`calls`: list, show, export and delete stored calls."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from voice_agent.cli.app import DataOption, JsonOption, app, group
from voice_agent.cli.reporting import print_columns, progress_bar
from voice_agent.cli.stored import Before, Limit, OfAgent, Since, agent_name, open_store, seconds
from voice_agent.errors import InputError

if TYPE_CHECKING:
    from sqlalchemy import ColumnElement

    from voice_agent.store.calls import Store

    Where = list[ColumnElement[bool]]

Counted = Callable[[Iterable[Any]], Iterator[Any]]

calls = group("List, show, export or delete the stored calls.")
app.add_typer(calls, name="calls")

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The start of an id is enough.")]
OfCaller = Annotated[str | None, typer.Option("--caller", help="Only from this number, however written.")]


@calls.command("list")
def list_calls(
    agent: OfAgent = None,
    caller: OfCaller = None,
    since: Since = None,
    before: Before = None,
    limit: Limit = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """The newest calls."""
    with open_store(data) as store:
        where = _where(store, None, agent, caller, since, before)
        rows = store.find(*where, limit=limit or (None if as_json else 50))
    table = [["id", "time", "agent", "channel", "caller", "policy", "turns", "ended"]]
    for row in rows:
        time = datetime.fromtimestamp(row.time).astimezone().isoformat(timespec="seconds")
        if as_json:
            print(json.dumps(row._asdict() | {"time": time}))
        else:
            end = [str(row.turns), row.reason] if row.reason else ["", "not yet"]
            table.append([row.id, time[:19], row.agent, row.channel, row.caller, row.policy, *end])
    if rows and not as_json:
        print_columns(table)
    if not rows:
        print(f"No such calls in {store.name}.", file=sys.stderr)


@calls.command()
def show(id: str, data: DataOption = None, as_json: JsonOption = False) -> None:
    """One call, turn by turn. With --json, its events."""
    from voice_agent.store.calls import to_json
    from voice_agent.store.transcript import transcript

    with open_store(data) as store:
        log = store.events(store.resolve(id))
    print("\n".join(map(to_json, log) if as_json else transcript(log)))


@calls.command()
def export(
    ids: Ids = None,
    out: Annotated[Path | None, typer.Option(help="A folder; with --episodes, a file.")] = None,
    episodes: Annotated[bool, typer.Option("--episodes", help="Logged calls, for `train policy`.")] = False,
    agent: OfAgent = None,
    caller: OfCaller = None,
    since: Since = None,
    before: Before = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a folder for each call, for `replay`. Without --out, print JSON Lines."""
    # A bar would take over standard output, so there is one only with --out.
    with open_store(data) as store, progress_bar() if out else nullcontext(lambda *_: None) as progress:
        where = _where(store, ids, agent, caller, since, before)
        count, total = 0, max(1, len(store.ids(*where)))

        def counted(items: Iterable[Any]) -> Iterator[Any]:
            nonlocal count
            for count, item in enumerate(items, 1):
                progress("Exporting", count / total)
                yield item

        (_export_episodes if episodes else _export_logs)(store, where, out, counted)
    if out and as_json:
        print(json.dumps({"calls": count, "out": str(out)}))
    print(f"Exported {_calls(count)}" + (f" to {out}." if out else "."), file=sys.stderr)


def _export_episodes(store: "Store", where: "Where", out: Path | None, counted: Counted) -> None:
    from voice_agent.cli.reporting import warn
    from voice_agent.evaluation.stored_calls import stored_episodes
    from voice_agent.files import write_atomic
    from voice_agent.simulation.episodes import to_line
    from voice_agent.store import schema

    # A call that has not ended has no measures, and so no reward.
    ended = stored_episodes(store, None, schema.calls.c.reason.is_not(None), *where, warn=warn)
    lines = map(to_line, counted(ended))
    if out:
        write_atomic(out, map(str.encode, lines), private=True)
    else:
        sys.stdout.writelines(lines)


def _export_logs(store: "Store", where: "Where", out: Path | None, counted: Counted) -> None:
    from voice_agent.events import Started
    from voice_agent.files import write_atomic
    from voice_agent.store import recording
    from voice_agent.store.calls import to_json

    for log in counted(store.logs(*where)):
        assert isinstance(log[0], Started)
        if out is None:
            print("\n".join(map(to_json, log)))
            continue
        recording.write_events(out / log[0].id, log)
        if audio := recording.playable_audio(store.recordings / log[0].id):
            write_atomic(out / log[0].id / recording.AUDIO, audio.read_bytes(), private=True)


@calls.command()
def delete(
    ids: Ids = None,
    caller: OfCaller = None,
    before: Before = None,
    every: Annotated[bool, typer.Option("--all", help="Every call, or every call of --agent.")] = False,
    agent: OfAgent = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete calls for good, with their recordings and cached prompts. A call under way is hung up."""
    from voice_agent.store import bookings, erasure, schema

    if not (ids or caller or before or every):
        raise InputError("calls delete: say which calls, by id, --caller, --before or --all")
    with open_store(data) as store, progress_bar() as progress:
        found = store.ids(*_where(store, ids, agent, caller, None, before))
        booked = 0
        if caller and not (ids or before):  # All that is kept about a person.
            agent = agent_name(store, agent) if agent else None
            own = store.requests.find(schema.requests.c.caller.in_(store.spellings(caller)))
            # A request is stored even if its call could not be.
            found = list(dict.fromkeys([*found, *(r.call for r in own if agent in (None, r.agent))]))
            booked = bookings.delete_of(store.engine, caller, agent)
        erasure.delete(store, found, lambda share: progress("Deleting", share))
    if as_json:
        print(json.dumps({"deleted": found} | ({"bookings": booked} if booked else {})))
    else:
        print(f"Deleted {_calls(len(found))}" + (f", and bookings: {booked}." if booked else "."))


def _calls(count: int) -> str:
    return f"{count:,} {'call' if count == 1 else 'calls'}"


def _where(
    store: "Store",
    ids: list[str] | None,
    agent: str | None,
    caller: str | None,
    since: datetime | None,
    before: datetime | None,
) -> "Where":
    from voice_agent.store.schema import calls

    where: Where = []
    if ids:
        where.append(calls.c.id.in_([store.resolve(id) for id in ids]))
    if agent is not None:
        where.append(calls.c.agent == agent_name(store, agent))
    if caller is not None:
        where.append(calls.c.caller.in_(store.spellings(caller)))
    if since:
        where.append(calls.c.time >= seconds(since))
    if before:
        where.append(calls.c.time < seconds(before))
    return where
