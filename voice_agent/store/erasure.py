"""Deleting calls, and erasing callers' words while keeping what training needs."""

import contextlib
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection, bindparam, null, or_, select

from voice_agent.acts import Act, Guess, Heard, Input, Keys, Outcome
from voice_agent.events import HIDDEN, Event, Started, Turn
from voice_agent.speaking import cache
from voice_agent.store.calls import EVENT, Store, batches, read_logs
from voice_agent.store.schema import calls, events, metadata

DAY = 86_400
UNSTORED_SECONDS = 3_600
"""A recording this old whose call is not in the store belongs to a deleted call."""


def delete(store: Store, ids: Sequence[str]) -> None:
    """Removes every trace: rows, recordings, and cached prompts, which can repeat what was said."""
    said: set[str] = set()
    for some in batches(ids):
        with store.engine.begin() as connection:
            for _, log in read_logs(connection, some):
                said.update(event.say for event in log if isinstance(event, Turn))
            connection.execute(calls.delete().where(calls.c.id.in_(some)))
    cache.forget(said)
    _drop_recordings(store, set(ids))
    _scrub(store)


def expire(store: Store, agent: str, days: float) -> int:
    """Erases the words, numbers and sound of the agent's calls older than this, and counts those calls."""
    now = time.time()
    before = now - days * DAY
    over = or_(calls.c.reason.is_not(None), calls.c.time < now - DAY)
    query = select(calls.c.id).filter_by(erased=False, agent=agent).where(calls.c.time < before, over)
    with store.engine.connect() as connection:
        ids = connection.scalars(query).all()
    for some in batches(ids, 50):
        with store.engine.begin() as connection:
            _erase(connection, some)
    cache.expire(before)
    _drop_recordings(store, _outlived(store, now))
    if ids:
        _scrub(store)
    return len(ids)


def without_words(event: Event) -> Event:
    """Keeps states, actions, confidences, timings and measures."""
    if isinstance(event, Started):
        return replace(event, caller="")
    if not isinstance(event, Turn):
        return event
    confirming = tuple((slot, HIDDEN) for slot, _ in event.listening.confirming)
    return Turn(
        given=_input_without_words(event.given),
        say=HIDDEN,
        acts=tuple(Act(act.kind, act.slot) for act in event.acts),
        choices=event.choices,
        belief=dict.fromkeys(event.belief, HIDDEN),
        listening=replace(event.listening, confirming=confirming, values=()),
        query=event.query and dict.fromkeys(event.query, HIDDEN),
        speech=event.speech,
        seconds=event.seconds,
        sample=event.sample,
    )


def _input_without_words(given: Input | None) -> Input | None:
    if isinstance(given, Heard):
        slots = {slot: Guess(HIDDEN, guess.confidence) for slot, guess in given.slots.items()}
        denied = tuple((slot, HIDDEN) for slot, _ in given.denied)
        return Heard(HIDDEN, slots, denied, given.answer, given.command, given.confidence, given.calibrated)
    if isinstance(given, Outcome):
        return Outcome(given.ok)
    return Keys(HIDDEN) if isinstance(given, Keys) else given


def _erase(connection: Connection, ids: Sequence[str]) -> None:
    rows = [
        {"of": call, "at": number, "data": EVENT.dump_json(without_words(EVENT.validate_json(data))).decode()}
        for call, number, data in connection.execute(select(events).where(events.c.call.in_(ids))).all()
    ]
    place = events.c.call == bindparam("of"), events.c.number == bindparam("at")
    if rows:
        connection.execute(events.update().where(*place), rows)
    connection.execute(calls.update().where(calls.c.id.in_(ids)).values(caller="", erased=True))
    for table in metadata.sorted_tables:
        key = calls.c.id if table is calls else table.c.get("call")
        personal = {column.name: null() for column in table.c if column.info.get("personal")}
        if key is not None and table.info.get("personal"):
            connection.execute(table.delete().where(key.in_(ids)))
        elif key is not None and personal:
            connection.execute(table.update().where(key.in_(ids)).values(personal))


def _outlived(store: Store, now: float) -> set[str]:
    """Recordings whose call has been erased or deleted, perhaps from another machine."""
    folders = {folder.name: folder for folder in store.recordings.glob("*")}
    erased: dict[str, bool] = {}
    for some in batches(list(folders)):
        with store.engine.connect() as connection:
            rows = connection.execute(select(calls.c.id, calls.c.erased).where(calls.c.id.in_(some)))
            erased |= {row.id: row.erased for row in rows}
    return {
        id
        for id, folder in folders.items()
        if (erased[id] if id in erased else folder.stat().st_mtime < now - UNSTORED_SECONDS)
    }


def _drop_recordings(store: Store, ids: set[str]) -> None:
    for folder in store.recordings.glob("*"):
        if folder.name in ids and folder.is_dir():
            with contextlib.suppress(FileNotFoundError):  # Another node shares the folder, and was first.
                shutil.rmtree(folder)


def _scrub(store: Store) -> None:
    """SQLite's write-ahead log still holds the old pages."""
    if store.engine.dialect.name == "sqlite":
        with store.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
