"""The cards under an estimate: how it was found, and each check on it."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from dagscope.errors import DagscopeError
from dagscope.estimation.findings import Estimate, Reversal, Section
from dagscope.plots.chart import chart
from dagscope_gui.dialogs import choose_target
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import Stage
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.effect import estimate_work
from dagscope_gui.widgets.blocks import Card, Row
from dagscope_gui.widgets.layouts import Flow
from dagscope_gui.widgets.plot import PlotView
from dagscope_gui.widgets.text import Label, Link, icon
from dagscope_gui.window import Window, window_of

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset


class MethodCard(Card):
    def __init__(self, editor: Editor, estimate: Estimate) -> None:
        super().__init__(estimate.plan.label)
        self._editor, self._estimate = editor, estimate
        self.set_status(f"{estimate.rows:,} rows")
        words = Label(f"{estimate.how} {estimate.outcomes}".strip(), "muted")
        self.body.addWidget(Row(editor.stage, estimate.plan.witness, words))
        links = (Link(f"Copy as {name}", partial(self._copy, name)) for name in ("R", "Python"))
        self.body.addWidget(Flow(*links, spacing=12))

    def _copy(self, language: str) -> None:
        editor, estimate, data = self._editor, self._estimate, self._editor.project.data
        assert data is not None
        stem = "-".join(re.findall(r"\w+", re.sub(r"\.\w{1,8}$", "", data.name))) or "data"
        file = f"{stem}-for-estimate.csv"
        try:
            QApplication.clipboard().setText(estimate.code(language, file))
        except DagscopeError as error:
            editor.refuse(error)
            return
        save = partial(_save_table, window_of(self), data, estimate, file)
        sentence = f"The {language} script is on the clipboard. It reads the rows from {file}."
        editor.stage.notify(sentence, ("Save that file…", save))


def _save_table(window: Window, data: "Dataset", estimate: Estimate, file: str) -> None:
    editor, proposed = window.editor, Path(window.files.folder, file)
    if path := choose_target(window, "Save the rows", proposed, "CSV", [".csv"]):
        task = Task(editor, heavy=True)
        task.result.connect(editor.stage.notify)
        task.failed.connect(editor.refuse)
        task.finished.connect(task.deleteLater)
        task.start(estimate_work.save_table, data, estimate, path)


class SectionCard(Card):
    """One line until it is clicked, or if `wanted`. `choices` remembers what the user folded."""

    def __init__(
        self, stage: Stage, section: Section, wanted: bool, choices: dict[str, bool]
    ) -> None:
        super().__init__(section.title)
        self.section, self._stage, self._choices = section, stage, choices
        self._key = section.title + section.badge * isinstance(section, Reversal)
        self.button = Link(section.title, self._toggle)
        self.title.hide()
        self.head.insertWidget(0, self.button)
        self.head.setStretchFactor(self.status, 1)
        self.status.setWordWrap(True)  # It may hold long names.
        self.status.setMinimumWidth(20)
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.set_status(section.badge, section.tone)
        self._show(choices.get(self._key, wanted))

    def _toggle(self) -> None:
        self._choices[self._key] = unfolded = self.content.isHidden()
        self._show(unfolded)
        if unfolded:
            self._stage.pin(self.section.witness)

    def _show(self, unfolded: bool) -> None:
        section = self.section
        if unfolded and not self.body.count():
            self.body.addWidget(Row(self._stage, section.witness, section.sentence))
            if plot := section.chart:
                name = f"Plot of {plot.y.name} against {plot.x.name}"
                self.body.addWidget(PlotView(partial(chart, plot), name, section.sentence))
                if plot.caption:
                    self.body.addWidget(Label(plot.caption, "muted"))
        self.button.setIcon(icon("down" if unfolded else "right"))
        self.content.setVisible(unfolded)
