"""One hidden cause of two variables: X = f(H) + noise and Y = g(H) + noise.

The model is that of Janzing, Peters, Mooij & Schölkopf (2009), "Identifying confounders using
additive noise models". They move each row's H until the residuals are independent of it. Here H is
summed out, and EM maximises the likelihood of independent noises of free shape, which has the same
aim but no parameter for each row. H is then drawn for each row from its posterior: if the model is
true, H and the two residuals are independent, and that is tested.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.interpolate import BSpline
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist

from dagscope.arrays import Floats, Ints
from dagscope.discovery.signs.dependence import Features, independence
from dagscope.discovery.signs.inputs import some

_STEPS = 120
"""The values that H can take."""
_BINS = 96
"""EM reads a table of counts, so its cost does not grow with the rows."""
_PIECES = 14
TESTED_ROWS = 2000
_BASIS = BSpline.design_matrix(
    np.linspace(0, 1, _STEPS), np.arange(-3, _PIECES + 4) / _PIECES, 3
).toarray()
_BENDS = np.diff(np.eye(_PIECES + 3), 2, axis=0)
_STIFFNESS = _BENDS.T @ _BENDS


@dataclass(frozen=True)
class HiddenCurve:
    """`path` has f and g as its rows. The other arrays are about the tested `rows`."""

    path: Floats
    rows: Ints
    hidden: Floats
    residuals: Floats
    p_value: float
    conditionals: Floats
    """log p(y | x) and log p(x | y)."""


class _Side:
    """One variable: its bins, its curve, and its noise as a mixture of Gaussians."""

    def __init__(self, centres: Floats, blur: Floats, values: Floats, start: Ints) -> None:
        self.centres, self.blur = centres, blur
        counts = np.bincount(start, minlength=_STEPS).astype(float)
        self.curve = _spline(counts * 10, np.bincount(start, values, _STEPS).astype(float) * 10)
        left = np.square(values - self.curve[start]).mean()
        self.shares, self.means, self.variances = np.ones(1), np.zeros(1), np.array([left + 0.02])

    def free_the_noise(self) -> None:
        self.shares = np.array([0.3, 0.4, 0.3])
        self.means = np.array([-0.8, 0, 0.8]) * np.sqrt(self.variances)
        self.variances = np.array([0.45, 0.9, 0.45]) * self.variances

    def parts(self, values: Floats, blur: Floats) -> tuple[Floats, Floats, Floats]:
        """Return densities, errors and precisions, by component, value and step."""
        gaps = np.square(np.gradient(self.curve)).mean() / 12  # H lies between the steps.
        precision = 1 / (self.variances[:, None, None] + blur[:, None] + gaps)
        errors = (values[:, None] - self.means[:, None, None]) - self.curve
        heights = self.shares[:, None, None] * np.sqrt(precision / (2 * np.pi))
        exponent = np.maximum(errors * errors * (-0.5 * precision), -40)
        return heights * np.exp(exponent.astype(np.float32)), errors, precision

    def learn(self, weights: Floats, errors: Floats, precision: Floats) -> None:
        counts, moved = weights.sum(axis=(1, 2)) + 1e-9, weights * errors
        pull = (weights * precision).sum(axis=(0, 1))
        self.curve = _spline(pull, pull * self.curve + (moved * precision).sum(axis=(0, 1)))
        squares = (moved * errors * precision).sum(axis=(1, 2))
        self.variances = np.maximum(self.variances * (squares + 1) / (counts + 1), 1e-5)
        self.means = self.means + moved.sum(axis=(1, 2)) / counts
        self.shares = counts / counts.sum()


class _Fit:
    def __init__(self, counts: Floats, sides: list[_Side]) -> None:
        self.counts, self.sides = counts, sides
        self.prior, self.likelihood = np.full(_STEPS, 1 / _STEPS), -np.inf

    def improve(self, rounds: int) -> "_Fit":
        for _ in range(rounds):
            parts = [side.parts(side.centres, side.blur) for side in self.sides]
            of_x, of_y = (part[0].sum(axis=0) for part in parts)
            joint = (of_x * self.prior) @ of_y.T + 1e-9
            ratio = self.counts / joint
            others = ratio @ of_y * self.prior, ratio.T @ of_x * self.prior
            for side, (density, *rest), other in zip(self.sides, parts, others, strict=True):
                side.learn(density * other, *rest)
            mass = gaussian_filter1d((of_x * others[0]).sum(axis=0), 2) + 1e-3
            self.prior = mass / mass.sum()
        self.likelihood = float((self.counts * np.log(joint)).sum())
        return self


def fit_hidden_curve(pair: Floats) -> HiddenCurve:
    """`pair` has two standardised variables as its rows."""
    rows = some(pair.shape[1], TESTED_ROWS)
    few, binned = pair[:, rows], [_binned(values) for values in pair]
    counts = np.zeros([len(centres) for _, centres, _ in binned])
    np.add.at(counts, (binned[0][0], binned[1][0]), 1)
    fits = []
    for position in _starts(few):
        ranks = position.argsort().argsort() / len(position)
        even = (position - position.min()) / np.ptp(position)
        start = ((ranks + even) / 2 * (_STEPS - 1)).round().astype(np.int64)
        sides = [_Side(*bins[1:], v, start) for bins, v in zip(binned, few, strict=True)]
        fits.append(_Fit(counts, sides).improve(40))
    fits = sorted(fits, key=lambda fit: -fit.likelihood)[:2]
    for fit in fits:
        fit.improve(40)
        for side in fit.sides:
            side.free_the_noise()
    best = max((fit.improve(40) for fit in fits), key=lambda fit: fit.likelihood)
    return _tested(best.improve(160), few, rows)


def _tested(fit: _Fit, pair: Floats, rows: Ints) -> HiddenCurve:
    sharp, random = np.zeros(len(rows)), np.random.default_rng(0)
    each = [s.parts(v, sharp)[0].sum(axis=0) for s, v in zip(fit.sides, pair, strict=True)]
    running = np.cumsum(each[0] * each[1] * fit.prior, axis=1)
    path, p_values = np.array([side.curve for side in fit.sides]), []
    for _ in range(5):
        steps = (running < random.random((len(rows), 1)) * running[:, -1:]).sum(axis=1)
        hidden = steps + random.uniform(-0.5, 0.5, len(rows))
        residuals = pair - [np.interp(hidden, np.arange(_STEPS), curve) for curve in path]
        p_values.append(mutual_independence(np.vstack([hidden, residuals])))
    conditionals = np.log(running[:, -1]) - np.log(np.array(each) @ fit.prior)
    first, last = np.quantile(steps, [0.01, 0.99]).astype(int)
    path = path[:, first : last + 1]
    p_value = float(np.median(p_values))
    return HiddenCurve(path, rows, hidden / _STEPS, residuals, p_value, conditionals)


def mutual_independence(sources: Floats) -> float:
    """Return the least p-value among the pairs of rows, corrected for their number."""
    found = [independence(a, b) for a, b in combinations(map(Features, sources), 2)]
    return min(1.0, len(found) * min(found))


def _spline(weights: Floats, totals: Floats) -> Floats:
    gram = (_BASIS.T * weights) @ _BASIS + 2 * _STIFFNESS
    curve: Floats = _BASIS @ np.linalg.solve(gram, totals @ _BASIS)
    return curve


def _binned(values: Floats) -> tuple[Ints, Floats, Floats]:
    """Return each row's bin, and each bin's mean and variance."""
    distinct, where, counts = np.unique(values, return_inverse=True, return_counts=True)
    position = np.cumsum(counts) / len(values) + (distinct - distinct[0]) / np.ptp(distinct)
    bins = np.unique((position * _BINS / 2).astype(int), return_inverse=True)[1][where]
    sizes = np.bincount(bins)
    means = np.bincount(bins, values) / sizes
    return bins, means, np.bincount(bins, np.square(values - means[bins])) / sizes


def _starts(pair: Floats) -> Iterator[Floats]:
    """Yield first guesses at H: each variable, their main axis, the angle, the way along them."""
    x, y = pair
    yield from (x, y, x + np.copysign(1, x @ y) * y)
    angle = np.arctan2(y, x)
    around = np.sort(angle)
    widest = np.diff(around, append=around[0] + 2 * np.pi).argmax()
    yield (angle - around[widest] - 1e-9) % (2 * np.pi)
    marks = np.unique(pair[:, some(len(x), 250)], axis=1).T
    apart = cdist(marks, marks)
    near = apart <= np.sort(apart, axis=1)[:, [min(6, len(marks) - 1)]]
    tree = minimum_spanning_tree(apart).toarray() > 0
    along = shortest_path(apart * (near | tree), directed=False)
    one_end, other_end = np.unravel_index(along.argmax(), along.shape)
    yield (along[one_end] - along[other_end])[cdist(pair.T, marks).argmin(axis=1)]
