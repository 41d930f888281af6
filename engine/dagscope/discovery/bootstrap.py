"""How often each edge and mark comes back when the rows are resampled."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np

from dagscope.data.encoding import Encoded
from dagscope.data.threads import one_blas_thread
from dagscope.discovery.result import Discovery, Stability
from dagscope.errors import QueryError
from dagscope.graph.edge import Edge
from dagscope.progress import Progress

Search = Callable[[Encoded], Discovery]
Edges = tuple[Edge, ...]

_WORTH_PROCESSES = 3.0  # Seconds of work. A new process takes over one to import and load kernels.
_CONNECT_SECONDS = 10


def bootstrap(
    search: Search,
    data: Encoded,
    resamples: int,
    cluster: str | None,
    progress: Progress,
) -> Stability:
    """Run `search` on resamples. Each has its own seed, so it is the same wherever it runs.

    The data go to the Dask scheduler at `cluster` if that is named, and nowhere otherwise.
    """
    task, data = partial(_resample, search), replace(data)  # The copy has no caches to send.
    runs = _on_cluster(task, data, resamples, cluster) if cluster else _here(task, data, resamples)
    counts = Counter[Edge]()
    for done, edges in enumerate(runs, 1):
        counts.update(edges)
        progress(f"Resample {done:,} of {resamples:,}", done / resamples)
    return Stability(resamples, tuple(sorted(counts.items())))


def _resample(search: Search, data: Encoded, seed: int) -> Edges:
    with one_blas_thread():
        return search(data.resampled(np.random.default_rng(seed))).pag.edges


def _here(task: Callable[[Encoded, int], Edges], data: Encoded, resamples: int) -> Iterator[Edges]:
    from joblib import Parallel, delayed

    start = perf_counter()
    first = task(data, 0)
    jobs = -1 if (perf_counter() - start) * (resamples - 1) > _WORTH_PROCESSES else 1
    yield first
    # To cancel is to leave tasks unused, which joblib would report as a mistake.
    warnings.filterwarnings("ignore", ".*adjusting the input task iterator", module="joblib")
    pool = Parallel(jobs, return_as="generator_unordered")
    yield from pool(delayed(task)(data, seed) for seed in range(1, resamples))


def _on_cluster(
    task: Callable[[Encoded, int], Edges], data: Encoded, resamples: int, address: str
) -> Iterator[Edges]:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise QueryError('A cluster needs Dask: pip install "dagscope[cluster]".') from error
    try:
        with Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            shared = client.scatter(data, hash=False)
            futures = [client.submit(task, shared, seed, pure=False) for seed in range(resamples)]
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
    except (OSError, ValueError) as error:
        raise QueryError(f"Cannot use the cluster at {address}: {error}") from error
