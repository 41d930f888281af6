"""The test of a mixture of response types: half the rows find an inequality, the others test it."""

from collections.abc import Iterator
from math import log

import numpy as np
from scipy.special import chdtri

from dagscope.arrays import Floats
from dagscope.constraints.constraint import Gap, Measurement, Scope
from dagscope.constraints.inequalities.measuring import (
    EXCESS,
    Finding,
    Unsuited,
    measured,
    needs_categories,
)
from dagscope.constraints.inequalities.mixtures import Mixture, listed_mixtures
from dagscope.constraints.inequalities.notation import at_most, conditional, times
from dagscope.constraints.inequalities.proportions import shares, worst
from dagscope.constraints.inequalities.response_types import Nearest, ResponseProgram
from dagscope.constraints.inequalities.tables import Axis, tabulate
from dagscope.constraints.maths import Maths
from dagscope.constraints.sample import Sample
from dagscope.errors import LimitError
from dagscope.graph.graph import Graph

_MOST_TYPES, _MOST_CELLS, _MOST_TERMS = 1 << 16, 256, 16
_BANDS = 3


def measure(graph: Graph, sample: Sample) -> Iterator[Measurement | Gap]:
    found = listed_mixtures(graph, Scope())
    return measured(found, sample, _test, EXCESS, "dual of a linear program")


def _test(each: Mixture, sample: Sample) -> Finding | Unsuited:
    causes = dict.fromkeys(name for _, names in each.parents for name in names)
    if unsuited := needs_categories(sample, causes):
        return unsuited
    groups = [[name] for name in each.variables]
    counts, axes = tabulate(sample, groups, dict.fromkeys(each.outcomes, _BANDS))
    if counts.size > _MOST_CELLS:
        raise LimitError("The program is too large.")
    levels = dict(zip(each.variables, counts.shape, strict=True))
    program = ResponseProgram(dict(each.parents), levels)
    if program.types > _MOST_TYPES:
        raise LimitError("The program is too large.")
    outcomes = tuple(range(len(each.settings), counts.ndim))
    if program.nearest(program.conditional(counts)).compatible:
        return _inside(counts, outcomes)
    half = np.random.default_rng(0).binomial(counts.astype(np.int64), 0.5).astype(float)
    findings = []
    for finder, tester in ((half, counts - half), (counts - half, half)):
        if not (broken := _surely_broken(program, finder, outcomes)).compatible:
            hits = (broken.coefficients * tester).sum(axis=outcomes)
            used = broken.coefficients.any(axis=outcomes)
            terms = hits[used][None], tester.sum(axis=outcomes)[used][None]
            findings.append((worst(*terms, broken.bound, log(2))[1], broken))
    if not findings:
        return _inside(counts, outcomes)
    finding, broken = max(findings, key=lambda pair: pair[0].interval[0])
    instance = _written(broken, axes, len(each.settings))
    return finding._replace(rows=int(counts.sum()), instance=instance)


def _surely_broken(program: ResponseProgram, counts: Floats, outcomes: tuple[int, ...]) -> Nearest:
    """Each cell is first lowered by part of its error, so that the dual does not chase noise."""
    totals = counts.sum(axis=outcomes, keepdims=True)
    return program.nearest(shares(np.maximum(counts - 0.5 * np.sqrt(counts), 0), totals))


def _inside(counts: Floats, outcomes: tuple[int, ...]) -> Finding:
    """No inequality is broken beyond noise. One could be by as much as the table can be off."""
    totals = counts.sum(axis=outcomes)
    seen = totals[totals > 0]
    freedom = len(seen) * max(counts.size // totals.size - 1, 1)
    error = np.sqrt(chdtri(freedom, 0.025) * (1 / seen).sum()) / 2
    return Finding(1, 0, (0, float(error)), int(counts.sum()))


def _written(broken: Nearest, axes: list[Axis], settings: int) -> Maths | None:
    if len(cells := np.argwhere(broken.coefficients > 0).tolist()) > _MOST_TERMS:
        return None
    terms = []
    for cell in cells:
        values = [axis.equals(value)[0] for axis, value in zip(axes, cell, strict=True)]
        chance = conditional("P", values[settings:], values[:settings])
        terms.append(times(broken.coefficients[tuple(cell)], chance))
    return at_most(terms, broken.bound)
