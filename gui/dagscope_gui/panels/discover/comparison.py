"""Two PAGs laid over each other, with each disagreement listed."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent

from dagscope.discovery.disagreements import Disagreement, Overlay, against_drawing
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.picture import Emphasis
from dagscope.errors import DagscopeError
from dagscope.graph.edge import Edge, Witness
from dagscope.graph.graph import Graph
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import FOUND
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.discover import work
from dagscope_gui.panels.discover.parts import Page
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.widgets.blocks import Banner, Row
from dagscope_gui.widgets.rows import Rows

_MOST_LABELLED = 30  # More labels than this would bury the graph.


class Comparison(Page):
    """The second graph is always that of the run that is shown."""

    owns_canvas = True
    _source = "the run that is shown"

    def __init__(self, editor: Editor, runner: Runner) -> None:
        super().__init__(editor, runner)
        self._banner, self._rows, self._task = Banner(), Rows(first=12), Task(self)
        self._both: Graph | None = None
        self._names = "", ""
        self.body.addWidget(self._banner)
        self.body.addWidget(self._rows)
        self._task.result.connect(self._take)
        self._task.failed.connect(self._refuse)
        editor.changed.connect(self._draw)

    def compare(self, names: tuple[str, str], how: Callable[..., Overlay], *sides: Any) -> None:
        self.leave()
        self._names = names
        self._banner.say("Comparing…")
        self._rows.hide()
        self._task.start(work.overlaid, how, *sides)

    def leave(self) -> None:
        self._task.cancel()
        if self._both:
            self._both = None
            super().leave()

    def _take(self, result: tuple[Overlay, Graph]) -> None:
        overlay, self._both = result
        differing, (first, second) = overlay.disagreements, self._names
        labelled = len(differing) <= _MOST_LABELLED
        key = "Dashed edges differ" + ", and are labelled with the side that has them" * labelled
        key += f". Where both have an edge, its marks are from {self._source}."
        self._banner.say(overlay.sentence, *((key, "warning") if differing else ("", "good")))
        self._rows.set(differing, self._row)
        words = {"only first": first, "only second": second}
        labels = {self._edge(each): words.get(each.kind, "both") for each in differing}
        look = Emphasis(disputed=frozenset(labels), labels=labels if labelled else {})
        self._draw()
        self.stage.emphasise(self, look, FOUND)

    def _refuse(self, error: DagscopeError) -> None:
        self._banner.say("They cannot be compared.", str(error), "warning")

    def _draw(self) -> None:
        found, both = self.editor.project.found, self._both
        if both and found and all(name in found.positions for name in both.nodes):
            self.stage.show_preview(Drawing(both, found.positions, found.bends))

    def _edge(self, disagreement: Disagreement) -> Edge:
        a, _, b = disagreement.second or disagreement.first or ("", "", "")
        assert self._both
        return self._both.edges_between(a, b)[0].canonical()

    def _row(self, disagreement: Disagreement) -> Row:
        witness = disagreement.witness | Witness.of(edges=[self._edge(disagreement)])
        row = Row(self.stage, witness, disagreement.sentence)
        row.body.setContentsMargins(2, 4, 2, 4)
        return row


class AgainstDrawing(Comparison):
    _source = "the data"

    def inputs(self) -> tuple[object, ...]:
        return self.editor.project.run, self.editor.graph

    def showEvent(self, event: QEvent) -> None:
        if not event.spontaneous():
            self.stage.view_wanted.emit(FOUND)
        super().showEvent(event)

    def refresh(self) -> None:
        if run := self.editor.project.run:
            self.compare(("drawing", "data"), against_drawing, self.editor.graph, run)
