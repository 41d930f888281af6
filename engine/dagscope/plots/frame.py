"""A rectangle with two axes: where a value lies in it, its ticks, and the marks inside."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite

from dagscope.charts import Axis, Mark, Point
from dagscope.drawing.shapes import Bounds
from dagscope.plots.sheet import LINE, MIDDLE, RIGHT, Dots, Sheet, Trace, lines_of, widest, width_of

COLOURS = {"main": "outcome", "other": "lit", "muted": "muted"}
_MARGIN = 0.03  # Of the length of an axis, at each end.
_Tick = tuple[float, str]


def along(axis: Axis, value: float, start: float, end: float) -> float:
    """Return where a value lies, if the axis runs from `start` to `end`."""
    span = axis.high - axis.low
    share = (value - axis.low) / span if span else 0.5
    margin = 0 if axis.levels else _MARGIN
    return start + (end - start) * (margin + (1 - 2 * margin) * share)


def gutter(axis: Axis) -> float:
    """Return the room that the labels of an upright axis take."""
    return widest(label for _, label in axis.ticks) + 5


def level_axis(
    sheet: Sheet, axis: Axis, start: float, end: float, y: float, wrap: bool = False
) -> float:
    """Draw its line and as many ticks as their labels have room for. Return where those end."""
    room = (end - start) / 2 - 4 if wrap else sheet.width

    def extent(tick: _Tick) -> tuple[float, float]:
        width = min(width_of(tick[1]), room)
        left = along(axis, tick[0], start, end) - width / 2
        left = min(max(left, start), end - width)
        return left, left + width

    sheet.rule((start, y), (end - 1, y), "outline")
    bottom = y + 3 + LINE
    for tick in _thinned(axis.ticks, extent, 7):
        x, middle = along(axis, tick[0], start, end), sum(extent(tick)) / 2
        sheet.rule((x, y), (x, y + 3), "outline")
        bottom = max(bottom, sheet.paragraph(tick[1], middle, y + 3, room, "muted", MIDDLE))
    return bottom


def _thinned(
    ticks: Sequence[_Tick], extent: Callable[[_Tick], tuple[float, float]], gap: float
) -> Sequence[_Tick]:
    """Return every tick, or every second or third, so that no labels touch. Zero stays."""
    zero = next((number for number, (place, _) in enumerate(ticks) if abs(place) < 1e-300), 0)
    for stride in range(1, len(ticks) + 1):
        kept = ticks[zero % stride :: stride]
        if all(a[1] + gap <= b[0] for a, b in pairwise(sorted(map(extent, kept)))):
            return kept
    return ()


@dataclass(frozen=True)
class Frame:
    sheet: Sheet
    area: Bounds
    x: Axis
    y: Axis

    def height_of(self, value: float) -> float:
        return along(self.y, value, self.area.bottom, self.area.top)

    def placed(self, points: Iterable[Point]) -> tuple[Point, ...]:
        left, _, right, _ = self.area
        finite = ((x, y) for x, y in points if isfinite(x + y))
        return tuple((along(self.x, x, left, right), self.height_of(y)) for x, y in finite)

    def axes(self, labelled: bool = True, wrap: bool = False) -> float:
        """Draw the grid and the ticks. Return where the labels below end."""
        sheet, (left, _, right, bottom) = self.sheet, self.area
        for value, label in _thinned(self.y.ticks, lambda t: (self.height_of(t[0]),) * 2, LINE):
            y = self.height_of(value)
            sheet.rule((left, y), (right - 1, y), "adjusted_fill")
            sheet.write(label * labelled, left - 4, y, "muted", RIGHT)
        return level_axis(sheet, self.x, left, right, bottom, wrap)

    def draw(self, mark: Mark) -> None:
        self.sheet.add(shape_of(mark, self.placed(mark.points)))

    def tags(self, marks: Iterable[Mark]) -> float:
        """Write each beside its line's end, as level as the others allow. Return where they end."""
        left = self.area.right + 3
        room, free = self.sheet.width - left, self.area.bottom + 3
        ends = [(at[-1][1], m) for m in marks if m.tag and (at := self.placed(m.points))]
        stack = []
        for y, mark in sorted(ends, key=lambda pair: -pair[0]):
            free = min(y + LINE / 2, free + 2) - LINE * len(lines_of(mark.tag, room))
            stack.append((free, mark))
        sunk = max(0, self.area.top - LINE / 2 - free)
        bottoms = [
            self.sheet.paragraph(mark.tag, left, top + sunk, room, COLOURS[mark.tone])
            for top, mark in stack
        ]
        return max(bottoms, default=0)


def shape_of(mark: Mark, places: tuple[Point, ...]) -> Trace | Dots:
    colour, count = COLOURS[mark.tone], len(places)
    match mark.kind:
        case "dots" if count == 1:
            return Dots(places, colour, 8)
        case "dots":
            return Dots(places, colour, *((4, 0.7) if count < 150 else (2.6, 0.35)))
        case "area":
            return Trace(places, colour, fill=0.25)
    return Trace(places, colour, 1 if mark.tone == "muted" else 2, mark.kind == "dashes")
