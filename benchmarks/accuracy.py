"""How well speech is understood: python -m benchmarks.accuracy

Every utterance takes the path of `voice-agent understand`. Figures come from the held-out part of each data
set, and `--fit` makes the calibration from the other part.
"""

import argparse
import functools
import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import track
from scipy import stats

from benchmarks import details, rambling, recorded, synthesized
from benchmarks.recorded import SNRS, Case, Part
from voice_agent.acts import Heard, Listening
from voice_agent.agent.load import load_agent
from voice_agent.call.single_turns import hear
from voice_agent.cli.reporting import print_table, progress_bar
from voice_agent.hearing.confidence import Calibration, save_calibration
from voice_agent.hearing.fitting import quality
from voice_agent.hearing.recognizer import CalibratedRecognizer, load_recognizer
from voice_agent.hearing.vad import cut_to_speech
from voice_agent.learning.confidence.training import LabelledAudio, train_confidence
from voice_agent.slots.slot import Slot
from voice_agent.understanding.language import Language

SETS: dict[str, Callable[[Part], Iterable[Case]]] = {
    "coffee": recorded.coffee,
    "yes-no": recorded.yes_no,
    "babble": recorded.babble,
    "digits": recorded.digits,
    "dictation": recorded.dictation,
    "telephone": recorded.telephone,
    "rambling": rambling.requests,
    "details": details.details,
    "values": synthesized.values,
    "names": synthesized.names,
    "commands": synthesized.commands,
    "answers": synthesized.answers,
    "typed": synthesized.typed,
}
PUBLISHED = {
    "Picovoice Rhino": (96, 97, 98, 99, 99, 99, 99),
    "Microsoft LUIS": (86, 89, 90, 91, 92, 93, 93),
    "IBM Watson": (72, 84, 89, 93, 95, 95, 96),
    "Amazon Lex": (80, 84, 85, 87, 87, 87, 88),
    "Google Dialogflow": (70, 78, 78, 80, 81, 82, 83),
}
"""By Rhino's vendor, on all 619 orders."""
EASY = {f"kitchen {snr}" for snr in SNRS[1:]} | {"phone"}
"""Nearly free of errors, so left out of all that concerns confidence."""

_agent = functools.cache(load_agent)


class Result(NamedTuple):
    case: Case
    heard: Heard
    seconds: float

    def judged(self) -> list[tuple[str, float, bool]]:
        """Each thing heard: its name, its confidence, and whether it is right."""
        heard, expect = self.heard, self.case.expect
        found = [(name, guess.value, guess.confidence) for name, guess in heard.slots.items()]
        found += [
            (k, v, heard.confidence) for k, v in (("answer", heard.answer), ("command", heard.command)) if v
        ]
        return [(name, sure, value.lower() == expect.get(name, "").lower()) for name, value, sure in found]

    @property
    def right(self) -> bool:
        """All that was said and no other value. For speech that should be rejected: nothing above 0.5."""
        if not self.case.expect:
            asked = ("answer",) if self.case.listening.yes_no else self.heard.slots
            return not any(sure > 0.5 for name, sure, _ in self.judged() if name in asked)
        judged = [right for _, _, right in self.judged()]
        return all(judged) and len(judged) == len(self.case.expect)


def run(recognizer: CalibratedRecognizer, case: Case) -> Result:
    agent, began = _agent(case.agent), time.process_time()
    heard = hear(recognizer, agent, case.audio, case.listening, date.today())
    return Result(case, heard, time.process_time() - began)


def accuracy_row(name: str, results: Sequence[Result]) -> list[str]:
    """Wilson's interval, over recordings: the same order in seven noises is not seven trials."""
    share, recordings = np.mean([r.right for r in results]), len({r.case.source for r in results})
    trials = len(results)
    if trials > recordings:
        by_source = defaultdict(list)
        for result in results:
            by_source[result.case.source].append(result.right)
        spread = np.var([np.mean(rights) for rights in by_source.values()], ddof=1) / recordings
        trials = min(trials, round(share * (1 - share) / spread)) if spread else recordings
    low, high = stats.binomtest(round(share * trials), trials).proportion_ci(method="wilson")
    cpu = statistics.median(result.seconds for result in results)
    return [name, str(len(results)), f"{share:.1%}", f"{low:.1%} to {high:.1%}", f"{cpu * 1000:.0f}"]


def confidence_row(name: str, results: Sequence[Result]) -> list[str]:
    by_source = defaultdict(list)
    for result in results:
        by_source[result.case.source] += [each[1:] for each in result.judged()]
    groups, rng = list(by_source.values()), np.random.default_rng(0)
    values = [each for group in groups for each in group]
    draws = [
        [each for n in rng.integers(len(groups), size=len(groups)) for each in groups[n]] for _ in range(200)
    ]
    low, high = np.nanquantile([quality(*zip(*draw, strict=True)) for draw in draws], [0.025, 0.975], axis=0)
    figures = zip(quality(*zip(*values, strict=True)), low, high, strict=True)
    wrong = sum(not right for _, right in values)
    return [name, str(len(values)), str(wrong), *("{:.3f} ({:.3f} to {:.3f})".format(*f) for f in figures)]


def report(results: Sequence[Result], plot: Path | None) -> None:
    groups: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        groups[result.case.group].append(result)
    rows = [accuracy_row(name, group) for name, group in groups.items()]
    if kitchen := [result for result in results if result.case.group.startswith("kitchen")]:
        rows.insert(0, accuracy_row("kitchen, mean", kitchen))
    print_table(["set", "utterances", "right", "95% interval", "median CPU ms"], rows)
    hard = [result for result in results if result.case.group not in EASY]
    orders = {result.case.source for result in kitchen}
    parts = {
        "all": hard,
        "coffee orders": [r for r in hard if r.case.source in orders],
        "digits": [
            r for r in hard if "digits" in r.case.group and not re.search("slot|dictated", r.case.group)
        ],
    }
    rows = [confidence_row(name, part) for name, part in parts.items() if not all(r.right for r in part)]
    print_table(["confidence", "values", "wrong", "calibration error", "AUROC"], rows)
    if plot and kitchen:
        draw([100 * np.mean([r.right for r in groups[f"kitchen {snr}"]]) for snr in SNRS], plot)


def draw(ours: Sequence[float], path: Path) -> None:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(7, 4), layout="constrained").subplots()
    axes.plot(SNRS, ours, "o-", color="black", linewidth=2.5, label="voice-agent (held-out orders)")
    for name, published in PUBLISHED.items():
        axes.plot(SNRS, published, ".--", label=f"{name} (published)")
    axes.set(
        xlabel="Speech over kitchen noise, dB", ylabel="Orders understood, %", xticks=SNRS, ylim=(60, 101)
    )
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", fontsize=8, ncols=2)
    axes.figure.savefig(path, dpi=110)


def scale(recognizer: CalibratedRecognizer) -> None:
    """The same 30 names, heard against lists of two sizes. Caches start cold."""
    speech = [cut_to_speech(synthesized.spoken(name)) for name in synthesized.people(30)]
    listening, rows = Listening(("person",)), []
    for size in (100, 10_000):
        values, began = tuple(synthesized.people(size)), time.process_time()
        language = Language([Slot("person", values=values)])
        language.automaton(listening)
        compiled = time.process_time()
        for audio in speech:
            recognizer.recognize(audio, language, listening, date.today())
        each = (time.process_time() - compiled) / len(speech)
        rows.append([f"{size:,}", f"{compiled - began:.2f}", f"{each * 1000:.0f}"])
    print_table(["values", "CPU s to compile", "mean CPU ms to decode"], rows)


def fit(recognizer: CalibratedRecognizer, cases: Iterable[Case], path: Path) -> None:
    recognizer.calibration = Calibration()
    turns = [
        LabelledAudio(_agent(case.agent), case.audio, case.listening, case.expect, date.today())
        for case in cases
        if case.group not in EASY
    ]
    with progress_bar() as progress:
        save_calibration(train_confidence(recognizer, turns, progress).calibration, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--recognizer", default="whisper")
    parser.add_argument("--model")
    parser.add_argument("--only", nargs="+", choices=[*SETS, "scale"], default=[*SETS, "scale"])
    parser.add_argument("--development", action="store_true", help="report on the part that is for tuning")
    parser.add_argument("--fit", type=Path, metavar="FOLDER", help="write a calibration there instead")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    given = parser.parse_args()
    recognizer = load_recognizer(given.recognizer, given.model)
    with tempfile.TemporaryDirectory() as folder:
        part = Part(given.data, not (given.development or given.fit), Path(folder))
        cases = (case for name in given.only if name in SETS for case in SETS[name](part))
        if given.fit:
            return fit(recognizer, cases, given.fit / f"{recognizer.decoder.model}.json")
        shown = track(cases, "Hearing", console=Console(stderr=True), transient=True)
        if results := [run(recognizer, case) for case in shown]:
            report(results, given.plot)
    if "scale" in given.only:
        scale(recognizer)
    return None


if __name__ == "__main__":
    main()
