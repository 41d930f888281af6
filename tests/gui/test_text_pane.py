import pytest
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication

from dagscope import parse_graph
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope.models import examples
from dagscope.queries.separation_question import Question
from driver import wait_until

FORK = 'dag { X [exposure,pos="0,1"] Y [outcome,pos="2,1"] Z [pos="1,0"] X <- Z -> Y X -> Y }'


class Typist:
    """A window with the text pane open, and the cursor on a new last line of the graph."""

    def __init__(self, user, source=FORK):
        self.me = user(source)
        self.me.key("Ctrl+T")
        self.pane = self.me.settle().window.drawer.panel("Text")
        for key in ("Ctrl+End", "Up", "Return", "Up"):
            self.me.key(key)

    def wait(self):
        wait_until(lambda: not self.pane.pending)
        return self.me.settle()

    def type(self, text):
        self.me.type(text)
        return self.wait()

    def key(self, keys):
        self.me.key(keys)
        return self.wait()

    def paste_over_all(self, text):
        QApplication.clipboard().setText(text)
        self.me.key("Ctrl+A")
        return self.key("Ctrl+V")

    @property
    def text(self):
        return self.pane.source.text()


@pytest.fixture
def typist(user):
    return Typist(user)


def test_typing_draws_and_moves_nothing_else(typist):
    before = typist.me.editor.drawing.positions
    me = typist.type('"Air & dust" -> Y')
    assert ("Air & dust", "-->", "Y") in me.shown.edges
    assert before.items() <= me.editor.drawing.positions.items()


def test_numbers_and_questions_follow_a_name_that_is_retyped(user):
    model = examples.kidney_stones()
    asked = Question(("Size",), ("Treatment",))
    project = Project(placed(Drawing(model.graph)), numbers=model, separation=asked)
    typist = Typist(user, project)
    text = typist.text
    for retyped in (
        text.replace("Size", "Sizes", 1),
        text.replace("Size", "Sizes"),
        text.replace("Size", "Stone"),
    ):
        project = typist.paste_over_all(retyped).editor.project
    assert project.separation.x == ("Stone",)
    assert project.model.marginals()["Stone"] == pytest.approx(model.marginals()["Size"])


def test_drawing_rewrites_the_text(typist):
    me = typist.wait()
    me.click("Z")
    me.key("U")
    assert "Z [latent]" in typist.text
    assert parse_graph(typist.text) == me.graph


def test_moving_a_variable_keeps_comments(typist):
    me = typist.type("# mine")
    before = me.editor.drawing
    me.drag("Z", (400, 0))
    assert me.editor.drawing.positions != before.positions
    assert "# mine" in typist.text


def test_an_error_has_its_place_and_hides_the_answers(typist):
    me = typist.type("A -> ?")
    line = typist.text.split("\n").index("A -> ?") + 1
    assert f"Line {line}, column 6" in me.words(typist.pane)
    assert not me.window.side.tabs.isVisible()
    assert f"Line {line}, column 6" in me.words()
    assert typist.pane.source.extraSelections()[-1].cursor.selectedText() == "?"
    me.key("Ctrl+Home")
    me.press("Go there")
    me.key("Del")
    typist.type("Y")
    assert me.window.side.tabs.isVisible()
    assert ("A", "-->", "Y") in me.graph.edges


def test_a_cycle_is_an_error_at_the_arrow_that_closes_it(typist):
    me = typist.type("Y -> Z")
    assert "column 3" in me.stage.blocked
    assert "cycle" in me.stage.blocked
    me.press("Undo my typing")
    assert not me.stage.blocked
    assert "Y -> Z" not in typist.text


def test_closing_the_pane_frees_the_answers_and_keeps_the_typing(typist):
    me = typist.type("A -> ?")
    typist.key("Ctrl+T")
    assert not me.stage.blocked
    typist.key("Ctrl+T")
    assert me.stage.blocked
    assert "A -> ?" in typist.text


def test_typing_is_not_lost_if_a_variable_moves_before_it_is_read(typist):
    me = typist.wait()
    me.type("A -> Y")
    me.key("Ctrl+T")
    me.drag("Z", (400, 0))
    typist.key("Ctrl+T")
    assert ("A", "-->", "Y") in me.graph.edges
    assert not me.stage.blocked


def test_text_with_an_error_survives_an_edit_on_the_canvas(typist):
    me = typist.type("A -> ?")
    me.click("Z")
    me.key("U")
    assert not me.stage.blocked
    me.press("Bring back the text that had an error")
    assert "A -> ?" in typist.text


def test_each_line_is_one_undo_step_and_comes_back_as_typed(typist):
    start = typist.me.editor.drawing
    for piece in ("Y <- A", "g", "e # years\n", "Se", "x -> X"):
        me = typist.type(piece)
    assert me.editor.history.count() == 2
    typist.key("Ctrl+Z")
    assert set(me.graph.nodes) == {"X", "Y", "Z", "Age"}
    assert "Y <- Age # years" in typist.text
    typist.key("Ctrl+Z")
    assert me.editor.drawing is start
    typist.key("Ctrl+Shift+Z")
    typist.key("Ctrl+Shift+Z")
    assert "Y <- Age # years\nSex -> X" in typist.text
    assert parse_graph(typist.text) == me.graph


def test_undo_first_takes_back_an_error(typist):
    typist.type("A -> Y")
    typist.type(" ?")
    me = typist.key("Ctrl+Z")
    assert not me.stage.blocked
    assert "A" in me.graph.nodes


def test_cutting_all_and_pasting_it_back_keeps_the_layout(typist):
    before = typist.me.editor.drawing.positions
    typist.me.key("Ctrl+A")
    assert not typist.key("Ctrl+X").graph.nodes
    assert typist.key("Ctrl+V").editor.drawing.positions == before


def test_positions_in_pasted_text_do_not_undo_a_later_drag(typist):
    me = typist.paste_over_all('dag { A [pos="0,0"] B [pos="1,1"] A -> B }')
    me.drag("A", me.at("A") + (me.at("B") - me.at("A")) / 4)
    moved = me.editor.drawing.positions["A"]
    typist.pane.setFocus()
    typist.paste_over_all(typist.text.replace("}", "B -> C }"))
    assert "C" in me.graph.nodes
    assert me.editor.drawing.positions["A"] == moved


def test_the_end_of_a_long_text_is_coloured_too(user):
    typist = Typist(user, " ".join(f'v{k} [pos="{k % 40},{k // 40}"] v{k} -> w' for k in range(99)))
    typist.type("w -> z")
    source = typist.pane.source
    source.moveCursor(QTextCursor.MoveOperation.End)
    lines = {each.cursor.block().text() for each in source.extraSelections()}
    assert "w -> z" in lines
    assert len(lines) < 40
