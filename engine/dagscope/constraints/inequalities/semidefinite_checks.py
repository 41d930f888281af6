"""The test of the semidefinite condition, by the dual matrix that the correlations suit least.

If W is positive semidefinite on the variables of each source, then ⟨W, R⟩ ≥ 0 for the correlations
R of any features. W is chosen from the data, so it is judged as any direction would be (Scheffé).
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc, chdtri, ndtri

from dagscope.arrays import Flags, Floats
from dagscope.constraints.constraint import Gap, Measurement, Scope
from dagscope.constraints.inequalities.measuring import (
    EXCESS,
    TOO_FEW_VALUES,
    Finding,
    Unsuited,
    measured,
    needs_categories,
)
from dagscope.constraints.inequalities.semidefinite import Semidefinite, listed_semidefinite
from dagscope.constraints.sample import Sample
from dagscope.errors import LimitError
from dagscope.graph.graph import Graph

_MOST_FEATURES, _ROWS_PER_FEATURE = 120, 3
_FLOOR = 20  # A few rows can agree by chance, and then show no variance at all.
_MOST_STEPS, _PRECISION = 300, 1e-4


def measure(graph: Graph, sample: Sample) -> Iterator[Measurement | Gap]:
    """A triangle within a larger ring is tested too, as it has less noise to allow for."""
    found = listed_semidefinite(graph, Scope(every=True))
    return measured(found, sample, _test, EXCESS, "Scheffé's test of the dual")


def _test(each: Semidefinite, sample: Sample) -> Finding | Unsuited:
    """The effect is how much variance each feature would need on top of its own to fit."""
    margin, features = each.margin, None
    if margin.given and (unsuited := needs_categories(sample, margin.given)):
        return unsuited
    if sample.encoded.matrix is None:
        blocks = _features(sample, margin.names, margin.given)
        if not all(map(len, blocks)):
            return Unsuited(TOO_FEW_VALUES, each.variables)
        features = np.concatenate(blocks)
        rows, widths = features.shape[1], [len(block) for block in blocks]
        correlation = features @ features.T / rows
    else:
        places = [sample.place[name] for name in margin.names]
        rows, widths = sample.encoded.rows, [1] * len(places)
        correlation = sample.encoded.correlation[np.ix_(places, places)]
    owners = [node for node, width in enumerate(widths) for _ in range(width)]
    groups = np.array([[mask >> n & 1 for n in owners] for mask in margin.shape.supports], bool)
    own = np.equal.outer(owners, owners)
    dual = tightest_dual(correlation, groups)
    excess = -float((dual * correlation).sum())
    error = _error(dual, correlation, own, features, rows)
    freedom = int((groups.T @ groups & ~own).sum()) // 2
    p_value = float(chdtrc(freedom, (max(excess, 0) / error) ** 2))
    reach = error * float(np.sqrt(chdtri(freedom, 0.05)))
    return Finding(p_value, excess, (excess - reach, excess + reach), rows)


def _error(
    dual: Floats, correlation: Floats, own: Flags, features: Floats | None, rows: int
) -> float:
    """Return the standard error of ⟨W, R⟩. Without `features`, they count as normal."""
    pull = dual @ correlation * own  # Standardising takes this much out of the error.
    influence = dual - (pull + pull.T) / 2
    if features is None:
        variance = 2 * np.trace(influence @ correlation @ influence @ correlation)
    else:
        variance = np.einsum("ij,ij->j", features, influence @ features).var()
    floor = _FLOOR * np.square(dual).sum() / rows
    return float(np.sqrt((variance + floor) / rows))


def tightest_dual(correlation: Floats, groups: Flags) -> Floats:
    """Return the W of trace 1 with the least ⟨W, R⟩, positive semidefinite on each of `groups`.

    Each group has a copy of its part of W, and ADMM brings the copies together. Whatever error is
    left is added to the diagonal, so that the inequality is valid however far it converged.
    """
    size, widest = len(correlation), groups.sum(axis=1).max()
    places = np.argsort(~groups, axis=1, kind="stable")[:, :widest]
    real = np.take_along_axis(groups, places, axis=1)
    cells = places[:, :, None] * size + places[:, None, :]
    inside = real[:, :, None] & real[:, None, :]

    def gathered(parts: Floats) -> Floats:
        return np.bincount(cells[inside], parts[inside], size**2).reshape(size, size).astype(float)

    copies = gathered(np.ones(cells.shape))
    share = np.where(copies > 0, 1 / np.maximum(copies, 1), 0)
    parts, debts = np.zeros(cells.shape), np.zeros(cells.shape)
    for _ in range(_MOST_STEPS):
        dual: Floats = (gathered(parts - debts) - correlation / size) * share
        dual += np.diag(share.diagonal() * (1 - dual.trace()) / share.trace())
        wanted, before = dual.flat[cells] * inside, parts
        values, axes = np.linalg.eigh(wanted + debts)
        parts = axes * np.maximum(values, 0)[:, None] @ axes.transpose(0, 2, 1)
        debts += wanted - parts
        if max(abs(wanted - parts).max(), abs(parts - before).max()) < _PRECISION / size:
            break
    dual -= min(np.linalg.eigvalsh(wanted).min(), 0) * np.eye(size)
    dual /= dual.trace()
    return dual


def _features(sample: Sample, names: tuple[str, ...], given: tuple[str, ...]) -> list[Floats]:
    """Return uncorrelated features of each variable within the values of `given`.

    Numbers become the normal scores of their ranks, which no outlier can sway.
    """
    values = sample.values(names + given)
    rows, strata = values.shape[1], np.zeros(values.shape[1], np.int64)
    for line in values[len(names) :]:
        codes, labels = pd.factorize(line)
        strata = pd.factorize(strata * len(labels) + codes)[0]
    sizes = np.bincount(strata)
    widths = [1 if sample.numeric([name]) else sample.levels(name) for name in names]
    if sum(widths) > min(_MOST_FEATURES, (rows - len(sizes)) / _ROWS_PER_FEATURE):
        raise LimitError("There are too many features.")
    blocks = []
    for line, width in zip(values, widths, strict=False):
        if width == 1:
            raw = ndtri(pd.Series(line).rank().to_numpy() / (rows + 1))[None]
        else:
            raw = 1.0 * (line == np.arange(width)[:, None])
        raw -= np.array([np.bincount(strata, each) / sizes for each in raw])[:, strata]
        variances, axes = np.linalg.eigh(raw @ raw.T / rows)
        kept = variances > 1e-9
        blocks.append((axes[:, kept] / np.sqrt(variances[kept])).T @ raw)
    return blocks
