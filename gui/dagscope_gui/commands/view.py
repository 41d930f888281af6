"""The View menu."""

from functools import partial
from typing import TYPE_CHECKING

from dagscope_gui.canvas.view_bar import MAIN_VIEWS, MEANINGS, TITLES
from dagscope_gui.commands.command import Command
from dagscope_gui.commands.copies import edit_a_copy
from dagscope_gui.document.stage import DRAWN
from dagscope_gui.panels.tabs import SIDE
from dagscope_gui.theme import CHOICES, theme

if TYPE_CHECKING:
    from dagscope_gui.window import Window


def _show_view(view: str, window: "Window") -> None:
    window.board.set_view(window.board.active, view)


def _shows(view: str, window: "Window") -> bool:
    return window.stage.view == view


def _zoom(factor: float, window: "Window") -> None:
    camera = window.canvas.camera
    camera.magnify(factor or 1 / camera.zoom, camera.centre)


def _toggle_legend(window: "Window") -> None:
    window.desk.preferences.legend = not window.canvas.with_legend
    window.board.show_legend(window.desk.preferences.legend)


def _toggle_drawer(title: str, window: "Window") -> None:
    if _drawer_is_open(title, window):
        window.drawer.hide()
    else:
        window.show_panel(title).setFocus()


def _drawer_is_open(title: str, window: "Window") -> bool:
    return not window.drawer.isHidden() and window.drawer.title == title


def _show_tab(title: str, window: "Window") -> None:
    """The keys stay with the graph, unless the tab is asked for a second time."""
    tabs = window.side.tabs
    if tabs.isVisible() and tabs.title == title:
        tabs.tabBar().setFocus()
    window.show_panel(title)


def _choose_theme(choice: str, window: "Window") -> None:
    window.desk.preferences.theme = choice
    theme().choose(choice)


def _is_theme(choice: str, window: "Window") -> bool:
    return theme().choice == choice


_DRAWERS = (("Data", "Data table", "Ctrl+J"), ("Text", "Graph as text", "Ctrl+T"))
COMMANDS = [
    *(
        Command(
            f"view:{view}", "View" if view in MAIN_VIEWS else "View/More views", 0, TITLES[view],
            partial(_show_view, view),
            [f"Ctrl+{MAIN_VIEWS.index(view) + 1}"] if view in MAIN_VIEWS else [],
            checked=partial(_shows, view), tip=MEANINGS[view],
        )
        for view in dict.fromkeys((*MAIN_VIEWS, *TITLES))
    ),
    Command(
        "side_by_side", "View", 1, "Side by side",
        lambda w: w.board.set_side_by_side(not w.board.side_by_side), ["Ctrl+B"],
        checked=lambda w: w.board.side_by_side, icon="split", tip="Show two views at once",
    ),
    Command(
        "edit_a_copy", "View", 1, "Edit a copy of this view", edit_a_copy,
        enabled=lambda w: w.stage.view != DRAWN,
    ),
    Command("zoom_in", "View", 2, "Zoom in", partial(_zoom, 1.25), ["Ctrl++", "Ctrl+="]),
    Command("zoom_out", "View", 2, "Zoom out", partial(_zoom, 0.8), ["Ctrl+-"]),
    Command("actual_size", "View", 2, "Actual size", partial(_zoom, 0)),
    Command(
        "fit", "View", 2, "Fit", lambda w: w.board.fit(), ["Ctrl+0"], icon="fit",
        tip="Show the whole graph",
    ),
    *(
        Command(
            f"tab:{title}", "View/Side panel", 3, title, partial(_show_tab, title), [f"Alt+{n}"],
        )
        for n, title in enumerate(SIDE, 1)
    ),
    *(
        Command(
            f"drawer:{title}", "View", 3, words, partial(_toggle_drawer, title), [key],
            checked=partial(_drawer_is_open, title),
        )
        for title, words, key in _DRAWERS
    ),
    Command("legend", "View", 3, "Legend", _toggle_legend, checked=lambda w: w.canvas.with_legend),
    *(
        Command(
            f"theme:{choice}", "View/Theme", 4, title, partial(_choose_theme, choice),
            checked=partial(_is_theme, choice),
        )
        for choice, title in CHOICES.items()
    ),
]  # fmt: skip
