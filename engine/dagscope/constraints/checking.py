"""Testing every constraint of a graph against data, with one chance of a false alarm for all."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dagscope.arrays import Floats
from dagscope.constraints.constraint import Gap, Measurement
from dagscope.constraints.families import Family, chosen
from dagscope.constraints.sample import Sample, sample_for
from dagscope.constraints.verdict import Check, ModelCheck
from dagscope.data.choices import TESTS, require_alpha, require_option
from dagscope.data.dataset import Data
from dagscope.data.threads import one_blas_thread
from dagscope.graph.graph import Graph, Names
from dagscope.progress import Progress, silent


def check_model(
    graph: Graph,
    data: Data,
    alpha: float = 0.05,
    families: Names = (),
    test: str = "auto",
    reading: str = "lwf",
    progress: Progress = silent,
) -> ModelCheck:
    """Test the constraints of `graph` that suit the columns; `test` is that of independence.

    A true graph is rejected with a chance of at most `alpha`. Each kind of constraint has an equal
    share of that, so that thousands of tetrads do not drown one inequality. Columns are matched to
    nodes by name, and a node without one is taken as hidden.
    """
    require_option(test, TESTS, "test")
    return check_sample(*sample_for(graph, data, test, reading), alpha, families, progress)


def check_sample(
    graph: Graph,
    sample: Sample,
    unmatched: Sequence[Gap],
    alpha: float,
    families: Names = (),
    progress: Progress = silent,
) -> ModelCheck:
    require_alpha(alpha)
    wanted, gaps = chosen(families), {"": tuple(unmatched)}
    found: list[tuple[Family, Measurement]] = []
    for done, family in enumerate(wanted):
        progress(f"Testing {family.plural}", done / len(wanted))
        with one_blas_thread():
            results = list(family.measurements(graph, sample))
        found += [(family, each) for each in results if isinstance(each, Measurement)]
        gaps[family.name] = tuple(each for each in results if isinstance(each, Gap))
    p_values = np.array([each.p_value for _, each in found])
    corrected = holm(p_values, _weights(found))
    sizes = np.array([each.effect for _, each in found])
    order = np.lexsort((-np.abs(sizes), p_values, corrected))
    checks = tuple(
        _check(found[place][0], found[place][1], level, alpha)
        for place, level in zip(order.tolist(), corrected[order].tolist(), strict=True)
    )
    kept = {family: some for family, some in gaps.items() if some}
    names = tuple(family.name for family in wanted)
    return ModelCheck(graph, checks, kept, alpha, names, dict(sample.dataset.types))


def holm(p_values: Floats, weights: Floats) -> Floats:
    """Return the p-values corrected by Holm's (1979) weighted steps, which suit any dependence."""
    order = np.argsort(p_values / weights, kind="stable")
    remaining = np.cumsum(weights[order][::-1])[::-1]
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate((p_values / weights)[order] * remaining)
    return np.minimum(corrected, 1)


def _weights(found: Sequence[tuple[Family, Measurement]]) -> Floats:
    """Kinds share equally, then the families of a kind, then tests by their weights."""
    totals: dict[str, float] = {}
    for family, each in found:
        totals[family.name] = totals.get(family.name, 0) + each.weight
    siblings = Counter({family.name: family.kind for family, _ in found}.values())
    return np.array([each.weight / totals[f.name] / siblings[f.kind] for f, each in found])


def _check(family: Family, each: Measurement, corrected: float, alpha: float) -> Check:
    figures = each.p_value, each.effect, each.interval, each.effect_name, each.method, each.rows
    return Check(family.name, family.kind, corrected, corrected <= alpha, each.constraint, *figures)
