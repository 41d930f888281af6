"""What the view from data shows and answers, whichever tab is open."""

from PySide6.QtCore import QObject, Signal

from dagscope.discovery.findings import disputed_edges
from dagscope.discovery.result import Discovery
from dagscope.discovery.why import Why
from dagscope.drawing.picture import Emphasis
from dagscope.graph.edge import Edge, Statement
from dagscope.graph.graph import Graph
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import FOUND, Remark
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.discover import work


def found_view(editor: Editor) -> "FoundView":
    return editor.findChild(FoundView) or FoundView(editor)


class FoundView(QObject):
    """Draws stability and conflicts on the edges, and answers a click with its meaning."""

    evidence_wanted = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self._stage = editor, editor.stage
        self.evidence_in_sight = False  # Else the card offers it.
        self.muted = False  # While the view shows something other than the run's edges.
        self._answer: tuple[Remark, Why] | None = None
        self._lead = ""
        self._asked_of = editor.project
        self._dressed: tuple[Discovery | None, Graph | None] = None, None
        self._quick, self._testing = Task(self), Task(self, heavy=True)
        for task in (self._quick, self._testing):
            task.result.connect(self._tell)
            task.failed.connect(editor.refuse)
        self._stage.asked.connect(self._ask_about_edge)
        self._stage.selection_changed.connect(self._ask_about_pair)
        self._stage.look_changed.connect(self._dress)
        editor.changed.connect(self._follow)
        self._dress()

    @property
    def answer(self) -> Why | None:
        """The answer whose meaning is on the card."""
        remark, why = self._answer or (None, None)
        return why if remark is self._stage.remark else None

    @property
    def asking(self) -> bool:
        return self._quick.running or self._testing.running

    def _follow(self) -> None:
        project, before = self._editor.project, self._asked_of
        if project.run is not before.run or project.data is not before.data:
            self._asked_of = project
            self._drop_question()
            if self.answer:
                self._stage.say(None)
        self._dress()

    def _dress(self) -> None:
        project = self._editor.project
        graph = project.found.graph if project.found and not self._stage.preview else None
        if project.run is not self._dressed[0] or graph is not self._dressed[1]:
            self._dressed = project.run, graph
            look = _emphasis(project.run, graph) if project.run and graph else None
            self._stage.emphasise(self, look, FOUND)

    def _ask_about_edge(self, view: str, edge: Edge, at: str | None) -> None:
        if view == FOUND:
            self._lead = str(edge)
            self._ask(edge.a, edge.b, at)

    def _ask_about_pair(self) -> None:
        self._drop_question()
        pair, found = self._stage.selection.nodes, self._editor.project.found
        chosen = self._stage.view == FOUND and len(pair) == 2 and not self._stage.picker
        if chosen and found and all(name in found.graph.index for name in pair):
            edges = found.graph.edges_between(*pair)
            self._lead = str(edges[0].canonical()) if edges else ""
            self._ask(pair[0], pair[1], None)

    def _ask(self, a: str, b: str, at: str | None) -> None:
        self._drop_question()
        project = self._editor.project
        if (run := project.run) and not self.muted:
            # The guided search ran no test for most pairs, so one is run now, on the same data.
            testing = run.settings.method == "guided" and not project.outdated
            task, data = (self._testing, project.data) if testing else (self._quick, None)
            task.start(work.explain, run, a, b, at, data)

    def _drop_question(self) -> None:
        self._quick.cancel()
        self._testing.cancel()

    def _tell(self, why: Why) -> None:
        sentence, tone = why.sentence, ""
        if self._editor.project.outdated:
            sentence, tone = f"{sentence}\nThe data have changed since this was found.", "warning"
        offers = () if self.evidence_in_sight else (("Why this?", self._show_evidence),)
        remark = Remark(FOUND, Statement(sentence, why.witness), tone, offers, self._lead)
        self._answer = remark, why
        self._stage.say(remark)
        if self.evidence_in_sight:
            self.evidence_wanted.emit()

    def _show_evidence(self) -> None:
        self._stage.panel_wanted.emit("Discover")
        self.evidence_wanted.emit()


def _emphasis(run: Discovery, graph: Graph) -> Emphasis:
    disputed = disputed_edges(run, graph)
    if run.stability is None:
        return Emphasis(disputed=disputed)
    weights = {edge: run.stability.of_edge(edge.a, edge.b) for edge in graph.edges}
    return Emphasis(disputed=disputed, weights=weights)
