"""The steps of a lesson being made, beside the words of the chosen one."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import msgspec
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from dagscope.lessons.lesson import Scene, Step
from dagscope.lessons.playing import Shown
from dagscope.lessons.recording import Snapshot
from dagscope_gui.canvas.view_bar import TITLES
from dagscope_gui.widgets.layouts import Flow
from dagscope_gui.widgets.text import Link, tooltip

_SAYING = (
    "What to say. A value in braces is computed, as in {separated(A, B | C)}, "
    "{adjustment(X, Y)} or {belief(Rain = yes)}."
)
_ASKING = (
    "Until the answer is shown, a question hides the tab and any derived view. Belief bars stay, "
    "with what was observed in the step before."
)


class StepList(QWidget):
    """`take` returns what the window shows, and `show` puts a step on it."""

    changed = Signal()  # The steps, or which is chosen.
    removed = Signal(int, object)  # The row, and its `Snapshot`.

    def __init__(self, take: Callable[[], Shown], show: Callable[[Snapshot], None]) -> None:
        super().__init__()
        self._take, self._show = take, show
        self.snapshots: list[Snapshot] = []
        self.list, self.text = QListWidget(), QPlainTextEdit(tabChangesFocus=True)
        self.title, self.ask, self.answer = QLineEdit(), QLineEdit(), QLineEdit()
        self.list.setAccessibleName("Steps")
        self.ask.setToolTip(tooltip(_ASKING))
        for field, name, hint in (
            (self.title, "Title", "Title of the step"),
            (self.text, "Text", _SAYING),
            (self.ask, "Question", "A question for the class, if any"),
            (self.answer, "Answer", "Its answer, hidden until you show it"),
        ):
            field.setAccessibleName(name)
            field.setPlaceholderText(hint)
            field.textChanged.connect(self._take_words)
        tools = {
            Link("Show", self._show_chosen): "Put this step on the window; or double-click it",
            Link("Retake", self._retake): "Make this step what the window shows now",
            Link("Up", lambda: self._move(-1)): "",
            Link("Down", lambda: self._move(1)): "",
            Link("Remove", self._remove): "",
        }
        for link, tip in tools.items():
            link.setToolTip(tooltip(tip))
        self._tools = Flow(*tools, spacing=14)
        self._arrange()
        self.list.currentRowChanged.connect(self._show_words)
        self.list.activated.connect(self._show_chosen)
        self._list(-1)

    def _arrange(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(18, 10, 18, 8)
        grid.setSpacing(6)
        grid.addWidget(self.list, 0, 0, 2, 1)
        grid.addWidget(self._tools, 2, 0)
        grid.addWidget(self.title, 0, 1, 1, 2)
        grid.addWidget(self.text, 1, 1, 1, 2)
        grid.addWidget(self.ask, 2, 1)
        grid.addWidget(self.answer, 2, 2)
        for place, share in enumerate((2, 3, 3)):
            grid.setColumnStretch(place, share)

    @property
    def row(self) -> int:
        return self.list.currentRow()

    @property
    def has_words(self) -> bool:
        return any(
            (self.title.text(), self.text.toPlainText(), self.ask.text(), self.answer.text())
        )

    def fill(self, snapshots: Iterable[Snapshot], row: int) -> None:
        self.snapshots = list(snapshots)
        self._list(row)
        self._show_chosen()

    def add(self) -> None:
        """After the chosen step. Words that were typed while there was none are the first one's."""
        taken = Snapshot(self._take())
        self.insert(self.row + 1, taken if self.snapshots else self._worded(taken))
        self.title.setFocus()

    def insert(self, row: int, snapshot: Snapshot) -> None:
        self.snapshots.insert(row, snapshot)
        self._list(min(row, len(self.snapshots) - 1))

    def _show_chosen(self) -> None:
        self._show(self.snapshots[self.row])

    def _retake(self) -> None:
        self.snapshots[self.row] = Snapshot(self._take(), self.snapshots[self.row].words)
        self._list(self.row)

    def _remove(self) -> None:
        snapshot = self.snapshots.pop(row := self.row)
        self._list(min(row, len(self.snapshots) - 1))
        self.removed.emit(row, snapshot)

    def _move(self, by: int) -> None:
        if 0 <= (row := self.row + by) < len(self.snapshots):
            self.insert(row, self.snapshots.pop(self.row))

    def _list(self, row: int) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([self._label(number) for number in range(len(self.snapshots))])
            self.list.setCurrentRow(row)
        self._show_words(row)

    def _label(self, row: int) -> str:
        shown, title = self.snapshots[row].shown, self.snapshots[row].words.title
        shows = [TITLES[view] for view in shown.state.views] + [shown.tab] * (shown.tab != "none")
        return f"{row + 1}. {title or ', '.join(shows)}"

    def _show_words(self, row: int) -> None:
        words = self.snapshots[row].words if row >= 0 else Step()
        texts = words.title, words.ask, words.then.text if words.then else ""
        for field, text in zip((self.title, self.ask, self.answer), texts, strict=True):
            with QSignalBlocker(field):
                field.setText(text)
                field.setCursorPosition(0)
        with QSignalBlocker(self.text):
            self.text.setPlainText(words.text)
        self._tools.setEnabled(row >= 0)
        self.changed.emit()

    def _worded(self, snapshot: Snapshot) -> Snapshot:
        answer = msgspec.structs.replace(snapshot.words.then or Scene(), text=self.answer.text())
        words = msgspec.structs.replace(
            snapshot.words,
            title=self.title.text(),
            text=self.text.toPlainText(),
            ask=self.ask.text(),
            then=None if answer == Scene() else answer,
        )
        return replace(snapshot, words=words)

    def _take_words(self) -> None:
        if (row := self.row) >= 0:
            self.snapshots[row] = self._worded(self.snapshots[row])
            self.list.item(row).setText(self._label(row))
            self.changed.emit()
