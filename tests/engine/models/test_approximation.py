from itertools import combinations, product
from math import exp, log, prod, sqrt
from random import Random

import numpy as np
import pytest
from pytest import approx

import dagscope as ds
from dagscope.models import examples, laws, sampling
from dagscope.models.inference import chains, exact, folding, weighting
from enumeration import binary, distribution, network, random_field, random_network, worlds


@pytest.fixture
def no_trees(monkeypatch):
    monkeypatch.setattr(exact, "tree_for", lambda *_: None)
    monkeypatch.setattr(chains, "_SWEEPS", (6, 6))


@pytest.fixture
def no_tables(monkeypatch):
    monkeypatch.setattr(laws, "MAX_TABLE", 16)


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: random_network(seed, 5, zeros=0),
        lambda seed: random_field(seed, 5, zeros=0),
        lambda seed: random_field(seed, 6, zeros=0, widths=(2,)),
    ],
)
def test_the_margins_of_sampling_hold_and_are_not_idle(no_trees, monkeypatch, make):
    ratios = []
    for seed in range(8):
        model = make(seed)
        monkeypatch.setattr(weighting, "SEED", seed)
        found, weighted = ds.beliefs(model, {"E": "1"}), worlds(model, {"E": "1"})
        assert found.accuracy.sentence.startswith("Approximate") and found.accuracy.error < 0.05
        for name in "ABCD":
            belief, true = found.variables[name], distribution(weighted, name)["0",]
            ratios.append(abs(belief.as_dict()["0"] - true) / belief.error)
    assert np.mean(np.array(ratios) > 1) < 0.13 and max(ratios) > 0.5


def stiff_grid(seed, side=12, states="01"):
    """Two corners are set apart, and the bulk takes one side or the other, all at once."""
    rng, cells = Random(seed), list(product(range(side), repeat=2))
    pairs = [(f"{x} {y}", f"{x + dx} {y + dy}") for x, y in cells for dx, dy in ((0, 1), (1, 0))]
    pairs = [pair for pair in pairs if str(side) not in pair[1]]
    alike = [exp(rng.uniform(2, 4) if rng.random() < 0.95 else -1) for _ in pairs]
    potentials = [
        ds.Potential(pair, tuple(w if a == b else 1 for a, b in product(states, repeat=2)))
        for pair, w in zip(pairs, alike, strict=True)
    ]
    graph = ds.Graph(None, [(a, "---", b) for a, b in pairs], "undirected")
    model = ds.MarkovField(graph, potentials, dict.fromkeys(graph.nodes, states))
    return model, {"0 0": 0, f"{side - 1} {side - 1}": 1}


@pytest.mark.parametrize("grid", [*zip(range(4)), (0, 6, "012"), (1, 6, "012")])
def test_chains_weigh_far_apart_modes_rightly(grid, request):
    model, evidence = stiff_grid(*grid)
    true, best = model.marginals(evidence), model.most_probable(evidence)
    request.getfixturevalue("no_trees")
    found = model.marginals(evidence)
    worst = max(abs(found[name]["1"] - true[name]["1"]) for name in true)
    assert worst < 1.5 * found.accuracy.error < 0.25
    assert model.most_probable(evidence) == best


def test_chains_that_cannot_leave_their_modes_say_so(no_trees, monkeypatch):
    """The two modes have 99% and 1%, and nothing lets a chain pass from one to the other."""
    monkeypatch.setattr(chains, "_COUPLES", 0)
    monkeypatch.setattr(chains, "recombined", lambda *_, **__: None)
    pairs = list(combinations("ABCDEFGH", 2))
    potentials = [ds.Potential(pair, (1e9, 1, 1, 1e9)) for pair in pairs]
    graph = ds.Graph(None, [(a, "---", b) for a, b in pairs], "undirected")
    found = ds.MarkovField(graph, [*potentials, ds.Potential(("A",), (1, 99))]).marginals()
    assert 0.3 < 0.99 - found["A"]["1"] < 1.1 * found.accuracy.error


def test_chains_answer_joint_tables_also_of_what_is_known(no_trees):
    model = examples.four_friends()
    pair = ds.joint(model, ["B", "D"], evidence={"A": "1"})
    true = distribution(worlds(model, {"A": "1"}), "BD")
    assert pair.rows[()] == approx(true, abs=pair.accuracy.error)
    assert ds.joint(model, "A", evidence={"A": "1"}).rows[()] == approx({("0",): 0, ("1",): 1})


def test_a_field_too_large_for_a_tree_is_simulated_by_chains(monkeypatch):
    monkeypatch.setattr(sampling, "_from_tree", lambda *_: None)
    data = ds.simulate(model := examples.four_friends(), 2000, 0)
    found = data.frame.astype(str)[["A", "D"]].value_counts(normalize=True).to_dict()
    assert found == approx(distribution(worlds(model), "AD"), abs=0.04)
    assert data.notes[-1].startswith("Approximate")


def test_unlikely_evidence_goes_to_chains(no_trees):
    signs = {f"s{i}": binary("AB", 0.001, 0.002, 0.002, 0.002) for i in range(2)}
    model = network(
        {"A": binary("", 1e-4), "B": binary("", 0.5), "C": binary("A", 1e-4, 0.9)} | signs
    )
    found = ds.beliefs(model, {"C": 1})
    assert "Gibbs" in found.accuracy.method
    assert found.variables["A"].probabilities[1] == approx(0.9 / 1.9, abs=2 * found.accuracy.error)


@pytest.mark.parametrize("widths", [(2,), (2, 3)])
def test_annealing_finds_the_best_and_bounds_it(no_trees, widths):
    for seed in range(8):
        model = random_field(seed, 6, zeros=0, widths=widths, density=0.8)
        best, shares = ds.most_probable(model, {"A": "0"}), worlds(model, {"A": "0"})
        assert best.states == max(shares, key=lambda pair: pair[1])[0]
        assert best.accuracy.error >= -1e-9


def test_a_minimum_cut_is_exact_only_if_no_edge_repels(no_trees):
    def triangle(rho):
        pairs = {("A", "B"): 0.8, ("B", "C"): 0.7, ("C", "D"): 0.9, ("B", "D"): rho}
        graph = ds.Graph("ABCD", [(a, "---", b) for a, b in pairs], "undirected")
        return ds.MarkovField(
            graph, [ds.Potential(p, (r, 1 - r, 1 - r, r)) for p, r in pairs.items()]
        )

    attracted, repelled = (ds.most_probable(triangle(rho), {"A": 1}) for rho in (0.6, 0.1))
    assert attracted.accuracy.sentence == "Exact, by minimum cut."
    assert "".join(attracted.states.values()) == "1111"
    assert not repelled.accuracy.exact and "".join(repelled.states.values()) == "1100"


def test_evidence_on_a_continuous_variable_weighs_by_its_density():
    found = ds.beliefs(examples.harmless_confounder(), {"X": 1})
    high = 1 / (1 + exp(-0.5))
    expected = [(1 - high) / 2] * 2 + [high / 2] * 2
    assert found.variables["Z"].probabilities == approx(expected, abs=2 * found.accuracy.error)
    assert exp(found.log_evidence) == approx((1 + exp(-0.5)) / 2 / sqrt(2 * np.pi), rel=0.01)
    assert found.variables["Y"].mean == approx(1.5, abs=2 * found.variables["Y"].error)
    assert sum(found.variables["Y"].probabilities) == approx(1, abs=0.01)


def test_evidence_without_a_density():
    model = network(
        {"X": "normal(1, 1)", "Y": "X ^ 2", "B": "bernoulli(0.5)", "N": "poisson(1 + B)"}
    )
    square = ds.beliefs(model, {"Y": 1})
    assert square.variables["X"].mean == approx(np.tanh(1), abs=0.05)
    assert "values close to that of Y" in square.accuracy.sentence
    assert model.marginals({"N": 0})["B"]["1"] == approx(1 / (1 + np.e), abs=0.02)
    assert ds.beliefs(model, {"N": 0.5}).sentence.startswith("Impossible, or too rare")


def wide_model(seed, noisy):
    rng, words = Random(seed), "ABCDEF"
    mechanisms = {word: binary("", rng.uniform(0.02, 0.9)) for word in words}
    mechanisms["A"] = ds.Table((), [(0.5, 0.3, 0.2)])
    scale = (0.3, 2, 25)[seed % 3]
    weights = {word: rng.random() if noisy else rng.gauss(0, scale) for word in words}
    mechanisms["S"] = ds.NoisyOr(weights, 0.02) if noisy else ds.Logistic(weights, rng.gauss(0, 3))
    return network(mechanisms | {"T": binary("SB", 0.1, 0.3, 0.6, 0.9)})


@pytest.mark.parametrize(("seed", "noisy"), list(product(range(6), (False, True))))
def test_folded_parents_equal_enumeration(no_tables, monkeypatch, seed, noisy):
    model, folds = wide_model(seed, noisy), []
    monkeypatch.setattr(folding, "Fold", lambda *a, real=folding.Fold: folds.append(a) or real(*a))
    for evidence, do in [({}, {}), ({"S": "1", "C": "0"}, {}), ({"S": "0", "T": "1"}, {"D": "1"})]:
        weighted, found = worlds(model, evidence, do), ds.beliefs(model, evidence, do)
        assert found.accuracy.exact
        assert found.log_evidence == approx(log(sum(w for _, w in weighted)), abs=1e-6)
        for name, belief in found.variables.items():
            true = distribution(weighted, name)
            assert belief.probabilities == approx(
                [true.get((s,), 0) for s in belief.states], abs=1e-7
            )
        pair = ds.joint(model, ["E", "F"], (), evidence, do).rows[()]
        assert pair == approx(distribution(weighted, "EF"), abs=1e-7)
        for over in (None, ["E", "F"]):
            best = ds.most_probable(model, evidence, do, over)
            shares = distribution(weighted, best.states)
            reached = shares[tuple(best.states.values())]
            assert log(reached) == approx(best.log_probability, abs=1e-6)
            assert log(max(shares.values()) / reached) <= best.accuracy.error + 1e-6
    assert folds


@pytest.mark.parametrize(("weight", "bias"), [(5.0, -1040.0), (0.01, -3.0), (1.0, -900.0)])
def test_many_equal_keywords_follow_the_binomial(weight, bias):
    from scipy.special import log_expit, logsumexp
    from scipy.stats import binom

    words = {f"w{i}": binary("", 0.1) for i in range(2000)}
    model = network(words | {"C": ds.Logistic(dict.fromkeys(words, weight), bias)})
    present = np.arange(2001)
    logs = binom.logpmf(present, 2000, 0.1) + log_expit(bias + weight * present)
    found = ds.beliefs(model, {"C": 1})
    assert found.log_evidence == approx(logsumexp(logs), abs=1e-7)
    expected = np.exp(logs - logsumexp(logs)) @ present / 2000
    assert found.variables["w7"].probabilities[1] == approx(expected, rel=1e-7)


def test_the_spam_filter_at_full_size():
    model = examples.spam_filter(20_000)
    counted, spam = ds.factorization(model), model.mechanisms["Spam"]
    assert (counted.parameters, counted.full) == (40_001, 2**20_001 - 1)
    assert counted.sentence == "40,001 parameters, against 2^20001 − 1 for the full joint table."
    mail = dict.fromkeys(spam.weights, 0) | {"free": 1, "lunch": 1}
    assert model.marginals(mail)["Spam"]["1"] == approx(1 / (1 + exp(2.5 - 2 + 1.5)))
    assert model.marginals({"Spam": 1, "free": 0})["winner"]["1"] > 0.05
    best = ds.most_probable(model, {"Spam": 1})
    odds = {word: (row := model.mechanisms[word].rows[0])[1] / row[0] for word in spam.weights}

    def score(words):
        return prod(odds[w] for w in words) / (1 + exp(2.5 - sum(spam.weights[w] for w in words)))

    found = [word for word in spam.weights if best.states[word] == "1"]
    assert score(found) >= max(score([word]) for word in spam.weights) > score([])
