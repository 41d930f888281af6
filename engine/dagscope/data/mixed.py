"""Likelihood-ratio tests for tables that mix numbers and categories."""

import numpy as np
from scipy.special import chdtrc

from dagscope.arrays import Floats, Ints
from dagscope.data.counts import CountTester
from dagscope.data.encoding import Encoded, standardise
from dagscope.data.linear import Moments, indicators
from dagscope.data.tester import Outcomes, Tester
from dagscope.data.threads import spread

_ROWS_FOR_CURVES = 200
_ROWS_PER_COEFFICIENT = 3
_MOST_COEFFICIENTS = 300
_RIDGE = 1e-4  # Keeps the coefficients finite where a category is predicted perfectly.


class MixedTester(Tester):
    """Each question gets the regression that suits its two variables.

    If either is a number, that is linear regression, with categories as indicators (Andrews, Ramsey
    & Cooper 2019). Two categories get G² if only categories are given, and else multinomial
    logistic regression (Tsagris et al. 2018), or linear regression past `_MOST_COEFFICIENTS`.
    A given number enters with two curved terms beside it.
    """

    def __init__(self, data: Encoded) -> None:
        super().__init__(data.names, budget=2**9, depth=data.rows - 4)
        self._data, self._counts = data, CountTester(data)
        self._categorical = np.array([kind == "categorical" for kind in data.types])
        blocks = [
            indicators(data, column) if flag else _curves(data, column)
            for column, flag in enumerate(self._categorical)
        ]
        given = np.array([len(block) for block in blocks])
        features = standardise(np.concatenate(blocks))
        self._blocks = np.split(features, np.cumsum(given)[:-1])
        self._moments = Moments(data, features, np.where(self._categorical, given, 1), given)
        self._has_gaps = [bool(column.any()) for column in data.missing]
        self._ratios: dict[bytes, float] = {}
        self._bases: dict[tuple[int, ...], tuple[float, Floats]] = {}

    def outcomes(self, questions: Ints) -> Outcomes:
        return self._outcomes(questions, _MOST_COEFFICIENTS)

    def rough_outcomes(self, questions: Ints) -> Outcomes:
        """With linear regression in place of logistic, which is hundreds of times quicker."""
        return self._outcomes(questions, 0)

    def _outcomes(self, questions: Ints, most_coefficients: int) -> Outcomes:
        found = self._moments.associations(questions)
        freedom, log_lambda = found.rank_x * found.rank_y, np.minimum(found.log_lambda, 0)
        spare = found.rows - found.rank_given - (found.rank_x + found.rank_y + 1) / 2  # Bartlett's.
        statistic = np.maximum(spare, 0) * np.abs(log_lambda)
        fewer = np.maximum(np.minimum(found.rank_x, found.rank_y), 1)
        effect = np.sqrt(np.abs(np.expm1(log_lambda / fewer)))
        reliable = (freedom > 0) & (found.rows > found.rank_given + found.rank_x + found.rank_y + 1)
        categorical = self._categorical[questions] | (questions < 0)
        logistic = categorical[:, 0] & categorical[:, 1] & reliable
        if len(tabular := np.flatnonzero(categorical.all(axis=1))):
            counted = self._counts.outcomes(questions[tabular])
            kept, done = counted.reliable, tabular[counted.reliable]
            statistic[done], freedom[done] = counted.statistic[kept], counted.freedom[kept]
            effect[done], reliable[done], logistic[done] = counted.effect[kept], True, False
        coefficients = found.rank_given * fewer + freedom
        # Linear regression is no way out: on strong categories it raises false alarms.
        hopeless = logistic & (found.rows < _ROWS_PER_COEFFICIENT * coefficients)
        reliable[hopeless], freedom[hopeless] = False, 0
        refit = np.flatnonzero(logistic & ~hopeless & (coefficients <= most_coefficients))

        def work(part: slice) -> None:
            for number in refit[part]:
                ratio = self._logistic_ratio(questions[number])
                statistic[number] = ratio * spare[number] / found.rows[number]

        spread(work, len(refit), 2e-7 * len(refit) * self._data.rows)
        p_value = chdtrc(np.maximum(freedom, 1e-9), statistic)
        p_value[freedom == 0] = 1
        return Outcomes(statistic, p_value, freedom, found.rows, effect, reliable)

    def _logistic_ratio(self, question: Ints) -> float:
        """Return twice the gain in log-likelihood when one category helps to predict the other."""
        data, given = self._data, np.sort(question[2:][question[2:] >= 0])
        predicted, predictor = sorted(
            question[:2], key=lambda column: (data.levels[column], column)
        )
        columns = np.array([predicted, predictor, *given])
        if (key := columns.tobytes()) not in self._ratios:
            rows = slice(None) if data.complete else ~data.missing[columns].any(axis=0)
            blocks = [np.ones((1, data.rows)), *(self._blocks[v] for v in (*given, predictor))]
            design, outcome = np.vstack(blocks)[:, rows], indicators(data, predicted)[:, rows]
            without = len(design) - len(blocks[-1])
            weights = np.zeros((len(outcome), len(design)))
            base = predicted, *given, predictor if self._has_gaps[predictor] else -1
            if base not in self._bases:  # It serves each predictor that leaves the rows the same.
                start = weights[:, :without].copy()
                self._bases[base] = _fit(design[:without], outcome, start), start
            before, weights[:, :without] = self._bases[base]
            self._ratios[key] = max(2 * (_fit(design, outcome, weights) - before), 0)
        return self._ratios[key]


def _fit(design: Floats, outcome: Floats, weights: Floats) -> float:
    """Fit a multinomial logistic regression by Newton's method, from `weights` and in place.

    Return its log-likelihood.
    """
    observed, size = outcome @ design.T, len(design)

    def evaluate(trial: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.minimum(trial @ design, 500))
        total = 1 + odds.sum(axis=0)
        penalised = (trial * (observed - _RIDGE / 2 * trial)).sum()
        return float(penalised - np.log(total).sum()), odds / total

    likelihood, chances = evaluate(weights)
    for _ in range(30):
        scaled = chances[:, None] * design
        flat = scaled.reshape(weights.size, -1)
        curvature = _RIDGE * np.eye(weights.size) - flat @ flat.T
        for level, block in enumerate(scaled @ design.T):
            curvature[level * size : (level + 1) * size, level * size : (level + 1) * size] += block
        slope = (observed - scaled.sum(axis=2) - _RIDGE * weights).ravel()
        step = np.linalg.solve(curvature, slope)
        if (gain := float(step @ slope) / 2) < 0.02:  # So near the top, the parabola is exact.
            weights += step.reshape(weights.shape)
            return likelihood + gain
        for share in 0.5 ** np.arange(20):
            trial = weights + share * step.reshape(weights.shape)
            reached, new_chances = evaluate(trial)
            if likelihood < reached <= 0:
                weights[:], likelihood, chances = trial, reached, new_chances
                break
        else:
            break
    return likelihood


def _curves(data: Encoded, column: int) -> Floats:
    value = np.where(data.missing[column], np.nan, data.standardised[column])
    if data.rows < _ROWS_FOR_CURVES:
        return value[None]
    return np.array([value, np.tanh(value), np.exp(-value * value / 2)])
