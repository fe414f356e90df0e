"""Runs every benchmark, or those named, one after another. Each prints its tables as Markdown."""

import argparse
import os
import subprocess
import sys

QUICK = {
    "accuracy": "--only scale",
    "phrasing": "",
    "questions": "--step 10",
    "agreements": "",
    "mentions": "",
    "bookings": "",
    "turn_taking": "--most 2",
    "latency": "--turns 2 --peer-turns 1",
    "footprint": "",
    "capacity": "--calls 4 --peer-calls 1 --seconds 5 --total 20",
    "learners": "--seeds 1 --runs 2",
    "improving": "--runs 1 --full-runs 0",
    "learning": "--calls 10000",
    "phrasings": "--calls 30",
    "simulation": "--calls 10",
    "spoken_calls": "--calls 1",
    "ranking": "",
    "console": "--calls 1000 --desk-calls 400",
    "mail": "--messages 100",
    "mail_requests": "",
    "mail_strategies": "--calls 300",
    "own_agents": "--calls 1",
    "scale": "--only sentences",
    "orders": "--spoken 1",
    "values": "",
    "diary": "--bookings 1000",
    "repair": "",
    "endings": "",
    "callers": "",
    "spoken_questions": "--step 40",
    "recordings": "",
}
"""Every benchmark, with the options that make it smallest."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", default=list(QUICK), metavar="NAME", help=", ".join(QUICK))
    parser.add_argument("--data", default="../shared/data", help="The public speech data.")
    parser.add_argument("--quick", action="store_true", help="Only see that they run, on small samples.")
    arguments = parser.parse_args()
    failed = []
    for name in arguments.names:
        print(f"\n## {name}\n", flush=True)
        module, *options = name.split()
        options += QUICK.get(module, "").split() if arguments.quick else []
        before = os.times()
        command = [sys.executable, "-m", f"benchmarks.{module}", *options, "--data", arguments.data]
        if subprocess.run(command).returncode:
            failed.append(name)
        *_, user, system, seconds = (now - then for now, then in zip(os.times(), before, strict=True))
        print(f"{name} took {seconds:.0f} s, and {user + system:.0f} s of CPU", file=sys.stderr)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
