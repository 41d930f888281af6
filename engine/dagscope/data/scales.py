"""The rank test for tables with short scales, such as a survey's five points."""

import numpy as np
from numba import njit
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray
from scipy.special import ndtr

from dagscope.arrays import Floats, Ints
from dagscope.data.counts import stratify
from dagscope.data.encoding import FEW_LEVELS, Encoded, standardise
from dagscope.data.linear import FisherZ, Moments
from dagscope.data.tester import Outcomes, Tester
from dagscope.data.threads import spread

_ROWS_PER_STRATUM = 4
_ROWS_PER_BEND, _MOST_TERMS = 50, 6


def rank_tester(ranked: Encoded) -> Tester:
    steps = [np.unique(column[~np.isnan(column)]) for column in ranked.values]
    scaled = any(2 < len(each) <= FEW_LEVELS for each in steps)
    return ScaleTester(ranked, steps) if scaled else FisherZ(ranked)


class ScaleTester(Tester):
    """A scale's steps need not act evenly, and regression would take the rest for dependence.

    So where only scales are given, rows are compared within each combination of them (Mantel 1963),
    whose variance is exact. Beside a number, or if the combinations are too many for the rows,
    Fisher's z stands in, and each given scale enters with terms that free the size of its steps.
    """

    def __init__(self, data: Encoded, steps: list[Floats]) -> None:
        self._linear, self._values = FisherZ(data, _with_free_steps(data, steps)), data.values
        super().__init__(data.names, budget=2**10, depth=self._linear.depth)
        self._levels = np.array([len(each) * (len(each) <= FEW_LEVELS) for each in steps])
        self._codes = np.zeros(data.values.shape, np.uint16)
        for column in np.flatnonzero(self._levels):  # A missing cell gets the last code.
            self._codes[column] = np.searchsorted(steps[column], data.values[column])

    def outcomes(self, questions: Ints) -> Outcomes:
        found, given = self._linear.outcomes(questions), questions[:, 2:]
        on_scales = ((self._levels[given] > 0) | (given < 0)).all(axis=1) & (given >= 0).any(axis=1)
        chosen = np.flatnonzero(on_scales)
        asked, sums = questions[chosen], np.zeros((len(chosen), 5))
        table = self._values, self._codes, self._levels
        cost = len(chosen) * 3e-9 * self._values.shape[1]
        spread(lambda part: _sum_within(*table, asked[part], sums[part]), len(chosen), cost)
        fit = (found.rows[chosen] >= _ROWS_PER_STRATUM * sums[:, 4]) & (sums[:, 3] > 1e-9)
        (xy, xx, yy, variance, _), done = sums[fit].T, chosen[fit]
        found.statistic[done] = xy / np.sqrt(variance)
        found.p_value[done] = 2 * ndtr(-np.abs(found.statistic[done]))
        found.effect[done] = xy / np.sqrt(xx * yy)
        return found


def _with_free_steps(data: Encoded, steps: list[Floats]) -> Moments:
    """A polynomial in the step's number can take any value at each of up to seven steps."""
    blocks, most = [], min(1 + data.rows // _ROWS_PER_BEND, _MOST_TERMS)
    for values, own in zip(data.values, steps, strict=True):
        blocks.append(block := [values])
        if 2 < len(own) <= FEW_LEVELS:
            place = np.interp(values, own, np.linspace(-1, 1, len(own)))
            block.extend(legvander(place, min(len(own) - 1, most)).T[2:])
    given = np.array([len(block) for block in blocks])
    return Moments(data, standardise(np.concatenate(blocks)), np.ones_like(given), given)


@njit(cache=True, nogil=True, error_model="numpy")
def _sum_within(
    values: Floats, codes: NDArray[np.uint16], levels: Ints, questions: Ints, found: Floats
) -> None:
    """A row of `found` gets the sums xy, xx and yy about each stratum's means, the variance of the
    first, and the strata in use."""
    stratum = np.empty(values.shape[1], np.uint32)
    for job in range(len(questions)):
        strata = stratify(codes, levels, questions[job], stratum)
        if strata > len(stratum) + 1:  # Too many to number.
            continue
        of_x, of_y = values[questions[job, 0]], values[questions[job, 1]]
        sums = np.zeros((strata, 6))
        for row in range(len(stratum)):
            x, y, at = of_x[row], of_y[row], stratum[row]
            if x == x and y == y:
                for place, term in enumerate((1.0, x, y, x * y, x * x, y * y)):
                    sums[at, place] += term
        for at in range(strata - 1):
            count, x, y = sums[at, 0], sums[at, 1], sums[at, 2]
            found[job, 4] += count > 0
            if count > 1:
                xx, yy = sums[at, 4] - x * x / count, sums[at, 5] - y * y / count
                found[job, 0] += sums[at, 3] - x * y / count
                found[job, 1] += xx
                found[job, 2] += yy
                found[job, 3] += xx * yy / (count - 1)
