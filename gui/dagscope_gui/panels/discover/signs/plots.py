"""A graph among the evidence behind an answer."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from dagscope.drawing.shapes import Bounds, Shape
from dagscope_gui.painting import paint
from dagscope_gui.theme import theme
from dagscope_gui.widgets.layouts import column


class NetworkView(QWidget):
    """A graph to look at only, scaled to fit."""

    def __init__(self, title: str, shapes: list[Shape], area: Bounds) -> None:
        super().__init__()
        self._shapes, self._area = shapes, area
        self.setAccessibleName(title)
        self.setMinimumHeight(min(round(area.height * min(1, 330 / area.width)), 320))

    def paintEvent(self, event: QEvent) -> None:
        area = self._area
        zoom = min(self.width() / area.width, self.height() / area.height, 1.4)
        with QPainter(self) as painter:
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
