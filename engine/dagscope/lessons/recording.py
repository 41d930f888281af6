"""A lesson as its maker sees it: whole states of the window, which can be put in any order."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from dagscope.errors import FileError
from dagscope.files import decode, read_bytes, replacing
from dagscope.formats.dagitty import format_drawing
from dagscope.formats.project import Project
from dagscope.formats.project_file import manifest_of, write_project
from dagscope.lessons.lesson import SUFFIX, Data, Lesson, Scene, Step
from dagscope.lessons.lesson_file import parse_lesson, read_lesson, written
from dagscope.lessons.playing import Shown, arranged, prepare_all
from dagscope.lessons.scenes import passed_on
from dagscope.lessons.values import State
from dagscope.models.scenario import Scenario

_IN_THE_STEP = ("drawing", "effect", "scenario", "separation")  # The rest needs a project file.
_OUR_FILE = re.compile(r"[0-9a-f]{16}\.dagscope")
_WORDS = {"text", "light"} | {*Step.__struct_fields__} - {*Scene.__struct_fields__, "then"}


@dataclass(frozen=True)
class Snapshot:
    """A step. `shown` includes its answer, and `words` has its texts and any exercise.

    `opening` is what a lesson file has it show before the answer, if that is not the usual.
    If it `holds_back`, its question comes with the evidence of the step before, and not its own.
    """

    shown: Shown
    words: Step = field(default_factory=Step)
    opening: Shown | None = None
    holds_back: bool = False

    @property
    def has_bars(self) -> bool:
        return self.shown.tab.startswith("Model") and self.shown.state.project.model is not None


@dataclass(frozen=True)
class Recording:
    """Without a `title`, the lesson is called after its file."""

    snapshots: tuple[Snapshot, ...] = ()
    title: str = ""
    summary: str = ""


def save_recording(recording: Recording, path: Path, draft: bool = False) -> Path | None:
    """Write the lesson, and beside it a folder for any data, models and searches.

    Raises `FileError` if it would not play, unless it is a `draft`. A lesson that was there then
    stays as it was. One that was typed has comments and equations that the maker would lose, so
    it is kept under another name, which is returned.
    """
    writer = _Writer(path.resolve())
    try:
        title, steps = recording.title or path.stem, writer.steps(recording)
        text = written(Lesson(title, steps, recording.summary))
        if not draft:
            list(prepare_all(parse_lesson(text, writer.folder.parent)))
        typed = None if draft else writer.keep_if_typed(path)
        with replacing(path) as stream:
            stream.write(text.encode(errors="replace"))
    except (OSError, FileError) as error:
        for file in writer.new_files:
            file.unlink(missing_ok=True)
        with suppress(OSError):
            writer.folder.rmdir()
        raise FileError(getattr(error, "strerror", None) or str(error)) from error
    with suppress(OSError, FileError):  # The lesson is whole with spare files too.
        writer.drop_spare_files(path)
    return typed


def read_recording(path: Path) -> Recording:
    """Open any lesson file to change it, even one whose words are at fault."""
    lesson, snapshots, before = read_lesson(path, draft=True), [], Project()
    for number, step in enumerate(lesson.steps):
        first, last = arranged(lesson, number)
        answer = step.then and Scene(text=step.then.text, light=step.then.light)
        words = Step(then=answer, **{key: getattr(step, key) for key in _WORDS})
        usual = Snapshot(last, words), Snapshot(last, words, holds_back=True)
        fitting = (each for each in usual if _alike(first, _opening(each, before)))
        snapshots.append(next(fitting, Snapshot(last, words, first)))
        before = last.state.project
    title = "" if lesson.title == path.stem else lesson.title
    return Recording(tuple(snapshots), title, lesson.summary)


def _opening(snapshot: Snapshot, before: Project) -> Shown:
    """A question hides the tab and views. Belief bars and a plot stay."""
    shown, project = snapshot.shown, snapshot.shown.state.project
    if snapshot.opening or not (snapshot.words.ask or snapshot.words.then):
        return snapshot.opening or shown
    if snapshot.holds_back and snapshot.has_bars and project.model:
        project = replace(project, scenario=before.scenario.within(project.model))
    tab = "Model" if snapshot.has_bars else "none"
    return Shown(State(project), tab=tab, drawer=shown.drawer, plot=shown.plot)


def _alike(one: Shown, other: Shown) -> bool:
    project = one.state.project
    same_else = one == replace(other, state=replace(other.state, project=project))
    return same_else and vars(project) == vars(other.state.project)


class _Writer:
    """Turns whole states into the changes from one to the next, and files what needs a file."""

    def __init__(self, path: Path) -> None:
        self.folder = path.with_name(f"{path.stem} files")
        self.new_files: list[Path] = []

    def steps(self, recording: Recording) -> tuple[Step, ...]:
        steps, before = [], Project()
        for snapshot in recording.snapshots:
            first, words = _opening(snapshot, before), snapshot.words
            start = self._changes(Shown(State(passed_on(before))), first)
            answer = self._changes(first, snapshot.shown)
            then = msgspec.structs.replace(words.then or Scene(), **answer)
            steps.append(
                msgspec.structs.replace(words, then=None if then == Scene() else then, **start)
            )
            before = snapshot.shown.state.project
        return tuple(steps)

    def keep_if_typed(self, path: Path) -> Path | None:
        if not path.exists():
            return None
        raw = read_bytes(path)
        with suppress(FileError):
            if _is_recorded(decode(raw, path.name)):
                return None
        names = (f"{path.stem} (as typed{f' {n}' * (n > 1)}){path.suffix}" for n in count(1))
        copy = next(each for each in map(path.with_name, names) if not each.exists())
        self.new_files.append(copy)
        with replacing(copy) as stream:
            stream.write(raw)
        return copy

    def drop_spare_files(self, path: Path) -> None:
        """Those that we wrote once, and that no lesson beside the folder names any more."""
        lessons = {path, *self.folder.parent.glob(f"*{SUFFIX}")}
        texts = "".join(decode(read_bytes(each), each.name) for each in lessons)
        for file in self.folder.iterdir():
            if _OUR_FILE.fullmatch(file.name) and file.name not in texts:
                file.unlink()

    def _changes(self, before: Shown, after: Shown) -> dict[str, Any]:
        old, new, keys = before.state.project, after.state.project, dict[str, Any]()
        if _filed(old) != _filed(new):
            keeps_data = new.data is not None and new.data is old.data
            old = passed_on(replace(new, data=None) if keeps_data else new)
            keys = {"project": self._file(old), "data": keeps_data or None}
        if new.drawing != old.drawing:
            keys["graph"] = format_drawing(new.drawing)
        was, now = _settings(before, old), _settings(after, new)
        return keys | {key: value for key, value in now.items() if value != was[key]}

    def _file(self, project: Project) -> str:
        """It is named by its content, so that saving again writes only what is new."""
        digest = sha256(manifest_of(project))
        if project.data is not None:
            from dagscope.data.storage import dump_choices

            digest.update(dump_choices(project.data))
        file = self.folder / f"{digest.hexdigest()[:16]}.dagscope"
        if not file.exists():
            self.folder.mkdir(exist_ok=True)
            self.new_files.append(file)
            write_project(project, file)
        return f"{self.folder.name}/{file.name}"


def _is_recorded(text: str) -> bool:
    """Return whether the text is laid out as we write it, and sets up no models or data itself."""
    lesson = parse_lesson(text, draft=True)
    scenes = [scene for step in lesson.steps for scene in (step, step.then) if scene]
    typed = any(s.model or s.potentials or s.search or isinstance(s.data, Data) for s in scenes)
    return not typed and text.splitlines() == written(lesson).splitlines()


def _filed(project: Project) -> dict[str, object]:
    return {key: value for key, value in vars(project).items() if key not in _IN_THE_STEP}


def _settings(shown: Shown, project: Project) -> dict[str, object]:
    scenario = project.scenario.within(project.model) if project.model else Scenario()
    return {
        "effect": project.effect,
        "observe": dict(scenario.observed),
        "do": dict(scenario.do),
        "population": scenario.population,
        "separate": project.separation,
        "view": shown.state.views,
        "tab": shown.tab,
        "sign": shown.sign,
        "drawer": shown.drawer,
        "plot": shown.plot,
    }
