"""The likelihood as a product of parts that share no numbers, and so are fitted one by one.

A variable that is hidden or has gaps ties its own mechanism to those of its children. Selection
ties those of all its causes. Any other mechanism is a part by itself.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from dagscope.graph.bits import components, members
from dagscope.graph.graph import Graph
from dagscope.models import laws
from dagscope.models.editing import neutral
from dagscope.models.fitting.observations import Observations
from dagscope.models.inference.question import selection_of
from dagscope.models.mechanisms import Linear, Mechanism
from dagscope.models.model import BayesianNetwork


class Part(NamedTuple):
    """In its model, the parents from outside are roots. They have no gaps, and are not fitted."""

    names: tuple[str, ...]
    model: BayesianNetwork
    seen: Observations

    @property
    def complete(self) -> bool:
        return len(self.seen.columns) == len(self.model.states) and not self.seen.gaps

    def having(self, mechanisms: Mapping[str, Mechanism]) -> BayesianNetwork:
        own = {name: mechanisms[name] for name in self.names if name in mechanisms}
        return BayesianNetwork(
            self.model.graph, {**self.model.mechanisms, **own}, self.model.states
        )


def parts(model: BayesianNetwork, seen: Observations) -> Iterator[Part]:
    """Hidden variables with no effect on what was seen are in no part."""
    graph, bits = model.graph, model.graph.bits
    gappy = graph.mask([name for name, column in seen.columns.items() if np.isnan(column).any()])
    telling = bits.ancestors(bits.everything & ~graph.latent_mask)
    groups = [1 << node | bits.children[node] for node in members(graph.latent_mask | gappy)]
    ties = [0] * len(graph.nodes)
    for group in (*groups, bits.ancestors(graph.selected_mask)):
        for node in members(group):
            ties[node] |= group
    order = {name: place for place, name in enumerate(model.states)}
    for group in components(ties, within=telling):
        yield _part(model, seen, tuple(sorted(bits.names(group), key=order.__getitem__)))


def _part(model: BayesianNetwork, seen: Observations, names: tuple[str, ...]) -> Part:
    inside = set(names)
    edges = [(parent, "-->", name) for name in names for parent in model.parents[name]]
    outside = list(dict.fromkeys(parent for parent, *_ in edges if parent not in inside))
    graph = Graph(
        [*outside, *names],
        edges,
        latent=model.graph.latent & inside,
        selected=model.graph.selected & inside,
    )
    states = {name: model.states[name] for name in graph.nodes}
    mechanisms = {name: model.mechanisms[name] for name in names}
    columns = {name: seen.columns[name] for name in graph.nodes if name in seen.columns}
    for name, state in selection_of(model, model.graph.selected.intersection(outside)).items():
        columns[name] = np.full(len(seen.weights), float(state))
    linear = all(isinstance(each, Linear) for each in mechanisms.values())
    for name in outside:
        column = columns[name]
        if linear and states[name] and np.ptp(column):  # As a number, it leaves the part Gaussian.
            column = columns[name] = laws.numbers(states[name], column.astype(int)).astype(float)
            states[name] = ()
        mechanisms[name] = (
            neutral(states[name], (), states)
            if states[name]
            else Linear({}, float(column.mean()), float(column.std()) or 1.0)
        )
    return Part(
        names,
        BayesianNetwork(graph, mechanisms, states),
        Observations({name: states[name] for name in columns}, columns, seen.weights, ()),
    )
