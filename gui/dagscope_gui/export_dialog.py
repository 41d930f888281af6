"""Export: any view as a figure or a graph file, with a preview of just what will be written."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QSpinBox,
    QStackedWidget,
    QWidget,
)

from dagscope.drawing.drawing import Drawing
from dagscope.drawing.page import FigureOptions
from dagscope.errors import DagscopeError, LimitError
from dagscope.formats.catalog import FORMATS
from dagscope.formats.exporting import Export
from dagscope.formats.graph_files import DPI, DPI_RANGE
from dagscope.queries.views import VIEWS
from dagscope_gui import export_jobs
from dagscope_gui.canvas.pane import OUTDATED
from dagscope_gui.dialogs import choose_target
from dagscope_gui.document.stage import DRAWN, FOUND
from dagscope_gui.export_jobs import Clip, Preview
from dagscope_gui.export_views import highlights, put_on_clipboard, request
from dagscope_gui.jobs.task import Task
from dagscope_gui.rendering import pixel_size
from dagscope_gui.text_editor import CodeView
from dagscope_gui.theme import theme_colour
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.text import Button, Label

if TYPE_CHECKING:
    from dagscope_gui.window import Window


class _Sheet(QWidget):
    """A figure on white, shrunk to fit."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the figure")
        self.image, self._size = QImage(), QSize()

    def show_figure(self, preview: Preview) -> None:
        self.image, self._size = QImage.fromData(preview.image), QSize(*preview.size)
        self.update()

    def paintEvent(self, event: QEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme_colour("border"))
            painter.setBrush(QColor("white"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            if not self.image.isNull():
                room = (self.size() - QSize(24, 24)).boundedTo(self._size * 1.4)
                area = QRect()
                area.setSize(self._size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
                area.moveCenter(self.rect().center())
                pixels = area.size() * self.devicePixelRatio()
                smooth = Qt.TransformationMode.SmoothTransformation
                painter.drawImage(area, self.image.scaled(pixels, mode=smooth))


class ExportDialog(QDialog):
    """It opens on the active view, with the choices of the last export."""

    def __init__(self, document: "Window") -> None:
        super().__init__(document)
        self.setWindowTitle("Export")
        self._document, self._last = document, document.desk.preferences.export
        self.preview: Preview | None = None
        self._previewing, self._exporting = Task(self), Task(self)
        self._previewing.result.connect(self._show)
        self._previewing.failed.connect(self._refuse)
        self._exporting.result.connect(self._done)
        self._exporting.failed.connect(self._fail)
        self._build_choices()
        self._build()
        for box in (self.view, self.format):
            box.currentIndexChanged.connect(self._refresh)
        for check in self._checks.values():
            check.toggled.connect(self._refresh)
        self.dpi.valueChanged.connect(self._describe)
        self.finished.connect(self.deleteLater)
        self._refresh()

    def _build_choices(self) -> None:
        self.view, self.format = QComboBox(maxVisibleItems=14), QComboBox(maxVisibleItems=14)
        self.view.addItem("Drawn", DRAWN)
        if self._document.editor.project.found or self._document.stage.preview:
            self.view.addItem("From data", FOUND)
        for key, view in VIEWS.items():
            self.view.addItem(view.title, key)
        self.view.setCurrentIndex(max(self.view.findData(self._document.stage.view), 0))
        for key, each in FORMATS.items():
            if key != "project":
                self.format.addItem(f"{each.title} ({each.suffixes[0]})", key)
        self.format.insertSeparator(sum(each.is_figure for each in FORMATS.values()))
        self.format.setCurrentIndex(max(self.format.findData(self._last.get("format", "pdf")), 0))
        self.dpi = QSpinBox(singleStep=50, suffix=" dots per inch")
        self.dpi.setRange(*DPI_RANGE)
        self.dpi.setValue(int(self._last.get("dpi", DPI)))
        self.legend, self.black_and_white = QCheckBox("&Legend"), QCheckBox("&Black and white")
        self.highlights = QCheckBox("&Highlights, as on the canvas")
        self._checks = {
            "legend": self.legend,
            "black_and_white": self.black_and_white,
            "highlights": self.highlights,
        }
        for key, check in self._checks.items():
            check.setChecked(bool(self._last.get(key, check is self.highlights)))

    def _build(self) -> None:
        self._use, self.size_note, self.banner = Label(look="muted"), Label(look="muted"), Banner()
        side = QWidget(minimumWidth=310, maximumWidth=310)
        self._form = form = QFormLayout(side)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(9)
        form.addRow("&View", self.view)
        form.addRow("&Format", self.format)
        form.addRow("", self._use)
        form.addRow("&Resolution", self.dpi)
        form.addRow("", self.size_note)
        for check in self._checks.values():
            form.addRow("", check)
        form.addRow(self.banner)
        self.sheet, self.text, self._pages = _Sheet(), CodeView("Preview"), QStackedWidget()
        self.text.setReadOnly(True)
        self._pages.addWidget(self.sheet)
        self._pages.addWidget(self.text)
        self.copy_button = Button("Copy", self._copy)
        self.save_button = Button("Save…", self._save, "primary")
        self.save_button.setDefault(True)
        middle, buttons, layout = QHBoxLayout(), QHBoxLayout(), column(self, 12, (18, 16))
        middle.addWidget(side)
        middle.addWidget(self._pages, 1)
        middle.setSpacing(18)
        buttons.addStretch()
        for button in (Button("Cancel", self.reject), self.copy_button, self.save_button):
            buttons.addWidget(button)
        layout.addLayout(middle, 1)
        layout.addLayout(buttons)
        self.resize(960, 560)

    def _request(self) -> tuple[Drawing, Export]:
        view = self.view.currentData()
        options = replace(
            highlights(self._document, view) if self.highlights.isChecked() else FigureOptions(),
            legend=self.legend.isChecked(),
            black_and_white=self.black_and_white.isChecked(),
        )
        return request(self._document, view, self.format.currentData(), options)

    def _refresh(self) -> None:
        key = self.format.currentData()
        figure = FORMATS[key].is_figure
        highlighted = highlights(self._document, self.view.currentData()) != FigureOptions()
        self._use.setText(FORMATS[key].use)
        for row, shown in (
            (self.dpi, key == "png"),
            (self.size_note, key == "png"),
            (self.legend, figure),
            (self.black_and_white, figure),
            (self.highlights, figure and highlighted),
        ):
            self._form.setRowVisible(row, shown)
        self.preview = None
        self._describe()
        self._previewing.start(export_jobs.preview, *self._request())

    def _show(self, preview: Preview) -> None:
        self.preview = preview
        self.sheet.show_figure(preview)
        self.text.setPlainText(preview.text)
        self._pages.setCurrentWidget(self.text if preview.text else self.sheet)
        self._describe()

    def _refuse(self, error: DagscopeError) -> None:
        self.sheet.show_figure(Preview([]))
        self._pages.setCurrentWidget(self.sheet)
        self._say("Nothing to export", str(error), "bad")

    def _describe(self) -> None:
        """Say how large an image will be and what is left out, and enable what can be done."""
        self._allow(self.preview is not None)
        outdated = self.view.currentData() == FOUND and self._document.editor.project.outdated
        remarks = [OUTDATED] * outdated + (self.preview.remarks if self.preview else [])
        self._say("", " ".join(remarks), "warning")
        self.size_note.clear()
        if self.preview and self.format.currentData() == "png":
            try:
                size = pixel_size(QSize(*self.preview.size), self.dpi.value())
                self.size_note.setText(f"{size.width():,} × {size.height():,} pixels")
            except LimitError as error:
                self.save_button.setEnabled(False)
                self._say("", str(error), "bad")

    def _allow(self, allowed: bool) -> None:
        for button in (self.copy_button, self.save_button):
            button.setEnabled(allowed)

    def _say(self, headline: str, detail: str, tone: str = "") -> None:
        self.banner.say(headline, detail, tone)
        self._form.setRowVisible(self.banner, bool(detail))

    def _copy(self) -> None:
        self._start(export_jobs.clip, self.dpi.value())

    def _save(self) -> None:
        chosen, view = FORMATS[self.format.currentData()], self.view.currentData()
        files = self._document.files
        name = files.title + f"-{view}" * (view != DRAWN) + chosen.suffixes[0]
        proposed = Path(str(self._last.get("folder", files.folder)), name)
        pictures = {f".{key}": key for key in ("pdf", "png", "svg") if chosen.is_figure}
        if path := choose_target(self, "Export", proposed, chosen.title, chosen.suffixes, pictures):
            if typed := pictures.get(path.suffix.lower()):
                self.format.setCurrentIndex(self.format.findData(typed))
            self._start(export_jobs.save, path, self.dpi.value())

    def _start(self, job: Callable[..., Clip | Path], *args: object) -> None:
        self._allow(False)
        self._say("", "Exporting…")
        self._exporting.start(job, *self._request(), *args)

    def _done(self, result: Clip | Path) -> None:
        self._last |= {key: check.isChecked() for key, check in self._checks.items()}
        self._last |= {"format": self.format.currentData(), "dpi": self.dpi.value()}
        if isinstance(result, Path):
            self._last["folder"] = str(result.parent)
            self._document.stage.notify(f"Exported to {result}.")
        else:
            put_on_clipboard(self._document, result)
        self._document.desk.preferences.save()
        self.accept()

    def _fail(self, error: DagscopeError) -> None:
        self._describe()
        self._say("Not exported", str(error), "bad")
