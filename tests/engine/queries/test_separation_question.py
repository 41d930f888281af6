import pytest

import dagscope as ds
from dagscope.errors import QueryError
from dagscope.queries.separation_overview import first_separators
from dagscope.queries.separation_question import Question, usual_question

GRAPH = ds.parse_graph("dag { H [latent] S [selected] H -> A -> B -> C -> D -> S }")
ASKED = Question(("A",), ("D",), ("B",))


def test_a_variable_has_one_place():
    assert ASKED.putting(GRAPH, "B", "x") == Question(("A", "B"), ("D",), ())
    assert ASKED.putting(GRAPH, "H", "y").y == ("D", "H")


@pytest.mark.parametrize(("name", "place"), [("H", "given"), ("S", "x"), ("S", "given")])
def test_a_variable_that_cannot_take_a_place_is_named(name, place):
    with pytest.raises(QueryError, match=f"^{name} "):
        ASKED.putting(GRAPH, name, place)


def test_a_pick_that_has_left_the_graph_gives_way_to_its_namesake():
    asked = Question(("A",), ("gone",), ("B", "elsewhere"))
    followed = asked.renamed({"B": "gone"})
    assert followed == Question(("A",), (), ("gone", "elsewhere"))


def test_the_usual_question_is_that_of_the_roles():
    assert usual_question(GRAPH.replace(exposure="A", outcome="D", adjusted="B")) == ASKED


def test_separators_come_as_changes_to_what_is_given():
    *_, page = first_separators(GRAPH, ASKED, "lwf", 5)
    assert {(each.add, each.remove) for each in page.items} == {((), ()), (("C",), ("B",))}
