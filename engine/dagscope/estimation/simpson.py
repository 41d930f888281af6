"""Simpson's paradox: covariates that reverse an association, and which side the graph takes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from dagscope.arrays import Flags, Floats
from dagscope.charts import Axis, Chart, Mark, axis, points
from dagscope.errors import DataError, LimitError
from dagscope.estimation.contrast import DIFFERENCE, Contrast, label
from dagscope.estimation.findings import Reversal
from dagscope.estimation.fitting import Figure, Fit, partialled
from dagscope.estimation.table import Rows, Table, centred, singly
from dagscope.graph.edge import Witness
from dagscope.progress import Progress
from dagscope.prose import capitalised, figure, listed
from dagscope.queries.adjustment_check import check
from dagscope.queries.effect_question import Question
from dagscope.queries.optimal_adjustment import optimal_set

SIMPSON = "Simpson's paradox"
MOST_REVERSALS, MOST_COVARIATES = 8, 200
_MOST_STRATA, _SLICES = 6, 4
_SHIFTED = 3  # Standard errors. Each sign must stand at one, which the kidney stones just do.
_Names = tuple[str, ...]


@dataclass(frozen=True)
class _Turn:
    given: _Names
    by: _Names
    before: Figure
    after: Figure

    @property
    def clearness(self) -> float:
        return min(
            abs(each.value) / (each.std_error or 1e-300) for each in (self.before, self.after)
        )


def reversals(
    question: Question, table: Table, contrast: Contrast, progress: Progress
) -> tuple[Reversal, ...]:
    """Try each variable, then a valid set; and after the clearest reversal, look for the next."""
    if len(question.exposures) > 1:
        return ()
    search = _Search(table, replace(contrast, measure=DIFFERENCE))
    names = [n for n in question.graph.observed if n not in (contrast.exposure, contrast.outcome)]
    found: list[_Turn] = []
    given: _Names = ()
    while len(found) < MOST_REVERSALS:
        turns: list[_Turn] = []
        for number, name in enumerate(
            rest := [n for n in names if n not in given][:MOST_COVARIATES]
        ):
            progress("Looking for reversals", (len(given) + number / len(rest)) / (len(given) + 2))
            turns += search.turn(given, (name,))
        if not (turns or given) and len(valid := optimal_set(question) or ()) > 1:
            turns += search.turn((), tuple(sorted(valid)))
        if not turns:
            break
        turns.sort(key=lambda turn: -turn.clearness)
        found += turns[: 1 if given else 3]
        given += turns[0].by
    return tuple(search.described(question, turn) for turn in found[:MOST_REVERSALS])


class _Search:
    def __init__(self, table: Table, contrast: Contrast) -> None:
        self._table, self._contrast = table, contrast

    def turn(self, given: _Names, by: _Names) -> list[_Turn]:
        """Return the reversal, if there is one that is no accident of a slope near 0."""
        with suppress(DataError, LimitError):
            rows, x, y, among = self._columns(given + by)
            design = rows.design(singly(given + by), x, y).compress(among, axis=1)
            width = 1 + sum(map(rows.width, singly(given)))
            before, after = (_slope(design, each) for each in (width, len(design) - 2))
            turn, shift = _Turn(given, by, before, after), before - after
            if before.value * after.value < 0 and turn.clearness >= 1:
                return [turn] * (abs(shift.value) >= _SHIFTED * shift.std_error)
        return []

    def described(self, question: Question, turn: _Turn) -> Reversal:
        contrast, mask = self._contrast, question.graph.bits.mask
        pooled, split = (check(question, mask(z)) for z in (turn.given, turn.given + turn.by))
        start = f"Given {listed(turn.given)}" if turn.given else "Pooled"
        values = [contrast.say(each.value, each.interval) for each in (turn.before, turn.after)]
        sentence = (
            f"{start}, the association is {values[0]}{contrast.unit}; at fixed {listed(turn.by)}"
            f"{' too' * bool(turn.given)} it is {values[1]}. "
        )
        causal, words, witness = "neither", "Neither is the effect.", split.witness
        if pooled.valid and split.valid:
            causal, words = "both", "The graph takes both for the effect, so it is in doubt."
        elif split.valid:
            causal, words = "stratified", f"The second is the effect. {pooled.sentence}"
            witness = pooled.witness
        elif pooled.valid:
            causal, words = "pooled", f"The first is the effect. {split.sentence}"
        else:
            words += f" {split.sentence}"
        return Reversal(
            SIMPSON, f"by {listed(turn.by, most=2)}", "", sentence + words, self._chart(turn),
            witness | Witness.of(turn.by), given=turn.given, by=turn.by,
            pooled=turn.before.value, stratified=turn.after.value, causal=causal,
        )  # fmt: skip

    def _columns(self, names: _Names) -> tuple[Rows, Floats, Floats, Flags]:
        contrast = self._contrast
        rows = self._table.rows((contrast.outcome, contrast.exposure, *names))
        y, (x, among) = rows.outcome(contrast), rows.compared(contrast)
        return rows, x, y, np.ones(rows.count, bool) if among is None else among

    def _chart(self, turn: _Turn) -> Chart:
        """Each line passes through its rows' means, with the slope adjusted as in the sentence."""
        contrast = self._contrast
        rows, x, y, among = self._columns(turn.given + turn.by)
        groups = [("pooled", among, turn.given)]
        groups += [
            (name, among & part, turn.given + turn.by) for name, part in _strata(rows, turn.by[0])
        ]
        marks = []
        for number, (name, part, held) in enumerate(groups):
            with suppress(DataError):
                fit = Fit(rows.design(singly(held), centred(x)), centred(y), among=part)
                ends = (
                    np.quantile(x[part], (0.05, 0.95)) if contrast.level is None else np.arange(2)
                )
                line = y[part].mean() + fit.coefficients[-1] * (ends - x[part].mean())
                if fit.kept[-1]:
                    mark = Mark("line", points(ends, line), tag=name)
                    marks.append(mark if number else replace(mark, kind="dashes", tone="other"))
        xs, ys = zip(*(point for mark in marks for point in mark.points), strict=True)
        across = axis(contrast.exposure, xs)
        if contrast.level is not None:
            ticks = (0.0, label(contrast.reference)), (1.0, label(contrast.level))
            across = Axis(contrast.exposure, (), 0, 1, ticks)
        title = contrast.target.removeprefix("the ")
        up = axis(capitalised(title) if contrast.factor > 1 else title, ys, contrast.factor > 1)
        return Chart(across, up, tuple(marks), f"Solid lines are within levels of {turn.by[0]}.")


def _slope(design: Floats, width: int) -> Figure:
    """The slope of the last column on the last but one, given the first `width`."""
    pair = design[-2:] - design[-2:].mean(axis=1, keepdims=True)
    (x, y), rank = partialled(np.vstack([design[:width], pair]), width)
    if not (total := x @ x) or len(x) <= rank + 2:
        raise DataError("The exposure does not vary.")
    slope = float(x @ y / total)
    return Figure(slope, x * (y - slope * x) / total, len(x) - rank - 1)


def _strata(rows: Rows, name: str) -> Iterator[tuple[str, Flags]]:
    values = rows.codes(name)
    if levels := rows.levels(name):
        counts = np.bincount(values.astype(np.intp))
        for code in sorted(np.argsort(-counts, kind="stable")[:_MOST_STRATA]):
            yield label(levels[code]), values == code
        return
    cuts = np.unique(np.quantile(values, np.linspace(0, 1, _SLICES + 1)[1:-1]))
    places, width = np.searchsorted(cuts, values), float(values.std())
    for place, cut in enumerate(cuts):
        yield f"≤ {figure(cut, width)}", places == place
    yield f"> {figure(cuts[-1], width)}", places == len(cuts)
