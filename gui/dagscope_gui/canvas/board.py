"""The middle of the window: one pane, or two side by side."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QEasingCurve, QSize, Qt, QVariantAnimation, Signal
from PySide6.QtWidgets import QSplitter

from dagscope.drawing.drawing import Point
from dagscope.drawing.picture import Picture
from dagscope.drawing.shapes import union
from dagscope.formats.project import Project
from dagscope_gui.canvas.camera import Camera
from dagscope_gui.canvas.pane import Pane
from dagscope_gui.canvas.remark import usual_room
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN, FOUND, Motion

_MOST_GLIDING = 150  # More nodes than this jump to their places.


class Board(QSplitter):
    """The panes share one camera, unless the graph from data has variables of its own."""

    changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self.editor, self.stage = editor, editor.stage
        self._shared, self._apart = Camera(self), Camera(self)
        self.panes = (Pane(editor, self._shared), Pane(editor, self._shared))
        self.active = self.panes[0]
        self._unfitted = set(self.panes)
        self._shown = Picture()  # The last in the first pane.
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=320)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._glide.valueChanged.connect(self._glide_to)
        self._glide.finished.connect(self._land)
        self._journeys: dict[str, tuple[Point, Point]] = {}
        for pane in self.panes:
            self.addWidget(pane)
            pane.bar.chosen.connect(partial(self.set_view, pane))
            pane.canvas.activated.connect(partial(self._activate, pane))
            pane.canvas.resized.connect(partial(self._keep_in_sight, pane))
            pane.shown.connect(partial(self._fit_if_new, pane))
        self.panes[0].shown.connect(self._follow_spread)
        self.panes[1].hide()
        editor.changed.connect(self._glide.stop)
        editor.changed.connect(self._refresh)
        self.stage.look_changed.connect(self._refresh)
        self.stage.remark_changed.connect(self._show_remarks)
        self.stage.view_wanted.connect(self.show_view)
        self.stage.fit_wanted.connect(self.fit)
        self._activate(self.active)
        self._refresh()

    @property
    def open_panes(self) -> list[Pane]:
        return [pane for pane in self.panes if pane is self.panes[0] or not pane.isHidden()]

    @property
    def side_by_side(self) -> bool:
        return len(self.open_panes) == 2

    @property
    def shares_positions(self) -> bool:
        found = self.stage.preview or self.editor.project.found
        return not found or all(name in self.editor.graph.index for name in found.graph.nodes)

    def set_side_by_side(self, wanted: bool) -> None:
        left, right = self.panes
        if wanted == self.side_by_side:
            return
        view = left.view
        right.setVisible(wanted)
        if wanted:
            self.setSizes([self.width()] * 2)
            self.set_view(right, view if view != DRAWN else "mag")
            self.set_view(left, DRAWN)
        else:
            self._activate(left)
        self.fit()

    def show_view(self, view: str) -> None:
        """Bring `view` up: where it already is, else in the right-hand pane."""
        panes = self.open_panes
        fallback = panes[0] if view == DRAWN else panes[-1]
        pane = next((pane for pane in panes if pane.view == view), fallback)
        self.set_view(pane, view, pane.number if pane.view == view else 0)

    def set_view(self, pane: Pane, view: str, number: int = 0) -> None:
        if view != pane.view:
            self.stage.say(None)
            self._unfitted.add(pane)
        pane.canvas.set_camera(self._camera_for(view))
        pane.set_view(view, number)
        self._activate(pane)

    def fit(self) -> None:
        for pane in self.open_panes:
            pane.canvas.camera.fitted = True
            if pane.pending:
                self._unfitted.add(pane)
        self._refit()

    def fit_if_hidden(self) -> None:
        """Fit, if some of the selection is out of sight."""
        canvas = self.active.canvas
        nodes, sight = canvas.picture.nodes, canvas.visible_area
        chosen = [nodes[name].bounds for name in self.stage.selection.nodes if name in nodes]
        if self.active.pending or union([sight, *chosen]) != sight:
            self.fit()

    def enlarge(self, zoom: float, bolder: float) -> None:
        """Let a fit magnify up to `zoom`, and add `bolder` to the width of every line."""
        self._shared.largest = self._apart.largest = zoom
        for pane in self.panes:
            pane.canvas.embolden(bolder)
        self.fit()

    def show_legend(self, wanted: bool) -> None:
        for pane in self.panes:
            pane.canvas.with_legend = wanted
            pane.canvas.update()

    def glide_to(self, label: str, project: Project) -> None:
        """Make an edit that moves many nodes, and let the eye follow them."""
        before = self.editor.subject.positions
        self.editor.apply(label, project)
        after: Mapping[str, Point] = self.editor.subject.positions
        self.fit()
        self._journeys = {name: (at, after[name]) for name, at in before.items() if name in after}
        if len(self._journeys) <= _MOST_GLIDING:
            self._glide_to(0)
            self._glide.start()

    def _glide_to(self, share: float) -> None:
        places = {
            name: Point(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share)
            for name, (a, b) in self._journeys.items()
        }
        self.stage.move(Motion(places))

    def _land(self) -> None:
        self.stage.move(None)
        self._refit()

    def _activate(self, pane: Pane) -> None:
        self.active = pane
        for each in self.panes:
            each.bar.mark(each.view, each is pane)
            each.beside_drawing = any(other.view == DRAWN for other in self.open_panes)
            each.show_cause()
        self.stage.activate(pane.view)
        self.changed.emit()

    def _camera_for(self, view: str) -> Camera:
        return self._shared if view != FOUND or self.shares_positions else self._apart

    def _refresh(self) -> None:
        for pane in self.open_panes:
            if (camera := self._camera_for(pane.view)) is not pane.canvas.camera:
                pane.canvas.set_camera(camera)
                self._unfitted.add(pane)
            pane.refresh()

    def _show_remarks(self) -> None:
        for pane in self.open_panes:
            pane.show_remark()
        if self._shared.largest > 1 or any(pane.covered for pane in self.open_panes):
            self._refit()

    def _fit_if_new(self, pane: Pane) -> None:
        if pane in self._unfitted:
            self._unfitted.remove(pane)
            self._refit()

    def _keep_in_sight(self, pane: Pane, before: QSize) -> None:
        """A graph that was whole in sight stays so when a drawer or a strip takes its room."""
        canvas, camera = pane.canvas, pane.canvas.camera
        if canvas.picture.figures and camera.shows(area := canvas.picture.bounds, before):
            camera.fitted |= not camera.shows(area, canvas.size())
        self._refit()

    def _follow_spread(self) -> None:
        """Keep the same variables in sight when belief bars come or go."""
        canvas = self.panes[0].canvas
        before, now, camera = self._shown, canvas.picture, canvas.camera
        self._shown = now
        if before.emphasis.room != now.emphasis.room:
            centre = now.spread.out(before.spread.back(camera.centre))
            camera.look(centre, camera.zoom, camera.fitted)
            self._refit()

    def _room(self, canvas: QSize) -> int:
        """While presenting, the graph takes all the room that the cards on show leave."""
        cards = max(pane.card.height() if pane.card.remark else 0 for pane in self.open_panes)
        if self._shared.largest > 1:
            return cards
        return max(usual_room(canvas), min(cards, canvas.height() // 3))

    def _refit(self) -> None:
        for camera in (self._shared, self._apart):
            canvases = [p.canvas for p in self.open_panes if p.canvas.camera is camera]
            areas = [canvas.picture.bounds for canvas in canvases if canvas.picture.figures]
            if areas and camera.fitted and self.stage.motion is None:
                smallest = min(canvases, key=lambda canvas: canvas.width())
                camera.fit(union(areas), smallest.size(), self._room(smallest.size()))
