"""Tables with a known conditional independence, for each test."""

import numpy as np
import pandas as pd

from dagscope import independence_test

CASES = [
    ("fisher-z", "linear", 100),
    ("fisher-z", "gaps", 200),
    ("rank", "stretched", 150),
    ("g2", "table", 800),
    ("g2", "sparse", 1500),
    ("chi2", "table", 800),
    ("chi2", "sparse", 1500),
    ("mixed", "two categories", 600),
    ("mixed", "two strong categories", 170),
    ("mixed", "one category", 400),
    ("nonlinear", "curved", 600),
    ("nonlinear", "curved in four", 600),
    ("auto", "stretched", 150),
    ("auto", "scales", 3000),
    ("auto", "scale and number", 3000),
]
"""Test, family and rows."""


def cut(values, levels, random, uneven=False):
    shares = (np.arange(1, levels) / levels) ** (0.35 if uneven else 1)
    codes = np.digitize(values, np.quantile(values, shares))
    return pd.Categorical(random.permutation(levels)[codes])


def simulate(family, rows, effect, random):
    """Columns x and y, which are independent given the others unless there is an `effect`."""
    z, w, a, b = random.standard_normal((4, rows))
    b = b + effect * a
    columns = {"x": z + w + a, "y": z - w / 2 + b, "z": z, "w": w}
    if family == "gaps":
        columns = {k: np.where(random.random(rows) < 0.15, np.nan, v) for k, v in columns.items()}
    elif family == "stretched":
        columns = {name: np.exp(values) for name, values in columns.items()}
    elif family in ("table", "sparse"):
        levels, uneven = (3, False) if family == "table" else (5, True)
        z, w = cut(z, levels, random, uneven), cut(w, levels, random, uneven)
        shift = 0.7 * random.standard_normal((2, levels, levels))[:, z.codes, w.codes]
        x, y = (cut(values, levels, random, uneven) for values in np.add(shift, [a, b]))
        columns = {"x": x, "y": y, "z": z, "w": w}
    elif family == "scales":
        z, w = (np.digitize(values, [0, 0.6, 1.2, 1.8]) for values in (z, w))
        x, y = (np.digitize(0.6 * (z + w) - 1 + noise, [0, 0.6, 1.2, 1.8]) for noise in (a, b))
        columns = {"x": x, "y": y, "z": z, "w": w}
        columns = {name: pd.Categorical(codes, ordered=True) for name, codes in columns.items()}
    elif family == "scale and number":
        z = np.digitize(z, [0, 0.6, 1.2, 1.8])
        first_step = 1.5 * (z > 0) + z / 10
        columns |= {"x": first_step + w + a, "y": first_step - w / 2 + b}
        columns["z"] = pd.Categorical(z, ordered=True)
    elif family == "two categories":
        columns |= {"x": cut(z + w + a, 3, random), "y": cut(z + w + b, 3, random)}
    elif family == "two strong categories":
        columns |= {
            name: cut(1.5 * (z + w) + noise, 4, random) for name, noise in (("x", a), ("y", b))
        }
    elif family == "one category":
        w = cut(w, 3, random)
        columns |= {"x": cut(z + w.codes + a, 3, random), "y": z + (w.codes == 1) + b, "w": w}
    elif family == "curved":
        columns |= {"x": z * w + a, "y": 2 * np.tanh(z * w) + b + effect * (a * a - a)}
    elif family == "curved in four":
        columns |= dict(zip("uv", random.standard_normal((2, rows)), strict=True))
        index = (z + w + columns["u"] + columns["v"]) / 2
        columns |= {"x": np.abs(index) + a / 2, "y": index * index + b}
    return pd.DataFrame(columns)


def p_values(test, family, rows, effect, runs, random):
    tables = (simulate(family, rows, effect, random) for _ in range(runs))
    return np.array([independence_test(t, "x", "y", t.columns[2:], test).p_value for t in tables])
