"""What a search found, with the evidence for it."""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isnan
from typing import NamedTuple

from dagscope.data.choices import Choice
from dagscope.discovery.settings import METHODS, Settings
from dagscope.graph.edge import Edge, Mark, Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.orientation import Step
from dagscope.prose import counted


def in_order(edges: Iterable[Edge]) -> list[Edge]:
    """Return the edges by the names of their ends, whatever order the search went in."""
    return sorted(edges, key=lambda edge: sorted((edge.a, edge.b)))


class Frame(NamedTuple):
    """A step of a replay. `graph` is the state after it, and `changed` says if it altered that."""

    stage: str
    sentence: str
    witness: Witness
    graph: Graph
    changed: bool


class Separation(NamedTuple):
    """The test that removed the edge between `x` and `y`."""

    x: str
    y: str
    given: tuple[str, ...]
    p_value: float  # NaN if the rows could not bear the test.

    @property
    def untested(self) -> bool:
        return isnan(self.p_value)


@dataclass(frozen=True)
class Stability:
    """How many of the `resamples` gave each canonical edge."""

    resamples: int
    counts: tuple[tuple[Edge, int], ...]

    def shares(self, a: str, b: str) -> dict[Edge, float]:
        """Return each edge that was seen between `a` and `b`, read from `a`, with its share."""
        return self._shares.get((a, b), {})

    def of_edge(self, a: str, b: str) -> float:
        """Return the share of resamples in which `a` and `b` are adjacent."""
        return round(sum(self.shares(a, b).values()), 12)

    def of_mark(self, other: str, at: str, mark: Mark) -> float:
        """Return the share of resamples with `mark` at the `at` end of an edge to `other`."""
        shares = self.shares(other, at).items()
        return round(sum(share for edge, share in shares if edge.mark_b is mark), 12)

    @cached_property
    def _shares(self) -> dict[tuple[str, str], dict[Edge, float]]:
        shares: dict[tuple[str, str], dict[Edge, float]] = {}
        for edge, count in self.counts:
            for reading in (edge, edge.mirrored()):
                shares.setdefault((reading.a, reading.b), {})[reading] = count / self.resamples
        return shares


@dataclass(frozen=True)
class Discovery:
    """`pag` is of kind "cpdag" when the method is PC.

    Most pairs are independent given nothing, so these are not listed in `separations`: `marginal`
    packs every pair's p-value as a little-endian float32, in the order (1, 0), (2, 0), (2, 1), ...
    of `pag.nodes`. It may be empty, and the guided search fills in only the NaN of untested pairs.
    Ask `separation`, which reads both.
    """

    pag: Graph
    settings: Settings = field(default_factory=Settings)
    separations: tuple[Separation, ...] = ()
    marginal: bytes = field(default=b"", repr=False)
    steps: tuple[Step, ...] = ()  # The marks, in the order in which they were set.
    conflicts: tuple[Step, ...] = ()  # Marks that a rule asked for in vain.
    ambiguous: tuple[tuple[str, str, str], ...] = ()  # Triples that the collider rule left open.
    bounded: tuple[tuple[str, str], ...] = ()  # Edges whose search for a set hit its bound.
    notes: tuple[Statement, ...] = ()  # What else the reader should know about the search.
    set_aside: tuple[Statement, ...] = ()
    types: Mapping[str, str] = field(default_factory=dict)  # How each column was treated.
    rows: int = 0
    choice: Choice | None = None  # None with an oracle.
    stability: Stability | None = None
    data_version: str = ""  # `Dataset.version` of the table, to tell when a run is out of date.
    columns: Mapping[str, str] = field(default_factory=dict)  # The column behind each variable.

    @property
    def sentence(self) -> str:
        source = f" in {counted(self.rows, 'row')}" if self.rows else ""
        method = self.settings.method
        search = "The guided search" if method == "guided" else METHODS[method].title
        return (
            f"{search} found {counted(len(self.pag.edges), 'edge')} "
            f"among {counted(len(self.pag.nodes), 'variable')}{source}."
        )

    @property
    def witness(self) -> Witness:
        return Witness.of(edges=self.pag.edges)

    def separation(self, a: str, b: str) -> Separation | None:
        """Return the test that separated `a` and `b`, if one did."""
        self.pag.require((a, b))
        if a == b or self.pag.edges_between(a, b):
            return None
        if (found := self._separations.get(frozenset((a, b)))) or not self.marginal:
            return found
        low, high = sorted((self.pag.index[a], self.pag.index[b]))
        (p_value,) = struct.unpack_from("<f", self.marginal, 4 * (high * (high - 1) // 2 + low))
        return None if p_value < self.settings.alpha * (1 - 1e-6) else Separation(a, b, (), p_value)

    @cached_property
    def _separations(self) -> dict[frozenset[str], Separation]:
        return {frozenset(found[:2]): found for found in self.separations}

    def renamed(self, new_names: Mapping[str, str]) -> "Discovery":
        """Return it with other names. Sentences keep the names under which the search ran."""

        def name(old: str) -> str:
            return new_names.get(old, old)

        def edge(old: Edge) -> Edge:
            return Edge(name(old.a), old.symbol, name(old.b)).canonical()

        def steps(old: Iterable[Step]) -> tuple[Step, ...]:
            return tuple(
                replace(s, other=name(s.other), at=name(s.at), path=tuple(map(name, s.path)))
                for s in old
            )

        def statements(old: Iterable[Statement]) -> tuple[Statement, ...]:
            return tuple(
                replace(
                    s, witness=Witness.of(map(name, s.witness.nodes), map(edge, s.witness.edges))
                )
                for s in old
            )

        stability = self.stability and replace(
            self.stability, counts=tuple((edge(old), n) for old, n in self.stability.counts)
        )
        return replace(
            self,
            pag=self.pag.renamed(new_names),
            settings=self.settings.renamed(new_names),
            separations=tuple(
                Separation(name(x), name(y), tuple(map(name, given)), p_value)
                for x, y, given, p_value in self.separations
            ),
            steps=steps(self.steps),
            conflicts=steps(self.conflicts),
            ambiguous=tuple((name(a), name(b), name(c)) for a, b, c in self.ambiguous),
            bounded=tuple((name(a), name(b)) for a, b in self.bounded),
            notes=statements(self.notes),
            set_aside=statements(self.set_aside),
            types={name(column): kind for column, kind in self.types.items()},
            stability=stability,
            columns={name(variable): column for variable, column in self.columns.items()},
        )
