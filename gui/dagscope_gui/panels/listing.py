"""A list of answers that may be very long."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from dagscope.errors import DagscopeError
from dagscope.queries.pages import Page
from dagscope_gui.jobs.task import Task
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Label, Link

PATIENCE_MS = 120  # An old answer may stay for this long, which spares a flicker.
MOST_ROWS = 400
_MOST_AT_ONCE = 24  # Rows that can be built without a stall.


class Listing(QWidget):
    """Rows appear as a worker finds their items, `step` at first and more on demand."""

    ended = Signal(object)  # The Page of the items shown.
    delayed = Signal()  # The search is taking a while.

    def __init__(self, make_row: Callable[[Any], QWidget], step: int, beyond: str) -> None:
        """`beyond` tells how to get the items past `MOST_ROWS`."""
        super().__init__()
        self._make_row, self._step, self._beyond = make_row, step, beyond
        self._rows: list[tuple[object, QWidget]] = []
        self._call: tuple[Any, ...] = ()
        self._items: list[object] = []
        self._limit, self._current = step, 0  # So many rows are known not to be out of date.
        self._note, self._more = Label(look="muted"), Link("Show more", self._extend)
        self._layout = column(self, 2)
        self._layout.addWidget(self._note)
        self._layout.addWidget(self._more)
        self._task = Task(self)
        self._task.result.connect(self._take)
        self._task.failed.connect(self._fail)
        self._patience = QTimer(self, interval=PATIENCE_MS)
        self._patience.timeout.connect(lambda: self._show("Searching…"))
        self._patience.timeout.connect(self.delayed)
        self.clear()

    @property
    def rows(self) -> list[QWidget]:
        return [row for _, row in self._rows]

    def start(self, stream: Callable[..., Iterator[object]], *args: object) -> None:
        """List `stream(*args, limit)`, which yields as `pages.streamed` does.

        A list that was opened far folds back.
        """
        self._call, self._limit = (stream, *args), min(self._limit, _MOST_AT_ONCE)
        self._ask(0)

    def clear(self) -> None:
        self._task.cancel()
        self._items, self._current = [], 0
        self._close()

    def _extend(self) -> None:
        self._limit = min(self._limit + _MOST_AT_ONCE, MOST_ROWS)
        self._ask(len(self._items))

    def _ask(self, current: int) -> None:
        self._items, self._current = [], current
        self._task.start(*self._call, self._limit)
        self._patience.start()

    def _take(self, item: object) -> None:
        if not isinstance(item, Page):
            self._items.append(item)
            return
        full = item.more and self._limit == MOST_ROWS
        note = f"These are the first {MOST_ROWS}. {self._beyond}" if full else item.stopped
        self._close(note, more=item.more and not full)
        self.ended.emit(item)

    def _fail(self, error: DagscopeError) -> None:
        self._close(str(error))

    def _close(self, note: str = "", more: bool = False) -> None:
        self._patience.stop()
        self._show(note, more)

    def _show(self, note: str, more: bool = False) -> None:
        """Make the rows those of the items that have arrived, keeping the ones that stay."""
        focused = next((n for n, row in enumerate(self.rows) if row.hasFocus()), None)
        if focused is not None:
            self.setFocus()  # Else a row that goes would pass the focus on, and scroll there.
        self._layout.setEnabled(False)  # Else each new row lays out all the others.
        for place, item in enumerate(self._items):
            if place == len(self._rows) or self._rows[place][0] != item:
                self._drop(slice(place, place + 1))
                self._rows.insert(place, (item, row := self._make_row(item)))
                self._layout.insertWidget(place, row)
                row.show()
        self._drop(slice(max(len(self._items), self._current), None))
        self._note.say(note)
        self._more.setVisible(more)
        self._layout.setEnabled(True)
        self._layout.update()
        for before, after in pairwise((self._more, *self.rows, self._more)):
            self.setTabOrder(before, after)
        if focused is not None and focused < len(self._rows):
            self.rows[focused].setFocus()

    def _drop(self, places: slice) -> None:
        for _, row in self._rows[places]:
            self._layout.removeWidget(row)
            row.hide()
            row.deleteLater()
        del self._rows[places]
