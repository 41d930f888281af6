"""Each explanation lights a part of the drawing that really is the reason."""

import pickle
import re
from itertools import combinations

import pytest
from hypothesis import given, settings

from dagscope import Edge, Graph, parse_graph, to_mag, to_pag
from dagscope.errors import QueryError
from dagscope.graph.classes import orient_pag
from dagscope.graph.reasons import chain_of, step_sentence
from dagscope.queries.explanation import explain_edge, explain_gap
from dagscope.queries.views import VIEWS, derive
from definitions import descendants, independences, is_open, paths, separated
from strategies import dags

INSTRUMENT = parse_graph("dag { H [latent] Z -> X -> Y  H -> X  H -> Y }")
mixed = dags(7, selection=True, bidirected=True)


def views_of(graph):
    for view in ("drawn", *VIEWS):
        try:
            yield view, derive(graph, view).graph
        except QueryError:
            continue


def spelled(path):
    return path[0].a + "".join(str(edge)[len(edge.a) :] for edge in path)


def names_after(words, sentence):
    found = re.search(words + r" ([A-L](?:(?:, | and )[A-L])*)\b", sentence)
    return set(re.findall("[A-L]", found[1])) if found else set()


@settings(max_examples=40)
@given(mixed)
def test_every_edge_mark_and_gap_of_every_view_is_explained_by_the_drawing(graph):
    graph = graph.replace(exposure="A")
    arrows = graph.replace(edges=[edge for edge in graph.edges if edge.symbol == "-->"], kind="dag")
    pag = to_pag(graph)
    hiding = [each.replace(latent=each.nodes[2:3]) for each in (pag, to_mag(graph))]
    for drawn in (graph, pag, *hiding, derive(arrows, "cpdag").graph, derive(graph, "moral").graph):
        for view, shown in views_of(drawn):
            said = [explain_edge(drawn, view, e, at) for e in shown.edges for at in (e.a, e.b)]
            for edge in shown.edges:
                said.append(explain_edge(drawn, view, edge))
                assert said[-1].sentence.startswith(str(edge))
            assert all(statement.witness for statement in said)
            for a, b in combinations(shown.nodes[-4:], 2):
                if not shown.edges_between(a, b):
                    said.append(explain_gap(drawn, view, a, b))
            for statement in said:
                assert statement.witness.edges <= set(drawn.edges)
                assert statement.witness.nodes <= set(drawn.nodes)


@settings(max_examples=200)
@given(mixed)
def test_the_path_behind_a_new_edge_is_open_just_as_said(graph):
    for view in ("mag", "ipg")[: 2 - bool(graph.selected)]:
        for edge in derive(graph, view).graph.edges:
            said = explain_edge(graph, view, edge)
            if "No measured variables" not in said.sentence:
                assert graph.edges_between(edge.a, edge.b)
                continue
            adjusted = names_after("adjusting for", said.sentence)
            assert adjusted <= set(graph.observed) - {edge.a, edge.b}
            (path,) = [p for p in paths(graph, edge.a, edge.b) if spelled(p) in said.sentence][-1:]
            assert {each.canonical() for each in path} <= said.witness.edges
            assert is_open(graph, path, adjusted)
            assert not any(separated(graph, edge.a, edge.b, adjusted - {one}) for one in adjusted)


@given(mixed)
def test_the_witness_of_an_admg_edge_projects_to_that_edge_alone(graph):
    for edge in derive(graph, "admg").graph.edges:
        lit = graph.replace(edges=explain_edge(graph, "admg", edge).witness.edges)
        assert derive(lit, "admg").graph.edges == (edge,)


@given(mixed)
def test_the_witness_of_a_tail_leads_to_the_other_end_or_to_selection(graph):
    for edge in to_mag(graph).edges:
        for end in (edge, edge.mirrored()):
            said = explain_edge(graph, "mag", edge, end.a)
            lit = graph.replace(edges=said.witness.edges)
            leads = bool(descendants(lit, end.a) & {end.b, *graph.selected})
            assert leads == (end.symbol[0] == "-") == ("The tail" in said.sentence)


RULES = {
    "R3": "dag { A -> B <- C  D -> A  D -> C  D -> B }",
    "R4": "mag { A -> B <-> C  B -> D  C <-> D }",
    "R7": "mag { A -- B -- C -- D -- A  D -> E -> F }",
    "R9": "dag { A -> B -> D  A -> C -> D }",
    "R10": "dag { A -> B -> C -> D -> E  A -> C  B -> D  B <-> E }",
}


@pytest.mark.parametrize("rule", RULES)
def test_the_rarer_rules_are_argued_truly(rule):
    graph = parse_graph(RULES[rule])
    step = next(step for step in orient_pag(graph).steps if step.rule == rule)
    (edge,) = to_pag(graph).edges_between(step.other, step.at)
    assert explain_edge(graph, "pag", edge, step.at).sentence.endswith(step_sentence(step))
    check_arguments(graph)


@given(mixed)
def test_the_arguments_of_the_rules_are_true_of_the_graph(graph):
    check_arguments(graph)


def check_arguments(graph):
    facts = independences(graph)
    steps = orient_pag(graph).steps
    for step in steps:
        sentence = step_sentence(step)
        assert "comes from" not in sentence
        if left_out := re.match(r"(.) and (.) can be separated, .* leaving (.) out", sentence):
            x, y, middle = left_out.groups()
            sets = [z for a, b, z in facts if {a, b} == {x, y}]
            assert sets and not any(middle in z for z in sets)
        if needed := re.match(r"Separating (.) from (.) takes (?:both . and )?(.)", sentence):
            x, y, middle = needed.groups()
            sets = [z for a, b, z in facts if {a, b} == {x, y}]
            assert sets and all(middle in z for z in sets)
        chain = chain_of(steps, step.other, step.at)
        assert chain[-1] == step
        assert chain[0].rule in ("R0", "R5")


@given(mixed)
def test_the_set_behind_a_gap_separates(graph):
    mag = to_mag(graph)
    for a, b in combinations(mag.nodes, 2):
        if not mag.edges_between(a, b):
            said = explain_gap(graph, "mag", a, b)
            assert names_after("given", said.sentence) == said.witness.nodes - {a, b}
            assert separated(graph, a, b, said.witness.nodes - {a, b})


def test_the_extra_edge_of_the_instrument_graph():
    said = explain_edge(INSTRUMENT, "mag", Edge("Z", "-->", "Y"))
    assert said.sentence.startswith(
        "Z → Y is not in your drawing. No measured variables can separate the two: "
        "adjusting for X opens Z → X ← H → Y"
    )
    assert said.witness.edges == {("Z", "-->", "X"), ("H", "-->", "X"), ("H", "-->", "Y")}
    assert pickle.loads(pickle.dumps(said)) == said


def test_a_hidden_collider_is_opened_by_its_measured_effect():
    graph = parse_graph("dag { H [latent] U [latent] A -> H <- U -> B  H -> M -> B }")
    said = explain_edge(graph, "mag", Edge("A", "-->", "B"))
    assert "adjusting for M opens A → H ← U → B" in said.sentence


def test_a_tail_is_traced_back_to_its_collider():
    graph = parse_graph("dag { Z1 -> X <- Z2  X -> Y }")
    said = explain_edge(graph, "pag", Edge("X", "-->", "Y"), "X")
    assert "only by leaving X out" in said.sentence
    assert "so it causes Y" in said.sentence
    assert said.witness.edges == set(graph.edges)


def test_selection_weakens_what_an_arrow_says():
    graph = parse_graph("dag { S [selected] A -> S  H [latent] H -> S  H -> B }")
    said = explain_edge(graph, "mag", Edge("A", "-->", "B"))
    assert "selecting on S opens A → S ← H → B" in said.sentence
    assert "A causes B or affects who is selected" in said.sentence


def test_a_marriage_in_a_chain_graph():
    chain = Graph(edges=[("A", "-->", "B"), ("B", "---", "C"), ("D", "-->", "C")], kind="chain")
    assert "A → B — C ← D" in explain_edge(chain, "moral", Edge("A", "---", "D")).sentence


def test_a_gap_that_nothing_separates_is_not_called_an_independence():
    assert "no measured variables" in explain_gap(INSTRUMENT, "admg", "Z", "Y").sentence


def test_what_is_not_in_the_view_is_refused():
    with pytest.raises(QueryError, match="no edge Z → Y"):
        explain_edge(INSTRUMENT, "admg", Edge("Z", "-->", "Y"))
    with pytest.raises(QueryError, match="no end at Y"):
        explain_edge(INSTRUMENT, "mag", Edge("Z", "-->", "X"), "Y")


def test_circles_allow_for_selection_only_where_there_may_be_some():
    edge = Edge("A", "o-o", "B")
    selected, plain = parse_graph("dag { S [selected] A -> S <- B }"), parse_graph("dag { A -> B }")
    assert "may also come from selection" in explain_edge(selected, "pag", edge).sentence
    assert "or affects who is selected" in explain_edge(selected, "pag", edge, "A").sentence
    assert "select" not in explain_edge(plain, "pag", edge).sentence


@pytest.mark.parametrize(
    ("other", "words"), [("H", "H is hidden"), ("S", "S is selected"), ("A", "not A twice")]
)
def test_a_gap_needs_two_variables_of_the_view(other, words):
    graph = parse_graph("dag { H [latent] S [selected] H -> A -> S }")
    with pytest.raises(QueryError, match=words):
        explain_gap(graph, "mag", "A", other)


def test_an_edge_that_contradicting_marks_bring_about_says_so():
    edges = "A --> B, A <-> C, A <-> E, B --- C, B <-> F, C --> D, D --o F, F o-> E"
    pag = Graph("ADFCEB", map(str.split, edges.split(",")), "pag", latent="B", selected="F")
    assert "contradict" in explain_edge(pag, "mag", Edge("A", "---", "D")).sentence
