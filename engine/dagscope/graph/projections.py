"""What a graph says about its observed variables alone: the ADMG and the MAG."""

from collections.abc import Sequence

from dagscope.errors import QueryError
from dagscope.graph.bits import BitGraph, members, step
from dagscope.graph.edge import Edge, Mark, Path
from dagscope.graph.graph import Graph
from dagscope.graph.kinds import KINDS
from dagscope.graph.reach import reach
from dagscope.prose import listed


def require_kind(graph: Graph, kinds: tuple[str, ...], purpose: str) -> None:
    """Raise `QueryError` unless `graph` is of one of `kinds`. `purpose` starts the sentence."""
    if graph.kind not in kinds:
        nouns = listed([KINDS[kind].noun for kind in kinds]).replace(" and ", " or ")
        raise QueryError(f"{purpose} needs {nouns}; this is {KINDS[graph.kind].noun}.")


def past_hidden(bits: BitGraph, hidden: int) -> list[int]:
    """Return for each hidden node the first others that its arrows lead to; for those, itself."""
    effects = [1 << node for node in range(len(bits.nodes))]
    for node in reversed(bits.order):
        if hidden >> node & 1:
            effects[node] = step(effects, bits.children[node])
    return effects


def to_admg(graph: Graph) -> Graph:
    """Return the latent projection (Verma & Pearl 1990) of a DAG or ADMG.

    Selected nodes stay, still selected: an ADMG has no edge that could stand for them.
    """
    require_kind(graph, ("dag", "admg"), "The ADMG view")
    bits = graph.bits
    hidden, edges = graph.latent_mask, []
    effects, tied = past_hidden(bits, hidden), [0] * len(bits.nodes)
    for node in bits.order:
        causes = bits.parents[node] & hidden
        tied[node] = step(effects, bits.siblings[node] | causes) | step(tied, causes)
    for node in members(bits.everything & ~hidden):
        name, later = bits.nodes[node], tied[node] & -(2 << node)
        edges += [Edge(name, "-->", b) for b in bits.names(step(effects, bits.children[node]))]
        edges += [Edge(name, "<->", b) for b in bits.names(later)]
    return graph.subgraph(bits.names(bits.everything & ~hidden), edges=edges, kind="admg")


def inducing_path(graph: Graph, a: str, b: str) -> Path | None:
    """Return a shortest path that keeps `a` and `b` dependent whatever observed nodes are given.

    Its inner nodes are hidden or colliders, and each collider leads to `a`, `b` or selection.
    """
    bits = graph.bits
    source, target = bits.mask([a]), bits.mask([b])
    above = bits.anterior(source | target | graph.selected_mask)
    return reach(bits, source, above, graph.latent_mask, above, target).path_to(target)


def to_mag(graph: Graph) -> Graph:
    """Return the maximal ancestral graph over the observed nodes (Richardson & Spirtes 2002).

    A PAG or CPDAG gives one of the MAGs that it stands for.
    """
    require_kind(graph, ("dag", "admg", "mag", "pag", "cpdag", "undirected"), "A MAG")
    bits = graph.bits
    hidden, observed = graph.latent_mask, bits.mask(graph.observed)
    selection = bits.anterior(graph.selected_mask)
    above = {node: bits.anterior(1 << node) | selection for node in members(observed)}
    edges, rims = [], [0] * len(bits.nodes)
    for node, name in zip(above, graph.observed, strict=True):
        # One search finds every neighbour that leads to this node or to selection.
        found = reach(bits, 1 << node, above[node], hidden)
        rims[node] = found.by_head & ~above[node]
        for other in members(found.nodes & above[node] & observed):
            mark = Mark.TAIL if above[other] >> node & 1 else Mark.ARROW
            edges.append(Edge.between(bits.nodes[other], Mark.TAIL, mark, name))
    # The others have an arrowhead at both ends, and each needs a search of its own.
    for node, candidates in enumerate(_meeting(bits, rims)):
        source = 1 << node
        for other in members(candidates & observed & (source - 1)):
            both, target = above[node] | above[other], 1 << other
            if above[other] & source or above[node] & target:
                continue
            if (
                rims[node] & target
                or reach(bits, source, both, hidden, both, target).nodes & target
            ):
                edges.append(Edge(bits.nodes[other], "<->", bits.nodes[node]))
    return graph.subgraph(graph.observed, edges=edges, kind="mag")


def _meeting(bits: BitGraph, rims: Sequence[int]) -> list[int]:
    """Return for each node those that descend from its rim, while it descends from theirs.

    A node's rim is where its inducing paths first leave its ancestors. To end at another node,
    they must go on among the ancestors of that one.
    """
    below, reached_by = [0] * len(rims), [0] * len(rims)
    for node, rim in enumerate(rims):
        for other in members(rim):
            reached_by[other] |= 1 << node
    for node in bits.order:
        reached_by[node] |= step(reached_by, bits.parents[node])
    for node in reversed(bits.order):
        below[node] = 1 << node | step(below, bits.children[node])
    return [step(below, rim) & reached_by[node] for node, rim in enumerate(rims)]
