"""A panel in a window of its own, which follows the document while it stays open."""

from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from dagscope.errors import DagscopeError
from dagscope.graph.edge import Statement
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import Remark
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.listing import PATIENCE_MS
from dagscope_gui.panels.panel import Panel
from dagscope_gui.widgets.blocks import Banner, Row
from dagscope_gui.widgets.layouts import clear, column

if TYPE_CHECKING:
    from dagscope_gui.window import Window

_WIDTH = 380


class Report(Panel):
    """A banner above `cards`. A subclass starts `task` in `ask`, and fills them in `take`."""

    TITLE: ClassVar[str]
    HEIGHT: ClassVar[int]

    def __init__(self, document: "Window") -> None:
        super().__init__(document.editor)
        self.document, self.banner, self.task = document, Banner(), Task(self)
        self.body, cards = column(self, 10, (14, 14)), QWidget()
        self.body.addWidget(self.banner)
        self.body.addWidget(cards)
        self.body.addStretch()
        self.cards = column(cards, 10)
        self._slow = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._slow.timeout.connect(partial(self.say, "Working it out…"))
        self.task.result.connect(self.take)
        self.task.failed.connect(self.refuse)
        self.task.finished.connect(self._slow.stop)
        self.stage.block_changed.connect(self._follow)

    @classmethod
    def bring_up(cls, document: "Window") -> None:
        """Show the document's one report of this kind. It opens over the tabs at the side."""
        report = document.findChild(cls)
        if report is None:
            dialog = QDialog(document)
            dialog.setWindowTitle(cls.TITLE)
            area = QScrollArea(widgetResizable=True)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            area.setWidget(report := cls(document))
            column(dialog).addWidget(area)
            dialog.resize(_WIDTH, min(cls.HEIGHT, document.side.height()))
            dialog.move(document.side.mapToGlobal(QPoint(document.side.width() - _WIDTH, 0)))
        report.window().show()
        report.window().raise_()
        report.window().activateWindow()

    def inputs(self) -> tuple[object, ...]:
        return self.editor.subject.graph, self.stage.blocked

    def refresh(self) -> None:
        self.leave()
        if self.stage.blocked:
            self.say("No answers until the text is mended.", self.stage.blocked, "bad")
            return
        self.ask()
        if self.task.running:
            self._slow.start()

    def leave(self) -> None:
        self.task.cancel()
        self._slow.stop()

    def ask(self) -> None:
        raise NotImplementedError

    def take(self, result: Any) -> None:
        raise NotImplementedError

    def say(self, headline: str, detail: str = "", tone: str = "") -> None:
        """Put a new verdict in place of the old one and its cards."""
        clear(self.cards)
        self.banner.say(headline, detail, tone)

    def refuse(self, error: DagscopeError) -> None:
        self.say(str(error), tone="warning")


def statement_row(editor: Editor, view: str, statement: Statement) -> Row:
    """Return a row that lights the statement under the pointer, and keeps it lit on a click."""
    stage = editor.stage

    def keep() -> None:
        stage.view_wanted.emit(view)
        stage.say(Remark(view, statement))

    return Row(
        stage, statement.witness, statement.sentence, act=keep if statement.witness else None
    )
