"""A spreadsheet of numbers: type over a cell, or copy and paste blocks of them."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QDialog,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from dagscope.errors import DagscopeError
from dagscope.models.sheets import Cells, Sheet, pasted_cells, read_number
from dagscope.prose import as_typed, listed
from dagscope_gui.theme import theme_colour
from dagscope_gui.widgets.layouts import column as stacked
from dagscope_gui.widgets.text import Label, tooltip

_Index = QModelIndex | QPersistentModelIndex
_Role, _Align, _Flag = Qt.ItemDataRole, Qt.AlignmentFlag, Qt.ItemFlag
_ROW, _WIDEST_LABEL = 25, 190
_TOP = QModelIndex()


class _Table(QAbstractTableModel):
    """The labels come first, as columns that cannot be entered."""

    typed = Signal(int, int, str)
    longest: int  # Digits.

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sheet = Sheet((), (), (), (), (), "")

    def rowCount(self, parent: _Index = _TOP) -> int:
        return len(self.sheet.values)

    def columnCount(self, parent: _Index = _TOP) -> int:
        return len(self.sheet.keys) + len(self.sheet.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        titles = (*self.sheet.keys, *self.sheet.columns)
        if orientation != Qt.Orientation.Horizontal or section >= len(titles):
            return None
        label = section < len(self.sheet.keys)
        if role == _Role.TextAlignmentRole:
            return _Align.AlignVCenter | (_Align.AlignLeft if label else _Align.AlignRight)
        if role == _Role.ToolTipRole:
            return tooltip(titles[section])
        return titles[section] if role == _Role.DisplayRole else None

    def flags(self, index: _Index) -> Qt.ItemFlag:
        if index.column() < len(self.sheet.keys):
            return _Flag.NoItemFlags
        return _Flag.ItemIsEnabled | _Flag.ItemIsSelectable | _Flag.ItemIsEditable

    def data(self, index: _Index, role: int = 0) -> Any:
        row, column = index.row(), index.column() - len(self.sheet.keys)
        if column < 0:
            if role in (_Role.ForegroundRole, _Role.BackgroundRole):
                return theme_colour("muted" if role == _Role.ForegroundRole else "bar")
            return self.sheet.labels[row][column] if role == _Role.DisplayRole else None
        if role == _Role.TextAlignmentRole:
            return _Align.AlignVCenter | _Align.AlignRight
        if role == _Role.DisplayRole:
            return as_typed(self.sheet.values[row][column], 4, self.longest)
        return f"{self.sheet.values[row][column]:.12g}" if role == _Role.EditRole else None

    def setData(self, index: _Index, value: Any, role: int = 0) -> bool:
        if value.strip() and value != self.data(index, _Role.EditRole):
            self.typed.emit(index.row(), index.column() - len(self.sheet.keys), value)
        return True


class _Typing(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: _Index) -> QWidget:
        field = QLineEdit(parent, alignment=_Align.AlignRight)
        field.setStyleSheet("border-radius: 0; padding: 0 2px")
        return field


class Grid(QTableView):
    """It changes nothing itself: `enter` gets the new cells, and may raise to refuse them.

    Without `enter` it can only be read and copied.
    """

    refused = Signal(str)
    cramped = Signal(bool)  # Whether it has to scroll.
    ended = Signal()  # The last number that a table needs was entered.
    most_rows = 10

    def __init__(self, enter: Callable[[Sheet, Cells], object] | None = None) -> None:
        super().__init__()
        self._enter, self._table = enter, _Table(self)
        self._was_refused = False
        self._table.longest = 8 if enter else 4  # What was typed reads as it was typed.
        self.setModel(self._table)
        self.setItemDelegate(_Typing(self))
        if enter is None:
            self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(self.SelectionMode.ContiguousSelection)
        self.setProperty("look", "sheet")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(40)
        header.setMinimumSectionSize(30)
        header.setMaximumSectionSize(_WIDEST_LABEL)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._table.typed.connect(self._take_typed)

    @property
    def sheet(self) -> Sheet:
        return self._table.sheet

    def show_sheet(self, sheet: Sheet) -> None:
        old, table = self.sheet, self._table
        self.setAccessibleName(sheet.legend)
        if (old.scope, old.labels, old.columns) == (sheet.scope, sheet.labels, sheet.columns):
            table.sheet = sheet
            self.viewport().update()
            return
        table.beginResetModel()
        table.sheet = sheet
        table.endResetModel()
        self.go_to(0)
        self.clearSelection()
        self._arrange()
        self.horizontalScrollBar().setValue(0)

    def go_to(self, row: int, column: int = 0) -> None:
        self.setCurrentIndex(self._table.index(row, len(self.sheet.keys) + column))

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._arrange()

    def _arrange(self) -> None:
        """The numbers share what room the labels leave, and the grid is as tall as its rows."""
        header, keys, rows = self.horizontalHeader(), len(self.sheet.keys), len(self.sheet.values)
        count = self._table.columnCount()
        widths = [
            min(self._needs(column), max(90, self.width() // 5) if keys > 1 else 999)
            for column in range(keys)
        ]
        widths += [max(self._needs(column), 50) for column in range(keys, count)]
        room = self.width() - 2 - 10 * (rows > self.most_rows)
        if (spare := room - sum(widths)) < 0 and keys and -spare <= sum(widths[:keys]) - 50 * keys:
            shrink = 1 + spare / sum(widths[:keys])
            widths[:keys] = [int(width * shrink) for width in widths[:keys]]
        extra = max(room - sum(widths), 0) // max(count - keys, 1)
        header.setMaximumSectionSize(max(room, _WIDEST_LABEL))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + extra * (column >= keys))
        scrolls = 10 * (sum(widths) > room)
        shown = min(rows, self.most_rows)
        self.setFixedHeight(header.sizeHint().height() + _ROW * shown + 2 + scrolls)
        self.cramped.emit(bool(scrolls or shown < rows))

    def _needs(self, column: int) -> int:
        wanted = max(
            self.sizeHintForColumn(column) + 6, self.horizontalHeader().sectionSizeHint(column)
        )
        return min(wanted, _WIDEST_LABEL)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab goes from cell to cell, and out of the grid at either end."""
        at, sheet = self.currentIndex(), self.sheet
        last = len(sheet.values) - 1, self._table.columnCount() - 1
        if (at.row(), at.column()) == (last if forward else (0, len(sheet.keys))):
            return QWidget.focusNextPrevChild(self, forward)
        return super().focusNextPrevChild(forward)

    def commitData(self, editor: QWidget) -> None:
        self._was_refused = False
        super().commitData(editor)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:  # Enter goes on.
            at = self.currentIndex()
            if self._was_refused:
                return
            if at.row() + 1 < len(self.sheet.values):
                self.setCurrentIndex(at.siblingAtRow(at.row() + 1))
            elif self._table.columnCount() - at.column() <= 1 + self.sheet.shares:
                self.ended.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.matches(QKeySequence.StandardKey.Paste):
            text = QApplication.clipboard().text()
            self._attempt(lambda: pasted_cells(self.sheet, text, self._chosen()))
        else:
            super().keyPressEvent(event)

    def _chosen(self) -> list[tuple[int, int]]:
        indexes = self.selectedIndexes() or [self.currentIndex()]
        return sorted((at.row(), at.column() - len(self.sheet.keys)) for at in indexes)

    def _copy(self) -> None:
        lines: dict[int, list[str]] = {}
        for row, column in self._chosen():
            lines.setdefault(row, []).append(f"{self.sheet.values[row][column]:.15g}")
        QApplication.clipboard().setText("\n".join(map("\t".join, lines.values())))

    def _take_typed(self, row: int, column: int, text: str) -> None:
        self._attempt(lambda: {(row, column): read_number(text)})

    def _attempt(self, cells: Callable[[], Cells]) -> None:
        try:
            if self._enter:
                self._enter(self.sheet, cells())
        except DagscopeError as error:
            self._was_refused = True
            self.refused.emit(str(error))


class LargeSheet(QDialog):
    """The same grid in a window of its own, for a table that the tab is too small for."""

    def __init__(self, parent: QWidget, enter: Callable[[Sheet, Cells], object]) -> None:
        super().__init__(parent)
        self.grid, self.remark, self._legend = Grid(enter), Label(), Label(look="muted")
        self.grid.most_rows = 18
        self.grid.refused.connect(self.remark.say)
        layout = stacked(self, 8, (14, 14))
        for widget in (self._legend, self.grid, self.remark):
            layout.addWidget(widget)
        layout.addStretch(1)
        self.resize(760, 200)

    def show_sheet(self, sheet: Sheet) -> None:
        self.setWindowTitle(listed(sheet.scope))
        self._legend.say(sheet.legend)
        self.remark.say("")
        self.grid.show_sheet(sheet)
