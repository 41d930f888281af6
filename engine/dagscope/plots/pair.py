"""Two variables against each other, in a panel for each value of a third."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dagscope.charts import Axis, Mark
from dagscope.drawing.shapes import Bounds
from dagscope.plots.frame import Frame, gutter
from dagscope.plots.sheet import LINE, MIDDLE, Sheet, Trace, shortened, width_of

if TYPE_CHECKING:
    from dagscope.data.plots import Panel, Plot

_GAP = 8
_NARROWEST = 95  # Panels that would be narrower go in two rows.
_SHARES = (0, "0%"), (0.5, "50%"), (1, "100%")


def pair(plot: "Plot", width: float, height: float) -> Sheet:
    sheet, panels = Sheet(width, height), plot.panels
    up = replace(plot.y, ticks=_SHARES) if plot.y.levels else plot.y
    top, left, bottom = _heading(sheet, up), gutter(up), height - LINE
    foot = f"{plot.x.title}, split by {plot.split}" if plot.split else plot.x.title
    sheet.write(shortened(foot, width - left), (left + width) / 2, bottom + LINE / 2, "ink", MIDDLE)
    rows = 1 + (width - left < _NARROWEST * len(panels) and len(panels) > 3)
    across = -(-len(panels) // rows)
    wide, high = (width - left) / across - _GAP, (bottom - top) / rows
    draw = {"scatter": _scatter, "boxes": _boxes, "shares": _shares}[plot.kind]
    for place, panel in enumerate(panels):
        row, column = divmod(place, across)
        x, y = left + column * (wide + _GAP), top + row * high
        sheet.write(shortened(panel.title, wide), x + wide / 2, y + LINE / 2, "ink", MIDDLE)
        area = Bounds(x, y + (LINE if panel.title else 2), x + wide, y + high - LINE - 3)
        frame = Frame(sheet, area, plot.x, up)
        frame.axes(labelled=not column)
        for level, (middle, room) in zip(plot.x.levels, _slots(frame), strict=True):
            sheet.write(shortened(level, room), middle, area.bottom + 3 + LINE / 2, "muted", MIDDLE)
        draw(frame, panel)
    return sheet


def _heading(sheet: Sheet, up: Axis) -> float:
    """Name the upright axis and its shades, from the bottom of a bar. Return where that ends."""
    title = shortened(f"{up.name}:", sheet.width / 2) if up.levels else up.title
    x, y = width_of(title), LINE / 2
    sheet.write(shortened(title, sheet.width), 0, y, "ink")
    for number, level in enumerate(shortened(level, 110) for level in up.levels):
        if x + width_of(level) + 20 > sheet.width:
            x, y = 0, y + LINE
        sheet.box(Bounds(x + 7, y - 5, x + 17, y + 5), "outcome", _shade(up, number))
        sheet.write(level, x + 20, y, "muted")
        x += width_of(level) + 20
    return y + LINE / 2 + 4


def _scatter(frame: Frame, panel: "Panel") -> None:
    frame.draw(Mark("dots", panel.points))
    frame.sheet.add(Trace(frame.placed(panel.trend), "node", 4))
    frame.draw(Mark("line", panel.trend, "other"))


def _boxes(frame: Frame, panel: "Panel") -> None:
    sheet = frame.sheet
    for box, (x, room) in zip(panel.boxes, _slots(frame), strict=True):
        if box:
            lowest, low, median, high, highest = map(frame.height_of, box)
            half = min(room * 0.3, 22)
            sheet.rule((x, lowest), (x, low), "outcome")
            sheet.rule((x, high), (x, highest), "outcome")
            sheet.box(Bounds(x - half, high, x + half, low), "outcome", 0.15, rim=1)
            sheet.add(Trace(((x - half + 1, median), (x + half - 1, median)), "lit", 2))


def _shares(frame: Frame, panel: "Panel") -> None:
    for counts, (x, room) in zip(panel.counts, _slots(frame), strict=True):
        half, bottom = min(room * 0.4, 30), frame.area.bottom
        for number, count in enumerate(counts):
            if count:
                top = bottom - frame.area.height * count / sum(counts)
                area = Bounds(x - half, min(top + 1, bottom - 0.5), x + half, bottom)
                frame.sheet.box(area, "outcome", _shade(frame.y, number))
                bottom = top


def _shade(up: Axis, level: int) -> float:
    """One hue from faint to full, so that the levels differ by more than colour."""
    return 0.2 + 0.8 * level / max(1, len(up.levels) - 1)


def _slots(frame: Frame) -> list[tuple[float, float]]:
    """Return the middle and the width of the room for each level across."""
    count = len(frame.x.levels)
    room = frame.area.width / max(1, count)
    return [(frame.area.left + (number + 0.5) * room, room) for number in range(count)]
