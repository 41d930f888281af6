"""A plot as SVG."""

from dagscope.drawing.drawing import Point
from dagscope.drawing.numerals import pair
from dagscope.drawing.shapes import Bounds, Shape
from dagscope.drawing.style import LIGHT
from dagscope.drawing.svg import element, framed, outline, tag
from dagscope.plots.sheet import Dots, Sheet, Trace

_SCALE = 1.2  # The text of a page is larger than that of a panel.


def plot_svg(sheet: Sheet) -> str:
    area = Bounds(0, 0, _SCALE * sheet.width, _SCALE * sheet.height).padded(8)
    elements = f'<g transform="scale({_SCALE})">', *map(_element, sheet.shapes), "</g>"
    return framed(elements, area, LIGHT)


def _element(shape: Shape | Trace | Dots) -> str:
    match shape:
        case Dots(points, colour, diameter, opacity):
            look: dict[str, str | float] = {"fill": LIGHT[colour], "fill_opacity": opacity}
            return "".join(tag("circle", cx=x, cy=y, r=diameter / 2, **look) for x, y in points)
        case Trace(points, colour, width, dashed, fill):
            corners = " ".join(pair(Point(*point)) for point in points)
            line = outline(LIGHT[colour], width, dashed) if width else {}
            if fill:
                return tag("polygon", points=corners, fill=LIGHT[colour], fill_opacity=fill, **line)
            return tag("polyline", points=corners, fill="none", **line)
    return element(shape, LIGHT)
