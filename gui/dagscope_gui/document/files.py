"""A window's file: saving, autosaving, and asking before work is dropped."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from dagscope.errors import DagscopeError
from dagscope.formats.project import Project
from dagscope_gui.dialogs import ask, choose_target, show_problem
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.recovery import Recovery
from dagscope_gui.preferences import Preferences

AUTOSAVE_MS = 400
_Answer = QMessageBox.StandardButton


class Files(QObject):
    """Writing happens on one thread of its own, in the order in which it was asked for."""

    changed = Signal()
    _written = Signal(object, object)

    def __init__(self, window: QWidget, editor: Editor, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._editor, self._preferences = window, editor, preferences
        self.path = None
        self._saves = 0  # Those under way.
        self.name = "Untitled"  # The title, until there is a path.
        self.saved: Project | None = editor.project
        self.recovery = Recovery()
        self._writer = ThreadPoolExecutor(1)
        self._last: Future[None] | None = None
        self._warned = False
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self.autosave)
        self._written.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        editor.changed.connect(self._edited)

    @property
    def path(self) -> Path | None:
        return self._path

    @path.setter
    def path(self, path: Path | None) -> None:
        self._path, self._stamp = path, _stamp(path)

    @property
    def title(self) -> str:
        return self.path.stem if self.path else self.name

    @property
    def modified(self) -> bool:
        return self._editor.project is not self.saved

    @property
    def writing(self) -> bool:
        return self._last is not None

    @property
    def folder(self) -> str:
        known = [str(self.path)] if self.path else self._preferences.recent
        return str(Path(known[0]).parent) if known else ""

    def save(self) -> None:
        if not self.path:
            self.save_as()
        elif self._saves or _stamp(self.path) in (self._stamp, None):
            self.save_to(self.path)
        else:
            question = (
                f"{self.path.name} has been changed from outside this window. Replace it? "
                "With No, you can save under another name."
            )
            if ask(self._window, question) == _Answer.Yes:
                self.save_to(self.path)
            else:
                self.save_as()

    def save_as(self) -> None:
        proposed, kind = Path(self.folder, f"{self.title}.dagscope"), "DAGscope projects"
        if path := choose_target(self._window, "Save", proposed, kind, [".dagscope"]):
            self.save_to(path)

    def save_to(self, path: Path) -> None:
        from dagscope.formats.project_file import write_project

        project = self._editor.project

        def done(problem: str) -> None:
            self._saves -= 1
            if problem:
                show_problem(self._window, "Your work was not saved.", problem)
                return
            self.path, self.saved = path, project
            self._preferences.remember(path)
            self.autosave()
            self.changed.emit()

        self._saves += 1
        self._editor.history.setClean()  # So that the next edit does not merge into a saved one.
        self._write(lambda: write_project(project, path), done)

    def autosave(self) -> None:
        project, path, recovery = self._editor.project, self.path, self.recovery
        self._timer.stop()
        job = (lambda: recovery.keep(project, path)) if self.modified else recovery.discard
        self.keep_safe(job)

    def keep_safe(self, job: Callable[[], None]) -> None:
        """Write or remove a recovery copy, and tell the user if that fails."""
        self._write(job, self._autosaved)

    def may_close(self) -> bool:
        """Ask about unsaved work. If the answer lets the window go, tidy up and return True."""
        self.wait()
        unread = "What you typed in the text has an error, so it cannot be saved. Close anyway?"
        if self._editor.stage.blocked and ask(self._window, unread) != _Answer.Yes:
            return False
        if self.modified:
            question = f"Save the changes to “{self.title}”?"
            answer = ask(self._window, question, _Answer.Save | _Answer.Discard | _Answer.Cancel)
            if answer == _Answer.Save:
                self.save()
                self.wait()
            if self.modified and answer != _Answer.Discard:
                return False
        self._timer.stop()
        self.wait()
        self.recovery.discard()
        return True

    def _edited(self) -> None:
        if not self._timer.isActive():  # Restarting it would put the copy off while edits go on.
            self._timer.start()
        self.changed.emit()

    def _autosaved(self, problem: str) -> None:
        if problem and not self._warned:
            self._warned = True
            self._editor.stage.notify(f"Autosave failed, so save often. {problem}", tone="bad")

    def _write(self, job: Callable[[], None], done: Callable[[str], None]) -> None:
        self._last = self._writer.submit(job)
        self._last.add_done_callback(lambda future: self._written.emit(future, done))

    def _finish(self, future: Future[None], done: Callable[[str], None]) -> None:
        if future is self._last:
            self._last = None
        try:
            future.result()
        except DagscopeError as error:
            done(str(error))
        else:
            done("")

    def wait(self) -> None:
        while self.writing:
            QApplication.processEvents(_WAITING)


def _stamp(path: Path | None) -> int | None:
    try:
        return path.stat().st_mtime_ns if path else None
    except OSError:
        return None


_WAITING = (
    QEventLoop.ProcessEventsFlag.WaitForMoreEvents
    | QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents
)
