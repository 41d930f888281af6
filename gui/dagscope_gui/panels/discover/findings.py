"""The list of what the graph from data says, grouped by how much it claims."""

from functools import partial

from dagscope.discovery.findings import BEST_GUESS, GROUPS, Finding, findings
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import FOUND
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.discover.parts import Page
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.widgets.blocks import Card, Row
from dagscope_gui.widgets.rows import Rows, noted
from dagscope_gui.widgets.text import Label, tooltip

_FEW = 8  # With more findings, their sentences move to tooltips, so that all groups are in sight.


class Findings(Page):
    def __init__(self, editor: Editor, runner: Runner) -> None:
        super().__init__(editor, runner)
        self._note, self._task = Label(look="muted"), Task(self)
        self._cards = {
            group: (Card(title), Rows(first=4, spacing=0)) for group, title in GROUPS.items()
        }
        self._asked: tuple[object, object] = None, None
        self.body.addWidget(self._note)
        for card, rows in self._cards.values():
            card.body.addWidget(rows)
            self.body.addWidget(card)
        self._task.result.connect(self._list)
        self._task.failed.connect(lambda error: self._note.say(str(error)))

    def refresh(self) -> None:
        project = self.editor.project
        run, graph = project.run, project.found and project.found.graph
        # Back from "Why this?", the list is as it was left.
        if run and (run is not self._asked[0] or graph is not self._asked[1]):
            self._asked = run, graph
            for card, _ in self._cards.values():
                card.hide()
            self._task.start(findings, run, graph)

    def _list(self, found: tuple[Finding, ...]) -> None:
        self._note.say(
            f"{BEST_GUESS} Click an edge for its evidence." if found else "The graph has no edges."
        )
        for group, (card, rows) in self._cards.items():
            members = [each for each in found if each.group == group]
            rows.set(members, partial(self._row, worded=len(found) <= _FEW))
            card.set_status(f"{len(members):,}")
            card.setVisible(bool(members))

    def _row(self, finding: Finding, worded: bool) -> Row:
        notes = ["in conflict"] * finding.disputed
        notes += [] if finding.share is None else [f"{finding.share:.0%} of resamples"]
        line = noted(str(finding.edge), ", ".join(notes))
        row = Row(self.stage, finding.witness, line, act=partial(self._ask, finding))
        row.setAccessibleName(finding.sentence)
        if worded:
            row.body.addWidget(Label(finding.sentence, "muted"))
        else:
            row.setToolTip(tooltip(finding.sentence))
        return row

    def _ask(self, finding: Finding) -> None:
        self.stage.view_wanted.emit(FOUND)
        self.stage.asked.emit(FOUND, finding.edge, None)
