"""Speed and accuracy of listing, testing and fitting: python tests/benchmarks/constraints.py"""

import sys
from itertools import islice
from statistics import mean, median
from time import perf_counter

from measuring import random_dag, row, times

import dagscope as ds
from model_data import NAPKIN, VERMA, adding, discrete_rows, factor_model, graph_of, linear_rows

EQUALITIES = ("independence", "verma", "tetrad")
RUNS = 200


def timed(job, graph, function, *args, target=""):
    """Each run gets a new graph object, so that nothing is cached on it."""
    seconds = times(function, *args, runs=3, fresh=graph.replace, clock=perf_counter)
    row(job, f"{median(seconds):.3f} s", target and f"target {target}")


def without_an_edge(graph):
    seen = [edge for edge in graph.edges if not {edge.a, edge.b} & graph.latent]
    return graph.replace(edges=[edge for edge in graph.edges if edge != seen[len(seen) // 2]])


def speed():
    def first_tetrads(graph):
        return [each.sentence for each in islice(ds.vanishing_tetrads(graph), 1000)]

    def factors_in(graph, rows):
        return ds.find_factors(rows)

    graph, survey = random_dag(30, 60, 4), factor_model(*[5] * 8)
    numbers, categories = linear_rows(graph, 10_000), discrete_rows(graph, 10_000)
    ds.check_model(graph, numbers), ds.check_model(graph, categories)  # Imports and compiling.
    job = "first 1,000 tetrads of 40 indicators, with choke points"
    timed(job, survey, first_tetrads, target="0.5 s")
    for kind, rows in (("numbers", numbers), ("binary", categories)):
        timed(
            f"check 30 nodes, 4 hidden, 10,000 rows, {kind}",
            graph,
            ds.check_model,
            rows,
            target="2 s",
        )
    small = factor_model(*[5] * 5)
    job = "check 5 factors of 5 indicators, 10,000 rows"
    timed(job, small, ds.check_model, linear_rows(small, 10_000), target="2 s")
    timed("check 30 nodes, 100,000 rows", graph, ds.check_model, linear_rows(graph, 100_000))
    large = random_dag(300, 600, 40)
    timed(
        "check 300 nodes, 40 hidden, 10,000 rows", large, ds.check_model, linear_rows(large, 10_000)
    )
    for size in (30, 300, 1000):
        some = random_dag(size, 2 * size, size // 8)
        timed(
            f"list up to 1,000 of each equality, {size:,} nodes",
            some,
            ds.list_constraints,
            EQUALITIES,
        )
    wrong, answers = without_an_edge(graph), linear_rows(survey, 10_000)
    timed("check and rank repairs, 30 nodes", wrong, ds.suggest_repairs, numbers)
    timed("Gaussian fit, 30 nodes", graph, ds.fit_model, numbers)
    timed("Gaussian fit, 8 factors of 5 indicators", survey, ds.fit_model, answers)
    timed(
        "nested Markov fit, 30 binary nodes",
        random_dag(30, 40, 4),
        ds.fit_model,
        discrete_rows(random_dag(30, 40, 4), 10_000),
    )
    timed("search from no edges, 26 variables", ds.Graph(graph.observed), ds.improve_graph, numbers)
    timed("find 8 factors among 40 indicators", survey, factors_in, answers)


def accuracy():
    wider, dag = adding(VERMA, "A --> D"), random_dag(12, 18, 2)

    def skewed(graph, rows, seed):
        return linear_rows(graph, rows, seed, skewed=True)

    print(f"\nShare of {RUNS} samples refuted by the equalities, at alpha 0.05")
    print(f"{'rows':44}{200:8}{2000:8}")
    for title, drawn, truth, draw in (
        ("true: 12 nodes, numbers", dag, dag, linear_rows),
        ("true: 12 nodes, binary", dag, dag, discrete_rows),
        ("true: Verma graph, skewed numbers", VERMA, VERMA, skewed),
        ("true: Verma graph, binary", VERMA, VERMA, discrete_rows),
        ("true: napkin, binary", NAPKIN, NAPKIN, discrete_rows),
        ("true: two factors, skewed numbers", factor_model(4, 4), factor_model(4, 4), skewed),
        ("false: Verma graph with A → D, numbers", VERMA, wider, linear_rows),
        ("false: Verma graph with A → D, binary", VERMA, wider, discrete_rows),
        ("false: two factors drawn as one", factor_model(8), factor_model(4, 4), linear_rows),
    ):
        shares = (
            mean(
                ds.check_model(
                    graph_of(drawn), draw(truth, rows, seed), families=EQUALITIES
                ).rejected
                for seed in range(RUNS)
            )
            for rows in (200, 2000)
        )
        print(f"{title:44}" + "".join(f"{share:8.3f}" for share in shares))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "accuracy"):
        {"speed": speed, "accuracy": accuracy}[part]()
