"""New configurations from the pieces of several good ones, by a junction tree over the pieces.

Chains are slow to turn a whole region over. Neighbours that change together from one configuration
to the next form one piece, and there are few enough pieces to solve for exactly.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph

from dagscope.arrays import Floats, Ints
from dagscope.models.inference.factors import Factors, Scope
from dagscope.models.inference.tree import tree_for

_MOST_PIECES = 1_000  # With more, even looking for a tree takes long.
_FEWEST_RUNS = 8


def recombined(
    factors: Factors, runs: NDArray[np.int16], count: int, rng: np.random.Generator, best: bool
) -> Ints | None:
    """Draw `count` configurations by their probability, or the best. None if no tree fits.

    More runs make smaller pieces, so as many are used, from the first on, as a tree allows.
    """
    numbers = {name: number for number, name in enumerate(factors.sizes)}
    scopes = [[numbers[name] for name in scope] for scope in factors.scopes]
    links = [(scope[0], other) for scope in scopes for other in scope[1:]]
    a, b = np.array(links, np.int64).reshape(-1, 2).T
    # For each variable and run, the first run in which the variable has the same state.
    alike = np.stack([(runs == run).argmax(axis=0) for run in runs], axis=1)
    together = np.logical_and.accumulate(alike[a] == alike[b], axis=1).sum(axis=1)
    used = len(runs)
    while used >= _FEWEST_RUNS:
        tied = together >= used
        ties = coo_array((np.ones(tied.sum()), (a[tied], b[tied])), (len(numbers),) * 2)
        number, pieces = csgraph.connected_components(ties)
        if number > _MOST_PIECES and used > 2 * _FEWEST_RUNS:
            used = 3 * used // 4
            continue
        # A piece has a state for each run that shows a new form of it.
        forms = [np.unique(alike[at, :used]) for at in np.unique(pieces, return_index=True)[1]]
        owners = pieces.tolist()
        choices = [runs[forms[piece], variable] for variable, piece in enumerate(owners)]
        sizes = {str(piece): len(each) for piece, each in enumerate(forms)}
        coarse = Factors(sizes, *_over_pieces(scopes, factors.tables, owners, choices))
        if tree := tree_for(coarse, sizes if best else ()):
            if (drawn := tree.draw(coarse, {}, count, rng)) is None:
                return None
            return np.column_stack([c[drawn[str(p)]] for c, p in zip(choices, owners, strict=True)])
        used //= 4
    return None


def _over_pieces(
    scopes: list[list[int]], tables: list[Floats], owners: list[int], choices: list[Ints]
) -> tuple[list[Scope], list[Floats]]:
    summed: dict[Scope, Floats] = {}
    for scope, table in zip(scopes, tables, strict=True):
        if axes := sorted({owners[v] for v in scope if len(choices[v]) > 1}):
            places = [
                choices[v].reshape([-1 if axis == owners[v] else 1 for axis in axes]) for v in scope
            ]
            key = tuple(map(str, axes))
            summed[key] = summed.get(key, 0) + table[tuple(places)]
    return list(summed), list(summed.values())
