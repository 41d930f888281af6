"""The row of buttons under the menus."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from dagscope.drawing.figures import ROLE_TITLES

_Style = Qt.ToolButtonStyle
_ROOMY = 1240  # In a narrower window, as on a projector, buttons with an icon drop their words.
# Groups of commands, with the words on their buttons.
_LEFT = (
    {"undo": "", "redo": ""},
    {"add_variable": "Variable", "hidden_cause": "Hidden cause"},
    ROLE_TITLES,
    {"tidy": "Tidy", "fit": "Fit"},
)
_RIGHT = {
    "load_data": "Load data…", "side_by_side": "Side by side", "present": "Present",
    "export": "Export",
}  # fmt: skip


class Toolbar(QToolBar):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__("Tools", movable=False, iconSize=QSize(16, 16))
        self._shrinking: list[QToolButton] = []
        for group in _LEFT:
            if self.actions():
                self.addSeparator()
            for id, words in group.items():
                button = self._add(actions[id], words)
                if words and not button.icon().isNull():
                    self._shrinking.append(button)
        slack = QWidget()
        slack.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(slack)
        for id, words in _RIGHT.items():
            self._add(actions[id], words)

    def resizeEvent(self, event: QResizeEvent) -> None:
        roomy = self.width() >= _ROOMY
        for button in self._shrinking:
            button.setToolButtonStyle(
                _Style.ToolButtonTextBesideIcon if roomy else _Style.ToolButtonIconOnly
            )

    def _add(self, action: QAction, words: str) -> QToolButton:
        self.addAction(action)
        action.setIconText(words)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setAccessibleName(action.text())
        button.setToolButtonStyle(_Style.ToolButtonTextOnly if words else _Style.ToolButtonIconOnly)
        return button
