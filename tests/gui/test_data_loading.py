"""The import preview: dropping, pasting and opening tables, and settling what is ambiguous."""

import subprocess
import sys

import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from dagscope.data.steps import Filter, Log
from dagscope_gui.data.preview import ImportPreview
from data_driver import activate, cells, choose_entry, click_header, enter, pick
from driver import LEFT, PLAIN, wait_until

GERMAN = "Survey 2024\n\nage;pay;town\n34;1,5;Köln\n51;-999;Bonn\n47;2,25;Köln\n"


def drop(driver, path):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(str(path))])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(300, 300), Qt.DropAction.CopyAction, files, LEFT, PLAIN)
        QApplication.sendEvent(driver.window, event)
    return preview_of(driver)


def paste(driver, text):
    QApplication.clipboard().setText(text)
    driver.key("Ctrl+V")
    return preview_of(driver)


def preview_of(driver):
    return activate(driver.settle().window.findChild(ImportPreview))


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "survey.csv").write_text(text, "utf-8")
        return path

    return save


def test_a_dropped_file_is_shown_as_understood_and_loaded_by_enter(user, saved):
    driver = user()
    preview = drop(driver, saved(GERMAN))
    assert "3 rows and 3 columns." in driver.words(preview)
    assert preview.form.fields["separator"].currentText() == "semicolon (found)"
    assert cells(preview.table, "pay") == ["1.5", "-999", "2.25"]
    assert driver.editor.project.data is None
    enter(driver)
    assert "survey.csv: 3 rows" in driver.words(driver.window.drawer)
    driver.activate().key("Ctrl+Z")
    assert "No data yet" in driver.words(driver.window.drawer)


def test_a_marker_typed_just_before_enter_counts(user, saved):
    driver = user()
    drop(driver, saved(GERMAN)).form.fields["missing"].setFocus()
    enter(driver, "-999")
    assert driver.settle().editor.project.data.frame.pay.isna().tolist() == [False, True, False]


def test_an_ambiguous_number_waits_for_the_decimal_mark(user):
    driver = user()
    preview = paste(driver, "a;b\n1.234;2\n2.345;3\n")
    assert "could be 1.234 or 1234" in driver.words(preview)
    assert not preview.load.isEnabled()
    assert "1.234;2" in preview.lines.toPlainText()
    assert preview.focusWidget() is preview.form.fields["decimal"]
    pick(preview.form.fields["decimal"], "comma")
    driver.settle().press("Load", preview)
    assert driver.editor.project.data.frame.a.tolist() == [1234, 2345]


def test_a_matrix_asks_for_its_sample_size(user):
    driver = user().command("drawer:Data")
    QTest.mouseClick(driver.window.drawer.panel("Data"), LEFT)
    preview = paste(driver, "\ta\tb\na\t1\t0.4\nb\t0.4\t1\n")
    assert "Give its sample size" in driver.words(preview)
    driver.type("250")
    wait_until(lambda: preview.reading)
    driver.settle().press("Load", preview)
    assert "from a sample of 250" in driver.words(driver.window.drawer)
    assert cells(driver.window.drawer.panel("Data").workspace.table, "b") == ["0.4", "1"]


def test_another_sheet_can_be_chosen(user, tmp_path, monkeypatch):
    with pd.ExcelWriter(path := tmp_path / "trial.xlsx") as book:
        for sheet in ("first", "R&D"):
            frame = pd.DataFrame({"x": [1.5, 2, 3], sheet: [4.5, 5, 7]})
            frame.to_excel(book, sheet_name=sheet, index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    preview = preview_of((driver := user()).press("Load data…"))
    assert not preview.form.fields["separator"].isVisible()
    pick(preview.form.fields["sheet"], "R&D")
    driver.settle().press("Load", preview)
    assert driver.editor.project.data.columns == ("x", "R&D")


def test_a_type_is_changed_in_the_preview_unless_it_cannot_be(user, saved):
    driver = user()
    preview = drop(driver, saved(GERMAN))
    for name, entry in (("age", "Ignored"), ("town", "Continuous")):
        click_header(preview.table, name, on_type=True)
        choose_entry(entry)
        driver.settle()
    assert "town holds text" in driver.words(preview)
    types = driver.press("Load", preview).editor.project.data.types
    assert (types["age"], types["town"]) == ("ignored", "categorical")


def test_a_doubt_past_the_first_rows_is_shown_before_loading(user, saved):
    rows = "".join(f"{row * 7 % 101}.5,{row % 13}.25\n" for row in range(3000))
    driver = user()
    driver.window.open(saved(f"x,y\n{rows}see note,1\n"))
    wait_until(lambda: driver.window.findChild(ImportPreview))
    preview = driver.window.findChild(ImportPreview)
    driver.press("Load", preview)
    assert "“see note” in data row 3,001" in driver.words(preview)
    assert driver.editor.project.data is None
    assert driver.press("Load", preview).editor.project.data.rows == 3001


def test_what_is_no_table_says_why_and_leaves_the_data_alone(user, saved):
    driver = user().command("load_sachs").activate()
    data = driver.editor.project.data
    preview = drop(driver, saved('{"rows": [1, 2]}'))
    assert "is JSON" in driver.words(preview)
    enter(driver)
    assert driver.press("Cancel", preview).editor.project.data is data
    assert data.rows == 7466


def test_the_window_needs_no_pandas_until_there_are_data():
    modules = "dagscope_gui.commands.data, dagscope_gui.data.pane, dagscope_gui.data.preview"
    code = f"import sys, {modules}; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_file_loaded_again_keeps_its_steps_and_no_step_goes_unsaid(user, saved):
    driver, text = user(), "age,pay,town\n34,1.5,Köln\n51,4.5,Bonn\n47,2.25,Köln\n"

    def load(path):
        drop(driver, path)
        enter(driver)
        return driver.activate().editor.project.data

    steps = Filter("age", ">", ("40",)), Log("pay")
    driver.editor.update("Steps", data=load(saved(text)).then(*steps))
    version = driver.editor.project.data.version
    assert load(saved(text)).version == version
    corrected = load(path := saved(text + "60,-1.5,Bonn\n"))
    assert (corrected.steps, corrected.rows) == (steps[:1], 3)
    assert "Not applied to the new table: “Take the log of pay”" in driver.words(driver.window)
    (other := path.with_name("other.csv")).write_text(text, "utf-8")
    assert not load(other).steps
    assert "new table: “Keep rows where age" in driver.words(driver.window)


def test_columns_are_as_wide_as_their_names(user, saved):
    table = drop(user(), saved("a,neuromuscular fatigue\n1,2\n3,5\n")).table
    assert table.columnWidth(1) >= table.header.sectionSizeFromContents(1).width()
