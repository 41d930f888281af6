"""What the Effect tab asks of the engine. It runs in a worker, so it imports no Qt."""

from collections.abc import Generator, Mapping

from dagscope.drawing.picture import Emphasis
from dagscope.graph.graph import Graph
from dagscope.queries.effect_findings import COEFFICIENTS, PARTS, Card, Verdict
from dagscope.queries.effect_options import EffectOptions
from dagscope.queries.views import derive

Piece = Emphasis | Verdict | Card


def viewed(graph: Graph, view: str) -> Graph:
    """Return the view to ask. If it would lack the exposure or outcome, the drawing says why."""
    askable = view and (graph.exposure | graph.outcome).issubset(graph.observed)
    return derive(graph, view).graph if askable else graph


def answers(
    graph: Graph,
    view: str,
    options: EffectOptions,
    given: tuple[str, ...],
    lacking: frozenset[str],
    lengths: Mapping[str, int],
) -> Generator[Piece, None, None]:
    """Yield the report on a `view` of the graph. `lengths` also names the extra cards wanted."""
    # Imported here, so that the window itself never loads them.
    from dagscope.queries.effect import effect_parts
    from dagscope.queries.effect_question import causal_edges
    from dagscope.queries.strategy_cards import coefficients_card, parts_card

    yield Emphasis(causal=causal_edges(graph, options.direct))
    x, y = graph.exposure, graph.outcome
    graph = viewed(graph, view)
    given = tuple(name for name in given if name in graph.index)
    options, lacking = options.within(graph.index), lacking.intersection(graph.index)
    yield from effect_parts(graph, x, y, options, given, lacking=lacking, longer=lengths)
    if PARTS in lengths:
        yield parts_card(graph, x, y, lengths[PARTS], options.direct)
    if COEFFICIENTS in lengths and graph.kind in ("dag", "admg"):
        yield coefficients_card(graph, lengths[COEFFICIENTS])
