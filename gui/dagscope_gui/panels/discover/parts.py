"""What the tab's pages share."""

from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.panels.panel import Panel
from dagscope_gui.widgets.layouts import column


class Page(Panel):
    """Fills the tab while it is open. A page that `owns_canvas` is not left for a click there."""

    owns_canvas = False

    def __init__(self, editor: Editor, runner: Runner) -> None:
        super().__init__(editor)
        self.runner, self.body = runner, column(self, 10)

    def inputs(self) -> tuple[object, ...]:
        project = self.editor.project
        return project.run, project.found and project.found.graph, project.data, project.outdated

    def go_back(self) -> bool:
        """Take a step back within the page, if there is one to take."""
        return False

    def leave(self) -> None:
        super().leave()
        if self.owns_canvas:
            self.stage.show_preview(None)
