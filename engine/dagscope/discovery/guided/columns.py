"""Any table as the correlations of numeric columns, which is all that the score search reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dagscope.arrays import Flags, Floats, Ints
from dagscope.data.encoding import Encoded, standardise
from dagscope.data.linear import indicators

MAX_CONTRASTS = 5
_EM_ROUNDS = 30
_EM_CELLS = 2_000_000  # Held at once.


@dataclass(frozen=True, eq=False)
class Columns:
    """A number has one column. A categorical variable has one for each of its contrasts."""

    correlation: Floats
    rows: int
    owner: Ints  # The variable of each column, ascending.
    freedom: Ints  # How many parameters were fitted to choose each column.
    observed: Floats | None = None  # With missing cells: the share of rows that inform each pair.

    def firsts(self, pairs: Iterable[Sequence[int]]) -> list[tuple[int, int]]:
        """Return for each pair of variables their first columns."""
        first = np.flatnonzero(np.diff(self.owner, prepend=-1)).tolist()
        return [(first[a], first[b]) for a, b in pairs]


def columns_of(data: Encoded, test: str) -> Columns:
    count = len(data.names)
    grouped = (data.levels > 2) & (test not in ("fisher-z", "rank"))
    if data.complete and not grouped.any():
        return Columns(data.correlation, data.rows, np.arange(count), np.zeros(count, np.int64))
    blocks = [
        _whitened(data, variable) if grouped[variable] else data.standardised[variable, None]
        for variable in range(count)
    ]
    widths = np.array([len(block) for block in blocks])
    if grouped.any():
        blocks = _contrasts(blocks)
    values = np.concatenate(blocks)
    owner = np.repeat(np.arange(count), [len(block) for block in blocks])
    freedom = widths[owner] - 1
    if data.complete:
        return Columns(values @ values.T / data.rows, data.rows, owner, freedom)
    present = ~data.missing * 1.0
    shared = (present @ present.T / data.rows)[np.ix_(owner, owner)]
    # The variables that a regression holds fixed have their own gaps.
    shared *= present.mean()
    return Columns(_em_correlation(values, data.missing[owner]), data.rows, owner, freedom, shared)


def _whitened(data: Encoded, variable: int) -> Floats:
    """Return uncorrelated columns of variance 1 that span the variable's indicators."""
    values = standardise(indicators(data, variable))
    variances, axes = np.linalg.eigh(values @ values.T / max((~data.missing[variable]).sum(), 1))
    kept = variances > 1e-9
    whitened: Floats = (axes[:, kept] / np.sqrt(variances[kept])).T @ values
    return whitened if kept.any() else values[:1]


def _contrasts(blocks: list[Floats]) -> list[Floats]:
    """Turn each block so that its first columns carry its relations to the other variables.

    A relation along one scale of the categories then costs one edge, not one for each pair of
    levels, and the result does not depend on how the categories are named.
    """
    values = np.concatenate(blocks)
    rows, widths = values.shape[1], np.array([len(block) for block in blocks])
    starts, moments = np.cumsum(widths) - widths, values @ values.T / rows
    turned = list(blocks)
    for variable in np.flatnonzero(widths > 1):
        ours = moments[starts[variable] : starts[variable] + widths[variable]]
        strength = np.add.reduceat(np.square(ours).sum(axis=0), starts)
        weight = np.maximum(strength - widths * widths[variable] / rows, 0) + 1e-9
        weight[variable] = 0
        axes = np.linalg.eigh((ours * np.repeat(weight, widths)) @ ours.T)[1]
        turned[variable] = axes.T[::-1][:MAX_CONTRASTS] @ blocks[variable]
    return turned


def _em_correlation(values: Floats, missing: Flags) -> Floats:
    """Return the Gaussian estimate that holds when cells are missing at random, found by EM."""
    size, rows = values.shape
    gaps = missing.sum(axis=0)
    batches = [
        (part, missing.T[part].nonzero()[1].reshape(len(part), count))
        for count in np.unique(gaps[gaps > 0]).tolist()
        for alike in [np.flatnonzero(gaps == count)]
        for part in np.array_split(alike, min(len(alike), 1 + len(alike) * count**2 // _EM_CELLS))
    ]
    filled, mean = values.T.copy(), np.zeros(size)
    ridge = np.eye(size) * (0.5 / rows + 0.1 * (size > rows / 2))  # Keeps wide tables invertible.
    covariance = values @ values.T / rows + np.diag(missing.mean(axis=1))
    for _ in range(_EM_ROUNDS):
        precision, doubt = np.linalg.inv(covariance + ridge), np.zeros(size * size)
        pull = np.where(missing.T, 0, filled - mean) @ precision
        for part, absent in batches:
            cells = absent[:, :, None] * size + absent[:, None, :]
            spread = np.linalg.inv(precision.take(cells))
            at = part[:, None], absent
            filled[at] = mean[absent] - np.einsum("rij,rj->ri", spread, pull[at])
            doubt += np.bincount(cells.ravel(), spread.ravel(), size * size)
        mean, before = filled.mean(axis=0), covariance
        covariance = (filled.T @ filled + doubt.reshape(size, size)) / rows - np.outer(mean, mean)
        if np.abs(covariance - before).max() < 0.1 / np.sqrt(rows):
            break
    scale = np.sqrt(np.maximum(np.diagonal(covariance), 1e-12))  # A resample may be constant.
    correlation: Floats = covariance / scale / scale[:, None]
    return correlation
