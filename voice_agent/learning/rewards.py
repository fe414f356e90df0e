"""What a policy is trained for: a measure, a weighted sum of measures, or PARADISE."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from voice_agent.errors import InputError
from voice_agent.files import Row, read_table
from voice_agent.learning.episodes import Warn
from voice_agent.learning.log import Floats, Log
from voice_agent.learning.paradise import fit_performance, with_kappa

DEFAULTS = ("outcome", "completion", "strong_completion", "completed")
SUCCESSES = (*DEFAULTS, "weak_completion", "asr", "kappa", "feedback", "verdict", "user_satisfaction")
"""Measures that rise when the caller gets what they wanted."""
PAPER_NAMES = {
    "strongcomp": "strong_completion",
    "weakcomp": "weak_completion",
    "usersat": "user_satisfaction",
}
ID_COLUMNS = ("id", "call_id", "call")
LARGEST = 1e15

_TERM = re.compile(r"\s*([-+]?)\s*(?:((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*\*?\s*)?([^\W\d]\w*)?\s*")
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


@dataclass(frozen=True)
class Reward:
    name: str
    weights: dict[str, float]
    constant: float = 0.0

    @property
    def formula(self) -> str:
        """In the form that `reward_named` reads."""
        terms = [f"{weight:+.6g}*{name}".replace("+1*", "+") for name, weight in self.weights.items()]
        return " ".join([*terms, *[f"{self.constant:+.6g}"] * bool(self.constant)]).removeprefix("+")

    @property
    def seeks_success(self) -> bool:
        return any(self.weights.get(name, 0) > 0 for name in SUCCESSES)

    def of(self, log: Log) -> Floats:
        """NaN for a call that lacks one of the measures."""
        terms = (weight * log.measures[name] for name, weight in self.weights.items())
        return sum(terms, np.full(len(log), self.constant))


def with_derived(log: Log) -> Log:
    """Adds kappa and `verdict`, which is the spoken feedback, or -1 for a hang-up, or else 0."""
    log = with_kappa(log)
    if "feedback" not in log.measures or "hang_up" not in log.measures or "verdict" in log.measures:
        return log
    feedback = log.measures["feedback"]
    verdict = np.where(np.isnan(feedback), 0 - log.measures["hang_up"], feedback)
    return replace(log, measures=log.measures | {"verdict": verdict})


def reward_named(text: str | None, log: Log) -> Reward:
    known = f"the calls have {', '.join(log.measures) or 'no measures'}"
    text = text or next((name for name in DEFAULTS if name in log.measures), None)
    if text is None:
        raise InputError(
            f"{log.source}: no call has strong_completion; name a measure with --reward ({known})"
        )
    if text in log.measures:
        return Reward(text, {text: 1.0})
    if text.casefold() == "paradise":
        performance = fit_performance(log)
        return Reward("paradise", performance.weights, performance.constant)
    weights: dict[str, float] = {}
    for term in _TERM.finditer(text):
        sign, number, name = term.groups()
        if term.start() == len(text):
            break
        if not (number or name) or (term.start() and not sign):
            raise InputError(f'--reward: cannot read "{text}"; write a sum such as "completed - 0.02*turns"')
        if name and name not in log.measures:
            name = PAPER_NAMES.get(name.casefold(), name.casefold())
            if name not in log.measures:
                raise InputError(f'{log.source}: no call has the measure "{name}"; {known}')
        weights[name or ""] = weights.get(name or "", 0) + float(sign + (number or "1"))
    constant = weights.pop("", 0.0)
    if not weights:
        raise InputError(f'--reward: "{text}" names no measure; {known}')
    return Reward(text, weights, constant)


def rewarded(log: Log, reward: Reward, warn: Warn) -> tuple[Log, Floats]:
    """The calls that have the reward, and its values."""
    values = reward.of(log)
    has = ~np.isnan(values)
    if not has.any():
        raise InputError(f"{log.source}: no call has all that the reward {reward.name} needs")
    if np.abs(values[has]).max() > LARGEST:
        raise InputError(f"{log.source}: the reward {reward.name} goes past the limit of {LARGEST:g}")
    if not has.all():
        warn(
            f"{len(log) - has.sum():,} of {len(log):,} calls lack the reward {reward.name}, and were left out"
        )
    return log.take(has), values[has]


def with_outcomes(log: Log, path: Path, warn: Warn) -> Log:
    """Adds each column of numbers, or of yes and no, as a measure of the calls that the table names."""
    key, rows = _read_outcomes(path)
    places = {id: place for place, id in enumerate(log.ids) if id}
    columns: dict[str, Floats] = {}
    for name in rows[0].cells if rows else ():
        filled = [(row, _number(row.cells[name])) for row in rows if row.cells[name]]
        if name == key or (
            name != "outcome" and 2 * sum(value is None for _, value in filled) >= len(filled)
        ):
            continue
        column = columns[name] = np.full(len(log), np.nan)
        for (line, cells), value in filled:
            if value is None:
                raise InputError(f'{path}, line {line}: {name}: "{cells[name]}" is not a number, yes or no')
            if (place := places.get(cells[key])) is not None:
                if not np.isnan(column[place]) and column[place] != value:
                    raise InputError(f"{path}, line {line}: call {cells[key]} already has another {name}")
                column[place] = value
    unknown = sum(row.cells[key] not in places for row in rows)
    if unknown == len(rows):
        raise InputError(f"{path}: none of its ids is a call in {log.source}")
    if not columns:
        raise InputError(f"{path}: has no column of numbers beside {key}; add one named outcome")
    if unknown:
        warn(f"{path}: {unknown:,} of its {len(rows):,} ids are not among these calls")
    merged = {
        name: np.where(np.isnan(new), log.measures.get(name, new), new) for name, new in columns.items()
    }
    return replace(log, measures=log.measures | merged)


def _read_outcomes(path: Path) -> tuple[str, list[Row]]:
    for key in ID_COLUMNS[1:]:
        with suppress(InputError):
            return key, read_table(path, [key])
    return ID_COLUMNS[0], read_table(path, ID_COLUMNS[:1])


def _number(cell: str) -> float | None:
    if re.fullmatch(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d\d?)?", cell) and not re.fullmatch(
        r"-?[1-9]\d*,\d{3}", cell
    ):
        return float(cell.replace(",", "."))
    return _WORDS.get(cell.casefold())  # "1,250" could be either of two numbers, so it is neither.
