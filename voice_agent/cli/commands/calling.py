from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from voice_agent.cli.app import CallOptions, JsonOption, app, with_call_options

RecordOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A new folder for the call's events and audio.")
]
BriefOption = Annotated[bool, typer.Option("--brief", help="Show only what is said.")]


@app.command()
@with_call_options
def demo(
    options: CallOptions, record: RecordOption = None, brief: BriefOption = False, as_json: JsonOption = False
) -> None:
    """Hold the sample call, and show each step.

    It runs from audio to spoken answer, and needs no sound card. To listen to it, use --record.
    """
    from voice_agent.acts import Heard
    from voice_agent.call.conversation import Conversation
    from voice_agent.call.line import Line
    from voice_agent.channels.demo import GOAL, hold_call
    from voice_agent.cli import display
    from voice_agent.cli.holding import holding, load_speech
    from voice_agent.errors import InputError
    from voice_agent.events import Event, Turn

    agent = options.load_agent().rehearsal()
    if not set(GOAL) <= set(agent.spec.slots):
        raise InputError(f"the sample call is to njfun; try {agent.name} with talk or replay")

    def show(event: Event) -> None:
        if not as_json:
            if brief and isinstance(event, Turn) and isinstance(event.given, Heard):
                display.show("caller", display.words(event.given))
            display.show_event(event, agent, brief=brief)
        elif isinstance(event, Turn):
            display.print_json(event)

    speech = load_speech(options, agent)
    with holding(agent, show, record, options.data) as (agent, emit, on_audio):
        call = Conversation(
            agent, seed=options.seed or 0, explore=options.explore, channel="replay", emit=emit
        )
        hold_call(Line(call, speech, echo=False, on_audio=on_audio))


@app.command()
@with_call_options
def talk(
    options: CallOptions,
    text: Annotated[bool, typer.Option("--text", help="Type instead: one line in, one turn out.")] = False,
    record: RecordOption = None,
    microphone: Annotated[str | None, typer.Option(help="The input device: its name or number.")] = None,
    speaker: Annotated[str | None, typer.Option(help="The output device: its name or number.")] = None,
    at: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"],
            metavar="WHEN",
            help='Call as if at "2027-03-01 23:00".',
        ),
    ] = None,
    brief: BriefOption = False,
    as_json: JsonOption = False,
) -> None:
    """Call the agent over microphone and speaker.

    Type digits and Enter to press keys, and Ctrl-C to hang up. With --text, an empty line is silence and
    [12] presses keys. The call is stored only with --data.
    """
    from voice_agent.cli.talking import Talk

    call = Talk(options, record, as_json, brief, at)
    if text:
        call.typed()
    else:
        call.spoken(microphone, speaker)


@app.command()
@with_call_options
def replay(
    options: CallOptions,
    paths: Annotated[
        list[Path], typer.Argument(help="Recorded calls, callers' audio, or folders with one file per turn.")
    ],
    record: RecordOption = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes to use. One per core by default.")
    ] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to use.")] = None,
    brief: BriefOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run recordings through the agent, and show what differs.

    No order is placed and no message is sent. The calls are stored only with --data.
    """
    import contextlib

    from voice_agent.call.parallel import Workers
    from voice_agent.channels.replay import expand
    from voice_agent.cli import replaying
    from voice_agent.errors import InputError

    calls = [call for path in paths for call in expand(path)]
    if record and len(calls) > 1:
        raise InputError(f"--record takes one call, and {len(calls)} were given")
    work = [replaying.ReplayJob(path.absolute() if cluster else path, options, record) for path in calls]
    faults: dict[str, None] = {}
    with contextlib.ExitStack() as stack:
        store = None
        if options.data:
            from voice_agent.store.calls import Store

            store = stack.enter_context(Store(options.data))
        for replayed in Workers(jobs, cluster).map(replaying.run, work):
            if isinstance(replayed, InputError):
                faults[str(replayed)] = None
                continue
            if store:
                store.add(replaying.as_new_call(replayed.events))
            if as_json:
                replaying.print_json(replayed)
            else:
                replaying.show(replayed, options, brief)
    if faults:
        raise InputError("\n".join(faults))
