"""Lists of rows, and the lines that go in them."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtWidgets import QHBoxLayout, QWidget

from dagscope_gui.widgets.layouts import clear, column
from dagscope_gui.widgets.text import Label, Link

Item = TypeVar("Item")
_PAGE = 25
_SHORT = 20


class Rows(QWidget):
    """A list that builds its `first` rows, and the others a page at a time."""

    def __init__(self, first: int = _PAGE, spacing: int = 2) -> None:
        super().__init__()
        self._first, self._layout = first, column(self, spacing)
        self.hide()

    def set(self, items: Sequence[Item], row: Callable[[Item], QWidget]) -> None:
        def add(start: int, count: int) -> None:
            for item in items[start : start + count]:
                self._layout.addWidget(row(item))
            if (left := len(items) - start - count) > 0:
                among = f" of {left:,}" if left > _PAGE else ""
                more = Link(f"Show {min(left, _PAGE)} more{among}")
                more.clicked.connect(more.hide)
                more.clicked.connect(lambda: add(start + count, _PAGE))
                self._layout.addWidget(more)

        clear(self._layout)
        add(0, self._first)
        self.setVisible(bool(items))


class PageHead(QWidget):
    """The top of a page within a tab: the way back at the left, then the page's title."""

    def __init__(self, go_back: Callable[[], object], title: str = "") -> None:
        super().__init__()
        self.back, self.title = Link("‹ Back", go_back), Label(title, "title")
        self.back.setAccessibleName("Back")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(12)
        layout.addWidget(self.back)
        layout.addWidget(self.title, 1)


def spread(*widgets: QWidget) -> QWidget:
    """Return the widgets on one line, from edge to edge."""
    line = QWidget()
    layout = QHBoxLayout(line)
    layout.setContentsMargins(0, 0, 0, 0)
    for number, widget in enumerate(widgets):
        if number:
            layout.addStretch()
        layout.addWidget(widget)
    return line


def noted(text: str, note: str) -> QWidget:
    """Return `text`, which may wrap, with a quiet note at the right or, if it is long, below."""
    line = QWidget()
    layout = QHBoxLayout(line) if len(text) <= _SHORT or not note else column(line, 0)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(Label(text), 1)
    layout.addWidget(Label(note, "muted", wrap=False))
    return line
