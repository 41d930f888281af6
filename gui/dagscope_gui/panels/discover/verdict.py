"""What the run that is shown found, and every reason to doubt it."""

from dataclasses import replace
from functools import partial

from dagscope.data.choices import Offer
from dagscope.discovery.why import caveats
from dagscope.graph.edge import Statement, Witness
from dagscope.prose import counted
from dagscope_gui.commands.copies import copy_found
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.discover.parts import Page
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.panels.discover.runs import same_search
from dagscope_gui.widgets.blocks import Banner, Fold, Row
from dagscope_gui.widgets.rows import Rows
from dagscope_gui.widgets.text import Label, Link
from dagscope_gui.window import window_of


class Verdict(Page):
    def __init__(self, editor: Editor, runner: Runner) -> None:
        super().__init__(editor, runner)
        self.banner, self._key = Banner(), Label(look="muted")
        self._doubts, self._offers, self._set_aside = Rows(), Rows(), Rows(first=2)
        self._cautions = Fold("")
        self._cautions.hide()
        for rows in (self._set_aside, self._doubts, self._offers):
            self._cautions.body.addWidget(rows)
        self._redraw = Link("Turn it into a drawing", lambda: copy_found(window_of(self), DRAWN))
        self.banner.body.addWidget(self._key)
        self.banner.body.addWidget(self._redraw)
        self.body.setSpacing(8)
        self.body.addWidget(self.banner)
        self.body.addWidget(self._cautions)
        self._task = Task(self)
        self._task.result.connect(self._list)
        self._task.failed.connect(lambda error: self._list((Statement(str(error)),)))
        runner.changed.connect(self._say)

    def inputs(self) -> tuple[object, ...]:
        return *super().inputs(), self.editor.project.search

    def refresh(self) -> None:
        project = self.editor.project
        self._say()
        if project.run is None or project.outdated:
            self._task.cancel()
            self._cautions.hide()
        else:
            self._task.start(caveats, project.run)

    def _say(self) -> None:
        project, banner = self.editor.project, self.banner
        run, problem = project.run, self.runner.problem
        banner.setVisible(bool(run or problem))
        if problem:
            banner.say("The search stopped.", problem, "bad")
        elif project.outdated:
            banner.say(
                "The data have changed since this run.", "Run again to search them.", "warning"
            )
        elif run and not (self.runner.running or same_search(run.settings, project.search)):
            detail = f"{run.sentence} Run again to apply the settings above."
            banner.say("This run had other settings.", detail, "warning")
        elif run:
            banner.say(run.sentence, run.choice.sentence if run.choice else "")
        key = ["Edges with conflicting evidence are dashed."] if run and run.conflicts else []
        if project.threshold:
            key.append(f"Only what came back in {project.threshold:.0%} of the resamples is drawn.")
        self._redraw.setVisible(not (problem or project.outdated))
        self._key.say("" if problem or project.outdated else " ".join(key))

    def _list(self, statements: tuple[Statement, ...]) -> None:
        if run := self.editor.project.run:
            aside, offers = set(run.set_aside), run.choice.offers if run.choice else ()
            doubts = [each for each in statements if each not in aside]
            self._doubts.set(doubts, self._doubt)
            self._set_aside.set(run.set_aside, self._doubt)
            self._offers.set(offers, self._offer)
            parts = [f"{counted(len(aside), 'column')} set aside"] * bool(aside)
            if count := len(doubts) + len(offers):
                parts.append(f"{counted(count, 'reason')} for caution")
            self._cautions.button.say(", ".join(parts))
            self._cautions.setVisible(bool(parts))

    def _doubt(self, statement: Statement) -> Row:
        return Row(self.stage, statement.witness, Label(statement.sentence, "muted"))

    def _offer(self, offer: Offer) -> Row:
        accept = Link(offer.label, partial(self._accept, offer))
        return Row(self.stage, Witness.of(offer.columns), Label(offer.sentence, "muted"), accept)

    def _accept(self, offer: Offer) -> None:
        self.editor.update(offer.label, search=replace(self.editor.project.search, test=offer.test))
        self.runner.run()
