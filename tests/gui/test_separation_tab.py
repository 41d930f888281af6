from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import dagscope as ds
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope.formats.project_file import read_project, write_project
from dagscope_gui.panels import listing
from dagscope_gui.widgets.plot import PairPlot
from driver import LEFT, point_at

FORK = "dag { X [exposure] Y [outcome] X <- A -> B -> Y  X -> C <- Y  C -> D }"


def tab(user, source=FORK):
    me = user(source)
    return me, me.tab("Separation")


def pick(me, *names):
    for name in names:
        me.click(name)
    return me.settle()


def looks(me):
    return {name: node.look for name, node in me.settle().canvas.picture.nodes.items()}


def tags(me):
    return {name: look.tag for name, look in looks(me).items() if look.tag}


def shaded(me):
    return {name for name, look in looks(me).items() if look.shaded}


def rows(card):
    return [row.accessibleName() for row in card.listing.rows]


def test_it_opens_on_the_exposure_and_outcome_with_the_open_path_lit(user):
    me, _ = tab(user)
    assert "Not separated: X can be associated with Y." in me.words()
    assert {str(edge) for edge in me.stage.lit.edges} == {"A → X", "A → B", "B → Y"}
    assert tags(me) == {"X": "From", "Y": "To"}


def test_conditioning_by_clicks_moves_the_verdict_the_shading_and_the_paths(user):
    me, panel = tab(user)
    assert shaded(me) == set("ABCDY")
    assert "Separated: X is independent of Y given A." in pick(me, "A").words()
    assert shaded(me) == set("CD")
    assert "none of 2 open" in me.words()
    pick(me, "D")
    assert shaded(me) == set("BCY")
    assert rows(panel.paths) == [
        "X → C ← Y is open: the collider C leads to D, which is given.",
        "X ← A → B → Y is blocked: A is given.",
    ]
    assert "Separated" in me.press("To separate them, remove D").words()
    assert tags(pick(me, "A")) == {"X": "From", "Y": "To"}
    assert me.editor.history.count() == 1
    me.key("Ctrl+Z")
    assert me.editor.project.separation is None


def test_the_question_is_there_again_after_reopening(user, tmp_path):
    me, _ = tab(user)
    write_project(pick(me, "A", "D").editor.project, tmp_path / "a.dagscope")
    again, _ = tab(user, read_project(tmp_path / "a.dagscope"))
    assert tags(again) == {"X": "From", "Y": "To", "A": "Given", "D": "Given"}


def test_clicks_fill_the_sides_first_and_a_switch_makes_a_set(user):
    me, panel = tab(user)
    assert "Is one variable independent of another?" in me.press("Clear").words()
    assert (tags(me), shaded(me)) == ({}, set())
    assert "5 variables are connected to A." in pick(me, "A").words()
    pick(me, "D", "C")
    pick(me.press("Pick for From"), "X", "B")
    assert "X, A and B are independent of D given C." in me.words()
    me.press("Swap sides")
    assert panel.places.question.x == ("D",)
    me.press("Use exposure and outcome")
    assert tags(me) == {"X": "From", "Y": "To"}


def test_picking_can_be_switched_off_and_ends_with_the_tab(user):
    me, _ = tab(user)
    assert "A" not in tags(pick(me.press("Pick for Given"), "A"))
    assert "A" in tags(pick(me.press("Pick for Given"), "A"))
    me.tab("Constraints")
    pick(me, "B")
    assert (tags(me), shaded(me), me.stage.picker) == ({}, set(), None)
    me.tab("Separation")
    assert tags(me) == {"X": "From", "Y": "To", "A": "Given"}


def test_the_keyboard_does_it_all(user):
    me, panel = tab(user)
    me.button("Pick for Given").setFocus()
    me.key("Tab")
    for name in "ad":
        me.key("Space")
        me.type(f"{name}\n")
        me.activate()
    assert panel.places.question.given == ("A", "D")
    me.key("Shift+Tab")
    assert QApplication.focusWidget().accessibleName() == "Remove D from Given"
    me.key("Space")
    assert "independent of Y given A." in me.words()
    other = next(row for row in panel.separators.listing.rows if row.accessibleName() == "Give B")
    other.setFocus()
    me.key("Return")
    assert "independent of Y given B." in me.words()
    assert QApplication.focusWidget().accessibleName() == "Give B"


def test_the_tab_key_goes_down_the_panel(user):
    me, panel = tab(user)
    me.button("Clear").setFocus()
    stops = []
    for _ in range(5):
        me.key("Tab")
        stops.append(QApplication.focusWidget().accessibleName())
    assert stops[0].startswith("To separate them")
    assert stops[1:] == rows(panel.separators) + rows(panel.paths)


def test_rows_light_their_reason_and_a_separator_is_applied_by_a_click(user):
    me, panel = tab(user)
    point_at(panel.paths.listing.rows[0])
    assert (me.stage.lit.nodes, len(me.stage.lit.edges)) == ({"C"}, 2)
    assert sorted(rows(panel.separators)) == ["Give A", "Give B"]
    QTest.mouseClick(panel.separators.listing.rows[0], LEFT)
    assert "Separated" in me.words()
    assert "✓ in use" in me.words()


def test_relatives_are_listed_and_the_blanket_can_be_given(user):
    me, panel = tab(user)
    words = me.press("Markov blanket and relatives").words(panel.relatives)
    for group in ("Markov blanket\nY, A and C", "Ancestors\nA", "Descendants\nC and D"):
        assert group in words
    me.press("Give the blanket")
    assert shaded(me) == {"Y", "B"}


def test_picks_follow_a_renaming_and_come_back_after_a_deletion(user):
    me, _ = tab(user)
    pick(me, "A").key("F2")
    me.type("Age\n")
    assert "given Age." in me.words()
    me.key("Delete")
    assert "X is independent of Y." in me.words()
    me.key("Ctrl+Z")
    assert "given Age." in me.words()
    me.tab("Constraints")
    me.key("Ctrl+Z")
    me.tab("Separation")
    assert "given A." in me.words()


def test_what_is_hidden_cannot_be_given(user):
    me, _ = tab(user)
    pick(me, "A").key("U")
    assert "X can be associated with Y." in me.words()
    assert "A cannot be given" in pick(me, "A").card


def complete(size):
    edges = [(f"V{a}", "-->", f"V{b}") for a, b in combinations(range(size), 2)]
    return ds.Graph(edges=edges, exposure="V0", outcome=f"V{size - 1}")


def test_a_list_is_never_capped_in_silence(user):
    me, panel = tab(user, complete(7))
    assert "shortest 4 shown" in me.words()
    while "Show more" in me.words(panel.paths):
        me.press("Show more", panel.paths)
    assert "32 of 326 open" in me.words()
    assert len(set(rows(panel.paths))) == 326


def test_the_longest_list_says_where_the_rest_is(user, monkeypatch):
    monkeypatch.setattr(listing, "MOST_ROWS", 10)
    me, panel = tab(user, complete(7))
    assert "These are the first 10. “dagscope separate”" in me.press("Show more").words()
    assert len(rows(panel.paths)) == 10


def test_a_graph_with_countless_paths_gives_its_first_ones(user):
    pairs = Random(0).sample(list(combinations(range(100), 2)), 300)
    edges = [(f"V{a}", "-->", f"V{b}") for a, b in pairs]
    me, panel = tab(user, ds.Graph(edges=edges, exposure="V90", outcome="V99"))
    panel.paths.only_open.setFocus()
    me.key("Space")
    me.settle()
    assert [" is open: " in row for row in rows(panel.paths)] == [True] * 4


def test_names_stay_text_and_never_widen_the_panel(user):
    names = ["<b>BMI<a30", "Air & dust", "年齢" + " a long name" * 5]
    edges = [(names[0], "-->", names[2]), (names[2], "-->", names[1])]
    me, panel = tab(user, ds.Graph(edges=edges, exposure=names[0], outcome=names[1]))
    pick(me, names[2])
    assert f"{names[0]} is independent of {names[1]} given {names[2]}." in me.words()
    assert me.button("Remove Air & dust from To").text() == "Air && dust ×"
    assert panel.width() <= panel.parentWidget().width()


def test_undirected_and_chain_graphs(user):
    edges = [("X", "---", "B"), ("B", "---", "Y")]
    me, _ = tab(user, ds.Graph(edges=edges, kind="undirected", exposure="X", outcome="Y"))
    assert "Blocked: B is given." in pick(me, "B").words()
    edges[0] = ("X", "-->", "B")
    me, panel = tab(user, ds.Graph(edges=edges, kind="chain", exposure="X", outcome="Y"))
    assert "Not separated" in me.words()
    QTest.keyClick(panel.reading, Qt.Key.Key_Down)
    assert "Separated: X is independent of Y." in me.words()


@pytest.fixture(scope="module")
def chain():
    """Rows from X -> M -> Y."""
    values = np.random.default_rng(0).normal(size=(3, 400)).cumsum(axis=0)
    return ds.Dataset(pd.DataFrame(dict(zip("xmy", values, strict=True))))


def drawn(text):
    return placed(Drawing(ds.parse_graph(text)))


def test_the_data_speak_beside_the_graph(user, chain):
    drawing = drawn("dag { X [exposure] Y [outcome] X -> M <- Y  Rain }")
    me, panel = tab(user, Project(drawing, chain))
    words = me.words(panel.evidence)
    assert "contradicts the graph" in words
    assert f"correlation {chain.frame.x.corr(chain.frame.y):.2f}, p < 0.0001, 400 rows" in words
    assert panel.evidence.findChild(PairPlot).plot.kind == "scatter"
    assert "no relation between X and Y given M" in pick(me, "M").words(panel.evidence)
    words = pick(me, "Rain").words(panel.evidence)
    assert "Rain has no column" in words
    assert "correlation" not in words


def test_questions_go_to_the_graph_from_data_while_it_is_active(user):
    drawing = drawn("dag { X [exposure] Y [outcome] X -> M <- Y }")
    found = drawing.with_graph(ds.to_pag(ds.parse_graph("dag { X -> M -> Y }")))
    me, _ = tab(user, Project(drawing, found=found))
    assert "Not separated" in pick(me, "M").words()
    assert "X o–o M o–o Y, is blocked: M is given" in me.view("From data").words()
    assert tags(me)["M"] == "Given"


def test_a_long_given_set_is_folded_into_one_chip(user):
    edges = [(f"C{number}", "-->", end) for number in range(20) for end in "XY"]
    me, panel = tab(user, ds.Graph(edges=edges, exposure="X", outcome="Y"))
    QTest.mouseClick(panel.separators.listing.rows[0], LEFT)
    assert me.words(panel.places).count("×") == 12
    me.press("10 more").type("C9\n")
    assert "X ← C9 → Y is open" in me.activate().words()


def test_a_causal_path_read_from_its_far_end_is_not_called_biasing(user):
    me, panel = tab(user, Project(drawn("dag { X [exposure] Y [outcome] X <- M <- Y }")))
    assert "Open, causal in reverse" in me.words(panel.paths)
