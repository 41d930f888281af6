"""A forest plot: estimates with their intervals on one axis, a row for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf, isfinite, log10
from statistics import median_low
from typing import TYPE_CHECKING

from dagscope.charts import Axis, axis, log_axis
from dagscope.drawing.drawing import Point
from dagscope.drawing.shapes import Bounds, Circle
from dagscope.graph.edge import Witness
from dagscope.plots.frame import along, level_axis
from dagscope.plots.sheet import LINE, MIDDLE, RIGHT, Sheet, Trace, widest, width_of

if TYPE_CHECKING:
    from dagscope.estimation import findings

_LONGEST_LABEL = 140  # With its figures. A longer one gets a line of its own.
_PADDING = 4
_VAGUE = 5  # Times as wide as the usual interval.
INDENT = 10


@dataclass(frozen=True)
class Estimate:
    """Without a `value` it is bounds alone. A `tone` is a colour, and makes its mark a square.

    `sentence` is for a tooltip or a screen reader. A `heading` stands above the row.
    """

    label: str
    value: float | None
    low: float
    high: float
    sentence: str = ""
    tone: str = ""
    witness: Witness = field(default_factory=Witness)
    figures: str = ""
    heading: str = ""
    indented: bool = False


@dataclass(frozen=True)
class Forest:
    estimates: Sequence[Estimate]
    name: str
    reference: float = 0
    logarithmic: bool = False

    @cached_property
    def axis(self) -> Axis:
        """It holds the reference and the estimates, with some room to spare."""
        widths = [self._place(each.high) - self._place(each.low) for each in self.estimates]
        usual = median_low([width for width in widths if 0 < width < inf] or [inf])
        numbers = [self.reference]
        for each, width in zip(self.estimates, widths, strict=True):
            # One vague estimate would squeeze the others into points, so it may run off the axis.
            if each.value is None or each.tone or not _VAGUE * usual < width < inf:
                numbers += each.low, each.high
            numbers += [] if each.value is None else [each.value]
        finite = [number for number in numbers if isfinite(number)]
        if self.logarithmic:
            low, high = min(x for x in finite if x > 0), max(finite)
            return log_axis(self.name, max(low, 1e-100) / 1.05, min(high, 1e100) * 1.05)
        spare = (max(finite) - min(finite)) / 20 or 1
        return axis(self.name, (min(finite) - spare, max(finite) + spare))

    def strip(self, estimate: Estimate, width: float, height: float) -> Sheet:
        """Return one row without its words, for a list that has its own."""
        self._interval(sheet := Sheet(width, height), estimate, Bounds(0, 0, width, height))
        return sheet

    def foot(self, width: float) -> Sheet:
        sheet = Sheet(width)
        sheet.height = level_axis(sheet, self.axis, 0, width, 0)
        return sheet

    def whole(self, width: float) -> Sheet:
        sheet, top, left = Sheet(width), 0.0, round(0.42 * width)
        room = left - min(widest(each.figures for each in self.estimates), left / 2) - 20
        for each in self.estimates:
            if each.heading:
                top = sheet.paragraph(each.heading, 0, top + _PADDING, width, "ink")
            indent = INDENT * each.indented
            end = sheet.paragraph(each.label, indent, top + _PADDING, room - indent, "ink")
            sheet.write(each.figures, left - 10, top + _PADDING + LINE / 2, "ink", RIGHT, 600)
            self._interval(sheet, each, Bounds(left, top, width, top := end + _PADDING))
        top, middle = level_axis(sheet, self.axis, left, width, top), (left + width) / 2
        sheet.height = sheet.paragraph(self.axis.title, middle, top, width - left, "ink", MIDDLE)
        return sheet

    def _place(self, value: float) -> float:
        return (log10(value) if value > 0 else -inf) if self.logarithmic else value

    def _interval(self, sheet: Sheet, estimate: Estimate, area: Bounds) -> None:
        """An interval that runs off the axis ends in an arrow."""
        scale, colour, y = self.axis, estimate.tone or "muted", (area.top + area.bottom) // 2

        place = self._place

        def x(value: float) -> float:
            return along(scale, min(max(place(value), scale.low), scale.high), area[0], area[2])

        sheet.rule((x(self.reference), area.top), (x(self.reference), area.bottom), "outline")
        half = 3 if estimate.value is None else 1
        sheet.box(Bounds(x(estimate.low), y - half, x(estimate.high), y + half), colour)
        for end, back in ((estimate.low, 5), (estimate.high, -5)):
            if not scale.low <= place(end) <= scale.high:
                tip = (x(end) + back, y - 4), (x(end), y), (x(end) + back, y + 4)
                sheet.add(Trace(tip, colour, 2))
        if estimate.value is not None:
            at = x(estimate.value)
            if estimate.tone:
                sheet.box(Bounds(at, y, at, y).padded(3.75), colour)
            else:
                sheet.add(Circle(Point(at, y), 3.2, "node", colour, 1.5))


def side_by_side(found: "findings.EffectEstimate", chosen: "findings.Estimate | None") -> Forest:
    """Return a row for each of its entries, with the `chosen` one marked."""
    contrast = found.contrast
    return Forest(tuple(_rows(found, chosen)), contrast.scale, contrast.null, contrast.ratio)


def _rows(
    found: "findings.EffectEstimate", chosen: "findings.Estimate | None"
) -> Iterator[Estimate]:
    """The methods of one strategy stand under its name, which is written once."""
    factor, before = found.contrast.factor, ""
    for entry in found.entries:
        source, label, heading = entry.source, entry.label, ""
        name = source.plan.label if source else label
        under = name != label or width_of(f"{label}  {entry.figures}") > _LONGEST_LABEL
        if under:
            label, heading = source.recipe.method if source else "", name * (name != before)
        before = name
        value = None if entry.value is None else entry.value * factor
        low, high = (end * factor for end in entry.interval)
        tone = "outcome" if chosen and source is chosen else ""
        yield Estimate(
            label, value, low, high, entry.sentence, tone, entry.witness, entry.figures, heading,
            under,
        )  # fmt: skip
