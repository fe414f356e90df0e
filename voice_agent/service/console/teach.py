"""The Teach page: what callers asked for in vain, and what the agent has learned."""

import re
from typing import Annotated

from fastapi import Form, Request, Response

from voice_agent.agent.load import Agent
from voice_agent.errors import InputError
from voice_agent.learning.phrasings import teaching
from voice_agent.learning.phrasings.lessons import requests_in
from voice_agent.learning.phrasings.training import redactor, teachable
from voice_agent.service.console.pages import Served, go, page, routes
from voice_agent.service.console.trainer import Training
from voice_agent.service.console.training import learn_phrasings
from voice_agent.service.node import Node
from voice_agent.store.schema import calls
from voice_agent.understanding.phrasings import Phrasings, Wording

router = routes()
GROUPS, SENTENCES = 30, 12
LONGEST_TITLE, LONGEST_ANSWER = 60, 1_000
_UNSPOKEN = str.maketrans("", "", "\0{}")
KINDS = {"answer": "Answer", "task": "Task", "transfer": "Put through"}

Ticked = Annotated[list[str], Form(default_factory=list)]
"""Sentences, each as its call's id, a space and its words."""


@router.get("/teach")
def show(request: Request, node: Served, done: str = "") -> Response:
    agent, rollout = node.deployment.taught, node.deployment.rollout
    node.writer.flush(0.1 if node.writer.error else 1.0)  # A call may have ended a moment ago.
    groups = request.app.state.unanswered.groups(node.store, agent) if _learns(agent) else []
    learned: dict[str, dict[str, Wording]] = {f"answer:{name}": {} for name in agent.phrasings.answers}
    for wording in agent.phrasings.wordings:
        learned.setdefault(wording.means, {})[wording.text] = wording
    return page(
        request,
        "teach.html",
        learns=_learns(agent),
        groups=groups[:GROUPS],
        more=len(groups[GROUPS:]),
        sentences=SENTENCES,
        topics={topic: _title(topic) for topic in teachable(agent)},
        learned=[(means, _title(means), list(learned[means].values())) for means in sorted(learned)],
        phrasings=agent.phrasings,
        undoable=rollout.id if node.deployment.rollouts.changed_phrasings(rollout) else None,
        done=done,
    )


@router.post("/teach/tie")
def tie(node: Served, said: Ticked, topic: Annotated[str, Form()] = "") -> Response:
    if topic not in teachable(node.deployment.taught):
        raise InputError("choose the answer or task that these callers wanted")
    wordings = _wordings(node, said)
    node.deployment.teach(lambda agent: teaching.tie(agent.phrasings, wordings, topic))
    return go("/teach?done=tied")


@router.post("/teach/answer")
def answer(
    node: Served, said: Ticked, title: Annotated[str, Form()] = "", say: Annotated[str, Form()] = ""
) -> Response:
    name = "_".join(re.findall(r"[^\W_]+", title.casefold()))
    say = " ".join(say.translate(_UNSPOKEN).split())
    if not (0 < len(name) <= LONGEST_TITLE and re.search(r"\w", say) and len(say) <= LONGEST_ANSWER):
        raise InputError(
            f"a new answer needs a subject of up to {LONGEST_TITLE} characters, "
            f"and up to {LONGEST_ANSWER:,} to say"
        )
    wordings = _wordings(node, said)

    def written(agent: Agent) -> Phrasings:
        if f"answer:{name}" in teachable(agent):
            raise InputError(f'there is already an answer about "{title}"; choose it, or another subject')
        phrasings = agent.phrasings.changed(answers=agent.phrasings.answers | {name: say})
        return teaching.tie(phrasings, wordings, f"answer:{name}")

    node.deployment.teach(written)
    return go("/teach?done=tied")


@router.post("/teach/ignore")
def ignore(node: Served, said: Ticked) -> Response:
    keys = [wording.key for wording in _wordings(node, said)]
    node.deployment.teach(lambda agent: teaching.refuse(agent.phrasings, keys))
    return go("/teach?done=ignored")


@router.post("/teach/forget")
def forget(node: Served, key: Annotated[str, Form(pattern="^[0-9a-f]{16}$")]) -> Response:
    node.deployment.teach(lambda agent: teaching.refuse(agent.phrasings, [key]))
    return go("/teach?done=forgotten")


@router.post("/teach/remove")
def remove(node: Served, name: Annotated[str, Form()]) -> Response:
    node.deployment.teach(lambda agent: teaching.without_answer(agent.phrasings, name))
    return go("/teach?done=forgotten")


@router.post("/teach/learn")
def learn(trainer: Training) -> Response:
    return trainer.start("set of phrasings", learn_phrasings)


@router.post("/teach/undo")
def undo(node: Served, rollout: Annotated[int, Form()]) -> Response:
    if node.deployment.rollouts.current().id != rollout:
        raise InputError("something else has been changed since; look at the page again")
    node.deployment.roll_back()
    return go("/teach?done=undone")


def _learns(agent: Agent) -> bool:
    return agent.spec.manager == "form" and not agent.private


def _title(means: str) -> str:
    if "=" in means:
        return means.replace("_", " ").replace("=", ": ", 1).capitalize()
    kind, _, name = means.partition(":")
    return f"{KINDS.get(kind, kind)}: {name.replace('_', ' ')}"


def _wordings(node: Node, said: list[str]) -> list[Wording]:
    """The page may be older than a deletion, and a form can be made to say anything."""
    agent, ticked = node.deployment.taught, [one.partition(" ")[::2] for one in said[:SENTENCES]]
    ids, redact = [call for call, _ in ticked if call.isprintable()], redactor(agent)
    logs = node.store.logs(calls.c.id.in_(ids), agent=agent.name)
    asked = {(request.call, redact(request.text)) for log in logs for request in requests_in(log)}
    if not (
        wordings := [
            Wording(means="", text=text, call=call) for call, text in ticked if (call, text) in asked
        ]
    ):
        raise InputError("tick at least one sentence of a call that is still stored")
    return wordings
