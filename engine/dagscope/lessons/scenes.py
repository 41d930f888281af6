"""The project that a scene sets up, from the one before it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dagscope.discovery.settings import Settings
from dagscope.drawing.drawing import Drawing, Point
from dagscope.drawing.layout import placed
from dagscope.errors import FileError
from dagscope.formats.dagitty import parse_drawing
from dagscope.formats.project import Project
from dagscope.graph.graph import ROLES, as_names
from dagscope.lessons.lesson import Data, Names, Scene
from dagscope.lessons.values.graphs import dagitty_text
from dagscope.models.mechanisms import Equation, Shift
from dagscope.models.model import BayesianNetwork, MarkovField, Model
from dagscope.models.scenario import Scenario
from dagscope.queries.separation_question import Question

if TYPE_CHECKING:
    from dagscope.data.dataset import Dataset


def set_up(scene: Scene, project: Project, folder: Path | None) -> Project:
    if scene.project is not None:
        from dagscope.formats.project_file import read_project

        read = read_project(_beside(folder, scene.project))
        project = replace(read, data=project.data) if scene.data is True else read
    project = replace(project, drawing=redrawn(scene, project.drawing))
    if scene.effect is not None:
        project = replace(project, effect=scene.effect)
    if scene.model is not None or scene.potentials is not None or scene.states:
        project = replace(project, numbers=_model(scene, project))
    project = replace(project, scenario=_scenario(scene, project))
    if scene.data is not None and scene.data is not True:
        data = _data(scene.data, project, folder) if scene.data else None
        project = replace(project, data=data, runs=(), shown_run=None, found=None)
    if scene.search is not None:
        project = _searched(project, scene.search)
    if scene.separate is not None:
        project = replace(project, separation=_question(scene.separate, project))
    return project


def passed_on(project: Project) -> Project:
    """Return what the next step starts from: all but what lasts for one step."""
    return replace(project, scenario=Scenario(), separation=None)


def redrawn(scene: Scene, before: Drawing) -> Drawing:
    drawing = before if scene.graph is None else parse_drawing(dagitty_text(scene.graph))
    graph = drawing.graph
    roles = {
        role: frozenset(graph.require(as_names(names)))
        for role in ROLES
        if (names := getattr(scene, role)) is not None
    }
    if not (scene.graph is not None or scene.at or roles):
        return before
    if roles:
        taken = frozenset().union(*roles.values())
        graph = graph.replace(**{role: held - taken for role, held in graph.roles.items()} | roles)
    graph.require(scene.at)
    at = {name: Point(*place) for name, place in scene.at.items()}
    positions = {**before.positions, **drawing.positions, **at}
    return placed(replace(drawing, positions=positions).with_graph(graph))


def _question(sides: tuple[Names, Names, Names], project: Project) -> Question:
    question, drawing = Question(*map(as_names, sides)), project.drawing
    drawn = question.places.keys() <= drawing.graph.index.keys()
    graph = (drawing if drawn else project.found or drawing).graph
    return Question(*map(graph.require, question))


def _model(scene: Scene, project: Project) -> Model | None:
    """Variables that the scene leaves out keep the mechanisms that they had."""
    if scene.model is False:
        return None
    graph = project.drawing.graph
    if scene.potentials is not None:
        known = project.numbers.states if project.numbers else {}
        states = {name: known[name] for name in graph.nodes if name in known}
        return MarkovField(graph, scene.potentials, states | scene.states)
    written = scene.model if isinstance(scene.model, dict) else {}
    new = {name: Equation(m) if isinstance(m, str) else m for name, m in written.items()}
    before = project.numbers
    old = before.mechanisms if isinstance(before, BayesianNetwork) else {}
    kept = {name: old[name] for name in graph.nodes if name in old and name not in new}
    states = {name: before.states[name] for name in graph.nodes if before and name in old}
    # A variable keeps the names of its states; numbers for states follow from a new equation.
    named = {n: s for n, s in states.items() if n in kept or (s and not s[0].strip("-").isdigit())}
    return BayesianNetwork(graph, kept | new, named | scene.states)


def _scenario(scene: Scene, project: Project) -> Scenario:
    changes: dict[str, Any] = {}
    for field, settings in (("observed", scene.observe), ("do", scene.do)):
        if settings is not None:
            changes[field] = {name: _setting(project, name, s) for name, s in settings.items()}
    if scene.population is not None:
        changes["population"] = scene.population
    return replace(project.scenario, **changes) if changes else project.scenario


def _setting(project: Project, name: str, setting: str | float) -> str | float:
    if (model := project.model) is None:
        raise FileError("`observe` and `do` need a model.")
    states = model.states[model.graph.require(name)[0]]
    state = setting if isinstance(setting, str) or not states else f"{setting:g}"
    if (state not in states) if states else isinstance(state, str):
        raise FileError(f"{name} is {' or '.join(states) or 'a number'}, and never {state}.")
    return state


def _data(source: Data, project: Project, folder: Path | None) -> "Dataset":
    if sum(map(bool, (source.simulate, source.file, source.table, source.bundled))) != 1:
        raise FileError("`data` needs one of `simulate`, `file`, `table` and `bundled`.")
    from dagscope.data import bundled
    from dagscope.data.reading import read_table
    from dagscope.data.reading.sources import Pasted
    from dagscope.data.steps import Log

    if source.simulate:
        data = _simulated(source, project)
    elif source.bundled:
        data = getattr(bundled, source.bundled)()
    else:
        table = _beside(folder, source.file) if source.file else Pasted(source.table.strip())
        data = read_table(table, frequency=source.counts)
    numeric = [name for name, kind in data.types.items() if kind == "continuous" and source.log]
    return data.then(*(Log.suiting(name, data.frame[name]) for name in numeric))


def _simulated(source: Data, project: Project) -> "Dataset":
    from dagscope.models.simulation import simulate

    if project.model is None:
        raise FileError("`simulate` needs a model.")
    environments = {
        label: {name: Shift(*shift) for name, shift in shifts.items()}
        for label, shifts in source.shifts.items()
    }
    return simulate(project.model, source.simulate, source.seed, environments=environments or None)


def _searched(project: Project, settings: Settings) -> Project:
    from dagscope.data.matching import names_in_graph
    from dagscope.discovery.fci import discover

    if (data := project.data) is None:
        raise FileError("`search` needs `data`.")
    names = names_in_graph(data, project.drawing.graph, keep_spare=True)
    run = discover(data.select(names), settings)
    run = replace(run, data_version=data.version, columns={n: c for c, n in names.items()})
    known = {**(project.found.positions if project.found else {}), **project.drawing.positions}
    found = placed(Drawing(positions=known).with_graph(run.pag))
    runs = (*project.runs, run)
    return replace(project, search=settings, runs=runs, shown_run=len(runs) - 1, found=found)


def _beside(folder: Path | None, name: str) -> Path:
    """A lesson from someone else may not read the learner's own files."""
    path = (folder / name).resolve() if folder and "\0" not in name else None
    if not (folder and path and path.is_relative_to(folder)):
        raise FileError(f"{name} is not in the lesson's own folder.")
    return path
