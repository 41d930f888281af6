"""The order in which to sum variables out, chosen greedily to keep the tables small."""

from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations
from math import inf, prod

MAX_CELLS = 1 << 24  # Of all the tables of one junction tree.
_WORTH_A_SECOND_TRY = 1 << 20
_CROWD = 40  # Neighbours. With more, no table fits.

Steps = list[tuple[int, set[int]]]
"""Each variable in turn, with the neighbours that it has left."""


def elimination(
    sizes: Sequence[int], scopes: Iterable[Sequence[int]], last: frozenset[int], most: int
) -> Steps | None:
    """Return an order that ends with `last`, or None if none is found to fit in `most` cells."""
    neighbours: list[set[int]] = [set() for _ in sizes]
    for scope in scopes:
        for variable in scope:
            neighbours[variable].update(scope)
    for variable, around in enumerate(neighbours):
        around.discard(variable)
    best, cells = _greedy(sizes, neighbours, last, False, most)
    if cells > _WORTH_A_SECOND_TRY and len(set(sizes)) > 1:
        return _greedy(sizes, neighbours, last, True, min(cells, most))[0] or best
    return best


def _greedy(
    sizes: Sequence[int], start: list[set[int]], last: frozenset[int], weighted: bool, most: float
) -> tuple[Steps | None, float]:
    """Take the variable that adds the fewest edges, or the lightest ones (Kjærulff 1990)."""
    neighbours = [set(around) for around in start]

    def cost(variable: int) -> tuple[bool, float, float, int]:
        around = neighbours[variable]
        cells = inf if len(around) > _CROWD else prod([sizes[v] for v in around]) * sizes[variable]
        if cells > most:
            return variable in last, inf, inf, variable
        if weighted:
            fill = sum(sizes[a] * sizes[b] for a in around for b in around - neighbours[a] if a < b)
        else:
            fill = sum([len(around - neighbours[other]) for other in around]) - len(around)
        return variable in last, fill, cells, variable

    costs = {variable: cost(variable) for variable in range(len(sizes))}
    waiting = list(costs.values())
    heapify(waiting)
    steps, total = [], 0.0
    while costs:
        entry = heappop(waiting)
        _, fill, cells, variable = entry
        if costs.get(variable) != entry:
            continue
        if (total := total + cells) > most:
            return None, inf
        del costs[variable]
        around = neighbours[variable]
        steps.append((variable, around))
        touched = set(around)
        for other in around:
            neighbours[other].discard(variable)
        for a, b in combinations(around, 2) if fill else ():
            if b not in neighbours[a]:
                touched |= neighbours[a] & neighbours[b]
                neighbours[a].add(b)
                neighbours[b].add(a)
        for other in touched:
            if (fresh := cost(other)) != costs[other]:
                costs[other] = fresh
                heappush(waiting, fresh)
    return steps, total
