"""Whether some variables separate two sides, and why."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from dagscope.drawing.picture import Emphasis
from dagscope.graph.edge import Witness
from dagscope.queries.separation_overview import Overview, overview
from dagscope.queries.separation_report import Fix, Separation
from dagscope_gui.document.editor import Editor
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.listing import PATIENCE_MS
from dagscope_gui.panels.panel import Panel
from dagscope_gui.panels.reading import ReadingChoice
from dagscope_gui.panels.separation.cards import PathsCard, RelativesFold, SeparatorsCard
from dagscope_gui.panels.separation.evidence import EvidenceCard
from dagscope_gui.panels.separation.places import TITLES, Places
from dagscope_gui.widgets.blocks import Banner, Row
from dagscope_gui.widgets.layouts import clear, column
from dagscope_gui.widgets.text import Label, Link

_START = (
    "Is one variable independent of another?",
    "Click the first on the graph, then the second, then any that you hold fixed.",
)
_SHADING = "What is connected is shaded. Now click the other side."


class SeparationPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.places, self.reading, self.banner = Places(editor), ReadingChoice(editor), Banner()
        remedies = QWidget()
        self._remedies, self._shading = column(remedies, 0), Label(look="muted")
        self.banner.body.addWidget(remedies)
        self.evidence, self.paths = EvidenceCard(editor), PathsCard(self.stage)
        self.paths.changed.connect(self.refresh)
        self.separators = SeparatorsCard(self.stage, self.places.give)
        self.relatives = RelativesFold(self.stage, self.places.give)
        layout = column(self, 10, (14, 14))
        for part in (self.places, self.reading, self.banner, self._shading):
            layout.addWidget(part)
        for card in (self.evidence, self.separators, self.paths, self.relatives):
            layout.addWidget(card)
        layout.addStretch(1)
        self._task = Task(self)
        self._task.result.connect(self._show)
        self._task.failed.connect(lambda error: self._show_only(str(error), tone="bad"))
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(lambda: self._show_only("Working it out…"))
        self._task.finished.connect(self._patience.stop)

    def inputs(self) -> tuple[object, ...]:
        project = self.editor.project
        graph = self.editor.subject.graph
        return graph, project.separation, project.reading, project.data, project.search

    def refresh(self) -> None:
        graph, reading = self.editor.subject.graph, self.editor.project.reading
        question = self.places.question
        self.places.refresh()
        self.reading.refresh()
        if question.x:
            self._task.start(overview, graph, question, reading)
            self._patience.start()
        else:
            self._stop()
            self._show_only(*_START)
        for card in (self.paths, self.separators):
            if question.complete:
                card.ask(graph, question, reading)
            else:
                card.listing.clear()
                card.hide()
        self.paths.setVisible(question.complete)
        self.evidence.ask(question)

    def leave(self) -> None:
        super().leave()
        self._stop()
        self.evidence.stop()
        self.places.leave()

    def _stop(self) -> None:
        self._task.cancel()
        self._patience.stop()

    def _show(self, found: Overview) -> None:
        answer, shaded = found.answer, found.connected.witness.nodes
        clear(self._remedies)
        if answer:
            tone = {True: "good", False: "warning", None: ""}[answer.separated]
            self.banner.say(f"{answer.verdict}: {answer.sentence}", answer.reason, tone)
            self._add_remedy(answer)
            self._shading.say(f"{'Shaded: ' * bool(shaded)}{found.connected}")
        else:
            self.banner.say(found.connected.sentence, _SHADING)
            self._shading.say("")
        self.relatives.show_groups(found.relatives)
        self.relatives.show()
        self._mark(answer.witness if answer else Witness(), shaded)

    def _add_remedy(self, answer: Separation) -> None:
        if fix := answer.fix:
            apply = partial(self._apply, fix)
            row = Row(self.stage, fix.witness, link := Link(fix.sentence, apply), act=apply)
            row.setAccessibleName(fix.sentence)
            link.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        elif obstacle := answer.obstacle:
            row = Row(self.stage, obstacle.witness, obstacle.sentence)
        else:
            return
        self._remedies.addWidget(row)
        self.setTabOrder(self.reading, row)

    def _apply(self, fix: Fix) -> None:
        if self.banner.isAncestorOf(self.window().focusWidget()):
            self.banner.setFocus()  # The row is about to go.
        self.places.give(fix.given)

    def _show_only(self, headline: str, detail: str = "", tone: str = "") -> None:
        self.banner.say(headline, detail, tone)
        clear(self._remedies)
        self._shading.say("")
        self.relatives.hide()
        self._mark(Witness(), frozenset())

    def _mark(self, lit: Witness, shaded: frozenset[str]) -> None:
        tags = {name: TITLES[place] for name, place in self.places.question.places.items()}
        self.stage.pin(lit)
        self.stage.emphasise(self, Emphasis(shaded=shaded, tags=tags), self.editor.subject_view)
