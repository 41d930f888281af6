"""Everything that one `.dagscope` file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from dagscope.discovery.result import Discovery
from dagscope.discovery.settings import Settings
from dagscope.discovery.signs.questions import Inquiry
from dagscope.drawing.drawing import Drawing
from dagscope.estimation.contrast import Contrast
from dagscope.graph.graph import Graph, followed
from dagscope.models import editing
from dagscope.models.brushwork import Brushwork
from dagscope.models.model import Model
from dagscope.models.scenario import Scenario
from dagscope.queries.effect_options import EffectOptions
from dagscope.queries.separation_question import Question

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Project:
    """`found` draws the graph from data: that of `runs[shown_run]`, with positions and roles."""

    drawing: Drawing = field(default_factory=Drawing)
    data: "Dataset | None" = None
    effect: EffectOptions = field(default_factory=EffectOptions)
    search: Settings = field(default_factory=Settings)
    runs: tuple[Discovery, ...] = ()
    shown_run: int | None = None
    found: Drawing | None = None
    threshold: float = 0.0  # `found` leaves out what a smaller share of the resamples had.
    reading: str = "lwf"  # Of a chain graph.
    numbers: Model | None = None  # On the graph as it was when they were last set; see `model`.
    scenario: Scenario = field(default_factory=Scenario)
    brushwork: Brushwork | None = None  # A picture that is being segmented.
    subgroup: tuple[str, ...] = ()  # What the Effect tab's formula is conditional on.
    contrast: Contrast = field(default_factory=Contrast)  # What an estimate compares, and how.
    separation: Question | None = None  # None asks about the exposure and the outcome.
    kept: Mapping[str, Drawing] = field(default_factory=dict)  # Graphs to compare with, by title.
    alpha: float = 0.05  # The chance that the Constraints tab refutes a right graph.
    inquiry: Inquiry = field(default_factory=Inquiry)  # It names columns, which no renaming moves.

    @property
    def model(self) -> Model | None:
        """The numbers on the drawn graph. An edge that is deleted and redrawn has its own back."""
        return self.numbers and editing.following(self.numbers, self.drawing.graph)

    @property
    def run(self) -> Discovery | None:
        return None if self.shown_run is None else self.runs[self.shown_run]

    @property
    def outdated(self) -> bool:
        """Whether the graph from data was found in other data than the project has now."""
        return self.run is not None and not self.has_data_of(self.run)

    def has_data_of(self, run: Discovery) -> bool:
        """Whether the table is as `run` saw it, and no variable has moved to another column."""
        if self.data is None or self.data.version != run.data_version:
            return False
        matched = _matched(self.data, self.drawing.graph).items()
        return all(run.columns.get(name, column) == column for name, column in matched)

    def lacking(self, graph: Graph) -> frozenset[str]:
        """Return the measured variables for which the table, if any, has no column in use."""
        if self.data is None:
            return frozenset()
        types, matched = self.data.types, _matched(self.data, graph)
        return frozenset(graph.observed) - {n for n in matched if types[matched[n]] != "ignored"}

    def renamed(self, new_names: Mapping[str, str]) -> "Project":
        """Return it with drawn variables renamed, wherever they are mentioned."""
        drawing, data = self.drawing.renamed(new_names), self.data
        if data is not None:
            from dagscope.data.matching import renamed

            data = renamed(data, self.drawing.graph, new_names)
        # A name that a search already has means that variable, which the node now stands for.
        searched = {name for run in self.runs for name in run.pag.nodes}
        searched |= set(self.found.graph.nodes if self.found else ())
        fresh = {old: new for old, new in new_names.items() if new not in searched}
        return replace(
            self,
            drawing=drawing,
            data=data,
            numbers=self.numbers and editing.renamed(self.numbers, new_names),
            scenario=self.scenario.renamed(new_names),
            effect=self.effect.within(self.drawing.graph.index).renamed(new_names),
            subgroup=followed(self.subgroup, new_names),
            contrast=self.contrast.renamed(new_names),
            separation=self.separation and self.separation.renamed(new_names),
            kept={title: _following(each, new_names) for title, each in self.kept.items()},
            search=self.search.renamed(fresh),
            runs=tuple(run.renamed(fresh) for run in self.runs),
            found=self.found and self.found.renamed(fresh),
        )


def _following(drawing: Drawing, new_names: Mapping[str, str]) -> Drawing:
    """Return a kept drawing under those of the new names that it does not have already."""
    has = drawing.graph.index
    free = {old: new for old, new in new_names.items() if old in has and new not in has}
    return drawing.renamed(free) if free else drawing


_LAST_MATCHED: "WeakKeyDictionary[Dataset, tuple[Graph, Mapping[str, str]]]" = WeakKeyDictionary()


def _matched(data: "Dataset", graph: Graph) -> Mapping[str, str]:
    """Remembered, since the window asks at every repaint."""
    if data not in _LAST_MATCHED or _LAST_MATCHED[data][0] is not graph:
        from dagscope.data.matching import match

        _LAST_MATCHED[data] = graph, match(data, graph).columns
    return _LAST_MATCHED[data][1]
