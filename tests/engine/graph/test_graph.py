import pickle

import pytest

from dagscope import Graph
from dagscope.errors import GraphError, LimitError, UnknownNodeError
from dagscope.graph.validity import MAX_NODES


def build(text, kind="dag", **roles):
    return Graph(edges=[edge.split() for edge in text.split(",")], kind=kind, **roles)


@pytest.mark.parametrize(
    ("text", "kind", "message", "at_fault"),
    [
        ("A --> B, B --> C, C --> A, C --> D", "dag", r"([ABC]) → . → . → \1 is a cycle", 3),
        ("A --> B, A <-- B", "admg", r"([AB]) → . → \1 is a cycle", 2),
        ("A --> A", "dag", "A → A joins a variable to itself", 1),
        ("A <-> B", "dag", "A ↔ B cannot be in a DAG", 1),
        ("A o-> B", "mag", "A o→ B cannot be in a MAG", 1),
        ("A --> B", "undirected", "A → B cannot be in an undirected graph", 1),
        ("A --> B, A <-> B", "pag", "A → B and A ↔ B join the same pair", 2),
        ("A --> B, B --> C, A <-> C", "mag", "neither causes the other, but there is A → B → C", 3),
        ("A --> B, B --- C", "mag", "B leads to selection, but A → B", 2),
        ("A --> B, B --- C, C --- A", "chain", "A → B — C — A is a cycle", 3),
        ("A --> B, B --- C, C --> D, D --- A", "chain", "is a cycle, which a chain graph", 4),
        ("A -> B", "dag", "is not an edge", 0),
        ("A --> B", "tree", "'tree' is not a kind of graph", 0),
    ],
)
def test_a_broken_rule_is_named_with_its_edges(text, kind, message, at_fault):
    with pytest.raises(GraphError, match=message) as caught:
        build(text, kind)
    assert len(caught.value.edges) == at_fault


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"nodes": ["A", "B", "A"]}, GraphError, "Two variables are called A"),
        ({"nodes": [" "]}, GraphError, "cannot name a variable"),
        ({"nodes": [1]}, GraphError, "cannot name a variable"),
        ({"nodes": ["A"], "latent": "A", "selected": "A"}, GraphError, "both hidden and selected"),
        ({"nodes": ["Age"], "exposure": "age"}, UnknownNodeError, "Did you mean Age"),
        ({"nodes": ["A"], "edges": [("A", "-->", "Z")]}, UnknownNodeError, "no variable called Z"),
        ({"nodes": map(str, range(MAX_NODES + 1))}, LimitError, "25,001"),
    ],
)
def test_bad_nodes_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        Graph(**arguments)


def test_equality_ignores_order_and_reading_but_not_roles():
    graph = build("A --> B, B <-> C", "admg")
    same = build("C <-> B, B <-- A, A --> B", "admg")
    assert graph == same
    assert hash(graph) == hash(same)
    assert graph != graph.replace(latent="C")


def test_a_graph_is_immutable_and_survives_the_trip_to_a_worker():
    graph = build("A --> B, B --> C", latent="B", exposure="A")
    with pytest.raises(AttributeError):
        graph.kind = "mag"
    copy = pickle.loads(pickle.dumps(graph))
    assert copy == graph
    assert copy.observed == ("A", "C")


def test_renaming_and_subgraphs_keep_edges_and_roles():
    graph = build("A --> B, B --> C", exposure="A", outcome="C")
    assert graph.renamed({"A": "Z"}) == build("Z --> B, B --> C", exposure="Z", outcome="C")
    assert graph.subgraph(["A", "B"]) == build("A --> B", exposure="A")


def test_new_roles_are_checked_and_forget_what_followed_from_the_old_ones():
    graph = build("A --> B, B --> C", latent="A")
    assert (graph.observed, graph.latent_mask, graph.bits.order) == (("B", "C"), 1, [0, 1, 2])
    other = graph.replace(latent="C")
    assert (other.observed, other.latent_mask) == (("A", "B"), 4)
    assert other == build("A --> B, B --> C", latent="C")
    for wrong in ({"selected": "A"}, {"exposure": "Q"}):
        with pytest.raises(GraphError if "selected" in wrong else UnknownNodeError):
            graph.replace(**wrong)


def test_the_cycle_that_is_named_leaves_out_what_only_hangs_on_it():
    with pytest.raises(GraphError) as refusal:
        build("D --> E, C --> D, A --> B, B --> C, C --> A, Z --> A")
    assert {f"{a}{b}" for a, _, b in refusal.value.edges} == {"AB", "BC", "CA"}
