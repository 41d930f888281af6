"""Starting a lesson in a window that holds none of the user's work."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from dagscope.formats.project import Project
from dagscope.lessons.lesson import SUFFIX, Lesson
from dagscope.lessons.lesson_file import read_lesson
from dagscope_gui.commands.learn import bundled
from dagscope_gui.lessons.player import Player
from dagscope_gui.lessons.practice import Practice

if TYPE_CHECKING:
    from dagscope_gui.window import Window


def open_bundled(window: "Window", name: str) -> None:
    open_lesson(window, bundled(name))


def choose_lesson(window: "Window") -> None:
    kinds = f"Lessons (*{SUFFIX})"
    if name := QFileDialog.getOpenFileName(window, "Open a lesson", window.files.folder, kinds)[0]:
        open_lesson(window, Path(name))


def open_lesson(window: "Window", path: Path) -> None:
    def opened(lesson: Lesson) -> None:
        file = None if path == bundled(path.stem) else path.resolve()
        if file:
            window.desk.preferences.remember(file)
        _start(Player(vacant(window, lesson.title), lesson, file))

    window.run(opened, read_lesson, path, failed=partial(window.refuse_file, path))


def open_practice(window: "Window", subject: str, level: int) -> None:
    _start(Practice(vacant(window, f"Practice: {subject}"), subject, level))


def vacant(window: "Window", title: str) -> "Window":
    """One lesson follows another in the same window, unless the learner has added to it."""
    if isinstance(window.guide, Player) and not (window.files.modified or window.files.path):
        window.guide.leave()
        window.editor.history.clear()
    host = window.desk.show(Project(), title, instead_of=window)
    host.raise_()
    host.activateWindow()
    return host


def _start(player: Player) -> None:
    player.host.side.hide()
    player.restyle()
    player.go_to(0)
    player.host.update_actions()
