"""Every lesson, with a thumbnail of its graph."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QPushButton, QScrollArea, QWidget

from dagscope.drawing.picture import Picture, picture
from dagscope.lessons.covers import Cover, covers
from dagscope_gui.commands.learn import LESSONS, PRACTICE, bundled
from dagscope_gui.jobs.task import Task
from dagscope_gui.painting import paint
from dagscope_gui.theme import theme
from dagscope_gui.widgets.blocks import Card
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.text import Button, Label

if TYPE_CHECKING:
    from dagscope_gui.window import Window

_TILE_WIDTH, _TILE_HEIGHT, _THUMBNAIL_HEIGHT = 232, 212, 104


def show_gallery(window: "Window") -> None:
    gallery = window.findChild(Gallery) or Gallery(window)
    gallery.show()
    gallery.raise_()


class Gallery(QDialog):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self.setWindowTitle("Lessons")
        self.tiles: dict[str, Tile] = {}
        page, area = QWidget(), QScrollArea(widgetResizable=True)
        layout = column(page, 10, (20, 16))
        for topic, lessons in LESSONS.items():
            tiles = {name: Tile(title) for name, title in lessons.items()}
            for name, tile in tiles.items():
                tile.clicked.connect(partial(self._choose, f"lesson:{name}"))
            self.tiles |= tiles
            layout.addWidget(Label(topic, "title"))
            layout.addWidget(Flow(*tiles.values(), spacing=10))
        layout.addWidget(Label("Practice without end", "title"))
        layout.addWidget(Flow(*map(self._practice, PRACTICE), spacing=10))
        layout.addStretch()
        area.setWidget(page)
        column(self).addWidget(area)
        self.resize(4 * (_TILE_WIDTH + 10) + 46, min(window.height() - 40, 760))
        next(iter(self.tiles.values())).setFocus()
        self._task = Task(self)
        self._task.result.connect(lambda cover: self.tiles[cover.name].show_cover(cover))
        self._task.start(covers, [bundled(name) for name in self.tiles])

    def _practice(self, subject: str) -> Card:
        card, buttons = Card(subject.title()), []
        for level in (1, 2, 3):
            choose = partial(self._choose, f"practice:{subject}:{level}")
            buttons.append(Button(f"Level {level}", choose))
            buttons[-1].setAccessibleName(f"{subject.title()}, level {level}")
        card.body.addWidget(Label(PRACTICE[subject], "muted", wrap=False))
        card.body.addWidget(Flow(*buttons))
        card.setFixedSize(312, 100)
        return card

    def _choose(self, command: str) -> None:
        self.accept()
        self._window.action[command].trigger()


class Tile(QPushButton):
    def __init__(self, title: str) -> None:
        super().__init__(autoDefault=False)
        self.setAccessibleName(title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(_TILE_WIDTH, _TILE_HEIGHT)
        self.thumbnail, self._summary = Thumbnail(), Label(look="muted")
        layout = column(self, 3, (11, 8))
        for part in (self.thumbnail, Label(title, "title"), self._summary):
            layout.addWidget(part)
        layout.addStretch()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def show_cover(self, cover: Cover) -> None:
        self._summary.setText(cover.summary)
        self.setAccessibleDescription(cover.summary)
        self.thumbnail.picture = picture(cover.drawing)
        self.thumbnail.update()


class Thumbnail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture = Picture()
        self.setFixedHeight(_THUMBNAIL_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.picture.figures:
            return
        area = self.picture.bounds
        zoom = min(self.width() / area.width, self.height() / area.height, 0.7)
        with QPainter(self) as painter:
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(zoom, zoom)
            painter.translate(-area.left - area.width / 2, -area.top - area.height / 2)
            paint(painter, self.picture.shapes, theme().colours, 0.6)
