"""For the Effect tab: the true, crude and adjusted effects in the model, side by side."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from dagscope.errors import DagscopeError
from dagscope.models.model import BayesianNetwork
from dagscope.prose import figure
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN
from dagscope_gui.jobs.pool import model_pool
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.model import work
from dagscope_gui.panels.panel import Panel
from dagscope_gui.widgets.blocks import Card
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Label, set_tone, tooltip

_COLUMNS = {
    "True": "What an intervention on the exposure does to the outcome.",
    "Crude": "What a plain comparison in the data would show.",
    "Adjusted": "What it would show with the adjusted variables held fixed.",
}


class ModelEffects(Panel):
    """Takes no room until the drawn graph has numbers, an exposure and an outcome."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.card, self.sentence, self._task = (
            Card("In your model"),
            Label(look="muted"),
            Task(self, pool=model_pool()),
        )
        self.figures = {title: Label(look="figure", wrap=False) for title in _COLUMNS}
        self._notes = {title: Label(look="status") for title in _COLUMNS}
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        for place, (title, tip) in enumerate(_COLUMNS.items()):
            for row, label in enumerate((Label(title), self.figures[title], self._notes[title])):
                label.setToolTip(tooltip(tip))
                grid.addWidget(label, row, place, Qt.AlignmentFlag.AlignTop)
            grid.setColumnStretch(place, 1)
        self.card.body.addLayout(grid)
        self.card.body.addWidget(self.sentence)
        column(self).addWidget(self.card)
        self.card.hide()
        self._asked: BayesianNetwork | None = None
        self._wanted: BayesianNetwork | None = None
        self._task.result.connect(self._show)
        self._task.failed.connect(self._refuse)
        self._task.finished.connect(self._go_on)
        editor.changed.connect(lambda: self.setHidden(editor.project.numbers is None))
        if editor.project.numbers is None:
            self.hide()

    def inputs(self) -> tuple[object, ...]:
        project = self.editor.project
        return project.model, project.effect, self.editor.subject_view

    def refresh(self) -> None:
        project, graph = self.editor.project, self.editor.graph
        asked = graph.exposure and graph.outcome and not project.effect.direct
        model = project.model if asked and self.editor.subject_view == DRAWN else None
        self._wanted = model if isinstance(model, BayesianNetwork) else None
        self.card.setEnabled(False)
        if self._wanted is None:
            self.card.hide()
        elif not self._task.running:  # One under way is let finish: it may be compiling.
            self._asked = None
            self._go_on()

    def leave(self) -> None:
        self._wanted = None
        self.card.hide()

    def _go_on(self) -> None:
        if self._wanted is not None and self._wanted is not self._asked:
            self._asked = self._wanted
            self._task.start(work.effects, self._asked)

    def _show(self, found: work.Comparison) -> None:
        exact, known = found.accuracy.exact, found.figures[0].value is not None
        for title, (value, error, is_true) in zip(_COLUMNS, found.figures, strict=True):
            judged = known and value is not None and title != "True"
            verdict = ("✓ right" if exact else "✓ agrees") if is_true else "✗ biased"
            self.figures[title].setText("–" if value is None else figure(value))
            self._notes[title].say("\n".join([f"± {error:.2g}"] * bool(error) + [verdict] * judged))
            set_tone(self._notes[title], ("good" if is_true else "bad") * judged)
        defined = all(each.value is not None for each in found.figures)
        words = [
            found.measure,
            found.sentence * (not defined),
            found.accuracy.sentence * (not exact),
        ]
        self.card.setAccessibleDescription(found.sentence)
        self._say(" ".join(filter(None, words)), exact)

    def _refuse(self, error: DagscopeError) -> None:
        for title in _COLUMNS:
            self.figures[title].setText("–")
            self._notes[title].say("")
        self._say(str(error), True)

    def _say(self, sentence: str, exact: bool) -> None:
        self.sentence.say(sentence)
        self.card.set_status(*(("", "") if exact else ("approximate", "warning")))
        self.card.setEnabled(self._asked is self._wanted)
        self.card.setVisible(self._wanted is not None)
