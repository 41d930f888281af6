"""Equivalence classes: what all graphs with the same independences have in common."""

from collections.abc import Iterator, Sequence
from operator import or_

from dagscope.errors import QueryError
from dagscope.graph.bits import BitGraph, members
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph
from dagscope.graph.orientation import Orientation
from dagscope.graph.projections import require_kind, to_mag
from dagscope.graph.rules import Rules, Walk


class DrawnRules(Rules):
    """Rules, not yet applied, that read the colliders off a graph.

    `into[v]` holds the neighbours whose edge has an arrowhead at `v`.
    """

    def __init__(self, marks: Orientation, into: Sequence[int]) -> None:
        def is_collider(path: Walk) -> bool:
            a, b, c = path[-3:]
            return bool(into[b] >> a & into[b] >> c & 1)

        super().__init__(marks, is_collider)
        self._into = into

    def triples(self) -> Iterator[tuple[int, int, int]]:
        """One collider for each arrowhead is enough."""
        for b, into in enumerate(self._into):
            for a in members(into):
                if others := into & ~(self.marks.adjacent[a] | 1 << a):
                    c = next(members(others))
                    yield max(a, c), b, min(a, c)


def rules_for(bits: BitGraph) -> Rules:
    """Return the rules for a MAG or DAG."""
    skeleton = [bits.adjacent(node) for node in range(len(bits.nodes))]
    marks = Orientation(bits.nodes, skeleton, acyclic=True)
    return DrawnRules(marks, list(map(or_, bits.parents, bits.siblings)))


def orient_pag(graph: Graph) -> Orientation:
    """Return the marks of the PAG of `graph`, with the rule that set each."""
    rules = rules_for(bits := to_mag(graph).bits)
    rules.complete_pag(selection=any(bits.neighbours))  # Without lines, R5-R7 search in vain.
    return rules.marks


def to_pag(graph: Graph) -> Graph:
    """Return the marks shared by all MAGs with the observed independences of `graph`.

    Zhang (2008). It works from the MAG, in polynomial time.
    """
    return graph.subgraph(graph.observed, edges=orient_pag(graph).edges(), kind="pag")


def cpdag_edges(marks: Orientation) -> list[Edge]:
    return [Edge(a, "---" if symbol == "o-o" else symbol, b) for a, symbol, b in marks.edges()]


def to_cpdag(graph: Graph) -> Graph:
    """Return the arrows shared by all DAGs with the independences of `graph` (Meek 1995).

    Hidden and selected nodes take part like the others, and keep their roles.
    """
    require_kind(graph, ("dag", "admg", "mag", "cpdag"), "A CPDAG")
    if graph.kind != "cpdag" and (odd := [edge for edge in graph.edges if edge.symbol != "-->"]):
        raise QueryError(f"A CPDAG needs a graph of arrows alone, but this one has {odd[0]}.")
    rules = rules_for(graph.bits)
    rules.complete_cpdag()
    return graph.replace(edges=cpdag_edges(rules.marks), kind="cpdag")
