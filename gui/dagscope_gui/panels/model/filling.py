"""Whole sets of numbers at once: at random, from the data, and data from the numbers."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from dagscope.errors import DagscopeError
from dagscope.formats.project import Project
from dagscope.models.filling import blank_model
from dagscope.models.mechanisms import NO_YES
from dagscope.models.model import Model
from dagscope_gui.document.editor import Editor
from dagscope_gui.jobs.task import Task
from dagscope_gui.panels.model import work
from dagscope_gui.widgets.progress import ProgressRow
from dagscope_gui.window import run_command, window_of

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset


class Filling(QObject):
    """One job at a time. An edit of the model meanwhile stops it, so that the edit is not lost."""

    typing_wanted = Signal()  # The graph has blank numbers now.

    def __init__(self, editor: Editor, tab: QWidget) -> None:
        super().__init__(tab)
        self._editor, self._stage, self._tab = editor, editor.stage, tab
        self._quick, self._heavy = Task(self), Task(self, heavy=True)
        self.progress = {
            task: ProgressRow(task, "Progress", self.cancel) for task in (self._quick, self._heavy)
        }
        self.continuous = False  # Of the variables in a first model.
        self.simulated: str | None = None  # The origin of the last table.
        self._doing = ""
        self._began: Project = editor.project
        self._take: Callable[[Any], object] = print
        self._refuse: Callable[[str], object] = print
        for task in self.progress:
            task.result.connect(self._finish)
            task.failed.connect(self._fail)
        editor.changed.connect(self._follow)

    def blank(self) -> None:
        asked = self._editor.graph, self.continuous, NO_YES
        self._start(self._quick, "Calculating", self._keep_blank, None, blank_model, *asked)

    def at_random(self, only: tuple[str, ...] | None = None) -> None:
        source = self._editor.project.model or self._editor.graph
        self.change("Fill with random numbers", work.at_random, source, self.continuous, only)

    def change(
        self,
        label: str,
        function: Callable[..., Model],
        *args: Any,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        def take(model: Model) -> None:
            self._editor.update(label, numbers=model)

        self._start(self._quick, "Calculating", take, failed, function, *args)

    def fit(self) -> None:
        project = self._editor.project
        if project.data is None:
            load = "Load a table…", partial(run_command, self._tab, "load_data")
            self._stage.notify("There are no data to fit the numbers to yet.", load)
            return
        source = project.model or project.drawing.graph
        self._start(self._heavy, "Fitting", self._keep_fit, None, work.fitted, source, project.data)

    def simulate(self, sampling: work.Sampling) -> None:
        """A graph without numbers gets random ones first."""
        project = self._editor.project
        if (model := project.model) is None:
            take = partial(self._simulate_from, sampling)
            asked = project.drawing.graph, self.continuous, None
            self._start(self._quick, "Simulating", take, None, work.at_random, *asked)
        else:
            asked_of = model, project.scenario.within(model), sampling
            self._start(self._heavy, "Simulating", self._keep_data, None, work.simulated, *asked_of)

    def cancel(self) -> None:
        self._quick.cancel()
        self._heavy.cancel()
        self._doing = ""

    def _start(
        self,
        task: Task,
        doing: str,
        take: Callable[[Any], object],
        failed: Callable[[str], object] | None,
        function: Callable[..., Any],
        *args: Any,
    ) -> None:
        self.cancel()
        self._began, self._take = self._editor.project, take
        self._refuse = failed or partial(self._stage.notify, tone="bad")
        task.start(function, *args)
        self._doing = doing
        self.progress[task].advance(doing)

    def _follow(self) -> None:
        now, began = self._editor.project, self._began
        same = now.numbers is began.numbers and now.data is began.data
        if self._doing and not (same and _structure(now) == _structure(began)):
            self._stage.notify(f"{self._doing} was stopped, since you changed the model or data.")
            self.cancel()

    def _finish(self, result: object) -> None:
        self._doing = ""
        self._take(result)

    def _fail(self, error: DagscopeError) -> None:
        self._doing = ""
        self._refuse(str(error))

    def _keep_blank(self, model: Model) -> None:
        self._editor.update("Give the graph numbers", numbers=model)
        self.typing_wanted.emit()

    def _keep_fit(self, fit: tuple[Model, str]) -> None:
        self._editor.update("Fit the numbers to the data", numbers=fit[0])
        self._stage.notify(fit[1])

    def _simulate_from(self, sampling: work.Sampling, model: Model) -> None:
        self._editor.update("Fill with random numbers", numbers=model)
        self.simulate(sampling)

    def _keep_data(self, data: "Dataset") -> None:
        old, self.simulated = self._editor.project.data, data.origin
        self._editor.update("Simulate data", data=data)
        self._stage.panel_wanted.emit("Data")
        if old is not None and old.name != data.name:
            replaced = old.name or "your table"
            self._stage.notify(f"The simulated data replace {replaced}; Undo brings it back.")

    def discover(self) -> None:
        from dagscope_gui.panels.discover.panel import DiscoverPanel

        window = window_of(self._tab)
        self._stage.say(None)
        window.drawer.hide()
        panel = window.show_panel("Discover")
        assert isinstance(panel, DiscoverPanel)
        panel.open("")
        panel.runner.run()


def _structure(project: Project) -> tuple[object, ...]:
    graph = project.drawing.graph
    return graph.nodes, graph.edges, graph.latent, graph.selected
