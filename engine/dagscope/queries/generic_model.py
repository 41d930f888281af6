"""A linear model with random coefficients, to learn what holds in almost all linear models.

The arithmetic is exact, modulo a large prime. What is not 0 here is not 0 for almost all
coefficients; what is 0 here is 0 for all, but for a chance of about one in 10^15.
"""

from collections.abc import Mapping
from functools import lru_cache
from random import Random

from dagscope.graph.bits import BitGraph, members

PRIME = 2**61 - 1
_MOST_KEPT = 2_000_000  # Covariances, at about 45 bytes each.
Vector = Mapping[int, int]
_Row = tuple[Vector, int]


class GenericModel:
    def __init__(self, graph: BitGraph) -> None:
        draw = Random(0).randrange
        self._order = graph.order
        self.weights = [{up: draw(1, PRIME) for up in members(mask)} for mask in graph.parents]
        """For each node, the coefficient of each of its parents."""
        self._noise = [{node: draw(1, PRIME)} for node in range(len(graph.nodes))]
        for a, siblings in enumerate(graph.siblings):
            for b in members(siblings >> a << a):
                self._noise[a][b] = self._noise[b][a] = draw(1, PRIME)
        self._shares = [draw(1, PRIME) for _ in graph.nodes]
        kept = max(64, _MOST_KEPT // (len(graph.nodes) or 1))
        self.covariances = lru_cache(kept)(self._covariances)

    def _covariances(self, node: int) -> list[int]:
        """Return the covariance of `node` with every node, in linear time."""
        loadings, found = {node: 1}, [0] * len(self._order)
        for source in reversed(self._order):
            if loading := loadings.get(source, 0) % PRIME:
                for parent, weight in self.weights[source].items():
                    loadings[parent] = loadings.get(parent, 0) + loading * weight
                for other, shared in self._noise[source].items():
                    found[other] += loading * shared
        for target in self._order:
            found[target] = (found[target] + dot(self.weights[target], found)) % PRIME
        return found

    def mixture(self, nodes: int) -> Vector:
        """Return a random combination of `nodes`: what is linear and holds of it holds of each."""
        return {node: self._shares[node] for node in members(nodes)}

    def rank(self, rows: int, columns: int) -> int:
        """Return the rank of the covariances between two sets of nodes."""
        equations = Equations()
        return sum(
            equations.add({column: self.covariances(column)[row] for column in members(columns)})
            for row in members(rows)
        )


def dot(vector: Vector, values: list[int]) -> int:
    total = 0
    for place, weight in vector.items():
        total += weight * values[place]
    return total % PRIME


class Equations:
    """The left sides of linear equations, kept reduced, each with a mask of where it came from."""

    def __init__(self) -> None:
        self._rows: dict[int, _Row] = {}

    def add(self, vector: Vector, source: int = 0) -> bool:
        """Return whether the equation says something new."""
        row = self._reduced(vector, source)
        if not row[0]:
            return False
        pivot = min(row[0])
        inverse = pow(row[0][pivot], -1, PRIME)
        row = {key: value * inverse % PRIME for key, value in row[0].items()}, row[1]
        for key, other in self._rows.items():
            if pivot in other[0]:
                self._rows[key] = _cleared(other, pivot, row)
        self._rows[pivot] = row
        return True

    def imply(self, vector: Vector) -> bool:
        return not self._reduced(vector, 0)[0]

    def _reduced(self, vector: Vector, source: int) -> _Row:
        row: _Row = {key: value for key, value in vector.items() if value}, source
        for pivot in [key for key in row[0] if key in self._rows]:
            row = _cleared(row, pivot, self._rows[pivot])
        return row

    def solved(self) -> dict[int, int]:
        """Return each unknown that the equations fix, with the sources that it takes."""
        return {key: source for key, (vector, source) in self._rows.items() if len(vector) == 1}

    def __len__(self) -> int:
        return len(self._rows)


def _cleared(row: _Row, pivot: int, by: _Row) -> _Row:
    vector, times = dict(row[0]), row[0][pivot]
    for key, value in by[0].items():
        vector[key] = (vector.get(key, 0) - times * value) % PRIME
    return {key: value for key, value in vector.items() if value}, row[1] | by[1]
