"""A widget that paints a picture, with what is lit and selected on top."""

from collections.abc import Iterable, Iterator
from itertools import chain

from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from dagscope.drawing.drawing import Point
from dagscope.drawing.figures import Figure
from dagscope.drawing.geometry import as_point
from dagscope.drawing.glow import glowing, lit_shapes
from dagscope.drawing.legend import legend
from dagscope.drawing.picture import Picture
from dagscope.drawing.shapes import Bounds, Rectangle, Shape, bounds, union
from dagscope_gui.canvas.backdrop import Backdrop, in_sight
from dagscope_gui.canvas.camera import Camera
from dagscope_gui.document.stage import Stage
from dagscope_gui.painting import paint
from dagscope_gui.theme import theme

_MOST_LIVE = 200  # More lit and selected things than this are painted into the backdrop.
_MOST_RESTYLED = 50  # More nodes with new bars than this are not painted over the backdrop.


def frame(area: Bounds, fill: str | None, colour: str, radius: float = 4) -> Rectangle:
    centre = Point(area.left + area.width / 2, area.top + area.height / 2)
    return Rectangle(centre, area.width / 2, area.height / 2, radius, fill, colour, 1)


class Surface(QWidget):
    """The figures that stand still are kept as a pixmap, so a drag paints only those that move."""

    def __init__(self, stage: Stage, camera: Camera) -> None:
        super().__init__()
        self.stage, self.camera = stage, camera
        self.picture = Picture()
        self.overlay: list[Shape] = []  # What the pointer or a gesture adds.
        self.cause: Picture | None = None  # In a derived view, the lit part of the drawing.
        self.faded = False  # While the picture is out of date.
        self.with_legend = False
        self.bolder = 0.0  # What is added to the width of every line.
        self._backdrop: Backdrop | None = None
        self._coming: Backdrop | None = None
        self._still: list[Figure] = []
        self._put_off: set[Figure] = set()  # Their old look stands in until the next backdrop.
        self._outdated = False  # Whether `_backdrop` has other figures than `_still`.
        self._moving = False
        self._baked: object = None  # What is lit and selected, if the backdrop is to show it.
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        camera.changed.connect(self.update)
        theme().changed.connect(self.update)
        stage.light_changed.connect(self.update)
        stage.selection_changed.connect(self.update)

    def set_picture(self, picture: Picture, in_motion: bool = False) -> None:
        if picture is self.picture and not self._moving:
            return
        before, self.picture, self._moving = self.picture, picture, in_motion
        figures = set(picture.figures)
        if not (
            figures.issuperset(self._still) and (in_motion or len(figures) == len(self._still))
        ):
            kept = figures.intersection(before.figures)
            self._still = [each for each in picture.figures if each in kept or not in_motion]
            self._coming, self._outdated = None, True
            restyled: set[Figure] = {
                node
                for name, node in picture.nodes.items()
                if node not in kept
                and (old := before.nodes.get(name))
                and old.outline == node.outline
            }
            self._put_off = restyled if len(restyled) > _MOST_RESTYLED and not in_motion else set()
            if len(kept) + len(restyled) < len(figures) / 2:  # Too little is left to stand in.
                self._backdrop = None
        self.update()

    @property
    def painting(self) -> bool:
        """Whether some of the picture is still to come."""
        behind = self._outdated or self._coming is not None or self._to_bake() != self._baked
        return behind and self.isVisible()

    def set_camera(self, camera: Camera) -> None:
        if camera is not self.camera:
            self.camera.changed.disconnect(self.update)
            self.camera = camera
            camera.changed.connect(self.update)
            self.update()

    def embolden(self, bolder: float) -> None:
        self.bolder, self._backdrop, self._coming = bolder, None, None
        self.update()

    def set_overlay(self, shapes: Iterable[Shape]) -> None:
        if (shapes := list(shapes)) != self.overlay:
            self.overlay = shapes
            self.update()

    def to_page(self, position: QPoint | QPointF) -> complex:
        offset = complex(position.x() - self.width() / 2, position.y() - self.height() / 2)
        return self.camera.centre + offset / self.camera.zoom

    def to_screen(self, point: complex | Point) -> QPoint:
        x, y = point if isinstance(point, Point) else as_point(point)
        return self._transform().map(QPointF(x, y)).toPoint()

    @property
    def visible_area(self) -> Bounds:
        corners = self.to_page(QPoint()), self.to_page(QPoint(self.width(), self.height()))
        return Bounds(*as_point(corners[0]), *as_point(corners[1]))

    def paintEvent(self, event: QPaintEvent) -> None:
        transform, colours = self._transform(), theme().colours
        backdrop = self._renew_backdrop(transform)
        fresh = [figure for figure in self.picture.figures if figure not in backdrop.figures]
        fresh = [figure for figure in fresh if figure not in self._put_off]
        with QPainter(self) as painter:
            if not backdrop.suits(self, transform):
                painter.fillRect(self.rect(), QColor(colours["canvas"]))
            backdrop.show(painter, transform)
            painter.setTransform(transform)
            paint(painter, in_sight(fresh, self, transform), colours, self.bolder)
            tags = (shape for node in self.picture.nodes.values() for shape in node.tag)
            marks = () if self._baked else self._marks()
            paint(painter, chain(marks, tags, self.overlay), colours, self.bolder)
            painter.resetTransform()
            if self.with_legend and (key := legend(self.picture, Point(18, 14))):
                area = union([bounds(shape) for shape in key]).padded(8)
                paint(painter, (frame(area, "surface", "border", 8), *key), colours)
            if self.faded:
                painter.setOpacity(0.75)
                painter.fillRect(self.rect(), QColor(colours["canvas"]))

    def _transform(self) -> QTransform:
        zoom, corner = self.camera.zoom, self.to_page(QPoint())
        return QTransform(zoom, 0, 0, zoom, -corner.real * zoom, -corner.imag * zoom)

    def _renew_backdrop(self, transform: QTransform) -> Backdrop:
        """Return the best there is. One under way is finished even if the camera has moved on."""
        if (baked := self._to_bake()) != self._baked:
            self._baked, self._coming, self._outdated = baked, None, True
        shown, coming = self._backdrop, self._coming
        if shown and not self._outdated and shown.suits(self, transform):
            return shown
        if coming is None:
            coming = self._coming = Backdrop(self, transform, self._still, self.bolder)
            coming.add(self._marks() if baked else ())
        coming.go_on()
        if coming.done:
            self._backdrop, self._coming, self._outdated = coming, None, False
        if not (coming.done and coming.suits(self, transform)):
            QTimer.singleShot(0, self, self.update)
        return self._backdrop or coming

    def _to_bake(self) -> object:
        lit, selection = self.stage.lit, self.stage.selection
        count = sum(map(len, (lit.nodes, lit.edges, selection.nodes, selection.edges)))
        crowded = count > _MOST_LIVE and not self.stage.motion
        return (lit, selection, self.cause) if crowded else None

    def _marks(self) -> Iterator[Shape]:
        return chain(self._lit(), self._selected())

    def _lit(self) -> Iterator[Shape]:
        source = self.cause or self.picture
        for name in sorted(source.nodes.keys() - self.picture.nodes.keys()) if self.cause else ():
            yield from source.nodes[name].shapes
        yield from lit_shapes(source, self.stage.lit, self._boost)

    def _selected(self) -> Iterator[Shape]:
        selection, picture = self.stage.selection, self.picture
        edges = [picture.edges[edge] for edge in sorted(selection.edges) if edge in picture.edges]
        yield from glowing(edges, "accent_fill", "accent", self._boost)
        rimmed, width = (picture.nodes.get(name) for name in selection.nodes), 2 * self._boost
        yield from (node.rim(3, None, "accent", width) for node in rimmed if node)
        for number in selection.notes:
            if number < len(picture.notes):
                yield frame(picture.notes[number].bounds.padded(5), None, "accent")

    @property
    def _boost(self) -> float:
        """Highlights stay thick enough to find in a graph that is zoomed far out."""
        return max(1.0, 0.6 / self.camera.zoom)
