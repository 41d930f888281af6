"""The true effect in a model, beside what a crude and an adjusted analysis of it would find."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod, sqrt
from typing import NamedTuple

import numpy as np

from dagscope.arrays import Floats
from dagscope.errors import QueryError
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Names
from dagscope.models import laws
from dagscope.models.inference import exact, gaussian
from dagscope.models.inference.queries import MAX_JOINT
from dagscope.models.inference.question import asked
from dagscope.models.mechanisms import Randomized, States, ranked
from dagscope.models.model import BayesianNetwork, Model, require_directed
from dagscope.models.results import Accuracy
from dagscope.models.sampling import Cases, cases
from dagscope.prose import listed

_RUNS, _CASES = 10, 10_000
_MARGIN = 2.26 / sqrt(_RUNS)  # Student's t at 95%, for the mean of so many runs.
_KNOTS = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)


class Effect(NamedTuple):
    """`value` is None where the exposure does not vary in some group. `error` is a 95% margin."""

    value: float | None
    error: float = 0.0

    def __str__(self) -> str:
        if self.value is None:
            return "undefined"
        return f"{self.value:.3g} ± {self.error:.2g}" if self.error else f"{self.value:.3g}"

    def agrees_with(self, other: "Effect") -> bool:
        if self.value is None or other.value is None:
            return False
        slack = 1.5 * np.hypot(self.error, other.error) + 1e-9 * max(1, abs(other.value))
        return bool(abs(self.value - other.value) <= slack)


@dataclass(frozen=True)
class Effects:
    """The `true` effect is that in the population; the others are found among the selected."""

    true: Effect
    crude: Effect
    adjusted: Effect
    measure: str
    accuracy: Accuracy
    sentence: str
    witness: Witness


def compare_effects(
    model: Model, x: str | None = None, y: str | None = None, adjusted: Names | None = None
) -> Effects:
    """What is not given comes from the roles in the graph.

    A discrete exposure's highest state is compared with its lowest. For a continuous one, the
    effect is the slope of the best straight line; the true one is that of a randomized trial.
    """
    network, graph = require_directed(model, "An effect"), model.graph
    ends = [graph.require(end or role) for end, role in ((x, graph.exposure), (y, graph.outcome))]
    if any(len(end) != 1 for end in ends) or ends[0] == ends[1]:
        raise QueryError("To compare effects in the model, choose one exposure and one outcome.")
    (x,), (y,) = ends
    z = graph.require(graph.adjusted - {x, y} if adjusted is None else adjusted)
    if wrong := set(z) & {x, y, *graph.latent}:
        raise QueryError(f"{listed(wrong)} cannot be adjusted for: it is hidden, or an end.")
    if len(model.states[x]) == 1:
        raise QueryError(f"{x} has only one state, so it has no effect to speak of.")
    found = _gaussian(network, x, y, z) or _tabular(network, x, y, z)
    accuracy, (true, crude, corrected) = found or _simulated(network, x, y, z)
    sentence = f"The true effect is {true}. The crude estimate is {_judged(crude, true)}."
    if z:
        sentence += f" Adjusted for {listed(z)}, it is {_judged(corrected, true)}."
    measure = _measure(network, x, y)
    return Effects(true, crude, corrected, measure, accuracy, sentence, Witness.of((x, y, *z)))


Found = tuple[Accuracy, list[Effect]]


def _judged(estimate: Effect, true: Effect) -> str:
    if estimate.value is None or true.value is None:
        return "undefined, since the exposure does not vary in every group"
    if estimate.agrees_with(true):
        return f"{estimate}, which {'agrees' if estimate.error or true.error else 'is right'}"
    clear = not any(each.agrees_with(Effect(0.0)) for each in (estimate, true))
    turned = clear and estimate.value * true.value < 0
    return f"{estimate}, which {'has the wrong sign' if turned else 'is biased'}"


def _measure(network: BayesianNetwork, x: str, y: str) -> str:
    of_x, of_y = ([network.states[n][at] for at in ranked(network.states[n])] for n in (x, y))
    binary = sorted(network.values(y)) == [0, 1]
    what = f"P({y} = {of_y[-1]})" if binary else f"the mean of {y}"
    step = f"from {x} = {of_x[0]} to {x} = {of_x[-1]}" if of_x else f"for each unit of {x}"
    return f"The change in {what} {step}."


def _tidy(value: float | None) -> Effect:
    return Effect(None if value is None else round(value, 12) + 0.0)


def _gaussian(network: BayesianNetwork, x: str, y: str, z: Sequence[str]) -> Found | None:
    seen = gaussian.gaussian(asked(network, None, None).about([x, y, *z]))
    if not seen:
        return None
    means = []
    for value in (0, 1):
        forced = gaussian.gaussian(asked(network, None, {x: value}).about([y]))
        assert forced
        means.append(float(forced.means[forced.places[y]]))
    of_x, of_y, *of_z = (seen.loadings[seen.places[name]] for name in (x, y, *z))
    slopes = [_slope(of_x, of_y, np.reshape(held, (-1, len(of_x))).T) for held in ([], of_z)]
    return gaussian.EXACT, [_tidy(means[1] - means[0]), *map(_tidy, slopes)]


def _slope(x: Floats, y: Floats, others: Floats) -> float | None:
    rest = x - others @ np.linalg.lstsq(others, x)[0]
    return float(rest @ y / (rest @ rest)) if rest @ rest > 1e-18 * (x @ x) else None


def _tabular(network: BayesianNetwork, x: str, y: str, z: Sequence[str]) -> Found | None:
    def joint(names: Sequence[str], do: Mapping[str, str]) -> Floats | None:
        question = asked(network, None, do, population=bool(do)).about(names)
        tabular = exact.tabulated(question, names)
        solution = exact.solve(question, tabular, names) if tabular else None
        return solution.joint if solution else None

    states, values = network.states, np.array(network.values(y))
    if not 0 < prod(len(states[name]) for name in (*z, x, y)) <= MAX_JOINT:
        return None
    arms = [ranked(states[x])[at] for at in (0, -1)]
    seen, low, high = joint((*z, x, y), {}), *(joint([y], {x: states[x][at]}) for at in arms)
    if seen is None or low is None or high is None:
        return None
    strata = seen.reshape(-1, len(states[x]), len(values))
    estimates = [
        _standardized(each.sum(axis=2), each @ values, arms, 0)
        for each in (strata.sum(axis=0, keepdims=True), strata)
    ]
    return exact.EXACT, [_tidy(float((high - low) @ values)), *map(_tidy, estimates)]


def _standardized(shares: Floats, sums: Floats, arms: list[int], spare: float) -> float | None:
    """Average the arms' difference over the strata, of which a `spare` share may lack an arm."""
    sizes, usable = shares.sum(axis=1), (shares[:, arms] > 0).all(axis=1)
    if not usable.any() or sizes[~usable].sum() > spare * sizes.sum():
        return None
    low, high = (sums[usable, arm] / shares[usable, arm] for arm in arms)
    return float(np.average(high - low, weights=sizes[usable]))


def _simulated(network: BayesianNetwork, x: str, y: str, z: Sequence[str]) -> Found:
    rng, runs = np.random.default_rng(0), []
    estimate: Callable[..., float | None] = partial(_estimate, network.states, x, y)
    for _ in range(_RUNS):
        trial = cases(network, _CASES, rng, {x: Randomized()}, population=True)[0]
        study = cases(network, _CASES, rng, {})[0]
        runs.append([estimate(trial, ()), estimate(study, ()), estimate(study, z)])
    effects = [
        Effect(None) if None in values else Effect(float(np.mean(values)), _margin(values))
        for values in zip(*runs, strict=True)
    ]
    smooth = any(not network.states[name] for name in (x, *z)) and bool(z)
    detail = "margins are at 95%" + "; the adjustment is an additive spline regression" * smooth
    error = max(effect.error for effect in effects)
    return Accuracy(f"{_RUNS * _CASES:,} simulated cases", False, error, detail), effects


def _margin(values: Sequence[float]) -> float:
    return _MARGIN * float(np.std(values, ddof=1))


def _estimate(
    states: Mapping[str, States], x: str, y: str, columns: Cases, z: Sequence[str]
) -> float | None:
    outcome = np.asarray(laws.numbers(states[y], columns[y]), float)
    if not states[x]:
        return _slope(columns[x], outcome, _basis(states, columns, z))
    arms, width = [ranked(states[x])[at] for at in (0, -1)], len(states[x])
    if 0 < prod(len(states[name]) for name in z) <= 256:
        cells = laws.row_numbers((*z, x), states, columns)
        count = (cells.max() // width + 1) * width
        shares, sums = (np.bincount(cells, w, count).reshape(-1, width) for w in (None, outcome))
        return _standardized(shares.astype(float), sums.astype(float), arms, 0.002)
    basis, means = _basis(states, columns, z), []
    for arm in arms:
        if not (there := columns[x] == arm).any():
            return None
        means.append(basis.mean(axis=0) @ np.linalg.lstsq(basis[there], outcome[there])[0])
    return float(means[1] - means[0])


def _basis(states: Mapping[str, States], columns: Cases, z: Sequence[str]) -> Floats:
    parts = [np.ones(_CASES)]
    for name in z:
        column = columns[name]
        if states[name]:
            parts += [column == place for place in range(1, len(states[name]))]
        else:
            scaled = (column - column.mean()) / (column.std() or 1)
            parts += [scaled, *(np.maximum(scaled - at, 0) for at in np.quantile(scaled, _KNOTS))]
    return np.column_stack(parts)
