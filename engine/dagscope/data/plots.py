"""The numbers behind a plot of two variables, split by a third. Small whatever the table's size."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from dagscope.arrays import Floats
from dagscope.charts import Axis, axis, log_axis, round_numbers
from dagscope.data.columns import categories, is_numeric, numbers
from dagscope.data.dataset import Data, Dataset, as_dataset
from dagscope.data.steps import Bin, Retype
from dagscope.data.summaries import shown
from dagscope.errors import DataError
from dagscope.prose import counted

MOST_POINTS = 2_000
MOST_LEVELS = 12
MOST_PANELS = 6
_SPLIT_BINS = 3
_TREND_BINS = 10
_LONG_TAIL = 20  # The highest value, in medians.


@dataclass(frozen=True)
class Panel:
    """The rows with one value of the splitting variable. Which fields it has depends on the kind.

    scatter: `points`, and the `trend` through the medians of slices along x.
    boxes: per level of x, its `counts` and y's `boxes`: the 5th, 25th, 50th, 75th and 95th
    percentiles, or nothing.
    shares: per level of x, the `counts` of each level of y.
    """

    title: str
    rows: int
    points: tuple[tuple[float, float], ...] = ()
    trend: tuple[tuple[float, float], ...] = ()
    boxes: tuple[tuple[float, ...], ...] = ()
    counts: tuple[tuple[int, ...], ...] = ()


@dataclass(frozen=True)
class Plot:
    kind: Literal["scatter", "boxes", "shares"]
    x: Axis
    y: Axis
    panels: tuple[Panel, ...]
    sentence: str
    split: str = ""
    """The variable whose values are the titles of the panels."""


def pair_plot(data: Data, x: str, y: str, split: str | None = None) -> Plot:
    """Plot the rows that have all the variables. If only `y` is categorical, the axes swap.

    A quantity splits the rows into thirds. Of many categories, the rarest are pooled.
    """
    dataset = as_dataset(data)
    dataset.require(x, y, *([split] if split else []))
    if dataset.covariance is not None:
        raise DataError("A plot needs the rows of the data, and only a matrix was given.")
    (across, xs), (up, ys) = _axis(dataset, x), _axis(dataset, y)
    if up.levels and not across.levels:
        across, xs, up, ys = up, ys, across, xs
    titles, groups = _groups(dataset, split)
    usable = np.isfinite(xs) & np.isfinite(ys) & np.isfinite(groups)
    if not (rows := int(usable.sum())):
        names = f"{x}, {y} and {split}" if split else f"both {x} and {y}"
        raise DataError(f"No row has values for {names}.")
    members = ((title, usable & (groups == place)) for place, title in enumerate(titles))
    share = min(1, MOST_POINTS / rows)
    panels = tuple(
        _panel(title, xs[rows], ys[rows], across, up, share)
        for title, rows in members
        if rows.any()
    )
    kind: Literal["scatter", "boxes", "shares"]
    if up.levels:
        kind, words = "shares", f"The shares of {up.name} for each {across.name}"
    elif across.levels:
        kind, words = (
            "boxes",
            f"The median, middle half and middle 90% of {up.name} by {across.name}",
        )
    else:
        kind, words = "scatter", f"{up.name} against {across.name}, with a line through the medians"
    words += f", split by {split}" if split else ""
    drawn = f"; {MOST_POINTS:,} or so are drawn" if kind == "scatter" and share < 1 else ""
    sentence = f"{words} ({counted(rows, 'row')}{drawn})."
    return Plot(kind, across, up, panels, sentence, split or "")


def _is_quantity(dataset: Dataset, name: str) -> bool:
    column = dataset.frame[name]
    measured = dataset.types[name] in ("continuous", "ignored") and is_numeric(column)
    return measured or column.dtype.kind in "mM"


def _axis(dataset: Dataset, name: str) -> tuple[Axis, Floats]:
    column = dataset.frame[name]
    if not _is_quantity(dataset, name):
        levels, codes = _levels(column, MOST_LEVELS)
        return Axis(name, levels), codes
    values = numbers(Retype(name, "continuous").apply(column))
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    if column.dtype.kind == "M":
        days = round_numbers(low, high)
        dates = (shown(pd.Timestamp(0) + pd.Timedelta(days=day).round("s")) for day in days)
        return Axis(name, (), low, high, tuple(zip(days, dates, strict=True))), values
    # A long tail would crowd most points into a corner.
    if low > 0 and high > 100 * low and high > _LONG_TAIL * np.median(finite):
        return log_axis(name, low, high), np.log10(values)
    return axis(name, (low, high)), values


def _groups(dataset: Dataset, split: str | None) -> tuple[list[str], Floats]:
    if not split:
        return [""], np.zeros(dataset.rows)
    column = dataset.frame[split]
    if _is_quantity(dataset, split):
        column = Bin(split, _SPLIT_BINS).apply(column)
    levels, codes = _levels(column, MOST_PANELS)
    return list(levels), codes


def _levels(column: pd.Series, most: int) -> tuple[tuple[str, ...], Floats]:
    coded = categories(column)
    counts = np.bincount(coded.codes[coded.codes >= 0], minlength=len(coded.categories))
    kept = np.flatnonzero(counts)
    if pooled := len(kept) > most:
        kept = np.sort(np.argsort(-counts, kind="stable")[: most - 1])
    places = np.full(len(counts) + 1, float(len(kept)))
    places[kept], places[-1] = np.arange(len(kept)), np.nan
    levels = [shown(level) for level in coded.categories[kept]] + ["all others"] * pooled
    return tuple(levels), places[coded.codes]


def _panel(title: str, xs: Floats, ys: Floats, x: Axis, y: Axis, share: float) -> Panel:
    if x.levels:
        parts = [ys[xs == level] for level in range(len(x.levels))]
        if y.levels:
            counts = (np.bincount(part.astype(int), minlength=len(y.levels)) for part in parts)
            return Panel(title, len(xs), counts=tuple(tuple(row.tolist()) for row in counts))
        boxes = (np.percentile(p, [5, 25, 50, 75, 95]).tolist() if len(p) else () for p in parts)
        sizes = tuple((len(part),) for part in parts)
        return Panel(title, len(xs), boxes=tuple(map(tuple, boxes)), counts=sizes)
    drawn = np.random.default_rng(0).choice(len(xs), max(1, round(share * len(xs))), replace=False)
    points = tuple(zip(xs[drawn].tolist(), ys[drawn].tolist(), strict=True))
    slices = min(_TREND_BINS, len(xs) // 10)
    cuts = np.quantile(xs, np.linspace(0, 1, slices + 1)[1:-1])
    place = np.searchsorted(cuts, xs)
    members = [rows for each in range(slices) if (rows := place == each).any()]
    trend = tuple((float(np.median(xs[rows])), float(np.median(ys[rows]))) for rows in members)
    return Panel(title, len(xs), points, trend if len(trend) > 1 else ())
