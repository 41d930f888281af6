"""Speed and error rates of the inequalities: `python tests/benchmarks/inequalities.py [RUNS]`."""

import sys

import numpy as np
from measuring import random_dag, timed

import dagscope as ds
from dagscope.constraints.inequalities import deletions, margins, shannon
from dagscope.data.threads import one_blas_thread
from inequality_data import AT_THE_BOUND, BEYOND, INSTRUMENT, TRIANGLE, copies_rows, rejections
from model_data import discrete_rows, linear_rows


def afresh(function, *arguments):
    """Return the CPU seconds with nothing remembered, and the result."""
    for cache in (shannon._derive, deletions._search, margins.projections, margins.explicit):
        cache.cache_clear()
    result, seconds = timed(function, *arguments)
    return seconds, result


def confounded_dag(nodes, hidden, seed):
    """As many arrows as measured nodes and half again, and hidden causes of two or three."""
    random, graph = np.random.default_rng(seed), random_dag(nodes, nodes * 3 // 2, 0)
    causes = [f"h{number}" for number in range(hidden)]
    edges = [
        (cause, "-->", str(name))
        for cause in causes
        for name in random.choice(graph.nodes, random.integers(2, 4), replace=False)
    ]
    return ds.Graph([*graph.nodes, *causes], [*graph.edges, *edges], latent=causes)


def speed():
    square = ds.parse_graph("dag { A <-> B <-> C <-> D <-> A }")
    ds.check_model(TRIANGLE, copies_rows(np.random.default_rng(0), 100))  # Loads the code.
    ds.check_model(INSTRUMENT, discrete_rows(INSTRUMENT, 100))
    ds.check_model(square, linear_rows(square, 100))
    print("| listing | inequalities | CPU seconds |\n|---|---|---|")
    graphs = {
        "triangle, entropic": (TRIANGLE, "entropic"),
        "ring of four, entropic": (square, "entropic"),
    }
    for nodes in (24, 80, 240):
        graphs[f"{nodes * 5 // 4} nodes, all"] = confounded_dag(nodes, nodes // 4, 0), "inequality"
    for name, arguments in graphs.items():
        seconds, found = afresh(ds.list_constraints, *arguments)
        print(f"| {name} | {len(found.entries):,} | {seconds:.2f} |")
    print("\n| check, 10 graphs of 30 nodes | tests | inequalities: median, worst | all families |")
    print("|---|---|---|---|")
    for name, rows, make in (
        ("10,000 binary rows", 10_000, discrete_rows),
        ("10,000 rows of three levels", 10_000, lambda *each: discrete_rows(*each, levels=3)),
        ("10,000 continuous rows", 10_000, linear_rows),
        ("100,000 binary rows", 100_000, discrete_rows),
    ):
        figures = []
        for seed in range(10):
            graph = confounded_dag(24, 6, seed) if seed % 2 else confounded_dag(20, 10, seed)
            data = make(graph, rows, seed)
            alone, check = afresh(ds.check_model, graph, data, 0.05, "inequality")
            figures.append((len(check.checks), alone, afresh(ds.check_model, graph, data)[0]))
        (tests, usual, whole), (_, worst, worst_whole) = np.median(figures, 0), np.max(figures, 0)
        print(
            f"| {name} | {tests:.0f} | {usual:.2f}, {worst:.2f} | {whole:.2f}, {worst_whole:.2f} |"
        )


def accuracy(runs):
    sizes = 40, 400, 4000
    for title, cases in (("at the bound", AT_THE_BOUND), ("beyond it", BEYOND)):
        print(f"\n| {title} | family | " + " | ".join(f"{rows:,} rows" for rows in sizes) + " |")
        print("|---|---|---|---|---|")
        for name, case in cases.items():
            rates = " | ".join(f"{rejections(*case, rows, runs):.1%}" for rows in sizes)
            print(f"| {name} | {case[0]} | {rates} |", flush=True)


if __name__ == "__main__":
    with one_blas_thread():
        speed()
        if runs := int(sys.argv[1]) if sys.argv[1:] else 300:
            accuracy(runs)
