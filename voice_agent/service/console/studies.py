"""Setting up a study, and reading its results."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice, repeat
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import Form, Path, Query, Request, Response
from sqlalchemy import Row

from voice_agent.agent.load import Agent
from voice_agent.errors import InputError
from voice_agent.evaluation.bounds import scale
from voice_agent.evaluation.statistics import Interval, mean_interval
from voice_agent.files import validate
from voice_agent.grammar.words import split
from voice_agent.service.console.marking import holds
from voice_agent.service.console.pages import Fields, Served, download, found, go, page, routes
from voice_agent.service.console.survey import STATEMENTS, task_assessment
from voice_agent.service.console.values import example_requests, readable, today_of, typable, typed_values
from voice_agent.service.node import Node
from voice_agent.store.assessments import assess
from voice_agent.store.studies import MOST_PARTICIPANTS, MOST_TASKS, Studies, Study, StudyTask
from voice_agent.tables import csv_text

SUMMARIZED = ("strong_completion", "weak_completion", "user_satisfaction", "turns")
EXPORTED = (*SUMMARIZED, "asr", "duration", "feedback", "reported_completion", *STATEMENTS)

router = routes()

Id = Annotated[int, Path(lt=2**31, ge=0)]
Count = Annotated[int, Form(ge=1, le=MOST_PARTICIPANTS)]


def studies_of(node: Node) -> Studies:
    return Studies(node.store, node.agent.name)


@router.get("/studies")
def list_studies(request: Request, node: Served) -> Response:
    return page(request, "studies.html", studies=studies_of(node).all())


@router.get("/studies/new")
def new_study(
    request: Request, node: Served, tasks: Annotated[int, Query(ge=1, le=MOST_TASKS)] = 6
) -> Response:
    different = {str(sorted(goal.items())): goal for goal in example_requests(node.agent, 10 * tasks)}
    suggested = [_suggest(node.agent, goal) for goal in islice(chain(different.values(), repeat({})), tasks)]
    response = page(request, "new_study.html", tasks=suggested, most=MOST_PARTICIPANTS, most_tasks=MOST_TASKS)
    # With `no-store`, a browser may empty this long form when one goes back to it from an error.
    response.headers["cache-control"] = "private, no-cache"
    return response


@router.post("/studies")
def create_study(node: Served, fields: Fields, participants: Count) -> Response:
    name = fields.get("name", "")
    if not 0 < len(name) <= 100:
        raise InputError("give the study a name, of at most 100 characters")
    begun = {field.partition(".")[0] for field, text in fields.items() if text}
    tasks = [_typed_task(node.agent, fields, n) for n in range(1, MOST_TASKS + 1) if str(n) in begun]
    if not tasks:
        raise InputError("describe at least one task")
    id = studies_of(node).create(name, tasks)
    studies_of(node).invite(_study(node, id), participants)
    return go(f"/studies/{id}")


@router.get("/studies/{id}")
def show_study(request: Request, node: Served, id: Id) -> Response:
    study = _study(node, id)
    results = studies_of(node).results(study)
    return page(
        request,
        "study.html",
        study=study,
        participants=studies_of(node).participants(study),
        site=(node.settings.public_url or str(request.base_url)).rstrip("/"),
        results=results,
        answered=[row for row in results if row.typed is not None],
        matches=partial(_matches, study),
        overall=_summaries(results, lambda row: "All"),
        by_task=_summaries(results, lambda row: row.task),
        by_policy=_summaries(results, lambda row: row.policy),
    )


@router.get("/studies/{id}/results.csv")
def export_results(node: Served, id: Id) -> Response:
    study = _study(node, id)
    rows = [
        [row.id, row.participant, row.task + 1, row.policy, *map(row.measures.get, EXPORTED), row.comment]
        + [row.typed, study.tasks[row.task].answer]
        + [None if right is None else int(right) for right in (_matches(study, row), row.marked)]
        for row in studies_of(node).results(study)
    ]
    header = ["id", "participant", "task", "policy", *EXPORTED, "comment"]
    header += ["typed_answer", "right_answer", "answer_matched", "answer_marked"]
    return download(f"study-{id}.csv", csv_text([header, *rows]))


@router.post("/studies/{id}/answers/{call}")
def mark_answer(
    node: Served, id: Id, call: str, mark: Annotated[Literal["right", "wrong", "unmarked"], Form()]
) -> Response:
    studies, marked = studies_of(node), None if mark == "unmarked" else mark == "right"
    rows = (row for row in studies.results(_study(node, id)) if row.id == call and row.typed is not None)
    row = found(next(rows, None), "there is no such answer; it may have been erased")
    participant, log = found(studies.participant(row.key), "there is no such study"), node.store.events(call)
    assess(
        node.store, call, "study", task_assessment(node.agent, participant, row.task, log, row.typed, marked)
    )
    studies.mark_answer(call, marked)
    return go(f"/studies/{id}#answer-{call}")


@router.post("/studies/{id}/participants")
def invite(node: Served, id: Id, count: Count) -> Response:
    studies_of(node).invite(_study(node, id), count)
    return go(f"/studies/{id}#participants")


@router.post("/studies/{id}/open")
def set_open(node: Served, id: Id, open: Annotated[bool, Form()]) -> Response:
    studies_of(node).set_open(_study(node, id), open)
    return go(f"/studies/{id}")


@router.post("/studies/{id}/delete")
def delete_study(node: Served, id: Id) -> Response:
    study = _study(node, id)
    if studies_of(node).results(study):
        raise InputError("calls have been scored against this study's tasks, so it can only be closed")
    studies_of(node).delete(study)
    return go("/studies")


def _study(node: Node, id: int) -> Study:
    return found(studies_of(node).get(id), "there is no such study")


def _matches(study: Study, row: Row[Any]) -> bool | None:
    task = study.tasks[row.task]
    return None if row.typed is None else holds(row.typed, task.answer, task.question)


def _suggest(agent: Agent, values: dict[str, str]) -> StudyTask:
    """The story has a made-up value for a secret slot too, or people would give their own."""
    lines = [f"{name}: {value}" for name, value in readable(agent, values).items()]
    return StudyTask(
        text="\n".join(["Ask for this, in your own words.", *lines]) if lines else "",
        goal={
            slot: value for slot, value in typable(agent, values).items() if not agent.spec.slots[slot].secret
        },
    )


def _typed_task(agent: Agent, fields: dict[str, str], number: int) -> StudyTask:
    try:
        goal = typed_values(agent, fields, f"{number}.slot.", today_of(agent))
    except InputError as error:
        raise InputError(f"task {number}: {error}") from None
    typed = {name: fields.get(f"{number}.{name}", "") for name in ("text", "question", "answer")}
    task = validate(StudyTask, typed | {"goal": goal}, f"task {number}")
    if not task.text:
        raise InputError(
            f"task {number}: write what the participant reads, or empty all its fields to leave it out"
        )
    if any(agent.spec.slots[slot].secret for slot in goal):
        raise InputError(f"task {number}: a secret slot is never stored, so it cannot be scored")
    if bool(task.question) != bool(split(task.answer)) or not (goal or task.question):
        raise InputError(f"task {number}: to score it, give the right values, or a question with its answer")
    return task


def _summaries(results: Sequence[Row[Any]], group: Callable[[Row[Any]], Any]) -> dict[Any, dict[str, Any]]:
    """For each group, the number of `calls` and each measure's mean with its interval."""
    groups = defaultdict(list)
    for row in results:
        groups[group(row)].append(row.measures)
    return {
        key: {"calls": len(calls)} | {name: _mean(calls, name) for name in SUMMARIZED}
        for key, calls in sorted(groups.items())
    }


def _mean(calls: list[dict[str, float]], name: str) -> Interval | None:
    values = np.array([measures[name] for measures in calls if name in measures], dtype=float)
    return mean_interval(values).within(*scale(name, values)) if len(values) else None
