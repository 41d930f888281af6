"""Adjustment, formulas, and the choice among strategies."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import dagscope as ds
from dagscope.data import bundled
from dagscope.errors import DataError, QueryError
from dagscope.estimation import adjustment
from dagscope.estimation.table import singly
from estimation_models import CONFOUNDED, FRONT_DOOR, MODELS, NAPKIN, Draw, by_method, graph

STONES = graph('Treatment -> Recovery  Treatment <- "Stone size" -> Recovery')


def estimate(statements, data, *options, **asked):
    return ds.estimate_effect(graph(statements), pd.DataFrame(data), "X", "Y", *options, **asked)


def test_kidney_stones_favour_a_once_size_is_allowed_for():
    asked = STONES, bundled.kidney_stones(), "Treatment", "Recovery"
    found = ds.estimate_effect(*asked, compare=True)
    assert (found.contrast.level, found.contrast.event) == ("open (A)", "yes")
    assert found.crude.means == approx((0.826, 0.780), abs=5e-4)
    assert found.best.means == approx((0.7789, 0.8325), abs=5e-5)
    b, a = found.best.means
    assert ds.estimate_effect(*asked, measure="risk ratio").estimate == approx(a / b)
    odds = ds.estimate_effect(*asked, measure="odds ratio")
    assert odds.estimate == approx(a / (1 - a) / (b / (1 - b)))
    turned = ds.estimate_effect(*asked, level="keyhole (B)")
    assert (turned.estimate, *turned.interval) == approx(
        (b - a, *(-np.array(found.interval))[::-1])
    )
    assert found.treatment == "As categories: Treatment, Recovery and Stone size."


def test_regression_is_least_squares_with_hc1_errors():
    data = MODELS["linear"].sample(1, 40)
    design = np.c_[data[["X", "A", "B"]], np.ones(40)]
    solver = np.linalg.pinv(design)
    residuals = data["Y"] - design @ solver @ data["Y"]
    best = estimate(CONFOUNDED, data).best
    assert best.estimate == approx(solver[0] @ data["Y"])
    assert best.std_error == approx(np.linalg.norm(solver[0] * residuals) * np.sqrt(40 / 36))


@pytest.mark.parametrize(
    "name", ["curved confounders", "risk ratio", "instrument", "napkin, linear"]
)
def test_units_and_the_order_of_rows_and_columns_do_not_matter(name):
    model = MODELS[name]
    data = model.sample(1)
    moved = data.iloc[::-1, ::-1].copy()
    for column in moved.select_dtypes(float):
        moved[column] = moved[column] * (1e-3 if column in "XY" else 1e4) + 1e4
    assert model.fit(moved).estimate == approx(model.fit(data).estimate, rel=1e-6)


@pytest.mark.parametrize("wrong", ["outcome", "exposure"])
def test_the_doubly_robust_estimate_survives_one_wrong_model(wrong, monkeypatch):
    def terms(rows, names, target, logistic, *beside):
        return singly(names) + (("A", "A"),) * (bool(beside) != (wrong == "outcome")) * len(names)

    monkeypatch.setattr(adjustment, "chosen_terms", terms)
    d = Draw(0, 20_000)
    a = d.rng.uniform(-2, 2, d.rows)
    x = d.coin(1 / (1 + np.exp(1 - 0.7 * a**2)))
    data = {"A": a, "X": x, "Y": x + a**2 + d.normal()}
    robust, plain = estimate("X -> Y  X <- A -> Y", data, compare=True).estimates
    assert robust.estimate == approx(1, abs=0.06)
    assert (abs(plain.estimate - 1) > 0.5) == (wrong == "outcome")


def test_curves_are_added_where_needed_and_seldom_elsewhere():
    assert (
        "a curve in A and A × B"
        in MODELS["curved confounders"].fit(MODELS["curved confounders"].sample(1)).best.how
    )
    model = MODELS["risk per unit"]
    assert sum(len(by_method(model, model.sample(n)).recipe.terms) > 2 for n in range(40)) <= 5


def test_poor_overlap_is_reported_and_weights_are_then_not_preferred():
    d = Draw(0, 2000)
    a = d.normal()
    for steepness, badge, method in ((0.5, "good", "doubly robust"), (6, "poor", "regression")):
        x = d.coin(1 / (1 + np.exp(-steepness * a)))
        best = estimate("X -> Y  X <- A -> Y", {"A": a, "X": x, "Y": x + a + d.normal()}).best
        assert (best.checks[0].badge, best.recipe.method) == (badge, method)
    x = a + 0.1 * d.normal()
    best = estimate("X -> Y  X <- A -> Y", {"A": a, "X": x, "Y": x + d.normal()}).best
    assert best.checks[0].badge == "poor"


def test_the_napkin_formula_gives_the_effect_and_not_the_association():
    counts = {}
    for u, v, w, r, x, y in product((0, 1), repeat=6):
        tenths = (
            [1, 6, 7, 9][2 * u + v],
            1 + 8 * w,
            [1, 3, 8, 9][2 * r + u],
            [1, 7, 3, 9][2 * x + v],
        )
        count = np.prod([t if on else 10 - t for t, on in zip(tenths, (w, r, x, y), strict=True)])
        counts[w, r, x, y] = counts.get((w, r, x, y), 0) + count
    data = pd.DataFrame(np.repeat(list(counts), list(counts.values()), axis=0), columns=[*"WRXY"])
    found = estimate(NAPKIN, data, compare=True)
    assert found.best.means == approx((0.4, 0.6))
    assert found.crude.means[1] == approx(0.651, abs=5e-4)


def test_a_formula_that_needs_an_empty_cell_says_which():
    data = MODELS["front door"].sample(1).query("X == 0 or M == 1")
    best = estimate(FRONT_DOOR, data).best
    assert "no row has X = 1 and M = 0. So a regression stands in" in best.cautions[0]
    assert best.estimate == approx(0.8 * 0.4, abs=0.08)
    with pytest.raises(DataError, match="no row has"):
        estimate(FRONT_DOOR, data.assign(M=data.X))


def both_ways(seed, leak):
    d = Draw(seed, 1500)
    a, z, h = d.normal(), d.normal(), d.normal()
    x = a + z + leak * h + d.normal()
    m = x + d.normal()
    return {"A": a, "Z": z, "X": x, "M": m, "Y": m + a + h + d.normal()}


def test_strategies_that_disagree_put_the_graph_in_doubt_and_seldom_otherwise():
    drawn = "Z -> X -> M -> Y  X <- A -> Y"
    found = estimate(drawn, both_ways(0, 0), compare=True)
    assert [each.plan.strategy for each in found.estimates[:3]] == [
        "Adjustment",
        "Front door",
        "Instruments",
    ]
    assert sum(bool(estimate(drawn, both_ways(n, 0), compare=True).doubt) for n in range(25)) <= 1
    doubts = [estimate(drawn, both_ways(n, 0.7), compare=True).doubt for n in range(5)]
    assert all("“Adjusted for A” gives" in each.sentence for each in doubts)


def test_with_no_causal_path_the_effect_is_zero_and_the_data_may_object():
    data = MODELS["linear"].sample(1)
    found = estimate("X <- A -> Y  X <- B -> Y", data)
    assert (found.estimate, found.interval) == (0, (0, 0))
    assert "an effect where the graph has none" in found.doubt.sentence
    assert not estimate("X <- A -> Y  X <- B -> Y", data.assign(Y=data.Y - 0.5 * data.X)).doubt


def test_an_effect_that_is_not_identified_gets_a_reason_and_bounds_but_no_number():
    bow = "H [latent] X -> Y  X <- H -> Y"
    found = estimate(bow, MODELS["front door"].sample(1), compare=True)
    assert (found.estimate, found.interval, found.crude) == (None, None, None)
    assert found.sentence == "This graph does not determine the effect."
    assert "H is hidden" in found.reason
    assert found.bounds[0].upper - found.bounds[0].lower == approx(1)
    assert [entry.value for entry in found.entries] == [None]
    assert "X is a quantity" in estimate(bow, MODELS["linear"].sample(1)).reason


def test_the_set_in_use_is_preferred_only_if_it_is_valid():
    data = both_ways(0, 0)
    drawn = "Z -> X -> M -> Y  X <- A -> Y  A [adjusted]"
    assert estimate(f"{drawn} Z [adjusted]", data).best.plan.given == ("A", "Z")
    assert estimate(f"{drawn} M [adjusted]", data).best.plan.given == ("A",)


def test_a_variable_without_a_column_counts_as_hidden():
    data = pd.DataFrame(both_ways(0, 0))
    drawn = "Z -> X -> M -> Y  X <- A -> Y"
    assert estimate(drawn, data.drop(columns="A")).best.plan.strategy == "Front door"
    assert estimate(drawn, data.drop(columns=["A", "M"])).best.plan.strategy == "Instruments"
    with pytest.raises(DataError, match=r"A has no column in the data\. Is it A_cm\?"):
        estimate(drawn, data[["A", "X", "Y"]].rename(columns={"A": "A_cm"}))


def test_a_covariate_that_is_mostly_empty_is_not_used_merely_for_precision():
    data = pd.DataFrame(both_ways(0, 0)).assign(P=np.r_[np.arange(100.0), [np.nan] * 1400])
    for compare in (False, True):
        best = estimate("X -> Y <- P  X <- A -> Y", data, compare=compare).best
        assert (best.plan.given, best.rows) == (("A",), 1500)
    best = estimate("X -> Y  X <- P -> Y", data).best
    assert "leaves out 1,400 of 1,500 rows" in best.cautions[0]


def test_direct_and_joint_effects():
    d, direct = Draw(0, 5000), ds.EffectOptions(direct=True)
    h, z, x = d.normal(), d.normal(), d.normal()
    m = x + z + h + d.normal()
    clean = {"X": x, "M": m, "Z": z, "Y": 0.5 * x + m + d.normal()}
    assert estimate("X -> M -> Y <- X", clean).estimate == approx(1.5, abs=0.1)
    found = estimate("X -> M -> Y <- X", clean, direct)
    assert found.estimate == approx(0.5, abs=0.05) and "It holds M fixed." in found.reason
    joint = ds.estimate_effect(graph("X -> M -> Y <- X"), pd.DataFrame(clean), ["M", "X"], "Y")
    assert joint.estimate == approx(1, abs=0.05)
    confounded = clean | {"Y": clean["Y"] + 2 * h}
    found = estimate("H [latent] X -> M -> Y <- X  Z -> M <- H -> Y", confounded, direct)
    assert found.best.plan.strategy == "Linear model"
    assert found.estimate == approx(0.5, abs=0.12)


def test_selection_limits_whom_the_number_is_for():
    data = MODELS["risk difference"].sample(1, 40_000)
    found = estimate(f"{CONFOUNDED}  A -> S  S [selected]", data.query("A > 0"))
    assert found.sentence.startswith("Among the selected")
    cases = data[(data.Y == 1) | (data.index % 4 == 0)]
    study = f"{CONFOUNDED}  Y -> S  S [selected]"
    assert estimate(study, cases, measure="odds ratio").estimate == approx(np.e, rel=0.1)
    with pytest.raises(DataError, match="only the odds ratio"):
        estimate(study, cases)


def test_a_class_of_graphs_gives_the_range_of_their_effects():
    d = Draw(0, 4000)
    a = d.normal()
    x = a + d.normal()
    data = pd.DataFrame({"A": a, "X": x, "Y": x + a + d.normal()})
    drawn = graph("X -> Y  X <- A -> Y")
    for kind, open_ended in ((ds.to_cpdag(drawn), False), (ds.to_pag(drawn), True)):
        found = ds.estimate_effect(kind, data, "X", "Y")
        assert found.estimate is None
        assert [each.value for each in found.possible] == approx([0, 1, 1.5], abs=0.06)
        assert ("further hidden cause" in found.reason) == open_ended
    visible = ds.to_pag(graph("Z -> X <- A  X -> Y"))
    found = ds.estimate_effect(visible, data.assign(Z=d.normal()), "X", "Y")
    assert found.estimate == approx(1.5, abs=0.06)


@pytest.mark.parametrize(
    ("change", "asked", "error", "words"),
    [
        (lambda f: f.assign(X=1.0), {}, DataError, "X is the same in every row"),
        (lambda f: f.assign(X=1), {}, DataError, "X is 1 in every row"),
        (lambda f: f.assign(X=f.A + f.B), {}, DataError, "X follows exactly from A and B"),
        (lambda f: f.assign(X=(f.A > 0) * 1, A=f.A > 0), {}, DataError, "X follows exactly"),
        (lambda f: f.assign(Y=(f.X > 0) * 1), {}, DataError, "Y follows exactly"),
        (lambda f: f.assign(Y=np.nan), {}, DataError, "Y has no values"),
        (lambda f: f.assign(A=np.inf), {}, DataError, "A has infinite values"),
        (lambda f: f.assign(A=f.A.astype(str)), {}, DataError, "A is needed, but it is an ident"),
        (lambda f: f.head(3), {}, DataError, "3 rows, too few"),
        (lambda f: f.head(5), {}, DataError, "5 rows cannot fit 4 coefficients"),
        (lambda f: f.drop(columns="Y"), {}, DataError, "Y has no column"),
        (lambda f: ds.Dataset.from_covariance(f.cov(), 50), {}, DataError, "only a matrix"),
        (lambda f: f, {"measure": "risk ratio"}, QueryError, "Y is a quantity"),
        (lambda f: f, {"measure": "hazard"}, QueryError, "no measure hazard"),
        (lambda f: f.assign(X=f.X > 0), {"level": "maybe"}, QueryError, "only False and True"),
    ],
)
def test_bad_input_names_its_cause(change, asked, error, words):
    data = change(MODELS["linear"].sample(1, 200))
    with pytest.raises(error, match=words):
        ds.estimate_effect(graph(CONFOUNDED), data, "X", "Y", compare=True, **asked)


def test_a_group_without_events_has_a_difference_but_no_ratio():
    data = {"X": [0] * 30 + [1] * 30, "Y": [0] * 50 + [1] * 10}
    found = estimate("X -> Y", data, compare=True)
    assert found.estimate == approx(1 / 3) and "rough" in found.best.cautions[0]
    with pytest.raises(DataError, match="Ask for the difference"):
        estimate("X -> Y", data, measure="risk ratio")


def test_the_possible_effects_are_those_of_the_dags_in_the_class():
    d, names = Draw(0, 3000), "ABXMY"
    a, b = d.normal(), d.normal()
    x = a + d.normal()
    m = x + a + d.normal()
    data = pd.DataFrame({"A": a, "B": a + b, "X": x, "M": m, "Y": m - x + d.normal()})
    drawn = graph("B <- A -> X -> M -> Y  A -> M  X -> Y")
    expected = set()
    for order in permutations(names):
        pairs = (sorted((edge.a, edge.b), key=order.index) for edge in drawn.edges)
        dag = ds.Graph(names, [(first, "-->", second) for first, second in pairs])
        if ds.markov_equivalent(dag, drawn):
            parents = [edge.a for edge in dag.edges if edge.b == "X"]
            slope = np.linalg.lstsq(np.c_[data[["X", *parents]], np.ones(3000)], data.Y)[0][0]
            expected.add(round(slope, 8) if "Y" in ds.descendants(dag, "X") else 0)
    found = ds.estimate_effect(ds.to_cpdag(drawn), data, "X", "Y").possible
    assert [each.value for each in found] == approx(sorted(expected), abs=1e-7)


def test_a_class_too_large_to_go_through_says_so():
    names = [*"ABCDEFXY"]
    pag = ds.Graph(names, [(a, "o-o", b) for a, b in combinations(names, 2)], "pag")
    data = pd.DataFrame(Draw(0, 0).rng.normal(size=(100, 8)), columns=names)
    found = ds.estimate_effect(pag, data, "X", "Y")
    assert "the range may be wider" in found.reason and len(found.possible) > 20


def test_long_sets_that_differ_only_at_their_end_have_different_labels():
    names = [*"ABCDEFGHI"]
    drawn = " ".join(f"X <- {name} -> Y" for name in names) + "  X -> Y  X <- P -> Q -> Y"
    data = pd.DataFrame(Draw(0, 0).rng.normal(size=(100, 13)), columns=[*names, *"PQXY"])
    labels = [each.label for each in estimate(drawn, data, compare=True).entries]
    assert len(set(labels)) == len(labels) >= 3


@pytest.mark.parametrize(
    ("treated", "untreated"),
    [("drug", "Placebo"), ("exposed", "unexposed"), ("current", "never"), ("yes", "no")],
)
def test_by_default_presence_is_compared_with_absence_however_they_sort(treated, untreated):
    model = MODELS["risk difference"]
    data = model.sample(1)
    worded = data.assign(
        X=data.X.map({1: treated, 0: untreated}), Y=data.Y.map({1: "case", 0: "control"})
    )
    assert model.fit(worded).estimate == approx(model.fit(data).estimate)


def test_a_curve_that_uses_up_all_the_room_for_terms_ends_the_search():
    d = Draw(0, 60)
    a = d.normal()
    x = a + d.normal()
    data = pd.DataFrame({"A": a, "X": x, "Y": x + 3 * a**2 + d.normal()})
    found = ds.estimate_effect(graph("X -> Y  X <- A -> Y"), data, "X", "Y")
    assert "a curve in A" in found.best.how and found.estimate == approx(1, abs=0.4)
