"""What every method here answers with. It imports nothing heavy, so the window can hold it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

from dagscope.graph.edge import Edge, Witness

Point = tuple[float, float]


@dataclass(frozen=True)
class Scatter:
    title: str
    across: str
    up: str
    points: Sequence[Point]
    curve: Sequence[Point] = ()


@dataclass(frozen=True)
class Bar:
    """A `value`, with the range from `low` to `high` if it has one, and `text` to show for it."""

    label: str
    value: float
    text: str
    low: float | None = None
    high: float | None = None
    chosen: bool = False


@dataclass(frozen=True)
class Bars:
    """`rule` is a value to compare the bars with."""

    title: str
    bars: Sequence[Bar]
    rule: float | None = None


@dataclass(frozen=True)
class Simplex:
    """Named distributions over three values, as points in a triangle."""

    title: str
    corners: Sequence[str]
    shares: Sequence[tuple[str, Sequence[float]]]


@dataclass(frozen=True)
class Grid:
    """A table of numbers, each shaded by its size from 0 to 1."""

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]]
    shades: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Arrow:
    cause: str
    effect: str
    coefficient: float
    stability: float | None = None


@dataclass(frozen=True)
class Network:
    """Direct effects that may form cycles, and so make no `Graph`, and `confounded` pairs."""

    title: str
    arrows: Sequence[Arrow]
    confounded: Sequence[tuple[str, str]] = ()


Plot = Scatter | Bars | Simplex | Grid | Network


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Answer:
    """The `sentence` is a verdict, a colon and the reason, even if it is not `decided`.

    `edges` are what it adds to a drawing, and `hidden_behind` the children of a hidden variable
    that it adds. `details` give the figures, and how rows and columns were treated.
    """

    method: str
    assumptions: str
    sentence: str
    decided: bool = False
    details: tuple[str, ...] = ()
    plots: tuple[Plot, ...] = ()
    edges: tuple[Edge, ...] = ()
    hidden_behind: tuple[str, ...] = ()

    def parts(self, names: Iterable[str]) -> tuple[str, str]:
        """Return the verdict and its reason. `names` are the columns, which may hold colons."""
        masked = self.sentence
        for name in names:
            masked = masked.replace(name, name.replace(": ", "  "))
        cut = masked.find(": ") + 1
        return self.sentence[:cut], self.sentence[cut:].lstrip()

    @property
    def witness(self) -> Witness:
        ends = {name for a, _, b in self.edges for name in (a, b)}
        return Witness(frozenset(ends.union(self.hidden_behind)), frozenset(self.edges))

    def plain(self) -> "Answer":
        """Return it without the figures that a particular method adds."""
        return Answer(**{each.name: getattr(self, each.name) for each in fields(Answer)})

    def __repr__(self) -> str:
        return f"<{self.method}: {self.sentence}>"
