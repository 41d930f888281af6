"""Observing and intervening: by a click on a bar, by a key, or from a list."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from dagscope.drawing.bars import MOST_ROWS
from dagscope.errors import DagscopeError
from dagscope.graph.edge import Witness
from dagscope.models.model import BayesianNetwork, Setting
from dagscope.models.scenario import Scenario, spoken
from dagscope.models.sheets import read_number
from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.model.parts import Part, Switch
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.menus import below, pop_menu
from dagscope_gui.widgets.picker import NamePopup
from dagscope_gui.widgets.text import Button, Label, Link, icon

OBSERVE, INTERVENE = "observes it", "sets it: do()"
_ACTS = {
    OBSERVE: "You see the state. That tells about its causes as well as its effects.",
    INTERVENE: "You force the state, which cuts the incoming arrows. Only its effects change.",
}
_KEYS = "With a variable selected, keys 1 to 9 pick a state and 0 lets go. D switches."
_MOST_CHIPS = 12


class Holding(Part):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor, 6)
        self.act, self._chips = (
            Switch({act: f"{tip} {_KEYS}" for act, tip in _ACTS.items()}),
            Flow(),
        )
        self._acts = Flow(Label("Clicking a state", "muted", wrap=False), self.act)
        self._observe = Link("Observe…", partial(self._pick, False))
        self._intervene = Link("Intervene…", partial(self._pick, True))
        self._clear = Link("Clear all", self._let_all_go)
        self.population = QCheckBox("Everyone, not only the selected")
        self.population.clicked.connect(self._count_everyone)
        links = Flow(self._observe, self._intervene, self._clear, spacing=14)
        for widget in (self._acts, self._chips, links, self.population):
            self.body.addWidget(widget)

    @property
    def scenario(self) -> Scenario:
        project = self.editor.project
        return project.scenario.within(project.model) if project.model else Scenario()

    @property
    def forcing(self) -> bool:
        return self._directed and self.act.chosen == INTERVENE

    @property
    def _directed(self) -> bool:
        return isinstance(self.editor.project.model, BayesianNetwork)

    def inputs(self) -> tuple[object, ...]:
        return *super().inputs(), self.editor.project.scenario

    def refresh(self) -> None:
        scenario = self.scenario
        held = [(name, setting, True) for name, setting in scenario.do.items()]
        held += [(name, setting, False) for name, setting in scenario.observed.items()]
        had_focus = self._chips.isAncestorOf(self.window().focusWidget())
        more = [f"and {len(held) - _MOST_CHIPS:,} more"] * (len(held) > _MOST_CHIPS)
        self._chips.set(*(self._chip(*each) for each in held[:_MOST_CHIPS]), *more)
        if had_focus:
            self._observe.setFocus()
        self._chips.setVisible(bool(held))
        self._clear.setVisible(bool(held))
        self._acts.setVisible(self._directed)
        self._intervene.setVisible(self._directed)
        self.population.setVisible(bool(self.editor.graph.selected))
        self.population.setChecked(scenario.population)

    def poke(self, name: str, row: int, other_act: bool) -> None:
        """Hold the state in a row of the bars, or let it go if it is held in that way."""
        model = self.editor.project.model
        if model is None or name not in model.states:
            return
        states, by_force = model.states[name], self._directed and self.forcing != other_act
        held = (self.scenario.do if by_force else self.scenario.observed).get(name)
        has_rows = 0 < len(states) <= MOST_ROWS
        if has_rows and row >= len(states):
            return
        if held is not None and (not has_rows or held == states[row]):
            self._let_go(name)
        elif has_rows:
            self._hold(name, states[row], by_force)
        else:
            self._choose(name, by_force)

    def take_key(self, text: str) -> None:
        selected = self.stage.selection.nodes
        if text.casefold() == "d":
            self.act.choose(OBSERVE if self.forcing else INTERVENE)
        elif selected and text == "0":
            self._let_go(selected[-1])
        elif selected and len(text) == 1 and text in "123456789":
            self.poke(selected[-1], int(text) - 1, False)

    def _chip(self, name: str, setting: Setting, by_force: bool) -> QWidget:
        words = spoken(name, setting, by_force)
        chip = _LitChip(self.editor, Witness.of([name]), f"\N{LEFT-TO-RIGHT MARK}{words}")
        chip.setProperty("tone", "set" if by_force else "outcome")
        chip.setAccessibleName(f"Remove {words}")
        chip.clicked.connect(partial(self._let_go, name))
        return chip

    def _hold(self, name: str, setting: Setting, by_force: bool) -> None:
        label = f"{'Set' if by_force else 'Observe'} {spoken(name, setting)}"
        self.editor.update(label, scenario=self.scenario.holding(name, setting, by_force))

    def _let_go(self, name: str) -> None:
        if (free := self.scenario.without(name)) != self.scenario:
            self.editor.update(f"Let go of {name}", scenario=free)

    def _let_all_go(self) -> None:
        if self._clear.hasFocus():
            self._observe.setFocus()
        scenario = Scenario(population=self.scenario.population)
        self.editor.update("Clear what is observed or set", scenario=scenario)

    def _count_everyone(self, everyone: bool) -> None:
        label = "Count everyone" if everyone else "Count only the selected"
        self.editor.update(label, scenario=replace(self.scenario, population=everyone))

    def _pick(self, by_force: bool) -> None:
        at, popup = below(self._observe), NamePopup(self.window(), self.editor.graph.nodes)
        popup.picked.connect(lambda names: self._choose(names[0], by_force, at))
        popup.open_at(at)

    def _choose(self, name: str, by_force: bool, at: QPoint | None = None) -> None:
        model, window = self.editor.project.model, self.window()
        assert model
        if at is None:
            inside = window.geometry().contains(QCursor.pos())
            at = QCursor.pos() if inside else window.geometry().center()
        if states := model.states[name]:
            hold = partial(self._hold, name, by_force=by_force)
            menu = pop_menu(
                window, at, ((spoken(name, s, by_force), partial(hold, s)) for s in states)
            )
            menu.setActiveAction(menu.actions()[0])
        else:
            question = f"Set {name} to" if by_force else f"Observe that {name} is"
            popup = _NumberPopup(window, question)
            popup.field.returnPressed.connect(partial(self._take_number, popup, name, by_force))
            popup.open_at(at)

    def _take_number(self, popup: "_NumberPopup", name: str, by_force: bool) -> None:
        try:
            number = read_number(popup.field.text())
        except DagscopeError as error:
            popup.fault.say(str(error))
        else:
            popup.close()
            self._hold(name, number, by_force)


class _LitChip(Button):
    """Lights its variable under the pointer."""

    def __init__(self, editor: Editor, witness: Witness, text: str) -> None:
        super().__init__(text, look="chip")
        self._stage, self._witness = editor.stage, witness
        self.setIcon(icon("close"))
        self.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # The cross after the text.

    def enterEvent(self, event: object) -> None:
        self._stage.hover(self._witness)

    def leaveEvent(self, event: object) -> None:
        self._stage.unhover(self._witness)

    hideEvent = leaveEvent


class _NumberPopup(QFrame):
    def __init__(self, parent: QWidget, question: str) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("look", "card")
        self.field, self.fault = QLineEdit(placeholderText="A number"), Label(look="error")
        self.field.setAccessibleName(question)
        layout = column(self, 6, (10, 10))
        for widget in (Label(question), self.field, self.fault):
            layout.addWidget(widget)
        self.fault.hide()

    def open_at(self, point: QPoint) -> None:
        self.setFixedWidth(220)
        self.move(min(point.x(), self.screen().availableGeometry().right() - 220), point.y())
        self.show()
        self.field.setFocus()
