"""The data that a graph is tested against, in the forms that the tests need."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod

import numpy as np
import pandas as pd

from dagscope.arrays import Floats
from dagscope.constraints.constraint import Gap
from dagscope.data.dataset import Data, Dataset
from dagscope.data.encoding import FEW_LEVELS, Encoded, encode
from dagscope.data.matching import for_graph
from dagscope.errors import DataError, LimitError
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Graph
from dagscope.prose import counted, listed

MAX_CELLS = 1 << 22
FEWEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Sample:
    """Every column of `dataset` is usable, and has the name of its node."""

    dataset: Dataset
    test: str = "auto"  # Of independence.
    reading: str = "lwf"
    known: dict[object, object] = field(default_factory=dict)
    """Results that a family keeps, since trying a repair tests much the same again."""

    @cached_property
    def encoded(self) -> Encoded:
        return encode(self.dataset)

    @cached_property
    def place(self) -> dict[str, int]:
        """Each variable's row in `encoded.values`."""
        return {name: number for number, name in enumerate(self.encoded.names)}

    def levels(self, name: str) -> int:
        """Return how many values a categorical or ordinal column has; 0 for a continuous one."""
        return int(self.encoded.levels[self.place[name]])

    def labels(self, name: str) -> list[str]:
        """Return the values of a column with levels, in the order of `counts`."""
        return [str(label) for label in pd.factorize(self.dataset.frame[name], sort=True)[1]]

    def discrete(self, names: Iterable[str]) -> bool:
        """Return whether these columns are all categories, or scales with few steps."""
        types = self.dataset.types
        return all(types[n] == "categorical" or 0 < self.levels(n) <= FEW_LEVELS for n in names)

    def numeric(self, names: Iterable[str]) -> bool:
        return all(self.dataset.types[name] != "categorical" for name in names)

    def values(self, names: Sequence[str]) -> Floats:
        """Return a line of numbers or codes for each name, from the rows that have them all."""
        values = self.encoded.values[[self.place[name] for name in names]]
        return values if self.encoded.complete else values[:, ~np.isnan(values).any(axis=0)]

    def counts(self, names: Sequence[str]) -> Floats:
        """Return the table of counts, with an axis for each of these discrete columns."""
        shape = [self.levels(name) for name in names]
        if prod(shape) > MAX_CELLS:
            raise LimitError(f"A table of {listed(names)} would have over {MAX_CELLS:,} cells.")
        cells = np.ravel_multi_index(tuple(self.values(names).astype(np.int64)), shape)
        return np.bincount(cells, minlength=prod(shape)).reshape(shape).astype(float)


def sample_for(
    graph: Graph, data: Data, test: str = "auto", reading: str = "lwf"
) -> tuple[Graph, Sample, list[Gap]]:
    """Match columns to nodes. A node without a usable column becomes hidden, and a gap says so.

    Raises `DataError` if fewer than two are left, or there are too few rows.
    """
    matched = for_graph(data, graph)
    if matched.rows < FEWEST_ROWS:
        raise DataError(f"{counted(matched.rows, 'row')} cannot test a graph: that is too few.")
    faults: dict[str, list[str]] = {}
    for name in graph.observed:
        if fault := _fault(matched, name):
            faults.setdefault(fault, []).append(name)
    gaps = [
        Gap(f"Taken as hidden: {listed(names)} ({fault}).", Witness.of(names))
        for fault, names in faults.items()
    ]
    lost = {name for names in faults.values() for name in names}
    kept = [name for name in graph.observed if name not in lost]
    if len(kept) < 2:
        reasons = "".join(f" {listed(names)}: {fault}." for fault, names in faults.items())
        raise DataError(f"It takes two variables of the graph with a column in the data.{reasons}")
    return hiding(graph, lost), Sample(matched.select(kept), test, reading), gaps


def hiding(graph: Graph, names: Iterable[str]) -> Graph:
    lost = frozenset(names)
    if not lost:
        return graph
    return graph.replace(latent=graph.latent | lost, adjusted=graph.adjusted - lost)


def _fault(dataset: Dataset, name: str) -> str:
    if name not in dataset.types:
        return "no column in the data"
    if dataset.types[name] == "ignored":
        return dataset.why_ignored(name)
    if dataset.covariance is not None:
        return "" if dataset.covariance[name][name] > 0 else "it does not vary"
    column = dataset.frame[name].dropna()
    if column.dtype.kind == "f" and np.isinf(column).any():
        return "it holds infinite values"
    return "" if len(column) and (column != column.iloc[0]).any() else "it does not vary"
