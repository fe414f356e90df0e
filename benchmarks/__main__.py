"""Runs every benchmark, or those named, one after another. Each prints its tables as Markdown."""

import argparse
import subprocess
import sys

ALL = [
    "accuracy", "phrasing", "questions", "agreements", "mentions", "bookings",
    "turn_taking", "latency", "footprint", "capacity", "learners", "improving", "learning",
    "phrasings", "simulation",
    "spoken_calls confirm", "ranking", "console", "mail", "mail_requests",
    "mail_strategies", "own_agents", "scale",
    "orders", "values", "diary", "repair", "endings", "callers", "spoken_questions", "recordings",
]  # fmt: skip

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", default=ALL, metavar="NAME", help=", ".join(ALL))
parser.add_argument("--data", default="../shared/data", help="The public speech data.")
arguments = parser.parse_args()
failed = []
for name in arguments.names:
    print(f"\n## {name}\n", flush=True)
    module, *more = name.split()
    data = [] if module == "own_agents" else ["--data", arguments.data]
    if subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *more, *data]).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
