"""The evidence behind an answer on directions and hidden causes."""

from collections.abc import Iterable
from math import ceil

from dagscope.charts import Axis, Chart, Mark, Point, axis
from dagscope.discovery.signs.answer import Bars, Grid, Scatter, Simplex
from dagscope.drawing.shapes import Bounds
from dagscope.plots.chart import chart
from dagscope.plots.frame import along
from dagscope.plots.sheet import MIDDLE, RIGHT, Dots, Sheet, Trace, shortened, widest
from dagscope.prose import figure

_ROW = 19
_WILD = 0.004  # The share of points at each end that may not squeeze the others into a line.


def evidence(plot: Scatter | Bars | Simplex | Grid, width: float) -> Sheet:
    match plot:
        case Scatter():
            return _scatter(plot, width)
        case Bars():
            return _bars(plot, width)
        case Simplex():
            return _simplex(plot, width)
        case Grid():
            return _grid(plot, width)


def _scatter(plot: Scatter, width: float) -> Sheet:
    def trimmed(name: str, values: Iterable[float]) -> Axis:
        ordered = sorted(values)
        cut = int(len(ordered) * _WILD)
        return axis(name, (ordered[cut], ordered[-1 - cut]))

    def inside(points: Iterable[Point]) -> tuple[Point, ...]:
        return tuple((a, b) for a, b in points if x.low <= a <= x.high and y.low <= b <= y.high)

    x, y = map(trimmed, (plot.across, plot.up), zip(*plot.points, strict=True))
    marks = Mark("dots", inside(plot.points)), Mark("line", inside(plot.curve), "other")
    return chart(Chart(x, y, marks), width, 140 if plot.curve else 80)


def _bars(plot: Bars, width: float) -> Sheet:
    bars = plot.bars
    sheet = Sheet(width, _ROW * len(bars))
    left = min(widest(bar.label for bar in bars) + 8, width * 0.42)
    right = width - widest(bar.text for bar in bars) - 8
    ends = [end for bar in bars for end in (bar.value, bar.low, bar.high) if end is not None]
    scale = axis("", [0, plot.rule or 0, *ends])

    def x(value: float) -> float:
        return along(scale, value, left, right)

    for number, bar in enumerate(bars):
        y, ink, weight = (number + 0.5) * _ROW, *(("ink", 600) if bar.chosen else ("muted", 400))
        sheet.write(shortened(bar.label, left - 4), 0, y, ink, weight=weight)
        sheet.write(bar.text, width - 2, y, ink, RIGHT, weight)
        colour = "outcome" if bar.chosen else "outline"
        if bar.low is None or bar.high is None:
            sheet.box(Bounds(x(0), y - 5, max(x(bar.value), x(0) + 2), y + 5), colour)
        else:
            sheet.box(Bounds(x(bar.low), y - 1, x(bar.high), y + 1), colour)
            sheet.add(Dots(((x(bar.value), y),), "outcome", 7))
    if plot.rule is not None:
        sheet.rule((x(plot.rule), 0), (x(plot.rule), sheet.height - 1), "lit", dashed=True)
    return sheet


def _simplex(plot: Simplex, width: float) -> Sheet:
    sheet, middle = Sheet(width, 206), width / 2
    corners = (middle - 98, 188), (middle + 98, 188), (middle, 18)
    sheet.add(Trace((*corners, corners[0]), "outline"))
    for (x, y), name, drop in zip(corners, plot.corners, (9, 9, -9), strict=True):
        sheet.write(shortened(f"always {name}", 110), x, y + drop, "muted", MIDDLE)
    named: list[complex] = []
    for name, shares in plot.shares:
        at = sum(complex(*corner) * share for corner, share in zip(corners, shares, strict=True))
        sheet.add(Dots(((at.real, at.imag),), "outcome", 7))
        if all(abs(at - other) > 16 for other in named):
            named.append(at)
            room = min(80, width - at.real - 6)
            sheet.write(shortened(name, room), at.real + 6, at.imag, "ink")
    return sheet


def _grid(plot: Grid, width: float) -> Sheet:
    """Columns that do not fit side by side go on in further blocks below."""
    texts = [[figure(value, digits=2) for value in row] for row in plot.values]
    left, height = min(widest(plot.rows) + 8, 96), _ROW * (len(plot.rows) + 1)
    most = max(1, int((width - left) // (max(24, *map(widest, texts)) + 4)))
    blocks = ceil(len(plot.columns) / most)
    across = ceil(len(plot.columns) / blocks)
    sheet, room = Sheet(width, blocks * height), (width - left) / across
    for number, title in enumerate(plot.columns):
        block, place = divmod(number, across)
        x, y = left + (place + 0.5) * room, block * height + _ROW / 2
        sheet.write(shortened(title, room), x, y, "muted", MIDDLE)
        for name, row, shades in zip(plot.rows, texts, plot.shades, strict=True):
            y += _ROW
            if not place:
                sheet.write(shortened(name, left - 4), 0, y, "muted")
            cell = Bounds(x - room / 2, y - _ROW / 2, x + room / 2, y + _ROW / 2).padded(-1)
            sheet.box(cell, "outcome", 0.05 + 0.45 * shades[number])
            sheet.write(row[number], x, y, "ink", MIDDLE)
    return sheet
