"""What a learner has added to the steps of a lesson, which turning the page must not cost."""

from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING

from dagscope.formats.project import Project
from dagscope_gui.document.recovery import Recovery

if TYPE_CHECKING:
    from dagscope_gui.window import Window


class OwnWork:
    """The window's `files.modified` says whether the project on show holds some."""

    def __init__(self, window: "Window") -> None:
        self._window = window
        self._kept: dict[int, Project] = {}
        self._copies: defaultdict[int, Recovery] = defaultdict(Recovery)  # In case of a crash.

    def keep(self, step: int) -> None:
        """Call it before another project takes the place of the one on show."""
        files, project = self._window.files, self._window.editor.project
        if files.modified and project not in self._kept.values():
            self._kept[step] = project
            files.keep_safe(partial(self._copies[step].keep, project, None))
        elif not files.modified and self._kept.get(step) is project:  # It has been saved since.
            del self._kept[step]
            files.keep_safe(self._copies.pop(step).discard)
        files.path = None  # Else Save would put another step over the learner's file.

    def enter(self, project: Project) -> None:
        files = self._window.files
        files.path, files.saved = None, None if project in self._kept.values() else project

    def disown(self) -> None:
        """The project on show is the lesson's own doing, so it is no unsaved work."""
        files = self._window.files
        if files.path is None:
            files.saved = self._window.editor.project

    def hand_over(self, title: str) -> None:
        """Open each in a window of its own, as unsaved work."""
        kept, self._kept = self._kept, {}
        if kept:
            self._window.files.wait()
        for step, project in kept.items():
            copy = self._copies.pop(step)
            if project is self._window.editor.project:
                copy.discard()
            else:
                window = self._window.desk.show(project, f"{title}, your step {step + 1}")
                window.files.saved, window.files.recovery = None, copy
                window.update_actions()
                window.stage.notify("You added to this step of the lesson, so it is kept here.")
