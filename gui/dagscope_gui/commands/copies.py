"""Making a drawing of a view, or of the graph from data."""

from typing import TYPE_CHECKING

from dagscope.drawing.drawing import Drawing
from dagscope.formats.project import Project
from dagscope.graph.edge import Statement
from dagscope.queries.views import OF_A_PAG
from dagscope_gui.canvas.view_bar import TITLES
from dagscope_gui.document.stage import DRAWN, FOUND, Remark
from dagscope_gui.jobs import work

if TYPE_CHECKING:
    from dagscope_gui.window import Window


def edit_a_copy(window: "Window") -> None:
    pane = window.board.active
    if pane.view == FOUND:
        copy_found(window, DRAWN, pane.drawing)
    else:
        _open(window, pane.drawing, pane.view)


def copy_found(window: "Window", view: str, found: Drawing | None = None) -> None:
    """Draw the graph from data and show a `view` of it. It becomes a DAG if the view needs one."""

    def draw(drawing: Drawing) -> "Window":
        target = window
        if window.editor.graph.nodes or window.editor.drawing.notes:
            target = _open(window, drawing, FOUND)
        else:  # Nothing is in the way, so the drawing stays with the runs that it came from.
            window.editor.update("Draw the graph from data", drawing=drawing)
        target.board.show_view(view)
        target.board.fit()
        return target

    def warn(converted: tuple[Drawing, Statement]) -> None:
        drawing, guesses = converted
        draw(drawing).stage.say(Remark(view, guesses, "warning"))

    project = window.editor.project
    found = found or project.found or Drawing()
    if view in OF_A_PAG:
        draw(found)
    else:
        of_run = project.found and found.graph == project.found.graph  # Else a replay's frame.
        window.run(warn, work.as_dag, found, project.run if of_run else None)


def _open(window: "Window", drawing: Drawing, view: str) -> "Window":
    project, title = window.editor.project, f"{window.files.title} ({TITLES[view]})"
    return window.desk.show(Project(drawing, project.data, search=project.search), title)
