"""Choosing variables from a list that can be searched."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from dagscope.prose import listed
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.menus import below
from dagscope_gui.widgets.text import DropChip, Label

_CHECKED = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class NamePopup(QFrame):
    """A name picks that variable alone. With `chosen`, its tick box adds it to the others."""

    picked = Signal(object)  # A tuple of names.

    def __init__(
        self, parent: QWidget, names: Sequence[str], chosen: Iterable[str] | None = None
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("look", "card")
        self.search = QLineEdit(placeholderText="Type to find a variable")
        self.search.setAccessibleName("Find a variable")
        self.list = QListWidget()
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setProperty("look", "choices")
        self.list.setUniformItemSizes(True)
        self.list.addItems(names)
        self._items = [self.list.item(row) for row in range(len(names))]
        self._ticking = False
        layout = column(self, 6, (8, 8))
        layout.addWidget(self.search)
        layout.addWidget(self.list)
        if chosen is not None:
            ticked = set(chosen)
            for item in self._items:
                item.setCheckState(_CHECKED[item.text() in ticked])
            layout.addWidget(Label("Click a name, or tick several.", "muted"))
        self.resize(260, min(84 + 22 * len(names), 360))
        self.search.textChanged.connect(self._filter)
        self.search.installEventFilter(self)
        self.list.itemChanged.connect(self._ticked)
        self.list.itemPressed.connect(lambda: setattr(self, "_ticking", False))
        self.list.itemClicked.connect(lambda item: None if self._ticking else self._pick(item))
        self._filter("")
        if first := next((i for i in self._items if i.checkState() == _CHECKED[True]), None):
            self.list.setCurrentItem(first)

    def open_at(self, point: QPoint) -> None:
        room = self.screen().availableGeometry()
        x = min(point.x(), room.right() - self.width())
        self.move(x, min(point.y(), room.bottom() - self.height()))
        self.show()
        self.search.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        arrows = (Qt.Key.Key_Up, Qt.Key.Key_Down)
        if isinstance(event, QKeyEvent) and event.key() in arrows:
            return QApplication.sendEvent(self.list, event)
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.list.currentItem()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and item and not item.isHidden():
            self._pick(item)
        else:
            super().keyPressEvent(event)

    def _filter(self, text: str) -> None:
        wanted = text.strip().casefold()
        for item in self._items:
            item.setHidden(wanted not in item.text().casefold())
        if shown := [item for item in self._items if not item.isHidden()]:
            exact = (item for item in shown if item.text().casefold() == wanted)
            self.list.setCurrentItem(next(exact, shown[0]))

    def _ticked(self) -> None:
        self._ticking = True
        self.picked.emit(tuple(i.text() for i in self._items if i.checkState() == _CHECKED[True]))

    def _pick(self, item: QListWidgetItem) -> None:
        self.close()
        self.picked.emit((item.text(),))


class NodePicker(DropChip):
    """A chip that names some variables, and opens the list from which to choose others."""

    picked = Signal(object)  # A tuple of names.

    def __init__(
        self, purpose: str, empty: str = "choose", tone: str = "", several: bool = True
    ) -> None:
        super().__init__(empty, self._open)
        self._purpose, self._empty, self._several = purpose, empty, several
        self.names: Sequence[str] = ()
        self.chosen: tuple[str, ...] = ()
        self.setProperty("tone", tone)

    def offer(self, names: Sequence[str], chosen: Iterable[str]) -> None:
        ticked = set(chosen)
        self.names, self.chosen = names, tuple(name for name in names if name in ticked)
        summary = listed(self.chosen, self._empty, most=3)
        self.say(f"\N{LEFT-TO-RIGHT MARK}{summary}")
        self.setAccessibleName(f"{self._purpose}: {summary}")

    def _open(self) -> None:
        popup = NamePopup(self.window(), self.names, self.chosen if self._several else None)
        popup.picked.connect(self.picked)
        popup.open_at(below(self))
