"""A large table in the window: how long each thing takes, and the longest stall meanwhile.

    python tests/benchmarks/tables_window.py [ROWS [COLUMNS]]

The window starts without pandas, as it does for a user, so the first stall includes its import.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from measuring import Stalls, fresh_desk, heading, row

from dagscope_gui.data.preview import ImportPreview
from dagscope_gui.jobs.pool import heavy_pool
from driver import Driver, wait_until

HERE = Path(__file__).parent


def timed(job, act, done):
    with Stalls() as stalls:
        act()
        wait_until(done, 600)
    row(job, f"{stalls.seconds:.2f}", f"{stalls.longest_ms:.0f}")


def main(desk, path):
    driver = Driver.open(desk, "dag { x20 -> x30 }")
    window, editor = driver.window, driver.editor
    heavy_pool().warm()
    wait_until(lambda: not heavy_pool().busy)

    def preview():
        return window.findChild(ImportPreview)

    def has_rows():
        return preview() and preview().table and preview().table.cells.summaries

    def space():
        return window.drawer.panel("Data").workspace

    def shows_data():
        data = editor.project.data
        return data and space().table.cells.dataset is data

    def step(job, change):
        before = editor.project.data
        timed(job, change, lambda: editor.project.data is not before and shows_data())
        wait_until(lambda: not space().notes.task.running)

    heading(path.name, "job", "s", "longest stall, ms")
    timed("open the file, to its first rows", lambda: window.open(path), has_rows)
    timed("from there to the whole table in the pane", preview().load.click, shows_data)
    timed("from there to the notes", lambda: None, lambda: not space().notes.task.running)
    timed("from there to the autosaved copy", lambda: None, lambda: not window.files.writing)

    from dagscope.data.steps import Filter, Rank

    name, table = editor.project.data.columns[-1], space().table
    step("ranks of a column", lambda: space().changes.take_steps([Rank(name)]))
    step("filter the rows", lambda: space().changes.take_steps([Filter(name, ">", ("9",))]))
    step("undo that", editor.history.undo)
    columns = editor.project.data.columns[-3:]
    timed("plot, split by a third", lambda: space().choose(columns), lambda: space().plot.plot.plot)
    driver.settle()
    window.drawer.parentWidget().setSizes([1, 10_000])
    driver.settle()
    bar, frames = table.verticalScrollBar(), []
    for place in range(100):
        start = perf_counter()
        bar.setValue(bar.maximum() * place // 100)
        table.repaint()
        frames.append(1000 * (perf_counter() - start))
    print(f"\nScrolling a tall table: {median(frames):.1f} ms a frame, at most {max(frames):.1f}.")

    from tables import peak_bytes

    size = len(editor.project.data.source) * len(editor.project.data.columns) * 8
    print(f"The window's process peaked at {peak_bytes() / size:.1f} times the table.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, fresh_desk() as desk:
        file = Path(folder, "table.csv")
        subprocess.run(
            [sys.executable, HERE / "tables.py", "--write", file, *sys.argv[1:]], check=True
        )
        main(desk, file)
