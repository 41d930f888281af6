"""The results that a report shows. Each is computed once, and none can sink the others."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from dagscope.constraints.listing import Listing, list_constraints
from dagscope.constraints.verdict import ModelCheck, Repair
from dagscope.discovery.result import Discovery
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.errors import DagscopeError
from dagscope.estimation.contrast import DIFFERENCE, ODDS_RATIO, Contrast
from dagscope.estimation.findings import EffectEstimate
from dagscope.formats.project import Project
from dagscope.graph.graph import Graph
from dagscope.progress import Progress, part_of, silent
from dagscope.queries.effect import analyse_effect
from dagscope.queries.effect_findings import ADJUSTMENT, Answer, EffectReport
from dagscope.queries.effect_question import CAUSAL_KINDS
from dagscope.report.document import is_drawable
from dagscope.report.request import Request

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset

MOST_ANSWERS = 5  # Of each strategy.
LONGER = {ADJUSTMENT: 25}
MOST_CONSTRAINTS = 25  # Of each family.
MOST_LISTED, MOST_TESTED, MOST_REPAIRED, MOST_SEARCHED = 3000, 300, 30, 60  # Variables.

Result = TypeVar("Result")


@dataclass(frozen=True)
class Missing:
    """Why there is no result. It has `failed`, or else it does not apply."""

    sentence: str
    failed: bool = False


def attempt(failure: str, compute: Callable[[], Result]) -> Result | Missing:
    try:
        return compute()
    except DagscopeError as error:
        return Missing(f"{failure} {error}", failed=True)
    except Exception as error:
        logging.getLogger(__name__).exception(failure)
        return Missing(f"{failure} DAGscope met an unexpected {type(error).__name__}.", failed=True)


class Analysis:
    """The effect is that of `subject`: the drawing, unless only the graph from data has a question.

    A run on other data than the project has now is never shown.
    """

    def __init__(self, project: Project, request: Request, progress: Progress = silent) -> None:
        self.project, self.request, self.data = project, request, project.data
        drawing = project.drawing
        self.drawing = placed(drawing) if is_drawable(drawing) else drawing
        self.graph = drawing.graph
        self.kept_run = None if project.outdated else project.run
        found = project.found if self.kept_run else None
        instead = found and _has_question(found.graph) and not _has_question(self.graph)
        self.subject: Drawing = found if found and instead else self.drawing
        self.options = project.effect.within(self.subject.graph.index)
        self.lacking = project.lacking(self.subject.graph)
        self.subgroup = _covariates(self.subject.graph, project.subgroup)
        progress("Analysing the effect", 0)
        self.effect = attempt("The effect was not analysed.", self._effect)
        self.contrast = self._contrast()
        self.estimate = attempt(
            "The effect was not estimated.", lambda: self._estimate(part_of(progress, 0.05, 0.4))
        )
        progress("Listing the constraints", 0.4)
        self.constraints = attempt("The constraints were not listed.", self._constraints)
        self.check = attempt(
            "The graph was not tested.", lambda: self._check(part_of(progress, 0.45, 0.6))
        )
        self.repairs = attempt(
            "No repairs were sought.", lambda: self._repairs(part_of(progress, 0.6, 0.7))
        )
        self.run = attempt(
            "The data were not searched.", lambda: self._search(part_of(progress, 0.7, 1))
        )

    @property
    def threshold(self) -> float:
        return self.project.threshold if self.kept_run and self.kept_run.stability else 0.0

    @property
    def searched(self) -> dict[str, str]:
        """The column behind each variable of the search."""
        if isinstance(self.run, Missing):
            return {}
        return dict(self.run.columns) or {name: name for name in self.run.types}

    def _effect(self) -> EffectReport | Missing:
        graph = self.subject.graph
        if graph.kind in CAUSAL_KINDS and not _has_question(graph):
            return Missing("No effect is in question: the graph lacks an exposure or an outcome.")
        if graph.kind not in CAUSAL_KINDS:
            return Missing("No effect is in question: this kind of graph has no causes.")
        ends = graph.exposure, graph.outcome
        return analyse_effect(
            graph, *ends, self.options, self.subgroup, MOST_ANSWERS, self.lacking, LONGER
        )

    def _contrast(self) -> Contrast:
        graph, asked = self.subject.graph, self.request.contrast
        if asked is None:
            asked = self._saved_contrast()
        only_odds = isinstance(self.effect, EffectReport) and (
            self.effect.verdict.answer is Answer.ODDS_RATIO
        )
        return replace(
            asked,
            exposure=asked.exposure or min(graph.exposure, default=""),
            outcome=asked.outcome or min(graph.outcome, default=""),
            measure=ODDS_RATIO if only_odds and asked.measure == DIFFERENCE else asked.measure,
        )

    def _saved_contrast(self) -> Contrast:
        if self.data is None or isinstance(self.effect, Missing):
            return Contrast()
        from dagscope.estimation.effect import still_applying

        return still_applying(self.project.contrast, self.subject.graph, self.data)

    @property
    def exposures(self) -> list[str]:
        """The one that changes comes first, and the others are held fixed."""
        first = self.contrast.exposure
        return [first, *sorted(self.subject.graph.exposure - {first})]

    def _estimate(self, progress: Progress) -> EffectEstimate | Missing:
        if isinstance(self.effect, Missing):
            return Missing(self.effect.sentence)
        if self.data is None:
            return Missing("There are no data, so the effect was not estimated.")
        from dagscope.estimation.effect import estimate_effect

        asked = self.contrast
        return estimate_effect(
            self.subject.graph, self.data, self.exposures, asked.outcome, self.options,
            measure=asked.measure, level=asked.level, reference=asked.reference, event=asked.event,
            compare=True, progress=progress,
        )  # fmt: skip

    def _constraints(self) -> Listing | Missing:
        if not self.graph.nodes:
            return Missing("No graph was drawn, so there are no constraints.")
        if len(self.graph.nodes) > MOST_LISTED:
            return Missing(f"A report lists the constraints of up to {MOST_LISTED:,} variables.")
        return list_constraints(self.graph, limit=MOST_CONSTRAINTS, reading=self.project.reading)

    def _check(self, progress: Progress) -> ModelCheck | Missing:
        if not self.graph.nodes:
            return Missing("No graph was drawn, so none was tested.")
        if self.data is None:
            return Missing("There are no data, so the graph was not tested.")
        if len(self.graph.observed) > MOST_TESTED:
            return Missing(
                f"The graph was not tested: a report tests up to {MOST_TESTED} measured variables. "
                "Use the Constraints tab."
            )
        from dagscope.constraints.checking import check_model

        test, reading = self.project.search.test, self.project.reading
        alpha = self.request.alpha or self.project.alpha
        return check_model(self.graph, self.data, alpha, (), test, reading, progress)

    def _repairs(self, progress: Progress) -> list[Repair]:
        check = self.check
        if isinstance(check, Missing) or self.data is None or len(self.graph.nodes) > MOST_REPAIRED:
            return []
        from dagscope.constraints.repairs import repairs_for
        from dagscope.constraints.sample import sample_for

        test, reading = self.project.search.test, self.project.reading
        return repairs_for(check, sample_for(self.graph, self.data, test, reading)[1], progress)

    def _search(self, progress: Progress) -> Discovery | Missing:
        if self.kept_run:
            return self.kept_run
        if self.data is None:
            return Missing("There are no data, so no graph was sought in them.")
        if not self.request.search:
            return Missing("The data were not searched for a graph.")
        from dagscope.discovery.fci import discover

        names = self._searched_columns(self.data)
        if not 2 <= len(names) <= MOST_SEARCHED:
            return Missing(
                f"The data were not searched: a report searches 2 to {MOST_SEARCHED} variables, "
                f"not {len(names):,}. It does show any run from the Discover tab."
            )
        settings = self.project.search
        knowledge = settings.knowledge.restricted(set(names.values()))
        settings = replace(settings, resamples=0, knowledge=knowledge)
        run = discover(self.data.select(names), settings, progress)
        return replace(run, columns={name: column for column, name in names.items()})

    def _searched_columns(self, data: "Dataset") -> dict[str, str]:
        from dagscope.data.matching import names_in_graph

        return names_in_graph(data, self.graph, keep_spare=not self.graph.nodes)


def _covariates(graph: Graph, names: tuple[str, ...]) -> tuple[str, ...]:
    taken = graph.exposure | graph.outcome | graph.latent | graph.selected
    return tuple(name for name in names if name in graph.index and name not in taken)


def _has_question(graph: Graph) -> bool:
    return bool(graph.exposure and graph.outcome)
