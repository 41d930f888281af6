"""The tab's jobs. They run in a worker, and return only what the window can load quickly."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from dagscope.discovery.disagreements import Overlay
from dagscope.discovery.findings import stable_pag
from dagscope.discovery.result import Discovery, Frame
from dagscope.discovery.settings import Settings
from dagscope.discovery.why import Why, why
from dagscope.drawing.drawing import Drawing, Point
from dagscope.drawing.layout import placed
from dagscope.errors import GraphError
from dagscope.graph.graph import Graph
from dagscope.progress import Progress

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset

Positions = Mapping[str, Point]


def search(
    data: "Dataset",
    drawn: Graph,
    settings: Settings,
    known: Positions,
    cluster: str,
    progress: Progress,
) -> tuple[Discovery, Drawing]:
    from dagscope.data.matching import names_in_graph
    from dagscope.discovery.fci import discover

    names = names_in_graph(data, drawn, keep_spare=True)
    run = discover(data.select(names), settings, progress, cluster or None)
    run = replace(run, data_version=data.version, columns={n: c for c, n in names.items()})
    progress("Laying out the graph", 1)
    return run, _laid_out(run.pag, known)


def drawing_of(run: Discovery, threshold: float, known: Positions) -> Drawing:
    return _laid_out(stable_pag(run, threshold) if threshold else run.pag, known)


def variables(data: "Dataset", drawn: Graph) -> dict[str, bool]:
    """Return the name under which a search knows each column, and whether it is in use."""
    return {name: kind != "ignored" for name, kind in _named(data, drawn).types.items()}


def explain(run: Discovery, a: str, b: str, at: str | None, data: "Dataset | None") -> Why:
    names = {column: name for name, column in run.columns.items()}
    return why(run, a, b, at, data and data.select(names))


def replay(
    data: "Dataset | None", drawn: Graph, settings: Settings, known: Positions
) -> tuple[tuple[Frame, ...], Positions]:
    """Replay the search on `data` or, given none, on the drawing as an oracle."""
    from dagscope.discovery.replay import replay

    if data is None:
        settings = replace(settings, knowledge=settings.knowledge.restricted(drawn.observed))
    frames = replay(drawn if data is None else _named(data, drawn), settings)
    return frames, _laid_out(frames[-1].graph, known).positions


def overlaid(compare: Callable[..., Overlay], *sides: object) -> tuple[Overlay, Graph]:
    """Return the comparison, and its second graph with the edges that only the first has."""
    overlay = compare(*sides)
    second = overlay.second
    extra = [each.first for each in overlay.disagreements if each.first and not each.second]
    try:
        return overlay, second.replace(edges=[*second.edges, *extra])
    except GraphError:  # Together they close a cycle; an undecided tail still says nothing false.
        weaker = [(a, "o->" if symbol == "-->" else symbol, b) for a, symbol, b in extra]
        return overlay, second.replace(edges=[*second.edges, *weaker])


def _named(data: "Dataset", drawn: Graph) -> "Dataset":
    from dagscope.data.matching import for_graph

    return for_graph(data, drawn, keep_spare=True)


def _laid_out(graph: Graph, known: Positions) -> Drawing:
    return placed(Drawing(positions=known).with_graph(graph))
