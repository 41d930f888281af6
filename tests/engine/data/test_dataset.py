"""Types, steps, storage, matching, summaries and plots."""

import io
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from dagscope import DagscopeError, Dataset, Graph
from dagscope.data import matching, storage
from dagscope.data.checkup import check_up
from dagscope.data.plots import MOST_POINTS, pair_plot
from dagscope.data.reading import Pasted, read_table
from dagscope.data.steps import Bin, Blank, Filter, Log, Rank, Retype
from dagscope.data.summaries import summarise

TRIAL = Dataset(
    pd.DataFrame(
        {
            "dose": [1, 10, 100, np.nan, 10, 1000],
            "change": [-1.5, 0, 2, 3, 4, 5],
            "pain": ["low", "high", "mid", "low", None, "high"],
            "seen": pd.date_range("2020-01-01", periods=6),
        }
    )
)


def same(column, expected):
    assert [None if pd.isna(cell) else cell for cell in column] == pytest.approx(expected)


def test_a_frames_types_follow_its_dtypes():
    rows = np.arange(60)
    frame = pd.DataFrame({"f": rows % 2 * 1.0, "few": rows % 3, "many": rows * 7 % 31, 5: rows > 9})
    frame["text"], frame["boxed"] = list("ab") * 30, [Decimal("1.5"), None] * 30
    frame["ordered"] = pd.Categorical(rows % 3, ordered=True)
    assert Dataset(frame).types == {
        "f": "continuous", "few": "categorical", "many": "continuous", "5": "categorical",
        "text": "categorical", "boxed": "continuous", "ordered": "ordinal",
    }  # fmt: skip


def test_later_changes_to_the_frame_do_not_reach_the_dataset():
    frame = pd.DataFrame({"a": [1.0, 2.0]})
    dataset = Dataset(frame)
    frame.loc[0, "a"] = 9
    same(dataset.frame.a, [1, 2])


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(DagscopeError, match="called 1"):
        Dataset(pd.DataFrame([[1, 2]], columns=[1, "1"]))


def test_transforms():
    same(TRIAL.then(Log("dose")).frame.dose / np.log(10), [0, 1, 2, None, 1, 3])
    same(TRIAL.then(Rank("dose")).frame.dose, [1, 2.5, 4, None, 2.5, 5])
    same(TRIAL.then(Bin("change", 3)).frame.change.cat.codes, [0, 0, 1, 1, 2, 2])
    same(TRIAL.then(Bin("dose", 2, "widths")).frame.dose.cat.codes, [0, 0, 0, -1, 0, 1])
    same(TRIAL.then(Retype("seen", "continuous")).frame.seen.diff(), [None, 1, 1, 1, 1, 1])
    ordered = TRIAL.then(Retype("pain", "ordinal", ("low", "mid", "high")), Rank("pain"))
    same(ordered.frame.pain, [1.5, 4.5, 3, 1.5, None, 4.5])
    assert Log.suiting("n", pd.Series([0, 3])).sentence == "Take the log of n + 1"


@pytest.mark.parametrize(
    ("step", "kept"),
    [
        (Filter("dose", "≥", ("10",)), [0, 2, 4, 5]),
        (Filter("dose", "is not", ("10",)), [-1.5, 2, 5]),
        (Filter("dose", "is missing"), [3]),
        (Filter("pain", "is", ("LOW", "mid")), [-1.5, 2, 3]),
        (Filter("seen", "<", ("2020-01-03",)), [-1.5, 0]),
    ],
)
def test_filters(step, kept):
    same(TRIAL.then(step).frame.change, kept)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Log("change"), "2 values with no logarithm"),
        (Log("pain"), "holds text"),
        (Rank("pain"), "no order"),
        (Bin("dose", 1), "from 2"),
        (Log("weight"), "no column weight"),
        (Retype("pain", "ordinal", ("low", "high")), "leaves out mid"),
        (Filter("dose", ">", ("__import__('os')",)), "with a number"),
        (Filter("dose", ">", ("5000",)), "leave no rows"),
        (Filter("pain", "is", ("none",)), "never “none”"),
        (Blank("dose", "is", ("-999",)), "change no cell"),
    ],
)
def test_a_step_that_does_not_apply_says_why(step, cause):
    with pytest.raises(DagscopeError, match=cause):
        TRIAL.then(step)


def test_a_step_can_be_removed_unless_a_later_one_needs_it():
    dataset = TRIAL.then(Filter("change", ">", ("0",)), Log("change"))
    same(dataset.without_step(1).frame.change, [2, 3, 4, 5])
    same(pickle.loads(pickle.dumps(dataset)).frame.change, np.log([2, 3, 4, 5]))
    with pytest.raises(DagscopeError, match="no logarithm"):
        dataset.without_step(0)
    assert TRIAL.rows == len(dataset.source) == 6


def test_marking_a_stray_text_as_missing_frees_the_numbers():
    dataset = Dataset(pd.DataFrame({"x": ["1.5", "n.d.", "4"], "code": [1, -999, 2]})).then(
        Blank("x", "is", ("n.d.",)), Retype("x", "continuous"), Blank("code", "<", ("0",))
    )
    same(dataset.frame.x, [1.5, None, 4])
    same(dataset.frame.code, [1, None, 2])


def test_the_version_follows_the_values_and_not_the_matches():
    logged = TRIAL.then(Log("dose"))
    assert len({TRIAL.version, logged.version, Dataset(TRIAL.source).version}) == 3
    assert logged.without_step(0).version == TRIAL.with_matches({"dose": "D"}).version


def test_a_copy_for_another_process_knows_its_shape_without_its_frame():
    dataset = TRIAL.then(Filter("change", ">", ("0",)), Bin("change", 2))
    copy = pickle.loads(pickle.dumps(dataset))
    assert (copy.sentence, copy.types["change"]) == ("4 of 6 rows and 4 columns.", "ordinal")
    assert "frame" not in vars(copy)


def test_storage_is_lossless():
    frame = TRIAL.source.assign(
        exact=[0.1 + 0.2, -0.0, np.inf, 5e-324, np.nan, 1],
        big=np.arange(6) + 2**62,
        small=np.arange(6, dtype=np.float32),
        nullable=pd.array([2**62 + 1, None, 3, 4, 5, 6]),
        flag=pd.array([True, None, False] * 2),
        grade=pd.Categorical([3, 1, None] * 2, [3, 2, 1], ordered=True),
        zoned=TRIAL.source.seen.dt.tz_localize("UTC"),
        **{"../年齢": pd.Categorical(["NA", "", "nan", None, "a\0b", "=1"])},
    )
    dataset = Dataset(frame, name="t", notes=("n",), credit="c", matches={"dose": "Dose"})
    dataset = dataset.then(
        Bin("dose", 2), Filter("change", ">", ("0",)), Blank("flag", "is", ("True",))
    )
    loaded = storage.load(storage.dump(dataset))
    pd.testing.assert_frame_equal(loaded.source, dataset.source, check_exact=True)
    pd.testing.assert_frame_equal(loaded.frame, dataset.frame, check_exact=True)
    for field in ("types", "steps", "name", "notes", "credit", "reasons", "matches", "version"):
        assert getattr(loaded, field) == getattr(dataset, field)


def test_a_matrix_is_stored_and_takes_no_transform():
    dataset = Dataset.from_covariance(pd.DataFrame([[2, 1], [1, 3]], columns=["a", "b"]), 50)
    loaded = storage.load(storage.dump(dataset))
    assert (loaded.rows, loaded.select({"b": "B"}).covariance.to_dict()) == (50, {"B": {"B": 3}})
    with pytest.raises(DagscopeError, match="only a matrix"):
        dataset.then(Log("a"))


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize(
    "damage",
    [
        lambda files: files.pop("0.npy"),
        lambda files: files.update({"0.npy": files["0.npy"][:-8]}),
        lambda files: files.update({"0.npy": files["0.npy"].replace(b"(6,)", b"(6,(")}),
        lambda files: files.update({"0.npy": npy(np.array([print] * 6))}),
        lambda files: files.update({"0.npy": npy(np.zeros(5))}),
        lambda files: files.update({"2.npy": npy(np.full(6, 99))}),
        lambda files: files.update({"table.json": b"{"}),
        lambda files: files.update({"table.json": files["table.json"].replace(b"log", b"eval")}),
    ],
)
def test_damaged_storage_is_refused(damage):
    files = {name: bytes(each) for name, each in storage.dump(TRIAL.then(Log("dose"))).items()}
    damage(files)
    with pytest.raises(DagscopeError, match="damaged"):
        storage.load(files)


def table(*names):
    return Dataset(pd.DataFrame({name: [float(place)] for place, name in enumerate(names)}))


def test_names_match_forgiving_case_and_spacing():
    graph = Graph(["Body weight", "AGE", "x", "X", "CD4+", "dose 1.5", "H"], latent=["H"])
    found = matching.match(table("body_weight", "Age", "X", "CD4-", "dose15", "H"), graph)
    assert found.columns == {"Body weight": "body_weight", "AGE": "Age", "X": "X"}
    assert found.without_data == ("x", "CD4+", "dose 1.5")


def test_a_unit_in_brackets_is_no_part_of_the_name_unless_it_tells_two_apart():
    graph = Graph(["Age", "Weight (kg)", "Height", "Income", "Glucose", "Dose (mg)"])
    names = "age (years)", "weight (lbs)", "height (cm)", "height (in)", "income (father)"
    found = matching.match(table(*names, "glucose [mmol/L]", "dose"), graph)
    assert found.columns == {
        "Age": "age (years)",
        "Glucose": "glucose [mmol/L]",
        "Dose (mg)": "dose",
    }


@pytest.mark.parametrize(
    ("node", "column"),
    [("Body mass index", "BMI"), ("SBP", "systolic_blood_pressure"), ("Smoking", "smoker")],
)
def test_initials_and_other_endings_are_offered(node, column):
    found = matching.match(table(column, "site", "bmd"), Graph([node]))
    assert (found.columns, found.near(node)) == ({}, (column,))


def test_a_near_name_is_offered_and_never_assumed():
    dataset, graph = table("rain_mm", "train", "X11"), Graph(["Rain", "X1"])
    found = matching.match(dataset, graph)
    assert (found.columns, found.near("Rain")[0], found.near("X1")) == ({}, "rain_mm", ())
    assert "Is it rain_mm? Match them, or mark Rain as hidden" in str(found.advice("Rain"))
    chosen = matching.matched(dataset, "rain_mm", "Rain")
    assert matching.for_graph(chosen, graph).frame.to_dict("list") == {"Rain": [0]}


def test_matches_follow_renamed_nodes_and_never_clash():
    dataset = matching.renamed(table("a", "b"), Graph(["A"]), {"A": "b"})
    frame = matching.for_graph(dataset, Graph(["b"]), keep_spare=True).frame
    assert frame.to_dict("list") == {"b": [0], "b (data)": [1]}
    assert not matching.match(matching.matched(dataset, "b", ""), Graph(["B"])).columns.get("B")


def test_a_column_added_as_a_node_is_matched_to_it():
    dataset = matching.matched(table("a", "H", "b", "c"), "b", "")
    graph = Graph(["A", "H"], latent=["H"])
    dataset, graph = matching.with_nodes_for(dataset, graph, ["a", "H", "b"])
    assert matching.match(dataset, graph).columns == {"A": "a", "H (data)": "H", "b": "b"}


def test_a_checkup_names_faults_and_offers_only_the_logs_that_help():
    a, b, c = np.random.default_rng(0).normal(size=(3, 2000))
    frame = pd.DataFrame({"a": a, "twice": 2 * a, "pay": np.exp(b), "gain": np.exp(c) - 1})
    checkup = check_up(dataset := Dataset(frame))
    assert (list(checkup.set_aside), checkup.logs) == (["twice"], (Log("pay"),))
    assert not check_up(dataset.then(*checkup.logs)).logs
    alone = check_up(dataset.select(["a", "twice"]))
    assert not alone.usable
    assert "needs two columns" in alone.sentence


def test_a_long_tail_is_plotted_on_a_log_scale_and_dates_as_dates():
    dose = pd.DataFrame({"dose": [1, 2, 3, 5000.0], "seen": TRIAL.source.seen[:4]})
    plot = pair_plot(dose, "dose", "seen")
    assert (plot.x.title, plot.x.ticks[-1]) == ("dose (log scale)", (3, "1000"))
    assert max(x for x, _ in plot.panels[0].points) == pytest.approx(np.log10(5000))
    assert plot.y.ticks[0] == (18262, "2020-01-01")


def test_summaries_count_every_row_once():
    dose, change, pain, seen = summarise(TRIAL)
    assert all(sum(s.bars) + s.missing == 6 for s in (dose, change, pain, seen))
    assert (dose.missing, dose.mean, dose.highest) == (1, 224.2, 1000)
    assert dict(zip(pain.levels, pain.bars, strict=True)) == {"high": 2, "low": 2, "mid": 1}


def test_a_split_plot_shows_simpsons_paradox():
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=20_000)
    x = 6 * group + rng.normal(size=len(group))
    frame = pd.DataFrame({"x": x, "y": 12 * group - x + rng.normal(size=len(x)), "g": group})

    def rises(panel):
        return panel.trend[-1][1] > panel.trend[0][1]

    assert [rises(panel) for panel in pair_plot(frame, "x", "y").panels] == [True]
    panels = pair_plot(frame, "x", "y", "g").panels
    assert [(p.title, rises(p)) for p in panels] == [("0", False), ("1", False)]
    assert sum(len(panel.points) for panel in panels) == pytest.approx(MOST_POINTS, abs=2)


def test_categories_are_plotted_as_boxes_or_shares():
    boxes = pair_plot(TRIAL, "change", "pain")
    assert (boxes.kind, boxes.x.levels) == ("boxes", ("high", "low", "mid"))
    assert [box[2] for box in boxes.panels[0].boxes] == [2.5, 0.75, 2]
    shares = pair_plot(TRIAL.then(Bin("change", 2)), "change", "pain")
    assert shares.panels[0].counts == ((1, 1, 1), (1, 1, 0))


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("a,b\n1.5,x\n2,y\n3,\n", "a,b\n1.5,x\n2,y\n3.1,\n"),
        ("a,b\n1.5,x\n2,y\n3,\n", "a,c\n1.5,x\n2,y\n3,\n"),
        ("a,b\n1.5,x\n2,y\n3,\n", "a,b\n1.5,x\n2,z\n3,\n"),
        ("a,b\n1.5,2020-01-31\n2,2020-02-01\n", "a,b\n1.5,2020-01-31\n2,2020-02-02\n"),
        ("50\na b c\n1\n.3 1\n.2 .1 1\n", "50\na b c\n1\n.4 1\n.2 .1 1\n"),
        ("50\na b c\n1\n.3 1\n.2 .1 1\n", "51\na b c\n1\n.3 1\n.2 .1 1\n"),
    ],
)
def test_the_same_table_read_again_is_the_same_version(text, changed, tmp_path):
    (path := tmp_path / "table.csv").write_text(text)
    first = read_table(path)
    assert first.version == read_table(path).version == read_table(Pasted(text)).version
    assert first.version != read_table(Pasted(changed)).version
    assert first.origin == storage.digest(storage.load(storage.dump(first)))
