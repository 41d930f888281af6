"""Classic FCI for a class: test by test, then rule by rule."""

from PySide6.QtCore import QEvent, QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from dagscope.discovery.result import Frame
from dagscope.drawing.drawing import Drawing
from dagscope.errors import DagscopeError
from dagscope.formats.project import Project
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN, FOUND
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.discover import work
from dagscope_gui.panels.discover.found_view import found_view
from dagscope_gui.panels.discover.parts import Page
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.panels.discover.runs import known_positions
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.inputs import named, slider
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.rows import spread
from dagscope_gui.widgets.text import Button, Label

_BEAT_MS = 1500
_LONG = 300  # A replay of more steps starts without the tests that change nothing.
_SOURCES = ("On the data", "On your drawing, with tests that never err")


def can_replay(project: Project) -> bool:
    return project.run is not None or (project.data is None and _is_oracle(project))


def _is_oracle(project: Project) -> bool:
    return len(project.drawing.graph.observed) > 1


class Replay(Page):
    owns_canvas = True

    def __init__(self, editor: Editor, runner: Runner) -> None:
        super().__init__(editor, runner)
        self._all: tuple[Frame, ...] = ()
        self.steps: list[Frame] = []
        self._places: work.Positions = {}
        self._view, self._task = found_view(editor), Task(self, heavy=True)
        self._source, self.banner = named(QComboBox(), "What to search"), Banner()
        self._source.addItems(_SOURCES)
        self.slider = slider("Step", 0, self._show_step)
        self._previous = Button("Previous", lambda: self._step(-1))
        self._next = Button("Next", lambda: self._step(1), "primary")
        self._play, self._beat = Button("Play", self._toggle), QTimer(self, interval=_BEAT_MS)
        self._count = Label(look="muted", wrap=False)
        self._brief = QCheckBox("Skip tests that change nothing")
        self._controls = QWidget()
        controls = column(self._controls, 8)
        controls.addWidget(Flow(self._previous, self._next, self._play, spacing=8))
        controls.addWidget(self.slider)
        controls.addWidget(spread(self._brief, self._count))
        for widget in (self._source, self._controls, self.banner):
            self.body.addWidget(widget)
        self._source.activated.connect(self.refresh)
        self._brief.toggled.connect(self._choose_steps)
        self._beat.timeout.connect(lambda: self.slider.setValue(self.slider.value() + 1))
        self._task.result.connect(self._take)
        self._task.failed.connect(self._refuse)
        editor.changed.connect(self._draw)

    def inputs(self) -> tuple[object, ...]:
        project = self.editor.project
        return project.data, project.search, self.editor.graph

    def refresh(self) -> None:
        project = self.editor.project
        self.leave()
        self._source.setEnabled(project.data is not None and _is_oracle(project))
        if not self._source.isEnabled():
            self._source.setCurrentIndex(int(project.data is None))
        self._controls.hide()
        self.banner.say("Recording the search…")
        data = None if self._source.currentIndex() else project.data
        known = known_positions(project)
        self._task.start(work.replay, data, self.editor.graph, project.search, known)

    def leave(self) -> None:
        self._task.cancel()
        self._pause()
        self._all, self.steps, self._view.muted = (), [], False
        super().leave()

    def hideEvent(self, event: QEvent) -> None:
        super().hideEvent(event)
        if not (event.spontaneous() or self.editor.project.found) and self.stage.view == FOUND:
            self.stage.view_wanted.emit(DRAWN)  # Nothing is left to see there.

    def _take(self, recording: tuple[tuple[Frame, ...], work.Positions]) -> None:
        self._all, self._places = recording
        self._view.muted = True
        with QSignalBlocker(self._brief):
            self._brief.setChecked(len(self._all) > _LONG)
        self.stage.say(None)
        self._controls.show()
        self._choose_steps()
        self.stage.view_wanted.emit(FOUND)
        self.stage.fit_wanted.emit()
        self._next.setFocus()

    def _refuse(self, error: DagscopeError) -> None:
        self.banner.say("This search cannot be replayed.", str(error), "warning")

    def _choose_steps(self) -> None:
        """List the steps to show, and stay at the last of them that has been reached."""
        now = self.steps[self.slider.value()] if self.steps else self._all[0]
        brief, self.steps, at = self._brief.isChecked(), [], 0
        for step in self._all:
            if step.changed or not brief or step.stage == self._all[-1].stage:
                self.steps.append(step)
            if step is now:
                at = len(self.steps) - 1
        self.slider.setMaximum(len(self.steps) - 1)
        self.slider.setValue(at)
        self._show_step(at)

    def _show_step(self, number: int) -> None:
        step, last = self.steps[number], number == len(self.steps) - 1
        self.banner.say(step.stage, step.sentence, "good" if step.changed and number else "")
        self._count.setText(f"{number + 1:,} of {len(self.steps):,}")
        self._previous.setEnabled(number > 0)
        self._next.setEnabled(not last)
        if last:
            self._pause()
        self._draw()
        self.stage.pin(step.witness)

    def _draw(self) -> None:
        if self.steps:
            places = {**self._places, **known_positions(self.editor.project)}
            graph = self.steps[self.slider.value()].graph
            self.stage.show_preview(Drawing(positions=places).with_graph(graph))

    def _step(self, steps: int) -> None:
        self._pause()
        self.slider.setValue(self.slider.value() + steps)

    def _toggle(self) -> None:
        if self._beat.isActive():
            self._pause()
        else:
            self.slider.setValue((self.slider.value() + 1) % len(self.steps))
            self._play.say("Pause")
            self._beat.start()

    def _pause(self) -> None:
        self._beat.stop()
        self._play.say("Play")
