"""What a test of a graph against data found, and its verdict in words. Free of heavy imports."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from dagscope.constraints.constraint import Constraint, Gap
from dagscope.constraints.families import FAMILIES
from dagscope.graph.conversion import as_kind
from dagscope.graph.edge import Edge, Witness
from dagscope.graph.graph import Graph
from dagscope.prose import counted, listed, p_value_text

REPAIRABLE = ("dag", "admg", "undirected")
_FAINT = 0.05  # A correlation below this is seldom of any consequence.


@dataclass(frozen=True)
class Check:
    """A `Measurement`, with its p-value `corrected` for the number of tests."""

    family: str
    kind: str
    corrected: float
    violated: bool
    constraint: Constraint
    p_value: float
    effect: float
    interval: tuple[float, float]
    effect_name: str
    method: str
    rows: int

    @property
    def figures(self) -> str:
        low, high = self.interval
        return (
            f"{self.effect_name} {self.effect:.2g} (95% interval {low:.2g} to {high:.2g}), "
            f"corrected {p_value_text(self.corrected)}, {self.method}, {counted(self.rows, 'row')}"
        )

    @property
    def sentence(self) -> str:
        outcome = "The data contradict this" if self.violated else "Not refuted"
        return f"{self.constraint.sentence} {outcome}: {self.figures}."

    @property
    def witness(self) -> Witness:
        """For a violated independence, dormant or not, also the link that the data show."""
        witness = self.constraint.witness
        if not self.violated or self.kind not in ("independence", "verma"):
            return witness
        a, b = next(iter(self.constraint.suspects))
        return witness | Witness(absent=frozenset([Edge(a, "---", b).canonical()]))


@dataclass(frozen=True)
class ModelCheck:
    """The `checks` come worst first. `graph` has the variables without data as hidden.

    `gaps` maps a family, or "" for the whole, to what was not tested.
    """

    graph: Graph
    checks: tuple[Check, ...]
    gaps: Mapping[str, tuple[Gap, ...]]
    alpha: float
    families: tuple[str, ...]
    types: Mapping[str, str]  # How each column was treated.

    @cached_property
    def violations(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.violated)

    @property
    def rejected(self) -> bool:
        return bool(self.violations)

    @property
    def only_linear(self) -> bool:
        """Whether a curved relation could explain all the violations."""
        return {check.constraint.assumes for check in self.violations} == {"linear"}

    @property
    def sentence(self) -> str:
        if not self.checks:
            return "These data cannot test the graph."
        if not self.rejected:
            return "The data do not refute the graph."
        return f"The data refute the graph{', if its relations are linear' * self.only_linear}."

    @property
    def reason(self) -> str:
        return " ".join(self._reasons())

    @property
    def witness(self) -> Witness:
        return self.violations[0].witness if self.rejected else Witness()

    def about(self, names: Iterable[str]) -> list[Check]:
        """Return the checks that speak of one of these variables; all of them for none."""
        wanted = set(names)
        return [c for c in self.checks if not wanted or wanted.intersection(c.constraint.variables)]

    def _reasons(self) -> Iterator[str]:
        if not self.checks:
            untested = any(gaps for family, gaps in self.gaps.items() if family)
            yield (
                "Its constraints need other kinds of column, or more rows."
                if untested
                else "It implies no constraint on these columns."
            )
        elif not self.rejected:
            size = len(self.checks)
            yield "It passes its one test." if size == 1 else f"It passes all {size:,} tests."
            yield "That does not make it true: other graphs may pass as well."
        else:
            failed = Counter(check.family for check in self.violations)
            amounts = [counted(n, FAMILIES[f].noun, FAMILIES[f].plural) for f, n in failed.items()]
            tests = counted(len(self.checks), "test")
            yield f"In {tests}, they contradict {listed(amounts)}."
            if linear := {c.family for c in self.violations if c.constraint.assumes == "linear"}:
                which = listed({FAMILIES[family].plural for family in linear})
                where = "Linearity" if self.only_linear else f"For the {which}, linearity"
                yield f"{where} may be at fault, and not the graph."
            if all(c.effect_name.startswith("partial") for c in self.violations):
                yield "A curved relation could also cause that; the nonlinear test allows for one."
            if all(c.kind == "independence" and abs(c.effect) < _FAINT for c in self.violations):
                yield "The departures are faint, and show only because there are many rows."


@dataclass(frozen=True)
class Repair:
    """An edge to add, with the violations `before` and `after`, of `tests` that then remain."""

    edge: Edge
    before: int
    after: int
    tests: int

    @property
    def label(self) -> str:
        a, symbol, b = self.edge
        return f"Add a hidden cause of {a} and {b}" if symbol == "<->" else f"Add {self.edge}"

    @property
    def outcome(self) -> str:
        if not self.tests:
            return "Nothing is then left to test."
        if not self.after:
            return f"No violation is left, in {counted(self.tests, 'test')}."
        if self.after >= self.before:
            left = counted(self.after, "violation remains", "violations remain")
            return f"It fits better, but {left}."
        return f"{self.after:,} of {self.before:,} violations {'remain' + 's' * (self.after == 1)}."

    @property
    def sentence(self) -> str:
        return f"{self.label}. {self.outcome}"

    @property
    def witness(self) -> Witness:
        return Witness(frozenset((self.edge.a, self.edge.b)), absent=frozenset([self.edge]))

    def applied(self, graph: Graph) -> Graph:
        """Return `graph` with the edge. In a DAG, a ↔ becomes a hidden node."""
        kind = "admg" if self.edge.symbol == "<->" else graph.kind
        return as_kind(graph.replace(edges=(*graph.edges, self.edge), kind=kind), graph.kind)
