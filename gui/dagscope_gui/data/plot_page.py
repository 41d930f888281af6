"""The plot of the two columns chosen, split by the third."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from dagscope.data.dataset import Dataset
from dagscope.data.plots import Plot, pair_plot
from dagscope_gui.data.errand import Errand
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.menus import below
from dagscope_gui.widgets.picker import NamePopup
from dagscope_gui.widgets.plot import PairPlot
from dagscope_gui.widgets.text import DropChip, Label

_PURPOSES = ("First column", "Second column", "Split by")
_NOTHING = "(nothing)"
_HINT = "Select two variables in the graph, or Ctrl-click two columns. A third splits the plot."


class PlotPage(QWidget):
    chosen = Signal(object)  # A tuple of columns.

    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self._chosen: Sequence[str] = ()
        self.chips = [DropChip("", partial(self._choose, place)) for place in range(3)]
        self.plot, self.message = PairPlot(), Label(look="muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(self, 4, (10, 6))
        layout.addWidget(Flow(self.chips[0], "and", self.chips[1], "split by", self.chips[2]))
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.message, 1)
        self._errand = Errand(self)
        self._errand.result.connect(self._show)
        self._errand.failed.connect(lambda error: self._show(None, str(error)))

    def refresh(self, dataset: Dataset, chosen: Sequence[str]) -> None:
        self._names, self._chosen = dataset.columns, chosen[:3] if len(chosen) <= 3 else ()
        for place, (chip, purpose) in enumerate(zip(self.chips, _PURPOSES, strict=True)):
            unset = "nothing" if place == 2 else "choose"
            name = self._chosen[place] if place < len(self._chosen) else unset
            chip.say(name if len(name) < 22 else f"{name[:20]}…")
            chip.setAccessibleName(f"{purpose}: {name}")
            chip.setEnabled(place <= len(self._chosen))
        if len(self._chosen) < 2:
            self._errand.cancel()
            self._show(None, _HINT)
        else:
            self._errand.start(pair_plot, dataset, *self._chosen)

    def _show(self, plot: Plot | None, message: str = "") -> None:
        self.plot.show_plot(plot)
        self.plot.setVisible(plot is not None)
        self.message.say(message)

    def _choose(self, place: int) -> None:
        chosen, chip = list(self._chosen), self.chips[place]

        def take(picked: tuple[str]) -> None:
            if picked[0] in chosen and place < len(chosen):  # The two change places.
                chosen[chosen.index(picked[0])] = chosen[place]
            chosen[place : place + 1] = picked if picked[0] in self._names else ()
            self.chosen.emit(tuple(dict.fromkeys(chosen)))

        popup = NamePopup(self.window(), [_NOTHING] * (place == 2) + list(self._names))
        popup.picked.connect(take)
        popup.open_at(below(chip))
