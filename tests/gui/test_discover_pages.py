"""The Discover tab's other pages, and "Why this?"."""

import re

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from dagscope import parse_graph, to_pag
from dagscope.discovery.disagreements import Disagreement, Overlay
from dagscope.discovery.knowledge import Knowledge
from dagscope.formats.project_file import read_project, write_project
from dagscope.graph.edge import Edge, Witness
from dagscope.graph.graph import Graph
from dagscope_gui.panels.discover import replay, work
from discovering import (
    ITS_PAG,
    TRUTH,
    after_run,
    click,
    named,
    open_page,
    row,
    rows,
    select,
    slide,
    with_data,
)
from driver import LEFT, SHIFT, Driver, pause, point_at, wait_until
from linear_data import edges, random_dag, sample

STEM = Edge("C", "-->", "D")


def looks(me):
    return {" ".join(edge): each.look for edge, each in me.settle().canvas.picture.edges.items()}


def resampled(user):
    me = open_page(after_run(user, sample(TRUTH, 90, seed=1), method="rfci"), "Stability")
    me.press("Options")
    QTest.mouseClick(named(me.panel, "Resamples"), LEFT)
    me.key("Ctrl+A")
    me.type("20")
    return me.press("Resample")


def two_runs(user):
    me = after_run(user).press("Options: Guided")
    select(me, "Method", "RFCI")
    return open_page(select(me, "Depth", "0").press("Run").press("Run"), "Runs")


@pytest.mark.parametrize("method", ["guided", "classic"])
def test_why_an_edge_a_mark_and_a_gap(user, method):
    me = after_run(user, method=method)
    me.click(STEM)
    assert me.card.startswith("C → D: C ")
    assert "(Rule R0.)" in me.words() and "(Rule R1.)" in me.words()
    point_at(row(me, "Rule R0"))
    assert Edge("A", "o->", "C") in me.stage.lit.edges and STEM not in me.stage.lit.edges

    me.click(me.end(("A", "o->", "C"), "A"))
    assert "No rule decides the mark at A." in me.words()

    me.click("A")
    me.click("D", SHIFT)
    assert re.search(r"A and D look independent given C \(p = 0\.\d+\)", me.words())
    assert "C" in me.stage.lit.nodes
    me.press("Back")
    assert me.button("Run") and "A circle is undecided" in me.card


def test_the_evidence_stays_through_the_next_click_and_closes_with_its_card(user):
    me = after_run(user)
    me.click(STEM)
    assert me.settle().panel.title == "Why this?"
    me.drag(("D", "<->", "F"), ("D", "<->", "F"), release=False)
    pause(80)
    assert me.panel.title == "Why this?"
    me.release()
    assert "D ↔ F: " in me.words()
    me.press("Close this message")
    wait_until(me.panel.home.isVisible, 5)


def test_a_reopened_project_answers_before_the_tab_was_ever_shown(user, tmp_path):
    first = after_run(user)
    write_project(first.editor.project, tmp_path / "runs.dagscope")
    first.tab("Effect")
    me = user(read_project(tmp_path / "runs.dagscope"))
    assert me.window.side.tabs.title == "Effect"
    assert edges(me.view("From data").shown) == ITS_PAG and "marked v" in me.card
    me.click(STEM)
    assert "(Rule R1.)" in me.settle().press("Why this?").words()


def test_findings_are_grouped_and_lead_to_their_evidence(user):
    me = open_page(after_run(user), "Findings")
    for group, edge in (("Causes, with no hidden confounder", STEM), ("Hidden common causes", "↔")):
        assert str(edge) in me.words(named(me.panel, group))
    assert len(rows(me)) == 5 and "Y-structure" in me.words()
    click(me, row(me, "C → D"))
    assert "(Rule R1.)" in me.words()
    assert "Hidden common causes" in me.press("Back").words()


def test_a_long_list_is_built_on_demand_and_says_so(user):
    me = open_page(after_run(user, sample(random_dag(25, 0)), method="rfci"), "Findings")
    assert len(rows(me)) < len(me.shown.edges)
    while more := re.search(r"Show \d+ more.*", me.words()):
        me.press(more[0])
    assert len(rows(me)) == len(me.shown.edges)


def test_stability_is_weight_and_the_threshold_is_saved_and_undone(user, tmp_path):
    me = resampled(user)
    (run,) = me.editor.project.runs
    assert run.stability.resamples == 20
    shares = {" ".join(edge): run.stability.of_edge(edge.a, edge.b) for edge in run.pag.edges}
    widths = {edge: look.width for edge, look in looks(me).items()}
    assert len(set(widths.values())) > 1
    assert sorted(widths, key=widths.get) == sorted(shares, key=shares.get)
    slide(me, me.panel.page.slider, 10, 18)
    stable = [share for share in shares.values() if share >= 0.9]
    assert 0 < len(me.shown.edges) == len(stable) < len(shares)
    write_project(me.editor.project, tmp_path / "stable.dagscope")
    again = user(read_project(tmp_path / "stable.dagscope"))
    again.tab("Discover")
    assert looks(again.view("From data")) == looks(me) and "90% of the resamples" in again.words()
    me.activate().key("Ctrl+Z")
    assert me.shown == run.pag and me.panel.page.slider.value() == 0


def test_resamples_go_to_the_cluster_that_is_named(user):
    distributed = pytest.importorskip("distributed")
    me = resampled(user)
    local = me.editor.project.run
    options = {"processes": False, "protocol": "tcp://", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", **options) as cluster:
        QTest.mouseClick(named(me.panel, "Dask scheduler"), LEFT)
        me.type(cluster.scheduler_address)
        me.press("Resample")
        assert cluster.workers[0].state.executed_count >= 20
    assert me.editor.project.run is not local
    assert me.editor.project.run.stability == local.stability


def test_the_drawing_is_laid_over_the_data(user):
    drawn = "dag { A -> C <- B  C -> D  A -> E  F }"
    me = open_page(after_run(user, drawn=drawn), "Against your drawing")
    marked = {edge: look.label for edge, look in looks(me).items() if look.dashed}
    assert marked == {"A o-o E": "drawing", "D <-> F": "data", "E o-> F": "data"}
    assert len(rows(me)) == 3
    point_at(row(me, "Your drawing implies A o–o E, but the data give no edge."))
    assert Edge("A", "o-o", "E") in me.stage.lit.edges
    me.view("Drawn").click(("A", "-->", "E"))
    me.key("Delete")
    assert len(rows(me)) == 2 and me.stage.view == "drawn"
    me.press("Back").view("From data")
    assert edges(me.shown) == ITS_PAG and not any(look.dashed for look in looks(me).values())


def test_the_true_drawing_agrees(user):
    me = open_page(after_run(user, drawn=TRUTH), "Against your drawing")
    assert "agree on every edge and mark" in me.words() and not rows(me)


def test_two_graphs_that_close_a_cycle_can_be_overlaid():
    back = Edge("C", "-->", "A")
    first, second = Graph("ABC", [back], "pag"), parse_graph("pag { A -> B -> C }")
    overlay = Overlay(first, second, (Disagreement("only first", back, None, "", Witness()),), "")
    assert edges(work.overlaid(lambda: overlay)[1]) == {"A --> B", "B --> C", "C o-> A"}


def test_runs_are_listed_shown_and_deleted(user):
    me = two_runs(user)
    assert len(me.editor.project.runs) == 2  # The same search twice is one run.
    assert "alpha 0.01, depth 0" in me.words(named(me.panel, "Run 2"))
    assert me.shown.edges_between("A", "D")
    assert edges(me.press("Show").shown) == ITS_PAG
    me.press("Use its settings")
    assert me.editor.project.search == me.editor.project.runs[0].settings
    me.press("Delete", named(me.panel, "Run 2"))
    assert edges(me.shown) == ITS_PAG
    me.press("Delete")
    assert not me.shown.nodes and me.button("Run")
    me.key("Ctrl+Z")
    assert edges(me.shown) == ITS_PAG


def test_two_runs_are_compared(user):
    me = two_runs(user).press("Compare")
    assert "First: run 1. Guided" in me.words()
    assert "the second gives A o→ D" in me.words()
    assert looks(me)["A o-> D"].label == "run 2"
    me.press("All runs")
    assert me.stage.preview is None and "Run 2" in me.words()


def test_a_replay_goes_from_the_complete_graph_to_the_pag(user):
    me = open_page(after_run(user, method="classic"), "Watch FCI step by step")
    assert len(me.shown.edges) == 15
    me.press("Next")
    assert re.search(r"\w and \w (look independent|are related) \(p ", me.words())
    assert len(me.stage.lit.nodes) == 2
    me.click(next(iter(me.shown.edges)))
    assert not me.card  # The run's evidence is not that of this frame.
    QTest.mouseClick(me.button("Skip tests that change nothing"), LEFT, pos=QPoint(6, 8))
    seen = [me.shown]
    while me.button("Next").isEnabled():
        seen.append(me.press("Next").shown)
    assert len(set(seen)) >= len(seen) - 1 and edges(seen[-1]) == ITS_PAG
    assert "Rule R" in me.press("Previous").words()
    me.press("Back")
    assert me.stage.preview is None and not me.stage.lit


def test_a_drawing_alone_can_be_replayed_and_plays_by_itself(user, monkeypatch):
    monkeypatch.setattr(replay, "_BEAT_MS", 1)
    me = user("dag { H [latent] A -> B <- H -> C }")
    me.panel = me.tab("Discover")
    open_page(me, "Watch FCI step by step").press("Play")
    wait_until(lambda: "this is the PAG" in me.words())
    assert edges(me.shown) == {"A o-> B", "C o-> B"} and me.button("Play")
    assert not me.window.isWindowModified()
    assert me.press("Back").stage.view == "drawn"


def test_too_large_a_replay_is_refused(user):
    me = user(random_dag(20, 0))
    me.panel = me.tab("Discover")
    assert "takes up to 15 variables" in open_page(me, "Watch FCI step by step").words()


def test_long_names_and_markup_stay_whole_and_inside_the_tab(user):
    name = "BMI<a30_&_<b>average_daily_exposure_to_particulate_matter"
    frame = sample(TRUTH, 300).rename(columns={"C": name})
    me = after_run(user, frame, f'dag {{ "{name}" -> A  B }}', method="rfci", resamples=3)
    for title in ("Findings", "Stability", "Against your drawing"):
        assert name in open_page(me, title).words()
        assert me.panel.width() <= me.panel.parentWidget().width()
        me.press("Back")


def test_the_keyboard_alone_gets_from_run_to_the_evidence(user):
    me = with_data(user)

    def go_to(name):
        for _ in range(60):
            me.key("Tab")
            if me.window.focusWidget().accessibleName().startswith(name):
                me.key("Space")
                return me.settle()
        raise AssertionError(f"Tab never reaches {name}")

    me.window.side.tabs.setFocus()
    for name in ("Run", "Findings", "C causes D"):
        go_to(name)
    assert "(Rule R1.)" in me.words()
    me.key("Space")
    assert me.panel.title == "Findings"


def test_edit_a_copy_gives_a_dag_with_the_same_pag(user, desk):
    me = after_run(user).press("Edit a copy")
    assert desk.windows == [me.window] and me.shown is me.graph
    assert me.graph.kind == "dag" and len(me.graph.latent) == 1
    assert edges(to_pag(me.graph)) == ITS_PAG
    assert "are guesses" in me.card and "U1 stands for a hidden cause" in me.card
    circled = {
        frozenset((a, b)) for a, mark, b in me.editor.project.found.graph.edges if "o" in mark
    }
    assert {frozenset((a, b)) for a, _, b in me.stage.pointed_out.edges} == circled


def test_the_drawing_of_a_run_keeps_to_its_tiers(user):
    chain = sample("dag { A -> B -> C }")
    for tiers, arrows in (
        (["A", "C"], {"A --> B", "B --> C"}),
        (["C", "A"], {"C --> B", "B --> A"}),
    ):
        me = after_run(user, chain, knowledge=Knowledge(tiers)).press("Turn it into a drawing")
        assert me.stage.view == "drawn" and "equally well" in me.card
        assert edges(me.graph) in (arrows, {"B --> A", "B --> C"})


def test_the_guesses_of_a_drawing_do_not_pass_for_another_tabs_reason(user):
    me = after_run(user).press("Turn it into a drawing")
    assert me.stage.lit.edges
    me.tab("Effect")
    assert not me.stage.lit


def test_a_tabs_shortcut_takes_the_keys_to_it_the_second_time(user):
    me = after_run(user)
    me.tab("Effect")
    me.window.canvas.setFocus()
    me.key("Alt+4")
    assert me.window.canvas.hasFocus()
    me.key("Alt+4")
    me.key("Tab")
    assert me.window.focusWidget().text() == "Run"


def test_a_copy_never_replaces_a_drawing(user, desk):
    me = after_run(user).press("Edit a copy")
    before = me.view("From data").editor.project
    me.press("Edit a copy")
    copy = Driver(desk.windows[-1]).activate()
    assert copy.window is not me.window and me.editor.project is before
    assert copy.editor.project.data is before.data and copy.editor.project.search is before.search
    assert "are guesses" in copy.card
