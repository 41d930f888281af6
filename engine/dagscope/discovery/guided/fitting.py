"""The causal graph that explains the data best, from whichever score search suits them."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from dagscope.data.encoding import Encoded
from dagscope.data.mixed import MixedTester
from dagscope.data.tester import Tester
from dagscope.discovery.guided.audit import misfit
from dagscope.discovery.guided.cancellation import cancelled
from dagscope.discovery.guided.chain import Model
from dagscope.discovery.guided.columns import Columns, columns_of
from dagscope.discovery.guided.consensus import most_typical
from dagscope.discovery.guided.gains import Gains, by_test, by_waves
from dagscope.discovery.guided.order_search import best_parents
from dagscope.discovery.guided.permissions import Permissions
from dagscope.discovery.guided.prices import edge_price
from dagscope.discovery.guided.pruning import Cuts, Holds
from dagscope.discovery.guided.repair import HUB
from dagscope.discovery.guided.score_search import HUB_COLUMNS, ScoreSearch
from dagscope.discovery.settings import Settings
from dagscope.graph.bits import members
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.progress import Progress, part_of

_FEW = 40  # Variables. Among larger graphs, none is typical throughout; but a hub is one spot.
_FAR_FROM_LINEAR = 0.28  # A mean log ratio. Sums cut into levels give 0.1; random tables 0.8.
_CAUTION = Statement(
    "The relations are far from linear, so an edge had to explain more than usual. Weak links "
    "may be missing; a lower penalty gives more edges."
)


class Fit(NamedTuple):
    """A DAG or ADMG, with what the targeted tests need to know from the score."""

    graph: Graph
    telling: Callable[[Graph, Cuts], Cuts]  # Those cuts of its MAG that speak against the graph.
    holds: Holds
    notes: tuple[Statement, ...] = ()


def best_fit(
    data: Encoded, tester: Tester, settings: Settings, permissions: Permissions, progress: Progress
) -> Fit:
    """Start with a linear DAG. If it suits the data, add hidden nodes; if not, search orders."""
    size, penalty = len(data.names), settings.penalty
    order_price = edge_price(data.rows, size, size) + 3
    if settings.test == "nonlinear":
        return _by_order(data, by_waves(data, order_price, penalty), permissions, progress)
    columns = columns_of(data, settings.test)
    search = ScoreSearch(columns, permissions)
    first = search.order(penalty * edge_price(data.rows, size, size / 2), part_of(progress, 0, 0.2))
    edges = {(a, b) for a, b in columns.owner[[first.causes, first.effects]].T.tolist() if a != b}
    off, progress = misfit(data, sorted(edges)), part_of(progress, 0.2, 1)
    if off.log_ratio > _FAR_FROM_LINEAR and settings.test in ("g2", "chi2", "mixed"):
        gains, rough = by_test(tester.outcomes, order_price, penalty), None
        if isinstance(tester, MixedTester):
            rough = by_test(tester.rough_outcomes, order_price, penalty)
        return _by_order(data, gains, permissions, progress, rough)
    # An edge must explain more than the amount by which the model is typically off.
    price = edge_price(data.rows, size, len(edges))
    notes = (_CAUTION,) if off.deviance > 3 * price else ()
    if off.log_ratio > _FAR_FROM_LINEAR:  # Waves catch more than a line, of the misfit too.
        gains = by_waves(data, order_price + 2 * off.deviance, penalty)
        return _by_order(data, gains, permissions, progress)._replace(notes=notes)
    models = search.hide(penalty * (price + off.deviance), progress)
    if size > (HUB_COLUMNS if models[0].has_hub(len(columns.owner)) else _FEW):
        del models[1:]
    graphs = [_as_graph(model, data.names, columns) for model in models]
    chosen = most_typical(graphs)
    return Fit(
        graphs[chosen],
        partial(cancelled, models[chosen], columns),
        lambda questions: bool((tester.p_values(questions) > settings.alpha).all()),
        (*notes, *_hub_notes(graphs[chosen])),
    )


def _hub_notes(dag: Graph) -> Iterator[Statement]:
    bits = dag.bits
    effects = (
        bits.children[node] & bits.mask(dag.observed) for node in members(bits.mask(dag.latent))
    )
    if (most := max(effects, key=int.bit_count, default=0)).bit_count() >= HUB:
        yield Statement(
            f"One hidden cause seems to act on {most.bit_count():,} variables. Among them, graphs "
            "that fit about equally well differ in many marks: resample before you trust one.",
            Witness.of(bits.names(most)),
        )


def _by_order(
    data: Encoded,
    gains: Gains,
    permissions: Permissions,
    progress: Progress,
    rough: Gains | None = None,
) -> Fit:
    names = data.names
    edges = [
        (names[cause], "<->" if permissions.apart[effect, cause] else "-->", names[effect])
        for effect, parents in enumerate(best_parents(gains, rough, permissions, progress))
        for cause in members(parents)
    ]
    graph = Graph(names, edges, "admg")
    return Fit(graph, lambda mag, cuts: cuts, lambda questions: bool((gains(questions) < 0).all()))


def _as_graph(model: Model, variables: tuple[str, ...], columns: Columns) -> Graph:
    spare = (name for number in count(1) if (name := f"H{number}") not in variables)
    used = np.unique(model.causes[model.causes >= len(columns.owner)]).tolist()
    hidden = dict(zip(used, spare, strict=False))
    names = {**dict(enumerate(variables[v] for v in columns.owner.tolist())), **hidden}
    pairs = zip(model.causes.tolist(), model.effects.tolist(), strict=True)
    arrows = {(names[a], "-->", names[b]) for a, b in pairs if names[a] != names[b]}
    return Graph([*variables, *hidden.values()], sorted(arrows), latent=hidden.values())
