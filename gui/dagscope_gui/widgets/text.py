"""Labels, links and chips."""

import re
from collections.abc import Callable
from functools import cache
from html import escape
from itertools import product

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from dagscope.drawing.geometry import wrapped
from dagscope_resources import resource

_WIDEST = 230  # A longer name wraps, so that no chip or link widens its panel.
_MAY_BREAK = "\N{ZERO WIDTH SPACE}"
_OPACITIES = {QIcon.Mode.Normal: 1.0, QIcon.Mode.Disabled: 0.35}
_LONG_RUN = re.compile(r"\S{28,}")


def icon(name: str) -> QIcon:
    return QIcon(str(resource(f"icons/{name}.svg")))


@cache
def fading_icon(name: str) -> QIcon:
    """It is faint while disabled. Qt's own disabled look is the brighter one on a dark ground."""
    result = QIcon()
    for size, (mode, opacity) in product((16, 32, 48), _OPACITIES.items()):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setOpacity(opacity)
            icon(name).paint(painter, pixmap.rect())
        result.addPixmap(pixmap, mode)
    return result


def tooltip(text: str) -> str:
    """Return `text` so that a tooltip wraps it and never takes it for markup."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def caption(text: str) -> str:
    """Return `text` so that a button or a menu does not take its & for a shortcut."""
    return text.replace("&", "&&")


def breakable(text: str) -> str:
    """Qt wraps only between words, so give a long name without spaces some places to break."""
    return _LONG_RUN.sub(lambda run: _MAY_BREAK.join(wrapped(run[0], 120, 13)), text)


def set_tone(widget: QWidget, tone: str) -> None:
    """Tones: "good", "warning", "bad", "exposure", "outcome", or "" for none."""
    if (widget.property("tone") or "") != tone:
        widget.setProperty("tone", tone)
        widget.style().polish(widget)


class Label(QLabel):
    """Wrapped plain text. Looks: "", "title", "muted", "error", "status"."""

    def __init__(self, text: str = "", look: str = "", wrap: bool = True) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setProperty("look", look)
        self.setText(text)

    def setText(self, text: str) -> None:
        if self.wordWrap() and self.textFormat() == Qt.TextFormat.PlainText:
            text = breakable(text)
        super().setText(text)

    def text(self) -> str:
        return super().text().replace(_MAY_BREAK, "")

    def minimumSizeHint(self) -> QSize:
        hint = super().minimumSizeHint()
        return QSize(min(hint.width(), _WIDEST), hint.height())

    def say(self, text: str) -> None:
        """Show `text`, or take no room if there is none."""
        self.setText(text)
        if self.parentWidget() or not text:
            self.setVisible(bool(text))


class Chip(QLabel):
    """A variable's name on a pill."""

    def __init__(self, name: str, tone: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", "chip")
        self.setProperty("tone", tone)
        self.setText("\n".join(wrapped(name, _WIDEST, 13)))


class Button(QPushButton):
    """Looks: "", "primary", "link", "chip"."""

    def __init__(self, text: str, act: Callable[[], object] | None = None, look: str = "") -> None:
        super().__init__(autoDefault=False)
        self.setProperty("look", look)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.say(text)
        if act:
            self.clicked.connect(lambda: act())

    def say(self, text: str) -> None:
        self.setText(caption("\n".join(wrapped(text, _WIDEST + 50, 13))))
        self.setAccessibleName(text)


class Link(Button):
    def __init__(self, text: str, act: Callable[[], object] | None = None) -> None:
        super().__init__(text, act, "link")


class DropChip(Button):
    """A chip with an arrow, which says that it drops down a list."""

    def __init__(self, text: str, act: Callable[[], object] | None = None) -> None:
        super().__init__(text, act, "chip")
        self.setIcon(icon("down"))
        self.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # The arrow after the text.
