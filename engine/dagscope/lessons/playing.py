"""A step made ready to show, with its answer, and the judging of a learner's try."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, combinations, islice

from dagscope.errors import DagscopeError, FileError
from dagscope.formats.project import Project
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import ROLES
from dagscope.lessons.evaluation import Span, Text, evaluate, filled, judged, plain
from dagscope.lessons.expressions import parse
from dagscope.lessons.lesson import OTHERWISE, Lesson, Scene, Step
from dagscope.lessons.lesson_file import blaming
from dagscope.lessons.scenes import passed_on, set_up
from dagscope.lessons.values import State
from dagscope.lessons.values.graphs import checked_view
from dagscope.queries.separation_question import Question

MOST_TRIED = 4096  # Sets of variables, in search of the answer to a clicking exercise.


@dataclass(frozen=True)
class Shown:
    state: State
    text: Text = ()
    tab: str = "none"
    drawer: str = "none"
    sign: tuple[str, ...] = ()
    plot: tuple[str, ...] = ()
    lit: Witness = field(default_factory=Witness)


@dataclass(frozen=True)
class Choice:
    label: str
    right: bool
    reason: Statement


@dataclass(frozen=True)
class Ready:
    """There is an `obstacle` where no clicks reach the goal, and saying so is the answer."""

    step: Step
    first: Shown
    ask: Text = ()
    choices: tuple[Choice, ...] = ()
    answer: Shown | None = None
    obstacle: Statement | None = None


def prepare(lesson: Lesson, number: int) -> Ready:
    """Work out step `number`, from 0. Raises `FileError`, which names the step at fault."""
    step, (first, last) = lesson.steps[number], arranged(lesson, number)
    with blaming(f"Step {number + 1}"):
        shown = _told(step, first)
        shown = replace(shown, state=replace(shown.state, clicked=clicked(step, shown.state)))
        ready = Ready(step, shown, filled(step.ask, shown.state), _choices(step, shown.state))
        filled(step.watch, shown.state)  # A slip of the author's shows now, not as the learner's.
        return _with_answer(ready, last) if step.hides_answer else ready


def arranged(lesson: Lesson, number: int) -> tuple[Shown, Shown]:
    """Return what the step shows before and after its answer, without its words."""
    done = _arranged_so_far(lesson)
    for step in lesson.steps[len(done) : number + 1]:
        before = Shown(State(passed_on(done[-1][1].state.project) if done else Project()))
        with blaming(f"Step {len(done) + 1}"):
            first = _after(step, before, lesson)
            done.append((first, _after(step.then, first, lesson) if step.then else first))
    return done[number]


def prepare_all(lesson: Lesson) -> Iterator[Ready]:
    for number in range(len(lesson.steps)):
        yield prepare(lesson, number)


def judge(step: Step, state: State) -> tuple[bool, Statement]:
    """Return whether the goal is reached, with the reason of the first condition that fails."""
    try:
        verdicts = []
        for goal in step.goals:
            verdicts.append(judged(goal, state))
            if not verdicts[-1][0]:
                return verdicts[-1]
    except DagscopeError as error:  # As when the learner has deleted a variable.
        return False, Statement(str(error))
    return verdicts[0]


def watched(step: Step, state: State) -> Text:
    try:
        return filled(step.watch, state)
    except DagscopeError as error:
        return (Span(str(error)),)


def adds_to(project: Project, known: Sequence[Project]) -> bool:
    """Return whether it has a variable, a note or a table that none of the `known` has."""
    names = {name for each in known for name in each.drawing.graph.nodes}
    notes = {note.text for each in known for note in each.drawing.notes}
    tables = {each.data.origin for each in known if each.data}
    return not (
        names.issuperset(project.drawing.graph.nodes)
        and notes.issuperset(note.text for note in project.drawing.notes)
        and (project.data is None or project.data.origin in tables)
    )


def clicked(step: Step, state: State) -> tuple[str, ...]:
    """Return what * stands for."""
    if step.click in ROLES:
        return tuple(sorted(state.project.drawing.graph.roles[step.click]))
    question = state.project.separation
    return question.given if step.click == "given" and question else state.clicked


def with_clicked(step: Step, state: State, names: tuple[str, ...]) -> State:
    """Raises `DagscopeError` if one of them cannot take the part."""
    project, question = state.project, state.project.separation
    graph = project.drawing.graph
    if step.click in ROLES:
        drawing = project.drawing.with_graph(graph.replace(**{step.click: names}))
        project = replace(project, drawing=drawing)
    elif step.click == "given" and question:
        project = replace(project, separation=question._replace(given=names))
    return replace(state, project=project, clicked=names)


def why_not_clickable(step: Step, state: State, name: str) -> str:
    graph, question = state.project.drawing.graph, state.project.separation or Question()
    if name not in graph.index:
        return f"{name} is not in the drawing."
    if name in (*question.x, *question.y, *graph.exposure, *graph.outcome):
        return f"{name} is one end of the question."
    if name in graph.latent and step.click != "latent":
        return f"{name} is hidden: nobody has measured it."
    if name in graph.selected and step.click != "selected":
        return f"{name} is selected, so it is held fixed already."
    return ""


@lru_cache(maxsize=8)
def _arranged_so_far(lesson: Lesson) -> list[tuple[Shown, Shown]]:
    return []


def _after(scene: Scene, before: Shown, lesson: Lesson) -> Shown:
    project, views = set_up(scene, before.state.project, lesson.folder), before.state.views
    if scene.view is not None:
        views = (scene.view,) if isinstance(scene.view, str) else scene.view
        if len(views) not in (1, 2):
            raise FileError("`view` is one view, or two to show side by side.")
    state = State(project, tuple(map(checked_view, views)))
    tab = "Discover/Signs" if scene.sign else scene.tab or before.tab
    if scene.plot:
        if project.data is None or len(scene.plot) < 2:
            raise FileError("`plot` needs `data`, and two or three of their columns.")
        project.data.require(*scene.plot)
    drawer = "Data" if scene.plot else scene.drawer or before.drawer
    plot = (before.plot if scene.plot is None else scene.plot) if drawer == "Data" else ()
    return Shown(state, (), tab, drawer, scene.sign or before.sign, plot)


def _told(scene: Scene, shown: Shown) -> Shown:
    reason = evaluate(parse(scene.light), shown.state).reason if scene.light else None
    lit = reason.witness if reason else Witness()
    return replace(shown, text=filled(scene.text, shown.state), lit=lit)


def _choices(step: Step, state: State) -> tuple[Choice, ...]:
    found = {label: judged(c, state) for label, c in step.choices.items() if c != OTHERWISE}
    rest = not any(holds for holds, _ in found.values())
    _, reason = max(found.values(), key=lambda each: each[0], default=(False, Statement("")))
    choices = tuple(
        Choice(plain(filled(label, state)), *found.get(label, (rest, reason)))
        for label in step.choices
    )
    right = [choice.label for choice in choices if choice.right]
    if choices and len(right) != 1:
        raise FileError(f"one choice must be right, but the engine finds {len(right)}.")
    return choices


def _with_answer(ready: Ready, last: Shown) -> Ready:
    step, state = ready.step, replace(last.state, clicked=ready.first.state.clicked)
    solution = _solution(step, state) if step.click else None
    impossible = step.click and solution is None
    if impossible and not step.may_be_impossible:
        raise FileError("no set of variables reaches the goal.")
    answer = _told(step.then or Scene(), replace(last, state=solution or state))
    reason = next((choice.reason for choice in ready.choices if choice.right), Statement(""))
    if step.goal:
        reached, reason = judge(step, answer.state)
        if not (reached or step.click):
            raise FileError(f"[step.then] does not reach the goal. {reason}")
    if impossible:
        reason = replace(reason, sentence=f"No set will do. With nothing chosen: {reason}")
    if not (step.then and step.then.light is not None):
        answer = replace(answer, lit=reason.witness)
    if not answer.text:
        answer = replace(answer, text=(Span(reason.sentence),))
    return replace(ready, answer=answer, obstacle=reason if impossible else None)


def _solution(step: Step, state: State) -> State | None:
    """Return the state after the fewest clicks that reach the goal."""
    nodes = state.project.drawing.graph.nodes
    free = [name for name in nodes if not why_not_clickable(step, state, name)]
    sets = chain.from_iterable(combinations(free, size) for size in range(len(free) + 1))
    for names in islice(sets, MOST_TRIED):
        if judge(step, tried := with_clicked(step, state, names))[0]:
            return tried
    if next(sets, None):
        raise FileError(f"none of the {MOST_TRIED:,} smallest sets reaches the goal.")
    return None
