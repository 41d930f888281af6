"""The steps of a lesson being made, beside the words of the chosen one."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import msgspec
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QWidget,
)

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
_ASKING = "Until the answer is shown, a question hides the tab and any derived view."
_HOLDING_BACK = (
    "Until the answer is shown, the bars and the values in the text are those of the step before. "
    "Tick it to ask what your last click on a bar will do."
)


class StepList(QWidget):
    """`take` returns what the window shows, and `show` puts a step on it.

    The list's last row is the step to come, so that words can be written before or after adding.
    """

    changed = Signal()  # The steps, or which is chosen.
    removed = Signal(int, object)  # The row, and its `Snapshot`.

    def __init__(self, take: Callable[[], Shown], show: Callable[[Snapshot], None]) -> None:
        super().__init__()
        self._take, self._show = take, show
        self.snapshots: list[Snapshot] = []
        self._coming = Step()  # The words of the step to come.
        self.hold_back = QCheckBox("Bars change only with the answer")
        self.hold_back.setToolTip(tooltip(_HOLDING_BACK))
        self.hold_back.clicked.connect(self._hold_back)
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
        self.changed.connect(self._offer_holding_back)
        self._list(0)

    def _arrange(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(18, 10, 18, 8)
        grid.setSpacing(6)
        grid.addWidget(self.list, 0, 0, 2, 1)
        grid.addWidget(self._tools, 2, 0)
        grid.addWidget(self.title, 0, 1)
        grid.addWidget(self.text, 1, 1)
        grid.addLayout(question := QHBoxLayout(), 2, 1)
        for part in (self.ask, self.answer, self.hold_back):
            question.addWidget(part)
        for place, share in enumerate((1, 3)):
            grid.setColumnStretch(place, share)

    @property
    def row(self) -> int:
        return self.list.currentRow()

    @property
    def chosen(self) -> Snapshot | None:
        """None while the step to come is chosen."""
        return self.snapshots[self.row] if self.row < len(self.snapshots) else None

    @property
    def has_spare_words(self) -> bool:
        return self._coming != Step()

    @property
    def spare(self) -> tuple[Snapshot, ...]:
        """The step to come as it would be added now, if it has words."""
        held = self.hold_back.isChecked()
        return (
            (Snapshot(self._take(), self._coming, holds_back=held),) if self.has_spare_words else ()
        )

    def fill(self, snapshots: Iterable[Snapshot], row: int) -> None:
        self.snapshots = list(snapshots)
        self._list(row)
        self._show_chosen()

    def add(self) -> None:
        """After the chosen step. Who wrote its words first will do so again, and gets a blank."""
        if self.chosen or not self.has_spare_words:
            self.insert(self.row + 1, Snapshot(self._take()))
        else:
            self.snapshots += self.spare
            self._coming = Step()
            self._list(len(self.snapshots))
        self.title.setFocus()

    def insert(self, row: int, snapshot: Snapshot) -> None:
        self.snapshots.insert(row, snapshot)
        self._list(min(row, len(self.snapshots) - 1))

    def _show_chosen(self) -> None:
        if self.chosen:
            self._show(self.chosen)

    def _retake(self) -> None:
        self.snapshots[self.row] = replace(
            self.snapshots[self.row], shown=self._take(), opening=None
        )
        self._list(self.row)

    def _remove(self) -> None:
        snapshot = self.snapshots.pop(row := self.row)
        self._list(max(min(row, len(self.snapshots) - 1), 0))
        self.removed.emit(row, snapshot)

    def _move(self, by: int) -> None:
        if 0 <= (row := self.row + by) < len(self.snapshots):
            self.insert(row, self.snapshots.pop(self.row))

    def _list(self, row: int) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([self._label(number) for number in range(len(self.snapshots) + 1)])
            self.list.setCurrentRow(row)
        self._show_words()

    def _label(self, row: int) -> str:
        if row == len(self.snapshots):
            return f"+ {self._coming.title or 'The step to come'}"
        shown, title = self.snapshots[row].shown, self.snapshots[row].words.title
        shows = [TITLES[view] for view in shown.state.views] + [shown.tab] * (shown.tab != "none")
        return f"{row + 1}. {title or ', '.join(shows)}"

    def _show_words(self) -> None:
        words = self.chosen.words if self.chosen else self._coming
        texts = words.title, words.ask, words.then.text if words.then else ""
        for field, text in zip((self.title, self.ask, self.answer), texts, strict=True):
            with QSignalBlocker(field):
                field.setText(text)
                field.setCursorPosition(0)
        with QSignalBlocker(self.text):
            self.text.setPlainText(words.text)
        self._tools.setEnabled(self.chosen is not None)
        self.hold_back.setChecked(bool(self.chosen and self.chosen.holds_back))
        self.changed.emit()

    def _offer_holding_back(self) -> None:
        step = self.chosen or (Snapshot(self._take(), self._coming) if self._coming.ask else None)
        asks = step and step.words.ask and step.has_bars and not step.opening
        self.hold_back.setVisible(bool(asks))

    def _hold_back(self, wanted: bool) -> None:
        if self.chosen:
            self.snapshots[self.row] = replace(self.chosen, holds_back=wanted)
            self.changed.emit()

    def _worded(self, words: Step) -> Step:
        answer = msgspec.structs.replace(words.then or Scene(), text=self.answer.text())
        return msgspec.structs.replace(
            words,
            title=self.title.text(),
            text=self.text.toPlainText(),
            ask=self.ask.text(),
            then=None if answer == Scene() else answer,
        )

    def _take_words(self) -> None:
        if self.chosen:
            self.snapshots[self.row] = replace(self.chosen, words=self._worded(self.chosen.words))
        else:
            self._coming = self._worded(self._coming)
        self.list.item(self.row).setText(self._label(self.row))
        self.changed.emit()
