"""A forest plot whose rows can be pointed at, clicked and read aloud."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from dagscope.plots.forest import INDENT, Estimate, Forest
from dagscope.plots.sheet import Sheet
from dagscope_gui.document.stage import Stage
from dagscope_gui.widgets.blocks import Row
from dagscope_gui.widgets.layouts import clear, column
from dagscope_gui.widgets.plot import paint_sheet
from dagscope_gui.widgets.text import Label, tooltip

_WIDTH = 124
_ROW_EDGE = 3  # A row's border and margin.


class ForestView(QWidget):
    """Rows light their witness on the canvas, like any other `Row`."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage, self._layout = stage, column(self, 0)
        self.estimates: tuple[Estimate, ...] = ()
        self.rows: list[Row] = []

    def plot(self, forest: Forest, act: Callable[[int], Callable[[], object] | None]) -> None:
        """`act` gives what a click on the row of that number does."""
        clear(self._layout)
        self.estimates = tuple(forest.estimates)
        self.rows = [self._row(forest, each, act(n)) for n, each in enumerate(self.estimates)]
        foot = QWidget()
        line = _beside(Label(forest.axis.title, "muted"), lambda width, _: forest.foot(width))
        column(foot, 0, (_ROW_EDGE, 0)).addLayout(line)
        for widget in (*self.rows, foot):
            self._layout.addWidget(widget)
        self.setVisible(bool(self.estimates))

    def _row(self, forest: Forest, estimate: Estimate, act: Callable[[], object] | None) -> Row:
        row = Row(self._stage, estimate.witness, *filter(None, [estimate.heading]), act=act)
        row.setAccessibleName(estimate.sentence or estimate.label)
        row.setToolTip(tooltip(estimate.sentence))
        row.body.setContentsMargins(2, 3 * bool(estimate.heading), 2, 0)
        row.body.setSpacing(0)
        label = Label(estimate.label, "muted" * estimate.indented)
        label.setIndent(INDENT * estimate.indented)
        line = _beside(label, partial(forest.strip, estimate))
        if estimate.figures:
            line.insertWidget(1, Label(estimate.figures, "title", wrap=False))
        row.body.addLayout(line)
        return row


def _beside(label: Label, lay_out: Callable[[int, int], Sheet]) -> QHBoxLayout:
    label.setMinimumWidth(20)
    line = QHBoxLayout()
    line.setSpacing(6)
    line.addWidget(label, 1)
    line.addWidget(_Strip(lay_out))
    return line


class _Strip(QWidget):
    def __init__(self, lay_out: Callable[[int, int], Sheet]) -> None:
        super().__init__()
        self._lay_out = lay_out
        self.setFixedWidth(_WIDTH)
        self.setMinimumHeight(22)

    def paintEvent(self, event: QEvent) -> None:
        paint_sheet(self, self._lay_out)
