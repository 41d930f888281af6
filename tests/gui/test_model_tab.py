import pandas as pd
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from dagscope.data.dataset import as_dataset
from dagscope.formats.project import Project
from dagscope.formats.project_file import write_project
from dagscope.models.examples import EXAMPLES
from dagscope.models.mechanisms import Equation, Linear
from dagscope.models.model import BayesianNetwork
from dagscope_gui.panels.model.segmenting.dialog import Segmenter
from dagscope_gui.widgets.blocks import Row
from driver import LEFT, SHIFT, Driver, answer, laid
from model_driver import bars, brush, chance, choose, confounded, pick, poke, type_over


def example(user, name):
    u = user().command(f"example:model:{name}")
    return u, u.window.side.tabs.panel("Model")


def test_without_numbers_it_invites_and_factorizes(user):
    u = user()
    panel = u.tab("Model")
    assert "First draw a graph" in u.words()
    assert "Fill at random" not in u.words()
    u.editor.update("Draw", drawing=confounded().drawing)
    assert "12 parameters, against 15" in u.words()
    assert "P(T | A)" in panel.invitation.factorization.formula.accessibleName()
    u.press("continuous").press("Fill at random")
    assert isinstance(u.editor.project.model.mechanisms["Y"], Linear)
    u.press("More", panel)
    choose(u, "Remove the numbers")
    assert bars(u, "Y") is None
    assert "Put numbers on the graph" in u.words()


def test_another_kind_of_graph_is_offered_a_dag(user):
    u = user("dag { A -> B  B <-> C }")
    u.tab("Model")
    u.press("Turn it into a DAG").press("Fill at random")
    assert len(u.graph.latent) == 1
    assert 0 < chance(u, "C") < 1


def test_from_drawing_to_comparison_in_four_clicks(user):
    u = user("dag { H [latent] A -> B <- H -> C <- D }")
    u.tab("Model")
    u.press("Simulate data")
    assert u.editor.project.data.columns == tuple(n for n in u.graph.nodes if n != "H")
    assert u.window.drawer.isVisible()
    u.press("Find the graph in these data")
    rows = u.window.side.tabs.panel("Discover").home.findChildren(Row)
    (row,) = (each for each in rows if each.accessibleName() == "Against your drawing")
    QTest.mouseClick(row, LEFT)
    assert set(u.shown.nodes) == set("ABCD")
    assert u.window.side.tabs.panel("Discover").title == "Against your drawing"


def test_simulation_takes_the_intervention_the_seed_and_experiments(user):
    u = user(confounded())
    card = u.tab("Model").beliefs.simulating
    poke(u, "T", 1, SHIFT)
    u.press("Options", card)
    type_over(u, card.seed, "7")
    type_over(u, card.rows, "600")
    u.press("Experiments: nothing")
    pick(u, "A")
    first = u.press("Simulate data").editor.project.data.frame
    assert first.equals(u.press("Simulate data").editor.project.data.frame)
    assert (len(first), set(first["T"].astype(int))) == (600, {1})
    assert set(first["Environment"]) == {"untouched", "A randomized"}


def test_fitting_takes_the_states_of_the_data_and_simulating_says_what_it_replaces(user):
    frame = pd.DataFrame({"A": list("xxxy") * 10, "B": list("uvvv") * 10})
    u = user(laid("A -> B", A=(0, 0), B=(200, 0)))
    u.tab("Model")
    assert "no data" in u.press("Fit to data").card
    u.editor.update("Load", data=as_dataset(frame))
    assert "Fitted to 40 rows" in u.press("Fit to data").card
    assert bars(u, "A")[:2] == (("x", "y"), pytest.approx((0.75, 0.25)))
    assert "Undo brings it back" in u.press("Simulate data").card


def test_an_edit_is_not_overwritten_by_a_job_begun_before_it(user):
    u = user(confounded())
    u.tab("Model").filling.at_random()
    u.editor.update("Remove", numbers=None)
    assert u.settle().editor.project.numbers is None


def test_a_hidden_mediator_leaves_the_rest_sufficient_and_is_marginalized(user, desk):
    drawing = laid("Z [latent] X -> Z -> Y", X=(0, 0), Z=(200, 0), Y=(400, 0))
    texts = {"X": "normal(0, 1)", "Z": "2 * X", "Y": "Z + normal(0, 1)"}
    model = BayesianNetwork(drawing.graph, {name: Equation(text) for name, text in texts.items()})
    u = user(Project(drawing, numbers=model))
    u.tab("Model")
    assert "✓ suffice" in u.press("Structure").words()
    assert "Y := " in u.press("Marginalize the hidden ones out").words()
    u.press("Open this as a model of its own")
    assert "Z" not in desk.windows[-1].editor.project.model.states


def test_a_hidden_confounder_does_not(user):
    u = user(confounded("A [latent]"))
    u.tab("Model")
    assert "✗ fall short" in u.press("Structure").words()


def test_the_effect_tab_compares_true_crude_and_adjusted(user):
    u = user(confounded("T [exposure] Y [outcome]"))
    card = u.tab("Effect").in_model

    def figures():
        u.settle()
        return [float(label.text()) for label in card.figures.values()]

    crude = 0.4 * 0.55 + 0.6 * 0.7 - (0.56 * 0.15 + 0.09 * 0.3) / 0.65
    assert figures() == pytest.approx([0.4, crude, crude], abs=1e-3)
    u.click("A")
    u.key("A")
    assert figures() == pytest.approx([0.4, crude, 0.4], abs=1e-3)
    assert "✗ biased\nAdjusted\n0.400\n✓ right" in u.words(card)
    u.editor.update("Remove", numbers=None)
    assert "In your model" not in u.words()


@pytest.mark.parametrize("typed", ["net", "net.xdsl"])
def test_a_network_is_exported_and_opens_on_its_bars(user, desk, tmp_path, typed):
    u = user(confounded())
    answer(tmp_path / typed)
    assert "Saved net." in u.command("export_network").card
    u.window.open(next(tmp_path.glob("net.*")))
    u.settle()
    opened = Driver(desk.windows[-1]).settle()
    assert opened.window.side.tabs.title == "Model"
    assert chance(opened, "T") == pytest.approx(0.35)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_fits_the_tab_without_scrolling(user, name):
    u, panel = example(user, name)
    assert all(bars(u, node).shares for node in u.graph.nodes)
    area = next(a for a in u.window.side.findChildren(QScrollArea) if a.widget() is panel)
    for page in ("Beliefs", "Numbers"):
        u.press(page)
        assert panel.width() <= area.viewport().width()
        assert not area.verticalScrollBar().maximum()


def test_a_picture_is_brushed_segmented_and_cut_out(user, tmp_path):
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (900, 600), "#306090")
    ImageDraw.Draw(picture).ellipse((300, 150, 600, 450), "#e07020")
    picture.save(tmp_path / "ball.png")
    (tmp_path / "notes.png").write_text("no picture")
    u = user().command("segment")
    dialog = u.window.findChild(Segmenter)
    dialog.open_picture(tmp_path / "ball.png")
    u.settle()
    brush(dialog, (0.48, 0.5), (0.52, 0.5))
    assert not u.settle().button("Save the cut-out…", dialog).isEnabled()
    brush(dialog, (0.1, 0.2), (0.1, 0.8), foreground=False)
    assert "most probable labelling" in u.words(dialog)
    dialog.open_picture(tmp_path / "notes.png")
    assert "notes.png is no picture" in u.words(dialog)
    answer(tmp_path / "out")
    u.press("Save the cut-out…", dialog)
    cut = Image.open(tmp_path / "out.png")
    opaque = sum(cut.getchannel("A").histogram()[128:])
    assert (cut.size, opaque) == ((900, 600), pytest.approx(3.1416 * 150**2, rel=0.05))
    assert cut.getpixel((50, 50)) == (0, 0, 0, 0)
    assert "probability above 0.5" in u.press("Marginals", dialog).words(dialog)
    u.press("Clear", dialog)
    assert dialog.labelling is None
    assert "superpixels are foreground" in u.press("Undo", dialog).words(dialog)


def test_strokes_and_their_picture_are_saved_with_the_project(user, desk, tmp_path):
    from PIL import Image

    Image.linear_gradient("L").save(tmp_path / "fade.png")
    u = user().command("segment")
    dialog = u.window.findChild(Segmenter)
    dialog.open_picture(tmp_path / "fade.png")
    u.settle()
    dialog.count.setValue(60)
    brush(dialog, (0.2, 0.1), (0.8, 0.1))
    brush(dialog, (0.2, 0.9), (0.8, 0.9), foreground=False)
    u.press("Marginals", dialog)
    for at in (60, 70):
        dialog.threshold.setValue(at)
    said = u.words(dialog)
    assert "probability above 0.7" in said and u.editor.history.count() == 6
    u.press("Remove the picture", dialog)
    assert dialog.view.scene is None and "Cut an object" in u.words(dialog)
    dialog.close()
    u.activate().key("Ctrl+Z")
    assert u.command("segment").words(dialog) == said
    write_project(u.editor.project, tmp_path / "a.dagscope")
    (tmp_path / "fade.png").unlink()
    u.window.open(tmp_path / "a.dagscope")
    u.settle()
    again = Driver(desk.windows[-1]).settle()
    reopened = again.window.findChild(Segmenter)
    assert again.words(reopened) == said and not again.window.files.modified
    assert reopened.view.strokes == dialog.view.strokes


def test_a_number_typed_after_a_click_on_a_variable_goes_to_its_table(user):
    u = user("dag { A -> B }")
    u.tab("Model")
    u.press("Type them in").canvas.setFocus()
    u.type("0.2\n")
    assert chance(u.settle(), "A") == pytest.approx(0.2)
    assert not u.editor.project.scenario.observed


def test_the_numbers_page_says_why_there_are_no_bars_and_the_graph_gets_the_keys_back(user):
    u = user("dag { A -> B }")
    u.click("B")
    u.tab("Model")
    u.press("continuous").press("Fill at random").press("Selected")
    assert "so it needs states" in u.settle().press("Numbers").words()
    u.window.side.tabs.panel("Model").numbers.grid.setFocus()
    assert u.press("Beliefs").window.focusWidget() is u.canvas
