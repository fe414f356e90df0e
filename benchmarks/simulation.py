"""Simulated callers who type, in the agent's own words and in real people's."""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from voice_agent.agent.load import load_agent
from voice_agent.simulation.batch import Setup, logged, simulate
from voice_agent.simulation.conditions import CONDITIONS

AGENTS = ("dental", "takeaway", "town-hall", "travel")
FAST_CALLS = 3_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--calls", type=int, default=200, help="Of those who type, for each cell.")
    arguments = parser.parse_args()
    data, calls = arguments.data, arguments.calls
    print(
        "| agent | meanings alone | the agent's words | real people's words | calls a CPU second, meanings |"
    )
    print("|---|---|---|---|---|")
    meanings = Setup(CONDITIONS["typed"])
    typed = replace(meanings, typed=True)
    for agent in map(load_agent, AGENTS):
        began = time.process_time()
        tallies = [logged(simulate(agent, meanings, FAST_CALLS, 1))[1]]
        speed = FAST_CALLS / (time.process_time() - began)
        tallies += [logged(simulate(agent, s, calls, 1))[1] for s in (typed, replace(typed, sentences=data))]
        cells = (
            f"{t['strong_completion'] / t['calls']:.0%}, {t['turns'] / t['calls']:.1f} turns |"
            for t in tallies
        )
        print(f"| {agent.name} |", *cells, f"{round(speed, -2):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
