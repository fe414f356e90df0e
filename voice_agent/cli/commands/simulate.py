from pathlib import Path
from typing import Annotated, Any

import typer

from voice_agent.cli.app import CallOptions, JsonOption, app, with_call_options

FAILURES_SHOWN = 10


@app.command()
@with_call_options
def simulate(
    options: CallOptions,
    calls: Annotated[int, typer.Option(min=1, max=100_000_000, help="How many calls.")] = 1000,
    out: Annotated[Path | None, typer.Option(help="The JSON Lines file to log them in.")] = None,
    space: Annotated[str | None, typer.Option(help="paper or full. The default is the policy's.")] = None,
    conditions: Annotated[
        str | None,
        typer.Option(
            help="good, hard, mixed, noisy, novices, impatient, confusions, varied, dstc2 or typed. "
            "The default is hard, or good where callers type or speak."
        ),
    ] = None,
    tasks: Annotated[
        Path | None, typer.Option(help="A table of goals. The default is the agent's own rows.")
    ] = None,
    openings: Annotated[
        Path | None,
        typer.Option(help="A table of `text` and `topic`. Each caller types or speaks one row first."),
    ] = None,
    mistaken: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The share of wrong replies about a topic. The default is 0.05."),
    ] = None,
    typed: Annotated[bool, typer.Option("--typed", help="Callers type, into real understanding.")] = False,
    sentences: Annotated[
        Path | None, typer.Option(help="The benchmarks' data folder: callers use real people's sentences.")
    ] = None,
    keypad: Annotated[bool, typer.Option(help="Whether the agent may fall back on the keypad.")] = True,
    ask_sources: Annotated[
        bool,
        typer.Option(
            "--ask-sources", help="Call the hooks that give slots' values, in place of making some up."
        ),
    ] = False,
    audio: Annotated[bool, typer.Option("--audio", help="Callers speak, into the real recognizer.")] = False,
    caller_voice: Annotated[
        list[str] | None, typer.Option(help="piper:NAME, espeak:NAME or flite:NAME. Can be repeated.")
    ] = None,
    noise: Annotated[list[Path] | None, typer.Option(help="A recording of noise. Can be repeated.")] = None,
    snr: Annotated[
        float | None, typer.Option(min=-30, help="Speech over noise in dB; inf for no noise.")
    ] = None,
    store: Annotated[
        bool, typer.Option("--store", help="Keep the calls in --data, for the console.")
    ] = False,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. The default is one per core.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Have simulated callers call the agent."""
    import json
    import math
    import secrets
    from collections import deque
    from collections.abc import Iterator
    from dataclasses import replace

    from voice_agent.call.parallel import Workers
    from voice_agent.cli.reporting import print_record, progress_bar
    from voice_agent.errors import InputError
    from voice_agent.files import write_atomic
    from voice_agent.simulation.batch import Setup, Tally, simulate_batches
    from voice_agent.simulation.conditions import conditions_named
    from voice_agent.simulation.goal_tables import read_tasks
    from voice_agent.simulation.openings import read_openings
    from voice_agent.simulation.sound import VOICES, Sound

    if not audio and (caller_voice or noise or snr is not None):
        raise InputError("--caller-voice, --noise and --snr need --audio")
    if math.isnan(options.explore + (snr or 0) + (mistaken or 0)):
        raise InputError("--explore, --mistaken and --snr must be numbers")
    if out and out.resolve() in [table.resolve() for table in (tasks, openings) if table]:
        raise InputError(f"{out}: is the table of tasks or openings; give --out another name")
    typed = not audio and bool(typed or openings or sentences)
    agent = options.load_agent(space)
    conditions = conditions or ("good" if audio or typed else "hard")
    people = conditions_named(conditions)
    people = people if snr is None else replace(people, snr_db=(snr,))
    people = people if mistaken is None else replace(people, mistaken=mistaken)
    rows = read_openings(openings, agent) if openings else ()
    goals = read_tasks(tasks, agent) if tasks else ()
    sound, folder = None, sentences and sentences.resolve()
    if audio:
        own = f"{options.voice.value}:{options.voice_model or ''}"
        voices, noises = tuple(caller_voice or VOICES), tuple(path.resolve() for path in noise or ())
        sound = Sound(voices, noises, options.recognizer.value, options.model, own)
    setup = Setup(people, options.explore, keypad, goals, sound, ask_sources, typed, rows, folder)

    seed = secrets.randbits(31) if options.seed is None else options.seed
    total, failures = Tally(), list[str]()

    def batches() -> Iterator[tuple[bytes, Tally]]:
        if store:
            from voice_agent.simulation.kept_calls import store_calls
            from voice_agent.store.calls import Store

            with Store(options.data) as opened:
                yield from store_calls(agent, setup, calls, seed, opened)
        else:
            yield from simulate_batches(agent, setup, calls, seed, Workers(jobs, cluster))

    def pieces() -> Iterator[bytes]:
        with progress_bar() as progress:
            for lines, tally in batches():
                total.update(tally)
                if (audio or typed) and len(failures) < FAILURES_SHOWN:
                    done = map(json.loads, lines.splitlines())
                    failures.extend(_failure(c) for c in done if not c["measures"]["strong_completion"])
                progress("Simulating calls", total["calls"] / calls)
                yield lines

    if out:
        write_atomic(out, pieces())
    else:
        deque(pieces(), maxlen=0)
    means = {name: total[name] / calls for name in total if name != "calls"}
    if as_json:
        print_record(calls=calls, seed=seed, agent=agent.name, policy=agent.policy_name, **means)
    else:
        print(
            f"{calls:,} simulated calls to {agent.name}, policy {agent.policy_name}, seed {seed}, "
            f"conditions {conditions}: "
            f"{means['strong_completion']:.1%} got what they asked for, {means['hang_up']:.1%} hung up, "
            f"{means['turns']:.2f} turns a call."
        )
        if openings:
            print(
                f"{means['at_once']:.1%} got it at once, and {means['wrong_answer']:.1%} got a wrong answer."
            )
        for failure in failures[:FAILURES_SHOWN]:
            print(failure)


def _failure(call: dict[str, Any]) -> str:
    goal, query = call["goal"], call["query"]
    if not query:
        ending = "hung up" if call["measures"]["hang_up"] else "got no result"
        return f"  {call['id']}: {ending} after {call['measures']['turns']:.0f} turns"
    wrong = [slot for slot in goal | query if goal.get(slot) != query.get(slot)]
    faults = (f"{slot} was {query.get(slot, 'missing')}, not {goal.get(slot, 'wanted')}" for slot in wrong)
    return f"  {call['id']}: {'; '.join(faults)}"
