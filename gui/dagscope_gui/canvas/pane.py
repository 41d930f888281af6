"""One view of the project: its bar, its canvas and its card."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from dagscope.drawing.drawing import Drawing
from dagscope.drawing.picture import Emphasis, Picture, is_slow, picture
from dagscope.errors import DagscopeError
from dagscope.graph.edge import Edge, Statement
from dagscope.graph.graph import Graph
from dagscope.queries.views import OF_A_PAG, Derived
from dagscope_gui.canvas.camera import Camera
from dagscope_gui.canvas.canvas import Canvas
from dagscope_gui.canvas.remark import RemarkCard
from dagscope_gui.canvas.view_bar import ViewBar
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN, FOUND, Offer, Remark, Selection
from dagscope_gui.jobs import work
from dagscope_gui.jobs.task import Task
from dagscope_gui.widgets.layouts import column

_FADE_MS = 120  # An answer that takes longer than this fades the picture that it will replace.
_BLANK = "Double-click to add a variable, and type its name. Drag from its rim to draw an arrow."
_NOTHING_DRAWN = "This view is derived from your drawing, which is empty."
_NOTHING_FOUND = "Nothing here yet. The Discover tab finds a graph in a table of data."
OUTDATED = "The data have changed since this graph was found."


class Pane(QWidget):
    shown = Signal()  # A picture of the current graph is on the canvas.
    found_wanted = Signal(str)  # This view, of the graph from data.

    def __init__(self, editor: Editor, camera: Camera) -> None:
        super().__init__()
        self.editor, self.stage = editor, editor.stage
        self.view, self.number, self.beside_drawing = DRAWN, 0, True
        self.bar, self.canvas = ViewBar(), Canvas(editor, camera)
        self.card = RemarkCard(self.canvas, self.stage)
        layout = column(self, 0)
        layout.addWidget(self.canvas, 1)  # First, to get the focus from whatever closes with it.
        layout.insertWidget(0, self.bar)
        self.emphasis = Emphasis()
        self._at_rest = Picture()  # Edges make way for a dragged node only when it is dropped.
        self._being_routed = Drawing(), Emphasis()
        self._asked: tuple[Graph | None, str, int] | None = None
        self._derived: tuple[Derived, Drawing] | None = None
        self._refusal = ""
        self._deriving, self._explaining, self._routing = Task(self), Task(self), Task(self)
        self._fade = QTimer(self, singleShot=True, interval=_FADE_MS)
        self._fade.timeout.connect(lambda: self._set_faded(True))
        self._deriving.result.connect(self._take)
        self._deriving.finished.connect(self._settle)
        self._deriving.failed.connect(self._refuse)
        self._routing.result.connect(self._take_routes)
        self._routing.failed.connect(editor.refuse)
        self._explaining.result.connect(self._tell)
        self._explaining.failed.connect(editor.refuse)
        self._lead = ""
        self.canvas.resized.connect(self.card.place)
        self.stage.light_changed.connect(self.show_cause)
        self.stage.asked.connect(self._explain_edge)
        self.stage.selection_changed.connect(self._explain_gap)

    @property
    def drawing(self) -> Drawing:
        """What this view shows, with the positions of the drawing."""
        if self.view == DRAWN:
            return self.editor.drawing
        if self.view == FOUND:
            return self.stage.preview or self.editor.project.found or Drawing()
        if self._derived is None:
            return Drawing()
        drawn, derived = self.editor.drawing, self._derived[1]
        positions = {name: drawn.positions.get(name, at) for name, at in derived.positions.items()}
        kept = drawn.with_graph(derived.graph)
        return replace(kept, positions=positions)

    @property
    def pending(self) -> bool:
        deriving = self._deriving.running and self.view not in (DRAWN, FOUND)
        return deriving or self._routing.running

    @property
    def covered(self) -> bool:
        """Whether the card reaches above the foot of the graph."""
        foot = self.canvas.to_screen(1j * self.canvas.picture.bounds.bottom).y()
        return self.card.remark is not None and self.card.y() < foot

    def set_view(self, view: str, number: int = 0) -> None:
        if view != self.view:
            self._derived = None
            self.canvas.naming.commit()
        self.view, self.number, self.canvas.view = view, number, view
        self._explaining.cancel()
        self.refresh()

    def refresh(self) -> None:
        """Follow the project. A derived view is asked for only when the graph itself changed."""
        source = self.editor.drawing if self.view != FOUND else self.drawing
        asked, before = (source.graph, self.view, self.number), self._asked
        if before is None or asked[0] is not before[0] or asked[1:] != before[1:]:
            self._asked, self._refusal = asked, ""
            self._explaining.cancel()
            if before and asked[0] is not before[0] and self.number:
                self.set_view(self.view)
                return
            if self.view not in (DRAWN, FOUND):
                self._deriving.start(work.derived_drawing, source, self.view, self.number)
                self._fade.start()
            else:
                self._derive_visible_edges(source)
        self.redraw()

    def _derive_visible_edges(self, source: Drawing) -> None:
        self._derived = None
        self._deriving.cancel()
        self._set_faded(False)
        if source.graph.kind in ("mag", "pag") and source is not self.stage.preview:
            self._deriving.start(work.derived_drawing, source, DRAWN, 0)

    def redraw(self) -> None:
        self.show_remark()
        if self.view not in (DRAWN, FOUND) and self._fade.isActive() and self._derived is None:
            return  # The last picture stays for a moment, which spares a flicker.
        drawing, motion = self.drawing, self.stage.motion
        self.emphasis = self.stage.emphasis(self.view)
        if self.view != DRAWN:
            asked = self.stage.emphasis(DRAWN)
            if self.view != FOUND:
                self.emphasis = Emphasis(causal=asked.causal, shaded=asked.shaded, tags=asked.tags)
            self.emphasis |= Emphasis(spread=asked.spread)
        if self._derived:
            self.emphasis |= Emphasis(visible=self._derived[0].visible)
        self.bar.copy.setVisible(self.view != DRAWN and bool(drawing.graph.nodes))
        if motion:
            moved = picture(motion.applied(drawing), self.emphasis, self.canvas.picture, False)
            self.canvas.set_picture(moved, in_motion=True)
        elif is_slow(drawing, self.emphasis, self._at_rest):
            self._route(drawing)
        else:
            if self._routing.running:
                self._routing.cancel()
                self._set_faded(False)
            self._at_rest = picture(drawing, self.emphasis, self._at_rest)
            self.canvas.set_picture(self._at_rest)
            self.show_cause()
            self.shown.emit()

    def _route(self, drawing: Drawing) -> None:
        """A change of emphasis that moves nothing can wait for the routes under way."""
        before, emphasis = self._being_routed
        if not self._routing.running or (before, emphasis.room) != (drawing, self.emphasis.room):
            self._being_routed = drawing, self.emphasis
            self._routing.start(work.routed, drawing, self.emphasis)
        self._set_faded(True)

    def _take_routes(self, routed: Picture) -> None:
        self._at_rest = replace(routed, drawing=self._being_routed[0])  # Ours, and not its copy.
        self.redraw()

    def show_cause(self) -> None:
        """Reasons are parts of the drawing. A derived view with none beside it traces them in."""
        lit, drawn = self.stage.pointed_out, self.editor.drawing
        if self.view in (DRAWN, FOUND) or self.stage.lit.edges.difference(drawn.graph.edges):
            self.canvas.cause = None  # What is lit is a part of this view itself.
        elif self.beside_drawing or not lit:
            self.canvas.cause = Picture()
        else:
            edges = [edge for edge in drawn.graph.edges if edge in lit.edges]
            names = {*lit.nodes, *self._at_rest.nodes, *(name for e in edges for name in e[::2])}
            part = drawn.graph.subgraph(names & drawn.graph.index.keys(), edges=edges)
            spread = Emphasis(spread=self.emphasis.spread)
            self.canvas.cause = picture(drawn.with_graph(part), spread, self._at_rest)
        self.canvas.update()

    def show_remark(self) -> None:
        remark = self.stage.remark
        if remark and remark.view == self.view:
            self.card.set_remark(remark, closable=True)
        else:
            self.card.set_remark(self._standing_remark(), closable=False)

    def _standing_remark(self) -> Remark | None:
        offers: list[Offer] = []
        tone = ""
        if self._refusal:
            return Remark(self.view, Statement(self._refusal), "warning")
        if self.view == FOUND:
            graph = self.drawing.graph
            if self.stage.preview:
                return None
            if graph.nodes and not self.editor.project.outdated:
                sentence = self._derived[0].sentence if self._derived else ""
            else:
                sentence, tone = (OUTDATED, "warning") if graph.nodes else (_NOTHING_FOUND, "")
                offers.append(("Go to Discover", lambda: self.stage.panel_wanted.emit("Discover")))
        elif not self.editor.graph.nodes:
            sentence = _BLANK if self.view == DRAWN else _NOTHING_DRAWN
            offers += self._of_found() if self.view != DRAWN else ()
        elif self.pending and self.canvas.faded:
            sentence = "Working it out…"
        elif self._derived and self.view != DRAWN:
            sentence = self._derived[0].sentence
            offers += self._steps() + self._of_found() * (self.view in OF_A_PAG)
        else:
            sentence = ""
        shown = self.card.remark
        if shown and shown.statement.sentence == sentence and len(shown.offers) == len(offers):
            return shown
        return Remark(self.view, Statement(sentence), tone, tuple(offers)) if sentence else None

    def _of_found(self) -> tuple[Offer, ...]:
        offer = "Show it for the graph from data", lambda: self.found_wanted.emit(self.view)
        found = self.editor.project.found
        return (offer,) if found and found.graph != self.editor.graph else ()

    def _steps(self) -> tuple[Offer, ...]:
        """Through the MAGs of a PAG. Next comes first, so that it stays under the pointer."""
        offers: list[Offer] = []
        if self._derived and self._derived[0].has_next:
            offers.append(("Next", partial(self._step, 1)))
        if self.number:
            offers.append(("Previous", partial(self._step, -1)))
        return tuple(offers)

    def _step(self, steps: int) -> None:
        self.stage.say(None)
        self.stage.select(Selection())
        self.set_view(self.view, max(self.number + steps, 0))

    def _take(self, derived: tuple[Derived, Drawing]) -> None:
        self._derived = derived

    def _refuse(self, error: DagscopeError) -> None:
        self._derived, self._refusal = None, str(error)

    def _settle(self) -> None:
        self._set_faded(False)
        self.redraw()

    def _set_faded(self, faded: bool) -> None:
        self._fade.stop()
        self.canvas.faded = faded
        self.canvas.update()
        self.show_remark()

    def _explain_edge(self, view: str, edge: Edge, at: str | None) -> None:
        if view == self.view != FOUND and self.isVisible() and not self.pending:
            self._lead = str(edge)
            note = "" if at else self.editor.drawing.edge_notes.get(edge, "")
            question = self.editor.graph, view, edge, at, self.number, note
            self._explaining.start(work.explain_edge, *question)

    def _explain_gap(self) -> None:
        self._explaining.cancel()
        pair, graph = self.stage.selection.nodes, self.canvas.picture.drawing.graph
        derived = self.view == self.stage.view and self.view not in (DRAWN, FOUND)
        if not (derived and len(pair) == 2 and self.isVisible()) or self.pending:
            return
        if all(name in graph.index for name in pair) and not graph.edges_between(*pair):
            self._lead = ""
            question = self.editor.graph, self.view, *pair, self.number
            self._explaining.start(work.explain_gap, *question)

    def _tell(self, statement: Statement) -> None:
        self.stage.say(Remark(self.view, statement, offers=self._steps(), lead=self._lead))
