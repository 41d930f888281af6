"""What the data say, beside the graph's verdict."""

from functools import partial

from dagscope.constraints.evidence import Testimony, testimony
from dagscope.errors import DagscopeError
from dagscope.queries.separation_question import Question
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import FOUND
from dagscope_gui.jobs.task import Task
from dagscope_gui.widgets.blocks import Card, Row
from dagscope_gui.widgets.layouts import clear
from dagscope_gui.widgets.plot import PairPlot
from dagscope_gui.widgets.text import Label, Link

_STATUSES = {
    "conflict": ("contradicts the graph", "bad"),
    "slight": ("may contradict the graph", "warning"),
    "unsure": ("too few rows", "warning"),
    "unseen": ("no relation seen", ""),
    "allowed": ("fits the graph", "good"),
    "agree": ("fits the graph", "good"),
}
_CIRCULAR = "The graph came from data, so a fit to the same data proves little."


class EvidenceCard(Card):
    def __init__(self, editor: Editor) -> None:
        super().__init__("Data")
        self._editor = editor
        self._asked: tuple[object, ...] = ()
        self._question = Question()
        self._task = Task(self, heavy=True)
        self._task.result.connect(self._show)
        self._task.failed.connect(self._refuse)
        self.hide()

    def ask(self, question: Question, test: str = "") -> None:
        """Without a `test`, it is the one that the project's searches use."""
        project = self._editor.project
        self.setVisible(project.data is not None and question.complete)
        if self.isHidden():
            self.stop()
            return
        graph, test = self._editor.subject.graph, test or project.search.test
        asked = graph, project.data, question, test, project.search.alpha, project.reading
        if asked != self._asked:
            self._asked, self._question = asked, question
            self.setMinimumHeight(self.height())  # The cards below need not jump meanwhile.
            clear(self.body)
            self.set_status("testing…")
            self._task.start(testimony, *asked)

    def stop(self) -> None:
        self._asked = ()
        self._task.cancel()

    def _retest(self, test: str) -> None:
        self.ask(self._question, test)

    def _show(self, found: Testimony) -> None:
        self.setMinimumHeight(0)
        self.set_status(*_STATUSES[found.outcome])
        for statement in found.statements:
            self.body.addWidget(Row(self._editor.stage, statement.witness, statement.sentence))
        if self._editor.subject_view == FOUND and found.outcome not in ("conflict", "slight"):
            self.body.addWidget(Label(_CIRCULAR, "muted"))
        if found.plot:
            self.body.addWidget(plot := PairPlot())
            plot.show_plot(found.plot)
            plot.setFixedHeight(150)
            if self._question.given:
                self.body.addWidget(Label(found.plot.sentence, "muted"))
        for offer in found.offers:
            self.body.addWidget(Label(offer.sentence))
            self.body.addWidget(Link(offer.label, partial(self._retest, offer.test)))
        self.body.addWidget(Label(found.method, "muted"))

    def _refuse(self, error: DagscopeError) -> None:
        self.setMinimumHeight(0)
        self.set_status("not tested")
        self.body.addWidget(Label(str(error), "muted"))
        open_data = partial(self._editor.stage.panel_wanted.emit, "Data")
        self.body.addWidget(Link("Show the data", open_data))
