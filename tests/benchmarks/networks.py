"""Inference beside pyAgrum, the spam filter and segmentation, in CPU time on one thread.

python tests/benchmarks/networks.py [FOLDER]

The folder has alarm, hepar2, win95pts, andes and pigs from bnlearn's repository, as .bif.gz files.
Without it, random networks stand in for them.
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import median

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import measuring
from measuring import random_dag

import dagscope as ds
from dagscope.models import examples

ROUNDS = 7


def timed(function, *args):
    """Return the result, and the milliseconds that it took."""
    result, seconds = measuring.timed(function, *args)
    return result, 1000 * seconds


def ours(path, first, second):
    from dagscope.models.inference.tree import compiled

    compiled.cache_clear()
    net, loading = timed(ds.read_network, path)
    starting = timed(net.marginals, first)[1]
    found, repeating = timed(net.marginals, second)
    return (
        {name: list(each.values()) for name, each in found.items()},
        loading + starting,
        repeating,
    )


def theirs(path, first, second):
    import pyagrum as gum

    gum.setNumberOfThreads(1)
    net, loading = timed(gum.loadBN, str(path))
    engine, building = timed(gum.LazyPropagation, net)

    def query(evidence):
        engine.setEvidence({name: net.variable(name).index(s) for name, s in evidence.items()})
        engine.makeInference()
        return {name: engine.posterior(name).tolist() for name in net.names()}

    starting = timed(query, first)[1]
    found, repeating = timed(query, second)
    return found, loading + building + starting, repeating


def network_files(folder, scratch):
    if folder:
        for name in ("alarm", "hepar2", "win95pts", "andes", "pigs"):
            path = scratch / f"{name}.bif"
            path.write_bytes(gzip.decompress(Path(folder, f"{name}.bif.gz").read_bytes()))
            yield path
    for nodes, edges in ((100, 130), (1000, 600)):
        path = scratch / f"random-{nodes}.bif"
        ds.write_network(ds.random_model(random_dag(nodes, edges, 0), 0), path)
        yield path


def beside_pyagrum(folder):
    print(
        "| network | load and first query, ms | pyAgrum | new evidence, ms | pyAgrum | apart by |"
    )
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for path in network_files(folder, Path(scratch)):
            rng, rounds = Random(0), []
            for _, case in (
                ds.simulate(ds.read_network(path), ROUNDS, 0).frame.astype(str).iterrows()
            ):
                six = rng.sample(list(case.items()), 6)
                (a, *mine), (b, *peer) = (
                    f(path, dict(six[:3]), dict(six[3:])) for f in (ours, theirs)
                )
                apart = max(abs(p - q) for name in a for p, q in zip(a[name], b[name], strict=True))
                rounds.append((mine[0], peer[0], mine[1], peer[1], apart))
            *times, apart = zip(*rounds, strict=True)
            cells = " | ".join(f"{median(each):.1f}" for each in times)
            print(f"| {path.stem} | {cells} | {max(apart):.0e} |", flush=True)


def spam():
    """In a process of its own, for its memory."""
    small = examples.spam_filter(30)
    loading = timed(small.marginals, {"Spam": 1})[1]
    model, building = timed(examples.spam_filter, 20_000)
    rng = Random(0)
    mail = {word: int(rng.random() < 0.01) for word in model.mechanisms["Spam"].weights}
    times = {
        "P(Spam | every word)": timed(model.marginals, mail)[1],
        "P(each word | Spam = 1, free = 0)": timed(model.marginals, {"Spam": 1, "free": 0})[1],
        "the likeliest words of spam": timed(model.most_probable, {"Spam": 1})[1],
    }
    times |= {"all three": sum(times.values()), "building it": building, "loading Numba": loading}
    print("\n| spam filter, 20,000 keywords | ms |\n|---|---|")
    for label, time in times.items():
        print(f"| {label.replace('|', 'given')} | {time:.0f} |")
    status = Path("/proc/self/status")  # The other figure may be that of the parent process.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    if status.exists():
        peak = int(status.read_text().partition("VmHWM:")[2].split()[0])
    print(f"| peak memory | {peak / 1024:.0f} MB |")


def segmentation():
    import numpy as np
    from skimage import data

    print(
        "\n| picture | superpixels | most probable, ms | marginals, ms | exact |\n"
        + "|---" * 5
        + "|"
    )
    flat = np.random.default_rng(0).integers(100, 130, (480, 480, 3), np.uint8)
    pictures = {
        name: getattr(data, name)() for name in ("coffee", "astronaut", "rocket", "chelsea")
    }
    for name, picture in (pictures | {"grey noise": flat}).items():
        count = 500
        while len((regions := ds.superpixels(picture, count)).centres) < 500:
            count += 20
        height, width = regions.labels.shape
        inside = regions.under([(0.45 * width, 0.5 * height), (0.55 * width, 0.5 * height)], 2)
        strokes = [regions.under([(5, 5), (5, 0.1 * step * height)], 2) for step in range(1, 10)]
        cells, exact = [], []
        for marginals in (False, True):
            ds.segment(regions, inside, regions.under([(width - 2, 1)]), marginals)
            runs = [timed(ds.segment, regions, inside, outside, marginals) for outside in strokes]
            times = [time for _, time in runs]
            cells.append(f"{median(times):.0f} (at most {max(times):.0f})")
            exact += [found.accuracy.exact for found, _ in runs]
        share = f"{sum(exact)} of {len(exact)}"
        print(f"| {name} | {len(regions.centres)} | {' | '.join(cells)} | {share} |", flush=True)


def fitting():
    print(
        "\n| 100 variables, 130 arrows, 10,000 rows | simulating, ms | fitting, ms |\n|---|---|---|"
    )
    for label, hidden, continuous in (
        ("binary", 0, False),
        ("binary, 3 hidden", 3, False),
        ("linear", 0, True),
        ("linear, 3 hidden", 3, True),
    ):
        model = ds.random_model(random_dag(100, 130, hidden), 0, continuous)
        table, simulating = timed(ds.simulate, model, 10_000, 0)
        print(
            f"| {label} | {simulating:.0f} | {timed(ds.fit, model.graph, table)[1]:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:] == ["--spam"]:
        spam()
    else:
        beside_pyagrum(sys.argv[1] if sys.argv[1:] else None)
        subprocess.run([sys.executable, __file__, "--spam"], check=True)
        segmentation()
        fitting()
