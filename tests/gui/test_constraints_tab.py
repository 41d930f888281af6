import csv
import io

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import dagscope as ds
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope.formats.project_file import read_project, write_project
from driver import answer, click_entry, wait_until
from model_data import VERMA, adding, factor_model, graph_of, linear_rows

CHAIN = "dag { A -> B -> C -> D }"


@pytest.fixture
def with_data(user):
    def opened(graph, rows):
        me = user(Project(placed(ds.Drawing(graph_of(graph))), ds.Dataset(rows)))
        return me, me.tab("Constraints")

    return opened


def sentences(panel, family="independence"):
    return [row.accessibleName() for row in panel.cards[family].rows]


def point_at(me, row, click=False):
    me.settle()
    at = row.mapTo(me.window, row.rect().center())
    QTest.mouseMove(me.window.windowHandle(), at)
    if click:
        QTest.mouseClick(me.window.windowHandle(), Qt.MouseButton.LeftButton, pos=at)
    return me.settle()


def test_the_list_follows_every_edit(user):
    me = user(CHAIN)
    panel = me.tab("Constraints")
    assert "The graph implies 3 independences." in me.words()
    assert sentences(panel)[0] == "A is independent of C given B."
    assert "Load data to test it…" in me.words()
    assert "Verma" not in me.words()
    assert "Whole graph" not in me.words()
    me.click("B")
    me.key("U")
    assert "The graph implies 1 independence." in me.words()
    assert sentences(panel) == ["A is independent of D given C."]
    me.click("C")
    me.key("U")
    assert "The graph implies no constraint." in me.words()
    assert "Copy as text" not in me.words()


def test_hovering_lights_the_cause_and_a_click_explains(user):
    me = user(VERMA)
    panel = me.tab("Constraints")
    point_at(me, panel.cards["verma"].rows[0])
    assert {("H", "-->", "B"), ("H", "-->", "D")} <= me.stage.lit.edges
    point_at(me, panel.cards["independence"].rows[0])
    assert me.stage.lit.nodes == {"A", "B", "C"}
    point_at(me, panel.cards["independence"].rows[0], click=True)
    assert me.window.side.tabs.title == "Separation"
    assert me.window.show_panel("Separation").places.question == (("A",), ("C",), ("B",))


def test_inequalities_fold_away_unless_they_come_first_or_fail(with_data):
    graph = "dag { Z -> X -> Y  X <-> Y  W }"
    rows = pd.DataFrame(np.random.default_rng(0).random((2000, 4)) < 0.5, columns=list("ZXYW"))
    me, panel = with_data(graph, rows.assign(Y=rows.Z, X=rows.X & rows.Y))
    assert panel.cards["independence"].isVisible()
    assert not panel.cards["instrumental"].isVisible()
    me.press(panel.cards.fold.button.text())
    assert panel.cards["instrumental"].isVisible()
    me.press("Test against data")
    assert panel.cards["instrumental"].status.text() == "✗ fails"
    assert panel.cards["instrumental"].y() < panel.cards["independence"].y()
    assert panel.cards["instrumental"].isVisible()


def test_a_long_list_grows_and_is_copied_whole(user):
    me = user(ds.Graph([f"V{number}" for number in range(8)]))
    panel = me.tab("Constraints")
    assert "28 independences" in me.words()
    me.press("Copy as text")
    assert len(QApplication.clipboard().text().splitlines()) == 28
    assert "Copied: 28 constraints." in me.card
    first = panel.cards["independence"].rows[0]
    me.press("Show more independences").press("Show more independences")
    assert panel.cards["independence"].rows[0] is first
    assert len(set(sentences(panel))) == 28
    assert "Show more" not in me.words()


def test_narrowing_to_a_variable_and_to_a_family(user):
    me = user(VERMA)
    panel = me.tab("Constraints")
    me.press("All constraints")
    click_entry(QApplication.activePopupWidget(), "Verma constraints")
    assert "The graph implies 1 Verma constraint." in me.words()
    assert not panel.cards["independence"].isVisible()
    me.press("Show all")
    assert panel.cards["independence"].isVisible()

    me = user(CHAIN)
    panel = me.tab("Constraints")
    me.press("About: all variables")
    me.type("d\n")
    assert "2 independences about D" in me.words()
    me.press("Options")
    panel.options.every.setFocus()
    me.key("Space")
    assert "3 independences" in me.words()


def test_a_chain_graph_offers_both_readings(user):
    edges = [("A", "-->", "B"), ("B", "---", "C")]
    me = user(ds.Graph(edges=edges, kind="chain"))
    panel = me.tab("Constraints")
    assert sentences(panel) == ["A is independent of C given B."]
    QTest.keyClick(panel.reading, Qt.Key.Key_Down)
    me.settle()
    assert sentences(panel) == ["A is independent of C."]


def test_a_violation_is_drawn_and_repaired_in_one_click(with_data):
    me, panel = with_data(VERMA, linear_rows(adding(VERMA, "A --> D"), 2000, seed=1))
    me.press("Test against data")
    assert "The data refute the graph" in me.words()
    assert me.stage.lit.absent == {("A", "---", "D")}
    (estimate,) = panel.cards["verma"].forest.estimates
    assert 0 < estimate.low < estimate.value < estimate.high
    point_at(me, panel.repairs.rows[0])
    assert me.stage.lit.absent == {("A", "-->", "D")}
    point_at(me, panel.repairs.rows[0], click=True)
    assert ("A", "-->", "D") in me.graph.edges
    assert "The data do not refute the graph." in me.words()
    assert "What would repair it" not in me.words()
    assert not me.stage.lit
    me.command("undo")
    assert "The data refute the graph" in me.words()
    me.press("Copy the tests as CSV")
    rows = list(csv.DictReader(io.StringIO(QApplication.clipboard().text())))
    assert (rows[0]["family"], rows[0]["violated"]) == ("verma", "True")
    me.press("Back")
    assert "The graph implies" in me.words()
    assert not me.stage.lit


def test_a_repair_can_add_a_hidden_cause(with_data):
    me, panel = with_data("dag { A -> X  B -> Y }", linear_rows("dag { A -> X <-> Y <- B }", 2000))
    me.press("Test against data")
    assert panel.repairs.rows[0].accessibleName().startswith("Add a hidden cause of X and Y.")
    point_at(me, panel.repairs.rows[0], click=True)
    assert me.graph.kind == "dag"
    assert ("X", "<->", "Y") in ds.to_admg(me.graph).edges
    assert me.editor.drawing.positions.keys() == set(me.graph.nodes)


def test_data_that_do_not_match_say_so(with_data):
    rows = linear_rows(CHAIN, 200)
    me, _ = with_data(CHAIN, rows.drop(columns="B"))
    assert "Taken as hidden: B (no column" in me.press("Test against data").words()
    me.press("Match columns", me.window.side)
    assert "B has no" in me.words(me.window.drawer)
    me, _ = with_data(CHAIN, rows.add_prefix("other "))
    assert "no column in the data" in me.press("Test against data").words()
    assert "3 independences" in me.press("Back").words()


def test_data_that_are_loaded_for_a_test_are_tested(user, tmp_path):
    linear_rows(CHAIN, 200).to_csv(path := tmp_path / "chain.csv", index=False)
    me = user(CHAIN)
    me.tab("Constraints")
    answer(path)
    me.press("Load data to test it…")
    me.press("Load", QApplication.activeModalWidget())
    wait_until(lambda: me.editor.project.data, 30)
    assert "The data do not refute the graph." in me.words()
    assert "Match columns" not in me.words()


def test_the_level_decides_and_is_saved(with_data, tmp_path):
    rows = linear_rows("dag { A  B }", 1000)
    unrelated = rows.B - np.polyval(np.polyfit(rows.A, rows.B, 1), rows.A)
    faint = unrelated / unrelated.std() + 0.07 * rows.A / rows.A.std()  # p = 0.03
    me, panel = with_data("dag { A  B }", rows.assign(B=faint))
    assert "The data refute" in me.press("Test against data").press("Options").words()
    QTest.keyClick(panel.options.alpha, Qt.Key.Key_Down)
    assert "The data do not refute" in me.words()
    write_project(me.editor.project, path := tmp_path / "level.dagscope")
    assert read_project(path).alpha == 0.01
    assert "The data refute" in me.command("undo").words()
    assert panel.options.alpha.currentText() == "5%"


def test_two_factors_drawn_as_one_are_found_and_drawn(with_data):
    me, _ = with_data(factor_model(8), linear_rows(factor_model(4, 4), 1000))
    me.press("Test against data")
    assert "Linearity may be at fault" in me.words()
    me.press("Look for more hidden factors")
    assert "The tetrads point to 2 hidden factors." in me.words()
    me.press("Add them to the drawing")
    assert me.graph.latent == {"F1", "F2"}
    assert "The data do not refute the graph." in me.words()
    assert "point to" not in me.words()


def test_graphs_are_compared_and_improved(with_data):
    me, _ = with_data(CHAIN, linear_rows(adding(CHAIN, "A --> D"), 1000))
    me.press("Fit and compare")
    assert "fits the data badly" in me.words()
    me.press("Keep this graph to compare with the next").press("Improve")
    assert "Add A → D" in me.words()
    me.press("Apply the changes").press("Fit and compare")
    assert "the data favour this graph" in me.words()
    assert me.editor.project.kept["version 1"].graph == graph_of(CHAIN)
    me.command("undo")
    assert "fits the data badly" in me.words()


def test_the_whole_graph_is_judged_beside_unordered_categories_and_says_so(with_data):
    rows = linear_rows(graph_of(CHAIN), 300).assign(D=[*"xyz"] * 100)
    me, panel = with_data(CHAIN, rows)
    for link in ("Fit and compare", "Improve"):
        assert "takes no unordered categories: D" in me.press(link).words(panel.whole)
