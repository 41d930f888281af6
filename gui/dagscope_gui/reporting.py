"""Asks where a report should go, and shows its progress while the user goes on working."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QProgressDialog

from dagscope.report.request import Request
from dagscope_gui.document.stage import Offer
from dagscope_gui.jobs import report
from dagscope_gui.jobs.task import Task
from dagscope_gui.widgets.progress import ProgressBar
from dagscope_gui.widgets.text import Label
from dagscope_gui.window import Window

_KINDS = {"Web page (*.html)": "html", "PDF (*.pdf)": "pdf"}
_QUIET_MS = 400


def ask_and_write(window: Window) -> None:
    dialog = QFileDialog(window, "Write a report", window.files.folder, ";;".join(_KINDS))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("html")
    dialog.selectFile(f"{window.files.title} report.html")
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_KINDS[kind]))
    dialog.fileSelected.connect(lambda name: write(window, Path(name)))
    dialog.open()


def write(window: Window, path: Path) -> None:
    waiting = QProgressDialog("", "Cancel", 0, 100, window, minimumDuration=_QUIET_MS)
    waiting.setWindowTitle("Writing the report")
    waiting.setLabel(Label("Starting…"))
    waiting.setBar(ProgressBar("Progress of the report"))
    waiting.setAutoReset(False)
    waiting.setMinimumWidth(360)
    waiting.setValue(0)
    task = Task(waiting, heavy=True)

    def advance(stage: str, done: float) -> None:
        waiting.setLabelText(f"{stage}…")
        waiting.setValue(round(100 * done))

    task.progress.connect(advance)
    task.result.connect(partial(_tell, window, path))
    task.failed.connect(window.editor.refuse)
    task.finished.connect(waiting.deleteLater)
    waiting.canceled.connect(task.cancel)
    waiting.canceled.connect(waiting.deleteLater)
    task.start(report.write, window.editor.project, _request(window), path)


def _request(window: Window) -> Request:
    files = window.files
    return Request(files.title, files.path.name if files.path else f"{files.title}.dagscope")


def _tell(window: Window, path: Path, omissions: tuple[str, ...]) -> None:
    words, files = [f"The report is in {path.name}.", *omissions], window.files
    offers: list[Offer] = [("Open it", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path)))]
    if window.editor.project.data is not None and (files.modified or not files.path):
        words.append("Its script reads the data from the project, which is not saved yet.")
        offers.append(("Save the project", files.save))
    window.stage.notify(" ".join(words), *offers, tone="warning" * bool(omissions))
