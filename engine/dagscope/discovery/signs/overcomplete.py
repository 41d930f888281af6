"""Two variables as linear mixtures of three independent sources: overcomplete ICA.

After Hoyer, Shimizu, Kerminen & Palviainen (2008), each source is a mixture of Gaussians, which
makes the likelihood exact. A source moves the pair in one direction. One that moves only Y is Y's
own noise; if none moves only X, then whatever moves X moves Y too, so X causes Y.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from dagscope.arrays import Floats, Ints
from dagscope.discovery.signs.curve import TESTED_ROWS, mutual_independence
from dagscope.discovery.signs.inputs import some

_PARTS = 3
_CHOICES = np.array(list(product(range(_PARTS), repeat=3)))
_MEMBERS = np.eye(_PARTS)[_CHOICES].reshape(len(_CHOICES), -1)
"""For each Gaussian of the pair, which part of each source it takes."""
_FLOOR = 1e-4
CLEAR_GAIN = 20.0
_OWN_X, _OWN_Y, _HIDDEN = range(3)


@dataclass(frozen=True)
class Sources:
    """`directions` has a row for X's noise, Y's noise and the hidden cause; `drawn` has their
    values in the tested `rows`, from the posterior. `gains` are twice the log-likelihood that
    an effect of X on Y, and one of Y on X, add to a hidden cause alone."""

    symbol: str
    directions: Floats
    rows: Ints
    drawn: Floats
    p_value: float
    gains: tuple[float, float]
    conditionals: Floats
    """log p(y | x) and log p(x | y)."""


class _Model:
    """The parameters are three angles, then the logits, means and log deviations of the parts."""

    def __init__(self, parameters: Floats) -> None:
        angles, (logits, means, deviations) = parameters[:3], parameters[3:].reshape(3, 3, _PARTS)
        self.directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        self.shares, self.means = softmax(logits, axis=1), means
        self.variances = np.exp(2 * deviations)
        self.axes = self.directions.repeat(_PARTS, axis=0)
        self.weights = np.exp(_MEMBERS @ np.log(self.shares).ravel())
        self.centres = _MEMBERS * means.ravel() @ self.axes
        scaled = _MEMBERS * self.variances.ravel()
        self.spreads = (self.axes.T * scaled[:, None]) @ self.axes + _FLOOR * np.eye(2)
        self.precisions = np.linalg.inv(self.spreads)

    def posterior(self, powers: Floats) -> tuple[Floats, Floats]:
        """Return each Gaussian's share in each row, and each row's log density."""
        p = self.precisions
        pulled = (p @ self.centres[:, :, None])[:, :, 0]
        height = np.log(self.weights / (2 * np.pi)) - np.log(np.linalg.det(self.spreads)) / 2
        constant = height - (pulled * self.centres).sum(axis=1) / 2
        terms = [constant, *pulled.T, -p[:, 0, 0] / 2, -p[:, 0, 1], -p[:, 1, 1] / 2]
        logs = np.transpose(terms) @ powers
        top = logs.max(axis=0)
        shares = np.exp(np.maximum(logs - top, -50))
        total = shares.sum(axis=0)
        return shares / total, top + np.log(total)


def _loss(parameters: Floats, powers: Floats) -> tuple[float, Floats]:
    model = _Model(parameters)
    shares, logs = model.posterior(powers)
    sums, centres, p = shares @ powers.T, model.centres, model.precisions
    counts, first, second = sums[:, 0], sums[:, 1:3], sums[:, [3, 4, 4, 5]].reshape(-1, 2, 2)
    off = first - counts[:, None] * centres
    scatter = second - first[:, :, None] * centres[:, None] - centres[:, :, None] * off[:, None]
    by_centre = _MEMBERS.T @ (p @ off[:, :, None])[:, :, 0]
    by_spread = np.tensordot(_MEMBERS.T, p @ scatter @ p - counts[:, None, None] * p, 1)
    stretch = (by_spread @ model.axes[:, :, None])[:, :, 0] * model.variances.reshape(-1, 1)
    turned = model.axes @ np.array([[0, 1], [-1, 0]])
    by_angle = ((by_centre * model.means.reshape(-1, 1) + stretch) * turned).sum(axis=1)
    gradient = np.concatenate([
        by_angle.reshape(3, _PARTS).sum(axis=1),
        counts @ _MEMBERS - len(logs) * model.shares.ravel(),
        (by_centre * model.axes).sum(axis=1),
        (stretch * model.axes).sum(axis=1),
    ])  # fmt: skip
    return -logs.mean(), -gradient / len(logs)


def _fit(start: Floats, powers: Floats, fixed: list[int], steps: int) -> tuple[float, Floats]:
    # Narrower parts would fit single rows.
    unexplained = 1.001 - powers[4].mean() ** 2 / (powers[3].mean() * powers[5].mean())
    narrowest = np.log(2.5 * np.sqrt(unexplained / powers.shape[1]))
    bounds = [(-7.0, 7.0)] * 12 + [(-30.0, 30.0)] * 9 + [(narrowest, 3.0)] * 9
    for source in fixed:
        bounds[source] = (start[source], start[source])
    found = minimize(
        _loss, start, (powers,), "L-BFGS-B", jac=True, bounds=bounds, options={"maxiter": steps}
    )
    return float(found.fun), found.x


def _start(*angles: float) -> Floats:
    parts = [[0, 0.3, 0], [-0.55, 0.05, 0.6], np.log([0.45, 0.35, 0.5])]
    return np.concatenate([angles, np.repeat(np.array(parts), 3, axis=0).ravel()])


def _untilted(parameters: Floats) -> Floats:
    """Return them with the sources that are nearest the two axes laid on those axes."""
    order = np.argsort(np.abs(np.sin(parameters[:3])))[[0, 2, 1]]
    angles = np.array([0, np.pi / 2, parameters[order[_HIDDEN]]])
    parts = parameters[3:].reshape(3, 3, _PARTS)[:, order]
    parts[1] *= np.sign(np.cos(parameters[order] - angles))[:, None]
    return np.concatenate([angles, parts.ravel()])


def fit_sources(pair: Floats) -> Sources:
    """`pair` has two standardised variables as its rows."""
    rows = some(pair.shape[1], TESTED_ROWS)
    x, y = pair[:, rows]
    powers, up = np.array([np.ones(len(x)), x, y, x * x, x * y, y * y]), np.pi / 2
    lean = np.copysign(np.pi / 4, x @ y)

    def best(starts: list[Floats], fixed: list[int]) -> tuple[float, Floats]:
        leader = min((_fit(start, powers, fixed, 25) for start in starts), key=lambda fit: fit[0])
        return _fit(leader[1], powers, fixed, 100)

    fits = {"<->": best([_start(0, up, lean * k) for k in (0.6, 1, 1.4)], [_OWN_X, _OWN_Y])}
    tilts = [(1, -1), (1.3, 0.4), (0.5, -1.3)]
    forward = [_start(a * lean, up, b * lean) for a, b in tilts]
    backward = [_start(0, up - a * lean, up - b * lean) for a, b in tilts]
    fits["-->"] = best([fits["<->"][1], *forward], [_OWN_Y])
    fits["<--"] = best([fits["<->"][1], *backward], [_OWN_X])
    for symbol in ("-->", "<--"):  # A freer fit may lead the plain one to a higher top.
        again = _fit(_untilted(fits[symbol][1]), powers, [_OWN_X, _OWN_Y], 50)
        fits["<->"] = min(fits["<->"], again, key=lambda fit: fit[0])
    gains = [2 * len(x) * (fits["<->"][0] - fits[symbol][0]) for symbol in ("-->", "<--")]
    symbol = "<->" if max(gains) < CLEAR_GAIN else "-->" if gains[0] > gains[1] else "<--"
    model = _Model(fits[symbol][1])
    shares, logs = model.posterior(powers)
    random = np.random.default_rng(0)
    draws = [_draw(model, shares, pair[:, rows], random) for _ in range(5)]
    p_value = float(np.median([mutual_independence(drawn) for drawn in draws]))
    conditionals = logs - np.array([_marginal(model, 0, x), _marginal(model, 1, y)])
    return Sources(
        symbol, model.directions, rows, draws[0], p_value, (gains[0], gains[1]), conditionals
    )


def _marginal(model: _Model, axis: int, values: Floats) -> Floats:
    variances = model.spreads[:, axis, axis]
    bells = np.exp(-np.square(values[:, None] - model.centres[:, axis]) / (2 * variances))
    logs: Floats = np.log(bells @ (model.weights / np.sqrt(2 * np.pi * variances)) + 1e-300)
    return logs


def _draw(model: _Model, shares: Floats, pair: Floats, random: np.random.Generator) -> Floats:
    """Draw sources from their prior, and move them the least that reproduces the pair."""
    picked = (shares.cumsum(axis=0)[:-1] < random.random(pair.shape[1])).sum(axis=0)
    parts = np.arange(3), _CHOICES[picked]
    variances = model.variances[parts]
    sources = random.normal(model.means[parts], np.sqrt(variances))
    missed = pair.T - sources @ model.directions
    pull = (model.precisions[picked] @ missed[:, :, None])[:, :, 0]
    drawn: Floats = (sources + variances * (pull @ model.directions.T)).T
    return drawn
