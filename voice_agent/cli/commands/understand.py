import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from voice_agent.cli.app import CallOptions, JsonOption, app, with_call_options

_SHOWN = (
    "command",
    "denied",
    "stretches",
    "topics",
    "urgent",
    "off_topic",
    "unexplained",
    "replies",
    "calibrated",
)


@app.command()
@with_call_options
def understand(
    options: CallOptions,
    files: Annotated[list[Path] | None, typer.Argument(help="Recordings, one utterance each.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="An utterance as text. Can be repeated.")] = None,
    turns: Annotated[Path | None, typer.Option(help="A JSON Lines file of turns.")] = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="A yes/no question was asked.")] = False,
    ask: Annotated[list[str] | None, typer.Option(metavar="SLOT", help="This slot was asked for.")] = None,
    restrictive: Annotated[
        bool, typer.Option("--restrictive", help="Listen only for what was asked.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show what the agent makes of audio or text.

    With no files, --text or --turns, each line of standard input is an utterance.
    """
    from collections.abc import Iterable

    from voice_agent.acts import Listening
    from voice_agent.call.single_turns import TurnLine, Understanding, check_slots, read_utterances
    from voice_agent.cli.display import meaning
    from voice_agent.slots.kinds import outward

    agent = options.load_agent()
    check_slots(agent, ask or [], "--ask")
    utterances: Iterable[TurnLine] = [
        *(TurnLine(audio=file) for file in files or ()),
        *(TurnLine(text=words) for words in text or ()),
        *(read_utterances(turns, agent) if turns else ()),
    ]
    if not (files or text or turns):
        utterances = (TurnLine(text=line.strip()) for line in sys.stdin)
    understanding = Understanding(agent, options.load_recognizer)
    default = Listening(tuple(ask or ()), yes_no=confirm, restrictive=restrictive)
    for utterance in utterances:
        heard, belief = understanding.take(utterance, default)
        if as_json:
            values = outward(agent.language.slots, {name: guess.value for name, guess in heard.slots.items()})
            slots = {
                s: {"value": v, "confidence": round(heard.slots[s].confidence, 6)} for s, v in values.items()
            }
            line = {"text": heard.text, "answer": heard.answer, "slots": slots, "belief": belief}
            more = {key: value for key, value in asdict(heard).items() if key in _SHOWN}
            print(json.dumps(line | more), flush=True)
        else:
            source = f"{utterance.audio}: " if utterance.audio else ""
            print(f'{source}"{heard.text}" -> {meaning(heard)}', flush=True)
