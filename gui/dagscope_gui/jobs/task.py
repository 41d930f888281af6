"""How the window asks the engine something without waiting for it."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from dagscope.errors import DagscopeError
from dagscope_gui.jobs.pool import Job, Pool, heavy_pool, quick_pool
from dagscope_gui.jobs.wire import Call


class WorkerError(Exception):
    """A fault of ours in a worker. The message is its traceback."""


class Task(QObject):
    """One question at a time: starting the next drops the one before, so no answer is stale.

    `heavy` is for work on data, or any that takes seconds.
    """

    result = Signal(object)  # Once, or for a generator once an item.
    progress = Signal(str, float)
    failed = Signal(object)  # A DagscopeError.
    finished = Signal()  # After the last result or a failure, but not after `cancel`.
    changed = Signal()  # It was started, was cancelled or has ended: see `running`.

    def __init__(self, parent: QObject, heavy: bool = False, pool: Pool | None = None) -> None:
        super().__init__(parent)
        self._pool = pool or (heavy_pool() if heavy else quick_pool())
        self._jobs: list[Job] = []  # At most one; a list, so that it outlives this object.
        self.destroyed.connect(partial(_cancel, self._pool, self._jobs))

    @property
    def running(self) -> bool:
        return bool(self._jobs)

    def start(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        """Call `function` in a worker. If it has a `progress` parameter, that feeds the signal."""
        _cancel(self._pool, self._jobs)
        call = Call(function, args, kwargs, _reports_progress(function))
        self._jobs.append(Job(call, self._deliver))
        self._pool.submit(self._jobs[0])
        self.changed.emit()

    def cancel(self) -> None:
        if self.running:
            _cancel(self._pool, self._jobs)
            self.changed.emit()

    def _deliver(self, event: str, value: Any) -> None:
        if event == "result":
            self.result.emit(value)
            return
        if event == "progress":
            self.progress.emit(*value)
            return
        self._jobs.clear()
        self.changed.emit()
        if event == "failed":
            self.failed.emit(value)
        elif event == "died":
            reason = "The computation was stopped from outside, perhaps for lack of memory."
            self.failed.emit(DagscopeError(f"{reason} Your work is safe; try again."))
        elif event == "crashed":
            self.failed.emit(DagscopeError("An unexpected error stopped this computation."))
        self.finished.emit()
        if event == "crashed":
            raise WorkerError(value)


def _cancel(pool: Pool, jobs: list[Job], *_: object) -> None:
    if jobs and isValid(pool):
        pool.cancel(jobs.pop())


def _reports_progress(function: Callable[..., Any]) -> bool:
    return hasattr(function, "__code__") and "progress" in signature(function).parameters
