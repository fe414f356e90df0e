"""Runs Whisper: the audio once, then a growing tree of tokens against it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from voice_agent.audio.convert import Samples, count
from voice_agent.files import read_json
from voice_agent.hearing.prepare import Manifest
from voice_agent.hearing.spectrogram import spectrogram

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


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every shape, and each step has a new one.
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class Network:
    """Shared by all calls."""

    def __init__(self, folder: Path) -> None:
        self.manifest = read_json(folder / "manifest.json", Manifest)
        self.encoder = _session(folder / "encoder.onnx")
        self.decoder = _session(folder / "decoder.onnx")
        self.embeddings = np.asarray(np.load(folder / "embeddings.npy", mmap_mode="r"))
        self.parts = [f"{part}{layer}" for layer in range(self.manifest.layers) for part in "kv"]


class Branch(NamedTuple):
    """A token to add to the tree."""

    path: tuple[int, ...]
    """The nodes that lead to it."""
    token: int


class Tree:
    """The transcripts being tried for one utterance. Nodes are numbered in the order they were added."""

    def __init__(self, network: Network, audio: Samples) -> None:
        self._network = network
        self.size = 0
        self._cache = np.empty((len(network.parts), 1, 64, network.embeddings.shape[1]), np.float32)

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

    def open(self, tokens: Sequence[int]) -> tuple[Branch, NDArray[np.float32]]:
        """Adds the tokens that come before every transcript. Gives the last, and what `grow` would for it."""
        branches = [Branch(tuple(range(n)), token) for n, token in enumerate(tokens)]
        return branches[-1], self._run(branches, DAMPING * self._bias, skip=len(tokens) - 1)[0]

    def grow(self, branches: Sequence[Branch]) -> NDArray[np.float32]:
        """Adds the tokens in one pass, and gives for each the log probability of every next token."""
        return self._run(branches, self._later_damping * self._bias, skip=0)

    def _run(self, branches: Sequence[Branch], bias: NDArray[np.float32], skip: int) -> NDArray[np.float32]:
        old, self.size = self.size, self.size + len(branches)
        sees = np.full((len(branches), self.size), _UNSEEN, np.float32)
        for row, branch in enumerate(branches):
            sees[row, [*branch.path, old + row]] = 0
        given = {
            "embeddings": self._network.embeddings[None, [b.token for b in branches]].astype(np.float32),
            "positions": np.array([len(branch.path) for branch in branches], np.int64),
            "wanted": np.arange(skip, len(branches)),
            "tree_bias": sees[None, None],
            "audio_bias": np.tile(bias, (1, 1, len(branches), 1)),
        }
        past = {f"past_{part}": self._cache[n, :, :old] for n, part in enumerate(self._network.parts)}
        following, fresh = self._network.decoder.run(None, self._audio | past | given)
        if self.size > self._cache.shape[2]:
            self._cache = np.pad(self._cache, [(0, 0), (0, 0), (0, self.size), (0, 0)])
        self._cache[:, 0, old : self.size] = fresh
        return np.asarray(following[0])
