"""`doctor`: tries an installation."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from voice_agent.cli.app import CallOptions, JsonOption, app
from voice_agent.cli.node_options import with_node_options

if TYPE_CHECKING:
    from voice_agent.service.settings import Settings


@app.command()
@with_node_options
def doctor(options: CallOptions, settings: "Settings", as_json: JsonOption = False) -> None:
    """Try an installation, and place a test call.

    It tries the models, sound, store, calendar and registration.
    Give it what you give to serve. It is safe while that runs.
    """
    from voice_agent.service.doctor import examine

    given = {name: value for name, value in asdict(options).items() if value is not None and name != "data"}
    call = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
    faulty = False
    for finding in examine(options.load_agent, options.models, options.data, settings, call):
        line = f"{finding.state:<6}{finding.part:<14}{finding.detail}"
        print(json.dumps(finding._asdict()) if as_json else line, flush=True)
        faulty |= finding.state == "fault"
    raise typer.Exit(int(faulty))
