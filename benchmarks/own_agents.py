"""The tutorial's two agents, made by its own commands, and called by simulated speakers over a phone line."""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scipy.stats import binomtest

TUTORIAL = Path(__file__).parent.parent / "docs" / "tutorial.md"
DEPARTMENTS = ["Sales", "Finance", "Legal", "Research", "Support"]


def tutorial_steps():
    return re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(), re.DOTALL)


def shell(commands, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    run = ["bash", "-euo", "pipefail", "-c", commands]
    return subprocess.run(
        run, cwd=folder, env=os.environ | {"PATH": path}, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def write_staff(path, size, seed):
    from faker import Faker

    people, rng, names = Faker("en_US"), random.Random(seed), {}
    people.seed_instance(seed)
    while len(names) < size:
        names[f"{people.first_name()} {people.last_name()}"] = rng.choice(DEPARTMENTS)
    with path.open("w", newline="") as file:
        rows = [(name, department, 1000 + n) for n, (name, department) in enumerate(names.items())]
        csv.writer(file).writerows([("Name", "Department", "Extension"), *rows])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=40)
    parser.add_argument("--data", help="Not used.")
    parser.add_argument("--seed", type=int, default=2027)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, seconds = Path(scratch), []
        for step in tutorial_steps():
            began = time.perf_counter()
            if step.startswith("cat > staff.csv"):
                write_staff(folder / "staff.csv", 5000, arguments.seed)
            else:
                shell(step, folder)
            if step.startswith("voice-agent new"):
                seconds.append(time.perf_counter() - began)
        print("| agent | `new` and a typed call | completed | 95% interval | turns |\n|---|---|---|---|---|")
        for agent, made_in in zip(("clinic", "directory"), seconds, strict=True):
            options = f"--calls {arguments.calls} --seed {arguments.seed} --snr inf --out calls.jsonl"
            shell(f"voice-agent simulate --agent {agent} --audio {options}", folder)
            lines = (folder / "calls.jsonl").read_text().splitlines()
            calls = [json.loads(line)["measures"] for line in lines]
            done = int(sum(call["strong_completion"] for call in calls))
            low, high = binomtest(done, len(calls)).proportion_ci(method="wilson")
            turns = sum(call["turns"] for call in calls) / len(calls)
            completed = f"{done} of {len(calls)} | {low:.0%} to {high:.0%}"
            print(f"| {agent} | {made_in:.0f} s | {completed} | {turns:.1f} |")


if __name__ == "__main__":
    main()
