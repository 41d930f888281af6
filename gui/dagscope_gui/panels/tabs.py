"""Tabs whose panels are imported and built when first shown, which keeps the start quick."""

from collections.abc import Mapping
from pkgutil import resolve_name

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCursor, QMouseEvent
from PySide6.QtWidgets import QApplication, QScrollArea, QTabWidget

from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.panel import Panel

SIDE = {
    "Effect": "dagscope_gui.panels.effect.panel:EffectPanel",
    "Separation": "dagscope_gui.panels.separation.panel:SeparationPanel",
    "Constraints": "dagscope_gui.panels.constraints.panel:ConstraintsPanel",
    "Discover": "dagscope_gui.panels.discover.panel:DiscoverPanel",
    "Model": "dagscope_gui.panels.model.panel:ModelPanel",
}
DRAWERS = {
    "Data": "dagscope_gui.data.pane:DataPane",
    "Text": "dagscope_gui.text_pane:TextPane",
}


class Tabs(QTabWidget):
    def __init__(self, editor: Editor, sources: Mapping[str, str]) -> None:
        super().__init__(usesScrollButtons=False)
        self._editor, self._sources = editor, sources
        self._areas = {title: QScrollArea(widgetResizable=True) for title in sources}
        for title, area in self._areas.items():
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            area.verticalScrollBar().valueChanged.connect(self._point_again)
            self.addTab(area, title)
        self.currentChanged.connect(self._build_current)

    @property
    def title(self) -> str:
        return self.tabText(self.currentIndex())

    def __contains__(self, title: str) -> bool:
        return title in self._sources

    def panel(self, title: str) -> Panel:
        area = self._areas[title]
        if area.widget() is None:
            area.setWidget(resolve_name(self._sources[title])(self._editor))
        panel = area.widget()
        assert isinstance(panel, Panel)
        return panel

    def choose(self, title: str) -> None:
        """Make a tab current, without building its panel yet."""
        if title in self:
            self.setCurrentWidget(self._areas[title])

    def bring_up(self, title: str) -> Panel:
        self.choose(title)
        self.show()
        return self.panel(title)

    def showEvent(self, event: QEvent) -> None:
        QTimer.singleShot(0, self, self._build_current)

    def _point_again(self) -> None:
        """Qt does not notice that another row has scrolled under a pointer that stands still."""
        if self.underMouse() and not (held := QApplication.mouseButtons()):
            window, at = self.window().windowHandle(), QCursor.pos()
            keys, kind = QApplication.keyboardModifiers(), QEvent.Type.MouseMove
            move = QMouseEvent(kind, window.mapFromGlobal(at), at, held, held, keys)
            QApplication.postEvent(window, move)

    def _build_current(self) -> None:
        if self.isVisible():
            self.panel(self.title)
