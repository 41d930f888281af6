"""All the open windows: one a project."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QPoint

from dagscope.errors import DagscopeError
from dagscope.formats.project import Project
from dagscope_gui.canvas.canvas import Canvas
from dagscope_gui.dialogs import show_problem
from dagscope_gui.document.examples import EXAMPLES, example
from dagscope_gui.document.recovery import LESSON, Recovery
from dagscope_gui.document.stage import DRAWN, FOUND, Selection
from dagscope_gui.preferences import Preferences
from dagscope_gui.theme import theme
from dagscope_gui.window import Window

_CASCADE = QPoint(26, 26)


class Desk:
    def __init__(self) -> None:
        self.windows: list[Window] = []
        self._greeting: Project | None = None  # The example that a start with no files shows.
        self.preferences = Preferences.load()
        theme().choose(self.preferences.theme)
        Canvas.snaps_to_grid = self.preferences.grid

    def start(self, files: list[Path]) -> None:
        """Show the work that a crash left, and the `files`; with neither, an example."""
        problems = [problem for each in Recovery.abandoned() if (problem := self._recover(each))]
        for draft in Recovery.abandoned(LESSON):
            from dagscope_gui.lessons.recorder import Recorder

            Recorder(self.show(Project(), "Recovered lesson")).recover(draft)
        if not self.windows:
            title = next(iter(EXAMPLES))
            self._greeting = example(title)
            window = self.show(Project(), "Untitled") if files else self.show(self._greeting, title)
            if not (files or self.preferences.geometry):  # No window was ever closed.
                window.welcome()
        for problem in problems:
            show_problem(self.windows[-1], "Unsaved work could not be brought back.", problem)
        for path in files:
            self.windows[-1].open(path)

    def show(self, project: Project, title: str, instead_of: Window | None = None) -> Window:
        """Open a window on `project`, or reuse `instead_of` if it holds nothing of the user's."""
        window = instead_of
        if window and window.pristine and not window.guide:
            window.stage.block("")
            window.files.saved = project
            window.editor.restore(project)
            window.stage.select(Selection())
        else:
            if self.windows:
                self.windows[-1].remember()
            window = Window(self, project)
            aside = window.frameGeometry().translated(_CASCADE)
            if self.windows and window.screen().availableGeometry().contains(aside):
                window.move(aside.topLeft())
            self.windows.append(window)
        window.files.name = title
        window.board.show_view(
            FOUND if project.found and not project.drawing.graph.nodes else DRAWN
        )
        window.board.fit()
        window.update_actions()
        window.show()
        return window

    def show_blank(self, instead_of: Window) -> None:
        self.show(Project(), "Untitled", instead_of)

    def make_way(self, window: Window, names: Iterable[str], title: str = "Untitled") -> None:
        """Clear the opening example, if it is untouched and most of it is not among `names`.

        Whoever pastes a graph or loads a table of their own does not want it mixed with that.
        """
        graph = window.editor.graph
        unrelated = 2 * len(graph.index.keys() & names) < len(graph.nodes)
        untouched = window.editor.project is self._greeting and window.pristine
        if untouched and unrelated and not window.guide:
            self.show(Project(), title, instead_of=window)

    def show_file(
        self, project: Project, remarks: list[str], path: Path, instead_of: Window
    ) -> None:
        """Only a project is saved back to its file: other formats cannot hold everything."""
        window = self.show(project, path.stem, instead_of)
        if path.suffix.lower() == ".dagscope":
            window.files.path = path.resolve()
        elif project.numbers:
            window.show_panel("Model")
        if project.brushwork and not project.drawing.graph.nodes:
            window.action["segment"].trigger()
        if remarks:
            window.stage.notify(" ".join(remarks), tone="warning")
        self.preferences.remember(path)

    def raise_window_of(self, path: Path) -> bool:
        window = next((each for each in self.windows if each.files.path == path.resolve()), None)
        if window:
            window.raise_()
            window.activateWindow()
        return window is not None

    def forget(self, window: Window) -> None:
        if window in self.windows:
            self.windows.remove(window)

    def _recover(self, recovery: Recovery) -> str:
        try:
            project, path = recovery.read()
        except DagscopeError as error:
            return f"{error} What is left of it is in {recovery.set_aside()}."
        window = self.show(project, "Recovered")
        window.files.path, window.files.saved, window.files.recovery = path, None, recovery
        window.update_actions()
        window.stage.notify("DAGscope did not close properly. This is your unsaved work.")
        return ""
