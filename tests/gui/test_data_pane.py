"""The data pane: the table, steps, matching, notes and the plot."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLabel

from dagscope import Dataset
from dagscope.data.steps import Log, Rank
from dagscope.formats.project import Project
from dagscope.formats.project_file import read_project
from dagscope_gui.document.examples import example_with_data
from dagscope_gui.theme import theme
from data_driver import activate, cells, choose_entry, click_header, enter, pick
from driver import SHIFT, laid

CTRL = Qt.KeyboardModifier.ControlModifier
GRAPH = laid("Rain -> Crop Soil -> Crop", Rain=(0, 0), Soil=(200, 0), Crop=(100, 90))


def farm():
    rng = np.random.default_rng(0)
    rain = rng.normal(size=300)
    frame = pd.DataFrame({"rain_mm": rain, "crop": np.exp(rain + rng.normal(size=300))})
    frame["grade"] = ["low", "high", "mid"] * 100
    frame.loc[1, "rain_mm"] = np.nan
    return frame


@pytest.fixture
def opened(user):
    def open_pane(frame=None, drawing=GRAPH):
        driver = user(Project(drawing, Dataset(farm() if frame is None else frame)))
        driver.key("Ctrl+J")
        return driver, driver.settle().window.drawer.panel("Data").workspace

    return open_pane


def choose(driver, space, name, *entry):
    click_header(space.table, name, on_type=True)
    choose_entry(*entry)
    dialog = driver.settle().window.findChild(QDialog)
    return dialog and activate(dialog)


def page(driver, space, title):
    bar = space.pages.tabBar()
    index = next(n for n in range(bar.count()) if bar.tabText(n).startswith(title))
    QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
    return driver.words(space.pages)


def data(driver):
    return driver.settle().editor.project.data


def test_the_last_of_a_million_rows_and_the_summaries_in_sight(opened):
    values = np.arange(1_000_000) + 0.5
    values[:3] = np.nan
    driver, space = opened(pd.DataFrame({"x": values}))
    table = space.table
    assert cells(table, "x", 4) == ["missing"] * 3 + ["3.5"]
    assert "3 missing" in table.model().headerData(0, Qt.Horizontal, Qt.ToolTipRole)
    table.setFocus()
    driver.key("Ctrl+End")
    assert table.rowAt(table.viewport().height() - 30) > 999_990
    assert "999999.5" in table.currentIndex().data(Qt.ToolTipRole)


def test_steps_are_undone_removed_and_saved_with_the_data(opened, tmp_path):
    driver, space = opened()
    raw = cells(space.table, "crop")
    choose(driver, space, "crop", "Take the log")
    assert float(cells(space.table, "crop")[0]) == pytest.approx(np.log(farm().crop[0]), 1e-5)
    driver.activate().key("Ctrl+Z")
    driver.settle()
    assert cells(space.table, "crop") == raw
    driver.key("Ctrl+Shift+Z")
    choose(driver, space, "rain_mm", "Replace by ranks")
    driver.window.files.save_to(path := tmp_path / "farm.dagscope")
    driver.settle()
    pd.testing.assert_frame_equal(read_project(path).data.frame, data(driver).frame)
    assert "1. Take the log of crop" in page(driver, space, "Steps (2)")
    assert data(driver.press("Remove")).steps == (Rank("rain_mm"),)


def test_a_step_that_does_not_apply_says_why_and_changes_nothing(opened):
    driver, space = opened()
    choose(driver, space, "rain_mm", "Take the log")
    assert "with no logarithm" in driver.card
    assert not driver.editor.history.count()


def test_edits_in_quick_succession_are_all_kept(opened):
    driver, space = opened()
    space.changes.take_logs(["crop"])
    space.changes.take_steps([Rank("rain_mm")])
    driver.editor.set_roles("Exposure", exposure={"Rain"})
    assert data(driver).steps == (Log("crop"), Rank("rain_mm"))
    assert driver.graph.exposure == {"Rain"}


def test_texts_are_put_in_order_and_numbers_cut_into_bins(opened):
    driver, space = opened()
    dialog = choose(driver, space, "grade", "Ordinal")
    driver.press("Move down", dialog).press("Move down", dialog).press("Use this order", dialog)
    assert data(driver).frame.grade.cat.categories.tolist() == ["low", "mid", "high"]
    choose(driver, space, "crop", "Cut into bins")
    enter(driver, "4")
    assert data(driver).frame.crop.value_counts().tolist() == [75] * 4
    assert data(driver).types["crop"] == "ordinal"


def test_rows_are_filtered_by_a_typed_value_or_by_ticks(opened):
    driver, space = opened()
    dialog = choose(driver, space, "rain_mm", "Filter the rows")
    enter(driver, "wet")
    assert "“wet” is not one" in driver.words(dialog)
    dialog.value.selectAll()
    enter(driver, "0")
    wet = farm().query("rain_mm >= 0")
    assert f"{len(wet)} of 300 rows" in driver.words(space)
    dialog = activate(driver.press("Filter rows…").window.findChild(QDialog))
    pick(dialog.column, "grade")
    activate(dialog)
    driver.settle()
    enter(driver, " ")
    assert data(driver).rows == space.table.model().rowCount() == (wet.grade == "high").sum()


def test_a_code_is_marked_as_missing_in_one_column(opened):
    driver, space = opened(pd.DataFrame({"age": [30.0, 99, 41, 98], "kg": [99.0, 70, 64, 81]}))
    choose(driver, space, "age", "Mark values as missing")
    enter(driver, "98; 99")
    driver.settle()
    assert cells(space.table, "age") == ["30", "missing", "41", "missing"]
    assert cells(space.table, "kg")[0] == "99"


def test_several_columns_are_changed_at_once_from_the_keyboard(opened):
    driver, space = opened(farm().drop(columns="grade"))
    space.table.setFocus()
    driver.key("Ctrl+A")
    driver.key("Return")
    choose_entry("All 2 selected", "Replace by ranks")
    assert data(driver).steps == (Rank("rain_mm"), Rank("crop"))
    assert driver.editor.history.count() == 1


def test_a_node_without_a_column_is_matched_or_hidden_and_a_column_added(opened):
    driver, space = opened()
    assert "Rain and Soil have none" in driver.words(space)
    driver.press("Use rain_mm").press("Mark as hidden")
    assert (data(driver).matches, driver.graph.latent) == ({"rain_mm": "Rain"}, {"Soil"})
    assert "Every observed variable has its column" in driver.words(space)
    driver.press("Add it")
    assert "grade" in driver.shown.nodes
    assert "grade has the" in driver.press("Show 1 matched by the very same name").words(space)


def test_any_column_can_be_matched_by_hand_and_unmatched(opened):
    driver, space = opened(drawing=laid("Soil", Soil=(0, 0)))
    driver.press("Choose one…").type("gra\n")
    assert "Soil has the column grade" in driver.words(space)
    assert "Soil has no column" in driver.press("Unmatch").words(space)


def test_selecting_variables_plots_them_and_a_third_splits_the_plot(opened):
    driver, space = opened()
    driver.press("Use rain_mm").click("Rain")
    driver.click("Crop", SHIFT)
    driver.settle()
    plot = space.plot.plot
    assert plot.isVisible()
    assert (plot.plot.x.name, plot.plot.y.name, len(plot.plot.panels)) == ("rain_mm", "crop", 1)
    click_header(space.table, "grade", CTRL)
    driver.settle()
    assert [panel.title for panel in plot.plot.panels] == ["high", "low", "mid"]
    driver.press("Split by: grade").type("nothing\n")
    driver.settle()
    assert len(plot.plot.panels) == 1


@pytest.mark.parametrize("names", [("rain_mm", "crop"), ("grade", "crop"), ("grade", "grade")])
def test_each_kind_of_plot_is_painted(opened, names):
    driver, space = opened()
    space.choose(names)
    page(driver, space, "Plot")
    image = space.plot.plot.grab().toImage()
    seen = {image.pixelColor(x, y).name() for x in range(image.width()) for y in range(40, 100)}
    assert seen & {theme().colours["lit"], theme().colours["outcome"]}


def test_faulty_columns_are_named_and_a_long_tail_is_fixed_in_one_click(opened):
    driver, space = opened(farm().assign(inches=lambda f: f.rain_mm / 25.4, wave=1.0))
    words = page(driver, space, "Notes")
    assert "rain_mm is set aside: it repeats inches" in words
    assert "wave is set aside: it has the same value" in words
    assert data(driver.press("Take its log")).steps == (Log("crop"),)
    assert "long tail" not in driver.words(space)


def test_a_curve_is_noticed_and_the_test_changed_in_one_click(opened):
    x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 500))
    driver, space = opened(pd.DataFrame({"x": x, "y": x * x + noise / 5}))
    assert "curve" in page(driver, space, "Notes")
    assert driver.press("Use the nonlinear test").editor.project.search.test == "nonlinear"
    assert driver.press("Choose the test automatically").editor.project.search.test == "auto"


def test_names_that_look_like_markup_stay_text(opened):
    names = ["BMI<a30", "<b>Air</b> & dust", "=1+1", "a_b%", "年齢"]
    driver, space = opened(pd.DataFrame(np.eye(5), columns=names))
    assert all(name in driver.words(space) for name in names)
    assert all(label.textFormat() == Qt.PlainText for label in space.findChildren(QLabel))
    tip = space.table.model().headerData(1, Qt.Horizontal, Qt.ToolTipRole)
    assert "&lt;b&gt;Air&lt;/b&gt; &amp; dust" in tip
    assert set(names) < set(driver.press("Add them all").graph.nodes)


def test_all_likely_columns_are_matched_in_one_step(opened):
    frame = farm().rename(columns={"grade": "soils"})
    driver, space = opened(frame)
    driver.press("Use rain_mm and soils")
    assert "Every observed variable has its column" in driver.words(space)
    assert driver.editor.history.count() == 1


def test_a_likely_marker_goes_in_one_click_and_only_from_its_column(opened):
    frame = farm().assign(age=[99, *[20, 31, 25, 28, 33] * 59, 22, 23, 24, 26], kg=range(50, 350))
    driver, space = opened(frame)
    assert "In age, “99” is unlike" in page(driver, space, "Notes")
    frame = data(driver.press("Mark it as missing")).frame
    assert (frame.age.isna().sum(), frame.kg.isna().sum()) == (1, 0)
    assert "is unlike" not in driver.words(space)


def test_a_scale_of_answers_becomes_ordinal_in_one_click(opened):
    driver, space = opened()
    assert "low < mid < high" in page(driver, space, "Notes")
    assert data(driver.press("Use the order")).types["grade"] == "ordinal"
    assert "ordered answers" not in driver.words(space)


def test_the_plot_opens_on_the_question_and_outlasts_a_click(user):
    me = user(example_with_data("Card's college study (an instrument)"))
    view = me.command("show_plot").window.drawer.panel("Data").workspace.plot.plot
    me.click("City")
    me.settle()
    assert view.isVisible()
    assert (view.plot.x.name, view.plot.y.name) == ("educ", "lwage")

    me.stage.notify("Even in the little room that the drawer leaves, this covers no variable.")
    lowest = me.settle().canvas.picture.nodes["Ability"].bounds.bottom
    assert me.canvas.to_screen(1j * lowest).y() < me.window.board.active.card.y()
