"""Runs one `voice-agent` command, and measures it."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    first_line: float
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of its largest process."""
    lines: int


def run(
    *arguments: object, folder: Path | None = None, typed: str = "", exits: tuple[int, ...] = (0,)
) -> Run:
    # By way of a small process, because a child's peak memory starts at its parent's.
    command = [sys.executable, __file__, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True)
    if done.returncode not in exits or "Traceback" in done.stderr:
        raise RuntimeError(f"voice-agent {' '.join(command[2:])[:200]}: {done.stderr}")
    return Run(*json.loads(done.stdout))


if __name__ == "__main__":
    began = time.perf_counter()
    program = Path(sys.executable).with_name("voice-agent")
    with subprocess.Popen([program, *sys.argv[1:]], stdout=subprocess.PIPE) as child:
        lines, first_line = int(bool(child.stdout.readline())), time.perf_counter() - began
        lines += sum(1 for _ in child.stdout)
    seconds, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    print(json.dumps(Run(first_line, seconds, cpu_seconds, megabytes, lines)))
    sys.exit(child.returncode)
