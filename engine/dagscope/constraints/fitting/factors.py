"""Finding hidden factors: groups of measured variables that relate to all others as one.

Two variables measure the same factor and nothing else when every tetrad that pairs them vanishes
(Silva, Scheines, Glymour & Spirtes 2006), that is, when their covariances with the rest have rank
1. The second canonical correlation tests all those tetrads at once. Groups in which every pair
passes are the factors; a variable that is left over joins those that the likelihood favours.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations, count
from math import log

import numpy as np
from scipy.special import chdtrc, ndtr

from dagscope.arrays import Floats
from dagscope.constraints.fitting.gaussian import Gaussian
from dagscope.constraints.fitting.results import Factors
from dagscope.constraints.sample import Sample, sample_for
from dagscope.data.choices import require_alpha
from dagscope.data.dataset import Data, as_dataset
from dagscope.data.matching import for_graph
from dagscope.data.threads import one_blas_thread
from dagscope.errors import DataError
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph
from dagscope.graph.projections import require_kind
from dagscope.progress import Progress, silent
from dagscope.prose import listed

_LEAST_LOADING = 0.25  # In standard deviations. A weaker one does not make an indicator.
Groups = dict[str, list[str]]


def find_factors(
    data: Data, graph: Graph | None = None, alpha: float = 0.01, progress: Progress = silent
) -> Factors:
    """Cluster the numeric variables of `graph` into factors of three or more, and add those to it.

    All numeric columns are used if the graph has fewer than four. `alpha` is the chance that one
    of the pairs which do belong together is kept apart.
    """
    require_alpha(alpha)
    graph = graph or Graph()
    require_kind(graph, ("dag", "admg"), "Adding hidden factors")
    sample, names = _indicators(data, graph)
    with one_blas_thread():
        fitter = Gaussian(sample, names)
        clusters = _clusters(fitter.matrix, fitter.rows, alpha)
        taken = {name.casefold() for name in (*graph.nodes, *sample.dataset.columns)}
        fresh = (name for number in count(1) if (name := f"F{number}").casefold() not in taken)
        groups = {next(fresh): [names[node] for node in cluster] for cluster in clusters}
        titles = list(groups)
        groups = _united(sample, groups)
        for done, name in enumerate(names):
            progress("Placing the other variables", done / len(names))
            if groups and not any(name in group for group in groups.values()):
                for factor in _loadings(sample, groups, name):
                    groups[factor].append(name)
        kept = [sorted(g, key=names.index) for g in groups.values() if _is_factor(g, fitter, alpha)]
        groups = dict(zip(titles, kept, strict=False))
        if not groups:
            return Factors({}, tuple(names), (), graph, None)
        model = _related(sample, groups)
        fit = Gaussian(sample, model.observed).fit(model)
    left_out = tuple(name for name in names if name not in model.index)
    stale = [
        name
        for name in graph.nodes
        if name in graph.latent
        and len(effects := graph.bits.names(graph.bits.children[graph.index[name]])) > 2
        and all(edge.b in graph.latent for edge in graph.incident(name) if edge.symbol != "-->")
        and set(effects) <= set(model.observed)
    ]
    indicators = {factor: tuple(group) for factor, group in groups.items()}
    return Factors(indicators, left_out, tuple(stale), _merged(graph, model, stale), fit)


def _indicators(data: Data, graph: Graph) -> tuple[Sample, list[str]]:
    dataset, coded = as_dataset(data), []
    for keep_spare in (False, True):
        columns = for_graph(dataset, graph, keep_spare)
        coded = [name for name, kind in columns.types.items() if kind == "categorical"]
        names = [name for name, kind in columns.types.items() if kind in ("continuous", "ordinal")]
        if len(names) > 3:
            usable, sample, _ = sample_for(Graph(names), columns)
            if len(usable.observed) > 3:
                return sample, list(usable.observed)
    hint = f" If {listed(coded, most=4)} hold scales, set their type to ordinal." * bool(coded)
    raise DataError(f"Finding factors takes at least four columns of numbers.{hint}")


def _clusters(matrix: Floats, rows: int, alpha: float) -> list[list[int]]:
    """Join the purest pairs first, and two groups only if all their pairs pass."""
    size = len(matrix)
    pairs, precision = list(combinations(range(size), 2)), np.linalg.inv(matrix)
    blocks = np.array(pairs)[:, :, None], np.array(pairs)[:, None, :]
    # The eigenvalues of this product are 1 / (1 - r²), for the pair's canonical correlations r.
    inflation = np.sort(np.linalg.eigvals(matrix[blocks] @ precision[blocks]).real, axis=1)
    statistics = (rows - (size + 3) / 2) * np.log(np.maximum(inflation, 1))
    purity = chdtrc(size - 3, statistics[:, 0])
    level = alpha / size
    related = 2 * ndtr(-np.sqrt(rows - 3) * np.arctanh(np.abs(matrix[blocks][:, 0, 1])))
    # A pair that nothing else relates to has rank 0, which says nothing of a factor.
    linked = chdtrc(2 * (size - 2), statistics.sum(axis=1)) < alpha
    passing = (purity > level) & (related < alpha) & linked
    pure = {pairs[number] for number in np.flatnonzero(passing)}
    group = {node: frozenset([node]) for node in range(size)}
    for a, b in sorted(pure, key=lambda pair: (-abs(matrix[pair]), pair)):
        both = group[a] | group[b]
        if pure.issuperset(combinations(sorted(both), 2)):
            group.update(dict.fromkeys(both, both))
    found = sorted(sorted(each) for each in set(group.values()) if len(each) > 1)
    return [each for each in found if not _has_measured_cause(each, matrix, rows, alpha)]


def _has_measured_cause(cluster: list[int], matrix: Floats, rows: int, level: float) -> bool:
    """Whether one measured variable would do in place of a hidden one."""
    outside = [node for node in range(len(matrix)) if node not in cluster]
    for cause in range(len(matrix)):
        parts = [[node] for node in cluster if node != cause] + [outside] * (cause in cluster)
        if _apart(matrix, rows, parts, [cause]) > level:
            return True
    return False


def _is_factor(group: list[str], fitter: Gaussian, alpha: float) -> bool:
    """It takes three indicators, which stay related given all the other variables."""
    outside = [node for node, name in enumerate(fitter.names) if name not in group]
    parts = [[fitter.names.index(name)] for name in group]
    return len(group) > 2 and _apart(fitter.matrix, fitter.rows, parts, outside) <= alpha


def _apart(matrix: Floats, rows: int, parts: list[list[int]], given: list[int]) -> float:
    """Return the p-value of the parts being independent of each other, given some variables."""

    def spread(nodes: list[int]) -> float:
        both = nodes + given
        return float(np.linalg.slogdet(matrix[both][:, both])[1]) - held

    held = float(np.linalg.slogdet(matrix[given][:, given])[1])
    whole = [node for part in parts for node in part]
    freedom = (len(whole) ** 2 - sum(len(part) ** 2 for part in parts)) / 2
    gap = sum(map(spread, parts)) - spread(whole)
    return float(chdtrc(freedom, (rows - len(given) - len(whole) / 2) * max(gap, 0)))


def _united(sample: Sample, groups: Groups) -> Groups:
    """Join the two most correlated factors while BIC gains: chance can keep one pair apart."""
    while len(groups) > 1:
        graph = _measurement(groups, links := list(combinations(groups, 2)))
        fitter = Gaussian(sample, graph.observed)
        solution = fitter.solve(graph)
        a, b = max(links, key=lambda p: abs(solution.values[Edge(p[0], "<->", p[1]).canonical()]))
        fewer = {f: group + groups[b] * (f == a) for f, group in groups.items() if f != b}
        joined = fitter.fit(_measurement(fewer, list(combinations(fewer, 2))))
        if joined.bic >= fitter.summary(graph, solution).bic:
            break
        groups = fewer
    return groups


def _loadings(sample: Sample, groups: Groups, name: str) -> list[str]:
    """Return the factors that a further variable measures: let it load on all, and prune.

    There are none if BIC prefers to leave its covariances with the indicators free.
    """
    links = list(combinations(groups, 2))
    graph = _measurement({factor: [*group, name] for factor, group in groups.items()}, links)
    fitter, others = Gaussian(sample, graph.observed), [n for n in graph.observed if n != name]
    solution, edges = fitter.solve(graph), [Edge(factor, "-->", name) for factor in groups]
    while edges:
        worth = fitter.prospects(graph, solution, edges)
        strong = [abs(solution.values[edge]) >= _LEAST_LOADING for edge in edges]
        if worth.min() > log(fitter.rows) and all(strong):
            break
        gone = edges.pop(int(np.argmin(worth)))
        graph = graph.replace(edges=[edge for edge in graph.edges if edge != gone])
        solution = fitter.solve(graph, solution)
    if not edges:
        return []
    plain = _measurement(groups, links)
    before, after = Gaussian(sample, others).fit(plain), fitter.summary(graph, solution)
    spared = after.freedom - before.freedom
    fits = after.deviance - before.deviance < spared * log(fitter.rows)
    return [edge.a for edge in edges] if spared and fits else []


def _related(sample: Sample, groups: Groups) -> Graph:
    """Return the factors with their indicators, and a ↔ between those that are correlated."""
    graph = _measurement(groups, list(combinations(groups, 2)))
    if not (links := [edge for edge in graph.edges if edge.symbol == "<->"]):
        return graph
    fitter = Gaussian(sample, graph.observed)
    worth = fitter.prospects(graph, fitter.solve(graph), links)
    kept = [(e.a, e.b) for e, each in zip(links, worth, strict=True) if each > log(fitter.rows)]
    return _measurement(groups, kept)


def _measurement(groups: Mapping[str, Sequence[str]], links: list[tuple[str, str]]) -> Graph:
    edges = [Edge(factor, "-->", name) for factor, group in groups.items() for name in group]
    edges += [Edge(a, "<->", b) for a, b in links]
    return Graph(edges=edges, kind="admg" if links else "dag", latent=groups)


def _merged(graph: Graph, model: Graph, stale: Sequence[str]) -> Graph:
    rest = graph.subgraph([name for name in graph.nodes if name not in stale])
    return rest.replace(
        nodes=dict.fromkeys((*rest.nodes, *model.nodes)),
        edges=(*rest.edges, *model.edges),
        kind="admg" if "admg" in (rest.kind, model.kind) else "dag",
        latent=rest.latent | model.latent,
    )
