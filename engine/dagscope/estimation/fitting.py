"""Linear and logistic regression, with each row's influence on whatever is computed from them.

An error is, to first order, the sum of the rows' influences. Their sum of squares is thus a
variance that needs no model to be right, and that carries through any smooth function.
"""

from dataclasses import dataclass
from math import exp, inf, log, sqrt

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.special import expit, stdtrit

from dagscope.arrays import Flags, Floats
from dagscope.errors import DataError
from dagscope.estimation.contrast import DIFFERENCE, ODDS_RATIO, Contrast, Interval
from dagscope.estimation.findings import Estimate, Plan, Recipe, Section
from dagscope.estimation.table import GROUPS, Rows
from dagscope.prose import counted

WOBBLES = 100
COLLINEAR = 1e-11  # The share of a column's square that the others must leave unexplained.
_NEWTON_STEPS, _CONVERGED = 60, 1e-11
_FEW, _LONG = 8, 10_000


@dataclass(frozen=True)
class Figure:
    value: float
    influence: Floats
    freedom: float = inf

    @property
    def std_error(self) -> float:
        return sqrt(self.influence @ self.influence)

    @property
    def interval(self) -> Interval:
        margin = float(stdtrit(self.freedom, 0.975)) * self.std_error
        return self.value - margin, self.value + margin

    def __sub__(self, other: "Figure") -> "Figure":
        freedom = min(self.freedom, other.freedom)
        return Figure(self.value - other.value, self.influence - other.influence, freedom)


def products(columns: Floats) -> Floats:
    """Return `columns @ columns.T`. For a few long ones, BLAS is quicker with one at a time."""
    if len(columns) > _FEW or columns.shape[1] < _LONG:
        return columns @ columns.T
    gram = np.empty((len(columns), len(columns)))
    for place, column in enumerate(columns):
        gram[place, place:] = gram[place:, place] = columns[place:] @ column
    return gram


def inverted(gram: Floats) -> Floats:
    """Invert a matrix of products. A column that earlier ones explain is dropped, and gets 0s."""
    kept = gram.diagonal() > 0
    while kept.any():
        scale = kept / np.sqrt(np.where(kept, gram.diagonal(), 1))
        unit = gram * (both := scale[:, None] * scale)
        unit.flat[:: len(unit) + 1] = 1
        lower, failed_at = dpotrf(unit, lower=True)
        unexplained = lower.diagonal()[: failed_at - 1 if failed_at else None] ** 2
        if (slight := unexplained <= COLLINEAR).any() or failed_at:
            kept[slight.argmax() if slight.any() else failed_at - 1] = False
        else:
            root = dtrtri(lower, lower=True)[0]
            return np.asarray(root.T @ root * both)
    return np.zeros_like(gram)


def rank_of(inverse: Floats) -> int:
    return int(np.count_nonzero(inverse.diagonal()))


def partialled(design: Floats, width: int) -> tuple[Floats, int]:
    """Return the later columns less what the first `width` explain, and the rank of those."""
    base, rest = design[:width], design[width:]
    inverse = inverted(products(base))
    left = rest - rest @ base.T @ inverse @ base
    left[squares(left) <= COLLINEAR * squares(rest)] = 0
    return left, rank_of(inverse)


def squares(columns: Floats) -> Floats:
    total: Floats = np.einsum("ij,ij->i", columns, columns)
    return total


def require_rows(rows: int, coefficients: int) -> None:
    if rows <= coefficients + 1:
        raise DataError(
            f"{counted(rows, 'row')} cannot fit {counted(coefficients, 'coefficient')}."
        )


class Fit:
    """A regression of `y` on the `design`, over the rows `among` or over all."""

    def __init__(
        self, design: Floats, y: Floats, logistic: bool = False, among: Flags | None = None
    ) -> None:
        self.logistic, self._among = logistic, among
        if among is not None:
            design, y = design.compress(among, axis=1), y[among]
        self._design = design
        self.inverse = inverted(products(design))
        self.rank, self.kept = rank_of(self.inverse), self.inverse.diagonal() > 0
        require_rows(len(y), self.rank)
        self.freedom = len(y) - self.rank
        self.coefficients: Floats = self.inverse @ (design @ y)
        if logistic:
            self._newton(y)
        self.residuals = y - self.predict(design)

    def predict(self, design: Floats) -> Floats:
        linear: Floats = self.coefficients @ design
        return expit(linear) if self.logistic else linear

    def steepness(self, predicted: Floats) -> Floats:
        """Return how fast predictions move with the linear predictor."""
        return predicted * (1 - predicted) if self.logistic else np.ones_like(predicted)

    def influence(self, gradient: Floats) -> Floats:
        """Return each row's influence on `gradient @ coefficients`, scaled as for HC1 errors."""
        inflation = sqrt(1 + self.rank / self.freedom)
        own: Floats = (inflation * gradient @ self.inverse) @ self._design
        own *= self.residuals
        if self._among is None:
            return own
        spread = np.zeros(len(self._among))
        spread[self._among] = own
        return spread

    def last(self) -> Figure:
        """Return the coefficient of the last column."""
        gradient = np.eye(len(self.coefficients))[-1]
        return Figure(float(self.coefficients[-1]), self.influence(gradient), self.freedom)

    def _newton(self, y: Floats) -> None:
        """Where a group has no events a coefficient runs off, but the predictions converge."""
        design = self._design
        self.coefficients = step = np.zeros(len(design))
        best = -inf
        for _ in range(_NEWTON_STEPS):
            predicted = self.predict(design)
            errors = y - predicted
            likelihood = np.log(np.maximum(1 - np.abs(errors), 1e-300)).sum()
            if likelihood < best - 1e-6:
                step = step / 2
                self.coefficients = self.coefficients - step
                continue
            best, weighted = likelihood, design * np.sqrt(self.steepness(predicted))
            self.inverse = inverted(products(weighted)) * np.outer(self.kept, self.kept)
            step = self.inverse @ (score := design @ errors)
            self.coefficients = self.coefficients + step
            if step @ score < _CONVERGED:
                break


def mean_of(values: Floats, through_fits: Floats, freedom: float) -> Figure:
    """Return the mean of fitted `values`, which errs by the choice of rows and by the fits."""
    mean = float(values.mean())
    return Figure(mean, (values - mean) / len(values) + through_fits, freedom)


def compared(means: list[Figure], contrast: Contrast) -> Figure:
    """Return the second mean against the first: their difference, or the log of a ratio."""
    if contrast.measure == DIFFERENCE:
        return means[1] - means[0]
    logs = []
    for mean in means:
        rest = 1 - mean.value if contrast.measure == ODDS_RATIO else 1
        require_chance(min(mean.value, rest), contrast)
        influence = mean.influence / (mean.value * rest)
        logs.append(Figure(log(mean.value / rest), influence, mean.freedom))
    return logs[1] - logs[0]


def require_chance(chance: float, contrast: Contrast) -> None:
    if chance < 1e-8:
        raise DataError(
            f"In one group {contrast.outcome} never varies, so the {contrast.measure} has no "
            "value. Ask for the difference."
        )


def estimated(
    rows: Rows,
    contrast: Contrast,
    plan: Plan,
    recipe: Recipe,
    figure: Figure,
    how: str,
    cautions: tuple[str, ...] = (),
    checks: tuple[Section, ...] = (),
    means: tuple[float, ...] = (),
) -> Estimate:
    """Turn a figure on the scale of `compared` into an estimate."""
    wobble = np.bincount(rows.groups, figure.influence, GROUPS).reshape(-1, WOBBLES).sum(axis=0)
    value, low, high = (shown(each, contrast) for each in (figure.value, *figure.interval))
    return Estimate(
        contrast, plan, recipe, value, (low, high), figure.std_error, rows.count, how,
        (*cautions, *general_cautions(rows, plan)), checks, means, tuple(wobble.tolist()),
    )  # fmt: skip


def shown(value: float, contrast: Contrast) -> float:
    if not contrast.ratio:
        return float(value)
    return exp(value) if value < 700 else inf


def general_cautions(rows: Rows, plan: Plan) -> tuple[str, ...]:
    total, cautions = rows.table.dataset.rows, [plan.caveat] * bool(plan.caveat)
    if lost := total - rows.count:
        cautions.append(
            f"It leaves out {lost:,} of {total:,} rows for their empty cells, which can bias it if "
            "they differ from the rest."
        )
    return tuple(cautions)
