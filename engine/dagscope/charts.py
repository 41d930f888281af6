"""Axes and small charts as plain numbers. `plots` lays them out."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, floor, inf, log10
from typing import Literal

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """Categories have `levels`; a quantity has none, and runs from `low` to `high`.

    `ticks` are places with their labels. On a log scale, all places are logarithms.
    """

    name: str
    levels: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 1.0
    ticks: tuple[tuple[float, str], ...] = ()
    logarithmic: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} (log scale)" if self.logarithmic else self.name


@dataclass(frozen=True)
class Mark:
    """An "area" is a closed outline. A `label` goes in the key, and a `tag` beside the last point.

    Tones are "main", "other" and "muted".
    """

    kind: Literal["line", "dashes", "area", "dots"]
    points: tuple[Point, ...]
    tone: str = "main"
    label: str = ""
    tag: str = ""


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    caption: str = ""


def points(xs: Iterable[float], ys: Iterable[float]) -> tuple[Point, ...]:
    return tuple(zip(map(float, xs), map(float, ys), strict=True))


def axis(name: str, values: Iterable[float], shares: bool = False) -> Axis:
    """Return the axis that holds all the `values`, which are shown in percent if `shares`."""
    low, high = min(every := [float(value) for value in values]), max(every)
    ticks = tuple(
        (place, f"{_label(100 * place)}%" if shares else _label(place))
        for place in round_numbers(low, high)
    )
    return Axis(name, (), low, high, ticks)


def log_axis(name: str, low: float, high: float) -> Axis:
    """Return the log scale between two positive numbers."""
    start, end = log10(low), log10(high)
    if high > 100 * low:
        values = [10**power for power in round_numbers(start, end) if power.is_integer()]
    elif high > 5 * low:
        powers = range(floor(start), ceil(end) + 1)
        values = [times * 10.0**power for power in powers for times in (1, 2, 5)]
    else:
        values = round_numbers(low, high)
    ticks = tuple((log10(value), _label(value)) for value in values if low <= value <= high)
    return Axis(name, (), start, end, ticks, logarithmic=True)


def round_numbers(low: float, high: float) -> list[float]:
    """Return a few multiples of 1, 2 or 5 times a power of ten, from `low` to `high`."""
    if not 1e-300 < (span := high - low) < inf:
        return [low]
    unit = 10.0 ** floor(log10(span / 6))
    step = next(times * unit for times in (1, 2, 5, 10, 20) if span / (times * unit) <= 6)
    return [n * step for n in range(ceil(low / step), floor(high / step) + 1)]


def _label(value: float) -> str:
    return f"{value:z.12g}".replace("-", "−")
