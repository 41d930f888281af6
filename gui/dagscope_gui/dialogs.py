"""Questions and error messages. All show their text as plain text."""

import sys
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

_Answer = QMessageBox.StandardButton


def _box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "DAGscope", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.finished.connect(box.deleteLater)
    return box


def ask(parent: QWidget, question: str, answers: _Answer = _Answer.Yes | _Answer.No) -> _Answer:
    box = _box(parent, QMessageBox.Icon.Question, question)
    box.setStandardButtons(answers)
    return _Answer(box.exec())


def choose_target(
    parent: QWidget,
    title: str,
    proposed: Path,
    kind: str,
    suffixes: Sequence[str],
    others: Iterable[str] = (),
) -> Path | None:
    """Ask where to save. A name with another ending, such as "draft.v2", gets the first suffix.

    The `others` are endings that are not offered, but stand if they are typed.
    """
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    dialog = QFileDialog(parent, title, str(proposed.parent), f"{kind} ({patterns})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffixes[0])
    dialog.selectFile(proposed.name)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen is None or chosen.name.lower().endswith((*suffixes, *others)):
        return chosen
    path = Path(f"{chosen}{suffixes[0]}")  # The dialog has not asked about this one.
    free = not path.exists() or ask(parent, f"{path.name} exists. Replace it?") == _Answer.Yes
    return path if free else None


def show_problem(parent: QWidget, headline: str, cause: str) -> None:
    _box(parent, QMessageBox.Icon.Warning, f"{headline}\n\n{cause}").open()


def show_unexpected(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Serves as `sys.excepthook`. While one such dialog is open, others only go to the log."""
    details = "".join(traceback.format_exception(kind, error, trace))
    sys.stderr.write(details)
    windows = QApplication.topLevelWidgets()
    if any(each.objectName() == "unexpected" and each.isVisible() for each in windows):
        return
    parent = QApplication.activeWindow() or next((w for w in windows if w.isVisible()), None)
    text = "Something went wrong inside DAGscope. Your work is still here, and you can go on."
    box = _box(parent, QMessageBox.Icon.Critical, text)
    box.setObjectName("unexpected")
    box.setDetailedText(details)
    copy = box.addButton("Copy the details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.addButton(_Answer.Close)
    box.open()
