"""The rules that every `Graph` obeys. `legality` holds those that a draft may still break."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from dagscope.errors import GraphError, LimitError
from dagscope.graph.bits import components
from dagscope.graph.edge import GLYPHS, Edge, Mark, Path
from dagscope.graph.kinds import KINDS
from dagscope.graph.reach import descent, reach
from dagscope.prose import listed

if TYPE_CHECKING:
    from dagscope.graph.graph import Graph

MAX_NODES = 25_000
MAX_EDGES = 500_000


def checked_edge(edge: Sequence[str]) -> Edge:
    if isinstance(edge, str) or len(edge) != 3 or edge[1] not in GLYPHS:
        raise GraphError(f"{edge!r} is not an edge. Write (a, symbol, b) with {', '.join(GLYPHS)}.")
    if not (isinstance(edge[0], str) and isinstance(edge[2], str)):
        _require_names((edge[0], edge[2]))
    return (edge if isinstance(edge, Edge) else Edge(*edge)).canonical()


def validate(graph: "Graph") -> None:
    """Raise `GraphError`, naming the node, edge or cycle at fault, unless `graph` is valid."""
    if len(graph.nodes) > MAX_NODES or len(graph.edges) > MAX_EDGES:
        raise LimitError(
            f"A graph may have {MAX_NODES:,} variables and {MAX_EDGES:,} edges; "
            f"this one has {len(graph.nodes):,} and {len(graph.edges):,}."
        )
    if graph.kind not in KINDS:
        raise GraphError(f"{graph.kind!r} is not a kind of graph. The kinds: {listed(KINDS)}.")
    _check_nodes(graph)
    check_roles(graph)
    _check_edges(graph)
    directed = [edge for edge in graph.edges if edge.symbol == "-->"]
    if cycle := _cycle(directed):
        path = Path(tuple(Edge(a, "-->", b) for a, b in pairwise(cycle)))
        raise GraphError(f"{path} is a cycle: no variable can be its own cause.", path.edges)
    if graph.kind == "mag":
        _check_ancestral(graph)
    elif graph.kind == "chain":
        _check_chain(graph, directed)


def _require_names(names: Iterable[object]) -> None:
    for name in names:
        if not isinstance(name, str) or not name.strip():
            raise GraphError(f"{name!r} cannot name a variable: a name is text, and not blank.")


def _check_nodes(graph: "Graph") -> None:
    _require_names(graph.nodes)
    if len(graph.index) < len(graph.nodes):
        raise GraphError(f"Two variables are called {Counter(graph.nodes).most_common(1)[0][0]}.")


def check_roles(graph: "Graph") -> None:
    for names in graph.roles.values():
        graph.require(names)
    if both := graph.latent & graph.selected:
        raise GraphError(f"{listed(both)} cannot be both hidden and selected.")


def _check_edges(graph: "Graph") -> None:
    kind, index = KINDS[graph.kind], graph.index
    seen: dict[tuple[str, str], Edge] = {}
    for edge in graph.edges:
        a, symbol, b = edge
        if a not in index or b not in index:
            _require_names((a, b))
            graph.require((a, b))
        if a == b:
            raise GraphError(f"{edge} joins a variable to itself.", [edge])
        if symbol not in kind.symbols:
            allowed = listed([GLYPHS[each] for each in kind.symbols])
            raise GraphError(f"{edge} cannot be in {kind.noun}, which has only {allowed}.", [edge])
        if graph.kind not in ("dag", "admg"):
            other = seen.setdefault((a, b) if a < b else (b, a), edge)
            if other != edge:
                raise GraphError(
                    f"{other} and {edge} join the same pair; {kind.noun} has one edge a pair.",
                    [other, edge],
                )


def _cycle(directed: Sequence[Edge]) -> list[str]:
    """Peel off the nodes without parents. If any are left, going up from one runs in a circle."""
    waiting, children = Counter([edge[2] for edge in directed]), defaultdict(list)
    for a, _, b in directed:
        children[a].append(b)
    free = [name for name in children if name not in waiting]
    for name in free:
        for child in children.pop(name, ()):
            waiting[child] -= 1
            if not waiting[child]:
                free.append(child)
    if not children:
        return []
    parent = {child: name for name, below in children.items() for child in below}
    name, trail = next(iter(children)), dict[str, int]()
    while name not in trail:
        trail[name] = len(trail)
        name = parent[name]
    return [name, *reversed(list(trail)[trail[name] :])]


def _check_ancestral(graph: "Graph") -> None:
    bits = graph.bits
    for name, node in graph.index.items():
        if below := bits.siblings[node] & bits.ancestors(1 << node):
            path = descent(bits, below, 1 << node)
            assert path is not None
            edge = Edge(path.nodes[0], "<->", name)
            raise GraphError(
                f"In a MAG, {edge} says that neither causes the other, but there is {path}.",
                [edge, *path.edges],
            )
        if bits.neighbours[node] and bits.parents[node] | bits.siblings[node]:
            line = next(edge for edge in graph.incident(name) if edge.symbol == "---")
            arrow = next(edge for edge in graph.incident(name) if edge.mark_a is Mark.ARROW)
            raise GraphError(
                f"In a MAG, {line} says that {name} leads to selection, but {arrow.mirrored()} "
                "says that it does not.",
                [line, arrow],
            )


def _check_chain(graph: "Graph", directed: list[Edge]) -> None:
    bits = graph.bits
    groups = map(bits.names, components(bits.neighbours))
    group = {name: names[0] for names in groups for name in names}
    arrows = {(group[edge.a], group[edge.b]): edge for edge in directed}
    if cycle := _cycle([Edge(a, "-->", b) for a, b in arrows]):
        arrow = arrows[cycle[0], cycle[1]]
        back = reach(bits.forward_only(lines=True), bits.mask([arrow.b]), 0, -1)
        way_back = back.path_to(bits.mask([arrow.a]))
        assert way_back is not None
        path = Path((arrow, *way_back.edges))
        raise GraphError(f"{path} is a cycle, which a chain graph cannot have.", path.edges)
