"""Time the Effect tab, from an edit to its answer on screen: python edit_to_answer.py

Each random graph is asked several questions whose outcome descends from the exposure. The edits
draw and delete arrows into the outcome's causes, and adjust for or hide one of those. A time runs
until the window has been laid out and painted. Without a screen, Qt paints offscreen.
"""

from itertools import islice
from random import Random
from statistics import median
from time import perf_counter, process_time, thread_time

from measuring import Stalls, discard, fresh_desk, heading, random_dag, row
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import dagscope as ds
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope_gui.document import edits
from dagscope_gui.document.stage import Selection
from dagscope_gui.jobs.pool import quick_pool

SIZES = ((15, 22, 16), (100, 150, 30), (100, 300, 100), (300, 450, 100), (1000, 1500, None))
QUESTIONS = 8


def questions(graph, rng):
    """Yield an exposure, an outcome that it causes, and the outcome's other causes."""
    bits = graph.bits
    while True:
        x, y = rng.sample(graph.observed, 2)
        causes = bits.names(bits.ancestors(bits.mask([y])))
        others = [name for name in causes if name in graph.observed and name not in (x, y)]
        if x in causes and others:
            yield x, y, others


def edits_of(editor, y, other):
    arrow, latent = ds.Edge(other, "-->", y), editor.graph.latent
    draw = lambda: editor.attempt("Draw", edits.connect, [arrow])  # noqa: E731
    cut = lambda: editor.attempt("Cut", edits.delete, Selection(edges=frozenset([arrow])))  # noqa: E731
    yield from (cut, draw) if arrow in editor.graph.edges else (draw, cut)
    yield lambda: editor.set_roles("Adjust", adjusted=[other])
    yield lambda: editor.set_roles("Hide", latent=latent | {other})
    yield lambda: editor.set_roles("Measure", latent=latent)


def rest():
    while True:
        loop = QEventLoop()
        QTimer.singleShot(30, loop.quit)
        loop.exec()
        if not quick_pool().busy:
            return


def timed(panel, edit):
    """Return the ms until the verdict and the sets are painted, until all is, and of our CPU."""
    loop, times = QEventLoop(), []

    def painted():
        for _ in range(4):  # Layout requests climb a level at a time, and painting follows.
            QApplication.sendPostedEvents()
        times.append(perf_counter())

    def shown():
        if not times and "Adjustment" not in panel.outdated:
            painted()

    def finished():
        painted()
        loop.quit()

    panel.shown.connect(shown)
    panel.task.finished.connect(finished)
    start, cpu = perf_counter(), thread_time()
    edit()
    loop.exec()
    cpu = thread_time() - cpu
    panel.shown.disconnect(shown)
    panel.task.finished.disconnect(finished)
    return 1000 * (times[0] - start), 1000 * (times[-1] - start), 1000 * cpu


def window_row(desk, nodes, edges, target):
    graph = random_dag(nodes, edges, nodes // 10)
    window = desk.show(Project(placed(Drawing(graph))), "Benchmark")
    window.showNormal()
    window.resize(1280, 720)
    panel, editor, runs, stall = window.show_panel("Effect"), window.editor, [], 0
    rng = Random(nodes)
    for x, y, others in islice(questions(graph, rng), QUESTIONS):
        editor.set_roles("Ask", exposure=[x], outcome=[y], adjusted=[])
        for edit in edits_of(editor, y, rng.choice(others)):
            rest()
            with Stalls() as stalls:
                runs.append(timed(panel, edit))
            stall = max(stall, stalls.longest_ms)
    first, whole, cpu = zip(*runs, strict=True)
    figures = median(first), max(first), median(whole), max(whole), median(cpu), stall
    row(f"{nodes:,}", f"{edges:,}", *(f"{ms:.0f}" for ms in figures), target or "")
    discard(window)


def sets_row(nodes, edges):
    """The first 100 minimal sets, for the questions that have so many."""
    graph, times = random_dag(nodes, edges, 0), []
    for x, y, _ in islice(questions(graph, Random(nodes)), 60):
        fresh, start = graph.replace(), process_time()
        if len(list(islice(ds.adjustment_sets(fresh, x, y), 100))) == 100:
            times.append(1000 * (process_time() - start))
    row(f"{nodes:,}", f"{edges:,}", len(times), f"{median(times):.0f}", f"{max(times):.0f}", 50)


def main():
    heading(
        "Milliseconds; each is a median unless it is the worst", "nodes", "edges",
        "verdict and sets", "worst", "every card", "worst", "window's CPU", "longest stall",
        "target",
    )  # fmt: skip
    with fresh_desk() as desk:
        for size in SIZES:
            window_row(desk, *size)
    heading("The first 100 sets", "nodes", "edges", "questions", "CPU ms", "worst", "target")
    for edges in (1500, 2000, 3000):
        sets_row(1000, edges)


if __name__ == "__main__":
    main()
