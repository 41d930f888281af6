"""Maximum likelihood for the linear Gaussian model of an ADMG that may have hidden nodes.

Fisher scoring with Levenberg's damping. On an ADMG it reaches the same maximum as RICF (Drton,
Eichler & Richardson 2009); it also keeps the rank constraints of hidden nodes, and its information
matrix gives the dimension of the model and the worth of every edge that is not there.

Each parameter moves the covariance by u v' + v u' for two vectors, from which the slope and the
information follow in a few matrix products.

The guided search has a fitter of its own, which cannot serve here. That one refits a small district
in microseconds, and for that it is compiled, stops early, has fixed buffers and knows no ↔.
"""

from collections.abc import Mapping, Sequence
from math import inf, log, pi
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import chdtrc

from dagscope.arrays import Flags, Floats, Ints
from dagscope.constraints.fitting.results import Fit
from dagscope.constraints.sample import Sample
from dagscope.data.encoding import standardise
from dagscope.errors import DataError, LimitError
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph
from dagscope.graph.member import member_edges
from dagscope.prose import counted, listed

MAX_VARIABLES = 200
MAX_PARAMETERS = 2_500
_MOST_STEPS = 300
_STARTS = 3  # With hidden nodes the likelihood can have several peaks.
Values = Mapping[Edge, float]  # A node's noise variance is at the edge from it to itself.


class Solution(NamedTuple):
    deviance: float
    values: Values
    settled: bool


class _Terms(NamedTuple):
    """Parameters, each the weight of `tail` in `head` or the covariance of their noises."""

    tail: Ints
    head: Ints
    arrow: Flags


class Gaussian:
    """Fits graphs over the columns of one sample, on its complete rows."""

    model = "gaussian"

    def __init__(self, sample: Sample, names: Sequence[str]) -> None:
        if len(names) > MAX_VARIABLES:
            raise LimitError(f"A fit takes up to {MAX_VARIABLES} variables, not {len(names):,}.")
        self.names, places = tuple(names), [sample.place[name] for name in names]
        if sample.encoded.matrix is not None:
            self.rows, covariance = sample.encoded.rows, sample.encoded.matrix[places][:, places]
            variances = covariance.diagonal()
            self.matrix = covariance / np.sqrt(np.outer(variances, variances))
        else:
            values = sample.values(names)
            self.rows = values.shape[1]
            if self.rows <= len(names) + 1:
                raise DataError(
                    f"Fitting {len(names)} variables takes more rows with no empty cell; "
                    f"the data have {counted(self.rows, 'such row')}."
                )
            variances, scaled = values.var(axis=1), standardise(values)
            self.matrix = scaled @ scaled.T / self.rows
        sizes, axes = np.linalg.eigh(self.matrix)
        if sizes[0] < 1e-10:
            tied = [name for name, w in zip(names, axes[:, 0], strict=True) if abs(w) > 1e-3]
            raise DataError(f"No model can be fitted: {listed(tied)} determine each other exactly.")
        self.log_det = float(np.log(sizes).sum())
        spread = self.log_det + float(np.log(variances).sum())
        self._saturated = -self.rows / 2 * (spread + len(names) * (1 + log(2 * pi)))

    def fit(self, graph: Graph) -> Fit:
        return self.summary(graph, self.solve(graph))

    def summary(self, graph: Graph, solution: Solution) -> Fit:
        model = _Model(self, graph)
        dimension, size = model.dimension(), len(self.names)
        freedom = size * (size + 1) // 2 - dimension
        # Bartlett's factor keeps the test near its level when rows are few.
        shrunk = solution.deviance * max(1 - (2 * size + 11) / (6 * self.rows), 0)
        notes = ["The fit did not settle, so the true deviance may be lower."] * (
            not solution.settled
        )
        negative = [a for (a, _, b), value in solution.values.items() if a == b and value < 0]
        if negative and dimension == len(model.edges):
            notes.append(f"The best fit gives {listed(negative)} a negative noise variance.")
        return Fit(
            self.model,
            self.rows,
            self._saturated - solution.deviance / 2,
            dimension + size,  # With the means.
            solution.deviance,
            freedom,
            float(chdtrc(freedom, shrunk)) if freedom else None,
            tuple(notes),
        )

    def solve(self, graph: Graph, near: Solution | None = None) -> Solution:
        """Return the best fit; `near` is that of a similar graph, to start from."""
        model = _Model(self, graph)
        if near and model.deviance(start := model.vector(near.values)) < inf:
            return model.climb(start)
        starts = range(_STARTS if graph.latent else 1)
        return min((model.climb(model.start(seed)) for seed in starts), key=lambda s: s.deviance)

    def dimension(self, graph: Graph) -> int:
        return _Model(self, graph).dimension()

    def prospects(self, graph: Graph, at: Solution, edges: Sequence[Edge]) -> Floats:
        """Guess what each edge takes off the deviance if it comes, or adds to it if it goes."""
        model = _Model(self, graph)
        return model.prospects(model.vector(at.values), edges)


class _Model:
    def __init__(self, data: Gaussian, graph: Graph) -> None:
        self._data, self._graph, self._seen = data, graph, len(data.names)
        nodes = [*data.names, *(name for name in graph.nodes if name in graph.latent)]
        self._index = {name: number for number, name in enumerate(nodes)}
        noises = [Edge(name, "<->", name) for name in data.names]  # A hidden node's sets its scale.
        self.edges = [*(edge.canonical() for edge in member_edges(graph)), *noises]
        if len(self.edges) > MAX_PARAMETERS:
            raise LimitError(f"A fit takes up to {MAX_PARAMETERS:,} edges and variables together.")
        self._terms = self._terms_of(self.edges)

    def vector(self, values: Values) -> Floats:
        return np.array([values.get(edge, 0.0) for edge in self.edges])

    def start(self, seed: int) -> Floats:
        """Regress each node on its measured parents, and load what is left on the hidden ones."""
        (tail, head, arrow), seen = self._terms, self._seen
        matrix, random = self._data.matrix, np.random.default_rng(seed)
        values, residual = np.zeros(len(tail)), np.eye(seen)
        for node in range(seen):
            if len(terms := np.flatnonzero(arrow & (head == node) & (tail < seen))):
                causes = tail[terms]
                values[terms] = np.linalg.solve(matrix[causes][:, causes], matrix[causes, node])
                residual[node, causes] = -values[terms]
        left = residual @ matrix @ residual.T
        values[-seen:] = left.diagonal()
        values[arrow & (head >= seen)] = 0.3
        for node in range(seen, len(self._index)):
            if len(terms := np.flatnonzero(arrow & (tail == node) & (head < seen))):
                sizes, axes = np.linalg.eigh(left[head[terms]][:, head[terms]])
                noise = random.normal(0, 0.4 if seed else 0.05, len(terms))
                values[terms] = 0.7 * np.sqrt(sizes[-1]) * axes[:, -1] + noise
                values[len(values) - seen + head[terms]] *= 0.6
        return values

    def climb(self, values: Floats) -> Solution:
        best, damping, settled = self.deviance(values), 1e-3 if self._graph.latent else 1e-8, False
        for _ in range(_MOST_STEPS):
            first, second, misfit, precision = self._vectors(values, self._terms)
            slope = _diagonal(first, misfit, second)
            information = _information(first, second, first, second, precision)
            reached, step = inf, slope
            while reached > best + 1e-9 and damping < 1e6:
                damped = information + damping * np.diag(1 + information.diagonal())
                step = cho_solve(cho_factor(damped, check_finite=False), slope, check_finite=False)
                reached = self.deviance(values + step)
                damping *= 10 if reached > best + 1e-9 else 0.1
            if reached < best:
                values = values + step
            gain, best, damping = best - reached, min(best, reached), max(damping, 1e-10)
            if settled := gain < 1e-5 + 1e-6 * best:
                break
        return Solution(max(best, 0), dict(zip(self.edges, values.tolist(), strict=True)), settled)

    def deviance(self, values: Floats) -> float:
        covariance = self._implied(values)[1][: self._seen, : self._seen]
        try:
            root = cho_factor(covariance, check_finite=False)
        except np.linalg.LinAlgError:
            return inf
        trace = np.trace(cho_solve(root, self._data.matrix, check_finite=False))
        total = 2 * np.log(root[0].diagonal()).sum() + trace - self._data.log_det - self._seen
        return float(self._data.rows * total) if np.isfinite(total) else inf

    def information(self, values: Floats) -> Floats:
        first, second, _, precision = self._vectors(values, self._terms)
        return _information(first, second, first, second, precision)

    def dimension(self) -> int:
        """Return how many ways the covariance can move, which hidden nodes and bows reduce."""
        pairs = {frozenset((a, b)) for a, _, b in self.edges}
        if not self._graph.latent and len(pairs) == len(self.edges):
            return len(self.edges)  # Without bows, all are identified (Brito & Pearl 2002).
        (tail, head, arrow), random = self._terms, np.random.default_rng(0)
        degrees = np.bincount([*tail[~arrow], *head[~arrow]], minlength=len(self._index))
        fan_in = np.bincount(head[arrow], minlength=len(self._index))
        scale = np.where(arrow, np.sqrt(fan_in[head]), 1 + np.maximum(degrees[tail], degrees[head]))
        values = random.uniform(0.5, 1, len(tail)) * random.choice([-1, 1], len(tail)) / scale
        values[-self._seen :] = random.uniform(1, 1.5, self._seen)
        sizes = np.linalg.eigvalsh(self.information(values))
        return int((sizes > 1e-13 * sizes[-1]).sum())

    def prospects(self, values: Floats, edges: Sequence[Edge]) -> Floats:
        """The score statistic of each edge that is absent, and Wald's of each that is there."""
        u, v, _, _ = self._vectors(values, self._terms)
        first, second, misfit, precision = self._vectors(values, self._terms_of(edges))
        own = _information(u, v, u, v, precision)
        inverse = _inverse(own + 1e-8 * np.eye(len(own)))
        shared = _information(u, v, first, second, precision)
        alone = _diagonal(first, precision, first) * _diagonal(second, precision, second)
        alone += _diagonal(first, precision, second) ** 2
        new = alone - _diagonal(shared, inverse, shared)
        slope = _diagonal(first, misfit, second)
        slope -= _diagonal(u, misfit, v) @ inverse @ shared
        worth = np.where(new > 1e-6 * alone, slope**2 / np.maximum(new, 1e-12), 0)
        place = {edge: number for number, edge in enumerate(self.edges)}
        for number, edge in enumerate(edges):
            if (term := place.get(edge)) is not None:
                worth[number] = values[term] ** 2 / inverse[term, term]
        return self._data.rows * worth

    def _terms_of(self, edges: Sequence[Edge]) -> _Terms:
        ends = np.array([(self._index[a], self._index[b]) for a, _, b in edges]).reshape(-1, 2)
        return _Terms(ends[:, 0], ends[:, 1], np.array([edge.symbol == "-->" for edge in edges]))

    def _implied(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the total effect of each column's noise on each row, and the covariance."""
        (tail, head, arrow), size = self._terms, len(self._index)
        equations, noise = np.eye(size), np.eye(size)
        equations[head[arrow], tail[arrow]] = -values[arrow]
        noise[head[~arrow], tail[~arrow]] = noise[tail[~arrow], head[~arrow]] = values[~arrow]
        effects = _inverse(equations)
        return effects, effects @ noise @ effects.T

    def _vectors(self, values: Floats, terms: _Terms) -> tuple[Floats, Floats, Floats, Floats]:
        """Return each term's u and v, the misfit that gives its slope, and the precision."""
        effects, covariance = (matrix[: self._seen] for matrix in self._implied(values))
        tail, head, arrow = terms
        second = np.where(arrow, covariance[:, tail], effects[:, tail] / (1 + (tail == head)))
        precision = _inverse(covariance[:, : self._seen])
        misfit = precision @ self._data.matrix @ precision - precision
        return effects[:, head], second, misfit, precision


def _inverse(matrix: Floats) -> Floats:
    return np.linalg.inv(matrix).astype(float, copy=False)


def _diagonal(left: Floats, middle: Floats, right: Floats) -> Floats:
    """Return the diagonal of left' middle right."""
    diagonal: Floats = (left * (middle @ right)).sum(axis=0)
    return diagonal


def _information(u: Floats, v: Floats, first: Floats, second: Floats, precision: Floats) -> Floats:
    left, right = u.T @ precision, v.T @ precision
    total: Floats = (left @ first) * (right @ second) + (left @ second) * (right @ first)
    return total
