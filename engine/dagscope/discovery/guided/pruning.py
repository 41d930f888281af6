"""Targeted tests: remove the edges of a MAG that a test separates, as long as it stays a MAG.

A score search that cannot express the truth, or does not find it, makes do with extra edges. These
close triangles. They go only if every separation that the MAG already has can stay.
"""

from collections.abc import Callable, Mapping

import numpy as np

from dagscope.arrays import Ints
from dagscope.data.tester import Tester, padded
from dagscope.discovery.settings import Settings
from dagscope.discovery.skeleton import Given, Pair, Skeleton, ordered
from dagscope.errors import GraphError
from dagscope.graph.bits import BitGraph, closure, members, step
from dagscope.graph.graph import Graph
from dagscope.graph.legality import faults
from dagscope.graph.orientation import Orientation
from dagscope.graph.projections import to_mag
from dagscope.graph.reach import reach
from dagscope.graph.rules import Rules, Walk
from dagscope.progress import Progress, part_of

Cuts = Mapping[Pair, Given]
"""Edges to remove, each with the set that separates its ends."""
Holds = Callable[[Ints], bool]
"""Do the data bear out the independence in each row (x, y, given...)?"""

_MOST_SETS = 2**12


def separable(mag: Graph, tester: Tester, settings: Settings, progress: Progress) -> Cuts:
    """Return the edges of triangles that a test separates, the largest p-value first."""
    bits, size = mag.bits, len(mag.nodes)
    adjacent = [bits.adjacent(node) for node in range(size)]
    ends = [(x, y) for x in range(size) for y in members(adjacent[x]) if adjacent[x] & adjacent[y]]
    if not ends:
        return {}
    pairs, skeleton = np.array(ends), Skeleton(tester, settings)
    for pair, p_value in zip(ends, tester.p_values(pairs).tolist(), strict=True):
        if p_value > settings.alpha:
            skeleton.remove(*pair, (), p_value)
    budget = min(tester.budget, _MOST_SETS, max(tester.budget * 50 // len(ends), 16))
    pools = np.zeros((size, size), bool)
    for wide in (False, True):
        for node in dict(ends):
            pool = adjacent[node]
            if wide:  # A set may need the other parents of a neighbour, or of its district.
                pool |= step(adjacent, closure(bits.siblings, pool)) & ~(1 << node)
            pools[node, list(members(pool))] = True
        share = part_of(progress, wide / 2, (wide + 1) / 2)
        skeleton.search(pairs, lambda: pools, budget, "variable", share)
    found = sorted(skeleton.separating.items(), key=lambda item: -item[1][1])
    return {pair: given for pair, (given, _) in found}


def prune(mag: Graph, cuts: Cuts, holds: Holds, settings: Settings, progress: Progress) -> Graph:
    """Return the MAG less all of the `cuts`, or else less those that can go one by one."""
    if len(cuts) > 1 and (smaller := _without(mag, cuts, holds, settings)) is not None:
        return smaller
    left, before = dict(cuts), 0
    while len(left) != before:
        before = len(left)
        for pair, given in list(left.items()):
            progress("Removing edges that a test separates", 1 - len(left) / len(cuts))
            if (smaller := _without(mag, {pair: given}, holds, settings)) is not None:
                mag = smaller
                del left[pair]
    return mag


def rules_without(mag: Graph, cuts: Cuts) -> Rules:
    """Return rules, not yet applied, that read the colliders off `cuts` and else off `mag`."""
    bits = mag.bits
    adjacent = [bits.adjacent(node) for node in range(len(mag.nodes))]
    for x, y in cuts:
        adjacent[x] ^= 1 << y
        adjacent[y] ^= 1 << x

    def is_collider(path: Walk) -> bool:
        x, middle, y = path[0], path[-2], path[-1]
        if (given := cuts.get(ordered(x, y))) is not None:
            return middle not in given
        return not bits.anterior(1 << x | 1 << y) >> middle & 1

    return Rules(Orientation(mag.nodes, adjacent), is_collider)


def _without(mag: Graph, cuts: Cuts, holds: Holds, settings: Settings) -> Graph | None:
    """Return a MAG with the separations of `mag` and those of `cuts`, if there is one."""
    rules = rules_without(mag, cuts)
    if any(_torn(rules, middle) for pair in cuts for middle in _between(rules, *pair)):
        return None
    rules.complete_pag(settings.selection)
    rules.note_false_colliders()
    if rules.marks.conflicts:
        return None
    try:
        pag = Graph(mag.nodes, rules.marks.edges(), "pag")
    except GraphError:
        return None
    if faults(pag):
        return None
    smaller = to_mag(pag)
    # The set that was found is the best of many. These are the ones that the MAG stakes itself on.
    both_ways = [way for pair in cuts for way in (pair, pair[::-1])]
    if not holds(padded([(x, y, *members(_d_sep(smaller.bits, x, y))) for x, y in both_ways])):
        return None
    return None if settings.knowledge and _defies_knowledge(smaller, settings) else smaller


def _defies_knowledge(mag: Graph, settings: Settings) -> bool:
    rules = rules_without(mag, {})
    settings.knowledge.orient(rules.marks)
    rules.complete_pag(settings.selection)
    rules.note_false_colliders()
    pag = Graph(mag.nodes, rules.marks.edges(), "pag")
    return bool(rules.marks.conflicts or list(settings.knowledge.breaches(pag)))


def _between(rules: Rules, x: int, y: int) -> list[int]:
    return list(members(rules.marks.adjacent[x] & rules.marks.adjacent[y]))


def _torn(rules: Rules, middle: int) -> bool:
    """Would the colliders at `middle` put arrowheads on both sides of a non-collider there?"""
    adjacent = rules.marks.adjacent
    verdicts = {
        (a, c): rules.is_collider((a, middle, c))
        for a in members(adjacent[middle])
        for c in members(adjacent[middle] & ~adjacent[a] & ((1 << a) - 1))
    }
    heads = {end for pair, collider in verdicts.items() if collider for end in pair}
    return any(not collider and heads.issuperset(pair) for pair, collider in verdicts.items())


def _d_sep(bits: BitGraph, x: int, y: int) -> int:
    """Return what `x` reaches through colliders among the causes of the two, which are apart."""
    above = bits.anterior(1 << x | 1 << y)
    return reach(bits, 1 << x, above, 0, above).nodes
