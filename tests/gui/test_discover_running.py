"""The Discover tab's first page: Run, the options, the slider, and what it says of the result."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dagscope import fci
from dagscope.data.bundled import sachs
from dagscope.data.matching import matched
from dagscope.data.steps import Filter
from dagscope.discovery.settings import Settings
from dagscope_gui.panels.discover import runner
from discovering import (
    ITS_PAG,
    TRUTH,
    after_run,
    named,
    open_page,
    row,
    select,
    slide,
    with_data,
)
from driver import LEFT, PLAIN, SHIFT, laid, pause, point_at, wait_until
from linear_data import edges, random_dag, sample


def weak_link():
    """X and Y correlate just so much that p is 0.03."""
    values = np.linalg.qr(np.c_[np.ones(200), np.random.default_rng(0).normal(size=(200, 3))])[0]
    x, noise, z = values.T[1:]
    return pd.DataFrame({"X": x, "Y": 0.155 * x + noise, "Z": z})


def start_long_search(user):
    me = with_data(user, sample(random_dag(40, 0), 5000), method="classic", test="nonlinear")
    QTest.mouseClick(me.button("Run"), LEFT)
    wait_until(me.panel.home.run_bar.progress.bar.isVisible)
    return me


def unfold_cautions(me):
    return me.press(next(line for line in me.words().split("\n") if "for caution" in line))


def type_into(me, name, text):
    QTest.mouseClick(named(me.panel, name), LEFT)
    me.key("Ctrl+A")
    me.type(text)


def test_without_data_the_tab_only_invites(user):
    me = user()
    me.tab("Discover")
    lines = me.words().split("\n")
    assert {"Load a table…", "Try the Sachs protein data"} <= set(lines)
    assert "Run" not in lines


def test_run_draws_the_pag_and_names_the_test(user):
    me = after_run(user)
    assert (me.stage.view, edges(me.shown)) == ("found", ITS_PAG)
    assert "found 5 edges among 6 variables in 3,000 rows" in me.words()
    assert me.editor.project.run.choice.sentence in me.words()
    me.key("Ctrl+Z")
    assert not me.editor.project.runs and not me.shown.nodes


def test_names_places_and_roles_come_from_the_drawing_and_outlast_a_rerun(user):
    drawn = laid("c [exposure] D [outcome] c -> D", c=(0, 0), D=(400, 300))
    me = after_run(user, drawn=drawn)
    found = me.editor.project.found
    assert (found.positions["c"], found.positions["D"]) == ((0, 0), (400, 300))
    assert (found.graph.exposure, found.graph.outcome) == ({"c"}, {"D"})
    me.drag("E", me.at("E") + QPoint(-30, 40))
    moved = me.editor.project.found.positions
    assert moved["E"] != found.positions["E"]
    select(me.press("Options: Guided"), "Method", "RFCI").press("Run")
    assert me.editor.project.run.settings.method == "rfci"
    assert me.editor.project.found.positions == moved


def test_every_option_reaches_the_search(user):
    me = with_data(user).press("Options: Guided")
    select(me, "Method", "Classic FCI")
    select(me, "Test", "Rank-based Fisher-z")
    select(me, "Depth", "0")
    select(me, "Colliders", "Max-p")
    QTest.mouseClick(named(me.panel, "Allow for selection bias"), LEFT, pos=QPoint(6, 8))
    type_into(me, "Alpha", "0,03")  # With a decimal comma, and no Enter.
    me.press("Run")
    options = {"test": "rank", "depth": 0, "collider_rule": "max-p", "selection": False}
    assert me.editor.project.run.settings == Settings("classic", 0.03, **options)
    assert me.shown == fci(sample(TRUTH), 0.03, method="classic", **options).pag
    me.press("Back to the defaults")
    assert me.editor.project.search == Settings()
    assert "This run had other settings" in me.words()


@pytest.mark.parametrize(("text", "cause"), [("5", "between 0 and 1"), ("low", "must be a number")])
def test_a_bad_alpha_is_named_and_starts_nothing(user, text, cause):
    me = with_data(user).press("Options: Guided")
    type_into(me, "Alpha", text)
    assert cause in me.press("Run").words()
    assert me.editor.project.search == Settings() and not me.editor.project.runs


def test_scrolling_the_tab_changes_no_setting(user):
    me = after_run(user).press("Options: Guided")
    for name in ("Method", "Fewer or more edges"):
        at, turn, phase = QPointF(9, 9), QPoint(0, -120), Qt.ScrollPhase.NoScrollPhase
        wheel = QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
        QApplication.sendEvent(named(me.panel, name), wheel)
    assert me.editor.project.search == Settings()


@pytest.mark.parametrize("method", ["classic", "guided"])
def test_the_slider_searches_as_it_moves_and_is_one_step_and_one_run(user, method):
    me = after_run(user, weak_link(), method=method)
    slider = me.panel.home.sparsity.slider
    assert not me.shown.edges
    slide(me, slider, 7, 9, 10, release=False)
    assert "X o-o Y" in edges(me.shown)
    me.release()
    assert me.editor.project.run.settings == me.editor.project.search != Settings(method)
    assert len(me.editor.project.runs) == 2
    me.key("Ctrl+Z")
    assert (len(me.editor.project.runs), me.shown.edges, slider.value()) == (1, (), 6)


def test_quick_keys_on_the_slider_end_at_the_last_value(user):
    me = after_run(user, weak_link(), method="classic")
    me.panel.home.sparsity.slider.setFocus()
    for key in ("Left", "Left", "Right", "Right", "Right", "Right"):
        me.key(key)
    assert edges(me.shown) == {"X o-o Y"}
    assert [run.settings.alpha for run in me.editor.project.runs] == [0.01, 0.05]
    me.key("Left")
    me.key("Ctrl+Z")  # Before the answer, which must then not arrive.
    assert [run.settings.alpha for run in me.settle().editor.project.runs] == [0.01]


def test_the_slider_never_replaces_a_run_of_another_method(user):
    me = after_run(user, weak_link(), method="classic").press("Options: Classic FCI")
    slide(me, me.panel.home.sparsity.slider, 8)
    slide(select(me, "Method", "RFCI"), me.panel.home.sparsity.slider, 9)
    kept = [(run.settings.method, run.settings.alpha) for run in me.editor.project.runs]
    assert kept == [("classic", 0.01), ("classic", 0.05), ("rfci", 0.1)]


def test_on_large_data_the_slider_waits_for_run(user, monkeypatch):
    monkeypatch.setattr(runner, "LIVE_CELLS", 100)
    me = after_run(user, weak_link(), method="classic")
    slide(me, me.panel.home.sparsity.slider, 9)
    assert not me.shown.edges and "Run again" in me.words()
    assert edges(me.press("Run").shown) == {"X o-o Y"}


def test_columns_set_aside_are_named(user):
    me = after_run(user, sample(TRUTH).assign(**{"<b>Same": 1.0}))
    me.press("1 column set aside")
    assert "<b>Same is set aside: it has the same value in every row." in me.words()
    assert edges(me.shown) == ITS_PAG


def test_conflicts_are_listed_and_dashed(user):
    me = after_run(user, sachs().frame, method="pc", collider_rule="standard")
    doubt = row(unfold_cautions(me), "The evidence conflicts")
    point_at(doubt)
    dashed = {edge for edge, figure in me.canvas.picture.edges.items() if figure.look.dashed}
    assert dashed and dashed == me.stage.lit.edges


def test_a_test_that_suits_the_data_is_one_click_away(user):
    x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 400))
    me = after_run(user, pd.DataFrame({"X": x, "Y": x**2 + noise}), method="rfci")
    assert not me.shown.edges and "along a curve" in me.press("1 reason for caution").words()
    assert edges(me.press("Use the nonlinear test").shown) == {"X o-o Y"}


def test_data_that_cannot_be_searched_say_why(user):
    me = after_run(user, pd.DataFrame({"X": np.sin(np.arange(30)), "Y": 1.0}))
    assert "An analysis needs two columns, but only X is usable." in me.words()


def test_a_run_on_other_data_is_never_shown_as_current(user):
    me = open_page(after_run(user), "Findings")
    me.editor.update("Filter", data=me.editor.project.data.then(Filter("A", ">", ("0",))))
    assert "The data have changed since this run." in me.words()
    assert "Findings" not in me.words()
    me.tab("Effect")
    assert "The data have changed" in me.card
    me.click(("C", "-->", "D"))
    assert "The data have changed" in me.card
    me.key("Ctrl+Z")
    assert "changed" not in me.card


def test_loading_the_same_table_again_changes_nothing(user):
    me = user()
    me.panel = me.tab("Discover")
    select(me.command("load_sachs").press("Options: Guided"), "Method", "RFCI").press("Run")
    before = me.editor.project.data
    me.command("remove_data")
    assert "The data have changed" in me.words()
    me.command("load_sachs")
    assert me.editor.project.data is not before
    assert "changed" not in me.words() and "Findings" in me.words()


def test_the_whole_first_page_fits_a_small_screen(user):
    frame = sachs().frame.assign(Same=1.0)
    me = after_run(user, frame, "dag { PKA -> PKC }", method="pc", collider_rule="standard")
    assert "1 column set aside, " in me.words() and "Against your drawing" in me.words()
    assert not me.panel.parentWidget().parentWidget().verticalScrollBar().isVisible()


def test_a_run_outlasts_a_new_name_but_not_a_new_column(user):
    me = after_run(user, drawn="dag { C -> D }").view("Drawn")
    me.double_click("D")
    me.key("Ctrl+A")
    me.type("Pain\n")
    assert "changed" not in me.words() and "C --> Pain" in edges(me.view("From data").shown)
    me.click("A")
    me.click("Pain", SHIFT)
    assert "A and Pain look independent given C" in me.words()
    me.editor.update("Match", data=matched(me.press("Back").editor.project.data, "F", "Pain"))
    assert "The data have changed" in me.words()
    assert "E o-> Pain" in edges(me.press("Run").shown) and "changed" not in me.words()


def test_progress_and_cancel(user):
    me = start_long_search(user)
    wait_until(lambda: me.panel.home.run_bar.progress.bar.value() > 0)
    me.press("Cancel")
    pause(50)
    assert me.button("Run") and not me.editor.project.runs


def test_new_data_stop_the_search(user):
    me = start_long_search(user)
    me.command("remove_data")
    assert not me.editor.project.runs and "Load a table…" in me.words()


def test_a_result_does_not_take_the_canvas_from_someone_who_has_moved_on(user):
    me = with_data(user)
    QTest.mouseClick(me.button("Run"), LEFT)
    me.tab("Effect")
    assert me.stage.view == "drawn" and "found 5 edges" in me.card
    assert edges(me.press("Show it").shown) == ITS_PAG
