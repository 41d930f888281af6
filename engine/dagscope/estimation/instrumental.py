"""An effect by instruments: linear, with a curved first stage, as a curve, or as Wald ratios."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

import numpy as np
from scipy.special import chdtrc

from dagscope.arrays import Floats
from dagscope.charts import Chart, Mark, axis, points
from dagscope.errors import DataError
from dagscope.estimation.adjustment import Arms
from dagscope.estimation.contrast import Contrast, p_is
from dagscope.estimation.findings import (
    CURVED_FIRST,
    SERIES,
    TWO_STAGE,
    WALD,
    Estimate,
    Plan,
    Recipe,
    Section,
)
from dagscope.estimation.fitting import Figure, estimated, inverted, mean_of, partialled, rank_of
from dagscope.estimation.table import Rows, Table, centred, singly
from dagscope.estimation.terms import saturated
from dagscope.estimation.two_stage import InstrumentedEffect, TwoStages, two_stages
from dagscope.graph.edge import Witness
from dagscope.prose import figure, listed

STRENGTH, AGREEMENT, SHAPE = "Strength", "Do the instruments agree?", "Shape of the effect"
_KNOTS = (0.05, 0.23, 0.41, 0.59, 0.77, 0.95)
_ROWS_FOR_CURVES, _STRONG_FOR_SERIES = 100, 10
_MOST_CURVED = 12  # Splines in more instruments overfit the first stage, and take seconds.
_CLEAR, _DOUBTED = 0.001, 0.01
_LEAST_PUSH = 3  # In standard errors, at every value of the covariates.


def by_instruments(table: Table, contrast: Contrast, plan: Plan) -> Iterator[Estimate]:
    """Yield the estimates that suit the columns, the one to prefer first."""
    if contrast.ratio:
        raise DataError(f"An instrument gives a difference, not the {contrast.measure}.")
    problem = _Problem(table, contrast, plan)
    if wald := problem.averaged_wald():
        yield wald
    knots = problem.knots()
    if curved := knots and problem.first_stage_bends(knots):
        yield problem.linear(knots)
    try:
        yield problem.linear({})
    except DataError:
        if not curved:  # A U-shaped first stage may have no straight part at all.
            raise
    if knots and (series := problem.series(knots)):
        yield series


def spline(values: Floats, knots: tuple[float, ...]) -> Floats:
    """Return the columns that, with a straight line, make up a natural cubic spline."""
    at, width = np.array(knots)[:, None], knots[-1] - knots[0]
    cubes = (np.maximum(values - at, 0) / width) ** 3
    parts = (cubes[:-1] - cubes[-1]) / ((at[-1] - at[:-1]) / width)
    curves: Floats = parts[:-1] - parts[-1]
    return curves


_Knots = dict[str, tuple[float, ...]]


class _Problem:
    def __init__(self, table: Table, contrast: Contrast, plan: Plan) -> None:
        self.contrast, self.plan = contrast, plan
        self.exposures = (contrast.exposure, *plan.held)
        self.rows: Rows = table.rows(
            (contrast.outcome, *self.exposures, *plan.instruments, *plan.given)
        )
        self.y, self.x = self.rows.outcome(contrast), self.rows.exposure(contrast)

    def knots(self) -> _Knots:
        """Return the knots of each instrument that has enough different values for a spline."""
        rows, found = self.rows, {}
        if rows.count < _ROWS_FOR_CURVES or len(self.plan.instruments) > _MOST_CURVED:
            return {}
        for name in self.plan.instruments:
            if not rows.levels(name) and name not in self.exposures:
                places = np.quantile(rows.number(name), _KNOTS, method="inverted_cdf")
                found[name] = tuple(np.unique(places).tolist())
        return {name: knots for name, knots in found.items() if len(knots) > 2}

    def first_stage_bends(self, knots: _Knots) -> bool:
        """A robust score test of the splines beside the straight lines."""
        curves = self._curves(knots)
        design = self.rows.design(
            singly((*self.plan.given, *self.plan.instruments)), *curves, centred(self.x)
        )
        left, _ = partialled(design, len(design) - sum(map(len, curves)) - 1)
        moments = left[:-1] * left[-1]
        inverse, score = inverted(moments @ moments.T), moments.sum(axis=1)
        return bool(chdtrc(max(1, rank_of(inverse)), score @ inverse @ score) < _CLEAR)

    def linear(self, knots: _Knots) -> Estimate:
        held = [centred(self.rows.number(name)) for name in self.plan.held]
        fit = self._fit(np.array([centred(self.x), *held]), knots)
        effect = InstrumentedEffect.of(fit, 0)
        how = f"Two-stage least squares{self._by}, with robust errors"
        how += f" and a spline in {listed(knots)}." if knots else "."
        how += " If the effect varies, this is an average over those whom the instrument moves."
        recipe = Recipe(
            CURVED_FIRST if knots else TWO_STAGE,
            self.rows.variables,
            knots=(*knots.items(),),
            anderson_rubin=effect.anderson_rubin is not None,
        )
        checks = (self._strength(effect), *self._agreement(fit))
        found = self._estimate(recipe, fit.coefficient(0), how, checks)
        return replace(found, interval=effect.interval, wobble=() if effect.weak else found.wobble)

    def series(self, knots: _Knots) -> Estimate | None:
        """Fit a polynomial effect (Newey & Powell 2003), of the highest well-determined degree."""
        contrast = self.contrast
        if self.plan.held or contrast.level is not None:
            return None
        scaled = centred(self.x) / (spread := self.x.std())
        for degree in (3, 2):
            powers = np.arange(1.0, degree + 1)[:, None]
            try:
                fit = self._fit(scaled**powers, knots)
            except DataError:
                continue
            if min(map(fit.strength, range(degree))) >= _STRONG_FOR_SERIES:
                break
        else:
            return None
        slopes = powers * scaled ** (powers - 1) / spread
        through = fit.figure(slopes.mean(axis=1))
        average = mean_of(fit.coefficients @ slopes, through.influence, fit.freedom)
        how = (
            f"A polynomial of degree {degree} in {contrast.exposure}{self._by}, through a spline. "
            "The number is its slope, averaged over all rows."
        )
        recipe = Recipe(SERIES, self.rows.variables, knots=(*knots.items(),), degree=degree)
        found = self._estimate(recipe, average, how, (self._shape(fit, powers),))
        return replace(found, wobble=())  # Where the effect bends, a line estimates something else.

    def averaged_wald(self) -> Estimate | None:
        """Average the Wald ratio over the covariates (Wang & Tchetgen Tchetgen 2018)."""
        rows, plan, contrast = self.rows, self.plan, self.contrast
        names = (*plan.instruments, *self.exposures)
        if not plan.given or [len(rows.levels(name)) for name in names] != [2, 2]:
            return None
        cells = saturated(rows, plan.given, names[0])
        terms = cells or singly(plan.given)
        design, arms = rows.design(terms), [rows.codes(names[0]) == side for side in (0, 1)]
        x = Arms(design, self.x, True, arms, bool(cells))
        y = Arms(design, self.y, contrast.event is not None, arms, bool(cells))
        push = x.predicted[1] - x.predicted[0]
        if not (np.sign(push.mean()) * push > _LEAST_PUSH * np.sqrt(x.variance()) + 1e-6).all():
            return None
        ratios = (y.predicted[1] - y.predicted[0]) / push
        through = y.influence(1, 1 / push) - y.influence(0, 1 / push)
        through -= x.influence(1, ratios / push) - x.influence(0, ratios / push)
        how = (
            f"The effect of {names[0]} on {contrast.outcome} over its effect on "
            f"{contrast.exposure}, at each value of {listed(plan.given)}, averaged over all rows. "
            "It is the average effect unless something hidden alters both the effect and the "
            "response to the instrument."
        )
        recipe = Recipe(WALD, rows.variables, terms, separate=(y.separate, x.separate))
        return self._estimate(recipe, mean_of(ratios, through, y.freedom), how, ())

    @property
    def _by(self) -> str:
        given = f" given {listed(self.plan.given)}" if self.plan.given else ""
        return f" by {listed(self.plan.instruments)}{given}"

    def _curves(self, knots: _Knots) -> list[Floats]:
        return [spline(self.rows.number(name), places) for name, places in knots.items()]

    def _fit(self, x: Floats, knots: _Knots) -> TwoStages:
        given, instruments = self.plan.given, self.plan.instruments
        curves = self._curves(knots)
        if sum(map(self.rows.width, singly(instruments))) + sum(map(len, curves)) < len(x):
            raise DataError(f"{listed(instruments)} cannot tell {len(x)} effects apart.")
        return two_stages(self.rows, given, instruments, self.exposures, x, self.y, curves)

    def _estimate(
        self, recipe: Recipe, found: Figure, how: str, checks: tuple[Section, ...]
    ) -> Estimate:
        return estimated(self.rows, self.contrast, self.plan, recipe, found, how, checks=checks)

    def _strength(self, effect: InstrumentedEffect) -> Section:
        names, pieces = listed(self.plan.instruments), effect.anderson_rubin
        witness = Witness.of((*self.plan.instruments, *self.exposures))
        numbers = (
            f"first-stage F = {figure(effect.first_stage_f)}, "
            f"effective F = {figure(effect.effective_f)}"
        )
        badge, tone = ("weak", "warning") if effect.weak else ("strong", "good")
        words = [f"The link from {names} to {self.contrast.exposure} is {badge}: {numbers}."]
        if pieces == ():
            words.append("No effect fits all the instruments, so the interval means little.")
        elif pieces:
            words.append("The interval allows for doubt about this link (Anderson and Rubin).")
            if len(pieces) > 1:
                gap = self.contrast.span((pieces[0][1], pieces[1][0]))
                words.append(f"It rules out only {gap}.")
            elif pieces == ((-inf, inf),):
                words.append("It rules out nothing.")
        return Section(STRENGTH, badge, tone, " ".join(words), None, witness)

    def _agreement(self, fit: TwoStages) -> Iterator[Section]:
        if (p_value := fit.overidentification) is None:
            return
        names, witness = listed(self.plan.instruments), Witness.of(self.plan.instruments)
        test = f"over-identification test, {p_is(p_value)}"
        if p_value >= _DOUBTED:
            sentence = f"All the variation in {names} tells of one effect ({test})."
            yield Section(AGREEMENT, "yes", "good", sentence, None, witness)
        else:
            sentence = (
                f"The variation in {names} tells of different effects ({test}). Either an "
                "instrument is not valid, or the effect is not one straight line for all."
            )
            yield Section(AGREEMENT, "no", "bad", sentence, None, witness)

    def _shape(self, fit: TwoStages, powers: Floats) -> Section:
        contrast, covariance, bends = self.contrast, fit.covariance(), fit.coefficients[1:]
        p_value = float(chdtrc(len(bends), bends @ inverted(covariance[1:, 1:]) @ bends))
        low, high = np.quantile(self.x, (0.025, 0.975))
        xs, mean = np.linspace(low, high, 41), self.x.mean()
        basis = ((xs - mean) / self.x.std()) ** powers
        curve = fit.coefficients @ basis
        margin = 1.96 * np.sqrt((basis * (covariance @ basis)).sum(axis=0))
        band = points([*xs, *xs[::-1]], [*(curve - margin), *(curve + margin)[::-1]])
        chart = Chart(
            axis(contrast.exposure, xs),
            axis(f"Change in {contrast.target}", (y for _, y in band)),
            (Mark("area", band, "muted"), Mark("line", points(xs, curve))),
            f"Against {contrast.exposure} at its mean, with 95% limits at each point.",
        )
        if p_value < _DOUBTED:
            sentence = f"The effect bends ({p_is(p_value)}), so no one slope describes it."
            return Section(SHAPE, "curved", "warning", sentence, chart)
        return Section(
            SHAPE, "straight", "", f"The data show no clear bend ({p_is(p_value)}).", chart
        )
