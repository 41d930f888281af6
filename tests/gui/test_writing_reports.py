import re
from bisect import bisect
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QProgressDialog

import dagscope as ds
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope.report.document import Table
from dagscope.report.request import Request
from dagscope.report.writing import compose
from dagscope_gui import printing, reporting
from dagscope_gui.document.examples import example, example_with_data
from dagscope_gui.panels.effect.estimate_page import EstimatePage
from driver import pause
from report_reading import AWKWARD, Read, study


def write(u, path):
    u.key("Ctrl+P")
    name = u.window.findChild(QFileDialog).findChild(QLineEdit, "fileNameEdit")
    name.setText(str(path))
    QTest.keyClick(name, Qt.Key.Key_Return)
    return u.activate().card


def test_the_report_has_the_measure_on_show_and_its_script_runs(user, tmp_path, monkeypatch):
    u = user(example_with_data("Kidney stones (a confounder)"))
    u.press("Estimate")
    page = u.window.findChild(EstimatePage)
    page.choices.changed.emit(replace(page.found.contrast, measure="odds ratio"))
    u.settle()
    card = write(u, tmp_path / "stones")
    assert "The report is in stones.html." in card
    assert "not saved yet" in card
    assert u.button("Open it")
    read = Read(tmp_path / "stones.html")
    assert "multiply the odds" in page.found.sentence
    assert page.found.sentence in read.prose
    u.window.files.save_to(tmp_path / "Test.dagscope")
    u.settle()
    monkeypatch.chdir(tmp_path)
    exec(read.script, names := {})
    assert names["estimate"].interval == page.found.interval


def test_a_pdf_is_made_in_a_worker(user, tmp_path):
    u = user(example("Schooling and wages"))
    assert write(u, tmp_path / "wages.pdf") == "The report is in wages.pdf."
    content = (tmp_path / "wages.pdf").read_bytes()
    assert content.startswith(b"%PDF")
    assert len(re.findall(rb"/Type /Page\b", content)) > 2


def test_no_page_of_a_pdf_parts_a_row_or_ends_in_a_heading(qapp, monkeypatch):
    graph, table = study()
    report = compose(Project(placed(ds.Drawing(graph)), ds.Dataset(table)), Request())
    rows = tuple((f"row {n}", "many words " * (5 + n % 17)) for n in range(60))
    long = replace(report.chapters[0], blocks=(Table(("Name", "Words"), rows),))
    report, seen = replace(report, chapters=(*report.chapters, long)), {}

    def inspect(pages, painter, number):
        start, end = pages.cuts[number : number + 2]
        assert 0 < end.y - start.y <= pages.size.height() - start.head_height
        if number:
            return
        seen["text"], cuts = pages.document.toPlainText(), [cut.y for cut in pages.cuts]
        assert sum(cut.head_height > 0 for cut in pages.cuts) >= 2
        for block in (each for each in pages._blocks() if each.text()):
            last = pages._top(block, block.layout().lineCount() - 1)
            if block.blockFormat().headingLevel():
                last = pages._top(block.next() if block.next().text() else block.next().next())
            elif not QTextCursor(block).currentTable():
                continue
            assert bisect(cuts, pages._top(block)) == bisect(cuts, last), block.text()

    monkeypatch.setattr(printing._Pages, "paint", inspect)
    printing.to_pdf(report)
    assert set(AWKWARD) <= set(seen["text"].split("\n"))


def test_cancelling_leaves_the_earlier_file(user, tmp_path):
    u, path = user(example("Schooling and wages")), tmp_path / "wages.pdf"
    path.write_text("earlier")
    reporting.write(u.window, path)
    waiting = u.window.findChild(QProgressDialog)
    waiting.show()
    u.press("Cancel", waiting)
    pause(300)
    assert not u.window.findChild(QProgressDialog)
    assert path.read_text() == "earlier"


def test_a_bad_name_is_refused_and_a_blank_window_has_no_report(user, tmp_path):
    assert not user().window.action["report"].isEnabled()
    assert "must end in .html or .pdf" in write(user("dag { A -> B }"), tmp_path / "a.docx")
