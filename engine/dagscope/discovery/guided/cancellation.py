"""Telling a weak relation from one that the fitted weights cancel.

A test finds no relation in both cases. But a graph that needs its paths to cancel exactly is
probably wrong, and one that predicts a relation too weak to see is not.
"""

from collections.abc import Iterator

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.discovery.guided.chain import Model
from dagscope.discovery.guided.columns import Columns
from dagscope.discovery.guided.pruning import Cuts
from dagscope.graph.graph import Graph

_DRAWS, _JITTER = 8, 0.4
_PLAIN = 10  # Standard errors. Chance cancellations of weaker relations are common.
# Each further neighbour of both ends doubles the sets that were tried, and so the chance that one
# cancels by accident. Among the children of a hidden hub, some set nearly always does.
_FEW_NEIGHBOURS = 3


def cancelled(model: Model, columns: Columns, mag: Graph, cuts: Cuts) -> Cuts:
    """Return the cuts of `mag` that slightly different weights would make plainly wrong."""
    if not cuts:
        return {}
    asked = sorted({variable for pair, given in cuts.items() for variable in (*pair, *given)})
    used = np.flatnonzero(np.isin(columns.owner, asked))
    covariances, owner = np.array(list(_jittered(model, used))), columns.owner[used]
    kept = {}
    for pair, given in cuts.items():
        x, y, *rest = (np.flatnonzero(owner == variable) for variable in (*pair, *given))
        places = np.concatenate([x, y, *rest])
        block = covariances[:, places[:, None], places]
        precision = np.linalg.inv(block + 1e-12 * block * np.eye(len(places)))
        scale = np.einsum("dii->di", precision)
        squares = np.square(precision) / scale[:, None] / scale[:, :, None]
        between = squares[:, : len(x), len(x) : len(x) + len(y)].sum() / _DRAWS
        shared = (mag.bits.adjacent(pair[0]) & mag.bits.adjacent(pair[1])).bit_count()
        if np.sqrt(columns.rows * between) * 0.5 ** max(shared - _FEW_NEIGHBOURS, 0) > _PLAIN:
            kept[pair] = given
    return kept


def _jittered(model: Model, used: Ints) -> Iterator[Floats]:
    """Yield covariances of the `used` columns, with each weight scaled at random."""
    causes, effects, weights, noise = model
    above = np.zeros(len(noise), bool)
    above[used] = True
    while not above[causes[above[effects]]].all():
        above[causes[above[effects]]] = True
    place, inside, random = np.cumsum(above) - 1, above[effects], np.random.default_rng(0)
    spread = np.sqrt(np.maximum(noise[above], 1e-12))
    for _ in range(_DRAWS):
        system = np.eye(len(spread))
        scaled = weights[inside] * random.lognormal(0, _JITTER, np.count_nonzero(inside))
        system[place[effects[inside]], place[causes[inside]]] = -scaled
        loadings = np.linalg.inv(system)[place[used]] * spread
        yield loadings @ loadings.T
