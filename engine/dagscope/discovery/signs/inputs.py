"""The columns of a table as the methods need them: numbers, or a few levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from dagscope.arrays import Floats, Ints
from dagscope.data.columns import categories, numbers
from dagscope.data.dataset import Data, Dataset, as_dataset
from dagscope.discovery.signs.answer import Point
from dagscope.errors import DataError, LimitError, QueryError
from dagscope.prose import counted, listed

_PLOTTED = 600


def table_with(data: Data, *columns: str) -> Dataset:
    """Return the dataset, having checked that it has rows, and these columns, each named once."""
    dataset = as_dataset(data)
    dataset.require(*columns)
    if dataset.covariance is not None:
        raise DataError("This needs the rows of the data, and only a matrix was given.")
    if twice := {name for name in columns if columns.count(name) > 1}:
        raise QueryError(f"Choose different columns: {listed(twice)} is named twice.")
    for name in columns:
        if dataset.types[name] == "ignored":
            raise DataError(f"{name} is left out, because {dataset.why_ignored(name)}.")
    return dataset


def chosen(
    dataset: Dataset, columns: Iterable[str] | None, types: Sequence[str], but: Sequence[str] = ()
) -> list[str]:
    """Return `columns`, by default all of these `types`, `but` for some."""
    if columns is None:
        return [name for name, kind in dataset.types.items() if kind in types and name not in but]
    names = [columns] if isinstance(columns, str) else list(columns)
    table_with(dataset, *names, *but)
    return names


def check_width(names: Sequence[str], most: int, method: str) -> None:
    if len(names) > most:
        raise LimitError(f"{method} takes up to {most} columns, not {len(names):,}. Choose some.")


def measurements(dataset: Dataset, names: Sequence[str]) -> Floats:
    """Return a row of numbers for each name, with NaN for missing and infinite cells."""
    if unfit := [name for name in names if dataset.types[name] == "categorical"]:
        verb = "holds" if len(unfit) == 1 else "hold"
        raise DataError(f"This method needs measurements, and {listed(unfit)} {verb} categories.")
    values = np.array([numbers(dataset.frame[name]) for name in names])
    return np.where(np.isfinite(values), values, np.nan).reshape(len(names), dataset.rows)


def complete(values: Floats) -> Floats:
    """Return the cases that have every value, in an order that does not depend on the table's."""
    kept = values[:, ~np.isnan(values).any(axis=0)]
    ordered: Floats = kept[:, np.lexsort(kept)] if len(kept) else kept
    return ordered


def degeneracy(values: Floats, names: Sequence[str]) -> str:
    """Return what leaves these variables without an invertible covariance matrix, or nothing."""
    if (fixed := np.ptp(values, axis=1) == 0).any():
        return f"{names[fixed.argmax()]} is constant"
    sizes, axes = np.linalg.eigh(np.corrcoef(values))
    tied = compress(names, np.abs(axes[:, 0]) > 1e-3)
    return f"{listed(tied)} determine one another" if sizes[0] < 1e-10 else ""


def rows_used(used: int, dataset: Dataset) -> str:
    left = f"; {dataset.rows - used:,} were left out" if used < dataset.rows else ""
    return f"From {counted(used, 'row')}{left}."


def some(rows: int, most: int) -> Ints:
    """Return the numbers of at most `most` rows, drawn with a fixed seed."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def points(across: Floats, up: Floats) -> list[Point]:
    shown = some(len(across), _PLOTTED)
    return list(zip(across[shown].tolist(), up[shown].tolist(), strict=True))


@dataclass(frozen=True)
class Levels:
    """A column as `codes` from 0, with -1 where it is missing. `note` tells of any cutting."""

    codes: Ints
    labels: tuple[str, ...]
    note: str = ""
    cut: bool = False


def as_levels(dataset: Dataset, name: str, bins: int, rarest: int = 0) -> Levels:
    """Cut a continuous column into equal `bins`; pool levels with fewer than `rarest` rows."""
    column, note = dataset.frame[name], ""
    if dataset.types[name] == "continuous":
        column = pd.Series(measurements(dataset, [name])[0])
        if column.nunique() > max(bins, 10):
            edges = np.unique(column.quantile(np.arange(1, bins) / bins, interpolation="lower"))
            codes = np.where(column.isna(), -1, np.searchsorted(edges, column))
            names = [f"≤ {edge:.4g}" for edge in edges] + [f"> {edges[-1]:.4g}"]
            return _used(codes, names, f"{name} was cut into {len(names)} ranges.", cut=True)
    found = categories(column)
    codes = found.codes.astype(np.int64)
    names = [f"{v:g}" if isinstance(v, float) else str(v) for v in found.categories]
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    if len(rare := np.flatnonzero((counts > 0) & (counts < rarest))) > 1:
        codes = np.where(np.isin(codes, rare), len(names), codes)
        names, note = [*names, "other"], f"{len(rare)} rare values of {name} were pooled."
    return _used(codes, names, note)


def _used(codes: Ints, labels: Sequence[str], note: str, cut: bool = False) -> Levels:
    used = np.bincount(codes[codes >= 0], minlength=len(labels)) > 0
    renumbered = np.append(np.cumsum(used) - 1, -1)[codes]
    return Levels(renumbered, tuple(compress(labels, used)), note, cut)


def cross_table(first: Levels, second: Levels) -> Floats:
    both = (first.codes >= 0) & (second.codes >= 0)
    shape = len(first.labels), len(second.labels)
    cells = first.codes[both] * shape[1] + second.codes[both]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(float)
