"""The evidence behind an answer, painted."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from dagscope.discovery.signs.answer import Bars, Grid, Scatter, Simplex
from dagscope.drawing.shapes import Bounds, Shape
from dagscope.prose import figure
from dagscope_gui.painting import font, paint
from dagscope_gui.theme import theme, theme_colour
from dagscope_gui.widgets.layouts import column

_Align = Qt.AlignmentFlag
_LINE = 19
_MOST_COLUMNS = 8


def _write(
    painter: QPainter,
    area: QRectF,
    text: str,
    align: _Align = _Align.AlignHCenter,
    colour: str = "muted",
) -> None:
    painter.setPen(theme_colour(colour))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()))
    painter.drawText(area, align | _Align.AlignVCenter, fitted)


def _range(values: Iterable[float], trim: float = 0) -> tuple[float, float]:
    ordered = sorted(values)
    cut = int(len(ordered) * trim)
    low, high = ordered[cut], ordered[-1 - cut]
    return (low, high) if high > low else (low - 1, low + 1)


class _Plot(QWidget):
    def __init__(self, title: str, height: int) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setMinimumHeight(height)
        theme().changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(11))
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError


class ScatterPlot(_Plot):
    def __init__(self, plot: Scatter) -> None:
        super().__init__(plot.title, 170 if plot.curve else 112)
        self._plot = plot
        # A few wild points would squeeze all the others into a line.
        self._ranges = [_range(values, 0.004) for values in zip(*plot.points, strict=True)]

    def draw(self, painter: QPainter) -> None:
        plot, ((left, right), (bottom, top)) = self._plot, self._ranges
        frame = QRectF(18.5, 0.5, self.width() - 19, self.height() - 17)
        inner = frame.adjusted(5, 5, -5, -5)

        def placed(points: Sequence[tuple[float, float]]) -> QPolygonF:
            across, up = inner.width() / (right - left), inner.height() / (top - bottom)
            corner = inner.bottomLeft()
            return QPolygonF([corner + QPointF((x - left) * across, (bottom - y) * up)
                              for x, y in points])  # fmt: skip

        painter.setPen(theme_colour("border"))
        painter.drawRect(frame)
        below = QRectF(frame.left(), frame.bottom(), frame.width(), 16)
        _write(painter, below, figure(left, digits=2), _Align.AlignLeft)
        _write(painter, below, figure(right, digits=2), _Align.AlignRight)
        _write(painter, below.adjusted(55, 0, -55, 0), plot.across)
        painter.rotate(-90)
        _write(painter, QRectF(-frame.bottom(), 0, frame.height(), 16), plot.up)
        painter.resetTransform()
        painter.setClipRect(frame)
        painter.setPen(QPen(theme_colour("outcome", 0.5), 3, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(placed(plot.points))
        painter.setPen(QPen(theme_colour("lit"), 2))
        painter.drawPolyline(placed(plot.curve))


class BarPlot(_Plot):
    def __init__(self, plot: Bars) -> None:
        super().__init__(plot.title, _LINE * len(plot.bars))
        self._plot = plot
        self.setAccessibleDescription("; ".join(f"{bar.label}: {bar.text}" for bar in plot.bars))

    def draw(self, painter: QPainter) -> None:
        bars, rule, width = (
            self._plot.bars,
            self._plot.rule,
            painter.fontMetrics().horizontalAdvance,
        )
        left = min(max(width(bar.label) for bar in bars) + 12, self.width() * 0.42)
        right = self.width() - max(width(bar.text) for bar in bars) - 12
        ends = [end for bar in bars for end in (bar.value, bar.low, bar.high) if end is not None]
        low, high = _range([0, rule or 0, *ends])

        def at(value: float) -> float:
            return left + (value - low) / (high - low) * (right - left)

        for number, bar in enumerate(bars):
            top, ink = number * _LINE, "ink" if bar.chosen else "muted"
            painter.setFont(font(11, 600 if bar.chosen else 400))
            _write(painter, QRectF(0, top, left - 4, _LINE), bar.label, _Align.AlignLeft, ink)
            _write(painter, QRectF(0, top, self.width(), _LINE), bar.text, _Align.AlignRight, ink)
            colour, middle = theme_colour("outcome" if bar.chosen else "outline"), top + _LINE / 2
            if bar.low is None or bar.high is None:
                painter.fillRect(
                    QRectF(at(0), middle - 5, max(at(bar.value) - at(0), 2), 10), colour
                )
                continue
            painter.setPen(QPen(colour, 2))
            painter.drawLine(QPointF(at(bar.low), middle), QPointF(at(bar.high), middle))
            painter.setPen(QPen(theme_colour("outcome"), 7, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoint(QPointF(at(bar.value), middle))
        if rule is not None:
            painter.setPen(QPen(theme_colour("lit"), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(at(rule), 0), QPointF(at(rule), _LINE * len(bars)))


class SimplexPlot(_Plot):
    def __init__(self, plot: Simplex) -> None:
        super().__init__(plot.title, 206)
        self._plot = plot

    def draw(self, painter: QPainter) -> None:
        middle = self.width() / 2
        corners = QPointF(middle - 98, 188), QPointF(middle + 98, 188), QPointF(middle, 18)
        painter.setPen(theme_colour("outline"))
        painter.drawPolygon(QPolygonF(corners))
        for corner, name, drop in zip(corners, self._plot.corners, (1, 1, -17), strict=True):
            _write(painter, QRectF(corner.x() - 55, corner.y() + drop, 110, 16), f"always {name}")
        named: list[QPointF] = []
        for name, shares in self._plot.shares:
            at = sum((c * share for c, share in zip(corners, shares, strict=True)), QPointF())
            painter.setPen(QPen(theme_colour("outcome"), 7, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoint(at)
            if all((at - other).manhattanLength() > 20 for other in named):
                named.append(at)
                _write(
                    painter, QRectF(at.x() + 6, at.y() - 8, 80, 16), name, _Align.AlignLeft, "ink"
                )


class GridPlot(_Plot):
    """Columns that do not fit side by side go on in further blocks below."""

    def __init__(self, plot: Grid) -> None:
        blocks = -(-len(plot.columns) // _MOST_COLUMNS)
        super().__init__(plot.title, _LINE * (len(plot.rows) + 1) * blocks)
        self._plot, self._across = plot, -(-len(plot.columns) // blocks)

    def draw(self, painter: QPainter) -> None:
        plot = self._plot
        left = min(max(map(painter.fontMetrics().horizontalAdvance, plot.rows)) + 10, 96)
        width = (self.width() - left) / self._across
        for number, title in enumerate(plot.columns):
            block, place = divmod(number, self._across)
            cell = QRectF(left + place * width, block * _LINE * (len(plot.rows) + 1), width, _LINE)
            _write(painter, cell, title)
            for name, values, shades in zip(plot.rows, plot.values, plot.shades, strict=True):
                cell.translate(0, _LINE)
                if not place:
                    _write(painter, QRectF(0, cell.top(), left - 4, _LINE), name, _Align.AlignLeft)
                shade = theme_colour("outcome", 0.05 + 0.45 * shades[number])
                painter.fillRect(cell.adjusted(1, 1, -1, -1), shade)
                _write(painter, cell, figure(values[number], digits=2), colour="ink")


class NetworkView(_Plot):
    """A graph to look at only, scaled to fit."""

    def __init__(self, title: str, shapes: list[Shape], area: Bounds) -> None:
        super().__init__(title, min(round(area.height * min(1, 330 / area.width)), 320))
        self._shapes, self._area = shapes, area

    def draw(self, painter: QPainter) -> None:
        area = self._area
        zoom = min(self.width() / area.width, self.height() / area.height, 1.4)
        painter.translate(self.width() / 2, self.height() / 2)
        painter.scale(zoom, zoom)
        painter.translate(-area.left - area.width / 2, -area.top - area.height / 2)
        paint(painter, self._shapes, theme().colours)

    def enlarge(self) -> None:
        dialog, scroll = QDialog(self.window()), QScrollArea(widgetResizable=True)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(f"{self.accessibleName()} (read-only)")
        view = NetworkView(self.accessibleName(), self._shapes, self._area)
        view.setMinimumSize(QSize(round(self._area.width), round(self._area.height)) * 0.8)
        scroll.setWidget(view)
        column(dialog).addWidget(scroll)
        dialog.resize(self.window().size() * 0.8)
        dialog.show()


PLOTS = {Scatter: ScatterPlot, Bars: BarPlot, Simplex: SimplexPlot, Grid: GridPlot}
