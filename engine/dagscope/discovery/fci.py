"""From a table, or from a graph as an oracle, to a PAG."""

from dataclasses import replace
from functools import partial
from typing import Any

from dagscope.data.compiling import announcing_compilation
from dagscope.data.dataset import Data, as_dataset
from dagscope.data.encoding import Encoded, encode
from dagscope.data.independence import prepare, tester_for
from dagscope.data.screening import screen
from dagscope.data.tester import Tester
from dagscope.data.threads import one_blas_thread
from dagscope.discovery.bootstrap import bootstrap
from dagscope.discovery.constraint_search import constraint_search
from dagscope.discovery.oracle import Oracle
from dagscope.discovery.result import Discovery
from dagscope.discovery.settings import Settings
from dagscope.discovery.untested import with_untested
from dagscope.errors import LimitError, QueryError
from dagscope.graph.graph import Graph
from dagscope.progress import Progress, part_of, silent

MAX_VARIABLES = 5_000


def fci(
    data: Data,
    alpha: float = Settings.alpha,
    test: str = Settings.test,
    depth: int | None = None,
    method: str = Settings.method,
    *,
    progress: Progress = silent,
    cluster: str | None = None,
    **settings: Any,
) -> Discovery:
    """Find the PAG of `data`. `settings` are the other fields of `Settings`; see `discover`."""
    chosen = Settings(method=method, alpha=alpha, test=test, depth=depth, **settings)
    return discover(data, chosen, progress, cluster)


def discover(
    data: Data, settings: Settings, progress: Progress = silent, cluster: str | None = None
) -> Discovery:
    """Screen the columns, pick the test, search, and resample (on the Dask `cluster`, if named).

    Raises `DataError` for data that cannot be searched, and `QueryError` for knowledge that
    contradicts itself or names an unknown column.
    """
    dataset = as_dataset(data)
    if (size := sum(kind != "ignored" for kind in dataset.types.values())) > MAX_VARIABLES:
        raise LimitError(f"A search takes up to {MAX_VARIABLES:,} columns; there are {size:,}.")
    settings.knowledge.check(dataset.types)
    progress("Checking the columns", 0)
    with one_blas_thread(), announcing_compilation(progress):
        screening = screen(dataset)
        encoded = encode(screening.dataset, settings.test)
        types = dict(zip(encoded.names, encoded.types, strict=True))
        if settings.method == "guided":  # Its random moves go by the columns' places.
            encoded = encoded.by_strength()
        encoded, tester, choice = prepare(encoded, settings.test)
    knowledge = settings.knowledge.restricted(screening.dataset.types)
    applied = replace(settings, test=choice.test, knowledge=knowledge)
    share = 1 / (1 + settings.resamples)
    with announcing_compilation(progress):
        found = _search(encoded, applied, tester, part_of(progress, 0, share))
        if settings.method == "guided":
            found = with_untested(found, encoded, tester)
    stability = None
    if settings.resamples:
        search, rest = partial(_search, settings=applied), part_of(progress, share, 1)
        stability = bootstrap(search, encoded, settings.resamples, cluster, rest)
    return replace(
        found,
        settings=settings,
        set_aside=screening.set_aside,
        types=types,
        rows=encoded.rows,
        choice=choice,
        stability=stability,
    )


def _search(
    data: Encoded, settings: Settings, tester: Tester | None = None, progress: Progress = silent
) -> Discovery:
    with one_blas_thread():
        tester = tester or tester_for(data, settings.test)
        if settings.method == "guided":
            from dagscope.discovery.guided import search

            return search(data, tester, settings, progress)
        return constraint_search(tester, settings, progress)


def fci_oracle(
    graph: Graph, method: str = "classic", *, progress: Progress = silent, **settings: Any
) -> Discovery:
    """Search with separation in `graph` as the test: what unlimited data would show."""
    chosen = Settings(method=method, **settings)
    if method == "guided":
        raise QueryError("The guided search scores data. With an oracle, use classic or fci+.")
    chosen.knowledge.check(graph.observed)
    return constraint_search(Oracle(graph), chosen, progress)
