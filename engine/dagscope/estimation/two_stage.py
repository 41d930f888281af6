"""Two-stage least squares, its tests, and the interval that survives a weak instrument."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import inf, sqrt

import numpy as np
from scipy.linalg import eigvals
from scipy.special import chdtrc, chdtri

from dagscope.arrays import Floats
from dagscope.data.dataset import Data, as_dataset
from dagscope.data.threads import one_blas_thread
from dagscope.errors import DataError, QueryError
from dagscope.estimation.contrast import Contrast, Interval
from dagscope.estimation.fitting import (
    COLLINEAR,
    Figure,
    inverted,
    partialled,
    require_rows,
    squares,
)
from dagscope.estimation.table import Rows, Table, centred, require_distinct, singly
from dagscope.graph.graph import Names, as_names
from dagscope.prose import counted, listed

WEAK = 23.1
"""Below this effective F, the bias may pass a tenth of its worst (Olea & Pflueger 2013)."""
# The usual interval is too short well above that, and most so in the samples whose F is high by
# luck. So one instrument keeps Anderson and Rubin's until the two all but agree. With several,
# theirs stays wider however strong they are, so it gives way sooner.
_SURE_ALONE, _SURE_TOGETHER = 1_000, 100


class TwoStages:
    """The fit of `y` on the columns `x`, by the instruments `z`, with the covariates taken out."""

    def __init__(
        self, rows: Rows, given: Sequence[str], z: Floats, x: Floats, y: Floats, about: str
    ) -> None:
        design = rows.design(singly(given), z, x, centred(y))
        left, self._covariates = partialled(design, len(design) - len(z) - len(x) - 1)
        self.count, self.x, self.y = rows.count, left[len(z) : -1], left[-1]
        self.z = _orthonormal(left[: len(z)])
        require_rows(self.count, self._covariates + len(self.z))
        self.freedom = self.count - self._covariates - len(x)
        self._first = self.x @ self.z.T
        self._inverse = inverted(self._first @ self._first.T)
        moved = squares(self._first) > COLLINEAR * squares(self.x)
        if not (moved.all() and self._inverse.diagonal().all()):
            beyond = f" given {listed(given)}" if given else ""
            raise DataError(f"In these data {about}{beyond}, so there is no estimate.")
        self.coefficients: Floats = self._inverse @ self._first @ (self.z @ self.y)
        self.residuals = self.y - self.coefficients @ self.x

    def figure(self, gradient: Floats) -> Figure:
        """Return `gradient @ coefficients`, with HC1 errors."""
        weights = sqrt(self.count / self.freedom) * gradient @ self._inverse @ self._first
        influence = weights @ self.z * self.residuals
        return Figure(float(gradient @ self.coefficients), influence, self.freedom)

    def coefficient(self, place: int) -> Figure:
        return self.figure(np.eye(len(self.x))[place])

    def covariance(self) -> Floats:
        influences = np.array([self.coefficient(n).influence for n in range(len(self.x))])
        return influences @ influences.T

    def first_stage_f(self, place: int) -> float:
        """Return the classical F of the instruments, in the regression of one exposure."""
        explained = float(self._first[place] @ self._first[place])
        left = float(self.x[place] @ self.x[place]) - explained
        if left <= COLLINEAR * explained:
            return inf
        return explained / len(self.z) / (left / self._first_freedom)

    def strength(self, place: int) -> float:
        """Return the effective F, which is robust, for what the other exposures leave of this one.

        That part is as in Sanderson & Windmeijer (2016).
        """
        mix = self._inverse[place] / self._inverse[place, place]
        first = mix @ self._first
        noise = (self.z**2).sum(axis=0) @ (mix @ self.x - first @ self.z) ** 2
        noise *= self.count / self._first_freedom * (len(self.z) - len(self.x) + 1) / len(self.z)
        return float(first @ first / noise) if noise > COLLINEAR * (first @ first) else inf

    @cached_property
    def overidentification(self) -> float | None:
        """The p-value of Hansen's J, that all the instruments tell of the same effect."""
        if not (spare := len(self.z) - len(self.x)):
            return None
        moments = self.z * self.residuals
        weight, reduced = inverted(moments @ moments.T), self.z @ self.y
        weighted = self._first @ weight
        gap = reduced - inverted(weighted @ self._first.T) @ weighted @ reduced @ self._first
        return float(chdtrc(spare, max(0, gap @ weight @ gap)))

    def anderson_rubin(self, place: int) -> tuple[Interval, ...]:
        """Return the effects b for which the instruments are unrelated to y - b x, at 95%.

        With one exposure the test is robust. With more, the others' effects are fitted freely and
        the errors are classical (Guggenberger et al. 2012).
        """
        critical = chdtri(len(self.z) - len(self.x) + 1, 0.05)
        unit = sqrt((self.y @ self.y) / (self.x[place] @ self.x[place])) or 1
        pair = np.vstack([self.y, unit * self.x[place], np.delete(self.x, place, axis=0)])
        moments = pair @ self.z.T
        if len(self.x) == 1:
            inflation = self.count / (self.count - self._covariates)
            each = pair[:, None] * self.z
            spread = np.tensordot(each, each, (2, 2)).transpose(0, 2, 1, 3) * inflation
            room = spread - np.einsum("ai,bj->abij", moments, moments) / critical
        else:
            explained = moments @ moments.T
            form = (pair @ pair.T - explained) * critical / self._first_freedom - explained
            if np.linalg.eigvalsh(form[2:, 2:])[-1] >= 0:
                return ((-inf, inf),)
            best = form[:2, :2] - form[:2, 2:] @ np.linalg.solve(form[2:, 2:], form[2:, :2])
            room = best[:, :, None, None]
        pieces = _where_positive(room[0, 0], -room[0, 1] - room[1, 0], room[1, 1])
        return tuple((low * unit, high * unit) for low, high in pieces)

    @property
    def _first_freedom(self) -> int:
        return self.count - self._covariates - len(self.z)


def _orthonormal(columns: Floats) -> Floats:
    inverse = inverted(columns @ columns.T)
    kept = inverse.diagonal() > 0
    basis: Floats = np.linalg.cholesky(inverse[np.ix_(kept, kept)]).T @ columns[kept]
    return basis


def _where_positive(a: Floats, b: Floats, c: Floats) -> list[Interval]:
    """Return where the matrix a + t b + t² c is positive: between roots of its determinant."""
    size = np.abs(a).max() or 1
    a, b, c, one, none = a / size, b / size, c / size, np.eye(len(a)), np.zeros_like(a)
    roots = eigvals(np.block([[none, one], [-a, -b]]), np.block([[one, none], [none, c]]))
    roots = roots[np.isfinite(roots)]
    real = np.unique(roots[np.abs(roots.imag) <= 1e-9 * np.abs(roots)].real).tolist()
    far = 1 + 2 * max(map(abs, real), default=0)
    pieces: list[Interval] = []
    for low, high in pairwise([-inf, *real, inf]):
        t = (max(low, -far) + min(high, far)) / 2
        if np.linalg.eigvalsh(a + t * b + t * t * c)[0] >= 0:
            start = pieces.pop()[0] if pieces and pieces[-1][1] == low else low
            pieces.append((start, high))
    return pieces


@dataclass(frozen=True)
class InstrumentedEffect:
    """The effect of one exposure. `effective_f` is robust, and allows for the other exposures.

    `anderson_rubin` is None if the instruments are so strong that the usual interval holds.
    Otherwise the `interval` spans that set, which may be unbounded or in two pieces; if it is
    empty, the instruments contradict each other.
    """

    estimate: float
    std_error: float
    interval: Interval
    first_stage_f: float
    effective_f: float
    weak: bool
    anderson_rubin: tuple[Interval, ...] | None

    @staticmethod
    def of(fit: TwoStages, place: int) -> "InstrumentedEffect":
        figure, strength = fit.coefficient(place), fit.strength(place)
        alone = len(fit.z) == 1
        sure = strength >= (_SURE_ALONE if alone else _SURE_TOGETHER)
        pieces = None if sure else fit.anderson_rubin(place)
        # Instruments that all but contradict each other leave a set that is misleadingly small.
        spanned = pieces if alone and pieces else (*(pieces or ()), figure.interval)
        interval = min(low for low, _ in spanned), max(high for _, high in spanned)
        classical = fit.first_stage_f(place)
        return InstrumentedEffect(
            figure.value, figure.std_error, interval, classical, strength, strength < WEAK, pieces
        )


@dataclass(frozen=True)
class TwoStageResult(InstrumentedEffect):
    """The first exposure's effect, with those of all in `effects`.

    `overidentification_p` is None unless there are more instruments than exposures.
    """

    effects: Mapping[str, InstrumentedEffect]
    overidentification_p: float | None
    rows: int
    sentence: str


def two_stage_least_squares(
    data: Data, x: Names, y: str, instruments: Names, given: Names = ()
) -> TwoStageResult:
    """Estimate the linear effect of each of `x` on `y`, with both stages adjusted for `given`.

    Categories among the instruments and covariates become 0/1 columns. Rows that lack one of the
    named variables are left out. The graph is not consulted: `estimate_effect` does that.
    """
    xs, zs, ws = as_names(x), as_names(instruments), as_names(given)
    if not (xs and zs):
        raise QueryError("Two-stage least squares needs an exposure and an instrument.")
    parts = [*dict.fromkeys(xs + zs), y, *ws] if len(xs) > 1 else [*xs, *zs, y, *ws]
    require_distinct(parts)
    with one_blas_thread():
        rows = Table(as_dataset(data)).rows(parts)
        columns = np.array([centred(rows.number(name)) for name in xs])
        fit = two_stages(rows, ws, zs, xs, columns, rows.number(y))
        effects = {name: InstrumentedEffect.of(fit, place) for place, name in enumerate(xs)}
        first, p_value = effects[xs[0]], fit.overidentification
    sentence = Contrast(xs[0], y).sentence(first.estimate, first.interval)
    return TwoStageResult(
        **vars(first), effects=effects, overidentification_p=p_value, rows=rows.count,
        sentence=sentence,
    )  # fmt: skip


def two_stages(
    rows: Rows,
    given: Sequence[str],
    instruments: Sequence[str],
    exposures: Sequence[str],
    x: Floats,
    y: Floats,
    curves: Sequence[Floats] = (),
) -> TwoStages:
    """Fit by the instruments' own columns and the further `curves` made of them."""
    z = rows.design(singly(instruments), *curves)[1:]
    if len(z) < len(x):
        raise QueryError(
            f"{listed(exposures)} need {counted(len(x), 'instrument')}, and there "
            f"{'is' if len(z) == 1 else 'are'} only {len(z)}."
        )
    apart = " in ways that tell them apart" * (len(x) > 1)
    about = f"nothing in {listed(instruments)} moves {listed(exposures)}{apart}"
    return TwoStages(rows, given, z, x, y, about)
