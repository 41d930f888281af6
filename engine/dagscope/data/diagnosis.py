"""Picking the test that fits a table, and noticing plain skew or curvature."""

from collections.abc import Iterator
from math import log

import numpy as np
from numpy.typing import NDArray

from dagscope.arrays import Floats
from dagscope.data.choices import TESTS, Choice, Offer, require_option
from dagscope.data.encoding import FEW_LEVELS, Encoded
from dagscope.errors import DataError, LimitError
from dagscope.prose import listed

MAX_LEVELS = 1_000
_TABULAR = ("g2", "chi2")
_PLAIN_SKEW = 1.5
_PLAIN_CURVE = 0.1  # The share of a variable's variance that a curve explains beyond a line.
_FEWEST_ROWS = 30
_MOST_PAIRS = 50
_GLANCE = 2_000  # Rows.


def choose(data: Encoded, test: str) -> Choice:
    """Return `test`, or the one that fits if it is "auto". Raises `DataError` if it cannot run."""
    require_option(test, TESTS, "test")
    _check(data, test)
    if test != "auto":
        return Choice(test, f"The test is {TESTS[test].title}, as chosen.")
    if data.matrix is not None:
        return _picked("fisher-z", "only a matrix was given")
    kinds = set(data.types)
    long_scales = any(
        kind == "ordinal" and levels > FEW_LEVELS
        for kind, levels in zip(data.types, data.levels, strict=True)
    )
    if "continuous" not in kinds and "categorical" in kinds and not long_scales:
        return _picked("g2", "all columns are categories")
    numbers = _glance(data)
    offers = tuple(_curves(numbers))
    skewed = _skewed(numbers)
    fact = f"{listed(skewed, most=4)} {'is' if len(skewed) == 1 else 'are'} plainly skewed"
    warning = f"{fact}, so a few extreme rows may decide the tests."
    if "categorical" in kinds:
        if skewed and not offers:  # Of the tests that take categories, only this one uses ranks.
            offers = (Offer(warning, "Use the nonlinear test", "nonlinear", skewed),)
        return _picked("mixed", "the columns mix numbers and categories", offers)
    if "ordinal" in kinds:
        return _picked("rank", "some columns are ordered categories", offers)
    if skewed:
        if _ranks_fit_better(numbers, skewed):
            return _picked("rank", fact, tuple(_curves(numbers.ranked)))
        offers = (Offer(warning, "Use ranks", "rank", skewed), *offers)
    return _picked("fisher-z", "all columns are numbers", offers)


def _picked(test: str, reason: str, offers: tuple[Offer, ...] = ()) -> Choice:
    return Choice(test, f"The test is {TESTS[test].title}, because {reason}.", offers)


def _check(data: Encoded, test: str) -> None:
    title = TESTS[test].title
    if data.matrix is not None and test not in ("auto", "fisher-z"):
        raise DataError(f"The {title} test needs the rows of the data; a matrix allows Fisher-z.")
    columns = list(zip(data.names, data.types, data.levels.tolist(), strict=True))
    unordered = {name: levels for name, kind, levels in columns if kind == "categorical"}
    tabulated = {name: levels for name, _, levels in columns} if test in _TABULAR else unordered
    if many := [name for name, levels in tabulated.items() if levels > MAX_LEVELS]:
        raise LimitError(
            f"A test takes up to {MAX_LEVELS:,} categories in a column; there are more in "
            f"{listed(many)}. Group them, or set the column's type to ignored."
        )
    if test in ("fisher-z", "rank") and (odd := [n for n, size in unordered.items() if size > 2]):
        raise DataError(
            f"{title} needs numbers, but there are unordered categories in {listed(odd)}. "
            "The mixed test takes both."
        )
    if test in _TABULAR and (odd := [name for name, _, levels in columns if not levels]):
        raise DataError(
            f"{title} needs categories, but there are continuous values in {listed(odd)}. "
            "Bin them, or use the mixed test."
        )


def _glance(data: Encoded) -> Encoded:
    """Return evenly spaced rows of the continuous columns."""
    kept, stride = np.flatnonzero(data.levels == 0), -(-data.rows // _GLANCE)
    if len(kept) == len(data.names) and stride == 1:
        return data
    values = data.values[kept, ::stride]
    names, types = tuple(data.names[column] for column in kept), ("continuous",) * len(kept)
    return Encoded(names, types, data.levels[kept], values, values.shape[1])


def _skewed(data: Encoded) -> tuple[str, ...]:
    values = data.standardised
    skew = np.abs(np.einsum("ij,ij,ij->i", values, values, values)) / data.rows
    plain = skew > max(_PLAIN_SKEW, 4 * np.sqrt(6 / data.rows))  # Four standard errors.
    return tuple(data.names[column] for column in np.argsort(-skew, kind="stable") if plain[column])


def _ranks_fit_better(data: Encoded, skewed: tuple[str, ...]) -> bool:
    """Skew alone is no reason: Fisher-z is right for straight relations with skewed noise, and
    ranks would bend those. So the scale with the straighter relations wins, with a head start for
    ranks in a table of skewed amounts, such as concentrations, which tend to multiply."""
    columns = [data.names.index(name) for name in skewed[:_MOST_PAIRS]]
    strengths = np.abs(data.ranked.correlation - np.eye(len(data.names)))
    pairs = [(column, int(strengths[column].argmax())) for column in columns]
    raw, ranked = (
        np.array([(_bend(values[a], values[b]), _bend(values[b], values[a])) for a, b in pairs])
        for values in (data.standardised, data.ranked.standardised)
    )
    amounts = 2 * len(skewed) > len(data.names) and np.nanmin(data.values) >= 0
    # With skewed noise only the causal direction is straight; stretched Gaussians are, both ways.
    return bool(ranked.mean() < raw.min(axis=1).mean() * (2 if amounts else 1))


def _bend(x: Floats, y: Floats) -> float:
    """Return what two curved terms in `x` explain of `y` beyond a line: about 2 by chance."""
    basis = np.linalg.qr(np.stack([np.ones(len(x)), x, np.tanh(x), np.exp(-x * x / 2)], 1))[0]
    explained = np.square(y @ basis)
    return float(explained[2:].sum() / max(1 - explained.sum() / len(x), 1e-9))


def _curves(data: Encoded) -> Iterator[Offer]:
    if data.rows < _FEWEST_ROWS or len(data.names) < 2:
        return
    gain = _curved_shares(data.standardised)
    x, y = np.unravel_index(np.argmax(gain), gain.shape)
    if gain[x, y] > max(_PLAIN_CURVE, 2 * log(1_000 * gain.size) / data.rows):
        pair = data.names[x], data.names[y]
        sentence = f"{pair[1]} plainly follows {pair[0]} along a curve, which this test can miss."
        yield Offer(sentence, "Use the nonlinear test", "nonlinear", pair)


def _curved_shares(values: Floats) -> NDArray[np.float32]:
    """Return at [x, y] the share of y that a square and a cube of x explain beyond a line."""
    count, rows = values.shape
    terms = np.empty((count, 3, rows), np.float32)
    line, square, cube = terms.transpose(1, 0, 2)
    line[:] = values
    np.clip(line, -2.5, 2.5, out=cube)
    cube *= np.square(cube, out=square)
    terms -= terms.mean(axis=2, keepdims=True)
    # The ridge silences a term that repeats the earlier ones, as in a column of two values.
    own = np.vecdot(terms[:, :, None], terms[:, None]) + 1e-4 * rows * np.eye(3)
    to_unit = np.linalg.inv(np.linalg.cholesky(own)).astype(np.float32)
    shared = (to_unit[:, 1:] @ terms).reshape(-1, rows) @ line.T * to_unit[:, 0, 0]
    shares: NDArray[np.float32] = np.square(shared, out=shared).reshape(count, 2, count).sum(axis=1)
    return shares
