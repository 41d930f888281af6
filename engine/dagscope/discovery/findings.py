"""What a found PAG says, sorted by how much it claims."""

from dataclasses import dataclass
from itertools import combinations

from dagscope.discovery.result import Discovery
from dagscope.errors import QueryError
from dagscope.graph.edge import Edge, Mark, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.visibility import visible_edges
from dagscope.queries.readings import edge_reading

GROUPS = {
    "unconfounded": "Causes, with no hidden confounder",
    "cause": "Causes",
    "hidden": "Hidden common causes",
    "selection": "Signs of selection",
    "undecided": "Undecided",
}
BEST_GUESS = (
    "These are the search's best guesses. Chance, a weak link or two effects that cancel can turn "
    "an arrow round, so check them against what you know."
)
_GROUP_OF = {"-->": "cause", "<->": "hidden", "---": "selection", "--o": "selection"}


@dataclass(frozen=True)
class Finding:
    group: str  # A key of `GROUPS`.
    edge: Edge
    sentence: str
    witness: Witness
    share: float | None  # Of the resamples that gave this very edge.
    disputed: bool = False  # Did some evidence ask for another mark?


def findings(found: Discovery, pag: Graph | None = None) -> tuple[Finding, ...]:
    """Return a finding for each edge of `pag`, by default the found one, in the order of `GROUPS`.

    Within a group the most stable come first, and the disputed last.
    """
    graph = found.pag if pag is None else pag
    visible, stability, results = visible_edges(graph), found.stability, []
    conflicts = disputed_edges(found, graph)
    for edge in graph.edges:
        reading = edge_reading(graph, edge, found.settings.selection)
        sentence, witness = reading.sentence, reading.witness
        group = _GROUP_OF.get(edge.symbol, "undecided")
        if graph.kind == "cpdag" and edge.symbol == "---":
            group = "undecided"
        elif edge in visible:
            group = "unconfounded"
            if arms := _y_structure(graph, edge):
                sentence += f" With {arms[0].b} and {arms[1].b} it forms a Y-structure."
                witness |= Witness.of(edges=arms)
        share = stability.shares(edge.a, edge.b).get(edge, 0.0) if stability else None
        if disputed := edge in conflicts:
            sentence += " But the evidence conflicts on this edge, so its marks may be wrong."
        results.append(Finding(group, edge, sentence, witness, share, disputed))
    rank = list(GROUPS).index
    results.sort(key=lambda each: (rank(each.group), each.disputed, -(each.share or 0), each.edge))
    return tuple(results)


def disputed_edges(found: Discovery, pag: Graph) -> frozenset[Edge]:
    """Return the edges of `pag` on which some evidence asked for another mark."""
    pairs = {frozenset((step.other, step.at)) for step in found.conflicts}
    return frozenset(edge for edge in pag.edges if frozenset((edge.a, edge.b)) in pairs)


def _y_structure(graph: Graph, edge: Edge) -> tuple[Edge, Edge] | None:
    """Return two edges into the cause, from nodes apart from each other and from the effect."""
    arms = [
        arm
        for arm in graph.incident(edge.a)
        if arm.mark_a is Mark.ARROW and not graph.edges_between(arm.b, edge.b)
    ]
    apart = (
        pair for pair in combinations(arms, 2) if not graph.edges_between(pair[0].b, pair[1].b)
    )
    return next(apart, None)


def stable_pag(found: Discovery, threshold: float) -> Graph:
    """Return the found edges that at least `threshold` (0 to 1) of the resamples had.

    A mark that fewer had becomes undecided. At 0 this is the found PAG.
    """
    if (stability := found.stability) is None:
        raise QueryError(
            "This run has no resamples. Run it again with some, to see what is stable."
        )
    if not 0 <= threshold <= 1:
        raise QueryError(f"The threshold is a share from 0 to 1, not {threshold}.")

    def kept(end: Edge) -> Mark:
        stable = stability.of_mark(end.a, end.b, end.mark_b) >= threshold
        return end.mark_b if stable else Mark.CIRCLE

    def weakened(edge: Edge) -> Edge:
        if edge.symbol == "-->" and kept(edge) is Mark.CIRCLE:
            # A tail beside a circle would claim selection, which this edge never did.
            return Edge(edge.a, "o-o" if found.pag.kind == "pag" else "---", edge.b)
        if found.pag.kind == "cpdag":
            return edge
        return Edge.between(edge.a, kept(edge.mirrored()), kept(edge), edge.b)

    frequent = (edge for edge in found.pag.edges if stability.of_edge(edge.a, edge.b) >= threshold)
    return found.pag.replace(edges=map(weakened, frequent))
