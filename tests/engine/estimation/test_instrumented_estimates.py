"""Two-stage least squares, its tests, and bounds."""

from math import inf

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import chi2

import dagscope as ds
from dagscope.data import bundled
from estimation_models import CONDITIONAL, INSTRUMENTED, MODELS, Draw, graph


def test_cards_return_to_schooling():
    given = ["exper", "expersq", "black", "smsa", "south", "smsa66"]
    given += [f"reg66{n}" for n in range(1, 10)]  # With the constant, one too many.
    found = ds.two_stage_least_squares(bundled.card(), "educ", "lwage", "nearc4", given)
    assert (found.rows, round(found.estimate, 3), round(found.std_error, 3)) == (3010, 0.132, 0.054)
    assert "Card" in bundled.card().credit


def test_regression_is_biased_by_the_known_amount_and_two_stages_are_not():
    (a, b, g, d), draw = (0.5, 1.0, 2.0, 1.5), Draw(0, 100_000)
    z, h = draw.normal(), draw.normal()
    x = b * z + g * h + draw.normal()
    data = pd.DataFrame({"Z": z, "X": x, "Y": a * x + d * h + draw.normal()})
    found = ds.estimate_effect(graph(INSTRUMENTED), data, "X", "Y", compare=True)
    assert found.crude.estimate == approx(a + d * g / (b**2 + g**2 + 1), abs=0.01)
    assert found.estimate == approx(a, abs=0.02)


def test_several_exposures_and_instruments_agree_with_the_textbook_formula():
    data = MODELS["two exposures"].sample(1, 300)
    data = data.assign(U=data.Z**2, A=Draw(2, 300).normal())
    found = ds.two_stage_least_squares(data, ["X", "V"], "Y", ["Z", "W", "U"], "A")
    x, z = (np.c_[data[list(names)], np.ones(300)] for names in ("XVA", "ZWUA"))
    solver = np.linalg.pinv(z @ np.linalg.pinv(z) @ x)
    residuals = data.Y.to_numpy() - x @ solver @ data.Y
    errors = np.linalg.norm(solver * residuals, axis=1) * np.sqrt(300 / 296)
    assert [each.estimate for each in found.effects.values()] == approx((solver @ data.Y)[:2])
    assert [each.std_error for each in found.effects.values()] == approx(errors[:2])
    weight = np.linalg.inv((z.T * residuals**2) @ z)
    gmm = np.linalg.solve(x.T @ z @ weight @ z.T @ x, x.T @ z @ weight @ z.T @ data.Y)
    gap = z.T @ (data.Y - x @ gmm)
    assert found.overidentification_p == approx(chi2.sf(gap @ weight @ gap, 1))


def test_the_anderson_rubin_set_is_where_the_test_accepts():
    shapes = set()
    for seed in range(25):
        data = MODELS["two weak instruments"].sample(seed)
        names = ["Z", "W"][: 1 + seed % 2]
        found = ds.two_stage_least_squares(data, "X", "Y", names)
        data -= data.mean()
        for effect in np.tan(np.linspace(-1.56, 1.56, 41)):
            moments = data[names].to_numpy().T * (data.Y - effect * data.X).to_numpy()
            score = moments.sum(axis=1)
            statistic = score @ np.linalg.solve(moments @ moments.T, score) * 0.999
            inside = any(low <= effect <= high for low, high in found.anderson_rubin)
            assert inside == (statistic <= chi2.ppf(0.95, len(names)))
        shapes.add((len(found.anderson_rubin), found.interval == (-inf, inf)))
    assert shapes >= {(1, False), (1, True), (2, True)}


def test_the_interval_holds_the_truth_where_an_instrument_is_only_just_strong():
    """A sample whose F passes by luck is the very one that the usual interval misses in."""
    covered, usual = [], []
    for seed in range(1200):
        d = Draw(seed, 200)
        z, h = d.normal(), d.normal()
        x = 0.34 * z + h
        data = pd.DataFrame({"Z": z, "X": x, "Y": x + h + 0.3 * d.normal()})
        found = ds.two_stage_least_squares(data, "X", "Y", "Z")
        covered.append(found.interval[0] <= 1 <= found.interval[1])
        usual.append(covered[-1] if found.weak else abs(found.estimate - 1) < 2 * found.std_error)
    assert np.mean(usual) < 0.935 < np.mean(covered) < 0.97


def test_instruments_that_disagree_do_not_shrink_the_interval():
    narrow = 0
    for seed in range(30):
        d = Draw(seed, 500)
        z, w, h = d.normal(), d.normal(), d.normal()
        x = 0.3 * (z + w) + h + d.normal()
        data = pd.DataFrame({"Z": z, "W": w, "X": x, "Y": x + h + 0.2 * w + d.normal()})
        found = ds.two_stage_least_squares(data, "X", "Y", ["Z", "W"])
        usual = 2 * 1.96 * found.std_error
        narrow += any(high - low < usual for low, high in found.anderson_rubin)
        assert found.interval[1] - found.interval[0] >= usual
    assert narrow


def test_the_overidentification_test_has_its_size_and_finds_a_leak():
    def p_value(seed, leak):
        d = Draw(seed, 500)
        z, w, h = d.normal(), d.normal(), d.normal()
        x = z + w + h + d.normal()
        y = x + h + leak * w + d.normal() * abs(z)
        data = pd.DataFrame({"Z": z, "W": w, "X": x, "Y": y})
        return ds.two_stage_least_squares(data, "X", "Y", ["Z", "W"]).overidentification_p

    assert 3 <= sum(p_value(seed, 0) < 0.05 for seed in range(200)) <= 19
    assert all(p_value(seed, 0.6) < 0.01 for seed in range(10))


def test_each_nonlinear_method_is_offered_where_it_is_needed():
    u_shaped = MODELS["curved first stage"]
    found = u_shaped.fit(u_shaped.sample(1), compare=True)
    straight = next(each for each in found.estimates if each.recipe.method == "2SLS")
    assert found.best.recipe.method == "spline 2SLS" and straight.checks[0].badge == "weak"
    for name, shape in (("curved effect", "curved"), ("instrument", "straight")):
        series = MODELS[name].fit(MODELS[name].sample(1, 5000), compare=True).estimates[-1]
        assert series.checks[0].badge == shape
    wald = MODELS["Wald in strata"]
    averaged, weighted = wald.fit(wald.sample(1, 100_000), compare=True).estimates
    assert averaged.estimate == approx(0.3, abs=0.015)
    assert weighted.estimate == approx((0.7 * 0.1 + 0.4 * 0.5) / (0.7 + 0.4), abs=0.015)


def test_the_series_curve_follows_the_true_one():
    data = MODELS["curved effect"].sample(1, 20_000)
    series = MODELS["curved effect"].fit(data, compare=True).estimates[-1]
    xs, ys = np.array(series.checks[0].chart.marks[1].points).T
    assert ys == approx(0.3 * (xs**2 - data.X.mean() ** 2), abs=0.15)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("X", "Y", ()), "needs an exposure and an instrument"),
        (("X", "Y", "X"), "X cannot play two parts"),
        (("X", "Y", "Z", "Z"), "Z cannot play two parts"),
        ((["X", "V"], "Y", "Z"), "need 2 instruments, and there is only 1"),
        (("X", "Y", "Q"), "no column Q"),
        (("X", "Y", "Z", "twin"), "nothing in Z moves X given twin"),
        (("X", "Y", "flat"), "nothing in flat moves X"),
        (("word", "Y", "Z"), "word has 3 categories"),
    ],
)
def test_bad_input_names_its_cause(arguments, words):
    data = MODELS["two exposures"].sample(1, 30)
    data = data.assign(twin=2 * data.Z + 1, flat=0.1, word=[*"abc"] * 10)
    with pytest.raises(ds.DagscopeError, match=words):
        ds.two_stage_least_squares(data, *arguments)


def test_vitamin_a():
    data = bundled.vitamin_a()
    bounds = ds.balke_pearl_bounds(data, "Vitamin A", "Survived", "Assigned")
    assert (round(bounds.lower, 4), round(bounds.upper, 4)) == (-0.1946, 0.0054)
    wide = ds.no_assumption_bounds(data, "Vitamin A", "Survived")
    assert (wide.lower, wide.upper) == approx((-(12 + 13899) / 23682, (9663 + 108) / 23682))


def counted(counts):
    cells = np.repeat(np.argwhere(np.ones((2, 2, 2))), np.ravel(counts), axis=0)
    return pd.DataFrame(cells, columns=[*"ZXY"])


def test_data_that_break_the_instrumental_inequality_are_reported():
    data = counted([[[80, 5], [10, 5]], [[5, 60], [5, 30]]])
    bounds = ds.balke_pearl_bounds(data, "X", "Y", "Z")
    assert (bounds.violated, bounds.lower, bounds.upper) == (True, None, None)
    found = ds.estimate_effect(graph(INSTRUMENTED), data, "X", "Y")
    assert "break the instrumental inequality" in found.doubt.sentence
    slight = ds.balke_pearl_bounds(counted([[[52, 8], [20, 20]], [[10, 50], [20, 20]]]), *"XYZ")
    assert not slight.violated and "no more than chance" in slight.sentence


def test_bounds_hold_the_effect_where_it_sits_on_their_edge():
    """Never-takers would all die and always-takers all live, so the effect is the lower bound."""

    def sample(seed):
        d = Draw(seed, 600)
        z, kind = d.coin(0.5), d.rng.choice(3, d.rows, p=(0.6, 0.25, 0.15))
        x = np.choose(kind, [z, 0, 1])
        y = np.choose(kind, [d.coin(0.3 + 0.4 * x), d.coin(0.5), d.coin(0.5)])
        return pd.DataFrame({"Z": z, "X": x, "Y": y})

    truth = 0.6 * 0.4 - 0.25 * 0.5 - 0.15 * 0.5
    found = [ds.balke_pearl_bounds(sample(seed), *"XYZ") for seed in range(60)]
    lower = np.array([each.lower for each in found])
    assert lower.mean() == approx(truth, abs=4 * lower.std() / np.sqrt(60))
    assert sum(each.interval[0] <= truth for each in found) >= 54
    margin = np.mean([each.lower - each.interval[0] for each in found])
    assert margin == approx(1.96 * lower.std(), rel=0.25)


def test_a_conditional_instrument_is_bounded_within_its_strata():
    data = MODELS["Wald in strata"].sample(1, 4000)
    parts = [(len(part), ds.balke_pearl_bounds(part, *"XYZ")) for _, part in data.groupby("A")]
    tight, wide = ds.estimate_effect(graph(CONDITIONAL), data, "X", "Y").bounds
    assert tight.lower == approx(sum(rows * each.lower for rows, each in parts) / 4000)
    assert wide.lower < tight.lower < 0.3 < tight.upper < wide.upper
    with pytest.raises(ds.DagscopeError, match="Z is a quantity"):
        ds.balke_pearl_bounds(data.assign(Z=np.linspace(0, 1, 4000)), *"XYZ")


@pytest.mark.parametrize(("count", "methods"), [(12, 2), (13, 1)])
def test_splines_are_not_tried_in_many_instruments_at_once(count, methods):
    rng, names = np.random.default_rng(0), [f"Z{number}" for number in range(count)]
    data = pd.DataFrame(rng.normal(size=(20_000, count)), columns=names)
    hidden = rng.normal(size=len(data))
    data["X"] = 3 * data.Z0 + data.sum(axis=1) / 4 + hidden
    data["Y"] = 0.5 * data.X + hidden
    drawn = ds.parse_graph(f"dag {{ {{ {' '.join(names)} }} -> X -> Y  X <-> Y }}")
    found = ds.estimate_effect(drawn, data, "X", "Y", compare=True)
    assert sum(len(each.plan.instruments) == count for each in found.estimates) == methods
    assert found.estimate == approx(0.5, abs=0.01)
