"""Graphs with hundreds of variables, and lists that are longer than the window."""

from functools import partial

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor

from dagscope import Drawing, Graph
from dagscope.drawing.drawing import Point
from dagscope.drawing.picture import Emphasis
from dagscope_gui.canvas import surface
from dagscope_gui.document import edits
from dagscope_gui.document.stage import Motion
from dagscope_gui.jobs.pool import quick_pool
from dagscope_gui.widgets.blocks import Row
from driver import point_at


@pytest.fixture
def me(user):
    places = {f"v{n}": Point(120 * (n % 25), 80 * (n // 25)) for n in range(450)}
    arrows = [(f"v{n}", "-->", f"v{n + 25}") for n in range(425)]
    return user(Drawing(Graph(places, arrows), places))


def pixels(me):
    me.canvas.set_overlay(())
    return me.settle().canvas.grab().toImage()


def test_a_big_selection_looks_as_a_small_one_does_and_goes_away(me, monkeypatch):
    plain = pixels(me)
    kept = pixels(me.command("select_all"))
    monkeypatch.setattr(surface, "_MOST_LIVE", 10_000)
    me.canvas.update()
    assert plain != kept == pixels(me)
    monkeypatch.undo()
    me.key("Esc")
    assert pixels(me) == plain


def test_a_big_selection_is_carried_as_a_frame_and_moves_on_the_drop(me):
    before = me.command("select_all").editor.drawing.positions
    me.drag("v30", me.at("v30") + QPoint(30, 0), release=False)
    assert me.canvas.overlay
    assert me.canvas.picture.drawing.positions == before
    me.release()
    after = me.settle().canvas.picture.drawing.positions
    (shift,) = {round(after[name].x - at.x, 6) for name, at in before.items()}
    assert shift == pytest.approx(30 / me.canvas.camera.zoom, abs=1)


def test_shading_does_not_start_the_routing_again(me, monkeypatch):
    started, submit = [], quick_pool().submit
    monkeypatch.setattr(quick_pool(), "submit", lambda job: (started.append(job), submit(job)))
    places = {name: Point(at.x, 2 * at.y) for name, at in me.editor.drawing.positions.items()}
    me.editor.apply("Move", edits.moved(me.editor.project, Motion(places)))
    me.stage.emphasise("test", Emphasis(shaded=frozenset(["v3"])))
    shaded = me.settle().canvas.picture.nodes["v3"]
    assert (shaded.look.shaded, me.canvas.picture.nodes["v30"].at) == (True, places["v30"])
    assert [job.call.function.__name__ for job in started].count("routed") == 1
    assert not me.canvas.faded


def test_the_light_follows_the_row_that_scrolls_under_the_pointer(user, request):
    causes = " ".join(f"C{number}" for number in range(12))
    me = user(f"dag {{ U -> {{ {causes} }} }}")
    panel = me.tab("Constraints")
    me.press("Show more", panel)
    first, second = [row for row in panel.findChildren(Row) if row.isVisible()][:2]
    point_at(first)
    request.addfinalizer(partial(QCursor.setPos, QCursor.pos()))
    QCursor.setPos(first.mapToGlobal(first.rect().center()))
    assert me.settle().stage.lit == first.witness != second.witness
    me.window.side.tabs.currentWidget().verticalScrollBar().setValue(second.y() - first.y())
    assert me.settle().stage.lit == second.witness
