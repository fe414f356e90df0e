"""Turns a stream of logged calls into columns."""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voice_agent.errors import InputError
from voice_agent.evaluation.log import Decision, Floats, Labels, Log
from voice_agent.simulation.episodes import Episode

MAX_MEASURES = 60


def gather(episodes: Iterable[Episode], source: str) -> Log:
    gatherer = Gatherer(source)
    gatherer.add(episodes)
    return gatherer.log()


class Gatherer:
    def __init__(self, source: str) -> None:
        self._source = source
        self._decisions, self._labels = _numbering(), _numbering()
        self._decision, self._length, self._label = (array("i") for _ in range(3))
        self._probability = array("f")
        self._ids: list[str] = []
        self._wanted: Counter[tuple[str, str]] = Counter()
        """How often the tasks called for each value of each slot."""
        self._agreement = array("d")
        """Each call's share of right values, or NaN if its task is not known."""
        self._tables: dict[tuple[str, ...], tuple[array[int], array[float]]] = defaultdict(
            lambda: (array("i"), array("d"))
        )
        """Calls with the same set of measures are kept as the rows of one table."""

    def add(self, episodes: Iterable[Episode]) -> None:
        decisions, labels, ids = self._decisions, self._labels, self._ids
        for call in episodes:
            steps, measures, get = call["steps"], call["measures"], call.get
            self._decision.fromlist([decisions[s["state"], s["action"], s.get("options", ())] for s in steps])
            self._probability.fromlist([s["probability"] for s in steps])
            self._length.append(len(steps))
            arm = get("agent", ""), get("space", ""), get("policy", ""), get("explore", 0)
            self._label.append(labels[*arm, get("task", ""), get("caller", "")])
            if None in measures.values():
                measures = {name: value for name, value in measures.items() if value is not None}
            goal = call.get("goal", {}).items()
            self._wanted.update(goal)
            self._agreement.append(len(goal & call.get("query", {}).items()) / len(goal) if goal else np.nan)
            rows, cells = self._tables[tuple(measures)]
            rows.append(len(ids))
            cells.fromlist(list(measures.values()))  # type: ignore[arg-type]
            ids.append(str(get("id", "")))

    def log(self) -> Log:
        """Adds the measures `kappa` and `verdict`: the spoken feedback, or -1 for a hang-up, or else 0."""
        if not self._ids:
            raise InputError(f"{self._source}: there are no logged calls")
        names = dict.fromkeys(name for layout in self._tables for name in layout)
        if len(names) > MAX_MEASURES:
            raise InputError(f"{self._source}: more than {MAX_MEASURES} different measures")
        measures = {name: np.full(len(self._ids), np.nan) for name in names}
        for layout, (rows, cells) in self._tables.items():
            for name, column in zip(layout, np.asarray(cells).reshape(len(rows), len(layout)).T, strict=True):
                measures[name][np.asarray(rows)] = column
        log = Log(
            source=self._source,
            decisions=[Decision(*key) for key in self._decisions],
            decision=np.array(self._decision),
            probability=np.minimum(self._probability, 1),
            call=np.repeat(np.arange(len(self._ids), dtype=np.int32), self._length),
            measures=measures,
            labels=[_labels(*key) for key in self._labels],
            label=np.array(self._label),
            ids=np.array(self._ids, dtype=object),
            fingerprints=np.empty(0, np.uint32),
        )
        derived = {"kappa": self._kappa()} if self._wanted else {}
        if "feedback" in measures and "hang_up" in measures:
            feedback = measures["feedback"]
            derived["verdict"] = np.where(np.isnan(feedback), 0 - measures["hang_up"], feedback)
        return replace(log, measures=measures | derived | measures, fingerprints=_fingerprints(log))

    def _kappa(self) -> Floats:
        """Agreement corrected for chance, which PARADISE takes from the confusion matrix's column totals."""
        chance = sum(count**2 for count in self._wanted.values()) / self._wanted.total() ** 2
        return np.asarray((np.array(self._agreement) - chance) / (1 - chance or 1))


def _labels(agent: str, space: str, policy: str, explore: float, task: object, caller: object) -> Labels:
    arm = f"{policy}, explore {explore:g}".removeprefix(", ") if explore else policy
    return Labels(agent, space, policy, arm, str(task), str(caller))


def _numbering() -> defaultdict[Any, int]:
    """Gives each new key the next number."""
    numbers: defaultdict[Any, int] = defaultdict()
    numbers.default_factory = numbers.__len__
    return numbers


def _fingerprints(log: Log) -> NDArray[np.uint32]:
    def checksums(texts: Iterable[str]) -> NDArray[np.uint32]:
        return np.fromiter((zlib.crc32(text.encode(errors="replace")) for text in texts), np.uint32)

    named = log.ids != ""
    if named.all():
        return checksums(log.ids)
    content = log.per_call(
        checksums(f"{d.state} {d.action}" for d in log.decisions).astype(float)[log.decision]
    )
    prints = content.astype(np.uint64)
    for name, salt in zip(log.measures, checksums(log.measures), strict=True):
        bits = np.nan_to_num(log.measures[name]).astype(np.float32).view(np.uint32)
        prints += (bits.astype(np.uint64) * salt) >> 16
    return np.where(named, checksums(log.ids), prints.astype(np.uint32))
