"""The tab's first page: the data, the Run button, the result, and the way to the other pages."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QLabel, QWidget

from dagscope.formats.project import Project
from dagscope.graph.edge import Witness
from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.discover.knowledge import KnowledgeDialog, summary
from dagscope_gui.panels.discover.options import Options
from dagscope_gui.panels.discover.parts import Page
from dagscope_gui.panels.discover.run_bar import RunBar
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.panels.discover.sparsity import Sparsity
from dagscope_gui.panels.discover.verdict import Verdict
from dagscope_gui.widgets.blocks import Row
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.rows import spread
from dagscope_gui.widgets.text import Button, Label, Link, icon, tooltip
from dagscope_gui.window import run_command, window_of

_PURPOSE = (
    "The search finds what the data can tell about causes, and allows for causes that nobody "
    "measured."
)
_INVITATION = f"Load a table with a row for each case and a column for each variable. {_PURPOSE}"


class Section(NamedTuple):
    """A page, as the first page lists it while it is `useful`."""

    page: Callable[[Editor, Runner], Page]
    tip: str
    useful: Callable[[Project], object]


class Home(Page):
    def __init__(
        self,
        editor: Editor,
        runner: Runner,
        sections: Mapping[str, Section],
        open_page: Callable[[str], object],
    ) -> None:
        super().__init__(editor, runner)
        self._sections, self._invitation, self._controls = sections, self._invite(), QWidget()
        self._data = Label(look="muted")
        self.run_bar = RunBar(runner.task, "Run", self._run, runner.cancel)
        self.sparsity, self.options = Sparsity(editor, runner), Options(editor)
        self._knowledge = Link("", lambda: KnowledgeDialog(editor, self).open())
        self._knowledge.setIcon(icon("add"))
        controls = column(self._controls, 8)
        for widget in (self._data, self.run_bar, self.sparsity, self._knowledge, self.options):
            controls.addWidget(widget)
        self.verdict, links = Verdict(editor, runner), QWidget()
        self._links = {title: self._link(title, partial(open_page, title)) for title in sections}
        listing = column(links, 0)
        for link in self._links.values():
            listing.addWidget(link)
        for part in (self._invitation, self._controls, self.verdict, links):
            self.body.addWidget(part)

    def inputs(self) -> tuple[object, ...]:
        project = self.editor.project
        return *super().inputs(), project.search, project.runs, self.editor.graph

    def refresh(self) -> None:
        project, data = self.editor.project, self.editor.project.data
        self._invitation.setVisible(data is None)
        self._controls.setVisible(data is not None)
        if data is not None:
            about = f"{data.name}: {data.sentence}" if data.name else data.sentence
            self._data.setText(about if project.runs else f"{about} {_PURPOSE}")
        self.sparsity.setVisible(project.run is not None)
        self.sparsity.show_settings(project.search)
        self.options.show_settings(project.search)
        known = summary(project.search.knowledge)
        self._knowledge.say(f"What you know: {known}" if known else "What you already know…")
        for title, link in self._links.items():
            link.setVisible(bool(self._sections[title].useful(project)))

    def _run(self) -> None:
        if not self.options.commit():
            return
        drawer = window_of(self).drawer
        if not self.editor.project.runs and drawer.title == "Data":
            drawer.hide()  # Loading opened it; now the graph needs the room.
            window_of(self).update_actions()
        self.runner.run()

    def _invite(self) -> QWidget:
        load = Button("Load a table…", partial(run_command, self, "load_data"), "primary")
        example = Link("Try the Sachs protein data", partial(run_command, self, "load_sachs"))
        invitation = QWidget()
        layout = column(invitation, 10, (0, 4))
        layout.addWidget(Label("Find the graph in your data", "title"))
        layout.addWidget(Label(_INVITATION, "muted"))
        layout.addWidget(Flow(load, example, spacing=14))
        layout.addSpacing(10)
        return invitation

    def _link(self, title: str, open_page: Callable[[], object]) -> Row:
        arrow = QLabel()
        arrow.setPixmap(icon("right").pixmap(14))
        row = Row(self.stage, Witness(), spread(Label(title, wrap=False), arrow), act=open_page)
        row.body.setContentsMargins(2, 6, 2, 6)
        row.setAccessibleName(title)
        row.setToolTip(tooltip(self._sections[title].tip))
        return row
