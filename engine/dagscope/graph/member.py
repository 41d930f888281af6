"""One graph of those that a PAG or CPDAG stands for. They all have the same separations."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from dagscope.graph.edge import Edge, Path, Witness

if TYPE_CHECKING:
    from dagscope.graph.graph import Graph


def member_edges(graph: "Graph", tiers: Sequence[Iterable[str]] = ()) -> Iterable[Edge]:
    """Return the edges of `graph`, with every undecided mark decided.

    No chain of arrows leads from one of the `tiers` to an earlier one, unless `graph` has it.
    """
    return _decide(graph, tiers) if graph.kind in ("pag", "cpdag") else graph.edges


def as_drawn(graph: "Graph", path: Path) -> Path:
    """Return a path of `graph.bits` with the marks of `graph`, which may be undecided."""
    if graph.kind not in ("mag", "pag", "cpdag"):
        return path
    return Path(tuple(graph.edges_between(a, b)[0] for a, _, b in path.edges))


def joining(graph: "Graph", pairs: Iterable[tuple[str, str]]) -> Witness:
    """Return the edges of `graph` between the given pairs of nodes."""
    return Witness.of(edges=[edge for a, b in pairs for edge in graph.edges_between(a, b)])


def _decide(graph: "Graph", tiers: Sequence[Iterable[str]]) -> Iterator[Edge]:
    """Peel off sinks that make no new collider (Dor & Tarsi 1992).

    In a PAG, `o->` and `--o` become arrows first (Zhang 2008, Theorem 2). An illegal graph runs
    out of such sinks; any node without a definite child then serves, so no cycle can arise.
    """
    undecided = "o-o" if graph.kind == "pag" else "---"
    left = {node: {edge.b: edge.symbol for edge in graph.incident(node)} for node in graph.nodes}

    def is_sink(node: str) -> bool:
        around = left[node]
        return all(symbol not in ("-->", "o->", "--o") for symbol in around.values()) and all(
            other == neighbour or other in left[neighbour]
            for neighbour, symbol in around.items()
            if symbol == undecided
            for other in around
        )

    candidates = deque(reversed(graph.nodes))
    earlier = [[node for node in tier if node in left] for tier in tiers]
    waiting, latest = set[str]().union(*earlier), set[str]()
    while left:
        while earlier and not any(node in left for node in latest):
            candidates += earlier[-1]
            waiting -= (latest := set(earlier.pop()))
        if not candidates:
            childless = [node for node, around in left.items() if "-->" not in around.values()]
            sink = min(childless, key=waiting.__contains__)
        elif (sink := candidates.popleft()) not in left or sink in waiting or not is_sink(sink):
            continue
        for other, symbol in left.pop(sink).items():
            del left[other][sink]
            candidates.append(other)
            if symbol in ("<->", "o->"):
                yield Edge(other, "<->", sink)
            elif symbol in ("---", "--o") and graph.kind == "pag":
                yield Edge(other, "---", sink)
            else:
                yield Edge(other, "-->", sink)
