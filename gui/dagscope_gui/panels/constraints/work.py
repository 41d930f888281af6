"""What the tab asks of the engine. It runs in a worker, so it imports no Qt."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from dagscope.constraints.constraint import Scope
from dagscope.constraints.families import FAMILIES
from dagscope.constraints.fitting.results import Factors, Improvement, Ranking
from dagscope.constraints.listing import Section, list_constraints, section
from dagscope.constraints.report import Report, report
from dagscope.constraints.verdict import ModelCheck, Repair
from dagscope.constraints.writing import FORMATS, checks_as_csv
from dagscope.drawing.drawing import Drawing
from dagscope.graph.graph import Graph
from dagscope.progress import Progress, silent
from dagscope.prose import counted

if TYPE_CHECKING:
    from dagscope.constraints.sample import Sample
    from dagscope.data.dataset import Dataset

MOST_ROWS = 100
_MOST_COUNTED, _MOST_COPIED = 1000, 20_000


class Options(NamedTuple):
    alpha: float
    test: str
    reading: str


_last: dict[tuple[Graph, "Dataset", Options], tuple[ModelCheck, "Sample", list[list[Repair]]]] = {}


def sections(graph: Graph, scope: Scope, lengths: Mapping[str, int]) -> list[Section]:
    """List the families that `lengths` names, each with so many rows written out."""
    return [section(graph, FAMILIES[name], scope, n, _MOST_COUNTED) for name, n in lengths.items()]


def copied(graph: Graph, scope: Scope, family: str, style: str) -> tuple[str, str]:
    """Return the list as text, and a line on what it holds."""
    about, every, reading = scope.about, scope.every, scope.reading
    found = list_constraints(graph, [family] * bool(family), about, every, _MOST_COPIED, reading)
    cut = any(each.more for each in found.sections)
    extent = f"{'the first ' * cut}{counted(len(found.entries), 'constraint')}"
    return FORMATS[style](found.entries), extent


def tested(
    graph: Graph,
    data: "Dataset",
    options: Options,
    about: tuple[str, ...],
    lengths: Mapping[str, int],
    progress: Progress = silent,
) -> Iterator[Report | list[Repair]]:
    """Yield the verdict, and then the repairs, which take longer."""
    from dagscope.constraints.repairs import repairs_for

    check, sample, repairs = _checked(graph, data, options, progress)
    yield report(check, about, lengths)
    if not repairs:
        repairs.append(repairs_for(check, sample, progress))
    yield repairs[0]


def copied_tests(graph: Graph, data: "Dataset", options: Options) -> tuple[str, str]:
    checks = _checked(graph, data, options, silent)[0].checks
    return checks_as_csv(checks), counted(len(checks), "test")


def _checked(
    graph: Graph, data: "Dataset", options: Options, progress: Progress
) -> tuple[ModelCheck, "Sample", list[list[Repair]]]:
    """The last check is kept, so that showing more of it, or less, is instant."""
    from dagscope.constraints.checking import check_sample
    from dagscope.constraints.sample import sample_for

    if (key := (graph, data, options)) not in _last:
        _last.clear()
        measured, sample, gaps = sample_for(graph, data, options.test, options.reading)
        _last[key] = check_sample(measured, sample, gaps, options.alpha, (), progress), sample, []
    return _last[key]


def ranked(
    graphs: Mapping[str, Graph], data: "Dataset", model: str, progress: Progress = silent
) -> Ranking:
    from dagscope.constraints.fitting.models import compare_models

    return compare_models(graphs, data, model, progress)


def improved(graph: Graph, data: "Dataset", model: str, progress: Progress = silent) -> Improvement:
    from dagscope.constraints.fitting.search import improve_graph

    return improve_graph(graph, data, model, progress)


def factors(
    drawing: Drawing, data: "Dataset", progress: Progress = silent
) -> tuple[Factors, Drawing]:
    """Return the factors, and the drawing with them. One with no edges of its own is tidied."""
    from dagscope.constraints.fitting.factors import find_factors
    from dagscope.drawing.layout import placed, tidied

    found = find_factors(data, drawing.graph, progress=progress)
    arrange = placed if set(found.graph.edges) & set(drawing.graph.edges) else tidied
    return found, arrange(drawing.with_graph(found.graph))
