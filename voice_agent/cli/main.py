"""The entry point: gathers the commands, and turns bad input into one message."""

import importlib
import io
import pkgutil
import sys

from voice_agent.cli import commands
from voice_agent.cli.app import app
from voice_agent.errors import InputError

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    for stream in sys.stdin, sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # Names have accents, whatever the locale thinks.
            stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8", errors="replace")
    try:
        app(prog_name="voice-agent")
    except InputError as error:
        print(f"voice-agent: {error}", file=sys.stderr)
        sys.exit(2)
