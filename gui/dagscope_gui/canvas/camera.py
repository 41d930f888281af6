"""Which part of the page a canvas shows. Panes that share a camera pan and zoom together."""

from PySide6.QtCore import QObject, QSize, Signal

from dagscope.drawing.shapes import Bounds

LEAST_ZOOM, MOST_ZOOM = 0.01, 6.0


class Camera(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.centre, self.zoom = 0j, 1.0
        self.largest = 1.0  # The zoom past which fitting does not go.
        self.fitted = True  # Until the user pans or zooms, resizing the pane fits it again.

    def look(self, centre: complex, zoom: float, fitted: bool = False) -> None:
        self.fitted = fitted
        if (centre, zoom) != (self.centre, self.zoom):
            self.centre, self.zoom = centre, zoom
            self.changed.emit()

    def pan(self, pixels: complex) -> None:
        self.look(self.centre - pixels / self.zoom, self.zoom)

    def magnify(self, factor: float, about: complex) -> None:
        zoom = min(max(self.zoom * factor, LEAST_ZOOM), MOST_ZOOM)
        self.look(about + (self.centre - about) * self.zoom / zoom, zoom)

    def shows(self, area: Bounds, size: QSize) -> bool:
        x, y = self.centre.real, self.centre.imag
        across, down = max(x - area.left, area.right - x), max(y - area.top, area.bottom - y)
        return 2 * across * self.zoom <= size.width() and 2 * down * self.zoom <= size.height()

    def fit(self, area: Bounds, size: QSize, foot: int) -> None:
        """Show all of `area`, no larger than `largest`, above `foot` pixels that stay clear."""
        across, down = (size.width() - 30) / area.width, (size.height() - 30 - foot) / area.height
        zoom = max(min(across, down, self.largest), LEAST_ZOOM)
        middle = complex(area.left + area.right, area.top + area.bottom) / 2
        self.look(middle + 1j * foot / 2 / zoom, zoom, fitted=True)
