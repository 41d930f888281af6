"""The page that "Estimate" opens: the number, all the strategies side by side, and the checks."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from dagscope.data.matching import match
from dagscope.errors import DagscopeError
from dagscope.estimation.contrast import DIFFERENCE, ODDS_RATIO, Contrast
from dagscope.estimation.findings import EffectEstimate, Estimate
from dagscope.plots.forest import side_by_side
from dagscope.queries.effect_findings import SELECTION
from dagscope_gui.document.editor import Editor
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.effect import work
from dagscope_gui.panels.effect.estimate_cards import MethodCard, SectionCard
from dagscope_gui.panels.effect.estimate_choices import Choices
from dagscope_gui.widgets.blocks import Banner, Card
from dagscope_gui.widgets.forest import ForestView
from dagscope_gui.widgets.layouts import clear, column
from dagscope_gui.widgets.progress import QUIET_MS, ProgressBar
from dagscope_gui.widgets.text import Label, Link
from dagscope_gui.window import window_of


class EstimatePage(QWidget):
    closed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._stage = editor, editor.stage
        self.task = Task(self, heavy=True)
        self.found: EffectEstimate | None = None
        self.chosen: Estimate | None = None
        self._asked, self._view, self._about = Contrast(), "", tuple[object, ...]()
        self._strategy = self._label = self._origin = ""
        self._unfolded: dict[str, bool] = {}
        self.back, self._again = Link("‹ All strategies", self.closed.emit), Link("", self._restart)
        self._doing = Label(look="muted", wrap=False)
        self._doing.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = ProgressBar("Progress of the estimate")
        self.banner, self.doubt, self.choices = Banner(), Banner(), Choices()
        self._match = Link("Match columns to variables", self._show_matching)
        self.banner.body.addWidget(self._match)
        self.forest, self._plot = ForestView(self._stage), Card("Side by side")
        self._plot.body.addWidget(self.forest)
        self._answer, below = QWidget(), QWidget()
        self._cards = column(below, 8)
        head, layout, answer = QHBoxLayout(), column(self, 8), column(self._answer, 8)
        head.addWidget(self.back)
        head.addWidget(self._doing, 1)
        head.addWidget(self._again)
        layout.addLayout(head)
        for widget in (self.bar, self.banner, self.choices, self._answer):
            layout.addWidget(widget)
        for widget in (self.doubt, self._plot, below):
            answer.addWidget(widget)
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._show_progress)
        self.task.progress.connect(self._advance)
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
        if strategy == SELECTION:
            self._asked = replace(self._asked, measure=ODDS_RATIO)
        self.wait()

    def wait(self) -> None:
        self.choices.hide()
        self._say("Estimating…")

    def refresh(self, view: str) -> None:
        graph, data = self._editor.subject.graph, self._editor.project.data
        assert data is not None
        about = graph.exposure, graph.outcome, data.version, data.matches
        if about != self._about:  # The levels that were chosen may be gone.
            measure = ODDS_RATIO if self._strategy == SELECTION else DIFFERENCE
            self._about, self._asked = about, Contrast(measure=measure)
        self._view = view
        self.stop()
        self._answer.setEnabled(False)
        self._advance("Starting", 0)
        self.task.start(work.estimates, graph, data, self._editor.project.effect, self._asked, view)
        self._quiet.start()

    def stop(self) -> None:
        self.task.cancel()
        self._rest()

    def _ask(self, asked: Contrast) -> None:
        self._asked = asked
        self.refresh(self._view)

    def _restart(self) -> None:
        """The one link cancels work that is running, and starts work that was cancelled."""
        if not self.task.running:
            self.refresh(self._view)
            return
        self.stop()
        self._say("The estimate was cancelled.")
        self._again.say("Estimate again")
        self._again.show()

    def _rest(self) -> None:
        self._quiet.stop()
        self._doing.setText("")
        self.bar.hide()
        self._again.hide()

    def _show_progress(self) -> None:
        self._say("Estimating…")
        self._again.say("Cancel")
        self.bar.show()
        self._again.show()

    def _advance(self, stage: str, done: float) -> None:
        self._doing.setText(f"{stage}…" if self.bar.isVisible() else "")
        self.bar.advance(done)

    def _say(self, headline: str, detail: str = "", tone: str = "") -> None:
        self.found = self.chosen = None
        self.banner.say(headline, detail, tone)
        self._match.hide()
        self._answer.hide()

    def _offer_matching(self, failed: bool) -> None:
        graph, data = self._editor.subject.graph, self._editor.project.data
        self._match.setVisible(bool(failed and data and match(data, graph).without_data))

    def _show_matching(self) -> None:
        window_of(self).action["show_matching"].trigger()

    def _refuse(self, error: DagscopeError) -> None:
        self._rest()
        self.choices.hide()
        self._asked = Contrast()
        self._say("There is no estimate.", str(error), "warning")
        self._offer_matching(failed=True)

    def _take(self, found: EffectEstimate) -> None:
        self._rest()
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

    def _draw(self) -> None:
        found = self.found
        assert found
        self.chosen = chosen = found.first(self._strategy, self._label)
        if found.best and chosen:
            detail = " ".join(filter(None, (chosen.precision, chosen.basis, chosen.concerns)))
            tone = "warning" if found.doubt or chosen.concerns else ""
            self.banner.say(chosen.sentence, detail, tone)
        elif found.best:
            refusal = dict(reversed(found.refusals))[self._strategy]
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
        self._plot.title.setText("Possible effects" if found.possible else "Side by side")
        self._plot.setVisible(bool(acts))
        clear(self._cards)
        if chosen:
            self._cards.addWidget(MethodCard(self._editor, chosen))
        for section in (*found.reversals, *(chosen.checks if chosen else ()), *found.bounds):
            said = found.doubt and found.doubt.sentence == section.sentence
            wanted = section.tone in ("warning", "bad") and not said
            wanted |= section in found.reversals[:1] or not found.estimates
            self._cards.addWidget(SectionCard(self._stage, section, wanted, self._unfolded))
        self._cards.addWidget(Label(found.treatment, "muted"))
        self._answer.show()
