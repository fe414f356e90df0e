"""`swap` and `rollback`: change what a running service uses, through the store that it follows."""

import contextlib
import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voice_agent.cli.app import AgentOption, DataOption, JsonOption, app
from voice_agent.errors import InputError

if TYPE_CHECKING:
    from voice_agent.service.deployment import Deployment


@app.command()
def swap(
    policy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="POLICY[=WEIGHT]", help="A file, a shipped name or name@digest. Repeat to split."
        ),
    ] = None,
    ranker: Annotated[str | None, typer.Option(help="A file, a shipped name or name@digest.")] = None,
    phrasings: Annotated[str | None, typer.Option(help="A file or name@digest.")] = None,
    agent: AgentOption = "njfun",
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give new calls another policy, ranker or phrasings.

    Every node takes it up. With none, this shows the history.
    """
    with _open(agent, data) as deployment:
        rollouts, own = deployment.rollouts, deployment.agent
        weights: dict[str, float] = {}
        for name, weight in map(_weighted, policy or []):
            if name not in (own.policy_name, *rollouts.versions("policy")):
                name = deployment.save_policy(own.with_policy(name))
            if name in weights:
                raise InputError(f"--policy: {name} is given twice")
            weights[name] = weight
        if ranker and ranker not in (own.ranker_name, *rollouts.versions("ranker")):
            ranker = deployment.save_ranker(own.with_ranker(ranker))
        if phrasings and phrasings not in rollouts.versions("phrasings"):
            file = Path(phrasings)
            phrasings = deployment.save_phrasings(own.with_phrasings(file).phrasings, file.stem)
        if changed := weights or ranker or phrasings:
            deployment.swap(weights, ranker, phrasings)
        _show(deployment, 1 if changed else 20, as_json)


@app.command()
def rollback(agent: AgentOption = "njfun", data: DataOption = None, as_json: JsonOption = False) -> None:
    """Undo the last swap, on every node."""
    with _open(agent, data) as deployment:
        deployment.roll_back()
        _show(deployment, 1, as_json)


@contextlib.contextmanager
def _open(agent: str, data: str | None) -> Iterator["Deployment"]:
    from voice_agent.agent.load import load_agent
    from voice_agent.service.deployment import Deployment
    from voice_agent.store.calls import Store

    with Store.existing(data) as store:
        yield Deployment(store, load_agent(agent))


def _weighted(given: str) -> tuple[str, float]:
    name, _, weight = given.rpartition("=")
    try:
        return (name, float(weight.removesuffix("%"))) if name else (given, 1.0)
    except ValueError:
        return given, 1.0  # The file's name has a "=" in it.


def _show(deployment: "Deployment", limit: int, as_json: bool) -> None:
    history = deployment.rollouts.history(limit)
    for rollout in history:
        time = datetime.fromtimestamp(rollout.time).astimezone().isoformat(" ", "seconds")
        shares = ", ".join(f"{name} {share:.0%}" for name, share in rollout.policies.items())
        text = (
            f"{time}  {rollout.note:<8}  {shares or 'its own policy'}; {rollout.ranker or 'its own ranker'}"
        )
        line = {"time": time, "change": rollout.note, "policies": rollout.policies, "ranker": rollout.ranker}
        if rollout.phrasings:
            text, line["phrasings"] = f"{text}; phrasings {rollout.phrasings}", rollout.phrasings
        print(json.dumps(line) if as_json else text)
    if not history and not as_json:
        print(f"No swaps: {deployment.agent.name} uses its own policy and ranker.")
