"""The mouse and the keyboard on a picture."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from dagscope.drawing.geometry import as_point, direction
from dagscope.drawing.picture import Picture
from dagscope.prose import counted
from dagscope_gui.canvas import gestures
from dagscope_gui.canvas.camera import Camera
from dagscope_gui.canvas.hits import Hit, affordances, hit_at
from dagscope_gui.canvas.naming import Naming
from dagscope_gui.canvas.surface import Surface
from dagscope_gui.document import edits
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN, FOUND, Motion, Selection
from dagscope_gui.widgets.text import tooltip

_Key, _Modifier, _Button = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
_ARROWS = {_Key.Key_Left: -1, _Key.Key_Right: 1, _Key.Key_Up: -1j, _Key.Key_Down: 1j}
_EXTENDING = _Modifier.ShiftModifier | _Modifier.ControlModifier


class Canvas(Surface):
    menu_wanted = Signal(QPoint)
    activated = Signal()
    resized = Signal(QSize)  # The size that it had.
    snaps_to_grid = False

    def __init__(self, editor: Editor, camera: Camera) -> None:
        super().__init__(editor.stage, camera)
        self.editor, self.view = editor, DRAWN
        self.naming = Naming(self)
        self.hovered = Hit()
        self.pointer: complex | None = None
        self._gesture: gestures.Gesture | None = None
        self._pressed, self._pressed_at, self._dragged = Hit(), QPointF(), False
        self._panning = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Graph")
        self.setMinimumSize(240, 160)

    def set_picture(self, picture: Picture, in_motion: bool = False) -> None:
        super().set_picture(picture, in_motion)
        if self._gesture is None and self.pointer is not None and self.hovered != Hit():
            self._hover(self.hit(self.pointer), self.pointer)

    @property
    def editable(self) -> bool:
        return self.view == DRAWN and not self.faded

    def hit(self, point: complex) -> Hit:
        return hit_at(self.picture, point, self.camera.zoom, self.editable)

    def selected_places(self) -> Motion:
        """Return where the selected things that can be moved are now."""
        selection, drawing = self.stage.selection, self.picture.drawing
        kept = self.editor.subject.positions  # A view's own extra nodes place themselves.
        return Motion(
            {
                n: drawing.positions[n]
                for n in selection.nodes
                if n in kept and n in drawing.positions
            },
            notes={n: drawing.notes[n].at for n in selection.notes if n < len(drawing.notes)},
        )

    def selection_name(self) -> str:
        selection = self.stage.selection
        names = [*selection.nodes, *map(str, selection.edges), *["a note"] * len(selection.notes)]
        return names[0] if len(names) == 1 else counted(len(names), "item")

    def reveal(self, name: str) -> None:
        """Select a variable, and bring it into sight."""
        if name not in self.picture.nodes:  # Another view has arrived since it was offered.
            return
        self.stage.select(Selection((name,)))
        at, area = self.picture.nodes[name].at, self.visible_area.padded(-40 / self.camera.zoom)
        inside = area.left < at.x < area.right and area.top < at.y < area.bottom
        if not inside or self.camera.zoom < 0.5:
            self.camera.look(complex(*at), max(self.camera.zoom, 0.8))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture:
            return
        self.naming.commit()
        self.activated.emit()
        point = self.to_page(event.position())
        self._pressed, self._pressed_at, self._dragged = self.hit(point), event.position(), False
        if event.button() == _Button.MiddleButton or self._panning:
            self._gesture = gestures.Pan(self, point)
        elif event.button() == _Button.LeftButton:
            self.stage.say(None)
            self._gesture = self._begin(self._pressed, point, bool(event.modifiers() & _EXTENDING))

    def _begin(self, hit: Hit, point: complex, extending: bool) -> gestures.Gesture:
        if hit.node and hit.on_rim:
            return gestures.Connect(self, point, hit.node, both=extending)
        if hit.edge:
            bendable = self.view in (DRAWN, FOUND) or hit.edge.edge in self.editor.graph.edges
            return (
                gestures.Bend(self, point, hit.edge.edge) if bendable else gestures.Pan(self, point)
            )
        if not extending and not self._is_selected(hit):
            self.stage.select(hit.selection)
        return gestures.Move(self, point, hit.node) if hit.selection else gestures.Band(self, point)

    def _is_selected(self, hit: Hit) -> bool:
        mine, all_ = hit.selection, self.stage.selection
        nodes = set(mine.nodes) & set(all_.nodes)
        return bool(nodes or mine.edges & all_.edges or mine.notes & all_.notes)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = self.to_page(event.position())
        if self._gesture is None:
            self._hover(self.hit(self.pointer), self.pointer)
            return
        travelled = (event.position() - self._pressed_at).manhattanLength()
        self._dragged |= travelled > QApplication.startDragDistance() / 2
        if self._dragged:
            if not isinstance(self._gesture, gestures.Pan):
                self.camera.fitted = False
            self._gesture.move(self.pointer, bool(event.modifiers() & _Modifier.AltModifier))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons() or self._gesture is None:
            return
        gesture, self._gesture = self._gesture, None
        self._forget_hover()
        if self._dragged:
            gesture.finish(self.to_page(event.position()))
        elif event.button() == _Button.LeftButton and not self._panning:
            self._hover(self._pressed, self.to_page(event.position()))
            self._click(self._pressed, bool(event.modifiers() & _EXTENDING))

    def _click(self, hit: Hit, extending: bool) -> None:
        hit = hit.for_a_click
        if hit.node and hit.row is not None:
            self.stage.poked.emit(hit.node.name, hit.row, extending)
        elif extending:
            self.stage.select(self.stage.selection ^ hit.selection)
        elif hit.edge and (changed := hit.changed):
            self.editor.attempt(f"Change to {changed}", edits.change_edge, hit.edge.edge, changed)
        else:
            self.stage.select(hit.selection)
            if hit.edge:
                self.stage.asked.emit(self.view, hit.edge.edge, hit.end)
            elif hit.node and self.stage.picker:
                self.stage.picker(hit.node.name)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.to_page(event.position())
        hit = self.hit(point)
        picking = hit.row is not None or (hit.node and self.stage.picker)
        if event.button() != _Button.LeftButton or hit.end or picking:
            self.mousePressEvent(event)  # Two quick clicks on a mark, or to pick, are two clicks.
        elif not self.editable:
            self.stage.notify("This view cannot be edited. Go to Drawn, or choose “Edit a copy”.")
        elif hit.node:
            self.naming.rename(hit.node.name)
        elif hit.edge:
            self.naming.annotate(hit.edge.edge)
        elif hit.note is not None:
            self.naming.write_note(hit.note, self.editor.drawing.notes[hit.note])
        else:
            self.naming.add_variable(as_point(point))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.pointer = self.to_page(event.pos())
            hit = self.hit(self.pointer).for_a_click
            if not self._is_selected(hit):
                self.stage.select(hit.selection)
        self._forget_hover()
        self.menu_wanted.emit(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.naming.commit()
        touchpad = event.deviceType() == QInputDevice.DeviceType.TouchPad
        if touchpad and not event.modifiers() & _Modifier.ControlModifier:
            scrolled = event.pixelDelta() or event.angleDelta() / 2
            self.camera.pan(complex(scrolled.x(), scrolled.y()))
        else:
            factor = 1.2 ** (event.angleDelta().y() / 120)
            self.camera.magnify(factor, self.to_page(event.position()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.camera.magnify(1 + event.value(), self.to_page(event.position()))
            return True
        if isinstance(event, QHelpEvent):
            QToolTip.showText(
                event.globalPos(), tooltip(self._tip(self.to_page(event.pos()))), self
            )
            return True
        if event.type() == QEvent.Type.ShortcutOverride and self._gesture:
            event.accept()  # No command may pull the graph from under a drag.
            return True
        return super().event(event)

    def _tip(self, point: complex) -> str:
        hit, drawing = self.hit(point), self.picture.drawing
        if hit.edge:
            return drawing.edge_notes.get(hit.edge.edge, "")
        return drawing.descriptions.get(hit.node.name, "") if hit.node else ""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = _Key(event.key()), event.modifiers()
        if key == _Key.Key_Escape:
            self._escape()
        elif key == _Key.Key_Space:
            self._set_panning(True)
        elif key not in _ARROWS or self._gesture:
            if not self._gesture:
                self.stage.typed.emit(event.text())
            super().keyPressEvent(event)
        elif modifiers & _Modifier.ControlModifier:
            self._step(_ARROWS[key], extending=bool(modifiers & _Modifier.ShiftModifier))
        else:
            self._nudge(_ARROWS[key] * (20 if modifiers & _Modifier.ShiftModifier else 2))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == _Key.Key_Space and not event.isAutoRepeat():
            self._set_panning(False)

    def _set_panning(self, panning: bool) -> None:
        self._panning = panning
        self.setCursor(Qt.CursorShape.OpenHandCursor if panning else Qt.CursorShape.ArrowCursor)

    def _escape(self) -> None:
        if self._gesture:
            self._gesture.cancel()
            self._gesture = None
            self.set_overlay(())
        else:
            self.stage.say(None)
            self.stage.select(Selection())

    def _nudge(self, shift: complex) -> None:
        places = self.selected_places()
        if places.positions or places.notes:
            project = edits.moved(self.editor.project, gestures.shifted(places, shift))
            self.editor.apply(f"Move {self.selection_name()}", project, merge=self.stage.selection)
        else:
            self.camera.pan(-40 * direction(shift))

    def _step(self, heading: complex, extending: bool) -> None:
        """Select the nearest variable in a direction from the one selected last."""
        selection, nodes = self.stage.selection, self.picture.nodes
        last = next((nodes[name] for name in reversed(selection.nodes) if name in nodes), None)
        start = last.outline.centre if last else self.camera.centre
        ahead = [
            (abs(offset) + abs(offset.imag), name)
            for name, node in nodes.items()
            if (offset := (node.outline.centre - start) / heading).real > 0 or last is None
        ]
        if ahead:
            name = min(ahead)[1]
            self._forget_hover()
            self.reveal(name)
            if extending:
                self.stage.select(Selection(tuple(dict.fromkeys((*selection.nodes, name)))))

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.activated.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._set_panning(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit(event.oldSize())

    def leaveEvent(self, event: QEvent) -> None:
        self._forget_hover()
        if not QApplication.activePopupWidget():
            self.pointer = None

    def _forget_hover(self) -> None:
        if self._gesture is None:
            self._hover(Hit(), 0j)

    def _hover(self, hit: Hit, point: complex) -> None:
        self.hovered = hit
        if self.naming.isHidden():
            self.set_overlay(affordances(hit, point, self.editable))
        if not self._panning:
            clickable = hit.edge or hit.row is not None
            cursor = Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor
            self.setCursor(Qt.CursorShape.CrossCursor if hit.on_rim and not hit.edge else cursor)
