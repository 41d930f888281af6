"""Lines, areas and dots on two axes. Labels wrap, so no name is cut."""

from dagscope.charts import Chart
from dagscope.drawing.shapes import Bounds
from dagscope.plots.frame import Frame, gutter, shape_of
from dagscope.plots.sheet import LINE, MIDDLE, Sheet, widest, width_of

_SAMPLES = {"dots": [(8, 0)], "area": [(2, -4), (14, -4), (14, 4), (2, 4)]}
_SAMPLE_ROOM = 21


def chart(plot: Chart, width: float, height: float = 0) -> Sheet:
    """`height` is that of the frame alone. By default it suits the width."""
    sheet = Sheet(width)
    top = sheet.paragraph(plot.y.title, 0, 0, width, "ink") + 5
    tags = min(widest(mark.tag for mark in plot.marks), width / 4)
    area = Bounds(gutter(plot.y), top, width - tags - 4, top + (height or round(0.4 * width)))
    frame = Frame(sheet, area, plot.x, plot.y)
    bottom = frame.axes(wrap=True)
    for mark in plot.marks:
        frame.draw(mark)
    bottom = max(bottom, frame.tags(plot.marks))
    bottom = sheet.paragraph(plot.x.title, width / 2, bottom, width, "ink", MIDDLE)
    sheet.height = _key(sheet, plot, bottom + 2)
    return sheet


def _key(sheet: Sheet, plot: Chart, top: float) -> float:
    x, bottom = 0.0, top
    for mark in (mark for mark in plot.marks if mark.label):
        needed = _SAMPLE_ROOM + width_of(mark.label)
        if x and x + needed > sheet.width:
            x, top = 0, bottom
        sample = _SAMPLES.get(mark.kind, [(1, 0), (16, 0)])
        sheet.add(shape_of(mark, tuple((x + dx, top + LINE / 2 + dy) for dx, dy in sample)))
        left = x + _SAMPLE_ROOM
        bottom = sheet.paragraph(mark.label, left, top, sheet.width - left, "muted")
        x += needed + 12
    return bottom
