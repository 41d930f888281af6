"""Edges, and the paths made of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Mark(StrEnum):
    """What one end of an edge looks like. The value is its spelling at the right-hand end."""

    TAIL = "-"
    ARROW = ">"
    CIRCLE = "o"


GLYPHS = {
    "-->": "→", "<--": "←", "<->": "↔", "---": "—",
    "o->": "o→", "<-o": "←o", "o-o": "o–o", "--o": "–o", "o--": "o–",
}  # fmt: skip
_MARKS = {"-": Mark.TAIL, ">": Mark.ARROW, "<": Mark.ARROW, "o": Mark.CIRCLE}
_SYMBOLS = {(_MARKS[symbol[0]], _MARKS[symbol[2]]): symbol for symbol in GLYPHS}
_MIRRORED = {symbol: symbol[::-1].translate(str.maketrans("<>", "><")) for symbol in GLYPHS}
_FORWARD = frozenset({"-->", "o->", "--o"})


class Edge(NamedTuple):
    """An edge as read from `a` to `b`. A graph holds each edge in its `canonical` reading."""

    a: str
    symbol: str
    b: str

    @staticmethod
    def between(a: str, mark_a: Mark, mark_b: Mark, b: str) -> "Edge":
        return Edge(a, _SYMBOLS[mark_a, mark_b], b)

    @property
    def mark_a(self) -> Mark:
        return _MARKS[self.symbol[0]]

    @property
    def mark_b(self) -> Mark:
        return _MARKS[self.symbol[2]]

    def mirrored(self) -> "Edge":
        """Return the same edge, read from its other end."""
        return Edge(self.b, _MIRRORED[self.symbol], self.a)

    def renamed(self, new_names: Mapping[str, str]) -> "Edge":
        """Return it between the same ends under their new names, read in the same sense."""
        a, symbol, b = self
        if a not in new_names and b not in new_names:
            return self  # Undo steps share what is unchanged.
        return Edge(new_names.get(a, a), symbol, new_names.get(b, b))

    def canonical(self) -> "Edge":
        """Return it pointing forward or, if both ends look alike, from the smaller name."""
        a, symbol, b = self
        forward = symbol in _FORWARD or (_MIRRORED[symbol] == symbol and a <= b)
        return self if forward else self.mirrored()

    def __str__(self) -> str:
        return f"{self.a} {GLYPHS[self.symbol]} {self.b}"


@dataclass(frozen=True)
class Witness:
    """The part of a graph that is the reason for an answer: what the canvas lights."""

    nodes: frozenset[str] = frozenset()
    edges: frozenset[Edge] = frozenset()
    absent: frozenset[Edge] = frozenset()  # Edges that the graph lacks, drawn dashed.

    @staticmethod
    def of(nodes: Iterable[str] = (), edges: Iterable[tuple[str, str, str]] = ()) -> "Witness":
        return Witness(frozenset(nodes), frozenset(Edge(*edge).canonical() for edge in edges))

    def __or__(self, other: "Witness") -> "Witness":
        return Witness(
            self.nodes | other.nodes, self.edges | other.edges, self.absent | other.absent
        )

    def __bool__(self) -> bool:
        return bool(self.nodes or self.edges or self.absent)


@dataclass(frozen=True)
class Statement:
    """A plain sentence about a graph, with its reason."""

    sentence: str
    witness: Witness = Witness()

    def __str__(self) -> str:
        return self.sentence


@dataclass(frozen=True)
class Path:
    """One or more edges, each read in the direction of travel."""

    edges: tuple[Edge, ...]

    @property
    def nodes(self) -> tuple[str, ...]:
        return (self.edges[0].a, *(edge.b for edge in self.edges))

    @property
    def colliders(self) -> tuple[str, ...]:
        steps = zip(self.edges, self.edges[1:], strict=False)
        return tuple(into.b for into, out in steps if into.mark_b is out.mark_a is Mark.ARROW)

    @property
    def witness(self) -> Witness:
        return Witness.of(edges=self.edges)

    def __str__(self) -> str:
        return self.edges[0].a + "".join(f" {GLYPHS[symbol]} {b}" for _, symbol, b in self.edges)
