"""A report as a PDF, by Qt, with or without a screen. Its figures stay vector drawings."""

from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFontDatabase,
    QImage,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtSvg import QSvgRenderer

from dagscope.drawing.style import LIGHT
from dagscope.report import html
from dagscope.report.document import Banner, Block, Code, Figure, Formula, Paragraph, Report, Table
from dagscope_gui import rendering
from dagscope_gui.painting import font

_MARGIN = 68  # In pixels at 96 to the inch, as are all lengths here.
_PADDING = 3  # Above and below a row's text.
_FIGURE_SCALE = 0.85
_ROOM = "room-for-a-figure"
_STYLE = f"""
h1 {{ font-size: 24px }}
h2 {{ margin-top: 24px; margin-bottom: 4px }}
h3 {{ margin-top: 14px; margin-bottom: 2px }}
p, ul {{ margin-top: 6px; margin-bottom: 6px }}
p, li, td, pre {{ white-space: pre-wrap }}
.muted {{ color: {LIGHT["muted"]}; font-weight: normal }}
table {{ border-collapse: collapse; margin-top: 6px; margin-bottom: 6px }}
th {{ text-align: left }}
.ruled th, .ruled td {{ padding: {_PADDING}px 10px {_PADDING}px 0; font-size: 12px;
  border-bottom: 1px solid #d5dbe5 }}
"""


def to_pdf(report: Report) -> bytes:
    rendering.start_qt()
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("DAGscope")
    writer.setTitle(report.title)
    writer.setResolution(rendering.SCREEN_DPI)
    letter = QLocale().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada)
    writer.setPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF())
    pages = _Pages(report, writer)
    with QPainter(writer) as painter:
        painter.translate(_MARGIN, _MARGIN)
        for number in range(pages.count):
            if number:
                writer.newPage()
            pages.paint(painter, number)
    return bytes(buffer.data().data())


class _Cut(NamedTuple):
    """A height at which a page may start. Within a table, the page repeats its head."""

    y: float
    good: bool
    head_top: float = 0
    head_height: float = 0


class _Pages:
    """Qt's rich text takes no SVG, so it leaves room for each figure, which is painted there."""

    def __init__(self, report: Report, writer: QPdfWriter) -> None:
        self.size = QSizeF(writer.width() - 2 * _MARGIN, writer.height() - 2 * _MARGIN)
        self._figures: list[tuple[QSvgRenderer, QSizeF]] = []
        self.document = document = QTextDocument()
        document.documentLayout().setPaintDevice(writer)
        document.setUseDesignMetrics(True)
        document.setDocumentMargin(0)
        document.setIndentWidth(20)
        document.setDefaultFont(font(13))
        document.setDefaultStyleSheet(_STYLE)
        blank = QImage(1, 1, QImage.Format.Format_RGB32)
        blank.fill("white")
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(_ROOM), blank)
        document.setHtml(html.body(report, self._markup))
        document.setTextWidth(self.size.width())
        self.cuts = self._paginate()
        rooms = (block for block in self._blocks() if _is_room(block))
        self._tops = [self._top(block) for block in rooms]

    def _markup(self, block: Block) -> str:
        match block:
            case Figure(svg, caption):
                figure = rendering.load(svg)
                size = QSizeF(figure.defaultSize())
                fits = self.size.width() / size.width(), 0.8 * self.size.height() / size.height()
                size *= min(_FIGURE_SCALE, *fits)
                self._figures.append((figure, size))
                return (
                    f'<p><img src="{_ROOM}" width="1" height="{size.height():.0f}"></p>'
                    f'<p class="muted" align="center">{html.text(caption)}</p>'
                )
            case Banner(sentence, reason, tone):
                words = f"<b>{html.text(sentence)}</b>" + f"<br>{html.text(reason)}" * bool(reason)
                cell = f'<td bgcolor="{html.TONES[tone]}">{words}</td>'
                return f'<table width="100%" cellpadding="8"><tr>{cell}</tr></table>'
            case Formula(words):
                return html.markup(Paragraph(words))
            case Table():
                return html.markup(block).replace("<table>", '<table class="ruled" width="100%">')
            case Code(words):
                family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
                style = f"font-family: '{family}'; font-size: 11px"
                return f'<pre style="{style}">{html.text(words)}</pre>'
        return html.markup(block)

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document.findBlockByNumber, range(self.document.blockCount()))

    def _top(self, block: QTextBlock, line: int = 0) -> float:
        top = self.document.documentLayout().blockBoundingRect(block).top()
        return top + block.layout().lineAt(line).y()

    def _cuts(self) -> Iterator[_Cut]:
        """A good cut parts no row, no short text, and nothing from its heading or its figure."""
        for block in self._blocks():
            if not (lines := block.layout().lineCount()):
                continue
            before = block.previous()
            while before.isValid() and not before.text():
                before = before.previous()
            free = bool(block.text()) and not (
                before.blockFormat().headingLevel() or _is_room(before)
            )
            if table := QTextCursor(block).currentTable():
                yield from self._cuts_in(table, block, free)
                continue
            yield _Cut(self._top(block), free)
            for line in range(1, lines):
                yield _Cut(self._top(block, line), 2 <= line <= lines - 2)

    def _cuts_in(self, table: QTextTable, block: QTextBlock, free: bool) -> Iterator[_Cut]:
        cell = table.cellAt(block.position())
        top = self.document.documentLayout().frameBoundingRect(table).top()
        head = 0.0, 0.0
        if cell.row():
            second = self._top(table.cellAt(1, 0).firstCursorPosition().block()) - _PADDING
            head = top, second - top
        if cell.column() == 0 and cell.row() != 1:
            start = self._top(block) - _PADDING if cell.row() else top
            yield _Cut(start, free or cell.row() > 1, *head)
        for line in range(1, block.layout().lineCount()):
            yield _Cut(self._top(block, line), False, *head)

    def _paginate(self) -> list[_Cut]:
        """Qt's own pages would part the rows of tables, so one long page is cut into lengths."""
        cuts, starts = sorted(self._cuts()), [_Cut(0, True)]
        end = self.document.size().height()
        while (limit := starts[-1].y + self.size.height() - starts[-1].head_height) < end:
            first, last = (bisect(cuts, y, key=lambda cut: cut.y) for y in (starts[-1].y, limit))
            fitting = cuts[first:last] or [_Cut(limit, False)]
            starts.append(max(fitting, key=lambda cut: (cut.good, cut.y)))
        return [*starts, _Cut(end, True)]

    @property
    def count(self) -> int:
        return len(self.cuts) - 1

    def paint(self, painter: QPainter, number: int) -> None:
        start, end = self.cuts[number : number + 2]
        if start.head_height:
            self._paint_part(painter, start.head_top, start.head_height, 0)
        self._paint_part(painter, start.y, end.y - start.y, start.head_height)
        painter.setFont(font(11))
        painter.setPen(QColor(LIGHT["muted"]))
        foot = QRectF(0, self.size.height(), self.size.width(), _MARGIN)
        painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, f"{number + 1} of {self.count}")

    def _paint_part(self, painter: QPainter, top: float, height: float, at: float) -> None:
        area = QRectF(0, top, self.size.width(), height)
        context = QAbstractTextDocumentLayout.PaintContext()
        context.clip = area.adjusted(0, 2, 0, -2)  # Or lines that touch it come too, unseen.
        context.palette = QPalette()
        context.palette.setColor(QPalette.ColorRole.Text, QColor(LIGHT["ink"]))
        painter.save()
        painter.translate(0, at - top)
        painter.setClipRect(area)
        self.document.documentLayout().draw(painter, context)
        for y, (figure, size) in zip(self._tops, self._figures, strict=True):
            if top <= y < top + height:
                left = (area.width() - size.width()) / 2
                rendering.paint(figure, painter, QRectF(left, y, size.width(), size.height()))
        painter.restore()


def _is_room(block: QTextBlock) -> bool:
    return block.length() == 2 and block.begin().fragment().charFormat().isImageFormat()
