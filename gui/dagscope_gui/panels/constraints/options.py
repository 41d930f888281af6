"""The choices that most people can leave alone."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QWidget

from dagscope.constraints.fitting.results import MODELS
from dagscope.data.choices import TESTS
from dagscope.prose import capitalised
from dagscope_gui.document.editor import Editor
from dagscope_gui.widgets.blocks import Fold
from dagscope_gui.widgets.inputs import named

_ALPHAS = {0.05: "5%", 0.01: "1%", 0.001: "0.1%"}
_MODELS = {"auto": "Automatic", **{name: capitalised(n) for name, n in MODELS.items()}}


class OptionsFold(Fold):
    """The test of independence is the project's, which its searches use too."""

    changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__("Options")
        self._editor = editor
        self.every = QCheckBox("Also list those that follow from others")
        self.every.toggled.connect(self.changed)
        self._with_data = QWidget()
        self._form = QFormLayout(self._with_data)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.alpha = self._choice("False alarms", _ALPHAS)
        self.test = self._choice("Test", {name: test.title for name, test in TESTS.items()})
        self.model = self._choice("Fit as", _MODELS)
        self.alpha.setToolTip("The most that a true graph risks being refuted, over all its tests")
        self.alpha.activated.connect(self._choose_alpha)
        self.model.activated.connect(self.changed)
        self.test.activated.connect(self._choose_test)
        self.body.addWidget(self.every)
        self.body.addWidget(self._with_data)

    def refresh(self, testing: bool) -> None:
        project = self._editor.project
        self.test.setCurrentIndex(self.test.findData(project.search.test))
        self.alpha.setCurrentIndex(self.alpha.findData(project.alpha))
        self.every.setVisible(not testing)
        self._with_data.setVisible(project.data is not None)

    def _choice(self, title: str, entries: Mapping[float, str] | Mapping[str, str]) -> QComboBox:
        box = named(QComboBox(), title)
        for value, text in entries.items():
            box.addItem(text, value)
        self._form.addRow(title, box)
        return box

    def _choose_alpha(self) -> None:
        if (alpha := self.alpha.currentData()) != self._editor.project.alpha:
            self._editor.update("Choose the chance of a false alarm", alpha=alpha)

    def _choose_test(self) -> None:
        search = self._editor.project.search
        if (test := self.test.currentData()) != search.test:
            self._editor.update("Choose the test", search=replace(search, test=test))
