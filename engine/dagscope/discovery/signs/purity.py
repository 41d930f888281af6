"""Purity of P(Y | X), after Janzing, Sgouritsa, Stegle, Peters & Schölkopf (2011).

It is pairwise pure if, for any two values of X, some values of Y occur under one and next to never
under the other. A hidden variable with few values, each possible under every value of X, forbids
that: it would make each P(Y | x) a mixture of the same few parts.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.special import betaincinv, chdtrc, ndtri

from dagscope.arrays import Floats
from dagscope.data.choices import require_alpha
from dagscope.data.dataset import Data
from dagscope.discovery.signs.answer import Answer, Bar, Bars
from dagscope.discovery.signs.inputs import (
    Levels,
    as_levels,
    cross_table,
    measurements,
    rows_used,
    table_with,
)
from dagscope.discovery.signs.rank import simplex
from dagscope.errors import DataError

NEXT_TO_NEVER = 0.05
MOST_GROUPS = 12
_FEWEST_ROWS = 30
_CUTS = np.array([0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.94, 0.97, 0.99])
_STRETCHES = [0, 2, 4, 6, 8, 10, 12, 14]
"""Where in those ranges the coarser ones start: at 0, 3%, 10%, 30% and so on."""
_ASSUMPTIONS = (
    "A simple hidden variable has few values, and each occurs under every value of X, at least a "
    f"twentieth as often as under any other. A ratio below {NEXT_TO_NEVER} counts as zero."
)


@dataclass(frozen=True)
class Ratio:
    """The least P(Y in a set | `x`) / P(Y in that set | `against`), with confidence bounds.

    `floored` says that it stays above zero as far as the data reach, and is not still falling.
    """

    x: str
    against: str
    least: float
    low: float
    high: float
    floored: bool


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Purity(Answer):
    """`pure` is None if undecided. One ratio of zero is enough for `rules_out_hidden`."""

    pure: bool | None = None
    rules_out_hidden: bool = False
    ratios: tuple[Ratio, ...] = ()


def purity(data: Data, x: str, y: str, alpha: float = 0.05) -> Purity:
    """Say whether P(`y` | `x`) is pairwise pure. A continuous `x` is cut into thirds."""
    require_alpha(alpha)
    dataset = table_with(data, x, y)
    groups, outcomes = as_levels(dataset, x, 3), as_levels(dataset, y, 3)
    notes = [groups.note] if groups.note else []
    if measured := outcomes.cut:
        values = measurements(dataset, [y])[0]
        present = ~np.isnan(values)
        codes = np.searchsorted(np.quantile(values[present], _CUTS), values)
        outcomes = Levels(np.where(present, codes, -1), ("",) * (len(_CUTS) + 1))
    table = cross_table(groups, outcomes)
    ample = table.sum(axis=1) >= _FEWEST_ROWS
    table, labels = table[ample], np.array(groups.labels)[ample].tolist()
    if len(labels) > MOST_GROUPS:
        raise DataError(f"Purity compares up to {MOST_GROUPS} values; {x} has {len(labels)}.")
    ratios = [
        _ratio(labels[a], labels[b], table[a], table[b], measured, alpha)
        for a, b in permutations(range(len(labels)), 2)
    ]
    zeros = [ratio for ratio in ratios if ratio.high < NEXT_TO_NEVER]
    floors = [ratio for ratio in ratios if ratio.floored]
    pure, behind = None, False
    if not ratios:
        sentence = f"Undecided: too few rows. Two values of {x} need {_FEWEST_ROWS} rows each."
    elif _independence(table) > alpha / 5:
        sentence = f"Undecided: {x} and {y} show no clear dependence to explain."
    elif zeros:
        pure = True if len(zeros) == len(ratios) else False if floors else None
        first = min(zeros, key=lambda ratio: ratio.high)
        sentence = (
            f"No simple hidden variable is behind {x} and {y}: their relation is pure"
            f"{'' if pure else ' in part'}. Some values of {y} occur where {x} is "
            f"{first.against}, and next to never where it is {first.x}."
        )
    elif min(ratios, key=lambda ratio: ratio.high).floored and all(
        ratio.low > NEXT_TO_NEVER / 2 for ratio in ratios
    ):
        pure, behind = False, True
        sentence = (
            f"A simple hidden variable may be behind {x} and {y}: their relation is not pure. What "
            f"occurs under one value of {x} occurs under all, as with a noisy direct effect too."
        )
    else:
        sentence = f"Undecided: too few rows have the rare values of {y} that would tell."
    bars = [
        Bar(f"{r.x} : {r.against}", r.least, f"{r.least:.2f}", r.low, min(r.high, 1), r in zeros)
        for r in sorted(ratios, key=lambda ratio: ratio.high)[:8]
    ]
    plot = Bars(f"The least ratio of {y}'s chances between values of {x}", bars, NEXT_TO_NEVER)
    return Purity(
        method="Purity",
        assumptions=_ASSUMPTIONS,
        sentence=sentence,
        decided=not sentence.startswith("Undecided"),
        details=(*notes, rows_used(int(table.sum()), dataset)),
        plots=(*simplex(table, x, y, labels, list(outcomes.labels)), plot) if bars else (),
        hidden_behind=(x, y) if behind else (),
        pure=pure,
        rules_out_hidden=bool(zeros),
        ratios=tuple(ratios),
    )


def _independence(table: Floats) -> float:
    table = table[:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return float(chdtrc(freedom, (np.square(table - expected) / expected).sum())) if freedom else 1


def _ratio(x: str, against: str, a: Floats, b: Floats, measured: bool, alpha: float) -> Ratio:
    """The sets are single values of Y or, if it is `measured`, all runs of its ranges."""
    size, sets, cells = b.sum() / a.sum(), np.array([a, b]), np.array([a, b])
    if measured:
        totals = np.cumsum(np.pad(sets, ((0, 0), (1, 0))), axis=1)
        starts, stops = np.triu_indices(len(a) + 1, 1)
        sets, cells = totals[:, stops] - totals[:, starts], np.add.reduceat(cells, _STRETCHES, 1)
    # Given how many rows fall in a set, the number from the first group is binomial.
    first, second = sets[:, sets[1] > 0]
    highs = betaincinv(first + 1, second, 1 - alpha / len(a))
    sharpest, high = highs.argmin(), highs.min()
    mine, theirs = cells[:, cells[1] > 0]
    low = np.where(mine > 0, betaincinv(np.maximum(mine, 1), theirs + 1, alpha), 0).min()
    low, high = (float(size * share / max(1 - share, 1e-12)) for share in (low, high))
    least = float(size * first[sharpest] / second[sharpest])
    floored = low > NEXT_TO_NEVER / 2 and not (measured and _may_fall_on(cells, size))
    return Ratio(x, against, least, min(low, least), high, floored)


def _may_fall_on(cells: Floats, size: float) -> bool:
    """Whether the ratio, where it is low in a tail, is not shown to level off there."""
    cells = cells + 0.5
    logs, errors = np.log(size * cells[0] / cells[1]), np.sqrt((1 / cells).sum(axis=0))
    place = ndtri((np.cumsum(cells.sum(axis=0)) - cells.sum(axis=0) / 2) / cells.sum())
    for tail in ([0, 1, 2], [7, 6, 5]):
        weights = errors[tail] ** -2
        outward = np.abs(place[tail]) - np.average(np.abs(place[tail]), weights=weights)
        information = weights @ outward**2
        fall, depth = -(weights * outward) @ logs[tail] / information, -logs[tail[2]]
        # A plain shift of a bell falls in the tail by about `depth` in each standard deviation.
        if depth > 2 * errors[tail[2]] and fall + 1.5 / np.sqrt(information) > 0.8 * depth:
            return True
    return False
