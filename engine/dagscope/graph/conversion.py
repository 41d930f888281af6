"""From one kind of graph to another, and back to a DAG with hidden and selected nodes."""

from collections.abc import Iterator, Sequence
from itertools import count

from dagscope.errors import GraphError
from dagscope.graph.bits import members
from dagscope.graph.edge import GLYPHS, Edge
from dagscope.graph.graph import Graph
from dagscope.graph.kinds import KINDS
from dagscope.graph.projections import require_kind
from dagscope.prose import listed


def as_kind(graph: Graph, kind: str) -> Graph:
    """Return the same drawing, read as another kind of graph.

    Edges stay as they are, except that ↔ in a DAG becomes a hidden common cause, an undirected
    graph drops all marks, and "undecided" is respelled between a CPDAG and a PAG. Raises
    `GraphError`, with the edges at fault, if some have no place in `kind`.
    """
    if kind not in KINDS or kind == graph.kind:
        return graph.replace(kind=kind)
    if kind == "undirected":
        return graph.replace(kind=kind, edges=[(a, "---", b) for a, _, b in graph.edges])
    if kind == "dag" and all(edge.symbol in KINDS["admg"].symbols for edge in graph.edges):
        return canonical_dag(graph.replace(kind="admg"))
    respelled = {("cpdag", "pag"): {"---": "o-o"}, ("pag", "cpdag"): {"o-o": "---"}}
    spelling = respelled.get((graph.kind, kind), {})
    edges = [Edge(a, spelling.get(symbol, symbol), b) for a, symbol, b in graph.edges]
    if odd := [edge for edge in edges if edge.symbol not in KINDS[kind].symbols]:
        allowed = listed([GLYPHS[symbol] for symbol in KINDS[kind].symbols])
        raise GraphError(
            f"{listed(map(str, odd), most=4)} cannot be in {KINDS[kind].noun}, which has only "
            f"{allowed}. Change or remove {'it' if len(odd) == 1 else 'them'} first.",
            odd,
        )
    return graph.replace(kind=kind, edges=edges)


def canonical_dag(graph: Graph) -> Graph:
    """Return the DAG with a hidden cause for each ↔ and a selected effect for each —.

    Richardson & Spirtes (2002). A PAG or CPDAG is first replaced by one graph that it stands for.
    """
    return _with_new_nodes(graph, merged=False)


def to_dag(graph: Graph) -> Graph:
    """Return a DAG with the independences of `graph`, and few new hidden and selected nodes.

    Variables that are all joined by ↔ share one hidden cause, and by — one selected effect.
    """
    return _with_new_nodes(graph, merged=True)


def _with_new_nodes(graph: Graph, merged: bool) -> Graph:
    require_kind(graph, ("dag", "admg", "mag", "pag", "cpdag", "undirected"), "The canonical DAG")
    bits = graph.bits
    causes = dict(zip(_fresh(graph, "U"), _cliques(bits.siblings, merged), strict=False))
    effects = dict(zip(_fresh(graph, "S"), _cliques(bits.neighbours, merged), strict=False))
    edges = [edge for edge in graph.member_edges if edge.symbol == "-->"]
    edges += [Edge(new, "-->", name) for new in causes for name in bits.names(causes[new])]
    edges += [Edge(name, "-->", new) for new in effects for name in bits.names(effects[new])]
    return graph.replace(
        nodes=(*graph.nodes, *causes, *effects),
        edges=edges,
        kind="dag",
        latent=graph.latent.union(causes),
        selected=graph.selected.union(effects),
    )


def _fresh(graph: Graph, letter: str) -> Iterator[str]:
    taken = {name.casefold() for name in graph.nodes}
    return (name for n in count(1) if (name := f"{letter}{n}").casefold() not in taken)


def _cliques(table: Sequence[int], merged: bool) -> Iterator[int]:
    """Yield sets that cover the edges of `table`: pairs, or greedily grown cliques if `merged`."""
    uncovered = list(table)
    for node in range(len(table)):
        while uncovered[node]:
            other = next(members(uncovered[node]))
            clique, common = 1 << node | 1 << other, table[node] & table[other]
            while merged and common:
                best = max(members(common), key=lambda v: (uncovered[v] & clique).bit_count())
                clique, common = clique | 1 << best, common & table[best]
            for member in members(clique):
                uncovered[member] &= ~clique
            yield clique
