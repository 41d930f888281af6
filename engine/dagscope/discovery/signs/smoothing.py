"""Regression on one variable, by the cubic spline that predicts left-out rows best."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.interpolate import BSpline
from scipy.optimize import minimize
from scipy.sparse import csr_array

from dagscope.arrays import Floats
from dagscope.discovery.signs.inputs import some

_PIECES = (1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40, 56)
_ROWS_TO_CHOOSE = 5000
_ROWS_A_PIECE = 12
_PIECES_OF_A_SCALE = 6


Smooth = Callable[[Floats], Floats]


def smooth(x: Floats, y: Floats) -> Smooth:
    """Return the regression of `y` on `x`, in linear time.

    Wild residuals count for less. That moves the curve by a constant at most, if the noise is
    independent of `x`.
    """
    rows = some(len(x), _ROWS_TO_CHOOSE)
    few_x, few_y, weights = x[rows], y[rows], np.ones(len(rows))
    shapes = list(_shapes(x))
    bases = [BSpline.design_matrix(few_x, *shape).toarray() for shape in shapes]
    for _ in range(2):
        errors = [_left_out_errors(basis, few_y, weights) for basis in bases]
        scale = min(_scale(error) for error in errors)
        losses = [np.log1p(np.square(error / scale)).mean() for error in errors]
        sizes = np.array([basis.shape[1] for basis in bases])
        best = int(np.argmin(np.log(losses) + sizes / len(rows)))
        weights = 1 / (1 + np.square(errors[best] / scale))
    if len(x) > 2 * len(rows) and best:  # More rows show finer bends.
        best = min(best + 2, len(shapes) - 1)
    return _fit(x, y, *shapes[best])


def evening(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return `y` on the scale where it is nearest to a curve in `x` plus even noise, with the
    slope of that scale at each row. The scale is a rising spline, by maximum likelihood."""
    (along, _), (knots, _) = ([*_shapes(each)][:_PIECES_OF_A_SCALE][-1] for each in (x, y))
    rising = BSpline(knots, np.tri(len(knots) - 4)[:, 1:], 3)
    rows = some(len(x), _ROWS_TO_CHOOSE)
    terms, slopes = rising(y[rows]), rising(y[rows], nu=1)
    curves = BSpline.design_matrix(x[rows], along, 3).toarray()
    left = terms - curves @ np.linalg.lstsq(curves, terms)[0]
    spread = left.T @ left / len(rows)

    def loss(steps: Floats) -> tuple[float, Floats]:
        steep = slopes @ steps
        gradient = spread @ steps - (1 / steep) @ slopes / len(rows)
        return steps @ spread @ steps / 2 - np.log(steep).mean(), gradient

    start = np.ones(len(spread))
    steps = minimize(loss, start, jac=True, bounds=[(1e-3, None)] * len(start)).x
    scale = BSpline(knots, np.r_[0, steps.cumsum()], 3)
    values = scale(y)
    return (values - values.mean()) / values.std(), scale(y, nu=1) / values.std()


def _fit(x: Floats, y: Floats, knots: Floats, degree: int) -> Smooth:
    basis, weights = BSpline.design_matrix(x, knots, degree), np.ones(len(x))
    dense = basis.toarray() if basis.shape[0] <= _ROWS_TO_CHOOSE else None
    for _ in range(5):
        if dense is None:
            gram = csr_array(basis.T @ basis.multiply(weights[:, None])).toarray()
        else:
            gram = (dense.T * weights) @ dense
        coefficients = _inverse(gram) @ np.asarray(basis.T @ (weights * y))
        residuals = y - basis @ coefficients
        weights = 1 / (1 + np.square(residuals / _scale(residuals)))
    return BSpline(knots, coefficients, degree)


def _knots(values: Floats, shares: Floats, pieces: int) -> Floats:
    """Return cubic knots near the quantiles, with some more in the tails."""
    position = 0.75 * shares + 0.25 * (values - values[0]) / np.ptp(values)
    inner = np.interp(np.linspace(position[0], 1, pieces + 1)[1:-1], position, values)
    return np.concatenate([values[[0] * 4], inner, values[[-1] * 4]])


def _shapes(x: Floats) -> Iterator[tuple[Floats, int]]:
    values, counts = np.unique(x, return_counts=True)
    shares = np.cumsum(counts) / len(x)
    yield values[[0, 0, -1, -1]], 1
    for pieces in _PIECES:
        if pieces * _ROWS_A_PIECE <= len(x) and pieces + 3 <= len(values):
            yield _knots(values, shares, pieces), 3


def _scale(residuals: Floats) -> float:
    return 4.5 * float(np.median(np.abs(residuals))) + 1e-12


def _inverse(gram: Floats) -> Floats:
    """A trace of stiffness carries the curve across stretches that have no rows."""
    steps = np.diff(np.eye(len(gram)), axis=0)
    return np.asarray(np.linalg.inv(gram + 1e-8 * steps.T @ steps))


def _left_out_errors(basis: Floats, y: Floats, weights: Floats) -> Floats:
    weighted = basis * weights[:, None]
    solved = weighted @ _inverse(basis.T @ weighted)
    leverage = np.einsum("ij,ij->i", solved, basis)
    errors: Floats = (y - basis @ (y @ solved)) / np.maximum(1 - leverage, 1e-6)
    return errors
