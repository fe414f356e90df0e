"""What the commands that read the store share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voice_agent.errors import InputError

if TYPE_CHECKING:
    from voice_agent.store.calls import Store

_DATES = ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"]
OfAgent = Annotated[str | None, typer.Option("--agent", help="Only this agent's.")]
Since = Annotated[datetime | None, typer.Option(formats=_DATES, metavar="DATE", help="Only from then on.")]
Before = Annotated[datetime | None, typer.Option(formats=_DATES, metavar="DATE", help="Only earlier ones.")]
Limit = Annotated[int | None, typer.Option(min=1, max=10**9, help="Default: 50, or all with --json.")]


@contextmanager
def open_store(data: str | None) -> Iterator["Store"]:
    from voice_agent.store.calls import Store

    try:
        with Store.existing(data) as store:
            yield store
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object!a}: not valid text") from None


def agent_name(store: "Store", given: str) -> str:
    """From a name, or from an agent's file or folder."""
    from voice_agent.store.schema import calls

    if given and Path(given).exists() and not store.find(calls.c.agent == given, limit=1):
        from voice_agent.agent.load import load_agent

        return load_agent(given).name
    return given


def seconds(time: datetime) -> float:
    """Python cannot place the very first and last years in a time zone, and no call is that far off."""
    return min(max(time, datetime(1971, 1, 1)), datetime(3000, 1, 1)).timestamp()
