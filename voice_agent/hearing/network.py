"""Runs Whisper: the audio once, then a growing tree of tokens against it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voice_agent.abandoning import stop_if_unwanted
from voice_agent.audio.convert import Samples, count
from voice_agent.files import read_json
from voice_agent.hearing.pace import Pace
from voice_agent.hearing.prepare import Manifest
from voice_agent.hearing.spectrogram import spectrogram
from voice_agent.models import open_network

POSITIONS = 1500
"""Frames in the 30 s window that Whisper was trained on."""
PEAK = 0.5
PADDING = count(0.3)
"""Silence that is encoded in full after the speech."""
SPARSE = 32
"""Frames that stand for the rest of the window. Without them Whisper does not know when to stop."""
DAMPING = 0.5
"""A sparse frame draws attention for all the frames that it stands for. In full, so much silence makes
Whisper overlook faint words, so the logarithm of their number is scaled by this."""
SHORT, LONG = count(2.5), count(3.5)
"""After short speech Whisper tends to say it all again, so once it has begun the damping is lifted."""
_UNSEEN = -1e4
_SPARE_NODES = 32


class Network:
    """Shared by all calls."""

    def __init__(self, folder: Path) -> None:
        self.manifest = read_json(folder / "manifest.json", Manifest)
        self.encoder = open_network(folder / "encoder.onnx")
        self.decoder = open_network(folder / "decoder.onnx")
        self.embeddings = np.asarray(np.load(folder / "embeddings.npy", mmap_mode="r"))
        self.parts = [f"{part}{layer}" for layer in range(self.manifest.layers) for part in "kv"]


class Branch(NamedTuple):
    """A token to add to the tree."""

    path: tuple[int, ...]
    """The nodes that lead to it."""
    token: int


class Opening(NamedTuple):
    root: Branch
    chances: NDArray[np.float32]
    """The log probability of each token as the first of the transcript."""
    no_speech: float
    """The probability that nobody speaks."""


class Tree:
    """The transcripts being tried for one utterance. Nodes are numbered in the order they were added."""

    def __init__(self, network: Network, audio: Samples, pace: Pace) -> None:
        self._network = network
        self.size = 0
        self.pace = pace
        self._cache = np.empty((len(network.parts), 1, 0, network.embeddings.shape[1]), np.float32)
        self._places: dict[int, int] = {}
        """Where in the cache each node is."""

        level = np.pad(audio * (PEAK / np.abs(audio).max()), (0, PADDING))
        picture = spectrogram(level, network.manifest.bands)
        dense = picture.shape[1] // 2 - 2  # The last frames see the convolutions' own padding.
        sparse = np.geomspace(dense, POSITIONS - 1, SPARSE).astype(np.int64)
        positions = np.concatenate([np.arange(dense), sparse])
        self._bias = np.pad(np.log(np.gradient(sparse)), (dense, 0)).astype(np.float32)
        self._later_damping = float(np.interp(len(audio), [SHORT, LONG], [1, DAMPING]))
        given = {
            "spectrogram": picture[None],
            "frames": np.minimum(positions, dense - 1),
            "positions": positions,
            "audio_bias": np.tile(DAMPING * self._bias, (1, 1, len(positions), 1)),
        }
        names = [f"audio_{part}" for part in network.parts]
        self._audio = dict(zip(names, network.encoder.run(names, given), strict=True))

    def open(self, before: Sequence[int]) -> Opening:
        """Adds the tokens that come before every transcript, with `before` as text that was heard earlier."""
        manifest = self._network.manifest
        context = [manifest.context, *before] if before else []
        branches = [Branch(tuple(range(n)), token) for n, token in enumerate(context + manifest.opening)]
        rows, gazes = self._run(branches, DAMPING * self._bias, range(len(context), len(branches)))
        self.pace.begin(gazes)
        no_speech = manifest.opening[-1] - 1  # In every Whisper, it comes just before "no timestamps".
        return Opening(branches[-1], rows[-1], float(np.exp(rows[0, no_speech])))

    def grow(self, branches: Sequence[Branch], wanted: Sequence[int] | None = None) -> NDArray[np.float32]:
        """Adds the tokens in one pass. A row of log probabilities follows each, or those `wanted`."""
        wanted = range(len(branches)) if wanted is None else wanted
        rows, gazes = self._run(branches, self._later_damping * self._bias, wanted)
        following = dict(zip(wanted, rows, strict=True))
        for place, branch in enumerate(branches):
            self.pace.follow(branch.path[-1], gazes[place], following.get(place))
        return rows

    def _run(
        self, branches: Sequence[Branch], bias: NDArray[np.float32], wanted: Sequence[int]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        stop_if_unwanted()
        if len(self._places) + len(branches) > self._cache.shape[2]:
            self._make_room(branches)
        old = len(self._places)
        self._places |= {self.size + row: old + row for row in range(len(branches))}
        self.size += len(branches)
        sees = np.full((len(branches), len(self._places)), _UNSEEN, np.float32)
        for row, branch in enumerate(branches):
            sees[row, [*map(self._places.__getitem__, branch.path), old + row]] = 0
        given = {
            "embeddings": self._network.embeddings[None, [b.token for b in branches]].astype(np.float32),
            "positions": np.array([len(branch.path) for branch in branches], np.int64),
            "wanted": np.array(wanted, np.int64),
            "tree_bias": sees[None, None],
            "audio_bias": np.tile(bias, (1, 1, len(branches), 1)),
        }
        past = {f"past_{part}": self._cache[n, :, :old] for n, part in enumerate(self._network.parts)}
        following, fresh, gaze = self._network.decoder.run(None, self._audio | past | given)
        self._cache[:, 0, old : len(self._places)] = fresh
        return following[0], gaze[0, 0]

    def _make_room(self, branches: Sequence[Branch]) -> None:
        """Forgets the nodes that lead to none of `branches`, since every step reads the whole cache."""
        alive = sorted(self._places.keys() & set[int]().union(*(branch.path for branch in branches)))
        parts, _, _, width = self._cache.shape
        cache = np.empty((parts, 1, len(alive) + len(branches) + _SPARE_NODES, width), np.float32)
        cache[:, :, : len(alive)] = self._cache[:, :, [self._places[node] for node in alive]]
        self._cache, self._places = cache, {node: place for place, node in enumerate(alive)}
