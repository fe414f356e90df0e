"""Policies: how they are doing, training a new one, and trying, promoting or rolling it back."""

import math
import time
from collections import Counter
from functools import partial
from typing import Annotated, Any

from fastapi import Form, Query, Request, Response

from voice_agent.errors import InputError
from voice_agent.evaluation import plain
from voice_agent.learning.policy.training import METHODS, method_named
from voice_agent.service.console.pages import Served, download, go, page, routes, templates
from voice_agent.service.console.plots import plot
from voice_agent.service.console.policy_map import policy_map
from voice_agent.service.console.trainer import Training
from voice_agent.service.console.training import train_policy
from voice_agent.service.node import Node
from voice_agent.service.standings import HISTORY, in_use, standings
from voice_agent.store.browsing import trends
from voice_agent.store.journal import read_journal
from voice_agent.store.reports import saved_reports
from voice_agent.store.rollouts import Rollout

DAY = 86_400
PERIODS = 24
MOST_LINES = 5
REWARDS = {
    "": "The surest that the calls have",
    "signs": "All that calls show: feedback, corrections, calls back",
    "completion": "Completion, with your marks",
    "strong_completion": "Strong completion (studies, corrections)",
    "weak_completion": "Weak completion (studies, corrections)",
    "user_satisfaction": "User satisfaction (studies)",
    "paradise": "Predicted satisfaction (PARADISE)",
    "verdict": "Spoken feedback, with hang-ups as bad",
}

router = routes()
templates.filters.update(in_a_hundred=plain.calls_in_a_hundred, likely_range=plain.likely_range)


@router.get("/policies")
def overview(request: Request, node: Served, days: Annotated[int, Query(ge=1, le=3650)] = 30) -> Response:
    deployment, agent = node.deployment, node.agent
    since, arms = standings(node.store, deployment)
    rollout, history = deployment.rollout, deployment.rollouts.history(HISTORY)
    return page(
        request,
        "policies.html",
        since=since,
        arms=arms,
        old=next(iter(arms)),
        rollout=rollout,
        previous=next((past for past in (*history, Rollout()) if past.id == rollout.previous), None),
        history=history[:8],
        journal=read_journal(node.store, agent.name),
        improving=bool(node.settings.improve),
        versions={**deployment.rollouts.versions("policy"), agent.policy_name: None},
        reports=saved_reports(node.store, "policy", agent.name),
        explore=node.settings.explore,
        REWARDS=REWARDS,
        METHODS={name: name for name in METHODS},
        **_plots(node, days),
    )


@router.post("/policies/train")
def train(
    trainer: Training, method: Annotated[str, Form()], reward: Annotated[str, Form(max_length=200)] = ""
) -> Response:
    return trainer.start("policy", partial(train_policy, reward=reward or None, method=method_named(method)))


@router.get("/policies/policy")
def show_policy(request: Request, node: Served, name: str, find: str = "", changed: bool = False) -> Response:
    agent, running = node.deployment.version(policy=name), in_use(node.deployment)
    return page(
        request,
        "policy.html",
        name=name,
        shown=agent,
        running=running.policy_name,
        same_space=running.policy.space == agent.policy.space,
        shares=_shares(node),
        report=saved_reports(node.store, "policy", agent.name).get(name),
        groups=policy_map(agent, running, find, changed),
        find=find,
        changed=changed,
    )


@router.get("/policies/policy.json")
def export_policy(node: Served, name: str) -> Response:
    return download("policy.json", node.deployment.version(policy=name).policy.model_dump_json(indent=1))


@router.post("/policies/share")
def give_share(
    node: Served, name: Annotated[str, Form()], percent: Annotated[float, Form(ge=0, le=100)]
) -> Response:
    """At 100 that promotes it, and at 0 it ends its trial. The other arms divide the rest as they did."""
    others = {other: share for other, share in _shares(node).items() if other != name}
    if not others and percent < 100:
        raise InputError(f"{name} is the only policy in use; give another one a share")
    rest = {other: (100 - percent) * share / sum(others.values()) for other, share in others.items()}
    node.deployment.swap(rest | {name: percent})
    return go("/policies")


@router.post("/policies/roll-back")
def roll_back(node: Served, rollout: Annotated[int, Form()]) -> Response:
    # Without this check, a double click or a stale page would undo a change that nobody meant to.
    if rollout != node.deployment.rollouts.current().id:
        raise InputError("what is in use has changed since that page was shown; reload it")
    node.deployment.roll_back()
    return go("/policies")


def _shares(node: Node) -> dict[str, float]:
    return {arm.agent.policy_name: arm.share for arm in node.deployment.arms}


def _plots(node: Node, days: int) -> dict[str, Any]:
    # Periods of whole days keep the daily rhythm of calls out of the longer plots.
    step = days * DAY // PERIODS if days < PERIODS else DAY * math.ceil(days / 31)
    periods = math.ceil(days * DAY / step)
    start = time.time() + 1 - periods * step
    rows = trends(node.store, node.agent.name, start, step)
    counts: Counter[str] = Counter()
    for row in rows:
        counts[row.policy] += row.calls
    lines = sorted(counts, key=lambda name: (name not in _shares(node), -counts[name]))[:MOST_LINES]

    def series(measure: str) -> dict[str, list[tuple[int, float]]]:
        points = [(row.policy, row.period, getattr(row, measure)) for row in rows if row.period < periods]
        return {
            name: [(x, float(y)) for policy, x, y in points if policy == name and y is not None]
            for name in lines
        }

    plots = {
        ("Completion", "percent"): plot(series("completion"), periods, most=1),
        ("Turns in a call", "tenths"): plot(series("turns"), periods),
        ("Reply time", "wait"): plot(series("reply"), periods),
    }
    return {
        "days": days,
        "start": start,
        "step": step,
        "lines": {name: counts[name] for name in lines},
        "plots": plots,
    }
