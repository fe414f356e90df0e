"""`calls`: list, show, export and delete stored calls."""

import itertools
import json
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voice_agent.cli.app import DataOption, JsonOption, app, group
from voice_agent.errors import InputError

if TYPE_CHECKING:
    from sqlalchemy import ColumnElement

    from voice_agent.store.calls import Store

calls = group("List, show, export or delete the stored calls.")
app.add_typer(calls, name="calls")

_DATES = ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"]
Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="The start of an id is enough.")]
OfAgent = Annotated[str | None, typer.Option("--agent", help="Only this agent's calls.")]
OfCaller = Annotated[str | None, typer.Option("--caller", help="Only calls from this number.")]
Since = Annotated[datetime | None, typer.Option(formats=_DATES, metavar="DATE", help="Only calls from then.")]
Before = Annotated[datetime | None, typer.Option(formats=_DATES, metavar="DATE", help="Only earlier calls.")]


@calls.command("list")
def list_calls(
    agent: OfAgent = None,
    caller: OfCaller = None,
    since: Since = None,
    before: Before = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Default: 50, or all with --json.")] = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """The newest calls."""
    with _open(data) as store:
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
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table if rows and not as_json else []:
        print("  ".join(map(str.ljust, cells, widths)).rstrip())
    if not rows:
        print(f"No such calls in {store.name}.", file=sys.stderr)


@calls.command()
def show(id: str, data: DataOption = None, as_json: JsonOption = False) -> None:
    """One call, turn by turn. With --json, its events."""
    from voice_agent.store.calls import to_json
    from voice_agent.store.transcript import transcript

    with _open(data) as store:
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
    with _open(data) as store:
        where = _where(store, ids, agent, caller, since, before)
        count = (_export_episodes if episodes else _export_logs)(store, where, out)
    if out and as_json:
        print(json.dumps({"calls": count, "out": str(out)}))
    print(f"Exported {_calls(count)}" + f" to {out}" * bool(out) + ".", file=sys.stderr)


def _export_episodes(store: "Store", where: "list[ColumnElement[bool]]", out: Path | None) -> int:
    from voice_agent.files import write_atomic
    from voice_agent.learning.episodes import to_line
    from voice_agent.learning.stored import stored_episodes
    from voice_agent.store import schema

    # A call that has not ended has no measures, and so no reward.
    ended, counter = (
        stored_episodes(store, None, schema.calls.c.reason.is_not(None), *where),
        itertools.count(),
    )
    lines = (to_line(episode) for episode, _ in zip(ended, counter, strict=False))
    if out:
        write_atomic(out, map(str.encode, lines))
    else:
        sys.stdout.writelines(lines)
    return next(counter)


def _export_logs(store: "Store", where: "list[ColumnElement[bool]]", out: Path | None) -> int:
    from voice_agent.events import Started
    from voice_agent.files import write_atomic
    from voice_agent.store import recording
    from voice_agent.store.calls import to_json

    count = 0
    for log in store.logs(*where):
        assert isinstance(log[0], Started)
        count += 1
        if out is None:
            print("\n".join(map(to_json, log)))
            continue
        recording.write_events(out / log[0].id, log)
        if (audio := store.recordings / log[0].id / recording.AUDIO).is_file():
            write_atomic(out / log[0].id / recording.AUDIO, audio.read_bytes())
    return count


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
    from voice_agent.store import erasure

    if not (ids or caller or before or every):
        raise InputError("calls delete: say which calls, by id, --caller, --before or --all")
    with _open(data) as store:
        found = store.ids(*_where(store, ids, agent, caller, None, before))
        erasure.delete(store, found)
    print(json.dumps({"deleted": found}) if as_json else f"Deleted {_calls(len(found))}.")


def _calls(count: int) -> str:
    return f"{count:,} call{'s' * (count != 1)}"


def _open(data: str | None) -> "Store":
    from voice_agent.store.calls import Store

    return Store.existing(data)


def _where(
    store: "Store",
    ids: list[str] | None,
    agent: str | None,
    caller: str | None,
    since: datetime | None,
    before: datetime | None,
) -> "list[ColumnElement[bool]]":
    from voice_agent.store.schema import calls

    where: list[ColumnElement[bool]] = []
    if ids:
        where.append(calls.c.id.in_([store.resolve(id) for id in ids]))
    if agent is not None:
        if agent and Path(agent).exists() and not store.find(calls.c.agent == agent, limit=1):
            from voice_agent.agent.load import load_agent

            agent = load_agent(agent).name
        where.append(calls.c.agent == agent)
    if caller is not None:
        where.append(calls.c.caller == caller)
    if since:
        where.append(calls.c.time >= since.timestamp())
    if before:
        where.append(calls.c.time < before.timestamp())
    return where
