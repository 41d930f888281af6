"""The size of a node, and the curve of an edge. Complex numbers serve as vectors."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from math import copysign, hypot
from typing import NamedTuple
from unicodedata import category, east_asian_width, normalize

from dagscope.drawing.drawing import Point
from dagscope.drawing.style import LABEL_SIZE, LINE_HEIGHT

WRAP_WIDTH = 150.0
CLEARANCE = 9.0  # Between an edge and a node that it passes.
_MARKS = 12.0  # How much further the marks of its own edges reach.
_GAP = 3.0  # Between an edge and the nodes that it joins.

# Advances of Inter Medium in ems, so that sizes are the same with or without a screen.
_ADVANCES = {
    0.27: " 'ijl", 0.3: "!,.:;I", 0.4: '"()/[\\]frt{}|', 0.5: "-_1^`", 0.55: "*?JLksxz",
    0.6: "27EFacehnouvy", 0.65: "#$&0345689BKPRSTZbdgpq", 0.7: "+<=>AVXY~", 0.75: "CDGHNU",
    0.8: "OQ", 0.85: "%w", 0.9: "Mm", 1.0: "@W",
}  # fmt: skip
_ADVANCE = {letter: ems for ems, letters in _ADVANCES.items() for letter in letters}


@cache
def _advance(letter: str) -> float:
    if known := _ADVANCE.get(normalize("NFD", letter)[0]):
        return known
    if category(letter) in ("Mn", "Me", "Cf"):
        return 0.0
    if east_asian_width(letter) in "WF" or category(letter).startswith("S"):
        return 1.25 if category(letter) == "So" else 1.0
    return 0.82 if letter.isupper() else 0.68


def text_width(text: str, size: float = LABEL_SIZE) -> float:
    return size * sum(map(_advance, text))


def wrapped(text: str, width: float, size: float = LABEL_SIZE) -> tuple[str, ...]:
    """Break `text` into lines: between words (also in CamelCase) if it can, else inside one."""
    return tuple(line for part in text.splitlines() for line in _wrap(part, width / size)) or ("",)


def _wrap(text: str, ems: float) -> Iterator[str]:
    start, used, last_break, last_space = 0, 0.0, 0, 0
    for place, letter in enumerate(text):
        if used + _advance(letter) > ems and letter != " ":
            cut = next((at for at in (last_space, last_break) if at > start), place)
            yield text[start:cut].strip()
            start, used = cut, text_width(text[cut:place], 1)
        used += _advance(letter)
        if letter in " -/":
            last_space = place + 1
        elif letter == "_" or (letter.islower() and text[place + 1 : place + 2].isupper()):
            last_break = place + 1
    yield text[start:].strip()


class Box(NamedTuple):
    width: float
    height: float
    lines: tuple[str, ...]


@lru_cache(maxsize=1 << 16)
def node_box(name: str, captioned: bool = False) -> Box:
    """Return the size of a node and its wrapped label. A caption names its role."""
    longest_word = min(max(map(text_width, name.split() or [""])) + 1, 1.3 * WRAP_WIDTH)
    lines = wrapped(name, max(WRAP_WIDTH, longest_word, (text_width(name) * 60) ** 0.5))
    width = max(max(map(text_width, lines)) + 32, 76 if captioned else 44)
    return Box(round(width), LINE_HEIGHT * len(lines) + 23, lines)


class Outline(NamedTuple):
    """A node's rounded rectangle."""

    x: float
    y: float
    half_width: float
    half_height: float
    radius: float

    @property
    def centre(self) -> complex:
        return complex(self.x, self.y)

    def distance(self, point: complex) -> float:
        """Return how far outside `point` is; inside, it is negative."""
        x, y, half_width, half_height, radius = self
        across = abs(point.real - x) - half_width + radius
        down = abs(point.imag - y) - half_height + radius
        if across > 0 and down > 0:
            return hypot(across, down) - radius
        return (across if across > down else down) - radius


class Curve(NamedTuple):
    """A quadratic Bézier curve."""

    start: complex
    control: complex
    end: complex

    def at(self, t: float) -> complex:
        return self._blend(t, t)

    def part(self, first: float, last: float) -> "Curve":
        return Curve(self.at(first), self._blend(first, last), self.at(last))

    def nearest(self, point: complex) -> tuple[float, float]:
        """Return the distance from `point` to the curve, and the `t` at which it is least."""
        low, high = 0.0, 1.0
        for _ in range(5):
            step = (high - low) / 8
            distance, t = min((abs(self.at(t := low + step * k) - point), t) for k in range(9))
            low, high = max(t - step, 0), min(t + step, 1)
        return distance, t

    def _blend(self, s: float, t: float) -> complex:
        start, control, end = self
        return start * (1 - s) * (1 - t) + control * (s + t - 2 * s * t) + end * s * t


def as_point(vector: complex) -> Point:
    return Point(vector.real, vector.imag)


def direction(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def bend_through(a: complex, b: complex, point: complex) -> float:
    """Return the bend with which an edge from `a` to `b` passes through `point`."""
    local = (point - a) / direction(b - a)
    t = min(max(local.real / (abs(b - a) or 1), 0.15), 0.85)
    return local.imag / (4 * t * (1 - t))


def edge_curve(a: Outline, b: Outline, bend: float) -> Curve:
    """Return the visible part of an edge: from the rim of `a` to the rim of `b`."""
    start, end = a.centre, b.centre
    control = (start + end) / 2 + 2j * bend * direction(end - start)
    whole = Curve(start, control, end)
    first, last = _leaves(whole, a), 1 - _leaves(Curve(end, control, start), b)
    return whole.part(first, last) if first < last else whole.part(0.45, 0.55)


def _leaves(curve: Curve, outline: Outline) -> float:
    start, control, end = curve
    linear, square = 2 * (control - start), start - 2 * control + end
    span = outline.half_width + outline.half_height + _GAP
    inside, outside = 0.0, min(1.0, span / (abs(end - start) or 1))
    for _ in range(8):
        t = (inside + outside) / 2
        if outline.distance(start + (linear + square * t) * t) < _GAP:
            inside = t
        else:
            outside = t
    return outside


def bend_limit(length: float) -> float:
    return min(40 + 0.4 * length, 160)


def clear_bend(a: Outline, b: Outline, others: Iterable[Outline], side: float = 0) -> float:
    """Return a small bend that passes all `others`, or failing that hits the fewest.

    With `side`, the bend is at least that large and has its sign.
    """
    length, heading = abs(b.centre - a.centre), direction(b.centre - a.centre)
    limit, cos, sin = bend_limit(length), heading.real, heading.imag
    blocked = []
    for x, y, half_width, half_height, radius in others:
        along, across = (x - a.x) * cos + (y - a.y) * sin, (y - a.y) * cos - (x - a.x) * sin
        if not 0 < along < length or abs(across) > limit + half_width + half_height:
            continue
        t = along / length
        height = 4 * t * (1 - t)
        # The edge that would hit the node's centre meets it at a slant.
        slope = min(max(across / height, -limit), limit) * (4 - 8 * t) / length
        extent = (
            (half_width - radius) * abs(sin + slope * cos)
            + (half_height - radius) * abs(cos - slope * sin)
            + (radius + CLEARANCE) * hypot(1, slope)
        )
        low, high = (across - extent) / height, (across + extent) / height
        # That slant must not rule out a straight edge which passes well clear.
        level = (half_width - radius) * abs(sin) + (half_height - radius) * abs(cos)
        if (spare := abs(across) - level - radius - CLEARANCE) > 0:
            least = min(spare / height, 2 * CLEARANCE)
            low, high = (max(low, least), high) if across > 0 else (low, min(high, -least))
        if low < limit and high > -limit:
            blocked.append((low, high))
    bend = _least_blocked(blocked, side, limit)
    if bend == side:
        return bend
    # An edge that must bend anyway also clears the marks around the node, if there is room.
    ahead = [low - bend if bend > 0 else bend - high for low, high in blocked]
    room = min([limit - abs(bend), *(gap / 2 for gap in ahead if gap >= 0)])
    return bend + copysign(min(room, abs(bend - side), _MARKS), bend)


def _least_blocked(intervals: list[tuple[float, float]], side: float, limit: float) -> float:
    """Sweep over the ends of the open `intervals`, counting how many cover each."""
    events = [
        (side, 0),
        *((low, 1) for low, _ in intervals),
        *((high, -1) for _, high in intervals),
    ]
    best, depth = (len(events), 0.0, side), 0
    for bend, change in sorted(events):
        hits, depth = depth + min(change, 0), depth + change
        if abs(bend) <= limit and bend * side >= side * side:
            best = min(best, (hits, abs(bend), bend))
    return best[2]
