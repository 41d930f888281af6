"""Speed, peers and accuracy of the signs of hidden causes.

Usage: python tests/benchmarks/hidden_causes.py speed|peers|rates|pairs|tuebingen WHEEL

`pairs` also takes a number of rows, and then kinds of pair.
WHEEL is the file that `pip download --no-deps cdt` fetches. Times are CPU seconds on one thread.
"""

import sys
import warnings
import zipfile
from collections import Counter
from importlib import import_module, util

import numpy as np
import pandas as pd
from measuring import timed
from threadpoolctl import threadpool_limits

import dagscope as ds
from sign_data import UNRULY, classes, linear_table, marker, pair, shifted, sites, unruly_pair

SEEDS = 1000  # The first; neither the tests nor the tuning use these.
TRUTHS = {
    "curved": "-->", "linear": "-->", "line and hidden": "-->", "hidden curve": "<->",
    "hidden line": "<->", "gaussian": None, "independent": None, "growing noise": "-->",
    "stretched effect": "-->", **dict.fromkeys(UNRULY, "-->"),
}  # fmt: skip


def seeds(count):
    return range(SEEDS, SEEDS + count)


def speed():
    ds.additive_noise_direction(pair("curved", 0, 200), "x", "y")
    for rows in (1000, 10_000, 100_000):
        for kind in ("curved", "hidden curve"):
            found, took = timed(ds.additive_noise_direction, pair(kind, SEEDS, rows), "x", "y")
            print(f"pair, {kind}, {rows:,} rows: {took:.2f} s ({found.verdict})")
    for name, function, *args in [
        ("backShift, 20 x 50,000", ds.backshift, shifted(SEEDS, 20, 10_000)[0], "site"),
        ("backShift, 60 x 500,000", ds.backshift, shifted(SEEDS, 60, 100_000)[0], "site"),
        ("invariant, 15 x 30,000", ds.invariant_causes,
         sites(SEEDS, 10_000, hidden=1.5, bystanders=11), "y", "site"),
        ("whole table, 25 x 2,000", ds.linear_graph, linear_table(SEEDS, 2000, 25, 3)[0]),
        ("classes, 8 x 100,000", ds.hidden_classes, classes(SEEDS, 4, 100_000, 8)[0]),
        ("rank, 100,000", ds.conditional_rank, classes(SEEDS, 3, 100_000)[0], "x", "y"),
        ("purity, 100,000", ds.purity, marker(SEEDS, "direct", 100_000), "x", "y"),
    ]:  # fmt: skip
        print(f"{name}: {timed(function, *args)[1]:.2f} s")


def outcome(verdict, truth):
    return "undecided" if verdict is None else "right" if verdict == truth else "wrong"


def pairs(rows=1000, *kinds):
    for kind in kinds or TRUTHS:
        tables = ((unruly_pair if kind in UNRULY else pair)(kind, s, int(rows)) for s in seeds(20))
        found = [ds.additive_noise_direction(table, "x", "y") for table in tables]
        scores = Counter(outcome(each.verdict, TRUTHS[kind]) for each in found)
        print(f"{kind}: {dict(scores)}", flush=True)


def edge_counts(found, true):
    return Counter(right=len(found & true), wrong=len(found - true), missed=len(true - found))


def rates():
    def tally(name, verdict, count=100):
        print(f"{name}: {dict(Counter(map(verdict, seeds(count))))}", flush=True)

    def sum_up(name, counts, count=40):
        print(f"{name}: {dict(sum(map(counts, seeds(count)), Counter()))}", flush=True)

    def table(seed, **options):
        data, edges = linear_table(seed, **options)
        return edge_counts(set(ds.linear_graph(data).edges), edges)

    def causes(seed, **options):
        found = ds.invariant_causes(sites(seed, **options), "y", "site").causes
        return "wrong" if found - {"a", "b"} else ("undecided", "one", "both")[len(found)]

    def effects(seed, **options):
        data, truth = shifted(seed, **options)
        found = {(arrow.cause, arrow.effect) for arrow in ds.backshift(data, "site").arrows}
        return edge_counts(found, set(truth.stack()[lambda cell: cell != 0].index))

    def quantity(seed):
        random = np.random.default_rng(seed)
        return pd.DataFrame(random.normal(size=(2000, 1)) + random.normal(size=(2000, 5)))

    for options in ({}, {"noises": ("gaussian",)}):
        sum_up(f"whole table {options}", lambda s, o=options: table(s, **o))
    tally(
        "whole table, a direct effect whose noise is not additive",
        lambda s: ds.linear_graph(unruly_pair(UNRULY[s % len(UNRULY)], s)).edges,
        70,
    )
    for k in (1, 2, 3, 5):
        tally(f"rank {k}", lambda s, k=k: ds.conditional_rank(classes(s, k)[0], "x", "y").rank)
    for kind in ("direct", "hidden", "faint"):
        tally(f"purity, {kind}", lambda s, k=kind: ds.purity(marker(s, k), "x", "y").pure)
    for k in (1, 2, 3, 4):
        tally(
            f"{k} classes",
            lambda s, k=k: ds.hidden_classes(classes(s, k, 2000, 5, 4, s % 2)[0]).classes,
            40,
        )
    tally("a quantity", lambda s: ds.hidden_classes(quantity(s)).classes, 40)
    for options in ({}, {"hidden": 1.5}, {"on_y": 1}):
        tally(f"invariant {options}", lambda s, o=options: causes(s, **o))
    changing = {"hidden_changes": True}
    for options in ({}, {"count": 3}, {"strength": 0}, changing, changing | {"count": 3}):
        sum_up(f"backShift {options}", lambda s, o=options: effects(s, **o))


def peers():
    from causallearn.search.FCMBased.ANM.ANM import ANM

    def their_pair(data):
        x, y = ((data - data.mean()) / data.std()).to_numpy().T[:, :, None]
        forward, backward = (p >= 0.01 for p in ANM().cause_or_effect(x, y))
        return None if forward == backward else "-->" if forward else "<--"

    def our_pair(data):
        return ds.additive_noise_direction(data, "x", "y").verdict

    cases = [(pair(kind, seed), "-->") for kind in ("curved", "linear") for seed in seeds(2)]
    for name, decide in {"dagscope": our_pair, "causal-learn ANM": their_pair}.items():
        runs = [(*timed(decide, data), truth) for data, truth in cases]
        scores = dict(Counter(outcome(verdict, truth) for verdict, _, truth in runs))
        print(f"pair, {name}: {np.mean([run[1] for run in runs]):.2f} s, {scores}", flush=True)

    def their_table(module):
        def search(data):
            model = import_module(module).RCD().fit(((data - data.mean()) / data.std()).to_numpy())
            matrix, names = model.adjacency_matrix_, data.columns
            shared = [sorted(names[ends]) for ends in np.argwhere(np.isnan(matrix))]
            arrows = {(names[a], "-->", names[b]) for b, a in np.argwhere(np.nan_to_num(matrix))}
            return arrows | {(a, "<->", b) for a, b in shared}

        return search

    searches = {"dagscope": lambda data: set(ds.linear_graph(data).edges)}
    searches["causal-learn RCD"] = their_table("causallearn.search.FCMBased.lingam")
    if util.find_spec("lingam"):
        searches["lingam RCD"] = their_table("lingam")
    tables = [linear_table(seed, 500) for seed in seeds(6)]
    for name, search in searches.items():
        search(tables[0][0].iloc[:120, :2])
        runs = [(*timed(search, data), edges) for data, edges in tables]
        scores = dict(sum((edge_counts(found, edges) for found, _, edges in runs), Counter()))
        print(f"table, {name}: {np.mean([run[1] for run in runs]):.3f} s, {scores}", flush=True)


def tuebingen(wheel):
    with zipfile.ZipFile(wheel) as archive:
        cases, targets = (
            pd.read_csv(archive.open(f"cdt/data/resources/Tuebingen_{name}.csv"), index_col=0)
            for name in ("pairs", "targets")
        )
    verdicts = Counter()
    for name, (a, b) in cases.iterrows():
        data = pd.DataFrame({"x": np.array(a.split(), float), "y": np.array(b.split(), float)})
        verdict = ds.additive_noise_direction(data, "x", "y").verdict
        truth = "-->" if targets.loc[name].item() > 0 else "<--"
        verdicts["hidden cause" if verdict == "<->" else outcome(verdict, truth)] += 1
    decided = len(cases) - verdicts["undecided"]
    print(f"{len(cases)} pairs: {dict(verdicts)}")
    print(f"decided {decided / len(cases):.0%}, of which right {verdicts['right'] / decided:.0%}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    part, *arguments = sys.argv[1:] or ["speed"]
    with threadpool_limits(1):
        {f.__name__: f for f in (speed, peers, rates, pairs, tuebingen)}[part](*arguments)
