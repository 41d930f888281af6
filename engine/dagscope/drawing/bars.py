"""Beliefs inside a node: a bar for each state, or a histogram with a caption."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from dagscope.drawing.drawing import Point
from dagscope.drawing.geometry import Box, node_box, text_width, wrapped
from dagscope.drawing.shapes import Bounds, Rectangle, Shape, Text
from dagscope.drawing.style import LINE_HEIGHT, SMALL_SIZE
from dagscope.prose import percent

MOST_ROWS = 9  # A variable with more states gets a histogram.
ROW, INSET = 17.0, 6.0
_CHART = 26.0
_LONGEST_STATE = 110.0
_FIGURES = 52.0  # Room for "100%" and the gaps around it.


class Bars(NamedTuple):
    """Without `states` it is a histogram. Without `shares`, as under impossible evidence, empty."""

    states: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()
    caption: str = ""
    held: Literal["", "observed", "set"] = ""
    starred: int | None = None  # The state in the most probable configuration.

    @property
    def height(self) -> float:
        return ROW * len(self.states) if self.states else _CHART + ROW


@lru_cache(maxsize=1 << 14)
def barred_box(name: str, captioned: bool, states: tuple[str, ...]) -> Box:
    """Return the size of a node with bars. It never depends on the numbers, so nothing jumps."""
    width, _, lines = node_box(name, captioned)
    needs = [text_width(_short(state), SMALL_SIZE) + _FIGURES + 2 * INSET for state in states]
    head = LINE_HEIGHT * len(lines) + (23 if captioned else 14)
    return Box(
        round(max(width - 12, 100, *needs or [132])), head + Bars(states).height + INSET, lines
    )


def rows(bars: Bars, area: Bounds) -> list[Bounds]:
    """Return the part of `area` that each state takes. A histogram is one row."""
    left, top, right, _ = area
    count = len(bars.states)
    return [Bounds(left, top + ROW * n, right, top + ROW * (n + 1)) for n in range(count)] or [area]


def bar_shapes(bars: Bars, area: Bounds) -> Iterator[Shape]:
    if not bars.states:
        yield from _histogram(bars, area)
        return
    for number, (left, top, right, bottom) in enumerate(rows(bars, area)):
        share = bars.shares[number] if bars.shares else None
        solid = bool(bars.held and share == 1)
        ink = "paper" if solid else "muted" if bars.held or share is None else "ink"
        if share and share * area.width > 0.3:
            end = left + share * area.width
            yield _block(Bounds(left, top + 1, end, bottom - 1), bars.held if solid else "belief")
        starred = number == bars.starred
        weight, baseline = 600 if starred or solid else 400, bottom - 4.3
        state, figure = _short(bars.states[number]), "–" if share is None else percent(share)
        yield Text(Point(left + 4, baseline), state, SMALL_SIZE, ink, weight, False)
        start = right - 4 - _width(figure)
        yield Text(Point(start, baseline), figure, SMALL_SIZE, ink, weight, False)
        if starred:
            yield _block(Bounds(left, top + 1, right, bottom - 1), None)._replace(width=1.2)


def _histogram(bars: Bars, area: Bounds) -> Iterator[Shape]:
    left, top, right, bottom = area
    middle, floor = (left + right) / 2, top + _CHART
    caption = _short(bars.caption or "–", area.width - 6)
    if bars.held:
        yield _block(Bounds(left, top + 8, right, bottom - 8), bars.held)
        yield Text(Point(middle, (top + bottom) / 2 + 4), caption, SMALL_SIZE, "paper", 600)
        return
    step, tallest = area.width / (len(bars.shares) or 1), max(bars.shares, default=0)
    for number, share in enumerate(bars.shares):
        if share > tallest / 100:
            start, peak = left + step * number, floor - (_CHART - 2) * share / tallest
            yield _block(Bounds(start, peak, start + 0.85 * step, floor), "belief", 0)
    yield Text(Point(middle, bottom - 3), caption, SMALL_SIZE, "ink", 400)


def _block(area: Bounds, fill: str | None, radius: float = 2) -> Rectangle:
    centre = Point(area.left + area.width / 2, area.top + area.height / 2)
    return Rectangle(centre, area.width / 2, area.height / 2, radius, fill, fill or "ink", 0)


@lru_cache(maxsize=512)
def _width(figure: str) -> float:
    return text_width(figure, SMALL_SIZE)


@lru_cache(maxsize=1 << 12)
def _short(text: str, width: float = _LONGEST_STATE) -> str:
    line = " ".join(text.split())
    if text_width(line, SMALL_SIZE) <= width:
        return line
    unbroken = line.replace(" ", "\N{NO-BREAK SPACE}")
    return wrapped(unbroken, width - SMALL_SIZE, SMALL_SIZE)[0] + "…"
