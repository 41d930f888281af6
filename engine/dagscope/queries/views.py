"""The graphs that can be derived from a drawing, each with a sentence on what it shows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from dagscope.errors import GraphError, LimitError, QueryError
from dagscope.graph.classes import to_cpdag, to_pag
from dagscope.graph.conversion import canonical_dag
from dagscope.graph.edge import Edge
from dagscope.graph.enumeration import changed, equivalent_mags
from dagscope.graph.graph import Graph
from dagscope.graph.kinds import KINDS
from dagscope.graph.legality import faults
from dagscope.graph.projections import to_admg, to_mag
from dagscope.graph.transforms import intervened, moral_graph, to_ipg, to_poipg
from dagscope.graph.visibility import visible_edges
from dagscope.prose import counted, listed

MAX_MEMBERS = 10_000
COUNTED_MEMBERS = 200
_VISIBLE = "An arrow marked v is visible: no hidden cause acts directly on both its ends."


@dataclass(frozen=True)
class View:
    title: str
    meaning: str


@dataclass(frozen=True)
class Derived:
    """A graph to draw, its visible arrows, and whether a further MAG follows in "members"."""

    graph: Graph
    sentence: str
    visible: frozenset[Edge] = frozenset()
    has_next: bool = False


VIEWS: Mapping[str, View] = {
    "admg": View(
        "ADMG",
        "The measured variables alone. An arrow is a direct cause among them, and ↔ is a hidden "
        "common cause.",
    ),
    "mag": View("MAG", KINDS["mag"].meaning),
    "pag": View("PAG", KINDS["pag"].meaning),
    "cpdag": View("CPDAG", KINDS["cpdag"].meaning),
    "ipg": View(
        "IPG",
        "Inducing path graph: the edges of the MAG, with ↔ wherever a cause is also confounded.",
    ),
    "poipg": View(
        "POIPG",
        "Partially oriented inducing path graph: like the PAG, but a tail stays only where "
        "confounding is ruled out.",
    ),
    "moral": View(
        "Moral graph",
        "A line joins variables that stay dependent when all the others are held fixed.",
    ),
    "canonical": View(
        "Canonical DAG",
        "Each ↔ is spelled out as a hidden cause, and each line as a selected effect.",
    ),
    "intervention": View(
        "After intervention",
        "The exposures are set from outside, as in an experiment, so nothing else affects them.",
    ),
    "members": View(
        "MAGs of the PAG", "One by one, the graphs that independences cannot tell apart."
    ),
}

OF_A_PAG = ("mag", "pag", "poipg", "moral", "canonical", "members")  # The others need a diagram.


@lru_cache(maxsize=8)
def _derived(graph: Graph, nodes: tuple[str, ...], view: str, number: int) -> Derived:
    if view == "members":
        return _member(graph, number)
    if view == "drawn":
        visible = visible_edges(graph)
        marked = bool(visible) and graph.kind in ("mag", "pag")
        return Derived(graph, KINDS[graph.kind].meaning + f" {_VISIBLE}" * marked, visible)
    shown = _BUILDERS[view](graph)
    visible = visible_edges(shown) if view in ("mag", "pag") else frozenset()
    parts = VIEWS[view].meaning, _VISIBLE if visible else "", _remark(graph, view, shown)
    return Derived(shown, " ".join(filter(None, parts)), visible)


def derive(graph: Graph, view: str, number: int = 0) -> Derived:
    """Return one of the `VIEWS` of `graph`, or "drawn". `number` counts the "members" from 0.

    Raises `QueryError`, with the reason, if the view does not apply to this graph.
    """
    if view not in VIEWS and view != "drawn":
        raise QueryError(f"There is no view called {view}. The views: {listed(VIEWS, most=20)}.")
    return _derived(graph, graph.nodes, view, number)  # Equal graphs may differ in node order.


def _after_intervention(graph: Graph) -> Graph:
    after = intervened(graph, graph.exposure)
    if not graph.exposure:
        raise QueryError("Mark a variable as the exposure to see the graph after setting it.")
    return after


_BUILDERS: Mapping[str, Callable[[Graph], Graph]] = {
    "admg": to_admg,
    "mag": to_mag,
    "pag": to_pag,
    "cpdag": to_cpdag,
    "ipg": to_ipg,
    "poipg": to_poipg,
    "moral": moral_graph,
    "canonical": canonical_dag,
    "intervention": _after_intervention,
}


def _remark(graph: Graph, view: str, shown: Graph) -> str:
    """Return what a reader of this view of this graph must know besides its meaning."""
    if graph.kind in ("pag", "cpdag") and faults(graph):
        return f"The drawing is not a legal {KINDS[graph.kind].title}, so this is approximate."
    if graph.kind in ("pag", "cpdag") and view in ("mag", "canonical"):
        return f"This is one of the graphs that the {KINDS[graph.kind].title} stands for."
    if graph.kind == "mag" and view in ("mag", "pag") and faults(graph):
        return "The drawing is not a legal MAG, so the edges that it lacks are added."
    if view in ("cpdag", "moral") and (unobserved := graph.latent | graph.selected):
        return f"It treats {listed(unobserved, most=4)} as measured like the others."
    if view == "canonical" and len(shown.nodes) == len(graph.nodes):
        return "This graph has neither, so nothing changes."
    if view == "intervention":
        cut = listed(_lacking(graph, shown), "no edge", most=4)
        return f"Setting {listed(graph.exposure, most=4)} cuts {cut}."
    return ""


def _lacking(graph: Graph, other: Graph) -> list[str]:
    """Return the edges of `graph` that `other` lacks, spelled out."""
    theirs = set(other.edges)
    return [str(edge) for edge in graph.edges if edge not in theirs]


def _member(graph: Graph, number: int) -> Derived:
    if number >= MAX_MEMBERS:
        raise LimitError(f"Only the first {MAX_MEMBERS:,} MAGs of a PAG can be shown.")
    drawn_pag = graph.kind == "pag" and len(graph.observed) == len(graph.nodes)
    pag, first = (graph, _some_mag(graph)) if drawn_pag else (to_pag(graph), to_mag(graph))
    selection = bool(graph.selected) or any(edge.symbol == "---" for edge in first.edges)
    wanted = max(number + 2, COUNTED_MEMBERS + 1)
    found = list(islice(equivalent_mags(first, pag, selection), wanted))
    if not 0 <= number < len(found):
        raise QueryError(f"This PAG stands for only {counted(len(found), 'MAG')}.")
    total = f"{len(found):,}" if len(found) < wanted else f"more than {wanted - 1:,}"
    sentence = f"MAG {number + 1:,} of {total} with the same independences"
    sentence += "." if selection else " and no selection."
    if drawn_pag and faults(graph):
        sentence += " The drawing is not a legal PAG, so others may fit its marks too."
    elif not number and graph.kind not in ("pag", "cpdag"):
        sentence += " This one is the MAG of your drawing."
    mag = changed(first, found[number])
    if number:
        sentence += f" Unlike the first, it has {listed(_lacking(mag, first), most=4)}."
    return Derived(mag, sentence, visible_edges(mag), number + 1 < min(len(found), MAX_MEMBERS))


def _some_mag(pag: Graph) -> Graph:
    try:
        mag = pag.replace(edges=pag.member_edges, kind="mag")
    except GraphError as error:
        raise QueryError(f"This is not a legal PAG. {error}") from error
    if missing := faults(mag):
        raise QueryError(f"This is not a legal PAG. {missing[0]}")
    return mag
