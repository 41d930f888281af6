"""The tab itself: a headline, and a card for each family that has something to say."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from dagscope.constraints.constraint import Entry, Scope
from dagscope.constraints.families import FAMILIES
from dagscope.constraints.listing import Section, listing
from dagscope.constraints.report import Report
from dagscope.constraints.verdict import Repair
from dagscope.drawing.layout import placed
from dagscope.errors import DagscopeError
from dagscope.graph.edge import Witness
from dagscope.queries.separation_question import Question
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.constraints import work
from dagscope_gui.panels.constraints.cards import FamilyCards, RepairsCard
from dagscope_gui.panels.constraints.options import OptionsFold
from dagscope_gui.panels.constraints.whole import WholeCard
from dagscope_gui.panels.listing import PATIENCE_MS
from dagscope_gui.panels.panel import Panel
from dagscope_gui.panels.reading import ReadingChoice
from dagscope_gui.panels.separation.asking import show_question
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.menus import below, passing_menu
from dagscope_gui.widgets.picker import NodePicker
from dagscope_gui.widgets.rows import PageHead
from dagscope_gui.widgets.text import Button, DropChip, Label, Link
from dagscope_gui.window import run_command

_FIRST_ROWS, _FIRST_TESTS, _FIRST_ALONE, _MOST_KEPT = 3, 5, 12, 24
_MORE_ROWS = 20
_COPIES = {"text": "Copy as text", "latex": "LaTeX", "csv": "CSV"}
_EVERY_FAMILY = "All constraints"


class ConstraintsPanel(Panel):
    """Once the graph has been tested, each edit tests it again, until the list is asked for."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._family, self._testing = "", False
        self._awaiting_data = False
        self._lengths: dict[str, int] = {}
        self._sections: dict[bool, list[Section]] = {}  # By whether they are heavy.
        self._build()
        self._listers = {heavy: Task(self, heavy) for heavy in (False, True)}
        self._tester, self._copier = Task(self, heavy=True), Task(self, heavy=True)
        for heavy, task in self._listers.items():
            task.result.connect(partial(self._take_sections, heavy))
        for task in (*self._listers.values(), self._tester):
            task.failed.connect(self._fail)
        self._tester.result.connect(self._take_test)
        self._copier.result.connect(self._put_on_clipboard)
        self._copier.failed.connect(editor.refuse)
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._wait)

    def _build(self) -> None:
        self.family = DropChip(_EVERY_FAMILY, self._offer_families)
        self.about = NodePicker("About", "all variables")
        self.about.picked.connect(lambda names: self._narrow(self._family, names))
        self._widen = Link("Show all", lambda: self._narrow("", ()))
        self.reading, self.banner = ReadingChoice(self.editor), Banner()
        self._test = Button("Test against data", partial(self._switch, True), "primary")
        self._load = Link("Load data to test it…", self._load_and_test)
        self._match = Link("Match columns", partial(run_command, self, "show_matching"))
        self._head = PageHead(partial(self._switch, False), "Tested against data")
        self._unmatched = Label(look="muted")
        self.banner.body.setSpacing(5)
        self.banner.body.addWidget(self._unmatched)
        self.banner.body.addWidget(Flow(self._test, self._load, self._match, spacing=14))
        self.repairs = RepairsCard(self.stage, self._repair, lambda: self.whole.find_factors())
        self.cards = FamilyCards(self.stage, self._explanation, self._extend)
        self.options = OptionsFold(self.editor)
        self.options.changed.connect(self.refresh)
        self.whole = WholeCard(self.editor, self.options.model.currentData)
        copies = (Link(text, partial(self._copy, style)) for style, text in _COPIES.items())
        self._copies = Flow(*copies, spacing=14)
        self._copy_tests = Link("Copy the tests as CSV", partial(self._copy, ""))
        layout = column(self, 10, (14, 14))
        for block in (
            Flow(self.family, "about", self.about, self._widen),
            *(self._head, self.reading, self.banner, self.repairs, self.cards, self.whole),
            *(self._copies, self._copy_tests, self.options),
        ):
            layout.addWidget(block)
        layout.addStretch(1)
        self._hide_answers()

    def inputs(self) -> tuple[object, ...]:
        project = self.editor.project
        return (
            self.editor.subject.graph,
            project.reading,
            project.data,
            project.search,
            project.alpha,
            project.kept,
        )

    def refresh(self) -> None:
        self._lengths = {name: min(n, _MOST_KEPT) for name, n in self._lengths.items()}
        self.reading.refresh()
        self.whole.refresh()
        self.repairs.hide()  # A repair of the graph before must never be applied.
        self._ask()
        self._patience.start()

    @property
    def testing(self) -> bool:
        return self._testing

    def set_testing(self, testing: bool) -> None:
        if testing != self._testing:
            self._switch(testing)

    def leave(self) -> None:
        super().leave()
        self.whole.stop()
        self._stop()

    def _stop(self) -> None:
        self._patience.stop()
        for task in (*self._listers.values(), self._tester):
            task.cancel()

    def _ask(self) -> None:
        graph, data = self.editor.subject.graph, self.editor.project.data
        if data is not None and self._awaiting_data:
            self._testing, self._awaiting_data = True, False
        self._testing &= data is not None
        self.about.offer(graph.observed, self.about.chosen)
        self._widen.setVisible(bool(self.about.chosen or self._family))
        self.options.refresh(self._testing)
        self._stop()
        names = [self._family] if self._family else list(FAMILIES)
        first = _FIRST_ALONE if self._family else _FIRST_TESTS if self._testing else _FIRST_ROWS
        lengths = {name: self._lengths.get(name, first) for name in names}
        if self._testing:
            self._tester.start(
                work.tested, graph, data, self._options(), self.about.chosen, lengths
            )
            return
        self._sections = {}
        for heavy, task in self._listers.items():
            if own := {name: n for name, n in lengths.items() if FAMILIES[name].heavy == heavy}:
                task.start(work.sections, graph, self._scope(), own)
            else:
                self._sections[heavy] = []

    def _scope(self) -> Scope:
        return Scope(self.about.chosen, self.options.every.isChecked(), self.editor.project.reading)

    def _options(self) -> work.Options:
        project = self.editor.project
        return work.Options(project.alpha, project.search.test, project.reading)

    def _take_sections(self, heavy: bool, sections: list[Section]) -> None:
        self._sections[heavy] = sections
        known = {each.family: each for some in self._sections.values() for each in some}
        ordered = [known[name] for name in FAMILIES if name in known]
        noun = FAMILIES[self._family].noun if self._family else "constraint"
        found = listing(self.editor.subject.graph, self._scope(), ordered, noun)
        if False not in self._sections or not (found.sections or True in self._sections):
            return  # Too early to say that there are none.
        self._say(found.sentence, found.note, offer=bool(found.entries))
        self._copies.setVisible(bool(found.entries))
        self.cards.show_sections(found.sections)

    def _take_test(self, result: Report | list[Repair]) -> None:
        repairable = self.editor.subject_view == DRAWN
        if not isinstance(result, Report):
            if not self.repairs.isHidden():
                self.repairs.show_repairs(result)
            return
        tone = "bad" if result.rejected else "good" if result.tests else "warning"
        key = " Dashed orange lines join the pairs that fail worst."
        self._say(result.sentence, result.reason + key * bool(result.witness.absent), tone)
        self._unmatched.say(" ".join(gap.sentence for gap in result.gaps))
        self._copy_tests.setVisible(bool(result.tests))
        self.cards.show_outcomes(result.outcomes)
        if result.repairable and repairable and self.repairs.isHidden():
            self.repairs.wait(any(o.failed for o in result.outcomes if o.family == "tetrad"))
        self.stage.pin(result.witness)

    def _say(self, headline: str, detail: str = "", tone: str = "", offer: bool = False) -> None:
        self._patience.stop()
        self.stage.pin(Witness())
        self.banner.say(headline, detail, tone)
        has_data = self.editor.project.data is not None
        had_focus = self.window().focusWidget() in (self._test, self._load, self._head.back)
        self._test.setVisible(offer and has_data)
        self._load.setVisible(offer and not has_data)
        project, graph = self.editor.project, self.editor.subject.graph
        self._match.setVisible(self._testing and bool(project.lacking(graph)))
        self._head.setVisible(self._testing)
        if had_focus and (self._testing or has_data):
            (self._head.back if self._testing else self._test).setFocus()
        for widget in (self._unmatched, self._copies, self._copy_tests):
            widget.hide()

    def _hide_answers(self) -> None:
        offers = self._test, self._load, self._match, self._head, self._copies, self._copy_tests
        for widget in (self.cards, self.repairs, self._unmatched, *offers):
            widget.hide()

    def _wait(self) -> None:
        self._hide_answers()
        self._say("Testing…" if self._testing else "Working it out…")

    def _fail(self, error: DagscopeError) -> None:
        self._stop()
        self._hide_answers()
        self._say(str(error), tone="bad")

    def _load_and_test(self) -> None:
        self._awaiting_data = True
        run_command(self, "load_data")

    def _switch(self, testing: bool) -> None:
        self._testing, self._lengths = testing, {}
        self.cards.fold.button.setChecked(False)
        self.repairs.hide()
        self._ask()
        self._patience.start()

    def _offer_families(self) -> None:
        menu = passing_menu(self, tips=True)
        menu.addAction(_EVERY_FAMILY, partial(self._narrow, "", self.about.chosen))
        for name, family in FAMILIES.items():
            action = menu.addAction(family.title, partial(self._narrow, name, self.about.chosen))
            action.setToolTip(family.meaning)
        menu.popup(below(self.family))

    def _narrow(self, family: str, names: tuple[str, ...]) -> None:
        self._family, self._lengths = family, {}
        self.family.say(FAMILIES[family].title if family else _EVERY_FAMILY)
        self.about.offer(self.about.names, names)
        self._ask()
        self._patience.start()

    def _extend(self, family: str) -> None:
        shown = len(self.cards[family].rows)
        self._lengths[family] = min(shown + _MORE_ROWS, work.MOST_ROWS)
        self._ask()

    def _explanation(self, entry: Entry) -> Callable[[], object] | None:
        """A click on an independence shows why it holds."""

        def ask() -> None:
            x, y, *given = entry.variables
            show_question(self.editor, Question((x,), (y,), tuple(given)))

        return ask if entry.family == "independence" else None

    def _repair(self, repair: Repair) -> None:
        self.editor.attempt(
            repair.label, lambda drawing: placed(drawing.with_graph(repair.applied(drawing.graph)))
        )

    def _copy(self, style: str) -> None:
        graph, data = self.editor.subject.graph, self.editor.project.data
        self.stage.notify("Listing them all…", ("Cancel", self._copier.cancel))
        if style:
            self._copier.start(work.copied, graph, self._scope(), self._family, style)
        else:
            self._copier.start(work.copied_tests, graph, data, self._options())

    def _put_on_clipboard(self, copied: tuple[str, str]) -> None:
        QApplication.clipboard().setText(copied[0])
        self.stage.notify(f"Copied: {copied[1]}.")
