"""The card that draws a table of data from the model."""

from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox

from dagscope.models.model import BayesianNetwork
from dagscope.models.scenario import spoken
from dagscope.prose import listed
from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.model.filling import Filling
from dagscope_gui.panels.model.parts import Part
from dagscope_gui.panels.model.work import Sampling
from dagscope_gui.widgets.blocks import Card, Fold
from dagscope_gui.widgets.layouts import Flow
from dagscope_gui.widgets.picker import NodePicker
from dagscope_gui.widgets.text import Button, Label, Link, tooltip

MOST_ROWS = 10_000_000


class SimulateCard(Part):
    def __init__(self, editor: Editor, filling: Filling) -> None:
        super().__init__(editor)
        self.rows = QSpinBox(minimum=1, maximum=MOST_ROWS, suffix=" rows")
        self.rows.setValue(Sampling().rows)
        self.rows.setSingleStep(1000)
        self.rows.setGroupSeparatorShown(True)
        self.seed = QLineEdit(placeholderText="new each time")
        self.seed.setValidator(QIntValidator(0, 2**31 - 1, self))
        self.keep_hidden = QCheckBox("Keep the hidden variables")
        self.experiments, self.how = NodePicker("Experiments", "nothing"), QComboBox()
        for field, name in ((self.rows, "Rows"), (self.seed, "Seed"), (self.how, "How")):
            field.setAccessibleName(name)
        self.experiments.setToolTip(tooltip("Each gets an environment in which it is changed."))
        self.experiments.picked.connect(self._experiment_on)
        self.how.addItems(["randomized", "shifted"])
        self._experimenting = Flow("Experiments on", self.experiments, self.how)
        self._terms, options, card = Label(look="muted"), Fold("Options"), Card("Simulate")
        for widget in (self.keep_hidden, self._experimenting, Flow("Seed", self.seed)):
            options.body.addWidget(widget)
        go = Button("Simulate data", lambda: filling.simulate(self.sampling))
        self._filling = filling
        self._discover = Flow(Link("Find the graph in these data", filling.discover))
        for part in (Flow(self.rows, go, spacing=8), self._terms, self._discover, options):
            card.body.addWidget(part)
        card.body.setSpacing(6)
        self.body.addWidget(card)

    @property
    def sampling(self) -> Sampling:
        self.rows.interpretText()
        digits = "".join(filter(str.isdecimal, self.seed.text()))
        return Sampling(
            self.rows.value(),
            int(digits) if digits else None,
            self.keep_hidden.isChecked(),
            self.experiments.chosen if self.editor.graph.kind == "dag" else (),
            self.how.currentText() == "shifted",
        )

    def inputs(self) -> tuple[object, ...]:
        return *super().inputs(), self.editor.project.scenario, self.editor.project.data

    def refresh(self) -> None:
        if (model := self.editor.project.model) is None:
            return
        scenario = self.editor.project.scenario.within(model)
        acts = [spoken(name, setting, True) for name, setting in scenario.do.items()]
        terms = [f"Under {listed(acts, most=3)}."] * bool(acts)
        terms += ["What you observed does not filter the rows."] * bool(scenario.observed)
        self._terms.say(" ".join(terms))
        data = self.editor.project.data
        self._discover.setVisible(data is not None and data.origin == self._filling.simulated)
        self.keep_hidden.setVisible(bool(model.graph.latent))
        self._experimenting.setVisible(isinstance(model, BayesianNetwork))
        if self.experiments.names is not model.graph.nodes or self.how.isVisible():
            self._experiment_on(self.experiments.chosen)

    def _experiment_on(self, names: tuple[str, ...]) -> None:
        model = self.editor.project.model
        self.experiments.offer(self.editor.graph.nodes, names)
        self.how.setVisible(
            bool(model and any(not model.states[n] for n in self.experiments.chosen))
        )
