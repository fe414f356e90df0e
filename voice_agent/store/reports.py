"""What training found out about a saved policy or ranker."""

from typing import Any

from sqlalchemy import select

from voice_agent.store import database
from voice_agent.store.calls import Store
from voice_agent.store.rollouts import VersionKind
from voice_agent.store.schema import reports


def save_report(store: Store, kind: VersionKind, agent: str, name: str, report: dict[str, Any]) -> None:
    with store.engine.begin() as connection:
        database.lock(connection)
        connection.execute(reports.delete().filter_by(kind=kind, agent=agent, name=name))
        connection.execute(reports.insert().values(kind=kind, agent=agent, name=name, report=report))


def saved_reports(store: Store, kind: VersionKind, agent: str) -> dict[str, dict[str, Any]]:
    """By the version's name."""
    with store.engine.connect() as connection:
        rows = connection.execute(select(reports).filter_by(kind=kind, agent=agent))
        return {row.name: row.report for row in rows}
