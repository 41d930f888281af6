"""Exact inference where every variable is linear in its parents, with normal noise."""

from collections.abc import Mapping
from math import erf, inf, sqrt
from typing import NamedTuple

import numpy as np

from dagscope.arrays import Floats
from dagscope.models.equations.noises import normal_log_density
from dagscope.models.inference.question import Question
from dagscope.models.inference.solution import BINS, Solution
from dagscope.models.laws import as_linear
from dagscope.models.mechanisms import Linear
from dagscope.models.model import BayesianNetwork
from dagscope.models.results import Accuracy, Belief

EXACT = Accuracy("Gaussian algebra")
MOST_VARIABLES = 4_000
_REACH = 3.0  # Standard deviations to either side, in a histogram.
_BELL = tuple(
    (np.diff([erf(z / sqrt(2)) for z in np.linspace(-_REACH, _REACH, BINS + 1)]) / 2).tolist()
)


class Gaussian(NamedTuple):
    """The variables are `means` + `loadings` @ independent standard normal noises."""

    places: Mapping[str, int]
    means: Floats
    loadings: Floats

    def covariance(self, names: list[str]) -> Floats:
        rows = self.loadings[[self.places[name] for name in names]]
        return rows @ rows.T


def gaussian(question: Question) -> Gaussian | None:
    """Return the distribution before any evidence, if it is Gaussian."""
    model, count = question.model, len(question.names)
    if not isinstance(model, BayesianNetwork) or count > MOST_VARIABLES:
        return None
    if any(model.states[name] for name in question.names):
        return None
    places = {name: place for place, name in enumerate(question.names)}
    means, loadings = np.zeros(count), np.zeros((count, count))
    for name, place in places.items():
        line = Linear({}, question.do[name], 0) if name in question.do else as_linear(model, name)
        if line is None:
            return None
        above, weights = [places[p] for p in line.weights], np.array([*line.weights.values()])
        means[place] = line.intercept + weights @ means[above]
        loadings[place] = weights @ loadings[above]
        loadings[place, place] = line.sd
    return Gaussian(places, means, loadings)


def solve(question: Question, prior: Gaussian) -> Solution:
    """One observation at a time, which copes with variables that the others fix."""
    places, means, loadings = prior.places, prior.means.copy(), prior.loadings.copy()
    floors, total = 1e-9 * np.linalg.norm(loadings, axis=1), 0.0
    for name, value in question.seen.items():
        at = places[name]
        if (sd := np.linalg.norm(loadings[at])) <= floors[at]:
            if not np.isclose(value, means[at], rtol=1e-9, atol=1e-9):
                return Solution(EXACT, -inf)
            continue
        total += float(normal_log_density(value, means[at], sd))
        direction = loadings[at] / sd
        along = loadings @ direction
        means += along * (value - means[at]) / sd
        loadings -= np.outer(along, direction)
    sds, known = np.linalg.norm(loadings, axis=1), question.known
    beliefs = {
        name: bell(known.get(name, float(means[at])), float(sds[at] * (sds[at] > floors[at])))
        for name, at in places.items()
    }
    return Solution(EXACT, total, beliefs)


def bell(mean: float, sd: float) -> Belief:
    span = mean - _REACH * sd, mean + _REACH * sd
    return Belief((), _BELL if sd else (1.0,), 0.0, mean, sd, span)
