"""Reading and writing `.lesson` files, which are TOML."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

import msgspec
import tomli_w

from dagscope.discovery.signs.questions import METHODS
from dagscope.errors import DagscopeError, FileError, LimitError
from dagscope.files import PathLike, decode, read_bytes
from dagscope.lessons import expressions
from dagscope.lessons.lesson import OTHERWISE, Contents, Data, Lesson, Step
from dagscope.lessons.values import look_up

MAX_STEPS = 200
_KEYS = [key for part in (Contents, Step, Data) for key in part.__struct_fields__]


def read_lesson(path: PathLike, draft: bool = False) -> Lesson:
    """Raises `FileError`, which names the step and the key at fault.

    The words and exercises of a `draft` may be half written.
    """
    file = Path(path)
    return parse_lesson(decode(read_bytes(file), file.name), file.resolve().parent, draft)


def parse_lesson(text: str, folder: Path | None = None, draft: bool = False) -> Lesson:
    with blaming("This is no lesson"):
        contents = msgspec.convert(tomllib.loads(text), Contents)
        if not contents.step:
            raise FileError("it has no [[step]].")
        if len(contents.step) > MAX_STEPS:
            raise LimitError(f"it has over {MAX_STEPS} steps.")
    steps = []
    for number, table in enumerate(contents.step, 1):
        with blaming(f"Step {number}"):
            step = msgspec.convert(table, Step)
            steps.append(step if draft else _checked(step))
    return Lesson(contents.title, tuple(steps), contents.summary, folder)


def written(lesson: Lesson) -> str:
    head = {"title": lesson.title} | ({"summary": lesson.summary} if lesson.summary else {})
    parts = [tomli_w.dumps(head)]
    for step in lesson.steps:  # One at a time, since short ones would become inline tables.
        keys = _without_none(msgspec.to_builtins(step))
        keys = {key: keys[key] for key in ("title", "text", "ask") if key in keys} | keys
        table = tomli_w.dumps({"step": keys}, multiline_strings=True)
        parts.append("[[step]]\n" + table.removeprefix("[step]\n"))
    return "\n".join(parts)


def _without_none(table: dict[str, object]) -> dict[str, object]:
    return {
        key: _without_none(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not None
    }


@contextmanager
def blaming(place: str) -> Iterator[None]:
    try:
        yield
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`").replace("Object contains unknown field", "no key")
        unknown = re.match(r"no key `(.+?)`", cause)
        close = get_close_matches(unknown[1].lower(), _KEYS, 1) if unknown else []
        hint = f" Did you mean `{close[0]}`?" if close and f"`{close[0]}`" not in cause else ""
        raise FileError(f"{place}: {'there is ' * bool(unknown)}{cause}.{hint}") from error
    except RecursionError as error:
        raise FileError(f"{place}: its brackets are nested too deeply.") from error
    except (tomllib.TOMLDecodeError, DagscopeError) as error:
        raise FileError(f"{place}: {error}") from error


def _checked(step: Step) -> Step:
    if step.choices and step.goal:
        raise FileError("an exercise has `choices` or a `goal`, not both.")
    if step.click and not step.goal:
        raise FileError("`click` needs a `goal`, by which the clicks are judged.")
    if (step.choices or step.goal) and not step.ask:
        raise FileError("an exercise needs `ask`, which puts the question.")
    if step.goal and not (step.click or step.then):
        raise FileError("a `goal` without `click` needs a [step.then] that reaches it.")
    scenes = [step, step.then] if step.then else [step]
    methods = [method.title for method in METHODS]
    for sign in (scene.sign[0] for scene in scenes if scene.sign and scene.sign[0] not in methods):
        raise FileError(f"there is no method “{sign}”. There are: {'; '.join(methods)}.")
    texts = [step.watch, step.ask, *step.choices, *(scene.text for scene in scenes)]
    conditions = [*step.goals, *(each for each in step.choices.values() if each != OTHERWISE)]
    found = [expressions.parse(each) for each in conditions]
    found += [expressions.parse(scene.light) for scene in scenes if scene.light]
    for text in texts:
        found += [part for part in expressions.split(text) if not isinstance(part, str)]
    for expression in found:
        for call in expression.calls:
            look_up(call.name)
    return step
