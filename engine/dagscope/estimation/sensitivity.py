"""How strong a hidden confounder would have to be to overturn an adjusted estimate.

Strength is the share of leftover variance that it explains, of the exposure and of the outcome
(Cinelli & Hazlett 2020). The bias is exact for the linear regression, whatever the confounder does.
"""

from collections.abc import Iterator
from math import sqrt

import numpy as np
from scipy.special import stdtrit

from dagscope.arrays import Floats
from dagscope.charts import Chart, Mark, axis, points
from dagscope.errors import DataError
from dagscope.estimation.contrast import DIFFERENCE, Contrast
from dagscope.estimation.findings import Estimate, Sensitivity, Term
from dagscope.estimation.fitting import Fit, inverted
from dagscope.estimation.table import Rows, Table, centred
from dagscope.graph.edge import Witness
from dagscope.prose import percent

SENSITIVITY = "Sensitivity"
_CONTOURS = (0.5, 0.0, -1.0)  # What is left of the estimate.


def robustness(t: float, freedom: int, alpha: float = 1) -> float:
    """Return the least equal strength that makes a coefficient insignificant; with alpha 1, 0."""
    f = abs(t) / sqrt(freedom)
    critical = abs(float(stdtrit(freedom - 1, alpha / 2))) / sqrt(freedom - 1)
    if f <= critical:
        return 0.0
    if f * critical > 1:
        return (f * f - critical**2) / (1 + f * f)
    excess = (f - critical) ** 2
    return 2 / (1 + sqrt(1 + 4 / excess))


def as_strong_as(on_exposure: float, on_outcome: float) -> tuple[float, float]:
    """Return the most that a confounder as strong as a covariate with these shares explains."""
    odds = on_exposure / (1 - on_exposure)
    if odds >= 1:
        return 1.0, 1.0
    return odds, min(1, (1 + odds) / (1 - odds) * on_outcome / (1 - on_outcome))


def sensitivity(table: Table, estimate: Estimate) -> Iterator[Sensitivity]:
    """Yield the analysis for an estimate by adjustment, if the outcome is not fitted exactly."""
    contrast, terms = estimate.contrast, estimate.recipe.terms
    rows = table.rows(each.name for each in estimate.recipe.variables)
    y, (x, among) = centred(rows.outcome(contrast)), rows.compared(contrast)
    x = centred(x)
    try:
        fit = Fit(design := rows.design(terms, x), y, among=among)
    except DataError:
        return
    slope, left = float(fit.coefficients[-1]), float(fit.residuals @ fit.residuals)
    if not (fit.kept[-1] and slope and left > 1e-12 * (y @ y)):
        return
    t = slope / sqrt(left / fit.freedom * fit.inverse[-1, -1])
    to_zero, to_doubt = robustness(t, fit.freedom), robustness(t, fit.freedom, 0.05)
    null = "1" if contrast.ratio else "zero"
    sentence = (
        f"To bring the estimate to {null}, a hidden cause would have to explain {percent(to_zero)} "
        f"of the variance left in both {contrast.exposure} and {contrast.outcome}"
    )
    sentence += f"; with {percent(to_doubt)}, the interval would reach {null}." if to_doubt else "."
    exposure = Fit(design[:-1], x, among=among)
    marks = dict(_benchmarks(rows, terms, estimate.plan.given, exposure, fit))
    strongest = max(marks, key=lambda name: _bias(*marks[name]), default="")
    if strongest:
        enough = _bias(*marks[strongest]) >= abs(t) / sqrt(fit.freedom)
        sentence += f" One as strong as {strongest} {'could' if enough else 'could not'} do it."
    linear = Contrast(event=contrast.event, measure=DIFFERENCE)
    chart = _chart(contrast, linear, slope, t * t / fit.freedom, to_zero, strongest, marks)
    badge = f"overturned at {percent(to_zero)} of variance"
    yield Sensitivity(
        SENSITIVITY, badge, "", sentence, chart, Witness.of([strongest] * bool(marks)),
        robustness=to_zero, robustness_of_interval=to_doubt,
    )  # fmt: skip


def _bias(on_exposure: float, on_outcome: float) -> float:
    return sqrt(on_outcome * on_exposure / max(1 - on_exposure, 1e-12))


def _benchmarks(
    rows: Rows, terms: tuple[Term, ...], names: tuple[str, ...], exposure: Fit, outcome: Fit
) -> Iterator[tuple[str, tuple[float, float]]]:
    owners = [(), *(term for term in terms for _ in range(rows.width(term)))]
    for name in names:
        at = [place for place, term in enumerate(owners) if name in term]
        yield name, as_strong_as(_share(exposure, at), _share(outcome, at))


def _share(fit: Fit, at: list[int]) -> float:
    """The partial R² of some columns."""
    coefficients = fit.coefficients[at]
    explained = coefficients @ inverted(fit.inverse[np.ix_(at, at)]) @ coefficients
    return min(float(explained / (explained + fit.residuals @ fit.residuals)), 1 - 1e-12)


def _chart(
    contrast: Contrast,
    linear: Contrast,
    slope: float,
    f_squared: float,
    to_zero: float,
    strongest: str,
    benchmarks: dict[str, tuple[float, float]],
) -> Chart:
    reach = min(0.999, max(3 * to_zero, *(1.3 * s for s in benchmarks.get(strongest, (0,)))))
    marks = []
    for left in _CONTOURS:
        needed = (1 - left) ** 2 * f_squared
        if (start := needed / (needed + reach)) < reach:
            xs: Floats = np.geomspace(start, reach, 40)
            line = points(xs, needed * (1 - xs) / xs)
            marks.append(
                Mark("line", line, "muted", tag=linear.say(left * slope))
                if left
                else Mark("dashes", line, "other", "no effect", "0")
            )
    if strongest:
        spot = tuple(min(share, reach) for share in benchmarks[strongest])
        marks.append(Mark("dots", points(spot[:1], spot[1:]), label=f"as strong as {strongest}"))
    titles = (f"Share of {name} that it explains" for name in (contrast.exposure, contrast.outcome))
    across, up = (axis(title, (0, reach), shares=True) for title in titles)
    caption = (
        f"Each line is what would be left of a linear regression's {linear.say(slope)}"
        f"{linear.unit}, at worst."
    )
    return Chart(across, up, tuple(marks), caption)
