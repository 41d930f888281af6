"""Four ways to begin, above the example with which the first window opens."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QToolButton, QVBoxLayout

from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.menus import below
from dagscope_gui.widgets.text import Button, Label, icon

_WAYS = {
    "tour": ("Take the tour", "Two minutes, hands on."),
    "new": ("Start a blank graph", "Or paste DAGitty text into it."),
    "examples": ("Open an example", "One is below. Try changing it."),
    "load_data": ("Load data", "Excel, CSV, SPSS or Stata."),
}


class Welcome(QFrame):
    def __init__(self, actions: Mapping[str, QAction], examples: QMenu) -> None:
        super().__init__()
        self.setObjectName("welcome")
        self.setAccessibleName("Welcome")
        close = QToolButton()
        close.setIcon(icon("close"))
        close.setAccessibleName("Close the welcome")
        close.clicked.connect(self.hide)
        head, ways = QHBoxLayout(), QHBoxLayout()
        head.addWidget(Label("Welcome to DAGscope.", "title", wrap=False))
        head.addWidget(Label("Draw what causes what, and ask what follows."), 1)
        head.addWidget(close)
        ways.setSpacing(14)
        for id, (title, hint) in _WAYS.items():
            button, way = Button(title, look="primary" * (id == "tour")), QVBoxLayout()
            if id == "examples":
                button.clicked.connect(partial(_drop_down, examples, button))
            else:
                button.clicked.connect(self.hide)
                button.clicked.connect(actions[id].trigger)
            way.addWidget(button)
            way.addWidget(Label(hint, "muted"), 1, Qt.AlignmentFlag.AlignTop)
            way.setSpacing(4)
            ways.addLayout(way, 1)
        layout = column(self, 6, (16, 9))
        layout.addLayout(head)
        layout.addLayout(ways)


def _drop_down(menu: QMenu, button: Button) -> None:
    menu.popup(below(button))
