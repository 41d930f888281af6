import pandas as pd
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from dagscope.discovery.signs.questions import DIRECTION, INVARIANT, SIMPLE
from dagscope.formats.project_file import read_project, write_project
from dagscope_gui.panels.discover.panel import SIGNS
from dagscope_gui.panels.discover.signs.plots import NetworkView
from dagscope_gui.widgets.picker import NodePicker
from dagscope_gui.widgets.plot import PlotView
from dagscope_gui.widgets.text import Link
from discovering import after_run, click, named, open_page, select, with_data
from driver import LEFT, wait_until
from sign_data import classes, pair, shifted, sites

CURVED = pair("curved", 3, 140)


def asking(user, frame, question, drawn="dag {}"):
    return open_page(open_page(with_data(user, frame, drawn), SIGNS), question)


def pick(me, role, name):
    pickers = me.panel.findChildren(NodePicker)
    click(me, next(each for each in pickers if each.accessibleName().startswith(f"{role}:")))
    me.type(f"{name}\n")
    return me.settle()


def shown(me, kind):
    return [each for each in me.panel.findChildren(kind) if each.isVisible()]


def edges(me):
    return {" ".join(edge) for edge in me.graph.edges}


def test_a_direction_is_shown_with_its_evidence_and_added_in_one_step(user):
    me = asking(user, CURVED, DIRECTION, "dag { Y -> X }")
    assert "Choose X and Y." in me.words()
    pick(me, "X", "y")
    assert "x causes y:" in me.words()
    assert "Assumes: An effect is a smooth function" in me.words()
    assert len(shown(me, PlotView)) == 2
    me.press("Add to drawing")
    assert edges(me) == {"X --> Y"}
    assert not me.button("✓ In your drawing").isEnabled()
    me.command("undo")
    assert edges(me) == {"Y --> X"}
    assert me.button("Add to drawing").isEnabled()


def test_an_edge_of_the_pag_asks_from_its_menu(user):
    me = after_run(user, pair("hidden curve", 2), test="nonlinear")
    me.tab("Effect")
    me.choose(("x", "o-o", "y"), "Does x cause y, or does something hidden cause both?")
    assert "Something hidden may cause both x and y:" in me.words()
    me.press("Add to drawing")
    assert edges(me) == {"x <-> y"}


def test_undecided_says_why_and_adds_nothing(user):
    me = pick(asking(user, pair("gaussian", 0), DIRECTION), "X", "x")
    assert "linear and Gaussian" in me.words()
    assert "Add to drawing" not in me.words()


def test_an_arrow_that_would_close_a_cycle_is_refused(user):
    me = pick(asking(user, CURVED, DIRECTION, "dag { y -> m -> x }"), "X", "x")
    me.press("Add to drawing")
    assert "Nothing was added." in me.words()
    assert edges(me) == {"y --> m", "m --> x"}


def test_questions_that_do_not_fit_the_columns_say_what_they_take(user):
    me = asking(user, classes(0, 2, columns=3, levels=3)[0], DIRECTION)
    assert "This takes two continuous columns." in me.words()
    pick(pick(open_page(me, SIMPLE), "X", "x"), "Y", "y")
    assert "A hidden variable with 2 values" in me.words()
    assert any("Points in a line" in plot.accessibleName() for plot in shown(me, PlotView))
    me.press("Back")
    assert INVARIANT in me.words()
    me.press("Back")
    assert me.button("Run")


def test_classes_become_a_hidden_node_and_a_column(user):
    frame, truth = classes(0, 2, 1000, columns=4, measured=True)
    me = select(asking(user, frame, SIMPLE), "Method", "Hidden classes")
    assert "2 classes" in me.words()
    me.press("Add to drawing")
    assert (edges(me), me.graph.latent) == ({f"U --> {name}" for name in "xyzu"}, {"U"})
    me.press("Add the class as a column")
    found = me.editor.project.data.frame["class"]
    assert pd.crosstab(found, truth).max(axis=1).sum() > 950
    assert "2 classes" in me.words()
    me.command("undo")
    assert "class" not in me.editor.project.data.columns


def test_invariant_causes_are_added(user):
    me = pick(asking(user, sites(0), INVARIANT), "Y", "y")
    assert "a and b cause y:" in me.words()
    me.press("Add to drawing")
    assert edges(me) == {"a --> y", "b --> y"}


def test_feedback_has_a_view_of_its_own(user):
    me = select(asking(user, shifted(1)[0], INVARIANT), "Method", "All effects (backShift)")
    assert "There is feedback among" in me.words()
    assert "differences are diagonal" in me.words()
    me.press("Enlarge")
    (dialog,) = (each for each in me.window.findChildren(QDialog) if each.isVisible())
    assert dialog.findChild(NetworkView).width() > 2 * shown(me, NetworkView)[0].width()
    dialog.close()


def test_a_long_question_can_be_cancelled_and_asked_again(user):
    me = pick(asking(user, pair("hidden curve", 0, 20_000).assign(z=0.0), DIRECTION), "X", "x")
    click(me, named(me.panel, "Y: choose"))
    me.type("y\n")
    links = me.panel.page.findChildren(Link)
    cancel = next(link for link in links if link.text() == "Cancel")
    wait_until(cancel.isVisible)
    QTest.mouseClick(cancel, LEFT)
    QApplication.processEvents()
    assert "Assumes" not in me.words()
    assert "Assumes" in me.press("Answer").words()


def test_the_question_comes_back_with_the_project_and_follows_undo(user, tmp_path):
    me = select(asking(user, sites(0), INVARIANT), "Method", "Its causes, with hidden ones")
    answer = pick(me, "Y", "y").words()
    assert "Assumes" in answer
    write_project(me.editor.project, path := tmp_path / "asked.dagscope")
    assert "What stays the same" in me.command("undo").words()
    assert "Assumes" not in me.words()
    assert me.command("redo").words() == answer
    again = user(read_project(path))
    again.panel = again.tab("Discover")
    assert open_page(again, SIGNS).words() == answer
