"""What the benchmarks share. Importing it puts the tests' own helpers on the path."""

import os
import random
import sys
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from dagscope import Graph

sys.path.append(str(Path(__file__).parents[1]))

DAGSCOPE = Path(sys.executable).with_name("dagscope")


def random_dag(nodes, edges, hidden, seed=0):
    rng, names, pairs = random.Random(seed), [f"v{number}" for number in range(nodes)], set()
    while len(pairs) < edges:
        pairs.add(tuple(sorted(rng.sample(range(nodes), 2))))
    arrows = [(names[a], "-->", names[b]) for a, b in sorted(pairs)]
    return Graph(names, arrows, latent=rng.sample(names, hidden))


def timed(function, *args, clock=process_time):
    """Return the result, and the seconds that it took."""
    start = clock()
    return function(*args), clock() - start


def times(function, *args, runs=5, fresh=None, clock=process_time, budget=3):
    """The seconds of each run, until `budget` is spent. `fresh` makes a new first argument."""
    seconds = []
    while len(seconds) < runs and sum(seconds) < budget:
        first = [fresh()] if fresh else []
        seconds.append(timed(function, *first, *args, clock=clock)[1])
    return seconds


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(title, *cells):
    print(f"\n{title}\n")
    row(*cells)
    row("---", *["--:"] * (len(cells) - 1))


@contextmanager
def fresh_desk():
    """A desk with no preferences, on the screen if there is one (xvfb-run will do)."""
    from PySide6.QtCore import qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    from dagscope_gui.desk import Desk
    from dagscope_gui.jobs.pool import close_pools

    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in os.environ else "offscreen")
    qInstallMessageHandler(lambda *_: None)
    with TemporaryDirectory() as os.environ["DAGSCOPE_HOME"]:
        application = QApplication([])
        application.setQuitOnLastWindowClosed(False)
        desk = Desk()
        try:
            yield desk
        finally:
            for window in list(desk.windows):
                discard(window)
            close_pools()


def discard(window):
    window.files.saved = window.editor.project
    window.close()


class Stalls:
    """Times a `with` block, and how long in it the window's thread goes without serving a timer."""

    def __enter__(self):
        from PySide6.QtCore import Qt, QTimer

        self.gaps = []
        self._start = self._last = perf_counter()
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        return self

    def __exit__(self, *_):
        self._timer.stop()
        self._tick()

    def _tick(self):
        now = perf_counter()
        self.gaps.append(1000 * (now - self._last))
        self._last = now

    @property
    def seconds(self):
        return self._last - self._start

    @property
    def longest_ms(self):
        return max(self.gaps)

    @property
    def usual_ms(self):
        """The stall that one in ten exceeds."""
        return quantiles(self.gaps, n=10)[-1]
