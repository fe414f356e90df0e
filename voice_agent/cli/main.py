"""The entry point: gathers the commands, and turns bad input into one message."""

import importlib
import pkgutil
import sys

from voice_agent.cli import commands
from voice_agent.cli.app import app
from voice_agent.errors import InputError

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    try:
        app(prog_name="voice-agent")
    except InputError as error:
        print(f"voice-agent: {error}", file=sys.stderr)
        sys.exit(2)
