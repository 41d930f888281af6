"""From a project to a finished report."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from importlib.metadata import version
from os import PathLike as _Path
from pathlib import Path
from typing import TYPE_CHECKING

from dagscope.constraints.listing import Listing
from dagscope.constraints.verdict import ModelCheck
from dagscope.discovery.result import Discovery
from dagscope.drawing.drawing import Drawing
from dagscope.errors import FileError, QueryError
from dagscope.estimation.findings import EffectEstimate
from dagscope.files import PathLike, replacing
from dagscope.formats.project import Project
from dagscope.graph.graph import Graph
from dagscope.progress import Progress, part_of, silent
from dagscope.queries.effect_findings import EffectReport
from dagscope.report import assumptions, constraints, discovery, effect, methods, script
from dagscope.report.analysis import Analysis, Missing, attempt
from dagscope.report.document import Banner, Block, Chapter, Paragraph, Report
from dagscope.report.html import to_html
from dagscope.report.request import Request

if TYPE_CHECKING:
    from dagscope.data.dataset import Data

Printer = Callable[[Report], bytes]
"""Turns a report into a PDF, which takes Qt: `dagscope_gui.printing.to_pdf`."""


def write_report(
    source: Graph | Drawing | Project,
    path: PathLike,
    data: "Data | PathLike | None" = None,
    title: str = Request.title,
) -> Report:
    """Write a report as HTML. `data` is a table or its file, in place of a project's own."""
    check_name(Path(path))
    drawn = Drawing(source) if isinstance(source, Graph) else source
    project, request = drawn if isinstance(drawn, Project) else Project(drawn), Request(title)
    if isinstance(data, str | _Path):
        from dagscope.data.reading import read_table

        project = replace(project, data=read_table(data))
        request = replace(request, data_file=Path(data).name)
    elif data is not None:
        from dagscope.data.dataset import as_dataset

        project = replace(project, data=as_dataset(data))
    report = compose(project, request)
    save(report, Path(path))
    return report


def check_name(path: Path, printer: Printer | None = None) -> None:
    """Refuse a bad name before the work is done, and never write over a graph or a table."""
    suffixes = [".html", ".htm", *[".pdf"] * bool(printer)]
    if path.suffix.lower() not in suffixes:
        wanted = ".html or .pdf" if printer else ".html"
        raise FileError(f"The name of a report must end in {wanted}, which {path.name} does not.")
    if not path.resolve().parent.is_dir():
        raise FileError(f"Cannot write {path}: there is no folder {path.parent}.")


def save(report: Report, path: Path, printer: Printer | None = None) -> None:
    check_name(path, printer)
    as_pdf = printer and path.suffix.lower() == ".pdf"
    content = printer(report) if printer and as_pdf else to_html(report).encode()
    with replacing(path) as stream:
        stream.write(content)


def compose(project: Project, request: Request, progress: Progress = silent) -> Report:
    if not project.drawing.graph.nodes and project.data is None:
        raise QueryError("There is nothing to report yet. Draw a graph, or load data.")
    analysis = Analysis(project, request, part_of(progress, 0, 0.9))
    progress("Writing the report", 0.9)
    results = analysis.effect, analysis.estimate, analysis.constraints, analysis.check
    failures = [r for r in (*results, analysis.repairs, analysis.run) if isinstance(r, Missing)]
    omissions = [each.sentence for each in failures if each.failed]
    text = script.script(analysis)

    def written(title: str, write: Callable[[Analysis], Iterator[Block]]) -> Chapter:
        blocks: list[Block] = []
        failure = attempt(f"“{title}” is cut short.", lambda: blocks.extend(write(analysis)))
        if failure:
            blocks.append(Paragraph(failure.sentence))
            omissions.append(failure.sentence)
        return Chapter(title, tuple(blocks))

    chapters = [
        written("Assumptions", assumptions.assumptions),
        written("Data", assumptions.data),
        written("Can the effect be found?", effect.effect),
        written("Estimates", effect.estimates),
        written("Constraints", constraints.constraints),
        written("The graph from data", discovery.discovery),
        written("Methods", methods.methods),
        written("Script", partial(script.chapter, text=text)),
    ]
    chapters.insert(0, Chapter("In brief", tuple(_in_brief(analysis, omissions))))
    byline = f"Written by DAGscope {version('dagscope')} on {date.today().isoformat()}."
    kept = tuple(chapter for chapter in chapters if chapter.blocks)
    return Report(request.title, byline, kept, text, tuple(omissions))


def _in_brief(analysis: Analysis, omissions: list[str]) -> Iterator[Block]:
    if isinstance(analysis.effect, EffectReport):
        question = effect.question(analysis)
        yield Paragraph(f"The question is {question}. Its answers hold if the graph is right.")
        yield effect.verdict_banner(analysis.effect)
    if isinstance(analysis.estimate, EffectEstimate):
        banner, best = effect.estimate_banner(analysis.estimate), analysis.estimate.best
        if best:
            banner = replace(banner, reason=" ".join((best.basis, banner.reason, *best.cautions)))
        yield banner
    if isinstance(analysis.check, ModelCheck):
        yield constraints.check_banner(analysis.check)
    elif isinstance(analysis.constraints, Listing):
        yield Banner(analysis.constraints.sentence, "The graph was not tested against data.")
    if isinstance(analysis.run, Discovery) and (analysis.kept_run or not analysis.graph.nodes):
        yield discovery.run_banner(analysis.run)
    for omission in omissions:
        yield Banner("A part is missing.", omission, "warning")
