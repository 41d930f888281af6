"""A button that starts a task, and gives way to its progress and Cancel."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from dagscope_gui.jobs.task import Task
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.progress import ProgressRow
from dagscope_gui.widgets.text import Button


class RunBar(QWidget):
    def __init__(
        self,
        task: Task,
        title: str,
        start: Callable[[], object],
        cancel: Callable[[], object] | None = None,
    ) -> None:
        super().__init__()
        self.button = Button(title, start, "primary")
        self.progress = ProgressRow(task, "Progress of the search", cancel)
        layout = column(self, 0)
        layout.addWidget(self.button)
        layout.addWidget(self.progress)
        self.setFixedHeight(34)  # The same for both, so that nothing below jumps.
        self.progress.busy.connect(self._swap)

    def _swap(self, busy: bool) -> None:
        had_focus = self.button.hasFocus() or self.progress.cancel.hasFocus()
        coming, going = (self.progress, self.button) if busy else (self.button, self.progress)
        coming.show()
        if had_focus:
            (self.progress.cancel if busy else self.button).setFocus()
        going.hide()
