"""The bootstrap: resampling, and the slider that keeps only what is stable."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from dagscope.discovery import result
from dagscope.discovery.settings import MAX_RESAMPLES
from dagscope.graph.edge import Edge, Witness
from dagscope.prose import counted
from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.discover.parts import Page
from dagscope_gui.panels.discover.run_bar import RunBar
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.widgets.blocks import Fold, Row
from dagscope_gui.widgets.inputs import named, set_quietly, slider
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.rows import Rows, noted, spread
from dagscope_gui.widgets.text import Label

_STEPS = 20
_ABOUT = (
    "The bootstrap repeats the search on rows drawn at random from your data. The more often an "
    "edge comes back, the thicker it is drawn."
)
_CLUSTER = "If you name a Dask scheduler, the data are sent to it. The address is not saved."


def _shares(stability: result.Stability, edge: Edge) -> tuple[float, float]:
    """Return how often the two variables were joined, and how often by this very edge."""
    return stability.of_edge(edge.a, edge.b), stability.shares(edge.a, edge.b).get(edge, 0)


class Stability(Page):
    def __init__(self, editor: Editor, runner: Runner) -> None:
        super().__init__(editor, runner)
        self.run_bar = RunBar(runner.task, "Resample", self._resample, runner.cancel)
        self._error = Label(look="error")
        self._count = named(QSpinBox(minimum=2, maximum=MAX_RESAMPLES, value=100), "Resamples")
        self._count.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self._cluster = named(QLineEdit(placeholderText="tcp://host:8786"), "Dask scheduler")
        options = Fold("Options")
        options.body.addWidget(spread(Label("Resamples", wrap=False), self._count))
        options.body.addWidget(Label(_CLUSTER, "muted"))
        options.body.addWidget(self._cluster)
        self._result, self._kept, self._edges = QWidget(), Label(), Rows(first=12)
        self.slider = slider("Stability threshold", _STEPS, self._move)
        layout = column(self._result)
        for widget in (self.slider, self._kept, self._edges):
            layout.addWidget(widget)
        for part in (Label(_ABOUT, "muted"), self.run_bar, options, self._error, self._result):
            self.body.addWidget(part)
        runner.changed.connect(self._show_problem)

    def refresh(self) -> None:
        project, run = self.editor.project, self.editor.project.run
        self._show_problem()
        self._result.setVisible(bool(run and run.stability))
        if not (run and run.stability and project.found):
            return
        set_quietly(self.slider, round(project.threshold * _STEPS))
        edges, of = project.found.graph.edges, counted(run.stability.resamples, "resample")
        self._kept.setText(
            f"{len(edges):,} of {counted(len(run.pag.edges), 'edge')} came back in at least "
            f"{project.threshold:.0%} of {of}. Rarer marks are drawn as undecided."
            if project.threshold
            else f"All edges are drawn. Slide to keep those that came back most often in {of}."
        )
        stability, drawn = run.stability, project.found.graph
        kept = [edge for edge in run.pag.edges if drawn.edges_between(edge.a, edge.b)]
        self._edges.set(sorted(kept, key=partial(_shares, stability), reverse=True), self._row)

    def _row(self, edge: Edge) -> Row:
        """`edge` has the marks that were found, which the threshold may have undone."""
        run, found = self.editor.project.run, self.editor.project.found
        assert run and run.stability and found
        drawn = Witness.of(edges=found.graph.edges_between(edge.a, edge.b))
        share, alike = _shares(run.stability, edge)
        figures = f"found {share:.0%}, this way {alike:.0%}"
        row = Row(self.stage, drawn, noted(str(edge), figures))
        row.setAccessibleName(f"{edge}: {figures}")
        return row

    def _show_problem(self) -> None:
        self._error.say(self.runner.problem)

    def _resample(self) -> None:
        if run := self.editor.project.run:
            self._count.interpretText()
            settings = replace(run.settings, resamples=self._count.value())
            self.runner.run(settings, self._cluster.text().strip())

    def _move(self, step: int) -> None:
        if run := self.editor.project.run:
            self.runner.show(run, step / _STEPS)
