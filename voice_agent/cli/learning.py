"""What the learning commands share: reading calls, and showing their measures."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from voice_agent.agent.load import Agent, find_agent, load_agent, shipped_agents
from voice_agent.agent.spec import Spec
from voice_agent.cli.reporting import print_table, warn
from voice_agent.errors import InputError
from voice_agent.evaluation.comparison import Cell, Comparison
from voice_agent.evaluation.log import Log
from voice_agent.evaluation.off_policy import Estimate
from voice_agent.evaluation.outcomes import with_outcomes
from voice_agent.evaluation.selection import without_repeats
from voice_agent.evaluation.statistics import Interval
from voice_agent.evaluation.tabulating import gather
from voice_agent.files import read_toml
from voice_agent.learning.policy.training import Progress
from voice_agent.simulation.episodes import Episode, read_episodes

DEFAULT_AGENT = "njfun"


def read_calls(
    files: Sequence[Path], data: str | None, name: str | None, outcomes: Path | None, progress: Progress
) -> tuple[Log, str]:
    """The calls in the files, or else in the store, and the agent that `name` or the calls stand for."""

    def counted(calls: Iterable[Episode]) -> Iterator[Episode]:
        for count, call in enumerate(calls):
            if count % 10_000 == 0:
                progress(f"Reading the calls: {count:,}", 0)
            yield call

    if files:
        calls = chain.from_iterable(read_episodes(file, warn) for file in files)
        log = without_repeats(gather(counted(calls), ", ".join(map(str, files))), warn)
    else:
        from voice_agent.evaluation.stored_calls import stored_episodes
        from voice_agent.store.calls import Store

        own = read_toml(find_agent(name or DEFAULT_AGENT), Spec).name
        with Store.existing(data) as store:
            log = gather(counted(stored_episodes(store, own, warn=warn)), f"the stored calls of {own}")
    if len(agents := [agent for agent in log.values("agent") if agent]) > 1:
        raise InputError(
            f"{log.source}: mixes calls of the agents {' and '.join(agents)}; give one at a time"
        )
    name = name or next((agent for agent in agents if agent in shipped_agents()), DEFAULT_AGENT)
    return with_outcomes(log, outcomes, warn) if outcomes else log, name


def policy_in_use(agent: str, against: str | None, stored: Log | None, data: str | None) -> Agent | None:
    """The policy to compare with. Only a store knows what is in use, so for files it must be named."""
    if against:
        return load_agent(agent, policy=against)
    if stored is None:
        return None
    from voice_agent.service.deployment import Deployment
    from voice_agent.service.standings import in_use
    from voice_agent.store.calls import Store

    with Store.existing(data) as store:
        deployment = Deployment(store, load_agent(agent))
        deployment.follow()
        # `serve --policy` saves its policy, but makes no swap.
        if not deployment.rollout.id and (name := stored.usual("policy")) in deployment.rollouts.versions(
            "policy"
        ):
            return deployment.version(policy=name)
        return in_use(deployment)


def interval_text(interval: Interval) -> str:
    digits = 3 if abs(interval.value) <= 1 else 2 if abs(interval.value) < 100 else 1
    value, low, high = (f"{number:.{digits}f}" for number in interval)
    return f"{value} ({low} to {high})" if math.isfinite(interval.high - interval.low) else value


def estimate_text(estimate: Estimate) -> str:
    if estimate.thin:
        return f"anything from {estimate.value.low:.3f} to {estimate.value.high:.3f}"
    return interval_text(estimate.value)


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def print_comparison(table: Comparison, reward: str) -> None:
    sizes = [
        max(cell.calls if cell else 0 for cell in column) for column in zip(*table.rows.values(), strict=True)
    ]
    whole = table.by == "measure"

    def text(cell: Cell | None, size: int) -> str:
        if cell is None:
            return "-"
        count = f", n = {cell.calls:,}" if cell.calls < size or not whole else ""
        return interval_text(cell.mean) + count + (f", {p_text(cell.p)}" if cell.p is not None else "")

    header = [
        table.by if whole else f"{reward} by {table.by}",
        *(name or "logged calls" for name in table.policies),
    ]
    rows = [[name, *map(text, cells, sizes)] for name, cells in table.rows.items()]
    if whole:
        rows.insert(0, ["calls", *(f"{size:,}" for size in sizes)])
    print_table(header, rows)
    if tested := [f"{factor} {p_text(p)}" for factor, p in table.anova.items() if p is not None]:
        print(f"Analysis of variance: {', '.join(tested)}.\n")
