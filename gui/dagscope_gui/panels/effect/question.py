"""The head of the tab: which effect, of what, on what, and in which graph."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dagscope.graph.kinds import KINDS
from dagscope.prose import listed
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import FOUND
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.menus import below, passing_menu
from dagscope_gui.widgets.picker import NodePicker
from dagscope_gui.widgets.text import DropChip, Label, Link, tooltip

_EFFECTS = {
    False: ("Total effect", "Along every causal path."),
    True: ("Direct effect", "Along the arrow alone, with the mediators held fixed (controlled)."),
}
_ASKABLE = ("admg", "mag", "pag", "cpdag")


class QuestionBar(QWidget):
    view_changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._follows_view = editor, False
        self.kind = DropChip("", self._open_kinds)
        self.exposure = NodePicker("Exposure", "exposure", "exposure")
        self.outcome = NodePicker("Outcome", "outcome", "outcome")
        self.exposure.picked.connect(partial(self._choose, "exposure", "outcome"))
        self.outcome.picked.connect(partial(self._choose, "outcome", "exposure"))
        self._source, self._switch = Label(look="muted", wrap=False), Link("", self._switch_view)
        self._about = Flow(self._source, self._switch)
        layout = column(self, 6)
        layout.addWidget(Flow(self.kind, "of", self.exposure, "on", self.outcome, spacing=4))
        layout.addWidget(self._about)

    @property
    def view(self) -> str:
        """The derived view that the question is put to, or "" for the graph itself."""
        return self._other_view if self._follows_view else ""

    @property
    def _other_view(self) -> str:
        view = self._editor.stage.view
        return view if view in _ASKABLE and view != self._editor.graph.kind else ""

    def refresh(self) -> None:
        graph = self._editor.subject.graph
        unseen = (graph.latent | graph.selected) - graph.exposure - graph.outcome
        names = [name for name in graph.nodes if name not in unseen]
        self.kind.say(_EFFECTS[self._editor.project.effect.direct][0])
        self.exposure.offer(names, graph.exposure)
        self.outcome.offer(names, graph.outcome)
        other, found = self._other_view, self._editor.subject_view == FOUND
        self._follows_view &= bool(other)
        self._about.setVisible(bool(other or found))
        self._switch.setVisible(bool(other))
        if found:
            self._source.setText(f"In the {KINDS[graph.kind].title} found from data.")
        elif other:
            sources = ["your drawing", f"the {KINDS[other].title} alone"]
            current, instead = sources[::-1] if self._follows_view else sources
            self._source.setText(f"In {current}.")
            self._switch.say(f"Ask {instead}")

    def ask_for(self, direct: bool) -> None:
        options = self._editor.project.effect
        if direct != options.direct:
            label = f"Ask for the {_EFFECTS[direct][0].lower()}"
            self._editor.update(label, effect=replace(options, direct=direct))

    def _open_kinds(self) -> None:
        menu = passing_menu(self, tips=True)
        for direct, (title, meaning) in _EFFECTS.items():
            action = menu.addAction(title, partial(self.ask_for, direct))
            action.setToolTip(tooltip(meaning))
            action.setCheckable(True)
            action.setChecked(direct == self._editor.project.effect.direct)
        menu.popup(below(self.kind))

    def _choose(self, role: str, other: str, names: tuple[str, ...]) -> None:
        held = self._editor.subject.graph.roles
        roles = {role: frozenset(names)}
        if names and roles[role] == held[other]:  # Choosing the other end turns the question round.
            roles[other] = held[role]
        self._editor.set_roles(f"Make {listed(names, most=3)} the {role}", **roles)

    def _switch_view(self) -> None:
        self._follows_view = not self._follows_view
        self.view_changed.emit()
