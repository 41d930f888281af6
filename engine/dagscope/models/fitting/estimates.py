"""One mechanism from complete, weighted cases, by maximum likelihood."""

from collections.abc import Mapping, Sequence
from math import prod, sqrt
from typing import Any

import numpy as np
from msgspec.structs import asdict

from dagscope.arrays import Floats
from dagscope.models import laws
from dagscope.models.equations.evaluation import sigmoid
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


def estimated(
    kind: type[Mechanism],
    name: str,
    parents: Sequence[str],
    states: Mapping[str, States],
    columns: laws.Columns,
    weights: Floats,
    smoothing: float = 0.0,
) -> Mechanism:
    """`smoothing` is a count added to each cell of a table, or a penalty on logistic weights."""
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
        leak, *strengths = _noisy_or((x != 0).astype(float), on, weights)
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
        base, slopes, cuts = _ordered_logit(x, ranks, len(states[name]), weights, smoothing)
    found = dict(zip(parents, (slopes / scales).tolist(), strict=True))
    base = float(base - centres @ (slopes / scales))
    return Linear(found, base, sd) if kind is Linear else Logistic(found, base, cuts)


def minimized(loss: Any, start: Floats, bounds: Any = None, steps: int = 500) -> Floats:
    """`loss` returns its value and its gradient."""
    from scipy.optimize import minimize

    options: Any = {"ftol": 1e-12, "gtol": 1e-8, "maxiter": steps}
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x


def _ordered_logit(
    x: Floats, ranks: Any, width: int, weights: Floats, smoothing: float
) -> tuple[float, Floats, tuple[float, ...]]:
    count, total, ridge = x.shape[1], weights.sum(), _RIDGE + smoothing
    sizes = np.bincount(ranks, weights, width)[1:-1]

    def loss(numbers: Floats) -> tuple[float, Floats]:
        bias, slopes, gaps = numbers[0], numbers[1 : count + 1], numbers[count + 1 :]
        cuts, scores = np.array([-np.inf, 0, *np.cumsum(gaps), np.inf]), bias + x @ slopes
        below, above = cuts[ranks] - scores, scores - cuts[ranks + 1]
        value = weights @ (np.logaddexp(0, below) + np.logaddexp(0, above))
        value += ridge * slopes @ slopes / 2 - sizes @ np.log(-np.expm1(-gaps))
        up, down = weights * sigmoid(below), weights * sigmoid(above)
        by_cut = np.bincount(ranks, up, width)[2:] - np.bincount(ranks, down, width)[1:-1]
        by_gap = np.cumsum(by_cut[::-1])[::-1] - sizes / np.expm1(gaps)
        gradient = np.concatenate([[np.sum(down - up)], (down - up) @ x + ridge * slopes, by_gap])
        return value / total, gradient / total

    start = np.concatenate([np.zeros(count + 1), np.ones(width - 2)])
    found = minimized(loss, start, [(None, None)] * (count + 1) + [(1e-6, 100)] * (width - 2))
    return found[0], found[1 : count + 1], tuple(np.cumsum(found[count + 1 :]).tolist())


def _noisy_or(active: Floats, on: Any, weights: Floats) -> list[float]:
    """The likelihood is concave in the hazards, of which the leak's comes first."""
    causes, shares = np.column_stack([np.ones(len(on)), active]), weights / weights.sum()

    def loss(hazards: Floats) -> tuple[float, Floats]:
        scores = causes @ hazards
        chances = -np.expm1(-scores)
        value = shares @ np.where(on, -np.log(chances), scores)
        return value, (shares * np.where(on, 1 - 1 / chances, 1)) @ causes

    count = causes.shape[1]
    found: list[float] = (
        -np.expm1(-minimized(loss, np.full(count, 0.3), [(1e-7, 20)] * count))
    ).tolist()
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
