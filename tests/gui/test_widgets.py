import time

import pytest
from PySide6.QtWidgets import QComboBox, QWidget

import dagscope as ds
from dagscope_gui.jobs.task import Task
from dagscope_gui.theme import theme
from dagscope_gui.widgets.formula import typeset
from dagscope_gui.widgets.layouts import Flow, column
from dagscope_gui.widgets.phrase import Phrase, chips
from dagscope_gui.widgets.progress import QUIET_MS, ProgressRow
from dagscope_gui.widgets.text import Label
from driver import pause, wait_until

LONG = "Household_income_before_taxes_and_transfers_in_year_of_birth"


@pytest.fixture(autouse=True)
def _fonts(qapp):
    theme()


def napkin(w="W"):
    graph = ds.parse_graph(f"dag {{ {w} -> R -> X -> Y  {w} <-> X  {w} <-> Y }}")
    return ds.identify(graph, "X", "Y").equation.mathml


def letters(box):
    return "".join(mark.text for mark in box.marks).replace(" ", "")


@pytest.mark.parametrize("width", [240, 300, 500])
def test_a_formula_wraps_to_its_width_and_loses_nothing(width):
    narrow, wide = typeset(napkin(LONG), width), typeset(napkin(LONG), 10_000)
    assert narrow.width <= width < wide.width
    assert letters(narrow) == letters(wide) and letters(wide).count(LONG) == 6


def test_a_fraction_has_its_bar_between_its_sums():
    marks = typeset(napkin(), 1000).marks
    (bar,) = (mark for mark in marks if mark.rule)
    top, bottom = (mark for mark in marks if mark.text == "∑")
    assert top.y < bar.y < bottom.y and bar.y == pytest.approx(0)


def test_a_long_name_wraps_in_a_label_and_on_a_pill():
    for make in (Label, lambda name: Phrase(*chips((name,)))):
        assert make(LONG).text() == LONG
        assert make(LONG).heightForWidth(230) >= 1.8 * make("A").heightForWidth(230)


def test_pills_that_are_left_out_are_counted():
    assert Phrase(*chips(tuple(map(str, range(100))))).text().endswith("19 and 80 more")


def test_a_flow_follows_a_part_that_grows(qtbot):
    label = Label("a", wrap=False)
    qtbot.addWidget(flow := Flow("first", label))
    flow.show()
    one_line = flow.heightForWidth(150)
    label.setText("a much longer second part")
    assert flow.heightForWidth(150) > 2 * one_line


def test_a_progress_row_shows_only_while_its_task_is_slow(qtbot):
    qtbot.addWidget(page := QWidget())
    task, seen = Task(page, heavy=True), []
    column(page).addWidget(row := ProgressRow(task, "Progress"))
    row.busy.connect(seen.append)
    page.show()
    task.start(time.sleep, 30)
    task.cancel()
    pause(QUIET_MS + 50)
    assert not seen
    task.start(time.sleep, 30)
    wait_until(row.isVisible)
    task.start(time.sleep, 30)  # Starting again does not make it flicker.
    assert seen == [True] and row.stage.text() == "Starting…"
    row.cancel.click()
    assert seen == [True, False] and not row.isVisible() and not task.running


def test_the_current_entry_of_an_open_list_can_be_read(qtbot):
    qtbot.addWidget(box := QComboBox())
    box.addItems(["MMMM", "Other"])
    box.show()
    box.showPopup()
    view = box.view()
    image = view.viewport().grab(view.visualRect(view.currentIndex()).adjusted(3, 3, -3, -3))
    image = image.toImage()
    shades = [image.pixelColor(x, image.height() // 2).lightness() for x in range(image.width())]
    box.hidePopup()
    assert max(shades) - min(shades) > 100
