"""From a window's views to an `Export`, and from its result to the clipboard."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QGuiApplication, QImage, QImageReader

from dagscope.drawing.drawing import Drawing
from dagscope.drawing.page import FigureOptions
from dagscope.formats.exporting import Export
from dagscope_gui.data.errand import run_errand
from dagscope_gui.document.stage import DRAWN, FOUND
from dagscope_gui.export_jobs import Clip, clip

if TYPE_CHECKING:
    from dagscope_gui.window import Window


def highlights(window: "Window", view: str) -> FigureOptions:
    """Return what the answers add to `view` on the canvas."""
    pane = window.board.active
    emphasis = pane.emphasis if view == pane.view else window.stage.emphasis(view)
    return FigureOptions(emphasis=replace(emphasis, visible=frozenset()), lit=window.stage.lit)


def request(
    window: "Window", view: str, format: str, options: FigureOptions
) -> tuple[Drawing, Export]:
    if view == FOUND:
        found = window.stage.preview or window.editor.project.found or Drawing()
        return found, Export(format, DRAWN, options=options)
    number = window.board.active.number if view == window.board.active.view else 0
    return window.editor.drawing, Export(format, view, number, options=options)


def copy_active_view(window: "Window", format: str) -> None:
    view = window.board.active.view
    options = replace(highlights(window, view), legend=window.canvas.with_legend)
    take = partial(put_on_clipboard, window)
    window.run(take, clip, *request(window, view, format, options))


def put_on_clipboard(window: "Window", copied: Clip) -> None:
    def put(image: QImage) -> None:
        data = QMimeData()
        for kind, content in copied.contents.items():
            data.setData(kind, content)
        if not image.isNull():
            data.setImageData(image)
        QGuiApplication.clipboard().setMimeData(data)
        window.stage.notify(" ".join(["Copied to the clipboard.", *copied.remarks]))

    run_errand(window, put, _decoded, copied.contents.get("image/png", b""))


def _decoded(png: bytes) -> QImage:
    """Unlike `QImage.fromData`, a reader lets the window's thread run meanwhile."""
    buffer = QBuffer()
    buffer.setData(png)
    return QImageReader(buffer).read()
