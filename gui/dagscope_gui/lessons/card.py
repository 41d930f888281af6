"""What a step says and asks, in two columns that take the height they need."""

import re
from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from dagscope.lessons.evaluation import Span, Text, plain
from dagscope_gui.lessons.attempt import Attempt
from dagscope_gui.theme import theme
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.layouts import Flow
from dagscope_gui.widgets.text import Label, breakable

USUAL_TYPE = 14
_LEAST_LINES, _MOST_SHARE = 8, 0.46  # The share is of the window's height.


class Prose(Label):
    """Text in which live values stand out. All of it is escaped."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self._spans: Text = ()
        theme().changed.connect(self._write)

    def tell(self, spans: Text) -> None:
        self._spans = spans
        self._write()
        self.setVisible(bool(spans))

    def text(self) -> str:
        return plain(self._spans)

    def _write(self) -> None:
        bold = "font-weight:600"
        styles = {"": "", "bold": bold, "value": f"{bold}; color:{theme().colours['accent']}"}
        parts = []
        for text, look in self._spans:
            start = f"<span style='{styles[look]}'>"
            gap = f"</span></p><p style='margin:6px 0 0'>{start}"
            markup = escape(breakable(text)).replace("\n", gap)
            if look == "value":  # Limits go below the line, and an edge stays on one.
                markup = re.sub(r" (o?[→←↔–]o?) ", r"&nbsp;\1&nbsp;", markup)
                markup = re.sub(r"(Σ|∫|max)_\{(.+?)\}", r"\1<sub>\2</sub>", markup)
            parts.append(f"{start}{markup}</span>")
        self.setText(f"<p style='margin:0'>{''.join(parts)}</p>")


class StepCard(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.text, self.watch, self.ask, self.answer = Prose(), Prose(), Prose(), Prose()
        self.buttons, self.exercise = Flow(spacing=8), Banner()
        self.exercise.body.insertWidget(0, self.ask)
        self.exercise.body.insertWidget(1, self.buttons)
        self.exercise.body.addWidget(self.answer)
        self.exercise.body.addStretch()
        self.exercise.body.setSpacing(5)
        self._page, left = QWidget(), QVBoxLayout()
        self._page.setObjectName("page")
        left.addWidget(self.text)
        left.addWidget(self.watch)
        left.addStretch()
        self._columns = QHBoxLayout(self._page)
        self._columns.setContentsMargins(18, 12, 18, 10)
        self._columns.setSpacing(22)
        self._columns.addLayout(left, 1)
        self._columns.addWidget(self.exercise, 1)
        self.setWidget(self._page)
        self.largest = self.type_size = USUAL_TYPE
        self._sparing = False  # A drawer needs the room that would keep the graph from jumping.

    def say_only(self, sentence: str) -> None:
        self.text.tell((Span(sentence),))
        self.watch.hide()
        self.exercise.hide()

    def show_attempt(self, attempt: Attempt, buttons: Sequence[QWidget], brief: bool) -> None:
        """If it must be `brief`, the verdict on a try takes the place of the question."""
        ready, title = attempt.ready, attempt.ready.step.title
        self._sparing = attempt.shown.drawer != "none"
        self.text.tell((Span(f"{title}\n", "bold"),) * bool(title) + ready.first.text)
        self.watch.setVisible(bool(ready.step.watch))
        ask = tuple(span._replace(look=span.look or "bold") for span in ready.ask)
        self.ask.tell(() if brief and attempt.revealed and attempt.tone else ask)
        had_focus = self.buttons.isAncestorOf(self.window().focusWidget() or self)
        self.buttons.set(*buttons)
        self.buttons.setVisible(bool(buttons))
        for button in buttons:
            button.show()
        if had_focus and buttons:
            buttons[0].setFocus()
        self.exercise.say("", "", attempt.tone)
        self.answer.tell(attempt.verdict)
        self.exercise.setVisible(bool(ask or buttons or plain(attempt.verdict)))
        self.fit()

    def show_watched(self, text: Text) -> None:
        self.watch.tell(text)
        self.fit()

    def fit(self) -> None:
        """Take the height that the words need. Large type gives way a little before it scrolls."""
        most = round(self.window().height() * _MOST_SHARE) - 2 * self.largest
        for size in range(self.largest, max(round(0.8 * self.largest), USUAL_TYPE) - 1, -1):
            if size != self.type_size or not self._page.styleSheet():
                self.type_size = size
                self._page.setStyleSheet(f"* {{ font-size: {size}px; }}")
            self._columns.invalidate()
            if (needed := self._columns.totalHeightForWidth(self.window().width())) <= most:
                break
        least = 0 if self._sparing else round(_LEAST_LINES * USUAL_TYPE * 1.25)
        self.setFixedHeight(min(max(needed, least), most))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit()
