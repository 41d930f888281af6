"""The drawn graph as DAGitty text. Typing changes the drawing, and drawing changes the text."""

import weakref
from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QWidget

from dagscope.drawing.drawing import Drawing
from dagscope.errors import DagscopeError, ParseError
from dagscope.formats.dagitty import format_graph
from dagscope.formats.project import Project
from dagscope.formats.retyping import renames, retyped, with_names_retyped
from dagscope.graph.graph import Graph
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.panel import Panel
from dagscope_gui.text_editor import TextEditor, fixed_width
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.text import Label, Link

_PAUSE_MS = 150  # Without a key for this long, the text is read.
_PATIENCE_MS = 600  # Half a statement is no error yet: one is shown after this long.
_EXAMPLES = {
    "A -> B": "a cause",
    "A <-> B": "a hidden common cause",
    "A -> {B C}": "two arrows",
    "A [exposure]": "a role; or outcome, adjusted, latent, selected",
    '"Air & dust"': "a name with spaces or signs",
}


def _crib() -> QWidget:
    crib = QWidget()
    form = QFormLayout(crib, horizontalSpacing=12, verticalSpacing=4)
    form.setContentsMargins(0, 0, 0, 0)
    form.addRow(Label("Type inside the braces, as in DAGitty. The drawing follows.", "muted"))
    for code, meaning in _EXAMPLES.items():
        form.addRow(fixed_width(Label(code, wrap=False)), Label(meaning, "muted"))
    return crib


class TextPane(Panel):
    """What is typed on one line makes one undo step, and undoing brings back the text as typed."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._known = self._original = editor.drawing  # The latest, and that before any typing.
        self._names: Mapping[str, str] = {}  # What the typing has made of the original's names.
        self._graph: Graph | None = None
        self._understood = self._sent = self._dropped = ""
        self._texts: dict[int, str] = {}  # By the id of each drawing that the history holds.
        self._line = -1
        self._step = self._sent_step = object()
        self._error: DagscopeError | None = None
        self._rewriting = False
        self._task = Task(self)
        self._task.result.connect(self._accept)
        self._task.failed.connect(self._reject)
        self._task.finished.connect(self._read_on)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._read)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._report)
        self._build()
        self.source.textChanged.connect(self._typed)

    def _build(self) -> None:
        self.source, self.banner = TextEditor(self.editor.history), Banner()
        self._help, side = _crib(), QWidget()
        self._bring_back = Link("Bring back the text that had an error", self._restore_dropped)
        go, drop = Link("Go there", self.source.go_to_error), Link("Undo my typing", self._revert)
        self.banner.body.addWidget(Flow(go, drop, spacing=14))
        beside = column(side)
        for widget in (self.banner, self._bring_back, self._help):
            beside.addWidget(widget)
        beside.addStretch()
        layout = QHBoxLayout(self)
        layout.setSpacing(14)
        layout.addWidget(self.source, 3)
        layout.addWidget(side, 2)
        self.setFocusProxy(self.source)

    @property
    def pending(self) -> bool:
        """Whether some typing has had no response yet."""
        return self._pause.isActive() or self._patience.isActive() or self._task.running

    def inputs(self) -> tuple[object, ...]:
        return (self.editor.drawing,)

    def refresh(self) -> None:
        drawing, text = self.editor.drawing, self.source.text()
        if drawing is not self._known or self._graph is None:
            self._known = self._original = drawing
            self._line, self._names = -1, {}
            # Positions or notes in the text would undo, at the next key, what the canvas changed.
            if drawing.graph != self._graph or "=" in self._understood:
                self._dropped = text if self._error else ""
                self._understand(
                    drawing, self._texts.get(id(drawing)) or format_graph(drawing.graph)
                )
                self._revert()
            elif text != self._understood:
                self._task.cancel()
                self._read()
        if not self._patience.isActive():
            self._report()

    def leave(self) -> None:
        self.stage.block("")  # Only the drawing is in sight, and the answers are about it.

    def _understand(self, drawing: Drawing, text: str) -> None:
        if id(drawing) not in self._texts:
            weakref.finalize(drawing, self._texts.pop, id(drawing))
        self._graph, self._error = drawing.graph, None
        self._understood = self._texts[id(drawing)] = text

    def _revert(self) -> None:
        self._task.cancel()
        self._pause.stop()
        self._rewriting = True
        self.source.rewrite(self._understood)
        self._rewriting, self._error = False, None
        self.source.document().clearUndoRedoStacks()
        self._report()

    def _restore_dropped(self) -> None:
        self.source.rewrite(self._dropped)
        self.source.setFocus()

    def _typed(self) -> None:
        if self._rewriting:
            return
        self._dropped, cursor = "", self.source.textCursor()
        if cursor.blockNumber() != self._line and cursor.block().text().strip():
            self._line, self._step = cursor.blockNumber(), object()
        self._patience.start()
        self._pause.start()
        if cursor.atBlockStart():  # A line is finished, and its step with it.
            self._read()

    def _read(self) -> None:
        """One reading at a time: cancelling at every key would leave a large graph unread."""
        if not self._task.running:
            self._pause.stop()
            self._sent, self._sent_step = self.source.text(), self._step
            self._task.start(retyped, self._sent, self.editor.drawing, self._original)

    def _read_on(self) -> None:
        if self.source.text() != self._sent:
            if not self._pause.isActive():
                self._read()
        elif not (self._error and self._patience.isActive()) or self.banner.isVisible():
            self._report()

    def _accept(self, drawing: Drawing) -> None:
        before = self.editor.drawing
        if before is not self._known:  # It changed while this pane was out of sight.
            return
        self._understand(before if drawing == before else drawing, self._sent)
        if drawing != before:
            self._known = drawing
            if self.source.text() == self._sent:
                self.source.document().clearUndoRedoStacks()
            self.editor.apply("Edit the text", self._project_with(drawing), self._sent_step)
            if self.editor.subject_view != DRAWN:
                self.stage.view_wanted.emit(DRAWN)
            if drawing.positions.keys().isdisjoint(before.positions):
                self.stage.fit_wanted.emit()

    def _project_with(self, drawing: Drawing) -> Project:
        """A name is retyped a letter and a mention at a time, so it is traced from the original."""
        project, before = self.editor.project, self._names
        self._names = now = renames(self._original.graph, drawing.graph)
        if now != before:
            steps = {before.get(name, name): now.get(name, name) for name in {*before, *now}}
            changes = {old: new for old, new in steps.items() if old != new}
            project = with_names_retyped(project, self._original.renamed(before), changes)
        return replace(project, drawing=drawing)

    def _reject(self, error: DagscopeError) -> None:
        self._error = error

    def _report(self) -> None:
        self._patience.stop()
        error, unread = self._error, self.source.text() != self._understood
        self.source.mark(error if isinstance(error, ParseError) else None)
        self.banner.setVisible(error is not None)
        self._help.setVisible(error is None)
        self._bring_back.setVisible(bool(self._dropped))
        if isinstance(error, ParseError):
            self.banner.say(f"Line {error.line}, column {error.column}", error.reason, "bad")
        elif error:
            self.banner.say("The text cannot be read", str(error), "bad")
        if self.isVisible():
            self.stage.block(str(error or "It is still being read.") if error or unread else "")
