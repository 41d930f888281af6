"""Plays a lesson: goes from step to step, and sets the window up for each and for its answer."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut

from dagscope.errors import DagscopeError
from dagscope.lessons import playing
from dagscope.lessons.lesson import Lesson
from dagscope.lessons.lesson_file import read_lesson
from dagscope.lessons.playing import Ready
from dagscope_gui.document.stage import Selection
from dagscope_gui.jobs.task import Task
from dagscope_gui.lessons import showing
from dagscope_gui.lessons.attempt import Attempt
from dagscope_gui.lessons.card import USUAL_TYPE, StepCard
from dagscope_gui.lessons.exercise import Exercise
from dagscope_gui.lessons.guide import Bar, Guide
from dagscope_gui.lessons.own_work import OwnWork
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Button, Link, tooltip

if TYPE_CHECKING:
    from dagscope_gui.window import Window

_PATIENCE_MS = 150
_ON_THE_GRAPH = ("Effect", "Separation", "Model")


class Player(Guide):
    """`file` is given for a lesson that is not built in, which the user may change."""

    def __init__(self, window: "Window", lesson: Lesson, file: Path | None = None) -> None:
        super().__init__(window)
        self.lesson, self.file, self.number = lesson, file, 0
        self.attempts: dict[int, Attempt] = {}
        self._exercise: Exercise | None = None  # None while a step is being worked out.
        self._own = OwnWork(window)
        self._arranging = False
        self.setAccessibleName("Lesson")
        self._build()
        self._heavy = any(step.data or step.model or step.project for step in lesson.steps)
        self.preparing = Task(self, self._heavy)
        self.preparing.result.connect(lambda ready: self._enter(self._first_attempt(ready)))
        self.preparing.failed.connect(self._fail)
        self._reading = Task(self)
        self._reading.result.connect(self._take_lesson)
        self._reading.failed.connect(self._fail)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(lambda: self._say_only("Working it out…"))
        self.editor.changed.connect(self._follow)
        window.board.changed.connect(self._follow)
        for keys, act in (("PgDown", self.forward), ("PgUp", self.back)):
            QShortcut(QKeySequence(keys), self, act)

    def _build(self) -> None:
        self.card = StepCard()
        self.reveal = Button("Show answer", self.toggle_answer)
        self._back = Button("Back", self._go_back)
        self.next = Button("Next", self._go_on, "primary")
        self._leave, tabs = Link("Leave", self._quit), Link("Tabs", self._toggle_tabs)
        self.edit = Link("Edit", self._edit)
        tips = {
            self.edit: "Change this lesson’s steps and words",
            tabs: "Show or hide the tabs at the side",
            Link("Reset", self.reset): "Put this step back as it was (R while presenting)",
            self.reveal: "B while presenting",
            self._back: "Page Up",
            self.next: "Page Down",
        }
        for button, tip in tips.items():
            button.setToolTip(tooltip(tip))
        self.bar = Bar("", self._leave, *tips)
        layout = column(self, 0)
        layout.addWidget(self.card)
        layout.addWidget(self.bar)

    @property
    def attempt(self) -> Attempt | None:
        return self._exercise.attempt if self._exercise else None

    @property
    def last(self) -> bool:
        return self.number == len(self.lesson.steps) - 1

    def request(self) -> None:
        self.preparing.start(playing.prepare, self.lesson, self.number)

    def show_place(self) -> None:
        title, total = self.lesson.title, len(self.lesson.steps)
        self.bar.words.setText(f"{self.number + 1} of {total} · {title}")

    def go_to(self, number: int) -> None:
        self._stop()
        self._own.keep(self.number)
        self.number = number
        self.show_place()
        self._back.setEnabled(number > 0)
        self.next.say("Finish" if self.last else "Next")
        if number in self.attempts:
            self._enter(self.attempts[number])
        else:
            self.request()
            self._patience.start()

    def read_again(self) -> None:
        """Its file has been saved anew."""
        self._reading.start(read_lesson, self.file)

    def _take_lesson(self, lesson: Lesson) -> None:
        self.lesson, self.attempts = lesson, {}
        self.go_to(min(self.number, len(lesson.steps) - 1))

    def forward(self) -> None:
        """A clicker has one button, so it reveals before it goes on. It never ends the lesson."""
        attempt = self.attempt
        if showing.step_replay(self.host, 1):
            return
        if self.host.presenter and attempt and attempt.ready.answer and not attempt.revealed:
            self.toggle_answer()
        elif not self.last:
            self.go_to(self.number + 1)

    def back(self) -> None:
        if not showing.step_replay(self.host, -1):
            self._go_back()

    def toggle_answer(self) -> None:
        if not (attempt := self.attempt):
            return
        if not attempt.ready.answer:
            self._toggle_tabs()
            return
        attempt.revealed = not attempt.revealed
        if not attempt.solved:
            attempt.tone = ""
            attempt.tries += 1
        if not (attempt.solved and attempt.ready.step.goal):
            self._swap("Show the answer" if attempt.revealed else "Hide the answer", attempt)
        self._show()

    def reset(self) -> None:
        if old := self.attempt:
            self._stop()
            attempt = self._first_attempt(old.ready, old.tries)
            self.host.side.hide()  # Which takes a replay back to its start.
            self._swap("Reset the step", attempt)
            self._start(attempt)

    def restyle(self) -> None:
        presenter = self.host.presenter
        self.card.largest = presenter.type_size if presenter else USUAL_TYPE
        self._leave.say("Exit" if presenter else "Leave")
        self.edit.setVisible(bool(self.file and not presenter))
        self.card.fit()

    def fold_tabs(self) -> None:
        """On a projector the graph comes first, if the tab would only repeat it."""
        if presenter := self.host.presenter:
            presenter.fold(showing.tab_of(self.host) in _ON_THE_GRAPH)

    def hand_over(self) -> None:
        self._own.hand_over(self.lesson.title)

    def leave(self) -> None:
        self._stop()
        super().leave()

    def _quit(self) -> None:
        if self.host.presenter:
            self.host.presenter.end()
        else:
            self.leave()

    def _edit(self) -> None:
        from dagscope_gui.lessons.recorder import edit

        assert self.file
        edit(self.host, self.file, self.number)

    def _go_back(self) -> None:
        if self.number:
            self.go_to(self.number - 1)

    def _go_on(self) -> None:
        if not self.last:
            self.go_to(self.number + 1)
            return
        if self.host.presenter:
            self.host.presenter.end()
        self.leave()
        gallery = "More lessons", self.host.action["gallery"].trigger
        self.stage.notify("That was the last step. The graph is yours to change.", gallery)

    def _first_attempt(self, ready: Ready, tries: int = 0) -> Attempt:
        self.attempts[self.number] = Attempt(ready, ready.first.state, tries=tries)
        return self.attempts[self.number]

    def _enter(self, attempt: Attempt) -> None:
        self._patience.stop()
        self.host.canvas.naming.commit()
        self._own.keep(self.number)  # The window could be edited while the step was worked out.
        self.host.side.hide()  # Each tab starts afresh, and none shows the answer for a moment.
        self.stage.block("")
        self._own.enter(attempt.state.project)
        self.editor.history.clear()
        self.editor.restore(attempt.state.project)
        self._start(attempt)

    def _start(self, attempt: Attempt) -> None:
        self._exercise = exercise = Exercise(self.host, attempt, self._heavy)
        exercise.changed.connect(self._write)
        exercise.ended.connect(lambda: self._conclude(attempt))
        exercise.judging.failed.connect(self._fail)
        exercise.watching.result.connect(self.card.show_watched)
        self._show()

    def _stop(self) -> None:
        self._patience.stop()
        self.preparing.cancel()
        if self._exercise:
            self._exercise.close()
        self._exercise = None

    def _conclude(self, attempt: Attempt) -> None:
        if attempt.ready.choices:
            self._swap("Show the answer", attempt)
        elif not attempt.ready.step.click:
            self._own.disown()  # The edit is what the step asked for.
        self._show()

    def _swap(self, label: str, attempt: Attempt) -> None:
        """Put the step's own project in place of the learner's, as an edit that can be undone."""
        attempt.state = attempt.shown.state
        if attempt.state.project is not self.editor.project:
            self._own.keep(self.number)
            self._arranging = True
            self.editor.apply(label, attempt.state.project)
            self._own.disown()
            self._arranging = False

    def _show(self) -> None:
        assert self._exercise
        attempt = self._exercise.attempt
        in_strip = self.isAncestorOf(self.host.focusWidget() or self.host)
        self.stage.say(None)
        self.stage.select(Selection())
        self._arranging = True
        showing.arrange(self.host, attempt.shown)
        self.fold_tabs()
        self._arranging = False
        self._write()
        self._exercise.resume()
        self.stage.hover(attempt.lit)
        (self.next if in_strip else self.host.canvas).setFocus()  # A tab may have taken it.
        self.host.update_actions()

    def _write(self) -> None:
        assert self._exercise
        attempt, ready = self._exercise.attempt, self._exercise.attempt.ready
        buttons = [] if attempt.revealed else self._exercise.buttons()
        guess = ready.answer and ready.ask and "Replay" not in ready.first.tab
        if guess and not (buttons or attempt.revealed or self.host.presenter):
            buttons.append(Button("I have a guess", self.toggle_answer))
        if offer := self.host.action.get(ready.step.offer or ""):
            buttons.append(Button(offer.text(), offer.trigger))
        self.card.show_attempt(attempt, buttons, brief=self.host.presenter is not None)
        self.reveal.say("Hide answer" if attempt.revealed else "Show answer")
        self.reveal.setEnabled(ready.answer is not None)
        self.show_place()

    def _say_only(self, sentence: str) -> None:
        self.card.say_only(sentence)
        self.reveal.setEnabled(False)

    def _fail(self, error: DagscopeError) -> None:
        self._patience.stop()
        self._say_only(f"This step cannot be shown. {error}")

    def _toggle_tabs(self) -> None:
        side, presenter = self.host.side, self.host.presenter
        side.setVisible(side.isHidden() or bool(presenter and presenter.folded))
        if presenter:
            presenter.fold(False)
        if self._exercise:
            self._exercise.mark_soon()

    def _follow(self) -> None:
        """Trying things out is no unsaved work, but a variable or a table of one's own is."""
        if self._arranging or not self._exercise:
            return
        ready = self._exercise.attempt.ready
        known = [each.state.project for each in (ready.first, ready.answer) if each]
        if not playing.adds_to(self.editor.project, known):
            self._own.disown()
        self._exercise.follow_edit()
