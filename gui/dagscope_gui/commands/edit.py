"""The Edit menu: history, the clipboard and the selection."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from dagscope.drawing.drawing import Drawing
from dagscope.drawing.picture import picture
from dagscope_gui.commands.command import Command
from dagscope_gui.document import edits
from dagscope_gui.document.stage import DRAWN, Selection
from dagscope_gui.jobs import work
from dagscope_gui.widgets.picker import NamePopup

if TYPE_CHECKING:
    from dagscope_gui.window import Window


def has_selection(window: "Window") -> bool:
    return bool(window.stage.selection)


def can_edit_selection(window: "Window") -> bool:
    return window.canvas.editable and has_selection(window)


def _excerpt(window: "Window") -> Drawing:
    return edits.excerpt(window.board.active.drawing, window.stage.selection)


def _copy(window: "Window") -> None:
    from dagscope.formats.dagitty import format_drawing

    QApplication.clipboard().setText(format_drawing(_excerpt(window)))


def _delete(window: "Window", verb: str = "Delete") -> None:
    label = f"{verb} {window.canvas.selection_name()}"
    window.editor.attempt(label, edits.delete, window.stage.selection)
    window.stage.select(Selection())


def _cut(window: "Window") -> None:
    _copy(window)
    _delete(window, "Cut")


def _paste(window: "Window") -> None:
    def take(part: Drawing | None) -> None:
        if part is None:
            window.paste_table(text)
        else:
            if part.graph.edges:
                window.desk.make_way(window, part.graph.nodes)
            window.board.show_view(DRAWN)
            _insert(window, "Paste", part)

    if text := QApplication.clipboard().text():
        window.run(take, work.pasted_drawing, text)


def _insert(window: "Window", label: str, part: Drawing) -> None:
    """Add `part` where it was if there is room, else to the right of all that is there."""
    before, there = window.editor.drawing, window.canvas.picture
    there = picture(before) if there.spread else there
    area = picture(part).bounds
    crowded = any(area.meets(figure.bounds) for figure in (*there.nodes.values(), *there.notes))
    shift = there.bounds.right + 40 - area.left if crowded else 0
    if window.editor.attempt(label, edits.insert, part, shift):
        after = window.editor.drawing
        notes = frozenset(range(len(before.notes), len(after.notes)))
        added = Selection(after.graph.nodes[len(before.graph.nodes) :], notes=notes)
        if before.graph.nodes:
            window.stage.select(added)
            window.board.fit_if_hidden()
        else:
            window.stage.select(Selection())
            window.board.fit()


def _select_all(window: "Window") -> None:
    shown = window.canvas.picture
    window.stage.select(Selection(tuple(shown.nodes), notes=frozenset(range(len(shown.notes)))))


def _next_edge(window: "Window") -> None:
    """Step through the edges, starting at the selected variable's, and explain each."""
    selection, edges = window.stage.selection, sorted(window.canvas.picture.edges)
    later = [edge for edge in edges if selection.edges and edge > max(selection.edges)]
    near = [edge for edge in edges if {edge.a, edge.b} & {*selection.nodes}]
    edge = (later or near or edges)[0]
    window.stage.select(Selection(edges=frozenset([edge])))
    window.stage.asked.emit(window.stage.view, edge, None)


def _find(window: "Window") -> None:
    canvas = window.canvas
    popup = NamePopup(window, list(canvas.picture.nodes))
    popup.picked.connect(lambda names: canvas.reveal(names[0]))
    popup.picked.connect(lambda: canvas.setFocus())
    popup.open_at(canvas.mapToGlobal(QPoint((canvas.width() - popup.width()) // 2, 8)))


COMMANDS = [
    Command(
        "undo", "Edit", 0, "Undo", lambda w: w.editor.history.undo(), ["Ctrl+Z"],
        lambda w: w.editor.history.canUndo(), icon="undo",
    ),
    Command(
        "redo", "Edit", 0, "Redo", lambda w: w.editor.history.redo(), ["Ctrl+Shift+Z", "Ctrl+Y"],
        lambda w: w.editor.history.canRedo(), icon="redo",
    ),
    Command("cut", "Edit", 1, "Cut", _cut, ["Ctrl+X"], can_edit_selection, on_canvas=True),
    Command("copy", "Edit", 1, "Copy", _copy, ["Ctrl+C"], has_selection, on_canvas=True),
    Command("paste", "Edit", 1, "Paste", _paste, ["Ctrl+V"], on_canvas=True),
    Command(
        "duplicate", "Edit", 1, "Duplicate", lambda w: _insert(w, "Duplicate", _excerpt(w)),
        ["Ctrl+D"], can_edit_selection, on_canvas=True,
    ),
    Command(
        "delete", "Edit", 1, "Delete", _delete, ["Del", "Backspace"], can_edit_selection,
        on_canvas=True,
    ),
    Command("select_all", "Edit", 2, "Select all", _select_all, ["Ctrl+A"], on_canvas=True),
    Command(
        "next_edge", "Edit", 2, "Select the next edge", _next_edge, ["J"],
        lambda w: w.canvas.picture.edges, on_canvas=True,
    ),
    Command("find", "Edit", 2, "Find a variable…", _find, ["Ctrl+F"]),
]  # fmt: skip
