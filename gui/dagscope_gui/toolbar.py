"""The row of buttons under the menus."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from dagscope.drawing.figures import ROLE_TITLES

_Style = Qt.ToolButtonStyle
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


def toolbar(actions: Mapping[str, QAction]) -> QToolBar:
    bar = QToolBar("Tools", movable=False, iconSize=QSize(16, 16))

    def add(group: Mapping[str, str], style: Qt.ToolButtonStyle) -> None:
        for id, words in group.items():
            bar.addAction(action := actions[id])
            action.setIconText(words)
            button = bar.widgetForAction(action)
            assert isinstance(button, QToolButton)
            button.setAccessibleName(action.text())
            button.setToolButtonStyle(style if words else _Style.ToolButtonIconOnly)

    for group in _LEFT:
        if bar.actions():
            bar.addSeparator()
        add(group, _Style.ToolButtonTextBesideIcon)
    slack = QWidget()
    slack.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    bar.addWidget(slack)
    add(_RIGHT, _Style.ToolButtonTextOnly)  # So that all fit in 1280 pixels.
    return bar
