"""Simulated callers who speak: `python -m benchmarks.spoken_calls fit|confirm`.

`fit` records what the real recognizer does to some voices and noises, as the simulator's error models.
`confirm` tests the shipped policies on other voices and noises.
"""

import argparse
import sys
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
from rich.console import Console
from rich.progress import track

from voice_agent.agent.load import load_agent
from voice_agent.call.parallel import Workers
from voice_agent.cli.learning import interval_text
from voice_agent.cli.reporting import print_table
from voice_agent.evaluation.statistics import mean_interval
from voice_agent.files import write_atomic
from voice_agent.simulation.batch import Setup
from voice_agent.simulation.conditions import CONDITIONS
from voice_agent.simulation.mishearing import FITTED, ErrorModels, fit
from voice_agent.simulation.sound import Sound
from voice_agent.simulation.spoken import spoken_call

TRAINING_VOICES = ("piper:en_US-john-medium", "flite:slt", "flite:rms", "espeak:en-us")
CLEAR_VOICES = ("piper:en_US-john-medium", "flite:rms")
"""The other two are often misheard on a phone line even without noise."""
TRAINING_NOISES = ("kitchen.flac", None)
"""None is pink noise."""
HELD_OUT_VOICES = ("piper:en_GB-cori-high", "flite:awb", "flite:kal16", "espeak:en-gb")
HELD_OUT_NOISES = ("coffee-shop.ogg", "city.ogg")
FEWEST_TRIALS = 10
AGENT_VOICE = "flite:slt"
"""Callers get the agent's acts and not its sound, so the quickest voice will do."""


@cache
def simulator(policy: str, setup: Setup):
    return setup.simulator(load_agent("njfun", policy=policy))


def hold(job: tuple[str, Setup, Sound, str]):
    policy, setup, sound, seed = job
    call = spoken_call(simulator(policy, setup), sound, seed, Random(seed))
    return call.episode["measures"], call.exchanges


def hold_all(policy: str, setup: Setup, voices, noises, calls: int, options) -> list:
    """Voices and noises take turns, so that each pair gets its share."""
    jobs = []
    for number in range(calls):
        noise = noises[number // len(voices) % len(noises)]
        recordings = (options.data / "noise" / noise,) if noise else ()
        sound = Sound((voices[number % len(voices)],), recordings, agent_voice=AGENT_VOICE)
        jobs.append((policy, setup, sound, f"{options.job} {number}"))
    results = Workers(options.jobs).map(hold, jobs)
    return list(track(results, policy, len(jobs), console=Console(stderr=True), transient=True))


def row(name: str, conditions: str, calls: list) -> tuple[str, ...]:
    done, turns, left = (
        np.array([m[key] for m, _ in calls]) for key in ("strong_completion", "turns", "hang_up")
    )
    completion = interval_text(mean_interval(done))
    return name, conditions, str(len(calls)), completion, f"{turns.mean():.2f}", f"{left.mean():.3f}"


def fit_models(options) -> list[tuple[str, ...]]:
    models, rows, step = {}, [], len(TRAINING_VOICES)
    for name, conditions, count in (("quiet", "good", options.calls // 2), ("noisy", "noisy", options.calls)):
        setup = Setup(CONDITIONS[conditions])
        calls = hold_all("explore", setup, TRAINING_VOICES, TRAINING_NOISES, count, options)
        values = simulator("explore", setup).population.values
        models[name] = [fit((exchanges for _, exchanges in calls[n::step]), values) for n in range(step)]
        rows.append(row("explore", name, calls))
        for errors, kind in product(models[name], ("few", "many")):
            # A voice that is understood at once is seldom asked again, and two trials are no record.
            if len(errors.trials[f"{kind} restrictive"]) < FEWEST_TRIALS:
                errors.trials[f"{kind} restrictive"] += errors.trials[kind]
        if not all(trials for errors in models[name] for trials in errors.trials.values()):
            sys.exit(f"the {name} calls lack some kind of turn, so nothing was written; raise --calls")
    models["clear"] = [models["quiet"][TRAINING_VOICES.index(voice)] for voice in CLEAR_VOICES]
    source = f"Whisper base.en on NJFun's calls, in the voices {', '.join(TRAINING_VOICES)}"
    write_atomic(FITTED, ErrorModels(source=source, models=models).model_dump_json() + "\n")
    return rows


def confirm(options) -> list[tuple[str, ...]]:
    hard, good = Setup(CONDITIONS["hard"]), Setup(CONDITIONS["good"])
    arms = [(policy, "hard", hard) for policy in ("explore", "default")]
    arms += [("default", "hard, keypad off", replace(hard, keypad=False)), ("default", "good", good)]
    return [
        row(policy, name, hold_all(policy, setup, HELD_OUT_VOICES, HELD_OUT_NOISES, options.calls, options))
        for policy, name, setup in arms
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("fit", "confirm"), nargs="?", default="confirm")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument(
        "--calls", type=int, help="For each row. The default is 160 to fit and 72 to confirm."
    )
    parser.add_argument("--jobs", type=int, help="Processes. The default is one per core.")
    options = parser.parse_args()
    options.calls = options.calls or {"fit": 160, "confirm": 72}[options.job]
    label, rows = ("line", fit_models(options)) if options.job == "fit" else ("conditions", confirm(options))
    print_table(("policy", label, "calls", "completion", "turns", "hang-ups"), rows)


if __name__ == "__main__":
    main()
