"""From a found PAG to one DAG that a person can go on drawing."""

from dagscope.discovery.result import Discovery
from dagscope.graph.classes import to_cpdag, to_pag
from dagscope.graph.conversion import to_dag
from dagscope.graph.edge import Edge, Mark, Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.member import member_edges
from dagscope.graph.projections import to_mag
from dagscope.prose import listed


def redrawn(shown: Graph, found: Discovery | None = None) -> tuple[Graph, Statement]:
    """Return a DAG for the PAG or CPDAG `shown`, and what it claims beyond that.

    Where `shown` is the graph of `found`, or what a threshold left of it, the guesses keep to the
    tiers of that run, and to the marks that the threshold took away.
    """
    pag, tiers = (found.pag, found.settings.knowledge.tiers) if found else (shown, ())
    decided = list(member_edges(pag, tiers))
    dag = to_dag(shown.replace(edges=[e for e in decided if shown.edges_between(e.a, e.b)]))
    if len(shown.edges) < len(pag.edges):
        sentences = ["This drawing leaves out the edges that too few resamples had."]
    elif _stands_for(pag, dag):
        sentences = ["This is one of many drawings that fit the data equally well."]
    else:
        sentences = ["This drawing only comes close to the marks that were found."]
    sure = _marks(shown)
    guessed = [
        edge
        for edge in dag.edges
        if Mark.CIRCLE in (sure.get((edge.a, edge.b)), sure.get((edge.b, edge.a)))
    ]
    if guessed:
        verb = "is a guess" if len(guessed) == 1 else "are guesses"
        doubt = "the direction" if pag.kind == "cpdag" else "the direction or a hidden cause"
        sentences.append(f"{listed(map(str, guessed), most=3)} {verb}: the data left {doubt} open.")
    if hidden := [name for name in dag.nodes if name in dag.latent - shown.latent]:
        verb = "stands for a hidden cause" if len(hidden) == 1 else "stand for hidden causes"
        sentences.append(f"{listed(hidden, most=3)} {verb}.")
    return dag, Statement(" ".join(sentences), Witness.of(edges=guessed))


def _stands_for(pag: Graph, dag: Graph) -> bool:
    """Has `dag` all marks of `pag`, and would the data have revealed none that `pag` lacks?

    Knowledge adds marks that no independence shows, so the two classes need not be equal.
    """
    found, true = _marks(pag), _marks(to_mag(dag))
    visible = _marks(to_cpdag(dag) if pag.kind == "cpdag" else to_pag(dag))
    return found.keys() == true.keys() and all(
        mark is (visible if mark is Mark.CIRCLE else true)[end] for end, mark in found.items()
    )


def _marks(graph: Graph) -> dict[tuple[str, str], Mark]:
    """Return the mark at the second of each two neighbours. A CPDAG's line is undecided."""

    def mark(end: Edge) -> Mark:
        return Mark.CIRCLE if (graph.kind, end.symbol) == ("cpdag", "---") else end.mark_b

    return {(end.a, end.b): mark(end) for edge in graph.edges for end in (edge, edge.mirrored())}
