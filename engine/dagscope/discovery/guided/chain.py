"""One line of the score search: a graph, with the memory that the kernels need to change it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.discovery.guided.columns import Columns
from dagscope.discovery.guided.likelihood import DISTRICT, MAX_MEMBERS, MAX_PARENTS, NODE
from dagscope.discovery.guided.model import TRIAL
from dagscope.discovery.guided.moves import REFIT, anneal
from dagscope.discovery.guided.repair import HUB

_ANY = 1e300


def places_for(columns: Columns) -> int:
    """Return the number of nodes, the hidden ones that a search may add included."""
    return len(columns.owner) + min(len(columns.owner) // 2 + 3, 200 + len(columns.owner) // 10)


class Model(NamedTuple):
    """A linear DAG. Its nodes are the columns, and then places for hidden nodes."""

    causes: Ints
    effects: Ints
    weights: Floats
    noise: Floats  # The variance at each node.

    def has_hub(self, columns: int) -> bool:
        """Has a hidden node, one past the `columns`, so many children that marks are fragile?"""
        return bool((np.bincount(self.causes)[columns:] >= HUB).any())


class Chain:
    """Starts with the `required` edges. `prices[effect, cause]` is what an edge costs."""

    def __init__(self, columns: Columns, required: Iterable[tuple[int, int]], seed: int) -> None:
        owner, self.size, self.places = columns.owner, len(columns.owner), places_for(columns)
        self.random = np.random.default_rng(seed)
        self._correlation = np.ascontiguousarray(columns.correlation)  # Or Numba compiles again.
        self._nodes = np.zeros(2 * self.places, NODE)
        self.nodes = self._nodes[: self.places]
        self.nodes["hidden"][self.size :], self.nodes["noise"] = 1, 1
        self._trials, self._districts = np.zeros(1, TRIAL), np.zeros(1, DISTRICT)
        self._scratch = np.empty((MAX_MEMBERS + 1, self.size + 1))
        self._districts["rows"] = columns.rows
        trial, hidden = self._trials[0], np.arange(self.size, self.places)
        trial["columns"], trial["places"] = self.size, self.places
        trial["most_parents"] = min(MAX_PARENTS, max(columns.rows // 4, 1))
        trial["first"][: self.places] = *np.searchsorted(owner, owner), *hidden
        trial["end"][: self.places] = *np.searchsorted(owner, owner, "right"), *hidden + 1
        for cause, effect in required:
            tail, head = self.nodes[cause], self.nodes[effect]
            tail["children"][tail["fan_out"]], head["parents"][head["fan_in"]] = effect, cause
            tail["fan_out"] += 1
            head["fan_in"] += 1
        trial["required"][: self.places] = self.nodes["fan_in"]

    @property
    def score(self) -> float:
        """The deviance plus the price of the edges. Lower is better."""
        return float(self.nodes["cost"].sum())

    def model(self) -> Model:
        nodes = self.nodes
        used = np.arange(MAX_PARENTS) < nodes["fan_in"][:, None]
        weights, noise = nodes["weights"][used], nodes["noise"].copy()
        return Model(nodes["parents"][used], used.nonzero()[0], weights, noise)

    def attempt(self, moves: Ints, prices: Floats, allowances: Floats, work: float) -> None:
        """Try the rows (kind, cause, effect, choice), until so much `work` is spent.

        A move stays if it raises the score by less than its allowance.
        """
        self._districts["work"] = 0
        memory = self._nodes, self._trials, self._districts, self._correlation
        anneal(*memory, prices, self._scratch, moves, allowances, work)

    def refit(self, prices: Floats) -> None:
        """Choose the parents of each column afresh, as is needed when the prices change."""
        moves, order = np.zeros((self.size, 4), np.int64), self.random.permutation(self.size)
        moves[:, 0], moves[:, 1], moves[:, 2] = REFIT, order, order
        self.attempt(moves, prices, np.full(self.size, _ANY), _ANY)
