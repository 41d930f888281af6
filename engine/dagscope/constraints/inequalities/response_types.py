"""The linear program over response types (Balke & Pearl 1997).

Where one hidden cause joins some discrete variables, all that it can do is to choose, for each of
them, a function of its measured parents. Such a choice is a response type, and the distributions
of the model are exactly the mixtures of types.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import log2, prod
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from dagscope.arrays import Floats, Ints
from dagscope.errors import DataError, LimitError, QueryError
from dagscope.prose import listed

MAX_SIZE = 1 << 22
"""The most response types, times the combinations of the settings."""

_BATCH = 256  # Types that enter the program at a time.
_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Nearest:
    """The model's `table` that is nearest to a given one, and the inequality between them.

    Every table of the model has `(coefficients * table).sum() <= bound`, with coefficients between
    0 and 1. The given one exceeds that by `distance`: its total variation, summed over settings.
    """

    table: Floats
    distance: float
    coefficients: Floats
    bound: float

    @property
    def compatible(self) -> bool:
        return self.distance <= _TOLERANCE


class ResponseProgram:
    """`parents` maps each outcome to its measured parents, causes first. The others are settings.

    A table holds P(outcomes | settings), with an axis for each of `variables`. It may be all 0 for
    a setting that was never seen. Raises `LimitError` past `MAX_SIZE`.
    """

    def __init__(self, parents: Mapping[str, Sequence[str]], levels: Mapping[str, int]) -> None:
        self._parents, self._levels = parents, levels
        self.outcomes = tuple(parents)
        causes = dict.fromkeys(name for names in parents.values() for name in names)
        self.settings = tuple(name for name in causes if name not in parents)
        self.variables = self.settings + self.outcomes
        self.shape = tuple(levels[name] for name in self.variables)
        cases = {name: self._combinations(parents[name]) for name in parents}
        digits = sum(min(cases[name], MAX_SIZE) * log2(levels[name]) for name in parents)
        if digits + log2(self._combinations(self.settings)) > log2(MAX_SIZE):
            raise LimitError(
                f"{listed(self.outcomes)} can respond to their causes in too many ways to go "
                "through. Fewer categories would help."
            )
        functions = [levels[name] ** cases[name] for name in parents]
        self.types = prod(functions)
        chosen = np.unravel_index(np.arange(self.types), functions)
        self._functions = dict(zip(parents, chosen, strict=True))

    def conditional(self, counts: Floats) -> Floats:
        """Return the table for counts, or joint probabilities, with an axis for each variable."""
        totals = counts.sum(axis=tuple(range(len(self.settings), counts.ndim)), keepdims=True)
        table: Floats = counts / np.where(totals > 0, totals, 1)
        return table

    def response(self, outcome: str, do: Mapping[str, int]) -> Ints:
        """Return the level that `outcome` takes in each type, when `do` sets some of its causes."""
        if outcome in do:
            return np.full(self.types, do[outcome])
        if outcome not in self._parents:
            raise QueryError(f"The response depends on {outcome}, which needs a value.")
        case = np.zeros(self.types, np.int64)
        for parent in self._parents[outcome]:
            case = case * self._levels[parent] + self.response(parent, do)
        base = self._levels[outcome]
        level: Ints = self._functions[outcome] // base**case % base
        return level

    def ceiling(self, coefficients: Floats) -> float:
        """Return the most that `(coefficients * table).sum()` can be in the model."""
        return float(coefficients.ravel()[self._cells].sum(axis=1).max())

    def nearest(self, table: Floats) -> Nearest:
        """Return whether `table` fits the model and, from the dual, the inequality it breaks."""
        return self._nearest(table)[0]

    def priced_bounds(self, table: Floats, values: Floats) -> Iterator[tuple[float, Floats]]:
        """Yield the least and the greatest mean of `values`, which has a number for each type.

        They are tight, and each comes with its slope in every cell of `table`, which gives its
        error. Raises `DataError` if `table` does not fit; `nearest(table).table` does.
        """
        nearest, used = self._nearest(table)
        if not nearest.compatible:
            raise DataError(f"No model of this graph gives these {listed(self.variables)}.")
        floor = np.minimum(table, nearest.table)
        for side in (1.0, -1.0):
            types, shares, prices = self._minimise(side * values, floor, used, may_fall_short=False)
            yield float(values[types] @ shares), side * prices.reshape(self.shape)

    def _nearest(self, table: Floats) -> tuple[Nearest, Ints]:
        start = np.random.default_rng(0).choice(self.types, min(self.types, _BATCH), replace=False)
        types, shares, prices = self._minimise(np.zeros(self.types), table, start, True)
        fitted = (self._matrix(types) @ shares).reshape(self.shape)
        coefficients = prices.round(9).reshape(self.shape) + 0.0
        distance = float(np.maximum(table - fitted, 0).sum())
        return Nearest(fitted, distance, coefficients, self.ceiling(coefficients)), types

    def _minimise(
        self, costs: Floats, table: Floats, types: Ints, may_fall_short: bool
    ) -> tuple[Ints, Floats, Floats]:
        """Return the cheapest mixture that covers `table`: types, shares, and each cell's price.

        Falling short of a cell costs 1. Few types are ever needed, so they enter as the prices
        call for them (column generation).
        """
        spare = table.size * may_fall_short
        while True:
            cover: Any = sparse.hstack([self._matrix(types), sparse.eye_array(table.size, spare)])
            result = linprog(
                np.r_[costs[types], np.ones(spare)],
                A_ub=-cover,
                b_ub=-table.ravel(),
                A_eq=np.r_[np.ones(len(types)), np.zeros(spare)][None],
                b_eq=[1],
                options={"presolve": False},
            )
            assert result.x is not None, result.message
            prices = -result["ineqlin"].marginals
            gains = prices[self._cells].sum(axis=1) + result["eqlin"].marginals - costs
            gains[types] = 0
            if not len(wanted := np.flatnonzero(gains > _TOLERANCE)):
                return types, np.maximum(result.x[: len(types)], 0), prices
            types = np.r_[types, wanted[np.argsort(-gains[wanted], kind="stable")[:_BATCH]]]

    def _matrix(self, types: Ints) -> Any:
        cells = self._cells[types]
        starts = np.arange(0, cells.size + 1, cells.shape[1])
        entries = np.ones(cells.size), cells.ravel(), starts
        return sparse.csc_array(entries, shape=(prod(self.shape), len(types)))

    @cached_property
    def _cells(self) -> Ints:
        """For each type and each combination of the settings, the cell that it fills."""
        columns = []
        for setting in product(*(range(self._levels[name]) for name in self.settings)):
            do = dict(zip(self.settings, setting, strict=True))
            levels = [self.response(name, do) for name in self.variables]
            columns.append(np.ravel_multi_index(levels, self.shape))
        return np.stack(columns, axis=1)

    def _combinations(self, names: Sequence[str]) -> int:
        return prod(self._levels[name] for name in names)
