"""A drawing as shapes: the one source for the canvas, SVG and TikZ."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from dagscope.drawing.bars import Bars
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.figures import (
    ROLE_TITLES,
    EdgeFigure,
    EdgeLook,
    Figure,
    NodeFigure,
    NodeLook,
    NoteFigure,
)
from dagscope.drawing.geometry import Outline, bend_limit, clear_bend, direction, edge_curve
from dagscope.drawing.shapes import Bounds, Shape, union
from dagscope.drawing.spread import Spread
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph

_DASHED = EdgeLook(dashed=True)
_CUT = EdgeLook("outline", 1.1, dashed=True, cut=True)
BOW = 34.0
CROWD = 60  # No single arc gets past this many nodes, so none is looked for.
_MANY = 400
_REACH = 600.0  # No edge makes way for a node that is farther from it.
_FEW = 12  # With more nodes moved, testing which edges they disturb costs more than it saves.


@dataclass(frozen=True)
class Emphasis:
    """What an analysis adds to a drawing. Edges are canonical."""

    visible: frozenset[Edge] = frozenset()  # Marked "v": a cause with no hidden confounding.
    causal: frozenset[Edge] = frozenset()  # Green and thick.
    disputed: frozenset[Edge] = frozenset()  # Orange and dashed.
    weights: Mapping[Edge, float] = field(default_factory=dict)  # From 0 to 1, as thickness.
    labels: Mapping[Edge, str] = field(default_factory=dict)
    shaded: frozenset[str] = frozenset()
    tags: Mapping[str, str] = field(default_factory=dict)  # A word on a node's rim.
    bars: Mapping[str, Bars] = field(default_factory=dict)
    cut: frozenset[Edge] = frozenset()  # By an intervention: faint, and struck through.
    spread: Spread = field(default_factory=Spread)  # Makes room for the bars.

    def __or__(self, other: "Emphasis") -> "Emphasis":
        return Emphasis(**{name: mine | vars(other)[name] for name, mine in vars(self).items()})

    @property
    def room(self) -> tuple[Spread, bool]:
        """What decides where the nodes are, and roughly how large."""
        return self.spread, bool(self.bars)

    def looks(self, graph: Graph) -> dict[Edge, EdgeLook]:
        """Return the look of each edge that is not plain. A hidden cause's edges are dashed."""
        hidden = [edge for edge in graph.edges if edge.a in graph.latent and edge.symbol == "-->"]
        marked = {*self.visible, *self.causal, *self.disputed, *self.weights, *self.labels}
        looks = {edge: self._look(edge) for edge in marked}
        looks |= dict.fromkeys(self.cut, _CUT)
        return looks | {
            edge: looks[edge]._replace(dashed=True) if edge in looks else _DASHED for edge in hidden
        }

    def _look(self, edge: Edge) -> EdgeLook:
        disputed, causal = edge in self.disputed, edge in self.causal
        usual = 2.4 if causal else EdgeLook().width
        return EdgeLook(
            "lit" if disputed else "causal" if causal else "line",
            0.5 + 3 * self.weights[edge] if edge in self.weights else usual,
            disputed,
            " ".join(filter(None, ("v" * (edge in self.visible), self.labels.get(edge)))),
        )


@dataclass(frozen=True, eq=False)
class Picture:
    drawing: Drawing = field(default_factory=Drawing)
    nodes: Mapping[str, NodeFigure] = field(default_factory=dict)
    edges: Mapping[Edge, EdgeFigure] = field(default_factory=dict)
    notes: Sequence[NoteFigure] = ()
    emphasis: Emphasis = field(default_factory=Emphasis)

    @property
    def spread(self) -> Spread:
        """From the drawing's positions to the figures'."""
        return self.emphasis.spread

    @cached_property
    def figures(self) -> list[Figure]:
        """From back to front."""
        return [*self.edges.values(), *self.nodes.values(), *self.notes]

    @property
    def shapes(self) -> Iterator[Shape]:
        return (shape for figure in self.figures for shape in figure.shapes)

    @cached_property
    def bounds(self) -> Bounds:
        return union([figure.bounds for figure in self.figures]).padded(6)

    def node_at(self, point: complex, reach: float = 0) -> NodeFigure | None:
        near = [node for node in self.nodes.values() if node.outline.distance(point) <= reach]
        return min(reversed(near), key=lambda node: node.outline.distance(point), default=None)

    def edge_at(self, point: complex, reach: float) -> EdgeFigure | None:
        near = [
            (distance, figure)
            for figure in self.edges.values()
            if _holds(figure.bounds, point, reach)
            and abs(_local(figure.curve.start, figure.curve.end, point).imag)
            <= abs(figure.bend) + reach
            and (distance := figure.curve.nearest(point)[0]) <= reach
        ]
        return min(near, key=lambda pair: pair[0])[1] if near else None

    def note_at(self, point: complex) -> int | None:
        return next((n for n, note in enumerate(self.notes) if _holds(note.bounds, point, 3)), None)


def picture(
    drawing: Drawing,
    emphasis: Emphasis | None = None,
    previous: Picture | None = None,
    reroute: bool = True,
) -> Picture:
    """Return the figures of a drawing in which every node has a position.

    The figures of `previous` that have not changed are reused. Without `reroute`, as in the middle
    of a drag, edges do not yet make way for the nodes that moved.
    """
    emphasis, previous = emphasis or Emphasis(), previous or Picture()
    if drawing is previous.drawing and emphasis == previous.emphasis:
        return previous
    spread = emphasis.spread.applied(drawing)
    nodes = _nodes(spread, emphasis, previous.nodes)
    edges = _edges(drawing, nodes, emphasis.looks(drawing.graph), previous, reroute)
    known = {figure.note: figure for figure in previous.notes}
    notes = [known.get(note) or NoteFigure(note) for note in spread.notes]
    return Picture(drawing, nodes, edges, notes, emphasis)


def is_slow(drawing: Drawing, emphasis: Emphasis, previous: Picture) -> bool:
    """Tell whether `picture` would have to route more edges than fit in a frame or two."""
    edges, places = drawing.graph.edges, previous.drawing.positions
    if len(edges) <= _MANY:
        return False
    if emphasis.room != previous.emphasis.room:
        return True
    if drawing is previous.drawing:
        return False
    moved = sum(places.get(name) != at for name, at in drawing.positions.items())
    gone = len(places.keys() - drawing.positions.keys())
    return moved + gone > _FEW or len({*edges} - previous.edges.keys()) > _MANY


def _nodes(
    drawing: Drawing, emphasis: Emphasis, known: Mapping[str, NodeFigure]
) -> dict[str, NodeFigure]:
    holders, plain, figures = drawing.graph.roles, NodeLook(), {}
    looks = {
        name: NodeLook(
            tuple(role for role in ROLE_TITLES if name in holders[role]),
            name in emphasis.shaded,
            emphasis.tags.get(name, ""),
            emphasis.bars.get(name),
        )
        for name in emphasis.shaded.union(emphasis.tags, emphasis.bars, *holders.values())
    }
    for name in drawing.graph.nodes:
        at, look, old = drawing.positions[name], looks.get(name, plain), known.get(name)
        same = old is not None and old.at == at and old.look == look
        figures[name] = old if old and same else NodeFigure(name, at, look)
    return figures


def _moved(before: Mapping[str, NodeFigure], after: Mapping[str, NodeFigure]) -> set[str]:
    """Return the nodes that came, went, moved or changed their size."""
    return {
        name
        for name in before.keys() | after.keys()
        if (new := after.get(name)) is not (old := before.get(name))
        and not (new and old and new.outline == old.outline)
    }


def _edges(
    drawing: Drawing,
    nodes: Mapping[str, NodeFigure],
    looks: Mapping[Edge, EdgeLook],
    previous: Picture,
    reroute: bool,
) -> Mapping[Edge, EdgeFigure]:
    before, graph = previous.drawing, drawing.graph
    moved = _moved(previous.nodes, nodes)
    changed = {*drawing.bends.items()} ^ {*before.bends.items()}
    stale = {edge for edge, _ in changed}
    if graph.edges is not before.graph.edges:  # A bow may have come or gone.
        stale |= {Edge(a, "<->", b).canonical() for a, _, b in {*graph.edges} ^ {*previous.edges}}
    elif not (moved or stale) and looks == previous.emphasis.looks(before.graph):
        return previous.edges
    router, plain, figures = _Router(drawing, nodes), EdgeLook(), {}
    few = len(moved) <= _FEW
    spots = [
        each[name].outline for name in moved for each in (nodes, previous.nodes) if name in each
    ]
    around = union([Bounds(x, y, x, y) for x, y, *_ in spots]).padded(_REACH)
    for edge in graph.edges:
        old, look = previous.edges.get(edge), looks.get(edge, plain)
        ends_moved = edge.a in moved or edge.b in moved
        in_doubt = old is None or edge in stale or (ends_moved and few)
        if old and reroute and spots and not in_doubt:
            in_doubt = not few or (around.meets(old.bounds) and router.disturbed(edge, spots))
        bend = old.bend if old and not in_doubt else router.bend(edge)
        if old is None or ends_moved or bend != old.bend:
            curve = edge_curve(nodes[edge.a].outline, nodes[edge.b].outline, bend)
            figures[edge] = EdgeFigure(edge, curve, bend, look)
        else:
            figures[edge] = old if old.look == look else EdgeFigure(edge, old.curve, bend, look)
    return figures


class _Router:
    """Bends edges around the nodes in their way, and the two edges of a bow apart."""

    def __init__(self, drawing: Drawing, nodes: Mapping[str, NodeFigure]) -> None:
        self._drawing, self._nodes = drawing, nodes

    def bend(self, edge: Edge) -> float:
        if edge in self._drawing.bends:
            return self._drawing.bends[edge]
        a, b = self._nodes[edge.a].outline, self._nodes[edge.b].outline
        side = 0.0
        if edge.symbol == "<->" and frozenset((edge.a, edge.b)) in self._bows:
            arrow = next(e for e in self._drawing.graph.edges_between(edge.a, edge.b) if e != edge)
            taken = self.bend(arrow.canonical()) * (1 if arrow.symbol == "-->" else -1)
            side = -BOW if taken > 0 or (not taken and a.x <= b.x) else BOW
        others = self._near(a, b)
        return clear_bend(a, b, others, side) if len(others) <= CROWD else side

    def disturbed(self, edge: Edge, spots: Sequence[Outline]) -> bool:
        left, top, right, bottom = self._region(*(self._nodes[n].outline for n in edge[::2]))
        return any(left <= spot.x <= right and top <= spot.y <= bottom for spot in spots)

    def _region(self, a: Outline, b: Outline) -> Bounds:
        """Return the rectangle that holds the centre of each node that the edge could hit."""
        across, down = b.x - a.x, b.y - a.y
        length = abs(complex(across, down)) or 1
        bulge = bend_limit(length) / length
        wide, high = (
            abs(across) / 2 + bulge * abs(down) + 100,
            abs(down) / 2 + bulge * abs(across) + 50,
        )
        x, y = a.x + across / 2, a.y + down / 2
        return Bounds(x - wide, y - high, x + wide, y + high)

    def _near(self, a: Outline, b: Outline) -> list[Outline]:
        left, top, right, bottom = self._region(a, b)
        xs, outlines = self._by_x
        column = map(outlines.__getitem__, range(bisect_left(xs, left), bisect_right(xs, right)))
        inside = (each for each in column if top <= each.y <= bottom and a is not each is not b)
        return list(islice(inside, CROWD + 1))

    @cached_property
    def _by_x(self) -> tuple[list[float], list[Outline]]:
        outlines = sorted(figure.outline for figure in self._nodes.values())
        return [outline.x for outline in outlines], outlines

    @cached_property
    def _bows(self) -> set[frozenset[str]]:
        pairs = Counter(frozenset((a, b)) for a, _, b in self._drawing.graph.edges)
        return {pair for pair, count in pairs.items() if count > 1}


def _local(start: complex, end: complex, point: complex) -> complex:
    return (point - start) / direction(end - start)


def _holds(area: Bounds, point: complex, margin: float) -> bool:
    left, top, right, bottom = area
    x, y = point.real, point.imag
    return left - margin <= x <= right + margin and top - margin <= y <= bottom + margin
