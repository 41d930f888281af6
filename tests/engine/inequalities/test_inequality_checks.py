import re
from functools import partial
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import dagscope as ds
from dagscope.constraints.inequalities.proportions import worst
from dagscope.constraints.inequalities.semidefinite_checks import tightest_dual
from inequality_data import (
    AT_THE_BOUND,
    BELL,
    BEYOND,
    INSTRUMENT,
    TRIANGLE,
    bell_rows,
    bonet_rows,
    copies_rows,
    correlated_rows,
    direct_rows,
    instrument_rows,
    rejections,
)
from model_data import discrete_rows


@pytest.fixture
def random():
    return np.random.default_rng(0)


def only(graph, rows, family):
    (check,) = ds.check_model(graph, rows, families=family).checks
    return check


def failed(graph, rows):
    return {check.family for check in ds.check_model(graph, rows).violations}


@pytest.mark.parametrize("case", AT_THE_BOUND)
def test_data_at_the_bound_are_seldom_rejected(case):
    assert rejections(*AT_THE_BOUND[case], rows=300, runs=40) <= 0.1


@pytest.mark.parametrize("case", BEYOND)
def test_data_beyond_the_bound_are_caught(case):
    assert rejections(*BEYOND[case], rows=2000, runs=4) == 1


def test_each_famous_failure_is_caught_by_its_own_family_in_a_full_check(random):
    assert failed(BELL, bell_rows(random, 2000)) == {"chsh", "response"}
    assert failed(TRIANGLE, copies_rows(random, 200)) == {"entropic", "semidefinite"}
    assert failed(INSTRUMENT, instrument_rows(random, 2000, 0.15)) >= {"instrumental"}
    assert failed(INSTRUMENT, bonet_rows(random, 2000)) == {"bonet", "response"}


@pytest.mark.parametrize("sizes", [(3, 3), (5, 20), (12, 12), (30, 8)])
def test_the_test_of_proportions_holds_its_level_exactly_in_small_samples(sizes):
    hits = np.indices([n + 1 for n in sizes]).reshape(2, -1).T
    p = np.array([worst(1.0 * k[None], 1.0 * np.array([sizes]), 1, 0)[1].p_value for k in hits])
    for share in np.linspace(0.02, 0.98, 25):
        chances = binom.pmf(hits, sizes, [share, 1 - share]).prod(axis=1)
        for alpha in (0.05, 0.005):
            assert chances[p <= alpha].sum() <= alpha


def test_perfect_compliance_is_no_violation(random):
    """With X = 1 in the second term, Pearl's sum would be 2 here."""
    z = random.integers(2, size=1000)
    check = ds.check_model(INSTRUMENT, pd.DataFrame({"Z": z, "X": z, "Y": z}))
    assert not check.rejected
    assert max(each.effect for each in check.checks) == pytest.approx(0, abs=1e-9)


def test_the_broken_inequality_is_written_with_its_values(random):
    check = only(INSTRUMENT, instrument_rows(random, 5000, 0.3), "instrumental")
    text = "P(X = 0, Y = 0 | Z = 0) + P(X = 0, Y = 1 | Z = 1) ≤ 1"
    assert check.constraint.formula.text == text
    assert text in check.sentence
    assert check.interval[0] < 0.3 < check.interval[1]


def test_full_agreement_is_no_violation_of_chsh(random):
    """With four plus signs, the sum would be 4 here."""
    rows = bell_rows(random, 1000)
    check = only(BELL, rows.assign(Y=rows.X), "chsh")
    assert check.effect == pytest.approx(0)
    assert not check.violated


@pytest.mark.parametrize("flipped", ["", "S", "T", "ST", "X"])
def test_quantum_data_reach_two_root_two_wherever_the_minus_is(random, flipped):
    rows = bell_rows(random, 20_000)
    check = only(BELL, rows.assign(**{name: 1 - rows[name] for name in flipped}), "chsh")
    assert 2 + check.effect == pytest.approx(2 * np.sqrt(2), abs=0.05)


def test_three_copies_of_a_coin_give_two_bits_against_one():
    rows = pd.DataFrame({name: [0, 1] * 100 for name in "XYZ"})
    checks = ds.check_model(TRIANGLE, rows, families="entropic").checks
    effects = {check.constraint.formula.text: check.effect for check in checks}
    assert effects["I(X : Z) + I(Y : Z) ≤ H(Z)"] == pytest.approx(2 - 1)


@pytest.mark.parametrize("correlation", [0, 0.3, 0.49, 0.5, 0.51, 0.9])
def test_equal_correlations_fit_the_triangle_up_to_a_half(correlation):
    matrix = correlation + (1 - correlation) * np.eye(3)
    dual = tightest_dual(matrix, ~np.eye(3, dtype=bool))
    assert -(dual * matrix).sum() == pytest.approx(2 * correlation - 1, abs=1e-3)


def test_the_dual_is_valid_and_tight_for_any_sum_of_parts(random):
    groups = np.array([[1, 1, 1, 0, 0], [0, 0, 1, 1, 0], [0, 0, 0, 1, 1], [1, 0, 0, 0, 1]], bool)
    for _ in range(10):
        loadings = random.normal(size=groups.shape) * groups
        matrix = loadings.T @ loadings  # Four sources for five variables: on the edge of the cone.
        assert 0 <= (tightest_dual(matrix, groups) * matrix).sum() + 1e-9 < 0.02


def test_a_covariance_matrix_serves_the_semidefinite_test_alone(random, tmp_path):
    rows = correlated_rows(random, 3000, 0.65)
    lines = [
        " ".join(f"{x:.4f}" for x in line[: n + 1]) for n, line in enumerate(rows.cov().values)
    ]
    (tmp_path / "cov.txt").write_text("\n".join(["3000", "X Y Z", *lines]))
    check = ds.check_model(TRIANGLE, ds.read_table(tmp_path / "cov.txt"))
    assert [each.family for each in check.violations] == ["semidefinite"]
    assert check.checks[0].interval == pytest.approx(
        only(TRIANGLE, rows, "semidefinite").interval, abs=0.01
    )
    assert "covariance matrix" in check.gaps["entropic"][0].sentence


def test_a_measured_common_cause_is_given_and_not_taken_for_a_hidden_one(random):
    graph = TRIANGLE.replace(
        nodes=[*TRIANGLE.nodes, "C"], edges=[*TRIANGLE.edges, *(("C", "-->", v) for v in "XYZ")]
    )
    cause = random.integers(2, size=3000)
    for correlation, broken in ((0.3, set()), (0.7, {"semidefinite"})):
        rows = correlated_rows(random, 3000, correlation).add(4 * cause, axis=0)
        assert failed(graph, rows.assign(C=cause)) == broken


def test_a_violation_in_one_stratum_is_found(random):
    graph = ds.parse_graph("dag { Z -> X -> Y  X <-> Y  Z <- W -> Y }")
    good, bad = instrument_rows(random, 2000), instrument_rows(random, 2000, 0.3)
    check = only(graph, pd.concat([good.assign(W="north"), bad.assign(W="south")]), "instrumental")
    assert check.violated
    assert "W = south" in check.constraint.formula.text


def test_outcomes_are_banded_but_a_continuous_exposure_is_named(random):
    rows = direct_rows(random, 1000)
    check = only(INSTRUMENT, rows, "instrumental")
    assert check.violated
    pattern = r"P\(X = 0, Y ≤ (\S+) \| Z = 0\) \+ P\(X = 0, \1 < Y \| Z = 1\) ≤ 1"
    assert re.fullmatch(pattern, check.constraint.formula.text)
    check = ds.check_model(INSTRUMENT, rows.assign(X=random.normal(size=1000)))
    assert not check.checks
    assert "X in categories" in check.gaps["instrumental"][0].sentence


def test_order_spelling_and_missing_cells_change_nothing(random):
    rows = instrument_rows(random, 500, 0.2)
    figure = partial(only, INSTRUMENT, family="instrumental")
    gappy = pd.concat([rows, pd.DataFrame({"Z": [0.0, 1.0], "X": np.nan, "Y": 1})])
    for other in (rows.sample(frac=1, random_state=0), rows.map({0: "no", 1: "yes"}.get), gappy):
        assert figure(other).p_value == pytest.approx(figure(rows).p_value)


def test_too_many_categories_leave_a_gap():
    check = ds.check_model(INSTRUMENT, discrete_rows(INSTRUMENT, 100, levels=8).astype(str))
    assert "too many combinations" in check.gaps["response"][0].sentence


def test_names_and_values_stay_text(random):
    names = {"Z": "a_b%", "X": "BMI<a30", "Y": "Air & dust"}
    rows = instrument_rows(random, 1000, 0.3).map({0: "<no>", 1: "50%"}.get).rename(columns=names)
    for check in ds.check_model(INSTRUMENT.renamed(names), rows).checks:
        formula = check.constraint.formula
        assert "BMI<a30" in "".join(fromstring(formula.mathml).itertext())
        assert "%" not in formula.latex.replace(r"\%", "")


def test_repairs_name_the_missing_edge(random):
    repairs = ds.suggest_repairs(INSTRUMENT, instrument_rows(random, 2000, 0.3))
    assert repairs[0].edge == ("Z", "-->", "Y")
    assert ("H", "-->", "Z") in [repair.edge for repair in repairs if not repair.after]


def test_the_entropic_test_says_which_pairs_were_not_searched():
    genes = [f"g{number}" for number in range(150)]
    graph = ds.parse_graph("dag { X -> Y  X <-> Y " + " ".join(f"{g} -> X" for g in genes) + " }")
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 152)), columns=graph.nodes)
    gaps = ds.check_model(graph, rows, families="entropic").gaps["entropic"]
    assert "not searched" in gaps[0].sentence
