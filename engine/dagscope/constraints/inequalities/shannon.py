"""Deriving the entropic inequalities of a small graph (Chaves, Luft & Gross 2014).

The entropies of all sets of nodes lie in a cone: Shannon's inequalities, with an equality for each
separation. Its shadow on the measured sets is wanted. Fourier-Motzkin elimination finds it by way
of a flood of redundant rows. Here an outer cone is cut down instead: a linear program either shows
that one of its rays is in the shadow, or gives from its dual an inequality that cuts the ray off.
The result is the same, and each inequality is valid as soon as it is found.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, permutations, product, takewhile
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from dagscope.arrays import Floats, Ints
from dagscope.constraints.inequalities.cones import Cone
from dagscope.constraints.inequalities.margins import Shape
from dagscope.graph.bits import BitGraph, members, step
from dagscope.graph.reach import connect

_LARGEST_FACTOR = 100
BUDGET = 60_000  # The rows of all the programs solved for one shape: about a third of a second.
_OVERHEAD = 300  # What any linear program costs, in rows.


class Term(NamedTuple):
    """`factor` times I(a : b | given), or H(a) if `b` is empty. The sets are bit masks."""

    factor: int
    a: int
    b: int = 0
    given: int = 0

    def entropies(self) -> list[tuple[int, int]]:
        """Return the sets whose entropies add up to it, each with its factor."""
        if not self.b:
            return [(self.a, self.factor)]
        a, b, n = self.a | self.given, self.b | self.given, self.factor
        return [(a, n), (b, n), (a | b, -n), (self.given, -n)]


Terms = tuple[Term, ...]
"""An inequality: the terms add up to at most 0."""


@dataclass(frozen=True)
class Derivation:
    """The inequalities that neither Shannon's nor the independences give, and the work spent."""

    inequalities: tuple[Terms, ...]
    complete: bool
    work: int


def derive(shape: Shape) -> Derivation:
    """Return the inequalities of `shape`, the shortest first."""
    places = min(permutations(range(len(shape.parents))), key=shape.renumbered)
    found = _derive(shape.renumbered(places))
    back = [places.index(place) for place in range(len(places))]
    inequalities = sorted((_moved(terms, back) for terms in found.inequalities), key=_size)
    return Derivation(tuple(inequalities), found.complete, found.work)


@lru_cache(maxsize=256)
def _derive(shape: Shape) -> Derivation:
    space = _Space(shape)
    cone, work, random = Cone(space.seen), 0, np.random.default_rng(0)
    for wall in space.elemental(space.measured)[:, : space.seen]:
        cone.cut(wall)
    known, inner, cuts = set[bytes](), space.inner_point(), []
    while waiting := [ray for ray in cone.rays if ray.tobytes() not in known]:
        if work > BUDGET or cone.unwieldy:
            break
        work += space.program.shape[0] + _OVERHEAD
        ray = min(waiting, key=lambda ray: ray.sum())
        last, dual = space.shoot(inner, ray)
        inner = inner + random.uniform(0.01, 0.1) * last  # From a general point, walls are facets.
        if dual is None:
            known.update((move @ ray).tobytes() for move in space.moves)
        elif (wall := _whole(dual)) is None:
            break
        else:
            cuts.append(wall)
            for move in takewhile(lambda _: not cone.unwieldy, space.moves):
                cone.cut(wall @ move)
    written = [space.written(wall) for wall in cuts if cone.is_facet(wall)]
    images = {
        space.wall_of(moved).tobytes(): moved
        for terms in written
        for places in reversed(space.symmetries)
        if (moved := _moved(terms, places))
    }
    return Derivation(tuple(images.values()), not waiting, work)


class _Space:
    """The entropies of a shape, in as few coordinates as its equalities leave.

    A variable with a hidden cause can be taken as a function of its parents, since that cause may
    carry its noise. The first `seen` coordinates are those of measured sets.
    """

    def __init__(self, shape: Shape) -> None:
        self._shape, self.measured = shape, len(shape.parents)
        self._size = size = self.measured + len(shape.causes)
        children = [*map(shape.children, range(self.measured)), *shape.causes]
        parents = [sum(1 << a for a in range(size) if children[a] >> b & 1) for b in range(size)]
        self._dag = BitGraph([""] * size, {}, parents, children, [0] * size, [0] * size)
        self._vectors = np.zeros((1 << size, 1 << size), np.int64)
        self._free: list[int] = []
        for nodes in range(1, 1 << size):
            self._vectors[nodes] = self._vector(nodes)
        self._vectors = self._vectors[:, : len(self._free)]
        self.seen = sum(nodes < 1 << self.measured for nodes in self._free)
        self._measured_vectors = self._vectors[: 1 << self.measured, : self.seen]

    def elemental(self, size: int) -> Ints:
        """Return Shannon's inequalities for the first `size` nodes, as rows that are at least 0."""
        h, everything = self._vectors, (1 << size) - 1
        sets = np.arange(1 << size)
        rows = [h[[everything]] - h[[everything ^ 1 << node]] for node in range(size)]
        for a, b in combinations([1 << node for node in range(size)], 2):
            rest = sets[sets & (a | b) == 0]
            rows.append(h[rest | a] + h[rest | b] - h[rest | a | b] - h[rest])
        distinct = {row.tobytes(): row for row in np.concatenate(rows) if row.any()}
        return np.array(list(distinct.values()))

    @cached_property
    def program(self) -> Any:
        """Shannon's rows, and the factorization, from which all other separations follow."""
        h, parents = self._vectors, self._dag.parents
        factors = sum(h[mask | 1 << node] - h[mask] for node, mask in enumerate(parents))
        return sparse.csc_array(np.r_[self.elemental(self._size), [h[-1] - factors]] * 1.0)

    def inner_point(self) -> Floats:
        """Return a point of the shadow with every inequality slack that can be."""
        rows, columns = self.program.shape
        slack: Any = sparse.hstack([-self.program, sparse.eye_array(rows)])
        bounds = [(0, None)] * columns + [(0, 1)] * rows
        result: Any = linprog(
            np.r_[np.zeros(columns), -np.ones(rows)], slack, np.zeros(rows), bounds=bounds
        )
        point: Floats = result.x[: self.seen]
        point /= point.sum()
        return point

    def shoot(self, inner: Floats, ray: Ints) -> tuple[Floats, Floats | None]:
        """Go from `inner` towards `ray`. Return the last point in the shadow, and the wall met."""
        measured, hidden = self.program[:, : self.seen], self.program[:, self.seen :]
        way = ray * inner.sum() / ray.sum() - inner
        rows: Any = sparse.hstack([sparse.csc_array((measured @ way)[:, None]), hidden])
        result: Any = linprog(
            -np.eye(rows.shape[1])[0],
            -rows,
            measured @ inner,
            bounds=[(0, 1)] + [(0, None)] * hidden.shape[1],
            options={"presolve": False},
        )
        last = (inner + result.x[0] * way) / inner.sum()
        if result.x[0] > 1 - 1e-7:
            return last, None
        return last, -result.ineqlin.marginals @ measured

    @cached_property
    def symmetries(self) -> list[tuple[int, ...]]:
        shape = self._shape
        return [
            each for each in permutations(range(self.measured)) if shape.renumbered(each) == shape
        ]

    def wall_of(self, terms: Terms) -> Ints:
        parts = [-n * self._measured_vectors[nodes] for t in terms for nodes, n in t.entropies()]
        wall: Ints = np.sum(parts, axis=0)
        return wall

    def written(self, wall: Ints) -> Terms:
        """Return the inequality in a few informations if that can be done, else in entropies."""
        terms, walls = self._vocabulary
        lengths = np.array([10 + (t.a | t.b).bit_count() + 3 * t.given.bit_count() for t in terms])
        costs = lengths * np.where([(t.factor > 0) == bool(t.b) for t in terms], 1, 10)
        result: Any = linprog(costs, A_eq=walls.T, b_eq=wall)
        if np.isin(result.x.round(6), (0, 1)).all():
            return tuple(terms[place] for place in np.flatnonzero(result.x.round()))
        factors = zip(wall.tolist(), self._free, strict=False)
        return tuple(Term(-factor, nodes) for factor, nodes in factors if factor)

    @cached_property
    def _vocabulary(self) -> tuple[list[Term], Ints]:
        sets = range(1 << self.measured)
        terms = [Term(-1, nodes) for nodes in sets if nodes]
        for a, b, given in product(sets, repeat=3):
            if 0 < a < b and not (a & b or given & (a | b)):
                terms.append(Term(1, a, b, given))
        terms += [term._replace(factor=-term.factor) for term in terms]
        return terms, np.array([self.wall_of((term,)) for term in terms])

    @cached_property
    def moves(self) -> list[Ints]:
        """The symmetries, as matrices that act on the measured coordinates."""
        bits = [[1 << place for place in places] for places in self.symmetries]
        free = self._free[: self.seen]
        return [self._measured_vectors[[step(bit, nodes) for nodes in free]] for bit in bits]

    def _vector(self, nodes: int) -> Any:
        """Write the entropy of a set by those of smaller ones, or give it a coordinate."""
        h = self._vectors
        for node in members(nodes):
            if self._fixed_by(nodes ^ 1 << node) >> node & 1:
                return h[nodes ^ 1 << node]
        for a, b in combinations([1 << node for node in members(nodes)], 2):
            if not connect(self._dag, a, b, self._fixed_by(nodes ^ a ^ b)).nodes & b:
                return h[nodes ^ a] + h[nodes ^ b] - h[nodes ^ a ^ b]
        self._free.append(nodes)
        return np.arange(len(h)) == len(self._free) - 1

    def _fixed_by(self, nodes: int) -> int:
        for node in self._dag.order:
            parents = self._dag.parents[node]
            if parents >> self.measured and not parents & ~nodes:
                nodes |= 1 << node
        return nodes


def _whole(numbers: Floats) -> Ints | None:
    """Return the smallest whole numbers in the same proportion, if small ones will do."""
    multiples = np.outer(np.arange(1, _LARGEST_FACTOR + 1), numbers / abs(numbers).max())
    exact = multiples[abs(multiples - multiples.round()).max(axis=1) < 1e-6]
    return exact[0].round().astype(np.int64) if len(exact) else None


def _moved(terms: Terms, places: Sequence[int]) -> Terms:
    bit = [1 << place for place in places]
    moved = []
    for factor, *sets in terms:
        a, b, given = (step(bit, nodes) for nodes in sets)
        a, b = (b, a) if 0 < b < a else (a, b)
        moved.append(Term(factor, a, b, given))
    return tuple(
        sorted(moved, key=lambda term: (term.factor < 0, term.given, term.a.bit_count(), term[1:]))
    )


def _size(terms: Terms) -> tuple[int, Terms]:
    return sum(abs(term.factor) for term in terms), terms
