"""The page that "Estimate" opens: the number, all the strategies side by side, and the checks."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dagscope.errors import DagscopeError
from dagscope.estimation.contrast import ODDS_RATIO, Contrast
from dagscope.estimation.findings import EffectEstimate, Estimate
from dagscope.plots.forest import side_by_side
from dagscope.queries.effect_findings import SELECTION
from dagscope_gui.document.editor import Editor
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.effect import estimate_work
from dagscope_gui.panels.effect.estimate_cards import MethodCard, SectionCard
from dagscope_gui.panels.effect.estimate_choices import Choices
from dagscope_gui.widgets.blocks import Banner, Card
from dagscope_gui.widgets.forest import ForestView
from dagscope_gui.widgets.layouts import clear, column
from dagscope_gui.widgets.progress import ProgressRow
from dagscope_gui.widgets.rows import PageHead
from dagscope_gui.widgets.text import Label, Link
from dagscope_gui.window import run_command


class EstimatePage(QWidget):
    closed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._stage = editor, editor.stage
        self.task = Task(self, heavy=True)
        self.found: EffectEstimate | None = None
        self.chosen: Estimate | None = None
        self._view = self._strategy = self._label = self._origin = ""
        self._unfolded: dict[str, bool] = {}
        head = PageHead(self.closed.emit, "Estimate")
        self.back, self._again = head.back, Link("Estimate again", lambda: self.refresh(self._view))
        self.progress = ProgressRow(self.task, "Progress of the estimate", self._cancel)
        self.banner, self.doubt, self.choices = Banner(), Banner(), Choices()
        self._match = Link(
            "Match columns to variables", partial(run_command, self, "show_matching")
        )
        self.banner.body.addWidget(self._match)
        self.banner.body.addWidget(self._again)
        self.forest, self._plot = ForestView(self._stage), Card("Estimates compared")
        self._plot.body.addWidget(self.forest)
        self._answer, below = QWidget(), QWidget()
        self._cards = column(below, 8)
        layout, answer = column(self, 8), column(self._answer, 8)
        for widget in (head, self.progress, self.banner, self.choices, self._answer):
            layout.addWidget(widget)
        for widget in (self.doubt, self._plot, below):
            answer.addWidget(widget)
        self.progress.busy.connect(lambda busy: self._say("Estimating…") if busy else None)
        self.task.result.connect(self._take)
        self.task.failed.connect(self._refuse)
        self.choices.changed.connect(self._ask)

    @property
    def has_its_data(self) -> bool:
        """Whether the table that the page was opened for is still there, filtered or not."""
        return self._origin == self._origin_now

    @property
    def _origin_now(self) -> str:
        return data.origin if (data := self._editor.project.data) else ""

    def begin(self, strategy: str) -> None:
        """The next answer will put `strategy` first, or the best if it is ""."""
        self._strategy, self._label, self._origin = strategy, "", self._origin_now
        self.wait()

    def wait(self) -> None:
        self.choices.hide()
        self._say("Estimating…")

    def refresh(self, view: str) -> None:
        self._view, project = view, self._editor.project
        asked, graph = project.contrast, self._editor.subject.graph
        if self._strategy == SELECTION:
            asked = replace(asked.about(graph.exposure, graph.outcome), measure=ODDS_RATIO)
        self._answer.setEnabled(False)
        self.task.start(estimate_work.estimates, graph, project.data, project.effect, asked, view)

    def stop(self) -> None:
        self.task.cancel()

    def _ask(self, asked: Contrast) -> None:
        if self._strategy == SELECTION and asked.measure != ODDS_RATIO:
            self._strategy = ""
        self._editor.update("Choose what to estimate", contrast=asked)

    def _cancel(self) -> None:
        by_keyboard = self.progress.cancel.hasFocus()
        self.stop()
        self._say("The estimate was cancelled.")
        self._again.show()
        if by_keyboard:
            self._again.setFocus()

    def _say(self, headline: str, detail: str = "", tone: str = "") -> None:
        self.found = self.chosen = None
        self.banner.say(headline, detail, tone)
        self._match.hide()
        self._again.hide()
        self._answer.hide()

    def _offer_matching(self, failed: bool) -> None:
        lacking = failed and self._editor.project.lacking(self._editor.subject.graph)
        self._match.setVisible(bool(lacking))

    def _refuse(self, error: DagscopeError) -> None:
        self.choices.hide()
        self._say("There is no estimate.", str(error), "warning")
        self._offer_matching(failed=True)

    def _take(self, found: EffectEstimate) -> None:
        self._again.hide()
        self.found, graph = found, self._editor.subject.graph
        self.choices.offer(found, sorted(graph.exposure), sorted(graph.outcome))
        self._answer.setEnabled(True)
        self._draw()

    def _choose(self, estimate: Estimate) -> None:
        self._strategy, self._label = estimate.plan.strategy, estimate.label
        focused = [number for number, row in enumerate(self.forest.rows) if row.hasFocus()]
        self._draw()
        for number in focused:
            self.forest.rows[number].setFocus()

    def _steps_taken(self) -> tuple[str, ...]:
        """Name what was done to the table that changes the meaning of the number."""
        from dagscope.data.matching import changed_units

        data, graph = self._editor.project.data, self._editor.subject.graph
        asked = graph.exposure | graph.outcome
        return (changed_units(data, graph, asked), data.restriction) if data else ()

    def _draw(self) -> None:
        found = self.found
        assert found
        self.chosen = chosen = found.first(self._strategy, self._label)
        if found.best and chosen:
            parts = chosen.precision, chosen.basis, chosen.concerns, *self._steps_taken()
            detail = " ".join(filter(None, parts))
            tone = "warning" if found.doubt or chosen.concerns else ""
            self.banner.say(chosen.sentence, detail, tone)
        elif found.best:
            refusal = found.why_not[self._strategy]
            self.banner.say("These data cannot give the effect in this way.", refusal, "warning")
        else:
            self.banner.say(found.sentence, found.reason, "warning" * (found.estimate is None))
        self._offer_matching(failed=bool(found.refusals) and not chosen)
        if found.doubt:
            self.doubt.say(f"{found.doubt.title}.", found.doubt.sentence, "bad")
        self.doubt.setVisible(bool(found.doubt))
        self._stage.pin(chosen.plan.witness if chosen else found.witness)
        acts = [partial(self._choose, e.source) if e.source else None for e in found.entries]
        self.forest.plot(side_by_side(found, chosen), lambda number: acts[number])
        self._plot.title.setText("Possible effects" if found.possible else "Estimates compared")
        self._plot.setVisible(bool(acts))
        clear(self._cards)
        if chosen:
            self._cards.addWidget(MethodCard(self._editor, chosen))
        telling = [each for each in found.reversals if each.causal != "neither"]
        for section in (*found.reversals, *(chosen.checks if chosen else ()), *found.bounds):
            said = found.doubt and found.doubt.sentence == section.sentence
            wanted = section.tone in ("warning", "bad") and not said
            wanted |= section in telling[:1] or not found.estimates
            self._cards.addWidget(SectionCard(self._stage, section, wanted, self._unfolded))
        self._cards.addWidget(Label(found.treatment, "muted"))
        self._answer.show()
