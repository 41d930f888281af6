"""Time identification on random graphs: python tests/benchmarks/identification.py"""

from random import Random
from statistics import median

from measuring import heading, row, timed

import dagscope as ds
from dagscope.errors import LimitError
from dagscope.queries.coefficients import linear_coefficients
from dagscope.queries.front_door import front_door_sets
from dagscope.queries.instrumental_sets import instrumental_sets

SIZES, QUESTIONS = (15, 100, 1000), 12


def random_dag(size, rng):
    """Three arrows a node, mostly short so that paths are long; a fifth of the nodes are hidden."""
    edges = set()
    while len(edges) < 3 * size - 15:
        head = rng.randrange(1, size)
        edges.add((f"v{rng.randrange(max(0, head - 30), head)}", "-->", f"v{head}"))
    nodes = [f"v{number}" for number in range(size)]
    return ds.Graph(nodes, sorted(edges), latent=rng.sample(nodes, size // 5))


def random_question(graph, rng):
    """Return two exposures, and an outcome that the first of them affects."""
    bits = graph.bits
    while True:
        x, other = rng.sample(graph.observed, 2)
        below = bits.descendants(bits.mask([x])) & ~bits.mask([x, other, *graph.latent])
        if below:
            return x, other, rng.choice(bits.names(below))


def first_set(graph, x, other, y):
    try:
        return next(instrumental_sets(graph, [x, other], y), None)
    except LimitError:
        return None


def confounded(graph, x, y):
    return graph.replace(kind="admg", edges=[*graph.edges, (x, "<->", y)])


JOBS = {
    "identify": (None, lambda g, x, _, y: ds.identify(g, x, y)),
    "identify, ends confounded": (confounded, lambda g, x, _, y: ds.identify(g, x, y)),
    "identify, two exposures": (confounded, lambda g, x, w, y: ds.identify(g, [x, w], y)),
    "identify, conditional": (confounded, lambda g, x, w, y: ds.identify(g, x, y, w)),
    "identify, PAG": (lambda g, *_: ds.to_pag(g), lambda g, x, w, y: ds.identify(g, [x, w], y)),
    "first front door": (confounded, lambda g, x, _, y: next(front_door_sets(g, x, y), None)),
    "first instrument": (confounded, lambda g, x, _, y: next(ds.instruments(g, x, y), None)),
    "first instrumental set": (confounded, first_set),
    "linear coefficients": (confounded, lambda g, *_: linear_coefficients(g)),
}


def milliseconds(prepare, job, size):
    for seed in range(QUESTIONS):
        graph = random_dag(size, rng := Random(seed))
        x, other, y = random_question(graph, rng)
        graph = prepare(graph, x, y) if prepare else graph.replace()
        yield 1000 * timed(job, graph, x, other, y)[1]


def main():
    title = f"CPU milliseconds, median (worst) of {QUESTIONS} questions"
    heading(title, "job", *(f"{size:,} nodes" for size in SIZES))
    for name, (prepare, job) in JOBS.items():
        times = [list(milliseconds(prepare, job, size)) for size in SIZES]
        cells = (f"{median(each):.1f} ({max(each):.0f})" for each in times)
        row(name, *cells)


if __name__ == "__main__":
    main()
