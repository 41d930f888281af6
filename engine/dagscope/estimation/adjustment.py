"""An effect by adjustment: regression, and doubly robust weighting.

Both average over the covariates of all rows, so a risk ratio or an odds ratio compares the whole
sample under one exposure with the whole sample under another.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from dagscope.arrays import Flags, Floats
from dagscope.errors import DataError
from dagscope.estimation import overlap
from dagscope.estimation.contrast import ODDS_RATIO, Contrast, label
from dagscope.estimation.findings import (
    DOUBLY_ROBUST,
    LEAST_CHANCE,
    REGRESSION,
    WITHIN_STRATA,
    Estimate,
    Plan,
    Recipe,
    Section,
    Term,
)
from dagscope.estimation.fitting import (
    Figure,
    Fit,
    compared,
    estimated,
    inverted,
    mean_of,
    products,
    rank_of,
    squares,
)
from dagscope.estimation.table import Rows, Table, centred
from dagscope.estimation.terms import chosen_terms, described, doubly_chosen_terms, saturated
from dagscope.prose import counted, listed

_ROWS_PER_COEFFICIENT, _EVENTS_PER_COEFFICIENT, _FEW_EVENTS = 4, 3, 5


def by_adjustment(table: Table, contrast: Contrast, plan: Plan) -> Iterator[Estimate]:
    """Yield the estimates, the one to prefer first."""
    rows = table.rows((contrast.outcome, contrast.exposure, *plan.held, *plan.given))
    if contrast.level is None:
        yield _per_unit(rows, contrast, plan)
        return
    groups = _TwoGroups(rows, contrast, plan)
    methods = [groups.regression]
    if groups.covariates and not groups.cells:  # With a mean for every cell, the two are equal.
        methods.insert(groups.overlap.tone != "good", groups.doubly_robust)
    yield from (method() for method in methods)


def by_odds_ratio(table: Table, contrast: Contrast, plan: Plan) -> Iterator[Estimate]:
    """Yield the odds ratio within levels of the covariates, which case-control data still give."""
    if contrast.measure != ODDS_RATIO:
        then = "Ask for that measure." if contrast.event is not None else "It needs two outcomes."
        raise DataError(f"Selection on the outcome leaves only the odds ratio. {then}")
    rows = table.rows((contrast.outcome, contrast.exposure, *plan.given))
    y, (x, among) = rows.outcome(contrast), rows.compared(contrast)
    x = centred(x)
    terms = chosen_terms(rows, plan.given, y, True, x)
    fit = Fit(rows.design(terms, x), y, True, among)
    _require_variation(fit, contrast, plan.given)
    how = f"Logistic regression{_adjusted(plan.given, terms)}."
    recipe = Recipe(WITHIN_STRATA, rows.variables, terms)
    yield estimated(rows, contrast, plan, recipe, fit.last(), how)


class Arms:
    """What `y` would be in every row, were it in the first of two groups or in the second.

    Each group gets its own model if it has the rows for one. Otherwise they share their slopes.
    """

    def __init__(
        self, design: Floats, y: Floats, logistic: bool, arms: Sequence[Flags], cells: bool = False
    ) -> None:
        self.separate = cells or _can_stand_alone(design, y, logistic, arms)
        if self.separate:
            self.fits = [Fit(design, y, logistic, arm) for arm in arms]
            self._designs = [design, design]
        else:
            marked = np.vstack([design, arms[1]])
            self.fits = [Fit(marked, y, logistic, arms[0] | arms[1])] * 2
            self._designs = [np.vstack([design, np.full(len(y), side)]) for side in (0, 1)]
        self.freedom = min(fit.freedom for fit in self.fits)
        self.predicted = [fit.predict(d) for fit, d in zip(self.fits, self._designs, strict=True)]

    def influence(self, arm: int, weights: Floats | float = 1) -> Floats:
        """Return each row's influence, through the fit, on the mean of weighted predictions."""
        fit, design = self.fits[arm], self._designs[arm]
        pull = weights * fit.steepness(self.predicted[arm])
        return fit.influence(design @ pull / len(pull))

    def variance(self) -> Floats:
        """Return the variance, by the model, of each row's difference of predicted chances."""
        pulls = [
            design * fit.steepness(predicted)
            for design, fit, predicted in zip(self._designs, self.fits, self.predicted, strict=True)
        ]
        pulls = pulls if self.separate else [pulls[1] - pulls[0]]
        parts = (pull * (fit.inverse @ pull) for pull, fit in zip(pulls, self.fits, strict=False))
        total: Floats = np.sum([part.sum(axis=0) for part in parts], axis=0)
        return total


def _can_stand_alone(design: Floats, y: Floats, logistic: bool, arms: Sequence[Flags]) -> bool:
    if len(design) == 1:
        return True
    rank = rank_of(inverted(products(design)))
    for arm in arms:
        size, events = arm.sum(), y[arm].sum()
        if size < _ROWS_PER_COEFFICIENT * rank:
            return False
        if logistic and min(events, size - events) < _EVENTS_PER_COEFFICIENT * rank:
            return False
        own = design.compress(arm, axis=1)
        if rank_of(inverted(products(own))) < rank:
            return False
    return True


class _TwoGroups:
    def __init__(self, rows: Rows, contrast: Contrast, plan: Plan) -> None:
        self._rows, self._contrast, self._plan = rows, contrast, plan
        self.covariates = names = (*plan.held, *plan.given)
        self._y, self._arms = rows.outcome(contrast), rows.arms(contrast)
        self._binary = contrast.event is not None
        cells = saturated(rows, names, contrast.exposure) if names else None
        self.cells = cells is not None
        exposed = self._arms[1].astype(float)
        self._terms = cells or chosen_terms(
            rows, names, self._y, self._binary, *rows.block((contrast.exposure,))
        )
        self._exposure_terms = cells or chosen_terms(rows, names, exposed, True)
        self._model = Arms(rows.design(self._terms), self._y, self._binary, self._arms, self.cells)
        if not self._model.separate:
            _require_variation(self._model.fits[0], contrast, names)

    @cached_property
    def _propensities(self) -> tuple[Floats, list[Fit], list[Floats]]:
        """The design, and for each group a model of being in it and the chances that it gives."""
        design, (first, second) = self._rows.design(self._exposure_terms), self._arms
        fit = Fit(design, second.astype(float), True)
        chance = fit.predict(design)
        if (first | second).all():
            return design, [fit, fit], [1 - chance, chance]
        other = Fit(design, first.astype(float), True)
        return design, [other, fit], [other.predict(design), chance]

    @cached_property
    def overlap(self) -> Section:
        return overlap.of_groups(self._contrast, self.covariates, self._arms, self._propensities[2])

    def regression(self) -> Estimate:
        model = self._model
        means = [mean_of(model.predicted[a], model.influence(a), model.freedom) for a in (0, 1)]
        if not self.covariates:
            how = "The plain comparison of the two groups."
        elif self.cells:
            how = f"The groups are compared within each level of {listed(self.covariates)}, and "
            how += "the levels weighted by their share of all rows."
        else:
            how = f"{self._model_words.capitalize()}{_adjusted(self.covariates, self._terms)}; "
            how += "its predictions are averaged over all rows."
        return self._estimate(REGRESSION, means, how)

    def doubly_robust(self) -> Estimate:
        """Augmented weighting (Robins, Rotnitzky & Zhao 1994). The error counts both fits."""
        model, (design, fits, chances), means = self._model, self._propensities, []
        for a, arm in enumerate(self._arms):
            weights = arm / np.maximum(chances[a], LEAST_CHANCE)
            corrections = weights * (self._y - model.predicted[a])
            pull = -corrections * (1 - chances[a]) * (chances[a] > LEAST_CHANCE)
            side = 1 if fits[0] is not fits[1] or a else -1
            through = model.influence(a, 1 - weights)
            through += fits[a].influence(side * design @ pull / len(pull))
            corrected = mean_of(model.predicted[a] + corrections, through, model.freedom)
            inflation = np.sqrt(1 + model.fits[a].rank / model.fits[a].freedom)
            means.append(Figure(corrected.value, corrected.influence * inflation, model.freedom))
        how = (
            f"{self._model_words.capitalize()}{_adjusted(self.covariates, self._terms)}, corrected "
            f"by weights from a model of {self._contrast.exposure}"
            f"{described(self._exposure_terms)}. It is right if either model is."
        )
        return self._estimate(DOUBLY_ROBUST, means, how)

    @property
    def _model_words(self) -> str:
        kind = "logistic" if self._binary else "linear"
        return f"{kind} regression" + " in each group" * self._model.separate

    def _estimate(self, method: str, means: list[Figure], how: str) -> Estimate:
        rows, contrast = self._rows, self._contrast
        separate = (self._model.separate,)
        recipe = Recipe(method, rows.variables, self._terms, self._exposure_terms, separate)
        checks = (self.overlap,) if self.covariates else ()
        return estimated(
            rows, contrast, self._plan, recipe, compared(means, contrast), how,
            tuple(self._cautions()), checks, (means[0].value, means[1].value),
        )  # fmt: skip

    def _cautions(self) -> Iterator[str]:
        contrast = self._contrast
        if not self._model.separate:
            yield "A group has too few rows for its own model, so the effect is taken to be alike."
        for arm, level in zip(self._arms, (contrast.reference, contrast.level), strict=True):
            events = int(self._y[arm].sum()) if self._binary else _FEW_EVENTS
            if (rarer := min(events, int(arm.sum()) - events * self._binary)) < _FEW_EVENTS:
                which = f" with the rarer {contrast.outcome}" * self._binary
                yield (
                    f"{contrast.exposure} = {label(level)} has {counted(rarer, 'row')}{which}, so "
                    "the interval is rough."
                )


def _per_unit(rows: Rows, contrast: Contrast, plan: Plan) -> Estimate:
    names, binary = (*plan.held, *plan.given), contrast.event is not None
    x, y = centred(rows.exposure(contrast)), rows.outcome(contrast)
    y = y if binary else centred(y)
    terms = doubly_chosen_terms(rows, names, x, y, binary)
    fit = Fit(design := rows.design(terms, x), y, binary)
    _require_variation(fit, contrast, names)
    how = f"Linear regression{_adjusted(names, terms)}, with robust errors."
    if binary:
        how = f"Logistic regression{_adjusted(names, terms)}; its slope is averaged over all rows."
    checks: tuple[Section, ...] = ()
    if names:
        inverse = inverted(products(design)) if binary else fit.inverse
        free = 1 / (inverse[-1, -1] * squares(x[None])[0])
        checks = (overlap.of_quantity(contrast, names, free),)
    figure = _average_slope(fit, design, contrast) if binary else fit.last()
    recipe = Recipe(REGRESSION, rows.variables, terms)
    return estimated(rows, contrast, plan, recipe, figure, how, checks=checks)


def _average_slope(fit: Fit, design: Floats, contrast: Contrast) -> Figure:
    """Return how fast the risk, its logarithm or its log odds moves if all rows move alike."""
    chances, slope, count = fit.predict(design), fit.coefficients[-1], design.shape[1]
    steep = fit.steepness(chances)
    gradient = slope * design @ (steep * (1 - 2 * chances)) / count
    gradient[-1] += steep.mean()
    rise = mean_of(slope * steep, fit.influence(gradient), fit.freedom)
    if not contrast.ratio:
        return rise
    risk = mean_of(chances, fit.influence(design @ steep / count), fit.freedom)
    odds = contrast.measure == ODDS_RATIO
    base, growth = risk.value * (1 - odds * risk.value), 1 - 2 * odds * risk.value
    influence = (rise.influence - rise.value * growth / base * risk.influence) / base
    return Figure(rise.value / base, influence, fit.freedom)


def _require_variation(fit: Fit, contrast: Contrast, covariates: Sequence[str]) -> None:
    if not fit.kept[-1]:
        raise DataError(
            f"{contrast.exposure} follows exactly from {listed(covariates)}, so the data cannot "
            "tell its effect from theirs."
        )
    if fit.logistic and np.abs(fit.residuals).max() < 1e-4:
        names = listed((contrast.exposure, *covariates))
        raise DataError(
            f"{contrast.outcome} follows exactly from {names}, so no risk can be fitted."
        )


def _adjusted(covariates: Sequence[str], terms: Sequence[Term]) -> str:
    return f", adjusted for {listed(covariates)}{described(terms)}" if covariates else ""
