"""The expectation step of EM: the data filled in as the current model would have them.

Data that were selected are filled in too with the cases that selection left out, which makes the
fit one of the population (Dempster, Laird & Rubin 1977, on truncated data).
"""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

import numpy as np

from dagscope.arrays import Floats
from dagscope.errors import DataError
from dagscope.models import laws
from dagscope.models.equations.evaluation import grid
from dagscope.models.fitting.observations import Observations, sigma_points
from dagscope.models.inference.exact import tabulated
from dagscope.models.inference.factors import Factors
from dagscope.models.inference.gaussian import gaussian
from dagscope.models.inference.question import Known, asked
from dagscope.models.inference.tree import Tree, tree_for
from dagscope.models.model import BayesianNetwork
from dagscope.models.sampling import admitted, forward

_CASES = 20_000  # Drawn in one sampled step, as far as the limits for each row allow.
_PARTICLES = 40, 200
_POPULATION = 50_000


class Filled(NamedTuple):
    log_likelihood: float
    family: Callable[[str], tuple[laws.Columns, Floats]]
    """Gives weighted cases of a variable and its parents."""


Step = Callable[[BayesianNetwork], Filled]


def step_for(model: BayesianNetwork, seen: Observations) -> tuple[Step, bool]:
    """Return the step that suits models of this shape, and whether it is exact."""
    question = asked(model, None, None)
    if len(seen.columns) == len(model.states) and not seen.gaps:
        return lambda model: _sampled(model, seen, {}), True
    tabular = tabulated(question)
    if tabular and not tabular.folds and (tree := tree_for(tabular.factors)):
        counter = Counter(tree, seen, question.selection)
        return lambda model: _counted(model, counter), True
    if gaussian(question):
        return _Moments(seen), True
    exact = _classes(model).keys() == model.graph.latent and not (seen.gaps or question.selection)
    return lambda model: _sampled(model, seen, question.selection), exact


def _classes(model: BayesianNetwork) -> dict[str, Floats]:
    """Return all combinations of the hidden variables' states, if they are few enough to try."""
    names = [name for name, states in model.states.items() if states and name in model.graph.latent]
    if prod(len(model.states[name]) for name in names) > _PARTICLES[1]:
        return {}
    return dict(zip(names, grid([range(len(model.states[name])) for name in names]), strict=True))


class Counter:
    """Expected counts by a junction tree, with each distinct row worked out once."""

    def __init__(self, tree: Tree, seen: Observations, selection: Known) -> None:
        self.tree, self.selection, self.rows = tree, selection, seen.weights.sum()
        cases = np.repeat(tree.case(selection).astype(np.int16), len(seen.weights), axis=0)
        for name, column in seen.columns.items():
            cases[:, tree.places[name]] = np.nan_to_num(column, nan=-1)
        as_words = cases.view(f"V{cases.strides[0]}").ravel()
        _, firsts, kinds = np.unique(as_words, return_index=True, return_inverse=True)
        self.cases = cases[firsts].astype(np.int64)
        self.weights = np.bincount(kinds, seen.weights).astype(float)

    def counts(self, factors: Factors) -> tuple[float, list[Floats]]:
        passed = self.tree.run(factors, self.cases, self.weights, len(factors.scopes))
        return float(self.weights @ passed.totals), passed.counts

    def expected(self, factors: Factors, selected: bool) -> tuple[float, list[Floats]]:
        """Return the log total and the marginals of one case, of which nothing else is known."""
        case = self.tree.case(self.selection if selected else {})
        passed = self.tree.run(factors, case, None, len(factors.scopes))
        return float(passed.totals[0]), passed.counts


def _counted(model: BayesianNetwork, counter: Counter) -> Filled:
    tabular = tabulated(asked(model, None, None))
    assert tabular
    total, counts = counter.counts(tabular.factors)
    if counter.selection:
        (_, everyone), (log_share, selected) = (
            counter.expected(tabular.factors, among) for among in (False, True)
        )
        if log_share < -30:
            raise DataError("In this model next to no case is selected, so it cannot fit the data.")
        total -= counter.rows * log_share
        for count, usual, inside in zip(counts, everyone, selected, strict=True):
            count += counter.rows * (usual * np.exp(-log_share) - inside).clip(0)
    tables = {s[-1]: (s, count) for s, count in zip(tabular.factors.scopes, counts, strict=True)}

    def family(name: str) -> tuple[laws.Columns, Floats]:
        scope, count = tables[name]
        places = np.indices(count.shape).reshape(len(scope), -1)
        return dict(zip(scope, places, strict=True)), count.ravel()

    return Filled(total, family)


class _Moments:
    """For a Gaussian, the rows with the same gaps count only through their sums of products."""

    def __init__(self, seen: Observations) -> None:
        self.names, self.rows = list(seen.columns), seen.weights.sum()
        table = np.column_stack(list(seen.columns.values()))
        patterns, kinds = np.unique(np.isnan(table), axis=0, return_inverse=True)
        order = np.argsort(kinds, kind="stable")
        self.groups = []
        for gaps, rows in zip(
            patterns, np.split(order, np.cumsum(np.bincount(kinds))), strict=False
        ):
            part, weights = table[rows][:, ~gaps], seen.weights[rows]
            means = weights @ part / weights.sum()
            scatter = (part - means).T * weights @ (part - means)
            self.groups.append((np.flatnonzero(~gaps), weights.sum(), means, scatter))

    def __call__(self, model: BayesianNetwork) -> Filled:
        prior = gaussian(asked(model, None, None))
        assert prior
        covariance = prior.loadings @ prior.loadings.T
        places = np.array([prior.places[name] for name in self.names])
        total, pull, push = 0.0, np.zeros(len(covariance)), np.zeros_like(covariance)
        for present, count, means, scatter in self.groups:
            there = places[present]
            block, off = np.ix_(there, there), means - prior.means[there]
            sign, log_volume = np.linalg.slogdet(2 * np.pi * covariance[block])
            if sign <= 0:
                raise DataError("Some columns fix each other exactly, so gaps cannot be filled in.")
            precision = np.linalg.inv(covariance[block])
            spread = precision @ (scatter + count * np.outer(off, off))
            total -= (count * log_volume + np.trace(spread)) / 2
            pull[there] += count * precision @ off
            push[block] += spread @ precision - count * precision
        shift = covariance @ pull / self.rows
        filled = covariance + covariance @ push @ covariance / self.rows - np.outer(shift, shift)
        points = sigma_points(prior.means + shift, filled)
        columns = dict(zip(prior.places, points.T, strict=True))
        return Filled(total, lambda _: (columns, np.full(len(points), self.rows / len(points))))


def _sampled(model: BayesianNetwork, seen: Observations, selection: Known) -> Filled:
    """Fill each row with gaps in many ways, weighted by the chance of the rest of the row.

    The seed is the same each time, so that the steps can settle.
    """
    rng, count = np.random.default_rng(0), len(seen.weights)
    given = {**seen.columns, **{name: np.full(count, at) for name, at in selection.items()}}
    classes = _classes(model)
    kinds = max(map(len, classes.values()), default=1)
    open_rows = np.full(count, len(given) + len(classes) < len(model.states))
    for column in given.values():
        open_rows |= np.isnan(column)
    each = np.clip(_CASES // max(1, open_rows.sum()), *_PARTICLES)
    copies = kinds * np.where(open_rows, -(-each // kinds), 1)
    origin, starts = np.repeat(np.arange(count), copies), np.cumsum(copies) - copies
    columns: dict[str, Any] = {}
    logs = np.zeros(size := len(origin))
    given = {name: column[origin] for name, column in given.items()}
    given |= {name: np.tile(column, size // kinds) for name, column in classes.items()}
    for name, states in model.states.items():
        column = given[name] if name in given else np.full(size, np.nan)
        if (gaps := np.isnan(column)).any():
            column = np.where(gaps, laws.draw(model, name, columns, size, rng), column)
        columns[name] = column.astype(np.int16) if states else column
        if (
            name in given
            and (fit := laws.log_likelihood(model, name, columns, size, rng)) is not None
        ):
            logs += np.where(gaps, 0, fit)
    tops = np.maximum.reduceat(logs, starts)
    # A row that a fixed equation rules out still counts for the other mechanisms.
    weights = np.exp(np.maximum(logs, -1e300) - np.maximum(tops, -1e300)[origin])
    sums = np.add.reduceat(weights, starts)
    total = float(seen.weights @ (tops + np.log(sums * kinds / copies)))
    weights *= (seen.weights / sums)[origin]
    if selection:
        everyone = forward(model, _POPULATION, rng, {})
        inside, rows = admitted(everyone, selection), seen.weights.sum()
        if inside.sum() < 50:
            raise DataError("In this model next to no case is selected, so it cannot fit the data.")
        total -= rows * np.log(inside.mean())
        columns = {name: np.append(columns[name], everyone[name][~inside]) for name in columns}
        weights = np.append(weights, np.full(np.sum(~inside), rows / inside.sum()))
    return Filled(total, lambda _: (columns, weights))
