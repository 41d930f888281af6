"""The expectation step of EM: the data filled in as the current model would have them.

Data that were selected are filled in too with the cases that selection left out, which makes the
fit one of the population (Dempster, Laird & Rubin 1977, on truncated data).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dagscope.arrays import Floats
from dagscope.errors import DataError
from dagscope.models import laws
from dagscope.models.fitting.copies import Cases, Copies
from dagscope.models.fitting.observations import Observations, sigma_points
from dagscope.models.fitting.parts import Part
from dagscope.models.inference.exact import tabulated
from dagscope.models.inference.factors import Factors
from dagscope.models.inference.gaussian import gaussian
from dagscope.models.inference.question import Known, asked
from dagscope.models.inference.tree import Tree, tree_for
from dagscope.models.model import BayesianNetwork
from dagscope.models.sampling import admitted, forward

_POPULATION = 50_000


class Filled(NamedTuple):
    log_likelihood: float
    family: Callable[[str], Cases]
    """Gives weighted cases of a variable and its parents."""


Step = Callable[[BayesianNetwork], Filled]


def step_for(part: Part) -> tuple[Step, bool]:
    """Return the step that suits the models of this part, and whether it is exact."""
    model, seen = part.model, part.seen
    question = asked(model, None, None)
    if not part.complete:
        tabular = tabulated(question)
        if tabular and not tabular.folds and (tree := tree_for(tabular.factors)):
            counter = Counter(tree, seen, question.selection)
            return _given_outside(part, lambda model: _counted(model, counter)), True
        if gaussian(question):
            return _given_outside(part, _Moments(seen)), True
    copies = Copies(part, question.selection)
    exact = copies.exact and not question.selection
    return lambda model: _copied(model, copies, question.selection), exact


def _given_outside(part: Part, joint: Step) -> Step:
    """Take the parents from outside out of the likelihood, since other parts count them."""
    model, weights, outside = part.model, part.seen.weights, 0.0
    for name in [name for name in model.states if name not in part.names]:
        column = {name: part.seen.columns[name].astype(int if model.states[name] else float)}
        logs = laws.log_likelihood(model, name, column, len(weights), np.random.default_rng(0))
        outside += weights @ np.asarray(logs)

    def step(model: BayesianNetwork) -> Filled:
        total, family = joint(model)
        return Filled(total - outside, family)

    return step


def _selecting(model: BayesianNetwork) -> tuple[str, ...]:
    """Return the variables for which the cases that were left out make a difference."""
    return model.graph.bits.names(model.graph.bits.ancestors(model.graph.selected_mask))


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
    names = [scope[-1] for scope in tabular.factors.scopes]
    if counter.selection:
        (_, everyone), (log_share, selected) = (
            counter.expected(tabular.factors, among) for among in (False, True)
        )
        if log_share < -30:
            raise DataError("In this model next to no case is selected, so it cannot fit the data.")
        total -= counter.rows * log_share
        for at in map(names.index, _selecting(model)):
            counts[at] += counter.rows * (everyone[at] * np.exp(-log_share) - selected[at]).clip(0)
    tables = dict(zip(names, zip(tabular.factors.scopes, counts, strict=True), strict=True))

    def family(name: str) -> Cases:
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


def _copied(model: BayesianNetwork, copies: Copies, selection: Known) -> Filled:
    total, families = copies(model)
    if selection:
        everyone = forward(model, _POPULATION, np.random.default_rng(2), {})
        inside, rows = admitted(everyone, selection), copies.weights.sum()
        if inside.sum() < 50:
            raise DataError("In this model next to no case is selected, so it cannot fit the data.")
        total -= rows * np.log(inside.mean())
        for name in _selecting(model):
            columns, weights = families[name]
            families[name] = (
                {n: np.append(column, everyone[n][~inside]) for n, column in columns.items()},
                np.append(weights, np.full(np.sum(~inside), rows / inside.sum())),
            )
    return Filled(total, families.__getitem__)
