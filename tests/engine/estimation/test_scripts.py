"""The copied scripts are run, and must give the same number."""

import os
import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import dagscope as ds
from dagscope.data.steps import Filter
from dagscope.estimation.scripts import write_table
from estimation_models import CONFOUNDED, MODELS, Model, graph, risk, treated

AWKWARD = {
    "X": 'dose "mg"\\day',
    "Y": "=1+1",
    "A": "年齢",
    "B": "Air & dust\n# `q()`",
    "Z": "if",
    "W": "C",
    "V": "2nd $y",
    "M": "d",
    "R": "a_b% <x>",
}
WORDS = np.array(["NA", "b 'é\"", "d\\,#"])


def selected(d):
    return {name: values[:600] for name, values in risk(d).items()}


CASES = MODELS | {
    "shared slopes": Model(CONFOUNDED, "regression", treated, 24),
    "levels turned round": replace(MODELS["three doses"], asked={"level": 0, "reference": 2}),
    "case-control": Model(
        f"{CONFOUNDED}  Y -> S  S [selected]",
        "logistic regression",
        selected,
        asked={"measure": "odds ratio"},
    ),
}


def awkward(model):
    """The same table with hard names, words for some codes, and a few empty cells."""
    frame = model.sample(1)
    for name in frame.select_dtypes("integer") if "level" not in model.asked else ():
        frame[name] = WORDS[frame[name]]
    for place, name in enumerate(frame):
        if frame[name].dtype.kind != "i":
            frame.loc[place, name] = np.nan
    return frame.rename(columns=AWKWARD)


@cache
def estimates(name, hard):
    model, names = CASES[name], AWKWARD if hard else {}
    data = ds.Dataset(awkward(model) if hard else model.sample(1))
    x, y = [names.get(each, each) for each in model.x], names.get("Y", "Y")
    renamed = graph(model.statements).renamed(names)
    found = ds.estimate_effect(renamed, data, x, y, compare=True, **model.asked)
    assert model.method in [each.recipe.method for each in found.estimates]
    return data, found.estimates


def scripts(language, folder):
    for number, (name, hard) in enumerate((n, h) for n in CASES for h in (False, True)):
        data, found = estimates(name, hard)
        for place, estimate in enumerate(found):
            file = folder / f"{number}-{place}.csv"
            write_table(data, estimate.recipe.variables, file)
            yield f"{name}, {estimate.label}", estimate, estimate.code(language, str(file))


def agree(name, estimate, printed):
    (value,) = re.findall(r"Estimate: (\S+)", printed)
    assert float(value) == pytest.approx(estimate.estimate, rel=2e-6), name
    usual = not estimate.recipe.anderson_rubin
    for ends in re.findall(r"95% interval: (\S+) (\S+)", printed) if usual else ():
        assert [*map(float, ends)] == pytest.approx(estimate.interval, rel=2e-6), name


@pytest.mark.filterwarnings("ignore")
def test_python_gives_the_same_numbers(tmp_path, capsys):
    pytest.importorskip("statsmodels")
    pytest.importorskip("linearmodels")
    for name, estimate, code in scripts("python", tmp_path):
        exec(code, {})
        agree(name, estimate, capsys.readouterr().out)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_gives_the_same_numbers(tmp_path):
    def run(*arguments):
        utf8 = os.environ | {"LC_ALL": "C.UTF-8"}
        return subprocess.run(["Rscript", *arguments], capture_output=True, text=True, env=utf8)

    if run("-e", "library(AER)").returncode:
        pytest.skip("R lacks the package AER")
    cases = list(scripts("r", tmp_path))
    everything = "".join(f'local({{\n{code}}})\ncat("----\\n")\n' for *_, code in cases)
    (tmp_path / "all.R").write_text(everything, "utf-8")
    done = run(tmp_path / "all.R")
    assert not done.returncode, f"{cases[done.stdout.count('----')][2]}{done.stderr}"
    for (name, estimate, _), printed in zip(cases, done.stdout.split("----")[:-1], strict=True):
        agree(name, estimate, printed)


def test_the_table_has_the_filtered_rows_and_nothing_that_a_spreadsheet_would_run(tmp_path):
    frame = pd.DataFrame({"=x": ["@a", "-b"] * 4, "y": np.arange(-3.0, 5)})
    data = ds.Dataset(frame.assign(unused=1)).then(Filter("y", "<", ("3",)))
    best = ds.estimate_effect(ds.Graph(edges=[("=x", "-->", "y")]), data, "=x", "y").best
    write_table(data, best.recipe.variables, tmp_path / "rows.csv")
    written = pd.read_csv(tmp_path / "rows.csv")
    assert written.to_dict("list") == {
        "y": [-3, -2, -1, 0, 1, 2],
        "'=x": ["'@a", "'-b"] * 3,
    }
    assert '"\'=x"' in best.code("r")
    with pytest.raises(ds.DagscopeError, match="not in stata"):
        best.code("stata")
