"""What the page of estimates asks of the engine. It runs in a worker, so it imports no Qt."""

from pathlib import Path
from typing import TYPE_CHECKING

from dagscope.estimation.contrast import Contrast
from dagscope.graph.graph import Graph
from dagscope.progress import Progress
from dagscope.queries.effect_options import EffectOptions
from dagscope_gui.panels.effect.work import viewed

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset
    from dagscope.estimation.findings import EffectEstimate, Estimate


def estimates(
    graph: Graph,
    data: "Dataset",
    options: EffectOptions,
    saved: Contrast,
    view: str,
    progress: Progress,
) -> "EffectEstimate":
    from dagscope.estimation.effect import Study, still_applying
    from dagscope.queries.effect_question import Question

    xs, asked = graph.exposure, still_applying(saved, graph, data)
    graph = viewed(graph, view)
    question = Question.of(graph, xs, asked.outcome, options.within(graph.index))
    return Study(question, data, asked).report(compare=True, progress=progress)


def save_table(data: "Dataset", estimate: "Estimate", path: Path) -> str:
    from dagscope.estimation.scripts import write_table

    write_table(data, estimate.recipe.variables, path)
    return f"The rows are in {path.name}."
