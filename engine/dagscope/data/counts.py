"""G² and χ²: tests on a table of counts for each combination of the given categories."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import chdtrc, xlogy

from dagscope.arrays import Floats, Ints
from dagscope.data.encoding import Encoded
from dagscope.data.tester import Outcomes, Tester
from dagscope.data.threads import spread

ROWS_PER_FREEDOM = 3
"""With fewer rows for each degree of freedom, a conditional test is too weak to remove an edge."""
_MOST_CELLS = 1 << 24
_PLAIN, _G2, _CHI2 = range(3)  # The statistic whose exact moments are wanted.


class CountTester(Tester):
    """G², or Pearson's χ² if `pearson`. Only columns with levels may be asked about.

    Rows and columns that are empty within a stratum add no degrees of freedom. If cells are still
    empty, the reference distribution is matched to the statistic's exact mean given the margins,
    and for χ² to its exact variance too.
    """

    def __init__(self, data: Encoded, pearson: bool = False) -> None:
        fewest = np.cumsum(np.log(np.sort(np.maximum(data.levels, 2))))
        depth = int(np.count_nonzero(fewest <= math.log(data.rows)))
        super().__init__(data.names, budget=2**10, depth=depth)
        self._pearson, self._levels = pearson, data.levels
        self._codes = np.zeros(data.values.shape, np.uint16)
        self._radix = data.levels + data.missing.any(axis=1)  # A missing cell has the last code.
        for column in np.flatnonzero(data.levels):
            self._codes[column] = np.fmin(data.values[column], data.levels[column])
        counts = np.arange(data.rows + 1.0)
        self._x_log_x = xlogy(counts, counts)

    def outcomes(self, questions: Ints) -> Outcomes:
        found = np.zeros((len(questions), 6))
        table = self._codes, self._levels, self._radix, self._x_log_x
        spread(
            lambda part: _test_tables(*table, self._pearson, questions[part], found[part]),
            len(questions),
            len(questions) * 1e-9 * len(self._x_log_x),
        )
        g2, chi2, freedom, rows, strata, variance = found.T
        statistic = np.maximum(chi2 if self._pearson else g2, 0)
        scale = np.divide(2 * freedom, variance, out=np.ones(len(found)), where=variance > 1e-9)
        p_value = chdtrc(np.maximum(freedom * scale, 1e-9), statistic * scale)
        p_value[freedom == 0] = 1
        sides = np.maximum(self._levels[questions[:, :2]] - 1, 1)
        excess = np.maximum(chi2 - freedom, 0)  # Cramér's V, less what chance alone would give.
        effect = np.sqrt(np.minimum(excess / np.maximum(rows, 1) / sides.min(axis=1), 1))
        enough = (strata == 1) | (rows >= ROWS_PER_FREEDOM * strata * sides.prod(axis=1))
        return Outcomes(statistic, p_value, freedom, rows, effect, enough & (freedom > 0))


@njit(cache=True, nogil=True, error_model="numpy")
def _test_tables(
    codes: NDArray[np.uint16],
    levels: Ints,
    radix: Ints,
    x_log_x: Floats,
    pearson: bool,
    questions: Ints,
    found: Floats,
) -> None:
    """A row of `found` gets G², χ², the degrees of freedom, the rows, the strata in use, and
    the variance of χ² where it was worked out."""
    rows = codes.shape[1]
    stratum, counts = np.empty(rows, np.uint32), np.empty(0, np.uint32)
    margins = np.empty(1 << 17, np.int64)
    for job in range(len(questions)):
        x, y = questions[job, 0], questions[job, 1]
        strata, area = stratify(codes, levels, questions[job], stratum), radix[x] * radix[y]
        cells = strata * area
        if cells > _MOST_CELLS:
            continue
        if cells > len(counts):
            counts = np.empty(cells, np.uint32)
        for cell in range(cells):
            counts[cell] = 0
        of_x, of_y, height, width = codes[x], codes[y], np.uint32(radix[x]), np.uint32(radix[y])
        for row in range(rows):
            stratum[row] = (stratum[row] * height + of_x[row]) * width + of_y[row]
        for row in range(rows):
            counts[stratum[row]] += 1
        shape = strata - 1, area, levels[x], levels[y], radix[y]
        sparse = _sum_strata(counts, shape, x_log_x, margins, np.int64(_PLAIN), found[job])
        # Far out in the tail, a few degrees of freedom more or less decide nothing.
        if sparse and (pearson or found[job, 0] < 2 * found[job, 2] + 100):
            _sum_strata(counts, shape, x_log_x, margins, _CHI2 if pearson else _G2, found[job])


@njit(cache=True, nogil=True, error_model="numpy")
def stratify(
    codes: NDArray[np.uint16], levels: Ints, question: Ints, stratum: NDArray[np.uint32]
) -> int:
    """Number the combinations of the given, and count them. The last holds incomplete rows."""
    rows, strata = len(stratum), 1
    for row in range(rows):
        stratum[row] = 0
    for place in range(2, len(question)):
        variable = question[place]
        if variable < 0:
            break
        column, size, before = codes[variable], np.uint32(levels[variable]), np.uint32(strata)
        strata = strata * levels[variable]
        if strata > _MOST_CELLS:
            break
        last = np.uint32(strata)
        for row in range(rows):
            known = (column[row] < size) & (stratum[row] < before)
            stratum[row] = np.uint32(stratum[row] * size + column[row]) if known else last
        if strata > rows:  # Most are empty, so number the others afresh.
            renumbered, used = np.zeros(strata + 1, np.uint32), 0
            for row in range(rows):
                renumbered[stratum[row]] = 1
            for old in range(strata):
                renumbered[old], used = used, used + renumbered[old]
            renumbered[strata], strata = used, used
            for row in range(rows):
                stratum[row] = renumbered[stratum[row]]
    return strata + 1


@njit(cache=True, nogil=True, error_model="numpy")
def _sum_strata(
    counts: NDArray[np.uint32],
    shape: tuple[int, int, int, int, int],
    x_log_x: Floats,
    margins: Ints,
    exact: int,
    found: Floats,
) -> bool:
    """Fill `found` from the tables, and return whether any has an empty cell."""
    strata, area, height, width, stride = shape
    half_g2, chi2, freedom, rows, occupied, sparse = 0.0, 0.0, 0.0, 0, 0, False
    for start in range(0, strata * area, area):
        total, live_x, live_y = 0, 0, 0
        for place in range(height + width):
            margins[place] = 0
        for i in range(height):
            for j in range(width):
                count = counts[start + i * stride + j]
                margins[i] += count
                margins[height + j] += count
                total += count
        for place in range(height + width):
            live_x += place < height and margins[place] > 0
            live_y += place >= height and margins[place] > 0
        rows, occupied = rows + total, occupied + (total > 0)
        if live_x < 2 or live_y < 2:
            continue
        if exact == _PLAIN:
            freedom += (live_x - 1) * (live_y - 1)
        elif exact == _CHI2:
            freedom += (live_x - 1) * (live_y - 1) * total / (total - 1)
            found[5] += _chi2_variance(margins, height, width, live_x, live_y, total)
        half_g2 += x_log_x[total]
        for place in range(height + width):
            half_g2 -= x_log_x[margins[place]]
        for i in range(height):
            for j in range(width):
                expected = margins[i] * margins[height + j] / total
                if expected > 0:
                    count = counts[start + i * stride + j]
                    half_g2 += x_log_x[count]
                    chi2 += (count - expected) * (count - expected) / expected
                    sparse |= count == 0
                    if exact == _G2:
                        freedom += _mean_deviance(margins[i], margins[height + j], total, x_log_x)
    found[0], found[1], found[2], found[3], found[4] = 2 * half_g2, chi2, freedom, rows, occupied
    return sparse


@njit(cache=True, nogil=True, error_model="numpy")
def _mean_deviance(across: int, down: int, total: int, x_log_x: Floats) -> float:
    """Return what a cell with these margins adds to G² on average. Its count is hypergeometric."""
    expected, rest = across * down / total, total - across - down
    if expected > 8:
        shrink = (1 - across / total) * (1 - down / total) * total / (total - 1)
        return shrink * (1 + shrink / (6 * expected))
    count, weight, weights, weighted = -rest if rest < 0 else 0, 1.0, 0.0, 0.0
    while weight > 1e-6 * weights:
        weights, weighted = weights + weight, weighted + weight * x_log_x[count]
        weight *= (across - count) * (down - count) / ((count + 1) * (rest + count + 1))
        count += 1
    return 2 * (weighted / weights - expected * math.log(expected))


@njit(cache=True, nogil=True, error_model="numpy")
def _chi2_variance(
    margins: Ints, height: int, width: int, live_x: int, live_y: int, total: int
) -> float:
    """Return the variance of χ² given the margins (Haldane 1940; Dawson 1954)."""
    if total < 4:
        return 1.0
    uneven_x, uneven_y = -live_x * live_x / (total - 2), -live_y * live_y / (total - 2)
    for place in range(height + width):
        if margins[place] and place < height:
            uneven_x += total / margins[place] / (total - 2)
        elif margins[place]:
            uneven_y += total / margins[place] / (total - 2)
    even_x = (live_x - 1) * (total - live_x) / (total - 1) - uneven_x
    even_y = (live_y - 1) * (total - live_y) / (total - 1) - uneven_y
    return total * (2 * even_x * even_y / (total - 3) + total * uneven_x * uneven_y / (total - 1))
