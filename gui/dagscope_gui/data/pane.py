"""The Data drawer. Until there are data it imports nothing heavy."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QWidget

from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.panel import Panel
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Button, Label
from dagscope_gui.window import run_command

if TYPE_CHECKING:
    from dagscope_gui.data.workspace import Workspace

_WAYS = (
    "Drop a file on the window, or paste cells copied from a spreadsheet.\n"
    "CSV, Excel, ODS, SPSS, Stata and SAS files are read as they are."
)


class DataPane(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.workspace: Workspace | None = None
        self._layout, self._welcome = column(self), QWidget()
        self._layout.addWidget(self._welcome)
        layout, buttons = column(self._welcome, 8, (16, 12)), QHBoxLayout()
        layout.addStretch()
        for label in (Label("No data yet", "title"), Label(_WAYS, "muted")):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        layout.addLayout(buttons)
        layout.addStretch()
        buttons.addStretch()
        buttons.addWidget(Button("Load data…", lambda: run_command(self, "load_data"), "primary"))
        buttons.addWidget(
            Button("Try the Sachs protein data", lambda: run_command(self, "load_sachs"))
        )
        buttons.addStretch()

    def inputs(self) -> tuple[object, ...]:
        project = self.editor.project
        return project.data, self.editor.graph, project.search

    def refresh(self) -> None:
        data = self.editor.project.data
        self._welcome.setVisible(data is None)
        if data is None:
            if self.workspace is not None:
                self.workspace.leave()
                self.workspace.hide()
            return
        if self.workspace is None:
            from dagscope_gui.data.workspace import Workspace

            self.workspace = Workspace(self.editor, data)
            self._layout.addWidget(self.workspace)
        self.workspace.show()
        self.workspace.show_data(data)

    def leave(self) -> None:
        """The light on the canvas belongs to the tab at the side, so it stays."""
        if self.workspace is not None:
            self.workspace.leave()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            run_command(self, "paste")
        else:
            super().keyPressEvent(event)
