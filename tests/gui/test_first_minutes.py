"""What someone meets who starts the program with a graph or a table of their own."""

import pytest
from PySide6.QtWidgets import QApplication

from dagscope_gui.data.preview import ImportPreview
from data_driver import activate
from driver import Driver

OWN = "dag { Dose [exposure] Pain [outcome] Age -> Dose -> Pain Age -> Pain }"


@pytest.fixture
def me(desk):
    desk.start([])
    return Driver(desk.windows[0]).activate()


def paste(me, text):
    QApplication.clipboard().setText(text)
    me.key("Ctrl+V")
    return me.settle()


def load(me, names):
    rows = ["\t".join(f"{row * place % 7}.5" for place in range(1, 5)) for row in range(12)]
    paste(me, "\n".join(["\t".join(names), *rows]))
    return me.press("Load", activate(me.window.findChild(ImportPreview)))


def test_a_pasted_graph_takes_the_place_of_the_opening_example(me):
    paste(me, OWN)
    assert set(me.graph.nodes) == {"Dose", "Pain", "Age"}
    assert "adjust for Age" in me.words()
    assert me.window.files.title == "Untitled" and me.window.files.modified
    assert not me.stage.selection  # Else the next role or deletion would hit every variable.


def test_an_example_that_was_changed_is_kept(me):
    me.click("Parents")
    me.key("A")
    assert {"Wage", "Dose"} <= set(paste(me, OWN).graph.nodes)


def test_a_copy_of_the_example_is_pasted_beside_it(me):
    me.command("select_all").command("copy").command("paste")
    assert len(me.graph.nodes) == 12


def test_an_unrelated_table_clears_the_example_and_leads_to_the_search(me):
    load(me, ["Region", "Raf", "Mek", "Erk"])
    assert not me.graph.nodes and me.editor.project.data.rows == 12
    assert me.window.side.tabs.title == "Discover"


def test_a_table_for_the_example_joins_it(me):
    load(me, ["region", "wage", "schooling", "parents"])
    assert len(me.graph.nodes) == 6 and me.editor.project.data.rows == 12


def test_no_window_opens_partly_off_a_small_screen(me, desk):
    room = me.window.screen().availableGeometry()
    assert room.height() < 860
    for window in (me.window, desk.show(me.editor.project, "Second")):
        assert window.x() < 20 and window.frameGeometry().bottom() <= room.bottom()


def test_h_on_one_variable_names_the_key_that_hides_it(me):
    me.click("Parents")
    me.key("H")
    assert "To mark Parents itself as hidden, press U" in me.card
    me.key("U")
    assert "Parents" in me.graph.latent


def test_every_button_of_the_toolbar_fits_a_projector(user):
    me = user()
    me.window.resize(1024, 768)
    bar = me.settle().window.toolbar
    assert all(bar.widgetForAction(action).isVisible() for action in bar.actions())
