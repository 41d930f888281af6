"""From a gesture to the Separation tab's answer: python tests/benchmarks/separation_tab.py

Milliseconds of wall-clock time over 20 gestures, painting included. It uses the screen if there
is one.
"""

from random import Random
from statistics import median
from time import perf_counter, thread_time

from measuring import Stalls, discard, fresh_desk, heading, random_dag, row
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from dagscope_gui.document.stage import Selection
from dagscope_gui.jobs.task import Task
from driver import Driver


def timed(me, panel, gesture):
    """Return the time until all answers are painted, the CPU time of it, and the worst stall."""
    me.settle()
    tasks = panel.findChildren(Task)
    with Stalls() as stalls:
        start, used = perf_counter(), thread_time()
        gesture()
        assert any(task.running for task in tasks)
        while any(task.running for task in tasks):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        for _ in range(2):  # Layout, then paint.
            QApplication.processEvents()
        elapsed, used = perf_counter() - start, thread_time() - used
        return 1000 * elapsed, 1000 * used, max(stalls.gaps, default=0)


def report(job, nodes, runs, target=""):
    times, used, stalls = zip(*runs, strict=True)
    figures = (f"{each:.0f}" for each in (median(times), max(times), median(used), max(stalls)))
    row(job, f"{nodes:,}", *figures, target)


def measure(desk, nodes, edges, target):
    graph, random = random_dag(nodes, edges, nodes // 10), Random(0)
    x, y = next(
        (a, b)
        for a, b in zip(graph.observed[::-1], graph.observed[-2::-1], strict=False)
        if not graph.edges_between(a, b)
    )
    me = Driver.open(desk, graph.replace(exposure=x, outcome=y))
    panel = me.tab("Separation")
    others = [name for name in graph.observed if name not in (x, y)]
    clicks = [lambda n=name: me.click(n) for name in random.choices(others, k=10) for _ in range(2)]
    report("click to give a variable", nodes, [timed(me, panel, each) for each in clicks], target)
    runs = []
    for edge in random.sample(graph.edges, 10):
        me.stage.select(Selection(edges=frozenset([edge])))
        runs += [timed(me, panel, lambda k=key: me.key(k)) for key in ("Delete", "Ctrl+Z")]
    report("delete an edge, or undo that", nodes, runs, target)
    if nodes == 100:
        more = me.button("Show more", panel.paths).click
        report("Show more, up to 400 paths", nodes, [timed(me, panel, more) for _ in range(10)])
    discard(me.window)


if __name__ == "__main__":
    columns = "nodes", "median", "worst", "window's CPU", "longest stall", "target"
    heading("Milliseconds", "gesture", *columns)
    with fresh_desk() as desk:
        for size in ((15, 25, 16), (100, 300, 30), (300, 600, 100), (1000, 2000, "")):
            measure(desk, *size)
