"""The graph as a whole: its fit beside other graphs, a search for a better one, hidden factors."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from dagscope.constraints.fitting.results import Candidate, Factors, Improvement, Ranking
from dagscope.drawing.drawing import Drawing
from dagscope.graph.edge import Witness
from dagscope.prose import listed
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.constraints import work
from dagscope_gui.widgets.blocks import Card, Row
from dagscope_gui.widgets.layouts import Flow, clear, column
from dagscope_gui.widgets.phrase import Phrase, Span, chips
from dagscope_gui.widgets.progress import ProgressRow
from dagscope_gui.widgets.text import Button, Label, Link, tooltip
from dagscope_gui.window import window_of

_THIS = "this graph"
_CHANGES_SHOWN = 5


class WholeCard(Card):
    """A fit follows each edit. What a search found goes, since it was for the graph before."""

    def __init__(self, editor: Editor, model: Callable[[], str]) -> None:
        super().__init__("Whole graph")
        self._editor, self._model = editor, model
        self._fitting = self._following = False
        self._searches = (
            Link("Improve", self._improve),
            Link("Find hidden factors", self.find_factors),
        )
        self._searches[0].setToolTip("Search for changes of edges that fit the data better")
        self._searches[1].setToolTip("Group the variables that measure the same unseen thing")
        self._fit = Link("Fit and compare", self._compare)
        self._fit.setToolTip("How well the whole graph fits, beside other graphs")
        answer = QWidget()
        self._answer = column(answer, 4)
        self.body.addWidget(Flow(self._fit, *self._searches, spacing=12))
        self._task = Task(self, heavy=True)
        self.body.addWidget(ProgressRow(self._task, "Progress of the fit", self._cancel))
        self.body.addWidget(answer)
        self._task.result.connect(self._show)
        self._task.failed.connect(lambda error: self._put(Label(str(error), "error")))

    def refresh(self) -> None:
        self.stop()
        self.setVisible(has_data := self._editor.project.data is not None)
        for link in self._searches:
            link.setVisible(self._editor.subject_view == DRAWN)
        if self._fitting and has_data:
            self._compare()
            self._following = True

    def stop(self) -> None:
        self._task.cancel()
        self._put()

    def _start(self, function: Callable[..., object], *args: object) -> None:
        self._fitting, self._following = function is work.ranked, False
        self._put()
        self._task.start(function, *args)

    def _cancel(self) -> None:
        self._fitting = False
        self.stop()

    def _compare(self) -> None:
        project, own = self._editor.project, self._editor.subject.graph
        drawings = {"your drawing": project.drawing, **project.kept}
        drawings |= {"the graph from data": project.found} if project.found else {}
        here = window_of(self)
        for window in here.desk.windows:
            if window is not here and set(window.editor.graph.observed) == set(own.observed):
                drawings[f"“{window.files.title}”"] = window.editor.drawing
        others = {name: each.graph for name, each in drawings.items() if each.graph != own}
        others = {n: g for n, g in others.items() if len({*g.observed} & {*own.observed}) > 1}
        self._start(work.ranked, {_THIS: own, **others}, project.data, self._model())

    def _improve(self) -> None:
        self._start(work.improved, self._editor.graph, self._editor.project.data, self._model())

    def find_factors(self) -> None:
        self._start(work.factors, self._editor.drawing, self._editor.project.data)

    def _show(self, found: Ranking | Improvement | tuple[Factors, Drawing]) -> None:
        if isinstance(found, Ranking):
            self._show_ranking(found)
        elif isinstance(found, Improvement):
            self._show_improvement(found)
        else:
            self._show_factors(*found)
        if not self._following:  # It was just asked for, and may lie below the fold.
            QTimer.singleShot(30, self, self._reveal)

    def _show_ranking(self, ranking: Ranking) -> None:
        fit = next(each.fit for each in ranking.candidates if each.name == _THIS)
        parts: list[QWidget] = [Label(fit.sentence), Label(fit.figures, "muted")]
        if len(ranking.candidates) > 1:
            parts += [Label(ranking.sentence), *map(self._candidate, ranking.candidates)]
        parts += [Label(note, "muted") for note in (*ranking.notes, *fit.notes)]
        editor, kept = self._editor, self._editor.project.kept.values()
        if editor.subject_view == DRAWN and all(each.graph != editor.graph for each in kept):
            parts.append(Link("Keep this graph to compare with the next", self._keep))
        self._put(*parts)

    def _candidate(self, candidate: Candidate) -> Row:
        name, kept = candidate.name, self._editor.project.kept.get(candidate.name)
        words = Phrase(
            Span(candidate.share, "title"),
            Span(name),
            Span(f"BIC {candidate.fit.bic:,.1f}", "muted"),
            Span("Go back to it" * bool(kept), "link"),
        )
        act = partial(self._draw, f"Go back to {name}", kept) if kept else None
        row = Row(self._editor.stage, Witness(), words, act=act)
        row.setAccessibleName(words.text())
        row.setToolTip(tooltip(f"{candidate.fit.sentence} {candidate.fit.figures}"))
        return row

    def _keep(self) -> None:
        editor, kept = self._editor, self._editor.project.kept
        name = next(name for number in count(1) if (name := f"version {number}") not in kept)
        editor.update(f"Keep {name}", kept={**kept, name: editor.drawing})
        editor.stage.notify(f"Kept as {name}. Now edit the graph.")

    def _show_improvement(self, found: Improvement, shown: int = _CHANGES_SHOWN) -> None:
        stage, changes = self._editor.stage, found.changes
        parts: list[QWidget] = [Label(found.sentence)]
        parts += [Row(stage, each.witness, Label(each.sentence)) for each in changes[:shown]]
        if len(changes) > shown:
            parts.append(
                Link("Show them all", partial(self._show_improvement, found, len(changes)))
            )
        if changes:
            after = f"Afterwards: {found.after.figures} Other graphs may fit as well."
            apply = Button("Apply the changes", partial(self._apply, found))
            parts += [Label(after, "muted"), Flow(apply)]
        self._put(*parts, *(Label(note, "muted") for note in found.after.notes))

    def _apply(self, found: Improvement) -> None:
        self._draw("Improve the graph", self._editor.drawing.with_graph(found.graph))

    def _show_factors(self, found: Factors, drawing: Drawing) -> None:
        parts: list[QWidget] = [Label(found.sentence)]
        for factor, names in found.indicators.items():
            words = Phrase(Span(factor, "title"), *chips(names))
            parts.append(row := Row(self._editor.stage, Witness.of(names), words))
            row.setAccessibleName(f"{factor} is measured by {listed(names, most=len(names))}.")
        parts.append(Label(found.note, "muted"))
        if found.indicators:
            parts.append(Flow(Button("Add them to the drawing", partial(self._add, drawing))))
        self._put(*parts)

    def _add(self, proposed: Drawing) -> None:
        """Only the graph and its layout come from the proposal; notes made since then stay."""
        drawing = self._editor.drawing.with_graph(proposed.graph)
        self._draw("Add hidden factors", replace(drawing, positions=proposed.positions))
        self._editor.stage.fit_wanted.emit()

    def _draw(self, label: str, drawing: Drawing) -> None:
        self._editor.update(label, drawing=drawing)

    def _put(self, *parts: QWidget) -> None:
        clear(self._answer)
        for part in parts:
            self._answer.addWidget(part)

    def _reveal(self) -> None:
        for area in self.window().findChildren(QScrollArea):
            if area.isAncestorOf(self):
                area.ensureWidgetVisible(self, 0, 10)
