"""Testing Verma constraints against data: on tables of counts, or on a covariance."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import islice
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc

from dagscope.arrays import Floats
from dagscope.constraints.constraint import Gap, Measurement, Scope
from dagscope.constraints.effects import association
from dagscope.constraints.moments import Moments
from dagscope.constraints.sample import MAX_CELLS, Sample
from dagscope.constraints.verma import Verma, listed_vermas
from dagscope.errors import DataError, LimitError
from dagscope.graph.bits import members, step
from dagscope.graph.graph import Graph
from dagscope.prose import counted, listed
from dagscope.queries.formula.evaluation import Distribution
from dagscope.queries.formula.tree import Formula, Probability, Product, Ratio, Sum

MAX_TESTED = 100
MAX_TESTED_CELLS = 1024
MAX_LINEAR = 30  # Variables in one linear test.
_ROWS_PER_CELL = 5
_ROWS_PER_VARIABLE = 20
_PRIOR = 0.5  # Added to each count, so that a rare case reads as unsure and not as certain.
_STEP = 1e-20j  # The imaginary part of f(x + step) is the slope of f, free of rounding.
Table = NDArray[Any]  # Its first axis counts variants of the table.

_UNTESTED = {
    "size": "the rows are too few for so many variables",
    "types": "that takes categories alone, or numbers wherever a hidden cause acts",
}


def measure(graph: Graph, sample: Sample) -> Iterator[Measurement | Gap]:
    found = list(islice(listed_vermas(graph, Scope()), MAX_TESTED + 1))
    if len(found) > MAX_TESTED:
        found[-1] = Gap(f"Only the {MAX_TESTED} simplest Verma constraints were tested.")
    untested: dict[str, list[Verma]] = {}
    for each in found:
        if isinstance(each, Gap):
            yield each
        elif isinstance(result := _measured(each, sample), str):
            untested.setdefault(result, []).append(each)
        else:
            yield result
    for why, some in untested.items():
        amount = counted(len(some), "Verma constraint")
        yield Gap(f"{amount} could not be tested: {_UNTESTED[why]}.", some[0].witness)


def violation(claim: Verma, joint: pd.DataFrame, weight: str) -> float:
    names, distribution = sorted(claim.kernel.variables), Distribution(joint, weight)
    levels = [pd.Index(np.array(distribution.levels(name), object)) for name in names]
    if prod(shape := [len(each) for each in levels]) > MAX_CELLS:
        raise LimitError(f"A table of {listed(names)} would have over {MAX_CELLS:,} cells.")
    table = np.zeros(shape)
    cells = tuple(
        each.get_indexer(pd.Index(joint[name])) for each, name in zip(levels, names, strict=True)
    )
    np.add.at(table, cells, pd.to_numeric(joint[weight]).to_numpy(float))
    with np.errstate(invalid="ignore", divide="ignore"):
        kernel = _value(claim.kernel, table[None], _axes(names), 0)
    idle = tuple(axis for name, axis in _axes(names).items() if name in claim.free_of)
    ranges = np.fmax.reduce(kernel, idle) - np.fmin.reduce(kernel, idle)
    if np.isnan(ranges).all():
        raise DataError("The formula has no value on this table: too many of its cells are 0.")
    return float(np.nanmax(ranges))


def _measured(claim: Verma, sample: Sample) -> Measurement | str:
    """Return the test, or a key of `_UNTESTED`."""
    if sample.discrete(claim.variables):
        return _on_counts(claim, sample)
    tied = claim.admg.bits.names(claim.route[0][1])
    if sample.numeric(tied) and all(
        sample.numeric([name]) or sample.levels(name) == 2 for name in claim.variables
    ):
        return _on_covariance(claim, sample)
    return "types"


def _on_counts(claim: Verma, sample: Sample) -> Measurement | str:
    """A Wald test that the kernel is the same at all values of `free_of`, by the delta method."""
    names = sorted(claim.kernel.variables)
    if (cells := prod(map(sample.levels, names))) > MAX_TESTED_CELLS:
        return "size"
    counts, axes = sample.counts(names), _axes(names)
    if (rows := int(counts.sum())) < _ROWS_PER_CELL * cells:
        return "size"
    nudged = counts + _STEP * np.eye(cells).reshape(cells, *counts.shape)
    kernel = np.delete(_value(claim.kernel, nudged, axes, _PRIOR), 0, axes[claim.outcome])
    varied = [axes[name] for name in claim.free_of if name in axes]
    kernel = np.moveaxis(kernel, varied, range(1, 1 + len(varied)))
    kernel = kernel.reshape(cells, prod(kernel.shape[1 : 1 + len(varied)]), -1)
    contrasts = (kernel[:, 1:] - kernel[:, :1]).reshape(cells, -1)
    slopes = contrasts.imag / _STEP.imag
    spread = slopes.T @ (slopes * (counts.reshape(-1, 1) + _PRIOR))
    return _wald(claim, contrasts[0].real, spread, rows, "Wald test on counts")


def _axes(names: Sequence[str]) -> dict[str, int]:
    return {name: axis for axis, name in enumerate(names, 1)}


def _value(formula: Formula, table: Table, axes: Mapping[str, int], prior: float) -> Table:
    """Return the formula at every value. An axis along which it is constant has length 1."""

    def summed(values: Table, names: Sequence[str] | set[str]) -> Table:
        idle = prod(table.shape[axes[n]] for n in names if values.shape[axes[n]] == 1)
        total: Table = idle * values.sum(tuple(axes[name] for name in names), keepdims=True)
        return total

    parts = [_value(branch, table, axes, prior) for branch in formula.branches]
    match formula:
        case Probability(of):
            margin = summed(table, set(axes) - formula.free) + prior
            parts = [margin, summed(margin, of)]
        case Sum(over):
            return summed(parts[0], over)
        case Product():
            return reduce(_times, parts, np.ones([1] * table.ndim))
    assert isinstance(formula, Probability | Ratio)
    quotient: Table = parts[0] / parts[1]
    return quotient


def _times(one: Table, other: Table) -> Table:
    """What is undefined, times 0, is 0: such a case never arises."""
    return np.where((one == 0) | (other == 0), 0, one * other)


def _on_covariance(claim: Verma, sample: Sample) -> Measurement | str:
    """A Wald test that `free_of` has no coefficient in the kernel, found by linear regressions."""
    bits = claim.admg.bits
    order = [node for node in bits.order if bits.nodes[node] in claim.variables]
    if len(order) > MAX_LINEAR:
        return "size"
    moments = Moments(sample, [bits.nodes[node] for node in order])
    rows = int(moments.counts.min())
    if rows < _ROWS_PER_VARIABLE * len(order) or np.linalg.eigvalsh(moments.matrix)[0] < 1e-9:
        return "size"
    left, right = np.triu_indices(len(order))
    nudged = np.tile(moments.matrix.astype(complex), (len(left), 1, 1))
    nudged[range(len(left)), left, right] += _STEP
    nudged[range(len(left)), right, left] = nudged[range(len(left)), left, right]
    place = {node: number for number, node in enumerate(order)}
    scope = claim.route[0][1] | step(bits.parents, claim.route[0][1])
    random = scope
    for kept, district in claim.route:
        usable = [place[node] for node in members(scope & ~random | scope & kept)]
        fixed = [place[node] for node in members(scope & ~random)]
        nudged = _intervened(nudged, usable, fixed, [place[node] for node in members(district)])
        scope, random = district | step(bits.parents, district), district
    split = claim.split
    causes = [place[node] for node in members(split.scope) if node != split.node]
    weights = _regression(nudged, place[split.node], causes)
    asked = weights[:, [causes.index(place[node]) for node in members(split.dropped)]]
    slopes = asked.imag / _STEP.imag
    spread = slopes.T @ moments.spread(left, right) @ slopes
    return _wald(claim.if_linear(), asked[0].real, spread, rows, "linear Wald test")


def _intervened(matrix: Table, usable: list[int], fixed: list[int], district: list[int]) -> Table:
    """Return the covariance once all but the `district` are set, each by a coin of its own."""
    size = matrix.shape[-1]
    effects = np.tile(np.eye(size, dtype=complex), (len(matrix), 1, 1))
    noise = np.ones((len(matrix), 1, size), complex)
    for node in district:
        causes = [other for other in usable if other < node or other in fixed]
        weights = _regression(matrix, node, causes)
        effects[:, node, causes] = -weights
        noise[:, 0, node] = matrix[:, node, node] - (weights * matrix[:, node, causes]).sum(axis=1)
    total = np.linalg.inv(effects)
    covariance: Table = total * noise @ total.swapaxes(1, 2)
    return covariance


def _regression(matrix: Table, node: int, causes: list[int]) -> Table:
    among = matrix[:, causes]
    return np.linalg.solve(among[:, :, causes], among[:, :, [node]])[:, :, 0]


def _wald(
    claim: Verma, values: Floats, spread: Floats, rows: int, method: str
) -> Measurement | str:
    variances, directions = np.linalg.eigh(spread)
    if not (real := variances > 1e-9 * variances.max(initial=1e-9)).any():
        return "size"
    statistic, freedom = (
        float(((values @ directions[:, real]) ** 2 / variances[real]).sum()),
        real.sum(),
    )
    p_value = float(chdtrc(freedom, statistic))
    size, interval = association(statistic, freedom, rows)
    return Measurement(claim, p_value, size, interval, "association", method, rows)
