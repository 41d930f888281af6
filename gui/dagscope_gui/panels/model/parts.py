"""Pieces that the tab's pages share."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QToolButton, QWidget

from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.panel import Panel
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import tooltip


class Part(Panel):
    """A page or a card that follows the model while it is in sight."""

    def __init__(self, editor: Editor, spacing: int = 10) -> None:
        super().__init__(editor)
        self.body = column(self, spacing)

    def inputs(self) -> tuple[object, ...]:
        return self.editor.graph, self.editor.project.model

    def leave(self) -> None:
        """The canvas belongs to the tab as a whole."""


class Switch(QWidget):
    """A few words side by side, of which one is chosen. `choices` maps each to its tip."""

    changed = Signal()

    def __init__(self, choices: dict[str, str]) -> None:
        super().__init__()
        self._titles, self._group = list(choices), QButtonGroup(self)
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(0)
        for number, (title, tip) in enumerate(choices.items()):
            button = QToolButton()
            button.setText(title)
            button.setToolTip(tooltip(tip))
            button.setCheckable(True)
            button.setChecked(not number)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self._group.addButton(button, number)
            line.addWidget(button)
        self._group.idToggled.connect(lambda _, on: self.changed.emit() if on else None)

    @property
    def chosen(self) -> str:
        return self._titles[self._group.checkedId()]

    def choose(self, title: str) -> None:
        self._group.button(self._titles.index(title)).setChecked(True)


def segmenting_title(editor: Editor) -> str:
    begun = editor.project.brushwork
    return f"Go on segmenting {begun.name}…" if begun else "Segment a picture…"
