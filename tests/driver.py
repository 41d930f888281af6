"""Works a window as a person does, with real mouse and key events."""

import time
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QToolTip,
)

from dagscope.drawing.drawing import Drawing, Point
from dagscope.drawing.geometry import direction
from dagscope.drawing.layout import placed
from dagscope.formats.dagitty import parse_drawing
from dagscope.formats.project import Project
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph
from dagscope_gui.jobs.task import Task

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


def pause(milliseconds):
    """Run the event loop. Unlike QTest.qWait, it lets the workers' threads have the GIL."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        pause(3)


def answer(*replies):
    """Answer the next dialogs as they open: with a path to enter, or a button to click."""

    def reply():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog) and isinstance(replies[0], Path):
            field = dialog.findChild(QLineEdit, "fileNameEdit")
            dialog.activateWindow()
            assert QTest.qWaitForWindowActive(dialog)
            field.setFocus()  # Else the file that it proposed stays selected.
            field.clear()
            field.setText(str(replies[0]))  # Typing would open the completer, which takes Enter.
            QTest.keyClick(field, Qt.Key.Key_Return)
            answer(*replies[not dialog.isVisible() :])  # It refuses until it has read the folder.
        elif isinstance(dialog, QMessageBox) and not isinstance(replies[0], Path):
            answer(*replies[1:])
            QTest.mouseClick(dialog.button(replies[0]), LEFT)
        else:
            answer(*replies)

    if replies:
        QTimer.singleShot(30, reply)


def click_entry(menu, text):
    action = next(action for action in menu.actions() if action.text() == text)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def point_at(widget):
    window = widget.window()
    for offset in (1, 0):  # Qt drops a move to where the pointer already is.
        at = widget.mapTo(window, widget.rect().center() + QPoint(offset, 0))
        QTest.mouseMove(window.windowHandle(), at)


def laid(statements, kind="dag", **positions):
    """A drawing of DAGitty statements, with each variable where it is told."""
    places = {name: Point(*at) for name, at in positions.items()}
    return Drawing(parse_drawing(f"{kind} {{ {statements} }}").graph, places)


class Driver:
    def __init__(self, window):
        self.window, self.editor, self.stage = window, window.editor, window.stage

    @staticmethod
    def open(desk, source):
        source = parse_drawing(source) if isinstance(source, str) else source
        source = Drawing(source) if isinstance(source, Graph) else source
        project = Project(placed(source)) if isinstance(source, Drawing) else source
        window = desk.show(project, "Test")
        window.showNormal()
        window.resize(1280, 720)
        return Driver(window).activate()

    def activate(self):
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)
        return self.settle()

    @property
    def canvas(self):
        return self.window.canvas

    @property
    def graph(self):
        return self.editor.graph

    @property
    def shown(self):
        """The graph on the active canvas."""
        return self.settle().canvas.picture.drawing.graph

    @property
    def card(self):
        return self.settle().window.board.active.card.text

    def settle(self):
        """Wait until every answer has arrived."""
        for _ in range(2):
            pause(1)
            wait_until(lambda: not self._busy())
        return self

    def _busy(self):
        tasks = self.window.findChildren(Task)
        painting = any(pane.canvas.painting for pane in self.window.board.panes)
        return any(task.running for task in tasks) or self.window.files.writing or painting

    def at(self, place, canvas=None):
        """Where a variable, an edge, a point (x, y) of the page or a QPoint is on the canvas."""
        canvas = canvas or self.canvas
        if isinstance(place, QPoint):
            return place
        if isinstance(place, str):
            return canvas.to_screen(canvas.picture.nodes[place].at)
        if len(place) == 3:
            return canvas.to_screen(canvas.picture.edges[Edge(*place).canonical()].curve.at(0.5))
        return canvas.to_screen(complex(*place))

    def rim(self, name):
        outline = self.canvas.picture.nodes[name].outline
        return self.canvas.to_screen(complex(outline.x, outline.y + outline.half_height - 1))

    def end(self, edge, name):
        """The mark that `edge` has at the variable `name`."""
        figure = self.canvas.picture.edges[Edge(*edge).canonical()]
        start, control, end = figure.curve
        tip = start if name == figure.edge.a else end
        return self.canvas.to_screen(tip + 7 * direction(control - tip))

    def _send(self, event, point, *args, canvas=None):
        """Through the native window, so that focus and hovering follow as they do for a person."""
        point = (canvas or self.canvas).mapTo(self.window, point)
        event(self.window.windowHandle(), *args, point)

    def hover(self, place):
        for offset in (1, 0):  # Qt drops a move to where the pointer already is.
            self._send(QTest.mouseMove, self.at(place) + QPoint(offset, 0))

    def click(self, place, modifier=PLAIN, canvas=None):
        point = self.at(place, canvas)
        self._send(QTest.mouseMove, point, canvas=canvas)
        self._send(QTest.mouseClick, point, LEFT, modifier, canvas=canvas)

    def double_click(self, place):
        self.hover(place)
        self._send(QTest.mouseDClick, self.at(place), LEFT, PLAIN)

    def drag(self, start, end, modifier=PLAIN, button=LEFT, release=True):
        start, end = self.at(start), self.at(end)
        self.hover(start)
        self._send(QTest.mousePress, start, button, modifier)
        for step in (1, 2, 3):
            at = start + (end - start) * step / 3
            kind, screen = QEvent.Type.MouseMove, self.canvas.mapToGlobal(at)
            # QTest's own move would drop the modifier.
            move = QMouseEvent(kind, at, screen, Qt.MouseButton.NoButton, button, modifier)
            QApplication.sendEvent(self.canvas, move)
        self.release = lambda: self._send(QTest.mouseRelease, end, button, modifier)
        if release:
            self.release()

    def choose(self, place, text):
        """Right-click a place on the canvas, and click an entry of its menu."""
        self.hover(place)
        at, reason = self.at(place), QContextMenuEvent.Reason.Mouse
        event = QContextMenuEvent(reason, at, self.canvas.mapToGlobal(at))
        QApplication.sendEvent(self.canvas, event)
        click_entry(QApplication.activePopupWidget(), text)
        return self.settle()

    def tip(self, place):
        at = self.at(place)
        event = QHelpEvent(QEvent.Type.ToolTip, at, self.canvas.mapToGlobal(at))
        QApplication.sendEvent(self.canvas, event)
        text = QToolTip.text()
        QToolTip.hideText()
        return text

    def type(self, text):
        """Type into whatever has the focus; a new line is the Enter key."""
        for letter in text:
            target = QApplication.focusWidget() or self.window.focusWidget()  # None crashes QTest.
            if letter == "\n":
                self.key("Return")
            elif letter.isascii():
                QTest.keyClicks(target, letter)
            else:
                QTest.sendKeyEvent(QTest.KeyAction.Click, target, Qt.Key.Key_unknown, letter, PLAIN)

    def key(self, keys):
        combination = QKeySequence(keys)[0]
        target = QApplication.activePopupWidget() or self.window
        target = target.focusWidget() or target
        QTest.keyClick(target, combination.key(), combination.keyboardModifiers())

    def button(self, text, within=None):
        """The visible button, link or chip with this text or accessible name."""
        buttons = (within or self.window).findChildren(QAbstractButton)
        names = {text, text.replace("&", "&&")}
        found = [b for b in buttons if b.isVisible() and names & {b.text(), b.accessibleName()}]
        assert found, f"no button {text!r} among {[b.text() for b in buttons if b.isVisible()]}"
        return found[0]

    def press(self, text, within=None):
        QTest.mouseClick(self.button(text, within), LEFT)
        return self.settle()

    def command(self, id):
        """Choose a command from its menu."""
        assert self.window.action[id].isEnabled(), f"{id} is disabled"
        self.window.action[id].trigger()
        return self.settle()

    def view(self, title):
        return self.press(f"{title} view", self.window.board.active)

    def tab(self, title):
        """Click a tab at the side, and return its panel."""
        bar = self.window.side.tabs.tabBar()
        index = [bar.tabText(index) for index in range(bar.count())].index(title)
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        return self.settle().window.side.tabs.panel(title)

    def words(self, widget=None):
        """All the text that can be read in a widget; by default, the side panel."""
        self.settle()
        widget = widget or self.window.side
        children = [*widget.findChildren(QLabel), *widget.findChildren(QAbstractButton)]
        return "\n".join(child.text() for child in children if child.isVisible())
