"""An effect by putting the data into its formula, with a bootstrap interval.

Categories go in as their frequencies. Quantities go in as the normal distribution with their
covariances, which is right where the relations are linear. The bootstrap gives random weights to
groups of rows (Rubin 1981), so no cell that has rows is ever empty, and all draws run at once.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from dagscope.arrays import Floats, Ints
from dagscope.errors import DataError, LimitError
from dagscope.estimation.adjustment import Arms
from dagscope.estimation.contrast import DIFFERENCE, ODDS_RATIO, Contrast, label
from dagscope.estimation.findings import FREQUENCIES, LINEAR, TWO_MODELS, Estimate, Plan, Recipe
from dagscope.estimation.fitting import (
    WOBBLES,
    Figure,
    compared,
    estimated,
    general_cautions,
    inverted,
    require_chance,
    require_rows,
    shown,
)
from dagscope.estimation.table import GROUPS, Rows, Table, centred
from dagscope.estimation.terms import chosen_terms, described
from dagscope.progress import Progress
from dagscope.prose import listed
from dagscope.queries.formula.evaluation import Distribution
from dagscope.queries.formula.tree import Formula, Probability, Product, Ratio, Sum

DRAWS = 2_000
MOST_CELLS = 20_000
_NUDGE = 1e-5
_AT_ONCE = 4_000_000  # Numbers in one batch of draws.
_Statistic = Callable[[Floats], Floats]


def by_formula(
    table: Table, contrast: Contrast, plan: Plan, progress: Progress
) -> Iterator[Estimate]:
    formula, y = plan.formula, contrast.outcome
    assert formula is not None
    others = sorted(formula.variables - {contrast.exposure, y})
    rows = table.rows((y, contrast.exposure, *others))
    discrete = all(rows.levels(name) for name in (contrast.exposure, *others))
    gap = None
    if discrete and y not in _conditions(formula):
        try:
            yield _by_frequencies(rows, contrast, plan, formula, progress)
            return
        except (DataError, LimitError) as error:
            gap = error
    try:
        if plan.mediators and not plan.held and len(rows.levels(contrast.exposure)) == 2:
            found = _front_door(rows, contrast, plan)
        else:
            found = _by_covariances(rows, contrast, plan, formula, progress)
    except DataError as error:
        raise gap or error from None
    cautions = [f"{gap} So a regression stands in for the frequencies."] * bool(gap)
    yield replace(found, cautions=(*cautions, *found.cautions))


def _by_frequencies(
    rows: Rows, contrast: Contrast, plan: Plan, formula: Formula, progress: Progress
) -> Estimate:
    """The formula is linear in the outcome's distribution, so its mean can pose as a chance."""
    y, names = rows.outcome(contrast), [each.name for each in rows.variables[1:]]
    rows.arms(contrast)
    low, span = y.min(), np.ptp(y)
    cell, first = _cells(rows, names)
    joint = pd.DataFrame(
        {
            name: [label(rows.levels(name)[int(code)]) for code in rows.codes(name)[first]] * 2
            for name in names
        }
    )
    joint[contrast.outcome] = np.repeat([False, True], len(first))
    shares, groups = (y - low) / span, np.tile(rows.groups, 2)
    cells = np.concatenate([cell, cell + len(first)])
    totals = coo_array(
        (np.concatenate([1 - shares, shares]), (cells, groups)), (len(joint), GROUPS)
    )
    weight = "".join(joint.columns) + "p"  # Longer than any name.
    joint[weight] = totals.sum(axis=1)
    filled = totals.tocsr()[np.flatnonzero(joint[weight] > 0)]
    distribution = Distribution(joint, weight)

    def means(weights: Floats) -> Floats:
        drawn = distribution.reweighted(filled @ weights.T)
        levels = (contrast.reference, contrast.level)
        asked = ({contrast.exposure: label(each), contrast.outcome: True} for each in levels)
        chances = [drawn.evaluate(formula, each) + np.zeros(len(weights)) for each in asked]
        found: Floats = low + span * np.array(chances)
        return found

    def statistic(weights: Floats) -> Floats:
        found = means(weights)
        if contrast.measure != DIFFERENCE:
            rest = 1 - found if contrast.measure == ODDS_RATIO else 1
            require_chance(float(np.minimum(found, rest).min()), contrast)
            found = np.log(found / rest)
        return np.asarray(found[1] - found[0])

    how = f"The formula with the frequencies of {listed(names)} in the data."
    point = tuple(means(np.ones((1, GROUPS)))[:, 0].tolist())
    recipe = Recipe(FREQUENCIES, rows.variables)
    return _resampled(rows, contrast, plan, recipe, how, statistic, len(joint), progress, point)


def _cells(rows: Rows, names: list[str]) -> tuple[Ints, Ints]:
    """Return each row's combination of levels, and a row that has each combination."""
    cell = np.zeros(rows.count, np.intp)
    for name in names:
        cell = pd.factorize(cell * len(rows.levels(name)) + rows.codes(name).astype(np.intp))[0]
    if (count := cell.max() + 1) > MOST_CELLS:
        raise LimitError(
            f"{listed(names)} take {count:,} combinations of values, and the formula can be "
            f"estimated for {MOST_CELLS:,}."
        )
    first = np.empty(count, np.intp)
    first[cell] = np.arange(rows.count)
    return cell, first


def _by_covariances(
    rows: Rows, contrast: Contrast, plan: Plan, formula: Formula, progress: Progress
) -> Estimate:
    if contrast.ratio:
        raise DataError(f"With quantities the formula gives a difference, no {contrast.measure}.")
    names = [each.name for each in rows.variables]
    blocks = [rows.block((name,)) for name in names[2:]]
    columns = rows.design(
        (), *map(centred, (rows.outcome(contrast), rows.exposure(contrast))), *blocks
    )
    ends = np.cumsum([0, 1, 1, *map(len, blocks)])
    places = {name: list(range(ends[n], ends[n + 1])) for n, name in enumerate(names)}
    require_rows(rows.count, len(columns))
    if not (kept := inverted(columns @ columns.T).diagonal()[1:] > 0).all():
        spare = next(name for name in names if not kept[places[name]].all())
        raise DataError(f"{spare} follows exactly from the formula's other variables.")
    spread = columns[1:].std(axis=1)
    columns[1:] /= spread[:, None]
    size, groups = len(columns), rows.groups
    moments = np.empty((GROUPS, size, size))
    for a, b in zip(*np.triu_indices(size), strict=True):
        moments[:, a, b] = moments[:, b, a] = np.bincount(groups, columns[a] * columns[b], GROUPS)

    def statistic(weights: Floats) -> Floats:
        sums = np.tensordot(weights, moments, 1)
        sums /= sums[:, :1, :1]
        covariances = sums[:, 1:, 1:] - sums[:, 1:, :1] * sums[:, :1, 1:]
        form = _exponent(formula, covariances, places)
        return np.asarray(-form[:, 0, 1] / form[:, 0, 0] * spread[0] / spread[1])

    how = f"The formula with a linear regression for each of its terms, in {listed(names)}."
    recipe = Recipe(LINEAR, rows.variables)
    cost = size * size * min(formula.size, 100)
    return _resampled(rows, contrast, plan, recipe, how, statistic, cost, progress)


def _exponent(formula: Formula, covariances: Floats, places: dict[str, list[int]]) -> Floats:
    """Return K such that the formula is exp(-v'Kv / 2), up to a factor, for normal variables v."""

    def precision(names: tuple[str, ...]) -> Floats:
        at = np.array([place for name in names for place in places[name]], np.intp)
        form = np.zeros_like(covariances)
        form[:, at[:, None], at] = np.linalg.inv(covariances[:, at[:, None], at])
        return form

    @cache
    def of(part: Formula) -> Floats:
        match part:
            case Probability(heads, given):
                return precision(heads + given) - precision(given)
            case Product(factors):
                return sum(map(of, factors), np.zeros_like(covariances))
            case Ratio(above, below):
                return of(above) - of(below)
        assert isinstance(part, Sum)
        form = of(part.body)
        at = [place for name in part.over if name in part.body.free for place in places[name]]
        inner = form[:, at]
        return form - inner.transpose(0, 2, 1) @ np.linalg.solve(inner[:, :, at], inner)

    return of(formula)


def _front_door(rows: Rows, contrast: Contrast, plan: Plan) -> Estimate:
    """With two groups, each one's own mediators stand for their distribution, whatever it is."""
    y, arms, binary = rows.outcome(contrast), rows.arms(contrast), contrast.event is not None
    terms = chosen_terms(rows, plan.mediators, y, binary, arms[1].astype(float))
    model, share = Arms(rows.design(terms), y, binary, arms), arms[1].mean()
    if not (model.separate or model.fits[0].kept[-1]):
        raise DataError(f"{contrast.exposure} follows exactly from {listed(plan.mediators)}.")
    gain = model.predicted[1] - model.predicted[0]
    mixed, means = model.predicted[0] + share * gain, []
    for arm in arms:
        weights, mean = arm / arm.mean(), float(mixed[arm].mean())
        influence = (weights * (mixed - mean) + gain[arm].mean() * (arms[1] - share)) / rows.count
        influence += model.influence(0, (1 - share) * weights) + model.influence(1, share * weights)
        means.append(Figure(mean, influence, model.freedom))
    how = (
        f"The front-door formula with each group's own {listed(plan.mediators)}, and a "
        f"{'logistic' if binary else 'linear'} regression of {contrast.outcome}{described(terms)}."
    )
    recipe = Recipe(TWO_MODELS, rows.variables, terms, separate=(model.separate,))
    found, point = compared(means, contrast), (means[0].value, means[1].value)
    return estimated(rows, contrast, plan, recipe, found, how, means=point)


def _resampled(
    rows: Rows,
    contrast: Contrast,
    plan: Plan,
    recipe: Recipe,
    how: str,
    statistic: _Statistic,
    cost: int,
    progress: Progress,
    means: tuple[float, ...] = (),
) -> Estimate:
    """`statistic` takes a row of weights for each draw, and needs `cost` numbers for each."""
    weights, values = _weights(), []
    batch = max(50, _AT_ONCE // cost)
    for start in range(0, len(weights), batch):
        progress("Resampling", start / len(weights))
        values.append(statistic(weights[start : start + batch]))
    (point,), nudged, draws = np.split(np.concatenate(values), [1, 1 + WOBBLES])
    low, high = (shown(end, contrast) for end in np.quantile(draws, (0.025, 0.975)))
    return Estimate(
        contrast, plan, recipe, shown(point, contrast), (low, high), float(draws.std()), rows.count,
        f"{how} The interval is from {DRAWS:,} bootstrap draws.", general_cautions(rows, plan),
        means=means, wobble=tuple(((nudged - point) / _NUDGE).tolist()),
    )  # fmt: skip


@cache
def _weights() -> Floats:
    """The data as they are, then with each group of the wobble nudged, then the draws."""
    nudges = _NUDGE * (np.arange(GROUPS) % WOBBLES == np.arange(WOBBLES)[:, None])
    draws = np.random.default_rng(0).standard_exponential((DRAWS, GROUPS))
    return np.asfortranarray(np.vstack([np.ones(GROUPS), 1 + nudges, draws]))  # Spares a copy.


@lru_cache(maxsize=4096)
def _conditions(formula: Formula) -> frozenset[str]:
    own = formula.given if isinstance(formula, Probability) else ()
    return frozenset(own).union(*map(_conditions, formula.branches))
