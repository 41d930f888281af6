"""Tables of counts whose axes are groups of variables, and the words for their cells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import TypeVar, cast

import numpy as np
import pandas as pd

from dagscope.arrays import Flags, Floats, Ints
from dagscope.constraints.maths import COMMA, Maths, names, number, sign, words
from dagscope.constraints.sample import Sample
from dagscope.data.encoding import FEW_LEVELS
from dagscope.errors import LimitError

_MOST_CELLS, _FEW_CELLS, _ROWS_PER_VALUE = 1 << 16, 64, 5
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_OPEN, _CLOSE = Maths("{", r"\{", "<mo>{</mo>"), Maths("}", r"\}", "<mo>}</mo>")
_OR = words("or")
_LEFT, _RIGHT = Maths("(", "(", "<mo>(</mo>"), Maths(")", ")", "<mo>)</mo>")


@dataclass(frozen=True)
class Column:
    """The place in `labels` of each row's value, or -1 where it is missing."""

    name: str
    codes: Ints
    labels: list[Maths]

    @property
    def levels(self) -> int:
        return len(self.labels)

    def within(self, codes: Sequence[int]) -> Maths:
        values = COMMA.join(self.labels[code] for code in codes)
        rest = sign("=") + values if len(codes) == 1 else sign("∈") + _OPEN + values + _CLOSE
        return names(self.name) + rest


class Bands(Column):
    """Its `labels` are the cuts between the bands."""

    @property
    def levels(self) -> int:
        return len(self.labels) + 1

    def within(self, codes: Sequence[int]) -> Maths:
        firsts = (code for code in codes if code - 1 not in codes)
        lasts = (code for code in codes if code + 1 not in codes)
        return _OR.join(map(self._between, firsts, lasts))

    def _between(self, first: int, last: int) -> Maths:
        low = self.labels[first - 1] + sign("<") if first else Maths()
        high = sign("≤") + self.labels[last] if last < len(self.labels) else Maths()
        return low + names(self.name) + high


@dataclass(frozen=True)
class Axis:
    """The combinations of some columns' values that occur, by their place among all that could."""

    columns: list[Column]
    places: Ints

    def equals(self, value: int) -> list[Maths]:
        """Return "A = a" for each column."""
        sizes = [each.levels for each in self.columns]
        codes = np.unravel_index(self.places[value], sizes) if sizes else ()
        return [each.within([int(code)]) for each, code in zip(self.columns, codes, strict=True)]

    def within(self, flags: Flags) -> list[Maths]:
        if len(self.columns) == 1:
            return [self.columns[0].within(self.places[flags].tolist())]
        cases = (COMMA.join(self.equals(value)) for value in np.flatnonzero(flags).tolist())
        return [_OR.join(_LEFT + case + _RIGHT for case in cases)]


def remembered(work: Callable[[_Key, Sample], _Value], key: _Key, sample: Sample) -> _Value:
    """Do `work` once for a sample, since each repair that is tried asks much the same again."""
    if (work, key) not in sample.known:
        sample.known[work, key] = work(key, sample)
    return cast(_Value, sample.known[work, key])


def tabulate(
    sample: Sample, groups: Sequence[Sequence[str]], bands: Mapping[str, int]
) -> tuple[Floats, list[Axis]]:
    """Count the complete rows. A continuous column is cut into so many `bands` of equal size.

    Raises `LimitError` if there are no such rows, or far fewer than cells.
    """
    columns = [
        [
            categories(sample, name) or remembered(_banded, (name, bands[name]), sample)
            for name in group
        ]
        for group in groups
    ]
    complete = np.all([each.codes >= 0 for group in columns for each in group], axis=0)
    rows = int(complete.sum())
    cells, axes = np.zeros(rows, np.int64), []
    for group in columns:
        if not rows or prod(each.levels for each in group) >> 62:
            raise LimitError("The table is too large.")
        joint = np.zeros(rows, np.int64)
        for each in group:
            joint = joint * each.levels + each.codes[complete]
        codes, places = pd.factorize(joint, sort=True)
        cells = cells * len(places) + codes
        axes.append(Axis(group, places))
        shape = [len(axis.places) for axis in axes]
        if prod(shape) > min(max(rows, _FEW_CELLS), _MOST_CELLS):
            raise LimitError("The table is too large.")
    return np.bincount(cells, minlength=prod(shape)).reshape(shape).astype(float), axes


def splits(levels: int) -> Floats:
    """Return ways to part so many values in two, as rows of 0 and 1, each with the last value 0.

    Past five values, they are only those of one against the rest and of low against high.
    """
    if levels <= 5:
        return np.array([(*part, 0.0) for part in product((0, 1), repeat=levels - 1) if any(part)])
    return np.concatenate([np.tri(levels)[:-1], np.eye(levels)[1:-1]])


def categories(sample: Sample, name: str) -> Column | None:
    """Return the column if it has few values, even where they were read as numbers."""
    return remembered(_categories, name, sample)


def _categories(name: str, sample: Sample) -> Column | None:
    codes, values = pd.factorize(sample.encoded.values[sample.place[name]], sort=True)
    if sample.discrete([name]):
        return Column(name, codes, [names(label) for label in sample.labels(name)])
    few = len(values) <= min(FEW_LEVELS, len(codes) / _ROWS_PER_VALUE)
    return Column(name, codes, [number(value) for value in values]) if few else None


def _banded(wanted: tuple[str, int], sample: Sample) -> Column:
    name, bands = wanted
    values = sample.encoded.values[sample.place[name]]
    missing = np.isnan(values)
    present = values[~missing]
    cuts = np.quantile(present, np.arange(1, bands) / bands, method="lower")
    cuts = np.unique(np.minimum(cuts, present[present < present.max()].max()))
    ranks = sample.labels(name) if sample.levels(name) else None  # Ordinal values are their places.
    labels = [names(ranks[int(cut)]) if ranks else number(float(f"{cut:.4g}")) for cut in cuts]
    return Bands(name, np.where(missing, -1, np.searchsorted(cuts, values)), labels)
