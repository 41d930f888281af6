"""The Model tab's speed. Usage: python tests/benchmarks/model_tab.py [NETWORK_FILE...]

Without files it times random networks alone. It uses the screen if there is one.
"""

import random
import sys
from pathlib import Path
from statistics import median
from time import perf_counter, thread_time

from editor import dragging
from measuring import Stalls, discard, fresh_desk, random_dag
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope.models.filling import random_model
from dagscope_gui.application import warm_up
from dagscope_gui.jobs.work import open_project
from driver import Driver, pause
from model_driver import state, title


def until(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def spread_of(seconds):
    return f"median {1000 * median(seconds):.0f} ms, worst {1000 * max(seconds):.0f} ms"


def clicking(desk, name, project):
    """From the press of the button until the new bars, and the tab's sentence, are painted."""
    desk.preferences.tab = "Separation"
    u, start = Driver.open(desk, project), perf_counter()
    with Stalls() as opening:
        inference = u.tab("Model").inference
    nodes, rng, times, work = project.drawing.graph.nodes, random.Random(0), [], []
    print(f"{name}: {len(nodes)} variables; bars after {perf_counter() - start:.2f} s", end="")
    print(f" (longest stall {opening.longest_ms:.0f} ms). {inference.beliefs.accuracy.sentence}")
    with Stalls() as stalls:
        for variable in (
            rng.sample(nodes, min(15 if len(nodes) < 100 else 4, len(nodes))) * 2
        ):  # Observe, then let go.
            place = state(u, variable, 0)
            if not project.model.states[variable][9:]:
                u.hover(place)
                pause(30)
                start, spent, before = perf_counter(), thread_time(), inference.scenario
                u.click(place)
                assert inference.scenario != before
                until(lambda: inference.beliefs or inference.problem)
                QApplication.processEvents()
                until(lambda: not u.canvas.painting)
                times.append(perf_counter() - start)
                work.append(thread_time() - spent)
                u.settle()
    print(f"  click to repaint: {spread_of(times)}; longest stall {stalls.longest_ms:.0f} ms")
    print(f"  of which the window's processor time: {spread_of(work)}")
    hub = max(nodes, key=lambda name: len(project.drawing.graph.incident(name)))
    dragging(u, "dragging the node with most edges", title(u, hub))
    discard(u.window)


def brushing(desk):
    from dagscope_gui.panels.model.segmenting.dialog import Segmenter
    from model_driver import brush

    u = Driver.open(desk, "dag {}").command("segment")
    dialog = u.window.findChild(Segmenter)
    u.press("Try an example", dialog)
    for count in (500, 5000):
        dialog.count.setValue(count)
        for way in ("Most probable", "Marginals"):
            u.settle().press(way, dialog).press("Clear", dialog)
            brush(dialog, (0.5, 0.3), (0.5, 0.6))
            brush(dialog, (0.05, 0.1), (0.05, 0.9), foreground=False)
            rng, times = random.Random(0), []
            for _ in range(10 if count == 500 else 2):
                x, y = rng.uniform(0.1, 0.8), rng.uniform(0.1, 0.8)
                u.settle()
                start = perf_counter()
                brush(dialog, (x, y), (x + 0.1, y + 0.1), foreground=abs(x - 0.45) < 0.2)
                until(lambda: dialog.labelling)
                dialog.view.repaint()
                times.append(perf_counter() - start)
            found = len(dialog.view.scene.centres)
            print(f"{found} superpixels, {way.lower()}: stroke to repaint {spread_of(times)}")


def main(desk):
    warm_up()  # As the app does after its start.
    pause(3000)
    for path in map(Path, sys.argv[1:]):
        clicking(desk, path.name, open_project(path)[0])
    for size in (37, 370):
        graph = random_dag(size, 5 * size // 4, 0)
        clicking(desk, "random", Project(placed(Drawing(graph)), numbers=random_model(graph, 0)))
    brushing(desk)


if __name__ == "__main__":
    with fresh_desk() as desk:
        main(desk)
