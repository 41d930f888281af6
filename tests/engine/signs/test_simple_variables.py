import numpy as np
import pandas as pd
import pytest

import dagscope as ds
from dagscope.data.steps import Filter
from dagscope.discovery.signs.answer import Simplex
from sign_data import classes, linear_table, marker


@pytest.mark.parametrize(("count", "measured"), [(1, False), (2, False), (3, False), (3, True)])
def test_the_rank_is_the_number_of_hidden_values(count, measured):
    tables = (classes(seed, count, measured=measured)[0] for seed in range(40))
    found = [ds.conditional_rank(table, "x", "y") for table in tables]
    assert sum(each.rank == count and each.decided != measured for each in found) >= 37


def test_a_smooth_direct_effect_is_not_taken_for_a_simple_hidden_variable():
    x, noise, other = np.random.default_rng(0).normal(size=(3, 600))
    data = pd.DataFrame({"x": x, "y": x + noise, "z": other})
    found = ds.conditional_rank(data, "x", "y")
    assert 1 < found.rank < found.most
    assert (found.decided, found.hidden_behind) == (False, ())
    assert "look independent" in ds.conditional_rank(data, "x", "z").sentence


def test_nor_is_a_direct_effect_between_two_scales():
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    steps = {"x": np.digitize(x, [-1, 0, 0.5, 1]), "y": np.digitize(x + noise, [-1, 0, 0.5, 1])}
    scales = pd.DataFrame({name: pd.Categorical(steps[name], ordered=True) for name in steps})
    found = ds.conditional_rank(scales, "x", "y")
    assert 1 < found.rank < found.most
    assert (found.decided, found.hidden_behind) == (False, ())


def test_a_full_rank_or_a_thin_table_is_undecided():
    full = ds.conditional_rank(classes(0, 5)[0], "x", "y")
    assert (full.rank, full.decided, full.hidden_behind) == (5, False, ())
    assert "too few rows" in ds.conditional_rank(classes(0, 2, 25)[0], "x", "y").sentence
    assert "only one value" in ds.conditional_rank(classes(0, 2)[0].assign(x=1), "x", "y").sentence


def test_three_values_of_y_give_points_in_a_triangle():
    data = classes(0, 2, 20_000)[0].assign(y=lambda d: d.y.clip(0, 2))
    triangle = ds.conditional_rank(data, "x", "y").plots[0]
    assert isinstance(triangle, Simplex)
    shares = [point for _, point in triangle.shares]
    assert shares == pytest.approx(pd.crosstab(data.x, data.y, normalize="index").to_numpy())


def test_purity_tells_a_direct_shift_from_a_hidden_switch():
    def verdicts(kind):
        return [ds.purity(marker(seed, kind, 6000), "x", "y").pure for seed in range(10)]

    assert set(verdicts("direct")) == {True}
    assert verdicts("hidden").count(False) >= 9
    assert set(verdicts("faint")) == {None}  # Pure, but only in tails that no sample reaches.


def test_purity_of_categories():
    x = np.arange(3000) % 3
    y = (x + np.random.default_rng(0).integers(2, size=3000)) % 3
    assert ds.purity(pd.DataFrame({"x": x, "y": y}), "x", "y").pure
    assert ds.purity(classes(0, 2)[0], "x", "y").hidden_behind == ("x", "y")
    assert "too few rows" in ds.purity(marker(0, "direct", 40), "x", "y").sentence
    assert "no clear dependence" in ds.purity(classes(0, 1)[0], "x", "y").sentence


@pytest.mark.parametrize("measured", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_the_classes_are_recovered(count, measured):
    data, truth = classes(count, count, 2000, columns=5, levels=4, measured=measured)
    found = ds.hidden_classes(data.mask(np.eye(*data.shape, dtype=bool)) if measured else data)
    assert found.classes == count
    assert pd.crosstab(found.labels, truth).max(axis=1).sum() > 0.85 * len(data)


def test_what_is_no_mixture_is_undecided():
    random = np.random.default_rng(0)
    hub = random.integers(3, size=2000)
    spokes = {name: np.where(random.random(2000) < 0.6, hub, random.integers(3, size=2000))
              for name in "abc"}  # fmt: skip
    for data, reason in [
        (pd.DataFrame(random.normal(size=(2000, 1)) + random.normal(size=(2000, 4))), "quantity"),
        (linear_table(0, 1000)[0], "are related within"),
        (pd.DataFrame({"hub": hub, **spokes}), "only repeat hub"),
        (classes(0, 2)[0], "three or more columns"),
        (classes(0, 2, 60, columns=4)[0], "too few rows"),
    ]:
        found = ds.hidden_classes(data)
        assert found.classes is None
        assert reason in found.sentence


def test_the_new_column_fits_the_rows_that_a_filter_keeps():
    frame = classes(0, 2, 1000, columns=4, measured=True)[0]
    data = ds.Dataset(frame.assign(keep=np.arange(1000) % 2)).then(Filter("keep", ">", ("0",)))
    labels = ds.hidden_classes(data, list("xyzu")).labels
    extended = ds.with_classes(data, labels)
    assert extended.frame["class"].tolist() == [f"class {label}" for label in labels]
    assert extended.without_step(0).frame["class"].isna().tolist() == [True, False] * 500
