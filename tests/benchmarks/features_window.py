"""The window's part of `features.py`: one sitting, on the files in the folder that it is given.

It is a process of its own, so each step pays for its imports as a user's first click does. A step
is timed from its gesture until every answer has arrived and is painted.
"""

import json
import sys
from pathlib import Path

from measuring import Stalls, fresh_desk
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from dagscope.discovery.signs.questions import DIRECTION
from dagscope_gui.application import warm_up
from dagscope_gui.document.stage import Selection
from dagscope_gui.jobs.pool import heavy_pool
from dagscope_gui.widgets.blocks import Row
from driver import LEFT, Driver, answer, pause, wait_until


def sitting(me, folder):
    """Yield the name of each step and its gesture. What lies between two is not timed."""
    window = me.window

    def close_dialogs():
        for dialog in window.findChildren(QDialog):
            dialog.reject()

    def click_row(words):
        rows = [row for row in me.settle().window.side.findChildren(Row) if row.isVisible()]
        QTest.mouseClick(next(row for row in rows if words in me.words(row)), LEFT)

    def load():
        window.open(folder / "data.csv")
        wait_until(QApplication.activeModalWidget)
        preview = QApplication.activeModalWidget()
        wait_until(preview.load.isEnabled)
        preview.load.click()
        wait_until(lambda: me.editor.project.data)

    me.tab("Model")
    yield "open and lay out a graph", lambda: window.open(folder / "graph.dagitty")
    yield "effect", lambda: me.tab("Effect")
    me.stage.select(Selection(edges=frozenset(me.graph.edges[:1])))
    yield "delete an edge", lambda: me.command("delete")
    yield "undo", lambda: me.command("undo")
    yield "tidy", lambda: me.command("tidy:down")
    yield "separation", lambda: me.tab("Separation")
    yield "list constraints", lambda: me.tab("Constraints")
    yield "PAG", lambda: me.view("PAG")
    yield "side by side", lambda: me.command("side_by_side")
    me.command("side_by_side")
    yield "summary", lambda: me.command("summary")
    yield "compare", lambda: me.command("compare")
    close_dialogs()
    yield "figure", lambda: me.command("export")
    close_dialogs()
    yield "the graph as text", lambda: me.activate().command("drawer:Text")
    yield "load a table", load
    yield "plot", lambda: me.command("show_plot")
    window.drawer.hide()
    yield "independence test", lambda: me.tab("Separation")
    me.tab("Effect")
    yield "estimate", lambda: me.press("Estimate")
    me.tab("Constraints")
    yield "test the graph", lambda: me.press("Test against data")
    yield "fit the graph", lambda: me.press("Fit and compare")
    yield "the Discover tab", lambda: me.tab("Discover")
    yield "discovery", lambda: me.press("Run")
    me.view("Drawn")
    from dagscope_gui.panels.discover.panel import SIGNS  # Not before the tab has paid for it.

    click_row(SIGNS)
    yield "direction of a pair", lambda: click_row(DIRECTION)
    answer(folder / "report.html")
    yield "report", lambda: (me.command("report"), wait_until((folder / "report.html").exists))
    yield "save", lambda: window.files.save_to(folder / "study.dagscope")
    me.tab("Model")
    yield "fit numbers", lambda: me.press("Fit to data")
    me.command("undo")
    yield "beliefs", lambda: me.press("Fill at random")
    yield "simulate", lambda: me.press("Simulate data")
    yield "the manual", lambda: me.command("manual")
    yield "the list of lessons", lambda: me.command("gallery")
    close_dialogs()

    def open_lesson():
        me.command("lesson:simpson")
        Driver(window.desk.windows[-1]).settle()

    yield "a lesson", open_lesson
    learner = Driver(window.desk.windows[-1])
    yield "its next step", lambda: learner.press("Next")
    yield "present", lambda: learner.command("present")


if __name__ == "__main__":
    with fresh_desk() as desk:
        me, figures = Driver.open(desk, "dag {}"), {}
        warm_up()
        pause(3000)
        wait_until(lambda: not heavy_pool().busy)
        for name, gesture in sitting(me, Path(sys.argv[1])):
            me.settle()
            with Stalls() as stalls:
                gesture()
                me.settle()
            figures[name] = stalls.seconds, stalls.longest_ms
    print(json.dumps(figures))
