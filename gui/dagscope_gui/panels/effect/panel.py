"""One verdict on an effect, then a card for each way to find it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from dagscope.drawing.picture import Emphasis
from dagscope.errors import DagscopeError
from dagscope.graph.edge import Witness
from dagscope.queries.effect_findings import (
    ADJUSTMENT,
    COEFFICIENTS,
    FORMULA,
    PARTS,
    TITLES,
    Answer,
    Card,
    Status,
    Verdict,
)
from dagscope.queries.effect_options import EffectOptions
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import FOUND, Offer
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.effect import actions, work
from dagscope_gui.panels.effect.cards import MATCH, CardView
from dagscope_gui.panels.effect.options import Options, Subgroup
from dagscope_gui.panels.effect.question import QuestionBar
from dagscope_gui.panels.effect.verdict import VerdictBanner
from dagscope_gui.panels.model.effect_card import ModelEffects
from dagscope_gui.panels.panel import Panel
from dagscope_gui.widgets.blocks import Fold
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Label
from dagscope_gui.window import run_command

if TYPE_CHECKING:
    from dagscope_gui.panels.effect.estimate_page import EstimatePage

_GATHER_MS = 5  # Pieces that arrive this close together are drawn together.
_OVERDUE_MS = 80  # Past this, the last answer is taken down before the next is in.
_SHOWN_IN_FOLD, _FIRST_STEP = 8, 12
_ESTIMABLE = Answer.NONE_NEEDED, Answer.ADJUSTED, Answer.FRONT_DOOR, Answer.FORMULA, Answer.LINEAR


class EffectPanel(Panel):
    shown = Signal()  # Some of the current answer has been put on screen.

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.question, self.banner = QuestionBar(editor), VerdictBanner(self.stage)
        self.options, self.subgroup, self.task = Options(editor), Subgroup(editor), Task(self)
        self._waiting = Label("Still working…", "muted")
        self.folds = {title: Fold(title) for title in (PARTS, COEFFICIENTS)}
        self.cards: dict[str, CardView] = {}
        self._lengths: dict[str, int] = {}
        self._ends: tuple[object, ...] = ()
        self._pieces: list[work.Piece] = []
        self.outdated: set[str] = set()
        self._answered = False
        self._gather = QTimer(self, singleShot=True, interval=_GATHER_MS)
        self._overdue = QTimer(self, singleShot=True, interval=_OVERDUE_MS)
        self._stack = QVBoxLayout()
        self._stack.setSpacing(8)
        self.page: EstimatePage | None = None
        self._report, self._pages = QWidget(), column(self, 8, (14, 12))
        self._pages.addWidget(self.question)
        self._pages.addWidget(self._report)
        self._pages.addStretch(1)
        layout = column(self._report, 8)
        layout.addWidget(self.banner)
        self.in_model = ModelEffects(editor)
        layout.addWidget(self.in_model)
        layout.addLayout(self._stack)
        for widget in (self._waiting, *self.folds.values()):
            layout.addWidget(widget)
            widget.hide()
        self._card(ADJUSTMENT).body.addWidget(self.options)
        self._card(FORMULA).body.addWidget(self.subgroup)
        self._connect()

    def _connect(self) -> None:
        self._gather.timeout.connect(self._draw)
        self._overdue.timeout.connect(self._take_down)
        self.task.result.connect(self._take)
        self.task.failed.connect(self._refuse)
        self.task.finished.connect(self._finish)
        self.question.view_changed.connect(self.refresh)
        for fold in self.folds.values():
            fold.button.toggled.connect(lambda unfolded: self.refresh() if unfolded else None)

    def inputs(self) -> tuple[object, ...]:
        project = self.editor.project
        searched = project.found is not None
        return *super().inputs(), project.subgroup, project.contrast, self.stage.view, searched

    @property
    def estimating(self) -> bool:
        return self._report.isHidden()

    def estimate(self, strategy: str = "") -> None:
        """Put the page of estimates in place of the cards. It is built when first wanted."""
        if self.page is None:
            from dagscope_gui.panels.effect.estimate_page import EstimatePage

            self.page = EstimatePage(self.editor)
            self.page.closed.connect(self._go_back)
            self._pages.insertWidget(2, self.page)
        self.page.show()
        if self._report.isAncestorOf(self.focusWidget() or self):  # Reached by the keyboard.
            self.page.back.setFocus()
        self._report.hide()
        self.page.begin(strategy)
        self.page.refresh(self.question.view)

    def _go_back(self) -> None:
        if self.page and self.page.back.hasFocus():
            self.question.kind.setFocus()
        self._close_page()
        self.refresh()

    def _close_page(self) -> None:
        if self.page:
            self.page.stop()
            self.page.hide()
            self._report.show()

    def refresh(self) -> None:
        graph = self.editor.subject.graph
        self._stop()
        self.outdated, self._answered = set(self.cards), False
        self.question.refresh()
        self.options.refresh()
        self.subgroup.refresh()
        if (ends := (graph.exposure, graph.outcome)) != self._ends:
            self._ends, self._lengths = ends, {}
        if self.page and self.estimating and all(ends) and self.page.has_its_data:
            self.page.refresh(self.question.view)
        else:
            self._close_page()
        if not all(ends):
            self._invite()
            return
        unfolded = [title for title, fold in self.folds.items() if fold.button.isChecked()]
        lengths = {title: most for title, most in self._lengths.items() if title in TITLES}
        lengths |= {title: self._lengths.get(title, _SHOWN_IN_FOLD) for title in unfolded}
        asked = self.question.view, self.options.options, self.subgroup.given
        self.task.start(work.answers, graph, *asked, self.editor.project.lacking(graph), lengths)
        self._overdue.start()
        self._disarm()

    def leave(self) -> None:
        self._stop()
        if self.page:
            self.page.stop()
            self.page.wait()
        self.banner.wait()
        self.outdated = set(self.cards)
        self._hide_outdated()
        super().leave()

    def _stop(self) -> None:
        self.task.cancel()
        self._pieces.clear()
        self._gather.stop()
        self._overdue.stop()
        self._waiting.hide()

    def _disarm(self) -> None:
        """The last answer stays for a moment, which spares a flicker, but cannot be applied."""
        self.banner.act = None
        for view in self.cards.values():
            for row in view.rows:
                row.act = None

    def _invite(self) -> None:
        graph = self.editor.subject.graph
        if not graph.nodes and self.editor.project.found:
            offer = "Ask the graph from data", partial(self.stage.view_wanted.emit, FOUND)
            self._say("Nothing is drawn yet.", "Questions go to the drawing in this view.", offer)
        elif len(graph.nodes) < 2:
            how = "Double-click the canvas to add a variable, and drag from its rim to connect it."
            self._say("Draw two variables to ask about an effect.", how)
        elif not (graph.exposure or graph.outcome):
            how = "Choose an exposure and an outcome above, or select a variable and press E or O."
            self._say("Which effect do you want to know?", how)
        elif graph.exposure:
            how = "Choose it above, or select a variable and press O."
            self._say("Which outcome might it affect?", how)
        else:
            how = "Choose it above, or select a variable and press E."
            self._say("Which exposure might affect it?", how)
        self.stage.emphasise(self, None)

    def _refuse(self, error: DagscopeError) -> None:
        self._draw()
        if self._answered:  # The verdict stands; a later card was lost.
            self.stage.notify(str(error), tone="warning")
            return
        offer = None
        kind = self.question.view or self.editor.subject.graph.kind
        if self.editor.project.effect.direct and kind in ("mag", "pag"):
            offer = "Ask for the total effect", partial(self.question.ask_for, False)
        self._say(str(error), "", offer)

    def _say(self, headline: str, detail: str, offer: Offer | None = None) -> None:
        self.banner.tell(headline, detail, offer=offer)
        self.stage.pin(Witness())
        self._hide_outdated()
        self._show_folds(False)

    def _take(self, piece: work.Piece) -> None:
        self._pieces.append(piece)
        if not self._gather.isActive():
            self._gather.start()

    def _draw(self) -> None:
        pieces, self._pieces = self._pieces, []
        for piece in pieces:
            match piece:
                case Emphasis():
                    self.stage.emphasise(self, piece, self.editor.subject_view)
                case Verdict():
                    self._show_verdict(piece)
                case Card():
                    self._show_card(piece)
        if pieces and self._answered:
            self.shown.emit()

    def _show_verdict(self, verdict: Verdict) -> None:
        offer: Offer | None = None
        if verdict.fix:
            offer = verdict.fix.sentence[:-1], partial(actions.apply, verdict.fix, self.editor)
        elif verdict.answer is Answer.LACKING:
            offer = MATCH, partial(run_command, self, "show_matching")
        elif verdict.answer is Answer.RESTRICTED:
            offer = "Reset the options", self.options.reset
        elif verdict.answer in (Answer.IMPOSSIBLE, Answer.UNKNOWN) and self.editor.project.data:
            diagram = (self.question.view or self.editor.subject.graph.kind) in ("dag", "admg")
            offer = "See the bounds" if diagram else "See the possible effects", self.estimate
        elif verdict.answer in _ESTIMABLE and self._can_estimate:
            offer = "Estimate the effect", self.estimate
        self._answered = True
        self._waiting.setVisible(self.task.running and not self._overdue.isActive())
        self.banner.show_verdict(verdict, offer)
        if not self.estimating:
            self.stage.pin(verdict.witness)
        self._show_folds(True)

    @property
    def _can_estimate(self) -> bool:
        project, graph = self.editor.project, self.editor.subject.graph
        needed = graph.exposure | graph.outcome | graph.adjusted
        return project.data is not None and needed.isdisjoint(project.lacking(graph))

    def _show_card(self, card: Card) -> None:
        self.outdated.discard(card.title)
        view = self._card(card.title)
        subgroup = card.title == FORMULA and self.subgroup.given
        view.estimable = self.editor.project.data is not None and not subgroup
        view.show_card(card, derived=bool(self.question.view))
        view.show()
        if card.title == ADJUSTMENT:  # Options are offered only where they can matter.
            options = self.options.options
            some_set = options != EffectOptions(options.direct)
            self.options.setVisible(some_set or card.status is not Status.IMPOSSIBLE)
        elif card.title == FORMULA:
            self.subgroup.setVisible(bool(card.formula or self.subgroup.given))

    def _finish(self) -> None:
        self._draw()
        self._stop()
        self._hide_outdated()

    def _take_down(self) -> None:
        self._draw()
        if not self._answered:
            self.banner.wait()
            self.stage.pin(Witness())
        self._waiting.setVisible(self._answered)
        for title in self.outdated:
            self.cards[title].dim(True)

    def _hide_outdated(self) -> None:
        for title in self.outdated:
            self.cards[title].hide()

    def _show_folds(self, answered: bool) -> None:
        kind = self.question.view or self.editor.subject.graph.kind
        self.folds[PARTS].setVisible(answered)
        self.folds[COEFFICIENTS].setVisible(answered and kind in ("dag", "admg"))

    def _card(self, title: str) -> CardView:
        if title not in self.cards:
            view = self.cards[title] = CardView(title, self.editor)
            view.hide()
            view.more_wanted.connect(partial(self._lengthen, title))
            view.estimate_wanted.connect(partial(self.estimate, title))
            view.matching_wanted.connect(partial(run_command, self, "show_matching"))
            if title in self.folds:
                view.title.hide()
                view.status.hide()
                self.folds[title].body.addWidget(view)
            else:
                place = sum(other in self.cards for other in TITLES[: TITLES.index(title)])
                self._stack.insertWidget(place, view)
        return self.cards[title]

    def _lengthen(self, title: str) -> None:
        self._lengths[title] = 2 * self._lengths.get(title, _FIRST_STEP)
        self.refresh()
