"""Engine calls that the frame joins into one job. It runs in a worker, so it imports no Qt."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from dagscope.discovery.result import Discovery
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.drawing.picture import Emphasis, Picture, picture
from dagscope.formats.project import Project
from dagscope.graph.edge import Edge, Statement
from dagscope.graph.graph import Graph
from dagscope.queries.views import Derived, derive


def load_queries() -> None:
    for module in ("queries.explanation", "queries.separators"):
        import_module(f"dagscope.{module}")


def load_statistics() -> None:
    for module in ("data.reading", "discovery.fci"):
        import_module(f"dagscope.{module}")


def open_project(path: Path) -> tuple[Project, list[str]] | None:
    """Return the project in a file, or one around its graph, with what was assumed in reading it.

    A table gives None.
    """
    from dagscope.formats.graph_files import open_drawing
    from dagscope.formats.networks import open_network
    from dagscope.formats.project_file import read_project
    from dagscope.formats.recognition import holds_graph, holds_network, is_project

    if is_project(path):
        project = read_project(path)
        found = project.found and placed(project.found)
        return replace(project, drawing=placed(project.drawing), found=found), []
    if holds_network(path):
        model, drawing, remarks = open_network(path)
        return Project(placed(drawing), numbers=model), remarks
    if not holds_graph(path):
        return None
    drawing, remarks = open_drawing(path)
    return Project(placed(drawing)), remarks


def pasted_drawing(text: str) -> Drawing | None:
    """Return the graph that `text` describes, ready to draw, or None if it is a table."""
    from dagscope.formats.graph_files import from_text
    from dagscope.formats.recognition import is_graph_text

    return placed(from_text(text)) if is_graph_text(text) else None


def derived_drawing(drawing: Drawing, view: str, number: int) -> tuple[Derived, Drawing]:
    derived = derive(drawing.graph, view, number)
    return derived, placed(drawing.with_graph(derived.graph))


def routed(drawing: Drawing, emphasis: Emphasis) -> Picture:
    """Return the picture with its bounds worked out, for the window to start from."""
    shown = picture(drawing, emphasis)
    _ = shown.bounds
    return shown


def as_dag(drawing: Drawing, run: Discovery | None = None) -> tuple[Drawing, Statement]:
    from dagscope.discovery.redrawing import redrawn

    dag, guesses = redrawn(drawing.graph, run)
    return placed(drawing.with_graph(dag)), guesses


def explain_edge(
    graph: Graph, view: str, edge: Edge, at: str | None, number: int, note: str
) -> Statement:
    from dagscope.queries import explanation

    said = explanation.explain_edge(graph, view, edge, at, number)
    return replace(said, sentence=f"{said.sentence}\nYour note: {note}") if note else said


def explain_gap(graph: Graph, view: str, a: str, b: str, number: int) -> Statement:
    from dagscope.queries import explanation

    return explanation.explain_gap(graph, view, a, b, number)


def count_independences(graph: Graph, most: int) -> int:
    from dagscope.constraints.independences import implied_independences
    from dagscope.queries.pages import first

    page = first(implied_independences(graph, basis=True), most)
    return len(page.items) + page.more
