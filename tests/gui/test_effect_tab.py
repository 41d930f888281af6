import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

import dagscope as ds
from dagscope.drawing.drawing import Drawing
from dagscope.drawing.layout import placed
from dagscope.formats.project import Project
from dagscope.graph.edge import Edge, Witness
from dagscope.queries import effect_findings as titles
from dagscope_gui.document.examples import example
from dagscope_gui.panels.effect.cards import LineRow
from driver import LEFT, PLAIN, pause

ENDS = "X [exposure] Y [outcome]"
CONFOUNDED = f"dag {{ {ENDS} X -> Y  X <- C -> Y }}"
MANY = f"dag {{ {ENDS} X -> Y  X <- A <- B <- C <- D <- E -> Y }}"


class Tab:
    def __init__(self, user):
        self.user, self.panel = user, user.tab("Effect")

    @property
    def verdict(self):
        return self.user.words(self.panel.banner)

    @property
    def titles(self):
        self.user.settle()
        shown = [view for view in self.panel.cards.values() if view.isVisible()]
        return [view.card.title for view in sorted(shown, key=lambda view: self.place(view).y())]

    def card(self, title):
        assert title in self.titles
        return self.user.words(self.panel.cards[title])

    def place(self, widget):
        return widget.mapTo(self.user.window, QPoint(12, 8))

    def point_at(self, text):
        self.user.settle()
        rows = [row for row in self.panel.findChildren(LineRow) if row.isVisible()]
        row = next(row for row in rows if text in row.phrase.text())
        self.panel.parent().parent().ensureWidgetVisible(row)
        for offset in (QPoint(1, 0), QPoint()):
            QTest.mouseMove(self.user.window.windowHandle(), self.place(row) + offset)
        return row

    def click(self, text):
        row = self.point_at(text)
        QTest.mouseClick(self.user.window.windowHandle(), LEFT, PLAIN, self.place(row))
        self.user.settle()

    def pick(self, button, name):
        self.user.press(button)
        QTest.keyClicks(QApplication.activePopupWidget().search, name)
        self.user.key("Return")
        self.user.activate()

    def ask_for_the_direct_effect(self):
        self.user.press("Total effect")
        menu = QApplication.activePopupWidget()
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[1]).center())
        self.user.activate()


@pytest.fixture
def tab(user):
    return lambda source: Tab(user(source))


def arrows(*pairs):
    return {Edge(a, "-->", b) for a, b in pairs}


def test_the_first_example_gets_a_verdict_its_cards_and_its_reason_on_the_canvas(tab):
    tab = tab(example("Schooling and wages"))
    assert "an instrument can help" in tab.verdict and "Ability is hidden" in tab.verdict
    assert tab.titles[:3] == [titles.ADJUSTMENT, titles.FORMULA, titles.INSTRUMENTS]
    assert "Near college given Region" in tab.card(titles.INSTRUMENTS)
    assert tab.user.stage.lit.edges == arrows(("Ability", "Schooling"), ("Ability", "Wage"))
    assert tab.user.stage.emphasis("drawn").causal == arrows(("Schooling", "Wage"))
    tab.click("Near college given")
    assert "Exclusion: any effect of Near college on Wage" in tab.card(titles.INSTRUMENTS)
    tab.click("does not determine")
    assert "hedge" in tab.card(titles.FORMULA)
    assert Edge("Schooling", "-->", "Wage") in tab.user.stage.lit.edges


def test_a_failing_set_is_explained_and_fixed_in_one_click_and_one_undo_step(tab):
    tab = tab(f"dag {{ {ENDS} S [adjusted] X -> M -> Y  M -> S  X <- C -> Y }}")
    assert "S descends from the mediator M" in tab.verdict
    assert tab.user.stage.lit.edges == arrows("MS")
    tab.user.press("Adjust for C in place of S")
    assert tab.user.graph.adjusted == {"C"} and "Adjusting for C gives the effect" in tab.verdict
    assert "in use" in tab.card(titles.ADJUSTMENT)
    tab.user.command("undo")
    assert "S descends" in tab.verdict


def test_pointing_at_a_set_lights_it_and_a_click_or_a_key_applies_it(tab):
    tab = tab(MANY)
    tab.point_at("E · most precise")
    assert tab.user.stage.lit == Witness.of(["E"]) and not tab.user.graph.adjusted
    tab.click("E · most precise")
    assert tab.user.graph.adjusted == {"E"}
    row = tab.panel.cards[titles.ADJUSTMENT].rows[1]
    (name,) = row.witness.nodes
    row.setFocus()
    tab.user.key("Return")
    assert tab.user.graph.adjusted == {name} != {"E"}


def test_a_list_that_goes_on_says_so_and_can_be_extended(tab):
    tab = tab(MANY)
    assert "over 3 minimal sets" in tab.card(titles.ADJUSTMENT)
    tab.user.press("Show more", tab.panel.cards[titles.ADJUSTMENT])
    assert "5 minimal sets" in tab.card(titles.ADJUSTMENT)
    assert "Show more" not in tab.card(titles.ADJUSTMENT)


def test_every_conditioning_set_of_an_instrument_can_be_seen(tab):
    tab = tab(f"dag {{ {ENDS} H [latent] Z -> X -> Y  X <- H -> Y  Q -> P -> Z  Q -> R -> Y }}")
    tab.user.press("Show more", tab.panel.cards[titles.INSTRUMENTS])
    assert all(f"Z given {name}" in tab.card(titles.INSTRUMENTS) for name in "PQR")


def test_the_tab_leads_from_a_blank_page_to_a_question(tab):
    assert "Draw two variables" in tab("dag {}").verdict
    tab = tab("dag { X -> Y }")
    assert "Which effect" in tab.verdict and not tab.titles
    tab.pick("Exposure: exposure", "x")
    assert "Which outcome" in tab.verdict
    tab.pick("Outcome: outcome", "y")
    assert "No adjustment is needed" in tab.verdict
    tab.pick("Exposure: X", "y")
    assert "Y has no effect on X" in tab.verdict and tab.titles == []


def test_a_tick_adds_a_second_exposure_which_gets_an_instrumental_set(tab):
    tab = tab(f"dag {{ {ENDS} A -> X -> Y  B -> W -> Y  X <-> Y  W <-> Y }}")
    tab.user.press("Exposure: X")
    popup = QApplication.activePopupWidget()
    item = popup.list.item(tab.user.graph.nodes.index("W"))
    box = popup.list.visualItemRect(item).topLeft() + QPoint(12, 11)
    QTest.mouseClick(popup.list.viewport(), LEFT, pos=box)
    popup.close()
    assert tab.user.graph.exposure == {"X", "W"} and "A B" in tab.card(titles.INSTRUMENTS)


def test_the_direct_effect_holds_the_mediator_fixed(tab):
    tab = tab(f"dag {{ {ENDS} X -> M -> Y  X -> Y }}")
    tab.ask_for_the_direct_effect()
    assert "To get the direct effect, adjust for M" in tab.verdict
    assert tab.user.stage.emphasis("drawn").causal == arrows("XY")


def test_a_refused_question_names_its_cause_and_leaves_no_old_card(tab):
    assert "has no effects" in tab(f"graph {{ {ENDS} X -- Y }}").verdict
    tab = tab(f"mag {{ {ENDS} A -> X -> Y }}")
    tab.ask_for_the_direct_effect()
    assert "cannot single out a direct effect" in tab.verdict and not tab.titles
    tab.user.press("Ask for the total effect")
    assert "No adjustment is needed" in tab.verdict


def test_options_restrict_the_sets_show_in_the_title_and_can_be_reset(tab):
    tab = tab(CONFOUNDED)
    tab.user.press("Options and costs")
    tab.pick("Never adjust for: nothing", "C")
    assert "C is excluded" in tab.verdict and "Options: never C" in tab.card(titles.ADJUSTMENT)
    tab.pick("Always adjust for: nothing", "C")
    assert tab.user.editor.project.effect == ds.EffectOptions(include="C")
    tab.user.press("Reset the options")
    assert tab.user.editor.project.effect == ds.EffectOptions()


def test_a_typed_cost_picks_the_cheapest_set(tab):
    tab = tab(MANY)
    tab.user.press("Options and costs")
    tab.pick("Set costs for: nothing", "B")
    field = tab.panel.options.costs["B"]
    field.setFocus()
    field.selectAll()
    tab.user.type(field.locale().toString(0.25))
    assert "B · cheapest, at 0.25" in tab.card(titles.ADJUSTMENT)
    tab.user.command("undo")
    assert field.value() == 1


def test_a_front_door_has_a_formula_to_copy_and_to_make_conditional(tab):
    tab = tab(f"dag {{ {ENDS} H [latent] X -> M -> Y  X -> N -> Y  X <- H -> Y  W -> Y }}")
    assert "Through M N" in tab.card(titles.FRONT_DOOR)
    equation = ds.identify(tab.user.graph, "X", "Y").equation
    for link, text in (("Copy LaTeX", equation.latex), ("Copy text", equation.text)):
        tab.user.press(link)
        assert QApplication.clipboard().text() == text
    tab.pick("Given: nothing", "W")
    tab.user.press("Copy text")
    assert QApplication.clipboard().text().startswith("P(Y | do(X), W) =")


@pytest.mark.parametrize(
    ("text", "line", "then"),
    [
        ("H [latent] X -> Y  X <- H -> Y", "Measure H", "Adjusting for H gives the effect"),
        ("X -> Y  X <-> Y", "rule out X ↔ Y", "No adjustment is needed"),
        ("X -> Y", "With X ↔ Y", "does not determine the effect"),
    ],
)
def test_a_remedy_or_an_assumption_can_be_tried_and_undone(tab, text, line, then):
    tab = tab(f"dag {{ {ENDS} {text} }}")
    before = tab.user.graph
    tab.click(line)
    assert then in tab.verdict
    assert tab.user.command("undo").graph == before


def test_selection_is_never_passed_over(tab):
    tab = tab(f"dag {{ {ENDS} S [selected] X -> Y  X <- C -> Y  C -> S }}")
    assert "effect among the selected" in tab.verdict
    assert "weight by the distribution of C" in tab.card(titles.SELECTION)


def test_the_folds_give_each_variables_part_and_the_coefficients(tab):
    tab = tab(f"dag {{ {ENDS} Z -> X -> M -> Y  X <- C -> Y }}")
    assert titles.PARTS not in tab.titles
    tab.user.press(titles.PARTS).press(titles.COEFFICIENTS)
    parts = tab.card(titles.PARTS)
    assert all(each in parts for each in ("Confounder C", "Mediator M", "Instrument Z"))
    assert "X → M · identified" in tab.card(titles.COEFFICIENTS)
    tab.point_at("Confounder C")
    assert tab.user.stage.lit.edges == arrows("CX", "CY")


def test_a_view_is_asked_only_on_request(tab):
    tab = tab(CONFOUNDED)
    tab.user.view("PAG")
    assert "adjust for C" in tab.verdict
    tab.user.press("Ask the PAG alone")
    assert "not amenable" in tab.card(titles.ADJUSTMENT) and "X o–o Y" in tab.verdict
    tab.user.view("Drawn")
    assert "adjust for C" in tab.verdict


def test_the_graph_from_data_is_answered_for_while_it_is_shown(tab):
    found = ds.parse_graph(f"pag {{ {ENDS} A @-> X  C @-> X -> Y  C -> Y }}")
    tab = tab(f"dag {{ {ENDS} X -> Y }}")
    tab.user.editor.apply("Find", replace(tab.user.editor.project, found=placed(Drawing(found))))
    tab.user.view("From data").press("Adjust for C")
    assert "found from data" in tab.user.words() and "Adjusting for C gives" in tab.verdict
    assert tab.user.editor.project.found.graph.adjusted == {"C"} and not tab.user.graph.adjusted


def test_an_outdated_answer_cannot_be_applied_and_is_taken_down(tab, monkeypatch):
    tab = tab(CONFOUNDED)
    monkeypatch.setattr(tab.panel.task, "start", lambda *_: None)  # A worker that never answers.
    tab.user.click("C")
    tab.user.key("U")
    QTest.mouseClick(tab.panel.cards[titles.ADJUSTMENT].rows[0], LEFT)
    QTest.mouseClick(tab.panel.banner.button, LEFT)
    assert tab.user.graph.latent == {"C"} and not tab.user.graph.adjusted
    pause(150)
    assert tab.verdict.strip() == "Working it out…" and not tab.user.stage.lit
    assert not any(row.isEnabled() for row in tab.panel.findChildren(LineRow))


def test_leaving_clears_the_canvas_and_coming_back_shows_the_present(tab):
    tab = tab(CONFOUNDED)
    tab.user.tab("Constraints")
    assert not tab.user.stage.emphasis("drawn").causal
    tab.user.click("C")
    tab.user.key("A")
    tab.user.tab("Effect")
    assert "Adjusting for C gives" in tab.verdict


def test_odd_and_long_names_stay_whole_and_widen_nothing(tab):
    x, y, *causes = "BMI<a30", "年齢", "Air & dust", "=1+1", "<b>a_b%</b>", "W" * 60
    edges = [(x, "-->", y), *((cause, "-->", end) for cause in causes for end in (x, y))]
    tab = tab(ds.Graph(edges=edges, exposure=x, outcome=y))
    assert all(name in tab.card(titles.ADJUSTMENT) and name in tab.verdict for name in causes)
    right = tab.user.window.width()
    for widget in filter(QWidget.isVisible, tab.panel.findChildren(QWidget)):
        assert widget.mapTo(tab.user.window, widget.rect().topRight()).x() < right


def test_the_window_loads_no_search_and_the_worker_no_qt():
    for module, absent in (("panel", "dagscope.queries.effect"), ("work", "PySide6")):
        code = f"import sys, dagscope_gui.panels.effect.{module}; print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
        assert not {absent, "numpy"} & set(loaded)


def test_sets_that_the_data_have_come_first_and_the_others_say_what_they_lack(tab):
    def with_columns(names):
        rows = pd.DataFrame({name: [0.5, 1.25, 4.5] for name in names})
        return tab(Project(placed(Drawing(ds.parse_graph(MANY))), ds.Dataset(rows)))

    some = with_columns("XYB")
    assert "To get the effect, adjust for B." in some.verdict
    rows = [row.phrase.text() for row in some.panel.cards["Adjustment"].rows]
    assert rows[:2] == ["B Use", "E · no data for E Use"]
    assert "Estimate" in some.card("Adjustment")
    none = with_columns("XY")
    assert "These data cannot give the effect." in none.verdict
    assert "Estimate" not in none.user.words()
    assert none.user.press("Match columns to variables").window.drawer.isVisible()


def test_with_nothing_drawn_it_leads_to_the_graph_from_data(tab):
    asked = tab(Project(found=placed(Drawing(ds.to_pag(ds.parse_graph(CONFOUNDED))))))
    asked.user.view("Drawn").press("Ask the graph from data")
    assert asked.card("Adjustment").count("not amenable") == 1


def test_a_confounder_that_is_also_a_collider_is_pointed_out(user):
    me = user("dag { X [exposure] Y [outcome] X <- A -> M <- B -> Y  X <- M -> Y <- X }")
    assert "But M is also a collider" in me.press("Each variable's part").words()


def test_a_hidden_outcome_is_named_as_such_in_a_view_that_lacks_it(user):
    me = user("dag { X [exposure] Y [outcome, latent] X -> Y -> Z }").view("ADMG")
    assert "Y is hidden" in me.press("Ask the ADMG alone").words()
