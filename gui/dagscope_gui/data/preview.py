"""The import preview: what was understood of a table, and the choices that change it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QPlainTextEdit,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from dagscope.data.read_options import ChoiceNeededError
from dagscope.errors import DagscopeError
from dagscope_gui.data import work
from dagscope_gui.data.options import OptionsForm
from dagscope_gui.jobs.task import Task
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.progress import ProgressRow
from dagscope_gui.widgets.text import Button, Label

if TYPE_CHECKING:
    from dagscope.data.reading import Outline, Reading
    from dagscope.data.steps import Retype
    from dagscope_gui.data.table import TableView

_MOST_DOUBTS = 3  # In the banner. The others go with the notes.


class ImportPreview(QDialog):
    """A large file shows its first rows at once, while the rest is read."""

    imported = Signal(object)

    def __init__(self, parent: QWidget, source: Path | str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._source = source
        self._name = source.name if isinstance(source, Path) else "the pasted table"
        self.setWindowTitle(f"Load {self._name}")
        self.reading: Reading | None = None
        self.table: TableView | None = None
        self._agreed: tuple[str, ...] | None = None  # The doubts in sight when Load was pressed.
        self._types: dict[str, str | tuple[str, ...]] = {}
        self._refusal = ""  # Why the type last chosen was taken back.
        self.banner, self.form, self.notes = Banner(), OptionsForm(), Label(look="muted")
        self.lines = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._task = Task(self, heavy=True)
        self.progress = ProgressRow(self._task, "Progress of the reading")
        self.progress.cancel.hide()  # The dialog has its own.
        self.load = Button("Load", self._agree)
        self._pages = QTabWidget()
        self._arrange()
        self._task.result.connect(self._show)
        self._task.failed.connect(self._refuse)
        self._task.finished.connect(self._finish)
        self.finished.connect(self._task.cancel)
        self.form.changed.connect(self._read)
        self._read()

    def _arrange(self) -> None:
        self.lines.setAccessibleName("The text as saved")
        self.lines.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.lines.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._pages.addTab(QWidget(), "As understood")
        self._pages.addTab(self.lines, "As saved")
        self._pages.setTabVisible(1, False)
        side = QScrollArea(widgetResizable=True)
        side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side.setFixedWidth(320)
        side.setWidget(choices := QWidget())
        beside = column(choices, 10, (6, 6))
        beside.addWidget(self.form)
        beside.addWidget(self.notes)
        beside.addStretch()
        middle, foot = QHBoxLayout(), QHBoxLayout()
        middle.addWidget(self._pages, 1)
        middle.addWidget(side)
        foot.addWidget(self.progress, 1)
        foot.addStretch()
        foot.addWidget(Button("Cancel", self.reject))
        foot.addWidget(self.load)
        layout = column(self, 10, (16, 14))
        layout.addWidget(self.banner)
        layout.addLayout(middle, 1)
        layout.addLayout(foot)
        self.load.setDefault(True)
        self.load.setFocus()
        self.resize(QSize(1040, 600).boundedTo(self.screen().availableSize()))

    def _read(self, refusal: str = "") -> None:
        self._refusal = refusal
        self.form.typing.stop()
        self.reading = self._agreed = None
        self.banner.say(f"Reading {self._name}…")
        self.load.setEnabled(True)
        options = replace(self.form.options, types=dict(self._types))
        self._task.start(work.read, self._source, options)

    def _show(self, found: "Outline | Reading") -> None:
        from dagscope.data.reading import Outline

        if isinstance(found, Outline):
            self.form.show_outline(found)
            numbered = (f"{number:>3}  {line}" for number, line in enumerate(found.lines, 1))
            self.lines.setPlainText("\n".join(numbered))
            self._pages.setTabVisible(1, bool(found.lines))
            return
        self.reading, dataset, doubts = found, found.dataset, found.doubts
        doubts = (self._refusal, *doubts) if self._refusal else doubts
        headline = "These are the first rows. Reading the rest…" if found.partial else ""
        self.banner.say(
            headline or dataset.sentence,
            "\n".join(doubts[:_MOST_DOUBTS]),
            "warning" if doubts else "" if found.partial else "good",
        )
        self.notes.say("\n".join(f"• {note}" for note in doubts[_MOST_DOUBTS:] + found.notes))
        self.form.show_reading(found)
        self._table().show_data(dataset)
        self._table().show()
        self._pages.setTabEnabled(0, True)
        self._pages.setCurrentIndex(0)

    def _table(self) -> "TableView":
        from dagscope_gui.data.table import TableView

        if self.table is None:
            self.table = TableView()
            self.table.menu_wanted.connect(self._offer_types)
            column(self._pages.widget(0) or self).addWidget(self.table)
        return self.table

    def _offer_types(self, name: str, at: QPoint) -> None:
        from dagscope_gui.data.column_menu import type_menu

        cells = self._table().cells
        assert cells.dataset is not None
        type_menu(self, cells.dataset, name, self._retype).popup(at)

    def _retype(self, step: "Retype") -> None:
        self._types.pop(step.column, None)
        self._types[step.column] = step.order or step.type
        self._read()

    def _refuse(self, error: DagscopeError) -> None:
        if isinstance(error, ChoiceNeededError) and error.option == "types":
            self._types.popitem()
            self._read(str(error))
            return
        self.reading = None
        self.load.setEnabled(False)
        self.notes.say("")
        self._pages.setTabEnabled(0, False)
        if self.table is not None:
            self.table.hide()
        if isinstance(error, ChoiceNeededError):
            self.banner.say("One choice is needed to read this table.", str(error), "warning")
            self.form.ask_for(error.option)
        else:
            self.banner.say("This cannot be read as a table.", str(error), "bad")

    def _agree(self) -> None:
        seen = self.reading.doubts if self.reading else ()
        if self.form.typing.isActive():
            self._read()
        self._agreed = seen
        self._finish()

    def _finish(self) -> None:
        """Load, if that was asked for, unless the reader has since raised a doubt."""
        if self._task.running:
            return
        reading, agreed, self._agreed = self.reading, self._agreed, None
        if reading and agreed is not None and set(reading.doubts) <= set(agreed):
            self.accept()
            self.imported.emit(reading.dataset)
