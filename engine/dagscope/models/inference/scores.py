"""A switch that is thrown by a sum S of many independent terms: σ(S), or 1 − exp(−S) if noisy.

Since σ(s) = ∫ exp(zs) / (2i sin πz) dz along any upright line with 0 < Re z < 1, the mean of σ(S)
is one integral over the moment function of S, which is a product. Through the saddle point, the
trapezoid rule gives ten digits, however small the result.
"""

from math import ceil, expm1, log, pi, tan
from typing import NamedTuple

import numpy as np
from numba import njit

from dagscope.arrays import Floats
from dagscope.models.equations.evaluation import sigmoid
from dagscope.models.equations.noises import logarithm
from dagscope.models.inference.tree_kernels import Array

_NEGLIGIBLE = 32.0  # exp(-32) is lost in rounding.
_REACH = 9.0  # Along the line, beyond which 1 / sin πz has died away.
_MOST_POINTS = 200_000


class Terms(NamedTuple):
    """A row for each parent, and a column for each state."""

    log_chances: Floats
    values: Floats

    def tilted(self, by: float) -> tuple[float, Floats]:
        """Return the log mean of exp(by × S), and the chances when weighted by that."""
        logs = (self.log_chances + by * self.values).T.copy()
        top = logs.max(axis=0)
        weights = np.exp(logs - top)
        totals = weights.sum(axis=0)
        return float(np.sum(top + np.log(totals))), (weights / totals).T


class Side(NamedTuple):
    """The switch being off, or on."""

    log_chance: float
    posteriors: Floats
    shortfall: float = 0.0


def summed(terms: Terms, offset: float, noisy: bool) -> tuple[Side, Side] | None:
    """Return the chances of off and on, with the parents' posteriors; None if out of reach."""
    prior = np.exp(terms.log_chances)
    if noisy:
        log_mean, posteriors = terms.tilted(-1)
        off = Side(log_mean - offset, posteriors)
        return off, _other_side(off, prior)
    # The rarer side is worked out, and the other follows without loss of digits.
    sign = -1 if offset + np.sum(prior * terms.values) > 0 else 1
    side = _mean_sigmoid(Terms(terms.log_chances, sign * terms.values), sign * offset)
    if side and side.log_chance > log(0.9):  # A rare, large term has misled the mean.
        sign = -sign
        side = _mean_sigmoid(Terms(terms.log_chances, sign * terms.values), sign * offset)
    if side is None:
        return None
    return (_other_side(side, prior), side) if sign > 0 else (side, _other_side(side, prior))


def _other_side(side: Side, prior: Floats) -> Side:
    rest = max(0.0, -expm1(side.log_chance))
    joint = np.maximum(prior - np.exp(side.log_chance) * side.posteriors, 0)
    return Side(float(logarithm(rest)), joint / rest if rest else prior)


def _mean_sigmoid(terms: Terms, offset: float) -> Side | None:
    def log_moment(by: float) -> float:
        return by * offset + terms.tilted(by)[0]

    if log_moment(2) - log_moment(1) < -_NEGLIGIBLE:  # So far out, σ(s) is exp(s).
        return Side(log_moment(1), terms.tilted(1)[1])
    low, high = 0.0, 1.0
    while high - low > 0.02 * min(low, 1 - high) + 1e-9:
        tilt = (low + high) / 2
        slope = offset + np.sum(terms.tilted(tilt)[1] * terms.values) - pi / tan(pi * tilt)
        low, high = (low, tilt) if slope > 0 else (tilt, high)
    centre = log_moment(tilt)
    # The rule wraps S around with this period. Chernoff's bound says when that does no harm.
    period = max(
        min((log_moment(tilt + step) - centre + _NEGLIGIBLE) / abs(step) for step in steps)
        for steps in np.outer([-tilt, 1 - tilt], 0.25 ** np.arange(5))
    )
    spacing = 2 * pi / period
    if (count := ceil(_REACH / spacing)) > _MOST_POINTS:
        return None
    along = spacing * np.arange(count + 1)
    integrand = spacing * np.exp(1j * along * offset) / np.sin(pi * (tilt + 1j * along))
    integrand[0] /= 2
    turns = np.exp(1j * spacing * terms.values)
    joint = _integrate(np.ascontiguousarray(terms.tilted(tilt)[1]), turns, integrand).clip(0)
    totals = joint.sum(axis=1, keepdims=True)
    return Side(centre + log(totals[0, 0]), joint / totals)


@njit(cache=True, nogil=True, error_model="numpy")
def _integrate(chances: Array, turns: Array, integrand: Array) -> Array:
    """Multiply every parent in, then integrate with each parent held at each of its states."""
    parents, width = chances.shape
    count, joint = len(integrand), np.zeros((parents, width))
    phases = np.empty(width, np.complex128)
    for dividing in (False, True):
        for parent in range(parents):
            for state in range(width):
                phases[state] = chances[parent, state]
            for point in range(count):
                factor = 1e-100 + 0j
                for state in range(width):
                    factor += phases[state]
                if dividing:
                    rest = integrand[point] * factor.conjugate() * (1 / _squared(factor))
                    for state in range(width):
                        joint[parent, state] += (rest * phases[state]).real
                elif _squared(integrand[point]) > 1e-280:
                    integrand[point] *= factor
                for state in range(width):
                    phases[state] *= turns[parent, state]
            while (
                count > 2
                and _squared(integrand[count - 1]) + _squared(integrand[count - 2]) < 1e-40
            ):
                count -= 1
    return joint


@njit(inline="always")
def _squared(number: complex) -> float:
    return number.real * number.real + number.imag * number.imag


def likeliest(terms: Terms, offset: float, noisy: bool) -> tuple[Side, Side]:
    """Return the best states of the parents for off and for on, as posteriors of 0 and 1."""
    return _likeliest(terms, offset, noisy, False), _likeliest(terms, offset, noisy, True)


def _likeliest(terms: Terms, offset: float, noisy: bool, on: bool) -> Side:
    """This is a knapsack problem. The log chance of a side is concave in S, so each of its tangents
    gives both a candidate and a bound. The best tangent's candidates are then improved greedily."""
    sign, rows = 1 if on else -1, np.arange(len(terms.values))

    def gain(score: Floats | float) -> Floats:
        if noisy:
            return logarithm(-np.expm1(-np.maximum(score, 0))) if on else -np.asarray(score)
        return np.asarray(-np.logaddexp(0, -sign * score))

    def slope(score: float) -> float:
        if noisy:
            return float(np.exp(-score) / -np.expm1(-score)) if on else -1.0
        return float(sign * sigmoid(-sign * score))

    def totals(states: Array) -> tuple[float, float]:
        return terms.log_chances[rows, states].sum(), offset + terms.values[rows, states].sum()

    def improved(states: Array) -> tuple[float, Array]:
        while True:
            prior, score = totals(states)
            priors = terms.log_chances - terms.log_chances[rows, states, None]
            moved = priors + gain(score + terms.values - terms.values[rows, states, None])
            parent, state = np.unravel_index(moved.argmax(), moved.shape)
            if not moved[parent, state] > gain(score) + 1e-12:
                return float(prior + gain(score)), states
            states[parent] = state

    low = max(offset + terms.values.min(axis=1).sum() - 1, 1e-12 if noisy else -np.inf)
    high, bound = offset + terms.values.max(axis=1).sum() + 1, np.inf
    candidates = {}
    for _ in range(50):
        touch = (low + high) / 2
        states = np.argmax(terms.log_chances + slope(touch) * terms.values, axis=1)
        prior, score = totals(states)
        bound = min(bound, prior + float(gain(touch)) + slope(touch) * (score - touch))
        candidates[score > touch] = states
        low, high = (touch, high) if score > touch else (low, touch)
        if low < score < high and slope(score) == slope(touch):
            break
    best, states = max(map(improved, candidates.values()), key=lambda found: found[0])
    shortfall = max(bound - best, 0.0) if best > -np.inf else 0.0
    return Side(best, np.eye(terms.values.shape[1])[states], shortfall)
