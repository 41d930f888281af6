"""Making a lesson: a teacher arranges the window, and adds each state as a step."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from dagscope.errors import DagscopeError
from dagscope.lessons.lesson import SUFFIX
from dagscope.lessons.lesson_file import MAX_STEPS
from dagscope.lessons.playing import Shown
from dagscope.lessons.recording import Recording, Snapshot, read_recording, save_recording
from dagscope_gui.dialogs import ask, choose_target, show_problem
from dagscope_gui.document.recovery import LESSON, Recovery
from dagscope_gui.jobs.task import Task
from dagscope_gui.lessons import showing
from dagscope_gui.lessons.draft import Draft
from dagscope_gui.lessons.guide import Bar, Guide
from dagscope_gui.lessons.opening import open_lesson, vacant
from dagscope_gui.lessons.player import Player
from dagscope_gui.lessons.step_list import StepList
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Button, Link, tooltip

if TYPE_CHECKING:
    from dagscope_gui.window import Window

_START = "Arrange the graph, the views and the tab as the class should see them, then add a step."
_WRITING = "These are the words of step {}. A step that you add now comes after it."


def record(window: "Window") -> None:
    if window.guide is None:  # Else it was asked for twice, while this code was loading.
        Recorder(window)


def edit(window: "Window", file: Path, number: int) -> None:
    """Change a step of a lesson file, in the maker that has it if there is one."""
    for other in window.desk.windows:
        if isinstance(other.guide, Recorder) and other.guide.file == file:
            other.raise_()
            other.activateWindow()
            return
    Recorder(vacant(window, file.stem)).open(file, number)


class Recorder(Guide):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.setAccessibleName("Make a lesson")
        window.hide_welcome()
        self.file: Path | None = None
        self._may_replace = False  # Not unasked, at first: the change may be for a copy.
        self._refused: Path | None = None  # Where it could not be saved.
        self._saved = Recording()
        self._draft = Draft(self, window.files)
        self.steps = StepList(self._taken, self._show)
        self.steps.changed.connect(self._follow)
        self.steps.removed.connect(self._offer_back)
        self._save = Button("Save lesson…", self._choose_file)
        tabs = Link("Tabs", lambda: window.side.setVisible(window.side.isHidden()))
        tabs.setToolTip(tooltip("Show or hide the tabs. A step shows them as they are here."))
        add = Button("Add this state as a step", self._add, "primary")
        self.bar = Bar(_START, Link("Close", self._close), tabs, self._save, add)
        layout = column(self, 0)
        layout.addWidget(self.steps)
        layout.addWidget(self.bar)
        self.setFixedHeight(196)
        self._follow()

    @property
    def recording(self) -> Recording:
        return replace(self._saved, snapshots=tuple(self.steps.snapshots))

    def may_leave(self) -> bool:
        question = "The lesson that you are making is not saved. Drop it?"
        changed = self.steps.snapshots and self.recording != self._saved
        unsaved = changed or self.steps.has_spare_words
        return not unsaved or ask(self.host, question) == QMessageBox.StandardButton.Yes

    def hand_over(self) -> None:
        self._draft.discard()

    def open(self, path: Path, number: int) -> None:
        def take(recording: Recording) -> None:
            self.file, self._saved = path, recording
            self.steps.fill(recording.snapshots, min(number, len(recording.snapshots) - 1))

        self._work(take, partial(self.host.refuse_file, path), read_recording, path)

    def recover(self, recovery: Recovery) -> None:
        def take(recording: Recording) -> None:
            self._draft.recovery, self._saved = recovery, replace(recording, snapshots=())
            self.steps.fill(recording.snapshots, len(recording.snapshots) - 1)
            self.stage.notify("DAGscope did not close properly. This is your unsaved lesson.")

        def failed(error: DagscopeError) -> None:
            rest = f"{error} What is left of it is in {recovery.set_aside()}."
            show_problem(self.host, "An unsaved lesson could not be brought back.", rest)

        self._work(take, failed, read_recording, recovery.folder / LESSON)

    def save_to(self, path: Path) -> None:
        recording, host = self.recording, self.host

        def saved(typed: Path | None) -> None:
            self.file, self._saved, self._may_replace = path.resolve(), recording, True
            self._save.say("Save lesson")
            projects = [each.shown.state.project for each in recording.snapshots]
            held = vars(showing.shown_in(host).state.project) in map(vars, projects)
            if held and host.files.path is None:
                host.files.saved = self.editor.project  # The lesson holds it.
                host.files.autosave()
            self._follow()
            host.update_actions()
            host.desk.preferences.remember(path)
            for window in host.desk.windows:
                if isinstance(window.guide, Player) and window.guide.file == self.file:
                    window.guide.read_again()
            kept = f" The file as it was typed is kept as {typed.name}." if typed else ""
            play = "Play it", lambda: open_lesson(host, path)
            self.stage.notify(f"Saved {path.name}.{kept}", play)

        def failed(error: DagscopeError) -> None:
            self._refused = path
            show_problem(host, "The lesson was not saved.", str(error))

        self._work(saved, failed, save_recording, recording, path)

    def _work(
        self,
        take: Callable[..., None],
        failed: Callable[[DagscopeError], None],
        job: Callable[..., object],
        *args: object,
    ) -> None:
        """The strip waits meanwhile, so that no step is added to a lesson that is on its way."""
        task, focus = Task(self, heavy=True), self.host.focusWidget()
        if focus and self.isAncestorOf(focus):
            task.finished.connect(focus.setFocus)
        task.result.connect(take)
        task.failed.connect(failed)
        task.changed.connect(lambda: self.setEnabled(not task.running))
        task.finished.connect(task.deleteLater)
        task.start(job, *args)

    def _close(self) -> None:
        if self.may_leave():
            self.leave()

    def _choose_file(self) -> None:
        files = self.host.files
        proposed = self.file or self._refused or Path(files.folder, f"{files.title}{SUFFIX}")
        if self._may_replace:
            self.save_to(proposed)
        elif path := choose_target(self.host, "Save the lesson", proposed, "Lessons", [SUFFIX]):
            self.save_to(path)

    def _taken(self) -> Shown:
        self.host.canvas.naming.commit()
        return showing.shown_in(self.host)

    def _show(self, snapshot: Snapshot) -> None:
        """As an edit, so that Undo brings back what was there."""
        files, project = self.host.files, snapshot.shown.state.project
        holds_work = files.path or files.modified
        self.editor.apply("Show the step", project)
        if not holds_work:
            files.saved = self.editor.project
        showing.arrange(self.host, snapshot.shown)

    def _add(self) -> None:
        if len(self.steps.snapshots) == MAX_STEPS:
            self.stage.notify(f"A lesson has at most {MAX_STEPS} steps.", tone="warning")
        else:
            self.steps.add()

    def _offer_back(self, row: int, snapshot: Snapshot) -> None:
        def put_back() -> None:
            self.stage.say(None)
            if self.host.guide is self:
                self.steps.insert(row, snapshot)

        self.stage.notify(f"Removed step {row + 1}.", ("Put it back", put_back))

    def _follow(self) -> None:
        recording, row = self.recording, self.steps.row
        draft = replace(recording, snapshots=recording.snapshots + self.steps.spare)
        self._draft.follow(draft if draft.snapshots and draft != self._saved else None)
        self._save.setEnabled(bool(recording.snapshots))
        self.bar.words.setText(_WRITING.format(row + 1) if self.steps.chosen else _START)
