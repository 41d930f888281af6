"""The segmentation window: open a picture, brush it, and save what is cut out."""

from math import log2
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QSpinBox,
    QWidget,
)

from dagscope.errors import DagscopeError
from dagscope.models.brushwork import Brushwork, Stroke
from dagscope_gui.dialogs import choose_target
from dagscope_gui.jobs.pool import model_pool
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.model.parts import Switch
from dagscope_gui.panels.model.segmenting import work
from dagscope_gui.panels.model.segmenting.view import PictureView
from dagscope_gui.widgets.blocks import Banner
from dagscope_gui.widgets.inputs import named, slider
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.text import Button, Label, Link
from dagscope_gui.window import Window

_TITLE = "Segment a picture"
_FOREGROUND, _LIKELIEST, _MARGINALS = "Foreground", "Most probable", "Marginals"
_BRUSHES = {_FOREGROUND: "The object to cut out (F)", "Background": "All the rest (B)"}
_WAYS = {
    _LIKELIEST: "The one likeliest labelling of all superpixels together",
    _MARGINALS: "Each superpixel's own probability of being foreground, against a threshold",
}
_START = (
    "Cut an object out of a picture.",
    "The picture is split into superpixels, and neighbours of like colour tend to share a label. "
    "Your strokes are the evidence.",
)
_BRUSH = "The left mouse button uses the brush chosen above, and the right button the other."
_PICTURES = "Pictures (*.png *.jpg *.jpeg *.bmp *.gif *.tif *.tiff *.webp);;All files (*)"
_OVERDUE_MS = 400


class Segmenter(QDialog):
    """Shows the project's `brushwork`, so that each change is saved and undone as others are."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)  # As a dialog it stays above the window, also after Save.
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.setWindowTitle(_TITLE)
        self.setAcceptDrops(True)
        self._files, self._editor = window.files, window.editor
        self._shown: Brushwork | None = None
        self._outdated = False
        self._overdue = QTimer(self, singleShot=True, interval=_OVERDUE_MS)
        self.labelling: work.Labelling | None = None
        self.view, self.banner, self._controls = PictureView(), Banner(), QWidget()
        self.brush, self.way = Switch(_BRUSHES), Switch(_WAYS)
        self.threshold = slider("Threshold", 100, lambda at: self._set(threshold=at / 100))
        self.contrast = slider("Contrast", 100, lambda at: self._set(sharpness=2 ** (at / 25 - 2)))
        self.count = named(QSpinBox(minimum=20, maximum=5000, singleStep=100), "Superpixels")
        self.borders, self.graph = QCheckBox("Borders"), QCheckBox("Graph")
        self._threshold_words, self._contrast_words = Label(), Label()
        self._key = Label("Thick edges pull their ends to agree; dashed ones repel.", "muted")
        self._undo = Link("Undo", self._editor.history.undo)
        self._save = Button("Save the cut-out…", self._ask_where)
        self._opening, self._splitting, self.task, self._saving = (
            Task(self, pool=model_pool()) for _ in range(4)
        )
        self._arrange()
        self._connect()
        self.addActions([window.action[id] for id in ("undo", "redo", "save")])
        self.banner.say(*_START)
        self.resize(window.size() * 0.86)

    def _arrange(self) -> None:
        self.threshold.setRange(1, 99)
        self.count.setKeyboardTracking(False)
        self.borders.setChecked(True)
        controls = column(self._controls, 8)
        groups = (
            (Flow("Brush", self.brush), Flow(self._undo, Link("Clear", self._clear), spacing=14)),
            (Flow("Label by", self.way), self._threshold_words, self.threshold),
            (self._contrast_words, self.contrast),
            (
                Flow("Superpixels", self.count),
                Flow(self.borders, self.graph, spacing=14),
                self._key,
            ),
            (Flow(self._save, Link("Remove the picture", self._remove), spacing=14),),
        )
        for group in groups:
            for part in group:
                controls.addWidget(part)
            controls.addSpacing(6)
        self._controls.hide()
        side = QWidget()
        side.setFixedWidth(320)
        opening = Button("Open a picture…", self._ask_which, "primary")
        layout = column(side, 12, (14, 14))
        layout.addWidget(Flow(opening, Link("Try an example", self._try_example), spacing=14))
        layout.addWidget(self._controls)
        layout.addWidget(self.banner)
        layout.addStretch(1)
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(0)
        line.addWidget(self.view, 1)
        line.addWidget(side)

    def _connect(self) -> None:
        self._editor.changed.connect(self._follow)
        self._undo.setEnabled(self._editor.history.canUndo())
        self._editor.history.canUndoChanged.connect(self._undo.setEnabled)
        self.view.brushed.connect(lambda new: self._change("Brush", (*self.view.strokes, new)))
        for signal in (self.brush.changed, self.borders.toggled, self.graph.toggled):
            signal.connect(self._show_controls)
        self.way.changed.connect(lambda: self._set(marginals=self.way.chosen == _MARGINALS))
        self.count.valueChanged.connect(lambda count: self._set(superpixels=count))
        self._opening.result.connect(self._take_picture)
        self._splitting.result.connect(self.view.show_scene)
        self._splitting.finished.connect(self._segment)
        self.task.result.connect(self._take_labelling)
        self.task.finished.connect(self._overdue.stop)
        self.task.finished.connect(self._go_on)
        self._overdue.timeout.connect(lambda: self.banner.say("Working it out…"))
        self._saving.result.connect(lambda path: self.banner.say(f"Saved {path.name}.", "", "good"))
        for task in (self._opening, self._splitting, self.task, self._saving):
            task.failed.connect(self._refuse)
        for keys, act in (
            ("Ctrl+O", self._ask_which),
            ("Ctrl+W", self.close),
            ("F", lambda: self.brush.choose(_FOREGROUND)),
            ("B", lambda: self.brush.choose("Background")),
        ):
            QShortcut(QKeySequence(keys), self, act)

    def open_picture(self, path: Path) -> None:
        self.banner.say(f"Opening {path.name}…")
        self._opening.start(work.brushwork_of, path)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        url = next(url for url in event.mimeData().urls() if url.isLocalFile())
        self.open_picture(Path(url.toLocalFile()))

    def _try_example(self) -> None:
        self.open_picture(work.example())

    def _ask_which(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Open", self._files.folder, _PICTURES)[0]:
            self.open_picture(Path(name))

    def _ask_where(self) -> None:
        assert self._shown
        proposed = Path(self._files.folder, f"{Path(self._shown.name).stem}-cut-out.png")
        path = choose_target(self, "Save the cut-out", proposed, "PNG pictures", [".png"])
        if path and self.view.scene and self.labelling:
            asked = self.view.scene.superpixels, self.labelling.foreground, self._shown.picture
            self._saving.start(work.save_cut_out, *asked, path)

    def _take_picture(self, brushwork: Brushwork) -> None:
        self._editor.update(f"Open {brushwork.name}", brushwork=brushwork)

    def _remove(self) -> None:
        self._editor.update("Remove the picture", brushwork=None)

    def _clear(self) -> None:
        if self.view.strokes:
            self._change("Clear the strokes", ())

    def _change(self, label: str, strokes: tuple[Stroke, ...]) -> None:
        if self._shown:
            self._editor.update(label, brushwork=replace(self._shown, strokes=strokes))

    def _set(self, **setting: float) -> None:
        """Changes of one setting in a row, as by a drag, make one step."""
        if self._shown:
            changed = replace(self._shown, **setting)
            self._editor.update("Change the labelling", (self, *setting), brushwork=changed)

    def _follow(self) -> None:
        old, new = self._shown, self._editor.project.brushwork
        if new is old or not self.isVisible():
            return
        self._shown = None  # The controls then follow without making a step.
        if new:
            self.way.choose(_MARGINALS if new.marginals else _LIKELIEST)
            self.threshold.setValue(round(100 * new.threshold))
            self.contrast.setValue(round(25 * log2(new.sharpness) + 50))
            self.count.setValue(new.superpixels)
        self._shown, self.view.strokes = new, new.strokes if new else ()
        self.setWindowTitle(f"{new.name} – {_TITLE}" if new else _TITLE)
        self._controls.setVisible(new is not None)
        same_picture = old and new and old.picture is new.picture
        if not same_picture:
            self.view.show_scene(None)
        if new is None:
            self._splitting.cancel()
            self.banner.say(*_START)
        elif not (same_picture and old and old.superpixels == new.superpixels):
            self.banner.say("Finding the superpixels…")
            self._splitting.start(work.scene_of, new.picture, new.superpixels)
        self._segment()

    def _segment(self) -> None:
        """A call under way is let finish, since to kill it would lose what it compiled."""
        self._outdated, self.labelling = True, None
        self._show_controls()
        if not self.task.running:
            self._go_on()

    def _go_on(self) -> None:
        scene, shown = self.view.scene, self._shown
        if self._outdated and scene and shown and not self._splitting.running:
            self._outdated = False
            threshold = shown.threshold if shown.marginals else None
            asked = scene.superpixels, shown.strokes, threshold, shown.sharpness
            self.task.start(work.labelling, *asked)
            self._overdue.start()

    def _take_labelling(self, found: work.Labelling) -> None:
        if self._outdated:
            return
        self.labelling = found if found.veil else None
        self.view.show_labelling(found.veil, found.agreements)
        detail = found.accuracy if found.veil else _BRUSH
        self.banner.say(found.sentence, detail, "" if found.exact else "warning")
        self._show_controls()

    def _refuse(self, error: DagscopeError) -> None:
        self.banner.say(str(error), "", "bad")

    def _show_controls(self) -> None:
        view, by_marginals = self.view, self.way.chosen == _MARGINALS
        view.foreground = self.brush.chosen == _FOREGROUND
        view.with_borders, view.with_graph = self.borders.isChecked(), self.graph.isChecked()
        view.update()
        self._threshold_words.setText(
            f"Foreground above a probability of {self.threshold.value()}%"
        )
        sharpness = self._shown.sharpness if self._shown else 1
        self._contrast_words.setText(f"Weight of a difference in colour: ×{sharpness:.2g}")
        self._threshold_words.setVisible(by_marginals)
        self.threshold.setVisible(by_marginals)
        self._key.setVisible(view.with_graph)
        self._save.setEnabled(self.labelling is not None)
