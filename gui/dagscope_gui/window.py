"""One project's window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QHelpEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QSplitter, QToolButton, QWidget

from dagscope.errors import DagscopeError
from dagscope.formats.project import Project
from dagscope_gui.canvas.board import Board
from dagscope_gui.canvas.canvas import Canvas
from dagscope_gui.commands import learn
from dagscope_gui.commands.command import Command, action_for, all_commands, fill_menus
from dagscope_gui.commands.context import context_menu
from dagscope_gui.commands.copies import copy_found
from dagscope_gui.dialogs import show_problem
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.files import Files
from dagscope_gui.jobs import work
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.discover.found_view import found_view
from dagscope_gui.panels.panel import Panel
from dagscope_gui.panels.side import Side
from dagscope_gui.panels.tabs import DRAWERS, Tabs
from dagscope_gui.status import Status
from dagscope_gui.toolbar import Toolbar
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import caption, icon, tooltip

if TYPE_CHECKING:
    from dagscope_gui.desk import Desk
    from dagscope_gui.lessons.guide import Guide
    from dagscope_gui.lessons.presenting import Presenter

_TITLE_BAR = QSize(0, 36)  # Its real height is not known until the window shows.


class Window(QMainWindow):
    def __init__(self, desk: "Desk", project: Project) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.desk = desk
        self.editor: Editor = Editor(project, self)
        self.stage = self.editor.stage
        self.files = Files(self, self.editor, desk.preferences)
        self.board, self.side = Board(self.editor), Side(self.editor)
        self.drawer, self.status = Tabs(self.editor, DRAWERS), Status(self.editor)
        found_view(self.editor)
        self._welcome: QWidget | None = None
        self.guide: Guide | None = None  # The strip at the foot, as while a lesson plays.
        self.presenter: Presenter | None = None
        self._arrange()
        self.commands = all_commands()
        self.action = {command.id: action_for(command, self) for command in self.commands}
        self.menus = fill_menus(
            self.menuBar(), zip(self.commands, self.action.values(), strict=True)
        )
        self.toolbar = Toolbar(self.action)
        self.addToolBar(self.toolbar)
        self._connect()
        self._restore()
        self.update_actions()
        self.canvas.setFocus()

    @property
    def canvas(self) -> Canvas:
        """That of the active pane."""
        return self.board.active.canvas

    def show_panel(self, title: str) -> Panel:
        """Bring up a tab at the side, or a drawer."""
        if title not in self.drawer:
            self.side.show()
        panel = (self.drawer if title in self.drawer else self.side.tabs).bring_up(title)
        self.update_actions()
        return panel

    def perform(self, command: Command) -> None:
        self.canvas.naming.commit()
        try:
            if command.enabled is None or command.enabled(self):
                command.run(self)
        except DagscopeError as error:
            self.editor.refuse(error)
        self.update_actions()

    def run(
        self,
        take: Callable[[Any], object],
        function: Callable[..., Any],
        *args: Any,
        failed: Callable[[DagscopeError], object] | None = None,
        heavy: bool = False,
    ) -> None:
        """Call `function` in a worker, and `take` its result. The pane tells of a failure."""
        task = Task(self, heavy)
        task.result.connect(take)
        task.failed.connect(failed or self.editor.refuse)
        task.finished.connect(task.deleteLater)
        task.destroyed.connect(self.unsetCursor)
        self.setCursor(Qt.CursorShape.BusyCursor)
        task.start(function, *args)

    def open(self, path: Path) -> None:
        """Open a project or a graph as a document, and a table as this document's data."""

        def take(opened: tuple[Project, list[str]] | None) -> None:
            if opened is None:
                from dagscope_gui.commands.data import import_table

                import_table(self, path)
            else:
                self.desk.show_file(*opened, path, instead_of=self)

        if path.suffix.lower() == ".lesson":
            learn.start(self, "opening:open_lesson", path)
        elif not self.desk.raise_window_of(path):
            self.run(take, work.open_project, path, failed=partial(self.refuse_file, path))

    def refuse_file(self, path: Path, error: DagscopeError) -> None:
        show_problem(self, f"{path.name} could not be opened.", str(error))

    def paste_table(self, text: str) -> None:
        from dagscope_gui.commands.data import import_table

        import_table(self, text)

    def update_actions(self) -> None:
        for command in self.commands:
            if command.enabled:
                self.action[command.id].setEnabled(bool(command.enabled(self)))
            if command.checked:
                self.action[command.id].setChecked(command.checked(self))
        history = self.editor.history
        for verb, label in (("Undo", history.undoText()), ("Redo", history.redoText())):
            text = f"{verb} {label[:1].lower()}{label[1:]}".strip()
            self.action[verb.lower()].setText(caption(text))
            self.action[verb.lower()].setToolTip(tooltip(text))
        title = self.files.title.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{title}[*] – DAGscope")
        self.setWindowModified(self.files.modified)

    def welcome(self) -> None:
        from dagscope_gui.help.welcome import Welcome

        self.hide_welcome()
        self._welcome = Welcome(self.action, self.menus["File/Open an example"])
        self._middle.insertWidget(0, self._welcome)

    @property
    def pristine(self) -> bool:
        """Whether it holds nothing of the user's, so that another project may take its place."""
        return not (self.files.path or self.files.modified or self.editor.history.count())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            from dagscope_gui.help.glossary import explain

            explain(self, event)
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.open(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.canvas.naming.commit()
        event.setAccepted((not self.guide or self.guide.may_leave()) and self.files.may_close())
        if event.isAccepted():
            self.remember()
            if self.guide:
                self.guide.hand_over()
            for task in self.findChildren(Task):
                task.cancel()
            for dialog in self.findChildren(QDialog):
                dialog.hide()  # Else Qt does so once the stage is deleted, and its rows crash.
            self.desk.forget(self)

    def remember(self) -> None:
        preferences = self.desk.preferences
        if not self.presenter:
            preferences.geometry = bytes(self.saveGeometry().data())
        if not self.guide:  # A lesson's arrangement is not the user's.
            preferences.side_width, preferences.tab = self.side.width(), self.side.tabs.title
            preferences.side_by_side = self.board.side_by_side
        preferences.save()

    def size_side(self, width: int) -> None:
        """At 0, the tabs are out of sight but still light the canvas."""
        self._columns.setCollapsible(1, not width)
        self._columns.setSizes([self.width() - width, width])

    def _restore(self) -> None:
        preferences = self.desk.preferences
        if not self.restoreGeometry(preferences.geometry):
            self.resize(QSize(1400, 860).boundedTo(self.screen().availableSize() - _TITLE_BAR))
        self.size_side(preferences.side_width)
        self.board.set_side_by_side(preferences.side_by_side)
        self.board.show_legend(preferences.legend)
        self.side.tabs.choose(preferences.tab)

    def _arrange(self) -> None:
        """From the outside in, since Qt styles a widget afresh whenever an ancestor is moved."""
        self.whole = QWidget()
        self.setCentralWidget(self.whole)
        self.foot = column(self.whole, 0)
        self._columns = QSplitter(childrenCollapsible=False, handleWidth=1)
        self.foot.addWidget(self._columns, 1)
        self._middle = column(middle := QWidget(), 0)
        self._columns.addWidget(middle)
        self._columns.setStretchFactor(0, 1)
        rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self._middle.addWidget(rows, 1)
        rows.addWidget(self.board)
        rows.addWidget(self.drawer)
        rows.setSizes([5800, 4200])
        self._columns.addWidget(self.side)  # After the canvas, as the Tab key should find it.
        close = QToolButton()
        close.setIcon(icon("close"))
        close.setAccessibleName("Close the drawer")
        close.clicked.connect(self.drawer.hide)
        close.clicked.connect(self.update_actions)
        self.drawer.setCornerWidget(close)
        self.drawer.hide()
        self.setStatusBar(self.status)

    def _connect(self) -> None:
        # One update serves all the signals that an edit sends.
        soon = QTimer(self, singleShot=True)
        soon.timeout.connect(self.update_actions)
        for signal in (self.files.changed, self.board.changed, self.drawer.currentChanged):
            signal.connect(lambda *_: soon.start())
        self.stage.selection_changed.connect(self.update_actions)
        self.editor.history.indexChanged.connect(self.update_actions)
        self.editor.changed.connect(self.hide_welcome)
        self.stage.panel_wanted.connect(self.show_panel)
        self.menus["File/Open recent"].aboutToShow.connect(self._list_recent)
        for pane in self.board.panes:
            pane.canvas.menu_wanted.connect(self._show_context_menu)
            pane.found_wanted.connect(partial(copy_found, self))
            pane.bar.copy.clicked.connect(pane.canvas.activated)
            pane.bar.copy.clicked.connect(self.action["edit_a_copy"].trigger)

    def hide_welcome(self) -> None:
        if self._welcome:
            self._welcome.hide()
            self._welcome.deleteLater()
            self._welcome = None

    def _show_context_menu(self, at: QPoint) -> None:
        context_menu(self).popup(at)

    def _list_recent(self) -> None:
        menu, clear = self.menus["File/Open recent"], self.action["clear_recent"]
        menu.clear()
        for name in self.desk.preferences.recent:
            action = QAction(caption(Path(name).name), menu, toolTip=tooltip(name))
            action.triggered.connect(partial(self.open, Path(name)))
            menu.addAction(action)
        menu.addSeparator()
        menu.addAction(clear)


def window_of(widget: QWidget) -> Window:
    window = widget.window()
    assert isinstance(window, Window)
    return window


def run_command(widget: QWidget, id: str) -> None:
    """Do what a menu entry of the widget's window does."""
    window_of(widget).action[id].trigger()
