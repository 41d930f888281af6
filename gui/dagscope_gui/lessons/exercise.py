"""Takes the learner's tries at one step, and has the engine judge them."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from dagscope.drawing.picture import Emphasis
from dagscope.graph.edge import Statement, Witness
from dagscope.lessons import playing
from dagscope.lessons.playing import Choice
from dagscope.lessons.values import State
from dagscope_gui.document.stage import Selection
from dagscope_gui.jobs.task import Task
from dagscope_gui.lessons import showing
from dagscope_gui.lessons.attempt import Attempt
from dagscope_gui.panels.separation.places import TITLES
from dagscope_gui.widgets.picker import NamePopup
from dagscope_gui.widgets.text import Button, Link

if TYPE_CHECKING:
    from dagscope_gui.window import Window

_HINT = "Click a variable to choose it, and again to take it out"


class Exercise(QObject):
    changed = Signal()  # The attempt goes on, with another verdict or none.
    ended = Signal()  # It is solved, or a choice was made: the answer is due.

    def __init__(self, window: "Window", attempt: Attempt, heavy: bool) -> None:
        super().__init__(window)
        self._window, self._editor, self._stage = window, window.editor, window.stage
        self.attempt, self._step = attempt, attempt.ready.step
        self._quietly = False  # Whether a miss goes unsaid, as after an edit.
        self.judging, self.watching = Task(self, heavy), Task(self, heavy)
        self.judging.result.connect(self._take_verdict)
        self._marking = QTimer(self, singleShot=True)
        self._marking.timeout.connect(self._mark)
        window.side.tabs.currentChanged.connect(self.mark_soon)

    @property
    def state(self) -> State:
        views, clicked = showing.views_of(self._window), self.attempt.state.clicked
        state = State(self._editor.project, views, clicked)
        return replace(state, clicked=playing.clicked(self._step, state))

    def buttons(self) -> list[Button]:
        ready, step = self.attempt.ready, self._step
        buttons = [Button(choice.label, partial(self._choose, choice)) for choice in ready.choices]
        if step.goal:
            buttons.append(Button("Check", self._check))
        if step.may_be_impossible:
            buttons.append(Button("No set will do", self._give_up))
        if step.click:
            buttons.append(link := Link("Choose from a list"))
            link.clicked.connect(lambda: self._offer_names(link))
        return buttons

    def resume(self) -> None:
        """Go on from what the window shows now."""
        self.judging.cancel()
        self._mark()
        self._watch()

    def follow_edit(self) -> None:
        self._watch()
        self.mark_soon()
        if self._step.goal and not (self._step.click or self.attempt.revealed):
            self._check(quietly=True)

    def mark_soon(self) -> None:
        """Once a tab that comes or goes has taken the clicks, or given them up."""
        self._marking.start()

    def close(self) -> None:
        self.attempt.state = self.state
        self._window.side.tabs.currentChanged.disconnect(self.mark_soon)
        self._marking.stop()
        self.judging.cancel()
        self.watching.cancel()
        self._stage.unpick(self._click)
        self._stage.emphasise(self, None)
        self._stage.hover(Witness())
        self.deleteLater()

    def _mark(self) -> None:
        """Tag the question's variables, and take the clicks, unless the Separation tab does."""
        attempt, click = self.attempt, self._step.click
        separating = showing.tab_of(self._window) == "Separation"
        question = attempt.shown.state.project.separation and self._editor.project.separation
        places = question.places if question and not separating else {}
        tags = {name: TITLES[place] for name, place in places.items()}
        tags |= dict.fromkeys(attempt.state.clicked if click == "picked" else (), "Chosen")
        self._stage.emphasise(self, Emphasis(tags=tags))
        if click and not (attempt.revealed or separating):
            self._stage.pick(self._click, _HINT)
        else:
            self._stage.unpick(self._click)

    def _watch(self) -> None:
        if self._step.watch:
            self.watching.start(playing.watched, self._step, self.state)

    def _click(self, name: str) -> None:
        attempt, state = self.attempt, self.state
        self._stage.select(Selection())
        if refusal := playing.why_not_clickable(self._step, state, name):
            self._stage.notify(refusal)
            return
        names = tuple(sorted({*state.clicked} ^ {name}))
        attempt.state, attempt.tone = playing.with_clicked(self._step, state, names), ""
        self._editor.apply(f"Choose {name}", attempt.state.project)
        self._stage.hover(Witness())
        self.resume()
        self.changed.emit()

    def _offer_names(self, link: QWidget) -> None:
        state, names = self.state, self._editor.graph.nodes
        free = [name for name in names if not playing.why_not_clickable(self._step, state, name)]
        popup = NamePopup(self._window, free)
        popup.picked.connect(lambda chosen: self._click(chosen[0]))
        popup.open_at(link.mapToGlobal(link.rect().topLeft()))

    def _choose(self, choice: Choice) -> None:
        self.attempt.revealed = True
        self.attempt.score(choice.right, choice.reason)
        self.ended.emit()

    def _check(self, quietly: bool = False) -> None:
        self._quietly = quietly
        self.judging.start(playing.judge, self._step, self.state)

    def _give_up(self) -> None:
        obstacle, self._quietly = self.attempt.ready.obstacle, False
        reason = obstacle or Statement("There is a set that works. Look again.")
        self._take_verdict((obstacle is not None, reason))

    def _take_verdict(self, verdict: tuple[bool, Statement]) -> None:
        right, reason = verdict
        if right:
            self.attempt.score(right, reason)
            self.attempt.revealed, self.attempt.state = True, self.state
            self.ended.emit()
        elif not self._quietly:
            self.attempt.score(right, reason)
            self.changed.emit()
            self._stage.hover(reason.witness)
