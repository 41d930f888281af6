"""The expert's options: what a set must include or exclude, costs, and a subgroup."""

from collections.abc import Container
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from dagscope.graph.graph import Graph
from dagscope.prose import counted, listed
from dagscope.queries.effect_options import EffectOptions
from dagscope_gui.document.editor import Editor
from dagscope_gui.widgets.blocks import Fold
from dagscope_gui.widgets.layouts import Flow, clear, column
from dagscope_gui.widgets.picker import NodePicker
from dagscope_gui.widgets.text import Chip, Label, Link

_TITLE = "Options and costs"


class Options(Fold):
    """Its title names those that are set, so that none acts unseen."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(_TITLE)
        self._editor = editor
        self.costs: dict[str, QDoubleSpinBox] = {}
        self._include = NodePicker("Always adjust for", "nothing")
        self._exclude = NodePicker("Never adjust for", "nothing")
        self._priced = NodePicker("Set costs for", "nothing")
        self._include.picked.connect(partial(self._restrict, "include", "exclude"))
        self._exclude.picked.connect(partial(self._restrict, "exclude", "include"))
        self._priced.picked.connect(self._price)
        prices, self._reset = QWidget(), Link("Reset the options", self.reset)
        self._prices = column(prices, 4)
        for widget in (
            Flow("Always adjust for", self._include),
            Flow("Never adjust for", self._exclude),
            Flow("Set costs for", self._priced),
            prices,
            Label("Any other variable costs 1 to measure.", "muted"),
            self._reset,
        ):
            self.body.addWidget(widget)
        self.button.toggled.connect(self.refresh)

    @property
    def options(self) -> EffectOptions:
        """Those of the project that concern the graph in question."""
        return self._editor.project.effect.within(self._editor.subject.graph.index)

    def refresh(self) -> None:
        graph, options = self._editor.subject.graph, self.options
        summary = [f"always {listed(options.include, most=2)}"] * bool(options.include)
        summary += [f"never {listed(options.exclude, most=2)}"] * bool(options.exclude)
        summary += [counted(len(options.costs), "cost")] * bool(options.costs)
        self.button.say(f"Options: {'; '.join(summary)}" if summary else _TITLE)
        if not self.button.isChecked():
            return
        self._reset.setVisible(bool(summary))
        for picker, chosen in (
            (self._include, options.include),
            (self._exclude, options.exclude),
            (self._priced, options.costs),
        ):
            picker.offer(_covariates(graph, chosen), chosen)
        self._show_costs(options)

    def reset(self) -> None:
        plain = EffectOptions(self.options.direct)
        if plain != self._editor.project.effect:
            self._editor.update("Reset the options", effect=plain)

    def _show_costs(self, options: EffectOptions) -> None:
        if options.costs.keys() != self.costs.keys():
            clear(self._prices)
            self.costs = {name: self._cost_field(name) for name in options.costs}
        for name, field in self.costs.items():
            if field.value() != options.costs[name]:
                field.blockSignals(True)
                field.setValue(options.costs[name])
                field.blockSignals(False)

    def _cost_field(self, name: str) -> QDoubleSpinBox:
        field = QDoubleSpinBox(maximum=1e9, decimals=2)
        field.setAccessibleName(f"Cost of {name}")
        field.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        field.setMaximumWidth(90)
        field.valueChanged.connect(partial(self._set_cost, name))
        self._prices.addWidget(Flow(Chip(name), "costs", field))
        return field

    def _set_cost(self, name: str, cost: float) -> None:
        options = self._editor.project.effect
        changed = replace(options, costs={**options.costs, name: cost})
        self._editor.update(f"Set the cost of {name}", ("cost", name), effect=changed)

    def _price(self, names: tuple[str, ...]) -> None:
        options = self.options
        costs = {name: options.costs.get(name, 1.0) for name in names}
        self._editor.update("Set costs", effect=replace(options, costs=costs))

    def _restrict(self, rule: str, opposite: str, names: tuple[str, ...]) -> None:
        options = self.options
        rules = {rule: frozenset(names), opposite: getattr(options, opposite) - set(names)}
        label = f"{rule.capitalize()} {listed(names, most=3)}"
        self._editor.update(label, effect=replace(options, **rules))


class Subgroup(Flow):
    """The variables on which the formula is conditional."""

    def __init__(self, editor: Editor) -> None:
        picker = NodePicker("Given", "nothing")
        super().__init__(Label("For a subgroup, given", "muted", wrap=False), picker)
        self._editor, self._picker = editor, picker
        picker.picked.connect(self._choose)

    @property
    def given(self) -> tuple[str, ...]:
        return self._picker.chosen

    def refresh(self) -> None:
        self._picker.offer(_covariates(self._editor.subject.graph), self._editor.project.subgroup)

    def _choose(self, names: tuple[str, ...]) -> None:
        self._editor.update("Choose a subgroup", "subgroup", subgroup=names)


def _covariates(graph: Graph, also: Container[str] = ()) -> list[str]:
    taken = graph.exposure | graph.outcome | graph.latent | graph.selected
    return [name for name in graph.nodes if name not in taken or name in also]
