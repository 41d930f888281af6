"""Bounds on an effect that has no point answer: with no assumption, and by an instrument."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import prod, sqrt

import numpy as np
from scipy.special import ndtr

from dagscope.arrays import Floats
from dagscope.constraints.inequalities.response_types import ResponseProgram
from dagscope.data.dataset import Data, as_dataset
from dagscope.errors import DataError, LimitError
from dagscope.estimation.contrast import Contrast, Interval, p_is
from dagscope.estimation.findings import NO_ASSUMPTION, Bounds, Plan
from dagscope.estimation.fitting import mean_of
from dagscope.estimation.table import Rows, Table, require_distinct
from dagscope.graph.edge import Witness
from dagscope.graph.graph import Names, as_names
from dagscope.prose import figure, listed

MOST_STRATA = 64
_ALPHA, _NORMAL = 0.01, 1.959964
_MOST_TYPES = 20_000


def no_assumption_bounds(data: Data, x: str, y: str) -> Bounds:
    """Bound the difference that `x` makes to `y`, whatever confounds them (Manski 1990).

    For an outcome that is a quantity, it takes the observed range for all that is possible.
    """
    table = Table(as_dataset(data))
    return _without_assumptions(table, _contrast(table, x, y))


def balke_pearl_bounds(data: Data, x: str, y: str, instrument: str, given: Names = ()) -> Bounds:
    """Bound P(y = 1 | do(x = 1)) - P(y = 1 | do(x = 0)) by an instrument (Balke & Pearl 1997).

    The bounds are tight. All the variables must be categories; within levels of `given` the bounds
    are found apart, then averaged. Data that clearly break the instrumental inequality get none.
    """
    table, names = Table(as_dataset(data)), (x, y, instrument, *as_names(given))
    contrast = _contrast(table, x, y, names)
    return _by_instrument(table, contrast, instrument, as_names(given))


def all_bounds(table: Table, contrast: Contrast, plans: Sequence[Plan]) -> tuple[Bounds, ...]:
    """Return the bounds that the columns allow, by each instrument and then by none."""
    found = []
    for plan in (plan for plan in plans if len(plan.instruments) == 1):
        with suppress(DataError, LimitError):
            found.append(_by_instrument(table, contrast, plan.instruments[0], plan.given))
    with suppress(DataError):
        found.append(_without_assumptions(table, contrast))
    return tuple(found)


def _contrast(table: Table, x: str, y: str, names: Sequence[str] = ()) -> Contrast:
    require_distinct(names or (x, y))
    _require_categories(table, [x])
    return table.settled(Contrast(x, y))


def _require_categories(table: Table, names: Sequence[str]) -> None:
    if quantities := [name for name in names if not table.variable(name).levels]:
        raise DataError(f"These bounds need categories, and {quantities[0]} is a quantity.")


def _without_assumptions(table: Table, contrast: Contrast) -> Bounds:
    """Each outcome that was not seen could have been the least or the greatest."""
    rows = table.rows((contrast.outcome, contrast.exposure))
    y, (reference, level) = rows.outcome(contrast), rows.arms(contrast)
    lower, upper = (
        mean_of(np.where(level, y, a) - np.where(reference, y, b), np.zeros(1), rows.count - 1)
        for a, b in ((y.min(), y.max()), (y.max(), y.min()))
    )
    ends, interval = (lower.value, upper.value), (lower.interval[0], upper.interval[1])
    if contrast.event is None:
        start = f"If {contrast.outcome} can only lie from {figure(y.min())} to {figure(y.max())}"
    else:
        start = "Whatever is hidden"
    return _bounds(NO_ASSUMPTION, start, contrast, ends, interval, float(np.ptp(y)), Witness())


def _bounds(
    title: str,
    start: str,
    contrast: Contrast,
    ends: Interval,
    interval: Interval,
    most: float,
    witness: Witness,
    remark: str = "",
) -> Bounds:
    interval = max(interval[0], -most), min(interval[1], most)
    low, high = (contrast.say(end) for end in ends)
    sentence = (
        f"{start}, the difference lies from {low} to {high}{contrast.unit}. Allowing for chance, "
        f"from {' to '.join(map(contrast.say, interval))}.{remark}"
    )
    return Bounds(
        title, f"{low} to {high}", "", sentence, witness=witness,
        lower=ends[0], upper=ends[1], interval=interval,
    )  # fmt: skip


def _by_instrument(
    table: Table, contrast: Contrast, instrument: str, given: Sequence[str]
) -> Bounds:
    x, y = contrast.exposure, contrast.outcome
    _require_categories(table, [instrument, *given])
    if contrast.event is None:
        raise DataError(f"These bounds need an outcome with two values, and {y} has more.")
    rows = table.rows((y, x, instrument, *given))
    counts = _counts(rows, contrast, instrument, given)
    levels = dict(zip("zxy", counts.shape[1:], strict=True))
    program = ResponseProgram({"x": ["z"], "y": ["x"]}, levels)
    if program.types > _MOST_TYPES:
        raise LimitError(f"{instrument} and {x} have too many categories for these bounds.")
    level, reference = (rows.levels(x).index(each) for each in (contrast.level, contrast.reference))
    effect = program.response("y", {"x": level}) - program.response("y", {"x": reference})
    strata = [_stratum(program, each, 1.0 * effect) for each in counts]
    title, witness = f"Bounds by {instrument}", Witness.of([instrument, x, y, *given])
    inequalities = len(strata) * counts.shape[2] * counts.shape[1] * (counts.shape[1] - 1)
    if (p_value := inequalities * min(each.p_value for each in strata)) < _ALPHA:
        sentence = (
            f"The data break the instrumental inequality ({p_is(p_value)}), so {instrument} is no "
            f"instrument: it affects {y} by another way than {x}, or shares a cause with it."
        )
        return Bounds(
            title, "refuted", "bad", sentence, witness=witness,
            lower=None, upper=None, interval=None, violated=True,
        )  # fmt: skip
    shares = counts.sum(axis=(1, 2, 3)) / rows.count
    each = np.array([stratum.ends for stratum in strata])
    ends = shares @ each
    variances = shares**2 @ np.array([stratum.variances for stratum in strata])
    errors = np.sqrt(variances + shares @ (each - ends) ** 2 / rows.count)
    interval = float(ends[0] - _NORMAL * errors[0]), float(ends[1] + _NORMAL * errors[1])
    remark = ""
    if any(stratum.p_value < 1 for stratum in strata):
        remark = (
            " The data break the instrumental inequality, but by no more than chance could; these "
            "are the bounds for the nearest table that keeps it."
        )
    start = f"If {instrument} is an instrument, and nothing else is assumed"
    found = float(ends[0]), float(ends[1])
    return _bounds(title, start, contrast, found, interval, 1, witness, remark)


def _counts(rows: Rows, contrast: Contrast, instrument: str, given: Sequence[str]) -> Floats:
    """Return the counts by stratum, instrument, exposure and event, for the strata with rows."""
    rows.arms(contrast)
    names = (*given, instrument, contrast.exposure)
    sizes = [*(len(rows.levels(name)) for name in names), 2]
    if prod(sizes[:-3]) > MOST_STRATA:
        raise LimitError(f"{listed(given)} make more than {MOST_STRATA} strata to bound apart.")
    event = rows.codes(contrast.outcome) == rows.levels(contrast.outcome).index(contrast.event)
    codes = [each.astype(np.intp) for each in (*map(rows.codes, names), event)]
    counts = np.bincount(np.ravel_multi_index(codes, sizes), minlength=prod(sizes))
    counts = counts.reshape(-1, *sizes[-3:])
    return counts[counts.any(axis=(1, 2, 3))].astype(float)


@dataclass(frozen=True)
class _Stratum:
    ends: Interval
    variances: Interval
    p_value: float
    """Of the inequality that is broken most, uncorrected; 1 if none is."""


def _stratum(program: ResponseProgram, counts: Floats, effect: Floats) -> _Stratum:
    """Each bound is linear in the table, at the prices of the dual, which gives its error."""
    table = program.conditional(counts)
    nearest, p_value = program.nearest(table), 1.0
    if not nearest.compatible:
        p_value = float(ndtr(-nearest.distance / sqrt(_variance(counts, nearest.coefficients))))
        table = nearest.table * counts.any(axis=(1, 2), keepdims=True)
    (low, below), (high, above) = program.priced_bounds(table, effect)
    return _Stratum((low, high), (_variance(counts, below), _variance(counts, above)), p_value)


def _variance(counts: Floats, prices: Floats) -> float:
    """The variance of the priced table. Half a row more in each cell keeps it from being 0."""
    total = 0.0
    for cells, price in zip(counts, prices, strict=True):
        if size := cells.sum():
            shares = (cells + 0.5) / (cells + 0.5).sum()
            total += (shares * (price - (shares * price).sum()) ** 2).sum() / size
    return max(total, 1e-300)
