"""The editor's speed and memory. Usage: python tests/benchmarks/editor.py

It uses the screen if there is one (xvfb-run will do), and reads memory from /proc.
"""

import gc
import random
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from measuring import Stalls, discard, fresh_desk, random_dag
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.formats.graph_files import write_drawing
from dagscope_gui.document import edits
from dagscope_gui.document.stage import Motion, Selection
from dagscope_gui.jobs.pool import close_pools, quick_pool
from dagscope_gui.preferences import home
from driver import LEFT, PLAIN, Driver, pause, wait_until

# Both end the process once their window has been painted.
BARE = """
import os
from PySide6.QtWidgets import QApplication, QWidget
class Window(QWidget):
    def paintEvent(self, event): os._exit(0)
application, window = QApplication([]), Window()
window.resize(1400, 860); window.show(); application.exec()
"""
OURS = """
import os
from dagscope_gui.canvas.surface import Surface
paint = Surface.paintEvent
Surface.paintEvent = lambda *args: (paint(*args), os._exit(0))
from dagscope_gui.launch import main
main()
"""


def start_up():
    def once(script):
        start = perf_counter()
        subprocess.run([sys.executable, "-c", script], check=True, stderr=subprocess.DEVNULL)
        elapsed = perf_counter() - start
        pause(200)  # Its worker ends.
        return elapsed

    bare, ours = map(median, zip(*[(once(BARE), once(OURS)) for _ in range(7)], strict=True))
    print(f"window up: {ours:.2f} s, {ours / bare:.1f} times a bare Qt window ({bare:.2f} s)")


def dragging(u, what, place, button=LEFT):
    start, frames = u.at(place), []
    u.hover(start)
    u._send(QTest.mousePress, start, button, PLAIN)
    for step in range(3, 93):
        before = perf_counter()
        u._send(QTest.mouseMove, start + QPoint(2 * step, step))
        QApplication.processEvents()
        frames.append(perf_counter() - before)
    with Stalls() as drop:
        u._send(QTest.mouseRelease, start + QPoint(184, 92), button, PLAIN)
        u.settle()
    rate, worst = len(frames) / sum(frames), 1000 * max(frames)
    print(f"  {what}: {rate:.0f} frames/s, worst {worst:.0f} ms, drop {drop.longest_ms:.0f} ms")


def moving_about(desk, drawing):
    u, graph = Driver.open(desk, drawing), drawing.graph
    hub = max(graph.nodes, key=lambda name: len(graph.incident(name)))
    print(f"{len(graph.nodes)} nodes, {len(graph.edges)} edges")
    for zoom in ("fitted", "life size"):
        dragging(u, f"{zoom}, dragging the node with most edges", hub)
        u.key("Ctrl+Z")
        dragging(u.settle(), f"{zoom}, panning", QPoint(40, 40), LEFT.MiddleButton)
        u.canvas.camera.look(complex(*drawing.positions[hub]), 1)
        u.settle()
    discard(u.window)


def opening(desk, drawing, name):
    path = home() / name
    write_drawing(drawing, path)
    u, start = Driver.open(desk, "dag {}"), perf_counter()
    with Stalls() as stalls:
        u.window.open(path)
        wait_until(lambda: u.canvas.picture.nodes)
        u.canvas.repaint()
        elapsed = perf_counter() - start
        u.settle()
    print(f"opening {name}: {elapsed:.2f} s, longest stall {stalls.longest_ms:.0f} ms")
    discard(u.window)


def megabytes(pid):
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1000


def undo_memory(desk):
    """In a process of its own: 500 moves, changes of role, renamings and deletions of edges."""
    u, rng = Driver.open(desk, random_dag(1000, 2000, 100)), random.Random(0)
    editor = u.editor
    with Stalls() as stalls:
        for step in range(500):
            name = rng.choice(u.graph.observed)
            if step % 4 == 0:
                at = edits.shifted(editor.drawing.positions[name], 30)
                editor.apply("Move", edits.moved(editor.project, Motion({name: at})))
            elif step % 4 == 1:
                editor.set_roles("Adjust", adjusted=u.graph.adjusted ^ {name})
            elif step % 4 == 2:
                editor.apply("Rename", editor.project.renamed({name: f"w{step}"}))
            else:
                editor.attempt("Delete", edits.delete, Selection(edges={rng.choice(u.graph.edges)}))
            pause(2)
    u.settle()
    gc.collect()
    own, workers = megabytes("self"), sum(megabytes(w.process.pid) for w in quick_pool().workers)
    print(
        f"{editor.history.count()} undo steps at 1,000 nodes: {own + workers:.0f} MB, of which "
        f"workers {workers:.0f}; an edit takes {stalls.usual_ms:.0f} ms"
    )


def main(desk):
    start_up()
    drawings = [placed(Drawing(random_dag(size, 2 * size, size // 10))) for size in (300, 1000)]
    for drawing in drawings:
        moving_about(desk, drawing)
    opening(desk, drawings[1], "1000.dagscope")
    opening(desk, Drawing(drawings[1].graph), "1000-without-positions.dagitty")
    opening(desk, Drawing(random_dag(10_000, 20_000, 1000)), "10000-without-positions.dagitty")
    close_pools()
    subprocess.run([sys.executable, __file__, "undo"], check=True)


if __name__ == "__main__":
    with fresh_desk() as desk:
        undo_memory(desk) if sys.argv[1:] == ["undo"] else main(desk)
