"""What a drag of the mouse does. One gesture is active at a time; points are on the page."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from dagscope.drawing.drawing import Point
from dagscope.drawing.figures import EdgeFigure, EdgeLook, NodeFigure
from dagscope.drawing.geometry import Outline, as_point, bend_through, edge_curve
from dagscope.drawing.shapes import Bounds, Rectangle, Shape, Stroke, union
from dagscope.graph.edge import Edge
from dagscope_gui.canvas.hits import rim_reach
from dagscope_gui.canvas.surface import frame
from dagscope_gui.document import edits
from dagscope_gui.document.stage import Motion, Selection

if TYPE_CHECKING:
    from dagscope_gui.canvas.canvas import Canvas

GRID = 20.0
_MOST_CARRIED = 150  # More nodes than this stay where they are until the drop; a frame moves.
_SNAP = 6.0  # In pixels of the screen.


class Gesture:
    def __init__(self, canvas: "Canvas", start: complex) -> None:
        self.canvas, self.editor, self.stage = canvas, canvas.editor, canvas.stage
        self.start = start

    def move(self, point: complex, free: bool) -> None:
        """Follow the pointer; `free` is true while Alt turns snapping off."""

    def finish(self, point: complex) -> None:
        """The button was released after a drag."""

    def cancel(self) -> None:
        self.stage.move(None)

    def _keep(self, label: str, motion: Motion | None) -> None:
        if motion:
            self.editor.apply(label, edits.moved(self.editor.project, motion))
            self.stage.move(None)

    def _dashed(self, area: Bounds) -> Rectangle:
        return frame(area, None, "accent", 0)._replace(
            width=1 / self.canvas.camera.zoom, dashed=True
        )


class Pan(Gesture):
    def move(self, point: complex, free: bool) -> None:
        camera = self.canvas.camera
        camera.pan((point - self.start) * camera.zoom)


class Band(Gesture):
    """Selects what a rectangle touches."""

    def __init__(self, canvas: "Canvas", start: complex) -> None:
        super().__init__(canvas, start)
        self._before = self.stage.selection

    def move(self, point: complex, free: bool) -> None:
        left, right = sorted((self.start.real, point.real))
        top, bottom = sorted((self.start.imag, point.imag))
        area, picture = Bounds(left, top, right, bottom), self.canvas.picture
        nodes = tuple(name for name, node in picture.nodes.items() if area.meets(node.bounds))
        notes = frozenset(n for n, note in enumerate(picture.notes) if area.meets(note.bounds))
        self.stage.select(self._before ^ Selection(nodes, notes=notes))
        self.canvas.set_overlay([self._dashed(area)])

    def cancel(self) -> None:
        self.stage.select(self._before)


class Move(Gesture):
    """Moves the selection. The node that is held snaps into line with the others."""

    def __init__(self, canvas: "Canvas", start: complex, held: NodeFigure | None) -> None:
        super().__init__(canvas, start)
        self._held, self._home = held, canvas.selected_places()
        nodes = canvas.picture.nodes
        self._others = [node.at for name, node in nodes.items() if name not in self._home.positions]
        self._area = union([nodes[name].bounds for name in self._home.positions])
        self._shift = 0j

    def move(self, point: complex, free: bool) -> None:
        shift, guides = point - self.start, list[Shape]()
        if self._held and not free:
            home = complex(*self._held.at)
            target, guides = self._snapped(as_point(home + shift))
            shift = complex(*target) - home
        self._shift = self.canvas.picture.spread.back(shift)
        if len(self._home.positions) > _MOST_CARRIED:
            outline = self._dashed(self._area)
            guides.append(outline._replace(centre=edits.shifted(outline.centre, shift)))
        else:
            self.stage.move(shifted(self._home, self._shift))
        self.canvas.set_overlay(guides)

    def finish(self, point: complex) -> None:
        self._keep(f"Move {self.canvas.selection_name()}", shifted(self._home, self._shift))

    def _snapped(self, point: Point) -> tuple[Point, list[Shape]]:
        zoom, target, anchors = self.canvas.camera.zoom, list(point), []
        for axis, value in enumerate(point):
            near = [other for other in self._others if abs(other[axis] - value) < _SNAP / zoom]
            if near:
                anchors.append(min(near, key=lambda other: abs(complex(*other) - complex(*point))))
                target[axis] = anchors[-1][axis]
            elif self.canvas.snaps_to_grid:
                target[axis] = round(value / GRID) * GRID
        at = Point(*target)
        return at, [Stroke(anchor, anchor, at, "accent", 1 / zoom, True) for anchor in anchors]


def shifted(home: Motion, shift: complex) -> Motion:
    return Motion(
        positions={name: edits.shifted(at, shift) for name, at in home.positions.items()},
        notes={number: edits.shifted(at, shift) for number, at in home.notes.items()},
    )


class Bend(Gesture):
    def __init__(self, canvas: "Canvas", start: complex, edge: Edge) -> None:
        super().__init__(canvas, start)
        self._edge = edge

    def move(self, point: complex, free: bool) -> None:
        a, b = (self.canvas.picture.nodes[name].outline.centre for name in self._edge[::2])
        bend = bend_through(a, b, point)
        straight = not free and abs(bend) < _SNAP / self.canvas.camera.zoom
        self.stage.move(Motion(bends={self._edge: 0.0 if straight else round(bend, 1)}))

    def finish(self, point: complex) -> None:
        self._keep(f"Bend {self._edge}", self.stage.motion)


class Connect(Gesture):
    """From a rim to another node, or into empty space for a new child. With Shift it draws ↔."""

    def __init__(self, canvas: "Canvas", start: complex, source: NodeFigure, both: bool) -> None:
        super().__init__(canvas, start)
        self._source, self._both = source, both

    def move(self, point: complex, free: bool) -> None:
        self.canvas.set_overlay(self._preview(point))

    def finish(self, point: complex) -> None:
        target = self._target(point)
        if target is None:
            self.canvas.naming.add_variable(as_point(point), self._source.name)
            self.canvas.set_overlay(self._preview(point))
        elif target is not self._source:
            edge = self._edge(target.name)
            self.editor.attempt(f"Add {edge}", edits.connect, [edge])

    def _target(self, point: complex) -> NodeFigure | None:
        return self.canvas.picture.node_at(point, rim_reach(self.canvas.camera.zoom))

    def _edge(self, target: str) -> Edge:
        edge = edits.new_edge(self.editor.graph, self._source.name, target)
        return edge._replace(symbol="<->") if self._both else edge

    def _preview(self, point: complex) -> Iterable[Shape]:
        target = self._target(point)
        if target is self._source:
            return ()
        end = target.outline if target else Outline(point.real, point.imag, 0, 0, 0)
        curve = edge_curve(self._source.outline, end, 0)
        arrow = EdgeFigure(self._edge(""), curve, 0, EdgeLook("accent", 1.8)).shapes
        return (*arrow, target.rim(3, None, "accent", 2)) if target else arrow
