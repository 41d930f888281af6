"""Whether rows with like covariates differ in their exposure. If not, a model must extrapolate."""

from collections.abc import Sequence

import numpy as np

from dagscope.arrays import Flags, Floats
from dagscope.charts import Axis, Chart, Mark, axis, points
from dagscope.estimation.contrast import Contrast, label
from dagscope.estimation.findings import Section
from dagscope.graph.edge import Witness
from dagscope.prose import listed, percent

OVERLAP = "Overlap"
_SLIM, _TOLERATED = 0.025, 0.05
_LEAST_FREE = 0.05
_BARS = 20


def of_groups(
    contrast: Contrast, covariates: Sequence[str], arms: Sequence[Flags], chances: Sequence[Floats]
) -> Section:
    """A row lacks overlap if its chance of being in a group is far below the group's share."""
    slim = [
        chance < _SLIM * min(1, 4 * arm.mean()) for arm, chance in zip(arms, chances, strict=True)
    ]
    share, names, x = float((slim[0] | slim[1]).mean()), listed(covariates), contrast.exposure
    badge, tone = "good", "good"
    sentence = f"Both groups of {x} occur at all values of {names}."
    if share > _TOLERATED:
        badge, tone = "poor", "warning"
        sentence = (
            f"In {percent(share)} of the rows, {x} is all but settled by {names}. There the model "
            "extrapolates, and the interval does not allow for that."
        )
    elif share:
        sentence = f"Both groups of {x} occur at the values of {names} in all but "
        sentence += f"{percent(share)} of the rows."
    return Section(
        OVERLAP, badge, tone, sentence, _chart(contrast, arms, chances[1]), Witness.of(covariates)
    )


def of_quantity(contrast: Contrast, covariates: Sequence[str], free: float) -> Section:
    """`free` is the share of the exposure's variance that the covariates leave."""
    sentence = (
        f"{percent(free)} of the variance of {contrast.exposure} is left at fixed "
        f"{listed(covariates)}, and the estimate rests on that."
    )
    badge, tone = ("good", "good") if free >= _LEAST_FREE else ("poor", "warning")
    return Section(OVERLAP, badge, tone, sentence, witness=Witness.of(covariates))


def _chart(contrast: Contrast, arms: Sequence[Flags], chance: Floats) -> Chart:
    """One group's histogram stands on the axis, and the other's hangs from it."""
    bars = np.minimum(chance * _BARS, _BARS - 1).astype(np.intp)
    edges, marks = np.repeat(np.linspace(0, 1, _BARS + 1), 2), []
    sides = (arms[1], contrast.level, 1, "main"), (arms[0], contrast.reference, -1, "other")
    for arm, level, sign, tone in sides:
        heights = sign * np.repeat(np.bincount(bars[arm], minlength=_BARS) / arm.sum(), 2)
        name = f"{label(level)} ({'above' if sign > 0 else 'below'})"
        marks.append(Mark("area", points(edges, [0, *heights, 0]), tone, name))
    tallest = max(abs(y) for mark in marks for _, y in mark.points)
    across = axis(
        f"Predicted chance of {contrast.exposure} = {label(contrast.level)}", (0, 1), shares=True
    )
    return Chart(
        across, Axis("Share of each group", (), -tallest, tallest, ((0, ""),)), tuple(marks)
    )
