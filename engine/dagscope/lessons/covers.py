"""What a gallery shows of a lesson. It computes none of its values."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dagscope.drawing.drawing import Drawing


class Cover(NamedTuple):
    name: str
    summary: str
    drawing: Drawing


def covers(paths: Sequence[Path]) -> Iterator[Cover]:
    """The drawing is that of the step marked `cover`, or else the first."""
    from dagscope.lessons.lesson_file import read_lesson  # The window imports only `Cover`.
    from dagscope.lessons.scenes import redrawn

    for path in paths:
        lesson, drawing = read_lesson(path), Drawing()
        last = next((n for n, step in enumerate(lesson.steps) if step.cover), 0)
        scenes = [scene for step in lesson.steps[:last] for scene in (step, step.then) if scene]
        for scene in (*scenes, lesson.steps[last]):
            drawing = redrawn(scene, drawing)
        yield Cover(path.stem, lesson.summary, drawing)
