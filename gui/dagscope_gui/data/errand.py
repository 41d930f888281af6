"""Work on a table that the window already holds."""

import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from PySide6.QtCore import QObject, Signal

from dagscope.errors import DagscopeError
from dagscope_gui.jobs.pool import Job
from dagscope_gui.jobs.task import Task
from dagscope_gui.jobs.wire import Call


class Errand(Task):
    """A `Task` on a thread: for a few passes of NumPy over some columns, which release the GIL.

    A worker would need its own copy of the table, and send back another for every undo step.
    """

    def start(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        self.cancel()
        self._jobs.append(Job(Call(function, args, kwargs, False), self._deliver))
        _runner().submit(self._jobs[0])
        self.changed.emit()


def run_errand(
    parent: QObject, take: Callable[[Any], object], function: Callable[..., Any], *args: Any
) -> None:
    """Call `function` on the errands' thread, once, and `take` its result."""
    errand = Errand(parent)
    errand.result.connect(take)
    errand.finished.connect(errand.deleteLater)
    errand.start(function, *args)


class _Runner(QObject):
    _heard = Signal(object, str, object)

    def __init__(self) -> None:
        super().__init__()
        self._thread = ThreadPoolExecutor(1)
        self._heard.connect(self._hear)

    def submit(self, job: Job) -> None:
        self._thread.submit(self._run, job)

    def _run(self, job: Job) -> None:
        if job.cancelled:
            return
        try:
            self._heard.emit(job, "result", job.call.function(*job.call.args, **job.call.kwargs))
        except DagscopeError as error:
            self._heard.emit(job, "failed", error)
        except Exception:  # noqa: BLE001  (The window shows it in its error dialog.)
            self._heard.emit(job, "crashed", traceback.format_exc())
        else:
            self._heard.emit(job, "finished", None)

    def _hear(self, job: Job, event: str, value: object) -> None:
        if not job.cancelled:
            job.deliver(event, value)


@cache
def _runner() -> _Runner:
    return _Runner()
