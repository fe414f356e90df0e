"""How fast calls are simulated and learned from: `python -m benchmarks.learning`."""

import argparse
import os
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.command import run
from voice_agent.cli.reporting import print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="Not needed by this benchmark.")
    parser.add_argument("--calls", type=int, default=1_000_000, help="In the largest log.")
    most = parser.parse_args().calls
    rows = []

    def report(name: str, calls: int, *arguments: object) -> None:
        done = run(*arguments)
        seconds, memory = done.seconds, done.megabytes
        rows.append((name, f"{calls:,}", f"{seconds:.1f}", f"{calls / seconds:,.0f}", f"{memory:.0f}"))

    with tempfile.TemporaryDirectory() as folder:
        log, part, out = (Path(folder, name) for name in ("all.jsonl", "part.jsonl", "policy.json"))
        for policy in ("explore", "default"):
            options = "--policy", policy, "--calls", most // 20, "--seed", 1, "--out", part
            report(f"simulate, {policy} policy, one core", most // 20, "simulate", *options, "--jobs", 1)
        options = "--policy", "explore", "--calls", most, "--seed", 1, "--out", log
        report(f"simulate, explore policy, {os.cpu_count()} cores", most, "simulate", *options)
        with log.open("rb") as source, part.open("wb") as target:
            target.writelines(islice(source, most // 10))
        report("train policy", most // 10, "train", "policy", part, "--out", out)
        report("train policy", most, "train", "policy", log, "--out", out)
    print_table(("command", "calls", "seconds", "calls a second", "peak MB"), rows)


if __name__ == "__main__":
    main()
