"""The summary and the comparison: they follow the document, and light its canvas."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from dagscope import parse_graph, to_pag
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope.formats.project_file import read_project, write_project
from dagscope_gui.reports.report import Report
from dagscope_gui.widgets.blocks import Row
from driver import LEFT, pause, point_at

INSTRUMENT = "dag { H [latent] Z -> X -> Y  H -> X  H -> Y }"
CHAIN = "dag { Z -> X -> Y }"


def report_of(me, command):
    (report,) = me.command(command).window.findChildren(Report)
    assert not report.window().isModal()
    return report


def row(report, words):
    rows = report.findChildren(Row)
    return next(each for each in rows if each.isVisible() and words in each.accessibleName())


@pytest.fixture
def browse(monkeypatch, tmp_path):
    def browse(me, report, name, text):
        (tmp_path / name).write_text(text)
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / name), ""))
        return me.press("File…", report).words(report)

    return browse


def test_the_summary_lights_a_hidden_cause_and_follows_edits(user):
    me = user(INSTRUMENT)
    report = report_of(me, "summary")
    assert "Not causally sufficient, because of H." in me.words(report)
    point_at(cause := row(report, "H is a hidden common cause"))
    assert me.stage.lit.edges == {("H", "-->", "X"), ("H", "-->", "Y")}
    QTest.mouseClick(cause, LEFT)
    assert me.card == "H is a hidden common cause of X and Y."
    me.activate().click("H")
    me.key("U")
    assert "Causally sufficient: nothing hidden" in me.words(report)
    assert report_of(me, "summary") is report


def test_the_summary_works_by_keyboard_and_keeps_names_as_text(user):
    me = user('dag { "<b>&" [latent] "<b>&" -> X  "<b>&" -> Y }')
    me.key("Ctrl+I")
    report = me.settle().window.findChild(Report)
    QTest.keyClick(row(report, "<b>& is a hidden common cause"), Qt.Key.Key_Space)
    assert me.stage.lit.nodes == {"<b>&"}
    QTest.keyClick(report.window(), Qt.Key.Key_Escape)
    assert not report.isVisible()


def test_no_verdict_stands_while_the_text_is_broken(user):
    me = user(INSTRUMENT)
    report = report_of(me, "summary")
    me.stage.block("Line 1, column 3")
    assert "sufficient" not in me.words(report)
    me.stage.block("")
    assert "sufficient" in me.words(report)


def test_comparing_with_another_document_lights_and_follows_both(user):
    other, me = user(INSTRUMENT), user(CHAIN)
    report = report_of(me, "compare")
    assert "Y and Z are independent given X in your drawing, but not in “Test”" in me.words(report)
    point_at(row(report, "is open"))
    assert other.stage.lit.edges == set(other.graph.edges) - {("X", "-->", "Y")}
    other.activate().click("H")
    other.key("Delete")
    assert me.words(report).count("Markov equivalent.") == 1
    assert "Not Markov" not in me.words(report)
    other.window.files.saved = other.editor.project
    other.window.close()
    assert "Choose a file" in me.words(report)


def test_choosing_among_the_other_graphs(user):
    user(INSTRUMENT)
    drawing = placed(Drawing(parse_graph(CHAIN)))
    me = user(replace(Project(drawing), found=drawing.with_graph(to_pag(drawing.graph))))
    report = report_of(me, "compare")
    assert (report.choice.currentText(), report.banner.headline.text()) == (
        "the graph from data",
        "Markov equivalent.",
    )
    QTest.keyClick(report.choice, Qt.Key.Key_Down)
    assert "Not Markov equivalent." in me.words(report)


def test_the_first_choice_is_the_graph_with_most_variables_in_common(user):
    user("dag { A -> Z }")
    user(INSTRUMENT)
    me = user(CHAIN)
    assert "Not Markov equivalent." in me.words(report_of(me, "compare"))


def test_comparing_with_a_file(user, browse, desk):
    me = user(CHAIN)
    report = report_of(me, "compare")
    assert "Line 1" in browse(me, report, "broken.dagitty", "dag { A -> }")
    assert "holds a table" in browse(me, report, "table.csv", "age,dose\n31,2.5\n45,1.5\n52,3.5\n")
    assert "in common" in browse(me, report, "unrelated.dagitty", "dag { A -> B }")
    assert not me.press("Stop keeping it", report).editor.project.kept
    assert "but not in “iv.dagitty”" in browse(me, report, "iv.dagitty", INSTRUMENT)
    me.press("Open a copy to see it", report)
    point_at(row(report, "is open"))
    assert ("H", "-->", "Y") in desk.windows[-1].stage.lit.edges


def test_a_compared_file_stays_with_the_project_and_follows_a_renaming(user, browse, tmp_path):
    me = user(CHAIN)
    browse(me, report_of(me, "compare"), "iv.dagitty", INSTRUMENT)
    write_project(me.editor.project.renamed({"X": "Dose"}), tmp_path / "a.dagscope")
    me.window.files.saved = me.editor.project
    me.window.close()
    again = user(read_project(tmp_path / "a.dagscope"))
    report = report_of(again, "compare")
    assert "given Dose in your drawing, but not in “iv.dagitty”" in again.words(report)
    assert "Choose a file" in again.press("Stop keeping it", report).words(report)


def test_the_window_closes_while_a_row_of_its_report_is_pointed_at(user, desk):
    me = user(INSTRUMENT)
    point_at(row(report_of(me, "summary"), "H "))
    assert me.stage.pointed_out
    me.window.close()
    pause(1)
    assert not desk.windows
    assert not me.stage.pointed_out
