"""Estimation beside statsmodels and linearmodels. Usage: estimation_speed.py [ROWS]

Times are the least CPU seconds of several runs, from a DataFrame to the estimate and its robust
interval, with one BLAS thread for all. The peers get arrays of columns, their quickest way in.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from linearmodels.iv import IV2SLS
from measuring import times
from threadpoolctl import threadpool_limits

import dagscope as ds
from estimation_models import MODELS


def seconds(work, runs=5):
    return min(times(work, runs=runs + 1, budget=60))


def table(rows, width):
    rng = np.random.default_rng(0)
    names = [f"W{n}" for n in range(width)]
    data = pd.DataFrame(rng.normal(size=(rows, width + 2)), columns=[*names, "Z1", "Z2"])
    common = data[names].sum(axis=1) / np.sqrt(width)
    data["X"] = common + data.Z1 + data.Z2 + rng.normal(size=rows)
    data["Y"] = 0.5 * data.X + common + rng.normal(size=rows)
    edges = [("X", "-->", "Y"), *((w, "-->", end) for w in names for end in "XY")]
    return data, names, ds.Graph(edges=edges)


def peer_regression(data, names):
    fit = sm.OLS(data.Y, sm.add_constant(data[["X", *names]])).fit(cov_type="HC1")
    return fit.params["X"], fit.conf_int()


def peer_two_stages(data, names):
    model = IV2SLS(data.Y, sm.add_constant(data[names]), data.X, data[["Z1", "Z2"]])
    fit = model.fit(cov_type="robust", debiased=True)
    return fit.params["X"], fit.conf_int()


def beside_peers(rows):
    print("| job | covariates | DAGscope, ms | peer, ms | times as fast |\n|---|---|---|---|---|")
    for width in (1, 3, 10, 30):
        data, names, graph = table(rows, width)
        regression = partial(ds.estimate_effect, graph, data, "X", "Y")
        two_stages = partial(ds.two_stage_least_squares, data, "X", "Y", ["Z1", "Z2"], names)
        for job, ours, peer in (
            ("regression, beside statsmodels", regression, peer_regression),
            ("2SLS, beside linearmodels", two_stages, peer_two_stages),
        ):
            assert np.isclose(ours().estimate, peer(data, names)[0], rtol=1e-3)
            own, other = seconds(ours), seconds(partial(peer, data, names), 2)
            print(f"| {job} | {width} | {own * 1e3:.1f} | {other * 1e3:.0f} | {other / own:.1f} |")


def alone(rows):
    print("\n| model | best strategy, ms | all strategies and checks, ms |\n|---|---|---|")
    for name in ("risk difference", "curved effect", "Wald in strata", "napkin", "napkin, linear"):
        model = MODELS[name]
        data = model.sample(1, rows)
        best, every = (seconds(partial(model.fit, data, compare=c), 2) for c in (False, True))
        print(f"| {name} | {best * 1e3:.0f} | {every * 1e3:.0f} |")


if __name__ == "__main__":
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with threadpool_limits(1):
        beside_peers(size)
        alone(size)
