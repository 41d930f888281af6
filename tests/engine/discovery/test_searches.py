import pickle
from itertools import combinations

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dagscope import DagscopeError, Graph, fci, fci_oracle, parse_graph, to_cpdag, to_pag
from dagscope.data.tester import Outcomes
from dagscope.data.tester import Tester as Base
from dagscope.discovery.constraint_search import constraint_search
from dagscope.discovery.knowledge import Knowledge
from dagscope.discovery.oracle import Oracle
from dagscope.discovery.possible_dsep import possible_d_sep
from dagscope.discovery.result import Discovery
from dagscope.discovery.settings import COLLIDER_RULES, METHODS, Settings
from dagscope.discovery.skeleton import Skeleton
from dagscope.discovery.why import caveats, why
from dagscope.progress import silent
from definitions import descendants, separated
from linear_data import D_SEP_LINK, d_sep_link_sample, edges, random_dag, sample
from strategies import dags

BY_TESTS = ["classic", "fci+", "rfci", "pc"]
FOR_PAGS = [method for method in METHODS if method != "pc"]


@st.composite
def around_a_link(draw):
    """The graph whose edge only a second search removes, with more nodes and edges about it."""
    graph, order = parse_graph(D_SEP_LINK), [*"GHZUVXY"]
    for name in "ABC":
        order.insert(draw(st.integers(0, len(order))), name)
    pairs = [pair for pair in combinations(order, 2) if set(pair) & set("ABC")]
    more = [(a, "-->", b) for a, b in draw(st.lists(st.sampled_from(pairs), max_size=6))]
    selected = draw(st.sampled_from([(), (), "C"]))
    return graph.replace(nodes=order, edges=[*graph.edges, *more], selected=selected)


GRAPHS = dags(8, selection=True, bidirected=True) | around_a_link()


@settings(max_examples=80)
@given(GRAPHS, st.sampled_from(["classic", "fci+"]), st.sampled_from(list(COLLIDER_RULES)))
def test_with_an_oracle_the_complete_searches_give_the_true_pag(graph, method, rule):
    found = fci_oracle(graph, method, collider_rule=rule)
    assert found.pag == to_pag(graph)
    assert not (found.conflicts or found.ambiguous)


@settings(max_examples=40)
@given(dags(6, selection=True))
def test_each_missing_edge_has_a_set_that_separates(graph):
    found = fci_oracle(graph)
    for a, b in combinations(graph.observed, 2):
        test = found.separation(a, b)
        assert bool(test) != bool(found.pag.edges_between(a, b))
        assert test is None or separated(graph, a, b, test.given)


@settings(max_examples=60)
@given(GRAPHS)
def test_the_marks_of_rfci_are_true(graph):
    for edge in fci_oracle(graph, "rfci").pag.edges:
        for other, symbol, at in (edge, edge.mirrored()):
            leads_there = bool(descendants(graph, at) & {other, *graph.selected})
            assert symbol[2] in ("-o" if leads_there else ">o")


@settings(max_examples=40)
@given(dags(7, hidden=False))
def test_pc_gives_the_cpdag(graph):
    assert fci_oracle(graph, "pc").pag == to_cpdag(graph)


def test_pc_is_misled_by_a_hidden_cause():
    graph = parse_graph("dag { H [latent] A -> B <- H -> C }")
    assert edges(fci_oracle(graph, "pc").pag) == {"A --> B", "C --> B"}
    assert edges(fci_oracle(graph).pag) == {"A o-> B", "C o-> B"}


@settings(max_examples=30)
@given(dags(7, bidirected=True))
def test_possible_d_sep_holds_the_end_of_each_path_of_colliders_and_triangles(graph):
    skeleton = Skeleton(Oracle(graph), Settings())
    skeleton.search_neighbours(silent)
    adjacent, pools = skeleton.adjacent, possible_d_sep(skeleton)
    paths = [tuple(pair) for pair in np.argwhere(adjacent).tolist()]
    for path in paths:
        a, b = path[-2:]
        assert pools[path[0], b]
        onward = set(np.flatnonzero(adjacent[b]).tolist()) - set(path)
        paths += [(*path, c) for c in onward if adjacent[a, c] or b not in skeleton.separator(a, c)]
    assert not pools.diagonal().any()


def test_pc_shows_the_conflict_that_a_hidden_cause_brings():
    found = fci_oracle(parse_graph("dag { H [latent] A -> B <- H -> C <- D }"), "pc")
    assert {frozenset((step.other, step.at)) for step in found.conflicts} == {frozenset("BC")}
    assert "conflicts on 1 edge" in str(caveats(found)[0])


def test_only_a_second_search_removes_the_link():
    graph = parse_graph(D_SEP_LINK)
    assert fci_oracle(graph, "rfci").pag.edges_between("X", "Y")
    for method in ("classic", "fci+"):
        assert set(fci_oracle(graph, method).separation("X", "Y").given) == {"U", "V", "Z"}
        assert fci(d_sep_link_sample(), method=method).pag == to_pag(graph)
        assert fci_oracle(graph, method, depth=2).pag.edges_between("X", "Y")


def test_classic_finishes_a_bounded_edge_by_hierarchies():
    oracle = Oracle(graph := parse_graph(D_SEP_LINK))
    oracle.budget = 4
    found = constraint_search(oracle, Settings(method="classic"))
    assert found.pag == to_pag(graph)
    assert found.bounded
    assert "FCI+" in found.notes[0].sentence


def test_a_neighbourhood_too_large_to_search_is_reported():
    oracle = Oracle(Graph(edges=[("H", "-->", name) for name in "ABCDEFGIJ"], latent="H"))
    oracle.budget = 4
    found = constraint_search(oracle, Settings(method="rfci"))
    assert len(found.bounded) == 36
    assert "too many sets" in found.notes[0].sentence


@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize("method", BY_TESTS)
def test_no_stage_asks_past_the_depth(method, depth):
    sizes = set()

    class Watched(Oracle):
        def outcomes(self, questions):
            sizes.update((questions >= 0).sum(axis=1) - 2)
            return super().outcomes(questions)

    constraint_search(Watched(parse_graph(D_SEP_LINK)), Settings(method=method, depth=depth))
    assert max(sizes) == depth


class Scripted(Base):
    """Finds only the listed independences: {"AC|B": p-value}."""

    def __init__(self, names, script):
        super().__init__(names, budget=100, depth=9)
        self.script = script

    def outcomes(self, questions):
        words = (
            ["".join(sorted(self.names[v] for v in part if v >= 0)) for part in (q[:2], q[2:])]
            for q in questions
        )
        p_values = np.array([self.script.get("|".join(parts), 0.0) for parts in words])
        return Outcomes(*[p_values] * 5, p_values >= 0)


@pytest.mark.parametrize(
    ("rule", "script", "marks"),
    [
        ("standard", {"AC|": 0.1, "AC|B": 0.9}, "o->"),
        ("max-p", {"AC|": 0.1, "AC|B": 0.9}, "o-o"),
        ("max-p", {"AC|": 0.9, "AC|B": 0.1}, "o->"),
        ("majority", {"AC|": 0.1, "AC|B": 0.9}, "open"),
        ("majority", {"AC|": 0.1, "AC|D": 0.1, "AC|B": 0.9}, "o->"),
        ("majority", {"AC|": 0.9, "AC|BD": 0.1, "AC|B": 0.1}, "o-o"),
        ("conservative", {"AC|": 0.1, "AC|D": 0.1, "AC|B": 0.9}, "open"),
        ("conservative", {"AC|": 0.1, "AC|D": 0.1}, "o->"),
    ],
)
def test_collider_rules(rule, script, marks):
    tester = Scripted("ABCD", script | {"BD|": 0.5, "CD|": 0.5})
    found = constraint_search(tester, Settings(method="rfci", collider_rule=rule))
    assert found.pag.edges_between("C", "B")[0].symbol == marks.replace("open", "o-o")
    assert (("A", "B", "C") in found.ambiguous) == (marks == "open")


def test_an_outvoted_test_is_cited():
    tester = Scripted("ABCD", {"AC|": 0.9, "AC|BD": 0.1, "AC|B": 0.1, "BD|": 0.5, "CD|": 0.5})
    settings = Settings(method="rfci", knowledge=Knowledge(exogenous="A"))
    reasons = " ".join(map(str, why(constraint_search(tester, settings), "B", "C").reasons))
    assert "the majority rule follows other sets: A and C are separated." in reasons


@settings(max_examples=60)
@given(dags(7, bidirected=True), st.sampled_from(["classic", "fci+", "rfci"]), st.integers(1, 6))
def test_true_tiers_give_only_true_marks(graph, method, cut):
    order = [graph.nodes[node] for node in graph.bits.order if graph.nodes[node] in graph.observed]
    found = fci_oracle(graph, method, knowledge=Knowledge(tiers=[order[:cut], order[cut:]]))
    assert not caveats(found)
    for edge in found.pag.edges:
        for other, symbol, at in (edge, edge.mirrored()):
            assert symbol[2] in ("-o" if other in descendants(graph, at) else ">o")


def test_a_collider_that_the_tests_deny_is_a_conflict():
    # Arrows run in from both ends of a chain with no collider, and must meet.
    apart = dict.fromkeys(["AC|B", "BD|C", "CE|D", "AD|", "AE|", "BE|"], 0.5)
    knowledge = Knowledge(tiers=[["A", "E"], ["B", "C", "D"]])
    found = constraint_search(
        Scripted("ABCDE", apart), Settings(method="classic", knowledge=knowledge)
    )
    assert {step.rule for step in found.conflicts} == {"R1"}


def test_selection_can_be_ruled_out():
    square = parse_graph("mag { A -- B -- C -- D -- A }")
    assert {edge.symbol for edge in fci_oracle(square).pag.edges} == {"---"}
    assert {edge.symbol for edge in fci_oracle(square, selection=False).pag.edges} == {"o-o"}


@pytest.mark.parametrize("method", METHODS)
def test_column_order_does_not_matter(method):
    table = sample(random_dag(16, 1), 300)
    shuffled = table[np.random.default_rng(0).permutation(table.columns)]
    assert fci(table, method=method) == fci(shuffled, method=method)


@pytest.mark.parametrize("method", BY_TESTS)
def test_nor_do_names_even_where_marks_conflict(method):
    table = sample(random_dag(30, 2), 300)
    names = dict(zip(table.columns, table.columns[::-1], strict=True))
    found = fci(table, method=method)
    assert found.conflicts
    assert found.pag.renamed(names) == fci(table.rename(columns=names), method=method).pag


@pytest.mark.parametrize("method", FOR_PAGS)
def test_time_order_is_not_taken_for_causation(method):
    table = sample("dag { H [latent] X1 <- H -> X2 }")
    found = fci(table, method=method, knowledge=Knowledge(tiers=["X1", "X2"]))
    assert edges(found.pag) == {"X1 o-> X2"}


@pytest.mark.parametrize("method", METHODS)
def test_forbidding_an_absent_edge_invents_no_collider(method):
    table = sample("dag { X1 -> X2  X1 -> X3  X1 -> X4 }")
    knowledge = Knowledge(forbidden=[("X2", "X3"), ("X3", "X2")])
    assert fci(table, method=method, knowledge=knowledge).pag == fci(table, method=method).pag


@pytest.mark.parametrize("method", FOR_PAGS)
@pytest.mark.parametrize(
    ("knowledge", "expected"),
    [
        (Knowledge(exogenous="A"), {"A --> B", "B --> C"}),
        (Knowledge(required=[("A", "B")]), {"A --> B", "B --> C"}),
        (Knowledge(forbidden=[("B", "A")]), {"A o-> B", "B --> C"}),
    ],
)
def test_the_rules_build_on_knowledge(method, knowledge, expected):
    found = fci(sample("dag { A -> B -> C }"), method=method, knowledge=knowledge)
    assert edges(found.pag) == expected


def test_pc_with_knowledge_uses_the_fourth_rule_of_meek():
    graph = parse_graph("dag { A -> B  A -> C  A -> D  D -> C -> B }")
    found = fci_oracle(graph, "pc", knowledge=Knowledge(required=[("D", "C")]))
    assert {"A --> B", "C --> B", "A --- D"} <= edges(found.pag)


def test_knowledge_against_the_data_is_kept_and_reported():
    table = sample("dag { A -> B <- C }")
    required = fci(table, method="classic", knowledge=Knowledge(required=[("A", "C")]))
    assert "A --> C" in edges(required.pag)
    assert "stays because it is required" in required.notes[0].sentence
    exogenous = fci(table, method="classic", knowledge=Knowledge(exogenous="B"))
    assert edges(exogenous.pag) == {"B --> A", "B --> C"}
    assert {step.rule for step in exogenous.conflicts} == {"R0"}


@pytest.mark.parametrize(
    ("method", "knowledge", "expected"),
    [
        ("classic", Knowledge(exogenous=["A", "B"]), "A <-> B"),
        ("classic", Knowledge(exogenous="A", tiers=["B", "A"]), "A <-> B"),
        ("pc", Knowledge(forbidden=[("A", "B"), ("B", "A")]), "A --- B"),
    ],
)
def test_a_link_that_the_knowledge_leaves_no_room_for_is_named(method, knowledge, expected):
    found = fci(sample("dag { A -> B }"), method=method, knowledge=knowledge)
    assert edges(found.pag) == {expected}
    assert "A and B are linked, though by your assumptions" in " ".join(map(str, caveats(found)))


def test_a_chain_that_runs_back_in_time_is_named():
    graph = parse_graph("dag { A -> C <- B  C -> D -> E }")
    (breach,) = caveats(fci_oracle(graph, knowledge=Knowledge(tiers=["E", "C"])))
    assert breach.sentence == "The data give C → D → E, though C is in a later tier."


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"tiers": [["A"], ["A", "B"]]}, "A is in more than one tier"),
        ({"tiers": ["A", "B"], "required": [("B", "A")]}, "B is in a later tier than A"),
        ({"required": [("A", "B")], "forbidden": [("A", "B")]}, "also forbidden"),
        ({"required": [("A", "B")], "exogenous": "B"}, "B is exogenous"),
        ({"required": [("A", "B"), ("B", "A")]}, "is a cycle"),
        ({"required": [("A", "B"), ("B", "C")], "tiers": ["C", "A"]}, "lead from A to C"),
        ({"required": [("A", "Q")]}, "names Q"),
        ({"required": ["AB"]}, "not a pair"),
    ],
)
def test_contradictions_are_named(knowledge, message):
    with pytest.raises(DagscopeError, match=message):
        fci(sample("dag { A -> B -> C }", 50), knowledge=Knowledge(**knowledge))


@pytest.mark.parametrize(
    "wrong",
    [{"alpha": 0}, {"alpha": float("nan")}, {"method": "x"}, {"test": "x"}, {"depth": -1},
     {"depth": 1.5},
     {"collider_rule": "x"}, {"resamples": -1}, {"penalty": 0}],
)  # fmt: skip
def test_bad_settings_are_refused(wrong):
    with pytest.raises(DagscopeError):
        Settings(**wrong)


@pytest.mark.parametrize("method", FOR_PAGS)
def test_awkward_columns_are_named_and_cost_no_edge(method):
    table = sample("dag { a -> y <- b }")
    table = table.assign(total=table.a + table.b, copy=table.y, one=1.0)
    table.loc[0, "y"] = np.nan
    found = fci(table, method=method, knowledge=Knowledge(exogenous="one"))
    assert edges(found.pag) == {"a o-> y", "b o-> y"}
    assert sorted(str(each).split()[0] for each in found.set_aside) == ["copy", "one", "total"]


def test_too_few_rows_in_common_are_named():
    table = sample("dag { a -> b -> c -> d }", 200)
    table.loc[101:, "a"] = table.loc[:98, "d"] = np.nan
    (statement,) = fci(table, method="classic").set_aside
    assert "only 2 rows in common" in statement.sentence
    assert statement.witness.nodes == {"a", "d"}


@pytest.mark.parametrize("test", ["rank", "g2", "chi2", "mixed", "nonlinear"])
def test_each_test_finds_a_y_structure(test):
    table = sample("dag { A -> C <- B  D }", 1500)
    if test in ("g2", "chi2", "mixed"):
        table = table.assign(
            **{name: table[name] > 0 for name in ("AC" if test == "mixed" else "ABCD")}
        )
    table["D"] = table.D.where(
        np.random.default_rng(1).random(1500) < 0.3, table.C.astype(table.D.dtype)
    )
    found = fci(table, test=test, method="classic")
    assert edges(found.pag) == {"A o-> C", "B o-> C", "C --> D"}


def test_progress_rises_to_the_end():
    shares = []
    fci(sample(D_SEP_LINK), method="classic", resamples=2, progress=lambda _, x: shares.append(x))
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_a_result_survives_json_pickle_and_renaming():
    knowledge = Knowledge(tiers=["Z", "X"])
    found = fci(sample(D_SEP_LINK), method="classic", resamples=2, knowledge=knowledge)
    text = msgspec.json.encode(found, enc_hook=Graph.arguments)
    assert msgspec.json.decode(text, type=Discovery, dec_hook=lambda _, d: Graph(**d)) == found
    assert pickle.loads(pickle.dumps(found)) == found
    renamed = found.renamed({"Z": "A"})
    assert renamed.separation("U", "V").given == ("A",)
    assert renamed.renamed({"A": "Z"}) == found


@pytest.mark.parametrize("method", ["classic", "rfci", "guided"])
def test_a_mostly_empty_column_removes_no_edge_between_full_ones(method):
    for seed in range(5):
        table = sample("dag { A -> B -> C }", 400, seed)
        table["A"] = (table.B + table.A / 3).head(12)
        assert fci(table, method=method).pag.edges_between("B", "C")
