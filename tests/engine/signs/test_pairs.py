import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

import dagscope as ds
from dagscope.data.encoding import standardise
from dagscope.discovery.signs import overcomplete
from dagscope.discovery.signs.dependence import Features, after_curve, after_line, independence
from dagscope.discovery.signs.smoothing import evening, smooth
from sign_data import NOISES, linear_table, pair, unruly_pair


@pytest.mark.parametrize("kind", ["uniform", "exponential", "student"])
def test_fitted_residuals_raise_no_more_alarms_than_the_level(kind):
    random, found = np.random.default_rng(0), []
    for _ in range(60):
        x, noise = NOISES[kind](random, (2, 300))
        curved, line = np.tanh(x) + noise / 3, x + noise
        cause = Features(x)
        found.append([
            independence(cause, Features(noise)),
            after_curve(cause, Features(curved - smooth(x, curved)(x))),
            after_line(cause, Features(line - np.polyfit(x, line, 1)[0] * x)),
            after_curve(cause, Features(noise * (1 + np.abs(x)) ** 2)),
        ])  # fmt: skip
    *false_alarms, power = (np.array(found) < 0.05).mean(axis=0)
    assert max(false_alarms) <= 0.14
    assert power > 0.9


def test_the_gradient_of_the_sources_likelihood():
    x, y = standardise(pair("hidden line", 0, 200).to_numpy().T)
    powers = np.array([x**0, x, y, x * x, x * y, y * y])
    at = overcomplete._start(0.2, 1.4, 0.8) + np.random.default_rng(0).normal(0, 0.1, 30)
    numeric = approx_fprime(at, lambda p: overcomplete._loss(p, powers)[0])
    assert overcomplete._loss(at, powers)[1] == pytest.approx(numeric, abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "seed", "verdict", "confounded"),
    [
        ("curved", 0, "-->", False),
        ("curved", 1, "-->", False),
        ("linear", 0, "-->", False),
        ("hidden curve", 2, "<->", True),
        ("hidden curve", 4, "<->", True),
        ("hidden line", 1, "<->", True),
        ("line and hidden", 201, "-->", True),
        ("line and hidden", 1, None, False),  # A curve fits too, and would hide the effect.
        ("growing noise", 1, None, False),
    ],
)
def test_the_verdict_is_the_truth(kind, seed, verdict, confounded):
    found = ds.additive_noise_direction(pair(kind, seed), "x", "y")
    assert (found.verdict, found.confounded) == (verdict, confounded)
    assert len(found.plots) == (5 if confounded else 2)
    if verdict == "-->" and not confounded:
        assert found.plots[0].title.startswith("If x → y: fits (p")
        assert found.plots[1].title.startswith("If y → x: does not fit (p")


@pytest.mark.parametrize(
    ("kind", "seed"), [("counts", 200), ("ceiling", 208), ("ceiling", 210), ("changing skew", 210)]
)
def test_noise_that_is_not_additive_passes_for_no_reverse_or_hidden_cause(kind, seed):
    assert ds.additive_noise_direction(unruly_pair(kind, seed, 350), "x", "y").verdict is None


def test_the_evening_scale_undoes_a_stretch():
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    plain = (np.sin(2 * x) + noise / 2) / 2
    values, slopes = evening(x, np.exp(plain))
    assert np.corrcoef(values, plain)[0, 1] > 0.999
    assert np.median(slopes * np.exp(plain) * plain.std()) == pytest.approx(1, abs=0.03)


def test_names_units_and_the_order_of_rows_change_nothing():
    data = pair("curved", 3, 140)
    first = ds.additive_noise_direction(data, "x", "y")
    other = (data.sample(frac=1, random_state=0) * [1000, 0.01]).set_axis(["z", "a"], axis=1)
    second = ds.additive_noise_direction(other, "a", "z")
    assert (first.verdict, second.verdict, second.edges) == ("-->", "<--", (("z", "-->", "a"),))
    assert second.p_values[::-1] == pytest.approx(first.p_values, rel=1e-3)


def test_linear_gaussian_data_are_undecided():
    found = [ds.additive_noise_direction(pair("gaussian", s, 500), "x", "y") for s in range(20)]
    assert {each.verdict for each in found} == {None}
    assert sum("linear and Gaussian" in each.sentence for each in found) >= 19


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (pair("curved", 0, 30), "too few rows"),
        (pair("independent", 0), "no clear dependence"),
        (pair("curved", 0).assign(y=1.0), "y takes only 1 value"),
        (pair("curved", 0).assign(y=lambda d: d.x * 2), "no noise"),
        (pair("curved", 0).assign(y=lambda d: d.y.clip(d.y.median())), "50% of the rows"),
        (pair("curved", 0).assign(y=np.inf), "too few rows"),
    ],
)
def test_undecided_says_why(data, reason):
    found = ds.additive_noise_direction(data, "x", "y")
    assert (found.verdict, found.edges) == (None, ())
    assert reason in found.sentence


def test_one_wild_value_does_not_pass_for_a_lack_of_noise():
    data = pair("curved", 0, 140)
    data.loc[0, "y"] *= 1e8
    found = ds.additive_noise_direction(data, "x", "y")
    assert found.verdict in (None, "-->")
    assert "no noise" not in found.sentence


def test_the_linear_method_decides_lines_and_not_curves():
    assert ds.linear_direction(pair("linear", 3), "y", "x").verdict == "<--"
    assert "may be curved" in ds.linear_direction(pair("curved", 0), "x", "y").sentence


def test_bad_input_is_named():
    data = pd.DataFrame({"x": [1.0, 2.0], "g": ["a", "b"]})
    for x, y, words in [("x", "g", "g holds categories"), ("x", "x", "twice"), ("x", "q", "q")]:
        with pytest.raises(ds.DagscopeError, match=words):
            ds.additive_noise_direction(data, x, y)


def test_a_whole_table_gives_its_effects_and_hidden_causes():
    true, found = set(), set()
    for seed in range(10):
        data, edges = linear_table(seed)
        true |= {(seed, *edge) for edge in edges}
        found |= {(seed, *edge) for edge in ds.linear_graph(data).edges}
    assert len(true & found) > 0.8 * max(len(true), len(found))
    assert sum(edge[2] == "<->" for edge in true & found) >= 5


@pytest.mark.parametrize("kind", ["amounts", "ceiling", "own slopes"])
def test_a_whole_table_takes_a_wrong_model_for_no_hidden_cause(kind):
    found = ds.linear_graph(unruly_pair(kind, 0))
    assert (found.edges, found.open_pairs) == ((), (("x", "y"),))


def test_a_whole_table_stays_undecided_where_it_cannot_know():
    data = linear_table(0)[0]
    assert ds.linear_graph(data[data.columns[::-1]]).edges == ds.linear_graph(data).edges
    for table, reason in [
        (linear_table(0, noises=("gaussian",))[0], "look Gaussian"),
        (data[:50], "too few rows"),
        (data.assign(sum=data.v0 + data.v1), "sum, v0 and v1 determine one another"),
    ]:
        found = ds.linear_graph(table)
        assert not found.edges
        assert reason in found.sentence
