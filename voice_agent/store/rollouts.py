"""Which policies, ranker and phrasings an agent's calls get. Every node that shares the store follows it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from sqlalchemy import Connection, select

from voice_agent.errors import InputError
from voice_agent.store import database
from voice_agent.store.calls import Store
from voice_agent.store.schema import rollouts, versions

VersionKind: TypeAlias = Literal["policy", "ranker", "phrasings"]


@dataclass(frozen=True)
class Rollout:
    """The default is the agent's own policy, ranker and phrasings."""

    id: int = 0
    time: float = 0.0
    policies: dict[str, float] = field(default_factory=dict)
    """Each version's share of the calls."""
    ranker: str | None = None
    previous: int | None = None
    """The rollout that a rollback returns to. None if there is nothing to undo."""
    note: str = ""
    phrasings: str | None = None


class Rollouts:
    """One agent's versions, and the history of their use."""

    def __init__(self, store: Store, agent: str) -> None:
        self._engine, self._agent = store.engine, agent
        self._history = (
            select(*(column for column in rollouts.c if column.name != "agent"))
            .where(rollouts.c.agent == agent)
            .order_by(rollouts.c.id.desc())
        )

    def save(self, kind: VersionKind, name: str, content: str) -> None:
        """Keeps a file under its `name@digest`. It gets no calls yet."""
        row = {"kind": kind, "agent": self._agent, "name": name, "time": time.time(), "content": content}
        with self._engine.begin() as connection:
            connection.execute(database.insert_once(connection, versions), row)

    def content(self, kind: VersionKind, name: str) -> str | None:
        query = select(versions.c.content).filter_by(kind=kind, agent=self._agent, name=name)
        with self._engine.connect() as connection:
            content: str | None = connection.scalar(query)
        return content

    def versions(self, kind: VersionKind) -> dict[str, float]:
        """When each was saved, newest first."""
        query = select(versions.c.name, versions.c.time).filter_by(kind=kind, agent=self._agent)
        with self._engine.connect() as connection:
            return {row.name: row.time for row in connection.execute(query.order_by(versions.c.time.desc()))}

    def history(self, limit: int = 100) -> list[Rollout]:
        """Newest first."""
        with self._engine.connect() as connection:
            return [Rollout(*row) for row in connection.execute(self._history.limit(limit))]

    def current(self) -> Rollout:
        with self._engine.connect() as connection:
            return self._get(connection)

    def publish(
        self,
        policies: dict[str, float] | None = None,
        ranker: str | None = None,
        phrasings: str | None = None,
    ) -> Rollout:
        """Puts saved versions into use. What is not given stays as it is."""
        with self._engine.begin() as connection:
            database.lock(connection)
            now = self._get(connection)
            new = replace(
                now,
                policies=policies or now.policies,
                ranker=ranker or now.ranker,
                phrasings=phrasings or now.phrasings,
            )
            return now if new == now else self._put(connection, replace(new, previous=now.id, note="swap"))

    def changed_phrasings(self, rollout: Rollout) -> bool:
        """Whether rolling it back would bring other phrasings."""
        with self._engine.connect() as connection:
            return (
                rollout.previous is not None
                and self._get(connection, rollout.previous).phrasings != rollout.phrasings
            )

    def roll_back(self, check: Callable[[Rollout], object] = lambda _: None) -> Rollout:
        """Undoes the last swap that has not been undone, unless `check` raises on what would come back."""
        with self._engine.begin() as connection:
            database.lock(connection)
            now = self._get(connection)
            if now.previous is None:
                raise InputError(f"{self._agent}: there is no swap to roll back")
            old = self._get(connection, now.previous)
            check(old)
            return self._put(connection, replace(old, note="rollback"))

    def _get(self, connection: Connection, id: int | None = None) -> Rollout:
        query = self._history if id is None else self._history.where(rollouts.c.id == id)
        return Rollout(*connection.execute(query.limit(1)).first() or ())

    def _put(self, connection: Connection, rollout: Rollout) -> Rollout:
        row = {name: value for name, value in vars(rollout).items() if name not in ("id", "time")}
        connection.execute(rollouts.insert().values(agent=self._agent, time=time.time(), **row))
        return self._get(connection)
