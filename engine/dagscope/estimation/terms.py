"""Which squares, cubes and products of the covariates a model needs.

A straight line through a curved confounder leaves bias behind. So terms are added one at a time
while a score test clearly asks for them, and well-filled categories get a mean for every cell.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, combinations
from math import prod

import numpy as np
from scipy.special import chdtrc

from dagscope.arrays import Floats, Ints
from dagscope.estimation.findings import Term
from dagscope.estimation.fitting import Fit, inverted, rank_of
from dagscope.estimation.table import Rows, centred, singly
from dagscope.prose import counted, listed

_ALPHA = 0.02  # For all the candidates together.
_MOST_CANDIDATES, _MOST_ADDED = 100, 20  # In columns.
_ROWS_PER_COLUMN = 15
_SCREENED_ROWS = 5_000
_MOST_CELLS, _ROWS_PER_CELL = 128, 5


def saturated(rows: Rows, covariates: Sequence[str], by: str) -> tuple[Term, ...] | None:
    """Return all products of the covariates, if every cell has rows at every level of `by`."""
    names = (*covariates, by)
    sizes = [len(rows.levels(name)) for name in names]
    if not 0 < prod(sizes) <= _MOST_CELLS:
        return None
    cells = np.ravel_multi_index([rows.codes(name).astype(np.intp) for name in names], sizes)
    counts = np.bincount(cells, minlength=prod(sizes)).reshape(-1, sizes[-1])
    if counts[counts.any(axis=1)].min() < _ROWS_PER_CELL:
        return None
    orders = range(1, len(covariates) + 1)
    return tuple(term for order in orders for term in combinations(covariates, order))


def chosen_terms(
    rows: Rows, covariates: Sequence[str], target: Floats, logistic: bool, *beside: Floats
) -> tuple[Term, ...]:
    """Return the covariates and the further terms that help to predict `target`."""
    screen = _Screen(rows, covariates, [*beside, target if logistic else centred(target)])
    return screen.terms(screen.picked(len(beside), logistic))


def doubly_chosen_terms(
    rows: Rows, covariates: Sequence[str], x: Floats, y: Floats, logistic: bool
) -> tuple[Term, ...]:
    """Return those that predict either the outcome or the exposure (Belloni et al. 2014)."""
    screen = _Screen(rows, covariates, [x, y])
    return screen.terms(screen.picked(1, logistic) + screen.picked(0, False))


class _Screen:
    """The covariates, some `columns` and all the candidates, on a sample of the rows."""

    def __init__(self, rows: Rows, covariates: Sequence[str], columns: list[Floats]) -> None:
        self._plain = singly(covariates)
        self._width = 1 + sum(map(rows.width, self._plain))
        spare = rows.count // _ROWS_PER_COLUMN - self._width - len(columns) + 1
        self._room = min(_MOST_ADDED, spare)
        self._offers = list(_candidates(rows, covariates)) if self._room > 0 else []
        if not self._offers:
            return
        extra = tuple(dict.fromkeys(term for offer in self._offers for term in offer))
        sample = rows.sample(some := _screened(rows.count))
        self._design = sample.design(self._plain + extra, *(each[some] for each in columns))
        ends = list(accumulate(map(rows.width, extra), initial=self._width))
        places = {term: range(ends[n], ends[n + 1]) for n, term in enumerate(extra)}
        self._places = [[at for term in offer for at in places[term]] for offer in self._offers]
        self._first_column = ends[-1]

    def terms(self, picked: list[int]) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(chain(self._plain, *(self._offers[n] for n in picked))))

    def picked(self, column: int, logistic: bool) -> list[int]:
        """Return the offers that predict one of the columns, given the columns before it."""
        if not self._offers:
            return []
        target = self._first_column + column
        base = [*range(self._width), *range(self._first_column, target)]
        if not logistic:
            gram = self._gram[: target + 1, : target + 1]
            return _forward(gram, base, self._places, self._design.shape[1], self._room)
        fit = Fit(plain := self._design[base], self._design[target], True)
        weights = np.sqrt(fit.steepness(fit.predict(plain)) + 1e-4)
        design = self._design[: target + 1] * weights
        design[-1] = fit.residuals / weights
        return _forward(design @ design.T, base, self._places, None, self._room)

    @cached_property
    def _gram(self) -> Floats:
        return self._design @ self._design.T


def described(terms: Sequence[Term]) -> str:
    """Name the terms beyond the plain covariates, as a clause; "" if there are none."""
    curved = dict.fromkeys(term[0] for term in terms if len(term) > len(set(term)))
    products = [" × ".join(term) for term in terms if len(set(term)) > 1]
    parts = [f"a curve in {listed(curved)}"] * bool(curved)
    parts += products if len(products) <= 3 else [counted(len(products), "interaction")]
    return f", with {listed(parts)}" if parts else ""


@lru_cache(maxsize=1)
def _screened(count: int) -> Ints:
    size = min(count, max(_SCREENED_ROWS, count // 20))
    starts = np.arange(size + 1) * count // size  # One row at random from each stretch.
    return starts[:-1] + (np.random.default_rng(0).random(size) * np.diff(starts)).astype(np.intp)


def _candidates(rows: Rows, covariates: Sequence[str]) -> Iterator[tuple[Term, ...]]:
    """A cube comes with its square, so that the fit does not depend on where 0 is."""
    quantities = [name for name in covariates if not rows.levels(name)]
    offers: list[tuple[Term, ...]] = [((name, name),) for name in quantities]
    offers += [((name,) * 2, (name,) * 3) for name in quantities]
    offers += [(pair,) for pair in combinations(covariates, 2)]
    used = 0
    for offer in offers:
        if (width := rows.width(offer[-1])) and used + width <= _MOST_CANDIDATES:
            used += width
            yield offer


def _forward(
    gram: Floats, taken: list[int], offers: list[list[int]], rows: int | None, room: int
) -> list[int]:
    """Pick offers by how much of the last column they explain. With no `rows`, it is a score."""
    picked: list[int] = []
    least = 1e-9 * gram.diagonal()
    while True:
        gram = gram - gram[:, taken] @ inverted(gram[np.ix_(taken, taken)]) @ gram[taken]
        spent = gram.diagonal() <= least
        gram[spent], gram[:, spent] = 0, 0
        if not gram[-1, -1]:
            return picked
        gains, freedoms = np.array([_gain(gram, offer, room) for offer in offers], float).T
        gains *= rows / gram[-1, -1] if rows else 1
        p_values = np.asarray(chdtrc(freedoms, gains))
        best = int(np.lexsort([-gains / freedoms, p_values]).flat[0])  # Tiny p-values tie at 0.
        if p_values[best] > _ALPHA / len(offers):
            return picked
        picked.append(best)
        taken, room = offers[best], room - len(offers[best])


def _gain(gram: Floats, offer: list[int], room: int) -> tuple[float, float]:
    """Return the sum of squares that some columns explain, and how many of them count."""
    if len(offer) > room:
        return 0, 1
    if len(offer) == 1:
        own, shared = gram[offer[0], offer[0]], gram[offer[0], -1]
        return shared**2 / own if own else 0, 1
    inverse, shared = inverted(gram[offer][:, offer]), gram[offer, -1]
    return float(shared @ inverse @ shared), max(1, rank_of(inverse))
