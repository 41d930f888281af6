"""From a drawn graph, a greedy search for one with a better BIC."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from math import log
from typing import NamedTuple

from dagscope.constraints.fitting.discrete import Discrete
from dagscope.constraints.fitting.gaussian import Gaussian, Solution
from dagscope.constraints.fitting.models import Fitter, links_through, noted, prepared
from dagscope.constraints.fitting.results import Change, Improvement
from dagscope.data.dataset import Data
from dagscope.data.threads import one_blas_thread
from dagscope.errors import LimitError
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph
from dagscope.graph.projections import require_kind
from dagscope.progress import Progress, silent

MAX_STEPS = 30
MAX_SEARCHED = {"gaussian": 100, "nested": 30, "ordinary": 30}
_SHORTLIST = 6
_LEAST_GAIN = 2  # A smaller difference of BIC is hardly evidence (Kass & Raftery 1995).


class _State(NamedTuple):
    cost: float  # BIC, less a constant.
    graph: Graph
    solution: Solution | None = None


_Move = tuple[Change, _State]


def improve_graph(
    graph: Graph, data: Data, model: str = "auto", progress: Progress = silent
) -> Improvement:
    """Add, remove or turn one edge at a time, always the one that lowers BIC most.

    No change makes a bow, an arrow and a ↔ between the same two, so each edge can be estimated.
    Hidden nodes stay; one with three effects or more may gain or lose some. The result is a
    local best, not the truth.
    """
    require_kind(graph, ("dag", "admg"), "The search for a better graph")
    start, fitter, notes = prepared(graph, data, model)
    if len(start.observed) > (most := MAX_SEARCHED[fitter.model]):
        raise LimitError(f"The search takes up to {most} such variables. Try the Discover tab.")
    changes: list[Change] = []
    children = graph.bits.children
    factors = frozenset(n for n in graph.latent if children[graph.index[n]].bit_count() > 2)
    fixed = {edge.canonical() for edge in links_through(graph, {*graph.nodes} - {*start.nodes})}
    with one_blas_thread():
        before, state = fitter.fit(start), _scored(fitter, start, None)
        while len(changes) < MAX_STEPS:
            if not (found := _step(fitter, state, factors, fixed, progress)):
                break
            changes.append(replace(found[0], gain=state.cost - found[1].cost))
            state, graph = found[1], found[0].applied(graph)
        if isinstance(fitter, Gaussian) and state.solution:
            after = fitter.summary(state.graph, state.solution)
        else:
            after = fitter.fit(state.graph)
    stopped = len(changes) == MAX_STEPS
    return Improvement(graph, tuple(changes), noted(before, notes), noted(after, notes), stopped)


def _step(
    fitter: Fitter, state: _State, factors: frozenset[str], fixed: set[Edge], progress: Progress
) -> _Move | None:
    """Try the likeliest additions and removals, then turning the edges near the best, or all."""
    graph = state.graph
    edges = [e for e in graph.edges if {e.a, e.b} <= factors.union(graph.observed)]
    edges = [edge for edge in edges if edge.canonical() not in fixed]
    absent = list(_absent(graph, factors))
    if isinstance(fitter, Gaussian) and state.solution:
        worth = fitter.prospects(graph, state.solution, absent + edges).round(3).tolist()
        price = dict(zip(absent + edges, worth, strict=True))
        absent = sorted(absent, key=lambda edge: -price[edge])[:_SHORTLIST]
        weakest = sorted(edges, key=price.__getitem__)[: _SHORTLIST // 2]
    else:
        weakest = edges
    plain = [*(Change(edge, None) for edge in weakest), *(Change(None, edge) for edge in absent)]
    best = _best(fitter, state, plain, None, progress)
    if best:  # An addition often only patches a wrong edge nearby.
        near = best[0].witness.nodes
        edges = [edge for edge in edges if edge.a in near or edge.b in near]
    return _best(fitter, state, _turns(graph, edges), best, progress)


def _best(
    fitter: Fitter, state: _State, changes: Iterable[Change], best: _Move | None, progress: Progress
) -> _Move | None:
    for change in changes:
        progress("Searching", 0)
        with suppress(LimitError):  # A district too large to fit.
            trial = _scored(fitter, change.applied(state.graph), state.solution)
            if trial.cost < (best[1].cost - 0.01 if best else state.cost - _LEAST_GAIN):
                best = change, trial
    return best


def _scored(fitter: Fitter, graph: Graph, near: Solution | None) -> _State:
    if isinstance(fitter, Discrete):
        score = fitter.score(graph)
        return _State(score.parameters * log(fitter.rows) - 2 * score.log_likelihood, graph)
    solution = fitter.solve(graph, near)
    return _State(solution.deviance + fitter.dimension(graph) * log(fitter.rows), graph, solution)


def _absent(graph: Graph, factors: frozenset[str]) -> Iterator[Edge]:
    """Yield the edges that could come. Where several fit alike, the first is taken."""
    bits = graph.bits
    order = [bits.nodes[node] for node in bits.order]
    for a, b in combinations([n for n in order if n in factors or n not in graph.latent], 2):
        if not bits.adjacent(bits.index[a]) >> bits.index[b] & 1:
            yield from _ways(graph, a, b)


def _ways(graph: Graph, a: str, b: str) -> list[Edge]:
    """Return the edges between two nodes that close no cycle. None leads into a hidden node."""
    bits, hidden = graph.bits, graph.latent
    arrows = [
        Edge(tail, "-->", head)
        for tail, head in ((a, b), (b, a))
        if head not in hidden and not bits.ancestors(bits.mask([tail])) & bits.mask([head])
    ]
    if (a in hidden) != (b in hidden):
        return arrows
    both = Edge(a, "<->", b).canonical()
    return [*arrows, both] if len(arrows) == 1 else [both, *arrows]


def _turns(graph: Graph, edges: Sequence[Edge]) -> Iterator[Change]:
    for edge in edges:
        if len(graph.edges_between(edge.a, edge.b)) == 1:
            without = Change(edge, None).applied(graph)
            yield from (Change(edge, new) for new in _ways(without, edge.a, edge.b) if new != edge)
