"""Typing on the canvas: names of variables, and notes."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit

from dagscope.drawing.drawing import Note, Point
from dagscope.drawing.geometry import as_point, text_width
from dagscope.errors import DagscopeError
from dagscope.graph.edge import Edge
from dagscope_gui.document import edits
from dagscope_gui.document.stage import Selection
from dagscope_gui.painting import font

if TYPE_CHECKING:
    from dagscope_gui.canvas.canvas import Canvas


class Naming(QPlainTextEdit):
    """Enter or a click elsewhere keeps the text, and Escape drops it."""

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self._canvas, self._editor = canvas, canvas.editor
        self._keep: Callable[[str], bool] | None = None
        self._at, self._prose = Point(0, 0), False
        self.setObjectName("naming")
        self.setFont(font(14, 500))
        self.setTabChangesFocus(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.textChanged.connect(self._place)
        self.hide()

    def add_variable(self, at: Point, parent: str | None = None) -> None:
        def keep(name: str) -> bool:
            home = self._unspread(at)
            if name and not self._editor.attempt(f"Add {name}", edits.add_node, name, home, parent):
                return False
            self._editor.stage.select(Selection((name,) if name else ()))
            return True

        self._ask("Name of the new variable", self._fresh_name(), at, keep)

    def rename(self, old: str) -> None:
        def keep(new: str) -> bool:
            try:
                if new and new != old:
                    self._editor.apply(f"Rename {old}", self._editor.project.renamed({old: new}))
                    self._editor.stage.select(Selection((new,)))
            except DagscopeError as error:
                self._editor.refuse(error)
                return False
            return True

        at, node = self._place_of(old), self._canvas.picture.nodes.get(old)
        if node and node.look.bars:  # Its name is above them.
            at = Point(at.x, at.y - node.outline.half_height + 18)
        self._ask(f"New name for {old}", old, at, keep)

    def describe(self, name: str) -> None:
        drawing = self._editor.drawing
        self._ask(
            f"What is {name}, and how is it measured?",
            drawing.descriptions.get(name, ""),
            edits.shifted(self._place_of(name), 80j / self._canvas.camera.zoom),
            lambda text: self._editor.attempt(f"Describe {name}", edits.describe, name, text),
            prose=True,
        )

    def annotate(self, edge: Edge) -> None:
        self._ask(
            f"What is the evidence for {edge}?",
            self._editor.drawing.edge_notes.get(edge, ""),
            as_point(self._canvas.picture.edges[edge].curve.at(0.5)),
            lambda text: self._editor.attempt(f"Note on {edge}", edits.annotate, edge, text),
            prose=True,
        )

    def write_note(self, number: int, note: Note) -> None:
        def keep(text: str) -> bool:
            return self._editor.attempt("Write a note", edits.set_note, number, Note(text, note.at))

        corner = as_point(self._canvas.picture.spread.out(complex(*note.at)))
        at = edits.shifted(corner, (125 + 35j) / self._canvas.camera.zoom)
        self._ask("Write a note. Shift+Enter starts a new line.", note.text, at, keep, prose=True)

    def commit(self) -> None:
        """Keep what is typed, if anything is being typed and it can be kept, and close."""
        self._try_to_keep()
        self.dismiss()

    def dismiss(self) -> None:
        self._keep = None
        if not self.isHidden():
            if self.hasFocus():
                self._canvas.setFocus()
            self.hide()
            self._canvas.set_overlay(())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        new_line = self._prose and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif new_line:
            self.insertPlainText("\n")
        elif self._try_to_keep():
            self.dismiss()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        away = Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason
        if event.reason() not in away:
            self.commit()

    def _place_of(self, name: str) -> Point:
        return self._canvas.picture.spread.applied(self._editor.drawing).positions[name]

    def _unspread(self, at: Point) -> Point:
        return as_point(self._canvas.picture.spread.back(complex(*at)))

    def _fresh_name(self) -> str:
        return edits.fresh_name(self._editor.graph.index, "V", plain=False)

    def _ask(
        self, question: str, text: str, at: Point, keep: Callable[[str], bool], prose: bool = False
    ) -> None:
        self.commit()
        self._at, self._prose = at, prose
        self._keep = lambda typed: (prose and typed == text) or keep(typed)
        self.setAccessibleName(question)
        self.setPlaceholderText(question if prose else "")
        self.setPlainText(text)
        self.selectAll()
        self._place()
        self.show()
        self.setFocus()

    def _try_to_keep(self) -> bool:
        keep, self._keep = self._keep, None  # The edit itself may move the focus.
        text = self.toPlainText()
        if keep is None or keep(text.strip() if self._prose else " ".join(text.split())):
            return True
        self._keep = keep
        return False

    def _place(self) -> None:
        wanted = text_width(self.toPlainText()) + 44
        width = 280 if self._prose else int(min(max(wanted, 110), 280))
        self.resize(width, 96 if self._prose or wanted > 280 else 36)
        corner = self._canvas.to_screen(self._at) - self.rect().center()
        room = self._canvas.size() - self.size()
        x, y = min(corner.x(), room.width()), min(corner.y(), room.height())
        self.move(QPoint(max(x, 0), max(y, 0)))
