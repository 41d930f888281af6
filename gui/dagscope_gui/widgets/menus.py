"""Menus and lists that drop down from a button."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from dagscope_gui.widgets.text import caption


def below(widget: QWidget) -> QPoint:
    return widget.mapToGlobal(widget.rect().bottomLeft())


def passing_menu(parent: QWidget, tips: bool = False) -> QMenu:
    """Return a menu that is deleted when it closes."""
    menu = QMenu(parent, toolTipsVisible=tips)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def pop_menu(
    parent: QWidget,
    at: QPoint,
    entries: Iterable[tuple[str, Callable[[], object]]],
    ticked: str | None = None,
) -> QMenu:
    menu = passing_menu(parent)
    menu.setStyleSheet("menu-scrollable: 1")
    for title, act in entries:
        # The menu has gone before an entry opens a dialog.
        action = menu.addAction(caption(title), partial(QTimer.singleShot, 0, parent, act))
        action.setCheckable(ticked is not None)
        action.setChecked(title == ticked)
    menu.popup(at)
    return menu
