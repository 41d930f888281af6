"""The random terms of equations: how each is drawn, and its density or its probabilities."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import comb, lgamma, log, pi
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagscope.arrays import Floats

_lgamma, _comb = np.vectorize(lgamma), np.vectorize(comb, otypes=[float])


@dataclass(frozen=True)
class Noise:
    """Each function takes the noise's arguments last, as arrays."""

    needs: str
    allows: Callable[..., Any]
    draw: Callable[..., Any]  # With a generator and a size.
    log_density: Callable[..., Any] | None = None  # Of a continuous noise, with a value.
    span: Callable[..., tuple[float, float]] | None = None  # Of one with finitely many values.
    chance: Callable[..., Any] | None = None  # Of one such value.


def logarithm(values: Any) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values))


def normal_log_density(x: Any, mean: Any, sd: Any) -> Any:
    return -0.5 * ((x - mean) / sd) ** 2 - np.log(sd) - 0.5 * log(2 * pi)


def _student_log_density(x: Floats, df: Floats) -> Any:
    scale = _lgamma((df + 1) / 2) - _lgamma(df / 2) - 0.5 * np.log(df * pi)
    return scale - (df + 1) / 2 * np.log1p(x * x / df)


def _binomial_chance(k: int, n: Floats, p: Floats) -> Any:
    return _comb(n.astype(int), k) * p**k * (1 - p) ** np.maximum(n - k, 0)


def chosen(chances: Floats, uniform: Floats) -> NDArray[np.intp]:
    """Return a column of each row of `chances`, by inverting its distribution at `uniform`."""
    total = np.cumsum(chances, axis=-1)
    at, places = uniform * total[..., -1], np.zeros(len(uniform), np.intp)
    for place in range(total.shape[-1] - 1):
        places += total[..., place] <= at
    return places


def _whole(x: Floats) -> Any:
    return (x == np.floor(x)) & (np.abs(x) < 1e15)


NOISES: Mapping[str, Noise] = {
    "normal": Noise(
        "a standard deviation of 0 or more",
        lambda mean, sd: sd >= 0,
        lambda rng, size, mean, sd: mean + sd * rng.standard_normal(size),
        normal_log_density,
    ),
    "uniform": Noise(
        "its lower end first",
        lambda low, high: low <= high,
        lambda rng, size, low, high: low + (high - low) * rng.random(size),
        lambda x, low, high: np.log(((low <= x) & (x <= high)) / (high - low)),
    ),
    "laplace": Noise(
        "a scale of 0 or more",
        lambda mean, scale: scale >= 0,
        lambda rng, size, mean, scale: mean + scale * rng.laplace(size=size),
        lambda x, mean, scale: -np.abs(x - mean) / scale - np.log(2 * scale),
    ),
    "exponential": Noise(
        "a rate above 0",
        lambda rate: rate > 0,
        lambda rng, size, rate: rng.standard_exponential(size) / rate,
        lambda x, rate: np.where(x >= 0, np.log(rate) - rate * x, -np.inf),
    ),
    "student": Noise(
        "degrees of freedom above 0",
        lambda df: df > 0,
        lambda rng, size, df: rng.standard_t(df, size),
        _student_log_density,
    ),
    "poisson": Noise(
        "a mean from 0 to 1e15",
        lambda mean: (mean >= 0) & (mean <= 1e15),
        lambda rng, size, mean: rng.poisson(mean, size),
    ),
    "bernoulli": Noise(
        "a probability from 0 to 1",
        lambda p: (p >= 0) & (p <= 1),
        lambda rng, size, p: rng.random(size) < p,
        span=lambda p: (0, 1),
        chance=lambda k, p: p if k else 1 - p,
    ),
    "binomial": Noise(
        "a whole number of trials and a probability from 0 to 1",
        lambda n, p: _whole(n) & (n >= 0) & (p >= 0) & (p <= 1),
        lambda rng, size, n, p: rng.binomial(n.astype(np.int64), p, size),
        span=lambda n, p: (0, n.max()),
        chance=_binomial_chance,
    ),
    "randint": Noise(
        "two whole numbers, the lower first",
        lambda low, high: _whole(low) & _whole(high) & (low <= high),
        lambda rng, size, low, high: low + np.floor((high - low + 1) * rng.random(size)),
        span=lambda low, high: (low.min(), high.max()),
        chance=lambda k, low, high: ((low <= k) & (k <= high)) / (high - low + 1),
    ),
    "categorical": Noise(
        "weights of 0 or more, not all 0",
        lambda *p: (np.min(np.broadcast_arrays(*p), axis=0) >= 0) & (sum(p) > 0),
        lambda rng, size, *p: chosen(np.stack(np.broadcast_arrays(*p), -1), rng.random(size)),
        span=lambda *p: (0, len(p) - 1),
        chance=lambda k, *p: p[k] / sum(p),
    ),
}
