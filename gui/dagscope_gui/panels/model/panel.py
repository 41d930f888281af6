"""The Model tab: an invitation until the graph has numbers, and then three pages."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TypeVar

from PySide6.QtCore import QEvent

from dagscope.models.scenario import Scenario
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN
from dagscope_gui.panels.model.beliefs import BeliefsPage
from dagscope_gui.panels.model.filling import Filling
from dagscope_gui.panels.model.inference import Inference
from dagscope_gui.panels.model.invitation import Invitation
from dagscope_gui.panels.model.numbers import NumbersPage
from dagscope_gui.panels.model.parts import Part, Switch, segmenting_title
from dagscope_gui.panels.model.structure import IdleArrows, StructurePage
from dagscope_gui.panels.panel import Panel
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.menus import below, pop_menu
from dagscope_gui.widgets.rows import spread
from dagscope_gui.widgets.text import Link
from dagscope_gui.window import run_command

BELIEFS, NUMBERS, STRUCTURE = "Beliefs", "Numbers", "Structure"
_TIPS = {
    BELIEFS: "Observe, intervene, ask and simulate",
    NUMBERS: "Edit a variable's states and its mechanism",
    STRUCTURE: "The factorization, and what the hidden variables cost",
}
_OBSERVING = "Click a state to observe it, and again to let go"
_FORCING = "Click a state to set it by force, and again to let go · Shift+click observes"
_HINTS = {"dag": f"{_OBSERVING} · Shift+click intervenes", "undirected": _OBSERVING}
Page = TypeVar("Page", bound=Part)


class ModelPanel(Panel):
    """Each page is built when it is first needed, since all at once would hold the window up."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.inference, self.filling = Inference(editor, self), Filling(editor, self)
        self.switch, self._more = Switch(_TIPS), Link("More", self._open_more)
        self._head, self._caveat = spread(self.switch, self._more), Banner()
        self._pages: list[Part] = []
        self._column = column(self, 10, (14, 12))
        for widget in (*self.filling.progress.values(), self._head, self._caveat):
            self._column.addWidget(widget)
            widget.hide()
        self._column.addWidget(IdleArrows(editor))
        self._column.addStretch(1)
        self.switch.changed.connect(self._show_page)
        self.inference.changed.connect(self._show_caveat)
        self.filling.typing_wanted.connect(self._begin_typing)
        self.stage.poked.connect(self._poke)
        self.stage.typed.connect(self._take_key)

    @cached_property
    def invitation(self) -> Invitation:
        return self._added(Invitation(self.editor, self.filling))

    @cached_property
    def beliefs(self) -> BeliefsPage:
        page = BeliefsPage(self.editor, self.inference, self.filling)
        page.holding.act.changed.connect(self._hint)
        return self._added(page)

    @cached_property
    def numbers(self) -> NumbersPage:
        return self._added(NumbersPage(self.editor, self.filling))

    @cached_property
    def structure(self) -> StructurePage:
        return self._added(StructurePage(self.editor))

    def _added(self, page: Page) -> Page:
        page.hide()
        self._pages.append(page)
        self._column.insertWidget(self._column.indexOf(self._caveat), page)
        return page

    def inputs(self) -> tuple[object, ...]:
        project = self.editor.project
        return project.drawing, project.model, project.scenario

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        if self.inference.model and not event.spontaneous():
            self.stage.view_wanted.emit(DRAWN)  # The bars are there.

    def refresh(self) -> None:
        self.inference.follow()
        self._show_page()
        self._hint()

    def leave(self) -> None:
        self.inference.stop()
        if self.stage.picker is None:
            self.stage.pick(None)

    def _show_page(self) -> None:
        numbered = self.inference.model is not None
        wanted = getattr(self, self.switch.chosen.lower()) if numbered else self.invitation
        for page in self._pages:
            if page is not wanted:
                page.hide()
        wanted.show()
        self._head.setVisible(numbered)
        if not numbered or self.switch.chosen == BELIEFS:
            self._caveat.hide()
        elif self.inference.beliefs or self.inference.problem:
            self._show_caveat()

    def _show_caveat(self) -> None:
        """On the other pages too, empty or approximate bars are said to be so."""
        beliefs, said = self.inference.beliefs, self.inference.problem
        rough = beliefs is not None and beliefs.possible and not beliefs.accuracy.exact
        if beliefs and (rough or not beliefs.possible):
            said = beliefs.accuracy.sentence if rough else beliefs.sentence
        self._caveat.say("", said, "warning" if rough else "bad")
        self._caveat.setVisible(bool(said) and self.switch.chosen != BELIEFS)

    def _hint(self) -> None:
        hint = _HINTS[self.editor.graph.kind] if self.inference.model else ""
        if hint and self.beliefs.holding.forcing:
            hint = _FORCING
        if hint != self.stage.hint:
            self.stage.pick(None, hint)

    def _poke(self, name: str, row: int, other_act: bool) -> None:
        self.beliefs.holding.poke(name, row, other_act)

    def _take_key(self, text: str) -> None:
        if not self.inference.model:
            return
        if self.switch.chosen == NUMBERS and text and text in "0123456789.-":
            self.numbers.start_typing(text)
        else:
            self.beliefs.holding.take_key(text)

    def _begin_typing(self) -> None:
        self.switch.choose(NUMBERS)
        self.numbers.type_next(None)

    def _open_more(self) -> None:
        entries: dict[str, Callable[[], object]] = {
            "Fill at random": self.filling.at_random,
            "Fit to data": self.filling.fit,
            "Export the network…": partial(run_command, self, "export_network"),
            "Open a network file…": partial(run_command, self, "open"),
            segmenting_title(self.editor): partial(run_command, self, "segment"),
            "Remove the numbers": self._remove,
        }
        pop_menu(self, below(self._more), entries.items())

    def _remove(self) -> None:
        self.editor.update("Remove the numbers", numbers=None, scenario=Scenario())
