"""One mechanism from complete, weighted cases, by maximum likelihood."""

from collections.abc import Mapping, Sequence
from math import prod, sqrt
from typing import Any

import numpy as np
from msgspec.structs import asdict

from dagscope.arrays import Floats
from dagscope.models import laws
from dagscope.models.mechanisms import (
    Equation,
    Linear,
    Logistic,
    Mechanism,
    NoisyOr,
    States,
    Table,
    ranked,
)

_RIDGE = 0.01  # On standardized log odds. It keeps them finite where the data separate perfectly.
_ROOM = 1e-8  # The share of a logit's state that no case has. It keeps the cuts apart.


def estimated(
    kind: type[Mechanism],
    name: str,
    parents: Sequence[str],
    states: Mapping[str, States],
    columns: laws.Columns,
    weights: Floats,
    smoothing: float = 0.0,
    near: Mechanism | None = None,
) -> Mechanism:
    """`smoothing` is a count added to each cell of a table, or a penalty on logistic weights.

    A search starts from the numbers that are `near`, and a logit's then takes only the few steps
    that a round of EM needs.
    """
    if kind is Table:
        family = (*parents, name)
        cells = prod(len(states[each]) for each in family)
        counts = np.bincount(laws.row_numbers(family, states, columns), weights, cells) + smoothing
        rows = counts.reshape(-1, len(states[name]))
        rows[rows.sum(axis=1) <= 0] = 1
        return laws.as_table(parents, rows / rows.sum(axis=1, keepdims=True))
    x = np.empty((len(weights), len(parents)), order="F")
    for place, parent in enumerate(parents):
        x[:, place] = laws.numbers(states[parent], columns[parent])
    if kind is NoisyOr:
        on = columns[name] == ranked(states[name])[1]
        guess = near if isinstance(near, NoisyOr) else NoisyOr(dict.fromkeys(parents, 0.25), 0.25)
        hazards = laws.hazard([guess.leak, *map(guess.weights.get, parents)])
        leak, *strengths = _noisy_or((x != 0).astype(float), on, weights, hazards)
        return NoisyOr(dict(zip(parents, strengths, strict=True)), leak)
    shares = weights / weights.sum()
    centres = shares @ x
    x -= centres
    scales = np.sqrt(np.einsum("i,ij,ij->j", shares, x, x))
    scales[scales <= 1e-12 * np.abs(centres)] = np.inf  # A parent that never varies gets weight 0.
    x /= scales
    if kind is Linear:
        y, roots = columns[name] - shares @ columns[name], np.sqrt(shares)
        slopes = np.linalg.lstsq(x * roots[:, None], y * roots, rcond=1e-10)[0]
        base, sd = shares @ columns[name], sqrt(shares @ (y - x @ slopes) ** 2)
    else:
        ranks = np.argsort(ranked(states[name]))[columns[name]]
        counts = np.bincount(ranks, shares, len(states[name])) + _ROOM
        levels = np.log(counts.cumsum()[:-1] / counts[::-1].cumsum()[-2::-1])
        start: Floats = np.append(np.zeros(len(parents)), levels)
        if isinstance(near, Logistic):
            before = np.array([near.weights[parent] for parent in parents])
            levels = np.array([0, *near.cuts]) - near.bias - centres @ before
            start = np.append(before * np.nan_to_num(scales, posinf=0), levels)
        best = _ordered_logit(x, ranks, weights, smoothing, start, 0.1 if near else 1e-6)
        slopes, levels = np.split(best, [len(parents)])
        base, cuts = -levels[0], tuple((levels[1:] - levels[0]).tolist())
    found = dict(zip(parents, (slopes / scales).tolist(), strict=True))
    base = float(base - centres @ (slopes / scales))
    return Linear(found, base, sd) if kind is Linear else Logistic(found, base, cuts)


def minimized(loss: Any, start: Floats, bounds: Any = None, steps: int = 500) -> Floats:
    """`loss` returns its value and its gradient."""
    from scipy.optimize import minimize

    options: Any = {"ftol": 1e-12, "gtol": 1e-8, "maxiter": steps}
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x


def _ordered_logit(
    x: Floats, ranks: Any, weights: Floats, smoothing: float, numbers: Floats, precision: float
) -> Floats:
    """Newton's method on the slopes, then the rising levels of the score that part the states."""
    count, ridge = x.shape[1], _RIDGE + smoothing
    width = len(numbers) - count + 1
    sizes = np.bincount(ranks, weights, width)[1:-1] + _ROOM * weights.sum()
    differences = np.diff(np.eye(width - 1), axis=0)

    def loss(numbers: Floats) -> tuple[float, Floats, Floats]:
        slopes, levels = numbers[:count], np.array([-np.inf, *numbers[count:], np.inf])
        scores, gaps = x @ slopes, np.diff(numbers[count:])
        below = laws.softplus(levels[ranks] - scores)
        above = laws.softplus(scores - levels[1:][ranks])
        value = weights @ (below + above) + ridge * slopes @ slopes / 2
        return value - sizes @ np.log(-np.expm1(-gaps)), below, above

    def by_level(lower: Floats, upper: Floats) -> Any:
        return np.bincount(ranks, lower, width)[1:] + np.bincount(ranks, upper, width)[:-1]

    value, below, above = loss(numbers)
    for _ in range(100):
        up, down = -np.expm1(-below), -np.expm1(-above)
        gaps = np.diff(numbers[count:])
        odds = np.exp(-gaps) / -np.expm1(-gaps)
        gradient = np.append(
            weights * (down - up) @ x + ridge * numbers[:count],
            by_level(weights * up, -weights * down) - sizes * odds @ differences,
        )
        lower, upper = weights * up * (1 - up), weights * down * (1 - down)
        curve = np.diag(np.append(np.full(count, ridge), by_level(lower, upper) + 1e-9))
        curve[:count, :count] += x.T * (lower + upper) @ x
        curve[count:, count:] += differences.T * (sizes * odds * (1 + odds)) @ differences
        for at, column in enumerate(x.T):
            curve[at, count:] = curve[count:, at] = -by_level(lower * column, upper * column)
        step = np.linalg.solve(curve, gradient)
        done = np.abs(step).max() < precision or gradient @ step < 1e-9
        for share in 0.5 ** np.arange(60):
            trial = numbers - share * step
            if (np.diff(trial[count:]) > 1e-12).all():
                if done and share == 1:
                    return np.asarray(trial)
                if (found := loss(trial))[0] < value:
                    break
        else:
            break
        numbers, (value, below, above) = trial, found
    return numbers


def _noisy_or(active: Floats, on: Any, weights: Floats, start: Floats) -> list[float]:
    """The likelihood is concave in the hazards, of which the leak's comes first."""
    causes, shares = np.column_stack([np.ones(len(on)), active]), weights / weights.sum()

    def loss(hazards: Floats) -> tuple[float, Floats]:
        scores = causes @ hazards
        chances = -np.expm1(-scores)
        value = shares @ np.where(on, -np.log(chances), scores)
        return value, (shares * np.where(on, 1 - 1 / chances, 1)) @ causes

    best = minimized(loss, start.clip(1e-3, 20), [(1e-7, 20)] * len(start))
    found: list[float] = (-np.expm1(-best)).tolist()
    return found


def rounded(mechanism: Mechanism) -> Mechanism:
    """Keep three digits, for numbers that are only a likeness."""

    def short(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: short(each) for key, each in value.items()}
        if isinstance(value, tuple):
            return tuple(map(short, value))
        return float(f"{value:.3g}") if abs(value) > 1e-5 else 0.0

    if isinstance(mechanism, Table | Equation):
        return mechanism
    return type(mechanism)(**short(asdict(mechanism)))
