"""What is learned about a call after it has ended. Its log stays as it was."""

from dataclasses import asdict, dataclass, field
from typing import Literal, TypeAlias, get_args

from sqlalchemy import ColumnElement, select

from voice_agent.errors import InputError
from voice_agent.events import Ended
from voice_agent.store import database
from voice_agent.store.calls import Store, completion, read_logs
from voice_agent.store.schema import assessments, calls

Assessor: TypeAlias = Literal["requests", "corrections", "study", "survey", "operator"]
"""Where two give the same measure, the later one here is believed."""


@dataclass(frozen=True)
class Assessment:
    measures: dict[str, float] = field(default_factory=dict)
    task: str = ""
    experience: str = ""
    """`novice` or `expert`."""
    goal: dict[str, str] | None = None
    """What the caller wanted."""
    query: dict[str, str] | None = None
    """What they got."""


def assess(store: Store, call: str, source: Assessor, assessment: Assessment | None) -> None:
    """Replaces or removes what one source says of a call, and brings the call's measures up to date."""
    with store.engine.begin() as connection:
        database.lock(connection)
        log = dict(read_logs(connection, [call])).get(call, [])
        ended = next((event for event in log if isinstance(event, Ended)), None)
        if ended is None:
            raise InputError(f"call {call} has not ended, so it cannot be judged")
        connection.execute(assessments.delete().filter_by(call=call, source=source))
        if assessment:
            connection.execute(assessments.insert().values(call=call, source=source, **asdict(assessment)))
        rows = connection.execute(select(assessments.c.source, assessments.c.measures).filter_by(call=call))
        said = {row.source: row.measures for row in rows}
        measures = dict(ended.measures)
        for name in get_args(Assessor):
            measures |= said.get(name, {})
        connection.execute(
            calls.update().filter_by(id=call).values(measures=measures, completion=completion(measures))
        )


def assessed(store: Store, *where: ColumnElement[bool]) -> dict[str, Assessment]:
    """All the sources together, for each call that has any. `where` is on `schema.calls`."""
    with store.engine.connect() as connection:
        rows = connection.execute(select(assessments).join(calls).where(*where)).all()
    merged: dict[str, Assessment] = {}
    for row in sorted(rows, key=lambda row: get_args(Assessor).index(row.source)):
        old = merged.get(row.call, Assessment())
        goal, query = (row.goal, row.query) if row.goal else (old.goal, old.query)
        merged[row.call] = Assessment(
            old.measures | row.measures, row.task or old.task, row.experience or old.experience, goal, query
        )
    return merged
