"""A test for dependence of any smooth shape, by random features.

After the RCoT of Strobl, Zhang & Visweswaran (2019): regress a few features of x and of y on many
features of the given variables, and ask whether any two residuals are correlated.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import chdtrc, ndtr

from dagscope.arrays import Floats, Ints
from dagscope.data.encoding import Encoded, standardise
from dagscope.data.linear import indicators
from dagscope.data.tester import Outcomes, Tester
from dagscope.data.threads import spread

_WAVES_TESTED = 4
_WAVES_GIVEN = 12
_WAVES_ALONG = 6
_RANDOM_FEATURES = 100
_FEWEST_ROWS = 20
_MOST_PRODUCTS = 400


class NonlinearTester(Tester):
    """Works on ranks, so units and outliers do not matter. The features are seeded."""

    def __init__(self, data: Encoded) -> None:
        super().__init__(data.names, budget=40, depth=int(np.log2(data.rows)) // 2 + 1)
        self._data = data.ranked
        self._own = lru_cache(max(4, 2_000_000 // data.rows))(self._own_features)

    def outcomes(self, questions: Ints) -> Outcomes:
        found = np.zeros((6, len(questions)))
        found[1] = 1
        groups: dict[tuple[tuple[int, ...], tuple[int, ...]], list[int]] = {}
        gappy = np.count_nonzero(self._data.missing, axis=1)
        for number, (x, y, *rest) in enumerate(questions.tolist()):
            given = tuple(sorted(node for node in rest if node >= 0))
            groups.setdefault((given, tuple(v for v in (x, y) if gappy[v])), []).append(number)
        listed = list(groups.items())  # Each group shares one regression.

        def work(part: slice) -> None:
            for (given, also_needed), numbers in listed[part]:
                rows = np.flatnonzero(~self._data.missing[[*given, *also_needed]].any(axis=0))
                found[3, numbers] = len(rows)
                if len(rows) >= _FEWEST_ROWS:
                    found[:, numbers] = self._test_group(questions[numbers, :2], given, rows)

        spread(work, len(listed), 5e-7 * len(listed) * self._data.rows)
        return Outcomes(found[0], found[1], found[2], found[3], found[4], found[5] > 0)

    def _test_group(self, pairs: Ints, given: tuple[int, ...], rows: Ints) -> Floats:
        design = self._design(given, rows)
        unexplained = _regression(design)
        bends = min(_WAVES_ALONG, len(rows) // 50) if len(given) > 1 else 0

        @lru_cache(max(2, 2_000_000 // len(rows)))
        def residuals(column: int) -> Floats:
            features = standardise(self._own(column)[: self._tested(column), rows])
            left = unexplained(features)
            if not bends:
                return left
            # Random waves cover many dimensions thinly. What they miss lies mostly along the
            # column's own prediction, so waves along that are taken out too.
            straight = _regression(standardise(self._lines(given, rows)))(features[:1])
            shares = ndtr(standardise(features[:1] - np.vstack([straight, left[:1]])))
            waves = np.cos(np.pi * np.arange(1, bends + 1)[:, None, None] * shares)
            return _regression(unexplained(waves.reshape(-1, len(rows))))(left)

        spare = len(rows) - len(design) - 2 * bends
        return np.array([_compare(residuals(x), residuals(y), spare) for x, y in pairs.tolist()]).T

    def _tested(self, column: int) -> int | None:
        return None if self._data.levels[column] else _WAVES_TESTED

    def _own_features(self, column: int) -> Floats:
        if self._data.levels[column]:
            return indicators(self._data, column)
        score = self._data.values[column]
        waves = np.cos(np.pi * np.arange(2, _WAVES_GIVEN + 1)[:, None] * ndtr(score))
        return np.vstack([score, waves])

    def _lines(self, given: tuple[int, ...], rows: Ints) -> Floats:
        return np.vstack([self._own(v)[: None if self._data.levels[v] else 1, rows] for v in given])

    def _design(self, given: tuple[int, ...], rows: Ints) -> Floats:
        """Return the constant, each given variable's own features, and waves that mix them."""
        data, allowed = self._data, len(rows) // 8
        each = max(2, allowed // max(2 * len(given) - 1, 1))
        blocks = [np.ones((1, len(rows)))]
        blocks += [self._own(v)[: None if data.levels[v] else each, rows] for v in given]
        count = min(
            max(_RANDOM_FEATURES, min(len(rows) // 100, 60) * len(given)),
            allowed - sum(map(len, blocks)),
        )
        if len(given) > 1 and count > 0:
            inputs = self._lines(given, rows)
            random = np.random.default_rng(0)
            pace = np.linspace(0.4, 1.6, count)[:, None] / np.sqrt(len(given))
            weights = pace * random.standard_normal((count, len(inputs)))
            angles = weights @ inputs + random.uniform(0, 2 * np.pi, (count, 1))
            blocks.append(np.cos(angles.astype(np.float32)))
        return np.vstack(blocks)


def _regression(design: Floats) -> Callable[[Floats], Floats]:
    """Return the function that takes from features what the rows of `design` explain."""
    inverse = np.linalg.inv(design @ design.T + 1e-8 * design.shape[1] * np.eye(len(design)))
    return lambda features: features - features @ design.T @ inverse @ design


def _compare(of_x: Floats, of_y: Floats, spare: int) -> tuple[float, ...]:
    """Return the fields of `Outcomes`. The statistic is a weighted sum of χ² variables, whose
    first three cumulants are matched by one χ² (Hall 1983; Buckley & Eagleson 1988)."""
    rows, cross = of_x.shape[1], of_x @ of_y.T
    own_x, own_y = of_x @ of_x.T, of_y @ of_y.T
    if spare < _FEWEST_ROWS / 2 or min(own_x.trace(), own_y.trace()) < 1e-6 * rows:
        return 0, 1, 0, rows, 0, False
    if cross.size <= _MOST_PRODUCTS:
        products = (of_x[:, None] * of_y).reshape(-1, rows)
        products -= cross.reshape(-1, 1) / rows
        weights = np.linalg.eigvalsh(products @ products.T / rows)
    else:
        weights = np.outer(np.linalg.eigvalsh(own_x / rows), np.linalg.eigvalsh(own_y / rows))
    statistic = spare * float(np.square(cross / rows).sum())
    first, second, third = (float((weights**power).sum()) for power in (1, 2, 3))
    freedom = second**3 / third**2
    matched = freedom + (statistic - first) * np.sqrt(freedom / second)
    effect = np.sqrt(np.square(cross).sum() / np.linalg.norm(own_x) / np.linalg.norm(own_y))
    return statistic, float(chdtrc(freedom, max(matched, 0))), freedom, rows, effect, True
