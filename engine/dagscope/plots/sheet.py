"""What a plot is drawn on. Lengths are in pixels, and colours are keys of a `style.Palette`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from dagscope.drawing.drawing import Point
from dagscope.drawing.geometry import text_width, wrapped
from dagscope.drawing.shapes import Bounds, Shape, Text

SIZE, LINE = 11.0, 14.0
LEFT, MIDDLE, RIGHT = 0.0, 0.5, 1.0
_Place = tuple[float, float]


class Trace(NamedTuple):
    """Straight lines through the points. With a `fill`, an opacity, it is a closed area."""

    points: tuple[_Place, ...]
    colour: str
    width: float = 1
    dashed: bool = False
    fill: float = 0


class Dots(NamedTuple):
    points: tuple[_Place, ...]
    colour: str
    diameter: float
    opacity: float = 1


@dataclass
class Sheet:
    width: float
    height: float = 0
    shapes: list[Shape | Trace | Dots] = field(default_factory=list)

    def add(self, *shapes: Shape | Trace | Dots) -> None:
        self.shapes += shapes

    def rule(self, start: _Place, end: _Place, colour: str, dashed: bool = False) -> None:
        """Draw a thin line through the middle of its pixels, so that it is sharp."""
        ends = tuple((x // 1 + 0.5, y // 1 + 0.5) for x, y in (start, end))
        self.add(Trace(ends, colour, 1, dashed))

    def box(self, area: Bounds, colour: str, fill: float = 1, rim: float = 0) -> None:
        left, top, right, bottom = area
        corners = (left, top), (right, top), (right, bottom), (left, bottom)
        self.add(Trace(corners, colour, rim, fill=fill))

    def write(
        self, text: str, x: float, y: float, colour: str, side: float = LEFT, weight: int = 400
    ) -> None:
        """Write one line whose `side` is at `x`, and whose middle is at the height `y`."""
        if text:
            at = Point(x - (side == RIGHT) * width_of(text), y + 4)
            self.add(Text(at, text, SIZE, colour, weight, side == MIDDLE))

    def paragraph(
        self, text: str, x: float, top: float, room: float, colour: str, side: float = LEFT
    ) -> float:
        """Write all of `text`, in lines no wider than `room`. Return where it ends."""
        for line in lines_of(text, room):
            self.write(line, x, top + LINE / 2, colour, side)
            top += LINE
        return top


def width_of(text: str) -> float:
    return text_width(text, SIZE)


def widest(texts: Iterable[str]) -> float:
    return max(map(width_of, texts), default=0)


def lines_of(text: str, room: float) -> tuple[str, ...]:
    return wrapped(text, max(room, 2 * SIZE) + 0.01, SIZE)


def shortened(text: str, room: float) -> str:
    """Return one line that fits. Names tend to differ at their ends, so the middle gives way."""
    text = short = " ".join(text.split())
    kept = min(len(text), int(max(room, 0) / 3))
    while width_of(short) > room + 0.01 and kept > 0:
        kept -= 1
        short = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return short if width_of(short) <= room + 0.01 else ""
