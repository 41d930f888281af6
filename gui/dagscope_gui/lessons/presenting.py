"""Full screen, large type and thick lines, worked by a few keys or a clicker."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication

from dagscope_gui.canvas.view_bar import MAIN_VIEWS
from dagscope_gui.document.stage import FOUND, Selection
from dagscope_gui.lessons import showing
from dagscope_gui.lessons.guide import Bar, Guide
from dagscope_gui.lessons.player import Player
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Button, Link

if TYPE_CHECKING:
    from dagscope_gui.window import Window

# Sizes are for a screen of 1024 by 768, and grow with a larger one.
_TEXT, _TABS, _BARS, _SIDE, _ZOOM, _BOLDER = 22, 17, 15, 462, 2.2, 0.7
# A clicker sends the Page keys or arrows, and B or a full stop from its third button.
_KEYS = {
    "forward": ("Right", "Down"),
    "back": ("Left", "Up"),
    "toggle_answer": ("B", "."),
    "reset": ("R",),
}


def toggle(window: "Window") -> None:
    if window.presenter:
        window.presenter.end()
    else:
        Presenter(window)


class Presenter(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._scale = window, 0.0
        self._before = window.windowState(), window.side.width(), window.side.minimumWidth()
        self._bars = window.menuBar(), window.toolbar, window.status
        self.folded = False  # Whether the graph has the room of the tabs too.
        window.presenter = self
        window.hide_welcome()
        # A lesson in the making waits behind the lectern.
        self.waiting = None if isinstance(window.guide, Player) else window.guide
        if self.waiting:
            self.waiting.hide()
        if not isinstance(window.guide, Player):
            Lectern(window, self)
        self._keys = [
            QShortcut(QKeySequence(key), window, partial(self._press, act))
            for act, keys in _KEYS.items()
            for key in keys
        ]
        for bar in self._bars:
            bar.hide()
        window.installEventFilter(self)
        for pane in window.board.panes:
            pane.canvas.installEventFilter(self)
        self._rescale()
        if isinstance(window.guide, Player):
            window.guide.fold_tabs()
        window.showFullScreen()
        window.canvas.setFocus()

    @property
    def type_size(self) -> int:
        return round(_TEXT * self._scale)

    def fold(self, folded: bool) -> None:
        self.folded = folded
        self._window.size_side(0 if folded else round(_SIDE * self._scale))

    def end(self) -> None:
        window, (state, side, least) = self._window, self._before
        window.presenter = None
        window.removeEventFilter(self)
        for key in self._keys:
            key.setEnabled(False)
            key.deleteLater()
        if isinstance(window.guide, Lectern):
            window.guide.leave()
            window.guide = self.waiting
        window.whole.setStyleSheet("")
        window.side.setMinimumWidth(least)
        window.board.enlarge(1, 0)
        if window.guide:
            window.guide.show()
            window.guide.restyle()
        window.setWindowState(state)
        window.size_side(side)
        for bar in self._bars:
            bar.show()
        window.update_actions()
        self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        window = self._window
        if window.presenter is not self:
            return False
        if watched is window and event.type() == QEvent.Type.Resize:
            self._rescale()
        if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:  # type: ignore[attr-defined]
            # On the canvas, it first cancels a drag, a selection or a card, as it always does.
            busy = window.stage.selection or window.stage.remark or QApplication.mouseButtons()
            if watched is window or not busy:
                self.end()
                return True
        return False

    def _press(self, act: str) -> None:
        if self._window.guide and not QApplication.mouseButtons():
            getattr(self._window.guide, act)()

    def _rescale(self) -> None:
        window = self._window
        scale = round(max(min(window.width() / 1024, window.height() / 768), 0.75), 2)
        if scale == self._scale:
            return
        self._scale = scale
        window.whole.setStyleSheet(
            f"* {{ font-size: {round(_TABS * scale)}px; }}"
            f"ViewBar *, #bar *, QTabBar {{ font-size: {round(_BARS * scale)}px; }}"
            "#naming { font-size: 14px; }"
        )
        window.side.setMinimumWidth(round(_SIDE * scale))
        self.fold(self.folded)
        window.board.enlarge(_ZOOM * scale, _BOLDER)
        if window.guide:
            window.guide.restyle()


class Lectern(Guide):
    """Presents the user's own project. Its steps are the views, or those of a replay of FCI."""

    def __init__(self, window: "Window", presenter: Presenter) -> None:
        super().__init__(window)
        self.setAccessibleName("Presenting")
        self._waiting = presenter.waiting
        self._start = self.editor.project, showing.views_of(window)
        self._answers = Button("Hide answers", self.toggle_answer)
        links = (
            Link("Exit", partial(toggle, window)),
            Link("Tabs", lambda: presenter.fold(not presenter.folded)),
            Link("Reset", self.reset),
        )
        bar = Bar("← → views · B answers · R reset · Esc exit", *links, self._answers)
        column(self, 0).addWidget(bar)
        for key, act in (("PgDown", self.forward), ("PgUp", self.back)):
            QShortcut(QKeySequence(key), self, act)

    def forward(self) -> None:
        if self.host.side.isHidden():
            self.toggle_answer()
        elif not showing.step_replay(self.host, 1):
            self._turn(1)

    def back(self) -> None:
        if not showing.step_replay(self.host, -1):
            self._turn(-1)

    def toggle_answer(self) -> None:
        """The tabs take their highlights with them."""
        hidden = not self.host.side.isHidden()
        self.host.side.setHidden(hidden)
        self.stage.say(None)
        self._answers.say("Show answers" if hidden else "Hide answers")

    def reset(self) -> None:
        """It is an edit like any other, so Undo brings back what was changed."""
        project, views = self._start
        self.editor.apply("Reset the example", project)
        self.stage.say(None)
        self.stage.select(Selection())
        showing.show_views(self.host, views)

    def may_leave(self) -> bool:
        return self._waiting is None or self._waiting.may_leave()

    def hand_over(self) -> None:
        if self._waiting and self.host.presenter:  # Else only the presenting has ended.
            self._waiting.hand_over()

    def _turn(self, by: int) -> None:
        board = self.host.board
        views = [view for view in MAIN_VIEWS if view != FOUND or self.editor.project.found]
        pane = board.open_panes[-1]
        at = views.index(pane.view) + by if pane.view in views else 0
        if 0 <= at < len(views):
            board.set_view(pane, views[at])
