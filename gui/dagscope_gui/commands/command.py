"""A command, and the menus and actions that are built from the list of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from dagscope_gui.widgets.text import fading_icon, tooltip

if TYPE_CHECKING:
    from dagscope_gui.window import Window

# Each has a COMMANDS list. They load at start, so they import anything heavy only when run.
MODULES = (
    "commands.file", "commands.export", "commands.edit", "commands.graph", "commands.arrange",
    "commands.analysis", "commands.data", "commands.model", "commands.view", "commands.learn",
    "commands.report", "commands.help",
)  # fmt: skip
MENUS = ("File", "Edit", "Graph", "Data", "View", "Learn", "Help")


@dataclass(frozen=True)
class Command:
    id: str
    menu: str  # As "Graph", or "Graph/Tidy" for a submenu.
    group: int  # Groups come in rising order, with a line between them.
    title: str
    run: Callable[["Window"], object]
    keys: Sequence[str] = ()
    enabled: Callable[["Window"], object] | None = None
    checked: Callable[["Window"], bool] | None = None
    icon: str = ""
    tip: str = ""
    on_canvas: bool = False  # Its keys work only while a canvas has the focus.


def all_commands() -> list[Command]:
    modules = (import_module(f"dagscope_gui.{name}") for name in MODULES)
    return [command for module in modules for command in module.COMMANDS]


def action_for(command: Command, window: "Window") -> QAction:
    action = QAction(command.title, window, checkable=command.checked is not None)
    action.setShortcuts([QKeySequence(key) for key in command.keys])
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    tip = command.tip or command.title
    action.setToolTip(tooltip(f"{tip} ({key})" if key else tip))
    if command.icon:
        action.setIcon(fading_icon(command.icon))
        action.setIconVisibleInMenu(False)
    if command.on_canvas:
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    (window.board if command.on_canvas else window).addAction(action)
    action.triggered.connect(lambda: window.perform(command))
    return action


def fill_menus(bar: QMenuBar, entries: Iterable[tuple[Command, QAction]]) -> dict[str, QMenu]:
    menus = {title: bar.addMenu(f"&{title}") for title in MENUS}
    last_group: dict[str, int] = {}
    for command, action in sorted(entries, key=lambda entry: entry[0].group):
        top, _, inner = command.menu.partition("/")
        if last_group.setdefault(top, command.group) != command.group:
            last_group[top] = command.group
            menus[top].addSeparator()
        if command.menu not in menus:
            menus[command.menu] = menus[top].addMenu(inner)
        menus[command.menu].addAction(action)
    return menus
