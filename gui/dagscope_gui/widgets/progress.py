"""How far a job has come."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QWidget

from dagscope_gui.jobs.task import Task
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Label, Link

QUIET_MS = 200  # Work that ends sooner shows no progress, which would only flicker.


class ProgressBar(QProgressBar):
    def __init__(self, name: str) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName(name)

    def advance(self, done: float) -> None:
        """Show a share from 0 to 1. At 0, the bar only shows that work goes on."""
        self.setMaximum(100 if done else 0)
        self.setValue(round(100 * done))


class ProgressRow(QWidget):
    """What a task is doing, a bar and Cancel. It shows itself while the task is slow to end.

    Cancel calls `cancel`, which must cancel the task; by default it does only that.
    """

    busy = Signal(bool)  # It is about to appear, or to go.

    def __init__(self, task: Task, name: str, cancel: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._task = task
        self.stage, self.bar = Label(look="muted", wrap=False), ProgressBar(name)
        self.stage.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.cancel = Link("Cancel", cancel or task.cancel)
        line, layout = QHBoxLayout(), column(self, 3)
        line.addWidget(self.stage, 1)
        line.addWidget(self.cancel)
        layout.addLayout(line)
        layout.addWidget(self.bar)
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._appear)
        task.progress.connect(self.advance)
        task.changed.connect(self._follow)
        self.hide()
        self._follow()

    def advance(self, stage: str, done: float = 0) -> None:
        self.stage.setText(f"{stage}…")
        self.bar.advance(done)

    def _follow(self) -> None:
        if self._task.running:
            self.advance("Starting")
            if self.isHidden() and not self._quiet.isActive():
                self._quiet.start()
            return
        self._quiet.stop()
        if not self.isHidden():
            self.busy.emit(False)
            self.hide()

    def _appear(self) -> None:
        self.busy.emit(True)
        self.show()
