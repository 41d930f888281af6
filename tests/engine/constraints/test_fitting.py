from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy

import dagscope as ds
from model_data import (
    VERMA,
    adding,
    discrete_rows,
    factor_model,
    graph_of,
    linear_rows,
    logistic_rows,
)
from random_models import BinaryModel, sparse_admg

CHAIN = graph_of("dag { A -> B -> C -> D }")


def ricf_deviance(graph, rows):
    """Residual iterative conditional fitting, as Drton, Eichler and Richardson (2009) give it."""
    values = (rows - rows.mean())[list(graph.nodes)].to_numpy().T
    size, bits = len(values), graph.bits
    weights, noise = np.zeros((size, size)), np.diag(values.var(axis=1))
    for node in list(range(size)) * 300:
        parents, spouses = (
            [n for n in range(size) if mask[node] >> n & 1]
            for mask in (bits.parents, bits.siblings)
        )
        rest = [n for n in range(size) if n != node]
        inverse = np.zeros((size, size))
        inverse[np.ix_(rest, rest)] = np.linalg.inv(noise[np.ix_(rest, rest)])
        design = np.vstack([values[parents], (inverse @ (values - weights @ values))[spouses]])
        found = np.linalg.lstsq(design.T, values[node])[0]
        weights[node, parents] = found[: len(parents)]
        noise[node, spouses] = noise[spouses, node] = found[len(parents) :]
        explained = noise[node] @ inverse @ noise[node]
        noise[node, node] = (values[node] - found @ design).var() + explained
    total = np.linalg.inv(np.eye(size) - weights)
    ratio = np.linalg.solve(total @ noise @ total.T, np.cov(values, bias=True))
    return len(rows) * (np.trace(ratio) - np.linalg.slogdet(ratio)[1] - size)


@pytest.mark.parametrize("seed", range(5))
def test_the_gaussian_fit_reaches_the_maximum_that_ricf_does(seed):
    graph = sparse_admg(Random(seed), 6).replace(latent=())
    graph = graph.replace(
        edges=[
            e for e in graph.edges if e.symbol == "-->" or len(graph.edges_between(e.a, e.b)) < 2
        ]
    )
    rows = linear_rows(adding(graph, "A --> F"), 300, seed)
    fit = ds.fit_model(graph, rows)
    assert fit.deviance == pytest.approx(ricf_deviance(graph, rows), abs=1e-3)
    assert fit.freedom == 15 - len(graph.edges)


@pytest.mark.parametrize(
    ("graph", "freedom"),
    [
        (factor_model(3), 0),
        (factor_model(4), 2),
        (factor_model(3, 3), 8),
        (factor_model(*[3] * 12), 36 * 37 // 2 - 72 - 11),
        (VERMA, 2),
        ("dag { Z -> X -> Y  X <-> Y }", 0),
        ("dag { {Z W} -> X -> Y  X <-> Y }", 2),
        ("dag { X -> Y  X <-> Y  Z }", 2),
    ],
)
def test_degrees_of_freedom_count_only_what_is_identified(graph, freedom):
    fit = ds.fit_model(graph_of(graph), linear_rows(graph, 500))
    assert fit.freedom == freedom
    assert fit.deviance < 0.01 + freedom + 5 * freedom**0.5


@pytest.mark.parametrize(
    ("graph", "rows"), [(factor_model(3, 3), linear_rows), (VERMA, discrete_rows)]
)
def test_the_deviance_of_a_true_graph_is_chi_squared(graph, rows):
    fits = [ds.fit_model(graph_of(graph), rows(graph, 1000, seed)) for seed in range(80)]
    assert np.mean([fit.deviance for fit in fits]) == pytest.approx(fits[0].freedom, rel=0.2)
    assert np.mean([fit.p_value < 0.05 for fit in fits]) <= 0.11


def test_the_binary_verma_graph_has_15_13_and_11_parameters():
    graph, rows = graph_of(VERMA), discrete_rows(adding(VERMA, "A --> D"), 5000)
    ordinary, nested = (ds.fit_model(graph, rows, model) for model in ("ordinary", "nested"))
    assert (ordinary.parameters + ordinary.freedom, ordinary.parameters) == (15, 13)
    assert nested.parameters == 11
    assert nested.p_value < 1e-6 < 0.01 < ordinary.p_value
    g2 = ds.independence_test(rows, "A", "C", "B", "g2").statistic
    assert ordinary.deviance == pytest.approx(g2, abs=1e-4)  # Its only constraint.


@pytest.mark.parametrize("model", ["nested", "ordinary"])
def test_a_table_from_the_model_is_fitted_exactly(model):
    for seed in range(6):
        graph = sparse_admg(Random(seed), 5, density=1.2)
        joint = BinaryModel(graph, seed).joint()
        rows = joint.loc[joint.index.repeat((joint.p * 50_000).round())].drop(columns="p")
        assert ds.fit_model(graph, rows, model).deviance < 0.1


def test_three_levels_and_empty_cells_match_a_closed_form():
    """A <-> B <-> C says only that A and C are independent."""
    graph = graph_of("dag { A <-> B <-> C }")
    rows = discrete_rows(graph, 40, levels=3)
    counts = pd.crosstab(rows.A, rows.C).to_numpy()
    expected = np.outer(counts.sum(1), counts.sum(0)) / 40
    fit = ds.fit_model(graph, rows)
    assert fit.deviance == pytest.approx(2 * xlogy(counts, counts / expected).sum(), abs=0.01)
    assert (fit.freedom, fit.p_value) == (4, None)


def test_the_true_graph_gets_the_weight_and_equivalent_ones_share_it():
    rows = linear_rows(CHAIN, 1000)
    graphs = {
        "collider": graph_of("dag { A -> B <- C -> D }"),
        "chain": CHAIN,
        "its class": ds.to_cpdag(CHAIN),
        "fuller": adding(CHAIN, "A --> D", "D --> E"),
    }
    ranking = ds.compare_models(graphs, rows)
    assert [each.name for each in ranking.candidates] == [
        "chain",
        "its class",
        "fuller",
        "collider",
    ]
    assert ranking.candidates[0].weight == pytest.approx(ranking.candidates[1].weight)
    assert sum(each.weight for each in ranking.candidates) == pytest.approx(1)
    assert ranking.sentence == "The data do not choose between chain and its class."
    assert "E (not in every graph)" in ranking.notes[0]


@pytest.mark.parametrize("rows", [linear_rows, logistic_rows])
def test_the_search_adds_removes_and_turns(rows):
    truth = graph_of("dag { A -> X <-> Y <- B  Y -> Z }")
    drawn = graph_of("dag { A -> X -> Y <- B  A -> B  Z }")
    found = ds.improve_graph(drawn, data := rows(truth, 20_000, 3))
    assert ds.markov_equivalent(found.graph, truth)
    assert found.after.bic == pytest.approx(ds.fit_model(truth, data).bic, abs=0.01)
    assert sum(each.gain for each in found.changes) == pytest.approx(
        found.before.bic - found.after.bic
    )
    assert not ds.improve_graph(truth, data).changes


@pytest.mark.parametrize(
    ("graph", "change", "message"),
    [
        (CHAIN, lambda rows: rows.assign(D=rows.A + rows.B), "A, B and D determine each other"),
        (CHAIN, lambda rows: rows.assign(C=[*"xxyyzz"] * 10, D=[*"xyz"] * 20), "without C and D"),
        (CHAIN, lambda rows: rows.assign(A=rows.A[:30], B=rows.B[28:]), "2 such rows"),
        (CHAIN.replace(selected=["D"]), lambda rows: rows, "with selection"),
    ],
)
def test_what_cannot_be_fitted_says_why(graph, change, message):
    with pytest.raises(ds.DagscopeError, match=message):
        ds.fit_model(graph, change(linear_rows(CHAIN, 60)))


def test_unordered_categories_beside_numbers_are_left_out_and_their_links_kept():
    random = np.random.default_rng(0)
    site, noise = random.integers(3, size=2000), random.normal(size=(6, 2000))
    shifts = np.array([[0, 2, 0], [0, 0, 2], [0, 2, -2], [0, 1, 2], [0, 0, 0], [0, 0, 0]])
    rows = pd.DataFrame((shifts[:, site] + noise).T, columns=[*"ABCDEF"])
    rows = rows.assign(Site=np.array([*"xyz"])[site], E=rows.E + rows.D, F=rows.F + rows.A)
    wrong = graph_of("dag { Site -> { A B C D }  D -> E  F }")
    right = graph_of("dag { Site -> { A B C D }  D -> E  A -> F }")
    fit = ds.fit_model(right, rows)
    assert fit.p_value > 0.05 and "unordered categories: Site" in fit.notes[0]
    assert ds.compare_models({"wrong": wrong, "right": right}, rows).candidates[0].name == "right"
    found = ds.improve_graph(wrong, rows)  # A and C, say, are linked only through Site.
    assert set(found.graph.edges) == set(right.edges) and len(found.changes) == 1
