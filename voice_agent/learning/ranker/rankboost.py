"""RankBoost (Freund et al., 1998) on thresholded counts, one weight a round."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from voice_agent.evaluation.log import Floats

Indices: TypeAlias = NDArray[np.intp]

ROUNDS = 400
STEP = 0.6
"""The share of the best step that is taken. Shorter steps overfit noisy ratings less."""
SMOOTHING = 0.06
"""The share of the loss that is added for and against each indicator, so that a rare one gets a small step.

It fades as the loss falls: noisy ratings keep the loss high and stay smoothed, consistent ones earn detail.
"""
LEAST_GAIN = 1.5e-4
"""Training stops when the best step would take less than this share off the loss."""
LEAST_LOSS = 0.05
"""At this mean loss the pairs are in order, and more rounds would only blow the weights up."""


class BoostingRound(NamedTuple):
    column: int
    at_least: int
    weight: float


def count_matrix(rows: Sequence[Mapping[str, int]], least_rows: int = 3) -> tuple[csr_array, list[str]]:
    """Candidates by features, and the features' names. Those in fewer than `least_rows` rows are left out."""
    columns: dict[str, int] = {}
    indices = [columns.setdefault(name, len(columns)) for row in rows for name in row]
    counts = np.array([count for row in rows for count in row.values()], dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_array((counts, indices, starts), shape=(len(rows), len(columns)))
    matrix.eliminate_zeros()
    kept = np.flatnonzero(np.bincount(matrix.indices, minlength=len(columns)) >= least_rows)
    names = list(columns)
    return matrix[:, kept].sorted_indices(), [names[column] for column in kept]


def _ranges(starts: Indices, lengths: Indices) -> Indices:
    """The ranges from each start, one after another."""
    offsets = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    offsets += np.arange(len(offsets))
    return offsets


def _indicators(counts: csr_array) -> tuple[csr_array, Indices]:
    """`count >= 1`, `count >= 2`, ... as columns of their own, and where each feature's first one is."""
    most = np.zeros(counts.shape[1], dtype=counts.dtype)
    np.maximum.at(most, counts.indices, counts.data)
    first = np.cumsum([0, *most])
    columns = _ranges(first[counts.indices], counts.data).astype(np.int32)
    starts = np.append(0, np.cumsum(counts.data))[counts.indptr].astype(np.int32)
    return csr_array(
        (np.ones(len(columns), np.int8), columns, starts), shape=(counts.shape[0], first[-1])
    ), first


def boost(counts: csr_array, pairs: Indices, scores: Floats | None = None) -> list[BoostingRound]:
    """Rules that put row `pairs[i, 0]` above row `pairs[i, 1]`, to be added to a ranker that gave `scores`.

    The sum over pairs of exp(F(worse) - F(better)) bounds the number of misordered pairs. Each round
    moves the one weight that lowers it most. Only the pairs that this indicator tells apart change
    their part of the sum, so the totals for and against each indicator are updated from those alone.
    """
    indicators, first = _indicators(counts)
    size = indicators.shape[1]
    if not size:
        return []
    codes, repeats = np.unique(pairs[:, 0] * counts.shape[0] + pairs[:, 1], return_counts=True)
    better, worse = np.divmod(codes, counts.shape[0])
    apart = indicators[better] - indicators[worse]
    by_indicator = apart.tocsc()
    # Column j counts the pairs for indicator j, and column size + j those against it.
    sided = apart.indices + np.where(apart.data < 0, np.int32(size), np.int32(0))
    sides = csr_array((np.abs(apart.data), sided, apart.indptr), shape=(len(codes), 2 * size))
    losses = repeats.astype(float)
    if scores is not None:
        losses *= np.exp(np.clip(scores[worse] - scores[better], -3, 3))
    totals = losses @ sides
    weights = np.zeros(size)
    for _ in range(ROUNDS):
        loss = losses.sum()
        smoothing = SMOOTHING * loss * min(1, loss / len(pairs)) ** 3
        roots = np.sqrt(np.abs(totals) + smoothing).reshape(2, size)
        gains = (roots[0] - roots[1]) ** 2
        best = gains.argmax()
        if gains[best] < LEAST_GAIN * loss or loss < LEAST_LOSS * len(pairs):
            break
        step = STEP * np.log(roots[0, best] / roots[1, best])
        weights[best] += step
        span = slice(*by_indicator.indptr[best : best + 2])
        moved = by_indicator.indices[span]
        change = losses[moved] * np.expm1(-step * by_indicator.data[span])
        losses[moved] += change
        totals += change @ sides[moved]
    used = np.flatnonzero(weights)
    columns = np.searchsorted(first, used, side="right") - 1
    return [
        BoostingRound(int(c), int(j - first[c]) + 1, float(weights[j]))
        for c, j in zip(columns, used, strict=True)
    ]
