"""The slider between fewer and more edges."""

from dataclasses import replace
from math import log

from PySide6.QtWidgets import QWidget

from dagscope.discovery.settings import Settings
from dagscope_gui.document.editor import Editor
from dagscope_gui.panels.discover.runner import Runner
from dagscope_gui.widgets.inputs import set_quietly, slider
from dagscope_gui.widgets.layouts import column
from dagscope_gui.widgets.rows import spread
from dagscope_gui.widgets.text import Label

_STOPS = {
    "alpha": (1e-10, 1e-6, 1e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2),
    "penalty": (64.0, 20.0, 8.0, 4.0, 2.0, 1.5, 1.0, 0.8, 0.6, 0.5, 0.4),
}


def knob(settings: Settings) -> str:
    """Return the field that decides how many edges the method keeps."""
    return "penalty" if settings.method == "guided" else "alpha"


class Sparsity(QWidget):
    def __init__(self, editor: Editor, runner: Runner) -> None:
        super().__init__()
        self._editor, self._runner = editor, runner
        self.slider = slider("Fewer or more edges", len(_STOPS["alpha"]) - 1, self._move)
        fewer, more = (Label(words, "muted", wrap=False) for words in ("Fewer edges", "More edges"))
        self._value = Label(wrap=False)
        layout = column(self, 2, (0, 4))
        layout.addWidget(self.slider)
        layout.addWidget(spread(fewer, self._value, more))

    def show_settings(self, settings: Settings) -> None:
        field = knob(settings)
        value = getattr(settings, field)
        distances = [abs(log(stop) - log(value)) for stop in _STOPS[field]]
        set_quietly(self.slider, distances.index(min(distances)))
        self._value.setText(f"{field} {value:g}")

    def _move(self, stop: int) -> None:
        settings = self._editor.project.search
        field = knob(settings)
        self._runner.tune(replace(settings, **{field: _STOPS[field][stop]}))  # type: ignore[arg-type]
