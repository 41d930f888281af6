"""The page on which one variable's states and mechanism are edited, or one potential."""

import csv
from collections.abc import Callable
from functools import partial
from io import StringIO

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit

from dagscope.errors import DagscopeError, ParseError
from dagscope.models.editing import next_blank, with_mechanism, with_states
from dagscope.models.equations.grammar import FUNCTIONS, NOISES, spelled
from dagscope.models.mechanisms import TITLES, Equation, States
from dagscope.models.model import BayesianNetwork, MarkovField, Model
from dagscope.models.sheets import Cells, Sheet, sheet_of, with_cells
from dagscope.prose import listed
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import Selection
from dagscope_gui.panels.model import work
from dagscope_gui.panels.model.filling import Filling
from dagscope_gui.panels.model.grid import Grid, LargeSheet
from dagscope_gui.panels.model.parts import Part
from dagscope_gui.widgets.blocks import Fold
from dagscope_gui.widgets.layouts import Flow
from dagscope_gui.widgets.menus import below, pop_menu
from dagscope_gui.widgets.picker import NamePopup
from dagscope_gui.widgets.text import DropChip, Label, Link, tooltip
from dagscope_gui.window import window_of

_GRAMMAR = (
    "Operators: + − * / ^ mod, < <= == != >= >, and, or, not. True counts as 1.\n"
    f"Noise: {', '.join(NOISES)}.\nFunctions: {', '.join(FUNCTIONS)}.\n"
    "Put a name with spaces in quotes."
)


class NumbersPage(Part):
    def __init__(self, editor: Editor, filling: Filling) -> None:
        super().__init__(editor, 8)
        self._filling = filling
        self._shown: Model | None = None
        self.scope: tuple[str, ...] = ()  # A variable, or the variables of a potential.
        self.variable, self.kind = DropChip("", self._pick), QComboBox()
        self._others = Link("Its other potentials", self._pick_potential)
        self.states = QLineEdit(placeholderText="continuous; or type: low, high")
        self.states.setToolTip(tooltip("With commas between them. None makes it continuous."))
        self.equation = QLineEdit(placeholderText="2 * X + normal(0, 1)")
        self.grid, self._legend = Grid(self._enter), Label(look="muted")
        self.remark, self._grammar = Label(look="error"), Fold("What an equation may hold")
        self._grammar.body.addWidget(Label(_GRAMMAR, "muted"))
        self._enlarge, self.large = Link("Larger…", self._open_large), LargeSheet(self, self._enter)
        self.grid.cramped.connect(self._enlarge.setVisible)
        self._arrange()
        self.kind.addItems(list(TITLES.values()))
        self.kind.activated.connect(self._convert)
        self.states.editingFinished.connect(self._take_states)
        self.equation.editingFinished.connect(self._take_equation)
        self.grid.refused.connect(self._complain)
        self.grid.ended.connect(self._type_on)
        self.stage.selection_changed.connect(self._follow_selection)

    def _arrange(self) -> None:
        self._form = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
        for title, field in (
            ("States", self.states),
            ("Mechanism", self.kind),
            ("Equation", self.equation),
        ):
            field.setAccessibleName(title)
            self._form.addRow(title, field)
        shuffle = Link("Random numbers for this one", lambda: self._filling.at_random(self.scope))
        dice = Flow(shuffle, self._enlarge, spacing=14)
        self.body.addWidget(Flow(self.variable, self._others, spacing=12))
        self.body.addLayout(self._form)
        for widget in (self._legend, self.grid, self.remark, self._grammar, dice):
            self.body.addWidget(widget)
        self._dice = dice
        self.body.addSpacing(8)
        self.body.addWidget(Label("All variables", "title"))
        ways = (
            Link("Fill at random", self._filling.at_random),
            Link("Fit to data", self._filling.fit),
        )
        self.body.addWidget(Flow(*ways, spacing=14))

    @property
    def _model(self) -> Model:
        model = self.editor.project.model
        assert model
        return model

    @property
    def _current(self) -> bool:
        """A field may end its typing because an undo has just taken away what it was about."""
        return self._shown is not None and self._shown is self.editor.project.model

    def showEvent(self, event: object) -> None:
        self._take_selection()
        super().showEvent(event)  # type: ignore[arg-type]

    def refresh(self) -> None:
        if (model := self.editor.project.model) is None or not model.graph.nodes:
            return
        if not self._exists(model):
            self.scope = (next((n for n in self.scope if n in model.states), model.graph.nodes[0]),)
        name, alone = self.scope[0], len(self.scope) == 1
        mechanism = model.mechanisms[name] if isinstance(model, BayesianNetwork) else None
        written = isinstance(mechanism, Equation)
        self.variable.say("\N{LEFT-TO-RIGHT MARK}" + " — ".join(self.scope))
        self.variable.setAccessibleName(f"Variable: {listed(self.scope)}")
        self._others.setVisible(mechanism is None)
        self.states.setText(_written(model.states[name]))
        self.states.setCursorPosition(0)
        self._form.setRowVisible(self.states, alone)
        self._form.setRowVisible(self.kind, mechanism is not None)
        self._form.setRowVisible(self.equation, written)
        self._grammar.setVisible(written)
        self._dice.setVisible(not written)
        self.grid.setVisible(not written)
        self.remark.say("")
        if mechanism is not None:
            self.kind.setCurrentText(TITLES[type(mechanism)])
        if isinstance(mechanism, Equation) and isinstance(model, BayesianNetwork):
            self.equation.setText(mechanism.text)
            parents = listed(map(spelled, model.parents[name]), "no other variable")
            self._legend.say(f"It may use {parents}. Press Enter to apply it.")
        else:
            self.grid.show_sheet(sheet := sheet_of(model, self.scope))
            self._legend.say(sheet.legend)
        if written:
            self.large.hide()
        elif self.large.isVisible():
            self.large.show_sheet(self.grid.sheet)
        self._shown = model

    def leave(self) -> None:
        self.large.hide()

    def type_next(self, after: str | None) -> None:
        """Go on to the next variable with blank numbers, so that a model is typed in one go."""
        model = self.editor.project.model
        if isinstance(model, BayesianNetwork) and (name := next_blank(model, after)):
            self._open((name,))
        elif after is not None:
            return
        self.grid.go_to(0, self.grid.sheet.first_column)
        self.grid.setFocus()

    def start_typing(self, text: str) -> None:
        """A number that is typed after a click on a variable is meant for its table."""
        if self.grid.isVisible():
            self.grid.go_to(0, self.grid.sheet.first_column)
            self.grid.setFocus()
            plain = Qt.KeyboardModifier.NoModifier
            self.grid.keyPressEvent(QKeyEvent(QKeyEvent.Type.KeyPress, ord(text), plain, text))

    def _type_on(self) -> None:
        self.type_next(self.scope[0])

    def _open_large(self) -> None:
        self.large.addActions([window_of(self).action[id] for id in ("undo", "redo")])
        self.large.show()
        self.large.show_sheet(self.grid.sheet)
        self.large.grid.setFocus()

    def _exists(self, model: Model) -> bool:
        if len(self.scope) == 1:
            return self.scope[0] in model.states
        potentials = model.potentials if isinstance(model, MarkovField) else ()
        return any(set(each.variables) == set(self.scope) for each in potentials)

    def _take_selection(self) -> str | None:
        """An arrow stands for the variable that it points to. Returns where it comes from."""
        selection, graph = self.stage.selection, self.editor.graph
        if selection.nodes and selection.nodes[-1] in graph.index:
            self.scope = selection.nodes[-1:]
        elif len(selection.edges) == 1 and (edge := min(selection.edges)) in graph.edges:
            self.scope = (edge.b,) if graph.kind == "dag" else (edge.a, edge.b)
            return edge.a
        return None

    def _follow_selection(self) -> None:
        if self.isVisible():
            before, parent = self.scope, self._take_selection()
            if self.scope != before:
                self.refresh()
            if self.grid.sheet.keys == ("",) and (parent,) in self.grid.sheet.labels:
                self.grid.go_to(self.grid.sheet.labels.index((parent,)))

    def _pick(self) -> None:
        popup = NamePopup(self.window(), self.editor.graph.nodes)
        popup.picked.connect(self._open)
        popup.open_at(below(self.variable))

    def _pick_potential(self) -> None:
        model = self._model
        assert isinstance(model, MarkovField)
        near: list[tuple[str, ...]] = [(name,) for name in self.scope]
        near += [each.variables for each in model.potentials if set(self.scope) & {*each.variables}]
        entries = {" — ".join(scope): partial(self._open, scope) for scope in near}
        pop_menu(self, below(self._others), entries.items())

    def _open(self, scope: tuple[str, ...]) -> None:
        pair = self.editor.graph.edges_between(*scope) if len(scope) == 2 else ()
        edges = frozenset(edge.canonical() for edge in pair)
        self.stage.select(Selection(edges=edges) if edges else Selection(scope))
        self.scope = scope
        self.refresh()

    def _enter(self, sheet: Sheet, cells: Cells) -> None:
        if not self._current:
            return
        self._keep(
            f"Change the numbers of {listed(sheet.scope)}", with_cells(self._model, sheet, cells)
        )

    def _take_states(self) -> None:
        if self.states.isModified() and self._current:
            self.states.setModified(False)
            name, states = self.scope[0], _read_states(self.states.text())
            if states != self._model.states[name]:
                label = f"Change the states of {name}"
                self._attempt(label, lambda: with_states(self._model, name, states))

    def _take_equation(self) -> None:
        model, name = self.editor.project.model, self.scope[0]
        if self.equation.isModified() and self._current and isinstance(model, BayesianNetwork):
            self.equation.setModified(False)
            edit = partial(with_mechanism, model, name, Equation(self.equation.text().strip()))
            self._attempt(f"Change the equation of {name}", edit)

    def _convert(self, number: int) -> None:
        model, name, kind = self._model, self.scope[0], list(TITLES)[number]
        assert isinstance(model, BayesianNetwork)
        if not isinstance(model.mechanisms[name], kind):
            label = f"Give {name} another mechanism"
            self._filling.change(label, work.converted, model, name, kind, failed=self._refuse_kind)

    def _refuse_kind(self, reason: str) -> None:
        self.refresh()
        self._complain(reason)

    def _attempt(self, label: str, edit: Callable[[], Model]) -> None:
        try:
            self._keep(label, edit())
        except ParseError as error:
            self.equation.setCursorPosition(error.column - 1)
            self._complain(f"At character {error.column}: {error.reason}")
        except DagscopeError as error:
            self._complain(str(error))

    def _keep(self, label: str, model: Model) -> None:
        self.editor.update(label, numbers=model)
        self._say(" ".join(model.notes), "muted")

    def _complain(self, reason: str) -> None:
        self._say(f"{reason} Nothing was changed.", "error")

    def _say(self, text: str, look: str) -> None:
        self.remark.setProperty("look", look)
        self.remark.style().polish(self.remark)
        self.remark.say(text)
        self.large.remark.say(text)


def _written(states: States) -> str:
    if not any(mark in state for state in states for mark in ',"'):
        return ", ".join(states)
    csv.writer(line := StringIO(), lineterminator="").writerow(states)
    return line.getvalue()


def _read_states(text: str) -> States:
    separator = ";" if ";" in text and "," not in text else ","
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return tuple(cell.strip() for cell in cells if cell.strip())
