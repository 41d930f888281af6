"""The picture with its superpixels, their graph, the strokes and the labelling."""

from collections import defaultdict

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from dagscope.models.brushwork import Stroke
from dagscope_gui.panels.model.segmenting.work import Layer, Scene
from dagscope_gui.theme import theme_colour

_INKS = {True: "#f0e442", False: "#0072b2"}  # Light and dark, so that hue alone does not tell.
_BRUSH = 5.0  # Its radius, in pixels of the screen.
_MOST_DOTS = 1_200
_STEPS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1)}
_STEPS[Qt.Key.Key_Down] = 0, 1


def as_image(layer: Layer) -> QImage:
    width, height, pixels = layer
    return QImage(pixels, width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()


class PictureView(QWidget):
    """The right button brushes the other side. The arrow keys move a brush, and Space dabs."""

    brushed = Signal(object)  # A `Stroke`.

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.strokes: tuple[Stroke, ...] = ()
        self.foreground, self.with_borders, self.with_graph = True, True, False
        self.agreements: list[float] = []
        self._picture = self._borders = self._veil = QImage()
        self._lines: QPixmap | None = None
        self._edges: list[QLineF] = []
        self._wet: Stroke | None = None
        self._caret: QPointF | None = None
        self.setMinimumSize(320, 240)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("Picture. Arrow keys move the brush, and Space dabs.")

    def show_scene(self, scene: Scene | None) -> None:
        self.scene, self._veil, self._caret, self.agreements = scene, QImage(), None, []
        if scene:
            self._picture, self._borders = as_image(scene.picture), as_image(scene.borders)
            self._edges = [QLineF(*scene.centres[a], *scene.centres[b]) for a, b in scene.pairs]
        self._lines = None
        self.update()

    def show_labelling(self, veil: Layer | None, agreements: list[float]) -> None:
        self._veil = as_image(veil) if veil else QImage()
        if agreements != self.agreements:
            self.agreements, self._lines = agreements, None
        self.update()

    @property
    def to_screen(self) -> QTransform:
        width, height = max(self._picture.width(), 1), max(self._picture.height(), 1)
        zoom = min((self.width() - 24) / width, (self.height() - 24) / height)
        left, top = (self.width() - zoom * width) / 2, (self.height() - zoom * height) / 2
        return QTransform(zoom, 0, 0, zoom, left, top)

    def resizeEvent(self, event: object) -> None:
        self._lines = None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme_colour("canvas"))
            if self.scene is None:
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.to_screen)
            for image in (self._picture, *[self._borders] * self.with_borders, self._veil):
                painter.drawImage(QRectF(self._picture.rect()), image)
            if self.with_graph:
                painter.resetTransform()
                painter.drawPixmap(0, 0, self._graph(self.scene))
                painter.setTransform(self.to_screen)
            for stroke in (*self.strokes, *filter(None, [self._wet])):
                _paint_stroke(painter, stroke)
            if self._caret is not None and self.hasFocus():
                for colour, width in (("#000000", 4), (_INKS[self.foreground], 2)):
                    painter.setPen(QPen(QColor(colour), width * self._radius / _BRUSH))
                    painter.drawEllipse(self._caret, 2 * self._radius, 2 * self._radius)

    def _graph(self, scene: Scene) -> QPixmap:
        """An edge is the thicker the more it pulls its ends to agree; one that repels is dashed."""
        if self._lines is None:
            self._lines = QPixmap(self.size() * self.devicePixelRatio())
            self._lines.setDevicePixelRatio(self.devicePixelRatio())
            self._lines.fill(Qt.GlobalColor.transparent)
            widths = defaultdict[int, list[QLineF]](list)  # In tenths. A change of pen is slow.
            for edge, rho in zip(self._edges, self.agreements, strict=False):
                widths[int(34 * rho) - 14 if rho >= 0.5 else 0].append(edge)
            fine = len(scene.centres) > _MOST_DOTS  # Hairlines crowd less, and are far faster.
            with QPainter(self._lines) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setTransform(self.to_screen)
                for width, edges in widths.items():
                    pulls = QPen(QColor(255, 255, 255, 210), width / (20 if fine else 10))
                    pen = pulls if width else QPen(QColor("#ff9a4d"), 1, Qt.PenStyle.DashLine)
                    pen.setCosmetic(True)
                    painter.setPen(pen)
                    painter.drawLines(edges)
                pixel = self._radius / _BRUSH
                painter.setPen(QPen(QColor("#1e293b"), pixel))
                painter.setBrush(QColor("#ffffff"))
                for centre in () if fine else scene.centres:
                    painter.drawEllipse(QPointF(*centre), 2.6 * pixel, 2.6 * pixel)
        return self._lines

    @property
    def _radius(self) -> float:
        return _BRUSH / self.to_screen.m11()

    def _point(self, event: QMouseEvent) -> tuple[float, float]:
        at = self.to_screen.inverted()[0].map(event.position())
        return round(at.x(), 2), round(at.y(), 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.scene and self._wet is None:
            side = self.foreground != (event.button() == Qt.MouseButton.RightButton)
            self._wet, self._caret = Stroke(side, (self._point(event),), self._radius), None
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wet:
            self._wet = self._wet._replace(points=(*self._wet.points, self._point(event)))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        stroke, self._wet = self._wet, None
        area = QRectF(self._picture.rect())
        if stroke and any(area.contains(*point) for point in stroke.points):
            self.brushed.emit(stroke)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, area = Qt.Key(event.key()), QRectF(self._picture.rect())
        at = area.center() if self._caret is None else self._caret
        if self.scene and key in _STEPS:
            ahead = at + QPointF(*_STEPS[key]) * 4 * self._radius
            self._caret = ahead if area.contains(ahead) else at
        elif self.scene and key == Qt.Key.Key_Space:
            self._caret = at
            self.brushed.emit(Stroke(self.foreground, ((at.x(), at.y()),), self._radius))
        else:
            super().keyPressEvent(event)
        self.update()


def _paint_stroke(painter: QPainter, stroke: Stroke) -> None:
    x, y = stroke.points[0]
    line = QPolygonF([QPointF(x - 0.01, y), *(QPointF(*point) for point in stroke.points)])
    rim = "#000000" if stroke.foreground else "#ffffff"
    for colour, width in ((rim, 2.4), (_INKS[stroke.foreground], 1.9)):
        pen = QPen(QColor(colour), width * stroke.radius)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.drawPolyline(line)
