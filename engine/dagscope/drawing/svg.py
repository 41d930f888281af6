"""Figures as SVG. Text stays text, so that it can be searched and edited."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from dagscope.drawing.drawing import Drawing
from dagscope.drawing.numerals import numeral, pair
from dagscope.drawing.page import FigureOptions, page
from dagscope.drawing.shapes import DASHES, Bounds, Circle, Polygon, Rectangle, Shape, Stroke, Text
from dagscope.drawing.style import FONT, Palette

FONT_FAMILIES = f"{FONT}, Helvetica, Arial, sans-serif"
_NO_LIGATURES = "font-variant-ligatures:none;font-feature-settings:'calt' 0"  # 2x3 is not 2×3.
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_svg(drawing: Drawing, options: FigureOptions | None = None) -> str:
    figure = page(drawing, options)
    elements = (element(shape, figure.palette) for shape in figure.shapes)
    return framed(elements, figure.bounds, figure.palette)


def framed(elements: Iterable[str], bounds: Bounds, palette: Palette) -> str:
    """Return an SVG file of these elements, on paper."""
    left, top = bounds.left // 1, bounds.top // 1
    width, height = bounds.width // 1 + 2, bounds.height // 1 + 2
    area = " ".join(map(numeral, (left, top, width, height)))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg"{_attributes(width=width, height=height)}'
        f' viewBox="{area}" font-family="{FONT_FAMILIES}" style="{_NO_LIGATURES}">',
        tag("rect", x=left, y=top, width=width, height=height, fill=palette["paper"]),
        *elements,
        "</svg>\n",
    ]
    return "\n".join(lines)


def element(shape: Shape, palette: Palette) -> str:
    match shape:
        case Stroke(start, control, end, colour, width, dashed):
            path = f"M{pair(start)} Q{pair(control)} {pair(end)}"
            line = _line(palette[colour], width, dashed)
            return f'<path d="{path}" fill="none" stroke-linecap="round"{line}/>'
        case Polygon(points, fill):
            return f'<polygon points="{" ".join(map(pair, points))}" fill="{palette[fill]}"/>'
        case Circle((x, y), radius, fill, colour, width):
            look = _shared(r=radius, fill=palette[fill]) + _line(palette[colour], width, False)
            return f'<circle cx="{numeral(x)}" cy="{numeral(y)}"{look}/>'
        case Rectangle((x, y), half_width, half_height, radius, inside, colour, width, dashed):
            look = _shared(
                width=2 * half_width,
                height=2 * half_height,
                rx=min(radius, half_width, half_height),
                fill=palette[inside] if inside else "none",
            )
            look += _line(palette[colour], width, dashed)
            return f'<rect x="{numeral(x - half_width)}" y="{numeral(y - half_height)}"{look}/>'
        case Text((x, y), text, size, colour, weight, centred):
            look = _shared(
                font_size=size,
                font_weight=weight,
                text_anchor="middle" if centred else "start",
                fill=palette[colour],
            )
            look += ' xml:space="preserve"' * ("  " in text)
            words = escape(NOT_XML.sub("�", text), False)
            return f'<text x="{numeral(x)}" y="{numeral(y)}"{look}>{words}</text>'


@lru_cache(256)
def _line(colour: str, width: float, dashed: bool) -> str:
    return _attributes(**outline(colour, width, dashed))


def outline(colour: str, width: float, dashed: bool = False) -> dict[str, str | float]:
    dashes = {"stroke_dasharray": " ".join(map(numeral, DASHES))} if dashed else {}
    return {"stroke": colour, "stroke_width": width, **dashes}


def tag(name: str, /, **attributes: str | float) -> str:
    return f"<{name}{_attributes(**attributes)}/>"


def _attributes(**attributes: str | float) -> str:
    return "".join(
        f' {key.replace("_", "-")}="{value if isinstance(value, str) else numeral(value)}"'
        for key, value in attributes.items()
    )


_shared = lru_cache(256)(_attributes)  # For those that many shapes have alike.
