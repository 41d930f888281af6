"""The card for joint and conditional tables, and for most probable configurations."""

from functools import partial

from dagscope.errors import DagscopeError
from dagscope.models.results import Configuration, Joint
from dagscope.models.sheets import joint_sheet
from dagscope.prose import as_typed
from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.model.grid import Grid
from dagscope_gui.panels.model.inference import Inference
from dagscope_gui.panels.model.work import Query
from dagscope_gui.widgets.blocks import Card, Fold
from dagscope_gui.widgets.layouts import Flow
from dagscope_gui.widgets.menus import below, pop_menu
from dagscope_gui.widgets.picker import NodePicker
from dagscope_gui.widgets.rows import Rows, noted
from dagscope_gui.widgets.text import DropChip, Label

_KINDS = {False: "Probabilities", True: "Most probable states"}
_IN_A_SENTENCE = 4  # More states than this are also listed.


class AskCard(Card):
    def __init__(self, editor: Editor, inference: Inference) -> None:
        super().__init__("Ask")
        self._editor, self._inference = editor, inference
        self.kind = DropChip("", self._open_kinds)
        self.targets, self.among = NodePicker("Ask about"), NodePicker("Among", "all")
        self.given, self._for_each = NodePicker("For each", "–"), Label("for each", wrap=False)
        self.targets.picked.connect(lambda names: self._ask(targets=names))
        self.among.picked.connect(lambda names: self._ask(targets=names))
        self.given.picked.connect(lambda names: self._ask(given=names))
        self.sentence, self._accuracy, self.grid = Label(), Label(look="muted"), Grid()
        self._all, self._states = Fold("All of them"), Rows()
        self._all.body.addWidget(self._states)
        self._all.button.toggled.connect(self._list_states)
        question = Flow(self.kind, "of", self.targets, self.among, self._for_each, self.given)
        for widget in (question, self.sentence, self.grid, self._accuracy, self._all):
            self.body.addWidget(widget)
        self.body.setSpacing(6)
        self._offered: object = None

    def refresh(self) -> None:
        query, reply = self._inference.query, self._inference.reply
        if self._offered != (offered := (query, self._editor.graph.nodes)):
            self._offered = offered
            self._offer(query)
        if reply is None and self._inference.reply_due:
            for stale in (self.sentence, self.grid, self._accuracy, self._all):
                stale.setEnabled(False)  # It stays, greyed, so that the page does not jump.
            return
        for widget in (self.sentence, self.grid, self._accuracy, self._all):
            widget.setEnabled(True)
        answer = None if isinstance(reply, DagscopeError) else reply
        exact = answer is None or answer.accuracy.exact
        self.sentence.say(str(reply or ""))
        self._accuracy.say("" if answer is None or exact else answer.accuracy.sentence)
        self.set_status(*(("", "") if exact else ("approximate", "warning")))
        self.grid.setVisible(isinstance(reply, Joint) and bool(reply.rows))
        if isinstance(reply, Joint) and reply.rows:
            self.grid.show_sheet(joint_sheet(reply))
        self._all.setVisible(
            isinstance(reply, Configuration) and len(reply.states) > _IN_A_SENTENCE
        )
        self._list_states()

    def _offer(self, query: Query) -> None:
        names = self._editor.graph.nodes
        self.kind.say(_KINDS[query.likeliest])
        for picker in (self.targets, self.among):
            picker.offer(names, query.targets)
            picker.setVisible((picker is self.among) == query.likeliest)
        self.given.offer([name for name in names if name not in query.targets], query.given)
        for widget in (self._for_each, self.given):
            widget.setVisible(bool(query.targets) and not query.likeliest)

    def _list_states(self) -> None:
        if (
            isinstance(reply := self._inference.reply, Configuration)
            and self._all.button.isChecked()
        ):
            lines = [(n, s if isinstance(s, str) else as_typed(s)) for n, s in reply.states.items()]
            self._states.set(lines, lambda line: noted(*line))

    def _open_kinds(self) -> None:
        entries = (
            (title, partial(self._ask, likeliest=likeliest, targets=(), given=()))
            for likeliest, title in _KINDS.items()
        )
        pop_menu(self, below(self.kind), entries)

    def _ask(self, **changes: object) -> None:
        self._inference.ask(self._inference.query._replace(**changes))  # type: ignore[arg-type]
        self.refresh()
