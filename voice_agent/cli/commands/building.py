from pathlib import Path
from typing import Annotated

import typer

from voice_agent.cli.app import CallOptions, JsonOption, app, with_call_options


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(help="Where to put the agent.")],
    sheets: Annotated[
        list[Path],
        typer.Option(
            "--from",
            help="A CSV or xlsx file of questions and answers, services, staff, hours, a menu, "
            "its options, or customers' orders. Repeat it to combine them.",
        ),
    ],
    kind: Annotated[
        list[str] | None,
        typer.Option(
            help="What each file holds, if its columns do not show it: "
            "answers, services, staff, hours, menu, options, orders or auto."
        ),
    ] = None,
    slots: Annotated[
        str | None,
        typer.Option(help="For any other table: columns that callers choose by, or name:type, with commas."),
    ] = None,
    transfer: Annotated[
        str | None, typer.Option(help="Put calls through to staff, or the row found: sip:{column}@host.")
    ] = None,
    hours: Annotated[str | None, typer.Option(help='Opening hours: "Mon-Fri 9-5; Sat 9-1".')] = None,
    timezone: Annotated[str | None, typer.Option(help="As America/New_York.")] = None,
    operator: Annotated[str | None, typer.Option(help="Where callers go who ask for a person.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the simulated calls that train the policy.")] = 0,
) -> None:
    """Make an agent from your spreadsheets."""
    import shlex

    from rich.console import Console

    from voice_agent.building.new import Wishes, draft_agent, write_agent

    named = () if slots is None else slots.split(",")
    with Console(stderr=True).status("Making the agent, and trying it on some calls"):
        draft = draft_agent(folder, Wishes(sheets, kind or (), named, transfer, hours, timezone, operator))
        agent = write_agent(folder, draft, seed)
    for name in agent.spec.slots if named else ():
        slot = agent.language.slots[name]
        print(f"{name}: {f'{len(slot.values):,} values' if slot.kind.listed else slot.type}")
    for note in draft.notes:
        print(note)
    for name, copy in draft.copies.items():
        private = ", which only you can read" if copy.private else ""
        print(f"From now on the agent reads its own copy, {folder / name}{private}.")
    quoted = shlex.quote(str(folder))
    print(f"Made {agent.path}. Put your greeting in it. Next:")
    print(f"  voice-agent talk --text --brief --agent {quoted}\n  voice-agent check {quoted}")
    print(f"  voice-agent serve --agent {quoted} --http 127.0.0.1:8080")


@app.command()
@with_call_options
def check(
    options: CallOptions,
    path: Annotated[str | None, typer.Argument(metavar="[AGENT]", help="The same as --agent.")] = None,
    scenarios: Annotated[
        Path | None, typer.Option(help="By default, scenarios.toml beside the agent.")
    ] = None,
    speak: Annotated[int, typer.Option(min=0, help="The most values to speak into the recognizer.")] = 100,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Find an agent's faults before its callers do.

    Exits with 1 if there is a fault, such as a scenario that fails.
    """
    import json
    from dataclasses import replace

    from rich.console import Console
    from rich.progress import track

    from voice_agent.building import check as checks
    from voice_agent.building.scenarios import read_scenarios, run_scenario

    agent = replace(options, agent=path or options.agent).load_agent()
    findings = [*checks.missing_prompts(agent), *checks.unsayable(agent), *checks.sound_alikes(agent)]
    findings += checks.alike_topics(agent)
    beside = agent.path.with_name("scenarios.toml")
    calls = read_scenarios(scenarios or beside) if scenarios or beside.exists() else []
    findings += [checks.Finding(True, fault) for call in calls if (fault := run_scenario(agent, call))]
    if spoken := checks.values_to_speak(agent, speak):
        console = Console(stderr=True)
        progress = track(
            spoken, "Speaking values", console=console, transient=True, disable=not console.is_terminal
        )
        findings += checks.misheard(agent, progress, options.load_recognizer())

    for finding in findings:
        level = "fault" if finding.fault else "warning"
        print(json.dumps({"level": level, "text": finding.text}) if as_json else f"{level}: {finding.text}")
    faults = sum(finding.fault for finding in findings)
    if not as_json:
        done = f"scenarios run: {len(calls)}, values spoken: {len(spoken)}"
        print(f"faults: {faults}, warnings: {len(findings) - faults}, {done}")
    if faults or (strict and findings):
        raise typer.Exit(1)
