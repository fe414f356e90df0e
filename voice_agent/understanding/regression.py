"""Softmax regression on a vector and a bag of named features, fitted on first use and kept in the cache."""

import hashlib
import io
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from voice_agent.errors import InputError
from voice_agent.files import write_atomic
from voice_agent.understanding import bert
from voice_agent.understanding.encoder import Vectors

BUCKETS = 1 << 16
"""Named features are hashed into this many weights."""
MOST_STEPS = 80


class Predictors(NamedTuple):
    vector: Vectors
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Regression:
    labels: tuple[str, ...]
    weights: Vectors
    """A column for each label, and a row for each bucket and then each dimension of the vector."""

    def chances(self, features: Predictors) -> dict[str, float]:
        scores = self.weights[_buckets(features)].sum(axis=0) + features.vector @ self.weights[BUCKETS:]
        return dict(zip(self.labels, _softmax(scores).tolist(), strict=True))


def _buckets(features: Predictors) -> list[int]:
    """The empty name is in every bag, and so holds the intercept."""
    return sorted({zlib.crc32(name.encode(errors="replace")) % BUCKETS for name in ("", *features.names)})


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def fit(rows: Sequence[Predictors], labels: Sequence[str], penalty: float, named: float = 1.0) -> Regression:
    """`penalty` is on the squared weights, against the summed loss. A named feature has the size `named`."""
    from scipy import optimize, sparse

    classes, wanted = np.unique(labels, return_inverse=True)
    truth = np.eye(len(classes), dtype=np.float32)[wanted]
    vectors = np.array([row.vector for row in rows], np.float32)
    centre = vectors.mean(axis=0)
    vectors -= centre
    bags = [_buckets(row) for row in rows]
    used, columns = np.unique(np.concatenate(bags), return_inverse=True)
    sizes = np.full(len(columns), named, np.float32)
    bagged = sparse.csr_array((sizes, columns, np.cumsum([0, *map(len, bags)])))

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = flat.reshape(-1, len(classes)).astype(np.float32)
        chances = _softmax(bagged @ weights[: len(used)] + vectors @ weights[len(used) :])
        errors = chances - truth
        slope = np.vstack([bagged.T @ errors, (errors.T @ vectors).T]).ravel() + penalty * flat
        surprise = -np.log((chances * truth).sum(axis=1) + 1e-30).sum(dtype=np.float64)
        return float(surprise + penalty * (flat @ flat) / 2), slope

    start = np.zeros((len(used) + len(centre)) * len(classes))
    best = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": MOST_STEPS, "maxcor": 5}
    )
    found = best.x.reshape(-1, len(classes))
    weights = np.zeros((BUCKETS + len(centre), len(classes)), np.float32)
    weights[used], weights[BUCKETS:] = named * found[: len(used)], found[len(used) :]
    weights[_buckets(Predictors(centre))] -= centre @ weights[BUCKETS:]
    return Regression(tuple(classes.tolist()), weights)


def cached(name: str, sources: Iterable[Path], make: Callable[[], Regression]) -> Regression:
    """Calls `make` again when the encoder or one of `sources` changes: the examples or the features."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in (*sources, Path(__file__))))
    path = bert.folder() / f"{name}-{digest.hexdigest()[:16]}.npz"
    # A cache that is missing, damaged or read-only costs time and nothing else.
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as stored:
        return Regression(tuple(stored["labels"].tolist()), stored["weights"])
    model, content = make(), io.BytesIO()
    np.savez(content, labels=model.labels, weights=model.weights)
    with suppress(InputError):
        write_atomic(path, content.getvalue())
    return model
