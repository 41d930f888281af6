"""Effect sizes on the scale of a correlation, with 95% intervals, for tests that have none."""

import numpy as np
from scipy.special import chndtr, chndtrinc, ndtri

from dagscope.arrays import Floats

Z95 = float(ndtri(0.975))
_LARGE = 1e4  # From here on the root of χ² is as good as normal, and the inverse is slow.


def noncentrality(statistic: Floats, freedom: Floats) -> Floats:
    """Return how far each χ² exceeds chance: rows of estimates, lower ends and upper ends."""
    excess, small = np.maximum(statistic - freedom, 0), np.minimum(statistic, _LARGE)
    ends = []
    for share, side in ((0.975, -1), (0.025, 1)):
        exact = np.where(chndtr(small, freedom, 0) > share, chndtrinc(small, freedom, share), 0)
        rough = excess + side * Z95 * np.sqrt(2 * freedom + 4 * excess)
        ends.append(np.where(statistic < _LARGE, exact, np.maximum(rough, 0)))
    return np.array([excess, np.minimum(ends[0], excess), np.maximum(ends[1], excess)])


def association(statistic: float, freedom: float, rows: float) -> tuple[float, tuple[float, float]]:
    """Return the size of a Wald statistic, from 0 to 1, and its interval."""
    excess = noncentrality(np.array([statistic]), np.array([freedom]))[:, 0]
    size, low, high = np.sqrt(excess / (excess + rows)).tolist()
    return size, (low, high)
