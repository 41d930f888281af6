"""Putting a lesson's views and tabs on the window, and reading them off it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSplitter

from dagscope.lessons.playing import Shown
from dagscope.lessons.values import State
from dagscope_gui.data.pane import DataPane
from dagscope_gui.panels.constraints.panel import ConstraintsPanel
from dagscope_gui.panels.discover.panel import HOME, SIGNS, DiscoverPanel
from dagscope_gui.panels.discover.replay import Replay
from dagscope_gui.panels.discover.signs.page import Signs
from dagscope_gui.panels.effect.panel import EffectPanel
from dagscope_gui.panels.model.panel import ModelPanel
from dagscope_gui.panels.separation.panel import SeparationPanel

if TYPE_CHECKING:
    from dagscope_gui.window import Window

_PAGES = {"": HOME, "Findings": "Findings", "Replay": "Watch FCI step by step", "Signs": SIGNS}


def arrange(window: "Window", shown: Shown) -> None:
    show_views(window, shown.state.views)
    if shown.drawer == "none":
        window.drawer.hide()
    else:
        drawer = window.show_panel(shown.drawer)
        if isinstance(drawer, DataPane) and (data := drawer.workspace):
            data.choose(shown.plot)
            data.pages.setCurrentWidget(data.plot if shown.plot else data.notes)
            rows = window.drawer.parentWidget()
            assert isinstance(rows, QSplitter)
            rows.setSizes([4000, 6000] if shown.plot else [5800, 4200])
    title, _, page = shown.tab.partition("/")
    if title not in window.side.tabs:
        window.side.hide()
        return
    window.side.tabs.choose(title)
    panel = window.show_panel(title)
    if isinstance(panel, DiscoverPanel):
        panel.open(_PAGES[page])
        if isinstance(panel.page, Signs) and shown.sign:
            panel.page.demonstrate(*shown.sign)
    elif isinstance(panel, EffectPanel):
        if page:
            panel.estimate()
        elif panel.page and panel.estimating:
            panel.page.closed.emit()
    elif isinstance(panel, ModelPanel):
        panel.switch.choose(page or "Beliefs")
    elif isinstance(panel, ConstraintsPanel):
        panel.set_testing(page == "Test")


def show_views(window: "Window", views: tuple[str, ...]) -> None:
    board = window.board
    if views != views_of(window):
        board.set_side_by_side(len(views) == 2)
        for pane, view in zip(board.panes, views, strict=False):
            board.set_view(pane, view)
    board.fit()


def views_of(window: "Window") -> tuple[str, ...]:
    return tuple(pane.view for pane in window.board.open_panes)


def tab_of(window: "Window") -> str:
    if window.side.isHidden():
        return "none"
    title = window.side.tabs.title
    panel = window.side.tabs.panel(title)
    page = ""
    if isinstance(panel, DiscoverPanel):
        page = next((name for name, each in _PAGES.items() if each == panel.title), "")
    elif isinstance(panel, ConstraintsPanel):
        page = "Test" * panel.testing
    elif isinstance(panel, EffectPanel):
        page = "Estimate" * panel.estimating
    elif isinstance(panel, ModelPanel):
        page = panel.switch.chosen.removeprefix("Beliefs")
    return f"{title}/{page}".rstrip("/")


def shown_in(window: "Window") -> Shown:
    """A question of separation is part of it only while its tab shows."""
    project, tab, question = window.editor.project, tab_of(window), None
    if tab == "Separation":
        panel = window.side.tabs.panel(tab)
        assert isinstance(panel, SeparationPanel)
        question = panel.places.question
    if question != project.separation:
        project = replace(project, separation=question)
    drawer = "none" if window.drawer.isHidden() else window.drawer.title
    return Shown(State(project, views_of(window)), tab=tab, drawer=drawer, plot=_plotted(window))


def _plotted(window: "Window") -> tuple[str, ...]:
    pane = window.findChild(DataPane)
    data = pane.workspace if pane else None
    return data.chosen if data and data.plot.isVisible() and len(data.chosen) in (2, 3) else ()


def step_replay(window: "Window", steps: int) -> bool:
    """Move a replay of FCI, if one is in sight and can go that way."""
    replay = window.findChild(Replay)
    if not (
        replay and replay.isVisible() and 0 <= replay.slider.value() + steps < len(replay.steps)
    ):
        return False
    replay.slider.setValue(replay.slider.value() + steps)
    return True
