"""The test of an entropic inequality, which stays valid where the usual normal law breaks down.

A counted entropy is a mean of -log p, which is about normal, less the divergence of the counts
from p, which is about χ² / (2 rows). At the bound the mean often has no variance, and the
divergences are all the error. So both are allowed for, each at the same number of standard errors.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import log, sqrt

import numpy as np

from dagscope.constraints.constraint import Gap, Measurement, Scope
from dagscope.constraints.effects import Z95
from dagscope.constraints.inequalities.entropic import Entropic, derived, parts, unsearched
from dagscope.constraints.inequalities.margins import Margin
from dagscope.constraints.inequalities.measuring import (
    Finding,
    Unsuited,
    gaps,
    measured,
    needs_categories,
)
from dagscope.constraints.inequalities.proportions import tail
from dagscope.constraints.inequalities.tables import tabulate
from dagscope.constraints.sample import Sample
from dagscope.graph.bits import members
from dagscope.graph.graph import Graph

_MOST_PARTS = 1000
_SPARSE = 1.25  # With about one row in a cell, a divergence exceeds its χ² by up to a sixth.


def measure(graph: Graph, sample: Sample) -> Iterator[Measurement | Gap]:
    """Deriving is the slow step, so it is left out where the columns would not suit."""
    faults = {each: _unsuited(each, sample) for each in islice(parts(graph, Scope()), _MOST_PARTS)}
    yield from unsearched(graph, Scope())
    if len(faults) == _MOST_PARTS:
        yield Gap(f"Only the first {_MOST_PARTS:,} parts of the graph were looked at.")
    found = derived(each for each, fault in faults.items() if not fault)
    yield from measured(found, sample, _test, "excess in bits", "counted entropies")
    yield from gaps(
        filter(None, faults.values()), "part of the graph was", "parts of the graph were"
    )


def _unsuited(margin: Margin, sample: Sample) -> Unsuited | None:
    """A variable without effects in the margin may be cut at its median."""
    causes = [name for node, name in enumerate(margin.names) if margin.shape.children(node)]
    return needs_categories(sample, (*causes, *margin.given))


def _test(each: Entropic, sample: Sample) -> Finding:
    margin, used = each.margin, list(members(each.used))
    groups = [margin.given, *([margin.names[node]] for node in used)]
    counts, _ = tabulate(sample, groups, dict.fromkeys(margin.names, 2))
    rows, factors = counts.sum(), Counter[int]()
    for term in each.terms:
        for nodes, factor in term.entropies():
            factors[nodes] += factor
    factors[0] -= factors.total()  # Every entropy is taken given `margin.given`.
    surprise = np.zeros(counts.shape)
    upward, downward = list[tuple[float, float]](), list[tuple[float, float]]()
    for nodes, factor in factors.items():
        others = tuple(axis for axis, node in enumerate(used, 1) if not nodes >> node & 1)
        part = counts.sum(axis=others, keepdims=True)
        surprise -= factor * np.log(np.maximum(part, 1) / rows)
        if part.size > 1:
            spread = abs(factor) / (2 * rows), sqrt(_SPARSE * (part.size - 1))
            (upward if factor < 0 else downward).append(spread)
    excess = float((counts * surprise).sum() / rows)
    error = sqrt((counts * (surprise - excess) ** 2).sum()) / rows
    above, below = _allowance(error, upward), _allowance(error, downward)
    p_value = tail((above - excess).roots().real.max(), 0) if excess > above(0) else 1
    interval = float(excess - above(Z95)) / log(2), float(excess + below(Z95)) / log(2)
    return Finding(p_value, excess / log(2), interval, int(rows))


def _allowance(error: float, divergences: list[tuple[float, float]]) -> np.polynomial.Polynomial:
    """Return how far chance moves the estimate at z standard errors. χ² is below (√k + z)²."""
    powers = np.array([0, error, 0])
    for scale, root in divergences:
        powers += scale * np.array([root**2, 2 * root, 1])
    return np.polynomial.Polynomial(powers)
