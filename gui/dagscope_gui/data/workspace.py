"""The table with its pages, once there are data."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSplitter, QTabWidget, QWidget

from dagscope.data.dataset import Dataset
from dagscope.data.matching import match, names_in_graph
from dagscope.data.steps import Filter
from dagscope_gui.data.changes import Changes
from dagscope_gui.data.column_menu import column_menu
from dagscope_gui.data.pages import MatchingPage, NotesPage, StepsPage
from dagscope_gui.data.plot_page import PlotPage
from dagscope_gui.data.step_dialogs import ConditionDialog
from dagscope_gui.data.table import TableView
from dagscope_gui.document.editor import Editor
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Label, Link, tooltip


class Workspace(QSplitter):
    def __init__(self, editor: Editor, dataset: Dataset) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._editor, self.dataset = editor, dataset
        self._version = self._origin = self._test = ""  # Of what is shown.
        self.chosen: tuple[str, ...] = ()
        self.changes, self.table, self.title = Changes(self, editor), TableView(), Label(wrap=False)
        self.notes, self.matching, self.steps = (
            NotesPage(editor, self.changes),
            MatchingPage(editor, self.changes),
            StepsPage(editor, self.changes),
        )
        self.plot, self.pages = PlotPage(), QTabWidget(usesScrollButtons=False)
        self._filter = Link("Filter rows…", self.filter_rows)
        self._arrange()
        self.table.chosen.connect(self._click)
        self.table.menu_wanted.connect(self._open_menu)
        self.plot.chosen.connect(self.choose)
        self.pages.currentChanged.connect(self._complete_the_pair)
        self.notes.set_aside.connect(self.table.set_aside)
        editor.stage.selection_changed.connect(self._follow_selection)
        self.table.all_chosen.connect(lambda: self.choose(self.dataset.columns))

    def _arrange(self) -> None:
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        head, left = QHBoxLayout(), QWidget()
        head.setContentsMargins(12, 5, 12, 5)
        head.setSpacing(12)
        head.addWidget(self.title, 1)
        head.addWidget(self._filter)
        layout = column(left, 0)
        layout.addLayout(head)
        layout.addWidget(self.table)
        for title, page in (
            ("Notes", self.notes),
            ("Matching", self.matching),
            ("Steps", self.steps),
        ):
            page.counted.connect(partial(self._count, self.pages.addTab(page, title), title))
        self.pages.addTab(self.plot, "Plot")
        self.pages.tabBar().setStyleSheet("QTabBar::tab { padding: 5px 8px; }")
        self.addWidget(left)
        self.addWidget(self.pages)
        self.setSizes([5600, 4400])

    def show_data(self, dataset: Dataset) -> None:
        before, self.dataset, test = self.dataset, dataset, self._editor.project.search.test
        if dataset is not before:
            before.release()  # Else every undo step would keep its own filtered table.
        self.title.setText(f"{dataset.name}: {dataset.sentence}".removeprefix(": "))
        self.title.setToolTip(tooltip(f"{self.title.text()}\n{dataset.credit}".rstrip()))
        self._filter.setVisible(dataset.covariance is None)
        self.matching.refresh(dataset)
        if (dataset.version, test, dataset.notes) != (self._version, self._test, before.notes):
            self.notes.refresh(dataset)
        if dataset.version != self._version:
            self.table.show_data(dataset)
            self.steps.refresh(dataset)
            self.choose([name for name in self.chosen if name in dataset.types])
        if dataset.origin != self._origin:
            matching = match(dataset, self._editor.graph)
            settled = not matching.without_data
            self.pages.setCurrentWidget(self.notes if settled else self.matching)
            self._follow_selection()
        self._version, self._test, self._origin = dataset.version, test, dataset.origin

    def leave(self) -> None:
        if self.notes.task.running:
            self.notes.task.cancel()
            self._test = ""

    def choose(self, names: Sequence[str]) -> None:
        self.chosen = tuple(names)
        self.table.mark(self.chosen)
        self.plot.refresh(self.dataset, self.chosen)

    def show_matching(self) -> None:
        self.pages.setCurrentWidget(self.matching)

    def show_plot(self) -> None:
        self._follow_selection()
        self.pages.setCurrentWidget(self.plot)

    def filter_rows(self) -> None:
        name = next(chain(self.chosen, self._in_use(), self.dataset.columns))
        ConditionDialog(self, self.dataset, name, self.changes, Filter).open()

    def _in_use(self) -> list[str]:
        return [name for name, kind in self.dataset.types.items() if kind != "ignored"]

    def _columns_of(self, nodes: Iterable[str]) -> list[str]:
        names = names_in_graph(self.dataset, self._editor.graph, keep_spare=True)
        columns = {node: name for name, node in names.items()}
        return [columns[node] for node in nodes if node in columns]

    def _complete_the_pair(self) -> None:
        """The plot opens on the exposure and the outcome, or else on the first columns."""
        if self.pages.currentWidget() is self.plot and len(self.chosen) < 2:
            graph = self._editor.graph
            asked = self._columns_of([*sorted(graph.exposure), *sorted(graph.outcome)])
            self.choose(list(dict.fromkeys([*self.chosen, *asked, *self._in_use()]))[:2])

    def _click(self, name: str, adding: bool) -> None:
        others = [each for each in self.chosen if each != name and adding]
        self._pick(others if adding and name in self.chosen else [*others, name])

    def _follow_selection(self) -> None:
        nodes = self._editor.stage.selection.nodes
        if not nodes or not self.isVisible():
            return
        if picked := self._columns_of(nodes):
            self.table.reveal(picked[-1])
        if len(picked) > 1 or self.pages.currentWidget() is not self.plot:  # Else the plot stays.
            self._pick(picked)

    def _pick(self, names: Sequence[str]) -> None:
        self.choose(names)
        if len(names) in (2, 3):
            self.pages.setCurrentWidget(self.plot)

    def _open_menu(self, name: str, at: QPoint) -> None:
        if name in self.dataset.types:
            column_menu(self, self.dataset, name, self.chosen, self.changes).popup(at)

    def _count(self, index: int, title: str, count: int) -> None:
        self.pages.setTabText(index, f"{title} ({count:,})" if count else title)
