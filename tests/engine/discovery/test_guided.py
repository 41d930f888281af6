"""The guided search, on samples and exact covariances from known graphs."""

import random
from functools import partialmethod
from itertools import islice, permutations

import numpy as np
import pandas as pd
import pytest

import dagscope as ds
from dagscope.data.dataset import Dataset
from dagscope.data.encoding import Encoded
from dagscope.data.mixed import MixedTester
from dagscope.discovery.guided.consensus import most_typical
from dagscope.discovery.knowledge import Knowledge
from dagscope.discovery.why import why
from dagscope.graph.legality import faults
from exact_covariance import exact
from linear_data import D_SEP_LINK, edges, random_dag, sample

TEXTBOOK = [
    "dag { H [latent] A -> B <- H -> C }",
    "dag { H [latent] A -> B <- H -> C <- D }",
    "dag { Z1 -> X <- Z2  X -> Y }",
    "dag { H [latent] Z -> X -> Y  X <- H -> Y }",
]
STEM = "dag { H [latent] A -> C <- B  C -> D <- H -> F <- E }"
RING = "mag { A -- B -- C -- D -- A }"
ROWS = 3000


def guided(data, **settings):
    return ds.fci(data, method="guided", **settings)


def true_edges(text):
    return edges(ds.to_pag(ds.parse_graph(text)))


@pytest.mark.parametrize("text", TEXTBOOK)
def test_a_sample_gives_the_textbook_pag(text):
    assert edges(guided(sample(text)).pag) == true_edges(text)


@pytest.mark.parametrize("text", [*TEXTBOOK, D_SEP_LINK, RING])
@pytest.mark.parametrize("rows", [10**7, 10**12])
def test_an_exact_covariance_gives_the_true_pag(text, rows):
    assert edges(guided(exact(ds.parse_graph(text), rows)).pag) == true_edges(text)


@pytest.mark.parametrize("seed", range(12))
def test_so_it_does_with_hidden_and_selected_nodes_at_random(seed):
    graph = random_dag(9, seed).replace(selected=["X8"] * (seed % 2))
    found = guided(exact(graph, 10**12, seed)).pag
    assert edges(found) == edges(ds.to_pag(graph))


def test_with_selection_ruled_out_a_ring_gets_a_chord_and_no_lines():
    pag = guided(exact(ds.parse_graph(RING)), selection=False).pag
    assert len(pag.edges) == 5
    assert not any(edge.symbol in ("---", "--o", "o--") for edge in pag.edges)
    assert not faults(pag)


@pytest.mark.parametrize("seed", range(4))
def test_few_rows_still_give_a_legal_pag_for_any_column_order(seed):
    data = sample(random_dag(14, seed), rows=150, seed=seed)
    pag = guided(data).pag
    assert pag.edges
    assert not faults(pag)
    assert guided(data.sample(frac=1, axis=1, random_state=seed)).pag == pag


@pytest.mark.parametrize("form", ["numbers", "mixed", "matrix", "nonlinear"])
def test_the_names_of_the_columns_do_not_matter(form):
    table = sample(random_dag(12, 3), rows=150, seed=3)
    if form == "mixed":
        table = table.assign(**{name: levels(table[name]) for name in table.columns[::3]})
    first, *_, last = table.columns

    def search(names):
        data, known = table.rename(columns=names), Knowledge([first, last]).renamed(names)
        data = Dataset.from_covariance(data.cov(), 150) if form == "matrix" else data
        test = form if form == "nonlinear" else "auto"
        found = guided(data, test=test, knowledge=known, resamples=2)
        found = found.renamed({new: old for old, new in names.items()})
        return edges(found.pag), sorted(found.stability.counts)

    assert search({}) == search(dict(zip(table, reversed(table.columns), strict=True)))


def test_the_number_of_cores_does_not_matter(monkeypatch):
    data = sample(random_dag(16, 0), rows=300)
    found = guided(data)
    for cores in (1, 3):
        monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", cores)
        assert guided(data) == found


def test_no_order_of_the_search_leads_into_a_local_optimum(monkeypatch):
    data = sample(STEM)
    for order in islice(permutations(range(6)), 0, None, 71):
        monkeypatch.setattr(Encoded, "by_strength", partialmethod(Encoded.select, np.array(order)))
        assert edges(guided(data).pag) == true_edges(STEM)


def test_it_makes_fewer_mistakes_than_classic_fci():
    mistakes = {"guided": 0, "classic": 0}
    for seed in range(3):
        graph = random_dag(20, seed)
        for method in mistakes:
            found = ds.fci(sample(graph, 2000, seed), method=method).pag
            mistakes[method] += len(edges(found) ^ edges(ds.to_pag(graph)))
    assert mistakes["guided"] < mistakes["classic"] / 2


@pytest.mark.parametrize("hidden", [True, False])
def test_a_hub_is_called_hidden_only_if_it_is_and_then_with_a_caution(hidden):
    arrows = [("H", "-->", f"Y{n}") for n in range(10)]
    graph = ds.Graph(edges=[*arrows, ("Y0", "-->", "Z")], latent=["H"] * hidden)
    found = guided(sample(graph))
    assert edges(found.pag) == edges(ds.to_pag(graph))
    notes = [note.witness.nodes for note in found.notes if "One hidden cause" in note.sentence]
    assert notes == [{b for *_, b in arrows}] * hidden


@pytest.mark.parametrize("seed", [0, 1])
def test_sets_that_cancel_by_chance_cut_no_edge_among_the_children_of_a_hub(seed):
    children = " ".join(f"H -> Y{n}" for n in range(10))
    graph = ds.parse_graph(f"dag {{ H [latent] {children} Y0 -> {{Y1 Y2 Y3}} Y1 -> Y4 Y2 -> Y5 }}")
    assert edges(guided(exact(graph, 30_000, seed)).pag) == edges(ds.to_pag(graph))


def test_among_equally_good_graphs_the_one_that_claims_less_is_chosen():
    bold, modest = (ds.parse_graph(f"dag {{ A -> B {arrow} C }}") for arrow in ("<-", "->"))
    assert most_typical([bold, modest] * 2) == 1
    assert most_typical([bold] * 30 + [modest]) == 0


@pytest.mark.parametrize("shape", [(60, 200), (1000, 30)])
def test_unrelated_columns_stay_apart(shape):
    table = pd.DataFrame(np.random.default_rng(0).standard_normal(shape)).add_prefix("X")
    assert len(guided(table).pag.edges) <= 1


def test_a_higher_penalty_gives_fewer_edges():
    data = sample(random_dag(12, 1), rows=300)
    low, usual, high = (len(guided(data, penalty=each).pag.edges) for each in (0.1, 1, 10))
    assert low > usual > high


def levels(column, count=3):
    return pd.qcut(column, count, labels=list("bca")[:count]).astype(str)


def test_categories_and_numbers_mix():
    data = sample(STEM, 6000, seed=1)
    data = data.assign(A=levels(data.A), F=levels(data.F, 2))
    assert edges(guided(data).pag) == true_edges(STEM)


def test_cells_missing_because_of_another_column_do_no_harm():
    data, chance = sample(STEM, 6000), np.random.default_rng(0)
    gaps = pd.DataFrame(chance.random(data.shape) < 0.1, columns=data.columns)
    assert edges(guided(data.mask(gaps.assign(A=data.C > 1, C=False))).pag) == true_edges(STEM)


def interacting(seed=0):
    """The graph STEM, where each variable is mostly a table that no sum can match."""
    chance, table = np.random.default_rng(seed), np.array([[0, 0, 2], [1, 0, 1], [2, 2, 1]])
    a, b, e, h = chance.integers(3, size=(4, 3 * ROWS))

    def effect(one, other):
        return np.where(
            chance.random(len(a)) < 0.8, table[one, other], chance.integers(3, size=len(a))
        )

    c = effect(a, b)
    return pd.DataFrame({"A": a, "B": b, "C": c, "D": effect(h, c), "E": e, "F": effect(e, h)})


def test_tables_with_interactions_give_the_true_pag():
    assert edges(guided(interacting()).pag) == true_edges(STEM)


def test_a_cause_that_only_interacts_is_found():
    a, b, noise = np.random.default_rng(0).random((3, ROWS)) < [[0.5], [0.2], [0.1]]
    pag = guided(pd.DataFrame({"A": a, "B": b, "C": a ^ b ^ noise})).pag
    assert len(pag.edges) == 2
    assert pag.incident("B")  # Alone, it is independent of A and of C.


def test_the_nonlinear_test_brings_a_score_that_sees_curves():
    a, b, one, other = np.random.default_rng(0).standard_normal((4, ROWS))
    c = a * a + np.abs(b) * 2 + one
    table = pd.DataFrame({"A": a, "B": b, "C": c, "D": np.cos(c) + other})
    assert edges(guided(table, test="nonlinear").pag) == {"A o-> C", "B o-> C", "C --> D"}


def test_curves_do_not_join_the_effects_of_one_cause():
    cause, *noises = np.random.default_rng(0).standard_normal((5, 5 * ROWS))
    table = pd.DataFrame({f"Y{n}": np.tanh(2 * cause) + noise for n, noise in enumerate(noises)})
    found = guided(table.assign(X=cause))
    assert edges(found.pag) == {f"X o-o Y{n}" for n in range(4)}
    assert "far from linear" in found.notes[0].sentence


@pytest.mark.parametrize("data", [sample(STEM), interacting()], ids=["linear", "tables"])
class TestKnowledge:
    def test_a_required_edge_is_there(self, data):
        assert "A --> E" in edges(guided(data, knowledge=Knowledge(required=[("A", "E")])).pag)

    def test_a_pair_forbidden_both_ways_may_share_a_hidden_cause(self, data):
        knowledge = Knowledge(forbidden=[("A", "C"), ("C", "A")])
        assert edges(guided(data[["A", "C"]], knowledge=knowledge).pag) == {"A <-> C"}

    def test_no_chain_leads_back_in_time(self, data):
        found = guided(data, knowledge=Knowledge(tiers=["D", ("A", "B")], exogenous="B"))
        assert not found.conflicts
        assert not list(found.settings.knowledge.breaches(found.pag))

    @pytest.mark.parametrize("seed", range(4))
    def test_even_false_knowledge_is_obeyed(self, data, seed):
        a, b, c, d, e, f = random.Random(seed).sample(sorted(data), 6)
        knowledge = Knowledge([(a, b), (c,)], [(d, e), (f, a)], [(b, d)])
        found = guided(data, knowledge=knowledge)
        assert not found.conflicts
        assert not list(knowledge.breaches(found.pag))
        assert found.pag.edges_between(b, d)[0].symbol == "-->"


def test_a_mark_comes_with_its_test_and_its_rules():
    data = sample(STEM)
    found = guided(data)
    cause = next(step.path[0] for step in found.steps if step.rule == "R1")  # A or B.
    test = found.separation(cause, "D")
    assert test.given == ("C",)
    assert test.p_value == pytest.approx(ds.independence_test(data, cause, "D", "C").p_value)
    reasons = " ".join(map(str, why(found, "C", "D", at="C").reasons))
    assert "A and B look independent (p" in reasons
    assert "Rule R1" in reasons
    assert "(p" in why(found, "A", "F", data=data).reasons[0].sentence


@pytest.mark.parametrize("data", [sample(STEM), interacting()], ids=["linear", "tables"])
def test_progress_rises_in_small_steps_and_can_stop_the_search(data):
    shares = []
    guided(data, progress=lambda stage, done: shares.append(done))
    assert 0 <= np.diff(shares).min() < np.diff(shares).max() < 0.25

    def cancel(stage, done):
        if done > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        guided(data, progress=cancel)


def test_a_mixed_table_far_from_linear_is_ordered_by_rough_gains_and_put_right(monkeypatch):
    asked, rough = [], MixedTester.rough_outcomes
    monkeypatch.setattr(MixedTester, "rough_outcomes", lambda *a: asked.append(1) or rough(*a))
    table = interacting()
    table["N"] = np.random.default_rng(1).normal(2.0 * (table["D"] == table["D"].iloc[0]))
    assert edges(guided(table).pag) == {*true_edges(STEM), "D --> N"}
    assert asked
