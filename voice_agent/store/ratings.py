"""Ratings given in the console."""

import time
from collections.abc import Sequence

from sqlalchemy import func, select

from voice_agent.generation.ratings import Rating
from voice_agent.store import database
from voice_agent.store.calls import Store
from voice_agent.store.schema import ratings


class Ratings:
    """One agent's."""

    def __init__(self, store: Store, agent: str) -> None:
        self._engine, self._agent = store.engine, agent

    def save(self, rater: str, turn: str, rows: Sequence[Rating], call: str | None) -> None:
        """No rows means that the turn was skipped. With `call`, the rows are erased along with it."""
        key = {"agent": self._agent, "rater": rater, "turn": turn}
        content = {"rows": [row.model_dump() for row in rows], "rated": len(rows)}
        with self._engine.begin() as connection:
            database.lock(connection)
            connection.execute(ratings.delete().filter_by(**key))
            connection.execute(ratings.insert().values(call=call, time=time.time(), **key, **content))

    def seen(self, rater: str) -> set[str]:
        query = select(ratings.c.turn).filter_by(agent=self._agent, rater=rater)
        with self._engine.connect() as connection:
            return set(connection.scalars(query))

    def raters(self) -> dict[str, tuple[int, int]]:
        """How many turns and sentences each has rated."""
        query = (
            select(ratings.c.rater, func.count(), func.sum(ratings.c.rated))
            .where(ratings.c.agent == self._agent, ratings.c.rated > 0)
            .group_by(ratings.c.rater)
            .order_by(ratings.c.rater)
        )
        with self._engine.connect() as connection:
            return {rater: (turns, sentences) for rater, turns, sentences in connection.execute(query)}

    def all(self) -> list[Rating]:
        query = select(ratings.c["rows"]).filter_by(agent=self._agent).order_by(ratings.c.time)
        with self._engine.connect() as connection:
            return [Rating.model_validate(row) for rows in connection.scalars(query) for row in rows]
