"""The three places of a question, and the picking of variables for them."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from dagscope.errors import DagscopeError
from dagscope.queries.separation_question import Question, candidates, usual_question
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN
from dagscope_gui.panels.separation import asking
from dagscope_gui.widgets.layouts import Flow
from dagscope_gui.widgets.menus import below
from dagscope_gui.widgets.picker import NamePopup
from dagscope_gui.widgets.text import Button, DropChip, Label, Link, icon, tooltip

TITLES = {"x": "From", "y": "To", "given": "Given"}
_MOST_CHIPS = 12


class Places(QWidget):
    """Shows the project's question, which is that of the roles until the user picks another.

    A pick that the graph lacks is left out but kept, so it is back when its variable is.
    """

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._stage = editor, editor.stage
        self._wanted: str | None = "given"  # Where clicks go, unless a side is empty.
        self._insisted = False  # The user chose that place, so they go there even then.
        self._places = {place: _Place(title) for place, title in TITLES.items()}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        grid.setSpacing(6)
        for row, (place, widgets) in enumerate(self._places.items()):
            grid.addWidget(widgets.switch, row, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(widgets, row, 1)
            widgets.switch.clicked.connect(partial(self._switch, place))
            widgets.adding.connect(partial(self._offer, place))
            widgets.removed.connect(self._remove)
        self._swap = Link("Swap sides", self._swap_sides)
        self._clear = Link("Clear", lambda: self._start(Question()))
        self._usual = Link("Use exposure and outcome", lambda: self._start(None))
        grid.addWidget(Flow(self._swap, self._clear, self._usual, spacing=14), 3, 0, 1, 2)

    @property
    def question(self) -> Question:
        graph, picked = self._editor.subject.graph, self._editor.project.separation
        return usual_question(graph) if picked is None else picked.within(graph)

    @property
    def target(self) -> str | None:
        """The place to which a click on the canvas adds."""
        x, y, _ = self.question
        if self._insisted or (x and y):
            return self._wanted
        return "y" if x else "x"

    def _start(self, question: Question | None) -> None:
        """Put a whole new question; None is that of the roles."""
        self._wanted, self._insisted = "given", False
        self._set(question)
        self.refresh()

    def give(self, names: tuple[str, ...]) -> None:
        x, y, _ = self.question
        self._set(Question(x, y, tuple(name for name in names if name not in x + y)))

    def refresh(self) -> None:
        question, target = self.question, self.target
        for place, widgets in self._places.items():
            widgets.show_names(getattr(question, place), place == target)
        usual = usual_question(self._editor.subject.graph)
        self._swap.setVisible(question.complete)
        self._clear.setVisible(any(question))
        self._usual.setVisible(usual.complete and usual != question)
        if target:
            hint = f"Click a variable to add it to {TITLES[target]}, and again to take it out"
            self._stage.pick(self._click, hint + " · F2 renames" * (self._stage.view == DRAWN))
        else:
            self._stage.unpick(self._click)

    def leave(self) -> None:
        self._wanted, self._insisted = "given", False
        self._stage.unpick(self._click)

    def _set(self, question: Question | None) -> None:
        asking.ask(self._editor, question)

    def _switch(self, place: str) -> None:
        self._wanted, self._insisted = None if place == self.target else place, True
        self.refresh()

    def _swap_sides(self) -> None:
        x, y, given = self.question
        self._set(Question(y, x, given))

    def _click(self, name: str) -> None:
        if name in self.question.places:
            self._remove(name)
        elif self.target:
            self._put(self.target, name)

    def _remove(self, name: str) -> None:
        self._set(self.question.without(name))

    def _put(self, place: str, name: str) -> None:
        try:
            self._set(self.question.putting(self._editor.subject.graph, name, place))
        except DagscopeError as error:
            self._editor.refuse(error)

    def _offer(self, place: str) -> None:
        held, plus = getattr(self.question, place), self._places[place].plus
        names = getattr(candidates(self._editor.subject.graph), place)
        popup = NamePopup(self.window(), [name for name in names if name not in held])
        popup.picked.connect(lambda chosen: self._put(place, chosen[0]))
        popup.open_at(below(plus))


class _Place(Flow):
    """Chips, which a click removes. The `switch` sends the canvas's clicks here."""

    adding = Signal()
    removed = Signal(str)

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self._shown: tuple[tuple[str, ...], bool] | None = None
        self.switch, self.plus = QToolButton(), self._plus()
        self.switch.setText(title)
        self.switch.setCheckable(True)
        self.switch.setAccessibleName(f"Pick for {title}")
        self.switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.switch.setStyleSheet("QToolButton { padding: 1px 4px; min-width: 42px; }")
        self.switch.setToolTip(tooltip(f"While this is on, a click on the graph adds to {title}."))

    def show_names(self, names: tuple[str, ...], is_target: bool) -> None:
        self.switch.setChecked(is_target)
        if (names, is_target) == self._shown:
            return
        self._shown, had_focus = (names, is_target), self.isAncestorOf(self.window().focusWidget())
        self.plus = self._plus()
        note = "click the graph" if is_target else "" if names else "nothing"
        shown = len(names) if len(names) <= _MOST_CHIPS else _MOST_CHIPS - 2
        parts = [*map(self._chip, names[:shown]), *self._rest(names[shown:]), self.plus]
        self.set(*parts, *[Label(note, "muted", wrap=False)] * bool(note))
        for before, after in zip((self.switch, *parts), parts, strict=False):
            self.setTabOrder(before, after)
            after.show()
        if had_focus:
            self.plus.setFocus()

    def _plus(self) -> Button:
        plus = Button("", self.adding.emit, "chip")
        plus.setIcon(icon("add"))
        plus.setAccessibleName(f"Add to {self._title}")
        plus.setToolTip(tooltip("Choose from a list"))
        return plus

    def _rest(self, names: tuple[str, ...]) -> list[Button]:
        """Return one chip for all of `names`, if there are any. It lists them, to remove one."""

        def offer() -> None:
            popup = NamePopup(self.window(), names)
            popup.picked.connect(lambda chosen: self.removed.emit(chosen[0]))
            popup.open_at(below(self))

        if not names:
            return []
        chip = DropChip(f"{len(names):,} more", offer)
        chip.setToolTip(tooltip("Choose one to take it out"))
        return [chip]

    def _chip(self, name: str) -> Button:
        chip = Button(f"{name} ×", partial(self.removed.emit, name), "chip")
        chip.setAccessibleName(f"Remove {name} from {self._title}")
        return chip
