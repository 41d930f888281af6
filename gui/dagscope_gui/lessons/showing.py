"""Putting a lesson's views and tabs on the window, and reading them off it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dagscope.lessons.playing import Shown
from dagscope.queries.separation_question import Question
from dagscope_gui.panels.constraints.panel import ConstraintsPanel
from dagscope_gui.panels.discover.panel import HOME, SIGNS, DiscoverPanel
from dagscope_gui.panels.discover.replay import Replay
from dagscope_gui.panels.discover.signs.page import Signs
from dagscope_gui.panels.effect.panel import EffectPanel
from dagscope_gui.panels.model.panel import ModelPanel
from dagscope_gui.panels.panel import Panel
from dagscope_gui.panels.separation import SeparationPanel
from dagscope_gui.window import window_of

if TYPE_CHECKING:
    from dagscope_gui.window import Window

_PAGES = {"": HOME, "Findings": "Findings", "Replay": "Watch FCI step by step", "Signs": SIGNS}


def arrange(window: "Window", shown: Shown, question: Question | None) -> None:
    show_views(window, shown.state.views)
    if shown.drawer == "none":
        window.drawer.hide()
    else:
        window.show_panel(shown.drawer)
    title, _, page = shown.tab.partition("/")
    if title not in window.side.tabs:
        window.side.hide()
        return
    window.side.tabs.choose(title)
    panel = window.show_panel(title)
    put_question(panel, question)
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


def put_question(panel: Panel, question: Question | None) -> None:
    """A lesson's question is no edit of the learner's: it leaves no undo step, and no work."""
    editor, files = panel.editor, window_of(panel).files
    if isinstance(panel, SeparationPanel) and question != editor.project.separation:
        project = replace(editor.project, separation=question)
        if not files.modified:
            files.saved = project
        editor.restore(project)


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


def question_of(window: "Window") -> Question | None:
    if tab_of(window) != "Separation":
        return None
    panel = window.side.tabs.panel("Separation")
    assert isinstance(panel, SeparationPanel)
    return panel.places.question


def step_replay(window: "Window", steps: int) -> bool:
    """Move a replay of FCI, if one is in sight and can go that way."""
    replay = window.findChild(Replay)
    if not (
        replay and replay.isVisible() and 0 <= replay.slider.value() + steps < len(replay.steps)
    ):
        return False
    replay.slider.setValue(replay.slider.value() + steps)
    return True
