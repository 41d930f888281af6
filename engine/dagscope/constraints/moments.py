"""Correlations, and how far they stray from sample to sample."""

from collections.abc import Sequence

import numpy as np

from dagscope.arrays import Floats, Ints
from dagscope.constraints.sample import Sample

_BLOCK = 1 << 21  # Numbers held at once.


class Moments:
    """Of some columns, scaled to variance 1. Each pair uses the rows that have both."""

    def __init__(self, sample: Sample, names: Sequence[str]) -> None:
        encoded, places = sample.encoded, [sample.place[name] for name in names]
        self.index = {name: number for number, name in enumerate(names)}
        self.has_rows = encoded.matrix is None
        self._values = encoded.standardised[places]
        self._present = None if encoded.complete else ~encoded.missing[places]
        self.counts = np.full((len(names), len(names)), float(encoded.rows))
        if self._present is not None:
            self.counts = np.maximum((flags := self._present.astype(float)) @ flags.T, 1)
        self.matrix: Floats = (
            self._values @ self._values.T / self.counts
            if self.has_rows
            else encoded.correlation[np.ix_(places, places)]
        )

    def spread(self, left: Ints, right: Ints) -> Floats:
        """Return the sampling covariance of the entries `matrix[left, right]`.

        It comes from the fourth moments, so it suits any distribution. With only a matrix to go
        by, it is that of Gaussian data.
        """
        matrix, counts = self.matrix, self.counts[left, right]
        if not self.has_rows:
            straight = matrix[np.ix_(left, left)] * matrix[np.ix_(right, right)]
            crossed = matrix[np.ix_(left, right)]
            gaussian: Floats = (straight + crossed * crossed.T) / (counts - 1)
            return gaussian
        total, width = np.zeros((len(left), len(left))), max(_BLOCK // len(left), 1)
        for start in range(0, self._values.shape[1], width):
            rows = slice(start, start + width)
            products = self._values[left, rows] * self._values[right, rows]
            products -= matrix[left, right][:, None]
            if self._present is not None:
                products *= self._present[left, rows] & self._present[right, rows]
            total += products @ products.T
        total /= np.outer(counts, counts)
        return total
