"""From a click on Run to the PAG painted on the canvas, and the window's longest stall meanwhile.

Usage: python tests/benchmarks/discovery_window.py SHARED
"""

import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from measuring import Stalls, discard, fresh_desk, heading, row
from PySide6.QtTest import QTest

from dagscope import fci
from dagscope.data.bundled import sachs
from discovering import with_data
from driver import LEFT, Driver, wait_until

CASES = {
    "Sachs": ("guided", "classic"),
    "gauss-20": ("guided", "classic"),
    "gauss-50": ("guided", "classic"),
    "gauss-100": ("guided", "classic"),
    "discrete-50": ("guided", "classic"),
    "gauss-1000": ("guided", "rfci"),
}


def until_painted(me, act):
    """Return the seconds until a new run is on the screen, and the longest stall in ms."""
    before = me.editor.project
    with Stalls() as stalls:
        start = perf_counter()
        act()
        wait_until(lambda: not me.panel.runner.running, 600)
        assert me.editor.project.found is not before.found, me.panel.runner.problem
        wait_until(lambda: me.canvas.picture.drawing.graph == me.editor.project.run.pag)
        me.canvas.repaint()
        seconds = perf_counter() - start
        me.settle()  # The caveats may stall it too.
    return seconds, stalls.longest_ms


def measure(desk, frame, method):
    me = with_data(lambda project: Driver.open(desk, project), frame, method=method)
    runs, searches = [], []
    for _ in range(2 if frame.shape[1] > 500 else 4):  # The first warms both up.
        me.editor.history.setIndex(0)  # So that each run is laid out and painted afresh.
        runs.append(until_painted(me.settle(), lambda: QTest.mouseClick(me.button("Run"), LEFT)))
        start = perf_counter()
        fci(frame, method=method)
        searches.append(perf_counter() - start)
    seconds, stalls = zip(*runs[1:], strict=True)
    step = "waits for Run"
    if me.panel.runner.live:
        me.panel.home.sparsity.slider.setFocus()
        step = f"{median(until_painted(me, lambda: me.key('Left'))[0] for _ in range(3)):.2f}"
    discard(me.window)
    return f"{median(searches[1:]):.2f}", f"{median(seconds):.2f}", f"{max(stalls):.0f}", step


def main(desk, names):
    from workloads import make

    columns = "method", "search alone, s", "Run to PAG, s", "longest stall, ms", "slider step, s"
    heading("Discovery in the window", "data", *columns)
    for name in names:
        frame = sachs().frame if name == "Sachs" else make(name, 0)[0]
        for method in CASES[name]:
            row(name, method, *measure(desk, frame, method))


if __name__ == "__main__":
    sys.path.append(str(Path(sys.argv[1]) / "bench"))
    with fresh_desk() as desk:
        main(desk, sys.argv[2:] or CASES)
