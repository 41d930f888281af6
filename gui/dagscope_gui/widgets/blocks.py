"""Banners, cards, folds, and rows that light the canvas."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from dagscope.graph.edge import Witness
from dagscope_gui.document.stage import Stage
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Label, Link, icon, set_tone

_SIGNS = {"good": "✓ ", "bad": "✗ ", "warning": "! ", "": ""}


class Banner(QFrame):
    """A verdict: one bold sentence, and its reason. More widgets can go in `body`."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "banner")
        self.headline, self.detail = Label(look="title"), Label()
        self.body = column(self, 3, (12, 10))
        self.body.addWidget(self.headline)
        self.body.addWidget(self.detail)

    def say(self, headline: str, detail: str = "", tone: str = "") -> None:
        self.headline.say(headline)
        self.detail.say(detail)
        set_tone(self, tone)


class Card(QFrame):
    """A title with a status beside it, above whatever is put in `body`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setAccessibleName(title)
        self.title, self.status = Label(title, "title"), Label(look="status", wrap=False)
        self.head, self.content = QHBoxLayout(), QWidget()
        self.head.addWidget(self.title, 1)
        self.head.addWidget(self.status)
        layout = column(self, 4, (12, 9))
        layout.addLayout(self.head)
        layout.addWidget(self.content)
        self.body = column(self.content, 4)

    def set_status(self, text: str, tone: str = "") -> None:
        self.status.setText(_SIGNS[tone] + text)
        set_tone(self.status, tone)


class Fold(QWidget):
    """Expert options, out of sight until their title is clicked. They go in `body`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.button, self._content = Link(title), QWidget()
        self.button.setCheckable(True)
        self.button.toggled.connect(self._show)
        layout = column(self)
        layout.addWidget(self.button)
        layout.addWidget(self._content)
        self.body = column(self._content)
        self._show(False)

    def _show(self, unfolded: bool) -> None:
        self.button.setIcon(icon("down" if unfolded else "right"))
        self._content.setVisible(unfolded)


class Row(QFrame):
    """Lights its `witness` under the pointer or the keyboard's focus. Clicking calls `act`."""

    def __init__(
        self,
        stage: Stage,
        witness: Witness,
        *parts: QWidget | str,
        act: Callable[[], object] | None = None,
    ) -> None:
        super().__init__()
        self._stage, self.witness, self.act = stage, witness, act
        self.setProperty("look", "row")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(" ".join(part for part in parts if isinstance(part, str)))
        if act:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.body = column(self, 2, (2, 2))
        for part in parts:
            self.body.addWidget(Label(part) if isinstance(part, str) else part)

    def point_to(self, witness: Witness, act: Callable[[], object] | None = None) -> None:
        """Give the row another meaning, for a list that keeps its widgets."""
        self._stage.unhover(self.witness)
        self.witness, self.act = witness, act
        self.setCursor(Qt.CursorShape.PointingHandCursor if act else Qt.CursorShape.ArrowCursor)
        if self.underMouse() or self.hasFocus():
            self._stage.hover(witness)

    def rule(self, ruled: bool) -> None:
        """A line above the row tells it from the one before, when both may wrap."""
        if bool(self.property("ruled")) != ruled:
            self.setProperty("ruled", ruled)
            self.style().polish(self)

    def enterEvent(self, event: QEvent) -> None:
        self._stage.hover(self.witness)

    def leaveEvent(self, event: QEvent) -> None:
        self._stage.unhover(self.witness)

    focusInEvent = enterEvent
    focusOutEvent = hideEvent = leaveEvent

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.setAccepted(self.act is not None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.act and self.rect().contains(event.position().toPoint()):
            self.act()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.act and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.act()
        else:
            super().keyPressEvent(event)
