"""An answer: its verdict, what can be done with it, the evidence and the assumptions."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dagscope.discovery.signs.answer import Network
from dagscope.errors import DagscopeError
from dagscope.graph.edge import Witness
from dagscope.plots.signs import evidence
from dagscope_gui.data.errand import Errand
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.edits import fresh_name
from dagscope_gui.document.stage import DRAWN
from dagscope_gui.panels.discover.signs.adding import added, is_drawn, node_names
from dagscope_gui.panels.discover.signs.plots import NetworkView
from dagscope_gui.panels.discover.signs.work import Reply, with_classes
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.layouts import Flow, clear, column
from dagscope_gui.widgets.plot import PlotView
from dagscope_gui.widgets.text import Button, Label, Link


class Result(QWidget):
    extended = Signal(object)  # The data, with the class as a column.

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self.banner, self._evidence = editor, Banner(), QWidget()
        self.reply: Reply | None = None
        self._add, self._problem = Button("", self._draw, "primary"), Label(look="error")
        self._column = Button("Add the class as a column", self._extend)
        self._actions = Flow(self._add, self._column, spacing=8)
        self._assumptions, self._plots = Label(look="muted"), column(self._evidence, 4)
        layout = column(self, 8)
        for part in (self.banner, self._actions, self._problem, self._assumptions, self._evidence):
            layout.addWidget(part)
        self._errand = Errand(self)
        self._errand.result.connect(self.extended)
        self._errand.failed.connect(lambda error: self._problem.say(str(error)))
        self.forget()

    def forget(self) -> None:
        self.reply = None
        self._errand.cancel()
        clear(self._plots)
        for part in (self, self._actions, self._problem, self._assumptions):
            part.hide()

    def fail(self, error: DagscopeError) -> None:
        self.banner.say("This cannot be asked:", str(error), "bad")
        self.show()

    def present(self, reply: Reply) -> None:
        self.reply, answer = reply, reply.answer
        tone = "good" if answer.decided else "warning"
        self.banner.say(*answer.parts(node_names(self._editor.project)), tone=tone)
        self._assumptions.say(f"Assumes: {answer.assumptions}")
        self._actions.setVisible(bool(answer.edges or answer.hidden_behind))
        self._column.setVisible(reply.labels is not None)
        for plot in answer.plots:
            self._plots.addWidget(Label(plot.title))
            if not isinstance(plot, Network):
                self._plots.addWidget(PlotView(partial(evidence, plot), plot.title))
            elif reply.picture:
                self._plots.addWidget(view := NetworkView(plot.title, *reply.picture))
                self._plots.addWidget(Link("Enlarge", view.enlarge))
            self._plots.addSpacing(6)
        self._plots.addWidget(Label("\n".join(answer.details), "muted"))
        self.show()
        self.follow_drawing()

    def follow_drawing(self) -> None:
        if not self.reply:
            return
        project, answer = self._editor.project, self.reply.answer
        names, drawn = node_names(project), is_drawn(project, answer)
        self._add.say("✓ In your drawing" if drawn else "Add to drawing")
        self._add.setEnabled(not drawn)
        self._problem.say("")
        nodes = frozenset(names[name] for name in answer.witness.nodes)
        edges = frozenset(edge.renamed(names).canonical() for edge in answer.edges)
        self._editor.stage.pin(Witness(nodes, edges))

    def _draw(self) -> None:
        assert self.reply
        try:
            project = added(self._editor.project, self.reply.answer)
        except DagscopeError as error:
            self._problem.say(f"Nothing was added. {error}")
            return
        self._editor.apply("Add to drawing", project)
        self._editor.stage.view_wanted.emit(DRAWN)
        self._editor.stage.fit_wanted.emit()

    def _extend(self) -> None:
        data = self._editor.project.data
        assert data and self.reply
        self._errand.start(with_classes, data, self.reply.labels, fresh_name(data.columns, "class"))
