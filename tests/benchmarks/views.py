"""CPU seconds of the projections and views. Usage: python tests/benchmarks/views.py SHARED"""

import json
import random
import sys
from pathlib import Path

from measuring import heading, random_dag, row, times

from dagscope import Graph, markov_equivalent, to_admg, to_cpdag, to_mag, to_pag
from dagscope.graph.conversion import to_dag
from dagscope.graph.legality import faults
from dagscope.graph.transforms import to_ipg
from dagscope.queries.summary import summarize
from dagscope.queries.views import derive


def seconds(job, graph):
    """The better of two, each on the graph under new names, so that no cache helps."""

    def fresh():
        prefix = f"{random.getrandbits(32):x}"
        return graph.renamed({name: prefix + name for name in graph.nodes})

    return f"{min(times(job, runs=2, fresh=fresh, budget=60)):.3f}"


FROM_DAG = {
    "DAG to ADMG": to_admg,
    "DAG to MAG": to_mag,
    "DAG to PAG": to_pag,
    "DAG to CPDAG": to_cpdag,
    "DAG to IPG": to_ipg,
    "Markov equivalence": lambda graph: markov_equivalent(graph, graph),
    "summary": summarize,
}
FROM_PAG = {
    "legality of the PAG": faults,
    "PAG to DAG": to_dag,
    "second MAG of the PAG": lambda pag: derive(pag, "members", 1),
}


def main(shared):
    files = [shared / "bench" / "graphs" / f"dag{size}.json" for size in (200, 1000)]
    graphs = [Graph(**json.loads(file.read_text())["graph"]) for file in files]
    graphs += [
        random_dag(100, 300, 10),
        random_dag(1000, 3000, 100),
        random_dag(10000, 15000, 1000),
    ]
    sizes = [f"{len(graph.nodes):,} / {len(graph.edges):,}" for graph in graphs]
    heading("CPU seconds", "nodes / edges, a tenth hidden", *sizes)
    for jobs, inputs in ((FROM_DAG, graphs), (FROM_PAG, list(map(to_pag, graphs)))):
        for title, job in jobs.items():
            row(title, *(seconds(job, graph) for graph in inputs))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
