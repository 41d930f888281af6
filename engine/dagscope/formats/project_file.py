"""The `.dagscope` file: a zip of `project.json` and the data. docs/project-file.md specifies it."""

import zlib
from dataclasses import fields, replace
from io import BytesIO
from pathlib import Path
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec

from dagscope.discovery.result import Discovery
from dagscope.discovery.settings import Settings
from dagscope.discovery.signs.questions import Inquiry
from dagscope.drawing.drawing import Drawing, Note, Point
from dagscope.errors import DagscopeError, FileError, LimitError
from dagscope.estimation.contrast import Contrast
from dagscope.files import PathLike, read_bytes, replacing
from dagscope.formats.project import Project
from dagscope.graph.edge import Edge
from dagscope.graph.graph import ROLES, Graph
from dagscope.graph.validity import checked_edge
from dagscope.models.brushwork import Brushwork
from dagscope.models.mechanisms import Mechanism, Potential, States
from dagscope.models.model import BayesianNetwork, MarkovField, Model
from dagscope.models.scenario import Scenario
from dagscope.queries.effect_options import EffectOptions
from dagscope.queries.separation_question import Question

SUFFIX = ".dagscope"
VERSION = 2
MAX_BYTES = 8 << 30  # Unpacked.
_MANIFEST, _DATA, _PICTURE = "project.json", "data/", "picture"
_PARTS = [field.name for field in fields(Project) if field.name != "data"]


class _Node(msgspec.Struct, omit_defaults=True):
    name: str
    at: Point | None = None
    roles: tuple[Literal["latent", "selected", "exposure", "outcome", "adjusted"], ...] = ()
    description: str = ""


class _Edge(msgspec.Struct, omit_defaults=True):
    edge: Edge
    bend: float | None = None
    note: str = ""


class _Drawing(msgspec.Struct, omit_defaults=True):
    kind: str
    nodes: list[_Node]
    edges: list[_Edge]
    notes: tuple[Note, ...] = ()


class _Numbers(msgspec.Struct, omit_defaults=True):
    graph: Graph
    states: dict[str, States]
    mechanisms: dict[str, Mechanism] = {}
    potentials: tuple[Potential, ...] = ()

    @staticmethod
    def of(model: Model) -> "_Numbers":
        return _Numbers(**{k: v for k, v in model.__getstate__().items() if k != "notes"})

    def model(self) -> Model:
        if self.graph.kind == "undirected":
            return MarkovField(self.graph, self.potentials, self.states)
        return BayesianNetwork(self.graph, self.mechanisms, self.states)


class _Header(msgspec.Struct):
    format: Literal["dagscope"]
    version: int


class _Manifest(_Header):
    has_data: bool  # A damaged archive can lose entries without a sign.
    drawing: _Drawing
    effect: EffectOptions
    search: Settings
    runs: tuple[Discovery, ...]
    shown_run: int | None
    found: _Drawing | None
    reading: Literal["lwf", "amp"] = "lwf"
    threshold: float = 0.0
    numbers: _Numbers | None = None
    scenario: Scenario = msgspec.field(default_factory=Scenario)
    brushwork: Brushwork | None = None  # The picture has an entry of its own.
    subgroup: tuple[str, ...] = ()
    contrast: Contrast = msgspec.field(default_factory=Contrast)
    separation: Question | None = None
    kept: list[tuple[str, _Drawing]] = []
    alpha: float = 0.05
    inquiry: Inquiry = msgspec.field(default_factory=Inquiry)


def manifest_of(project: Project) -> bytes:
    """Return all but the table, as JSON. Equal projects give equal bytes."""
    parts = {name: getattr(project, name) for name in _PARTS}
    drawings = {name: _stored(part) for name, part in parts.items() if isinstance(part, Drawing)}
    parts |= drawings | {"numbers": project.numbers and _Numbers.of(project.numbers)}
    parts["kept"] = [(title, _stored(each)) for title, each in project.kept.items()]
    if project.brushwork:
        parts["brushwork"] = msgspec.structs.replace(project.brushwork, picture=b"")
    manifest = _Manifest("dagscope", VERSION, project.data is not None, **parts)
    return msgspec.json.encode(manifest, enc_hook=_encode, order="deterministic")


def write_project(project: Project, path: PathLike) -> None:
    """Save atomically: if it fails or is interrupted, an earlier file at `path` stays whole."""
    files: dict[str, bytes | memoryview] = {_MANIFEST: manifest_of(project)}
    files |= {_PICTURE: project.brushwork.picture} if project.brushwork else {}
    if project.data is not None:
        from dagscope.data.storage import dump

        files |= {_DATA + name: content for name, content in dump(project.data).items()}
    with replacing(path) as stream, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in list(files):  # Freeing a big table all at once would hold up other threads.
            archive.writestr(name, files.pop(name))


def read_project(path: PathLike) -> Project:
    """Raises `FileError`, naming the file, if it is damaged or comes from a newer DAGscope."""
    name, raw = Path(path).name, read_bytes(path)
    try:
        with ZipFile(BytesIO(raw)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise LimitError(f"it unpacks to over {MAX_BYTES >> 30} GB")
            version = msgspec.json.decode(archive.read(_MANIFEST), type=_Header).version
            if version <= VERSION:
                return _project(archive)
    except (
        BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, DagscopeError,
        msgspec.DecodeError,
    ) as error:  # fmt: skip
        cause = str(error).strip('".')
        raise FileError(f"{name} is damaged, or is no DAGscope project ({cause}).") from error
    raise FileError(
        f"{name} was saved by a newer DAGscope, in format {version}; this one reads format "
        f"{VERSION}. Update DAGscope to open it."
    )


def _project(archive: ZipFile) -> Project:
    saved = msgspec.json.decode(archive.read(_MANIFEST), type=_Manifest, dec_hook=_decode)
    if saved.shown_run is not None and not 0 <= saved.shown_run < len(saved.runs):
        raise FileError(f"it has no search number {saved.shown_run}")
    data = None
    if saved.has_data:
        from dagscope.data.storage import digest, load

        names = [name for name in archive.namelist() if name.startswith(_DATA)]
        data = load({name.removeprefix(_DATA): archive.read(name) for name in names})
        if saved.version == 1:  # It named tables at random, so one loaded again seemed changed.
            old, data = data.origin, replace(data, origin=digest(data))
            saved.runs = tuple(
                replace(run, data_version=run.data_version.replace(old, data.origin, 1))
                for run in saved.runs
            )
    parts = {name: getattr(saved, name) for name in _PARTS}
    drawings = {name: _drawing(part) for name, part in parts.items() if isinstance(part, _Drawing)}
    parts |= drawings | {"numbers": saved.numbers and saved.numbers.model()}
    parts["kept"] = {title: _drawing(each) for title, each in saved.kept}
    if saved.brushwork:
        parts["brushwork"] = msgspec.structs.replace(
            saved.brushwork, picture=archive.read(_PICTURE)
        )
    return Project(data=data, **parts)


def _stored(drawing: Drawing) -> _Drawing:
    graph, roles = drawing.graph, drawing.graph.roles.items()
    nodes = [
        _Node(
            name,
            drawing.positions.get(name),
            tuple(role for role, holders in roles if name in holders),  # type: ignore[misc]
            drawing.descriptions.get(name, ""),
        )
        for name in graph.nodes
    ]
    edges = [_Edge(e, drawing.bends.get(e), drawing.edge_notes.get(e, "")) for e in graph.edges]
    return _Drawing(graph.kind, nodes, edges, drawing.notes)


def _drawing(stored: _Drawing) -> Drawing:
    nodes, edges = stored.nodes, {checked_edge(each.edge): each for each in stored.edges}
    roles = {role: [node.name for node in nodes if role in node.roles] for role in ROLES}
    return Drawing(
        Graph([node.name for node in nodes], edges, stored.kind, **roles),
        positions={node.name: node.at for node in nodes if node.at is not None},
        bends={edge: each.bend for edge, each in edges.items() if each.bend is not None},
        descriptions={node.name: node.description for node in nodes if node.description},
        edge_notes={edge: each.note for edge, each in edges.items() if each.note},
        notes=stored.notes,
    )


def _encode(value: Any) -> object:
    return _stored(Drawing(value)) if isinstance(value, Graph) else value.item()  # NumPy's.


def _decode(kind: type, value: object) -> Graph:
    return _drawing(msgspec.convert(value, _Drawing)).graph
