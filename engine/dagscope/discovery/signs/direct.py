"""One variable as the cause of the other, with no hidden cause: effect = f(cause) + noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.discovery.signs.dependence import Features, after_curve, after_line, normality
from dagscope.discovery.signs.smoothing import Smooth, evening, smooth

_PARTS = 5


@dataclass(frozen=True)
class Direct:
    """Both variables are standardised."""

    cause: Features
    effect: Floats

    @cached_property
    def fit(self) -> Smooth:
        return smooth(self.cause.values, self.effect)

    @cached_property
    def residuals(self) -> Floats:
        return self.effect - self.fit(self.cause.values)

    @cached_property
    def p_value(self) -> float:
        """Of the hypothesis that the curve's residuals are independent of the cause."""
        return after_curve(self.cause, Features(self.residuals))

    @cached_property
    def slope(self) -> float:
        return float(self.cause.values @ self.effect / len(self.effect))

    @cached_property
    def line_residuals(self) -> Floats:
        return self.effect - self.slope * self.cause.values

    @cached_property
    def line_p_value(self) -> float:
        return after_line(self.cause, Features(self.line_residuals))

    @property
    def bend(self) -> float:
        """The share of what a line leaves that the curve explains."""
        return float(1 - self.residuals.var() / self.line_residuals.var())

    @property
    def noiseless(self) -> bool:
        """Judged by the middle of the effect, since one wild value can set its variance."""
        middle = np.ptp(np.quantile(self.effect, [0.25, 0.75]))
        return bool(np.median(np.abs(self.residuals)) < 1e-4 * middle)

    @property
    def gaussian(self) -> bool:
        """Whether it looks like a straight line in a Gaussian cause, with Gaussian noise."""
        shapes = normality(self.cause.values), normality(self.line_residuals)
        return min(self.line_p_value * 10, *shapes) > 1e-3

    @cached_property
    def stretched(self) -> tuple["Direct", Floats]:
        """The same on the scale that suits the effect best, and the log slope of that scale."""
        effect, slopes = evening(self.cause.values, self.effect)
        return Direct(self.cause, effect), np.log(slopes)

    def likelihoods(self, rows: Ints, spreading: bool) -> Floats:
        """Return log p(effect | cause) in `rows`. `spreading` noise may grow with the cause."""
        cause, residuals = self.cause.values[rows], self.residuals[rows]
        if not spreading:
            return _log_density(residuals)
        place, sizes = cause.argsort().argsort() / len(rows), np.abs(residuals)
        logs = np.log(sizes + 0.3 * np.median(sizes) + 1e-9)
        scale = np.exp(smooth(place, logs)(place))
        tries = [_log_density(residuals / scale**k) - k * np.log(scale) for k in (1, 1.4)]
        best: Floats = max(tries, key=np.sum)
        return best


def _log_density(values: Floats) -> Floats:
    """Return the log density at each value of a mixture of Gaussians that is fitted to them."""
    means = np.quantile(values, (np.arange(_PARTS) + 0.5) / _PARTS)[:, None]
    variances, shares = np.full((_PARTS, 1), values.var() / 3), np.full((_PARTS, 1), 1 / _PARTS)
    variances[_PARTS // 2] *= 6
    floor = 1e-3 * np.ptp(means) ** 2 + 1e-12
    for _ in range(80):
        squares = np.square(values - means)
        parts = shares / np.sqrt(2 * np.pi * variances) * np.exp(-squares / (2 * variances))
        density = parts.sum(axis=0) + 1e-100
        parts /= density
        counts = parts.sum(axis=1, keepdims=True) + 1e-9
        variances = (parts * squares).sum(axis=1, keepdims=True) / counts + floor / 10
        means, shares = parts @ values[:, None] / counts, counts / len(values)
    logs: Floats = np.log(density)
    return logs
