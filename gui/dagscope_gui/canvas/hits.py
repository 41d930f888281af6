"""What is under the pointer, and the shapes that show what a press would take hold of."""

from collections.abc import Iterator
from typing import NamedTuple

from dagscope.drawing.figures import EdgeFigure, NodeFigure
from dagscope.drawing.geometry import as_point, direction, edge_curve
from dagscope.drawing.picture import Picture
from dagscope.drawing.shapes import Circle, Rectangle, Shape, Stroke
from dagscope.graph.edge import Edge
from dagscope_gui.canvas.surface import frame
from dagscope_gui.document import edits
from dagscope_gui.document.stage import Selection


class Hit(NamedTuple):
    node: NodeFigure | None = None
    on_rim: bool = False
    edge: EdgeFigure | None = None
    end: str | None = None  # The node at whose end of the edge.
    changed: Edge | None = None  # What a click on that end would make of the edge.
    note: int | None = None
    row: int | None = None  # Among the node's belief bars.

    @property
    def selection(self) -> Selection:
        return Selection(
            (self.node.name,) if self.node else (),
            frozenset([self.edge.edge] if self.edge else []),
            frozenset([] if self.note is None else [self.note]),
        )

    @property
    def for_a_click(self) -> "Hit":
        """Where an edge meets a rim, a drag is for the node and a click is for the edge."""
        return self._replace(node=None) if self.edge else self


def rim_reach(zoom: float) -> float:
    return min(9 / zoom, 20)


def hit_at(picture: Picture, point: complex, zoom: float, editable: bool) -> Hit:
    node = picture.node_at(point, rim_reach(zoom) if editable else 2)
    depth = node.outline.distance(point) if node else 0
    if node and depth <= 1:
        for number, (left, top, right, bottom) in enumerate(node.rows):
            if left <= point.real <= right and top <= point.imag <= bottom:
                return Hit(node, row=number)
        return Hit(node, on_rim=editable and depth > -min(5 / zoom, 7))
    if figure := picture.edge_at(point, (4 if node else 7) / zoom):
        edge, (start, _, end) = figure.edge, figure.curve
        distance, name = min((abs(point - start), edge.a), (abs(point - end), edge.b))
        if distance >= min(16, abs(end - start) / 3):
            return Hit(node, bool(node), figure)
        changed = edits.with_next_mark(picture.drawing.graph.kind, edge, name) if editable else None
        return Hit(node, bool(node), figure, name, changed)
    return Hit(node, editable) if node else Hit(note=picture.note_at(point))


def affordances(hit: Hit, point: complex, editable: bool) -> Iterator[Shape]:
    """A ring on a mark, a line on an edge, a frame on a bar, or a dot on a rim."""
    if hit.edge:
        start, control, end = hit.edge.curve
        if hit.end and (hit.changed or not editable):
            tip = start if hit.end == hit.edge.edge.a else end
            centre = as_point(tip + 5 * direction(control - tip))
            yield Rectangle(centre, 10, 10, 10, None, "accent", 1.5)
        else:
            yield Stroke(as_point(start), as_point(control), as_point(end), "accent", 2)
    elif hit.node and hit.row is not None:
        yield frame(hit.node.rows[hit.row], None, "accent", 3)
    elif hit.node and editable:
        outline = hit.node.outline
        far = outline.centre + 999 * direction(point - outline.centre)
        rim = edge_curve(outline, outline._replace(x=far.real, y=far.imag), 0).start
        yield Circle(as_point(rim), 5, "accent" if hit.on_rim else "node", "accent", 1.5)
