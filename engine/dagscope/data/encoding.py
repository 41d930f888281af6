"""A screened table as the arrays that kernels read."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dagscope.arrays import Flags, Floats, Ints
from dagscope.data.dataset import Dataset

FEW_LEVELS = 20
"""Numbers or ranks with more distinct values than this are too fine for a table of counts."""


@dataclass(frozen=True, eq=False)
class Encoded:
    """`encode` sorts the columns by name, so that no search can depend on their order.

    `values[column]` holds a column's rows, with NaN for a missing cell. An ordinal or categorical
    column holds the codes 0 to `levels[column] - 1`; a continuous one has 0 levels. Where only a
    covariance `matrix` was given, `values` has no rows.
    """

    names: tuple[str, ...]
    types: tuple[str, ...]
    levels: Ints
    values: Floats
    rows: int
    matrix: Floats | None = None

    @cached_property
    def missing(self) -> Flags:
        return np.isnan(self.values)

    @cached_property
    def complete(self) -> bool:
        return not self.missing.any()

    @cached_property
    def standardised(self) -> Floats:
        """The values with mean 0 and variance 1 in each column, and 0 in each missing cell."""
        return standardise(self.values) if self.matrix is None else self.values

    @cached_property
    def correlation(self) -> Floats:
        """Pearson's correlations. Missing cells count as the mean, which shrinks them."""
        moments = self.matrix
        if moments is None:
            moments = self.standardised @ self.standardised.T
        scale = np.sqrt(np.maximum(np.diagonal(moments), np.finfo(float).tiny))
        correlation: Floats = moments / scale / scale[:, None]
        return correlation

    @cached_property
    def ranked(self) -> "Encoded":
        """The table with the normal scores of the ranks in continuous and ordinal columns."""
        from scipy.special import ndtri

        ordered = np.array([kind != "categorical" for kind in self.types])
        ranks = pd.DataFrame(self.values[ordered].T).rank()
        values = self.values.copy()
        values[ordered] = ndtri((ranks / (ranks.count() + 1)).to_numpy().T)
        types = tuple("continuous" if flag else "categorical" for flag in ordered)
        return replace(self, types=types, levels=np.where(ordered, 0, self.levels), values=values)

    def by_strength(self) -> "Encoded":
        """Return the columns in an order that their names cannot change: most related first."""
        order = np.argsort(-np.square(self.correlation).sum(axis=1).round(9), kind="stable")
        return self.select(order)

    def select(self, columns: Ints) -> "Encoded":
        names, types = (tuple(each[n] for n in columns) for each in (self.names, self.types))
        matrix = None if self.matrix is None else self.matrix[np.ix_(columns, columns)]
        return Encoded(names, types, self.levels[columns], self.values[columns], self.rows, matrix)

    def complete_rows(self) -> "Encoded":
        if self.complete:
            return self
        values = np.ascontiguousarray(self.values[:, ~self.missing.any(axis=0)])
        return replace(self, values=values, rows=values.shape[1])

    def resampled(self, random: np.random.Generator) -> "Encoded":
        """Return a bootstrap sample: rows drawn with replacement, or a Wishart draw."""
        if self.matrix is None:
            return replace(self, values=self.values.take(random.choice(self.rows, self.rows), 1))
        size, freedom = len(self.names), self.rows - 1
        noise = np.tril(random.standard_normal((size, min(size, freedom))), -1)  # Bartlett's form.
        np.fill_diagonal(noise, np.sqrt(random.chisquare(freedom - np.arange(noise.shape[1]))))
        variances, axes = np.linalg.eigh(self.correlation)
        root = axes * np.sqrt(np.maximum(variances, 0)) @ noise
        return replace(self, matrix=root @ root.T / freedom)


def standardise(values: Floats) -> Floats:
    """Give each row of `values` mean 0 and variance 1, and put 0 for NaN."""
    counts: int | Ints = values.shape[1]
    totals = values.sum(axis=1, keepdims=True)
    if np.isnan(totals).any():
        present = ~np.isnan(values)
        counts = np.maximum(present.sum(axis=1, keepdims=True), 1)
        centred = np.where(present, values - np.nansum(values, axis=1, keepdims=True) / counts, 0)
    else:
        centred = values - totals / counts
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred)[:, None] / counts)
    centred *= 1 / np.where(spread > 0, spread, 1)
    return centred


def encode(dataset: Dataset, test: str = "auto") -> Encoded:
    """Return the columns of `dataset` that are not ignored.

    A `test` for numbers reads numeric codes as numbers, and one for categories reads a number
    with few values as a category.
    """
    kinds = {name: kind for name, kind in sorted(dataset.types.items()) if kind != "ignored"}
    names, levels = list(kinds), np.zeros(len(kinds), np.int64)
    if dataset.covariance is not None:
        matrix = np.ascontiguousarray(dataset.covariance.loc[names, names], float)
        no_rows = np.empty((len(names), 0))
        return Encoded((*names,), (*kinds.values(),), levels, no_rows, dataset.rows, matrix)
    frame = dataset.frame
    dtypes = dict(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True))
    for name in names:
        if test in ("fisher-z", "rank") and dtypes[name].kind in "iuf":
            kinds[name] = "continuous"
        elif test in ("g2", "chi2") and kinds[name] == "continuous":
            kinds[name] = "ordinal" if frame[name].nunique() <= FEW_LEVELS else "continuous"
    if set(kinds.values()) == {"continuous"} and set(dtypes.values()) == {np.dtype(float)}:
        place = {name: number for number, name in enumerate(dtypes)}
        values = np.ascontiguousarray(frame.to_numpy().T[[place[name] for name in names]])
    else:
        values = np.empty((len(names), len(frame)))
        for column, (name, kind) in enumerate(kinds.items()):
            if kind == "continuous":
                values[column] = frame[name].to_numpy(float, na_value=np.nan)
            else:
                codes, labels = pd.factorize(frame[name], sort=True)
                values[column], levels[column] = np.where(codes < 0, np.nan, codes), len(labels)
    return Encoded((*names,), (*kinds.values(),), levels, values, len(frame))
