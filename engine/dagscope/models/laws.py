"""What each mechanism does to columns of cases: its probabilities, its draws and its table.

A column holds places among the states, or the values of a continuous variable. A single number
stands for a column of it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import prod, sqrt
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dagscope.arrays import Floats
from dagscope.errors import ModelError
from dagscope.models.equations import evaluation
from dagscope.models.equations.evaluation import grid
from dagscope.models.equations.grammar import numeral
from dagscope.models.equations.noises import chosen, logarithm, normal_log_density
from dagscope.models.mechanisms import (
    BINARY,
    MAX_TABLE,
    Equation,
    Linear,
    Logistic,
    NoisyOr,
    States,
    Table,
    Weighted,
    ranked,
    values_of,
)
from dagscope.prose import listed

if TYPE_CHECKING:
    from dagscope.models.model import BayesianNetwork

Columns = Mapping[str, Any]
MOST_EQUATION_STATES = 32
_CERTAIN = 800.0  # The hazard of a noisy-OR cause that never fails: exp(-800) is 0.


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise ModelError(f"The equation of {name} does not work: {error}.") from None


def equation_states(
    name: str, equation: Equation, own: States | None, states: Mapping[str, States]
) -> States:
    """Return the states of a variable that follows `equation`: its `own`, if they serve."""
    with _blaming(name):
        levels = {parent: values_of(states[parent]) for parent in equation.parents}
        found = evaluation.possible_values(equation.tree, levels)
        if found is None or len(found) > max(MOST_EQUATION_STATES, len(own or ())):
            return ()
    if own and set(found.tolist()) <= {round(value, 10) for value in values_of(own)}:
        return own
    if len(found) == 1 and found[0] not in (0, 1):
        return (numeral(found[0]),)
    return BINARY if set(found.tolist()) <= {0, 1} else tuple(map(numeral, found))


def numbers(states: States, column: Any) -> Any:
    """Return the numbers that a column stands for."""
    if not states or states is BINARY:
        return column
    return np.asarray(values_of(states))[column]


def hazard(chance: Any) -> Any:
    with np.errstate(divide="ignore"):
        return np.minimum(-np.log1p(-np.asarray(chance, float)), _CERTAIN)


def base_score(mechanism: Weighted) -> float:
    if isinstance(mechanism, NoisyOr):
        return float(hazard(mechanism.leak))
    return mechanism.intercept if isinstance(mechanism, Linear) else mechanism.bias


def term(mechanism: Weighted, weight: Any, values: Any) -> Any:
    """Return what a parent adds to the score. A noisy-OR's score is a hazard, so it adds up too."""
    return hazard(weight) * (values != 0) if isinstance(mechanism, NoisyOr) else weight * values


def score(mechanism: Weighted, states: Mapping[str, States], columns: Columns) -> Any:
    total = base_score(mechanism)
    for parent, weight in mechanism.weights.items():
        total = total + term(mechanism, weight, numbers(states[parent], columns[parent]))
    return total


def log_linked(mechanism: Logistic | NoisyOr, states: States, scores: Any) -> Floats:
    """Return the log probabilities of the states at these scores, along a new last axis."""
    return _log_chance(mechanism, np.argsort(ranked(states)), np.asarray(scores, float)[..., None])


def _log_chance(mechanism: Logistic | NoisyOr, ranks: Any, scores: Any) -> Floats:
    if isinstance(mechanism, NoisyOr):
        return np.where(ranks, logarithm(-np.expm1(-scores)), -scores)
    cuts = np.array([-np.inf, 0, *mechanism.cuts, np.inf])
    # σ(a) − σ(b) as a product, which keeps its digits far out in the tails.
    tails = softplus(cuts[ranks] - scores) + softplus(scores - cuts[1:][ranks])
    return np.asarray(logarithm(-np.expm1(-np.diff(cuts)))[ranks] - tails)


def softplus(x: Any) -> Any:
    """Return log(1 + exp(x)), several times as fast as `np.logaddexp` does."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def linked(mechanism: Logistic | NoisyOr, states: States, scores: Any) -> Floats:
    return np.exp(log_linked(mechanism, states, scores))


def row_numbers(parents: tuple[str, ...], states: Mapping[str, States], columns: Columns) -> Any:
    row = np.zeros((), np.intp)
    for parent in parents:
        row = row * len(states[parent]) + columns[parent]
    return row


def table(model: "BayesianNetwork", name: str) -> Floats | None:
    """Return the probabilities with an axis for each parent and a last for the variable.

    None if a variable is continuous, the table too large, or an equation's noise continuous.
    """
    key = "table", name
    if key not in model.cache:
        model.cache[key] = _tabulated(model, name)
    found: Floats | None = model.cache[key]
    return found


def _tabulated(model: "BayesianNetwork", name: str) -> Floats | None:
    mechanism, states = model.mechanisms[name], model.states
    shape = [len(states[each]) for each in (*mechanism.parents, name)]
    if isinstance(mechanism, Table):
        return np.array(mechanism.rows).reshape(shape)
    if isinstance(mechanism, Linear) or len(shape) > 32 or not 0 < prod(shape) <= MAX_TABLE:
        return None
    if not isinstance(mechanism, Equation):
        axes = np.ix_(*(np.arange(size) for size in shape[:-1]))
        scores = score(mechanism, states, dict(zip(mechanism.parents, axes, strict=True)))
        return linked(mechanism, states[name], scores)
    height = prod(shape[:-1])
    columns = grid([model.values(parent) for parent in mechanism.parents])
    with _blaming(name):
        values = dict(zip(mechanism.parents, columns, strict=True))
        if not (found := evaluation.outcomes(mechanism.tree, values, height)):
            return None
        cells = found[0] * shape[-1] + _places(states[name], found[1])
    return np.bincount(cells, found[2], prod(shape)).astype(float).reshape(shape)


def as_table(parents: Sequence[str], chances: Floats) -> Table:
    return Table(tuple(parents), tuple(map(tuple, chances.reshape(-1, chances.shape[-1]).tolist())))


def _places(states: States, values: Floats) -> NDArray[np.intp]:
    order = np.array(ranked(states))
    levels = np.array(values_of(states))[order]
    nearest = np.searchsorted((levels[1:] + levels[:-1]) / 2, values)
    if not np.allclose(levels[nearest], values):
        raise ModelError(f"it gives a value other than {listed(states)}")
    return order[nearest]


def chances(model: "BayesianNetwork", name: str, columns: Columns) -> Floats | None:
    """Return the probabilities of the states in each case, or None if they can only be drawn."""
    mechanism = model.mechanisms[name]
    if isinstance(mechanism, Logistic | NoisyOr):
        return linked(mechanism, model.states[name], score(mechanism, model.states, columns))
    if (found := table(model, name)) is None:
        return None
    rows = row_numbers(mechanism.parents, model.states, columns)
    return np.asarray(found.reshape(-1, found.shape[-1]).take(rows, axis=0))


def _parent_values(model: "BayesianNetwork", name: str, columns: Columns) -> dict[str, Any]:
    return {p: numbers(model.states[p], columns[p]) for p in model.mechanisms[name].parents}


def draw(
    model: "BayesianNetwork", name: str, columns: Columns, size: int, rng: np.random.Generator
) -> NDArray[Any]:
    mechanism, states = model.mechanisms[name], model.states[name]
    if isinstance(mechanism, Linear):
        noise = mechanism.sd * rng.standard_normal(size)
        return np.asarray(score(mechanism, model.states, columns) + noise)
    if (known := chances(model, name, columns)) is not None:
        places = chosen(known, rng.random(size))
    else:
        assert isinstance(mechanism, Equation)
        with _blaming(name):
            values = _parent_values(model, name, columns)
            drawn = evaluation.drawn(mechanism.tree, values, size, rng)
            if not states:
                return drawn
            places = _places(states, drawn)
    return places.astype(np.int8 if len(states) < 128 else np.int16)


def log_likelihood(
    model: "BayesianNetwork", name: str, columns: Columns, size: int, rng: np.random.Generator
) -> Floats | None:
    """Return the log probability or density of the variable's own column, or an estimate whose
    exponential is unbiased. None for a continuous variable that has no density to work out."""
    mechanism, seen = model.mechanisms[name], columns[name]
    if isinstance(mechanism, Logistic | NoisyOr):
        ranks = np.argsort(ranked(model.states[name]))[seen]
        scores = score(mechanism, model.states, columns)
        return np.broadcast_to(_log_chance(mechanism, ranks, scores), size)
    if model.states[name]:
        if (known := chances(model, name, columns)) is None:
            return np.where(draw(model, name, columns, size, rng) == seen, 0.0, -np.inf)
        each = np.broadcast_to(known, (size, known.shape[-1]))[np.arange(size), seen]
        return logarithm(each)
    if isinstance(mechanism, Equation):
        with _blaming(name):
            values = _parent_values(model, name, columns)
            return evaluation.log_density(mechanism.tree, values, seen, size, rng)
    assert isinstance(mechanism, Linear)
    if not mechanism.sd:
        return None
    mean = score(mechanism, model.states, columns)
    return np.broadcast_to(normal_log_density(seen, mean, mechanism.sd), size)


def as_linear(model: "BayesianNetwork", name: str) -> Linear | None:
    """Return the mechanism as a linear Gaussian one, if it is one, however it is written."""
    mechanism = model.mechanisms[name]
    if isinstance(mechanism, Equation) and not model.states[name]:
        line = evaluation.as_line(mechanism.tree)
        return line and Linear(line[0], line[1], sqrt(line[2]))
    return mechanism if isinstance(mechanism, Linear) else None
