"""Reading and writing graphs in every format. A format's module loads when it is first used."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dagscope.drawing.drawing import Drawing
from dagscope.errors import FileError, LimitError
from dagscope.files import PathLike, decode, read_bytes, replacing
from dagscope.formats.catalog import FORMATS, checked_format, format_to_write, left_out
from dagscope.formats.draft import Draft, lookalikes
from dagscope.formats.recognition import format_of, holds_network, is_project, plain_lines
from dagscope.graph.graph import Graph

if TYPE_CHECKING:
    from dagscope.drawing.page import FigureOptions

MAX_BYTES = 64_000_000
DPI = 300
DPI_RANGE = (10, 2400)

Render = Callable[[str, Path, float], None]


class Opened(NamedTuple):
    """`remarks` say what was assumed where the file could be read in more than one way."""

    drawing: Drawing
    remarks: list[str]


@contextmanager
def _uncollected() -> Iterator[None]:
    """A large graph is many small objects and no garbage. Searching them would double the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_uncollected()
def read_graph(path: PathLike, format: str | None = None) -> Graph:
    """Return the graph in a file. Its format goes by content and suffix, unless it is named.

    Raises `FileError`, `GraphError` or `LimitError`.
    """
    if format == "project" or is_project(path) or (not format and holds_network(path)):
        return read_drawing(path).graph
    return _draft(_text_of(path), Path(path), format).graph()


def read_drawing(path: PathLike, format: str | None = None) -> Drawing:
    """As `read_graph`, with the positions and notes that the file has."""
    return open_drawing(path, format).drawing


@_uncollected()
def open_drawing(path: PathLike, format: str | None = None) -> Opened:
    if format == "project" or is_project(path):
        from dagscope.formats.project_file import read_project

        return Opened(read_project(path).drawing, [])
    if not format and holds_network(path):
        from dagscope.formats.networks import open_network

        return Opened(open_network(path).drawing, [])
    draft = _draft(_text_of(path), Path(path), format)
    if twins := lookalikes(draft.nodes):
        draft.remarks.append(f"{twins[0]} and {twins[1]} look alike, but are two variables here.")
    return Opened(draft.drawing(), draft.remarks)


def from_text(text: str, format: str | None = None) -> Drawing:
    """Return the drawing that `text` holds, in any format that can be read."""
    return _draft(text, Path("The text"), format).drawing()


def _text_of(path: PathLike) -> str:
    name = Path(path).name
    if Path(path).is_file() and Path(path).stat().st_size > MAX_BYTES:
        raise LimitError(f"{name} is larger than the {MAX_BYTES // 10**6} MB a graph file may be.")
    raw = read_bytes(path)
    if raw.startswith((b"%PDF", b"\x89PNG")):
        raise FileError(f"{name} is a picture, and a graph cannot be read from a picture.")
    return decode(raw, name)


def _draft(text: str, path: Path, key: str | None) -> Draft:
    text = plain_lines(text)
    if not text.strip():
        raise FileError(f"{path.name} is empty.")
    key = checked_format(key or format_of(text, path))
    if FORMATS[key].is_figure or key == "project":
        raise FileError(f"{path.name} is a picture, and a graph cannot be read from a picture.")
    draft: Draft = import_module(f"dagscope.formats.{key}").read(text)
    return draft


def write_graph(graph: Graph, path: PathLike, format: str | None = None) -> list[str]:
    """Write `graph` in the format of the suffix, or the one named. Say what was left out."""
    return write_drawing(Drawing(graph), path, format)


def write_drawing(
    drawing: Drawing,
    path: PathLike,
    format: str | None = None,
    options: "FigureOptions | None" = None,
    render: Render | None = None,
    dpi: float = DPI,
) -> list[str]:
    """As `write_graph`. PDF and PNG need `render`: `dagscope_gui.rendering.render_file`."""
    key = format_to_write(path, format)
    if key == "project":
        from dagscope.formats.project import Project
        from dagscope.formats.project_file import write_project

        write_project(Project(drawing=drawing), path)
    elif key in ("pdf", "png"):
        if render is None:
            raise FileError(f"Only the window and dagscope convert write {key.upper()}. Try .svg.")
        if format_to_write(path) != key:
            raise FileError(f"The name {Path(path).name} must end in .{key}.")
        render(to_text(drawing, "svg", options), Path(path), dpi)
    else:
        text = to_text(drawing, key, options, tabs=Path(path).suffix.lower() == ".tsv")
        # Excel takes a table for UTF-8 only if it is marked so.
        marked = ".csv" in FORMATS[key].suffixes and not text.isascii()
        with replacing(path) as stream:
            stream.write(text.encode("utf-8-sig" if marked else "utf-8", "replace"))
    return export_remarks(drawing, key)


@_uncollected()
def to_text(
    drawing: Drawing | Graph,
    format: str,
    options: "FigureOptions | None" = None,
    tabs: bool = False,
) -> str:
    """Return the drawing in a text format. With `tabs`, those stand between a table's cells."""
    drawing = Drawing(drawing) if isinstance(drawing, Graph) else drawing
    text: str
    if format in ("svg", "tikz"):
        text = getattr(import_module(f"dagscope.drawing.{format}"), f"to_{format}")(
            drawing, options
        )
    elif FORMATS[checked_format(format)].is_figure or format == "project":
        raise FileError(f"{FORMATS[format].title} is not a text format.")
    elif ".csv" in FORMATS[format].suffixes:
        from dagscope.formats.cells import format_rows

        text = format_rows(import_module(f"dagscope.formats.{format}").rows(drawing), tabs)
    else:
        text = import_module(f"dagscope.formats.{format}").format_drawing(drawing)
    return text


def export_remarks(drawing: Drawing, format: str) -> list[str]:
    """Return sentences on what the format leaves out of this drawing, or changes in it."""
    remarks = left_out(drawing, format)
    if format in ("tikz", "tetrad"):
        package = "drawing" if format == "tikz" else "formats"
        remarks += import_module(f"dagscope.{package}.{format}").remarks(drawing)
    return remarks
