from pathlib import Path
from typing import Annotated

import typer

from voice_agent.cli.app import DataOption, JsonOption, app, train

Logs = Annotated[list[Path] | None, typer.Argument(help="Logged calls. The default is the stored calls.")]
AgentOption = Annotated[
    str | None,
    typer.Option(help="A shipped agent, or an agent's file or folder. The default is the calls' own."),
]
RewardOption = Annotated[
    str | None, typer.Option(help='A measure, a sum such as "completed - 0.02*turns", signs or paradise.')
]
OutcomesOption = Annotated[Path | None, typer.Option(help="A table of further measures, by call id.")]
AgainstOption = Annotated[
    str | None,
    typer.Option(help="The policy to compare with. Default: the one in use, or that made the files' calls."),
]
DIFFERENCES_SHOWN = 12


@train.command()
def policy(
    out: Annotated[Path, typer.Option(help="The policy file to write.")],
    files: Logs = None,
    agent: AgentOption = None,
    space: Annotated[
        str | None, typer.Option(help="paper or full. The default is that of the calls.")
    ] = None,
    reward: RewardOption = None,
    method: Annotated[str, typer.Option(help="advantage or value-iteration.")] = "advantage",
    outcomes: OutcomesOption = None,
    against: AgainstOption = None,
    prior: Annotated[bool, typer.Option(help="Whether to start from what simulation taught.")] = True,
    simulate: Annotated[
        int | None,
        typer.Option(min=100, metavar="CALLS", help="Learn from this many simulated calls instead."),
    ] = None,
    conditions: Annotated[str, typer.Option(help="The conditions of those calls.")] = "mixed",
    seed: Annotated[int, typer.Option(min=0, help="Fixes the held-out calls and the simulated ones.")] = 0,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn a Q-table from calls, and estimate its gain."""
    from voice_agent.agent.load import load_agent
    from voice_agent.cli.learning import (
        DEFAULT_AGENT,
        estimate_text,
        interval_text,
        policy_in_use,
        read_calls,
    )
    from voice_agent.cli.reporting import print_record, progress_bar, warn
    from voice_agent.errors import InputError
    from voice_agent.evaluation.statistics import Interval
    from voice_agent.learning.policy import practice, training

    method = training.method_named(method)
    if out.resolve() in [path.resolve() for path in (*(files or ()), *([outcomes] if outcomes else ()))]:
        raise InputError(f"{out}: is one of the inputs; give --out another name")
    if simulate and (files or outcomes):
        raise InputError("--simulate makes its own calls, so it takes no logs or outcomes")
    with progress_bar() as progress:
        if simulate:
            loaded, report = load_agent(agent or DEFAULT_AGENT, space=space), None
            learned = practice.train_by_simulation(
                loaded, seed, calls=simulate, conditions=conditions, reward=reward or practice.REWARD,
                method=method, use_prior=prior, progress=progress,
            )  # fmt: skip
        else:
            log, agent = read_calls(files or (), data, agent, outcomes, progress)
            learned, report = training.train(
                log,
                load_agent(agent, space=space),
                reward=reward,
                method=method,
                space=space,
                in_use=policy_in_use(agent, against, None if files else log, data),
                use_prior=prior,
                seed=seed,
                progress=progress,
            )
    training.write_policy(out, learned)
    for warning in report.warnings if report else ():
        warn(warning)
    notes = learned.model_extra or {}
    if as_json:
        summary = {name: notes[name] for name in ("method", "reward", "data", "expected")}
        print_record(out=str(out), **summary, report=report)
        return
    calls = f"{notes['data']['calls']:,} {'simulated ' if simulate else ''}calls"
    print(f"Wrote {out}: {learned.agent}, {learned.space} space, {calls}, reward {notes['reward']}.")
    expected = estimate_text(report.estimate) if report else interval_text(Interval(**notes["expected"]))
    print(f"Expected reward on held-out calls: {expected}.")
    if report:
        print(report.estimate)
    if report and report.estimate.running:
        print(f"Expected reward of the other: {interval_text(report.estimate.running)}.")
        print(f"\nThey differ in {len(report.differences)} of the states that these calls reached.")
        for _, words, visits, before, after in report.differences[:DIFFERENCES_SHOWN]:
            print(f"  {words} ({visits:,} visits)\n    was: {before}\n    now: {after}")
        if report.differences[DIFFERENCES_SHOWN:]:
            print(f"  and {len(report.differences) - DIFFERENCES_SHOWN} rarer ones, which --json lists")


@app.command()
def evaluate(
    files: Logs = None,
    agent: AgentOption = None,
    policy: Annotated[
        list[str] | None,
        typer.Option(help="A policy whose value to estimate from the calls. Can be repeated."),
    ] = None,
    reward: RewardOption = None,
    outcomes: OutcomesOption = None,
    against: AgainstOption = None,
    once: Annotated[
        bool,
        typer.Option("--once", help="Ordinary p-values, for one look at a number of calls fixed beforehand."),
    ] = False,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure logged calls, and compare their policies."""
    from voice_agent.agent.load import load_agent
    from voice_agent.cli.learning import estimate_text, policy_in_use, print_comparison, read_calls
    from voice_agent.cli.reporting import print_record, progress_bar, warn
    from voice_agent.evaluation.comparison import compare, estimate_policy
    from voice_agent.evaluation.paradise import fit_performance
    from voice_agent.evaluation.rewards import default_reward, reward_named
    from voice_agent.evaluation.selection import check_agent

    with progress_bar() as progress:
        log, name = read_calls(files or (), data, agent, outcomes, progress)
    if agent:
        check_agent(log, load_agent(agent))
    candidates = [load_agent(name, policy=each) for each in policy or ()]
    if not (reward or candidates or default_reward(log)):
        reward = next(iter(log.measures), None)  # The tables need no particular one.
    aim = reward_named(reward, log)
    in_use = policy_in_use(name, against, None if files else log, data) if candidates else None
    estimates = [(c.policy_name, estimate_policy(log, c, aim, warn, in_use)) for c in candidates]
    tables = compare(log, aim, once)
    if as_json:
        for name, found in estimates:
            print_record(
                policy=name,
                reward=aim.formula,
                estimate=found,
                verdict=found.verdict if found else "cannot tell",
            )
        for table in tables:
            print_record(reward=aim.formula, **vars(table))
        return
    looks = "for a single look" if once else "however often you look"
    print(
        f"{len(log):,} calls. Means with 95% intervals; each p-value is against the first column, {looks}.\n"
    )
    for table in tables:
        print_comparison(table, aim.name)
    if aim.name == "paradise":
        print(f"PARADISE: {fit_performance(log)}.\n")
    for name, found in estimates:
        if found:
            worth = f"{found.calls:,} calls, worth {found.effective:,.0f} of its own"
            print(f"{name}: estimated {aim.name} {estimate_text(found)}, from {worth}.\n{found}")
        else:
            print(
                f"{name}: the logs cannot tell its value, because these calls trained it. Give fresh calls."
            )
