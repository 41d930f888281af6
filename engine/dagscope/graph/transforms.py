"""The moral graph, the graph after an intervention, and the inducing path graphs."""

from dagscope.errors import LimitError, QueryError
from dagscope.graph.bits import components, members, step
from dagscope.graph.classes import to_pag
from dagscope.graph.edge import Edge, Mark
from dagscope.graph.graph import Graph, Names
from dagscope.graph.projections import require_kind, to_mag
from dagscope.graph.reach import reach
from dagscope.graph.validity import MAX_EDGES
from dagscope.graph.visibility import visible_edges
from dagscope.prose import listed


def moral_graph(graph: Graph) -> Graph:
    """Return the undirected graph that joins the nodes which all the others cannot separate.

    In a DAG it marries the parents of each node; in a chain graph, those of each group (LWF).
    With ↔ it joins the ends of each path of colliders: the augmented graph of Richardson (2003).
    """
    bits, chain = graph.bits, graph.kind == "chain"
    joined = [bits.adjacent(node) for node in range(len(graph.nodes))]
    for group in components(bits.neighbours if chain else bits.siblings):
        family = step(bits.parents, group) | (0 if chain else group)
        for node in members(family):
            joined[node] |= family & ~(1 << node)
    _require_drawable(sum(around.bit_count() for around in joined) // 2, "moral graph")
    edges = [
        (other, "---", name)
        for node, name in enumerate(graph.nodes)
        for other in bits.names(joined[node] & ((1 << node) - 1))
    ]
    return graph.replace(edges=edges, kind="undirected")


def _require_drawable(edges: int, title: str) -> None:
    if edges > MAX_EDGES:
        raise LimitError(f"The {title} would have {edges:,} edges; the limit is {MAX_EDGES:,}.")


def intervened(graph: Graph, targets: Names) -> Graph:
    """Return the graph in which `targets` are set from outside: no arrowhead points at them."""
    require_kind(graph, ("dag", "admg"), "An intervention")
    fixed = set(graph.require(targets))
    return graph.replace(
        edges=[
            (a, symbol, b)
            for a, symbol, b in graph.edges
            if b not in fixed and not (symbol == "<->" and a in fixed)
        ]
    )


def to_ipg(graph: Graph) -> Graph:
    """Return the inducing path graph (Spirtes et al. 2000), as a graph of kind "admg".

    It has the MAG's adjacencies, and an arrowhead wherever an inducing path ends in one.
    """
    require_kind(graph, ("dag", "admg"), "An IPG")
    _require_no_selection(graph, "An IPG")
    bits, hidden = graph.bits, graph.latent_mask
    entered = {}
    for name in graph.observed:
        above = bits.ancestors(source := bits.mask([name]))
        entered[name] = reach(bits, source, above, hidden, above).by_head
    edges = [
        (a, "<->" if entered[b] >> bits.index[a] & 1 else symbol, b)
        for a, symbol, b in to_mag(graph).edges
    ]
    return graph.subgraph(graph.observed, edges=edges, kind="admg")


def to_poipg(graph: Graph) -> Graph:
    """Return the marks shared by all IPGs with the independences of `graph`, as kind "pag".

    Each MAG is an IPG, and an IPG has all the arrowheads of its MAG, so the shared arrowheads are
    the PAG's. A tail is shared only if no inducing path can enter it: if its arrow is visible.
    """
    _require_no_selection(graph, "A POIPG")
    pag = to_pag(graph)
    if lines := [e for e in pag.edges if e.mark_a is Mark.TAIL and e.mark_b is not Mark.ARROW]:
        raise QueryError(f"A POIPG cannot show selection, which {lines[0]} stands for.")
    visible = visible_edges(pag)
    return pag.replace(
        edges=[
            Edge(edge.a, "o->", edge.b) if edge.symbol == "-->" and edge not in visible else edge
            for edge in pag.edges
        ]
    )


def _require_no_selection(graph: Graph, title: str) -> None:
    if graph.selected:
        raise QueryError(
            f"{title} cannot show selection on {listed(graph.selected)}. The MAG and the PAG can."
        )
