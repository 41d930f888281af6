import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dagscope import Graph, parse_graph, read_graph, to_pag
from dagscope.drawing.drawing import Drawing, Note, Point
from dagscope.drawing.layout import placed
from dagscope.drawing.page import FigureOptions
from dagscope.drawing.style import LIGHT
from dagscope.drawing.svg import to_svg
from dagscope.formats.project import Project
from dagscope.graph.edge import Witness
from dagscope_gui import rendering
from dagscope_gui.export_dialog import ExportDialog
from driver import answer

HIDDEN = "H [latent] A -> B <- H -> C  B -> D"
LONG = "Systolic blood pressure at the second visit, before any drug"


def open_dialog(me, format):
    me.press("Export…", me.window.toolbar)
    dialog = me.window.findChild(ExportDialog)
    choose(me, dialog.format, format)
    return dialog


def choose(me, box, words):
    QTest.keyClicks(box, words)
    assert box.currentText().startswith(words)
    me.settle()


def tick(me, check):
    QTest.keyClick(check, Qt.Key.Key_Space)
    me.settle()


def save(me, dialog, path):
    answer(path)
    me.press("Save…", dialog)


def test_the_active_view_is_saved_under_a_name_with_its_suffix(user, tmp_path):
    me = user(HIDDEN).view("PAG")
    save(me, open_dialog(me, "Tetrad"), tmp_path / "mine")
    assert read_graph(tmp_path / "mine.txt") == to_pag(me.graph)
    assert "mine.txt" in me.card


def test_a_png_has_the_size_that_was_promised(user, tmp_path):
    me = user(HIDDEN)
    dialog = open_dialog(me, "PNG")
    dialog.dpi.selectAll()
    QTest.keyClicks(dialog.dpi, "150")
    promised = dialog.size_note.text()
    save(me, dialog, tmp_path / "g.png")
    image = QImage(tmp_path / "g.png")
    assert promised == f"{image.width()} × {image.height()} pixels"
    assert round(image.dotsPerMeterX() * 0.0254) == 150
    again = me.command("export").window.findChild(ExportDialog)
    assert (again.format.currentData(), again.dpi.value()) == ("png", 150)


def test_legend_and_highlights_are_choices(user):
    me = user(HIDDEN)
    me.stage.pin(Witness.of(edges=[("A", "-->", "B")]))
    dialog = open_dialog(me, "SVG")
    tick(me, dialog.legend)
    me.press("Copy", dialog)
    svg = QApplication.clipboard().text()
    assert "not measured" in svg
    assert LIGHT["glow"] in svg
    dialog = open_dialog(me, "SVG")
    tick(me, dialog.highlights)
    me.press("Copy", dialog)
    assert LIGHT["glow"] not in QApplication.clipboard().text()


def test_what_a_format_leaves_out_is_said_before_saving(user):
    me = user(HIDDEN)
    dialog = open_dialog(me, "Edge list")
    assert "Left out: that H is hidden; the layout." in me.words(dialog)
    assert dialog.text.toPlainText().startswith("from,to,edge\nA,B,directed")


def test_what_cannot_be_exported_says_why(user, tmp_path):
    me = user(Drawing(Graph(["A", "B"]), {"A": Point(0, 0), "B": Point(20_000, 0)}))
    dialog = open_dialog(me, "PNG")
    assert re.search(r"Choose \d+ or fewer", me.words(dialog))
    assert not dialog.save_button.isEnabled()
    choose(me, dialog.view, "After intervention")
    assert "Mark a variable as the exposure" in me.words(dialog)
    assert not dialog.copy_button.isEnabled()


def test_copying_gives_the_active_view(user):
    me = user(HIDDEN).view("ADMG").command("copy_text")
    assert parse_graph(QApplication.clipboard().text()) == parse_graph("A -> B <-> C  B -> D")
    me.key("Ctrl+Shift+C")
    assert me.card == "Copied to the clipboard."
    assert QApplication.clipboard().image().width() > 500
    assert not QApplication.clipboard().text()


def test_the_graph_from_data_is_a_view_to_export(user):
    found = placed(Drawing(parse_graph("pag { A @-> B <-@ C }")))
    me = user(Project(placed(Drawing(parse_graph(HIDDEN))), found=found))
    dialog = open_dialog(me, "DAGitty")
    choose(me, dialog.view, "From data")
    assert parse_graph(dialog.text.toPlainText()) == found.graph


def test_an_empty_document_has_nothing_to_export(user):
    assert not user().window.action["export"].isEnabled()


@pytest.mark.parametrize("name", [LONG, "W" * 60, "年齢" * 30, "BMI<a30 & =1+1"])
def test_no_ink_touches_the_border_of_a_figure(qapp, name):
    graph = Graph([name, "b"], [(name, "-->", "b"), (name, "<->", "b")], "admg", exposure=[name])
    drawing = Drawing(graph, notes=(Note(name, Point(500, -90)),))
    svg = to_svg(drawing, FigureOptions(legend=True))
    image = QImage.fromData(rendering.png(rendering.load(svg), 96))
    assert image.width() == int(ElementTree.fromstring(svg).get("width"))
    width, height = image.width(), image.height()
    rim = [(x, y) for x in range(width) for y in (1, height - 2)]
    rim += [(x, y) for y in range(height) for x in (1, width - 2)]
    assert {image.pixelColor(*at).name() for at in rim} == {"#ffffff"}
    assert any(image.pixelColor(x, height // 2).lightness() < 150 for x in range(width))


def test_convert_writes_a_pdf_with_no_screen(tmp_path, monkeypatch):
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(variable, raising=False)
    (tmp_path / "g.dagitty").write_text(HIDDEN)
    program = "from dagscope_gui.launch import main; main()"
    command = [sys.executable, "-c", program, "convert", "g.dagitty", "g.pdf", "--view", "mag"]
    subprocess.run(command, cwd=tmp_path, check=True)
    pdf = (tmp_path / "g.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/FontFile" in pdf
    assert b"/Subtype /Image" not in pdf


def test_the_typed_ending_of_another_picture_format_is_followed(user, tmp_path):
    me = user(HIDDEN)
    save(me, open_dialog(me, "PNG"), tmp_path / "figure.svg")
    assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")
