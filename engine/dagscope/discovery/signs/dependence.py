"""HSIC in linear time, for residuals.

The kernel is a short series of Legendre polynomials in the ranks, so units and outliers do not
matter. A residual carries the error of its own fit, which would pass for dependence. The part of
the statistic that such an error can move is therefore projected out.
"""

from functools import cached_property, lru_cache

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import chdtrc

from dagscope.arrays import Floats

_ORDERS = np.arange(1, 7)
_WEIGHTS = np.sqrt(2 * _ORDERS + 1) * np.array([1, 1, 0.8, 0.7, 0.5, 0.4])
_SHARES = (np.arange(200) + 0.5) / 200


def _polynomials(shares: Floats) -> Floats:
    weighted: Floats = legvander(2 * shares - 1, len(_ORDERS))[:, 1:] * _WEIGHTS
    return weighted


@lru_cache(4)
def _by_rank(rows: int) -> Floats:
    return _polynomials(np.arange(1, 2 * rows) / (2 * rows))


class Features:
    """One variable, ready to be tested against many."""

    def __init__(self, values: Floats) -> None:
        rows, order = len(values), np.argsort(values)
        self.values, self._sorted = values, values[order]
        starts = np.flatnonzero(np.r_[True, self._sorted[1:] != self._sorted[:-1], True])
        twice_rank = np.empty(rows, np.int64)  # Ties share their mean rank.
        twice_rank[order] = np.repeat(starts[:-1] + starts[1:] - 1, np.diff(starts))
        self.matrix = _by_rank(rows).take(twice_rank, axis=0)
        self.matrix -= np.ones(rows) @ self.matrix / rows
        self.covariance = self.matrix.T @ self.matrix / rows

    @cached_property
    def drift(self) -> Floats:
        """The projection on the way the features move when a little is added to the values."""
        rows = len(self.values)
        quantiles = self._sorted[(_SHARES * rows).astype(int)]
        step = (quantiles[150] - quantiles[50] or self.values.std()) * 0.5 * rows**-0.25
        up, down = (np.searchsorted(self._sorted, quantiles + s) / rows for s in (step, -step))
        return _onto((_polynomials(up) - _polynomials(down)).sum(axis=0)[:, None])


def independence(first: Features, second: Features) -> float:
    """Return the p-value of the hypothesis that two observed variables are independent."""
    return _p_value(first, second, np.zeros_like(first.covariance), second.covariance * 0)


def after_curve(cause: Features, residual: Features) -> float:
    """The same for the residual of a smooth curve in `cause`."""
    return _p_value(cause, residual, np.eye(len(_ORDERS)), residual.drift)


def after_line(cause: Features, residual: Features) -> float:
    """The same for the residual of a linear regression on `cause`, and perhaps on others."""
    slope = cause.values @ cause.matrix
    return _p_value(cause, residual, _onto(slope[:, None]), residual.drift)


def _onto(direction: Floats) -> Floats:
    return direction @ direction.T / max(float(np.square(direction).sum()), 1e-300)


def _p_value(first: Features, second: Features, left: Floats, right: Floats) -> float:
    """The statistic, less its projection by `left` ⊗ `right`, is a weighted sum of χ² variables."""
    rows, size = len(first.values), len(_ORDERS) ** 2

    def product(a: Floats, b: Floats) -> Floats:
        return (a[:, None, :, None] * b[None, :, None, :]).reshape(size, size)

    kept = np.eye(size) - product(left, right)
    statistic = np.square(kept @ (first.matrix.T @ second.matrix).ravel()).sum() / rows
    spread = kept @ product(first.covariance, second.covariance)
    square = spread @ spread
    return weighted_tail(statistic, spread.trace(), square.trace(), (square * spread.T).sum())


def weighted_tail(statistic: float, first: float, second: float, third: float) -> float:
    """Return the tail of Σ wχ²₁, given Σ w, Σ w² and Σ w³, by a χ² with the same three moments."""
    if third < 1e-30:
        return 1.0
    freedom = second**3 / third**2
    return float(chdtrc(freedom, max(freedom + (statistic - first) * np.sqrt(freedom / second), 0)))


def normality(values: Floats) -> float:
    """Return the p-value of the hypothesis that `values` are Gaussian (Jarque and Bera)."""
    scores = (values - values.mean()) / (values.std() or 1)
    squares = scores * scores
    skew, excess = (squares * scores).mean(), (squares * squares).mean() - 3
    return float(chdtrc(2, len(values) * (skew**2 / 6 + excess**2 / 24)))
