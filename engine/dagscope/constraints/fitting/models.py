"""Fitting a graph as a whole, and weighing graphs against each other."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from math import exp

from dagscope.constraints.fitting.discrete import Discrete
from dagscope.constraints.fitting.gaussian import Gaussian
from dagscope.constraints.fitting.results import MODELS, Candidate, Fit, Ranking
from dagscope.constraints.sample import Sample, hiding, sample_for
from dagscope.data.dataset import Data, as_dataset
from dagscope.data.threads import one_blas_thread
from dagscope.errors import DagscopeError, DataError, QueryError
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph
from dagscope.graph.member import member_edges
from dagscope.graph.projections import require_kind, to_admg
from dagscope.progress import Progress, silent
from dagscope.prose import counted, listed

Fitter = Gaussian | Discrete


def fit_model(graph: Graph, data: Data, model: str = "auto") -> Fit:
    """Return the maximum-likelihood fit of `graph`, on the rows with no empty cell.

    `model` is "gaussian" for numbers, or "nested" or "ordinary" for categories. "auto" takes the
    nested model for categories, with or without short scales, and else the Gaussian one. That
    leaves out a variable with over two unordered categories, and keeps the links through it.
    """
    graph, fitter, notes = prepared(graph, data, model)
    with one_blas_thread():
        return noted(fitter.fit(graph), notes)


def compare_models(
    graphs: Mapping[str, Graph], data: Data, model: str = "auto", progress: Progress = silent
) -> Ranking:
    """Rank named graphs by BIC. Variables that some of them lack are taken as hidden in all."""
    if not graphs:
        raise QueryError("There is no graph to compare.")
    shared = set.intersection(*(set(graph.observed) for graph in graphs.values()))
    extra = {name for graph in graphs.values() for name in graph.observed} - shared
    if len(shared) < 2:
        raise QueryError("Graphs can be compared only if they share two measured variables.")
    first = next(iter(graphs.values()))
    own, fitter, notes = prepared(hiding(first, extra & set(first.nodes)), as_dataset(data), model)
    left_out = set(first.nodes) - set(own.nodes)
    notes += [f"Taken as hidden: {listed(extra)} (not in every graph)."] * bool(extra)
    fits: dict[str, Fit] = {}
    for name, graph in graphs.items():
        progress(f"Fitting {name}", len(fits) / len(graphs))
        try:
            _require_fittable(graph)
            rest = _without(graph, left_out)
            with one_blas_thread():
                fits[name] = fitter.fit(hiding(rest, set(rest.observed) - set(fitter.names)))
        except DagscopeError as error:
            if graph is first:
                raise
            notes.append(f"{name} was left out. {error}")
    best = min(fit.bic for fit in fits.values())
    odds = {name: exp((best - fit.bic) / 2) for name, fit in fits.items()}
    ranked = sorted(fits, key=lambda name: round(fits[name].bic, 2))
    total = sum(odds.values())
    return Ranking(tuple(Candidate(n, fits[n], odds[n] / total) for n in ranked), tuple(notes))


def prepared(graph: Graph, data: Data, model: str) -> tuple[Graph, Fitter, list[str]]:
    """Return the graph with what has no data hidden, its fitter, and notes on the data."""
    if model != "auto" and model not in MODELS:
        raise QueryError(f"There is no model called {model!r}. There are {listed(MODELS)}.")
    _require_fittable(graph)
    graph, sample, gaps = sample_for(graph, data)
    names, notes = graph.observed, [gap.sentence for gap in gaps]
    if model == "auto":
        model = "nested" if sample.discrete(names) and not sample.numeric(names) else "gaussian"
    if model == "gaussian" and (odd := _unordered(names, sample)):
        graph = _without(graph, odd)
        notes.append(
            f"Left out, as a linear fit takes no unordered categories: {listed(odd)}. "
            "Links that pass through are kept."
        )
    with one_blas_thread():
        fitter = _fitter(graph.observed, sample, model)
    if lost := sample.dataset.rows - fitter.rows:
        notes.append(f"Left out for empty cells: {counted(lost, 'row')}.")
    coded = [name for name in graph.observed if not sample.numeric([name])]
    if coded and fitter.model == "gaussian":
        notes.append(f"Read as 0 and 1, so the fit is rough: {listed(coded)}.")
    return graph, fitter, notes


def noted(fit: Fit, notes: list[str]) -> Fit:
    return replace(fit, notes=(*notes, *fit.notes))


def links_through(graph: Graph, names: Collection[str]) -> tuple[Edge, ...]:
    """Return the edges that stand for paths whose inner nodes are all among `names`."""
    edges = [edge for edge in member_edges(graph) if edge.a in names or edge.b in names]
    return to_admg(Graph(graph.nodes, edges, "admg", latent=names)).edges


def _without(graph: Graph, names: Collection[str]) -> Graph:
    """Not merely hidden: a hidden node is one number, and categories may act as several."""
    if not names:
        return graph
    edges = [edge for edge in member_edges(graph) if edge.a not in names and edge.b not in names]
    links = {edge.canonical(): None for edge in (*edges, *links_through(graph, names))}
    return graph.subgraph(set(graph.nodes).difference(names), edges=links, kind="admg")


def _unordered(names: tuple[str, ...], sample: Sample) -> list[str]:
    odd = [name for name in names if not sample.numeric([name]) and sample.levels(name) > 2]
    if odd and len(names) - len(odd) < 3:
        raise DataError(
            f"A linear fit takes no unordered categories, and too little is left without "
            f"{listed(odd)}. To fit categories alone, cut the numbers into bins in the Data pane."
        )
    return odd


def _fitter(names: tuple[str, ...], sample: Sample, model: str) -> Fitter:
    if model != "gaussian":
        if odd := [name for name in names if not sample.discrete([name])]:
            raise DataError(f"The {MODELS[model]} needs categories; bin {listed(odd)} first.")
        return Discrete(sample, names, model)
    return Gaussian(sample, names)


def _require_fittable(graph: Graph) -> None:
    require_kind(graph, ("dag", "admg", "mag", "pag", "cpdag"), "Fitting a whole graph")
    if graph.selected or any(edge.symbol == "---" for edge in member_edges(graph)):
        raise QueryError("A graph with selection cannot be fitted as a whole; test it instead.")
