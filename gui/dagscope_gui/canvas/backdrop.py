"""The figures that stand still, kept as a pixmap."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from time import perf_counter

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from dagscope.drawing.figures import Figure
from dagscope.drawing.shapes import Bounds, Shape
from dagscope_gui.painting import paint
from dagscope_gui.theme import theme

_SLICE_SECONDS = 0.009
_BATCH = 250  # Shapes between looks at the clock.


class Backdrop:
    """A big picture is painted a slice at a time, so that no frame waits for all of it."""

    def __init__(
        self, widget: QWidget, transform: QTransform, figures: Sequence[Figure], bolder: float
    ) -> None:
        self.figures, self.transform, self.done = set(figures), transform, False
        self.colours, self._ratio = theme().colours, widget.devicePixelRatio()
        self._size, self._bolder = widget.size(), bolder
        self._pixmap = QPixmap(self._size * self._ratio)
        self._pixmap.setDevicePixelRatio(self._ratio)
        self._pixmap.fill(QColor(self.colours["canvas"]))
        self._shapes = in_sight(figures, widget, transform)

    def add(self, shapes: Iterable[Shape]) -> None:
        self._shapes = chain(self._shapes, shapes)

    def suits(self, widget: QWidget, transform: QTransform) -> bool:
        mine = self._size, self._ratio, self.transform, self.colours
        return mine == (widget.size(), widget.devicePixelRatio(), transform, theme().colours)

    def go_on(self) -> None:
        deadline = perf_counter() + _SLICE_SECONDS
        with QPainter(self._pixmap) as painter:
            painter.setTransform(self.transform)
            while not self.done and perf_counter() < deadline:
                batch = list(islice(self._shapes, _BATCH))
                paint(painter, batch, self.colours, self._bolder)
                self.done = len(batch) < _BATCH

    def show(self, painter: QPainter, transform: QTransform) -> None:
        """Paint it where it belongs under `transform`, which may be newer than its own."""
        if transform != self.transform:
            painter.setTransform(self.transform.inverted()[0] * transform)
        painter.drawPixmap(0, 0, self._pixmap)


def in_sight(figures: Iterable[Figure], widget: QWidget, transform: QTransform) -> Iterator[Shape]:
    page = transform.inverted()[0].mapRect(QRectF(widget.rect())).adjusted(-8, -8, 8, 8)
    sight = Bounds(page.left(), page.top(), page.right(), page.bottom())
    return (shape for figure in figures if sight.meets(figure.bounds) for shape in figure.shapes)
