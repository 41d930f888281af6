"""Tests of the inequalities that follow from an e-separation.

Both sides may be merged into bands without harm. What is deleted or given may not.
"""

from collections.abc import Iterator
from itertools import permutations
from math import log, perm

import numpy as np

from dagscope.arrays import Flags, Floats, Ints
from dagscope.constraints.constraint import Gap, Measurement, Scope
from dagscope.constraints.inequalities.instrumental import (
    FromDeletion,
    listed_bonet,
    listed_e_separation,
    listed_instrumental,
)
from dagscope.constraints.inequalities.measuring import (
    EXCESS,
    TOO_FEW_VALUES,
    Finding,
    Unsuited,
    measured,
    needs_categories,
)
from dagscope.constraints.inequalities.notation import SQUARE_ROOT, at_most, conditional
from dagscope.constraints.inequalities.proportions import METHOD, critical, shares, tail, worst
from dagscope.constraints.inequalities.tables import Axis, categories, splits, tabulate
from dagscope.constraints.maths import Maths
from dagscope.constraints.sample import Sample
from dagscope.errors import LimitError
from dagscope.graph.graph import Graph

_MOST_CANDIDATES = 1 << 18


def measure_instrumental(graph: Graph, sample: Sample) -> Iterator[Measurement | Gap]:
    return measured(listed_instrumental(graph, Scope()), sample, _instrumental, EXCESS, METHOD)


def measure_bonet(graph: Graph, sample: Sample) -> Iterator[Measurement | Gap]:
    """With two values of the instrument there is nothing to test, and so nothing is missed."""
    found = listed_bonet(graph, Scope())
    wanted = (each for each in found if isinstance(each, Gap) or not _binary(each, sample))
    return measured(wanted, sample, _bonet, EXCESS, METHOD)


def measure_e_separation(graph: Graph, sample: Sample) -> Iterator[Measurement | Gap]:
    found = listed_e_separation(graph, Scope())
    return measured(found, sample, _e_separation, EXCESS, "z-test of the roots")


def _instrumental(each: FromDeletion, sample: Sample) -> Finding | Unsuited:
    """A variant gives each value of b the value of a at which it is counted."""
    if isinstance(table := _table(each, sample, 2), Unsuited):
        return table
    counts, axes = table
    strata, settings, deleted, outcomes = counts.shape
    log_variants = log(strata * deleted * (settings**outcomes - settings))
    cells = counts.transpose(0, 2, 1, 3).reshape(-1, settings, outcomes)
    totals = np.repeat(counts.sum(axis=(2, 3)), deleted, axis=0)
    cautions = 0, 1, critical(log_variants)
    chosen = np.array([_varied(_cautious(cells, totals[..., None], z)) for z in cautions])
    hits = (cells * (chosen[:, :, None] == np.arange(settings)[:, None])).sum(axis=-1)
    totals = np.tile(totals, (len(cautions), 1))
    best, finding = worst(hits.reshape(totals.shape), totals, 1, log_variants)
    caution, c, d = map(int, np.unravel_index(best, (len(cautions), strata, deleted)))
    choice = chosen[caution, c * deleted + d]
    terms = [_chance(axes, c, a, d, choice == a) for a in np.unique(choice).tolist()]
    return finding._replace(rows=int(counts.sum()), instance=at_most(terms, 1))


def _bonet(each: FromDeletion, sample: Sample) -> Finding | Unsuited:
    """A variant takes three values of a and two of the deleted, and splits those of b in two."""
    if isinstance(table := _table(each, sample, 3), Unsuited):
        return table
    counts, axes = table
    strata, settings, deleted, outcomes = counts.shape
    ways = strata * perm(settings, 3) * perm(deleted, 2)
    if ways * outcomes > _MOST_CANDIDATES:
        raise LimitError("Too many variants.")
    picks = [
        (c, *a, *d)
        for c in range(strata)
        for a in permutations(range(settings), 3)
        for d in permutations(range(deleted), 2)
    ]
    c, a0, a1, a2, d0, d1 = np.array(picks).T
    nothing = np.zeros((ways, outcomes))
    inside = [counts[c, a0, d0], counts[c, a1, d0] + counts[c, a1, d1], nothing]
    outside = [counts[c, a0, d1], nothing, counts[c, a2, d0]]
    options = np.array([inside, outside]).transpose(2, 1, 0, 3)  # Variant, term, side, outcome.
    totals = counts.sum(axis=(2, 3))[c, [a0, a1, a2]].T
    sides = _varied(shares(options, totals[..., None, None]).sum(axis=1))
    hits = np.take_along_axis(options, sides[:, None, None], axis=2).sum(axis=(2, 3))
    best, finding = worst(hits, totals, 2, log(ways * (2**outcomes - 2)))
    (stratum, *a, first, second), out = picks[best], sides[best] == 1
    cases = (0, first, ~out), (0, second, out), (1, first, ~out), (1, second, ~out), (2, first, out)
    terms = [_chance(axes, stratum, a[place], d, b) for place, d, b in cases]
    return finding._replace(rows=int(counts.sum()), instance=at_most(terms, 2))


def _e_separation(each: FromDeletion, sample: Sample) -> Finding | Unsuited:
    """A variant splits the values of a and of b. At the bound, its variance is 1 / (4 rows)."""
    if isinstance(table := _table(each, sample, 2), Unsuited):
        return table
    counts, (given, a, deleted, b) = table
    of_a, of_b = splits(len(a.places)), splits(len(b.places))
    of_b = np.r_[of_b, 1 - of_b]
    if len(of_a) * len(of_b) * len(given.places) * len(deleted.places) > _MOST_CANDIDATES:
        raise LimitError("Too many variants.")
    by_value = counts.transpose(0, 2, 1, 3)
    hits = np.array([of_a @ by_value @ of_b.T, (1 - of_a) @ by_value @ (1 - of_b).T])
    totals = counts.sum(axis=(1, 2, 3))[:, None, None, None]
    log_variants = log(hits[0].size)
    excess = np.sqrt(hits / totals).sum(axis=0) - 1
    reach = critical(log_variants) * np.sqrt(np.maximum(2 - (1 + excess) ** 2, 1) / (4 * totals))
    best = np.unravel_index((excess - reach).argmax(), excess.shape)
    c, d, in_a, in_b = map(int, best)
    z = 2 * (np.sqrt(np.maximum(hits[:, *best] - 0.5, 0)).sum() - np.sqrt(totals.flat[c]))
    events = [
        a.within(of_a[in_a] == side) + b.within(of_b[in_b] == side) + deleted.equals(d)
        for side in (1, 0)
    ]
    terms = [SQUARE_ROOT + conditional("P", event, given.equals(c)) for event in events]
    interval = float((excess - reach)[best]), float((excess + reach)[best])
    figures = tail(z, log_variants), float(excess[best]), interval
    return Finding(*figures, int(counts.sum()), at_most(terms, 1))


def _table(
    each: FromDeletion, sample: Sample, settings: int
) -> tuple[Floats, list[Axis]] | Unsuited:
    """Return the counts by what is given, a, the deleted and b."""
    part = each.deletion
    if unsuited := needs_categories(sample, part.deleted + part.given):
        return unsuited
    finest = max(2, round(sample.encoded.rows**0.2))
    bands = dict.fromkeys(part.a, 4 if len(part.a) == 1 else 2)
    bands |= dict.fromkeys(part.b, finest if len(part.b) == 1 else 2)
    counts, axes = tabulate(sample, (part.given, part.a, part.deleted, part.b), bands)
    if counts.shape[1] < settings or min(counts.shape[2:]) < 2:
        return Unsuited(TOO_FEW_VALUES, each.variables)
    return counts, axes


def _binary(each: FromDeletion, sample: Sample) -> bool:
    first, *others = each.deletion.a
    known = not others and categories(sample, first)
    return bool(known and known.levels == 2)


def _cautious(hits: Floats, totals: Floats, z: float) -> Floats:
    """Return the proportions less about `z` standard errors, so that rare settings count less."""
    return shares(hits - z * np.sqrt(hits + 1), totals)


def _varied(scores: Floats) -> Ints:
    """Give each item (last axis) its best option (middle axis), but not all of them the same.

    With one option for all, the inequality would be true of any table.
    """
    order = np.argsort(-scores, axis=1, kind="stable")
    ranked = np.take_along_axis(scores, order[:, :2], axis=1)
    chosen: Ints = order[:, 0].copy()
    alike = np.flatnonzero((chosen == chosen[:, :1]).all(axis=1))
    cheapest = (ranked[alike, 0] - ranked[alike, 1]).argmin(axis=1)
    chosen[alike, cheapest] = order[alike, 1, cheapest]
    return chosen


def _chance(axes: list[Axis], c: int, a: int, d: int, b: Flags) -> Maths:
    given, settings, deleted, outcomes = axes
    event = deleted.equals(d) + outcomes.within(b)
    return conditional("P", event, settings.equals(a) + given.equals(c))
