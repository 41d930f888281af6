import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import dagscope as ds
from dagscope.data.steps import Filter, Log, Rank
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope.formats.project_file import write_project
from dagscope.graph.edge import Witness
from dagscope_gui.document.examples import WITH_DATA, example, example_with_data
from dagscope_gui.widgets.plot import PlotView
from driver import LEFT, answer, click_entry, wait_until
from estimation_models import CONFOUNDED, FRONT_DOOR, INSTRUMENTED, MODELS, graph

STONES = "Kidney stones (a confounder)"


def project(drawn, data):
    drawn = graph(drawn) if isinstance(drawn, str) else drawn
    return Project(placed(Drawing(drawn.replace(exposure="X", outcome="Y"))), ds.Dataset(data))


def estimate(me, title):
    panel = me.tab("Effect")
    me.press("Estimate", panel.cards[title])
    return panel.page


def choose(me, chip, text):
    me.press(chip)
    click_entry(QApplication.activePopupWidget(), text)
    me.activate()


def test_each_example_with_data_opens_unmodified_and_can_be_estimated(user):
    me = user()
    expected = ["by 5.4 percentage points", "Anderson and Rubin", "−19.5 to 0.539"]
    for title, words in zip(WITH_DATA, expected, strict=True):
        me.command(f"example:{title}")
        assert me.editor.project.data.credit and not me.window.files.modified
        assert words in me.press("Estimate").words()


def test_without_data_there_is_no_link_and_nothing_heavy_is_loaded(user):
    assert "Estimate" not in user(example(STONES)).words()
    code = (
        "import sys, dagscope_gui.panels.effect.panel, dagscope_gui.commands.file\n"
        "assert not {'pandas', 'numpy', 'dagscope.estimation.findings'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_page_shows_the_paradox_and_takes_other_measures_and_levels(user):
    me = user(example_with_data(STONES))
    page = estimate(me, "Adjustment")
    assert "Crude\n−4.6" in me.words(page.forest) and "The second is the effect" in me.words()
    me.press("Overlap").press("Sensitivity")
    assert sum(chart.isVisible() for chart in page.findChildren(PlotView)) == 3
    assert not page.grab().isNull()
    me.press("Other measures and levels")
    choose(me, "The measure", "Risk ratio")
    assert "by 1.069" in me.words(page.banner)
    choose(me, "The exposure's level", "keyhole (B)")
    assert "keyhole (B), against open (A), may multiply" in me.words(page.banner)
    assert "a hidden cause would have to explain" in me.words()  # It stayed unfolded.
    me.press("Back")
    assert "To get the effect, adjust for Stone size." in me.words() and not page.isVisible()


def test_the_choices_are_undone_renamed_saved_and_dropped_with_their_levels(user, tmp_path):
    me = user(example_with_data(STONES))
    page = estimate(me, "Adjustment")
    me.press("Other measures and levels")
    choose(me, "The measure", "Risk ratio")
    choose(me, "The event", "no")
    assert "the chance of Recovery = no by" in me.words(page.banner)
    assert "the chance of Recovery = yes by 1.069" in me.command("undo").words(page.banner)
    renamed = me.command("redo").editor.project.renamed({"Recovery": "Cure"})
    write_project(renamed, tmp_path / "stones.dagscope")
    me = user(ds.read_project(tmp_path / "stones.dagscope"))
    page = estimate(me, "Adjustment")
    assert "may multiply the chance of Cure = no" in me.words(page.banner)
    frame = me.editor.project.data.frame.copy()
    frame["Cure"] = frame.pop("Recovery").eq("yes") * 2.5 + frame.index % 3
    me.editor.update("Other rows", data=ds.Dataset(frame))
    assert "against keyhole (B), may raise Cure by" in me.press("Estimate").words(page.banner)


def test_the_estimate_follows_edits_and_undo_and_closes_with_its_data(user):
    me = user(example_with_data(STONES))
    page = estimate(me, "Adjustment")
    me.click("Stone size")
    me.key("U")
    assert "does not determine the effect" in me.words(page.banner)
    assert "Copy as R" not in me.words() and "No-assumption bounds" in me.words()
    me.command("undo")
    assert "by 5.4 percentage points" in me.words(page.banner)
    me.tab("Separation")
    assert "by 5.4 percentage points" in me.words(me.tab("Effect"))
    me.command("remove_data")
    assert not page.isVisible() and "Estimate" not in me.words()


def test_each_card_leads_to_its_own_strategy_and_a_wrong_graph_is_doubted(user):
    data = MODELS["front door, linear"].sample(1)
    me = user(project("X -> M -> Y", data))
    page = estimate(me, "Front door")
    assert page.chosen.plan.strategy == "Front door"
    assert "The graph is in doubt." in me.words(page.doubt)
    assert "M" in me.stage.lit.nodes
    QTest.mouseClick(page.forest.rows[0], LEFT)
    assert "No adjustment" in me.words() and page.chosen.plan.strategy == "Adjustment"
    assert me.stage.lit == Witness()


def test_a_script_is_copied_and_its_rows_can_be_saved(user, tmp_path):
    me = user(example_with_data(STONES))
    estimate(me, "Adjustment")
    me.press("Copy as Python")
    assert "import statsmodels" in QApplication.clipboard().text()
    me.press("Copy as R")
    assert 'read.csv("Kidney-stones-for-estimate.csv"' in QApplication.clipboard().text()
    answer(tmp_path / "Kidney-stones-for-estimate.csv")
    me.press("Save that file…")
    assert pd.read_csv(tmp_path / "Kidney-stones-for-estimate.csv").shape == (700, 3)


def test_where_there_is_no_number_the_verdict_offers_what_there_is(user):
    me = user(project("X -> Y  X <-> Y", MODELS["front door"].sample(1)))
    assert "Estimate" not in me.words()
    assert "Whatever is hidden, the difference lies from" in me.press("See the bounds").words()
    me = user(project(ds.to_pag(graph("X -> Y  X <- A -> Y")), MODELS["linear"].sample(1)))
    words = me.press("See the possible effects").words()
    assert "No causal path\n0" in words and "Adjusted for A" in words


@pytest.mark.parametrize(
    ("drawn", "model", "title", "dropped", "words"),
    [
        (CONFOUNDED, "linear", "Adjustment", "A", "A has no column in the data"),
        (INSTRUMENTED, "instrument", "Instruments", "Y", "Y has no column in the data"),
        ("X -> M -> Y", "front door", "Front door", "M", "M has no column in the data"),
    ],
)
def test_a_missing_column_is_named(user, drawn, model, title, dropped, words):
    me = user(project(drawn, MODELS[model].sample(1).drop(columns=dropped)))
    panel = me.tab("Effect")
    panel.estimate(title)
    page = panel.page
    assert words in me.words(page.banner)
    assert me.press("Match columns to variables", page).window.drawer.isVisible()


def test_slow_work_shows_progress_and_can_be_cancelled_and_started_again(user):
    me = user(project(FRONT_DOOR, MODELS["front door"].sample(1, 2_000_000)))
    panel = me.tab("Effect")
    QTest.mouseClick(me.button("Estimate", panel.cards["Front door"]), LEFT)
    wait_until(panel.page.progress.isVisible, 10)
    QTest.mouseClick(me.button("Cancel"), LEFT)
    assert not panel.page.task.running and "cancelled" in me.words(panel.page.banner)
    assert "raises the chance" in me.press("Estimate again").words(panel.page.banner)


def test_names_stay_text_and_never_widen_the_tab(user):
    long = "<b>A very long name & more</b>_" + "x" * 40
    data = MODELS["risk difference"].sample(1).rename(columns={"A": long})
    data["X"] = data.X.map({0: "a & b", 1: f"z{long}"})
    me = user(project(graph(CONFOUNDED).renamed({"A": long}), data))
    page = estimate(me, "Adjustment")
    me.press("Other measures and levels").press("Overlap")
    assert long in me.words(page.banner) and long in me.words(page.forest)
    panel = me.tab("Effect")
    assert panel.width() <= panel.parent().width()


def test_the_verdict_leads_to_an_estimate_that_says_what_it_set_aside(user):
    z, x, y = np.random.default_rng(0).normal(size=(3, 400))
    rows = pd.DataFrame({"Z": z, "X": x + z, "Y": y + x + 2 * z, "M": y + x + z[::-1]})
    rows.loc[:99, "Z"] = None
    me = user(project(ds.parse_graph("dag { X <- Z -> Y  X -> Y -> M }"), rows))
    page = me.press("Adjust for Z").press("Estimate the effect").tab("Effect").page
    assert "the set in use. It leaves out 100 of 400 rows" in me.words(page.banner)
    me.click("M")
    me.key("A")
    assert "the set marked on the graph would not give the effect" in me.words(page.banner)
    me.editor.update("Filter", data=me.editor.project.data.then(Filter("Z", "≥", ("0",))))
    assert "Only rows where Z ≥ 0 are used." in me.settle().words(page.banner)
    data = me.editor.project.data.then(Log("X", 20)).then(Log("Z", 20)).then(Rank("Y"))
    me.editor.update("Transform", data=data)
    units = "The values of X are natural logarithms. The values of Y are ranks."
    assert units in me.settle().words(page.banner)


def test_a_reversal_by_a_long_name_does_not_widen_the_page(user):
    name, (x, m, y) = "ProprioceptionDuringTheGame", np.random.default_rng(0).normal(size=(3, 400))
    rows = pd.DataFrame({"X": x, name: m + x, "Y": y + 2 * m + x})
    me = user(project(ds.parse_graph(f"dag {{ X -> {name} -> Y <- X }}"), rows))
    width = me.tab("Effect").width()
    assert f"by {name}" in me.press("Estimate the effect").words()
    assert me.tab("Effect").width() <= width
