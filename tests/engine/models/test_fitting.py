from math import log

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from scipy.stats import norm

import dagscope as ds
from dagscope.errors import DataError
from dagscope.models import examples
from dagscope.models.fitting.observations import observations
from dagscope.models.fitting.parts import parts
from enumeration import binary, distribution, network, random_network, worlds


def with_gaps(frame, share):
    return frame.mask(np.random.default_rng(0).random(frame.shape) < share)


def test_tables_are_the_counts():
    counts = {
        "A small": (81, 87),
        "A large": (192, 263),
        "B small": (234, 270),
        "B large": (55, 80),
    }
    rows = [(*key.split(), i < well) for key, (well, total) in counts.items() for i in range(total)]
    frame = pd.DataFrame(rows, columns=["treatment", "size", "recovered"])
    true = examples.kidney_stones()
    fitted = ds.fit(true.graph, frame)
    assert fitted.model.marginals(do={"Treatment": "A"})["Recovered"]["True"] == approx(
        0.8325, abs=1e-4
    )
    sizes = frame.value_counts()
    assert fitted.log_likelihood == approx(sum(n * log(n / 700) for n in sizes))
    assert fitted.sentence.startswith("Fitted to 700 rows. The log likelihood is -1,")


def test_a_row_with_no_cases_is_pointed_out_and_smoothing_counts():
    frame = pd.DataFrame({"A": [0, 0, 1], "B": [0, 1, 0], "C": [1, 0, 1]})
    graph = ds.parse_graph("dag { A -> C <- B }")
    assert "Some rows of C match no case" in ds.fit(graph, frame).notes[0]
    assert ds.fit(graph, frame, smoothing=1).model.mechanisms["A"].rows[0] == approx((0.6, 0.4))


def test_every_kind_of_mechanism_is_recovered():
    true = network(
        {
            "A": binary("", 0.4),
            "X": ds.Linear({"A": 200}, 1000, 100),
            "L": ds.Logistic({"A": -1, "X": 0.01}, -10, (1.5,)),
            "N": ds.NoisyOr({"A": 0.6, "L": 0.3}, 0.1),
        }
    )
    found = ds.fit(ds.random_model(true, 0), ds.simulate(true, 30_000, 0)).model.mechanisms
    for name, extra in {"X": "sd", "L": "cuts", "N": "leak"}.items():
        assert found[name].weights == approx(true.mechanisms[name].weights, rel=0.08)
        assert getattr(found[name], extra) == approx(
            getattr(true.mechanisms[name], extra), rel=0.08
        )


def test_em_fills_gaps_that_depend_on_what_was_seen():
    true = network({"A": binary("", 0.5), "B": binary("A", 0.1, 0.9)})
    frame = ds.simulate(true, 20_000, 0).frame.astype("category")
    frame.loc[(frame["B"] == 1) & (frame.index % 4 > 0), "A"] = None
    fitted = ds.fit(true.graph, frame)
    assert fitted.model.marginals()["A"]["1"] == approx(0.5, abs=0.015)
    assert "by EM" in fitted.sentence


@pytest.mark.parametrize("tree", [True, False])
@pytest.mark.parametrize(
    ("roles", "gappy"),
    [({"latent": "A"}, "BCDE"), ({"latent": "B"}, "E"), ({"selected": "C"}, "D")],
)
def test_em_reports_the_likelihood_of_what_was_seen_and_beats_the_truth(
    roles, gappy, tree, monkeypatch
):
    if not tree:
        monkeypatch.setattr("dagscope.models.fitting.expectation.tree_for", lambda _: None)
    true = random_network(5, 5, zeros=0, **roles)
    frame = ds.simulate(true, 200, 0).frame.astype(str)
    frame[[*gappy]] = with_gaps(frame[[*gappy]], 0.2)

    def likelihood(model):
        seen = frame.value_counts(dropna=False).items()
        rows = [({k: v for k, v in zip(frame, row, strict=True) if v == v}, n) for row, n in seen]
        chosen = {name: max(model.states[name]) for name in model.graph.selected}
        whole, *chances = (
            sum(w for _, w in worlds(model, row | chosen)) for row in [{}, *(r for r, _ in rows)]
        )
        return np.log(np.divide(chances, whole)) @ [n for _, n in rows]

    fitted = ds.fit(ds.random_model(true, 9, only=true.states.keys() - true.graph.selected), frame)
    slack = 3 if "approximate" in fitted.sentence else 1e-6
    assert fitted.log_likelihood == approx(likelihood(fitted.model), abs=slack)
    assert likelihood(fitted.model) > likelihood(true)


def test_parts_are_tied_by_what_is_hidden_missing_or_selected():
    graph = ds.parse_graph("dag { A -> B <- H -> C -> D -> E -> Z  F -> G -> S -> I  E -> I }")
    graph = graph.replace(latent=["H", "Z"], selected="S")
    model = ds.random_model(graph, 0)
    frame = ds.simulate(model, 50, 0).frame.astype(str)
    frame.loc[0, "D"] = None
    found = {"".join(sorted(part.names)) for part in parts(model, observations(model, frame))}
    assert found == {"A", "BCH", "DE", "FGS", "I"}
    assert ds.fit(model, frame).model.mechanisms["Z"] == model.mechanisms["Z"]


def test_the_likelihood_of_mixed_data_is_the_integral_over_what_is_unknown():
    true = network(
        {
            "A": binary("", 0.4),
            "H": ds.Linear({}),
            "X": ds.Linear({"A": 1, "H": 1}),
            "Y": ds.Linear({"H": 1}),
            "L": ds.Logistic({"H": 1.5, "A": -1}),
            "Z": ds.Linear({"L": 2}),
        },
        latent="H",
    )
    frame = ds.simulate(true, 2000, 0).frame.astype(float)
    frame["L"] = with_gaps(frame["L"], 0.3)
    fitted = ds.fit(ds.random_model(true, 1), frame)

    def likelihood(model):
        m, cells = model.mechanisms, {name: frame[[name]].to_numpy() for name in frame}
        cells["H"], total = np.linspace(-6, 6, 121), 0

        def score(name):
            return sum(weight * cells[parent] for parent, weight in m[name].weights.items())

        for state in (0, 1):
            cells["L"] = state
            chance = expit((2 * state - 1) * (m["L"].bias + score("L"))) * norm.pdf(cells["H"])
            for n in "XYZ":
                chance = chance * norm.pdf(cells[n], m[n].intercept + score(n), m[n].sd)
            total += chance.sum(axis=1) * 0.1 * (frame["L"] != 1 - state)
        return np.log(total * np.take(m["A"].rows[0], frame["A"].astype(int))).sum()

    assert fitted.log_likelihood == approx(likelihood(fitted.model), rel=2e-3)
    assert likelihood(fitted.model) > likelihood(true)


@pytest.mark.parametrize("share", [0, 0.2])
def test_a_logit_copes_with_states_that_no_case_has(share):
    line = ds.Logistic({"X": 1.5}, 2, tuple(np.linspace(0, 4, 12)[1:]))
    true = network({"X": ds.Linear({}), "L": line})
    frame = ds.simulate(true, 4000, 0).frame.astype(float)
    frame["L"] = with_gaps(frame["L"] // 3 * 3 + 1, share).clip(upper=10)
    found = ds.fit(ds.random_model(true, 0), frame).model.mechanisms["L"]
    assert len(found.cuts) == 11
    assert found.weights["X"] == approx(1.5, abs=0.1)


def test_the_present_numbers_may_leave_out_a_parent():
    true = network(
        {"H": binary("", 0.3)} | {n: ds.Logistic({"H": 3}, -1) for n in "ABC"}, latent="H"
    )
    source = ds.BayesianNetwork(true.graph, {**true.mechanisms, "A": ds.Logistic({})})
    data = ds.simulate(true, 3000, 0)
    assert ds.fit(source, data).log_likelihood == approx(ds.fit(true, data).log_likelihood)


def test_em_finds_hidden_classes():
    signs = {name: binary("H", 0.1, 0.8) for name in "ABCD"}
    true = network({"H": binary("", 0.3)} | signs, latent="H")
    found = ds.fit(true.graph, ds.simulate(true, 10_000, 0)).model.mechanisms
    assert sorted(found["H"].rows[0]) == approx([0.3, 0.7], abs=0.02)
    assert sorted(row[1] for row in found["A"].rows) == approx([0.1, 0.8], abs=0.02)


@pytest.mark.parametrize("form", ["gaps", "matrix"])
def test_em_finds_a_factors_loadings(form):
    loadings = {"A": 1.0, "B": 20.0, "C": 0.5}
    lines = {name: ds.Linear({"H": weight}, 5, weight) for name, weight in loadings.items()}
    true = network({"H": ds.Linear({})} | lines, latent="H")
    frame = ds.simulate(true, 10_000, 0).frame
    data = (
        with_gaps(frame, 0.2) if form == "gaps" else ds.Dataset.from_covariance(frame.cov(), 10_000)
    )
    found = ds.fit(true.graph, data).model.mechanisms
    assert {name: abs(found[name].weights["H"]) for name in lines} == approx(loadings, rel=0.05)
    assert {name: found[name].sd for name in lines} == approx(loadings, rel=0.05)


def test_em_finds_a_mixture():
    lines = {name: ds.Linear({"H": 3}) for name in "XY"}
    true = network({"H": binary("", 0.3)} | lines, latent="H")
    fitted = ds.fit(ds.random_model(true, 1), ds.simulate(true, 2000, 0))
    assert abs(fitted.model.mechanisms["X"].weights["H"]) == approx(3, abs=0.15)
    assert sorted(fitted.model.mechanisms["H"].rows[0]) == approx([0.3, 0.7], abs=0.03)
    assert "by EM" in fitted.sentence


def test_gaps_in_mixed_data_are_filled_by_sampling():
    true = network({"X": ds.Linear({}, 1), "B": ds.Logistic({"X": 2}, -2)})
    frame = ds.simulate(true, 1500, 0).frame
    frame.loc[(frame["B"] == 1) & (frame.index % 3 == 0), "X"] = None
    fitted = ds.fit(true.graph, frame)
    assert frame["X"].mean() < 0.9
    assert fitted.model.mechanisms["X"].intercept == approx(1, abs=0.06)
    assert "approximate" in fitted.sentence


def test_selected_data_give_the_numbers_of_the_population():
    true = examples.smoking_and_covid()
    data = ds.simulate(true, 30_000, 0)
    assert data.frame["COVID"].mean() > 0.3
    fitted = ds.fit(ds.random_model(true, 0, only=true.graph.observed), data).model
    assert fitted.mechanisms["COVID"].rows[0][1] == approx(0.1, abs=0.01)
    cut = network({"X": ds.Linear({}), "S": ds.Logistic({"X": 1.5})}, selected="S")
    line = ds.fit(cut, ds.simulate(cut, 4000, 0)).model.mechanisms["X"]
    assert (line.intercept, line.sd) == approx((0, 1), abs=0.08)


def test_a_model_with_the_arrow_fits_the_tested_as_well_and_predicts_otherwise():
    true = examples.smoking_and_covid()
    data = ds.simulate(true, 30_000, 0).select(["Smoking", "COVID"])
    rival = ds.fit(ds.parse_graph("dag { Smoking -> COVID }"), data).model
    tested = ds.joint(true, ["Smoking", "COVID"]).rows[()]
    assert ds.joint(rival, ["Smoking", "COVID"]).rows[()] == approx(tested, abs=0.01)
    assert ds.compare_effects(rival, "Smoking", "COVID").true.value < -0.05
    assert ds.compare_effects(true).true.value == 0


def test_a_field_matches_the_counts_of_its_edges():
    true = examples.four_friends()
    data = ds.simulate(true, 5000, 0)
    fitted = ds.fit(true.graph, data).model
    seen = data.frame.astype(str)[["A", "D"]].value_counts(normalize=True).to_dict()
    assert distribution(worlds(fitted), "AD") == approx(seen, abs=1e-4)


def test_a_variable_without_a_column_is_offered_one():
    with pytest.raises(DataError, match=r"Rain has no column in the data. Is it rain_mm"):
        ds.fit(ds.parse_graph("dag { Rain -> Wet }"), pd.DataFrame({"rain_mm": [1.0], "Wet": [1]}))
