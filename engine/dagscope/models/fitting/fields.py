"""Fitting a Markov field: the gradient is the data's expected counts less the model's own."""

import numpy as np

from dagscope.arrays import Floats
from dagscope.errors import LimitError
from dagscope.models.fitting.estimates import minimized
from dagscope.models.fitting.expectation import Counter
from dagscope.models.fitting.observations import Observations
from dagscope.models.inference.factors import Factors, field_factors
from dagscope.models.inference.question import asked
from dagscope.models.inference.tree import tree_for
from dagscope.models.mechanisms import Potential
from dagscope.models.model import MarkovField
from dagscope.progress import Progress

_RIDGE = 0.001  # On the log potentials, which the data fix only up to a factor.


def fit_field(
    model: MarkovField, seen: Observations, smoothing: float, progress: Progress
) -> tuple[MarkovField, float]:
    """Return the fitted field and its log likelihood."""
    shape = field_factors(model)
    if not (tree := tree_for(shape)):
        raise LimitError("This field is too tangled for a junction tree, which fitting needs.")
    counter = Counter(tree, seen, asked(model, None, None).selection)
    ends, ridge, steps = tree.starts, _RIDGE + smoothing, 0

    def likelihood(logs: Floats) -> tuple[float, Floats]:
        parts = zip(np.split(logs, ends[1:-1]), shape.tables, strict=False)
        factors = Factors(shape.sizes, shape.scopes, [a.reshape(b.shape) for a, b in parts])
        (total, found), (log_z, expected) = counter.counts(factors), counter.expected(factors, True)
        gradient = [a - counter.rows * b for a, b in zip(found, expected, strict=True)]
        return total - counter.rows * log_z, np.concatenate([*gradient, []], axis=None)

    def loss(logs: Floats) -> tuple[float, Floats]:
        nonlocal steps
        progress("Fitting the potentials", 1 - 0.98 ** (steps := steps + 1))
        value, gradient = likelihood(logs)
        penalty = ridge * logs
        return (penalty @ logs / 2 - value) / counter.rows, (penalty - gradient) / counter.rows

    start = np.random.default_rng(0).normal(0, 0.3 * bool(model.graph.latent), ends[-1])
    logs = minimized(loss, start) if len(start) else start
    potentials = [
        Potential(scope, tuple(np.exp(part - part.mean()).tolist()))
        for scope, part in zip(shape.scopes, np.split(logs, ends[1:-1]), strict=False)
    ]
    return MarkovField(model.graph, potentials, model.states), likelihood(logs)[0]
