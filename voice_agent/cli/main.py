"""The entry point: gathers the commands, and turns bad input into one message."""

import atexit
import gc
import importlib
import io
import sys

from voice_agent.cli.app import app
from voice_agent.errors import InputError

COMMANDS = [
    "calling", "building", "serve", "doctor", "upkeep", "swap", "understand", "say", "simulate", "policy",
    "experiment", "phrasings", "confidence", "requests", "bookings", "calls", "ranker",
]  # fmt: skip
"""The modules of `commands`, in the order of the help."""

for _name in COMMANDS:
    importlib.import_module(f"voice_agent.cli.commands.{_name}")


def main() -> None:
    # Most of a short command is making classes, among which the collector would search in vain, also at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in sys.stdin, sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # Names have accents, whatever the locale thinks.
            stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8", errors="replace")
    try:
        app(prog_name="voice-agent")
    except InputError as error:
        print(f"voice-agent: {error}", file=sys.stderr)
        sys.exit(2)
