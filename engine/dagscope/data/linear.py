"""Regressing the given variables out by second moments, and Fisher's z."""

from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from dagscope.arrays import Flags, Floats, Ints
from dagscope.data.encoding import Encoded
from dagscope.data.linear_kernels import associations, weakest_correlations
from dagscope.data.tester import Outcomes, Tester
from dagscope.data.threads import spread


class Associations(NamedTuple):
    correlation: Floats
    log_lambda: Floats
    rank_x: Floats
    rank_y: Floats
    rank_given: Floats  # With the constant.
    rows: Floats


class Moments:
    """The second moments of features, a few for each column, and the rows that each one misses."""

    def __init__(self, data: Encoded, features: Floats, tested: Ints, given: Ints) -> None:
        """`features` are standardised, with `given[column]` of them for each column in turn."""
        self.rows, first = data.rows, 1 + np.cumsum(given) - given
        self.spans, self.widest = np.stack([first, first + tested, first + given], 1), given.max()
        self.matrix = np.zeros((1 + len(features), 1 + len(features)))
        self.matrix[0, 0] = 1
        if data.complete and len(features) == len(data.names) and not data.levels.any():
            self.matrix[1:, 1:] = data.correlation
        else:
            self.matrix[1:, 1:] = features @ features.T / data.rows
        self.gaps = None
        if not data.complete:
            scaled = np.vstack([np.ones(data.rows), features]) / np.sqrt(data.rows)
            starts = np.concatenate([[0], np.cumsum(data.missing.sum(axis=1))])
            self.gaps = np.ascontiguousarray(scaled), starts, data.missing.nonzero()[1].copy()

    def associations(self, questions: Ints) -> Associations:
        found = np.empty((len(questions), 6))
        width = 1 + int(min(self.widest * questions.shape[1], len(self.matrix)))
        gaps = 0 if self.gaps is None else len(self.gaps[2]) / len(self.spans)
        missed = gaps * questions.shape[1] / 8  # Rows are taken out in vector blocks.

        def work(part: slice) -> None:
            scratch = np.empty((2, width, width))
            associations(self.matrix, self.spans, self.gaps, questions[part], scratch, found[part])

        spread(work, len(questions), len(questions) * (1e-7 + 1e-9 * width**2 * (1 + missed)))
        found[:, 5] = self.rows - found[:, 5]
        return Associations(*found.T)


class FisherZ(Tester):
    """Fisher's z of the partial correlation, on the rows that are complete for each question."""

    def __init__(self, data: Encoded, moments: Moments | None = None) -> None:
        """Other `moments` can let a given column enter with more terms than its own value."""
        super().__init__(data.names, budget=2**18 if data.complete else 1_000, depth=data.rows - 4)
        self.data, ones = data, np.ones(len(data.names), np.int64)
        self._moments = moments or Moments(data, data.standardised, ones, ones)

    def outcomes(self, questions: Ints) -> Outcomes:
        found = self._moments.associations(questions)
        spare = found.rows - found.rank_given - 2
        reliable = (found.rank_x * found.rank_y > 0) & (spare > 0)
        correlation = np.where(reliable, found.correlation, 0)
        statistic, p_value = _fisher(correlation, np.maximum(spare, 0))
        return Outcomes(statistic, p_value, np.zeros(len(spare)), found.rows, correlation, reliable)

    def best_sets(self, pairs: Ints, pools: Flags, size: int) -> tuple[Floats, Ints]:
        if not self.data.complete:
            return super().best_sets(pairs, pools, size)
        correlation = self.data.correlation
        least, sets = np.ones(len(pairs)), np.zeros((len(pairs), size), np.int64)
        tests = min(comb(np.count_nonzero(pools) // len(pools) + 1, size), 10**9)
        spread(
            lambda part: weakest_correlations(
                correlation, pairs[part], pools, least[part], sets[part]
            ),
            len(pairs),
            len(pairs) * (1e-9 * len(pools) + 1e-8 * tests),
        )
        p_values = _fisher(np.sqrt(least), self.data.rows - size - 3)[1]
        return np.where(least < 1, p_values, 0.0), sets


def _fisher(correlation: Floats, spare: Floats | int) -> tuple[Floats, Floats]:
    statistic = np.sqrt(spare) * np.arctanh(np.clip(correlation, -1 + 1e-15, 1 - 1e-15))
    return statistic, 2 * ndtr(-np.abs(statistic))


def indicators(data: Encoded, column: int) -> Floats:
    """Return a 0/1 feature for each level but the first, with NaN in missing cells."""
    levels = np.arange(1, max(data.levels[column], 2))[:, None]
    return np.where(data.missing[column], np.nan, data.values[column] == levels)
