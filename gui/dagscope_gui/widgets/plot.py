"""The plots that the engine lays out, painted by Qt."""

from collections.abc import Callable
from functools import lru_cache, partial
from math import ceil
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QBrush, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from dagscope.drawing.shapes import DASHES
from dagscope.plots.pair import pair
from dagscope.plots.sheet import Dots, Sheet, Trace
from dagscope_gui.painting import paint, type_scale
from dagscope_gui.theme import theme, theme_colour
from dagscope_gui.widgets.text import tooltip

if TYPE_CHECKING:
    from dagscope.data.plots import Plot


class PlotView(QWidget):
    """It is as high as the plot that `lay_out` returns for its width."""

    def __init__(self, lay_out: Callable[[int], Sheet], name: str, description: str = "") -> None:
        super().__init__()
        self._sheet = lru_cache(maxsize=4)(lay_out)
        self.setAccessibleName(name)
        self.setAccessibleDescription(description)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return ceil(self._at(int(width / type_scale(self))).height * type_scale(self))

    def paintEvent(self, event: QEvent) -> None:
        paint_sheet(self, lambda width, _: self._at(width))

    def _at(self, width: int) -> Sheet:
        return self._sheet(max(width, 100))


class PairPlot(QWidget):
    """Shows what `dagscope.data.plots.pair_plot` returns. Its sentence is the tooltip."""

    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.setAccessibleName("Plot")
        self.setMinimumSize(200, 80)

    def sizeHint(self) -> QSize:
        return QSize(340, 190)

    def show_plot(self, plot: "Plot | None") -> None:
        self.plot = plot
        self.setAccessibleDescription(plot.sentence if plot else "")
        self.setToolTip(tooltip(self.accessibleDescription()))
        self.update()

    def paintEvent(self, event: QEvent) -> None:
        if self.plot:
            paint_sheet(self, partial(pair, self.plot))


def paint_sheet(widget: QWidget, lay_out: Callable[[int, int], Sheet]) -> None:
    """Fill the widget with a plot, whose type grows with the widget's."""
    scale = type_scale(widget)
    sheet = lay_out(int(widget.width() / scale), int(widget.height() / scale))
    with QPainter(widget) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        for shape in sheet.shapes:
            if isinstance(shape, Dots):
                colour = theme_colour(shape.colour, shape.opacity)
                painter.setPen(QPen(colour, shape.diameter, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(_polygon(shape))
            elif isinstance(shape, Trace):
                _trace(painter, shape)
            else:
                paint(painter, [shape], theme().colours)


def _trace(painter: QPainter, shape: Trace) -> None:
    pen = QPen(theme_colour(shape.colour), shape.width, c=Qt.PenCapStyle.FlatCap)
    if shape.dashed:
        pen.setDashPattern([length / shape.width for length in DASHES])
    painter.setPen(pen if shape.width else QPen(Qt.PenStyle.NoPen))
    if shape.fill:
        painter.setBrush(QBrush(theme_colour(shape.colour, shape.fill)))
        painter.drawPolygon(_polygon(shape))
    else:
        painter.drawPolyline(_polygon(shape))


def _polygon(shape: Trace | Dots) -> QPolygonF:
    return QPolygonF([QPointF(*point) for point in shape.points])
