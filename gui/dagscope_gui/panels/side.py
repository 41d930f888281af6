"""The right-hand side of the window: the tabs, and any reason to doubt what they say."""

from PySide6.QtWidgets import QWidget

from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph
from dagscope.graph.kinds import KINDS
from dagscope.graph.legality import faults
from dagscope_gui.document.editor import Editor
from dagscope_gui.document.stage import DRAWN, Remark
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.tabs import SIDE, Tabs
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Link


class Side(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._stage = editor, editor.stage
        self.tabs, self.caution, self._foot = Tabs(editor, SIDE), Banner(), QWidget()
        self._why = Link("Show why", self._show_faults)
        self.caution.body.addWidget(self._why)
        column(self._foot, margins=(14, 10)).addWidget(self.caution)
        layout = column(self, 0)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self._foot)
        layout.addStretch()
        self.setMinimumWidth(376)
        self._checked: Graph | None = None
        self._faults: tuple[Statement, ...] = ()
        self._checking = Task(self)
        self._checking.result.connect(self._take_faults)
        editor.changed.connect(self._check)
        self._stage.view_changed.connect(self._check)
        self._stage.block_changed.connect(self._show_caution)
        self.tabs.currentChanged.connect(self._show_caution)
        self.tabs.currentChanged.connect(self._free_the_light)
        self._check()

    def _free_the_light(self) -> None:
        """What a card lights would pass for the reason of the new tab's answer."""
        remark = self._stage.remark
        if remark and remark.statement.witness and self.tabs.title != "Discover":
            self._stage.say(None)  # Discover stays, since it lists the evidence for a card.

    def _check(self) -> None:
        graph = self._editor.subject.graph
        if graph is not self._checked:
            self._checked = graph
            self._checking.cancel()
            self._take_faults(())
            if graph.kind in ("mag", "pag", "cpdag"):
                self._checking.start(faults, graph)

    def _take_faults(self, found: tuple[Statement, ...]) -> None:
        self._faults = found
        self._show_caution()
        if found and self._editor.subject_view == DRAWN and not self._stage.remark:
            self._show_faults()

    def _show_caution(self) -> None:
        blocked = self._stage.blocked
        # The Discover tab has its own caveats about what it found.
        told = self.tabs.title == "Discover" and self._editor.subject_view != DRAWN
        if blocked:
            self.caution.say("No answers until the text is mended.", blocked, "bad")
        elif self._faults:
            title = KINDS[self._editor.subject.graph.kind].title
            self.caution.say(f"This is not a legal {title}.", "Answers may mislead.", "warning")
        self.tabs.setVisible(not blocked)
        self._why.setVisible(not blocked)
        self._foot.setVisible(bool(blocked or (self._faults and not told)))

    def _show_faults(self) -> None:
        first, view = self._faults[:3], self._editor.subject_view
        witness = Witness()
        for fault in first:
            witness |= fault.witness
        sentences = [fault.sentence for fault in first] + ["There are more."] * (
            len(self._faults) > 3
        )
        self._stage.say(Remark(view, Statement("\n".join(sentences), witness), "warning"))
