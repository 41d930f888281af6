"""A first model for a graph: one in which nothing matters yet, or one with random numbers."""

from itertools import product
from math import exp, prod, sqrt
from random import Random

from dagscope.errors import ModelError
from dagscope.graph.graph import Graph, Names
from dagscope.models.editing import neutral
from dagscope.models.mechanisms import (
    BINARY,
    Equation,
    Linear,
    Logistic,
    Mechanism,
    NoisyOr,
    Potential,
    States,
    Table,
)
from dagscope.models.model import BayesianNetwork, MarkovField, Model, parents_in, why_no_model


def blank_model(graph: Graph, continuous: bool = False, coin: States = BINARY) -> Model:
    """Return a model of fair coins or, on a DAG if `continuous`, of standard normal variables.

    `coin` names the two states, which a selected variable always has. Raises `ModelError` for
    other kinds of graph.
    """
    if reason := why_no_model(graph):
        raise ModelError(reason)
    if graph.kind == "undirected":
        potentials = [Potential((name,), (1.0,) * 2) for name in graph.nodes]
        potentials += [Potential((a, b), (1.0,) * 4) for a, _, b in graph.edges]
        return MarkovField(graph, potentials, dict.fromkeys(graph.nodes, coin))
    states = {n: () if continuous and n not in graph.selected else coin for n in graph.nodes}
    mechanisms = {n: neutral(states[n], above, states) for n, above in parents_in(graph).items()}
    return BayesianNetwork(graph, mechanisms, states)


def random_model(
    source: Graph | Model,
    seed: int | None = None,
    continuous: bool = False,
    only: Names | None = None,
) -> Model:
    """Return random numbers in which every edge has a clear effect, for all variables or `only`.

    A model keeps its states, its kinds of mechanism and its equations.
    """
    model = blank_model(source, continuous) if isinstance(source, Graph) else source
    chosen = set(model.graph.nodes if only is None else model.graph.require(only))
    rng = Random(seed)
    if isinstance(model, MarkovField):
        potentials = [
            _potential(model, each, rng) if chosen.intersection(each.variables) else each
            for each in model.potentials
        ]
        return MarkovField(model.graph, potentials, model.states)
    assert isinstance(model, BayesianNetwork)
    mechanisms = {
        name: _mechanism(model, name, rng) if name in chosen else old
        for name, old in model.mechanisms.items()
    }
    return BayesianNetwork(model.graph, mechanisms, model.states)


def _effect(rng: Random, low: float, high: float) -> float:
    return rng.choice((-1, 1)) * rng.uniform(low, high)


def _mechanism(model: BayesianNetwork, name: str, rng: Random) -> Mechanism:
    old, parents, width = model.mechanisms[name], model.parents[name], len(model.states[name])
    if isinstance(old, Equation):
        return old
    if isinstance(old, NoisyOr):
        return NoisyOr({parent: round(rng.uniform(0.4, 0.9), 2) for parent in parents}, 0.05)
    if isinstance(old, Table) and (width == 1 or len(old.parents) == len(parents)):
        return _table([len(model.states[parent]) for parent in old.parents], old, width, rng)
    # Smaller weights for more parents keep variances alike down the graph.
    scale = (1 if isinstance(old, Linear) else 2) / sqrt(max(1, len(parents) / 2))
    weights = {parent: float(f"{scale * _effect(rng, 0.5, 1):.2g}") for parent in parents}
    if isinstance(old, Linear):
        return Linear(weights)
    middle = sum(w * sum(v) / len(v) for p, w in weights.items() if (v := model.values(p)))
    cuts = tuple(map(float, range(1, width - 1)))
    return Logistic(weights, round((width - 2) / 2 - middle, 2), cuts)


def _table(sizes: list[int], old: Table, width: int, rng: Random) -> Table:
    """Each state of a parent favours one state of the child. Unrelated rows often cancel out."""
    base = [rng.uniform(-0.5, 0.5) for _ in range(width)]
    pulls = []
    for size in sizes:
        first, strength = rng.randrange(width), rng.uniform(1.0, 1.6) / len(sizes) ** 0.25
        pulls.append([((first + state) % width, strength) for state in range(size)])
    rows = []
    for row in product(*pulls):
        scores = [each + rng.uniform(-0.15, 0.15) for each in base]
        for favoured, strength in row:
            scores[favoured] += strength
        total, unit = sum(map(exp, scores)), 100 if width < 5 else 1_000_000
        parts = [max(1, round(unit * exp(each) / total)) for each in scores]
        parts[parts.index(max(parts))] += unit - sum(parts)
        rows.append(tuple(part / unit for part in parts))
    return Table(old.parents, tuple(rows))


def _potential(model: MarkovField, old: Potential, rng: Random) -> Potential:
    sizes = [len(model.states[name]) for name in old.variables]
    if len(sizes) != 2:
        values = [rng.uniform(1, 2) for _ in range(prod(sizes))]
    else:
        alike = exp(_effect(rng, 0.8, 1.5))
        values = [alike if a == b else 1 for a, b in product(*map(range, sizes))]
    return Potential(old.variables, tuple(round(float(each), 2) for each in values))
