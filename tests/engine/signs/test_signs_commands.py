import json

import pandas as pd
import pytest
from click.testing import CliRunner

from dagscope.cli.main import main
from dagscope.discovery.signs.answer import Answer
from dagscope.discovery.signs.questions import QUESTIONS, methods_for
from sign_data import classes, linear_table, marker, pair, shifted, sites


@pytest.fixture
def run(tmp_path):
    def invoke(table, method, *arguments):
        table.to_csv(path := tmp_path / "data.csv", index=False)
        return CliRunner().invoke(main, ["signs", method, str(path), *arguments])

    return invoke


@pytest.mark.parametrize(
    ("table", "call", "words", "field", "value"),
    [
        (pair("curved", 3, 140), "direction -x y -y x", "x causes y", "verdict", "<--"),
        (pair("gaussian", 0), "direction -x x -y y --linear", "Gaussian", "verdict", None),
        (linear_table(0)[0], "linear", "→", "decided", True),
        (classes(0, 2)[0], "rank -x x -y y", "2 values", "rank", 2),
        (marker(0, "direct"), "purity -x x -y y", "is pure", "pure", True),
        (classes(0, 2, columns=5)[0], "classes", "2 classes", "classes", 2),
        (sites(0), "invariant -y y -e site", "a and b cause y", "causes", ["a", "b"]),
        (shifted(0, n=1000)[0], "backshift -e site", "v0 → v1", "decided", True),
        (shifted(0, n=99, count=2)[0], "backshift -e site", "fewer than three", "decided", False),
    ],
)
def test_each_method_prints_for_people_and_for_programs(run, table, call, words, field, value):
    assert words in run(table, *call.split()).stdout
    assert json.loads(run(table, *call.split(), "--json").stdout)[field] == value


def test_classes_are_written_row_by_row(run, tmp_path):
    table, truth = classes(0, 2, columns=5)
    assert run(table, "classes", "-o", str(tmp_path / "out.csv")).exit_code == 0
    written = pd.read_csv(tmp_path / "out.csv")["class"]
    assert pd.crosstab(written, truth).max(axis=1).sum() > 0.9 * len(truth)


def test_a_wrong_column_is_named(run):
    result = run(sites(0), "direction", "-x", "site", "-y", "y")
    assert result.exit_code == 1
    assert "site holds categories" in result.stderr


@pytest.mark.parametrize(
    ("types", "counts"),
    [
        (["continuous"] * 2, [3, 2, 0]),
        (["categorical"] * 3, [0, 3, 0]),
        (["continuous", "categorical", "ignored"], [0, 2, 0]),
        (["continuous", "continuous", "categorical"], [3, 3, 3]),
    ],
)
def test_only_methods_that_fit_the_columns_are_offered(types, counts):
    named = dict(zip("abc", types, strict=False))
    assert [len(methods_for(question, named)) for question in QUESTIONS] == counts


def test_a_colon_in_a_name_does_not_end_the_verdict():
    answer = Answer(method="", assumptions="", sentence="Q1: age causes pay: it does.")
    assert answer.parts(["Q1: age", "pay"]) == ("Q1: age causes pay:", "it does.")
