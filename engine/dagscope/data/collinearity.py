"""Finding columns that are weighted sums of others, exactly or up to their rounding.

A cheap look at the correlations of some rows names suspects, and clears almost every table. Each
suspect is then fitted on all the rows that it shares with its few likeliest terms.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dagscope.arrays import Floats

EXACT = 1e-10
"""The share of a column's variance left unexplained that counts as none at all."""
ROUNDED = 1e-3
"""The largest such share that is put down to rounding, if the digits given can explain it."""
_SPARE_ROWS = 5
"""Rows beyond the number of terms, without which a perfect fit proves nothing."""
_GREEDY_TERMS = 8
_SINGLE = 1e-7  # What single precision can tell from nothing.
_BLOCK = 256
_MOST_ROWS = 20_000


class Dependence(NamedTuple):
    column: int
    on: tuple[int, ...]


def dependences_in_matrix(covariance: Floats, rows: int) -> Iterator[Dependence]:
    """Yield columns to drop, so that none of the rest is a weighted sum of the others."""
    scale = np.sqrt(covariance.diagonal())
    correlation = covariance / np.outer(scale, scale)
    gone: set[int] = set()
    for group in _tight_groups(correlation, 1e-6):
        if gone.isdisjoint(group) and len(group) + _SPARE_ROWS <= rows:
            weights = np.abs(np.linalg.eigh(correlation[np.ix_(group, group)])[1][:, 0])
            found = _heaviest(group, weights)
            gone.add(found.column)
            yield found


def dependences_in_rows(columns: list[Floats]) -> Iterator[Dependence]:
    """Yield columns to drop, likewise. NaN marks a missing value; no column may be constant."""
    live = list(range(len(columns)))
    while len(live) > 1:
        gone: set[int] = set()
        again = False
        for places in _suspects([columns[i] for i in live]):
            group = [live[i] for i in places]
            if not gone.isdisjoint(group):
                again = True
            elif found := _confirmed(columns, group):
                gone.add(found.column)
                yield found
        if not (gone and again):
            return
        live = [i for i in live if i not in gone]


def _suspects(columns: list[Floats]) -> Iterator[list[int]]:
    rows, width = len(columns[0]), len(columns)
    sample = _sample(columns, width + 150)
    if rows >= width + _SPARE_ROWS and not np.isnan(sample).any():
        correlation = _correlation(sample)
        if _is_clear(correlation):
            return
    sample = _sample(columns, max(_MOST_ROWS, 2 * width))
    complete = ~np.isnan(sample).any(axis=0)
    if complete.sum() >= width + _SPARE_ROWS:
        correlation = _correlation(sample[:, complete])
        yield from _tight_groups(correlation, 2 * ROUNDED)
        if complete.all() or correlation.diagonal().all():
            return
    yield from _greedy_groups(sample)


def _sample(columns: list[Floats], rows: int) -> Floats:
    stride = max(1, len(columns[0]) // rows)
    return np.array([column[::stride][: rows if stride > 1 else None] for column in columns])


def _standardised(sample: Floats) -> Floats:
    """Rows of mean 0 and length 1, or all zeros where constant."""
    centred = sample - sample[:, :1]  # Exact for a constant, which the mean is not.
    centred -= centred.mean(axis=1, keepdims=True)
    centred /= np.abs(centred).max(axis=1, keepdims=True).clip(1e-300)
    centred /= np.sqrt(np.einsum("ij,ij->i", centred, centred)).clip(1e-300)[:, None]
    return centred


def _correlation(sample: Floats) -> Floats:
    standard = _standardised(sample)
    return standard @ standard.T


def _is_clear(correlation: Floats) -> bool:
    try:
        return bool(np.linalg.cholesky(correlation).diagonal().min() ** 2 > 10 * ROUNDED)
    except np.linalg.LinAlgError:
        return False


def _tight_groups(correlation: Floats, tolerance: float) -> Iterator[list[int]]:
    """Yield each column that earlier ones all but determine, last in a list with those."""
    width = len(correlation)
    inverse = np.zeros((width, width))  # Of the Cholesky factor of the columns in `basis`.
    basis: list[int] = []
    for column in np.flatnonzero(correlation.diagonal() > 0.5).tolist():
        size = len(basis)
        projection = inverse[:size, :size] @ correlation[column, basis]
        weights = projection @ inverse[:size, :size]
        left = 1 - projection @ projection
        if left < tolerance:
            noise = max(1e-5, np.sqrt(abs(left)))
            yield [*(basis[i] for i in np.flatnonzero(np.abs(weights) > noise)), column]
        if left > EXACT * 100:
            inverse[size, : size + 1] = np.append(-weights, 1) / np.sqrt(left)
            basis.append(column)


def _greedy_groups(sample: Floats) -> Iterator[list[int]]:
    """With gaps, or more columns than rows: fit each column by its likeliest few terms."""
    present = ~np.isnan(sample)
    means = np.where(present, sample, 0).sum(axis=1) / present.sum(axis=1).clip(1)
    standard = _standardised(np.where(present, sample, means[:, None]))
    correlation = _pairwise_correlation(standard, present.astype(float))
    for column in range(len(sample)):
        left, variance = correlation[column].astype(float), np.ones(len(sample))
        group, factors = [column], np.empty((0, len(sample)))
        while len(group) <= min(_GREEDY_TERMS, len(sample) - 1) and left[column] > _SINGLE:
            gain = left**2 / variance.clip(0.01)
            gain[group] = -1
            term = int(gain.argmax())
            factor = correlation[term] - factors[:, term] @ factors
            factor /= np.sqrt(max(variance[term], 0.01))
            left -= factor[column] * factor
            variance -= factor**2
            group, factors = [*group, term], np.vstack([factors, factor])
            if left[column] < 0.2:
                yield sorted(group)


def _pairwise_correlation(standard: Floats, mask: Floats) -> np.ndarray:
    """Over the rows that each pair shares. It is made in parts, since it can dwarf the table."""
    correlation, squares = np.empty((len(standard), len(standard)), np.float32), standard**2
    for start in range(0, len(standard), _BLOCK):
        part = slice(start, start + _BLOCK)
        spread = np.sqrt(((squares[part] @ mask.T) * (mask[part] @ squares.T)).clip(1e-300))
        correlation[part] = (standard[part] @ standard.T / spread).clip(-1, 1)
    np.fill_diagonal(correlation, 1)
    return correlation


def _confirmed(columns: list[Floats], group: list[int]) -> Dependence | None:
    values = np.array([columns[i] for i in group])
    values = values[:, ~np.isnan(values).any(axis=0)]
    if len(group) < 2 or values.shape[1] < len(group) + _SPARE_ROWS:
        return None
    correlation = _correlation(values)
    if not correlation.diagonal().all():
        return None
    lowest, vectors = np.linalg.eigh(correlation)
    weights = np.abs(vectors[:, 0])
    left = lowest[0] / weights.max() ** 2
    if left > ROUNDED:
        return None
    needed = weights / weights.max() > max(1e-5, np.sqrt(abs(left)))
    if not needed.all():
        return _confirmed(columns, np.array(group)[needed].tolist())
    if left > EXACT:
        # Rounding to a step s adds a variance of s² / 12.
        steps = np.array([_rounding_step(row) for row in values]) / values.std(axis=1)
        if values.shape[1] < 4 * len(group) + 20 or lowest[0] > ((weights * steps) ** 2).sum() / 8:
            return None
    return _heaviest(group, weights)


def _rounding_step(values: Floats) -> float:
    """Return 0.01 for values given to two decimals, and 0 for codes and unrounded values."""
    values = np.unique(values[:2000])
    for digits in range(9 if len(values) > 20 else 0):
        if np.allclose(values, values.round(digits), rtol=1e-13, atol=0):
            return 10.0**-digits
    return 0.0


def _heaviest(group: list[int], weights: Floats) -> Dependence:
    """A total varies more than its parts, so it has the most weight. Of equals, take the last."""
    column = max(i for i, w in zip(group, weights, strict=True) if w > weights.max() * (1 - 1e-3))
    return Dependence(column, tuple(i for i in group if i != column))
