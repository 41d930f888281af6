"""The tab before the graph has numbers."""

from functools import partial

from PySide6.QtWidgets import QWidget

from dagscope.drawing.drawing import Drawing
from dagscope.graph.edge import Statement
from dagscope.models.model import why_no_model
from dagscope_gui.commands.model import EXAMPLE
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN, Remark
from dagscope_gui.jobs.work import as_dag
from dagscope_gui.panels.model.filling import Filling
from dagscope_gui.panels.model.parts import Part, Switch, segmenting_title
from dagscope_gui.panels.model.structure import FactorizationCard
from dagscope_gui.panels.model.work import Sampling
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.menus import below, pop_menu
from dagscope_gui.widgets.text import Button, Label, Link
from dagscope_gui.window import run_command, window_of

_PROMISE = (
    "With numbers, each variable shows what to believe about it. Click a state to observe it or to "
    "intervene, and watch the others change."
)
_BLANK = "First draw a graph: double-click the canvas to add a variable."
_CONTINUOUS = "continuous"
_KINDS = {
    "yes or no": "Two states, and a table of probabilities. More states can be added later.",
    _CONTINUOUS: "A weighted sum of its parents, plus normal noise.",
}


class Invitation(Part):
    def __init__(self, editor: Editor, filling: Filling) -> None:
        super().__init__(editor, 12)
        self._words, self._ways, self.kind = Label(look="muted"), QWidget(), Switch(_KINDS)
        self.kind.changed.connect(
            lambda: setattr(filling, "continuous", self.kind.chosen == _CONTINUOUS)
        )
        self._kinds = Flow("Variables are", self.kind)
        self._convert = Flow(Button("Turn it into a DAG", self._make_dag, "primary"))
        buttons = Flow(
            Button("Fill at random", filling.at_random, "primary"),
            Button("Type them in", filling.blank),
            spacing=8,
        )
        links = Flow(
            Link("Fit to data", filling.fit),
            Link("Simulate data", lambda: filling.simulate(Sampling())),
            spacing=14,
        )
        ways = column(self._ways, 10)
        for line in (self._kinds, buttons, links):
            ways.addWidget(line)
        self._examples = Link("Open an example…", self._list_examples)
        others = QWidget()
        layout = column(others, 4)
        layout.addWidget(Label("Or", "muted"))
        layout.addWidget(self._examples)
        layout.addWidget(Link("Open a network file…", partial(run_command, self, "open")))
        self._segment = Link("", partial(run_command, self, "segment"))
        layout.addWidget(self._segment)
        self.factorization = FactorizationCard(editor)
        title = Label("Put numbers on the graph", "title")
        for widget in (title, self._words, self._convert, self._ways, others, self.factorization):
            self.body.addWidget(widget)

    def inputs(self) -> tuple[object, ...]:
        return *super().inputs(), self.editor.project.brushwork

    def refresh(self) -> None:
        self._segment.say(segmenting_title(self.editor))
        graph = self.editor.graph
        refusal = why_no_model(graph) if graph.nodes else ""
        self._words.say(refusal or (_PROMISE if graph.nodes else f"{_PROMISE}\n\n{_BLANK}"))
        self._convert.setVisible(bool(refusal))
        self._ways.setVisible(bool(graph.nodes and not refusal))
        self._kinds.setVisible(graph.kind == "dag")

    def _make_dag(self) -> None:
        editor, before = self.editor, self.editor.drawing

        def take(result: tuple[Drawing, Statement]) -> None:
            drawing, guessed = result
            if editor.drawing is before:  # Else it was edited meanwhile, and the edit must stay.
                editor.update("Change to a DAG", drawing=drawing)
                if before.graph.kind in ("pag", "cpdag"):  # These leave directions open.
                    self.stage.say(Remark(DRAWN, guessed, "warning"))

        window_of(self).run(take, as_dag, before)

    def _list_examples(self) -> None:
        actions = window_of(self).action.items()
        entries = [(each.text(), each.trigger) for id, each in actions if id.startswith(EXAMPLE)]
        pop_menu(self, below(self._examples), entries)
