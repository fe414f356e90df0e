"""Opens a database and brings its tables up to date."""

import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.schema import Table

from voice_agent.errors import InputError

MIGRATIONS = Path(__file__).parent / "migrations"
WAIT_SECONDS = 5
"""For a lock, a connection or an answer."""


def open_sqlite(path: Path) -> Engine:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise InputError(f"{path.parent}: calls cannot be stored here: {error.strerror}") from None
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": WAIT_SECONDS}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        _use_write_ahead_log(connection)
        # Without secure_delete, erased words would stay in the file's free pages.
        for pragma in ("synchronous=NORMAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return _migrated(engine, str(path))


def open_postgresql(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise InputError("--data: not a database URL such as postgresql://user@host/name") from None
    name = url.set(query={}).render_as_string(hide_password=True)
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError(f"{name}: give a folder, or a URL that starts with postgresql://")
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": WAIT_SECONDS, "tcp_user_timeout": WAIT_SECONDS * 1000},
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError:
        raise InputError(f"{name}: needs the driver: pip install 'voice-agent[postgres]'") from None

    @event.listens_for(engine, "before_cursor_execute", retval=True, named=True)
    def without_nul(statement: str, parameters: Any, **_: object) -> tuple[str, Any]:
        """PostgreSQL refuses text with a NUL in it, and anyone's text may have one."""

        def clean(row: dict[str, Any]) -> dict[str, Any]:
            return {key: v.replace("\0", "\ufffd") if isinstance(v, str) else v for key, v in row.items()}

        return statement, clean(parameters) if isinstance(parameters, dict) else list(map(clean, parameters))

    return _migrated(engine, name)


def cause(error: Exception) -> str:
    """The database's own first line, without the statement or the row that it quotes."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]


def insert_once(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An insert that can safely be repeated."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table).on_conflict_do_nothing()
    return postgresql.insert(table).on_conflict_do_nothing()


def lock(connection: Connection) -> None:
    """Until its transaction ends, no other connection gets past this call."""
    sqlite_lock, postgresql_lock = "BEGIN IMMEDIATE", "SELECT pg_advisory_xact_lock(5060)"
    connection.exec_driver_sql(sqlite_lock if connection.dialect.name == "sqlite" else postgresql_lock)


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """With it, readers never hold up the writer. SQLite does not wait for the lock that the switch needs."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _migrated(engine: Engine, name: str) -> Engine:
    known = sorted(path.stem.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py"))
    try:
        with engine.connect() as connection:
            found = None
            if inspect(connection).has_table("alembic_version"):
                found = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if found and found not in known:
            raise InputError(f"{name}: written by a newer voice-agent (schema {found}); upgrade this one")
        if found != known[-1]:
            _upgrade(engine)
    except DBAPIError as error:
        raise InputError(f"{name}: the store cannot be opened: {cause(error)}") from None
    return engine


def _upgrade(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with engine.begin() as connection:
        lock(connection)  # Several nodes may start at once.
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
