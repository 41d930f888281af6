"""`dagscope report`: a whole analysis in one file."""

from dataclasses import replace
from pathlib import Path

import click

from dagscope.cli.estimate import contrast_options
from dagscope.cli.options import FILE, direct_option, graph_argument
from dagscope.cli.output import json_option, progress_bar, show
from dagscope.cli.table import load, reading_options
from dagscope.data.read_options import ReadOptions
from dagscope.errors import FileError
from dagscope.estimation.contrast import DIFFERENCE, Contrast
from dagscope.files import replacing
from dagscope.formats.graph_files import open_drawing
from dagscope.formats.project import Project
from dagscope.formats.recognition import is_project
from dagscope.report.document import Banner
from dagscope.report.request import Request


@click.command("report")
@graph_argument
@click.option("--data", type=FILE, help="A table; by default that of a project.")
@click.option("-o", "--output", type=FILE, required=True, help="The report: .html or .pdf.")
@click.option("--title", help="By default the name of GRAPH.")
@click.option("-x", "--exposure", multiple=True, metavar="NAME", help="By default the file's.")
@click.option("-y", "--outcome", multiple=True, metavar="NAME", help="By default the file's.")
@click.option("-z", "--adjusted", multiple=True, metavar="NAME", help="By default the file's.")
@direct_option
@contrast_options
@click.option(
    "--alpha", type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="The chance of a false alarm in testing the graph; by default a project's, or 0.05.",
)  # fmt: skip
@click.option("--no-search", is_flag=True, help="Start no search for a graph in the data.")
@click.option("--script", type=FILE, help="Also write the report's Python script to this file.")
@json_option
@reading_options
def command(
    file: Path, data: Path | None, output: Path, title: str | None, direct: bool,
    measure: str | None, level: str | None, reference: str | None, event: str | None,
    alpha: float | None, no_search: bool, script: Path | None, as_json: bool, reading: ReadOptions,
    **roles: tuple[str, ...],
) -> None:  # fmt: skip
    """Write a report on a graph or a project, with its figures, methods and a script."""
    from dagscope.report.writing import check_name, compose, save

    desktop = click.get_current_context().obj
    printer = desktop and desktop.printer
    check_name(output, printer)
    if script and script.suffix.lower() != ".py":
        raise FileError(f"The name of the script must end in .py, which {script.name} does not.")
    project = _opened(file)
    graph = project.drawing.graph.replace(**{role: n for role, n in roles.items() if n})
    project = replace(
        project,
        drawing=project.drawing.with_graph(graph),
        data=load(data, reading) if data else project.data,
        effect=replace(project.effect, direct=direct or project.effect.direct),
    )
    changing = roles["exposure"][0] if roles["exposure"] else ""
    scale = (measure or DIFFERENCE).replace("-", " ")
    chosen = changing or measure or level or reference or event
    contrast = Contrast(changing, "", level, reference, event, scale) if chosen else None
    request = Request(
        title or file.stem, (data or file).name, reading, contrast, alpha, not no_search
    )
    with progress_bar() as progress:
        report = compose(project, request, progress)
    save(report, output, printer)
    if script:
        with replacing(script) as stream:
            stream.write(report.script.encode())
    answers = [block for block in report.chapters[0].blocks if isinstance(block, Banner)]
    show(
        as_json,
        {"file": str(output), "answers": answers, "omissions": report.omissions},
        [*(f"{each.sentence} {each.reason}".rstrip() for each in answers), f"Wrote {output}."],
    )


def _opened(file: Path) -> Project:
    if is_project(file):
        from dagscope.formats.project_file import read_project

        return read_project(file)
    drawing, remarks = open_drawing(file)
    for remark in remarks:
        click.echo(f"Check: {remark}", err=True)
    return Project(drawing)
