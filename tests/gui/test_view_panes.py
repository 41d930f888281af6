"""The derived views in the window: choosing them, and clicking their edges and marks."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest

from dagscope import Edge, parse_graph, to_pag
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope.queries.views import VIEWS, derive
from driver import LEFT, SHIFT, Driver, click_entry

INSTRUMENT = """dag { Z [pos="0,1"] X [exposure, pos="1,2"] H [latent, pos="2,3"] Y [pos="3,1"]
    Z -> X -> Y  H -> X  H -> Y }"""
COLLIDER = "dag { A -> X <- B  X -> Y }"


def choose(me, view):
    """Click the view's button or, for a rarer one, its line under More."""
    bar, title = me.window.board.active.bar, VIEWS[view].title
    if view in bar.buttons:
        return me.view(title)
    QTimer.singleShot(0, lambda: click_entry(bar.more.menu(), title))
    QTest.mouseClick(bar.more, LEFT)
    return me.activate()


def test_each_view_shows_its_graph_and_explains_a_clicked_edge(user):
    me = user(INSTRUMENT)
    for view in VIEWS:
        derived = derive(me.graph, view)
        assert choose(me, view).shown == derived.graph
        assert me.card == derived.sentence
        edge = derived.graph.edges[-1]
        me.click(edge)
        assert me.card.startswith(str(edge))
        assert me.stage.lit.edges and me.stage.lit.edges <= set(me.graph.edges)


def test_an_edge_of_the_mag_lights_its_inducing_path_in_the_drawing(user):
    me = user(INSTRUMENT).command("side_by_side")
    me.click(("Z", "-->", "Y"), canvas=me.window.board.panes[1].canvas)
    assert "adjusting for X opens Z → X ← H → Y" in me.card
    assert me.stage.lit.edges == set(me.graph.edges) - {Edge("X", "-->", "Y")}


@pytest.mark.parametrize(
    ("edge", "at", "words"),
    [
        (("A", "o->", "X"), "A", "The circle at A leaves open"),
        (("A", "o->", "X"), "X", "only by leaving X out"),
        (("X", "-->", "Y"), "X", "so it causes Y"),
    ],
)
def test_a_mark_of_the_pag_gives_its_rule(user, edge, at, words):
    me = user(COLLIDER).view("PAG")
    me.click(me.end(edge, at))
    assert words in me.card
    assert Edge("A", "-->", "X") in me.stage.lit.edges


def test_a_visible_edge_is_marked_and_explained(user):
    me = user(COLLIDER).view("PAG")
    assert me.window.board.active.emphasis.visible == {("X", "-->", "Y")}
    me.click(("X", "-->", "Y"))
    assert "The arrow is visible" in me.card


def test_two_variables_without_an_edge_show_what_separates_them(user):
    me = user(COLLIDER).view("MAG")
    me.click("A")
    me.click("Y", SHIFT)
    assert me.card == "A and Y have no edge because they are independent given X."


def test_stepping_through_the_mags_of_a_pag(user):
    me = choose(user(COLLIDER), "members")
    seen = [me.shown] + [me.press("Next").shown for _ in range(3)]
    assert len(set(seen)) == 4
    assert {to_pag(mag) for mag in seen} == {to_pag(me.graph)}
    assert me.card.startswith("MAG 4 of 4")
    assert "Next" not in me.words(me.window.board.active.card)
    me.click(("A", "<->", "X"))
    assert me.card.startswith("A ↔ X")
    assert me.press("Close this message").press("Previous").shown == seen[2]


def test_a_view_that_does_not_apply_says_why_until_it_does(user):
    me = choose(user(COLLIDER), "intervention")
    assert "Mark a variable as the exposure" in me.card
    me.editor.set_roles("Expose X", exposure=["X"])
    assert me.shown.edges == (("X", "-->", "Y"),)


def test_an_illegal_graph_is_explained_and_lit(user):
    me = user("mag { A <-> B <-> C <-> D  B -> D  C -> A }")
    assert "A ↔ D is missing" in me.card
    assert me.stage.lit.edges == {edge for edge in me.graph.edges if edge.symbol == "<->"}


def test_a_view_can_be_had_of_the_graph_from_data(user, desk):
    offer, found = "Show it for the graph from data", placed(Drawing(to_pag(parse_graph(COLLIDER))))
    me = choose(user(Project(found=found)), "members")
    assert me.press(offer).card.startswith("MAG 1 of 4")
    assert offer not in me.words(me.window.board.active.card)
    me.key("Ctrl+Z")
    assert "one of many drawings" in me.view("ADMG").press(offer).card
    assert to_pag(me.shown) == found.graph
    me.view("MAG").press(offer)
    other = Driver(desk.windows[-1])
    assert (me.graph.kind, other.graph, other.shown.kind) == ("dag", found.graph, "mag")
