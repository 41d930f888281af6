import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dagscope.graph.edge import Edge
from dagscope.models.editing import with_states
from dagscope.models.mechanisms import Equation, Logistic
from driver import laid
from model_driver import bars, chance, choose, click_cell, confounded, poke, title, type_over


@pytest.fixture
def u(user):
    driver = user(confounded())
    driver.page = driver.tab("Model").numbers
    driver.press("Numbers").click(title(driver, "T"))
    return driver.settle()


def mechanism(u, name="T"):
    return u.editor.project.model.mechanisms[name]


def choose_kind(u, letters):
    u.page.kind.setFocus()
    u.type(letters)
    u.settle()


def test_typing_down_a_column_moves_the_bars_and_is_undone(u):
    click_cell(u, u.page.grid, 0, 1)
    u.type("0.5\n")
    u.settle().type("90%\n")
    assert chance(u, "T") == pytest.approx(0.7 * 0.5 + 0.3 * 0.9)
    u.key("Ctrl+Z")
    assert chance(u, "T") == pytest.approx(0.7 * 0.5 + 0.3 * 0.7)
    assert u.page.grid.sheet.values[1] == pytest.approx((0.3, 0.7))


def test_tab_crosses_the_cells_and_then_leaves_the_grid(u):
    grid, visited = u.page.grid, []
    click_cell(u, grid, 0, 0)
    while grid.hasFocus() and len(visited) < 9:
        visited.append((grid.currentIndex().row(), grid.currentIndex().column()))
        u.key("Tab")
    assert visited == [(0, 1), (0, 2), (1, 1), (1, 2)]


def test_a_cell_left_half_typed_goes_to_its_own_variable(u):
    click_cell(u, u.page.grid, 0, 1)
    u.type("0.5")
    u.click(title(u, "K"))
    assert mechanism(u).rows[0] == (0.5, 0.5)
    assert u.settle().page.scope == ("K",)


def test_a_half_typed_cell_is_dropped_when_its_model_goes(u):
    click_cell(u, u.page.grid, 0, 1)
    u.type("0.5")
    u.editor.update("Remove", numbers=None)
    assert u.settle().editor.project.numbers is None


def test_copy_and_paste(u):
    click_cell(u, u.page.grid, 0, 0)
    QApplication.clipboard().setText(".333\t.666\n0,25\t0,75\n")
    u.key("Ctrl+V")
    assert mechanism(u).rows == (pytest.approx((1 / 3, 2 / 3)), (0.25, 0.75))
    assert "summed to 0.999" in u.words()
    click_cell(u, u.page.grid, 1, 0)
    u.key("Shift+Right")
    u.key("Ctrl+C")
    assert QApplication.clipboard().text() == "0.25\t0.75"


@pytest.mark.parametrize(("text", "cause"), [("<b>x", "“<b>x” is not"), ("7", "no probability")])
def test_a_bad_number_is_named_and_changes_nothing(u, text, cause):
    click_cell(u, u.page.grid, 0, 0)
    u.type(f"{text}\n")
    assert cause in u.words()
    assert not u.editor.history.count()


def test_states_are_renamed_added_and_dropped(u):
    type_over(u, u.page.states, 'none, "low, oral", high\n')
    assert bars(u, "T").states == ("none", "low, oral", "high")
    assert bars(u, "T").shares == pytest.approx((0.65, 0.35, 0))
    type_over(u, u.page.states, "a, a\n")
    assert "two states called a" in u.words()
    type_over(u, u.page.states, "\n")
    assert u.page.kind.currentText() == "Linear Gaussian"
    assert "±" in bars(u, "T").caption


def test_a_logistic_keeps_the_numbers_and_labels_its_edge(u):
    choose_kind(u, "Log")
    assert isinstance(mechanism(u), Logistic)
    assert chance(u, "T") == pytest.approx(0.35, abs=0.005)
    click_cell(u, u.page.grid, 0, 0)
    u.type("-1.5\n")
    assert u.settle().canvas.picture.edges[Edge("A", "-->", "T")].look.label == "−1.5"


def test_an_equation_and_its_errors(u):
    choose_kind(u, "Eq")
    type_over(u, u.page.equation, "A xor bernoulli(0.1)\n")
    assert chance(u, "T") == pytest.approx(0.3 * 0.9 + 0.7 * 0.1)
    type_over(u, u.page.equation, "A + * 2\n")
    assert "At character 5" in u.words()
    assert u.page.equation.text() == "A + * 2"
    assert mechanism(u) == Equation("A xor bernoulli(0.1)", ("A",))


def test_an_arrow_opens_the_variable_it_points_to(u):
    u.click(("K", "-->", "Y"))
    assert u.page.grid.sheet.keys == ("A", "T", "K")
    before = mechanism(u, "Y"), mechanism(u)
    u.press("Random numbers for this one")
    assert mechanism(u, "Y") != before[0]
    assert mechanism(u) == before[1]


def test_a_long_table_is_edited_in_a_larger_window(u):
    assert "Larger…" not in u.words()
    u.editor.update("Edit", numbers=with_states(u.editor.project.model, "A", "abcdefghijkl"))
    u.press("Larger…")
    large = u.page.large
    click_cell(u, large.grid, 11, 1)
    u.type("0.25")
    QTest.keyClicks(QApplication.focusWidget(), "\r")
    u.settle()
    assert mechanism(u).rows[11] == large.grid.sheet.values[11] == (0.75, 0.25)
    u.tab("Effect")
    assert not large.isVisible()


def test_a_new_arrow_keeps_the_beliefs_and_is_said_to_have_no_effect(u):
    u.drag(u.rim("K"), title(u, "T"))
    assert "K → T has no effect yet" in u.words()
    assert chance(u, "T") == pytest.approx(0.35)
    assert "no effect" not in u.press("Fill at random").words()


def test_potentials_on_an_undirected_graph(user):
    u = user(laid("A -- B", "graph", A=(0, 0), B=(260, 0)))
    page = u.tab("Model").numbers
    u.press("Type them in").click(("A", "---", "B"))
    click_cell(u, page.grid, 1, 1)
    u.type("4\n")
    assert chance(u, "B") == pytest.approx(5 / 7)
    poke(u, "A", 1, Qt.KeyboardModifier.ShiftModifier)  # A field has no arrows to cut.
    assert (bars(u, "A").held, chance(u, "B")) == ("observed", pytest.approx(0.8))
    u.press("Its other potentials")
    choose(u, "B")
    click_cell(u, page.grid, 0, 0)
    u.type("4\n")
    assert chance(u, "B") == pytest.approx(0.5)


def test_a_collider_is_typed_in_one_go_and_explains_away(user):
    places = {"Talent": (0, 0), "Looks": (300, 0), "Fame": (150, 150)}
    u = user(laid("Talent -> Fame <- Looks", **places))
    page = u.tab("Model").numbers
    u.press("Type them in")
    for number in ("10%", "1,5", "0.5", "0", "0.5", "0.5", "0.98765"):  # The second is refused.
        u.type(f"{number}\n")
        u.settle()
    assert bars(u, "Fame").states == ("no", "yes")
    assert page.grid.currentIndex().data() == "0.98765"
    poke(u, "Fame", 1)
    famous = 0.05 * (0.5 + 0.98765)
    assert chance(u, "Talent") == pytest.approx(famous / (famous + 0.225))
    poke(u, "Looks", 1)
    assert chance(u, "Talent") == pytest.approx(0.098765 / 0.548765)
    u.editor.update("Draw", drawing=laid("Talent -> Fame <- Looks  Luck", **places, Luck=(0, 150)))
    assert bars(u, "Luck").states == ("no", "yes")
