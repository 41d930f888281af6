"""The Discover tab shows one page at a time. To add one, list it in `SECTIONS`."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QScrollArea

from dagscope.formats.project import Project
from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.discover.comparison import AgainstDrawing
from dagscope_gui.panels.discover.evidence import Evidence
from dagscope_gui.panels.discover.findings import Findings
from dagscope_gui.panels.discover.found_view import found_view
from dagscope_gui.panels.discover.home import Home, Section
from dagscope_gui.panels.discover.parts import Page
from dagscope_gui.panels.discover.replay import Replay, can_replay
from dagscope_gui.panels.discover.run_list import RunList
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.panels.discover.signs.page import Signs
from dagscope_gui.panels.discover.stability import Stability
from dagscope_gui.panels.panel import Panel
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.rows import PageHead

HOME, WHY, SIGNS = "", "Why this?", "Directions and hidden causes"


def _current(project: Project) -> bool:
    return project.run is not None and not project.outdated


def _comparable(project: Project) -> bool:
    drawn, run = project.drawing.graph, project.run
    shared = drawn.index.keys() & run.pag.nodes if run else set()
    return _current(project) and len(shared) > 1


def _has_rows(project: Project) -> bool:
    return project.data is not None and project.data.covariance is None


SECTIONS = {
    "Findings": Section(Findings, "What each edge says, surest first", _current),
    "Stability": Section(Stability, "How often each edge comes back in the bootstrap", _current),
    "Against your drawing": Section(AgainstDrawing, "Where drawing and data differ", _comparable),
    SIGNS: Section(Signs, "Three questions that go beyond the search", _has_rows),
    "Runs": Section(RunList, "Show, compare or delete earlier runs", lambda p: p.runs),
    "Watch FCI step by step": Section(Replay, "Test by test, then rule by rule", can_replay),
}


class DiscoverPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.runner, self._view = Runner(editor, self), found_view(editor)
        self.home = Home(editor, self.runner, SECTIONS, self.open)
        self._pages: dict[str, Page] = {HOME: self.home, WHY: Evidence(editor, self.runner)}
        self.title = self._before_why = HOME
        self._head = PageHead(self._go_back)
        self._layout = column(self, 10, (14, 14))
        for widget in (self._head, *self._pages.values()):
            self._layout.addWidget(widget)
            widget.setVisible(widget is self.home)
        self._layout.addStretch()
        self._view.evidence_wanted.connect(self._open_evidence)
        self._closing = QTimer(self, singleShot=True, interval=30)
        self._closing.timeout.connect(self._close_evidence)
        self.stage.remark_changed.connect(self._closing.start)

    @property
    def page(self) -> Page:
        return self._pages[self.title]

    def inputs(self) -> tuple[object, ...]:
        return (self.editor.project,)

    def refresh(self) -> None:
        if self.title in SECTIONS and not SECTIONS[self.title].useful(self.editor.project):
            self.open(HOME)
        self._view.evidence_in_sight = not self.page.owns_canvas

    def leave(self) -> None:
        self._view.evidence_in_sight = False

    def open(self, title: str) -> None:
        if title not in self._pages:
            self._pages[title] = SECTIONS[title].page(self.editor, self.runner)
            self._layout.insertWidget(1, self._pages[title])
        area = self.parentWidget().parentWidget()  # type: ignore[union-attr]
        assert isinstance(area, QScrollArea)
        had_focus, bar = self.isAncestorOf(self.window().focusWidget()), area.verticalScrollBar()
        self.page.hide()
        self.title = title
        self._head.title.setText(title)
        self._head.setVisible(title != HOME)
        self.page.show()
        bar.setValue(0)
        if had_focus:
            (self.home.run_bar.button if title == HOME else self._head.back).setFocus()
        self.refresh()

    def ask_about(self, x: str, y: str) -> None:
        """Show what the data say of the link between two columns."""
        self.open(SIGNS)
        assert isinstance(self.page, Signs)
        self.page.ask_about(x, y)

    def _go_back(self) -> None:
        if self.page.go_back():
            self._head.back.setFocus()
            return
        if self.title == WHY:
            self.stage.say(None)
        self.open(self._before_why if self.title == WHY else HOME)

    def _open_evidence(self) -> None:
        if self.title != WHY:
            self._before_why = self.title
            self.open(WHY)

    def _close_evidence(self) -> None:
        """It closes with its card, but not in the middle of a click that may ask again."""
        if self.title != WHY or self._view.answer:
            return
        if QApplication.mouseButtons() or self._view.asking:
            self._closing.start()
        else:
            self.open(self._before_why)
