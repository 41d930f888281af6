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

_DRAWS, _JITTER = 8, 0.4
_PLAIN = 10  # Standard errors. Chance cancellations of weaker relations are common.


def cancelled(model: Model, columns: Columns, cuts: Cuts) -> Cuts:
    """Return the cuts that would be plainly wrong if the weights were a little different."""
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
        if columns.rows * squares[:, : len(x), len(x) : len(x) + len(y)].sum() > _DRAWS * _PLAIN**2:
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
