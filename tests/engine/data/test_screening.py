import numpy as np
import pandas as pd
import pytest

import dagscope as ds
from dagscope.data.screening import screen
from dagscope.data.steps import Retype


def normal(rows=400, columns="abcy", seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(columns)))
    return pd.DataFrame(values, columns=list(columns))


def reasons(data):
    screening = screen(data)
    return dict(zip(screening.excluded, map(str, screening.set_aside), strict=True))


def with_gaps(frame, share):
    return frame.mask(np.random.default_rng(1).random(frame.shape) < share)


def faulty():
    return normal().assign(
        total=lambda f: f.a + f.b,
        fahrenheit=lambda f: 32 + 1.8 * f.c,
        constant=3.3,
        empty=np.nan,
        patient_id=range(500, 900),
        group=lambda f: pd.qcut(f.y + f.c, 3, labels=False),
        group_name=lambda f: f.group.map({0: "q", 1: "p", 2: "r"}),
    )


def test_each_fault_is_named():
    found = reasons(faulty())
    assert found.keys() == {"total", "fahrenheit", "constant", "empty", "patient_id", "group_name"}
    assert "computed from a and b" in found["total"]
    assert "repeats c" in found["fahrenheit"]
    assert "repeats group" in found["group_name"]
    assert "same value" in found["constant"]
    assert "identifier" in found["patient_id"]


@pytest.mark.parametrize("seed", range(4))
def test_column_order_changes_nothing(seed):
    shuffled = faulty().sample(frac=1, axis=1, random_state=seed)
    assert screen(shuffled).set_aside == screen(faulty()).set_aside


@pytest.mark.parametrize(
    "spoil",
    [
        lambda f: f.round(2),
        lambda f: f * 1e-12,
        lambda f: f + 1e6,
        lambda f: with_gaps(f, 0.05),
        lambda f: with_gaps(f, 0.2),
        lambda f: f[:25],
        lambda f: ds.Dataset.from_covariance(f.cov(), 400),
    ],
    ids=["rounded", "tiny", "offset", "some gaps", "no complete row", "wide", "matrix"],
)
def test_a_sum_is_found_however_it_comes(spoil):
    frame = normal(columns=[f"v{i}" for i in range(40)]).assign(total=lambda f: f.v1 + f.v2)
    assert list(reasons(spoil(frame))) == ["total"]


def test_sums_and_recodings_are_found_among_more_columns_than_rows():
    rng = np.random.default_rng(0)
    amounts, codes = rng.normal(size=(60, 300)), rng.integers(0, 3, (60, 300))
    amounts[:, 280], codes[:, 290] = amounts[:, 1] + amounts[:, 270], 2 - codes[:, 5]
    assert list(reasons(pd.DataFrame(amounts))) == ["280"]
    assert reasons(pd.DataFrame(codes)) == {"290": "290 is set aside: it repeats 5."}


def test_of_a_full_set_of_dummies_one_goes():
    dummies = pd.get_dummies(np.arange(400) % 5).add_prefix("region")
    assert list(reasons(pd.concat([normal(), dummies], axis=1))) == ["region4"]


@pytest.mark.parametrize(
    "frame",
    [
        normal().assign(close=lambda f: f.a + 0.01 * normal(seed=2).a),
        normal().assign(rare=np.arange(400) == 399, rarer=np.arange(400) == 398),
        normal(30, range(100)),
        normal(6, range(5)),
        with_gaps(normal(200, range(30)), 0.3),
        normal(2000).assign(
            b=lambda f: np.where(f.index == 1001, f.b, f.a) + 5 * (f.index == 1001)
        ),
    ],
    ids=["close", "rare events", "wide", "tiny", "gaps", "one row differs"],
)
def test_sound_columns_stay(frame):
    assert reasons(frame) == {}


def test_a_sum_of_two_columns_never_isolates_their_effect():
    frame = normal(1000, "aby").assign(y=lambda f: f.y + f.a + f.b, total=lambda f: f.a + f.b)
    pag = ds.fci(frame, method="classic").pag
    assert {frozenset((a, b)) for a, _, b in pag.edges} == {frozenset("ay"), frozenset("by")}


def test_too_few_rows_in_common_names_both_columns():
    frame = normal()
    frame.loc[:249, "a"] = frame.loc[252:, "b"] = np.nan
    screening = screen(frame)
    assert screening.excluded == ("a",)
    assert "only 2 rows in common with b" in str(screening.set_aside[0])
    assert screening.set_aside[0].witness.nodes == {"a", "b"}


def test_the_user_can_keep_what_looks_like_an_identifier():
    dataset = ds.Dataset(normal().assign(day=range(400)))
    assert "numbers the rows" in reasons(dataset)["day"]
    assert reasons(dataset.then(Retype("day", "continuous"))) == {}


def test_infinite_values_are_named():
    frame = normal()
    frame.loc[300, "a"] = np.inf
    assert "infinite" in reasons(frame)["a"]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [(normal(3), "3 rows"), (normal(9, "a").assign(k=1.0), "only a is usable. k is set aside")],
)
def test_too_little_is_refused(frame, cause):
    with pytest.raises(ds.DagscopeError, match=cause):
        screen(frame)
