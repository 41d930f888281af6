"""The lists under the verdict: paths, separators and relatives."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout

from dagscope.graph.edge import Witness
from dagscope.graph.graph import Graph
from dagscope.prose import listed
from dagscope.queries.pages import Page
from dagscope.queries.paths import PathReport
from dagscope.queries.relatives import Relatives
from dagscope.queries.separation_overview import first_paths, first_separators
from dagscope.queries.separation_question import Question
from dagscope.queries.separation_report import Fix
from dagscope_gui.document.stage import Stage
from dagscope_gui.panels.listing import Listing
from dagscope_gui.widgets.blocks import Card, Fold, Row
from dagscope_gui.widgets.layouts import clear
from dagscope_gui.widgets.phrase import Phrase, Span, chips
from dagscope_gui.widgets.text import Label, Link, set_tone, tooltip

_BEYOND = "“dagscope separate” on the command line lists them all."
_MOST_NAMED = 60
Give = Callable[[tuple[str, ...]], object]


class PathsCard(Card):
    changed = Signal()

    def __init__(self, stage: Stage) -> None:
        super().__init__("Paths")
        self._stage = stage
        self.listing, self.only_open = Listing(self._row, 4, _BEYOND), QCheckBox("Open paths only")
        self.listing.ended.connect(self._show_extent)
        self.listing.delayed.connect(self.status.clear)
        self.only_open.toggled.connect(self.changed)
        self.body.addWidget(self.listing)
        self.body.addWidget(self.only_open)

    def ask(self, graph: Graph, question: Question, reading: str) -> None:
        self.listing.start(first_paths, graph, question, self.only_open.isChecked(), reading)

    def _row(self, report: PathReport) -> Row:
        dot = Label("●" if report.open else "○", "status", wrap=False)
        set_tone(dot, "" if not report.open else "good" if report.causal else "warning")
        grid = QGridLayout()
        grid.setHorizontalSpacing(6)
        grid.setColumnStretch(1, 1)
        grid.addWidget(dot, 0, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(Label(str(report.path)), 0, 1)
        grid.addWidget(Label(f"{report.label.capitalize()}: {report.reason}.", "muted"), 1, 1)
        row = Row(self._stage, report.witness, act=partial(self._stage.pin, report.witness))
        row.body.addLayout(grid)
        row.setAccessibleName(report.sentence)
        return row

    def _show_extent(self, page: Page[PathReport]) -> None:
        count, opened = len(page.items), sum(report.open for report in page.items)
        if page.more or page.stopped:
            self.set_status(f"shortest {count} shown")
        elif self.only_open.isChecked():
            self.set_status(f"{count or 'none'} open")
        else:
            self.set_status(f"{opened or 'none'} of {count} open" if count else "none")


class SeparatorsCard(Card):
    def __init__(self, stage: Stage, give: Give) -> None:
        super().__init__("Minimal separators")
        self._stage, self._give = stage, give
        self.listing = Listing(self._row, 3, _BEYOND)
        self.listing.ended.connect(self._show_extent)
        self.listing.delayed.connect(self.status.clear)
        self.listing.delayed.connect(self.show)
        self.body.addWidget(self.listing)
        self.title.setToolTip(tooltip("Sets that block every path, with no variable to spare."))

    def ask(self, graph: Graph, question: Question, reading: str) -> None:
        self.listing.start(first_separators, graph, question, reading)

    def _row(self, change: Fix) -> Row:
        names = [*chips(change.given, _MOST_NAMED)] or [Span("Nothing needs to be given.")]
        state = Span("Use", "link") if change.add or change.remove else Span("✓ in use", "good")
        apply = partial(self._give, change.given)
        row = Row(self._stage, Witness.of(change.given), Phrase(*names, state), act=apply)
        row.rule(True)
        row.setAccessibleName(f"Give {listed(change.given, most=len(change.given))}")
        return row

    def _show_extent(self, page: Page[Fix]) -> None:
        count = len(page.items)
        self.set_status(f"first {count} shown" if page.more or page.stopped else f"{count} in all")
        self.setVisible(bool(count or page.stopped))


class RelativesFold(Fold):
    def __init__(self, stage: Stage, give: Give) -> None:
        super().__init__("Markov blanket and relatives")
        self._stage, self._give = stage, give
        self._groups: tuple[Relatives, ...] = ()
        self.button.toggled.connect(self._fill)

    def show_groups(self, groups: tuple[Relatives, ...]) -> None:
        if groups != self._groups:
            self._groups = groups
            self._fill()

    def _fill(self) -> None:
        clear(self.body)
        for group in self._groups if self.button.isChecked() else ():
            names = listed(group.names, "None", len(group.names))
            parts = Label(group.title, "title"), names, Label(group.sentence, "muted")
            keep_lit = partial(self._stage.pin, group.witness)
            row = Row(self._stage, group.witness, *parts, act=keep_lit)
            row.setAccessibleName(f"{group.title}: {names}")
            if group is self._groups[0] and group.names:
                row.body.addWidget(Link("Give the blanket", partial(self._give, group.names)))
            self.body.addWidget(row)
