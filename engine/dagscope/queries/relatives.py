"""A variable's ancestors, descendants and Markov blanket."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from dagscope.graph.bits import BitGraph, closure, step
from dagscope.graph.edge import Edge, Mark, Witness
from dagscope.graph.graph import Graph, Names
from dagscope.graph.reach import connect
from dagscope.prose import listed
from dagscope.queries.chains import reading_of, searchable

_Test = Callable[[Graph, Edge], bool]


def sure_arrows(graph: Graph) -> BitGraph:
    """Return a graph whose directed edges are those of `graph` itself, undecided ones left out."""
    return arrows_where(graph, _is_arrow) if graph.kind in ("pag", "cpdag") else graph.bits


def possible_arrows(graph: Graph) -> BitGraph:
    """Return a graph with an arrow for each way in which an edge of `graph` may be directed."""
    return arrows_where(graph, may_point_forward) if graph.kind in ("pag", "cpdag") else graph.bits


def _is_arrow(graph: Graph, edge: Edge) -> bool:
    return edge.symbol == "-->"


def may_point_forward(graph: Graph, edge: Edge) -> bool:
    """Return whether `edge` is, or may be, an arrow from `edge.a` to `edge.b`."""
    if edge.symbol == "---":
        return graph.kind == "cpdag"
    return edge.mark_a is not Mark.ARROW and edge.mark_b is not Mark.TAIL


def arrows_where(graph: Graph, holds: _Test) -> BitGraph:
    """Return a graph with an arrow for each reading of an edge that passes the test."""
    return _arrows(graph, graph.nodes, holds)


@lru_cache(maxsize=8)
def _arrows(graph: Graph, nodes: tuple[str, ...], holds: _Test) -> BitGraph:
    """`nodes` is part of the key, since equal graphs may number their nodes differently."""
    readings = (edge for node in nodes for edge in graph.incident(node) if holds(graph, edge))
    return BitGraph.of(nodes, graph.index, (Edge(a, "-->", b) for a, _, b in readings))


def ancestors(graph: Graph, x: Names, possible: bool = False) -> frozenset[str]:
    """Return the other nodes with a directed path to `x`, or one that is `possible`."""
    arrows = (possible_arrows if possible else sure_arrows)(graph)
    start = graph.mask(x)
    return frozenset(arrows.names(closure(arrows.parents, start) & ~start))


def descendants(graph: Graph, x: Names, possible: bool = False) -> frozenset[str]:
    """Return the other nodes with a directed path from `x`, or one that is `possible`."""
    arrows = (possible_arrows if possible else sure_arrows)(graph)
    start = graph.mask(x)
    return frozenset(arrows.names(arrows.descendants(start) & ~start))


def markov_blanket(graph: Graph, x: Names, reading: str = "lwf") -> frozenset[str]:
    """Return the fewest observed nodes that separate `x` from all other observed nodes."""
    start = graph.mask(x)
    others = graph.bits.mask(graph.observed) & ~start
    bits, fixed = searchable(graph, reading, others | graph.selected_mask & ~start)
    met = connect(bits, start, 0, fixed).nodes
    if reading_of(graph, reading) == "amp":  # An error term is fixed by its variable and parents.
        owners = (met & fixed) >> len(graph.nodes)
        met |= owners | step(graph.bits.parents, owners)
    return frozenset(graph.bits.names(met & others))


@dataclass(frozen=True)
class Relatives:
    """A group of variables that stand in one relation to those asked about."""

    title: str
    names: tuple[str, ...]
    sentence: str

    @property
    def witness(self) -> Witness:
        return Witness.of(self.names)


def relatives(graph: Graph, x: Names, reading: str = "lwf") -> tuple[Relatives, ...]:
    """Return the Markov blanket of `x`, then the groups of its causes and effects that exist."""
    of = listed(graph.require(x))
    blanket = markov_blanket(graph, x, reading)
    causes, effects = ancestors(graph, x), descendants(graph, x)
    groups = [
        ("Ancestors", causes, f"They cause {of}, directly or not."),
        (
            "Possible ancestors",
            ancestors(graph, x, possible=True) - causes,
            f"The graph leaves open whether they cause {of}.",
        ),
        ("Descendants", effects, f"They are affected by {of}, directly or not."),
        (
            "Possible descendants",
            descendants(graph, x, possible=True) - effects,
            f"The graph leaves open whether they are affected by {of}.",
        ),
    ]
    use = f"{'Given these, no other' if blanket else 'No'} measured variable tells more about {of}."
    return tuple(
        Relatives(title, tuple(sorted(names, key=graph.index.__getitem__)), sentence)
        for title, names, sentence in [("Markov blanket", blanket, use), *groups]
        if names or title == "Markov blanket"
    )
