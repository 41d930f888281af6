import numpy as np
import pandas as pd
import pytest

import dagscope as ds
from dagscope.constraints import evidence
from dagscope.constraints.evidence import weigh_evidence
from dagscope.errors import DataError
from dagscope.queries.separation_question import Question


@pytest.fixture(scope="module")
def chain():
    """Rows from A -> B -> C and a lone D, under names that differ in case from the nodes'."""
    noise = np.random.default_rng(0).normal(size=(4, 500))
    return pd.DataFrame(dict(zip("abcd", (*noise[:3].cumsum(axis=0), noise[3]), strict=True)))


@pytest.mark.parametrize(
    ("edges", "given", "outcome"),
    [
        ("A -> B -> C", "B", "agree"),
        ("A -> B -> C", (), "allowed"),
        ("A -> B <- C", (), "conflict"),
        ("A -> B <- C", "B", "unseen"),
    ],
)
def test_data_are_set_against_the_graph(chain, edges, given, outcome):
    graph = ds.parse_graph(f"dag {{ {edges} }}")
    (found,) = weigh_evidence(graph, chain, "A", "C", given).items
    assert found.outcome == outcome
    assert found.sentence.startswith(found.test.sentence)


def test_sets_are_tested_pair_by_pair_at_a_shared_level(chain):
    graph = ds.parse_graph("dag { A -> B -> C  D }")
    found = weigh_evidence(graph, chain, ["A", "D"], "C").items
    assert [(each.test.x, each.outcome) for each in found] == [("A", "allowed"), ("D", "agree")]
    assert {each.test.alpha for each in found} == {0.005}


def test_a_variable_without_data_is_named(chain):
    graph = ds.parse_graph("dag { H [latent] H -> A -> Rain }")
    with pytest.raises(DataError, match="Rain has no column"):
        weigh_evidence(graph, chain, "A", "Rain")
    with pytest.raises(DataError, match="what is hidden: H"):
        weigh_evidence(graph, chain, "A", "H")


def test_the_plot_shows_the_residuals_that_the_test_correlates(chain):
    graph = ds.parse_graph("dag { A -> B <- C }")
    question = Question(("A",), ("C",), ("B",))
    (panel,) = evidence.testimony(graph, chain, question, "auto", 0.01, "lwf").plot.panels
    partial = ds.independence_test(chain, "a", "c", "b").effect
    assert np.corrcoef(np.transpose(panel.points))[0, 1] == pytest.approx(partial)


def test_categories_are_plotted_by_what_is_given_and_a_conflict_comes_first(chain):
    graph = ds.parse_graph("dag { A B C D }")
    found = evidence.testimony(
        graph, chain > 0, Question(("A",), ("B", "D"), ("C",)), "auto", 0.01, "lwf"
    )
    assert found.outcome == "conflict"
    assert "A and B" in found.statements[0].sentence
    assert (found.plot.kind, len(found.plot.panels)) == ("shares", 2)


def test_a_conflict_that_one_of_many_tests_gives_by_chance_is_called_slight():
    a, b = np.random.default_rng(0).normal(size=(2, 1000))
    b -= np.polyval(np.polyfit(a, b, 1), a)
    rows, question = pd.DataFrame({"A": a, "B": b + 0.095 * a}), Question(("A",), ("B",), ())
    few, many = (
        evidence.testimony(ds.Graph(list(nodes)), rows, question, "auto", 0.01, "lwf")
        for nodes in ("AB", "ABCDEFGHIJ")
    )
    assert (few.outcome, many.outcome) == ("conflict", "slight")
    assert "by chance" in many.statements[0].sentence
