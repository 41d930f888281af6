"""Exact inference on a junction tree with one clique for each variable (Dechter 1999)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagscope.arrays import Floats, Ints
from dagscope.models.equations.noises import chosen
from dagscope.models.inference import tree_kernels
from dagscope.models.inference.elimination import MAX_CELLS, elimination
from dagscope.models.inference.factors import Factors, Scope
from dagscope.models.inference.question import Known
from dagscope.models.inference.tree_kernels import CELLS, SCOPE, SIZE, STATES


class Passed(NamedTuple):
    totals: Floats  # The log of the product of the tables, summed over what each case leaves open.
    marginals: dict[str, list[float]]
    counts: list[Floats]  # The marginals over the scopes that were asked for.


@dataclass(frozen=True, eq=False)
class Tree:
    """Holds no numbers, so it serves every model of one structure."""

    places: Mapping[str, int]  # Of each variable in the order of elimination, and of its clique.
    summed: int  # So many come first and are summed out; the rest are maximized over.
    starts: list[int]  # Of the factors' tables in the pool. The messages follow them.
    pool_size: int
    arrays: tuple[Ints, Ints, Ints, Ints]

    def case(self, known: Known) -> Ints:
        seen = np.full((1, len(self.places)), -1, np.int64)
        for name, state in known.items():
            if name in self.places:
                seen[0, self.places[name]] = state
        return seen

    def run(
        self, factors: Factors, cases: Ints, weights: Floats | None = None, counted: int = 0
    ) -> Passed:
        """Add up the cases' posteriors, also over the scopes of the last `counted` factors."""
        first = len(factors.scopes) - counted
        totals, flat, counts = tree_kernels.propagate(
            *self.arrays, *self._room(factors), cases, np.ones(1) if weights is None else weights,
            self.summed, self.starts[first],
        )  # fmt: skip
        values, ends = flat.tolist(), self.arrays[0][:, STATES].tolist()
        marginals = {name: values[ends[at] : ends[at + 1]] for name, at in self.places.items()}
        tables = [
            counts[self.starts[at] : self.starts[at + 1]].reshape(factors.tables[at].shape)
            for at in range(first, len(factors.scopes))
        ]
        return Passed(totals + self._constant(factors), marginals, tables)

    def draw(
        self, factors: Factors, known: Known, size: int, rng: np.random.Generator
    ) -> dict[str, Any] | None:
        """Return independent cases from the posterior, or None if what is known is impossible."""
        (cliques, scopes, *_), seen = self.arrays, self.case(known)[0]
        pool, cells, places = self._room(factors)
        total = tree_kernels.collect(*self.arrays, pool, cells, places, seen, self.summed)
        if total + self._constant(factors) == -np.inf:
            return None
        columns = {int(at): np.full(size, seen[at]) for at in np.flatnonzero(seen >= 0)}
        for at in np.flatnonzero(seen < 0)[::-1].tolist():
            row, width = np.zeros(size, np.intp), cliques[at, SIZE]
            for axis in scopes[cliques[at, SCOPE] : cliques[at + 1, SCOPE] - 1]:
                if seen[axis] < 0:
                    row = row * cliques[axis, SIZE] + columns[axis]
            table = cells[cliques[at, CELLS] : cliques[at + 1, CELLS]].reshape(-1, width)
            columns[at] = chosen(table[row], rng.random(size)).astype(np.int16)
        return {name: columns[at] for name, at in self.places.items()}

    def _room(self, factors: Factors) -> tuple[Floats, Floats, NDArray[np.uint32]]:
        pool, ends = np.empty(self.pool_size), self.arrays[0][:, CELLS]
        pool[: self.starts[-1]] = factors.pool
        return pool, np.empty(ends[-1]), np.empty(np.diff(ends).max(initial=1), np.uint32)

    @staticmethod
    def _constant(factors: Factors) -> float:
        pairs = zip(factors.scopes, factors.tables, strict=True)
        return sum([float(table) for scope, table in pairs if not scope])


def tree_for(factors: Factors, maximized: Iterable[str] = (), most: int = MAX_CELLS) -> Tree | None:
    """Return the tree of this structure, compiled once, or None if it needs over `most` cells."""
    last = frozenset(factors.sizes.keys() & maximized)
    structure = tuple(factors.sizes.items()), tuple(factors.scopes)
    if len(last) < len(factors.sizes):
        return compiled(*structure, last, most)
    tree = compiled(*structure, frozenset(), most)  # Any order serves to maximize over all.
    return tree and replace(tree, summed=0)


@lru_cache(maxsize=32)
def compiled(
    variables: tuple[tuple[str, int], ...],
    scopes: tuple[Scope, ...],
    last: frozenset[str],
    most: int,
) -> Tree | None:
    """Lay the tree out for the kernels.

    A clique's row has its variable's size and the starts of its cells, its scope, its links and
    its marginal. Its scope ends with its own variable. A link has the start of a table in the pool
    and that of its strides along the scope: first the message out, then all that comes in.
    """
    numbers = {name: number for number, (name, _) in enumerate(variables)}
    steps = elimination(
        [size for _, size in variables],
        [[numbers[name] for name in scope] for scope in scopes],
        frozenset(numbers[name] for name in last),
        most,
    )
    if steps is None:
        return None
    place = {number: at for at, (number, _) in enumerate(steps)}
    places = {name: place[number] for name, number in numbers.items()}
    sizes = [variables[number][1] for number, _ in steps]
    separators = [sorted([place[v] for v in around], reverse=True) for _, around in steps]
    tables = [[places[name] for name in scope] for scope in scopes] + separators
    starts = [0, *accumulate(prod([sizes[at] for at in table]) for table in tables)]
    incoming: list[list[int]] = [[len(scopes) + at] for at in range(len(steps))]
    for number, table in enumerate(tables):
        if table:
            incoming[min(table)].append(number)
    cliques, axes, links, strides = [], list[int](), list[tuple[int, int]](), list[int]()
    cells = states = 0
    for at, separator in enumerate(separators):
        scope = [*separator, at]
        cliques.append((sizes[at], cells, len(axes), len(links), states))
        for number in incoming[at]:
            links.append((starts[number], len(strides)))
            step = strides_of(tables[number], sizes)
            strides += [step.get(axis, 0) for axis in scope]
        axes += scope
        cells += prod([sizes[axis] for axis in scope])
        states += sizes[at]
    cliques.append((0, cells, len(axes), len(links), states))
    arrays = (
        np.array(cliques, np.int64),
        np.array(axes, np.int64),
        np.array(links, np.int64).reshape(-1, 2),
        np.array(strides, np.int64),
    )
    return Tree(places, len(steps) - len(last), starts[: len(scopes) + 1], starts[-1], arrays)


def strides_of(scope: list[int], sizes: list[int]) -> dict[int, int]:
    strides, step = {}, 1
    for axis in reversed(scope):
        strides[axis] = step
        step *= sizes[axis]
    return strides
