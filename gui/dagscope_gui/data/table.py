"""A dataset's rows, under a header that sums up each column."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from dagscope.data.dataset import Dataset
from dagscope.data.summaries import ColumnSummary, shown, summarise_column
from dagscope_gui.data.errand import Errand
from dagscope_gui.painting import font
from dagscope_gui.theme import theme, theme_colour
from dagscope_gui.widgets.text import icon, tooltip

_Index = QModelIndex | QPersistentModelIndex
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
# As plain values: Qt asks for several roles of every cell in every frame.
_TEXT, _ALIGNMENT, _COLOUR, _TIP = map(
    int, (_Role.DisplayRole, _Role.TextAlignmentRole, _Role.ForegroundRole, _Role.ToolTipRole)
)
_LEFT, _RIGHT = _Align.AlignLeft | _Align.AlignVCenter, _Align.AlignRight | _Align.AlignVCenter
_ACROSS = Qt.Orientation.Horizontal
_WIDTH, _NARROWEST, _ROW_HEIGHT, _HEADER_HEIGHT = 112, 90, 22, 72
_MOST_FITTED = 200  # Columns. Measuring thousands of names would stall the window.
_TYPE_LINE = range(22, 37)  # In the header.
_STYLE = """
QHeaderView::section { padding: 0 6px; }
QTableCornerButton::section { background: palette(alternate-base); border: none; }
QTableView::corner { border: none; }
"""
_Glance = tuple[Dataset, pd.DataFrame, dict[str, ColumnSummary]]


class TableView(QTableView):
    """Only the cells and the summaries in sight are ever worked out."""

    chosen = Signal(str, bool)  # A column, and whether it joins or leaves those chosen before.
    all_chosen = Signal()
    menu_wanted = Signal(str, QPoint)

    def __init__(self) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Data table")
        self.cells = _Cells(self)
        self.header = _Header(self)
        self.setHorizontalHeader(self.header)
        self.setModel(self.cells)
        # Qt would visit every row of a selected column.
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalScrollBar().setSingleStep(20)
        rows = self.verticalHeader()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setSectionsClickable(False)
        rows.setHighlightSections(False)
        rows.setDefaultSectionSize(_ROW_HEIGHT)
        rows.setDefaultAlignment(_RIGHT)
        self.setStyleSheet(_STYLE)
        self._wanted: Dataset | None = None
        self._errand = Errand(self)
        self._errand.result.connect(self._show)
        self._errand.finished.connect(self.header.viewport().update)
        self.ask_soon = QTimer(self, singleShot=True, interval=0)
        self.ask_soon.timeout.connect(self._ask)

    def show_data(self, dataset: Dataset) -> None:
        self._wanted = dataset
        self._errand.cancel()
        self._ask()

    def mark(self, chosen: Sequence[str]) -> None:
        self.header.chosen = chosen
        self.header.viewport().update()

    def set_aside(self, reasons: Mapping[str, str]) -> None:
        self.cells.set_aside = reasons
        self.header.viewport().update()

    def reveal(self, name: str) -> None:
        if name in self.cells.names:
            row = max(0, self.rowAt(0))
            self.scrollTo(self.cells.index(row, self.cells.names.index(name)))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        self.open_menu(self.columnAt(event.x()) if by_mouse else self.currentIndex().column())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        column = self.currentIndex().column()
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self.all_chosen.emit()
        elif event.key() == Qt.Key.Key_Space and column >= 0:
            self.chosen.emit(self.cells.names[column], True)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and column >= 0:
            self.open_menu(column)
        else:
            super().keyPressEvent(event)

    def open_menu(self, column: int) -> None:
        if column >= 0:
            corner = QPoint(max(0, self.columnViewportPosition(column)), _TYPE_LINE.stop)
            self.menu_wanted.emit(self.cells.names[column], self.header.mapToGlobal(corner))

    def _ask(self) -> None:
        if self._wanted is not None and not self._errand.running:
            first = max(0, self.columnAt(0))
            names = self._wanted.columns[first : first + self.width() // _NARROWEST + 2]
            known = self.cells.summaries if self.cells.dataset is self._wanted else {}
            self._errand.start(_glance, self._wanted, [n for n in names if n not in known])

    def _show(self, glance: _Glance) -> None:
        dataset, frame, summaries = glance
        if dataset is not self.cells.dataset:
            renamed = dataset.columns != self.cells.names
            self.cells.replace(dataset, frame)
            if renamed:
                self.header.fit_names()
        self.cells.summaries |= summaries


def _glance(dataset: Dataset, names: list[str]) -> _Glance:
    frame = dataset.frame if dataset.covariance is None else dataset.covariance
    return dataset, frame, {name: summarise_column(dataset, name) for name in names}


class _Cells(QAbstractTableModel):
    def __init__(self, view: TableView) -> None:
        super().__init__(view)
        self.dataset: Dataset | None = None
        self.names: tuple[str, ...] = ()
        self.summaries: dict[str, ColumnSummary] = {}
        self.set_aside: Mapping[str, str] = {}
        self._frame, self._rows = pd.DataFrame(), 0
        self._columns: dict[int, tuple[Any, bool]] = {}
        self._last: tuple[int, int, Any] = (-1, -1, None)

    def replace(self, dataset: Dataset, frame: pd.DataFrame) -> None:
        """Keeps the current cell and the columns' widths, if the shape stays."""
        reshaped = (dataset.columns, len(frame)) != (self.names, self._rows)
        if reshaped:
            self.beginResetModel()
        self.dataset, self.names, self.summaries = dataset, dataset.columns, {}
        self._frame, self._rows, self._columns, self._last = frame, len(frame), {}, (-1, -1, None)
        if reshaped:
            self.endResetModel()
        else:
            self.layoutChanged.emit()

    def rowCount(self, parent: _Index | None = None) -> int:
        return self._rows

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.names)

    def data(self, index: _Index, role: int = _TEXT) -> Any:
        if role == _TEXT:
            return "missing" if (cell := self._cell(index)) is None else shown(cell)[:200]
        if role == _ALIGNMENT:
            return _RIGHT if self._column(index.column())[1] else _LEFT
        if role == _COLOUR and self._cell(index) is None:
            return theme_colour("disabled")
        if role == _TIP and (cell := self._cell(index)) is not None:
            return tooltip(shown(cell, 15)[:2000])
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if orientation is not _ACROSS:
            if role == _TEXT:
                matrix = self.dataset is not None and self.dataset.covariance is not None
                return self.names[section][:24] if matrix else f"{section + 1:,}"
            return theme_colour("muted") if role == _COLOUR else None
        if role == _TEXT:
            return self.names[section]
        if role in (_TIP, _Role.AccessibleDescriptionRole):
            summary = self.summaries.get(name := self.names[section])
            words = summary.description if summary else name
            words = f"{words}\n{self.set_aside.get(name, '')}".rstrip()
            return tooltip(words) if role == _TIP else words
        return None

    def _column(self, place: int) -> tuple[Any, bool]:
        if place not in self._columns:
            column = self._frame.iloc[:, place]
            self._columns[place] = column.array, column.dtype.kind in "iuf"
        return self._columns[place]

    def _cell(self, index: _Index) -> Any:
        row, place = index.row(), index.column()
        if self._last[:2] != (row, place):
            cell = self._column(place)[0][row]
            self._last = row, place, None if pd.isna(cell) else cell
        return self._last[2]


class _Header(QHeaderView):
    """Each column's name, type, histogram and missing count."""

    def __init__(self, view: TableView) -> None:
        super().__init__(_ACROSS, view)
        self._view, self._arrow = view, icon("down")
        self.chosen: Sequence[str] = ()
        self.setDefaultSectionSize(_WIDTH)
        self.setMinimumSectionSize(_NARROWEST)

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH, _HEADER_HEIGHT)

    def sectionSizeFromContents(self, section: int) -> QSize:
        name = self._view.cells.names[section]
        return QSize(round(self.fontMetrics().horizontalAdvance(name) * 1.08) + 18, _HEADER_HEIGHT)

    def fit_names(self) -> None:
        for section in range(min(self.count(), _MOST_FITTED)):
            wanted = self.sectionSizeFromContents(section).width()
            self.resizeSection(section, min(max(wanted, _WIDTH), 2 * _WIDTH))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        column = self.logicalIndexAt(at)
        on_grip = self.logicalIndexAt(at.x() - 5) != self.logicalIndexAt(at.x() + 5)
        if column < 0 or on_grip or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        elif at.y() in _TYPE_LINE and not event.modifiers():
            self._view.open_menu(column)
        else:
            self._view.chosen.emit(self._view.cells.names[column], bool(event.modifiers()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._view.open_menu(self.logicalIndexAt(event.pos()))

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        cells, colours = self._view.cells, theme().colours
        assert cells.dataset is not None
        name = cells.names[section]
        kind, inner = cells.dataset.types[name], rect.adjusted(7, 0, -7, 0)
        painter.fillRect(rect, QColor(colours["border"]))
        fill = "accent_fill" if name in self.chosen else "bar"
        painter.fillRect(rect.adjusted(0, 0, -1, -1), QColor(colours[fill]))

        def write(text: str, top: int, size: int, weight: int, colour: str) -> int:
            painter.setFont(font(size, weight))
            painter.setPen(QColor(colours[colour]))
            metrics = painter.fontMetrics()
            text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, inner.width())
            painter.drawText(QRect(inner.x(), top, inner.width(), size + 5), _LEFT, text)
            return inner.x() + metrics.horizontalAdvance(text)

        write(name, 4, 13, 600, "muted" if kind == "ignored" else "ink")
        end = write(kind, _TYPE_LINE.start - 1, 11, 500, "accent")
        self._arrow.paint(painter, QRect(end + 3, _TYPE_LINE.start + 2, 10, 10))
        if (summary := cells.summaries.get(name)) is None:
            self._view.ask_soon.start()
            return
        if name in cells.set_aside and kind != "ignored":
            write("! set aside", 38, 11, 600, "warning")
        elif summary.bars:
            colour = QColor(colours["disabled" if kind == "ignored" else "outcome"])
            _paint_bars(painter, QRectF(inner.x(), 38, inner.width(), 17), summary.bars, colour)
        if cells.dataset.covariance is None:
            words = f"{summary.missing:,} missing" if summary.missing else "none missing"
            write(words, 55, 11, 400, "warning" if summary.missing else "muted")


def _paint_bars(painter: QPainter, area: QRectF, bars: Sequence[int], colour: QColor) -> None:
    step, tallest = min(area.width() / len(bars), 22), max(bars)
    for place, count in enumerate(bars):
        height = max(1, area.height() * count / tallest) if count else 0
        left = area.x() + place * step
        painter.fillRect(QRectF(left, area.bottom() - height, max(1, step - 1), height), colour)
