"""A typeset formula that wraps to its width. It reads the MathML that the engine writes."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from PySide6.QtCore import QLineF, QPointF, QSize
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from dagscope.drawing.geometry import wrapped
from dagscope_gui.painting import font, type_scale

_SIZE, _LIMIT_SIZE, _SUM_SIZE = 13, 10, 21
_INDENT, _LEADING = 12, 3
_WIDTH_STEP = 16
_INDEPENDENT = "⫫"  # Few fonts have it, so it is drawn.
_OPENERS, _CLOSERS = ("(", "["), (")", "]", ",", "|", "=")


class FormulaView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._mathml = "<math/>"
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set(self, mathml: str, spoken: str) -> None:
        if mathml != self._mathml:
            self._mathml = mathml
            self.setAccessibleName(spoken)
            self.updateGeometry()
            self.update()

    def heightForWidth(self, width: int) -> int:
        box = self._typeset(width)
        return round((box.above + box.below + 8) * type_scale(self))

    def _typeset(self, width: int) -> "Box":
        """Layouts try dozens of widths that are nearly the same, so those share one setting."""
        return typeset(self._mathml, int(width / type_scale(self)) // _WIDTH_STEP * _WIDTH_STEP)

    def sizeHint(self) -> QSize:
        return QSize(60, 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self._typeset(self.width())
        with QPainter(self) as painter:
            painter.scale(type_scale(self), type_scale(self))
            painter.translate(0, round(box.above) + 4)
            for x, y, text, size, rule in box.marks:
                if rule:
                    painter.drawLine(QLineF(x, y, x + rule, y))
                elif text == _INDEPENDENT:
                    base = round(y + 0.36 * size) - 1
                    painter.drawLine(QLineF(x, base, x + 9, base))
                    painter.drawLines([QLineF(x + n, base - 9, x + n, base) for n in (3, 6)])
                else:
                    painter.setFont(_font(size, text))
                    painter.drawText(QPointF(x, round(y + 0.36 * size)), text)


class Mark(NamedTuple):
    """Text, or a fraction's bar of length `rule`, with the middle of its left edge at x, y."""

    x: float
    y: float
    text: str = ""
    size: int = 0
    rule: float = 0


class Box(NamedTuple):
    """It reaches `above` and `below` the axis on which fraction bars lie."""

    width: float
    above: float = 0
    below: float = 0
    marks: tuple[Mark, ...] = ()
    clings_left: bool = False
    clings_right: bool = False

    def marks_at(self, x: float, y: float) -> Iterator[Mark]:
        return (Mark(mark.x + x, mark.y + y, *mark[2:]) for mark in self.marks)


@lru_cache(maxsize=1024)
def typeset(mathml: str, width: int) -> Box:
    room = max(width, 100) - _INDENT
    boxes = _boxes(fromstring(mathml), room, _SIZE)
    equals = (n for n, box in enumerate(boxes, 1) if box.marks and box.marks[0].text == " = ")
    cut = next(equals, 0)  # An equation too long for one line breaks there first.
    lines = _lines(boxes[:cut], room) + _lines(boxes[cut:], room)
    return _stacked(lines, (_INDENT * bool(number) for number in range(len(lines))))


def _boxes(element: Element, room: float, size: int) -> list[Box]:
    """Return the element as one box if it fits in `room`, else as parts that may be split."""
    tag, text = element.tag.rpartition("}")[2], element.text or ""
    if tag == "mspace":
        return [Box(size / 4, clings_left=True)]
    if tag == "mfrac":
        return [_fraction(*(_block(side, room - 16, size) for side in element))]
    if tag == "munder":
        base = element[0].text or ""
        sign = _glyphs(base, size if base.isalpha() else _SUM_SIZE)
        return [_centred([sign, _block(element[1], room / 2, _LIMIT_SIZE)], leading=-2)]
    if tag == "mo":
        spaced = {",": ", ", "=": " = "}.get(text, text)
        return [_glyphs(spaced, size, text in _CLOSERS, text in _OPENERS)]
    if text:
        lines = wrapped(text, room - 3 * size, size)
        return [_glyphs(line, size, text in _CLOSERS, text in ("P", "do")) for line in lines]
    parts = [box for child in element for box in _boxes(child, room, size)]
    return [_joined(parts)] if parts and sum(part.width for part in parts) <= room else parts


def _block(element: Element, room: float, size: int) -> Box:
    return _centred(_lines(_boxes(element, room, size), room))


def _lines(boxes: list[Box], room: float) -> list[Box]:
    words: list[list[Box]] = []
    for box in boxes:
        if not words or not (box.clings_left or words[-1][-1].clings_right):
            words.append([])
        words[-1].append(box)
    lines: list[list[Box]] = []
    used = 0.0
    for word in words:
        width = sum(box.width for box in word)
        if not lines or used + width > room:
            lines.append([])
            used = 0
        lines[-1] += word
        used += width
    return [_joined(line) for line in lines]


def _joined(boxes: list[Box]) -> Box:
    marks: list[Mark] = []
    x = 0.0
    for box in boxes:
        marks += box.marks_at(x, 0)
        x += box.width
    above, below = max(box.above for box in boxes), max(box.below for box in boxes)
    return Box(x, above, below, tuple(marks), boxes[0].clings_left, boxes[-1].clings_right)


def _stacked(lines: list[Box], lefts: Iterable[float], leading: float = _LEADING) -> Box:
    """Set lines one below the other, keeping the axis of the first."""
    if not lines:
        return Box(0)
    marks: list[Mark] = []
    width, y = 0.0, -lines[0].above
    for line, left in zip(lines, lefts, strict=True):
        marks += line.marks_at(left, y + line.above)
        width, y = max(width, left + line.width), y + line.above + line.below + leading
    return Box(width, lines[0].above, y - leading, tuple(marks))


def _centred(lines: list[Box], leading: float = _LEADING) -> Box:
    width = max(line.width for line in lines)
    return _stacked(lines, ((width - line.width) / 2 for line in lines), leading)


def _fraction(top: Box, bottom: Box) -> Box:
    width = max(top.width, bottom.width) + 6
    whole = _centred([top, Box(width, marks=(Mark(0, 0, rule=width),)), bottom])
    bar = top.below + _LEADING
    return Box(width, whole.above + bar, whole.below - bar, tuple(whole.marks_at(0, -bar)))


@lru_cache(maxsize=4096)
def _glyphs(text: str, size: int, clings_left: bool = False, clings_right: bool = False) -> Box:
    width = QFontMetricsF(_font(size, text)).horizontalAdvance(text) + (text == "P")
    width = 10 if text == _INDEPENDENT else width
    half = 0.6 * size
    return Box(width, half, half, (Mark(0, 0, text, size),), clings_left, clings_right)


def _font(size: int, text: str) -> QFont:
    return _slanted(size) if text == "P" else font(size)


@cache
def _slanted(size: int) -> QFont:
    slanted = QFont(font(size))
    slanted.setItalic(True)
    return slanted
